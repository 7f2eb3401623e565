/* Gathering epics and their stories from all the facts that speak of them. */
#include "analyze/load.h"

#include "analyze/endings/endings.h"
#include "analyze/epics/joins.h"

/* A log's first line can come a little before the start that the epic's own file notes. */
#define SAME_START_MS MINUTE_MS

/* One row of nulls, for what has no fact of its own and is only named by others. */
#define BLANK(view) "(SELECT 1) LEFT JOIN (SELECT * FROM " view " LIMIT 0)"

struct epic_run {
    struct place place;
    const char *epic;
    const char *status;
    int64_t tasks_total;
    int64_t tasks_completed;
    int64_t duration_ms;
};

static const struct column epic_columns[] = {
    COLUMN(struct epic, place),
    COLUMN(struct epic, title),
    COLUMN(struct epic, status),
    COLUMN(struct epic, start_ms),
    COLUMN(struct epic, end_ms),
    COLUMN(struct epic, outcome),
    COLUMN(struct epic, gate_status),
    COLUMN(struct epic, scenarios_passed),
    COLUMN(struct epic, compactions),
    COLUMN(struct epic, tokens),
    COLUMN(struct epic, has_counts_only),
    COLUMN_AS(struct epic, duration_ms, "length_ms"),
    COLUMN_AS(struct epic, unlogged_ms, "coalesce(length_ms, 0)"),
    COLUMN_AS(struct epic, admits_estimate, "is_estimated"),
    COLUMN_AS(struct epic, reported.start_ms, "start_ms"),
    COLUMN_AS(struct epic, reported.end_ms, "end_time_ms"),
    COLUMN_AS(struct epic, reported.duration_ms, "duration_ms"),
    COLUMN_AS(struct epic, reported.stories, "reported_stories"),
    COLUMN_AS(struct epic, reported.completed, "reported_completed"),
    COLUMN_AS(struct epic, reported.failed, "reported_failed"),
    COLUMN_AS(struct epic, reported.skipped, "reported_skipped"),
    COLUMN_AS(struct epic, reported.chunks, "reported_chunks"),
    COLUMN_AS(struct epic, tasks_planned, "NULL"),
    COLUMN_AS(struct epic, tasks_completed, "NULL"),
    { 0 },
};

static const struct column run_columns[] = {
    COLUMN(struct epic_run, place),
    COLUMN(struct epic_run, epic),
    COLUMN(struct epic_run, status),
    COLUMN(struct epic_run, tasks_total),
    COLUMN(struct epic_run, tasks_completed),
    COLUMN(struct epic_run, duration_ms),
    { 0 },
};

static const struct column task_columns[] = {
    COLUMN(struct story, place),
    COLUMN_AS(struct story, epic_id, "epic"),
    COLUMN(struct story, was_renamed),
    COLUMN_AS(struct story, is_removed, "removed_ms NOT NULL"),
    COLUMN_AS(struct story, former_ids,
              "(SELECT group_concat(value, char(10)) FROM json_each(replaces))"),
    COLUMN(struct story, title),
    COLUMN(struct story, status),
    COLUMN(struct story, own_status),
    COLUMN(struct story, own_file),
    COLUMN_AS(struct story, unticked.of[GRADE_CRITICAL], "coalesce(open_critical, 0)"),
    COLUMN_AS(struct story, unticked.of[GRADE_HIGH], "coalesce(open_high, 0)"),
    COLUMN_AS(struct story, unticked.of[GRADE_UNKNOWN], "coalesce(open_ungraded, 0)"),
    COLUMN(struct story, worst_open),
    COLUMN(struct story, worst_open_line),
    COLUMN(struct story, deferred_severe),
    COLUMN(struct story, branch),
    COLUMN(struct story, model),
    COLUMN(struct story, estimate_minutes),
    COLUMN(struct story, test_attempts),
    COLUMN(struct story, tests_passed),
    COLUMN(struct story, integration_tests_passed),
    COLUMN(struct story, chunks_planned),
    COLUMN(struct story, chunks_completed),
    COLUMN(struct story, chunks_failed),
    COLUMN(struct story, chunks_skipped),
    COLUMN(struct story, planner_ms),
    COLUMN(struct story, implementation_ms),
    COLUMN(struct story, duration_ms),
    COLUMN(struct story, tokens),
    COLUMN_AS(struct story, end_ms, "end_time_ms"),
    COLUMN_AS(struct story, has_document, "amended NOT NULL"),
    COLUMN_AS(struct story, reason, "coalesce(failure_reason, skip_reason)"),
    COLUMN_AS(struct story, checking_ms, "coalesce(testing_ms + review_ms, testing_ms, review_ms)"),
    { 0 },
};

