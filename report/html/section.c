/* A section and its blocks: paragraphs, lists, charts and tables. */
#include "base/phrase.h"
#include "base/text.h"
#include "report/chart/svg.h"
#include "report/html/parts.h"
#include "report/markup.h"

enum {
    LONGEST_UNBROKEN_CELL = 24 /* characters */
};

static void add_legend(struct buf *out, const struct chart *chart)
{
    markup_open(out, "span", "legend");
    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        if (!svg_is_in_legend(series))
            continue;
        buf_printf(out, "<span><svg width=\"%d\" height=\"%d\" aria-hidden=\"true\">", SWATCH_WIDTH,
                   SWATCH_HEIGHT);
        svg_add_swatch(out, chart, series);
        buf_puts(out, "</svg>");
        markup_text(out, series->name);
        markup_close(out, "span");
    }
    markup_close(out, "span");
}

static void add_picture(struct buf *out, const struct chart *chart, const struct picture *picture,
                        const char *size)
{
    buf_printf(out, "<svg class=\"%s\" viewBox=\"0 0 %.0f %.0f\" role=\"img\"", size,
               picture->width, picture->height);
    markup_attribute(out, "aria-label", gallery_alternative(chart));
    buf_printf(out, ">\n%s</svg>\n", picture->shapes);
}

void html_chart(struct buf *out, const struct report *report, const struct chart *chart)
{
    const struct drawing *drawing = gallery_find(&report->gallery, chart);

    if (!drawing && !chart->description)
        return;
    buf_puts(out, "<figure><figcaption>");
    markup_element(out, "span", "label", chart->title);
    if (drawing)
        add_legend(out, chart);
    markup_close(out, "figcaption");
    if (drawing) {
        add_picture(out, chart, &drawing->wide, "wide");
        add_picture(out, chart, &drawing->narrow, "narrow");
    } else {
        markup_element(out, "p", "described", chart->description);
    }
    markup_close(out, "figure");
}

static const char *cell_classes(struct arena *arena, const struct table_column *column,
                                const struct table_cell *cell)
{
    struct strings classes = { 0 };

    if (column->is_numeric)
        strings_add(arena, &classes, "number");
    else if (utf8_count(cell->text) > LONGEST_UNBROKEN_CELL)
        strings_add(arena, &classes, "long");
    if (cell->tone != TONE_PLAIN) {
        strings_add(arena, &classes, "toned");
        strings_add(arena, &classes, markup_tone(cell->tone));
    }
    return classes.count > 0 ? strings_join(arena, &classes, " ") : NULL;
}

static void add_cell(struct buf *out, const struct table_cell *cell, const char *classes)
{
    if (!cell->link) {
        markup_element(out, "td", classes, cell->text);
        return;
    }
    markup_open(out, "td", classes);
    buf_puts(out, "<a");
    markup_attribute(out, "href", cell->link);
    buf_putc(out, '>');
    markup_text(out, cell->text);
    markup_close(out, "a");
    markup_close(out, "td");
}

static void add_rows(struct buf *out, struct arena *arena, const struct table *table, size_t first,
                     size_t end)
{
    markup_open(out, "tbody", first > 0 ? "rest" : NULL);
    for (size_t row = first; row < end; row++) {
        markup_open(out, "tr", NULL);
        for (size_t i = 0; i < table->columns.count; i++) {
            const struct table_cell *cell = &table->cells.items[row * table->columns.count + i];

            add_cell(out, cell, cell_classes(arena, &table->columns.items[i], cell));
        }
        markup_close(out, "tr");
    }
    markup_close(out, "tbody");
}

/* Folded rows stay in the table, so that columns line up. The <details> is only their switch. */
static void add_table(struct buf *out, struct arena *arena, const struct table *table)
{
    const size_t shown = at_most(table_row_count(table), MOST_ROWS);
    const size_t open = outline_open_rows(shown);

    markup_open(out, "div", "table");
    markup_element(out, "h3", "label", table->title);
    buf_puts(out, "<div class=\"scroll\"><table><thead><tr>");
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct table_column *column = &table->columns.items[i];

        markup_element(out, "th", column->is_numeric ? "number" : NULL, column->title);
    }
    buf_puts(out, "</tr></thead>\n");
    add_rows(out, arena, table, 0, open);
    if (shown > open)
        add_rows(out, arena, table, open, shown);
    buf_puts(out, "</table></div>\n");
    if (shown > open) {
        markup_open(out, "details", "more");
        markup_element(out, "summary", NULL,
                       phrase_count(arena, (int64_t)(shown - open), "more row"));
        markup_close(out, "details");
    }
    markup_element(out, "p", "small", outline_cut_rows(arena, table));
    markup_close(out, "div");
}

static void add_list(struct buf *out, const struct block *block)
{
    markup_element(out, "h3", "label", block->text);
    markup_open(out, "ul", "list");
    for (size_t i = 0; i < block->items.count; i++)
        markup_element(out, "li", NULL, block->items.items[i]);
    markup_close(out, "ul");
}

void html_open_section(struct buf *out, const char *anchor, const char *title)
{
    buf_puts(out, "<section");
    markup_attribute(out, "id", anchor);
    buf_puts(out, ">\n");
    markup_element(out, "h2", NULL, title);
}

void html_section(struct buf *out, const struct report *report, const struct section *section)
{
    html_open_section(out, section->name, section->title);
    markup_element(out, "p", "conclusion", section->conclusion);
    for (size_t i = 0; i < section->blocks.count; i++) {
        const struct block *block = &section->blocks.items[i];

        switch (block->kind) {
        case BLOCK_PARAGRAPH:
            markup_element(out, "p", NULL, block->text);
            break;
        case BLOCK_LIST:
            add_list(out, block);
            break;
        case BLOCK_CHART:
            html_chart(out, report, block->chart);
            break;
        case BLOCK_TABLE:
            add_table(out, report->arena, block->table);
            break;
        }
    }
    markup_close(out, "section");
}
