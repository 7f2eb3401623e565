/* Joining the records into epics with their stories. */
#include "analyze/epics/joins.h"
#include "analyze/epics/records.h"
#include "analyze/epics/rewrites.h"
#include "base/text.h"
#include "base/timestamp.h"

/* A log's first line can come a little before the start that the epic's own file notes. */
#define SAME_START_MS MINUTE_MS

struct loader {
    struct arena *arena;
    struct epic_records records;
    ARRAY(struct epic *) epics;
    struct map epics_by_key;
    struct map stories_by_key;
};

static struct epic *epic_named(struct loader *loader, const char *id, const struct place *seen_at)
{
    const char *key = project_key(loader->arena, seen_at->project, id);
    struct epic *epic = map_get(&loader->epics_by_key, key);

    if (!epic) {
        epic = arena_alloc(loader->arena, sizeof *epic);
        *epic = (struct epic){
            .place = *seen_at,
            .start_ms = UNKNOWN,
            .end_ms = UNKNOWN,
            .duration_ms = UNKNOWN,
            .scenarios_passed = UNKNOWN,
            .compactions = UNKNOWN,
            .tokens = UNKNOWN,
            .tasks_planned = UNKNOWN,
            .tasks_completed = UNKNOWN,
            .own = { UNKNOWN, UNKNOWN, UNKNOWN },
            .reported = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN },
        };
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

static void join_epics(struct loader *loader)
{
    for (size_t i = 0; i < loader->records.epics.count; i++) {
        const struct epic_record *record = &loader->records.epics.items[i];
        const struct place *place = &record->place;
        struct epic *epic = epic_named(loader, place->id, place);

        note_activity(epic, place, record->end_ms);
        epic->title = record->title;
        epic->status = record->status;
        epic->place.order = place->order;
        epic->reported = record->reported;
        epic->gate_status = record->gate_status;
        epic->scenarios_passed = record->scenarios_passed;
        epic->compactions = record->compactions;
        epic->tokens = record->tokens;
        epic->admits_estimate = record->is_estimated == 1;
        epic->has_counts_only = text_equal(record->workflow, COUNTING_WORKFLOW) ||
                                record->gate_status || is_known(record->is_estimated);
        epic->own =
            (struct own_times){ place_recorded_ms(place), record->end_ms, record->duration_ms };
        /* A merge forgets nothing, so a restart still has the end of the run before it. */
        if (is_known(record->end_ms) && record->end_ms < epic->own.start_ms)
            continue;
        epic->end_ms = record->end_ms;
        epic->duration_ms = record->duration_ms;
        if (place_has_own_time(place) && record->end_ms > place->time_ms)
            epic->duration_ms = known_or(epic->duration_ms, record->end_ms - place->time_ms);
        epic->unlogged_ms = known_or(epic->duration_ms, 0);
    }
}

/* Whether the run began before, within or after the run that the epic's own record tells of. */
static int compare_with_own_run(const struct epic *epic, const struct place *run)
{
    const int64_t start_ms = place_recorded_ms(run);

    if (!is_known(start_ms) || !is_known(epic->own.start_ms) || !is_known(epic->end_ms))
        return 0;
    return (start_ms > epic->end_ms) - (start_ms < epic->own.start_ms - SAME_START_MS);
}

/* A feature's file and its log tell of the same run, whose time counts once. */
static void add_run_time(struct epic *epic, const struct epic_run *run, bool is_own_run)
{
    int64_t more_ms = run->duration_ms;

    if (is_own_run && is_known(more_ms)) {
        const int64_t counted_ms = smaller_known(epic->unlogged_ms, more_ms);

        epic->unlogged_ms -= counted_ms;
        more_ms -= counted_ms;
    }
    epic->duration_ms = sum_known(epic->duration_ms, more_ms);
}

static void join_runs(struct loader *loader)
{
    for (size_t i = 0; i < loader->records.runs.count; i++) {
        const struct epic_run *run = &loader->records.runs.items[i];
        struct epic *epic = epic_named(loader, run->epic, &run->place);
        const int order = compare_with_own_run(epic, &run->place);

        note_activity(epic, &run->place, UNKNOWN);
        add_run_time(epic, run, order == 0);
        epic->tasks_planned = known_or(run->tasks_total, epic->tasks_planned);
        if (order < 0)
            continue;
        epic->place.file = run->place.file;
        epic->place.line = run->place.line;
        epic->status = text_or(run->status, epic->status);
        epic->tasks_completed = run->tasks_completed;
    }
}

static struct story story_without_facts(const struct place *place, const char *id)
{
    struct story story = { .place = *place };
    int64_t *const counts[] = {
        &story.test_attempts,  &story.tests_passed,     &story.integration_tests_passed,
        &story.chunks_planned, &story.chunks_completed, &story.chunks_failed,
        &story.chunks_skipped, &story.planner_ms,       &story.implementation_ms,
        &story.checking_ms,    &story.duration_ms,      &story.start_ms,
        &story.end_ms,         &story.tokens,
    };

