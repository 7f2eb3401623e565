#include "model/bars.h"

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
