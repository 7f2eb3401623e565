/* The index of stories, the joins that need nothing else, and the count of what is left over. */
#include "analyze/epics/joins.h"

#include "analyze/stats/stats.h"
#include "base/text.h"

/* Stands in the map of branches for one that is no single story's. */
static char nobody;

struct roster *joiner_roster(const struct joiner *joiner, const char *project)
{
    return map_get(&joiner->rosters, text_or(project, ""));
}

static struct member *find_only(struct joiner *joiner, const struct roster *roster,
                                const char *text, enum name_source source)
{
    const struct named_stories found = story_names_find(&joiner->row, &roster->names, text, source);

    return found.count == 1 ? found.items[0] : NULL;
}

struct member *joiner_find_task(struct joiner *joiner, const struct roster *roster, const char *id)
{
    struct member *member = id ? map_get(&roster->by_id, id) : NULL;

    return member || !id ? member : find_only(joiner, roster, id, NAME_IN_FIELD);
}

struct member *joiner_find_branch(struct joiner *joiner, struct roster *roster, const char *branch)
{
    void *known = branch ? map_get(&roster->by_branch, branch) : &nobody;

    if (!known) {
        known = find_only(joiner, roster, branch, NAME_IN_BRANCH);
        map_put(&joiner->scratch, &roster->by_branch, arena_strdup(&joiner->scratch, branch),
                known ? known : &nobody);
    }
    return known == &nobody ? NULL : known;
}

void joiner_count(struct joiner *joiner, struct roster *roster, enum joined_kind kind,
                  const struct member *member, const struct place *place)
{
    struct epics *all = joiner->epics;

    if (analysis_covers(joiner->analysis, place->time_ms))
        ++*join_count_of(member ? &all->joined : &all->unjoined, kind);
    if (member)
        ++*join_count_of(&member->epic->joined, kind);
    else if (place->clock == CLOCK_DATED)
        *ARRAY_PUSH(&joiner->scratch, &roster->unjoined_ms[kind]) = place->time_ms;
}

static void enrol_story(struct joiner *joiner, struct roster *roster, struct epic *epic,
                        struct story *story)
{
    static const char *const trunks[] = { "main", "master", "dev", "develop", "trunk", NULL };
    struct arena *arena = &joiner->scratch;
    struct member *member = arena_alloc(arena, sizeof *member);

    *member = (struct member){ story, epic };
    *ARRAY_PUSH(arena, &joiner->members) = member;
    story_names_add(arena, &roster->names, story->place.id, epic->place.id, member);
    map_put(arena, &roster->by_id, story->place.id, member);
    for (size_t i = 0; i < story->former_ids.count; i++)
        map_put(arena, &roster->by_id, story->former_ids.items[i], member);
    for (size_t i = 0; i < story->attempts.count; i++)
        map_put(arena, &roster->by_attempt, story->attempts.items[i]->place.id, member);
    if (story->branch && !text_is_one_of(story->branch, trunks))
        map_put(arena, &roster->by_branch, story->branch,
                map_get(&roster->by_branch, story->branch) ? (void *)&nobody : member);
}

static void enrol_epic(struct joiner *joiner, struct epic *epic)
{
    struct arena *arena = &joiner->scratch;
    struct roster *roster = joiner_roster(joiner, epic->place.project);

    if (!roster) {
        roster = arena_alloc(arena, sizeof *roster);
        map_put(arena, &joiner->rosters, text_or(epic->place.project, ""), roster);
        *ARRAY_PUSH(arena, &joiner->all_rosters) = roster;
    }
    map_put(arena, &roster->epics, epic->place.id, epic);
    for (size_t i = 0; i < epic->stories.count; i++)
        enrol_story(joiner, roster, epic, epic->stories.items[i]);
}

static int join_test_runs(struct joiner *joiner, struct error *err)
{
    struct arena *arena = joiner->analysis->arena;
    struct query query =
        analysis_query(joiner->analysis,
                       "SELECT " PLACE_COLUMNS("t") ", t.task, t.branch, t.\"commit\""
                                                    " FROM test_run AS t WHERE " IN_PROJECT("t"));

    for (; query_next(&query); arena_reset(&joiner->row)) {
        const struct place place = place_take(&query, &joiner->row);
        const char *task = query_peek_text(&query);
        const char *branch = query_peek_text(&query);
        const char *commit = query_peek_text(&query);
        struct roster *roster = joiner_roster(joiner, place.project);

        if (!roster)
            continue;
        struct member *member = joiner_find_task(joiner, roster, task);

        member = member ? member : joiner_find_branch(joiner, roster, branch);
        member = member ? member : joiner_find_commit(joiner, roster, commit);
        joiner_count(joiner, roster, JOINED_TEST_RUN, member, &place);
        if (member) {
            member->story->test_runs++;
            strings_add(arena, &member->story->joined_ids, arena_strdup(arena, place.id));
        }
    }
    return query_close(&query, err);
}

