/* Estimates: how they compare with the time taken, and what the split rule makes of them. */
#include <math.h>

#include "analyze/planning/planning.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    BIASED_PERCENT = 150, /* a median beyond this, or its inverse, is worth correcting */
    OVERRUN_PERCENT = 200,
    LEAST_OVERRUN_MINUTES = 30
};

static const struct {
    const char *key;
    const char *name;
} bases[ACTUAL_BASIS_COUNT] = {
    [ACTUAL_DURATION] = { "duration", "recorded duration" },
    [ACTUAL_ATTEMPTS] = { "attempts", "attempts added up" },
    [ACTUAL_ELAPSED] = { "elapsed", "start to end, pauses included" },
};

struct accuracy {
    int64_t count;
    int64_t over;
    int64_t under;
    int64_t median_percent;
    int64_t estimate_minutes;
    int64_t actual_ms;
    int64_t by_basis[ACTUAL_BASIS_COUNT];
};

static struct accuracy measure(struct arena *arena, const struct planned_tasks *tasks)
{
    struct accuracy accuracy = { (int64_t)tasks->count };
    struct sample percents = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        const struct planned_task *task = tasks->items[i];
        const int64_t percent = task_percent_of_estimate(task);

        sample_add(arena, &percents, percent);
        accuracy.over += percent > 100;
        accuracy.under += percent < 100;
        accuracy.estimate_minutes += task->size.minutes;
        accuracy.actual_ms += task->actual_ms;
        accuracy.by_basis[task->actual_basis]++;
    }
    accuracy.median_percent = sample_quantile(&percents, 0.5);
    return accuracy;
}

static const char *describe_bases(struct arena *arena, const struct accuracy *accuracy)
{
    struct strings parts = { 0 };

    for (size_t i = 0; i < ACTUAL_BASIS_COUNT; i++) {
        if (accuracy->by_basis[i] > 0)
            strings_add(arena, &parts,
                        arena_printf(arena, "%s (%s)", bases[i].name,
                                     phrase_count(arena, accuracy->by_basis[i], "task")));
    }
    return arena_printf(arena, "Time taken is from: %s.", strings_join(arena, &parts, "; "));
}

static const char *describe(struct arena *arena, const struct accuracy *accuracy)
{
    const char *totals = arena_printf(arena, "%s estimated at %s took %s",
                                      phrase_count(arena, accuracy->count, "finished task"),
                                      planning_minutes(arena, accuracy->estimate_minutes),
                                      phrase_duration(arena, accuracy->actual_ms));

    if (accuracy->count == 1)
        return arena_printf(arena, "%s.", totals);
    return arena_printf(arena, "%s; %s ran over, and the median task took %s its estimate.", totals,
                        phrase_of(arena, accuracy->over, accuracy->count),
                        planning_factor(arena, accuracy->median_percent));
}

static int worst_first(const void *a, const void *b)
{
    const struct planned_task *left = *(const struct planned_task *const *)a;
    const struct planned_task *right = *(const struct planned_task *const *)b;
    const int order =
        compare_integers(task_percent_of_estimate(right), task_percent_of_estimate(left));

    return order ? order : text_compare_naturally(left->place.id, right->place.id);
}

static struct finding *add_finding(struct planning *planning, const char *rule,
                                   const struct planned_tasks *tasks)
{
    struct arena *arena = planning->arena;
    const struct accuracy accuracy = measure(arena, tasks);
    struct finding *finding = planning_add_finding(planning, rule, "estimates", tasks);

    finding->summary = describe(arena, &accuracy);
    finding->caveat = describe_bases(arena, &accuracy);
    member_set_real(finding->data, "median_ratio", (double)accuracy.median_percent / 100);
    for (size_t i = 0; i < tasks->count && i < PLANNING_MOST_EVIDENCE; i++) {
        /* The tasks are sorted by overrun, and the evidence starts with the widest miss. */
        const size_t index = accuracy.median_percent < 100 ? tasks->count - 1 - i : i;
        const struct planned_task *task = tasks->items[index];

        planning_cite(planning, finding, task,
                      arena_printf(arena, "estimated at %s, took %s",
                                   planning_minutes(arena, task->size.minutes),
                                   phrase_duration(arena, task->actual_ms)));
    }
    return finding;
}

