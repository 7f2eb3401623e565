/* Turning almost-JSON, as people, models and Windows save it, into JSON. */
#ifndef BASE_JSON_MEND_H
#define BASE_JSON_MEND_H

#include "base/buf.h"

/*
 * Appends text without a Markdown fence around it, comments and trailing commas, and with
 * NaN, Python's literals, raw control characters, lone surrogates and Windows-1252 put right.
 * Every value stays on its line. Missing brackets are never supplied: truncation must show.
 */
void json_mend(struct buf *out, const char *text, size_t length);

/* Whether text may be JSON, perhaps after comments or inside a fence. */
bool json_looks_likely(const char *text);

#endif
