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
    struct strings ids;
};

/* The values are canonical JSON, or NULL. */
struct difference {
    const char *field;
    const char *old;
    const char *new;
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
        return arena_printf(arena, "uncommitted:%s", hash_label(arena, hash));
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
    fact_observe(change, commit ? commit->sequence_ms : time_ms);
}

static void put(struct comparison *comparison, const struct fact *fact, int64_t line,
                const struct difference *difference)
{
    struct fact change = fact_new("change", change_id(comparison, fact, difference));

    fact_set_text(&change, "project", fact_text(fact, "project"));
    fact_set_integer(&change, "source_line", line);
    fact_set_text(&change, "fact_type", fact->type->name);
    fact_set_text(&change, "fact", fact->values[FACT_ID].text);
    fact_set_text(&change, "field", difference->field);
    fact_set_text(&change, "old", difference->old);
    fact_set_text(&change, "new", difference->new);
    set_occasion(&change, comparison->occasion, comparison->arena);
    writer_add(comparison->writer, &comparison->batch, &change);
    strings_add(comparison->arena, &comparison->ids, change.values[FACT_ID].text);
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

struct strings changes_put(struct writer *writer, const struct occasion *occasion,
                           const struct version *earlier, struct version *later)
{
    struct arena *arena = &later->arena;
    struct comparison comparison = { writer, occasion, arena };

    for (size_t i = 0; i < later->facts.count; i++) {
        const struct fact *fact = later->facts.items[i];
        const struct fact *before = version_find(earlier, fact);

        if (before)
            compare_fields(&comparison, before, fact);
        else
            put(&comparison, fact, fact_integer(fact, "source_line"),
                &(struct difference){ "id", NULL, status_or_id(arena, fact) });
    }
    for (size_t i = 0; i < earlier->facts.count; i++) {
        const struct fact *fact = earlier->facts.items[i];

        if (!version_find(later, fact))
            put(&comparison, fact, UNKNOWN,
                &(struct difference){ "id", status_or_id(arena, fact), NULL });
    }
    writer_finish(writer, &comparison.batch, true, NULL);
    return comparison.ids;
}
