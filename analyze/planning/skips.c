/* Skipped tasks, by their reasons. */
#include "analyze/planning/planning.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_REASONS = 50
};

static int commonest_first(const void *a, const void *b)
{
    const struct task_group *left = *(const struct task_group *const *)a;
    const struct task_group *right = *(const struct task_group *const *)b;
    const int order = compare_integers((int64_t)right->tasks.count, (int64_t)left->tasks.count);

    return order ? order : text_compare(right->name, left->name);
}

/* Each group is named by its reason, which may be NULL. */
static struct task_groups by_reason(struct arena *arena, const struct planned_tasks *skipped)
{
    struct task_groups reasons = { 0 };
    struct map by_text = { 0 };

    for (size_t i = 0; i < skipped->count; i++) {
        struct planned_task *task = skipped->items[i];

        tasks_group_add(arena, &reasons, &by_text,
                        text_lower(arena, text_or(task->skip_reason, "")), task->skip_reason, task);
    }
    ARRAY_SORT(&reasons, commonest_first);
    return reasons;
}

static const char *describe(struct arena *arena, const struct planned_tasks *skipped)
{
    const struct task_groups reasons = by_reason(arena, skipped);
    struct strings parts = { 0 };

    if (reasons.count == 1 && !reasons.items[0]->name)
        return "No reason is recorded.";
    if (reasons.count == 1)
        return arena_printf(arena, "The reason given is “%s”.", reasons.items[0]->name);
    for (size_t i = 0; i < reasons.count; i++) {
        const struct task_group *reason = reasons.items[i];
        const char *text = reason->name ? arena_printf(arena, "“%s”", reason->name) : "none";

        strings_add(arena, &parts, arena_printf(arena, "%s (%zu)", text, reason->tasks.count));
    }
    return arena_printf(arena, "The reasons given are %s.",
                        phrase_list(arena, &parts, PLANNING_MOST_NAMED));
}

static void report(struct planning *planning, const struct planned_tasks *skipped)
{
    struct arena *arena = planning->arena;
    struct finding *finding = planning_add_finding(planning, "tasks-skipped", "skips", skipped);

    finding->title = skipped->count == 1
                         ? arena_printf(arena, "%s was skipped", planning_names(planning, skipped))
                         : arena_printf(arena, "%s were skipped",
                                        phrase_count(arena, (int64_t)skipped->count, "task"));
    finding->summary = describe(arena, skipped);
    finding->fix = arena_printf(
        arena,
        "Give %s to a person, plan it again, or drop it: nothing comes back to it by itself.",
        skipped->count == 1 ? "the task" : "each skipped task");
    for (size_t i = 0; i < skipped->count; i++)
        planning_cite(planning, finding, skipped->items[i],
                      text_or(skipped->items[i]->skip_reason, "no reason recorded"));
}

static void show(struct planning *planning, const struct task_groups *reasons, json_t *metrics)
{
    struct arena *arena = planning->arena;
    struct table *table =
        section_add_table(arena, planning->section, "Skipped tasks", "Reason|>Tasks|Which");
    json_t *listed = member_add_array(metrics, "reasons");

    for (size_t i = 0; i < reasons->count; i++) {
        const struct task_group *reason = reasons->items[i];

        table_add(arena, table, text_or(reason->name, "not recorded"));
        table_add(arena, table, phrase_number(arena, (int64_t)reason->tasks.count));
        table_add(arena, table, planning_names(planning, &reason->tasks));
        if (i < MOST_REASONS) {
            json_t *entry = array_add_object(listed);

            member_set_text(entry, "reason", reason->name);
            member_set_integer(entry, "tasks", (int64_t)reason->tasks.count);
        }
    }
}

void planning_judge_skips(struct planning *planning)
{
    struct arena *arena = planning->arena;
    json_t *metrics = member_add_object(planning->metrics, "skipped");
    struct planned_tasks skipped = { 0 };
    struct planned_tasks items = { 0 };

    for (size_t i = 0; i < planning->shown.count; i++) {
        struct planned_task *task = planning->shown.items[i];

        if (task->progress == PROGRESS_SKIPPED)
            *ARRAY_PUSH(arena, &skipped) = task;
        /* What became of a story is for the epics analyzer to report. */
        if (task->progress == PROGRESS_SKIPPED && task->kind == TASK_ITEM)
            *ARRAY_PUSH(arena, &items) = task;
    }
    const struct task_groups reasons = by_reason(arena, &skipped);
    const struct task_groups projects = tasks_by_project(arena, &items);

    member_set_integer(metrics, "tasks", (int64_t)skipped.count);
    show(planning, &reasons, metrics);
    if (skipped.count > 0)
        planning_conclude(planning, "%s %s skipped. %s",
                          phrase_count(arena, (int64_t)skipped.count, "task"),
                          skipped.count == 1 ? "was" : "were", describe(arena, &skipped));
    for (size_t i = 0; i < projects.count; i++)
        report(planning, &projects.items[i]->tasks);
}
