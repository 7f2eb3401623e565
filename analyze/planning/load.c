/* Reading tasks, with their attempts and with what git history says of them. */
#include "analyze/planning/tasks.h"
#include "analyze/policy/story_names.h"
#include "base/text.h"
#include "base/timestamp.h"

/*
 * A merge forgets nothing, so what a later version of a checklist dropped is told by its age:
 * a comment that is older than its line, and a line that is older than its list.
 */
static const char tasks_sql[] = "SELECT " PLACE_COLUMNS(
    "t") ", t.kind, t.epic, t.parent, t.list, t.heading, t.label, t.title, t.status, t.skip_reason,"
         " iif((t.id, t.observed_ms) IN (SELECT id, observed FROM task_facts"
         "  WHERE observed_earlier LIKE '%\"caveat\"%'), NULL, t.caveat),"
         " t.id GLOB 'item-*' AND t.source_file NOT IN"
         "  (SELECT source_file FROM change WHERE source_file NOT NULL) AND t.observed_ms <"
         "  max(t.observed_ms) OVER (PARTITION BY t.project, t.source_file, t.kind),"
         " t.estimate_minutes, t.components, t.amended, t.test_attempts, "
         "t.review_iterations,"
         " t.end_time_ms, t.duration_ms, (t.implementation_ms + coalesce(t.planner_ms, 0)"
         "  + coalesce(t.testing_ms, 0) + coalesce(t.review_ms, 0))"
         " FROM task AS t WHERE t.kind IS NOT 'action' AND " IN_PROJECT(
             "t") " ORDER BY t.project, t.source_file, t.source_line, t.id";

/* One run of unknown length leaves its attempt's unknown. */
static const char attempts_sql[] =
    "SELECT a.project, a.task, a.status, coalesce(iif(a.time_basis = 'recorded'"
    "  AND a.end_time_ms > a.time_ms, a.end_time_ms - a.time_ms, NULL), r.ms)"
    " FROM attempt AS a LEFT JOIN (SELECT project, attempt,"
    "  iif(count(duration_ms) = count(*), total(duration_ms), NULL) AS ms FROM run"
    "  WHERE attempt IS NOT NULL GROUP BY project, attempt) AS r"
    " ON r.attempt = a.id AND r.project = a.project"
    " WHERE a.task IS NOT NULL AND " IN_PROJECT("a");

/* An event that gives a task its first status, and names no `fact_type`, is taken to add it. */
static const char changes_sql[] =
    "SELECT c.project, c.fact, c.field = 'status' AND (c.old IS NOT NULL OR c.fact_type IS NOT "
    "NULL),"
    " c.new, c.time_ms, c.\"commit\" FROM change AS c"
    " WHERE coalesce(c.fact_type, 'task') = 'task' AND c.fact IS NOT NULL AND c.time_ms IS NOT NULL"
    " AND (c.field = 'status' OR " EDITS_A_PLAN("c") ") AND " IN_PROJECT(
        "c") " ORDER BY c.time_ms, c.\"order\", c.new IS NOT NULL, c.id";

static enum task_kind kind_of(const char *kind)
{
    if (text_equal(kind, "item"))
        return TASK_ITEM;
    return text_equal(kind, "component") ? TASK_COMPONENT : TASK_WHOLE;
}

static enum progress progress_in(const struct planned_task *task, const char *status)
{
    return progress_of(status_of_work(status, is_known(task->amended)));
}

static bool is_over(enum progress progress)
{
    return progress != PROGRESS_OPEN && progress != PROGRESS_UNKNOWN;
}

static bool shows_work(const struct planned_task *task, const char *status)
{
    const enum progress progress = progress_in(task, status);

    return progress == PROGRESS_DONE || progress == PROGRESS_FAILED || status_is_under_way(status);
}

/* A bare date reads as midnight, and is too coarse for a duration. */
static int64_t elapsed_ms(const struct planned_task *task)
{
    const struct place *start = &task->place;

    if (!place_has_own_time(start) || task->ended_ms <= start->time_ms)
        return UNKNOWN;
    if (start->time_ms % DAY_MS == 0 || task->ended_ms % DAY_MS == 0)
        return UNKNOWN;
    return task->ended_ms - start->time_ms;
}

