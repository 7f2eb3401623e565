/* Joining facts to the stories that they name, and counting what is left over. */
#include "analyze/epics/joins.h"

#include "analyze/policy/path_kinds.h"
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

/* Stands in the map of branches for one that is no single story's. */
static struct story nobody;

static struct story_index *index_of(const struct joins *joins, const struct place *place)
{
    return map_get(&joins->by_project, text_or(place->project, ""));
}

static void add_story(struct story_index *index, struct story *story)
{
    static const char *const trunks[] = { "main", "master", "dev", "develop", "trunk", NULL };
    struct arena *arena = index->arena;
    const struct strings former_ids = text_split(arena, text_or(story->former_ids, ""), '\n');

    story_names_add(arena, &index->names, story->place.id, story->epic->place.id, story);
    map_put(arena, &index->by_id, story->place.id, story);
    for (size_t i = 0; i < former_ids.count; i++)
        map_put(arena, &index->by_id, former_ids.items[i], story);
    for (const struct attempt *attempt = story->attempts; attempt; attempt = attempt->next)
        map_put(arena, &index->by_attempt, attempt->place.id, story);
    if (story->branch && !text_is_one_of(story->branch, trunks))
        map_put(arena, &index->by_branch, story->branch,
                map_get(&index->by_branch, story->branch) ? &nobody : story);
}

static void add_epic(struct joins *joins, struct epic *epic)
{
    struct arena *arena = joins->analysis->arena;
    struct story_index *index = index_of(joins, &epic->place);

    if (!index) {
        index = arena_alloc(arena, sizeof *index);
        *index = (struct story_index){ joins, arena };
        map_put(arena, &joins->by_project, text_or(epic->place.project, ""), index);
        *ARRAY_PUSH(arena, &joins->indexes) = index;
    }
    *ARRAY_PUSH(arena, &index->epics) = epic;
    map_put(arena, &index->epics_by_id, epic->place.id, epic);
    for (struct story *story = epic->stories; story; story = story->next)
        add_story(index, story);
}

static int take_steps(struct joins *joins, const struct join_step *steps, struct error *err)
{
    for (const struct join_step *step = steps; step->join; step++) {
        struct arena *arena = step->keeps_text ? joins->analysis->arena : &joins->row;
        struct query query = load_query(joins->analysis, step->columns, step->from);
        struct row_to_join row = { 0 };

        for (; load_next(&query, step->columns, arena, &row); arena_reset(&joins->row)) {
            struct story_index *index = index_of(joins, &row.place);

            if (index)
                step->join(index, &row);
        }
        if (query_close(&query, err) < 0)
            return -1;
    }
    return 0;
}

static struct story *find_name(struct story_index *index, const char *text, enum name_source source)
{
    const struct named_stories found =
        story_names_find(&index->joins->row, &index->names, text, source);

    return found.count == 1 ? found.items[0] : NULL;
}

struct story *index_find_task(struct story_index *index, const char *id)
{
    struct story *story = id ? map_get(&index->by_id, id) : NULL;

    return story || !id ? story : find_name(index, id, NAME_IN_FIELD);
}

struct story *index_find_branch(struct story_index *index, const char *branch)
{
    struct arena *arena = index->arena;
    struct story *known = branch ? map_get(&index->by_branch, branch) : &nobody;

    if (!known) {
        known = find_name(index, branch, NAME_IN_BRANCH);
        map_put(arena, &index->by_branch, arena_strdup(arena, branch), known ? known : &nobody);
    }
    return known == &nobody ? NULL : known;
}

void index_count(struct story_index *index, enum joined_kind kind, struct story *story,
                 const struct place *place)
{
    struct epics *all = index->joins->epics;

    if (analysis_covers(index->joins->analysis, place->time_ms))
        (story ? &all->joined : &all->unjoined)->of[kind]++;
    if (story) {
        story->joined.of[kind]++;
        story->epic->joined.of[kind]++;
    } else if (place->clock == CLOCK_DATED) {
        *ARRAY_PUSH(index->arena, &index->unjoined_ms[kind]) = place->time_ms;
    }
}

struct story *index_find_commit(struct story_index *index, const char *hash)
{
    const struct filed_commit *filed =
        hash ? map_get(&index->by_commit,
                       arena_strndup(&index->joins->row, hash, strnlen(hash, SHORTEST_HASH)))
             : NULL;

