/*
 * A plot as Mermaid's xychart-beta, which draws only lists of values at evenly spaced x.
 * Its title and legend stay outside, in Markdown.
 */
#include "base/timestamp.h"
#include "report/chart/canvas.h"
#include "report/markdown/writer.h"

enum {
    MOST_SLOTS = 400, /* of more bars, the last are shown */
    LINE_SLOTS = 101,
    PLOT_PIXELS = 640, /* at least this much of the width is left for the data */
    LABEL_CHARACTERS = 16,
    TITLE_CHARACTERS = 70,
    MOST_CHARACTERS = 40000 /* Mermaid refuses a text of over 50,000 */
};

#define SLACK 1e-6 /* of a slot, for rounding */
#define SHADE "#8b949e40"

/* Mermaid draws no legend, so each colour has an emoji to stand for it. */
static const struct colour {
    const char *code;
    const char *emoji;
} colours[TONE_COUNT] = {
    [TONE_PLAIN] = { "#a5694f", "🟫" },     [TONE_PRIMARY] = { "#3b82f6", "🟦" },
    [TONE_SECONDARY] = { "#f08c1a", "🟧" }, [TONE_TERTIARY] = { "#a371f7", "🟪" },
    [TONE_GOOD] = { "#2da44e", "🟩" },      [TONE_WARNING] = { "#e3b341", "🟨" },
    [TONE_BAD] = { "#e5484d", "🟥" },       [TONE_MUTED] = { "#8b949e", "⬜" },
};

/* Mermaid prints bare numbers, so the unit goes into the axis's title. */
struct scale {
    double divisor;
    const char *name; /* may be NULL */
};

struct sampled_series {
    const struct chart_series *source;
    bool is_bars;
    double *values; /* one for each slot; a bar's is the top of its stack, or NAN for no bar */
};

struct plot {
    struct arena *arena;
    const struct chart *chart;
    double first_x;
    double step;
    size_t slots;
    ARRAY(struct sampled_series) series;
    struct strings left_out; /* names of bands, loose points and lines with gaps */
    double top;
    struct scale scale;
    struct buf body;
    struct strings palette; /* a colour for each row of the body's data */
    struct strings legend;
};

struct extent {
    double low;
    double high;
    bool is_whole;
};

static const struct extent no_extent = { NAN, NAN, true };

static struct extent extended(struct extent extent, const struct chart_series *series)
{
    for (size_t i = 0; i < series->points.count; i++) {
        const double x = series->points.items[i].x;

        if (outline_is_drawable(x))
            extent = (struct extent){ fmin(extent.low, x), fmax(extent.high, x),
                                      extent.is_whole && x == round(x) };
    }
    return extent;
}

/* Mermaid has no points, but those that are counted off along x read as well as bars. */
static bool is_bars(const struct chart *chart, const struct chart_series *series)
{
    return series->mark == MARK_COLUMNS ||
           (series->mark == MARK_POINTS && chart->x_unit == UNIT_COUNT &&
            extended(no_extent, series).is_whole);
}

static bool is_line(const struct chart_series *series)
{
    return series->mark == MARK_LINE || series->mark == MARK_STEPS ||
           series->mark == MARK_DASHED_STEPS;
}

static void choose_slots(struct plot *plot)
{
    struct extent bars = no_extent;
    struct extent lines = no_extent;

    for (size_t i = 0; i < plot->chart->series.count; i++) {
        const struct chart_series *series = plot->chart->series.items[i];

        if (is_bars(plot->chart, series))
            bars = extended(bars, series);
        else if (is_line(series))
            lines = extended(lines, series);
    }
    const double span = lines.high - lines.low;

    if (!isnan(bars.low)) {
        plot->first_x = fmax(bars.low, bars.high - (MOST_SLOTS - 1));
        plot->slots = (size_t)round(bars.high - plot->first_x) + 1;
    } else if (span > 0) {
        plot->first_x = lines.low;
        plot->slots = lines.is_whole && span < LINE_SLOTS ? (size_t)span + 1 : LINE_SLOTS;
        plot->step = span / (double)(plot->slots - 1);
    }
}

static double x_of(const struct plot *plot, size_t slot)
{
    return plot->first_x + (double)slot * plot->step;
}

/* The nearest to x, or `slots` if x is off the chart. */
static size_t slot_of(const struct plot *plot, double x)
{
    const double slot = round((x - plot->first_x) / plot->step);

    return slot >= 0 && slot < (double)plot->slots ? (size_t)slot : plot->slots;
}

static void stack_bars(const struct plot *plot, struct sampled_series *bars, double *stacks)
{
    for (size_t slot = 0; slot < plot->slots; slot++)
        bars->values[slot] = NAN;
    for (size_t i = 0; i < bars->source->points.count; i++) {
        const struct chart_point *point = &bars->source->points.items[i];
        const size_t slot = slot_of(plot, point->x);

        if (slot == plot->slots || !outline_is_drawable(point->y) || point->y <= 0)
            continue;
        if (bars->source->mark == MARK_COLUMNS)
            stacks[slot] += point->y;
        bars->values[slot] = bars->source->mark == MARK_COLUMNS ? stacks[slot] : point->y;
    }
}

