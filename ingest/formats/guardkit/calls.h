/* Following Player calls through a log in which parallel tasks mix line by line. */
#ifndef INGEST_GUARDKIT_CALLS_H
#define INGEST_GUARDKIT_CALLS_H

#include "ingest/formats/guardkit/run.h"

/* NULL if it has none. */
struct guardkit_call *guardkit_last_call(const struct guardkit_attempt *attempt);

bool guardkit_opens_call(const struct guardkit_record *record);

/* For a record that names the attempt's task. */
void guardkit_track_call(struct guardkit_run *run, struct guardkit_attempt *attempt,
                         const struct guardkit_record *record);

/* For a record about a round or a call that names no task. */
void guardkit_track_stray(struct guardkit_run *run, const struct guardkit_record *record);

/* Gives up on the records whose task never showed. */
void guardkit_drop_strays(struct guardkit_run *run);

#endif
