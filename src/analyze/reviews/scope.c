#include "analyze/reviews/scope.h"

#include "base/text.h"

bool reviews_include(const struct analysis *analysis, const struct place *place, const char *task)
{
    const struct map *focus = analysis->focus;

    return analysis_covers(analysis, place->time_ms) &&
           (!focus || map_get(focus, place->id) || (task && map_get(focus, task)));
}

static int by_project(const void *a, const void *b)
{
    const struct place *left = a;
    const struct place *right = b;
    const int order = text_compare(left->project, right->project);

    return order ? order : place_compare(left, right);
}

void places_sort_by_project(void *items, size_t count, size_t size)
{
    places_sort(items, count, size);
    sort_items(items, count, size, by_project);
}

static const char *project_at(const void *items, size_t index, size_t size)
{
    const struct place *place = (const void *)((const char *)items + index * size);

    return place->project;
}

size_t places_of_project(const void *items, size_t first, size_t count, size_t size)
{
    size_t end = first + 1;

    while (end < count && text_equal(project_at(items, end, size), project_at(items, first, size)))
        end++;
    return end;
}
