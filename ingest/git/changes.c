#include "ingest/git/changes.h"

#include "base/hash.h"
#include "base/member.h"
#include "base/text.h"
#include "schema/field_json.h"

struct comparison {
    struct writer *writer;
    const struct occasion *occasion;
    struct arena *arena;
    struct batch batch;
    struct told *told;
};

/* The values are canonical JSON, or NULL. */
struct difference {
    const char *field;
    const char *old;
    const char *new;
    json_t *replaces; /* may be NULL */
};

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

/* A commit counts by its author date and subject, which a rebase keeps, and not by its hash. */
static const char *change_id(const struct comparison *comparison, const struct fact *fact,
                             const struct difference *difference)
{
    const struct repo_commit *commit = comparison->occasion->commit;
    const char *const parts[] = { fact->type->name, fact->values[FACT_ID].text, difference->field,
                                  difference->old, difference->new };
    struct arena *arena = comparison->arena;
    uint64_t hash = commit ? hash_text(0, commit->subject) : 0;

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_text(hash, text_or(parts[i], "null"));
    if (!commit)
        return arena_printf(arena, "%s%s", comparison->occasion->id_prefix,
                            hash_label(arena, hash));
    return arena_printf(arena, "%" PRId64 ":%s", commit->authored_ms / SECOND_MS,
                        hash_label(arena, hash));
}

static void set_occasion(struct fact *change, const struct occasion *occasion, struct arena *arena)
{
    const struct repo_commit *commit = occasion->commit;
    const int64_t time_ms = commit ? commit->authored_ms : occasion->mtime_ms;

    fact_set_text(change, "source_file", occasion->path);
    fact_set_integer(change, "time", time_ms);
    fact_set_text(change, "time_basis", commit ? "commit" : "mtime");
    if (commit) {
        fact_set_text(change, "commit", repo_hash(arena, &commit->id));
        fact_set_integer(change, "order", commit->sequence_ms - commit->time_ms);
    }
    fact_observe(change, commit ? commit->sequence_ms : occasion->observed_ms);
}

static void put(struct comparison *comparison, const struct fact *fact, int64_t line,
                const struct difference *difference)
{
    struct told *told = comparison->told;
    struct fact change = fact_new("change", change_id(comparison, fact, difference));

    fact_set_text(&change, "project", fact_text(fact, "project"));
    fact_set_integer(&change, "source_line", line);
    fact_set_text(&change, "fact_type", fact->type->name);
    fact_set_text(&change, "fact", fact->values[FACT_ID].text);
    fact_set_text(&change, "field", difference->field);
    fact_set_text(&change, "old", difference->old);
    fact_set_text(&change, "new", difference->new);
    if (difference->replaces)
        fact_set_list(&change, "replaces", comparison->arena, difference->replaces);
    set_occasion(&change, comparison->occasion, comparison->arena);
    writer_add(comparison->writer, &comparison->batch, &change);
    map_put(told->arena, &told->commits, arena_strdup(told->arena, fact_text(&change, "id")),
            arena_strdup(told->arena, text_or(fact_text(&change, "commit"), "")));
}

static void compare_fields(struct comparison *comparison, const struct fact *earlier,
                           const struct fact *later)
{
    for (size_t i = 0; i < fact_field_count(later->type); i++) {
        const char *field = fact_field(later->type, i)->name;

        if (version_agrees(earlier, later, i) || !is_followed(later, field) ||
            (!is_stated(earlier, i) && !is_stated(later, i)))
            continue;
        const struct difference difference = { field, stated_value(comparison->arena, earlier, i),
                                               stated_value(comparison->arena, later, i) };

        put(comparison, later, fact_integer(later, "source_line"), &difference);
    }
}

/* It replaces the removal and the addition that it would otherwise be. */
static void put_rename(struct comparison *comparison, const struct fact *earlier,
                       const struct fact *later)
{
    struct arena *arena = comparison->arena;
    const struct difference removal = { "id", status_or_id(arena, earlier), NULL };
    const struct difference addition = { "id", NULL, status_or_id(arena, later) };
    const struct difference rename = { "key", stated_value(arena, earlier, FACT_ID),
                                       stated_value(arena, later, FACT_ID),
                                       json_pack("[ss]", change_id(comparison, earlier, &removal),
                                                 change_id(comparison, later, &addition)) };

    put(comparison, later, fact_integer(later, "source_line"), &rename);
}

void changes_put(struct writer *writer, const struct occasion *occasion,
                 const struct version *earlier, const struct version *later, struct told *told)
{
    struct arena arena = { 0 };
    struct comparison comparison = { writer, occasion, &arena, .told = told };

    for (size_t i = 0; i < later->facts.count; i++) {
        const struct fact *fact = later->facts.items[i];
        const struct fact *before = version_find(earlier, fact);
        const struct fact *renamed =
            before ? NULL : map_get(&later->renamed, fact_text(fact, "id"));

        if (renamed)
            put_rename(&comparison, renamed, fact);
        if (before || renamed)
            compare_fields(&comparison, before ? before : renamed, fact);
        else
            put(&comparison, fact, fact_integer(fact, "source_line"),
                &(struct difference){ "id", NULL, status_or_id(&arena, fact) });
    }
    for (size_t i = 0; i < earlier->facts.count; i++) {
        const struct fact *fact = earlier->facts.items[i];

        if (!version_find(later, fact) && !map_get(&later->renamed, fact_text(fact, "id")))
            put(&comparison, fact, UNKNOWN,
                &(struct difference){ "id", status_or_id(&arena, fact), NULL });
    }
    writer_finish(writer, &comparison.batch, true, NULL);
    arena_free(&arena);
}

int changes_delete(struct writer *writer, const char *project, const char *id, struct error *err)
{
    struct query query = query_open(writer->db, "DELETE FROM change_facts WHERE hash = :hash");

    query_bind_integer(&query, ":hash", fact_identity_hash(project, id));
    return query_finish(&query, err) < 0 ? writer_fail(writer, err) : 0;
}
