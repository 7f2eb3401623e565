/* Rework: failed reviews in a row, and whether there are more as a context fills with tasks. */
#include <math.h>

#include "analyze/load.h"
#include "analyze/reviews/reviews.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    FEWEST_TO_COMPARE = 10 /* tasks, both early and late in their contexts */
};

const char rework_not_recorded[] =
    "Whether rework grows with the tasks done in one context is not recorded: a task list or a "
    "status cannot tell. Write an 'attempt' event with 'task', 'thread' and 'status' for each try.";

/* Failed reviews in a row in one context or, where contexts are not recorded, in one attempt. */
struct streak {
    struct place place; /* of the attempt that made it too long */
    const char *thread;
    const char *task;
    bool has_one_task;
    int64_t length;
    bool has_ended; /* in a pass, there or in another context */
};

/* One task's time in one context. */
struct stint {
    struct place place;
    int64_t tasks_before;
    bool is_reworked;
};

struct attempt {
    struct place place;
    const char *task;
    const char *thread;
    const char *status;
    int64_t failed_reviews;
    bool has_passed;
};

/* Every round but the last ended in a failed review. The status tells of the last. */
static const struct column attempt_columns[] = {
    COLUMN(struct attempt, place),
    COLUMN(struct attempt, task),
    COLUMN(struct attempt, thread),
    COLUMN(struct attempt, status),
    COLUMN_AS(struct attempt, failed_reviews, "min(max(coalesce(rounds, 1), 1), 0x7fffffff) - 1"),
    { 0 },
};

struct context {
    struct map stints; /* by task: its index among the report's, or UNKNOWN */
    int64_t failed_in_a_row;
    const char *first_failed_task;
    int64_t streak; /* the index of the one under way, or UNKNOWN */
};

struct replay {
    struct analysis *analysis;
    struct review_report *report;
    struct map contexts;
    struct map last_pass; /* by task */
};

static struct context *find_context(struct replay *replay, const struct attempt *attempt)
{
    struct arena *arena = replay->analysis->arena;
    const char *name =
        attempt->thread ? attempt->thread : project_key(arena, NULL, attempt->place.id);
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
    struct review_report *report = replay->report;
    const char *task = text_or(attempt->task, attempt->place.id);
    int64_t *index = map_get(&context->stints, task);

    if (!index) {
        index = arena_alloc(arena, sizeof *index);
        *index = is_included ? (int64_t)report->stints.count : UNKNOWN;
        if (is_included)
            *ARRAY_PUSH(arena, &report->stints) =
                (struct stint){ attempt->place, (int64_t)context->stints.count };
        map_put(arena, &context->stints, task, index);
    }
    if (is_known(*index) && attempt->failed_reviews > 0)
        report->stints.items[*index].is_reworked = true;
}

static void note_streak(struct replay *replay, struct context *context,
                        const struct attempt *attempt, bool is_included)
{
    const struct workflow_settings *limits = &replay->analysis->settings->workflow;
    struct review_report *report = replay->report;

    if (context->failed_in_a_row == 0)
        context->first_failed_task = attempt->task;
    context->failed_in_a_row += attempt->failed_reviews;
    if (is_included && !is_known(context->streak) &&
        rework_streak_is_too_long(context->failed_in_a_row, limits)) {
        context->streak = (int64_t)report->streaks.count;
        *ARRAY_PUSH(replay->analysis->arena, &report->streaks) =
            (struct streak){ attempt->place, attempt->thread, attempt->task };
    }
    if (is_known(context->streak) && attempt->failed_reviews > 0) {
        struct streak *streak = &report->streaks.items[context->streak];

        streak->length = context->failed_in_a_row;
        streak->task = attempt->task;
        streak->has_one_task =
            attempt->task && text_equal(attempt->task, context->first_failed_task);
    }
    if (!attempt->has_passed)
        return;
    if (is_known(context->streak))
        report->streaks.items[context->streak].has_ended = true;
    context->failed_in_a_row = 0;
    context->streak = UNKNOWN;
}

