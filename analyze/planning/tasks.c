/* Reading tasks with their attempts and their history; naming, grouping and citing them. */
#include "analyze/load.h"
#include "analyze/planning/planning.h"
#include "analyze/policy/story_names.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    LONGEST_TITLE = 60,
    MOST_IDS = 50
};

struct task_row {
    struct planned_task task;
    const char *kind;
    const char *attempt_statuses;
    int64_t duration_ms;
    int64_t phases_ms;
    int64_t attempts_ms;
};

static const struct column task_columns[] = {
    COLUMN(struct planned_task, place),
    COLUMN(struct planned_task, epic),
    COLUMN(struct planned_task, parent),
    COLUMN(struct planned_task, list),
    COLUMN(struct planned_task, heading),
    COLUMN(struct planned_task, label),
    COLUMN(struct planned_task, title),
    COLUMN(struct planned_task, status),
    COLUMN(struct planned_task, skip_reason),
    COLUMN_AS(struct planned_task, caveat, "current_caveat"),
    COLUMN_AS(struct planned_task, size.minutes, "estimate_minutes"),
    COLUMN_AS(struct planned_task, size.components, "components"),
    COLUMN(struct planned_task, amended),
    COLUMN(struct planned_task, tries),
    COLUMN(struct planned_task, is_markdown_line),
    COLUMN(struct planned_task, is_gone),
    COLUMN_AS(struct planned_task, ended_ms, "end_time_ms"),
    COLUMN(struct task_row, kind),
    COLUMN(struct task_row, attempt_statuses),
    COLUMN(struct task_row, duration_ms),
    COLUMN(struct task_row, phases_ms),
    COLUMN(struct task_row, attempts_ms),
    { 0 },
};

struct plan_change {
    const char *project;
    const char *fact;
    bool is_of_status;
    const char *new;
    int64_t time_ms;
    const char *commit;
};

static const struct column change_columns[] = {
    COLUMN(struct plan_change, project),
    COLUMN(struct plan_change, fact),
    COLUMN(struct plan_change, is_of_status),
    COLUMN(struct plan_change, new),
    COLUMN(struct plan_change, time_ms),
    COLUMN_AS(struct plan_change, commit, "\"commit\""),
    { 0 },
};

static enum progress progress_in(const struct planned_task *task, const char *status)
{
    return progress_of(status_of_work(status, is_known(task->amended)));
}

static bool is_over(enum progress progress)
{
    return progress != PROGRESS_OPEN && progress != PROGRESS_UNKNOWN;
}

static bool shows_work(const struct planned_task *task, const char *status)
{
    const enum progress progress = progress_in(task, status);

    return progress == PROGRESS_DONE || progress == PROGRESS_FAILED || status_is_under_way(status);
}

/* A bare date reads as midnight, and is too coarse for a duration. */
static int64_t elapsed_ms(const struct planned_task *task)
{
    const struct place *start = &task->place;

    if (!place_has_own_time(start) || task->ended_ms <= start->time_ms)
        return UNKNOWN;
    if (start->time_ms % DAY_MS == 0 || task->ended_ms % DAY_MS == 0)
        return UNKNOWN;
    return task->ended_ms - start->time_ms;
}

/* If no attempt succeeded, the work that finished the task is in none of them. */
static bool attempts_hold_the_work(struct arena *arena, const struct task_row *row)
{
    const struct strings statuses = text_split(arena, text_or(row->attempt_statuses, ""), ',');

    for (size_t i = 0; i < statuses.count; i++) {
        if (row->task.progress != PROGRESS_DONE || !status_is_unsuccessful(statuses.items[i]))
            return true;
    }
    return false;
}

/* Timed phases count as a duration, unless the attempts took longer. */
static void choose_actual(struct arena *arena, struct task_row *row)
{
    const int64_t attempts_ms = attempts_hold_the_work(arena, row) ? row->attempts_ms : UNKNOWN;
    const int64_t times_ms[ACTUAL_BASIS_COUNT] = {
        [ACTUAL_DURATION] =
            known_or(row->duration_ms, attempts_ms > row->phases_ms ? UNKNOWN : row->phases_ms),
        [ACTUAL_ATTEMPTS] = attempts_ms,
        [ACTUAL_ELAPSED] = elapsed_ms(&row->task),
    };

    for (enum actual_basis basis = 0; basis < ACTUAL_BASIS_COUNT; basis++) {
        if (times_ms[basis] > 0) {
            row->task.actual_ms = times_ms[basis];
            row->task.actual_basis = basis;
            return;
        }
    }
}

static void add_task(struct planning *planning, struct task_row *row)
{
    struct arena *arena = planning->arena;
    struct planned_task *task = &row->task;

    if (text_equal(row->kind, "item"))
        task->kind = TASK_ITEM;
    else if (text_equal(row->kind, "component"))
        task->kind = TASK_COMPONENT;
    task->progress = progress_in(task, task->status);
    task->actual_ms = task->added_ms = task->removed_ms = task->begun_ms = UNKNOWN;
    choose_actual(arena, row);
    *ARRAY_PUSH(arena, &planning->tasks) = task;
    map_put(arena, &planning->by_key, project_key(arena, task->place.project, task->place.id),
            task);
}

