/* A row of block characters for each label. */
#include <math.h>

#include "base/phrase.h"
#include "base/text.h"
#include "report/ci/charts.h"
#include "report/markdown/escape.h"
#include "report/measure.h"

enum {
    MOST_BARS = 20,
    BAR_CELLS = 30,
    NAME_CHARACTERS = 32,
    VALUE_CHARACTERS = 60
};

struct bar {
    const char *cells[BAR_CELLS]; /* NULL where it is blank */
    double total;                 /* NAN if nothing is recorded */
};

struct board {
    const struct chart *chart;
    struct bar bars[MOST_BARS];
    size_t count;
    double scale; /* cells for a unit of value; 0 while the longest bar is not known */
    double longest;
};

static bool is_shown(const struct board *board, const struct chart_series *series,
                     const struct chart_point *point)
{
    return series->mark == MARK_COLUMNS && point->x >= 0 && point->x < (double)board->count &&
           outline_is_drawable(point->y);
}

static void fill(struct bar *bar, double from, double to, const char *glyph)
{
    /* What is there at all takes a cell. */
    const size_t first = (size_t)fmin(round(from), BAR_CELLS - 1);
    const size_t end = at_most((size_t)fmax(round(to), (double)first + 1), BAR_CELLS);

    for (size_t i = first; i < end; i++)
        bar->cells[i] = glyph;
}

/* Whether the series has anything to show. */
static bool lay_series(struct board *board, const struct chart_series *series, const char *glyph)
{
    bool has_length = false;

    for (size_t i = 0; i < series->points.count; i++) {
        const struct chart_point *point = &series->points.items[i];

        if (!is_shown(board, series, point))
            continue;
        struct bar *bar = &board->bars[(size_t)point->x];
        const bool is_stacked = board->chart->kind == CHART_BARS;
        const double from = fmax(is_stacked ? bar->total : point->low, 0);
        const double to = is_stacked ? from + fmax(point->y, 0) : point->y;

        bar->total = fmax(bar->total, to);
        board->longest = fmax(board->longest, to);
        has_length = has_length || to > from;
        if (to > from && board->scale > 0)
            fill(bar, from * board->scale, to * board->scale, glyph);
    }
    return has_length;
}

/* Gives the entries of the legend. */
static struct strings lay_bars(struct arena *arena, struct board *board)
{
    static const char *const glyphs[] = { "█", "░", "▓", "▒", "▄", "▀" };
    struct strings legend = { 0 };

    for (size_t i = 0; i < board->count; i++)
        board->bars[i] = (struct bar){ .total = NAN };
    for (size_t i = 0; i < board->chart->series.count; i++) {
        const struct chart_series *series = board->chart->series.items[i];
        const char *glyph = glyphs[series->name ? legend.count % COUNT_OF(glyphs) : 0];

        if (lay_series(board, series, glyph) && series->name)
            strings_add(arena, &legend,
                        arena_printf(arena, "%s %s", glyph,
                                     text_shorten(arena, series->name, NAME_CHARACTERS)));
    }
    return legend;
}

static const char *name_of(struct arena *arena, const struct board *board, size_t row)
{
    return text_shorten(arena, text_or(board->chart->labels.items[row].text, ""), NAME_CHARACTERS);
}

static size_t columns_of(const char *text)
{
    return measure_columns(text, strlen(text));
}

static const char *line_of(struct arena *arena, const struct board *board, size_t row,
                           size_t name_columns)
{
    const struct chart *chart = board->chart;
    const struct bar *bar = &board->bars[row];
    const char *name = name_of(arena, board, row);
    const char *total =
        chart->kind == CHART_BARS ? unit_format(arena, chart->unit, bar->total) : "";
    const char *value = text_or(chart->labels.items[row].value_text, total);
    struct buf line = { 0 };

    buf_printf(&line, "%s%*s │", name, (int)(name_columns - columns_of(name)), "");
    for (size_t i = 0; i < BAR_CELLS; i++)
        buf_puts(&line, text_or(bar->cells[i], " "));
    buf_printf(&line, " %s", text_shorten(arena, value, VALUE_CHARACTERS));
    return buf_finish(&line, arena);
}

void text_bars_add(const struct writer *writer, const struct chart *chart)
{
    struct arena *arena = writer->arena;
    struct board board = { chart, .count = at_most(chart->labels.count, MOST_BARS) };
    const int64_t left_out = (int64_t)(chart->labels.count - board.count);
    struct strings lines = { 0 };
    size_t name_columns = 0;

    lay_bars(arena, &board);
    board.scale = board.longest > 0 ? BAR_CELLS / board.longest : 0;
    const struct strings legend = lay_bars(arena, &board);

    for (size_t row = 0; row < board.count; row++) {
        if (columns_of(name_of(arena, &board, row)) > name_columns)
            name_columns = columns_of(name_of(arena, &board, row));
    }
    for (size_t row = 0; row < board.count; row++)
        strings_add(arena, &lines, line_of(arena, &board, row, name_columns));
    if (left_out > 0)
        strings_add(arena, &lines,
                    arena_printf(arena, "and %s", phrase_count(arena, left_out, "more row")));
    if (legend.count > 0) {
        strings_add(arena, &lines, "");
        strings_add(arena, &lines, strings_join(arena, &legend, "   "));
    }
    markdown_add_block(writer->out, arena, &lines);
}
