/* The findings and sentences on rework. */
#include <math.h>

#include "analyze/reviews/findings.h"
#include "analyze/reviews/rework.h"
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

    finding->severity = SEVERITY_WARNING;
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
    finding->cause = "A context that holds its own failed tries tends to repeat them.";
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

    finding->severity = SEVERITY_WARNING;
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

void rework_report(struct analysis *analysis, const struct rework *rework,
                   const struct subject_list *subjects, struct section *section, json_t *metrics)
{
    const struct map at_cap = tasks_at_cap(analysis, subjects);
    const struct streak *streaks = rework->streaks.items;
    const struct stint *stints = rework->stints.items;
    json_t *object = member_add_object(metrics, "rework");

    member_set_integer(object, "streaks",
                       rework->attempts > 0 ? (int64_t)rework->streaks.count : UNKNOWN);
    for (size_t first = 0, end = 0; first < rework->streaks.count; first = end) {
        end = places_of_project(streaks, first, rework->streaks.count, sizeof *streaks);
        report_streaks(analysis, streaks + first, end - first, &at_cap);
    }
    if (rework->stints.count == 0) {
        json_object_set_new(object, "by_context", json_null());
        if (rework->has_tasks || rework->attempts > 0)
            section_add_paragraph(analysis->arena, section, rework_not_recorded);
        return;
    }
    for (size_t first = 0, end = 0; first < rework->stints.count; first = end) {
        end = places_of_project(stints, first, rework->stints.count, sizeof *stints);
        find_growth(analysis, stints + first, end - first);
    }
    const struct growth growth = measure_growth(analysis, stints, rework->stints.count);

    describe_growth(member_add_object(object, "by_context"), &growth);
    section_add_paragraph(analysis->arena, section, conclude_growth(analysis, &growth));
}