    while (filed && !text_starts_with(filed->hash, hash) && !text_starts_with(hash, filed->hash))
        filed = filed->next;
    return filed ? filed->story : NULL;
}

static void add_test_files(struct arena *arena, struct story *story, const json_t *files)
{
    if (files)
        story->test_files = known_or(story->test_files, 0);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *path = text_or(json_string_value(json_array_get(files, i)), "");

        if (path_is_of_tests(path))
            story->test_files += map_add(arena, &story->test_paths, path);
    }
}

/* It counts in full for each of its stories, and once for each of their epics. */
static void add_commit(struct story_index *index, const struct row_to_join *row,
                       const struct named_stories *named)
{
    struct arena *arena = index->arena;
    struct story_commit commit = { row->place, arena_strdup(arena, row->subject), row->is_merge,
                                   row->lines_changed };
    const char *hash = arena_strdup(arena, row->place.id);
    const char *key = arena_strndup(arena, hash, strnlen(hash, SHORTEST_HASH));
    struct filed_commit *filed = arena_alloc(arena, sizeof *filed);
    json_t *files = row->files ? json_loads(row->files, 0, NULL) : NULL;
    struct map epics = { 0 };

    commit.place.id = hash;
    commit.place.project = commit.place.file = NULL;
    *filed = (struct filed_commit){ hash, named->items[0], map_get(&index->by_commit, key) };
    map_put(arena, &index->by_commit, key, filed);
    for (size_t i = 0; i < named->count; i++) {
        struct story *story = named->items[i];

        *ARRAY_PUSH(arena, &story->commits) = commit;
        add_test_files(arena, story, files);
        if (!map_add(&index->joins->row, &epics, story->epic->place.id))
            continue;
        story->epic->joined.of[JOINED_COMMIT] += i > 0;
        story->epic->lines_changed += known_or(commit.lines_changed, 0);
        strings_add(arena, &story->epic->joined_ids, hash);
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
    for (size_t i = 0; i < index->epics.count; i++)
        index->epics.items[i]->commits_from_ms = known_or(oldest->place.time_ms, 0);
}

/* Without a type, the id must tell an epic from a story. */
static void join_revision(struct story_index *index, const struct row_to_join *change)
{
    struct epic *epic = map_get(&index->epics_by_id, change->fact);
    struct story *story = map_get(&index->by_id, change->fact);
    const bool is_of_story = story && text_equal(text_or(change->fact_type, "task"), "task");
    const bool has_document = is_of_story && story->has_document;

    if (!is_of_story && !(epic && text_equal(text_or(change->fact_type, "epic"), "epic")))
        return;
    *ARRAY_PUSH(index->arena, is_of_story ? &story->revisions : &epic->revisions) =
        (struct revision){ change->place, change->field, status_of_work(change->old, has_document),
                           status_of_work(change->new, has_document), change->commit };
}

static void join_action(struct story_index *index, const struct row_to_join *action)
{
    struct epic *epic = map_get(&index->epics_by_id, action->epic);

    if (epic)
        *ARRAY_PUSH(index->arena, &epic->actions) =
            (struct action){ action->place, action->title, action->status };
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
        take_title(index->arena, story, item->list);
        story->checklist = item->place;
        story->checklist.project = story->place.project;
        story->checklist.id = story->place.id;
        story->checklist.file = arena_strdup(index->arena, item->place.file);
    }
    story->items = sum_known(story->items, 1);
    story->items_ticked = sum_known(story->items_ticked, progress == PROGRESS_DONE);
}

static void join_test_run(struct story_index *index, const struct row_to_join *run)
{
    struct story *story = index_find_task(index, run->task);

    story = story ? story : index_find_branch(index, run->branch);
    story = story ? story : index_find_commit(index, run->commit);
    index_count(index, JOINED_TEST_RUN, story, &run->place);
    if (story)
        strings_add(index->arena, &story->epic->joined_ids,
                    arena_strdup(index->arena, run->place.id));
}