static const struct column chunk_columns[] = {
    COLUMN(struct chunk, place),
    COLUMN(struct chunk, task),
    COLUMN(struct chunk, size),
    COLUMN(struct chunk, duration_ms),
    COLUMN(struct chunk, success),
    COLUMN(struct chunk, retries),
    COLUMN(struct chunk, failure_reason),
    COLUMN_AS(struct chunk, was_skipped, "success = 0 AND failure_reason = 'dependency_failed'"),
    COLUMN_AS(struct chunk, items, "tasks_count"),
    COLUMN_AS(struct chunk, files,
              "coalesce(files_created + files_modified, files_created, files_modified)"),
    { 0 },
};

static const struct column attempt_columns[] = {
    COLUMN(struct attempt, place),
    COLUMN(struct attempt, task),
    COLUMN(struct attempt, epic),
    COLUMN(struct attempt, status),
    COLUMN(struct attempt, timed_out),
    COLUMN(struct attempt, rounds),
    COLUMN(struct attempt, round_limit),
    COLUMN(struct attempt, duration_ms),
    COLUMN(struct attempt, timed_ms),
    COLUMN(struct attempt, finished_runs),
    COLUMN(struct attempt, limit_hits),
    COLUMN(struct attempt, turn_limit),
    COLUMN_AS(struct attempt, end_ms, "end_time_ms"),
    { 0 },
};

struct loader {
    struct arena *arena;
    ARRAY(struct epic) recorded, blank_epic;
    ARRAY(struct story) tasks, blank_task; /* an id that reruns share can stand in several epics */
    ARRAY(struct epic_run) runs;
    ARRAY(struct chunk) chunks;
    ARRAY(struct attempt) attempts;
    struct epics epics;
    ARRAY(struct story *) stories;
    struct map epics_by_key; /* by project_key, like the next two */
    struct map tasks_by_key;
    struct map stories_by_key;
};

static int read_facts(const struct analysis *analysis, struct loader *loader, struct error *err)
{
    if (LOAD(analysis, &loader->recorded, epic_columns, "epic_record WHERE " OF_PROJECT, err) < 0 ||
        LOAD(analysis, &loader->blank_epic, epic_columns, BLANK("epic_record"), err) < 0 ||
        LOAD(analysis, &loader->tasks, task_columns, "epic_story WHERE " OF_PROJECT, err) < 0 ||
        LOAD(analysis, &loader->blank_task, task_columns, BLANK("epic_story"), err) < 0 ||
        LOAD(analysis, &loader->runs, run_columns, "epic_run WHERE epic NOT NULL AND " OF_PROJECT,
             err) < 0 ||
        LOAD(analysis, &loader->chunks, chunk_columns,
             "chunk WHERE " OF_PROJECT " ORDER BY \"order\", id", err) < 0 ||
        LOAD(analysis, &loader->attempts, attempt_columns,
             "attempt_total WHERE task NOT NULL AND " OF_PROJECT, err) < 0)
        return -1;
    places_sort(loader->recorded.items, loader->recorded.count, sizeof(struct epic));
    places_sort(loader->tasks.items, loader->tasks.count, sizeof(struct story));
    places_sort(loader->runs.items, loader->runs.count, sizeof(struct epic_run));
    places_sort(loader->attempts.items, loader->attempts.count, sizeof(struct attempt));
    return 0;
}

static struct story *task_named(const struct loader *loader, const char *project, const char *id)
{
    return map_get(&loader->tasks_by_key, project_key(loader->arena, project, id));
}

