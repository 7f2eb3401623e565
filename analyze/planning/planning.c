/* The analyzer's entry, and what its parts share: choosing, naming and citing tasks. */
#include "analyze/planning/planning.h"

#include "analyze/analyzers.h"

enum {
    LONGEST_TITLE = 60,
    MOST_IDS = 50,
    MOST_EVIDENCE = 8
};

struct planned_tasks tasks_where(struct arena *arena, const struct planned_tasks *tasks,
                                 bool (*holds)(const struct planned_task *))
{
    struct planned_tasks chosen = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        if (holds(tasks->items[i]))
            *ARRAY_PUSH(arena, &chosen) = tasks->items[i];
    }
    return chosen;
}

struct task_groups tasks_group(struct arena *arena, const struct planned_tasks *tasks,
                               const char *(*key_of)(struct arena *, const struct planned_task *))
{
    struct task_groups groups = { 0 };
    struct map by_key = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        const char *key = key_of(arena, tasks->items[i]);

        if (!key)
            continue;
        struct planned_tasks *group = map_get(&by_key, key);

        if (!group) {
            group = *ARRAY_PUSH(arena, &groups) = arena_alloc(arena, sizeof *group);
            map_put(arena, &by_key, key, group);
        }
        *ARRAY_PUSH(arena, group) = tasks->items[i];
    }
    return groups;
}

const char *task_project_key(struct arena *arena, const struct planned_task *task)
{
    (void)arena;
    return text_or(task->place.project, "");
}

const char *task_plan_key(struct arena *arena, const struct planned_task *task)
{
    return task->plan ? project_key(arena, task->place.project, task->plan) : NULL;
}

bool task_is_done(const struct planned_task *task)
{
    return task->progress == PROGRESS_DONE;
}

const char *task_name(struct arena *arena, const struct planned_task *task)
{
    if (task->is_whole || !task->title)
        return text_or(task->label, task->place.id);
    if (!task->is_item)
        return task->title;
    const char *title =
        arena_printf(arena, "“%s”", text_shorten(arena, task->title, LONGEST_TITLE));

    return task->label ? arena_printf(arena, "%s %s", task->label, title) : title;
}

const char *tasks_names(struct arena *arena, const struct planned_tasks *tasks)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < tasks->count; i++)
        strings_add(arena, &names, task_name(arena, tasks->items[i]));
    return phrase_list(arena, &names, PLANNING_MOST_NAMED);
}

struct finding *planning_add_finding(struct planning *planning, const char *rule, const char *key,
                                     const struct planned_tasks *tasks)
{
    struct finding *finding =
        analysis_add_finding(planning->analysis, rule, tasks->items[0]->place.project, key);
    struct strings ids = { 0 };

    finding->cases = (int64_t)tasks->count;
    finding->subject = key;
    finding->weight = (double)tasks->count;
    member_set_integer(finding->data, "count", (int64_t)tasks->count);
    for (size_t i = 0; i < tasks->count && i < MOST_IDS; i++)
        strings_add(planning->arena, &ids,
                    text_or(tasks->items[i]->label, tasks->items[i]->place.id));
    member_set_texts(finding->data, "tasks", &ids);
    return finding;
}

void planning_cite(const struct planning *planning, struct finding *finding,
                   const struct planned_tasks *tasks,
                   const char *(*note_of)(struct arena *, const struct planned_task *))
{
    struct arena *arena = planning->arena;

    for (size_t i = 0; i < tasks->count && finding->evidence.count < MOST_EVIDENCE; i++)
        analysis_cite(planning->analysis, finding, &tasks->items[i]->place,
                      arena_printf(arena, "%s: %s", task_name(arena, tasks->items[i]),
                                   note_of(arena, tasks->items[i])));
}

const char *planning_minutes(struct arena *arena, int64_t minutes)
{
    if (minutes < 60)
        return arena_printf(arena, "%" PRId64 " min", minutes);
    const char *hours = arena_printf(arena, "%s h", phrase_number(arena, minutes / 60));

    return minutes % 60 ? arena_printf(arena, "%s %" PRId64 " min", hours, minutes % 60) : hours;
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
    return task->is_item || task->size.minutes > 0 || is_known(task->amended) ||
           task->progress == PROGRESS_SKIPPED || (task->has_history && task->plan);
}

int analyze_planning(struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct planning planning = { analysis, arena, .conclusions = { arena }, .unknowns = { arena } };

    if (planning_load(&planning, err) < 0)
        return -1;
    if (tasks_where(arena, &planning.shown, says_something_of_a_plan).count == 0)
        return 0;
    planning.section = analysis_add_section(analysis, "Planning");
    planning.metrics = analysis_add_metrics(analysis);
    planning_judge_estimates(&planning);
    planning_judge_splits(&planning);
    planning_judge_checklists(&planning);
    planning_judge_scope(&planning);
    planning_judge_skips(&planning);
    planning.section->conclusion = text_or(prose_sentences(&planning.conclusions),
                                           "The plans hold nothing to measure the work against.");
    section_add_list(arena, planning.section, "Not recorded", planning.unknowns.parts);
    return 0;
}
