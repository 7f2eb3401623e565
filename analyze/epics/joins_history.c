/* Joining what git holds: commits, revisions of epics and stories, and checklists. */
#include "analyze/epics/joins.h"
#include "base/text.h"

enum {
    SHORTEST_HASH = 7
};

static const char commits_sql[] =
    "SELECT " PLACE_COLUMNS("c") ", c.subject, c.is_merge, c.task,"
                                 " c.branch FROM \"commit\" AS c WHERE " IN_PROJECT("c");

static const char cut_histories_sql[] =
    "SELECT project, min(time_ms) FROM \"commit\" GROUP BY project HAVING max(is_root) = 0";

static const char revisions_sql[] =
    "SELECT " PLACE_COLUMNS("c") ", c.field, c.\"old\", c.\"new\","
                                 " c.\"commit\", c.fact_type, c.fact FROM change AS c WHERE c.fact "
                                 "IS NOT NULL AND " IN_PROJECT("c");

static const char checklists_sql[] = "SELECT " PLACE_COLUMNS(
    "t") ", t.kind, t.parent, t.epic, t.title,"
         " t.status, t.list FROM task AS t WHERE t.kind IN ('item', 'action') AND " IN_PROJECT("t");

/* Commits are filed under the start of their hash, as other facts may abbreviate it. */
struct filed_commit {
    const char *hash;
    struct member *member;
    const struct filed_commit *next;
};

static const char *shorten_hash(struct arena *arena, const char *hash)
{
    return arena_strndup(arena, hash, strnlen(hash, SHORTEST_HASH));
}

struct member *joiner_find_commit(struct joiner *joiner, const struct roster *roster,
                                  const char *hash)
{
    const struct filed_commit *filed =
        hash ? map_get(&roster->by_commit, shorten_hash(&joiner->row, hash)) : NULL;

    while (filed && !text_starts_with(filed->hash, hash) && !text_starts_with(hash, filed->hash))
        filed = filed->next;
    return filed ? filed->member : NULL;
}

static void file_commit(struct arena *arena, struct roster *roster, const char *hash,
                        struct member *member)
{
    const char *key = shorten_hash(arena, hash);
    struct filed_commit *filed = arena_alloc(arena, sizeof *filed);

    *filed = (struct filed_commit){ hash, member, map_get(&roster->by_commit, key) };
    map_put(arena, &roster->by_commit, key, filed);
}

static struct place keep_place(struct arena *arena, struct place place)
{
    place.project = arena_strdup(arena, place.project);
    place.id = arena_strdup(arena, place.id);
    place.file = arena_strdup(arena, place.file);
    return place;
}

static bool is_first_of_its_epic(const struct named_stories *named, size_t index)
{
    const struct member *member = named->items[index];

    for (size_t i = 0; i < index; i++) {
        if (((const struct member *)named->items[i])->epic == member->epic)
            return false;
    }
    return true;
}

static void add_commit(struct joiner *joiner, struct roster *roster, struct story_commit commit,
                       const struct named_stories *named)
{
    struct arena *arena = joiner->analysis->arena;

    commit.place = keep_place(arena, commit.place);
    commit.subject = arena_strdup(arena, commit.subject);
    file_commit(&joiner->scratch, roster, commit.place.id, named->items[0]);
    for (size_t i = 0; i < named->count; i++) {
        struct member *member = named->items[i];

        *ARRAY_PUSH(arena, &member->story->commits) = commit;
        strings_add(arena, &member->story->joined_ids, commit.place.id);
        if (i == 0)
            joiner_count(joiner, roster, JOINED_COMMIT, member, &commit.place);
        else
            member->epic->joined.commits += is_first_of_its_epic(named, i);
    }
}

static void join_commit(struct joiner *joiner, struct query *query)
{
    struct story_commit commit = { .place = place_take(query, &joiner->row) };
    struct roster *roster = joiner_roster(joiner, commit.place.project);
    struct named_stories named = { 0 };

    if (!roster)
        return;
    commit.subject = query_peek_text(query);
    commit.is_merge = query_take_integer(query) == 1;
    struct member *member = joiner_find_task(joiner, roster, query_peek_text(query));

    if (!member)
        named = story_names_find(&joiner->row, &roster->names, commit.subject, NAME_IN_SUBJECT);
    if (!member && named.count == 0)
        member = joiner_find_branch(joiner, roster, query_peek_text(query));
    if (member)
        *ARRAY_PUSH(&joiner->row, &named) = member;
    if (named.count > 0)
        add_commit(joiner, roster, commit, &named);
    else
        joiner_count(joiner, roster, JOINED_COMMIT, NULL, &commit.place);
}

