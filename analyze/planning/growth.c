#include "analyze/planning/growth.h"

#include "base/text.h"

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

struct growth growth_of(const struct analysis *analysis, const struct task_group *group)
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
