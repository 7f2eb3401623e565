/* How the plan of an epic or a checklist changed once work on it had begun. */
#include "analyze/planning/planning.h"
#include "analyze/policy/story_names.h"
#include "analyze/stats/stats.h"

enum {
    MOST_FINDINGS = 5,
    CREEP_PERCENT = 25,
    FEWEST_CREEPING_STORIES = 2,
    FEWEST_CREEPING_ITEMS = 10
};

/* Of the latest plan: one that a commit mostly replaced is another plan. */
struct growth {
    const struct planned_task *first; /* of its tasks, which tells whose plan it is */
    int64_t planned;                  /* when work began */
    struct planned_tasks added;
    int64_t reworded;
    int64_t dropped;
    int64_t regenerations;
    bool has_crept;
    bool is_finished;
};

/* What one commit did to a plan. */
struct edit {
    int64_t time_ms; /* first, for sorting */
    struct planned_tasks added;
    struct planned_tasks removed;
};

/* A plan's first version, and its edits. */
struct history {
    int64_t first_size;
    ARRAY(struct edit) edits;
    struct map numbers; /* of the edits, from 1 and by their time */
};

/* What a removed and an added task may share that shows them to be one, the surest first. */
enum likeness {
    SAME_TITLE,
    SAME_LABEL,
    SAME_HEADING,
    LIKENESS_COUNT
};

static const char *likeness_key(struct arena *arena, const struct planned_task *task,
                                enum likeness likeness)
{
    if (likeness == SAME_TITLE)
        return task->title;
    if (likeness == SAME_LABEL)
        return task->is_item ? task->label : story_number(arena, task->place.id);
    return task->is_item ? text_or(task->heading, "") : NULL;
}

/* The tasks that are left when each of the others has taken one that is like it. */
static struct planned_tasks unpaired(struct arena *arena, const struct planned_tasks *tasks,
                                     const struct planned_tasks *others, enum likeness likeness)
{
    struct planned_tasks left = { 0 };
    struct map partners = { 0 };

    for (size_t i = 0; i < others->count; i++) {
        const char *key = likeness_key(arena, others->items[i], likeness);

        if (key)
            map_count(arena, &partners, key);
    }
    for (size_t i = 0; i < tasks->count; i++) {
        const char *key = likeness_key(arena, tasks->items[i], likeness);

        if (!key || --*map_counter(arena, &partners, key) < 0)
            *ARRAY_PUSH(arena, &left) = tasks->items[i];
    }
    return left;
}

static void count_edit(struct arena *arena, struct growth *growth, const struct edit *edit)
{
    struct edit rest = *edit;

    for (enum likeness likeness = SAME_TITLE; likeness < LIKENESS_COUNT; likeness++)
        rest = (struct edit){ .added = unpaired(arena, &rest.added, &rest.removed, likeness),
                              .removed = unpaired(arena, &rest.removed, &rest.added, likeness) };
    growth->reworded += (int64_t)(edit->added.count - rest.added.count);
    growth->dropped += (int64_t)rest.removed.count;
    for (size_t i = 0; i < rest.added.count; i++)
        *ARRAY_PUSH(arena, &growth->added) = rest.added.items[i];
}

static void note_edit(struct arena *arena, struct history *history, struct planned_task *task,
                      bool is_addition)
{
    const int64_t time_ms = is_addition ? task->added_ms : task->removed_ms;

    if (!is_known(time_ms))
        return;
    int64_t *number = map_counter(arena, &history->numbers, phrase_number(arena, time_ms));

    if (*number == 0) {
        ARRAY_PUSH(arena, &history->edits)->time_ms = time_ms;
        *number = (int64_t)history->edits.count;
    }
    struct edit *edit = &history->edits.items[*number - 1];

    *ARRAY_PUSH(arena, is_addition ? &edit->added : &edit->removed) = task;
}

/* When the latest plan was written, or UNKNOWN if it is the first. */
static int64_t find_latest_plan(struct growth *growth, const struct history *history)
{
    int64_t size = history->first_size;
    int64_t written_ms = UNKNOWN;

    for (size_t i = 0; i < history->edits.count; i++) {
        const struct edit *edit = &history->edits.items[i];
        const int64_t removals = (int64_t)edit->removed.count;
        const bool is_replaced = edit->added.count > 0 && removals > 1 && removals * 2 > size;

        if (size == 0 || is_replaced)
            written_ms = edit->time_ms;
        growth->regenerations += is_replaced;
        size += (int64_t)edit->added.count - removals;
    }
    return written_ms;
}

