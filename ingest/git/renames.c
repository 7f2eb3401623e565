/* Stories whose key a commit changed. The fact under the new key takes over from the old one. */
#include "ingest/git/search.h"
#include "ingest/story_keys.h"
#include "schema/rows.h"

static const char renames_sql[] =
    "SELECT earlier.value, t.id, NULL FROM task AS t, json_each(t.replaces) AS earlier"
    " WHERE t.replaces IS NOT NULL AND t.kind IS NULL AND t.project = :project"
    " UNION ALL SELECT json_extract(old, '$'), NULL, max(observed) FROM change_facts"
    " WHERE replaces IS NOT NULL AND field = (SELECT key FROM names WHERE name = 'key')"
    " AND old IS NOT NULL AND project = (SELECT key FROM names WHERE name = :project) GROUP BY old";

/* The stories of a file that no commit has removed. */
static const char listed_sql[] =
    "SELECT id, epic, status FROM task WHERE source_file = :path AND project = :project"
    " AND kind IS NULL AND id NOT IN (SELECT fact FROM change WHERE field = 'id' AND new IS NULL"
    "  AND \"commit\" NOT NULL AND fact NOT NULL AND project = :project) ORDER BY id";

/* What two stories of one epic must share to be one. */
enum likeness {
    SLUG,
    NUMBER
};

struct story {
    struct fact *fact;
    const char *likenesses[2]; /* either may be NULL */
};

typedef ARRAY(struct story) story_list;

static void load_renames(struct search *search)
{
    struct arena *arena = search->arena;

    if (search->has_renames)
        return;
    struct query query = search_query(search, renames_sql);

    while (query_next(&query)) {
        const char *key = query_take_text(&query, arena);
        const char *heir = query_peek_text(&query);

        if (heir)
            map_put(arena, &search->heirs, key, arena_strdup(arena, heir));
        else
            *map_counter(arena, &search->given_up_ms, key) = query_take_integer(&query);
    }
    search->has_renames = true;
    query_close(&query, &search->err);
}

const char *renames_current(struct search *search, const char *key)
{
    load_renames(search);
    /* Events can replace each other in a circle. */
    for (size_t i = 0; i < search->heirs.count && map_get(&search->heirs, key); i++)
        key = map_get(&search->heirs, key);
    return key;
}

static story_list stories_only_in(const struct version *version, const struct version *other,
                                  struct arena *arena)
{
    story_list stories = { 0 };

    for (size_t i = 0; i < version->facts.count; i++) {
        struct fact *fact = version->facts.items[i];
        const char *key = fact->values[FACT_ID].text;

        if (!version_find(other, fact) && text_equal(fact->type->name, "task") &&
            !fact_text(fact, "kind"))
            *ARRAY_PUSH(arena, &stories) = (struct story){
                fact, { sprint_slug_title(arena, key), sprint_story_number(arena, key) }
            };
    }
    return stories;
}

/* A new story may take the number of one that was dropped. It then starts afresh, in new words. */
static bool carries_on(struct arena *arena, const struct story *earlier, const struct story *later)
{
    const char *earlier_slug = earlier->likenesses[SLUG];
    const char *later_slug = later->likenesses[SLUG];
    const char *status = fact_text(earlier->fact, "status");

    if (!earlier_slug || !later_slug || text_equal(status, "backlog") ||
        text_equal(status, fact_text(later->fact, "status")))
        return true;
    const struct strings earlier_words = text_split(arena, text_lower(arena, earlier_slug), ' ');
    const struct strings later_words = text_split(arena, text_lower(arena, later_slug), ' ');
    size_t shared = 0;

    for (size_t i = 0; i < later_words.count; i++)
        shared += strings_contain(&earlier_words, later_words.items[i]);
    return 2 * shared >= earlier_words.count || 2 * shared >= later_words.count;
}

/* Where stories are renumbered, each takes the number of another, which then shows nothing. */
static void doubt_numbers(const story_list *stories, const story_list *others, struct arena *arena)
{
    struct map slugs = { 0 };

    for (size_t i = 0; i < others->count; i++)
        map_add(arena, &slugs, text_or(others->items[i].likenesses[SLUG], ""));
    for (size_t i = 0; i < stories->count; i++) {
        const char **likenesses = stories->items[i].likenesses;

        if (likenesses[SLUG] && map_get(&slugs, likenesses[SLUG]))
            likenesses[NUMBER] = NULL;
    }
}

/* A story that moves to another epic leaves one plan and joins another, which both must show. */
static const char *within_epic(struct arena *arena, const struct story *story, enum likeness by)
{
    const char *epic = text_or(fact_text(story->fact, "epic"), "");

    return story->likenesses[by] ? arena_printf(arena, "%s\n%s", epic, story->likenesses[by])
                                 : NULL;
}