static void report_bias(struct planning *planning, const struct planned_tasks *tasks,
                        const struct accuracy *accuracy, double p)
{
    struct arena *arena = planning->arena;
    const bool is_low = accuracy->median_percent > 100;
    const char *factor = planning_factor(arena, accuracy->median_percent);
    struct finding *finding =
        add_finding(planning, is_low ? "estimates-too-low" : "estimates-too-high", tasks);

    finding->p = p;
    finding->title =
        arena_printf(arena, "Estimates are too %s: the median task takes %s its estimate",
                     is_low ? "low" : "high", factor);
    finding->cause = is_low ? "The miss is too regular for chance: the estimates leave out work "
                              "that most tasks need, such as tests and review."
                            : "The estimates may be in a person's hours, not an agent's.";
    finding->fix =
        arena_printf(arena, "Scale new estimates to %s before applying the split rule.", factor);
    /* Nights and waiting make any task look late from its start to its end. */
    if (is_low && accuracy->by_basis[ACTUAL_ELAPSED] * 2 <= accuracy->count)
        finding->severity = SEVERITY_WARNING;
    else if (is_low)
        finding->cause = "Either the estimates leave out work, or the tasks lay waiting.";
}

static void report_overruns(struct planning *planning, const struct planned_tasks *tasks)
{
    struct arena *arena = planning->arena;
    struct planned_tasks late = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        struct planned_task *task = tasks->items[i];

        if (task_percent_of_estimate(task) >= OVERRUN_PERCENT &&
            task->actual_ms / MINUTE_MS - task->size.minutes >= LEAST_OVERRUN_MINUTES)
            *ARRAY_PUSH(arena, &late) = task;
    }
    if (late.count == 0)
        return;
    struct finding *finding = add_finding(planning, "estimate-overrun", &late);

    if (late.count == 1)
        finding->subject = planning_name(planning, late.items[0]);
    finding->title =
        arena_printf(arena, "%s took twice the estimate or more", planning_names(planning, &late));
    finding->fix = arena_printf(
        arena, "Estimate tasks like %s at twice as much, and apply the split rule to that figure.",
        planning_names(planning, &late));
}

static void judge(struct planning *planning, struct planned_tasks *tasks)
{
    const struct accuracy accuracy = measure(planning->arena, tasks);
    const struct rate one_way = { larger(accuracy.over, accuracy.under),
                                  accuracy.over + accuracy.under };
    const bool is_far = accuracy.median_percent >= BIASED_PERCENT ||
                        accuracy.median_percent <= 100 * 100 / BIASED_PERCENT;
    const double p = rate_above_half_p(one_way);
    const bool is_biased = is_far && p < FINDING_ALPHA;

    ARRAY_SORT(tasks, worst_first);
    if (is_biased)
        report_bias(planning, tasks, &accuracy, p);
    if (!is_biased || accuracy.median_percent < 100)
        report_overruns(planning, tasks);
}

static void add_part(struct arena *arena, struct chart_series *series, double x, double ms)
{
    if (ms > 0)
        chart_add_point(arena, series, x, ms);
}

