#include "analyze/reviews/scope.h"

bool reviews_include(const struct analysis *analysis, const struct place *place, const char *task)
{
    const struct map *focus = analysis->focus;

    return analysis_covers(analysis, place->time_ms) &&
           (!focus || map_get(focus, place->id) || (task && map_get(focus, task)));
}
