/*
 * What a version merely carries along keeps its old date, so that an old branch or worktree cannot
 * undo what was done elsewhere.
 */
#include "base/hash.h"
#include "ingest/git/search.h"
#include "schema/event.h"
#include "schema/rows.h"

struct comparison {
    struct search *search;
    const struct occasion *occasion;
    const struct version *parent; /* without one, everything is new */
    struct arena arena;
};

/* The values are canonical JSON, or NULL. */
struct difference {
    const struct fact *fact;
    const char *field;
    const char *old;
    const char *new;
    json_t *replaces; /* may be NULL */
};

/* A fact that is absent agrees only with another such. */
static bool agree(const struct fact *a, const struct fact *b, size_t index)
{
    if (!a || !b)
        return a == b;
    return !fact_compare_values(fact_field(a->type, index), &a->values[index], &b->values[index]);
}

static bool is_followed(const struct fact *fact, const char *field)
{
    static const char *const fields[] = {
        "status",           "duration_ms", "time",         "end_time",
        "estimate_minutes", "gate_status", "tests_passed", NULL
    };

    if (text_equal(field, "title"))
        return text_equal(fact->type->name, "task") && text_equal(fact_text(fact, "kind"), "item");
    return text_is_one_of(field, fields) || text_starts_with(field, "reported_");
}

/* A time that only comes from a commit or an mtime is not something that the file says. */
static bool is_stated(const struct fact *fact, size_t index)
{
    return fact->values[index].is_known &&
           (index != FACT_TIME || text_equal(fact_text(fact, "time_basis"), "recorded"));
}

static const char *stated_value(struct arena *arena, const struct fact *fact, size_t index)
{
    if (!is_stated(fact, index))
        return NULL;
    json_t *json = field_to_json(fact_field(fact->type, index), &fact->values[index]);
    const char *text = value_canonical(arena, json);

    json_decref(json);
    return text;
}

static const char *status_or_id(struct arena *arena, const struct fact *fact)
{
    const size_t status = (size_t)fact_field_index(fact->type, "status");

    return stated_value(arena, fact, is_stated(fact, status) ? status : FACT_ID);
}

const char *changes_uncommitted_prefix(const struct search *search, struct arena *arena)
{
    if (!git_repository_is_worktree(search->repo->git))
        return "uncommitted:";
    return arena_printf(arena,
                        "uncommitted:%s:", hash_label(arena, hash_text(0, search->repo->top)));
}

/* A commit counts by its author date and subject, which a rebase keeps, and not by its hash. */
static const char *change_id(struct comparison *comparison, struct difference difference)
{
    const struct repo_commit *commit = comparison->occasion->commit;
    const char *const parts[] = { difference.fact->type->name, fact_text(difference.fact, "id"),
                                  difference.field, difference.old, difference.new };
    struct arena *arena = &comparison->arena;
    const char *prefix = commit
                             ? arena_printf(arena, "%" PRId64 ":", commit->authored_ms / SECOND_MS)
                             : changes_uncommitted_prefix(comparison->search, arena);
    uint64_t hash = commit ? hash_text(0, commit->subject) : 0;

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_text(hash, text_or(parts[i], "null"));
    return arena_printf(arena, "%s%s", prefix, hash_label(arena, hash));
}

static void put(struct comparison *comparison, struct difference difference)
{
    struct search *search = comparison->search;
    const struct occasion *occasion = comparison->occasion;
    const struct repo_commit *commit = occasion->commit;
    const bool is_removal = text_equal(difference.field, "id") && !difference.new;
    const char *id = arena_strdup(search->arena, change_id(comparison, difference));
    char *hash = arena_strdup(search->arena, commit ? git_oid_tostr_s(&commit->id) : "");
    struct fact change = fact_new("change", id);

    fact_set_text(&change, "project", fact_text(difference.fact, "project"));
    fact_set_text(&change, "source_file", occasion->path);
    if (!is_removal)
        fact_set_integer(&change, "source_line", fact_integer(difference.fact, "source_line"));
    fact_set_integer(&change, "time", occasion->time_ms);
    fact_set_text(&change, "time_basis", commit ? "commit" : "mtime");
    fact_set_text(&change, "fact_type", difference.fact->type->name);
    fact_set_text(&change, "fact", fact_text(difference.fact, "id"));
    fact_set_text(&change, "field", difference.field);
    fact_set_text(&change, "old", difference.old);
    fact_set_text(&change, "new", difference.new);
    if (difference.replaces)
        fact_set_list(&change, "replaces", &comparison->arena, difference.replaces);
    if (commit) {
        fact_set_text(&change, "commit", hash);
        fact_set_integer(&change, "order", commit->sequence_ms - commit->time_ms);
    }
    fact_observe(&change, occasion->observed_ms);
    search_add(search, &change);
    map_put(search->arena, &search->told, id, hash);
}

static void put_edits(struct comparison *comparison, const struct fact *earlier,
                      const struct fact *later)
{
    struct arena *arena = &comparison->arena;

    for (size_t i = 0; i < fact_field_count(later->type); i++) {
        const char *field = fact_field(later->type, i)->name;

        if (!agree(earlier, later, i) && is_followed(later, field) &&
            (is_stated(earlier, i) || is_stated(later, i)))
            put(comparison, (struct difference){ later, field, stated_value(arena, earlier, i),
                                                 stated_value(arena, later, i) });
    }
}

