#include "analyze/planning/tasks.h"

#include "base/text.h"

bool task_is_shown(const struct analysis *analysis, const struct planned_task *task)
{
    if (task->is_gone || !task->is_in_focus)
        return false;
    return analysis->focus ||
           analysis_covers(analysis, known_or(task->ended_ms, task->place.time_ms));
}

const char *task_name(struct arena *arena, const struct planned_task *task)
{
    enum {
        LONGEST_TITLE = 60
    };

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