static void replay_attempt(struct replay *replay, struct attempt *attempt)
{
    struct arena *arena = replay->analysis->arena;

    attempt->has_passed = progress_of(attempt->status) == PROGRESS_DONE ||
                          verdict_of(attempt->status) == VERDICT_APPROVED;
    attempt->failed_reviews += status_is_failed_review(attempt->status);
    if (!attempt->has_passed && attempt->failed_reviews == 0)
        return;
    struct context *context = find_context(replay, attempt);
    const bool is_included =
        reviews_include(replay->analysis, &attempt->place, text_or(attempt->task, attempt->thread));

    replay->report->judged_attempts += is_included;
    if (attempt->thread)
        note_stint(replay, context, attempt, is_included);
    note_streak(replay, context, attempt, is_included);
    if (attempt->has_passed && attempt->task)
        map_put(arena, &replay->last_pass,
                project_key(arena, attempt->place.project, attempt->task), attempt);
}

static void end_streaks_passed_elsewhere(const struct replay *replay)
{
    for (size_t i = 0; i < replay->report->streaks.count; i++) {
        struct streak *streak = &replay->report->streaks.items[i];
        const struct attempt *pass =
            map_get(&replay->last_pass,
                    project_key(replay->analysis->arena, streak->place.project, streak->task));

        if (pass && place_compare(&pass->place, &streak->place) >= 0)
            streak->has_ended = true;
    }
}

int rework_load(struct review_report *report, struct error *err)
{
    struct replay replay = { report->analysis, report };
    ARRAY(struct attempt) attempts = { 0 };

    if (LOAD(report->analysis, &attempts, attempt_columns, "attempt_in_context WHERE " OF_PROJECT,
             err) < 0)
        return -1;
    places_sort_by_project(attempts.items, attempts.count, sizeof *attempts.items);
    for (size_t i = 0; i < attempts.count; i++)
        replay_attempt(&replay, &attempts.items[i]);
    end_streaks_passed_elsewhere(&replay);
    struct query query = analysis_query(report->analysis, "SELECT 1 FROM task WHERE " OF_PROJECT);

    report->has_tasks = query_next(&query);
    return query_close(&query, err);
}

/* A task at its cap of rounds has a finding already. */
static struct map tasks_at_cap(const struct analysis *analysis, const struct subject_list *subjects)
{
    struct arena *arena = analysis->arena;
    struct map tasks = { 0 };

    for (size_t i = 0; i < subjects->count; i++) {
        const struct subject *subject = subjects->items[i];

        if (subject->task && subject_is_stuck_at_cap(subject, &analysis->settings->workflow))
            map_add(arena, &tasks, project_key(arena, subject->place.project, subject->task));
    }
    return tasks;
}

static const char *name_streak(struct arena *arena, const struct streak *streak)
{
    return streak->has_one_task ? streak->task : arena_printf(arena, "context %s", streak->thread);
}

static bool is_worse(const struct streak *streak, const struct streak *other)
{
    if (!other || streak->has_ended != other->has_ended)
        return !other || !streak->has_ended;
    return streak->length >= other->length;
}

/* Of those that the finding cites. */
static struct strings tasks_without_pass(struct arena *arena, const struct streak *streaks,
                                         size_t count)
{
    struct strings tasks = { 0 };

    for (size_t i = count < MOST_CITED ? 0 : count - MOST_CITED + 1; i < count; i++) {
        if (streaks[i].has_one_task && !streaks[i].has_ended)
            strings_add(arena, &tasks, streaks[i].task);
    }
    return tasks;
}

static const char *summarise_streaks(struct arena *arena, int64_t limit, size_t count,
                                     int64_t ended)
{
    return arena_printf(
        arena, "The workflow calls for a fresh context after %s. %s", phrase_number(arena, limit),
        count == 1 ? (ended ? "The work passed in the end." : "No pass has followed.")
                   : arena_printf(arena, "That point was reached %s times, and a pass followed %s.",
                                  phrase_number(arena, (int64_t)count),
                                  phrase_of(arena, ended, (int64_t)count)));
}