/*
 * The first commit whose edits came in the middle of the work. One that only starts a task may
 * well have done the planning first; one that finishes a task comes after the start.
 */
static int64_t find_start(const struct planned_tasks *tasks, int64_t written_ms)
{
    int64_t start_ms = UNKNOWN;

    for (size_t i = 0; i < tasks->count; i++) {
        const struct planned_task *task = tasks->items[i];

        if (is_known(task->begun_ms) && task->begun_ms >= written_ms)
            start_ms = smaller_known(start_ms, task->begun_ms + (task->ended_ms != task->begun_ms));
    }
    return start_ms;
}

/* A story's own checklist takes up the follow-ups of its review as a matter of course. */
static bool has_crept(const struct growth *growth)
{
    const int64_t net = (int64_t)growth->added.count - growth->dropped;
    const bool is_epic = growth->first->is_whole;

    return (is_epic || !growth->first->parent) && net * 100 >= growth->planned * CREEP_PERCENT &&
           net >= (is_epic ? FEWEST_CREEPING_STORIES : FEWEST_CREEPING_ITEMS);
}

/* Changes outside the period move the plan, and are not counted. */
static struct growth growth_of(const struct analysis *analysis, const struct planned_tasks *tasks)
{
    struct history history = { 0 };
    struct growth growth = { tasks->items[0], .is_finished = true };

    for (size_t i = 0; i < tasks->count; i++) {
        struct planned_task *task = tasks->items[i];

        history.first_size +=
            !is_known(task->added_ms) && (!task->is_gone || is_known(task->removed_ms));
        note_edit(analysis->arena, &history, task, true);
        note_edit(analysis->arena, &history, task, false);
        if (!task->is_gone &&
            (task->progress <= PROGRESS_OPEN || task->progress == PROGRESS_FAILED))
            growth.is_finished = false;
    }
    ARRAY_SORT(&history.edits, smallest_first);
    const int64_t written_ms = find_latest_plan(&growth, &history);
    const int64_t start_ms = find_start(tasks, written_ms);

    growth.planned = history.first_size;
    for (size_t i = 0; i < history.edits.count; i++) {
        const struct edit *edit = &history.edits.items[i];

        if (!is_known(start_ms) || edit->time_ms < start_ms || edit->time_ms <= written_ms)
            growth.planned += (int64_t)edit->added.count - (int64_t)edit->removed.count;
        else if (analysis_covers(analysis, edit->time_ms))
            count_edit(analysis->arena, &growth, edit);
    }
    growth.has_crept = has_crept(&growth);
    return growth;
}

static int most_grown_first(const void *a, const void *b)
{
    const struct growth *left = a;
    const struct growth *right = b;
    int order = right->has_crept - left->has_crept;

    if (order == 0)
        order = compare_integers((int64_t)right->added.count, (int64_t)left->added.count);
    if (order == 0)
        order = text_compare_naturally(left->first->plan, right->first->plan);
    return order ? order : text_compare(left->first->place.project, right->first->place.project);
}

static const char *count_tasks(struct arena *arena, const struct growth *growth, int64_t count)
{
    return phrase_count(arena, count, growth->first->is_whole ? "story" : "task");
}

static const char *note_addition(struct arena *arena, const struct planned_task *task)
{
    return arena_printf(arena, "added on %s%s%s", timestamp_date(arena, task->added_ms, ZONE_UTC),
                        task->added_in ? " in commit " : "",
                        phrase_hash(arena, text_or(task->added_in, "")));
}

/*
 * Tells whether it gave a finding. A little more work, all of it done, leaves nothing to act on,
 * and a finished epic is a matter for its retrospective. The table still shows both.
 */
static bool report(struct planning *planning, const struct growth *growth)
{
    struct arena *arena = planning->arena;
    const char *name = growth->first->plan;
    const int64_t added = (int64_t)growth->added.count;
    const int64_t done = (int64_t)tasks_where(arena, &growth->added, task_is_done).count;
    const char *share = phrase_percent(arena, (double)added / (double)larger(growth->planned, 1));

    if ((!growth->has_crept && done == added) ||
        (!planning->analysis->focus && growth->first->is_whole && growth->is_finished))
        return false;
    struct finding *finding = planning_add_finding(planning, "scope-added", name, &growth->added);

    finding->severity = growth->has_crept ? SEVERITY_WARNING : SEVERITY_INFO;
    finding->title =
        arena_printf(arena, "%s gained %s after work on it had begun",
                     phrase_capitalised(arena, name), count_tasks(arena, growth, added));
    finding->summary = arena_printf(
        arena, "It began with %s. Later commits added %s; %s %s done.",
        count_tasks(arena, growth, growth->planned), tasks_names(arena, &growth->added),
        phrase_of(arena, done, added), done == 1 || added == 1 ? "is" : "are");
    finding->cost = arena_printf(arena, "That is %s on top of the plan.", share);
    finding->cause = "Either the plan missed this work, or new wishes were let in on the way.";
    finding->fix = arena_printf(arena,
                                "Leave %s of room in the next plan, and put what is wished for "
                                "after its start into the plan after it.",
                                share);
    member_set_integer(finding->data, "planned", growth->planned);
    planning_cite(planning, finding, &growth->added, note_addition);
    return true;
}

