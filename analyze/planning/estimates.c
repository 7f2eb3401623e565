/* Estimates: how they compare with the time taken, and what the split rule makes of them. */
#include "analyze/planning/planning.h"
#include "analyze/stats/stats.h"
#include "model/section.h"

enum {
    BIASED_PERCENT = 150, /* a median beyond this, or its inverse, is worth correcting */
    OVERRUN_PERCENT = 200,
    LEAST_OVERRUN_MINUTES = 30,
    MOST_BARS = 12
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

/* "1.5×" for 150; NULL for UNKNOWN. */
static const char *factor(struct arena *arena, int64_t percent)
{
    if (percent <= 0)
        return is_known(percent) ? "under 0.01×" : NULL;
    return arena_printf(arena, "%.*f×", percent < 10 ? 2 : 1, (double)percent / 100);
}

static bool is_estimated(const struct planned_task *task)
{
    return task->is_whole && task->size.minutes > 0;
}

static bool is_measured(const struct planned_task *task)
{
    return is_known(task->percent);
}

static bool is_overrun(const struct planned_task *task)
{
    return task->percent >= OVERRUN_PERCENT &&
           task->actual_ms / MINUTE_MS - task->size.minutes >= LEAST_OVERRUN_MINUTES;
}

static struct accuracy measure(struct arena *arena, const struct planned_tasks *tasks)
{
    struct accuracy accuracy = { (int64_t)tasks->count, .estimate_minutes = UNKNOWN,
                                 .actual_ms = UNKNOWN };
    struct sample percents = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        const struct planned_task *task = tasks->items[i];

        sample_add(arena, &percents, task->percent);
        accuracy.over += task->percent > 100;
        accuracy.under += task->percent < 100;
        accuracy.estimate_minutes = sum_known(accuracy.estimate_minutes, task->size.minutes);
        accuracy.actual_ms = sum_known(accuracy.actual_ms, task->actual_ms);
        accuracy.by_basis[task->actual_basis]++;
    }
    accuracy.median_percent = sample_quantile(&percents, 0.5);
    return accuracy;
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
                        factor(arena, accuracy->median_percent));
}

static int worst_first(const void *a, const void *b)
{
    const struct planned_task *left = *(const struct planned_task *const *)a;
    const struct planned_task *right = *(const struct planned_task *const *)b;
    const int order = compare_integers(right->percent, left->percent);

    return order ? order : text_compare_naturally(left->place.id, right->place.id);
}

static int quickest_first(const void *a, const void *b)
{
    return worst_first(b, a);
}

static const char *note_times(struct arena *arena, const struct planned_task *task)
{
    return arena_printf(arena, "estimated at %s, took %s",
                        planning_minutes(arena, task->size.minutes),
                        phrase_duration(arena, task->actual_ms));
}

/* The tasks are sorted so that the widest miss comes first. */
static struct finding *add_finding(struct planning *planning, const char *rule,
                                   struct planned_tasks *tasks)
{
    struct arena *arena = planning->arena;
    const struct accuracy accuracy = measure(arena, tasks);
    struct prose sources = { arena };

    ARRAY_SORT(tasks, accuracy.median_percent < 100 ? quickest_first : worst_first);
    struct finding *finding = planning_add_finding(planning, rule, "estimates", tasks);

    for (size_t i = 0; i < ACTUAL_BASIS_COUNT; i++) {
        if (accuracy.by_basis[i] > 0)
            prose_add(&sources, "%s (%s)", bases[i].name,
                      phrase_count(arena, accuracy.by_basis[i], "task"));
    }
    finding->summary = describe(arena, &accuracy);
    finding->caveat =
        arena_printf(arena, "Time taken is from: %s.", strings_join(arena, &sources.parts, "; "));
    member_set_real(finding->data, "median_ratio", (double)accuracy.median_percent / 100);
    planning_cite(planning, finding, tasks, note_times);
    return finding;
}

