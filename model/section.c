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

struct chart *bars_new(struct arena *arena, struct section *section, const char *title,
                       enum unit unit, const struct bar_part *parts)
{
    struct chart *chart = section_add_chart(arena, section, CHART_BARS, title);

    chart->unit = unit;
    for (; parts->name; parts++)
        chart_add_series(arena, chart, parts->name, MARK_COLUMNS, parts->tone);
    return chart;
}

void bars_add(struct arena *arena, struct chart *chart, const char *name, const char *value_text,
              const int64_t *amounts)
{
    const double x = chart_add_bar(arena, chart, name, value_text);

    for (size_t i = 0; i < chart->series.count; i++) {
        if (amounts[i] > 0)
            chart_add_point(arena, chart->series.items[i], x, (double)amounts[i]);
    }
}

size_t table_row_count(const struct table *table)
{
    return table->columns.count > 0 ? table->cells.count / table->columns.count : 0;
}
