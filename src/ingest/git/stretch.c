#include "ingest/git/stretch.h"

#include "base/hash.h"
#include "base/repo_walk.h"
#include "base/text.h"

int stretch_open(struct stretch *stretch, const struct branch *branch, uint64_t purpose,
                 struct arena *arena, struct error *err)
{
    const struct origin *origin = branch->origin;
    uint64_t scope = hash_text(hash_text(purpose, origin->project), origin->top);

    /* A mark holds only until a shallow clone is deepened. */
    scope = hash_integer(scope, git_repository_is_shallow(origin->repo->git));
    *stretch = (struct stretch){ .scope = (int64_t)hash_text(scope, branch->ref) };
    return files_load_mark(branch->reading->writer->db, arena, stretch->scope, &stretch->mark, err);
}

int stretch_list(struct stretch *stretch, const struct branch *branch, size_t most,
                 struct arena *arena, struct error *err)
{
    struct strings tips = { 0 };
    struct strings hidden = { 0 };

    if (text_equal(stretch->mark, branch->tip))
        return 0;
    for (size_t i = 0; i < branch->hidden.count; i++)
        strings_add(arena, &hidden, branch->hidden.items[i]);
    if (stretch->mark)
        strings_add(arena, &hidden, stretch->mark);
    strings_add(arena, &tips, branch->tip);
    return repo_walk(branch->origin->repo, arena, &tips, &hidden, most, &stretch->log, err);
}

int stretch_finish(const struct stretch *stretch, const struct branch *branch, struct error *err)
{
    struct writer *writer = branch->reading->writer;

    if (writer->has_failed || text_equal(stretch->mark, branch->tip))
        return 0;
    if (files_save_mark(writer->db, stretch->scope, branch->tip, err) < 0)
        return writer_fail(writer, err);
    return 0;
}