/* Whether it has a value in every slot: Mermaid cannot leave a gap. */
static bool trace_line(const struct plot *plot, struct sampled_series *line)
{
    const struct chart_point *point = line->source->points.items;
    const struct chart_point *last = point + line->source->points.count - 1;
    const double slack = plot->step * SLACK;

    for (size_t slot = 0; slot < plot->slots; slot++) {
        const double x = x_of(plot, slot);

        while (point < last && point[1].x <= x + slack)
            point++;
        double y = point->y;

        if (line->source->mark == MARK_LINE && point < last && x > point->x + slack)
            y += (point[1].y - point->y) * (x - point->x) / (point[1].x - point->x);
        if (x < point->x - slack || x > last->x + slack || !outline_is_drawable(y))
            return false;
        line->values[slot] = fmax(y, 0);
    }
    return true;
}

static void take_samples(struct plot *plot)
{
    double *stacks = arena_array(plot->arena, plot->slots, sizeof *stacks);

    for (size_t i = 0; i < plot->chart->series.count; i++) {
        const struct chart_series *source = plot->chart->series.items[i];
        struct sampled_series series = { source, is_bars(plot->chart, source),
                                         arena_array(plot->arena, plot->slots, sizeof(double)) };

        if (source->points.count == 0)
            continue;
        if (series.is_bars) {
            stack_bars(plot, &series, stacks);
        } else if (!is_line(source) || !trace_line(plot, &series)) {
            if (source->name)
                strings_add(plot->arena, &plot->left_out, source->name);
            continue;
        }
        for (size_t slot = 0; slot < plot->slots; slot++)
            plot->top = fmax(plot->top, series.values[slot]);
        *ARRAY_PUSH(plot->arena, &plot->series) = series;
    }
}

static struct scale scale_for(enum unit unit, double highest)
{
    static const struct scale usual[] = {
        [UNIT_COUNT] = { 1, NULL },
        [UNIT_SHARE] = { 0.01, "percent" },
        [UNIT_DURATION_MS] = { SECOND_MS, "seconds" },
        [UNIT_TOKENS] = { 1, "tokens" },
        [UNIT_DOLLARS] = { 1, "dollars" },
    };

    if (unit == UNIT_DURATION_MS && highest >= 5 * MINUTE_MS)
        return (struct scale){ MINUTE_MS, "minutes" };
    return unit == UNIT_TOKENS && highest >= 1e6 ? (struct scale){ 1e6, "million tokens" }
                                                 : usual[unit];
}

/* Mermaid's grammar has no exponents. */
static const char *number(struct arena *arena, double value)
{
    char *text = arena_printf(arena, "%.4f", value);
    size_t length = strlen(text);

    while (text[length - 1] == '0')
        length--;
    text[length - (text[length - 1] == '.')] = '\0';
    return text;
}

/* Directives, entities, HTML and formulas work even in quotes, and nothing escapes them. */
static void add_text(struct buf *out, const char *printable)
{
    for (const char *c = printable; *c; c++) {
        const bool is_special = strchr("\"`#;&<>{}\\", *c) || (strchr("%$", *c) && c[1] == *c);

        buf_add(out, is_special ? " " : c, 1);
    }
}

static void open_axis(struct plot *plot, const char *name, const char *title)
{
    buf_printf(&plot->body, "  %s", name);
    if (!title || !*title)
        return;
    buf_puts(&plot->body, " \"");
    add_text(&plot->body, text_shorten(plot->arena, title, TITLE_CHARACTERS));
    buf_putc(&plot->body, '"');
}

/* Equal categories would share one slot, so each ends in its number, in invisible binary. */
static void add_categories(struct plot *plot)
{
    static const char *const digits[] = { "\xE2\x81\xA0", "\xE2\x80\x8B" };
    const char **texts = arena_array(plot->arena, plot->slots, sizeof *texts);
    double free_from = -INFINITY;

    for (size_t i = 0; i < plot->chart->labels.count; i++) {
        const struct chart_label *label = &plot->chart->labels.items[i];
        const char *text = text_shorten(plot->arena, label->text, LABEL_CHARACTERS);
        const size_t slot = slot_of(plot, label->x);
        const double middle = (double)(slot * PLOT_PIXELS) / (double)plot->slots;
        const double reach = measure_pixels(text) * 0.65;

        if (slot < plot->slots && middle - reach >= free_from) {
            texts[slot] = text;
            free_from = middle + reach;
        }
    }
    for (size_t slot = 0; slot < plot->slots; slot++) {
        buf_puts(&plot->body, slot == 0 ? " [\"" : "\", \"");
        add_text(&plot->body, text_or(texts[slot], ""));
        for (size_t rest = slot + 1; rest > 0; rest /= 2)
            buf_puts(&plot->body, digits[rest % 2]);
    }
    buf_puts(&plot->body, "\"]\n");
}

