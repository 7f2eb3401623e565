#include "model/section.h"

void section_add_paragraph(struct arena *arena, struct section *section, const char *text)
{
    *ARRAY_PUSH(arena, &section->blocks) = (struct block){ BLOCK_PARAGRAPH, .text = text };
}

void section_add_list(struct arena *arena, struct section *section, const char *title,
                      struct strings items)
{
    if (items.count > 0)
        *ARRAY_PUSH(arena, &section->blocks) = (struct block){ BLOCK_LIST, title, items };
}

void section_show_chart(struct arena *arena, struct section *section, const struct chart *chart)
{
    if (chart)
        *ARRAY_PUSH(arena, &section->blocks) = (struct block){ BLOCK_CHART, .chart = chart };
}

struct chart *section_add_chart(struct arena *arena, struct section *section, enum chart_kind kind,
                                const char *title)
{
    struct chart *chart = arena_alloc(arena, sizeof *chart);

    *chart = (struct chart){ .kind = kind, .title = title };
    section_show_chart(arena, section, chart);
    return chart;
}

size_t table_row_count(const struct table *table)
{
    return table->columns.count > 0 ? table->cells.count / table->columns.count : 0;
}
