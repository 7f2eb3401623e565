/* Joining commits, revisions, checklists, test runs and reviews, and counting what is left over. */
#include "analyze/epics/joins.h"

#include <fnmatch.h>

#include "analyze/stats/stats.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    SHORTEST_HASH = 7
};

/* An epic's pull request is reviewed after its last story. */
#define AFTERMATH_MS DAY_MS

/* Commits are filed under the start of their hash, as other facts may abbreviate it. */
struct filed_commit {
    const char *hash;
    struct story *story;
    const struct filed_commit *next;
};

static const char *shorten_hash(struct arena *arena, const char *hash)
{
    return arena_strndup(arena, hash, strnlen(hash, SHORTEST_HASH));
}

static struct place keep_place(struct arena *arena, struct place place)
{
    place.project = arena_strdup(arena, place.project);
    place.id = arena_strdup(arena, place.id);
    place.file = arena_strdup(arena, place.file);
    return place;
}

struct story *index_find_commit(struct story_index *index, const char *hash)
{
    const struct filed_commit *filed =
        hash ? map_get(&index->by_commit, shorten_hash(&index->joins->row, hash)) : NULL;

    while (filed && !text_starts_with(filed->hash, hash) && !text_starts_with(hash, filed->hash))
        filed = filed->next;
    return filed ? filed->story : NULL;
}

static bool is_test_file(const char *path)
{
    static const char *const patterns[] = { "test_*.*",    "*[._-]test.*", "*[._-]tests.*",
                                            "*[._]spec.*", "*[a-z]Test.*", "*[a-z]Tests.*" };
    static const char *const folders[] = { "tests/", "test/", "__tests__/", "e2e/" };

    if (text_ends_with(path, ".md"))
        return false;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *at = strstr(path, folders[i]);

        if (at && (at == path || at[-1] == '/'))
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (fnmatch(patterns[i], path_base(path), 0) == 0)
            return true;
    }
    return false;
}

static void add_test_files(struct arena *arena, struct story *story, const json_t *files)
{
    if (files)
        story->test_files = known_or(story->test_files, 0);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *path = text_or(json_string_value(json_array_get(files, i)), "");

        if (is_test_file(path))
            story->test_files += map_add(arena, &story->test_paths, arena_strdup(arena, path));
    }
}

static void add_commit(struct story_index *index, const struct row_to_join *row,
                       const struct named_stories *named)
{
    struct arena *arena = index->joins->arena;
    const struct story_commit commit = { keep_place(arena, row->place),
                                         arena_strdup(arena, row->subject), row->is_merge,
                                         row->lines_changed };
    const char *key = shorten_hash(arena, commit.place.id);
    struct filed_commit *filed = arena_alloc(arena, sizeof *filed);
    json_t *files = row->files ? json_loads(row->files, 0, NULL) : NULL;
    struct map epics = { 0 };

    *filed =
        (struct filed_commit){ commit.place.id, named->items[0], map_get(&index->by_commit, key) };
    map_put(arena, &index->by_commit, key, filed);
    for (size_t i = 0; i < named->count; i++) {
        struct story *story = named->items[i];

        *ARRAY_PUSH(arena, &story->commits) = commit;
        strings_add(arena, &story->joined_ids, commit.place.id);
        add_test_files(arena, story, files);
        if (map_add(&index->joins->row, &epics, story->epic->place.id) && i > 0)
            story->epic->joined.of[JOINED_COMMIT]++;
    }
    json_decref(files);
}

static void join_commit(struct story_index *index, const struct row_to_join *commit)
{
    struct arena *row = &index->joins->row;
    struct story *story = index_find_task(index, commit->task);
    struct named_stories named = { 0 };

    if (!story)
        named = story_names_find(row, &index->names, commit->subject, NAME_IN_SUBJECT);
    if (!story && named.count == 0)
        story = index_find_branch(index, commit->branch);
    if (story)
        *ARRAY_PUSH(row, &named) = story;
    index_count(index, JOINED_COMMIT, named.count > 0 ? named.items[0] : NULL, &commit->place);
    if (named.count > 0)
        add_commit(index, commit, &named);
}

static void note_cut_history(struct story_index *index, const struct row_to_join *oldest)
{
    const struct epics *epics = index->joins->epics;

    for (size_t i = 0; i < epics->count; i++) {
        if (text_equal(epics->items[i]->place.project, oldest->place.project))
            epics->items[i]->commits_from_ms = known_or(oldest->place.time_ms, 0);
    }
}

/* Without a type, the id must tell an epic from a story. */
static void join_revision(struct story_index *index, const struct row_to_join *change)
{
    struct arena *arena = index->joins->arena;
    struct epic *epic = map_get(&index->epics, change->fact);
    struct story *story = map_get(&index->by_id, change->fact);
    const bool is_of_story = story && text_equal(text_or(change->fact_type, "task"), "task");
    const bool has_document = is_of_story && story->has_document;

    if (!is_of_story && !(epic && text_equal(text_or(change->fact_type, "epic"), "epic")))
        return;
    struct revisions *revisions = is_of_story ? &story->revisions : &epic->revisions;

    *ARRAY_PUSH(arena, revisions) = (struct revision){
        keep_place(arena, change->place),
        arena_strdup(arena, change->field),
        arena_strdup(arena, status_of_work(change->old, has_document)),
        arena_strdup(arena, status_of_work(change->new, has_document)),
        arena_strdup(arena, change->commit),
    };
}

