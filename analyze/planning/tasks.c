/* Reading tasks with their attempts, and replaying their history. */
#include "analyze/load.h"
#include "analyze/planning/planning.h"
#include "analyze/policy/story_names.h"

static const struct column task_columns[] = {
    COLUMN(struct planned_task, place),
    COLUMN(struct planned_task, epic),
    COLUMN(struct planned_task, parent),
    COLUMN(struct planned_task, list),
    COLUMN(struct planned_task, heading),
    COLUMN(struct planned_task, label),
    COLUMN(struct planned_task, title),
    COLUMN(struct planned_task, status),
    COLUMN(struct planned_task, skip_reason),
    COLUMN_AS(struct planned_task, caveat, "current_caveat"),
    COLUMN_AS(struct planned_task, lower_caveat, "' ' || lower(current_caveat) || ' '"),
    COLUMN_AS(struct planned_task, size.minutes, "estimate_minutes"),
    COLUMN_AS(struct planned_task, size.components, "components"),
    COLUMN(struct planned_task, amended),
    COLUMN(struct planned_task, tries),
    COLUMN(struct planned_task, list_key),
    COLUMN(struct planned_task, is_gone),
    COLUMN_AS(struct planned_task, ended_ms, "end_time_ms"),
    COLUMN_AS(struct planned_task, is_whole, "coalesce(kind, '') NOT IN ('item', 'component')"),
    COLUMN_AS(struct planned_task, is_item, "kind IS 'item'"),
    COLUMN(struct planned_task, attempt_statuses),
    COLUMN(struct planned_task, duration_ms),
    COLUMN(struct planned_task, phases_ms),
    COLUMN(struct planned_task, attempts_ms),
    { 0 },
};

static enum progress progress_in(const struct planned_task *task, const char *status)
{
    return progress_of(status_of_work(status, is_known(task->amended)));
}

static bool shows_work(const struct planned_task *task, const char *status)
{
    const enum progress progress = progress_in(task, status);

    return progress == PROGRESS_DONE || progress == PROGRESS_FAILED || status_is_under_way(status);
}

/* A bare date reads as midnight, and is too coarse for a duration. */
static int64_t elapsed_ms(const struct planned_task *task)
{
    const int64_t start_ms = place_recorded_ms(&task->place);
    const bool has_span = is_known(start_ms) && task->ended_ms > start_ms;

    return has_span && start_ms % DAY_MS && task->ended_ms % DAY_MS ? task->ended_ms - start_ms
                                                                    : UNKNOWN;
}

/* If no attempt succeeded, the work that finished the task is in none of them. */
static int64_t time_of_attempts(struct arena *arena, const struct planned_task *task)
{
    const struct strings statuses = text_split(arena, text_or(task->attempt_statuses, ""), ',');

    for (size_t i = 0; i < statuses.count; i++) {
        if (!status_is_unsuccessful(statuses.items[i]))
            return task->attempts_ms;
    }
    return UNKNOWN;
}

/* Timed phases count as a duration, unless the attempts took longer. */
static void measure(struct arena *arena, struct planned_task *task)
{
    const int64_t attempts_ms = time_of_attempts(arena, task);
    const int64_t phases_ms = attempts_ms > task->phases_ms ? UNKNOWN : task->phases_ms;
    const int64_t times_ms[ACTUAL_BASIS_COUNT] = { known_or(task->duration_ms, phases_ms),
                                                   attempts_ms, elapsed_ms(task) };

    while (task->actual_basis < ACTUAL_ELAPSED && times_ms[task->actual_basis] <= 0)
        task->actual_basis++;
    task->actual_ms = times_ms[task->actual_basis];
    if (task->actual_ms > 0)
        task->percent = task->actual_ms / (MINUTE_MS / 100) / task->size.minutes;
}

static void add_task(struct planning *planning, struct planned_task *task)
{
    struct arena *arena = planning->arena;

    task->progress = progress_in(task, task->status);
    task->percent = task->added_ms = task->removed_ms = task->begun_ms = UNKNOWN;
    if (task_is_done(task) && task->size.minutes > 0)
        measure(arena, task);
    *ARRAY_PUSH(arena, &planning->tasks) = task;
    map_put(arena, &planning->by_key, project_key(arena, task->place.project, task->place.id),
            task);
}

static void replay_change(struct planned_task *task, struct query *change, struct arena *arena)
{
    const bool is_of_status = query_take_integer(change) == 1;
    const int64_t time_ms = query_take_integer(change);
    const char *value = query_peek_text(change);

    task->has_history = true;
    if (is_of_status) {
        if (shows_work(task, value))
            task->begun_ms = smaller_known(task->begun_ms, time_ms);
        if (progress_in(task, value) > PROGRESS_OPEN)
            task->ended_ms = known_or(task->ended_ms, time_ms);
    } else if (!value) {
        task->removed_ms = time_ms;
    } else if (is_known(task->removed_ms)) {
        task->removed_ms = UNKNOWN; /* it came back, or moved to another file */
    } else if (!is_known(task->added_ms)) {
        task->added_ms = time_ms;
        task->added_in = query_take_text(change, arena);
        task->added_to = query_take_text(change, arena);
    }
}

