#include "analyze/planning/planning.h"

#include "analyze/analyzers.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_IDS = 50
};

void planning_conclude(struct planning *planning, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    strings_add(planning->arena, &planning->conclusions,
                arena_vprintf(planning->arena, format, args));
    va_end(args);
}

const char *planning_name(const struct planning *planning, const struct planned_task *task)
{
    return analysis_name(planning->analysis, task->place.project, task_name(planning->arena, task));
}

const char *planning_names(const struct planning *planning, const struct planned_tasks *tasks)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < tasks->count; i++)
        strings_add(planning->arena, &names, task_name(planning->arena, tasks->items[i]));
    return phrase_list(planning->arena, &names, PLANNING_MOST_NAMED);
}

struct finding *planning_add_finding(struct planning *planning, const char *rule, const char *key,
                                     const struct planned_tasks *tasks)
{
    struct finding *finding =
        analysis_add_finding(planning->analysis, rule, tasks->items[0]->place.project, key);
    json_t *ids = member_add_array(finding->data, "tasks");

    finding->cases = (int64_t)tasks->count;
    finding->subject = key;
    finding->weight = (double)tasks->count;
    member_set_integer(finding->data, "count", (int64_t)tasks->count);
    for (size_t i = 0; i < tasks->count && i < MOST_IDS; i++) {
        const struct planned_task *task = tasks->items[i];

        json_array_append_new(ids, value_from_text(text_or(task->label, task->place.id)));
    }
    return finding;
}

void planning_cite(const struct planning *planning, struct finding *finding,
                   const struct planned_task *task, const char *note)
{
    if (finding->evidence.count < PLANNING_MOST_EVIDENCE)
        analysis_cite(
            planning->analysis, finding, &task->place,
            arena_printf(planning->arena, "%s: %s", task_name(planning->arena, task), note));
}

const char *planning_factor(struct arena *arena, int64_t percent)
{
    if (!is_known(percent))
        return NULL;
    if (percent == 0)
        return "under 0.01×";
    return arena_printf(arena, "%.*f×", percent < 10 ? 2 : 1, (double)percent / 100);
}

const char *planning_minutes(struct arena *arena, int64_t minutes)
{
    if (minutes >= 60 && minutes % 60 == 0)
        return arena_printf(arena, "%s h", phrase_number(arena, minutes / 60));
    if (minutes > 60)
        return arena_printf(arena, "%s h %" PRId64 " min", phrase_number(arena, minutes / 60),
                            minutes % 60);
    return is_known(minutes) ? arena_printf(arena, "%" PRId64 " min", minutes) : NULL;
}

const char *planning_size(struct arena *arena, struct plan_size size)
{
    const char *estimate =
        arena_printf(arena, "estimated at %s", planning_minutes(arena, size.minutes));

    if (size.components <= 0)
        return estimate;
    return arena_printf(arena, "%s with %s", estimate,
                        phrase_count(arena, size.components, "component"));
}

static bool says_something_of_a_plan(const struct planned_task *task)
{
    return task->kind == TASK_ITEM || task->size.minutes > 0 || is_known(task->amended) ||
           task->progress == PROGRESS_SKIPPED;
}

int analyze_planning(struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct planning planning = { analysis, arena };
    bool has_plans = false;

    if (plans_load(analysis, &planning.plans, err) < 0)
        return -1;
    for (size_t i = 0; i < planning.plans.tasks.count; i++) {
        struct planned_task *task = planning.plans.tasks.items[i];

        if (!task_is_shown(analysis, task))
            continue;
        *ARRAY_PUSH(arena, &planning.shown) = task;
        has_plans = has_plans || says_something_of_a_plan(task) ||
                    (task->has_history && task_group_name(arena, task));
    }
    if (!has_plans)
        return 0;
    planning.section = analysis_add_section(analysis, "Planning");
    planning.metrics = analysis_add_metrics(analysis);
    planning_judge_estimates(&planning);
    planning_judge_splits(&planning);
    planning_judge_checklists(&planning);
    planning_judge_scope(&planning);
    planning_judge_skips(&planning);
    planning.section->conclusion = planning.conclusions.count > 0
                                       ? strings_join(arena, &planning.conclusions, " ")
                                       : "The plans hold nothing to measure the work against.";
    section_add_list(arena, planning.section, "Not recorded", planning.unknowns);
    return 0;
}
