#include "ingest/git/withdrawn.h"

#include "base/text.h"
#include "ingest/git/snapshot.h"

struct withdrawn {
    const char *id;
    const char *path;
    const char *fact_type;
    const char *fact;
    const char *field;
    int64_t observed_ms;
};

/* Just late enough to overrule the change, and nothing that came after it. */
static void restore(const struct versions *versions, const struct branch *head,
                    const struct withdrawn *change, const struct version *working_copy)
{
    struct fact fact = fact_new(change->fact_type, change->fact);
    const struct fact *now = version_find(working_copy, &fact);
    const int index =
        fact_field_index(fact.type, text_equal(change->field, "id") ? "status" : change->field);

    if (!now || index < FACT_COMMON_FIELDS)
        return;
    if (text_equal(change->fact_type, "task"))
        fact.values[FACT_ID].text = renames_current(&versions->renames, change->fact);
    fact.values[index] = now->values[index];
    fact_observe(&fact, change->observed_ms + 1);
    branch_put(head, &fact);
}

/* Told again, it must overrule an amended commit of the same second, and its own withdrawal. */
static void reaffirm(const struct branch *head, struct withdrawn *change, const char *commit)
{
    struct fact fact = fact_new("change", change->id);

    change->observed_ms++;
    fact_set_text(&fact, "commit", commit);
    fact_observe(&fact, change->observed_ms + 1);
    branch_put(head, &fact);
}

static struct withdrawn take(struct query *query, struct arena *arena)
{
    struct withdrawn change = { .id = query_take_text(query, arena) };

    change.path = query_take_text(query, arena);
    change.fact_type = query_take_text(query, arena);
    change.fact = query_take_text(query, arena);
    change.field = query_take_text(query, arena);
    change.observed_ms = query_take_integer(query);
    return change;
}

/* An event can name any path, and only those of the repository are ours to read. */
static void read_working_copy(const struct branch *head, const char *path, struct version *version)
{
    arena_free(&version->arena);
    *version = (struct version){ .is_only_compared = true };
    if (repo_file_state(head->origin->repo, path) != REPO_UNTRACKED)
        snapshot_read_file(head, path, version);
}

int withdrawn_drop(const struct versions *versions, const struct branch *head, struct query *query,
                   struct error *err)
{
    struct arena *arena = versions->wanted.arena;
    ARRAY(struct withdrawn) changes = { 0 };
    struct version working_copy = { 0 };
    const char *path_read = NULL;

    while (query_next(query))
        *ARRAY_PUSH(arena, &changes) = take(query, arena);
    int result = query_close(query, err);

    for (size_t i = 0; result == 0 && i < changes.count; i++) {
        struct withdrawn *change = &changes.items[i];
        const char *commit = map_get(&versions->told.commits, change->id);

        if (commit && !*commit)
            continue;
        if (!text_equal(change->path, path_read))
            read_working_copy(head, change->path, &working_copy);
        path_read = change->path;
        if (commit)
            reaffirm(head, change, commit);
        else
            result = changes_delete(head->reading->writer, head->origin->project, change->id, err);
        restore(versions, head, change, &working_copy);
    }
    arena_free(&working_copy.arena);
    return result;
}
