/* A plot as Mermaid's xychart-beta. Its title and legend stay outside, in Markdown. */
#include <math.h>

#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "report/chart/axis.h"
#include "report/ci/charts.h"
#include "report/ci/samples.h"
#include "report/measure.h"

enum {
    WIDTH_PIXELS = 800,
    HEIGHT_PIXELS = 300,
    PLOT_PIXELS = 640, /* at least this much of the width is left for the data */
    LABEL_CHARACTERS = 16,
    TITLE_CHARACTERS = 70,
    MOST_CHARACTERS = 40000 /* Mermaid refuses a text of over 50,000 */
};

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

struct plot {
    struct arena *arena;
    const struct chart *chart;
    struct samples samples;
    struct scale scale;
    double top;
    struct buf body;
    struct strings palette; /* a colour for each row of the body's data */
    struct strings legend;
};

static struct scale scale_for(enum unit unit, double highest)
{
    switch (unit) {
    case UNIT_SHARE:
        return (struct scale){ 0.01, "percent" };
    case UNIT_DOLLARS:
        return (struct scale){ 1, "dollars" };
    case UNIT_DURATION_MS:
        return highest < 5 * MINUTE_MS ? (struct scale){ SECOND_MS, "seconds" }
                                       : (struct scale){ MINUTE_MS, "minutes" };
    case UNIT_TOKENS:
        if (highest >= 1e6)
            return (struct scale){ 1e6, "million tokens" };
        return (struct scale){ 1, "tokens" };
    default:
        return (struct scale){ 1, NULL };
    }
}

/* Mermaid's grammar has no exponents. */
static void add_number(struct buf *out, double value)
{
    buf_printf(out, "%.4f", value);
    while (out->data[out->length - 1] == '0')
        buf_truncate(out, out->length - 1);
    if (out->data[out->length - 1] == '.')
        buf_truncate(out, out->length - 1);
}

/* Directives, entities, HTML and formulas work even in quotes, and nothing escapes them. */
static void add_text(struct buf *out, const char *printable)
{
    for (const char *c = printable; *c; c++) {
        const bool is_special = strchr("\"`#;&<>{}\\", *c) || (strchr("%$", *c) && c[1] == *c);

        buf_add(out, is_special ? " " : c, 1);
    }
}

static void add_title(struct plot *plot, const char *title)
{
    if (!title || !*title)
        return;
    buf_puts(&plot->body, " \"");
    add_text(&plot->body, text_shorten(plot->arena, title, TITLE_CHARACTERS));
    buf_putc(&plot->body, '"');
}

static void add_range(struct buf *out, double low, double high)
{
    buf_putc(out, ' ');
    add_number(out, low);
    buf_puts(out, " --> ");
    add_number(out, high);
    buf_putc(out, '\n');
}

/* A text for each slot, NULL where there is none or no room for it. */
static const char **spread_labels(const struct plot *plot)
{
    const struct samples *samples = &plot->samples;
    const char **texts = arena_array(plot->arena, samples->slots, sizeof *texts);
    double free_from = -INFINITY;

    for (size_t i = 0; i < plot->chart->labels.count; i++) {
        const struct chart_label *label = &plot->chart->labels.items[i];
        const char *text = text_shorten(plot->arena, label->text, LABEL_CHARACTERS);
        const size_t slot = samples_slot(samples, label->x);
        const double middle = (double)(slot * PLOT_PIXELS) / (double)samples->slots;
        const double reach = measure_pixels(text) * 0.65;

        if (slot < samples->slots && middle - reach >= free_from) {
            texts[slot] = text;
            free_from = middle + reach;
        }
    }
    return texts;
}

/* Equal categories would share one slot, so each ends in its number, in invisible binary. */
static void add_categories(struct plot *plot)
{
    static const char *const digits[] = { "\xE2\x81\xA0", "\xE2\x80\x8B" };
    const char **texts = spread_labels(plot);

    for (size_t slot = 0; slot < plot->samples.slots; slot++) {
        buf_puts(&plot->body, slot == 0 ? " [\"" : "\", \"");
        add_text(&plot->body, text_or(texts[slot], ""));
        for (size_t rest = slot + 1; rest > 0; rest /= 2)
            buf_puts(&plot->body, digits[rest % 2]);
    }
    buf_puts(&plot->body, "\"]\n");
}

