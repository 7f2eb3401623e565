/* What can be told of a YAML text without building it in memory. */
#ifndef BASE_YAML_SHAPE_H
#define BASE_YAML_SHAPE_H

#include "base/error.h"

/*
 * Fails if the text is larger or deeper than bounds.h allows, with its aliases expanded: a few
 * lines can stand for billions of values. Bad syntax is left for the parser to explain.
 */
int yaml_check_bounds(const char *text, size_t length, struct error *err);

#endif
