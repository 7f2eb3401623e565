#include "report/ci/samples.h"

#include <math.h>

#include "report/outline.h"

enum {
    MOST_SLOTS = 400, /* of more bars, the last are shown */
    LINE_SLOTS = 101
};

#define SLACK 1e-6 /* of a slot, for rounding */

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

static struct samples choose_slots(const struct chart *chart)
{
    struct extent bars = no_extent;
    struct extent lines = no_extent;

    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        if (is_bars(chart, series))
            bars = extended(bars, series);
        else if (is_line(series))
            lines = extended(lines, series);
    }
    if (!isnan(bars.low)) {
        const double first = fmax(bars.low, bars.high - (MOST_SLOTS - 1));

        return (struct samples){ first, 1, (size_t)round(bars.high - first) + 1 };
    }
    const double span = lines.high - lines.low;

    if (isnan(span))
        return (struct samples){ 0 };
    if (lines.is_whole && span < LINE_SLOTS)
        return (struct samples){ lines.low, 1, (size_t)span + 1 };
    return (struct samples){ lines.low, span / (LINE_SLOTS - 1), span > 0 ? LINE_SLOTS : 0 };
}

size_t samples_slot(const struct samples *samples, double x)
{
    const double slot = round((x - samples->first_x) / samples->step);

    return slot >= 0 && slot < (double)samples->slots ? (size_t)slot : samples->slots;
}

static void stack_bars(const struct samples *samples, struct sampled_series *bars, double *stacks)
{
    for (size_t slot = 0; slot < samples->slots; slot++)
        bars->values[slot] = NAN;
    for (size_t i = 0; i < bars->source->points.count; i++) {
        const struct chart_point *point = &bars->source->points.items[i];
        const size_t slot = samples_slot(samples, point->x);

        if (slot == samples->slots || !outline_is_drawable(point->y) || point->y <= 0)
            continue;
        if (bars->source->mark == MARK_COLUMNS)
            stacks[slot] += point->y;
        bars->values[slot] = bars->source->mark == MARK_COLUMNS ? stacks[slot] : point->y;
    }
}

/* Whether it has a value in every slot: Mermaid cannot leave a gap. */
static bool trace_line(const struct samples *samples, struct sampled_series *line)
{
    const struct chart_point *point = line->source->points.items;
    const struct chart_point *last = point + line->source->points.count - 1;
    const double slack = samples->step * SLACK;

    for (size_t slot = 0; slot < samples->slots; slot++) {
        const double x = samples_x(samples, slot);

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

struct samples samples_take(struct arena *arena, const struct chart *chart)
{
    struct samples samples = choose_slots(chart);

    if (samples.slots < 2)
        return samples;
    double *stacks = arena_array(arena, samples.slots, sizeof *stacks);

    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *source = chart->series.items[i];
        struct sampled_series series = { source, is_bars(chart, source),
                                         arena_array(arena, samples.slots, sizeof(double)) };

        if (source->points.count == 0)
            continue;
        if (series.is_bars) {
            stack_bars(&samples, &series, stacks);
        } else if (!is_line(source) || !trace_line(&samples, &series)) {
            if (source->name)
                strings_add(arena, &samples.left_out, source->name);
            continue;
        }
        for (size_t slot = 0; slot < samples.slots; slot++)
            samples.highest = fmax(samples.highest, series.values[slot]);
        *ARRAY_PUSH(arena, &samples.series) = series;
    }
    return samples;
}