/* As in a shallow clone. */
static int note_cut_histories(struct joiner *joiner, struct error *err)
{
    struct query query = analysis_query(joiner->analysis, cut_histories_sql);

    while (query_next(&query)) {
        const char *project = query_peek_text(&query);
        const int64_t oldest_ms = known_or(query_take_integer(&query), 0);

        for (size_t i = 0; i < joiner->epics->count; i++) {
            if (text_equal(joiner->epics->items[i].place.project, project))
                joiner->epics->items[i].commits_from_ms = oldest_ms;
        }
    }
    return query_close(&query, err);
}

int join_commits(struct joiner *joiner, struct error *err)
{
    struct query query = analysis_query(joiner->analysis, commits_sql);

    for (; query_next(&query); arena_reset(&joiner->row))
        join_commit(joiner, &query);
    return query_close(&query, err) < 0 ? -1 : note_cut_histories(joiner, err);
}

/* Without a type, the id must tell an epic from a story. */
static struct revisions *revisions_of(const struct roster *roster, const char *type, const char *id)
{
    struct epic *epic = map_get(&roster->epics, id);
    const struct member *member = map_get(&roster->by_id, id);

    if (member && (!type || text_equal(type, "task")))
        return &member->story->revisions;
    return epic && (!type || text_equal(type, "epic")) ? &epic->revisions : NULL;
}

static void join_revision(struct joiner *joiner, struct query *query)
{
    struct arena *arena = joiner->analysis->arena;
    const struct place place = place_take(query, &joiner->row);
    const struct roster *roster = joiner_roster(joiner, place.project);
    const char *field = query_peek_text(query);
    const char *old_value = query_peek_text(query);
    const char *new_value = query_peek_text(query);
    const char *commit = query_peek_text(query);
    const char *type = query_peek_text(query);
    const char *id = query_peek_text(query);
    struct revisions *revisions = roster ? revisions_of(roster, type, id) : NULL;
    const struct member *member = revisions ? map_get(&roster->by_id, id) : NULL;

    if (member) {
        old_value = status_of_work(old_value, member->story->has_document);
        new_value = status_of_work(new_value, member->story->has_document);
    }
    if (revisions)
        *ARRAY_PUSH(arena, revisions) = (struct revision){
            keep_place(arena, place),       arena_strdup(arena, field),
            arena_strdup(arena, old_value), arena_strdup(arena, new_value),
            arena_strdup(arena, commit),
        };
}

int join_revisions(struct joiner *joiner, struct error *err)
{
    struct query query = analysis_query(joiner->analysis, revisions_sql);

    for (; query_next(&query); arena_reset(&joiner->row))
        join_revision(joiner, &query);
    return query_close(&query, err);
}

static void join_checklist_line(struct joiner *joiner, struct query *query)
{
    struct arena *arena = joiner->analysis->arena;
    const struct place place = place_take(query, &joiner->row);
    const struct roster *roster = joiner_roster(joiner, place.project);
    const bool is_action = text_equal(query_peek_text(query), "action");
    const char *parent = query_peek_text(query);
    const char *epic_id = query_peek_text(query);
    const char *title = query_peek_text(query);
    const char *status = query_peek_text(query);
    const char *heading = query_peek_text(query);

    if (!roster)
        return;
    struct epic *epic = is_action && epic_id ? map_get(&roster->epics, epic_id) : NULL;
    const struct member *member = is_action ? NULL : joiner_find_task(joiner, roster, parent);

    if (epic)
        *ARRAY_PUSH(arena, &epic->actions) =
            (struct action){ keep_place(arena, place), arena_strdup(arena, title),
                             arena_strdup(arena, status), progress_of(status) };
    if (member && progress_of(status) != PROGRESS_SKIPPED) {
        struct story *story = member->story;

        if (!is_known(story->items))
            story_take_title(arena, story, heading);
        story->items = sum_known(story->items, 1);
        story->items_ticked = sum_known(story->items_ticked, progress_of(status) == PROGRESS_DONE);
    }
}

int join_checklists(struct joiner *joiner, struct error *err)
{
    struct query query = analysis_query(joiner->analysis, checklists_sql);

    for (; query_next(&query); arena_reset(&joiner->row))
        join_checklist_line(joiner, &query);
    return query_close(&query, err);
}
