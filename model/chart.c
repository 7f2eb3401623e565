#include "model/chart.h"

#include <math.h>

#include "base/phrase.h"

struct chart_series *chart_add_series(struct arena *arena, struct chart *chart, const char *name,
                                      enum mark mark, enum tone tone)
{
    struct chart_series *series = arena_alloc(arena, sizeof *series);

    *series = (struct chart_series){ .name = name, .mark = mark, .tone = tone };
    *ARRAY_PUSH(arena, &chart->series) = series;
    return series;
}

struct chart_point *chart_add_point(struct arena *arena, struct chart_series *series, double x,
                                    double y)
{
    struct chart_point *point = ARRAY_PUSH(arena, &series->points);

    *point = (struct chart_point){ x, y };
    return point;
}

double chart_add_bar(struct arena *arena, struct chart *chart, const char *name,
                     const char *value_text)
{
    const double x = (double)chart->labels.count;

    *ARRAY_PUSH(arena, &chart->labels) = (struct chart_label){ x, name, value_text };
    return x;
}

const char *unit_format(struct arena *arena, enum unit unit, double value)
{
    if (!isfinite(value))
        return NOT_RECORDED;
    switch (unit) {
    case UNIT_SHARE:
        return phrase_percent(arena, value);
    case UNIT_DURATION_MS:
        return phrase_duration(arena, (int64_t)llround(value));
    case UNIT_TOKENS:
        return phrase_magnitude(arena, (int64_t)llround(value));
    case UNIT_DOLLARS:
        return phrase_dollars(arena, value);
    default:
        return value == round(value) ? phrase_number(arena, (int64_t)value)
                                     : arena_printf(arena, "%.1f", value);
    }
}
