#include "ingest/formats/undated.h"

#include "base/file.h"
#include "ingest/formats/fields.h"

enum {
    WITH_COMMIT = 1,
    WITH_DETAIL = 2,
    WITH_TIME = 4
};

int64_t undated_flag_time(const struct import *import)
{
    const struct provenance *provenance = &import->provenance;

    return text_equal(provenance->time_basis, "flag") ? provenance->time_ms : UNKNOWN;
}

void undated_keep_flag_time(struct import *import, int64_t time_ms)
{
    if (is_known(time_ms)) {
        import->provenance.time_ms = time_ms;
        import->provenance.time_basis = "flag";
    }
}

/* A checkout writes such a file anew, and the flags then speak of the checkout. */
static bool is_checked_out(struct import *import)
{
    const bool has_flags = import->settings->commit || is_known(undated_flag_time(import));

    return has_flags && origins_file_state(import->origins, import->provenance.origin,
                                           import->source->path) == REPO_COMMITTED;
}

/* What was noted of the file, if no review has been written to it since; else a new note. */
static json_t *memo_of(struct import *import)
{
    const struct file_record *previous = import->previous;
    const int64_t mtime_ns = file_mtime_ns(import->source->path);
    const char *content = hash_label(import->arena, hash_text(0, source_head(import->source)));
    const bool is_from_format_1 = previous && previous->is_undated && !previous->progress;
    json_t *memo = previous && previous->progress ? json_loads(previous->progress, 0, NULL) : NULL;

    if (member_is(memo, "content", content) &&
        (json_integer_value(member(memo, "mtime_ns")) == mtime_ns || is_checked_out(import)))
        return memo;
    json_decref(memo);
    memo = json_object();
    member_set_text(memo, "content", content);
    member_set_integer(memo, "mtime_ns", mtime_ns);
    if (is_from_format_1 || is_checked_out(import))
        member_set_flag(memo, "is_by_content", true);
    return memo;
}

struct circumstances undated_review_circumstances(struct import *import)
{
    const struct circumstances none = { .time_ms = UNKNOWN };

    if (import->version)
        return none;
    json_t *memo = memo_of(import);
    const bool is_by_content = member(memo, "is_by_content") != NULL;
    const char *commit = text_or(member_text(memo, "commit"), import->settings->commit);

    undated_keep_flag_time(import, member_integer(memo, "time"));
    const struct circumstances known = { arena_strdup(import->arena, commit),
                                         .time_ms = undated_flag_time(import) };

    member_set_text(memo, "commit", known.commit);
    member_set_integer(memo, "time", known.time_ms);
    import->record->progress = value_canonical(import->record_arena, memo);
    json_decref(memo);
    return is_by_content ? none : known;
}

/* Ids must never change, and a test run's has always taken in an unknown commit and scope. */
static uint64_t hash_with(const char *type_name, uint64_t hash, struct circumstances known,
                          unsigned parts)
{
    if (parts & (WITH_COMMIT | WITH_DETAIL) || text_equal(type_name, "test_run")) {
        hash = hash_text(hash, parts & WITH_COMMIT ? known.commit : NULL);
        hash = hash_text(hash, parts & WITH_DETAIL ? known.detail : NULL);
    }
    return parts & WITH_TIME ? hash_integer(hash, known.time_ms) : hash;
}

struct fact undated_fact(struct arena *arena, const char *type_name, const char *prefix,
                         uint64_t content_hash, struct circumstances known)
{
    const unsigned all = (known.commit ? WITH_COMMIT : 0U) | (known.detail ? WITH_DETAIL : 0U) |
                         (is_known(known.time_ms) ? WITH_TIME : 0U);
    struct strings ids = { 0 };

    for (unsigned parts = 0; parts <= all; parts++) {
        const char *label = hash_label(arena, hash_with(type_name, content_hash, known, parts));

        if ((parts & all) == parts)
            strings_add(arena, &ids, arena_printf(arena, "%s%s", prefix, label));
    }
    struct fact fact = fact_new(type_name, ids.items[--ids.count]);

    fact_set_text(&fact, "commit", known.commit);
    fill_replaced(arena, &fact, &ids);
    return fact;
}