static void chart_estimates(struct planning *planning, const struct planned_tasks *tasks)
{
    struct arena *arena = planning->arena;

    if (tasks->count < 2)
        return;
    struct chart *chart = section_add_chart(
        arena, planning->section, CHART_BARS,
        tasks->count > PLANNING_MOST_BARS
            ? arena_printf(arena, "Time taken against the estimate: the %d highest ratios",
                           PLANNING_MOST_BARS)
            : "Time taken against the estimate");
    struct chart_series *within =
        chart_add_series(arena, chart, "Within the estimate", MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *over =
        chart_add_series(arena, chart, "Over it", MARK_COLUMNS, TONE_WARNING);
    struct chart_series *unused =
        chart_add_series(arena, chart, "Estimated, not needed", MARK_COLUMNS, TONE_MUTED);

    chart->unit = UNIT_DURATION_MS;
    chart->description =
        arena_printf(arena, "%s has the highest ratio: it took %s its estimate.",
                     planning_name(planning, tasks->items[0]),
                     planning_factor(arena, task_percent_of_estimate(tasks->items[0])));
    for (size_t i = 0; i < tasks->count && i < PLANNING_MOST_BARS; i++) {
        const struct planned_task *task = tasks->items[i];
        const double estimate_ms = (double)task->size.minutes * (double)MINUTE_MS;
        const double actual_ms = (double)task->actual_ms;
        const char *times = arena_printf(arena, "%s of %s", phrase_duration(arena, task->actual_ms),
                                         planning_minutes(arena, task->size.minutes));
        const double x = chart_add_bar(arena, chart, planning_name(planning, task), times);

        add_part(arena, within, x, actual_ms < estimate_ms ? actual_ms : estimate_ms);
        add_part(arena, over, x, actual_ms - estimate_ms);
        add_part(arena, unused, x, estimate_ms - actual_ms);
    }
}

static void show(const struct planning *planning, struct row *row, const struct planned_task *task)
{
    const int64_t percent = task_percent_of_estimate(task);

    row_text(row, NULL, "Task", planning_name(planning, task));
    row_text(row, NULL, "Title", task->title);
    row_figure(row, "Estimate", planning_minutes(planning->arena, task->size.minutes));
    row_duration(row, NULL, "Took", task->actual_ms);
    row_figure(row, "Ratio", planning_factor(planning->arena, percent));
    row_tone(row, percent >= OVERRUN_PERCENT ? TONE_WARNING : TONE_PLAIN);
    row_text(row, NULL, "Measured by", bases[task->actual_basis].name);
}

static void add_metrics(json_t *metrics, int64_t estimated, const struct accuracy *accuracy)
{
    const bool has_any = accuracy->count > 0;
    json_t *by_basis = member_add_object(metrics, "measured_by");

    member_set_integer(metrics, "estimated", estimated);
    member_set_integer(metrics, "measured", accuracy->count);
    member_set_integer(metrics, "over", has_any ? accuracy->over : UNKNOWN);
    member_set_integer(metrics, "estimate_minutes", has_any ? accuracy->estimate_minutes : UNKNOWN);
    member_set_integer(metrics, "actual_ms", has_any ? accuracy->actual_ms : UNKNOWN);
    member_set_real(metrics, "median_ratio",
                    has_any ? (double)accuracy->median_percent / 100 : NAN);
    for (size_t i = 0; i < ACTUAL_BASIS_COUNT; i++)
        member_set_integer(by_basis, bases[i].key, accuracy->by_basis[i]);
}

static void note_unknowns(struct planning *planning, int64_t estimated, int64_t unmeasured)
{
    struct arena *arena = planning->arena;

    if (estimated == 0)
        strings_add(arena, &planning->unknowns,
                    "Estimates: no task has one, so neither their accuracy nor the split rule can "
                    "be judged. Record 'estimated_effort' in a task document, or "
                    "'estimate_minutes' in a 'task' event.");
    if (unmeasured > 0)
        strings_add(arena, &planning->unknowns,
                    arena_printf(arena,
                                 "Time taken, for %s with an estimate: a finish time or a date "
                                 "alone is no duration. Record when each task starts and ends.",
                                 phrase_count(arena, unmeasured, "finished task")));
}

void planning_judge_estimates(struct planning *planning)
{
    struct arena *arena = planning->arena;
    struct dataset *dataset = dataset_new(arena, NULL);
    struct planned_tasks measured = { 0 };
    int64_t estimated = 0;
    int64_t unmeasured = 0;

    for (size_t i = 0; i < planning->shown.count; i++) {
        struct planned_task *task = planning->shown.items[i];

        if (task->kind != TASK_WHOLE || task->size.minutes <= 0)
            continue;
        estimated++;
        if (is_known(task_percent_of_estimate(task)))
            *ARRAY_PUSH(arena, &measured) = task;
        else
            unmeasured += task->progress == PROGRESS_DONE;
    }
    const struct accuracy accuracy = measure(arena, &measured);
    const struct task_groups projects = tasks_by_project(arena, &measured);

    for (size_t i = 0; i < projects.count; i++)
        judge(planning, &projects.items[i]->tasks);
    if (measured.count > 0)
        planning_conclude(planning, "%s", describe(arena, &accuracy));
    ARRAY_SORT(&measured, worst_first);
    chart_estimates(planning, &measured);
    dataset_show(dataset, planning->section, "Estimate against actual, the worst first");
    for (size_t i = 0; i < measured.count; i++)
        show(planning, dataset_add_row(dataset), measured.items[i]);
    note_unknowns(planning, estimated, unmeasured);
    add_metrics(member_add_object(planning->metrics, "estimates"), estimated, &accuracy);
}

/* How tasks of one size went. */
struct fate {
    int64_t count;
    int64_t done;
    int64_t failed;
    struct rate troubled; /* failed or took several tries, of the ended ones where that is known */
    struct sample percents;
};

struct fates {
    struct fate of[SPLIT_REQUIRED + 1];
    struct planned_tasks oversized;
};

/* SPLIT_UNKNOWN also for a task that the rule has nothing more to say of. */
static enum split ruling_on(const struct planning *planning, const struct planned_task *task)
{
    struct arena *arena = planning->arena;

    if (task->kind != TASK_WHOLE || task->size.minutes <= 0 || task->progress == PROGRESS_SKIPPED)
        return SPLIT_UNKNOWN;
    const char *first_part = plan_part_id(arena, task->place.id, 1);

    if (map_get(&planning->by_key, project_key(arena, task->place.project, first_part)))
        return SPLIT_UNKNOWN;
    return plan_split(&planning->analysis->settings->planning, task->size);
}

static struct fates fates_of(const struct planning *planning, const struct planned_tasks *tasks)
{
    struct fates fates = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        struct planned_task *task = tasks->items[i];
        const enum split split = ruling_on(planning, task);
        const bool has_failed = task->progress == PROGRESS_FAILED;
        struct fate *fate = &fates.of[split];

        fate->count++;
        fate->done += task->progress == PROGRESS_DONE;
        fate->failed += has_failed;
        if (has_failed || (task->progress == PROGRESS_DONE && task->tries > 0)) {
            fate->troubled.total++;
            fate->troubled.hits += has_failed || task->tries > 1;
        }
        sample_add(planning->arena, &fate->percents, task_percent_of_estimate(task));
        if (split == SPLIT_REQUIRED)
            *ARRAY_PUSH(planning->arena, &fates.oversized) = task;
    }
    return fates;
}

