/* How the plan of an epic or a checklist changed once work on it had begun. */
#include "analyze/planning/planning.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    MOST_FINDINGS = 5,
    CREEP_PERCENT = 25,
    FEWEST_CREEPING_STORIES = 2,
    FEWEST_CREEPING_ITEMS = 10
};

/* Of the latest plan: one that a commit mostly replaced is another plan. */
struct growth {
    const struct task_group *group;
    int64_t planned; /* when work began */
    struct planned_tasks added;
    int64_t reworded;
    int64_t dropped;
    int64_t regenerations;
};

struct growths {
    struct growth *items;
    size_t count;
    size_t capacity;
};

/* A task that a commit added or removed. */
struct edit {
    int64_t time_ms;
    struct planned_task *task;
    bool is_addition;
    bool is_paired;
    struct edit *next_alike;
};

struct edits {
    struct edit *items;
    size_t count;
    size_t capacity;
};

/* What a removed and an added task may share that shows them to be one, the surest first. */
enum likeness {
    SAME_TITLE,
    SAME_LABEL,
    SAME_HEADING,
    LIKENESS_COUNT
};

static int in_time_order(const void *a, const void *b)
{
    const struct edit *left = a;
    const struct edit *right = b;
    int order = compare_integers(left->time_ms, right->time_ms);

    if (order == 0)
        order = compare_integers(left->task->place.line, right->task->place.line);
    return order ? order : text_compare(left->task->place.id, right->task->place.id);
}

/* The "4-1" of "4-1-cart", which a story keeps when it is renamed. Else the id. */
static const char *story_number(struct arena *arena, const char *id)
{
    const size_t epic = strspn(id, "0123456789");

    if (epic == 0 || (id[epic] != '-' && id[epic] != '.') || !is_digit(id[epic + 1]))
        return id;
    const char *story = id + epic + 1;

    return arena_printf(arena, "%.*s-%.*s", (int)epic, id, (int)strcspn(story, "-_ "), story);
}

static const char *likeness_key(struct arena *arena, const struct planned_task *task,
                                enum likeness likeness)
{
    if (likeness == SAME_TITLE)
        return task->title;
    if (likeness == SAME_LABEL)
        return task->kind == TASK_ITEM ? task->label : story_number(arena, task->place.id);
    return task->kind == TASK_ITEM ? text_or(task->heading, "") : NULL;
}

/* Gives the number of pairs that it made among the edits of one commit. */
static int64_t pair_up(struct arena *arena, struct edits commit, enum likeness likeness)
{
    struct map removed = { 0 };
    int64_t pairs = 0;

    for (size_t i = 0; i < commit.count; i++) {
        struct edit *edit = &commit.items[i];
        const char *key = likeness_key(arena, edit->task, likeness);

        if (key && !edit->is_addition && !edit->is_paired) {
            edit->next_alike = map_get(&removed, key);
            map_put(arena, &removed, key, edit);
        }
    }
    for (size_t i = 0; i < commit.count; i++) {
        struct edit *edit = &commit.items[i];
        const char *key = likeness_key(arena, edit->task, likeness);
        struct edit *old = key && edit->is_addition ? map_get(&removed, key) : NULL;

        if (!old || old->is_paired || edit->is_paired)
            continue;
        old->is_paired = edit->is_paired = true;
        if (old->next_alike)
            map_put(arena, &removed, key, old->next_alike);
        pairs++;
    }
    return pairs;
}

static void count_commit(struct arena *arena, struct growth *growth, struct edits commit)
{
    for (enum likeness likeness = SAME_TITLE; likeness < LIKENESS_COUNT; likeness++)
        growth->reworded += pair_up(arena, commit, likeness);
    for (size_t i = 0; i < commit.count; i++) {
        const struct edit *edit = &commit.items[i];

        if (!edit->is_paired && edit->is_addition)
            *ARRAY_PUSH(arena, &growth->added) = edit->task;
        growth->dropped += !edit->is_paired && !edit->is_addition;
    }
}

static struct edits edits_of(struct arena *arena, const struct planned_tasks *tasks)
{
    struct edits edits = { 0 };

