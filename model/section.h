/* A part of the report: its conclusion in words, then charts, tables, lists and paragraphs. */
#ifndef MODEL_SECTION_H
#define MODEL_SECTION_H

#include "model/chart.h"

struct table_column {
    const char *title;
    bool is_numeric;
};

struct table_cell {
    const char *text;
    enum tone tone;
    const char *link; /* a path from the page, for HTML only; may be NULL */
};

struct table {
    const char *title;
    ARRAY(struct table_column) columns;
    ARRAY(struct table_cell) cells; /* row by row, the most important row first */
};

enum block_kind {
    BLOCK_PARAGRAPH,
    BLOCK_LIST,
    BLOCK_CHART,
    BLOCK_TABLE
};

struct block {
    enum block_kind kind;
    const char *text; /* a paragraph, or the title of a list */
    struct strings items;
    const struct chart *chart;
    const struct table *table;
};

/* All text is plain: no Markdown, no HTML. */
struct section {
    const char *name; /* an anchor: lower-case letters and hyphens */
    const char *title;
    const char *conclusion;
    ARRAY(struct block) blocks;
};

void section_add_paragraph(struct arena *arena, struct section *section, const char *text);

/* Does nothing for an empty list. */
void section_add_list(struct arena *arena, struct section *section, const char *title,
                      struct strings items);

/* A chart without points and a table without rows are left out of the report. */
struct chart *section_add_chart(struct arena *arena, struct section *section, enum chart_kind kind,
                                const char *title);

/* Adds a chart that was made elsewhere, such as for a finding. Does nothing for NULL. */
void section_show_chart(struct arena *arena, struct section *section, const struct chart *chart);

struct bar_part {
    const char *name; /* NULL ends a list */
    enum tone tone;
};

/* Adds a chart of bars that are all made of the same parts. */
struct chart *bars_new(struct arena *arena, struct section *section, const char *title,
                       enum unit unit, const struct bar_part *parts);

/* Takes an amount for each part, and draws those above 0. */
void bars_add(struct arena *arena, struct chart *chart, const char *name, const char *value_text,
              const int64_t *amounts);

/* dataset.h makes tables. A column with nothing recorded is left out of the report. */
size_t table_row_count(const struct table *table);

#endif
