/*
 * The transcripts that Entire keeps in git. Each checkpoint repeats its session so far, so only
 * the longest copy is read, and any other that is not the start of one that was.
 */
#ifndef INGEST_GIT_CHECKPOINTS_H
#define INGEST_GIT_CHECKPOINTS_H

#include "ingest/git/stretch.h"
#include "ingest/ingest.h"

/* Adds what it reads to the summary's files. 1 if there are checkpoints, 0 if not, -1 on failure.
 */
int checkpoints_import(const struct branch *head, struct ingest_summary *summary,
                       struct error *err);

#endif