static void report_bias(struct planning *planning, struct planned_tasks *tasks,
                        const struct accuracy *accuracy, double p)
{
    struct arena *arena = planning->arena;
    const bool is_low = accuracy->median_percent > 100;
    const char *scale = factor(arena, accuracy->median_percent);
    struct finding *finding =
        add_finding(planning, is_low ? "estimates-too-low" : "estimates-too-high", tasks);

    /* An agent usually beats an estimate that was made for a person. */
    finding->is_slight = !is_low;
    finding->p = p;
    finding->title =
        arena_printf(arena, "Estimates are too %s: the median task takes %s its estimate",
                     is_low ? "low" : "high", scale);
    finding->cause = is_low ? "The miss is too regular for chance: the estimates leave out work "
                              "that most tasks need, such as tests and review."
                            : "The estimates may be in a person's hours, not an agent's.";
    finding->fix =
        arena_printf(arena, "Scale new estimates to %s before applying the split rule.", scale);
    /* Nights and waiting make any task look late from its start to its end. */
    if (is_low && accuracy->by_basis[ACTUAL_ELAPSED] * 2 <= accuracy->count)
        finding->severity = SEVERITY_WARNING;
    else if (is_low)
        finding->cause = "Either the estimates leave out work, or the tasks lay waiting.";
}

static void report_misses(struct planning *planning, struct planned_tasks *tasks)
{
    struct arena *arena = planning->arena;
    const struct accuracy accuracy = measure(arena, tasks);
    const struct rate one_way = { larger(accuracy.over, accuracy.under),
                                  accuracy.over + accuracy.under };
    const bool is_far = accuracy.median_percent >= BIASED_PERCENT ||
                        accuracy.median_percent <= 100 * 100 / BIASED_PERCENT;
    const double p = rate_above_half_p(one_way);
    const bool is_biased = is_far && p < FINDING_ALPHA;
    struct planned_tasks late = tasks_where(arena, tasks, is_overrun);

    if (is_biased)
        report_bias(planning, tasks, &accuracy, p);
    if (late.count == 0 || (is_biased && accuracy.median_percent > 100))
        return;
    struct finding *finding = add_finding(planning, "estimate-overrun", &late);
    const char *names = tasks_names(arena, &late);

    if (late.count == 1)
        finding->subject = analysis_name(planning->analysis, finding->project, names);
    finding->title = arena_printf(arena, "%s took twice the estimate or more", names);
    finding->fix = arena_printf(
        arena, "Estimate tasks like %s at twice as much, and apply the split rule to that figure.",
        names);
}

static void show_tasks(const struct planning *planning, const struct planned_tasks *tasks)
{
    static const struct bar_part parts[] = { { "Within the estimate", TONE_PRIMARY },
                                             { "Over it", TONE_WARNING },
                                             { "Estimated, not needed", TONE_MUTED },
                                             { 0 } };
    struct arena *arena = planning->arena;
    struct chart *chart = bars_new(arena, planning->section, "Time taken against the estimate",
                                   UNIT_DURATION_MS, parts);
    struct dataset *table = dataset_new(arena, NULL);

    if (tasks->count > MOST_BARS)
        chart->title = arena_printf(arena, "%s: the %d highest ratios", chart->title, MOST_BARS);
    dataset_show(table, planning->section, "Estimate against actual, the worst first");
    for (size_t i = 0; i < tasks->count; i++) {
        const struct planned_task *task = tasks->items[i];
        const char *name =
            analysis_name(planning->analysis, task->place.project, task_name(arena, task));
        const char *estimate = planning_minutes(arena, task->size.minutes);
        const int64_t over_ms =
            task->actual_ms - smaller_known(task->size.minutes, INT32_MAX) * MINUTE_MS;
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "Task", name);
        row_text(row, NULL, "Title", task->title);
        row_figure(row, "Estimate", estimate);
        row_duration(row, NULL, "Took", task->actual_ms);
        row_figure(row, "Ratio", factor(arena, task->percent));
        row_tone(row, task->percent >= OVERRUN_PERCENT ? TONE_WARNING : TONE_PLAIN);
        row_text(row, NULL, "Measured by", bases[task->actual_basis].name);
        if (i == 0)
            chart->description =
                arena_printf(arena, "%s has the highest ratio: it took %s its estimate.", name,
                             factor(arena, task->percent));
        if (i < MOST_BARS && tasks->count > 1)
            bars_add(
                arena, chart, name,
                arena_printf(arena, "%s of %s", phrase_duration(arena, task->actual_ms), estimate),
                (int64_t[]){ task->actual_ms - larger(over_ms, 0), over_ms, -over_ms });
    }
}

