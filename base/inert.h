/* Keeping text from being obeyed by a terminal, or by the CI service that reads a job's log. */
#ifndef BASE_INERT_H
#define BASE_INERT_H

#include <jansson.h>

#include "base/buf.h"

/* Whether CI would take what starts here for a command. A space after one byte disarms it. */
bool inert_is_command(const char *at, bool starts_line);

/* Writes a printable line and its end, with such commands disarmed. */
void inert_print_line(FILE *out, const char *line);

/* Appends JSON in which commands and control characters are escaped, and so mean the same. */
void inert_add_json(struct buf *out, const json_t *value, size_t dump_flags);

/* The same to a stream, with nothing after it. */
void inert_print_json(FILE *out, const json_t *value, size_t dump_flags);

/* Any text as a double-quoted string of JSON, which is also one of YAML. */
const char *inert_quote(struct arena *arena, const char *text);

#endif
