/* Finding GuardKit's records in the lines of a terminal capture or a paste. */
#ifndef INGEST_GUARDKIT_SCAN_H
#define INGEST_GUARDKIT_SCAN_H

#include "base/input.h"
#include "ingest/formats/guardkit/grammar.h"

/* The record and its text hold during the call. */
typedef void guardkit_listener(void *context, const struct guardkit_record *record);

/* Reads the input to its end and reports, in order, each record that says something. */
int guardkit_scan(struct input *input, guardkit_listener *listen, void *context, struct error *err);

#endif