/* It replaces the removal and the addition that it would otherwise be. */
static void put_rename(struct comparison *comparison, const struct fact *earlier,
                       const struct fact *later)
{
    struct arena *arena = &comparison->arena;
    const struct difference removal = { earlier, "id", status_or_id(arena, earlier), NULL };
    const struct difference addition = { later, "id", NULL, status_or_id(arena, later) };
    json_t *replaces =
        json_pack("[ss]", change_id(comparison, removal), change_id(comparison, addition));

    put(comparison, (struct difference){ later, "key", stated_value(arena, earlier, FACT_ID),
                                         stated_value(arena, later, FACT_ID), replaces });
    put_edits(comparison, earlier, later);
}

static void put_changes(struct comparison *comparison, const struct version *later)
{
    const struct version *earlier = comparison->parent;
    struct arena *arena = &comparison->arena;

    for (size_t i = 0; i < later->facts.count; i++) {
        const struct fact *fact = later->facts.items[i];
        const struct fact *before = version_find(earlier, fact);

        if (before)
            put_edits(comparison, before, fact);
        else if (map_get(&later->renamed, fact_text(fact, "id")))
            put_rename(comparison, map_get(&later->renamed, fact_text(fact, "id")), fact);
        else
            put(comparison, (struct difference){ fact, "id", NULL, status_or_id(arena, fact) });
    }
    for (size_t i = 0; i < earlier->facts.count; i++) {
        const struct fact *fact = earlier->facts.items[i];

        if (!version_find(later, fact) && !map_get(&later->renamed, fact_text(fact, "id")))
            put(comparison, (struct difference){ fact, "id", status_or_id(arena, fact), NULL });
    }
    search_store(comparison->search);
}

/* A fact as the versions before had it; NULL where one lacks it. */
struct forebears {
    bool is_merge;
    const struct fact *parent;
    const struct fact *other_parent;
    const struct fact *base;
    const struct fact *stored; /* only for a merge */
};

/* A merge says something new only where it overrules what one side did. */
static bool is_new(const struct fact *fact, struct forebears was, size_t index)
{
    if (index == FACT_TIME || index == FACT_TIME_BASIS) {
        if (was.parent && !text_equal(fact_text(fact, "time_basis"), "recorded"))
            return false;
        index = FACT_TIME;
    }
    if (!was.is_merge)
        return !agree(fact, was.parent, index);
    /* The side that seems to have left it alone may have changed it and changed it back, later. */
    if (was.stored && !agree(fact, was.stored, index) &&
        (agree(was.stored, was.parent, index) || agree(was.stored, was.other_parent, index)))
        return true;
    if (agree(fact, was.parent, index))
        return !agree(was.other_parent, was.parent, index) &&
               !agree(was.other_parent, was.base, index);
    return !agree(fact, was.other_parent, index) || !agree(was.parent, was.base, index);
}

/* A comment that is older than its line is known to have been removed. */
static bool tells_presence(const struct fact *fact, size_t index)
{
    if (index < FACT_COMMON_FIELDS)
        return index != FACT_TIME && index != FACT_TIME_BASIS;
    return text_equal(fact_field(fact->type, index)->name, "caveat");
}

static void put_news(struct comparison *comparison, const struct fact *fact, struct rows *rows)
{
    struct search *search = comparison->search;
    const struct occasion *occasion = comparison->occasion;
    struct forebears was = { occasion->base != NULL, version_find(comparison->parent, fact),
                             version_find(occasion->other_parent, fact),
                             version_find(occasion->base, fact) };
    bool has_news = !was.parent || occasion->is_last;
    struct fact news = *fact;
    struct fact stored;

    if (text_equal(fact->type->name, "task"))
        news.values[FACT_ID].text = renames_current(search, fact->values[FACT_ID].text);
    arena_reset(&rows->scratch);
    if (was.is_merge && rows_get(rows, fact->type, row_hash(&news), &stored, &search->err) > 0)
        was.stored = &stored;
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        struct value *value = &news.values[i];

        if (!value->is_known)
            continue;
        /* A stand-in, such as a title made from a slug, stays as weak as its importer made it. */
        if (value->observed_ms >= fact_observed(fact))
            value->observed_ms = occasion->observed_ms;
        if (!is_new(fact, was, i))
            value->is_known = tells_presence(fact, i);
        else if (i >= FACT_COMMON_FIELDS || i == FACT_TIME)
            has_news = true;
    }
    if (has_news)
        search_add(search, &news);
}

void changes_store(struct search *search, const struct occasion *occasion,
                   const struct version *earlier, struct version *later)
{
    struct comparison comparison = { search, occasion, earlier };

    if (earlier && !occasion->base) {
        renames_follow(search, earlier, later, occasion->observed_ms);
        put_changes(&comparison, later);
    }
    struct rows rows = rows_open(search->writer->db);

    for (size_t i = 0; i < later->facts.count; i++)
        put_news(&comparison, later->facts.items[i], &rows);
    rows_close(&rows);
    search_store(search);
    arena_free(&comparison.arena);
}

void changes_delete(struct writer *writer, const char *project, const char *id)
{
    if (writer->has_failed)
        return;
    struct query query = query_open(writer->db, "DELETE FROM change_facts WHERE hash = :hash");
    struct error err;

    query_bind_integer(&query, ":hash", fact_identity_hash(project, id));
    if (query_finish(&query, &err) < 0)
        writer_fail(writer, &err);
}