static struct rate trouble_of_others(const struct fates *fates)
{
    const struct rate small = fates->of[SPLIT_NO].troubled;
    const struct rate middling = fates->of[SPLIT_ADVISED].troubled;

    return (struct rate){ small.hits + middling.hits, small.total + middling.total };
}

/* Whether the tasks that had to be split fared worse than the others; 1 if one side is empty. */
static double trouble_p(const struct fates *fates)
{
    const struct rate large = fates->of[SPLIT_REQUIRED].troubled;
    const struct rate others = trouble_of_others(fates);

    return large.total > 0 && others.total > 0 ? rate_rise_p(others, large) : 1;
}

static const char *compare_fates(struct arena *arena, const struct fates *fates)
{
    const struct fate *oversized = &fates->of[SPLIT_REQUIRED];
    const struct rate large = oversized->troubled;
    const struct rate others = trouble_of_others(fates);

    if (oversized->done + oversized->failed == 0)
        return "No such task has ended yet.";
    if (large.total == 0)
        return "Whether such tasks needed more tries is not recorded.";
    const char *own = arena_printf(arena, "Of such tasks, %s failed or needed more than one try",
                                   phrase_of(arena, large.hits, large.total));

    if (fates->oversized.count == 1 && others.total == 0)
        return large.hits == 0     ? "That task went through at the first try."
               : oversized->failed ? "That task failed."
                                   : "That task needed more than one try.";
    if (others.total == 0)
        return arena_printf(arena, "%s; there is no smaller one to compare with.", own);
    const bool may_be_chance =
        rate_share(large) > rate_share(others) && trouble_p(fates) >= FINDING_ALPHA;

    return arena_printf(arena, "%s, against %s of the others%s.", own,
                        phrase_of(arena, others.hits, others.total),
                        may_be_chance ? ", a gap that may be chance" : "");
}

static const char *tell_of_one(struct arena *arena, const struct planned_task *task,
                               const char *comparison)
{
    const char *time =
        is_known(task_percent_of_estimate(task))
            ? arena_printf(arena, ", and took %s", phrase_duration(arena, task->actual_ms))
            : "";

    return arena_printf(arena, "It was %s%s. %s", planning_size(arena, task->size), time,
                        comparison);
}

