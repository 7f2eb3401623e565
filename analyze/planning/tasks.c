/* Naming, grouping and citing tasks, for all parts of the analyzer. */
#include "analyze/planning/planning.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LONGEST_TITLE = 60,
    MOST_IDS = 50
};

const char *task_name(struct arena *arena, const struct planned_task *task)
{

    if (task->kind == TASK_COMPONENT && task->title)
        return task->title;
    if (task->kind != TASK_ITEM || !task->title)
        return text_or(task->label, task->place.id);
    const char *title = text_shorten(arena, task->title, LONGEST_TITLE);

    return task->label ? arena_printf(arena, "%s “%s”", task->label, title)
                       : arena_printf(arena, "“%s”", title);
}

const char *task_group_name(struct arena *arena, const struct planned_task *task)
{
    if (task->kind == TASK_WHOLE && task->epic)
        return is_digit(*task->epic) ? arena_printf(arena, "epic %s", task->epic) : task->epic;
    if (task->kind != TASK_ITEM)
        return NULL;
    if (task->parent)
        return arena_printf(arena, "%s %s", is_digit(*task->parent) ? "story" : "task",
                            task->parent);
    if (task->list && !task->shares_list_title)
        return arena_printf(arena, "the list “%s”", task->list);
    return arena_printf(arena, "the list in %s", text_or(task->place.file, "the events"));
}

void tasks_group_add(struct arena *arena, struct task_groups *groups, struct map *by_key,
                     const char *key, const char *name, struct planned_task *task)
{
    struct task_group *group = map_get(by_key, key);

    if (!group) {
        group = arena_alloc(arena, sizeof *group);
        *group = (struct task_group){ task->place.project, name };
        map_put(arena, by_key, key, group);
        *ARRAY_PUSH(arena, groups) = group;
    }
    *ARRAY_PUSH(arena, &group->tasks) = task;
}

struct task_groups tasks_group(struct arena *arena, const struct planned_tasks *tasks)
{
    struct task_groups groups = { 0 };
    struct map by_key = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        struct planned_task *task = tasks->items[i];
        const char *name = task_group_name(arena, task);

        if (name)
            tasks_group_add(arena, &groups, &by_key, project_key(arena, task->place.project, name),
                            name, task);
    }
    return groups;
}

struct task_groups tasks_by_project(struct arena *arena, const struct planned_tasks *tasks)
{
    struct task_groups groups = { 0 };
    struct map by_key = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        const char *project = text_or(tasks->items[i]->place.project, "");

        tasks_group_add(arena, &groups, &by_key, project, project, tasks->items[i]);
    }
    return groups;
}

int64_t task_percent_of_estimate(const struct planned_task *task)
{
    if (task->progress != PROGRESS_DONE || task->size.minutes <= 0 || !is_known(task->actual_ms))
        return UNKNOWN;
    return task->actual_ms / (MINUTE_MS / 100) / task->size.minutes;
}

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
