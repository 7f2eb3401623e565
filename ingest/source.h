/* One file, or one committed version of it, while it is recognised and read. */
#ifndef INGEST_SOURCE_H
#define INGEST_SOURCE_H

#include "base/document.h"
#include "base/input.h"

struct source {
    const char *path; /* absolute; NULL for standard input and for a committed version */
    struct input *input;
    bool may_sketch; /* a large JSON text's records may be a json_sketch, fit only to judge it by */

    /* Filled on demand by the functions below. */
    json_t *records;
    bool is_sketched;
    bool is_json_lines;
    struct document document;
    bool is_yaml; /* what the document was parsed as */
    bool is_document_broken;
    struct error document_error;
};

/* The first 256 KB or more, as terminated text. It holds until lines are read. */
const char *source_head(const struct source *source);

/* The same, but much more of what looks like Markdown, where the telling part may come late. */
const char *source_page(struct source *source);

/*
 * The first few JSON values to judge it by, as an array: its lines if each is an object, else
 * the items of its array, else its one object. Empty if it is not JSON.
 */
const json_t *source_records(struct source *source);
const json_t *source_first_record(struct source *source);
bool source_has_record(struct source *source, bool (*matches)(const json_t *record));

/* From now on the records are the real ones, however large. */
void source_drop_sketch(struct source *source);

/* The whole text as one JSON value; several in a row make an array. NULL on failure. */
json_t *source_json(struct source *source, struct error *err);

/*
 * Whether the text opens as a YAML mapping that has this key at its top. Only the head is looked
 * at and nothing is parsed, so it also holds for a file that is broken further down.
 */
bool source_has_yaml_key(const struct source *source, const char *key);

/* The whole text as YAML, for a source that has such a key. NULL on failure. */
json_t *source_yaml(struct source *source, struct error *err);

/* Another JSON file, named from this one's folder. A new reference; NULL if it is unreadable. */
json_t *source_read_neighbour(const struct source *source, const char *relative_path);

void source_close(struct source *source);

#endif
