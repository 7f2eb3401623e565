#include "analyze/place.h"

#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

struct place place_take(struct query *query, struct arena *arena)
{
    struct place place = { 0 };

    place.project = query_take_text(query, arena);
    place.id = query_take_text(query, arena);
    place.time_ms = query_take_integer(query);
    const char *basis = query_peek_text(query);

    place.is_upper_bound = text_equal(basis, "commit") || text_equal(basis, "mtime");
    place.clock = text_equal(basis, "mtime") ? CLOCK_MTIME : CLOCK_DATED;
    if (!is_known(place.time_ms))
        place.clock = CLOCK_NONE;
    place.order = query_take_integer(query);
    place.file = query_take_text(query, arena);
    place.line = query_take_integer(query);
    place.sort_ms = place.time_ms;
    return place;
}

int place_compare(const struct place *a, const struct place *b)
{
    int order = compare_integers(a->clock, b->clock);

    if (order == 0)
        order = compare_integers(a->sort_ms, b->sort_ms);
    if (order == 0)
        order = compare_integers(a->order, b->order);
    if (order == 0 && !text_equal(a->file, b->file))
        order = text_compare_naturally(a->file, b->file);
    if (order == 0)
        order = compare_integers(a->line, b->line);
    if (order == 0)
        order = text_compare_naturally(a->id, b->id);
    return order ? order : text_compare(a->project, b->project);
}

static int compare_items(const void *a, const void *b)
{
    return place_compare(a, b);
}

void places_sort(void *items, size_t count, size_t size)
{
    const struct place *previous = NULL;

    sort_items(items, count, size, compare_items);
    for (size_t i = 0; i < count; i++) {
        struct place *place = (void *)((char *)items + i * size);

        if (place->clock != CLOCK_MTIME)
            continue;
        if (previous && place->time_ms - previous->time_ms <= MINUTE_MS)
            place->sort_ms = previous->sort_ms;
        previous = place;
    }
    if (previous)
        sort_items(items, count, size, compare_items);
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

size_t places_of_project(const void *items, size_t first, size_t count, size_t size)
{
    const struct place *start = (const void *)((const char *)items + first * size);

    for (size_t end = first + 1; end < count; end++) {
        const struct place *place = (const void *)((const char *)items + end * size);

        if (!text_equal(place->project, start->project))
            return end;
    }
    return count;
}

int64_t place_recorded_ms(const struct place *place)
{
    return place->clock == CLOCK_DATED && !place->is_upper_bound ? place->time_ms : UNKNOWN;
}

const char *place_date(struct arena *arena, const struct place *place)
{
    return place->clock == CLOCK_DATED ? timestamp_date(arena, place->time_ms, ZONE_LOCAL) : NULL;
}

const char *place_when(struct arena *arena, const struct place *place)
{
    if (place->clock != CLOCK_DATED)
        return arena_printf(arena, "in %s", path_base(text_or(place->file, "undated records")));
    return arena_printf(arena, "%s %s", place->is_upper_bound ? "by" : "on",
                        place_date(arena, place));
}

const char *project_key(struct arena *arena, const char *project, const char *id)
{
    return arena_printf(arena, "%s\n%s", text_or(project, ""), text_or(id, ""));
}