static void show(const struct planning *planning, struct row *row, const struct growth *growth)
{
    const char *name = phrase_capitalised(row->arena, growth->first->plan);

    row_text(row, NULL, "Plan",
             analysis_name(planning->analysis, growth->first->place.project, name));
    row_count(row, NULL, "At the start", growth->planned);
    row_count(row, NULL, "Added", (int64_t)growth->added.count);
    row_count(row, NULL, "Reworded", growth->reworded);
    row_count(row, NULL, "Dropped", growth->dropped);
    row_figure(row, "Written anew",
               growth->regenerations ? phrase_times(row->arena, growth->regenerations) : NULL);
    row_text(row, NULL, "Additions",
             growth->added.count ? tasks_names(row->arena, &growth->added) : NULL);
}

static void tell(struct planning *planning, const struct growth *growths, size_t count)
{
    struct arena *arena = planning->arena;
    struct dataset *table = dataset_new(arena, NULL);
    json_t *metrics = member_add_object(planning->metrics, "scope");
    struct prose gains = { arena };
    struct growth all = { 0 };

    dataset_show(table, planning->section, "Plans that changed after work had begun");
    for (size_t i = 0, told = 0; i < count; i++) {
        const struct growth *growth = &growths[i];
        const int64_t added = (int64_t)growth->added.count;

        if (added + growth->reworded + growth->dropped + growth->regenerations > 0)
            show(planning, dataset_add_row(table), growth);
        if (added > 0)
            prose_add(&gains, "%s to %s", count_tasks(arena, growth, added), growth->first->plan);
        told += told < MOST_FINDINGS && report(planning, growth);
        all.added.count += growth->added.count;
        all.reworded += growth->reworded;
        all.dropped += growth->dropped;
        all.regenerations += growth->regenerations;
    }
    if (all.added.count > 0)
        prose_add(&planning->conclusions, "After work had begun, commits added %s.",
                  phrase_list(arena, &gains.parts, PLANNING_MOST_NAMED));
    else if (all.regenerations > 0)
        prose_add(&planning->conclusions,
                  "Nothing was added since the plans were last written anew.");
    else
        prose_add(&planning->conclusions, "No commit added to the plan after work had begun.");
    member_set_integer(metrics, "added", (int64_t)all.added.count);
    member_set_integer(metrics, "reworded", all.reworded);
    member_set_integer(metrics, "dropped", all.dropped);
    member_set_integer(metrics, "regenerated", all.regenerations);
}

/* Whether it is spoken of, and git has something to say of it. */
static bool can_be_judged(const struct planned_tasks *plan)
{
    bool is_in_focus = false;
    bool has_history = false;
    bool is_left = false;

    for (size_t i = 0; i < plan->count; i++) {
        is_in_focus = is_in_focus || plan->items[i]->is_in_focus;
        has_history = has_history || plan->items[i]->has_history;
        is_left = is_left || !plan->items[i]->is_gone;
    }
    return is_in_focus && has_history && is_left;
}

void planning_judge_scope(struct planning *planning)
{
    const struct task_groups plans = tasks_group(planning->arena, &planning->tasks, task_plan_key);
    ARRAY(struct growth) growths = { 0 };

    for (size_t i = 0; i < plans.count; i++) {
        if (can_be_judged(plans.items[i]))
            *ARRAY_PUSH(planning->arena, &growths) = growth_of(planning->analysis, plans.items[i]);
    }
    ARRAY_SORT(&growths, most_grown_first);
    if (growths.count > 0) {
        tell(planning, growths.items, growths.count);
        return;
    }
    member_set_text(planning->metrics, "scope", NULL);
    prose_add(&planning->unknowns,
              "Scope added on the way: that takes two or more committed versions of a task list, a "
              "sprint status or a feature file.");
}
