/* How the plan of an epic or a checklist changed once work on it had begun. */
#include "analyze/planning/planning.h"
#include "analyze/policy/story_names.h"
#include "analyze/stats/stats.h"
#include "base/repo.h"

#define RECENT_MS (30 * DAY_MS)

enum {
    TELLING_LETTERS = 40,
    CREEP_PERCENT = 25,
    FEWEST_CREEPING_STORIES = 2,
    FEWEST_CREEPING_ITEMS = 10,
    FEWEST_CROWDING = 5
};

/* Of the latest plan: one that a commit mostly replaced is another plan. */
struct growth {
    const struct planned_task *first; /* of its tasks, which tells whose plan it is */
    int64_t planned;                  /* when work began */
    struct planned_tasks added;
    struct planned_tasks follow_ups; /* of reviews, which are not among the added */
    struct planned_tasks waiting;    /* the others that have not begun */
    int64_t latest_ms;               /* when a task was last added, begun or ended */
    int64_t reworded;
    int64_t dropped;
    int64_t regenerations;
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
    struct map stories; /* by their numbers */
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

static bool is_follow_up(struct arena *arena, const struct planned_task *task)
{
    static const char *const of_story[] = { "-td-", "tech-debt", "review-fix", "review-follow",
                                            NULL };
    static const char *const of_item[] = { "review]", "review follow", "review finding", NULL };
    const char *words = task->is_whole ? arena_printf(arena, "-%s", task->place.id)
                                       : arena_printf(arena, "%s %s", text_or(task->heading, ""),
                                                      text_or(task->title, ""));

    return text_holds_any(text_lower(arena, words), task->is_whole ? of_story : of_item);
}

/* As 10-7a and 10-7-1 are of 10-7. */
static bool is_split_off(struct arena *arena, const struct history *history,
                         const struct planned_task *task)
{
    char *whole = arena_strdup(arena, story_number(arena, task->place.id));
    size_t length = strlen(whole);

    while (length > 0 && is_digit(whole[length - 1]))
        length--;
    whole[length - (length > 0)] = '\0';
    return task->is_whole && map_get(&history->stories, whole);
}

/* The file before the commit that added the item, or "". Its bullets may have become boxes. */
static const char *text_before(const struct analysis *analysis, const struct planned_task *item)
{
    const struct repo *repo = analysis_repo(analysis, item->place.project);

    if (!repo || !item->is_item || item->parent || !item->added_in || !item->added_to)
        return "";
    git_commit *parent = repo_look_up(repo, arena_printf(analysis->arena, "%s^", item->added_in));
    const git_oid id = parent ? repo_file_in(parent, item->added_to) : (git_oid){ 0 };
    git_blob *blob = repo_blob(repo->git, &id);
    const char *text = blob ? arena_strndup(analysis->arena, git_blob_rawcontent(blob),
                                            (size_t)git_blob_rawsize(blob))
                            : "";

    git_blob_free(blob);
    git_commit_free(parent);
    return text;
}

/* Its first letters and digits, which emphasis does not change. */
static const char *letters_of(struct arena *arena, const char *text, size_t most)
{
    struct buf letters = { 0 };

    for (; *text && letters.length < most; text++) {
        if (is_digit(*text) || is_letter(*text) || (unsigned char)*text >= 0xC3)
            buf_putc(&letters, *text);
    }
    return buf_finish(&letters, arena);
}

static void count_edit(const struct analysis *analysis, const struct history *history,
                       struct growth *growth, const struct edit *edit)
{
    struct arena *arena = analysis->arena;
    struct edit rest = *edit;

    for (enum likeness likeness = SAME_TITLE; likeness < LIKENESS_COUNT; likeness++)
        rest = (struct edit){ .added = unpaired(arena, &rest.added, &rest.removed, likeness),
                              .removed = unpaired(arena, &rest.removed, &rest.added, likeness) };
    growth->reworded += (int64_t)(edit->added.count - rest.added.count);
    growth->dropped += (int64_t)rest.removed.count;
    if (rest.added.count == 0)
        return;
    const char *before = letters_of(arena, text_before(analysis, rest.added.items[0]), SIZE_MAX);

    for (size_t i = 0; i < rest.added.count; i++) {
        struct planned_task *task = rest.added.items[i];
        const char *title = letters_of(arena, text_or(task->title, ""), TELLING_LETTERS);

        if (is_follow_up(arena, task))
            *ARRAY_PUSH(arena, &growth->follow_ups) = task;
        else if (is_split_off(arena, history, task) || (*title && strstr(before, title)))
            growth->reworded++;
        else
            *ARRAY_PUSH(arena, &growth->added) = task;
    }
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

static bool is_open(const struct planned_task *task)
{
    return !task->is_gone && task->progress == PROGRESS_OPEN;
}

/* Changes outside the period move the plan, and are not counted. */
static struct growth growth_of(const struct analysis *analysis, const struct planned_tasks *tasks)
{
    struct history history = { 0 };
    struct growth growth = { tasks->items[0] };