static void add_metrics(json_t *metrics, int64_t estimated, const struct accuracy *accuracy)
{
    const bool has_any = accuracy->count > 0;
    json_t *by_basis = member_add_object(metrics, "measured_by");

    member_set_integer(metrics, "estimated", estimated);
    member_set_integer(metrics, "measured", accuracy->count);
    member_set_integer(metrics, "over", has_any ? accuracy->over : UNKNOWN);
    member_set_integer(metrics, "estimate_minutes", accuracy->estimate_minutes);
    member_set_integer(metrics, "actual_ms", accuracy->actual_ms);
    member_set_real(metrics, "median_ratio",
                    has_any ? (double)accuracy->median_percent / 100 : NAN);
    for (size_t i = 0; i < ACTUAL_BASIS_COUNT; i++)
        member_set_integer(by_basis, bases[i].key, accuracy->by_basis[i]);
}

void planning_judge_estimates(struct planning *planning)
{
    struct arena *arena = planning->arena;
    const struct planned_tasks estimated = tasks_where(arena, &planning->shown, is_estimated);
    struct planned_tasks measured = tasks_where(arena, &estimated, is_measured);
    const size_t unmeasured = tasks_where(arena, &estimated, task_is_done).count - measured.count;
    const struct accuracy accuracy = measure(arena, &measured);
    const struct task_groups projects = tasks_group(arena, &measured, task_project_key);

    for (size_t i = 0; i < projects.count; i++)
        report_misses(planning, projects.items[i]);
    ARRAY_SORT(&measured, worst_first);
    show_tasks(planning, &measured);
    add_metrics(member_add_object(planning->metrics, "estimates"), (int64_t)estimated.count,
                &accuracy);
    if (measured.count > 0)
        prose_add(&planning->conclusions, "%s", describe(arena, &accuracy));
    if (estimated.count == 0)
        prose_add(&planning->unknowns,
                  "Estimates: no task has one, so neither their accuracy nor the split rule can "
                  "be judged. Record 'estimated_effort' in a task document, or "
                  "'estimate_minutes' in a 'task' event.");
    if (unmeasured > 0)
        prose_add(&planning->unknowns,
                  "Time taken, for %s with an estimate: a finish time or a date alone is no "
                  "duration. Record when each task starts and ends.",
                  phrase_count(arena, (int64_t)unmeasured, "finished task"));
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
    struct rate others; /* the troubled among the rest */
    double p;           /* that the oversized fared worse by chance */
};

static struct fates fates_of(const struct planning *planning, const struct planned_tasks *tasks)
{
    struct arena *arena = planning->arena;
    struct fates fates = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        struct planned_task *task = tasks->items[i];
        const char *first_part = plan_part_id(arena, task->place.id, 1);
        const enum split split = plan_split(&planning->analysis->settings->planning, task->size);
        const bool has_failed = task->progress == PROGRESS_FAILED;
        struct fate *fate = &fates.of[split];

        if (task->progress == PROGRESS_SKIPPED ||
            map_get(&planning->by_key, project_key(arena, task->place.project, first_part)))
            continue;
        fate->count++;
        fate->done += task_is_done(task);
        fate->failed += has_failed;
        if (has_failed || (task_is_done(task) && task->tries > 0))
            rate_count(&fate->troubled, has_failed || task->tries > 1);
        sample_add(arena, &fate->percents, task->percent);
        if (split == SPLIT_REQUIRED)
            *ARRAY_PUSH(arena, &fates.oversized) = task;
    }
    const struct rate small = fates.of[SPLIT_NO].troubled;
    const struct rate middling = fates.of[SPLIT_ADVISED].troubled;
    const struct rate large = fates.of[SPLIT_REQUIRED].troubled;

    fates.others = (struct rate){ small.hits + middling.hits, small.total + middling.total };
    fates.p = large.total > 0 && fates.others.total > 0 ? rate_rise_p(fates.others, large) : 1;
    return fates;
}