    for (size_t i = 0; i < tasks->count; i++) {
        struct planned_task *task = tasks->items[i];

        if (is_known(task->added_ms))
            *ARRAY_PUSH(arena, &edits) = (struct edit){ task->added_ms, task, true };
        if (is_known(task->removed_ms))
            *ARRAY_PUSH(arena, &edits) = (struct edit){ task->removed_ms, task, false };
    }
    ARRAY_SORT(&edits, in_time_order);
    return edits;
}

static struct edits commit_at(const struct edits *edits, size_t first)
{
    struct edits commit = { &edits->items[first] };

    while (first + commit.count < edits->count &&
           commit.items[commit.count].time_ms == commit.items[0].time_ms)
        commit.count++;
    return commit;
}

static int64_t count_additions(struct edits commit)
{
    int64_t additions = 0;

    for (size_t i = 0; i < commit.count; i++)
        additions += commit.items[i].is_addition;
    return additions;
}

static int64_t count_first_version(const struct planned_tasks *tasks)
{
    int64_t count = 0;

    for (size_t i = 0; i < tasks->count; i++) {
        const struct planned_task *task = tasks->items[i];

        count += !is_known(task->added_ms) && (!task->is_gone || is_known(task->removed_ms));
    }
    return count;
}

/* When the latest plan was written, or UNKNOWN if it is the first. */
static int64_t find_latest_plan(struct growth *growth, const struct edits *edits)
{
    int64_t size = count_first_version(&growth->group->tasks);
    int64_t written_ms = UNKNOWN;

    for (size_t i = 0; i < edits->count;) {
        const struct edits commit = commit_at(edits, i);
        const int64_t additions = count_additions(commit);
        const int64_t removals = (int64_t)commit.count - additions;
        const bool is_replaced = additions > 0 && removals > 1 && removals * 2 > size;

        if (size == 0 || is_replaced)
            written_ms = commit.items[0].time_ms;
        growth->regenerations += is_replaced;
        size += additions - removals;
        i += commit.count;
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

        if (!is_known(task->begun_ms) || task->begun_ms < written_ms)
            continue;
        start_ms = smaller_known(start_ms, task->begun_ms + (task->ended_ms != task->begun_ms));
    }
    return start_ms;
}

/* Changes outside the period move the plan, and are not counted. */
static struct growth growth_of(const struct analysis *analysis, const struct task_group *group)
{
    const struct edits edits = edits_of(analysis->arena, &group->tasks);
    struct growth growth = { group, count_first_version(&group->tasks) };
    const int64_t written_ms = find_latest_plan(&growth, &edits);
    const int64_t start_ms = find_start(&group->tasks, written_ms);

    for (size_t i = 0; i < edits.count;) {
        const struct edits commit = commit_at(&edits, i);
        const int64_t time_ms = commit.items[0].time_ms;

        if (!is_known(start_ms) || time_ms < start_ms || time_ms <= written_ms)
            growth.planned += 2 * count_additions(commit) - (int64_t)commit.count;
        else if (analysis->focus || analysis_covers(analysis, time_ms))
            count_commit(analysis->arena, &growth, commit);
        i += commit.count;
    }
    return growth;
}

static bool is_epic(const struct growth *growth)
{
    return growth->group->tasks.items[0]->kind == TASK_WHOLE;
}

/* A story's own checklist takes up the follow-ups of its review as a matter of course. */
static bool has_crept(const struct growth *growth)
{
    const int64_t net = (int64_t)growth->added.count - growth->dropped;

    if (!is_epic(growth) && growth->group->tasks.items[0]->parent)
        return false;
    return net >= (is_epic(growth) ? FEWEST_CREEPING_STORIES : FEWEST_CREEPING_ITEMS) &&
           net * 100 >= growth->planned * CREEP_PERCENT;
}

static int most_grown_first(const void *a, const void *b)
{
    const struct growth *left = a;
    const struct growth *right = b;
    int order = has_crept(right) - has_crept(left);

    if (order == 0)
        order = compare_integers((int64_t)right->added.count, (int64_t)left->added.count);
    if (order == 0)
        order = text_compare_naturally(left->group->name, right->group->name);
    return order ? order : text_compare(left->group->project, right->group->project);
}

static const char *count_added(struct arena *arena, const struct growth *growth)
{
    return phrase_count(arena, (int64_t)growth->added.count, is_epic(growth) ? "story" : "task");
}

