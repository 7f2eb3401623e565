#include "model/section.h"

#include "base/phrase.h"
#include "base/text.h"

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

struct table *section_add_table(struct arena *arena, struct section *section, const char *title,
                                const char *columns)
{
    const struct strings names = text_split(arena, columns, '|');
    struct table *table = arena_alloc(arena, sizeof *table);

    table->title = title;
    for (size_t i = 0; i < names.count; i++) {
        const bool is_numeric = names.items[i][0] == '>';

        *ARRAY_PUSH(arena, &table->columns) =
            (struct table_column){ names.items[i] + is_numeric, is_numeric };
    }
    *ARRAY_PUSH(arena, &section->blocks) = (struct block){ BLOCK_TABLE, .table = table };
    return table;
}

void table_add_toned(struct arena *arena, struct table *table, const char *text, enum tone tone)
{
    *ARRAY_PUSH(arena, &table->cells) = (struct table_cell){ text_or(text, NOT_RECORDED), tone };
}

void table_add(struct arena *arena, struct table *table, const char *text)
{
    table_add_toned(arena, table, text, TONE_PLAIN);
}

void table_add_link(struct arena *arena, struct table *table, const char *text, const char *link)
{
    *ARRAY_PUSH(arena, &table->cells) = (struct table_cell){ text, TONE_PLAIN, link };
}

size_t table_row_count(const struct table *table)
{
    return table->columns.count > 0 ? table->cells.count / table->columns.count : 0;
}
