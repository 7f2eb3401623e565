/* The split rule replayed: which tasks it would have split, and how those fared. */
#include "analyze/planning/planning.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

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

static struct fates follow(const struct planning *planning, const struct planned_tasks *tasks)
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

static bool fared_worse(const struct fates *fates)
{
    const struct rate large = fates->of[SPLIT_REQUIRED].troubled;
    const struct rate others = trouble_of_others(fates);

    return large.total > 0 && others.total > 0 && rate_rise_p(others, large) < FINDING_ALPHA;
}

static const char *compare(struct arena *arena, const struct fates *fates)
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
    const bool may_be_chance = rate_share(large) > rate_share(others) && !fared_worse(fates);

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

static void report(struct planning *planning, const struct fates *fates)
{
    struct arena *arena = planning->arena;
    const struct planned_tasks *tasks = &fates->oversized;
    struct finding *finding = planning_add_finding(planning, "task-not-split", "split rule", tasks);

    finding->title =
        arena_printf(arena, "The split rule would have split %s", planning_names(planning, tasks));
    finding->summary = compare(arena, fates);
    if (tasks->count == 1)
        finding->summary = tell_of_one(arena, tasks->items[0], finding->summary);
    finding->fix = "Run 'debrief check plan' on each task document before work starts, and split "
                   "what it says must be split.";
    if (fared_worse(fates)) {
        finding->severity = SEVERITY_WARNING;
        finding->p = rate_rise_p(trouble_of_others(fates), fates->of[SPLIT_REQUIRED].troubled);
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

static void show(struct planning *planning, struct fates *fates)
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

static void add_metrics(json_t *metrics, const struct fates *fates)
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
    struct fates all = follow(planning, &planning->shown);
    const int64_t judged = (int64_t)planning->shown.count - all.of[SPLIT_UNKNOWN].count;
    const char *tasks = phrase_count(arena, judged, "estimated task");

    add_metrics(member_add_object(planning->metrics, "split"), &all);
    if (judged == 0)
        return;
    if (all.oversized.count == 0) {
        planning_conclude(planning, "No estimated task had to be split.");
    } else {
        planning_conclude(planning, "The split rule would have split %s of %s. %s",
                          phrase_number(arena, (int64_t)all.oversized.count), tasks,
                          compare(arena, &all));
    }
    if (all.of[SPLIT_NO].count < judged)
        show(planning, &all);
    for (size_t i = 0; i < projects.count; i++) {
        const struct fates fates = follow(planning, &projects.items[i]->tasks);

        if (fates.oversized.count > 0)
            report(planning, &fates);
    }
}