/* Where two are alike, the map has neither. */
static struct map index_by(enum likeness likeness, const story_list *stories, struct arena *arena)
{
    struct map index = { 0 };
    struct map counts = { 0 };

    for (size_t i = 0; i < stories->count; i++) {
        const char *key = within_epic(arena, &stories->items[i], likeness);

        if (key)
            map_put(arena, &index, key,
                    map_count(arena, &counts, key) == 1 ? &stories->items[i] : NULL);
    }
    return index;
}

static void pair_by(enum likeness likeness, const story_list *removed, const story_list *added,
                    struct version *later)
{
    struct arena *arena = &later->arena;
    const struct map removed_by = index_by(likeness, removed, arena);
    const struct map added_by = index_by(likeness, added, arena);

    for (size_t i = 0; i < added->count; i++) {
        const struct story *story = &added->items[i];
        const char *key = within_epic(arena, story, likeness);
        const struct story *was = key ? map_get(&removed_by, key) : NULL;

        if (was && map_get(&added_by, key) == story && carries_on(arena, was, story)) {
            map_put(arena, &later->renamed, fact_text(story->fact, "id"), was->fact);
            map_put(arena, &later->renamed, fact_text(was->fact, "id"), was->fact);
        }
    }
}

/* False when history is read again, or a branch from before is read late. */
static bool is_news(const struct search *search, const char *key, int64_t time_ms)
{
    const int64_t *given_up_ms = map_get(&search->given_up_ms, key);

    return !given_up_ms || *given_up_ms < time_ms;
}

static void move_fact(struct search *search, const char *old_key, const char *new_key)
{
    struct rows rows = rows_open(search->writer->db);
    struct fact story = fact_new("task", old_key);
    struct value *title = &story.values[fact_field_index(story.type, "title")];

    rows_get(&rows, story.type, fact_identity_hash(search->origin->project, old_key), &story,
             &search->err);
    if (title->is_known && text_equal(title->text, sprint_slug_title(&rows.scratch, old_key)))
        title->is_known = false;
    story.values[FACT_ID].text = new_key;
    fact_set_list(&story, "replaces", &rows.scratch, json_pack("[s]", old_key));
    search_add(search, &story);
    search_store(search);
    rows_close(&rows);
}

static void follow_addition(struct search *search, const char *key, const struct fact *was,
                            int64_t time_ms)
{
    struct arena *arena = search->arena;

    if (map_get(&search->heirs, key) && is_news(search, key, time_ms)) {
        map_put(arena, &search->heirs, arena_strdup(arena, key), NULL);
        search_revive(search, "task", key);
    }
    if (!was || !is_news(search, fact_text(was, "id"), time_ms))
        return;
    const char *old_key = arena_strdup(arena, renames_current(search, fact_text(was, "id")));
    char *new_key = arena_strdup(arena, renames_current(search, key));

    if (text_equal(old_key, new_key))
        return;
    map_put(arena, &search->heirs, old_key, new_key);
    *map_counter(arena, &search->given_up_ms, old_key) = time_ms;
    move_fact(search, old_key, new_key);
}

void renames_follow(struct search *search, const struct version *earlier, struct version *later,
                    int64_t time_ms)
{
    const story_list removed = stories_only_in(earlier, later, &later->arena);
    const story_list added = stories_only_in(later, earlier, &later->arena);

    load_renames(search);
    doubt_numbers(&removed, &added, &later->arena);
    doubt_numbers(&added, &removed, &later->arena);
    pair_by(SLUG, &removed, &added, later);
    pair_by(NUMBER, &removed, &added, later);
    for (size_t i = 0; i < added.count; i++) {
        const char *key = fact_text(added.items[i].fact, "id");

        follow_addition(search, key, map_get(&later->renamed, key), time_ms);
    }
}

void renames_catch_up(struct search *search, const char *path, struct version *now, int64_t time_ms)
{
    struct query query = search_query(search, listed_sql);
    struct version stored = { 0 };

    query_bind_text(&query, ":path", path);
    while (query_next(&query)) {
        struct fact story = fact_new("task", query_take_text(&query, &stored.arena));

        fact_set_text(&story, "epic", query_take_text(&query, &stored.arena));
        fact_set_text(&story, "status", query_take_text(&query, &stored.arena));
        version_add(&stored, &story);
    }
    query_close(&query, &search->err);
    const story_list gone = stories_only_in(&stored, now, &now->arena);
    const story_list present = stories_only_in(now, NULL, &now->arena);

    load_renames(search);
    now->renamed = (struct map){ 0 };
    pair_by(NUMBER, &gone, &present, now);
    for (size_t i = 0; i < present.count; i++) {
        const char *key = fact_text(present.items[i].fact, "id");

        /* An old branch still has the key that was given up. */
        if (!map_get(&search->heirs, key))
            follow_addition(search, key, map_get(&now->renamed, key), time_ms);
    }
    arena_free(&stored.arena);
}