static void join_action(struct story_index *index, const struct row_to_join *action)
{
    struct arena *arena = index->joins->arena;
    struct epic *epic = map_get(&index->epics, action->epic);

    if (epic)
        *ARRAY_PUSH(arena, &epic->actions) =
            (struct action){ keep_place(arena, action->place), arena_strdup(arena, action->title),
                             arena_strdup(arena, action->status) };
}

/* A story file's heading, such as "Story 1.2: ISBN import", beats a title made from a slug. */
static void take_title(struct arena *arena, struct story *story, const char *heading)
{
    const char *colon = heading ? strstr(heading, ": ") : NULL;

    if (colon && text_starts_with(text_lower(arena, heading), "story ") &&
        story_title_is_its_id(arena, story))
        story->title = text_trim(arena, colon + 1);
}

static void join_checklist_item(struct story_index *index, const struct row_to_join *item)
{
    struct story *story = index_find_task(index, item->parent);
    const enum progress progress = progress_of(item->status);

    if (!story || progress == PROGRESS_SKIPPED)
        return;
    if (!is_known(story->items)) {
        take_title(index->joins->arena, story, item->list);
        story->checklist = keep_place(index->joins->arena, item->place);
        story->checklist.id = story->place.id;
    }
    story->items = sum_known(story->items, 1);
    story->items_ticked = sum_known(story->items_ticked, progress == PROGRESS_DONE);
}

static void join_test_run(struct story_index *index, const struct row_to_join *run)
{
    struct arena *arena = index->joins->arena;
    struct story *story = index_find_task(index, run->task);

    story = story ? story : index_find_branch(index, run->branch);
    story = story ? story : index_find_commit(index, run->commit);
    index_count(index, JOINED_TEST_RUN, story, &run->place);
    if (story)
        strings_add(arena, &story->joined_ids, arena_strdup(arena, run->place.id));
}

static void add_period(struct story_index *index, struct epic *epic)
{
    struct period period = { epic->start_ms, larger(epic->start_ms, epic->end_ms), .epic = epic };

    for (size_t i = 0; i < epic->stories.count; i++)
        period.end_ms = larger(period.end_ms, epic->stories.items[i]->end_ms);
    if (is_known(period.start_ms) && epic->has_begun)
        *ARRAY_PUSH(index->joins->arena, &index->periods) = period;
}

static void order_periods(struct story_index *index)
{
    int64_t busy_until_ms = UNKNOWN;

    ARRAY_SORT(&index->periods, smallest_first);
    for (size_t i = 0; i < index->periods.count; i++) {
        index->periods.items[i].earlier_end_ms = busy_until_ms;
        busy_until_ms = larger(busy_until_ms, index->periods.items[i].end_ms);
    }
}

/* The last to begin by then. NULL if it is long over, or an earlier one may be meant. */
static struct epic *epic_at(const struct story_index *index, int64_t time_ms)
{
    const size_t begun = ARRAY_COUNT_UP_TO(&index->periods, time_ms);

    if (begun == 0)
        return NULL;
    const struct period *period = &index->periods.items[begun - 1];
    const bool is_clear = period->earlier_end_ms < smaller_known(time_ms, period->end_ms);

    return is_clear && time_ms <= period->end_ms + AFTERMATH_MS ? period->epic : NULL;
}

/* A gate's debugging attempts name no story, so they go to the epic of their time. */
static void join_debugging(struct story_index *index, const struct row_to_join *attempt)
{
    struct arena *arena = index->joins->arena;
    struct epic *epic = epic_at(index, attempt->place.time_ms);

    if (epic)
        strings_add(arena, &epic->debugging_of_its_time, arena_strdup(arena, attempt->place.id));
}

/* Commits come first, as test runs and reviews may name nothing else. */
static const struct join_step steps[] = {
    { join_commit,
      "\"commit\" WHERE " OF_PROJECT,
      { READ(place), READ(subject), READ(is_merge), READ(task), READ(branch), READ(files),
        READ(lines_changed) } },
    { note_cut_history, "cut_history", { READ_TIME } },
    { join_revision,
      "change WHERE fact NOT NULL AND " OF_PROJECT,
      { READ(place), READ(fact), READ(fact_type), READ(field), READ(old), READ(new),
        READ_AS(commit, "\"commit\"") } },
    { join_action,
      "task WHERE kind = 'action' AND epic NOT NULL AND " OF_PROJECT,
      { READ(place), READ(epic), READ(title), READ(status) } },
    { join_checklist_item,
      "task WHERE kind = 'item' AND (project, id) NOT IN removed_task AND " OF_PROJECT,
      { READ(place), READ(parent), READ(status), READ(list) } },
    { join_test_run,
      "test_run WHERE " OF_PROJECT,
      { READ(place), READ(task), READ(branch), READ_AS(commit, "\"commit\"") } },
};