    for (size_t i = 0; i < tasks->count; i++) {
        struct planned_task *task = tasks->items[i];

        history.first_size +=
            !is_known(task->added_ms) && (!task->is_gone || is_known(task->removed_ms));
        note_edit(analysis->arena, &history, task, true);
        note_edit(analysis->arena, &history, task, false);
        map_add(analysis->arena, &history.stories, story_number(analysis->arena, task->place.id));
        growth.latest_ms = larger(growth.latest_ms,
                                  larger(task->added_ms, larger(task->begun_ms, task->ended_ms)));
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
            count_edit(analysis, &history, &growth, edit);
    }
    for (size_t i = 0; i < tasks->count; i++) {
        struct planned_task *task = tasks->items[i];

        if (is_open(task) && status_is_only_planned(task->status) &&
            !is_follow_up(analysis->arena, task))
            *ARRAY_PUSH(analysis->arena, &growth.waiting) = task;
    }
    return growth;
}

static int most_grown_first(const void *a, const void *b)
{
    const struct growth *left = a;
    const struct growth *right = b;
    int order = compare_integers((int64_t)right->added.count, (int64_t)left->added.count);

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

static void report_follow_ups(struct planning *planning, const struct growth *growth)
{
    struct arena *arena = planning->arena;
    const char *name = growth->first->plan;
    struct finding *finding =
        planning_add_finding(planning, "scope-added", name, &growth->follow_ups);

    finding->severity = SEVERITY_WARNING;
    finding->title = arena_printf(
        arena,
        "Since work began, %s has gained %s of debt and review follow-up, while %s of its other "
        "stories %s not begun",
        name, count_tasks(arena, growth, finding->cases),
        phrase_number(arena, (int64_t)growth->waiting.count),
        growth->waiting.count == 1 ? "has" : "have");
    finding->summary = arena_printf(arena, "It began with %s. Still waiting: %s.",
                                    count_tasks(arena, growth, growth->planned),
                                    tasks_names(arena, &growth->waiting));
    finding->fix = arena_printf(arena,
                                "Fix small review findings within their story, and put the others "
                                "in a backlog outside the epic. Then start or drop %s.",
                                task_name(arena, growth->waiting.items[0]));
    member_set_integer(finding->data, "planned", growth->planned);
    planning_cite(planning, finding, &growth->follow_ups, note_addition);
}

/* What was added and is done leaves nothing to act on, and is a matter for the retrospective. */
static void report_additions(struct planning *planning, const struct growth *growth)
{
    struct arena *arena = planning->arena;
    const char *name = growth->first->plan;
    const struct planned_tasks open = tasks_where(arena, &growth->added, is_open);
    const struct planned_tasks *told = planning->analysis->focus ? &growth->added : &open;
    const int64_t net = smaller_known((int64_t)told->count,
                                      larger((int64_t)growth->added.count - growth->dropped, 0));
    const bool has_crept =
        net * 100 >= growth->planned * CREEP_PERCENT &&
        net >= (growth->first->is_whole ? FEWEST_CREEPING_STORIES : FEWEST_CREEPING_ITEMS);

    if (open.count == 0 && !has_crept)
        return;
    struct finding *finding = planning_add_finding(planning, "scope-added", name, &growth->added);

    finding->severity = has_crept ? SEVERITY_WARNING : SEVERITY_INFO;
    finding->is_slight = !has_crept;
    finding->title =
        arena_printf(arena, "%s gained %s after work on it had begun",
                     phrase_capitalised(arena, name), count_tasks(arena, growth, finding->cases));
    finding->summary =
        arena_printf(arena, "It began with %s. Later commits added %s. Still open: %zu.",
                     count_tasks(arena, growth, growth->planned),
                     tasks_names(arena, &growth->added), open.count);
    finding->fix =
        open.count == 0
            ? "Put what is wished for after a plan's start into the next plan."
            : arena_printf(arena, "Move to the next plan what this one can end without: %s.",
                           tasks_names(arena, &open));
    member_set_integer(finding->data, "planned", growth->planned);
    planning_cite(planning, finding, told, note_addition);
}

/* Of each project, the plan that grew most among those that are still worked on. */
static void report(struct planning *planning, const struct growth *growths, size_t count)
{
    struct arena *arena = planning->arena;
    struct map latest = { 0 };
    struct map told = { 0 };

    for (size_t i = 0; i < count; i++) {
        int64_t *latest_ms = map_counter(arena, &latest, task_project_key(arena, growths[i].first));

        *latest_ms = larger(*latest_ms, growths[i].latest_ms);
    }
    for (const struct growth *growth = growths; growth < growths + count; growth++) {
        const char *project = task_project_key(arena, growth->first);
        const int64_t follow_ups = (int64_t)growth->follow_ups.count;
        const size_t findings = planning->analysis->results->findings.count;

        if (growth->first->parent ||
            growth->latest_ms < *map_counter(arena, &latest, project) - RECENT_MS)
            continue;
        if (growth->first->is_whole && growth->waiting.count > 0 &&
            follow_ups >= larger(FEWEST_CROWDING, growth->planned))
            report_follow_ups(planning, growth);
        else if (!map_get(&told, project))
            report_additions(planning, growth);
        if (planning->analysis->results->findings.count > findings)
            map_add(arena, &told, project);
    }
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
    for (size_t i = 0; i < count; i++) {
        const struct growth *growth = &growths[i];
        const int64_t added = (int64_t)growth->added.count;

        if (added + growth->reworded + growth->dropped + growth->regenerations > 0)
            show(planning, dataset_add_row(table), growth);
        if (added > 0)
            prose_add(&gains, "%s to %s", count_tasks(arena, growth, added), growth->first->plan);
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
        report(planning, growths.items, growths.count);
        return;
    }
    member_set_text(planning->metrics, "scope", NULL);
    prose_add(&planning->unknowns,
              "Scope added on the way: that takes two or more committed versions of a task list, a "
              "sprint status or a feature file.");
}
