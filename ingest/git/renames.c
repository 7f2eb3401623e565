#include "ingest/git/renames.h"

#include "base/text.h"
#include "ingest/story_keys.h"
#include "schema/revival.h"
#include "schema/rows.h"

static const char renames_sql[] =
    "SELECT earlier.value, t.id, NULL FROM task AS t, json_each(t.replaces) AS earlier"
    " WHERE t.replaces IS NOT NULL AND t.kind IS NULL AND t.project = :project"
    " UNION ALL SELECT json_extract(old, '$'), NULL, max(observed) FROM change_facts"
    " WHERE replaces IS NOT NULL AND field = (SELECT key FROM names WHERE name = 'key')"
    " AND old IS NOT NULL AND project = (SELECT key FROM names WHERE name = :project) GROUP BY old";

struct stories {
    struct fact **items;
    size_t count;
    size_t capacity;
};

int renames_load(struct renames *renames, const struct branch *branch, struct error *err)
{
    struct arena *arena = renames->arena;

    if (renames->is_loaded)
        return 0;
    struct query query = branch_query(branch, renames_sql);

    while (query_next(&query)) {
        const char *key = query_take_text(&query, arena);
        const char *heir = query_peek_text(&query);

        if (heir)
            map_put(arena, &renames->heirs, key, arena_strdup(arena, heir));
        else
            *map_counter(arena, &renames->times_ms, key) = query_take_integer(&query);
    }
    renames->is_loaded = true;
    return query_close(&query, err);
}

const char *renames_current(const struct renames *renames, const char *key)
{
    /* Events can replace each other in a circle. */
    for (size_t i = 0; i < renames->heirs.count && map_get(&renames->heirs, key); i++)
        key = map_get(&renames->heirs, key);
    return key;
}

static struct stories stories_only_in(const struct version *version, const struct version *other,
                                      struct arena *arena)
{
    struct stories stories = { 0 };

    for (size_t i = 0; i < version->facts.count; i++) {
        struct fact *fact = version->facts.items[i];

        if (!version_find(other, fact) && text_equal(fact->type->name, "task") &&
            !fact_text(fact, "kind"))
            *ARRAY_PUSH(arena, &stories) = fact;
    }
    return stories;
}

/* What two stories must share to be one; NULL if the story lacks it. */
typedef const char *likeness_of(struct arena *arena, const struct fact *story);

static const char *slug_of(struct arena *arena, const struct fact *story)
{
    return sprint_slug_title(arena, fact_text(story, "id"));
}

static const char *number_of(struct arena *arena, const struct fact *story)
{
    return sprint_story_number(arena, fact_text(story, "id"));
}

/* A new story may take the number of one that was dropped. It then starts afresh, in new words. */
static bool carries_on(struct arena *arena, const struct fact *earlier, const struct fact *later)
{
    const char *earlier_slug = slug_of(arena, earlier);
    const char *later_slug = slug_of(arena, later);

    if (!earlier_slug || !later_slug || text_equal(fact_text(earlier, "status"), "backlog") ||
        text_equal(fact_text(earlier, "status"), fact_text(later, "status")))
        return true;
    const struct strings earlier_words = text_split(arena, text_lower(arena, earlier_slug), ' ');
    const struct strings later_words = text_split(arena, text_lower(arena, later_slug), ' ');
    size_t shared = 0;

    for (size_t i = 0; i < later_words.count; i++)
        shared += strings_contain(&earlier_words, later_words.items[i]);
    return 2 * shared >= earlier_words.count || 2 * shared >= later_words.count;
}

/* Those whose slug none of the others has, in any epic. */
static struct stories with_own_slug(const struct stories *stories, const struct stories *others,
                                    struct arena *arena)
{
    struct map slugs = { 0 };
    struct stories rest = { 0 };

    for (size_t i = 0; i < others->count; i++)
        map_add(arena, &slugs, text_or(slug_of(arena, others->items[i]), ""));
    for (size_t i = 0; i < stories->count; i++) {
        const char *slug = slug_of(arena, stories->items[i]);

        if (!slug || !map_get(&slugs, slug))
            *ARRAY_PUSH(arena, &rest) = stories->items[i];
    }
    return rest;
}

/* A story that moves to another epic leaves one plan and joins another, which both must show. */
static const char *within_epic(struct arena *arena, const struct fact *story, likeness_of *likeness)
{
    const char *shared = likeness(arena, story);

    return shared ? arena_printf(arena, "%s\n%s", text_or(fact_text(story, "epic"), ""), shared)
                  : NULL;
}

/* Where two are alike, the map has neither. */
static struct map index_by(likeness_of *likeness, const struct stories *stories,
                           struct arena *arena)
{
    struct map index = { 0 };
    struct map counts = { 0 };

    for (size_t i = 0; i < stories->count; i++) {
        const char *key = within_epic(arena, stories->items[i], likeness);

        if (key)
            map_put(arena, &index, key,
                    map_count(arena, &counts, key) == 1 ? stories->items[i] : NULL);
    }
    return index;
}