static void cite_additions(const struct planning *planning, struct finding *finding,
                           const struct planned_tasks *added)
{
    struct arena *arena = planning->arena;

    for (size_t i = 0; i < added->count && i < PLANNING_MOST_EVIDENCE; i++) {
        const struct planned_task *task = added->items[i];
        const char *note =
            arena_printf(arena, "added on %s", timestamp_date(arena, task->added_ms, ZONE_UTC));

        if (task->added_in)
            note = arena_printf(arena, "%s in commit %s", note, phrase_hash(arena, task->added_in));
        planning_cite(planning, finding, task, note);
    }
}

static int64_t count_done(const struct planned_tasks *tasks)
{
    int64_t done = 0;

    for (size_t i = 0; i < tasks->count; i++)
        done += tasks->items[i]->progress == PROGRESS_DONE;
    return done;
}

static bool is_finished(const struct planned_tasks *tasks)
{
    for (size_t i = 0; i < tasks->count; i++) {
        const struct planned_task *task = tasks->items[i];

        if (!task->is_gone && task->progress != PROGRESS_DONE &&
            task->progress != PROGRESS_SKIPPED && task->progress != PROGRESS_STOPPED)
            return false;
    }
    return true;
}

/*
 * A little more work, all of it done, leaves nothing to act on, and a finished epic is a matter for
 * its retrospective. The table still shows both.
 */
static bool is_worth_telling(const struct analysis *analysis, const struct growth *growth)
{
    if (!analysis->focus && is_epic(growth) && is_finished(&growth->group->tasks))
        return false;
    return has_crept(growth) || count_done(&growth->added) < (int64_t)growth->added.count;
}

static const char *describe_progress(struct arena *arena, const struct planned_tasks *added)
{
    const int64_t done = count_done(added);

    if (added->count == 1)
        return done ? "it is done" : "it is not done";
    if (done == (int64_t)added->count)
        return done == 2 ? "both are done" : "all are done";
    if (done == 0)
        return "none is done";
    return arena_printf(arena, "%s %s done", phrase_of(arena, done, (int64_t)added->count),
                        done == 1 ? "is" : "are");
}

static void report(struct planning *planning, const struct growth *growth)
{
    struct arena *arena = planning->arena;
    const struct planned_tasks *added = &growth->added;
    const char *name = growth->group->name;
    struct finding *finding = planning_add_finding(planning, "scope-added", name, added);

    finding->severity = has_crept(growth) ? SEVERITY_WARNING : SEVERITY_INFO;
    finding->title = arena_printf(arena, "%s gained %s after work on it had begun",
                                  phrase_capitalised(arena, name), count_added(arena, growth));
    finding->summary =
        arena_printf(arena, "It began with %s. Later commits added %s; %s.",
                     phrase_count(arena, growth->planned, is_epic(growth) ? "story" : "task"),
                     planning_names(planning, added), describe_progress(arena, added));
    const char *share =
        phrase_percent(arena, (double)added->count / (double)larger(growth->planned, 1));

    finding->cost = arena_printf(arena, "That is %s on top of the plan.", share);
    finding->cause = "Either the plan missed this work, or new wishes were let in on the way.";
    finding->fix = arena_printf(arena,
                                "Leave %s of room in the next plan, and put what is wished for "
                                "after its start into the plan after it.",
                                share);
    member_set_integer(finding->data, "planned", growth->planned);
    cite_additions(planning, finding, added);
}

static const char *name_plan(const struct planning *planning, const struct growth *growth)
{
    return analysis_name(planning->analysis, growth->group->project,
                         phrase_capitalised(planning->arena, growth->group->name));
}

static void show(const struct planning *planning, struct row *row, const struct growth *growth)
{
    row_text(row, NULL, "Plan", name_plan(planning, growth));
    row_count(row, NULL, "At the start", growth->planned);
    row_count(row, NULL, "Added", (int64_t)growth->added.count);
    row_count(row, NULL, "Reworded", growth->reworded);
    row_count(row, NULL, "Dropped", growth->dropped);
    row_figure(row, "Written anew",
               growth->regenerations ? phrase_times(planning->arena, growth->regenerations) : NULL);
    row_text(row, NULL, "Additions",
             growth->added.count ? planning_names(planning, &growth->added) : NULL);
}