static void offer_actual(struct planned_task *task, int64_t actual_ms, enum actual_basis basis)
{
    if (actual_ms > 0 && (!is_known(task->actual_ms) || basis < task->actual_basis)) {
        task->actual_ms = actual_ms;
        task->actual_basis = basis;
    }
}

static void take_task(struct query *query, struct arena *arena, struct planned_task *task)
{
    task->place = place_take(query, arena);
    task->kind = kind_of(query_peek_text(query));
    task->epic = query_take_text(query, arena);
    task->parent = query_take_text(query, arena);
    task->list = query_take_text(query, arena);
    task->heading = query_take_text(query, arena);
    task->label = query_take_text(query, arena);
    task->title = query_take_text(query, arena);
    task->status = query_take_text(query, arena);
    task->skip_reason = query_take_text(query, arena);
    task->caveat = query_take_text(query, arena);
    task->is_gone = query_take_integer(query) == 1;
    task->size.minutes = query_take_integer(query);
    task->size.components = query_take_integer(query);
    task->amended = query_take_integer(query);
    task->tries = query_take_integer(query);
    task->tries = larger(task->tries, query_take_integer(query));
    task->ended_ms = query_take_integer(query);
    task->actual_ms = task->added_ms = task->removed_ms = task->begun_ms = UNKNOWN;
    task->progress = progress_in(task, task->status);
    const int64_t duration_ms = query_take_integer(query);

    task->has_phases_only = !is_known(duration_ms);
    offer_actual(task, known_or(duration_ms, query_take_integer(query)), ACTUAL_DURATION);
    offer_actual(task, elapsed_ms(task), ACTUAL_ELAPSED);
}

static int load_tasks(struct analysis *analysis, struct plans *plans, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, tasks_sql);

    while (query_next(&query)) {
        struct planned_task *task = arena_alloc(arena, sizeof *task);

        take_task(&query, arena, task);
        *ARRAY_PUSH(arena, &plans->tasks) = task;
        map_put(arena, &plans->by_key, project_key(arena, task->place.project, task->place.id),
                task);
    }
    return query_close(&query, err);
}

/* Reads a project and an id. NULL if they name no task. */
static struct planned_task *take_known_task(struct query *query, struct arena *arena,
                                            const struct plans *plans)
{
    const char *project = query_peek_text(query);
    const char *id = query_peek_text(query);

    return map_get(&plans->by_key, project_key(arena, project, id));
}

static void take_attempt(struct query *query, struct task_attempts *attempts)
{
    attempts->count++;
    attempts->unsuccessful += status_is_unsuccessful(query_peek_text(query));
    const int64_t duration_ms = query_take_integer(query);

    if (is_known(duration_ms) && is_known(attempts->duration_ms))
        attempts->duration_ms = sum_known(attempts->duration_ms, duration_ms);
    else
        attempts->duration_ms = UNKNOWN;
}

static int load_attempts(struct analysis *analysis, const struct plans *plans, struct error *err)
{
    struct query query = analysis_query(analysis, attempts_sql);

    while (query_next(&query)) {
        struct planned_task *task = take_known_task(&query, analysis->arena, plans);

        if (task)
            take_attempt(&query, &task->attempts);
    }
    return query_close(&query, err);
}

static void settle_attempts(struct planned_task *task)
{
    const struct task_attempts *attempts = &task->attempts;

    if (attempts->count == 0)
        return;
    task->tries = larger(task->tries, attempts->count);
    /* The work that finished it is then in none of them. */
    if (task->progress == PROGRESS_DONE && attempts->unsuccessful == attempts->count)
        return;
    if (task->has_phases_only && attempts->duration_ms > task->actual_ms)
        task->actual_ms = UNKNOWN;
    offer_actual(task, attempts->duration_ms, ACTUAL_ATTEMPTS);
}

static void take_change(struct query *query, struct arena *arena, struct planned_task *task)
{
    const bool is_status = query_take_integer(query) == 1;
    const char *value = query_take_text(query, arena);
    const int64_t time_ms = query_take_integer(query);

    if (is_status) {
        if (shows_work(task, value))
            task->begun_ms = smaller_known(task->begun_ms, time_ms);
        if (is_over(progress_in(task, value)))
            task->ended_ms = known_or(task->ended_ms, time_ms);
    } else if (!value) {
        task->removed_ms = time_ms;
    } else if (is_known(task->removed_ms)) {
        task->removed_ms = UNKNOWN; /* it came back, or moved to another file */
    } else if (!is_known(task->added_ms)) {
        task->added_ms = time_ms;
        task->added_in = query_take_text(query, arena);
    }
}