static void replay_change(const struct planning *planning, const struct plan_change *change)
{
    struct planned_task *task =
        map_get(&planning->by_key, project_key(planning->arena, change->project, change->fact));

    if (!task)
        return;
    task->has_history = true;
    if (change->is_of_status) {
        if (shows_work(task, change->new))
            task->begun_ms = smaller_known(task->begun_ms, change->time_ms);
        if (is_over(progress_in(task, change->new)))
            task->ended_ms = known_or(task->ended_ms, change->time_ms);
    } else if (!change->new) {
        task->removed_ms = change->time_ms;
    } else if (is_known(task->removed_ms)) {
        task->removed_ms = UNKNOWN; /* it came back, or moved to another file */
    } else if (!is_known(task->added_ms)) {
        task->added_ms = change->time_ms;
        task->added_in = change->commit;
    }
}

/* A task whose status never changed in git had it from the first commit that holds it. */
static void settle(struct planned_task *task)
{
    const struct place *place = &task->place;

    task->is_gone = task->is_gone || is_known(task->removed_ms);
    if (place->clock == CLOCK_DATED && shows_work(task, task->status) && !is_known(task->begun_ms))
        task->begun_ms = known_or(task->added_ms, place->time_ms);
}

/* A task's source is the last file to name it, but its plan is where its components are. */
static void place_in_document(const struct planning *planning, const struct planned_task *component)
{
    struct planned_task *task =
        map_get(&planning->by_key,
                project_key(planning->arena, component->place.project, component->parent));

    if (task && component->place.file && !text_equal(task->place.file, component->place.file)) {
        task->place.file = component->place.file;
        task->place.line = UNKNOWN;
    }
}

/* An item or a component is in focus with its story, which it may name by number alone. */
static void apply_focus(const struct planning *planning)
{
    const struct analysis *analysis = planning->analysis;
    struct arena *arena = analysis->arena;
    struct story_names stories = { 0 };

    for (size_t i = 0; i < planning->tasks.count; i++) {
        struct planned_task *task = planning->tasks.items[i];

        task->is_in_focus = !analysis->focus || map_get(analysis->focus, task->place.id);
        if (analysis->focus && task->is_in_focus && task->kind == TASK_WHOLE)
            story_names_add(arena, &stories, task->place.id, task->epic, task);
    }
    for (size_t i = 0; analysis->focus && i < planning->tasks.count; i++) {
        struct planned_task *task = planning->tasks.items[i];

        if (task->kind != TASK_WHOLE && task->parent && !task->is_in_focus)
            task->is_in_focus =
                map_get(analysis->focus, task->parent) ||
                story_names_find(arena, &stories, task->parent, NAME_IN_FIELD).count > 0;
    }
}

/* NULL unless it is from a Markdown list that has a title and is no story's. */
static const char *list_key(struct arena *arena, const struct planned_task *task)
{
    if (!task->list || task->parent || !task->place.file || !task->is_markdown_line)
        return NULL;
    return project_key(arena, task->place.project, task->list);
}

/* Items that are gone do not count: they stay behind under the old name of a moved file. */
static void tell_lists_apart(struct arena *arena, const struct planning *planning)
{
    struct map files = { 0 };
    struct map files_by_title = { 0 };

    for (size_t i = 0; i < planning->tasks.count; i++) {
        const struct planned_task *task = planning->tasks.items[i];
        const char *key = task->is_gone ? NULL : list_key(arena, task);

        if (key && map_add(arena, &files, project_key(arena, key, task->place.file)))
            map_count(arena, &files_by_title, key);
    }
    for (size_t i = 0; i < planning->tasks.count; i++) {
        struct planned_task *task = planning->tasks.items[i];
        const char *key = list_key(arena, task);

        task->shares_list_title = key && *map_counter(arena, &files_by_title, key) > 1;
    }
}

int planning_load(struct planning *planning, struct error *err)
{
    ARRAY(struct task_row) rows = { 0 };

    if (LOAD(planning->analysis, &rows, task_columns,
             "planned_task WHERE " OF_PROJECT " ORDER BY project, source_file, source_line, id",
             err) < 0)
        return -1;
    if (rows.count == 0)
        return 0;
    for (size_t i = 0; i < rows.count; i++)
        add_task(planning, &rows.items[i]);
    struct query query = load_query(planning->analysis, change_columns,
                                    "plan_change WHERE fact NOT NULL AND " OF_PROJECT
                                    " ORDER BY time_ms, \"order\", new NOT NULL, id");

    for (struct plan_change change; load_next(&query, change_columns, planning->arena, &change);)
        replay_change(planning, &change);
    for (size_t i = 0; i < rows.count; i++) {
        settle(&rows.items[i].task);
        if (rows.items[i].task.kind == TASK_COMPONENT)
            place_in_document(planning, &rows.items[i].task);
    }
    tell_lists_apart(planning->arena, planning);
    apply_focus(planning);
    return query_close(&query, err);
}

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