static void add_axes(struct plot *plot)
{
    const struct chart *chart = plot->chart;
    const double last_x = samples_x(&plot->samples, plot->samples.slots - 1);
    const struct scale x_scale = scale_for(chart->x_unit, last_x);
    const char *title = chart->x_title;

    if (x_scale.name && chart->labels.count == 0)
        title = title ? arena_printf(plot->arena, "%s (%s)", title, x_scale.name) : x_scale.name;
    buf_puts(&plot->body, "  x-axis");
    add_title(plot, title);
    if (chart->labels.count > 0)
        add_categories(plot);
    else
        add_range(&plot->body, plot->samples.first_x / x_scale.divisor, last_x / x_scale.divisor);
    buf_puts(&plot->body, "  y-axis");
    add_title(plot, plot->scale.name);
    add_range(&plot->body, 0, plot->top / plot->scale.divisor);
}

/* A bar of 0 would show as a stub. One below the axis is not drawn. */
static void add_values(struct plot *plot, const char *kind, const double *values,
                       const char *colour)
{
    strings_add(plot->arena, &plot->palette, colour);
    buf_printf(&plot->body, "  %s [", kind);
    for (size_t slot = 0; slot < plot->samples.slots; slot++) {
        buf_puts(&plot->body, slot > 0 ? ", " : "");
        add_number(&plot->body,
                   (isnan(values[slot]) ? -plot->top : values[slot]) / plot->scale.divisor);
    }
    buf_puts(&plot->body, "]\n");
}

/* Highlights are pale bars of full height. Gives their texts. */
static struct strings add_shade(struct plot *plot)
{
    const struct samples *samples = &plot->samples;
    double *heights = arena_array(plot->arena, samples->slots, sizeof *heights);
    struct strings texts = { 0 };

    for (size_t slot = 0; slot < samples->slots; slot++) {
        const double x = samples_x(samples, slot);

        heights[slot] = NAN;
        for (size_t i = 0; i < plot->chart->highlights.count; i++) {
            const struct chart_highlight *mark = &plot->chart->highlights.items[i];
            const bool is_on_line =
                mark->from == mark->to && samples_slot(samples, mark->to) == slot;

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

/* Its tone's, unless that is taken: there are no dashes to tell two lines apart. */
static const struct colour *colour_for(const struct plot *plot, enum tone tone)
{
    for (size_t i = 0; i < TONE_COUNT; i++) {
        const struct colour *colour = &colours[(tone + i) % TONE_COUNT];

        if (!strings_contain(&plot->palette, colour->code))
            return colour;
    }
    return &colours[tone];
}

static void add_series(struct plot *plot, const struct sampled_series *series)
{
    const struct colour *colour = colour_for(plot, series->source->tone);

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
    const struct samples *samples = &plot->samples;
    const struct strings shaded = add_shade(plot);

    for (size_t i = samples->series.count; i-- > 0;) {
        if (samples->series.items[i].is_bars)
            add_series(plot, &samples->series.items[i]);
    }
    for (size_t i = 0; i < samples->series.count; i++) {
        if (!samples->series.items[i].is_bars)
            add_series(plot, &samples->series.items[i]);
    }
    add_note(plot, shaded.count > 1 ? "shaded, from the left" : "shaded", &shaded);
    add_note(plot, "only in the full report", &samples->left_out);
}

void mermaid_add_plot(const struct writer *writer, const struct chart *chart)
{
    struct arena *arena = writer->arena;
    struct plot plot = { arena, chart, samples_take(arena, chart) };

    if (plot.samples.series.count == 0)
        return;
    const struct axis axis = axis_make(arena, chart->unit, 0, plot.samples.highest, 10);

    plot.top = axis.ticks.items[axis.ticks.count - 1].value;
    plot.scale = scale_for(chart->unit, plot.top);
    add_axes(&plot);
    add_data(&plot);
    const char *body = buf_finish(&plot.body, arena);

    if (utf8_count(body) > MOST_CHARACTERS)
        return;
    buf_printf(writer->out,
               "```mermaid\n---\nconfig:\n"
               "  xyChart: { width: %d, height: %d, xAxis: { showTick: false } }\n"
               "  themeVariables: { xyChart: { plotColorPalette: \"%s\" } }\n"
               "---\nxychart-beta\n%s```\n\n",
               WIDTH_PIXELS, HEIGHT_PIXELS, strings_join(arena, &plot.palette, ", "), body);
    writer_add_block(writer, "", strings_join(arena, &plot.legend, " · "), "");
}
