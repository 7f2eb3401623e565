/* Keeping what a log says of errors, complaints and time limits, with the work that it is about. */
#ifndef INGEST_GUARDKIT_NOTES_H
#define INGEST_GUARDKIT_NOTES_H

#include "ingest/formats/guardkit/run.h"

/* For any record, once the run has followed it. */
void guardkit_note(struct guardkit_run *run, const struct guardkit_record *record);

/* Adds the text as one line, unless it is NULL or empty. Gives that line, or "". */
const char *guardkit_add_error(struct arena *arena, struct strings *errors, const char *text);

#endif
