/*
 * Rows that are both JSON and a table. One call gives a column its key, its title and its value:
 *
 *     struct dataset *tools = dataset_new(arena, member_add_array(metrics, "tools"));
 *     struct row *row = dataset_add_row(tools);
 *
 *     row_text(row, "kind", "Kind", tool->kind);
 *     row_tokens(row, "tokens", "Tokens", tool->tokens);
 *     dataset_show(tools, section, "What tools added");
 *
 * Without a key a column is only in the table, and without a title only in the JSON.
 */
#ifndef MODEL_DATASET_H
#define MODEL_DATASET_H

#include <jansson.h>

#include "model/section.h"

struct dataset {
    struct arena *arena;
    json_t *list; /* borrowed; NULL for a table alone */
    struct table table;
    size_t most_shown; /* rows past this are only in the JSON */
};

struct row {
    struct arena *arena;
    json_t *object;      /* may be NULL, like the next */
    struct table *table; /* whose last row this is */
    size_t last_cell;
};

struct dataset *dataset_new(struct arena *arena, json_t *list);

/* A row holds until the next is added. With a key, `list` is an object and the row a member. */
struct row *dataset_add_row(struct dataset *dataset);
struct row *dataset_add_keyed_row(struct dataset *dataset, const char *key);

/* Fills one object, such as a finding's data, with the function that fills a dataset's rows. */
struct row *row_of_object(struct arena *arena, json_t *object);

/* Puts the table at the section's end. Rows may still follow. */
void dataset_show(struct dataset *dataset, struct section *section, const char *title);

/* NULL, UNKNOWN and NAN are null in the JSON, and read as not recorded. */
void row_text(struct row *row, const char *key, const char *title, const char *text);
void row_count(struct row *row, const char *key, const char *title, int64_t count);
void row_tokens(struct row *row, const char *key, const char *title, int64_t tokens);
void row_duration(struct row *row, const char *key, const char *title, int64_t duration_ms);
void row_date(struct row *row, const char *key, const char *title, int64_t time_ms);
void row_flag(struct row *row, const char *key, const char *title, int64_t flag);
void row_dollars(struct row *row, const char *key, const char *title, double dollars);
void row_share(struct row *row, const char *key, const char *title, double share);

/* Two keys for one cell, which reads "3 of 8 (38%)". */
void row_rate(struct row *row, const char *part_key, const char *whole_key, const char *title,
              int64_t part, int64_t whole);

/* A cell that words several figures, and is aligned as numbers are. */
void row_figure(struct row *row, const char *title, const char *text);

/* These change the cell that was filled last. */
void row_reword(struct row *row, const char *text);
void row_tone(struct row *row, enum tone tone);
void row_link(struct row *row, const char *link);

#endif