static void add_axes(struct plot *plot)
{
    struct arena *arena = plot->arena;
    const struct chart *chart = plot->chart;
    const double last_x = x_of(plot, plot->slots - 1);
    const struct scale x_scale = scale_for(chart->x_unit, last_x);
    const char *title = chart->x_title;

    if (x_scale.name && chart->labels.count == 0)
        title = title ? arena_printf(arena, "%s (%s)", title, x_scale.name) : x_scale.name;
    open_axis(plot, "x-axis", title);
    if (chart->labels.count > 0)
        add_categories(plot);
    else
        buf_printf(&plot->body, " %s --> %s\n", number(arena, plot->first_x / x_scale.divisor),
                   number(arena, last_x / x_scale.divisor));
    open_axis(plot, "y-axis", plot->scale.name);
    buf_printf(&plot->body, " 0 --> %s\n", number(arena, plot->top / plot->scale.divisor));
}

/* A bar of 0 would show as a stub. One below the axis is not drawn. */
static void add_values(struct plot *plot, const char *kind, const double *values,
                       const char *colour)
{
    strings_add(plot->arena, &plot->palette, colour);
    buf_printf(&plot->body, "  %s [", kind);
    for (size_t slot = 0; slot < plot->slots; slot++) {
        const double value = isnan(values[slot]) ? -plot->top : values[slot];

        buf_printf(&plot->body, "%s%s", number(plot->arena, value / plot->scale.divisor),
                   slot + 1 < plot->slots ? ", " : "]\n");
    }
}

/* Highlights are pale bars of full height. Gives their texts. */
static struct strings add_shade(struct plot *plot)
{
    double *heights = arena_array(plot->arena, plot->slots, sizeof *heights);
    struct strings texts = { 0 };

    for (size_t slot = 0; slot < plot->slots; slot++) {
        const double x = x_of(plot, slot);

        heights[slot] = NAN;
        for (size_t i = 0; i < plot->chart->highlights.count; i++) {
            const struct chart_highlight *mark = &plot->chart->highlights.items[i];
            const bool is_on_line = mark->from == mark->to && slot_of(plot, mark->to) == slot;

            if (mark->text && (is_on_line || (x >= mark->from && x <= mark->to))) {
                heights[slot] = plot->top;
                strings_add_once(plot->arena, &texts, mark->text);
            }
        }
    }
    if (texts.count > 0)
        add_values(plot, "bar", heights, SHADE);
    return texts;
}

/* In its tone's colour, unless that is taken: there are no dashes to tell two lines apart. */
static void add_series(struct plot *plot, const struct sampled_series *series)
{
    const enum tone tone = series->source->tone;
    const struct colour *colour = &colours[tone];

    for (size_t i = 1; i <= TONE_COUNT && strings_contain(&plot->palette, colour->code); i++)
        colour = &colours[(tone + i) % TONE_COUNT];
    add_values(plot, series->is_bars ? "bar" : "line", series->values, colour->code);
    if (series->source->name)
        strings_add(plot->arena, &plot->legend,
                    arena_printf(plot->arena, "%s %s", colour->emoji, series->source->name));
}

static void add_note(struct plot *plot, const char *label, const struct strings *names)
{
    if (names->count > 0)
        strings_add(plot->arena, &plot->legend,
                    arena_printf(plot->arena, "%s: %s", label, phrase_list(plot->arena, names, 5)));
}

/* Each row paints over those before it, so a stack is drawn from its top down. */
static void add_data(struct plot *plot)
{
    const struct strings shaded = add_shade(plot);

    for (size_t i = plot->series.count; i-- > 0;) {
        if (plot->series.items[i].is_bars)
            add_series(plot, &plot->series.items[i]);
    }
    for (size_t i = 0; i < plot->series.count; i++) {
        if (!plot->series.items[i].is_bars)
            add_series(plot, &plot->series.items[i]);
    }
    add_note(plot, shaded.count > 1 ? "shaded, from the left" : "shaded", &shaded);
    add_note(plot, "only in the full report", &plot->left_out);
}

void mermaid_add_plot(const struct writer *writer, const struct chart *chart)
{
    struct arena *arena = writer->arena;
    struct plot plot = { arena, chart, .step = 1 };

    choose_slots(&plot);
    if (plot.slots >= 2)
        take_samples(&plot);
    if (plot.series.count == 0)
        return;
    plot.top = axis_make(arena, chart->unit, 0, plot.top, 10).end;
    plot.scale = scale_for(chart->unit, plot.top);
    add_axes(&plot);
    add_data(&plot);
    const char *body = buf_finish(&plot.body, arena);

    if (utf8_count(body) > MOST_CHARACTERS)
        return;
    buf_printf(writer->out,
               "```mermaid\n---\nconfig:\n"
               "  xyChart: { width: 800, height: 300, xAxis: { showTick: false } }\n"
               "  themeVariables: { xyChart: { plotColorPalette: \"%s\" } }\n"
               "---\nxychart-beta\n%s```\n\n",
               strings_join(arena, &plot.palette, ", "), body);
    writer_add_block(writer, "", strings_join(arena, &plot.legend, " · "), "");
}