static void index_task(struct loader *loader, struct story *task)
{
    struct arena *arena = loader->arena;
    const struct strings ids = text_split(arena, text_or(task->former_ids, ""), '\n');

    task->status = status_of_work(task->status, task->has_document);
    /* Teams move the statuses of finished stories out of their plan. */
    if (!task->status && progress_of(status_of_work(task->own_status, true)) == PROGRESS_DONE)
        task->status = task->own_status;
    task->start_ms = place_recorded_ms(&task->place);
    map_put(arena, &loader->tasks_by_key, project_key(arena, task->place.project, task->place.id),
            task);
    for (size_t i = 0; i < ids.count; i++)
        map_put(arena, &loader->tasks_by_key, project_key(arena, task->place.project, ids.items[i]),
                task);
}

static struct epic *epic_named(struct loader *loader, const char *id, const struct place *seen_at)
{
    const char *key = project_key(loader->arena, seen_at->project, id);
    struct epic *epic = map_get(&loader->epics_by_key, key);

    if (!epic) {
        epic = arena_alloc(loader->arena, sizeof *epic);
        *epic = loader->blank_epic.items[0];
        epic->place = *seen_at;
        epic->place.id = id;
        epic->place.order = UNKNOWN;
        map_put(loader->arena, &loader->epics_by_key, key, epic);
        *ARRAY_PUSH(loader->arena, &loader->epics) = epic;
    }
    return epic;
}

/* Something happened in the epic at that place, until end_ms if that is known. */
static void note_activity(struct epic *epic, const struct place *place, int64_t end_ms)
{
    struct place *latest = &epic->place;
    const bool is_better = is_known(end_ms) || place_has_own_time(place);
    const int64_t time_ms = known_or(end_ms, place->time_ms);

    if (place_has_own_time(place))
        epic->start_ms = smaller_known(epic->start_ms, place->time_ms);
    if (is_better ? !place_has_own_time(latest) || time_ms > latest->time_ms
                  : !place_has_own_time(latest) && place->clock == latest->clock &&
                        time_ms > latest->time_ms) {
        latest->time_ms = latest->sort_ms = time_ms;
        latest->clock = is_better ? CLOCK_DATED : place->clock;
        latest->is_upper_bound = !is_better;
    }
}

/* Whether the run began before, within or after the run that the epic's own record tells of. */
static int compare_with_own_run(const struct epic *epic, const struct place *run)
{
    const int64_t start_ms = place_recorded_ms(run);

    if (!is_known(start_ms) || !is_known(epic->reported.start_ms) || !is_known(epic->end_ms))
        return 0;
    return (start_ms > epic->end_ms) - (start_ms < epic->reported.start_ms - SAME_START_MS);
}

static void add_run(struct loader *loader, const struct epic_run *run)
{
    struct epic *epic = epic_named(loader, run->epic, &run->place);
    const int order = compare_with_own_run(epic, &run->place);
    /* An epic's file and its log tell of the same run, whose time counts once. */
    const int64_t counted_ms =
        order == 0 ? smaller_known(epic->unlogged_ms, known_or(run->duration_ms, 0)) : 0;

    note_activity(epic, &run->place, UNKNOWN);
    epic->unlogged_ms -= counted_ms;
    epic->duration_ms = sum_known(epic->duration_ms, run->duration_ms - counted_ms);
    epic->tasks_planned = known_or(run->tasks_total, epic->tasks_planned);
    if (order < 0)
        return;
    epic->place.file = run->place.file;
    epic->place.line = run->place.line;
    epic->status = text_or(run->status, epic->status);
    epic->tasks_completed = run->tasks_completed;
}

static struct story *story_in(struct loader *loader, struct epic *epic, const char *id,
                              const struct place *seen_at)
{
    struct arena *arena = loader->arena;
    const char *key = project_key(arena, epic->place.id, project_key(arena, seen_at->project, id));
    const struct story *task = task_named(loader, seen_at->project, id);
    struct story *story = map_get(&loader->stories_by_key, key);

    if (story)
        return story;
    story = arena_alloc(arena, sizeof *story);
    if (task && (!task->epic_id || text_equal(task->epic_id, epic->place.id))) {
        *story = *task;
    } else {
        *story = loader->blank_task.items[0];
        story->place = *seen_at;
        story->place.id = id;
        story->start_ms = UNKNOWN;
    }
    story->epic = epic;
    story->next = epic->stories;
    epic->stories = story;
    map_put(arena, &loader->stories_by_key, key, story);
    *ARRAY_PUSH(arena, &loader->stories) = story;
    epic->story_count++;
    return story;
}

