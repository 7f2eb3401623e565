#include "analyze/reviews/rework.h"

#include "analyze/reviews/scope.h"
#include "base/text.h"

/* An orchestrator that limits its rounds, as epic-execute does, starts each afresh, unless it names
 * a thread. */
static const char attempts_sql[] = "SELECT " PLACE_COLUMNS(
    "a") ", a.task, a.thread, a.status, a.rounds FROM attempt AS a"
         " WHERE (a.thread IS NOT NULL OR (a.task IS NOT NULL AND a.round_limit IS NULL"
         "  AND NOT EXISTS (SELECT 1 FROM epic AS e WHERE e.id = a.epic AND e.project = a.project"
         "   AND e.workflow_version = '" COUNTING_WORKFLOW "')))"
         " AND " IN_PROJECT("a");

static const char tasks_sql[] = "SELECT 1 FROM task AS t WHERE " IN_PROJECT("t") " LIMIT 1";

struct attempt {
    struct place place;
    const char *task;
    const char *thread;
    int64_t failed_reviews;
    bool has_passed;
};

struct context {
    struct map stints; /* by task: its index among the rework's, or UNKNOWN */
    int64_t failed_in_a_row;
    const char *first_failed_task;
    int64_t streak; /* the index of the one under way, or UNKNOWN */
};

struct replay {
    struct analysis *analysis;
    struct rework *rework;
    struct map contexts;
    struct map last_pass; /* by task */
};

/* Every round but the last ended in a failed review. */
static void take_attempt(struct query *query, struct arena *arena, struct attempt *attempt)
{
    attempt->place = place_take(query, arena);
    attempt->task = query_take_text(query, arena);
    attempt->thread = query_take_text(query, arena);
    const char *status = query_peek_text(query);

    attempt->has_passed =
        progress_of(status) == PROGRESS_DONE || verdict_of(status) == VERDICT_APPROVED;
    const int64_t rounds = smaller_known(larger(query_take_integer(query), 1), INT32_MAX);

    attempt->failed_reviews = rounds - 1 + status_is_failed_review(status);
}

static struct context *find_context(struct replay *replay, const struct attempt *attempt)
{
    struct arena *arena = replay->analysis->arena;
    const char *name = attempt->thread ? attempt->thread : project_key(arena, NULL, attempt->task);
    const char *key = project_key(arena, attempt->place.project, name);
    struct context *context = map_get(&replay->contexts, key);

    if (!context) {
        context = arena_alloc(arena, sizeof *context);
        context->streak = UNKNOWN;
        map_put(arena, &replay->contexts, key, context);
    }
    return context;
}

/* Tasks outside the period or the focus fill the context all the same. */
static void note_stint(struct replay *replay, struct context *context,
                       const struct attempt *attempt, bool is_included)
{
    struct arena *arena = replay->analysis->arena;
    struct rework *rework = replay->rework;
    const char *task = text_or(attempt->task, attempt->place.id);
    int64_t *index = map_get(&context->stints, task);

    if (!index) {
        index = arena_alloc(arena, sizeof *index);
        *index = is_included ? (int64_t)rework->stints.count : UNKNOWN;
        if (is_included)
            *ARRAY_PUSH(arena, &rework->stints) =
                (struct stint){ attempt->place, (int64_t)context->stints.count };
        map_put(arena, &context->stints, task, index);
    }
    if (is_known(*index) && attempt->failed_reviews > 0)
        rework->stints.items[*index].is_reworked = true;
}

static void note_streak(struct replay *replay, struct context *context,
                        const struct attempt *attempt, bool is_included)
{
    const struct workflow_settings *limits = &replay->analysis->settings->workflow;
    struct rework *rework = replay->rework;

    if (context->failed_in_a_row == 0)
        context->first_failed_task = attempt->task;
    context->failed_in_a_row += attempt->failed_reviews;
    if (is_included && !is_known(context->streak) &&
        rework_streak_is_too_long(context->failed_in_a_row, limits)) {
        context->streak = (int64_t)rework->streaks.count;
        *ARRAY_PUSH(replay->analysis->arena, &rework->streaks) =
            (struct streak){ attempt->place, attempt->thread, attempt->task };
    }
    if (is_known(context->streak) && attempt->failed_reviews > 0) {
        struct streak *streak = &rework->streaks.items[context->streak];

        streak->length = context->failed_in_a_row;
        streak->task = attempt->task;
        streak->has_one_task =
            attempt->task && text_equal(attempt->task, context->first_failed_task);
    }
    if (!attempt->has_passed)
        return;
    if (is_known(context->streak))
        rework->streaks.items[context->streak].has_ended = true;
    context->failed_in_a_row = 0;
    context->streak = UNKNOWN;
}

static void replay_attempt(struct replay *replay, struct attempt *attempt)
{
    struct arena *arena = replay->analysis->arena;

    if (!attempt->has_passed && attempt->failed_reviews == 0)
        return;
    struct context *context = find_context(replay, attempt);
    const bool is_included =
        reviews_include(replay->analysis, &attempt->place, text_or(attempt->task, attempt->thread));

    replay->rework->attempts += is_included;
    if (attempt->thread)
        note_stint(replay, context, attempt, is_included);
    note_streak(replay, context, attempt, is_included);
    if (attempt->has_passed && attempt->task)
        map_put(arena, &replay->last_pass,
                project_key(arena, attempt->place.project, attempt->task), attempt);
}

static void end_streaks_passed_elsewhere(const struct replay *replay)
{
    for (size_t i = 0; i < replay->rework->streaks.count; i++) {
        struct streak *streak = &replay->rework->streaks.items[i];
        const struct attempt *pass =
            map_get(&replay->last_pass,
                    project_key(replay->analysis->arena, streak->place.project, streak->task));

        if (pass && place_compare(&pass->place, &streak->place) >= 0)
            streak->has_ended = true;
    }
}

int rework_load(struct analysis *analysis, struct rework *rework, struct error *err)
{
    struct replay replay = { analysis, rework };
    struct query query = analysis_query(analysis, attempts_sql);
    ARRAY(struct attempt) attempts = { 0 };

    while (query_next(&query))
        take_attempt(&query, analysis->arena, ARRAY_PUSH(analysis->arena, &attempts));
    if (query_close(&query, err) < 0)
        return -1;
    places_sort_by_project(attempts.items, attempts.count, sizeof *attempts.items);
    for (size_t i = 0; i < attempts.count; i++)
        replay_attempt(&replay, &attempts.items[i]);
    end_streaks_passed_elsewhere(&replay);
    query = analysis_query(analysis, tasks_sql);
    rework->has_tasks = query_next(&query);
    return query_close(&query, err);
}