static void pair_by(likeness_of *likeness, const struct stories *removed,
                    const struct stories *added, struct version *later)
{
    struct arena *arena = &later->arena;
    const struct map removed_by = index_by(likeness, removed, arena);
    const struct map added_by = index_by(likeness, added, arena);

    for (size_t i = 0; i < added->count; i++) {
        const struct fact *story = added->items[i];
        const char *key = within_epic(arena, story, likeness);
        struct fact *was = key ? map_get(&removed_by, key) : NULL;

        if (was && map_get(&added_by, key) == story && carries_on(arena, was, story)) {
            map_put(arena, &later->renamed, fact_text(story, "id"), was);
            map_put(arena, &later->renamed, fact_text(was, "id"), was);
        }
    }
}

/* False when history is read again, or a branch from before is read late. */
static bool is_news(const struct renames *renames, const char *key, int64_t time_ms)
{
    const int64_t *given_up_ms = map_get(&renames->times_ms, key);

    return !given_up_ms || *given_up_ms < time_ms;
}

static int reuse_key(struct renames *renames, const struct branch *branch, const char *key,
                     struct error *err)
{
    struct writer *writer = branch->reading->writer;

    map_put(renames->arena, &renames->heirs, arena_strdup(renames->arena, key), NULL);
    if (revival_allow(writer->db, "task", branch->origin->project, key, err) < 0)
        return writer_fail(writer, err);
    return 0;
}

static int move_fact(const struct branch *branch, const char *old_key, const char *new_key,
                     struct error *err)
{
    struct rows rows = rows_open(branch->reading->writer->db);
    struct fact story = fact_new("task", old_key);
    const int found = rows_get(&rows, story.type,
                               fact_identity_hash(branch->origin->project, old_key), &story, err);

    if (found >= 0) {
        struct value *title = &story.values[fact_field_index(story.type, "title")];

        title->is_known =
            title->is_known && !text_equal(title->text, slug_of(&rows.scratch, &story));
        story.values[FACT_ID].text = new_key;
        fact_set_list(&story, "replaces", &rows.scratch, json_pack("[s]", old_key));
        branch_put(branch, &story);
    }
    rows_close(&rows);
    return found < 0 ? -1 : 0;
}

static int follow_addition(struct renames *renames, const struct branch *branch, const char *key,
                           const struct fact *was, int64_t time_ms, struct error *err)
{
    struct arena *arena = renames->arena;

    if (map_get(&renames->heirs, key) && is_news(renames, key, time_ms) &&
        reuse_key(renames, branch, key, err) < 0)
        return -1;
    if (!was || !is_news(renames, fact_text(was, "id"), time_ms))
        return 0;
    const char *old_key = arena_strdup(arena, renames_current(renames, fact_text(was, "id")));
    char *new_key = arena_strdup(arena, renames_current(renames, key));

    if (text_equal(old_key, new_key))
        return 0;
    map_put(arena, &renames->heirs, old_key, new_key);
    *map_counter(arena, &renames->times_ms, old_key) = time_ms;
    return move_fact(branch, old_key, new_key, err);
}

int renames_follow(struct renames *renames, const struct branch *branch,
                   const struct version *earlier, struct version *later, int64_t time_ms,
                   struct error *err)
{
    const struct stories removed = stories_only_in(earlier, later, &later->arena);
    const struct stories added = stories_only_in(later, earlier, &later->arena);
    /* Where stories are renumbered, each takes the number of another. */
    const struct stories dropped = with_own_slug(&removed, &added, &later->arena);
    const struct stories begun = with_own_slug(&added, &removed, &later->arena);

    pair_by(slug_of, &removed, &added, later);
    pair_by(number_of, &dropped, &begun, later);
    for (size_t i = 0; i < added.count; i++) {
        const char *key = fact_text(added.items[i], "id");

        if (follow_addition(renames, branch, key, map_get(&later->renamed, key), time_ms, err) < 0)
            return -1;
    }
    return 0;
}

/* The stories of a file that no commit has removed. */
static const char listed_sql[] =
    "SELECT id, epic, status FROM task WHERE source_file = :path AND project = :project"
    " AND kind IS NULL AND id NOT IN (SELECT fact FROM change WHERE field = 'id' AND new IS NULL"
    "  AND \"commit\" NOT NULL AND fact NOT NULL AND project = :project) ORDER BY id";

static int load_stored(const struct branch *head, const char *path, struct version *stored,
                       struct error *err)
{
    struct query query = branch_query(head, listed_sql);

    query_bind_text(&query, ":path", path);
    while (query_next(&query)) {
        struct fact story = fact_new("task", query_take_text(&query, &stored->arena));

        fact_set_text(&story, "epic", query_take_text(&query, &stored->arena));
        fact_set_text(&story, "status", query_take_text(&query, &stored->arena));
        version_add(stored, &story);
    }
    return query_close(&query, err);
}

int renames_catch_up(struct renames *renames, const struct branch *head, const char *path,
                     struct version *now, int64_t time_ms, struct error *err)
{
    struct version stored = { 0 };
    int result = load_stored(head, path, &stored, err);
    const struct stories gone = stories_only_in(&stored, now, &now->arena);
    const struct stories present = stories_only_in(now, &(struct version){ 0 }, &now->arena);

    pair_by(number_of, &gone, &present, now);
    for (size_t i = 0; i < present.count && result == 0; i++) {
        const char *key = fact_text(present.items[i], "id");

        /* An old branch still has the key that was given up. */
        if (map_get(&now->renamed, key) && !map_get(&renames->heirs, key))
            result = follow_addition(renames, head, key, map_get(&now->renamed, key), time_ms, err);
    }
    arena_free(&stored.arena);
    return result;
}