static int load_changes(struct analysis *analysis, const struct plans *plans, struct error *err)
{
    struct query query = analysis_query(analysis, changes_sql);

    while (query_next(&query)) {
        struct planned_task *task = take_known_task(&query, analysis->arena, plans);

        if (task) {
            take_change(&query, analysis->arena, task);
            task->has_history = true;
        }
    }
    return query_close(&query, err);
}

/* A task whose status never changed in git had it from the first commit that holds it. */
static void settle(struct planned_task *task)
{
    const struct place *place = &task->place;

    task->is_gone = task->is_gone || is_known(task->removed_ms);
    if (place->clock == CLOCK_DATED && shows_work(task, task->status) && !is_known(task->begun_ms))
        task->begun_ms = known_or(task->added_ms, place->time_ms);
}

/* A task's source is the last file to name it, but its plan is where its components are. */
static void place_in_document(struct arena *arena, const struct plans *plans,
                              const struct planned_task *component)
{
    struct planned_task *task =
        map_get(&plans->by_key, project_key(arena, component->place.project, component->parent));

    if (task && component->place.file && !text_equal(task->place.file, component->place.file)) {
        task->place.file = component->place.file;
        task->place.line = UNKNOWN;
    }
}

/* An item or a component is in focus with its story, which it may name by number alone. */
static void apply_focus(const struct analysis *analysis, const struct plans *plans)
{
    struct arena *arena = analysis->arena;
    struct story_names stories = { 0 };

    for (size_t i = 0; i < plans->tasks.count; i++) {
        struct planned_task *task = plans->tasks.items[i];

        task->is_in_focus = !analysis->focus || map_get(analysis->focus, task->place.id);
        if (analysis->focus && task->is_in_focus && task->kind == TASK_WHOLE)
            story_names_add(arena, &stories, task->place.id, task->epic, task);
    }
    for (size_t i = 0; analysis->focus && i < plans->tasks.count; i++) {
        struct planned_task *task = plans->tasks.items[i];

        if (task->kind != TASK_WHOLE && task->parent && !task->is_in_focus)
            task->is_in_focus =
                map_get(analysis->focus, task->parent) ||
                story_names_find(arena, &stories, task->parent, NAME_IN_FIELD).count > 0;
    }
}

/* NULL unless it is from a Markdown list that has a title and is no story's. */
static const char *list_key(struct arena *arena, const struct planned_task *task)
{
    if (!task->list || task->parent || !task->place.file ||
        !text_starts_with(task->place.id, "item-"))
        return NULL;
    return project_key(arena, task->place.project, task->list);
}

/* Items that are gone do not count: they stay behind under the old name of a moved file. */
static void tell_lists_apart(struct arena *arena, const struct plans *plans)
{
    struct map files = { 0 };
    struct map files_by_title = { 0 };

    for (size_t i = 0; i < plans->tasks.count; i++) {
        const struct planned_task *task = plans->tasks.items[i];
        const char *key = task->is_gone ? NULL : list_key(arena, task);

        if (key && map_add(arena, &files, project_key(arena, key, task->place.file)))
            map_count(arena, &files_by_title, key);
    }
    for (size_t i = 0; i < plans->tasks.count; i++) {
        struct planned_task *task = plans->tasks.items[i];
        const char *key = list_key(arena, task);

        task->shares_list_title = key && *map_counter(arena, &files_by_title, key) > 1;
    }
}

int plans_load(struct analysis *analysis, struct plans *plans, struct error *err)
{
    if (load_tasks(analysis, plans, err) < 0)
        return -1;
    if (plans->tasks.count == 0)
        return 0;
    if (load_attempts(analysis, plans, err) < 0 || load_changes(analysis, plans, err) < 0)
        return -1;
    for (size_t i = 0; i < plans->tasks.count; i++) {
        settle_attempts(plans->tasks.items[i]);
        settle(plans->tasks.items[i]);
        if (plans->tasks.items[i]->kind == TASK_COMPONENT)
            place_in_document(analysis->arena, plans, plans->tasks.items[i]);
    }
    tell_lists_apart(analysis->arena, plans);
    apply_focus(analysis, plans);
    return 0;
}
