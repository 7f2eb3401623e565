/* Rework: failed reviews in a row, and whether there are more as a context fills with tasks. */
#include <math.h>

#include "analyze/load.h"
#include "analyze/reviews/reviews.h"
#include "base/map.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    FEWEST_TO_COMPARE = 10 /* tasks, both early and late in their contexts */
};

const char rework_not_recorded[] =
    "Whether rework grows with the tasks done in one context is not recorded: a task list or a "
    "status cannot tell. Write an 'attempt' event with 'task', 'thread' and 'status' for each try.";

struct attempt {
    struct place place;
    const char *task;
    const char *thread;
    const char *status;
    int64_t failed_reviews;
    bool is_judged; /* it passed or failed a review, in the period and the focus */

    /* If it is its task's first in a thread. */
    bool begins_stint;
    int64_t tasks_before;
    bool is_reworked;

    /* If it made a streak too long: failed reviews in a row in one thread, or else one attempt. */
    int64_t length;
    const char *streak_task; /* the last */
    bool has_one_task;
    bool has_ended; /* in a pass, there or in another context */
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
    struct map first_by_task;
    int64_t failed_in_a_row;
    const char *first_failed_task;
    struct attempt *streak; /* NULL unless one is under way */
};

/* Tasks outside the period or the focus fill the context all the same. */
static void note_stint(struct arena *arena, struct context *context, struct attempt *attempt)
{
    const char *task = text_or(attempt->task, attempt->place.id);
    struct attempt *first = map_get(&context->first_by_task, task);

    if (!first) {
        first = attempt;
        first->begins_stint = first->is_judged;
        first->tasks_before = (int64_t)context->first_by_task.count;
        map_put(arena, &context->first_by_task, task, first);
    }
    first->is_reworked |= attempt->failed_reviews > 0;
}

static void note_streak(const struct workflow_settings *limits, struct context *context,
                        struct attempt *attempt, bool has_passed)
{
    if (context->failed_in_a_row == 0)
        context->first_failed_task = attempt->task;
    context->failed_in_a_row += attempt->failed_reviews;
    if (attempt->is_judged && !context->streak &&
        rework_streak_is_too_long(context->failed_in_a_row, limits))
        context->streak = attempt;
    struct attempt *streak = context->streak;

    if (streak && (attempt->failed_reviews > 0 || streak == attempt)) {
        streak->length = context->failed_in_a_row;
        streak->streak_task = attempt->task;
        streak->has_one_task =
            attempt->task && text_equal(attempt->task, context->first_failed_task);
    }
    if (streak)
        streak->has_ended = has_passed;
    if (has_passed)
        *context = (struct context){ context->first_by_task };
}

static void replay(struct review_report *report)
{
    struct arena *arena = report->analysis->arena;
    struct map contexts = { 0 };
    struct map last_pass = { 0 }; /* by task */

    for (size_t i = 0; i < report->attempts.count; i++) {
        struct attempt *attempt = &report->attempts.items[i];
        const char *project = attempt->place.project;
        const bool has_passed = progress_of(attempt->status) == PROGRESS_DONE ||
                                verdict_of(attempt->status) == VERDICT_APPROVED;

        attempt->failed_reviews += status_is_failed_review(attempt->status);
        if (!has_passed && attempt->failed_reviews == 0)
            continue;
        struct context alone = { 0 };
        struct context *context = &alone;

        attempt->is_judged = reviews_include(report->analysis, &attempt->place,
                                             text_or(attempt->task, attempt->thread));
        if (attempt->thread) {
            context = map_record(arena, &contexts, project_key(arena, project, attempt->thread),
                                 sizeof *context);
            note_stint(arena, context, attempt);
        }
        note_streak(&report->analysis->settings->workflow, context, attempt, has_passed);
        report->has_news |= attempt->begins_stint || attempt->length > 0;
        if (has_passed && attempt->task)
            map_put(arena, &last_pass, project_key(arena, project, attempt->task), attempt);
    }
    for (size_t i = 0; i < report->attempts.count; i++) {
        struct attempt *attempt = &report->attempts.items[i];
        const struct attempt *pass =
            attempt->streak_task ? map_get(&last_pass, project_key(arena, attempt->place.project,
                                                                   attempt->streak_task))
                                 : NULL;

        attempt->has_ended |= pass && pass >= attempt;
    }
}