static int replay_changes(const struct planning *planning, struct error *err)
{
    struct query query = analysis_query(
        planning->analysis, "SELECT project || char(10) || fact, is_of_status, time_ms, new, "
                            "\"commit\", source_file FROM plan_change"
                            " WHERE " OF_PROJECT " ORDER BY time_ms, \"order\", new NOT NULL, id");

    while (query_next(&query)) {
        struct planned_task *task =
            map_get(&planning->by_key, text_or(query_peek_text(&query), ""));

        if (task)
            replay_change(task, &query, planning->arena);
    }
    return query_close(&query, err);
}

/* A task's source is the last file to name it, but its plan is where its components are. */
static void place_in_document(const struct planning *planning, const struct planned_task *component)
{
    struct planned_task *task =
        map_get(&planning->by_key,
                project_key(planning->arena, component->place.project, component->parent));

    if (task && component->place.file && !text_equal(task->place.file, component->place.file)) {
        task->place.file = component->place.file;
        task->place.line = UNKNOWN;
    }
}

/* An item or a component is in focus with its story, which it may name by number alone. */
static bool is_in_focus(const struct analysis *analysis, const struct story_names *stories,
                        const struct planned_task *task)
{
    if (!analysis->focus || map_get(analysis->focus, task->place.id))
        return true;
    return !task->is_whole && task->parent &&
           (map_get(analysis->focus, task->parent) ||
            story_names_find(analysis->arena, stories, task->parent, NAME_IN_FIELD).count > 0);
}

static const char *name_plan(struct arena *arena, const struct planned_task *task)
{
    if (task->is_whole && task->epic)
        return is_digit(*task->epic) ? arena_printf(arena, "epic %s", task->epic) : task->epic;
    if (!task->is_item)
        return NULL;
    if (task->parent)
        return arena_printf(arena, "%s %s", is_digit(*task->parent) ? "story" : "task",
                            task->parent);
    if (task->list && !task->shares_list_title)
        return arena_printf(arena, "the list “%s”", task->list);
    return arena_printf(arena, "the list in %s", text_or(task->place.file, "the events"));
}

/* What is known only once all tasks have been seen. */
struct census {
    struct story_names in_focus;
    struct map files; /* of each titled list */
    struct map files_by_title;
};

static void settle(const struct planning *planning, struct census *census,
                   struct planned_task *task)
{
    struct arena *arena = planning->arena;
    const struct map *focus = planning->analysis->focus;
    const struct place *place = &task->place;

    task->is_gone = task->is_gone || is_known(task->removed_ms);
    /* A task whose status never changed in git had it from the first commit that holds it. */
    if (place->clock == CLOCK_DATED && !is_known(task->begun_ms) && shows_work(task, task->status))
        task->begun_ms = known_or(task->added_ms, place->time_ms);
    /* Items that are gone stay behind under the old name of a moved file. */
    if (task->list_key && !task->is_gone &&
        map_add(arena, &census->files, project_key(arena, task->list_key, place->file)))
        map_count(arena, &census->files_by_title, task->list_key);
    if (task->is_whole && focus && map_get(focus, place->id))
        story_names_add(arena, &census->in_focus, place->id, task->epic, task);
    if (!task->is_whole && !task->is_item)
        place_in_document(planning, task);
}

static void assign(struct planning *planning, struct census *census, struct planned_task *task)
{
    struct arena *arena = planning->arena;

    task->shares_list_title =
        task->list_key && *map_counter(arena, &census->files_by_title, task->list_key) > 1;
    task->plan = name_plan(arena, task);
    task->is_in_focus = is_in_focus(planning->analysis, &census->in_focus, task);
    if (!task->is_gone && task->is_in_focus &&
        analysis_covers(planning->analysis, known_or(task->ended_ms, task->place.time_ms)))
        *ARRAY_PUSH(arena, &planning->shown) = task;
}

int planning_load(struct planning *planning, struct error *err)
{
    ARRAY(struct planned_task) rows = { 0 };
    struct census census = { 0 };

    if (LOAD(planning->analysis, &rows, task_columns,
             "planned_task WHERE " OF_PROJECT " ORDER BY project, source_file, source_line, id",
             err) < 0)
        return -1;
    for (size_t i = 0; i < rows.count; i++)
        add_task(planning, &rows.items[i]);
    if (rows.count > 0 && replay_changes(planning, err) < 0)
        return -1;
    for (size_t i = 0; i < rows.count; i++)
        settle(planning, &census, &rows.items[i]);
    for (size_t i = 0; i < rows.count; i++)
        assign(planning, &census, &rows.items[i]);
    return 0;
}
