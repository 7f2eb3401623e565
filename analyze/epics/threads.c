/* Joining threads and runs, with their tokens and cost. One thread can serve several stories. */
#include "analyze/endings/endings.h"
#include "analyze/epics/joins.h"

enum {
    MOST_GENERATIONS = 16 /* bad data can make a thread its own ancestor */
};

/* From this time on, a thread works on this story, or on none. */
struct stint {
    int64_t time_ms; /* first, for searching */
    struct story *story;
};

struct stints {
    struct stint *items; /* oldest first */
    size_t count;
    size_t capacity;
};

/* A thread, and what it worked on when. */
struct worker {
    struct place place;
    struct worker *parent;
    const char *branch;
    struct stints assigned;              /* by its runs and attempts */
    struct stints worked;                /* by its requests so far */
    ARRAY(const struct story *) stories; /* that it is joined to */
};

static void add_stint(struct arena *arena, struct stints *stints, struct stint stint)
{
    if (stints->count == 0 || stints->items[stints->count - 1].story != stint.story)
        *ARRAY_PUSH(arena, stints) = stint;
}

/* What came before the first stint belongs to it. There must be one. */
static struct story *story_at(const struct stints *stints, int64_t time_ms)
{
    const size_t begun = ARRAY_COUNT_UP_TO(stints, time_ms);

    return stints->items[begun > 0 ? begun - 1 : 0].story;
}

/* What a thread is known to work on at that time, else what the one that started it does. */
static struct story *find_story(struct story_index *index, const struct worker *worker,
                                int64_t time_ms)
{
    for (int depth = 0; worker && depth < MOST_GENERATIONS; depth++, worker = worker->parent) {
        if (worker->worked.count > 0)
            return story_at(&worker->worked, time_ms);
        if (worker->assigned.count > 0)
            return story_at(&worker->assigned, time_ms);
        struct story *story = index_find_branch(index, worker->branch);

        if (story)
            return story;
    }
    return NULL;
}

/* A subagent stays with what its parent was at when it began, though the parent may move on. */
static struct story *find_requester(struct story_index *index, const struct worker *worker,
                                    const char *branch, int64_t time_ms)
{
    if (worker->assigned.count > 0)
        return story_at(&worker->assigned, time_ms);
    struct story *story = index_find_branch(index, text_or(branch, worker->branch));
    const int64_t began_ms = worker->worked.count > 0 ? worker->worked.items[0].time_ms : time_ms;

    return story ? story : find_story(index, worker->parent, began_ms);
}

/* NULL without an id. */
static struct worker *worker_of(struct story_index *index, const char *id)
{
    struct arena *arena = index->arena;
    struct worker *worker = id ? map_get(&index->workers_by_id, id) : NULL;

    if (id && !worker) {
        worker = arena_alloc(arena, sizeof *worker);
        worker->place = (struct place){ .id = arena_strdup(arena, id), .clock = CLOCK_NONE };
        map_put(arena, &index->workers_by_id, worker->place.id, worker);
        *ARRAY_PUSH(arena, &index->workers) = worker;
    }
    return worker;
}

/* A thread counts once in all, once for each of its epics, and once for each of its stories. */
static void join_worker(struct story_index *index, struct worker *worker, struct story *story)
{
    bool is_new_to_epic = true;

    for (size_t i = worker->stories.count; i-- > 0;) {
        if (worker->stories.items[i] == story)
            return;
        is_new_to_epic = is_new_to_epic && worker->stories.items[i]->epic != story->epic;
    }
    if (worker->stories.count == 0) {
        index_count(index, JOINED_THREAD, story, &worker->place);
    } else {
        story->joined.of[JOINED_THREAD]++;
        story->epic->joined.of[JOINED_THREAD] += is_new_to_epic;
    }
    *ARRAY_PUSH(index->arena, &worker->stories) = story;
    strings_add(index->arena, &story->epic->joined_ids, worker->place.id);
}

static void note_thread(struct story_index *index, const struct row_to_join *thread)
{
    struct worker *worker = worker_of(index, thread->place.id);

    worker->place.time_ms = thread->place.time_ms;
    worker->place.clock = thread->place.clock;
    worker->parent = worker_of(index, thread->parent);
    worker->branch = arena_strdup(index->arena, thread->branch);
}

