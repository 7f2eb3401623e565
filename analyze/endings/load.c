/* Which endings are failures, so that each is counted once, and what they cost. */
#include "analyze/load.h"

#include "analyze/endings/endings.h"
#include "base/text.h"

static const struct column ending_columns[] = {
    COLUMN(struct ending, place),
    COLUMN(struct ending, kind),
    COLUMN(struct ending, task),
    COLUMN(struct ending, epic),
    COLUMN(struct ending, parent),
    COLUMN(struct ending, thread),
    COLUMN(struct ending, status),
    COLUMN_AS(struct ending, recorded_cause, "cause"),
    COLUMN(struct ending, detail),
    COLUMN(struct ending, cut_off),
    COLUMN(struct ending, end_ms),
    COLUMN_AS(struct ending, lost_ms, "duration_ms"),
    COLUMN(struct ending, recovered_ms),
    COLUMN(struct ending, is_unattended),
    { 0 },
};

/* The other runs of chats are many, and say nothing here. */
static const char endings_sql[] =
    "ending WHERE is_unattended OR recovered_ms > 0 OR status IN ('error', 'timeout')"
    " OR task NOT NULL";

struct sorting {
    struct analysis *analysis;
    struct failures *failures;
    struct map by_id;
};

static const char *key_of(struct arena *arena, const char *kind, const char *project,
                          const char *id)
{
    return project_key(arena, kind, project_key(arena, project, id));
}

static struct ending *find(const struct sorting *sorting, const char *kind, const char *project,
                           const char *id)
{
    return id ? map_get(&sorting->by_id, key_of(sorting->analysis->arena, kind, project, id))
              : NULL;
}

static bool has_failed(const struct ending *ending)
{
    if (ending->is_success)
        return false;
    if (text_equal(ending->kind, "story"))
        return progress_of(ending->status) == PROGRESS_FAILED;
    if (text_equal(ending->kind, "run"))
        return status_is_unsuccessful(ending->status) || text_equal(ending->status, "max_turns");
    return status_is_unsuccessful(ending->status) || ending->recorded_cause ||
           text_equal(ending->cut_off, "timeout");
}

static void add_failure(const struct sorting *sorting, struct ending *ending)
{
    struct arena *arena = sorting->analysis->arena;

    ending->cause = cause_find(sorting->analysis, ending);
    ending->group = cause_group(arena, ending);
    *ARRAY_PUSH(arena, &sorting->failures->failed) = ending;
}

static void sort_attempt(const struct sorting *sorting, struct ending *attempt)
{
    struct ending *epic_run = find(sorting, "epic_run", attempt->place.project, attempt->parent);
    struct ending *story = find(sorting, "story", attempt->place.project, attempt->task);

    if (epic_run)
        epic_run->has_parts = true;
    if (story && (attempt->status || has_failed(attempt))) {
        /* The story's reason is that of its last attempt, which comes first here. */
        if (!story->has_parts && !attempt->detail && has_failed(story))
            attempt->detail = story->detail;
        story->has_parts = true;
    }
    if (!has_failed(attempt))
        return;
    add_failure(sorting, attempt);
    if (epic_run &&
        (!epic_run->recorded_cause || cause_is(attempt->cause, epic_run->recorded_cause) ||
         text_equal(epic_run->recorded_cause, "unknown")))
        epic_run->has_failed_part = true;
}

/* Its attempts have their own time and money, whether they failed or not. */
static void sort_epic_run(const struct sorting *sorting, struct ending *run)
{
    if (run->has_parts)
        run->lost_ms = UNKNOWN;
    if (has_failed(run) && !run->has_failed_part)
        add_failure(sorting, run);
}

/* Metrics that record no attempts tell of one by the story's own status. */
static void sort_story(const struct sorting *sorting, struct ending *story)
{
    if (has_failed(story) && !story->has_parts)
        add_failure(sorting, story);
}

static void add_recovered(const struct sorting *sorting, struct ending *run)
{
    const bool is_error = text_equal(run->status, "error") || text_equal(run->status, "timeout");

    run->lost_ms = is_error ? known_or(run->lost_ms, run->recovered_ms) : run->recovered_ms;
    if (!is_error && run->lost_ms <= 0)
        return;
    run->cause = cause_find(sorting->analysis, run);
    if (!cause_is(run->cause, "interrupted"))
        *ARRAY_PUSH(sorting->analysis->arena, &sorting->failures->recovered) = run;
}