int rework_load(struct review_report *report, struct error *err)
{
    if (LOAD(report->analysis, &report->attempts, attempt_columns,
             "attempt_in_context WHERE " OF_PROJECT, err) < 0)
        return -1;
    places_sort_by_project(report->attempts.items, report->attempts.count, sizeof(struct attempt));
    replay(report);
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

static const char *name_streak(struct arena *arena, const struct attempt *streak)
{
    return streak->has_one_task ? streak->streak_task
                                : arena_printf(arena, "context %s", streak->thread);
}

/* What the streaks of one project come to. */
struct streaks {
    int64_t count;
    int64_t beyond; /* failed reviews past the limit */
    int64_t ended;
    const struct attempt *worst; /* one that has not ended, else the longest, else the latest */
};

static void report_streaks(struct analysis *analysis, const struct streaks *streaks,
                           const struct attempt *attempts, size_t count)
{
    struct arena *arena = analysis->arena;
    const int64_t limit = analysis->settings->workflow.max_reworks;
    const struct attempt *worst = streaks->worst;
    const char *project = worst->place.project;
    const char *ending = streaks->ended ? "The work passed in the end." : "No pass has followed.";
    struct finding *finding = analysis_add_finding(analysis, "rework-streak", project, "streaks");

    if (streaks->count > 1)
        ending = arena_printf(arena, "That point was reached %s, and a pass followed %s.",
                              phrase_count(arena, streaks->count, "time"),
                              phrase_of(arena, streaks->ended, streaks->count));
    finding->is_resolved = worst->has_ended;
    finding->weight = (double)worst->length;
    finding->cases = streaks->count;
    finding->subject = analysis_name(analysis, project, name_streak(arena, worst));
    finding->title =
        arena_printf(arena, "The work %s %s failed %s in a row", worst->has_one_task ? "on" : "in",
                     name_streak(arena, worst), phrase_count(arena, worst->length, "review"));
    finding->summary = arena_printf(arena, "The workflow calls for a fresh context after %s. %s",
                                    phrase_number(arena, limit), ending);
    if (streaks->beyond > 0)
        finding->cost = arena_printf(arena, "%s came after that point.",
                                     phrase_count(arena, streaks->beyond, "more failed review"));
    finding->fix = arena_printf(arena,
                                "Stop after %s in a row, and hand the task and the reviewers' "
                                "findings to a fresh context.",
                                phrase_count(arena, limit, "failed review"));
    member_set_integer(finding->data, "streaks", streaks->count);
    member_set_integer(finding->data, "length", worst->length);
    member_set_integer(finding->data, "ended", streaks->ended);
    member_set_integer(finding->data, "max_reworks", limit);
    analysis_cite(analysis, finding, &worst->place, name_streak(arena, worst));
    for (size_t i = count; i-- > 0 && finding->evidence.count < MOST_CITED;) {
        if (attempts[i].length > 0)
            analysis_cite(analysis, finding, &attempts[i].place, name_streak(arena, &attempts[i]));
        if (attempts[i].has_one_task && !attempts[i].has_ended &&
            finding->tasks.count < MOST_CITED - 1)
            strings_add(arena, &finding->tasks, attempts[i].streak_task);
    }
}

/* Gives their number. */
static int64_t find_streaks(struct analysis *analysis, const struct attempt *attempts, size_t count,
                            const struct map *at_cap)
{
    struct streaks streaks = { 0 };

    for (const struct attempt *streak = attempts; streak < attempts + count; streak++) {
        const struct attempt *worst = streaks.worst;

        if (streak->length == 0)
            continue;
        streaks.count++;
        streaks.beyond += streak->length - analysis->settings->workflow.max_reworks;
        streaks.ended += streak->has_ended;
        if (streak->has_one_task &&
            map_get(at_cap,
                    project_key(analysis->arena, streak->place.project, streak->streak_task)))
            continue;
        if (!worst || (streak->has_ended == worst->has_ended ? streak->length >= worst->length
                                                             : worst->has_ended))
            streaks.worst = streak;
    }
    if (streaks.worst)
        report_streaks(analysis, &streaks, attempts, count);
    return streaks.count;
}

/* Reworked tasks, on either side of the median number of tasks before them in their context. */
struct growth {
    int64_t split;
    struct rate early;
    struct rate late;
    int64_t overdue; /* begun in a context that was full */
    const struct attempt *last_late;
    double p;
};

static struct growth measure_growth(const struct analysis *analysis, const struct attempt *attempts,
                                    size_t count)
{
    struct sample positions = { 0 };

    for (size_t i = 0; i < count; i++)
        sample_add(analysis->arena, &positions,
                   attempts[i].begins_stint ? attempts[i].tasks_before : UNKNOWN);
    ARRAY_SORT(&positions, smallest_first);
    struct growth growth = { positions.count ? larger(positions.items[positions.count / 2], 1) : 0,
                             .p = NAN };

    for (const struct attempt *stint = attempts; stint < attempts + count; stint++) {
        const bool is_late = stint->tasks_before >= growth.split;

        if (!stint->begins_stint)
            continue;
        rate_count(is_late ? &growth.late : &growth.early, stint->is_reworked);
        growth.overdue +=
            rework_context_is_full(stint->tasks_before, &analysis->settings->workflow);
        if (is_late && stint->is_reworked)
            growth.last_late = stint;
    }
    if (growth.early.total >= FEWEST_TO_COMPARE && growth.late.total >= FEWEST_TO_COMPARE)
        growth.p = rate_rise_p(growth.early, growth.late);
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

static void find_growth(struct analysis *analysis, const struct attempt *attempts, size_t count)
{
    struct arena *arena = analysis->arena;
    const struct growth growth = measure_growth(analysis, attempts, count);
    const char *project = attempts->place.project;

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
    const struct attempt *attempts = report->attempts.items;
    const size_t count = report->attempts.count;
    json_t *object = member_add_object(report->metrics, "rework");
    bool is_judged = false;
    int64_t streaks = 0;

    for (size_t i = 0; i < count; i++)
        is_judged |= attempts[i].is_judged;
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = places_of_project(attempts, first, count, sizeof *attempts);
        streaks += find_streaks(analysis, attempts + first, end - first, &at_cap);
        find_growth(analysis, attempts + first, end - first);
    }
    const struct growth growth =
        is_judged ? measure_growth(analysis, attempts, count) : (struct growth){ 0 };

    member_set_integer(object, "streaks", is_judged ? streaks : UNKNOWN);
    json_object_set_new(object, "by_context", json_null());
    if (growth.split > 0) {
        describe_growth(member_add_object(object, "by_context"), &growth);
        section_add_paragraph(analysis->arena, report->section, conclude_growth(analysis, &growth));
    } else if (report->has_tasks || is_judged) {
        section_add_paragraph(analysis->arena, report->section, rework_not_recorded);
    }
}