static struct story *find_assigned(struct story_index *index, const struct row_to_join *work)
{
    struct story *story = map_get(&index->by_attempt, text_or(work->attempt, ""));

    return story ? story : index_find_task(index, work->task);
}

static struct story *find_runner(struct story_index *index, const struct row_to_join *run)
{
    struct story *story = find_assigned(index, run);

    return story ? story : find_story(index, worker_of(index, run->thread), run->place.time_ms);
}

static void join_assignment(struct story_index *index, const struct row_to_join *work)
{
    struct worker *worker = worker_of(index, work->thread);
    struct story *story = find_assigned(index, work);

    if (story) {
        add_stint(index->arena, &worker->assigned, (struct stint){ work->place.time_ms, story });
        join_worker(index, worker, story);
    }
}

static void charge(struct story *story, const struct row_to_join *spent)
{
    if (is_known(spent->tokens)) {
        story->tokens = spent->tokens + (story->has_spent_tokens ? story->tokens : 0);
        story->has_spent_tokens = true;
    }
    story->cost_usd = dollars_sum(story->cost_usd, spent->cost_usd);
    story->is_cost_lower_bound = story->is_cost_lower_bound || spent->unpriced_tokens > 0;
}

static void join_request(struct story_index *index, const struct row_to_join *request)
{
    const int64_t time_ms = request->place.time_ms;
    struct worker *worker = worker_of(index, request->thread);
    const bool is_assigned = worker && worker->assigned.count > 0;
    struct story *story = is_assigned ? NULL : index_find_commit(index, request->commit);

    if (!story)
        story = worker ? find_requester(index, worker, request->branch, time_ms)
                       : index_find_branch(index, request->branch);
    if (worker)
        add_stint(index->arena, &worker->worked, (struct stint){ time_ms, story });
    if (!story)
        return;
    if (worker)
        join_worker(index, worker, story);
    story->compactions = known_or(story->compactions, 0);
    charge(story, request);
}

static void join_compaction(struct story_index *index, const struct row_to_join *compaction)
{
    struct story *story =
        find_story(index, worker_of(index, compaction->thread), compaction->place.time_ms);

    if (story)
        story->compactions = sum_known(story->compactions, 1);
}

static void join_run(struct story_index *index, const struct row_to_join *run)
{
    index_count(index, JOINED_RUN, find_runner(index, run), &run->place);
}

static void charge_run(struct story_index *index, const struct row_to_join *run)
{
    struct story *story = find_runner(index, run);

    if (story)
        charge(story, run);
}

#define READ_SPEND READ(tokens), READ(unpriced_tokens), READ(cost_usd)

const struct join_step thread_steps[] = {
    { note_thread, "thread WHERE " OF_PROJECT, { READ(place), READ(parent), READ(branch) } },
    { join_assignment,
      "thread_assignment WHERE " OF_PROJECT " ORDER BY time_ms, task",
      { READ_TIME, READ(thread), READ(attempt), READ(task) } },
    { join_request,
      "spending LEFT JOIN request_commit ON request = id WHERE kind = 'request' AND " OF_PROJECT
      " ORDER BY time_ms, seq, id",
      { READ_TIME, READ(thread), READ(branch), READ_AS(commit, "commit_id"), READ_SPEND } },
    { join_compaction, "compaction WHERE " OF_PROJECT, { READ_TIME, READ(thread) } },
    { join_run, "run WHERE " OF_PROJECT, { READ(place), READ(thread), READ(attempt), READ(task) } },
    { charge_run,
      "spending WHERE kind = 'run' AND " OF_PROJECT " ORDER BY time_ms, id",
      { READ_TIME, READ(thread), READ(attempt), READ(task), READ_SPEND } },
    { 0 },
};

void index_join_other_threads(struct story_index *index)
{
    for (size_t i = 0; i < index->workers.count; i++) {
        struct worker *worker = index->workers.items[i];
        struct story *story = find_story(index, worker, worker->place.time_ms);

        if (story)
            join_worker(index, worker, story);
        else if (worker->stories.count == 0)
            index_count(index, JOINED_THREAD, NULL, &worker->place);
    }
}
