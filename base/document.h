/* A parsed JSON or YAML text that remembers on which line its values stand. */
#ifndef BASE_DOCUMENT_H
#define BASE_DOCUMENT_H

#include <jansson.h>

#include "base/buf.h"
#include "base/error.h"

struct document_place {
    const json_t *value;
    int64_t line;
};

/* A zeroed document is empty. */
struct document {
    json_t *root;
    struct arena arena;
    ARRAY(struct document_place) places; /* by address */
    bool allows_repeated_keys;           /* set before parsing YAML: the last value holds */
    int64_t repeated_key_line;           /* where a key was repeated, or 0 */
};

/*
 * Parses JSON, mending it if need be (json_mend). Several values in a row, as paginated
 * exports have them, become one array. The text must be terminated.
 */
int document_from_json(struct document *document, const char *text, size_t length,
                       struct error *err);

/* Parses YAML. Scalars become strings, null an empty one; member.h reads numbers from those. */
int document_from_yaml(struct document *document, const char *text, size_t length,
                       struct error *err);

/* The line of a JSON object, or of a YAML value's key. 0 for anything else. */
int64_t document_line(const struct document *document, const json_t *value);
void document_free(struct document *document);

/*
 * Appends text without a Markdown fence around it, comments and trailing commas, and with
 * NaN, Python's literals, raw control characters, lone surrogates and Windows-1252 put right.
 * Every value stays on its line. Missing brackets are never supplied: truncation must show.
 */
void json_mend(struct buf *out, const char *text, size_t length);

/* Whether text may be JSON, perhaps after comments or inside a fence. */
bool json_looks_likely(const char *text);

/*
 * Appends a small likeness of the first object or array: the first few items of each array, the
 * first members of each object, and the start of each string. The text may break off anywhere.
 */
void json_sketch(struct buf *out, const char *text, size_t length);

/* For the two parsers: note each place, then index them. */
void document_note_place(struct document *document, const json_t *value, int64_t line);
void document_index_places(struct document *document);

#endif