    story.place.id = id;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = UNKNOWN;
    return story;
}

static struct story *story_in(struct loader *loader, struct epic *epic, const char *id,
                              const struct place *seen_at)
{
    struct arena *arena = loader->arena;
    const char *task_key = project_key(arena, seen_at->project, id);
    const char *key = project_key(arena, epic->place.id, task_key);
    const struct task *task = map_get(&loader->records.tasks_by_key, task_key);
    struct story *story = map_get(&loader->stories_by_key, key);

    if (!story) {
        const bool is_its_task = task && (!task->epic || text_equal(task->epic, epic->place.id));

        story = arena_alloc(arena, sizeof *story);
        *story = is_its_task ? task->story : story_without_facts(seen_at, id);
        map_put(arena, &loader->stories_by_key, key, story);
        *ARRAY_PUSH(arena, &epic->stories) = story;
    }
    return story;
}

/* GuardKit's log and its folder share an id only for an attempt that reached a checkpoint. */
static bool is_told_twice(const struct attempt *earlier, const struct attempt *later)
{
    const int64_t start_ms = place_recorded_ms(&later->place);

    return strchr(earlier->place.id, '@') && strchr(later->place.id, '@') &&
           is_known(earlier->end_ms) && is_known(start_ms) && start_ms < earlier->end_ms &&
           !text_equal(earlier->place.file, later->place.file);
}

/* Of two records of one attempt, that with the agent's calls says more. */
static void add_attempt(struct arena *arena, struct story *story, const struct attempt *attempt)
{
    const struct attempt **last =
        story->attempts.count > 0 ? &story->attempts.items[story->attempts.count - 1] : NULL;

    if (!last || !is_told_twice(*last, attempt))
        *ARRAY_PUSH(arena, &story->attempts) = attempt;
    else if (attempt->runs > (*last)->runs)
        *last = attempt;
}

static void join_attempts(struct loader *loader)
{
    struct arena *arena = loader->arena;

    for (size_t i = 0; i < loader->records.attempts.count; i++) {
        const struct attempt *attempt = &loader->records.attempts.items[i];
        const struct task *task =
            map_get(&loader->records.tasks_by_key,
                    project_key(arena, attempt->place.project, attempt->task));
        /* A task that was run by itself is an epic of one. */
        const char *epic_id =
            text_or(attempt->epic, task && task->epic ? task->epic : attempt->task);
        struct epic *epic = epic_named(loader, epic_id, &attempt->place);
        struct story *story =
            story_in(loader, epic, task ? task->story.place.id : attempt->task, &attempt->place);

        note_activity(epic, &attempt->place, UNKNOWN);
        add_attempt(arena, story, attempt);
    }
}

static void join_tasks(struct loader *loader)
{
    for (size_t i = 0; i < loader->records.tasks.count; i++) {
        const struct task *task = &loader->records.tasks.items[i];
        const struct place *place = &task->story.place;

        if (!task->epic)
            continue;
        struct epic *epic = epic_named(loader, task->epic, place);

        if (task->is_gone) {
            epic->has_lost_stories = true;
        } else {
            story_in(loader, epic, place->id, place);
            if (!task->story.has_document)
                note_activity(epic, place, task->story.end_ms);
        }
    }
}

static int in_plan_order(const void *a, const void *b)
{
    const struct place *left = &(*(struct story *const *)a)->place;
    const struct place *right = &(*(struct story *const *)b)->place;
    const int order =
        compare_integers(known_or(left->order, INT64_MAX), known_or(right->order, INT64_MAX));

    return order ? order : text_compare_naturally(left->id, right->id);
}

int epics_load(struct analysis *analysis, struct epics *epics, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct loader loader = { arena };
    struct subjects subjects = { 0 };

    if (epic_records_load(analysis, &loader.records, err) < 0 ||
        subjects_load(analysis, &subjects, err) < 0)
        return -1;
    join_epics(&loader);
    join_runs(&loader);
    join_attempts(&loader);
    join_tasks(&loader);
    for (size_t i = 0; i < loader.epics.count; i++) {
        struct epic *epic = loader.epics.items[i];

        if (epic->has_lost_stories && epic->stories.count == 0)
            continue;
        ARRAY_SORT(&epic->stories, in_plan_order);
        for (size_t j = 0; j < epic->stories.count; j++) {
            struct story *story = epic->stories.items[j];

            story->review = map_get(&subjects.by_task,
                                    project_key(arena, story->place.project, story->place.id));
            story_settle(story);
        }
        epic_settle(epic);
        *ARRAY_PUSH(arena, epics) = *epic;
    }
    /* Of stories that share an id, that of the latest epic gets what names it. */
    places_sort(epics->items, epics->count, sizeof *epics->items);
    if (epics_join(analysis, epics, &subjects, err) < 0)
        return -1;
    for (size_t i = 0; i < epics->count; i++) {
        struct epic *epic = &epics->items[i];
        const struct rewrite rewrite = epic_find_rewrite(arena, epic);

        epic->is_estimated = epic->admits_estimate || rewrite.of_duration;
        epic->replaced_ms = rewrite.of_duration ? rewrite.measured_ms : UNKNOWN;
    }
    places_sort(epics->items, epics->count, sizeof *epics->items);
    return 0;
}