/* A task that was run by itself is an epic of one. */
static void add_attempt(struct loader *loader, struct attempt *attempt)
{
    const struct story *task = task_named(loader, attempt->place.project, attempt->task);
    const char *epic_id =
        text_or(attempt->epic, task && task->epic_id ? task->epic_id : attempt->task);
    struct epic *epic = epic_named(loader, epic_id, &attempt->place);
    struct story *story =
        story_in(loader, epic, task ? task->place.id : attempt->task, &attempt->place);

    note_activity(epic, &attempt->place, UNKNOWN);
    attempt->next = story->attempts;
    story->attempts = attempt;
    story->attempt_count++;
}

static void add_task(struct loader *loader, const struct story *task)
{
    const struct place *place = &task->place;

    if (!task->epic_id)
        return;
    struct epic *epic = epic_named(loader, task->epic_id, place);

    /* A finished story that was only tidied away still belongs to its epic. */
    if (task->is_removed && (task->was_renamed || progress_of(task->status) != PROGRESS_DONE)) {
        epic->has_lost_stories = true;
        return;
    }
    story_in(loader, epic, place->id, place);
    if (!task->has_document)
        note_activity(epic, place, task->end_ms);
}

static void gather(struct loader *loader)
{
    for (size_t i = 0; i < loader->tasks.count; i++)
        index_task(loader, &loader->tasks.items[i]);
    for (size_t i = loader->chunks.count; i-- > 0;) {
        struct chunk *chunk = &loader->chunks.items[i];
        struct story *task = task_named(loader, chunk->place.project, chunk->task);

        if (task) {
            chunk->next = task->chunks;
            task->chunks = chunk;
        }
    }
    for (size_t i = 0; i < loader->recorded.count; i++) {
        const struct epic *recorded = &loader->recorded.items[i];
        struct epic *epic = epic_named(loader, recorded->place.id, &recorded->place);

        *epic = *recorded;
        note_activity(epic, &recorded->place, recorded->reported.end_ms);
    }
    for (size_t i = 0; i < loader->runs.count; i++)
        add_run(loader, &loader->runs.items[i]);
    for (size_t i = 0; i < loader->attempts.count; i++)
        add_attempt(loader, &loader->attempts.items[i]);
    for (size_t i = 0; i < loader->tasks.count; i++)
        add_task(loader, &loader->tasks.items[i]);
}

/* "7-1-cart" for a word such as "7-1-cart" or "story-7.1-cart" in epic 7; else NULL. */
static const char *key_in_word(struct arena *arena, const struct epic *epic, const char *word)
{
    word += text_starts_with(word, "story-") ? strlen("story-") : 0;
    if (!text_starts_with(word, epic->place.id))
        return NULL;
    const char *gap = word + strlen(epic->place.id);
    const size_t digits = *gap == '-' || *gap == '.' ? strspn(gap + 1, "0123456789") : 0;

    if (digits == 0 || gap[1 + digits] != '-' || !is_letter(gap[2 + digits]))
        return NULL;
    const char *number = arena_printf(arena, "%s-%.*s", epic->place.id, (int)digits + 1, gap + 1);

    for (const struct story *story = epic->stories; story; story = story->next) {
        if (text_starts_with(arena_printf(arena, "%s-", story->place.id), number))
            return NULL;
    }
    return arena_printf(arena, "%s-%.*s", epic->place.id, (int)strcspn(gap + 1, ",.:;)]"), gap + 1);
}

static bool lacks_stories(const struct epic *epic)
{
    return epic->has_counts_only && epic->story_count < epic->reported.stories;
}

/* Metrics that only count their stories leave it to the commits to name them. */
static void take_keys(struct loader *loader, struct epic *epic, const char *subject)
{
    const struct strings words = text_split(loader->arena, subject, ' ');

    for (size_t i = 0; i < words.count && lacks_stories(epic); i++) {
        const char *key = key_in_word(loader->arena, epic, words.items[i]);

        if (!key || task_named(loader, epic->place.project, key))
            continue;
        struct story *story = story_in(loader, epic, key, &epic->place);

        if (epic->reported.completed >= epic->reported.stories)
            story->status = "completed";
    }
}

static int add_stories_of_commits(const struct analysis *analysis, struct loader *loader,
                                  struct error *err)
{
    struct epics lacking = { 0 };

