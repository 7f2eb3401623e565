#include "analyze/planning/planning.h"

#include "analyze/analyzers.h"

static bool task_is_shown(const struct analysis *analysis, const struct planned_task *task)
{
    if (task->is_gone || !task->is_in_focus)
        return false;
    return analysis->focus ||
           analysis_covers(analysis, known_or(task->ended_ms, task->place.time_ms));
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

    if (planning_load(&planning, err) < 0)
        return -1;
    for (size_t i = 0; i < planning.tasks.count; i++) {
        struct planned_task *task = planning.tasks.items[i];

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