static const char *compare_fates(struct arena *arena, const struct fates *fates)
{
    const struct fate *oversized = &fates->of[SPLIT_REQUIRED];
    const struct rate large = oversized->troubled;
    const char *own = arena_printf(arena, "Of such tasks, %s failed or needed more than one try",
                                   phrase_of(arena, large.hits, large.total));
    const bool may_be_chance =
        rate_share(large) > rate_share(fates->others) && fates->p >= FINDING_ALPHA;

    if (large.total == 0)
        return oversized->done ? "Whether such tasks needed more tries is not recorded."
                               : "No such task has ended yet.";
    if (fates->others.total == 0)
        return arena_printf(arena, "%s; there is no smaller one to compare with.", own);
    return arena_printf(arena, "%s, against %s of the others%s.", own,
                        phrase_of(arena, fates->others.hits, fates->others.total),
                        may_be_chance ? ", a gap that may be chance" : "");
}

static const char *note_size(struct arena *arena, const struct planned_task *task)
{
    return arena_printf(arena, "%s; %s", planning_size(arena, task->size),
                        text_or(task->status, "status not recorded"));
}

static void report_oversized(struct planning *planning, const struct planned_tasks *estimated)
{
    struct arena *arena = planning->arena;
    const struct fates fates = fates_of(planning, estimated);
    const struct planned_tasks *tasks = &fates.oversized;

    if (tasks->count == 0)
        return;
    struct finding *finding = planning_add_finding(planning, "task-not-split", "split rule", tasks);

    finding->title =
        arena_printf(arena, "The split rule would have split %s", tasks_names(arena, tasks));
    finding->summary = compare_fates(arena, &fates);
    if (tasks->count == 1)
        finding->summary = arena_printf(
            arena, "It was %s. %s", planning_size(arena, tasks->items[0]->size), finding->summary);
    finding->fix = "Run 'debrief check plan' on each task document before work starts, and split "
                   "what it says must be split.";
    finding->is_slight = true;
    if (fates.p < FINDING_ALPHA) {
        finding->is_slight = false;
        finding->severity = SEVERITY_WARNING;
        finding->p = fates.p;
        finding->title = arena_printf(arena, "%s that should have been split fared worse",
                                      phrase_count(arena, (int64_t)tasks->count, "task"));
        finding->cause = "Their size is what sets them apart from the others.";
    }
    planning_cite(planning, finding, tasks, note_size);
}

void planning_judge_splits(struct planning *planning)
{
    static const char *const rulings[] = { NULL, "Do not split", "Splitting advised",
                                           "Must be split" };
    struct arena *arena = planning->arena;
    const struct planned_tasks estimated = tasks_where(arena, &planning->shown, is_estimated);
    const struct task_groups projects = tasks_group(arena, &estimated, task_project_key);
    struct dataset *table = dataset_new(arena, member_add_object(planning->metrics, "split"));
    struct fates all = fates_of(planning, &estimated);
    int64_t judged = 0;

    for (enum split split = SPLIT_REQUIRED; split >= SPLIT_NO; split--) {
        struct fate *fate = &all.of[split];
        struct row *row =
            fate->count ? dataset_add_keyed_row(table, split_names[split])
                        : row_of_object(arena, member_add_object(table->list, split_names[split]));

        judged += fate->count;
        row_text(row, NULL, "The rule says", rulings[split]);
        row_count(row, "tasks", "Tasks", fate->count);
        row_count(row, "done", "Done", fate->done);
        row_count(row, "failed", "Failed", fate->failed);
        row_rate(row, "troubled", "judged", "Failed or retried", fate->troubled.hits,
                 fate->troubled.total);
        if (fate->troubled.total == 0)
            row_reword(row, NULL);
        row_figure(row, "Median of time ÷ estimate",
                   factor(arena, sample_quantile(&fate->percents, 0.5)));
    }
    if (all.of[SPLIT_NO].count < judged)
        dataset_show(table, planning->section,
                     "How tasks fared, by what the split rule says of them");
    if (all.oversized.count > 0)
        prose_add(&planning->conclusions, "The split rule would have split %s of %s. %s",
                  phrase_number(arena, (int64_t)all.oversized.count),
                  phrase_count(arena, judged, "estimated task"), compare_fates(arena, &all));
    else if (judged > 0)
        prose_add(&planning->conclusions, "No estimated task had to be split.");
    for (size_t i = 0; i < projects.count; i++)
        report_oversized(planning, projects.items[i]);
}