static struct member *find_reviewed(struct joiner *joiner, const struct roster *roster,
                                    const struct subject *subject)
{
    struct member *member = joiner_find_task(joiner, roster, subject->task);

    member = member ? member : find_only(joiner, roster, subject->name, NAME_IN_SUBJECT);
    for (size_t i = 0; !member && i < subject->reviews.count; i++)
        member = joiner_find_commit(joiner, roster, subject->reviews.items[i]->commit);
    return member;
}

/* Only a review that names its task may speak against the story: a commit's can be outdated. */
static void join_reviews(struct joiner *joiner, const struct subjects *subjects)
{
    for (size_t i = subjects->all.count; i-- > 0; arena_reset(&joiner->row)) {
        const struct subject *subject = subjects->all.items[i];
        struct roster *roster = joiner_roster(joiner, subject->place.project);

        if (!roster)
            continue;
        struct member *member = find_reviewed(joiner, roster, subject);

        if (!member) {
            *ARRAY_PUSH(&joiner->scratch, &joiner->loose_subjects) = subject;
            continue;
        }
        for (size_t j = 0; j < subject->reviews.count; j++)
            joiner_count(joiner, roster, JOINED_REVIEW, member, &subject->reviews.items[j]->place);
        *ARRAY_PUSH(joiner->analysis->arena, &member->story->reviews) = subject;
        if (!member->story->review && member == joiner_find_task(joiner, roster, subject->task))
            member->story->review = subject;
    }
}

static void count_unjoined(const struct roster *roster, struct epic *epic)
{
    const int64_t end_ms =
        larger(epic->end_ms, epic->place.is_upper_bound ? UNKNOWN : epic->place.time_ms);

    if (!is_known(epic->start_ms) || end_ms < epic->start_ms)
        return;
    for (enum joined_kind kind = 0; kind < JOINED_KIND_COUNT; kind++) {
        const size_t before = ARRAY_COUNT_UP_TO(&roster->unjoined_ms[kind], epic->start_ms - 1);
        const size_t by_end = ARRAY_COUNT_UP_TO(&roster->unjoined_ms[kind], end_ms);

        *join_count_of(&epic->unjoined, kind) = (int64_t)(by_end - before);
    }
}

static int join_all(struct joiner *joiner, struct epics *epics, const struct subjects *subjects,
                    struct error *err)
{
    for (size_t i = 0; i < epics->count; i++)
        enrol_epic(joiner, &epics->items[i]);
    if (join_commits(joiner, err) < 0 || join_revisions(joiner, err) < 0 ||
        join_checklists(joiner, err) < 0 || join_test_runs(joiner, err) < 0 ||
        join_spend(joiner, err) < 0)
        return -1;
    join_reviews(joiner, subjects);
    for (size_t i = 0; i < epics->count; i++)
        epic_settle_times(&epics->items[i]);
    if (join_by_time(joiner, err) < 0)
        return -1;
    for (size_t i = 0; i < joiner->all_rosters.count; i++) {
        for (enum joined_kind kind = 0; kind < JOINED_KIND_COUNT; kind++)
            ARRAY_SORT(&joiner->all_rosters.items[i]->unjoined_ms[kind], smallest_first);
    }
    for (size_t i = 0; i < epics->count; i++) {
        struct epic *epic = &epics->items[i];

        count_unjoined(joiner_roster(joiner, epic->place.project), epic);
    }
    return 0;
}

int epics_join(struct analysis *analysis, struct epics *epics, const struct subjects *subjects,
               struct error *err)
{
    struct joiner joiner = { analysis, epics };
    const int status = epics->count > 0 ? join_all(&joiner, epics, subjects, err) : 0;

    arena_free(&joiner.scratch);
    arena_free(&joiner.row);
    return status;
}
