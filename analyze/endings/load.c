/* Which endings are failures, so that each counts once; what they cost, and what became of them. */
#include "analyze/load.h"

#include "analyze/endings/endings.h"
#include "base/map.h"
#include "base/text.h"

enum {
    TELLING_WORDS = 8,  /* of an error; later ones tend to be particulars */
    RUNS_TO_RECOVER = 5 /* good ones after an error in a run that has no task to try again */
};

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

/* A merge is the success of what its subject names. */
static const struct column merge_columns[] = {
    COLUMN(struct ending, place),
    COLUMN(struct ending, task),
    COLUMN_AS(struct ending, detail, "coalesce(subject, '')"),
    { 0 },
};

static const char *key_of(struct arena *arena, const char *kind, const char *project,
                          const char *id)
{
    return project_key(arena, kind, project_key(arena, project, id));
}

static struct ending *find(const struct analysis *analysis, const char *kind, const char *project,
                           const char *id)
{
    return id ? map_get(&analysis->failures->by_id, key_of(analysis->arena, kind, project, id))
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

static void add_failure(const struct analysis *analysis, struct ending *ending)
{
    struct arena *arena = analysis->arena;

    ending->cause = cause_find(analysis, ending);
    const char *detail = ending->cause->has_variants ? text_or(ending->detail, "") : "";
    const struct strings words = text_split(arena, text_lower(arena, detail), ' ');
    struct strings telling = { 0 };

    strings_add(arena, &telling, ending->cause->name);
    /* Words with numbers or slashes are ids, counts and paths, which differ from time to time. */
    for (size_t i = 0; i < words.count && telling.count <= TELLING_WORDS; i++) {
        const char *word = words.items[i];

        if (!strpbrk(word, "0123456789/"))
            strings_add(arena, &telling, arena_strndup(arena, word, strcspn(word, ":,;")));
    }
    ending->group = project_key(arena, ending->place.project, strings_join(arena, &telling, " "));
    *ARRAY_PUSH(arena, &analysis->failures->failed) = ending;
}

static void sort_attempt(const struct analysis *analysis, struct ending *attempt)
{
    struct ending *epic_run = find(analysis, "epic_run", attempt->place.project, attempt->parent);
    struct ending *story = find(analysis, "story", attempt->place.project, attempt->task);

    if (epic_run) {
        epic_run->has_parts = true;
        epic_run->lost_ms = UNKNOWN; /* its attempts have their own time, failed or not */
    }
    if (story && (attempt->status || has_failed(attempt))) {
        /* The story's reason is that of its last attempt, which comes first here. */
        if (!story->has_failed_part && !attempt->detail && has_failed(story))
            attempt->detail = story->detail;
        story->has_failed_part = true;
    }
    if (!has_failed(attempt))
        return;
    add_failure(analysis, attempt);
    if (epic_run &&
        (!epic_run->recorded_cause || cause_is(attempt->cause, epic_run->recorded_cause) ||
         text_equal(epic_run->recorded_cause, "unknown")))
        epic_run->has_failed_part = true;
}

static void add_recovered(const struct analysis *analysis, struct ending *run)
{
    const bool is_error = text_equal(run->status, "error") || text_equal(run->status, "timeout");

    run->lost_ms = is_error ? known_or(run->lost_ms, run->recovered_ms) : run->recovered_ms;
    if (!is_error && run->lost_ms <= 0)
        return;
    run->cause = cause_find(analysis, run);
    if (!cause_is(run->cause, "interrupted"))
        *ARRAY_PUSH(analysis->arena, &analysis->failures->recovered) = run;
}

static void sort_run(const struct analysis *analysis, struct ending *run)
{
    struct ending *attempt = find(analysis, "attempt", run->place.project, run->parent);

    if (attempt && attempt->cause)
        return;
    /* Of an attempt whose log breaks off, only the last call can have been the end. */
    const bool is_last = !attempt || (!attempt->is_success && !attempt->has_parts);

    if (attempt && (run->is_success || has_failed(run)))
        attempt->has_parts = true;
    if (has_failed(run) && run->is_unattended && is_last)
        add_failure(analysis, run);
    else
        add_recovered(analysis, run);
}

/* Attempts come first, since they stand for the runs below and the work above them. */
static void sort_endings(const struct analysis *analysis)
{
    const struct endings *all = &analysis->failures->all;

    for (size_t i = all->count; i-- > 0;) {
        if (text_equal(all->items[i]->kind, "attempt"))
            sort_attempt(analysis, all->items[i]);
    }
    for (size_t i = all->count; i-- > 0;) {
        struct ending *ending = all->items[i];

        if (text_equal(ending->kind, "run"))
            sort_run(analysis, ending);
        else if ((text_equal(ending->kind, "epic_run") || text_equal(ending->kind, "story")) &&
                 has_failed(ending) && !ending->has_failed_part)
            add_failure(analysis, ending); /* none of its attempts tells of it */
    }
}

static int load_costs(const struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(
        analysis, "SELECT project, id, attempt, sum(cost_usd) FROM run_cost GROUP BY 1, 2");

    while (query_next(&query)) {
        const char *project = query_take_text(&query, arena);
        struct ending *run = find(analysis, "run", project, query_take_text(&query, arena));
        struct ending *attempt = find(analysis, "attempt", project, query_take_text(&query, arena));
        const double cost_usd = query_take_real(&query);

        if (run)
            run->cost_usd = cost_usd;
        if (attempt)
            attempt->cost_usd = dollars_sum(attempt->cost_usd, cost_usd);
    }
    return query_close(&query, err);
}

/* 1 or 0, or UNKNOWN where the records have no order. */
static int64_t is_after(const struct place *a, const struct place *b)
{
    if (a->clock == b->clock && a->sort_ms != b->sort_ms)
        return a->sort_ms > b->sort_ms;
    if (text_equal(a->file, b->file))
        return a->line > b->line;
    if (place_has_own_time(a) && place_has_own_time(b))
        return place_compare(a, b) > 0;
    return UNKNOWN;
}

/* The same for all tries at one piece of work. */
static const char *work_of(struct arena *arena, const struct ending *ending)
{
    const char *work = text_or(ending->task, text_or(ending->epic, ending->thread));

    return project_key(arena, ending->place.project, text_or(work, ending->place.id));
}

static void weigh_success(struct ending *failure, const struct ending *success)
{
    if (text_equal(success->kind, "run") && !text_equal(failure->kind, "story") &&
        !text_equal(success->parent, failure->place.id))
        failure->has_good_run |= is_after(&success->place, &failure->place) == 1;
    /* A round that went well does not finish a task, nor does a mere run undo a verdict on it. */
    if (text_equal(success->kind, "run") && (success->parent || !text_equal(failure->kind, "run")))
        return;
    /* A story's status is the last word on it, unless it dates its own end. */
    const bool is_last_word = text_equal(success->kind, "story") &&
                              !(is_known(success->end_ms) && place_has_own_time(&failure->place) &&
                                success->end_ms < failure->place.time_ms);
    const int64_t is_later = is_last_word ? 1 : is_after(&success->place, &failure->place);

    if (is_later != 0 && failure->resolved != 1)
        failure->resolved = is_later;
}

static bool got_further(const struct ending *other, const struct ending *failure)
{
    if (!text_equal(other->kind, failure->kind) || is_after(&other->place, &failure->place) != 1)
        return false;
    if (!other->group)
        return text_equal(other->kind, "epic_run") && other->has_parts;
    return !text_equal(other->group, failure->group) && !cause_is(other->cause, "unknown") &&
           !cause_is(other->cause, "interrupted");
}

/* What follows "into" is the branch that was merged into, which is not thereby done. */
static bool names_as_merged(const char *subject, const char *id)
{
    const char *found = strstr(subject, id);
    const char *into = strstr(subject, " into ");

    /* A bare number is more often that of a pull request. */
    if (!found || (into && into < found) || !id[strspn(id, "0123456789.-")])
        return false;
    return (found == subject || !is_alphanumeric(found[-1])) && !is_alphanumeric(found[strlen(id)]);
}

/* How often runs may be cut off is for the rules on limits to judge. */
static void weigh_good_runs(struct ending *failure, const struct endings *good)
{
    if (!text_equal(failure->kind, "run") || !good)
        return;
    if (cause_is(failure->cause, "turn_limit") || cause_is(failure->cause, "timeout")) {
        failure->is_one_off = is_after(&good->items[good->count - 1]->place, &failure->place) != 0;
        failure->is_minor = !failure->task;
    } else if (!failure->task && good->count >= RUNS_TO_RECOVER &&
               is_after(&good->items[good->count - RUNS_TO_RECOVER]->place, &failure->place) == 1) {
        failure->resolved = 1;
    }
}

static void weigh_tries(struct ending *failure, const struct endings *tries,
                        const struct endings *of_epic)
{
    for (size_t i = tries->count; i-- > 0 && failure->resolved != 1;) {
        if (tries->items[i]->is_success)
            weigh_success(failure, tries->items[i]);
        else if (got_further(tries->items[i], failure))
            failure->is_overtaken = true;
    }
    for (size_t i = 0; of_epic && i < of_epic->count; i++) {
        if (of_epic->items[i]->is_success && text_equal(of_epic->items[i]->kind, "clean_epic"))
            weigh_success(failure, of_epic->items[i]);
    }
}

static void weigh_merge(struct ending *failure, const struct ending *merge)
{
    const char *id = text_or(failure->task, failure->epic);
    const int64_t is_later = id ? is_after(&merge->place, &failure->place) : 0;

    if (is_later != 0 && text_equal(merge->place.project, failure->place.project) &&
        (text_equal(merge->task, id) || names_as_merged(merge->detail, id)))
        failure->resolved = is_later;
}

/* Whether the same work later succeeded, was merged or got further. */
static int settle(const struct analysis *analysis, struct failures *failures, struct error *err)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct ending) merges = { 0 };
    struct map by_work = { 0 };
    struct map good_runs = { 0 }; /* by project */

    if (LOAD(analysis, &merges, merge_columns, "\"commit\" WHERE is_merge", err) < 0)
        return -1;
    for (size_t i = 0; i < failures->all.count; i++) {
        struct ending *ending = failures->all.items[i];
        struct endings *tries = map_record(arena, &by_work, work_of(arena, ending), sizeof *tries);

        *ARRAY_PUSH(arena, tries) = ending;
        if (ending->is_success && ending->is_unattended && text_equal(ending->kind, "run")) {
            struct endings *good =
                map_record(arena, &good_runs, ending->place.project, sizeof *good);

            *ARRAY_PUSH(arena, good) = ending;
        }
    }
    for (size_t i = failures->failed.count; i-- > 0;) {
        struct ending *failure = failures->failed.items[i];
        const char *work = work_of(arena, failure);
        const char *epic = project_key(arena, failure->place.project, failure->epic);

        weigh_tries(failure, map_get(&by_work, work), map_get(&by_work, epic));
        for (size_t j = 0; j < merges.count && failure->resolved != 1; j++)
            weigh_merge(failure, &merges.items[j]);
        weigh_good_runs(failure, map_get(&good_runs, failure->place.project));
        if (failure->task && !failure->is_overtaken)
            map_put(arena, &failures->last_of_task, work, failure);
    }
    return 0;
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
        map_put(arena, &failures->by_id,
                key_of(arena, ending->kind, ending->place.project, ending->place.id), ending);
    }
    sort_endings(analysis);
    ARRAY_SORT(&failures->failed, newest_first);
    if (failures->failed.count == 0)
        return 0;
    return load_costs(analysis, err) < 0 ? -1 : settle(analysis, failures, err);
}

static bool is_mended(const struct ending *failure)
{
    return failure->resolved == 1 || failure->has_good_run;
}

bool failure_is_new(const struct analysis *analysis, const char *project, const char *task)
{
    const struct failures *failures = analysis->failures;
    const struct ending *last =
        map_get(&failures->last_of_task, project_key(analysis->arena, project, task));

    if (!last || is_mended(last))
        return false;
    for (size_t i = 0; i < failures->failed.count; i++) {
        const struct ending *other = failures->failed.items[i];

        if (other->task && is_mended(other) && text_equal(other->group, last->group) &&
            !text_equal(other->task, task))
            return false;
    }
    return true;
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