static void report_oversized(struct planning *planning, const struct fates *fates)
{
    struct arena *arena = planning->arena;
    const struct planned_tasks *tasks = &fates->oversized;
    struct finding *finding = planning_add_finding(planning, "task-not-split", "split rule", tasks);

    finding->title =
        arena_printf(arena, "The split rule would have split %s", planning_names(planning, tasks));
    finding->summary = compare_fates(arena, fates);
    if (tasks->count == 1)
        finding->summary = tell_of_one(arena, tasks->items[0], finding->summary);
    finding->fix = "Run 'debrief check plan' on each task document before work starts, and split "
                   "what it says must be split.";
    if (trouble_p(fates) < FINDING_ALPHA) {
        finding->severity = SEVERITY_WARNING;
        finding->p = trouble_p(fates);
        finding->title = arena_printf(arena, "%s that should have been split fared worse",
                                      phrase_count(arena, (int64_t)tasks->count, "task"));
        finding->cause = "Their size is what sets them apart from the others.";
    }
    for (size_t i = 0; i < tasks->count && i < PLANNING_MOST_EVIDENCE; i++) {
        const struct planned_task *task = tasks->items[i];

        planning_cite(planning, finding, task,
                      arena_printf(arena, "%s; %s", planning_size(arena, task->size),
                                   text_or(task->status, "status not recorded")));
    }
}

static void show_fates(struct planning *planning, struct fates *fates)
{
    static const char *const rulings[] = {
        [SPLIT_NO] = "Do not split",
        [SPLIT_ADVISED] = "Splitting advised",
        [SPLIT_REQUIRED] = "Must be split",
    };
    struct arena *arena = planning->arena;
    struct dataset *dataset = dataset_new(arena, NULL);

    dataset_show(dataset, planning->section,
                 "How tasks fared, by what the split rule says of them");
    for (enum split split = SPLIT_REQUIRED; split > SPLIT_UNKNOWN; split--) {
        struct fate *fate = &fates->of[split];
        const struct rate troubled = fate->troubled;

        if (fate->count == 0)
            continue;
        struct row *row = dataset_add_row(dataset);

        row_text(row, NULL, "The rule says", rulings[split]);
        row_count(row, NULL, "Tasks", fate->count);
        row_count(row, NULL, "Done", fate->done);
        row_count(row, NULL, "Failed", fate->failed);
        row_figure(row, "Failed or retried",
                   troubled.total ? phrase_rate(arena, troubled.hits, troubled.total) : NULL);
        row_figure(row, "Median of time ÷ estimate",
                   planning_factor(arena, sample_quantile(&fate->percents, 0.5)));
    }
}

static void add_split_metrics(json_t *metrics, const struct fates *fates)
{
    for (enum split split = SPLIT_NO; split <= SPLIT_REQUIRED; split++) {
        const struct fate *fate = &fates->of[split];
        json_t *counts = member_add_object(metrics, split_name(split));

        member_set_integer(counts, "tasks", fate->count);
        member_set_integer(counts, "done", fate->done);
        member_set_integer(counts, "failed", fate->failed);
        member_set_integer(counts, "judged", fate->troubled.total);
        member_set_integer(counts, "troubled", fate->troubled.hits);
    }
}

void planning_judge_splits(struct planning *planning)
{
    struct arena *arena = planning->arena;
    const struct task_groups projects = tasks_by_project(arena, &planning->shown);
    struct fates all = fates_of(planning, &planning->shown);
    const int64_t judged = (int64_t)planning->shown.count - all.of[SPLIT_UNKNOWN].count;
    const char *tasks = phrase_count(arena, judged, "estimated task");

    add_split_metrics(member_add_object(planning->metrics, "split"), &all);
    if (judged == 0)
        return;
    if (all.oversized.count == 0)
        planning_conclude(planning, "No estimated task had to be split.");
    else
        planning_conclude(planning, "The split rule would have split %s of %s. %s",
                          phrase_number(arena, (int64_t)all.oversized.count), tasks,
                          compare_fates(arena, &all));
    if (all.of[SPLIT_NO].count < judged)
        show_fates(planning, &all);
    for (size_t i = 0; i < projects.count; i++) {
        const struct fates fates = fates_of(planning, &projects.items[i]->tasks);

        if (fates.oversized.count > 0)
            report_oversized(planning, &fates);
    }
}