/* An epic's time is known once its stories have their commits. */
static void find_periods(struct story_index *index)
{
    int64_t busy_until_ms = UNKNOWN;

    for (size_t i = 0; i < index->epics.count; i++) {
        struct epic *epic = index->epics.items[i];

        epic_settle_times(index->arena, epic);
        int64_t end_ms = larger(epic->start_ms, epic->end_ms);

        for (const struct story *story = epic->stories; story; story = story->next)
            end_ms = larger(end_ms, story->end_ms);
        if (is_known(epic->start_ms) && epic->has_begun)
            *ARRAY_PUSH(index->arena, &index->periods) =
                (struct period){ epic->start_ms, end_ms, .epic = epic };
    }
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
    struct epic *epic = epic_at(index, attempt->place.time_ms);

    if (epic)
        strings_add(index->arena, &epic->joined_ids, attempt->place.id);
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
        READ_AS(commit, "\"commit\"") },
      .keeps_text = true },
    { join_action,
      "task WHERE kind = 'action' AND epic NOT NULL AND " OF_PROJECT,
      { READ(place), READ(epic), READ(title), READ(status) },
      .keeps_text = true },
    { join_checklist_item,
      /* NOT IN would go through the whole list for each row, in search of a null. */
      "task WHERE kind = 'item' AND " OF_PROJECT
      " AND ((project, id) IN (SELECT project, id FROM removed_task)) IS NOT TRUE",
      { READ(place), READ(parent), READ(status), READ(list) } },
    { join_test_run,
      "test_run WHERE " OF_PROJECT,
      { READ(place), READ(task), READ(branch), READ_AS(commit, "\"commit\"") } },
    { 0 },
};

static const struct join_step debugging_steps[] = {
    { join_debugging,
      "debug_attempt WHERE task IS NULL AND thread IS NULL AND time_basis = 'recorded' "
      "AND " OF_PROJECT,
      { READ(place) },
      .keeps_text = true },
    { 0 },
};

static struct story *find_reviewed(struct story_index *index, const struct subject *subject)
{
    struct story *story = index_find_task(index, subject->task);

    story = story ? story : find_name(index, subject->name, NAME_IN_SUBJECT);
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
    if (story || epic)
        *ARRAY_PUSH(index->arena, &(story ? story->epic : epic)->reviews) = subject;
    if (story)
        story->reviewed++;
    if (story && !story->review && story == index_find_task(index, subject->task))
        story->review = subject;
}

static int join_reviews(struct joins *joins, struct error *err)
{
    struct subjects subjects = { 0 };

    if (subjects_load(joins->analysis, &subjects, err) < 0)
        return -1;
    for (size_t i = 0; i < joins->epics->count; i++) {
        for (struct story *story = joins->epics->items[i]->stories; story; story = story->next)
            story->review = map_get(
                &subjects.by_task, project_key(&joins->row, story->place.project, story->place.id));
    }
    for (size_t i = subjects.all.count; i-- > 0; arena_reset(&joins->row)) {
        struct story_index *index = index_of(joins, &subjects.all.items[i]->place);

        if (index)
            join_subject(index, subjects.all.items[i]);
    }
    return 0;
}

static void count_unjoined(struct story_index *index, enum joined_kind kind)
{
    ARRAY_SORT(&index->unjoined_ms[kind], smallest_first);
    for (size_t i = 0; i < index->epics.count; i++) {
        struct epic *epic = index->epics.items[i];
        const int64_t end_ms =
            larger(epic->end_ms, epic->place.is_upper_bound ? UNKNOWN : epic->place.time_ms);

        if (is_known(epic->start_ms) && end_ms >= epic->start_ms)
            epic->unjoined.of[kind] =
                (int64_t)(ARRAY_COUNT_UP_TO(&index->unjoined_ms[kind], end_ms) -
                          ARRAY_COUNT_UP_TO(&index->unjoined_ms[kind], epic->start_ms - 1));
    }
}

int epics_join(struct analysis *analysis, struct epics *epics, struct error *err)
{
    struct joins joins = { analysis, .epics = epics };

    for (size_t i = 0; i < epics->count; i++)
        add_epic(&joins, epics->items[i]);
    bool is_joined =
        take_steps(&joins, steps, err) == 0 && take_steps(&joins, thread_steps, err) == 0;

    for (size_t i = 0; i < joins.indexes.count; i++) {
        index_join_other_threads(joins.indexes.items[i]);
        find_periods(joins.indexes.items[i]);
    }
    is_joined = is_joined && join_reviews(&joins, err) == 0 &&
                take_steps(&joins, debugging_steps, err) == 0;
    for (size_t i = 0; i < joins.indexes.count; i++) {
        for (enum joined_kind kind = 0; kind < JOINED_KIND_COUNT; kind++)
            count_unjoined(joins.indexes.items[i], kind);
    }
    arena_free(&joins.row);
    return is_joined ? 0 : -1;
}