static void sort_run(const struct sorting *sorting, struct ending *run)
{
    struct ending *attempt = find(sorting, "attempt", run->place.project, run->parent);

    if (attempt && attempt->cause)
        return;
    /* Of an attempt whose log breaks off, only the last call can have been the end. */
    const bool is_last = !attempt || (!attempt->is_success && !attempt->has_parts);

    if (attempt && (run->is_success || has_failed(run)))
        attempt->has_parts = true;
    if (has_failed(run) && run->is_unattended && is_last)
        add_failure(sorting, run);
    else
        add_recovered(sorting, run);
}

static void sort_endings(const struct sorting *sorting)
{
    /* Each kind needs what those before it have settled. */
    static const struct {
        const char *kind;
        void (*sort)(const struct sorting *, struct ending *);
    } steps[] = {
        { "attempt", sort_attempt },
        { "epic_run", sort_epic_run },
        { "story", sort_story },
        { "run", sort_run },
    };
    const struct endings *all = &sorting->failures->all;

    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        for (size_t i = all->count; i-- > 0;) {
            if (text_equal(all->items[i]->kind, steps[step].kind))
                steps[step].sort(sorting, all->items[i]);
        }
    }
}

static void add_cost(struct ending *ending, double cost_usd)
{
    if (ending)
        ending->cost_usd = dollars_sum(ending->cost_usd, cost_usd);
}

static int load_costs(const struct sorting *sorting, struct error *err)
{
    struct arena *arena = sorting->analysis->arena;
    struct query query =
        analysis_query(sorting->analysis,
                       "SELECT project, id, attempt, sum(cost_usd) FROM run_cost GROUP BY 1, 2");

    while (query_next(&query)) {
        const char *project = query_take_text(&query, arena);
        struct ending *run = find(sorting, "run", project, query_take_text(&query, arena));
        struct ending *attempt = find(sorting, "attempt", project, query_take_text(&query, arena));
        const double cost_usd = query_take_real(&query);

        add_cost(run, cost_usd);
        add_cost(attempt, cost_usd);
    }
    return query_close(&query, err);
}

static int newest_first(const void *a, const void *b)
{
    const struct place *left = &(*(struct ending *const *)a)->place;
    const struct place *right = &(*(struct ending *const *)b)->place;

    return left->clock == right->clock ? place_compare(right, left) : place_compare(left, right);
}

int failures_load(struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct ending) rows = { 0 };

    if (analysis->failures)
        return 0;
    if (LOAD(analysis, &rows, ending_columns, endings_sql, err) < 0)
        return -1;
    struct failures *failures = analysis->failures = arena_alloc(arena, sizeof *failures);
    struct sorting sorting = { analysis, failures };

    for (size_t i = 0; i < rows.count; i++) {
        struct place *place = &rows.items[i].place;

        if (place_has_own_time(place))
            place->time_ms = place->sort_ms = larger(place->time_ms, rows.items[i].end_ms);
    }
    places_sort(rows.items, rows.count, sizeof *rows.items);
    for (size_t i = 0; i < rows.count; i++) {
        struct ending *ending = &rows.items[i];

        ending->cost_usd = NAN;
        ending->is_success = progress_of(ending->status) == PROGRESS_DONE;
        *ARRAY_PUSH(arena, &failures->all) = ending;
        map_put(arena, &sorting.by_id,
                key_of(arena, ending->kind, ending->place.project, ending->place.id), ending);
    }
    sort_endings(&sorting);
    ARRAY_SORT(&failures->failed, newest_first);
    if (failures->failed.count == 0)
        return 0;
    return load_costs(&sorting, err) < 0 ? -1 : failures_settle(analysis, failures, err);
}

static bool is_in_view(const struct analysis *analysis, const struct ending *ending)
{
    if (analysis->project && !text_equal(analysis->project, ending->place.project))
        return false;
    if (!analysis->focus)
        return analysis_covers(analysis, ending->place.time_ms);
    return map_get(analysis->focus, text_or(ending->task, text_or(ending->epic, ""))) ||
           map_get(analysis->focus, text_or(ending->thread, ""));
}

struct endings failures_in_view(const struct analysis *analysis, const struct endings *list)
{
    struct endings kept = { 0 };

    for (size_t i = 0; i < list->count; i++) {
        if (is_in_view(analysis, list->items[i]))
            *ARRAY_PUSH(analysis->arena, &kept) = list->items[i];
    }
    return kept;
}
