/* Looking stories up by their id, number or branch. */
#include "analyze/epics/joins.h"
#include "base/text.h"

/* Stands in the map of branches for one that is no single story's. */
static struct story nobody;

static void add_story(struct story_index *index, struct story *story)
{
    static const char *const trunks[] = { "main", "master", "dev", "develop", "trunk", NULL };
    struct arena *arena = index->joins->arena;

    story_names_add(arena, &index->names, story->place.id, story->epic->place.id, story);
    map_put(arena, &index->by_id, story->place.id, story);
    for (size_t i = 0; i < story->former_ids.count; i++)
        map_put(arena, &index->by_id, story->former_ids.items[i], story);
    for (size_t i = 0; i < story->attempts.count; i++)
        map_put(arena, &index->by_attempt, story->attempts.items[i]->place.id, story);
    if (story->branch && !text_is_one_of(story->branch, trunks))
        map_put(arena, &index->by_branch, story->branch,
                map_get(&index->by_branch, story->branch) ? &nobody : story);
}

void joins_add_epic(struct joins *joins, struct epic *epic)
{
    const char *project = text_or(epic->place.project, "");
    struct story_index *index = map_get(&joins->by_project, project);

    if (!index) {
        index = arena_alloc(joins->arena, sizeof *index);
        index->joins = joins;
        map_put(joins->arena, &joins->by_project, project, index);
        *ARRAY_PUSH(joins->arena, &joins->indexes) = index;
    }
    map_put(joins->arena, &index->epics, epic->place.id, epic);
    for (size_t i = 0; i < epic->stories.count; i++)
        add_story(index, epic->stories.items[i]);
}

struct story_index *joins_index_of(const struct joins *joins, const struct place *place)
{
    return map_get(&joins->by_project, text_or(place->project, ""));
}

int joins_take(struct joins *joins, const struct join_step *steps, size_t count, struct error *err)
{
    for (const struct join_step *step = steps; step < steps + count; step++) {
        struct query query = load_query(joins->analysis, step->columns, step->from);
        struct row_to_join row = { 0 };

        for (; load_next(&query, step->columns, &joins->row, &row); arena_reset(&joins->row)) {
            struct story_index *index = joins_index_of(joins, &row.place);

            if (index)
                step->join(index, &row);
        }
        if (query_close(&query, err) < 0)
            return -1;
    }
    return 0;
}

struct story *index_find_name(struct story_index *index, const char *text, enum name_source source)
{
    const struct named_stories found =
        story_names_find(&index->joins->row, &index->names, text, source);

    return found.count == 1 ? found.items[0] : NULL;
}

struct story *index_find_task(struct story_index *index, const char *id)
{
    struct story *story = id ? map_get(&index->by_id, id) : NULL;

    return story || !id ? story : index_find_name(index, id, NAME_IN_FIELD);
}

struct story *index_find_branch(struct story_index *index, const char *branch)
{
    struct arena *arena = index->joins->arena;
    struct story *known = branch ? map_get(&index->by_branch, branch) : &nobody;

    if (!known) {
        known = index_find_name(index, branch, NAME_IN_BRANCH);
        map_put(arena, &index->by_branch, arena_strdup(arena, branch), known ? known : &nobody);
    }
    return known == &nobody ? NULL : known;
}

void index_count(struct story_index *index, enum joined_kind kind, struct story *story,
                 const struct place *place)
{
    struct epics *all = index->joins->epics;

    if (analysis_covers(index->joins->analysis, place->time_ms))
        (story ? &all->joined : &all->unjoined)->of[kind]++;
    if (story) {
        story->joined.of[kind]++;
        story->epic->joined.of[kind]++;
    } else if (place->clock == CLOCK_DATED) {
        *ARRAY_PUSH(index->joins->arena, &index->unjoined_ms[kind]) = place->time_ms;
    }
}