static const struct join_step debugging_step = {
    join_debugging,
    "debug_attempt WHERE task IS NULL AND thread IS NULL AND time_basis = 'recorded' "
    "AND " OF_PROJECT,
    { READ(place) },
};

static struct story *find_reviewed(struct story_index *index, const struct subject *subject)
{
    struct story *story = index_find_task(index, subject->task);

    story = story ? story : index_find_name(index, subject->name, NAME_IN_SUBJECT);
    for (size_t i = 0; !story && i < subject->reviews.count; i++)
        story = index_find_commit(index, subject->reviews.items[i]->commit);
    return story;
}

/* Only a review that names its task may speak against the story: a commit's can be outdated. */
static void join_subject(struct story_index *index, const struct subject *subject)
{
    struct joins *joins = index->joins;
    struct story *story = find_reviewed(index, subject);
    struct epic *epic = story || subject->task
                            ? NULL
                            : epic_at(index, place_recorded_ms(&subject->reviews.items[0]->place));

    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct place *place = &subject->reviews.items[i]->place;

        if (epic)
            joins->epics->unjoined.of[JOINED_REVIEW] +=
                analysis_covers(joins->analysis, place->time_ms);
        else
            index_count(index, JOINED_REVIEW, story, place);
    }
    if (epic)
        *ARRAY_PUSH(joins->arena, &epic->reviews_of_its_time) = subject;
    if (!story)
        return;
    *ARRAY_PUSH(joins->arena, &story->reviews) = subject;
    if (!story->review && story == index_find_task(index, subject->task))
        story->review = subject;
}

static int join_reviews(struct joins *joins, struct error *err)
{
    struct subjects subjects = { 0 };

    if (subjects_load(joins->analysis, &subjects, err) < 0)
        return -1;
    for (size_t i = 0; i < joins->epics->count; i++) {
        const struct epic *epic = joins->epics->items[i];

        for (size_t j = 0; j < epic->stories.count; j++) {
            struct story *story = epic->stories.items[j];

            story->review = map_get(
                &subjects.by_task, project_key(&joins->row, story->place.project, story->place.id));
        }
    }
    for (size_t i = subjects.all.count; i-- > 0; arena_reset(&joins->row)) {
        struct story_index *index = joins_index_of(joins, &subjects.all.items[i]->place);

        if (index)
            join_subject(index, subjects.all.items[i]);
    }
    return 0;
}

static void count_unjoined(const struct story_index *index, struct epic *epic)
{
    const int64_t end_ms =
        larger(epic->end_ms, epic->place.is_upper_bound ? UNKNOWN : epic->place.time_ms);

    if (!is_known(epic->start_ms) || end_ms < epic->start_ms)
        return;
    for (enum joined_kind kind = 0; kind < JOINED_KIND_COUNT; kind++) {
        const size_t before = ARRAY_COUNT_UP_TO(&index->unjoined_ms[kind], epic->start_ms - 1);
        const size_t by_end = ARRAY_COUNT_UP_TO(&index->unjoined_ms[kind], end_ms);

        epic->unjoined.of[kind] = (int64_t)(by_end - before);
    }
}

static int join_all(struct joins *joins, struct error *err)
{
    const struct epics *epics = joins->epics;

    for (size_t i = 0; i < epics->count; i++)
        joins_add_epic(joins, epics->items[i]);
    if (joins_take(joins, steps, COUNT_OF(steps), err) < 0 || join_threads(joins, err) < 0)
        return -1;
    for (size_t i = 0; i < epics->count; i++) {
        epic_settle_times(epics->items[i]);
        epic_settle_changes(joins->arena, epics->items[i]);
        add_period(joins_index_of(joins, &epics->items[i]->place), epics->items[i]);
    }
    for (size_t i = 0; i < joins->indexes.count; i++)
        order_periods(joins->indexes.items[i]);
    if (join_reviews(joins, err) < 0 || joins_take(joins, &debugging_step, 1, err) < 0)
        return -1;
    for (size_t i = 0; i < joins->indexes.count; i++) {
        for (enum joined_kind kind = 0; kind < JOINED_KIND_COUNT; kind++)
            ARRAY_SORT(&joins->indexes.items[i]->unjoined_ms[kind], smallest_first);
    }
    for (size_t i = 0; i < epics->count; i++)
        count_unjoined(joins_index_of(joins, &epics->items[i]->place), epics->items[i]);
    return 0;
}

int epics_join(struct analysis *analysis, struct epics *epics, struct error *err)
{
    struct joins joins = { analysis, analysis->arena, .epics = epics };
    const int status = join_all(&joins, err);

    arena_free(&joins.row);
    return status;
}