static void report_streaks(struct analysis *analysis, const struct streak *streaks, size_t count,
                           const struct map *at_cap)
{
    struct arena *arena = analysis->arena;
    const int64_t limit = analysis->settings->workflow.max_reworks;
    const char *project = streaks->place.project;
    const struct streak *worst = NULL;
    int64_t beyond = 0;
    int64_t ended = 0;

    for (size_t i = 0; i < count; i++) {
        const struct streak *streak = &streaks[i];

        beyond += streak->length - limit;
        ended += streak->has_ended;
        if (is_worse(streak, worst) &&
            !(streak->has_one_task && map_get(at_cap, project_key(arena, project, streak->task))))
            worst = streak;
    }
    if (!worst)
        return;
    struct finding *finding = analysis_add_finding(analysis, "rework-streak", project, "streaks");

    finding->is_resolved = worst->has_ended && beyond == 0;
    finding->weight = (double)worst->length;
    finding->subject = analysis_name(analysis, project, name_streak(arena, worst));
    finding->title =
        arena_printf(arena, "The work %s %s failed %s in a row", worst->has_one_task ? "on" : "in",
                     name_streak(arena, worst), phrase_count(arena, worst->length, "review"));
    finding->summary = summarise_streaks(arena, limit, count, ended);
    if (beyond > 0)
        finding->cost = arena_printf(arena, "%s came after that point.",
                                     phrase_count(arena, beyond, "more failed review"));
    finding->fix = arena_printf(arena,
                                "Stop after %s in a row, and hand the task and the reviewers' "
                                "findings to a fresh context.",
                                phrase_count(arena, limit, "failed review"));
    member_set_integer(finding->data, "streaks", (int64_t)count);
    member_set_integer(finding->data, "length", worst->length);
    member_set_integer(finding->data, "ended", ended);
    member_set_integer(finding->data, "max_reworks", limit);
    analysis_cite(analysis, finding, &worst->place, name_streak(arena, worst));
    for (size_t i = count; i-- > 0 && finding->evidence.count < MOST_CITED;)
        analysis_cite(analysis, finding, &streaks[i].place, name_streak(arena, &streaks[i]));
    finding->tasks = tasks_without_pass(arena, streaks, count);
    finding->cases = (int64_t)count;
}

/* Reworked tasks, on either side of the median number of tasks before them in their context. */
struct growth {
    int64_t split;
    struct rate early;
    struct rate late;
    int64_t overdue; /* begun in a context that was full */
    const struct stint *last_late;
    double p;
};

static struct growth measure_growth(const struct analysis *analysis, const struct stint *stints,
                                    size_t count)
{
    int64_t *positions = arena_array(analysis->arena, count, sizeof *positions);

    for (size_t i = 0; i < count; i++)
        positions[i] = stints[i].tasks_before;
    sort_items(positions, count, sizeof *positions, smallest_first);
    struct growth growth = { .split = larger(positions[count / 2], 1) };

    for (size_t i = 0; i < count; i++) {
        struct rate *side = stints[i].tasks_before < growth.split ? &growth.early : &growth.late;

        side->total++;
        side->hits += stints[i].is_reworked;
        growth.overdue +=
            rework_context_is_full(stints[i].tasks_before, &analysis->settings->workflow);
        if (side == &growth.late && stints[i].is_reworked)
            growth.last_late = &stints[i];
    }
    growth.p = growth.early.total < FEWEST_TO_COMPARE || growth.late.total < FEWEST_TO_COMPARE
                   ? NAN
                   : rate_rise_p(growth.early, growth.late);
    return growth;
}

static const char *compare_sides(struct arena *arena, const struct growth *growth)
{
    return arena_printf(arena, "Among the first %s of a context, %s were reworked; after that, %s",
                        phrase_count(arena, growth->split, "task"),
                        phrase_rate(arena, growth->early.hits, growth->early.total),
                        phrase_rate(arena, growth->late.hits, growth->late.total));
}

static void describe_growth(json_t *object, const struct growth *growth)
{
    member_set_integer(object, "split", growth->split);
    member_set_integer(object, "early_tasks", growth->early.total);
    member_set_integer(object, "early_reworked", growth->early.hits);
    member_set_integer(object, "late_tasks", growth->late.total);
    member_set_integer(object, "late_reworked", growth->late.hits);
    member_set_integer(object, "tasks_in_full_contexts", growth->overdue);
    member_set_real(object, "p", growth->p);
}