    for (size_t i = 0; i < loader->epics.count; i++) {
        if (lacks_stories(loader->epics.items[i]))
            *ARRAY_PUSH(loader->arena, &lacking) = loader->epics.items[i];
    }
    struct query query = analysis_query(
        analysis,
        "SELECT project, subject FROM \"commit\" WHERE subject GLOB '*[-.][0-9]*-[a-zA-Z]*'"
        " AND " OF_PROJECT " ORDER BY time_ms DESC, id");

    while (lacking.count > 0 && query_next(&query)) {
        const char *project = query_peek_text(&query);
        const char *subject = query_peek_text(&query);

        for (size_t i = 0; i < lacking.count; i++) {
            struct epic *epic = lacking.items[i];

            if (text_equal(project, epic->place.project) && strstr(subject, epic->place.id))
                take_keys(loader, epic, subject);
        }
    }
    return query_close(&query, err);
}

static int in_plan_order(const void *a, const void *b)
{
    const struct place *left = &(*(struct story *const *)a)->place;
    const struct place *right = &(*(struct story *const *)b)->place;
    const int order =
        compare_integers(known_or(left->order, INT64_MAX), known_or(right->order, INT64_MAX));

    return order ? order : text_compare_naturally(left->id, right->id);
}

static void order_stories(struct loader *loader)
{
    ARRAY_SORT(&loader->stories, in_plan_order);
    for (size_t i = 0; i < loader->epics.count; i++)
        loader->epics.items[i]->stories = NULL;
    for (size_t i = loader->stories.count; i-- > 0;) {
        struct story *story = loader->stories.items[i];

        story->next = story->epic->stories;
        story->epic->stories = story;
    }
}

/* A plan's epic stands where most of its work was done: one late story does not move it. */
static struct place place_in_order(struct arena *arena, const struct epic *epic)
{
    struct place place = epic->place;
    struct sample ends = { 0 };

    if (place.clock != CLOCK_DATED || !epic->has_begun || is_known(epic->reported.end_ms))
        return place;
    for (const struct story *story = epic->stories; story; story = story->next) {
        if (story->times == TIMES_RECORDED || story->times == TIMES_ATTEMPTS)
            return place;
        sample_add(arena, &ends, story->end_ms);
    }
    if (ends.count == 0 && !place.is_upper_bound)
        return place;
    /* Commits come in batches, so within a day the plan's own order says more. */
    place.sort_ms = known_or(sample_quantile(&ends, 0.5), place.time_ms) / DAY_MS * DAY_MS;
    return place;
}

/* Stories point to their epic, so the epics themselves stay where they are. */
static void sort_epics(struct arena *arena, struct epics *epics)
{
    struct sort_key {
        struct place place;
        struct epic *epic;
    } *keys = arena_array(arena, epics->count, sizeof *keys);

    for (size_t i = 0; i < epics->count; i++)
        keys[i] = (struct sort_key){ place_in_order(arena, epics->items[i]), epics->items[i] };
    places_sort(keys, epics->count, sizeof *keys);
    for (size_t i = 0; i < epics->count; i++) {
        epics->items[i] = keys[i].epic;
        epics->items[i]->place = keys[i].place;
    }
}

int epics_load(struct analysis *analysis, struct epics *epics, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct loader loader = { arena };

    if (read_facts(analysis, &loader, err) < 0 || failures_load(analysis, err) < 0)
        return -1;
    gather(&loader);
    if (add_stories_of_commits(analysis, &loader, err) < 0)
        return -1;
    order_stories(&loader);
    for (size_t i = 0; i < loader.epics.count; i++) {
        struct epic *epic = loader.epics.items[i];

        epic_settle_outcomes(epic);
        if (epic->stories || !epic->has_lost_stories)
            *ARRAY_PUSH(arena, epics) = epic;
    }
    /* Of stories that share an id, that of the latest epic gets what names it. */
    sort_epics(arena, epics);
    if (epics->count > 0 && epics_join(analysis, epics, err) < 0)
        return -1;
    for (size_t i = 0; i < epics->count; i++) {
        struct epic *epic = epics->items[i];

        epic_settle_totals(epic);
        epic->rewrite = epic_find_rewrite(arena, epic);
        epic->is_estimated = epic->admits_estimate || epic->rewrite.of_duration;
    }
    sort_epics(arena, epics);
    return 0;
}
