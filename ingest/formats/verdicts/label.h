/* The words that review agents use for how severe a finding is. */
#ifndef INGEST_VERDICTS_LABEL_H
#define INGEST_VERDICTS_LABEL_H

#include "base/arena.h"

/* The label that is the text's first word, in lower case and so of equal length, or NULL. */
const char *label_at(const char *text);

/* These take a label in lower case, which may be NULL. */
const char *label_severity(const char *label);
bool label_is_improvement(const char *label);

/* 0 for P0 and critical, up to 3 for P3 and low; else UNKNOWN. */
int64_t label_priority(const char *label);

#endif