static void find_growth(struct analysis *analysis, const struct stint *stints, size_t count)
{
    struct arena *arena = analysis->arena;
    const struct growth growth = measure_growth(analysis, stints, count);
    const char *project = stints->place.project;

    if (!growth.last_late || isnan(growth.p) || growth.p >= FINDING_ALPHA)
        return;
    struct finding *finding =
        analysis_add_finding(analysis, "rework-grows-with-context", project, "contexts");
    const double expected = rate_share(growth.early) * (double)growth.late.total;
    const int64_t extra = growth.late.hits - llround(expected);

    finding->weight = (double)extra;
    finding->p = growth.p;
    finding->subject = analysis_name(analysis, project, "contexts");
    finding->title = arena_printf(arena, "Rework rises from %s to %s after %s in one context",
                                  phrase_percent(arena, rate_share(growth.early)),
                                  phrase_percent(arena, rate_share(growth.late)),
                                  phrase_count(arena, growth.split, "task"));
    finding->summary = arena_printf(arena, "%s (%s).", compare_sides(arena, &growth),
                                    phrase_p_value(arena, growth.p));
    finding->cost = arena_printf(arena, "About %s more than at the early rate.",
                                 phrase_count(arena, extra, "reworked task"));
    finding->cause = "Earlier tasks crowd the context.";
    finding->fix =
        arena_printf(arena, "Try a fresh context every %s; the limit is now %s.",
                     phrase_count(arena, growth.split, "task"),
                     phrase_number(arena, analysis->settings->workflow.max_tasks_per_context));
    finding->caveat = "A plan that leaves its harder tasks for last would look the same.";
    describe_growth(finding->data, &growth);
    analysis_cite(analysis, finding, &growth.last_late->place, "the latest late rework");
}

static const char *conclude_growth(const struct analysis *analysis, const struct growth *growth)
{
    struct arena *arena = analysis->arena;
    struct buf text = { 0 };

    if (isnan(growth->p))
        buf_printf(&text,
                   "%s tasks were reworked. Too few were done early and late in a context to tell "
                   "whether rework grows with it.",
                   phrase_of(arena, growth->early.hits + growth->late.hits,
                             growth->early.total + growth->late.total));
    else
        buf_printf(&text, "%s: %s.", compare_sides(arena, growth),
                   growth->p < FINDING_ALPHA ? "rework grows with the context"
                                             : "no sign that rework grows with the context");
    if (growth->overdue > 0)
        buf_printf(&text, " %s began in a context that had reached the limit of %s.",
                   phrase_count(arena, growth->overdue, "task"),
                   phrase_number(arena, analysis->settings->workflow.max_tasks_per_context));
    return buf_finish(&text, arena);
}

void rework_report(const struct review_report *report)
{
    struct analysis *analysis = report->analysis;
    const struct map at_cap = tasks_at_cap(analysis, &report->subjects);
    const struct streak *streaks = report->streaks.items;
    const struct stint *stints = report->stints.items;
    json_t *object = member_add_object(report->metrics, "rework");

    member_set_integer(object, "streaks",
                       report->judged_attempts > 0 ? (int64_t)report->streaks.count : UNKNOWN);
    for (size_t first = 0, end = 0; first < report->streaks.count; first = end) {
        end = places_of_project(streaks, first, report->streaks.count, sizeof *streaks);
        report_streaks(analysis, streaks + first, end - first, &at_cap);
    }
    if (report->stints.count == 0) {
        json_object_set_new(object, "by_context", json_null());
        if (report->has_tasks || report->judged_attempts > 0)
            section_add_paragraph(analysis->arena, report->section, rework_not_recorded);
        return;
    }
    for (size_t first = 0, end = 0; first < report->stints.count; first = end) {
        end = places_of_project(stints, first, report->stints.count, sizeof *stints);
        find_growth(analysis, stints + first, end - first);
    }
    const struct growth growth = measure_growth(analysis, stints, report->stints.count);

    describe_growth(member_add_object(object, "by_context"), &growth);
    section_add_paragraph(analysis->arena, report->section, conclude_growth(analysis, &growth));
}
