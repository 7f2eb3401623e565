#include "ingest/git/search.h"

#include "base/hash.h"
#include "schema/store.h"

bool search_goes_on(const struct search *search)
{
    return !search->err.message[0] && !search->writer->has_failed;
}

void search_tell(struct search *search, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    strings_add_once(search->arena, &search->summary->history_problems,
                     arena_vprintf(search->arena, format, args));
    va_end(args);
}

void search_miss_object(struct search *search, const struct error *cause)
{
    if (repo_is_partial(search->repo))
        search_tell(search,
                    "some committed versions in '%s' were not read: this partial clone lacks them",
                    search->origin->project);
    else
        search->err = *cause;
}

struct query search_query(const struct search *search, const char *sql)
{
    struct query query = query_open(search->writer->db, sql);

    query_bind_text(&query, ":project", search->origin->project);
    return query;
}

void search_bind_list(const struct search *search, struct query *query, const char *name,
                      const struct strings *texts)
{
    json_t *list = value_from_texts(texts);

    query_bind_text(query, name, value_canonical(search->arena, list));
    json_decref(list);
}

void search_add(struct search *search, struct fact *fact)
{
    if (!fact->values[FACT_PROJECT].is_known)
        fact_set_text(fact, "project", search->origin->project);
    writer_add(search->writer, &search->batch, fact);
}

void search_store(struct search *search)
{
    writer_finish(search->writer, &search->batch, search_goes_on(search), NULL);
}

void search_revive(struct search *search, const char *type, const char *id)
{
    if (search_goes_on(search) &&
        revival_allow(search->writer->db, type, search->origin->project, id, &search->err) < 0)
        writer_fail(search->writer, &search->err);
}

struct ref_mark mark_load(struct search *search, const char *ref, uint64_t purpose)
{
    const char *git_folder = git_repository_commondir(search->repo->git);
    sqlite3 *db = search->writer->db;
    uint64_t scope = hash_text(hash_text(purpose, search->origin->project), ref);
    git_oid edge = { { 0 } };

    /* A mark holds only until a shallow clone is deepened. */
    git_odb_hashfile(&edge, path_join(search->arena, git_folder, "shallow"), GIT_OBJECT_BLOB);
    scope = hash_text(hash_text(scope, git_folder), git_oid_tostr_s(&edge));
    struct ref_mark mark = { .scope = (int64_t)hash_text(scope, search->origin->top),
                             .shared_scope = (int64_t)scope };

    files_load_mark(db, search->arena, mark.shared_scope, &mark.shared_tip, &search->err);
    files_load_mark(db, search->arena, mark.scope, &mark.tip, &search->err);
    return mark;
}

struct repo_log mark_list_unread(struct search *search, const struct ref_mark *mark,
                                 const struct branch *branch)
{
    const char *tip = branch->tip;
    struct strings hidden = { 0 };
    struct repo_log log = { 0 };

    if (!search_goes_on(search) || text_equal(mark->tip, tip))
        return log;
    for (size_t i = 0; i < branch->hidden.count; i++)
        strings_add(search->arena, &hidden, branch->hidden.items[i]);
    if (mark->tip)
        strings_add(search->arena, &hidden, mark->tip);
    if (mark->shared_tip)
        strings_add(search->arena, &hidden, mark->shared_tip);
    /* A first walk can take long, and other writers would wait for it. */
    if (hidden.count == 0)
        writer_commit(search->writer);
    repo_walk(search->repo, search->arena, &(struct strings){ &tip, 1 }, &hidden, SIZE_MAX, &log,
              &search->err);
    return log;
}

void mark_move(struct search *search, const struct ref_mark *mark, const char *tip)
{
    if (!search_goes_on(search) || text_equal(mark->tip, tip))
        return;
    if (files_save_mark(search->writer->db, mark->scope, tip, &search->err) < 0 ||
        files_save_mark(search->writer->db, mark->shared_scope, tip, &search->err) < 0)
        writer_fail(search->writer, &search->err);
}
