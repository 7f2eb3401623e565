/* What can be told of a JSON text without parsing it, which takes many times its size. */
#ifndef BASE_JSON_SHAPE_H
#define BASE_JSON_SHAPE_H

#include "base/buf.h"
#include "base/error.h"

/* Fails if the text holds more values or levels than bounds.h allows. */
int json_check_bounds(const char *text, size_t length, struct error *err);

/*
 * Appends a small likeness of the first object or array: the first few items of each array, the
 * first members of each object, and the start of each string. The text may break off anywhere.
 */
void json_sketch(struct buf *out, const char *text, size_t length);

#endif