/* For several plans: one alone is told in a sentence. */
static void chart_growth(struct planning *planning, const struct growths *growths)
{
    struct arena *arena = planning->arena;

    if (growths->count < 2 || growths->items[1].added.count == 0)
        return;
    struct chart *chart = section_add_chart(arena, planning->section, CHART_BARS,
                                            "Tasks planned, and added after work had begun");
    struct chart_series *planned =
        chart_add_series(arena, chart, "At the start", MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *added =
        chart_add_series(arena, chart, "Added", MARK_COLUMNS, TONE_WARNING);

    chart->description = "A bar for each plan that grew; the table below has its numbers.";
    for (size_t i = 0;
         i < growths->count && i < PLANNING_MOST_BARS && growths->items[i].added.count; i++) {
        const struct growth *growth = &growths->items[i];
        const double x = chart_add_bar(
            arena, chart, name_plan(planning, growth),
            arena_printf(arena, "%" PRId64 " + %zu", growth->planned, growth->added.count));

        chart_add_point(arena, planned, x, (double)growth->planned);
        chart_add_point(arena, added, x, (double)growth->added.count);
    }
}

static void conclude(struct planning *planning, const struct growths *growths, json_t *metrics)
{
    struct arena *arena = planning->arena;
    struct strings gains = { 0 };
    struct growth all = { 0 };
    int64_t added = 0;

    for (size_t i = 0; i < growths->count; i++) {
        const struct growth *growth = &growths->items[i];

        added += (int64_t)growth->added.count;
        all.reworded += growth->reworded;
        all.dropped += growth->dropped;
        all.regenerations += growth->regenerations;
        if (growth->added.count > 0)
            strings_add(
                arena, &gains,
                arena_printf(arena, "%s to %s", count_added(arena, growth), growth->group->name));
    }
    if (added > 0)
        planning_conclude(planning, "After work had begun, commits added %s.",
                          phrase_list(arena, &gains, PLANNING_MOST_NAMED));
    else if (all.regenerations > 0)
        planning_conclude(planning, "Nothing was added since the plans were last written anew.");
    else
        planning_conclude(planning, "No commit added to the plan after work had begun.");
    member_set_integer(metrics, "added", added);
    member_set_integer(metrics, "reworded", all.reworded);
    member_set_integer(metrics, "dropped", all.dropped);
    member_set_integer(metrics, "regenerated", all.regenerations);
}

/* Whether it is spoken of, and git has something to say of it. */
static bool can_be_judged(const struct task_group *group)
{
    bool is_in_focus = false;
    bool has_history = false;
    bool is_left = false;

    for (size_t i = 0; i < group->tasks.count; i++) {
        const struct planned_task *task = group->tasks.items[i];

        is_in_focus = is_in_focus || task->is_in_focus;
        has_history = has_history || task->has_history;
        is_left = is_left || !task->is_gone;
    }
    return is_in_focus && has_history && is_left;
}

void planning_judge_scope(struct planning *planning)
{
    struct arena *arena = planning->arena;
    const struct task_groups groups = tasks_group(arena, &planning->tasks);
    struct dataset *dataset = dataset_new(arena, NULL);
    struct growths changed = { 0 };
    bool is_recorded = false;

    for (size_t i = 0; i < groups.count; i++) {
        if (!can_be_judged(groups.items[i]))
            continue;
        const struct growth growth = growth_of(planning->analysis, groups.items[i]);

        is_recorded = true;
        if (growth.added.count > 0 || growth.reworded + growth.dropped + growth.regenerations > 0)
            *ARRAY_PUSH(arena, &changed) = growth;
    }
    if (!is_recorded) {
        member_set_text(planning->metrics, "scope", NULL);
        strings_add(arena, &planning->unknowns,
                    "Scope added on the way: that takes two or more committed versions of a task "
                    "list, a sprint status or a feature file.");
        return;
    }
    ARRAY_SORT(&changed, most_grown_first);
    conclude(planning, &changed, member_add_object(planning->metrics, "scope"));
    chart_growth(planning, &changed);
    dataset_show(dataset, planning->section, "Plans that changed after work had begun");
    for (size_t i = 0, told = 0; i < changed.count; i++) {
        show(planning, dataset_add_row(dataset), &changed.items[i]);
        if (is_worth_telling(planning->analysis, &changed.items[i]) && told++ < MOST_FINDINGS)
            report(planning, &changed.items[i]);
    }
}
