#include "ingest/git/stretch.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/repo.h"
#include "base/text.h"

/* A mark holds only until a shallow clone is deepened. */
static uint64_t hash_edge(uint64_t hash, const char *git_folder, struct arena *arena)
{
    git_oid edge = { { 0 } };

    git_odb_hashfile(&edge, path_join(arena, git_folder, "shallow"), GIT_OBJECT_BLOB);
    return hash_text(hash, git_oid_tostr_s(&edge));
}

int stretch_open(struct stretch *stretch, const struct branch *branch, uint64_t purpose,
                 struct arena *arena, struct error *err)
{
    const struct origin *origin = branch->origin;
    const char *git_folder = git_repository_commondir(origin->repo->git);
    sqlite3 *db = branch->reading->writer->db;
    uint64_t scope = hash_text(hash_text(purpose, origin->project), branch->ref);

    scope = hash_edge(hash_text(scope, git_folder), git_folder, arena);
    *stretch = (struct stretch){ .scope = (int64_t)hash_text(scope, origin->top),
                                 .shared_scope = (int64_t)scope };
    if (files_load_mark(db, arena, stretch->shared_scope, &stretch->shared_mark, err) < 0)
        return -1;
    return files_load_mark(db, arena, stretch->scope, &stretch->mark, err);
}

int stretch_list(struct stretch *stretch, const struct branch *branch, struct arena *arena,
                 struct error *err)
{
    struct strings tips = { 0 };
    struct strings hidden = { 0 };

    if (text_equal(stretch->mark, branch->tip))
        return 0;
    for (size_t i = 0; i < branch->hidden.count; i++)
        strings_add(arena, &hidden, branch->hidden.items[i]);
    if (stretch->mark)
        strings_add(arena, &hidden, stretch->mark);
    if (stretch->shared_mark)
        strings_add(arena, &hidden, stretch->shared_mark);
    /* A first walk can take long, and other writers would wait for it. */
    if (hidden.count == 0)
        writer_commit(branch->reading->writer);
    strings_add(arena, &tips, branch->tip);
    return repo_walk(branch->origin->repo, arena, &tips, &hidden, SIZE_MAX, &stretch->log, err);
}

int stretch_finish(const struct stretch *stretch, const struct branch *branch, struct error *err)
{
    struct writer *writer = branch->reading->writer;

    if (writer->has_failed || text_equal(stretch->mark, branch->tip))
        return 0;
    if (files_save_mark(writer->db, stretch->scope, branch->tip, err) < 0 ||
        files_save_mark(writer->db, stretch->shared_scope, branch->tip, err) < 0)
        return writer_fail(writer, err);
    return 0;
}

struct query branch_query(const struct branch *branch, const char *sql)
{
    struct query query = query_open(branch->reading->writer->db, sql);

    query_bind_text(&query, ":project", branch->origin->project);
    return query;
}

void branch_put(const struct branch *branch, struct fact *fact)
{
    struct batch batch = { 0 };

    fact_set_text(fact, "project", branch->origin->project);
    writer_add(branch->reading->writer, &batch, fact);
    writer_finish(branch->reading->writer, &batch, true, NULL);
}
