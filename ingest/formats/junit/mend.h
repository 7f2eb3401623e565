/* Turning XML as test runners write it into XML that a strict parser accepts. */
#ifndef INGEST_JUNIT_MEND_H
#define INGEST_JUNIT_MEND_H

#include "base/buf.h"

/* Where the first element begins, after declarations, comments and a DTD. NULL if none does. */
const char *xml_first_element(const char *text);

/*
 * Appends terminated text from its first element on, as UTF-8 that keeps its line numbers and may
 * stand inside another element. True if it held characters or references that XML forbids.
 */
bool xml_mend(struct buf *out, const char *text, size_t length);

#endif
