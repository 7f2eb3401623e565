#include "ingest/git/copies.h"

#include <fnmatch.h>

#include "base/document.h"
#include "base/map.h"
#include "base/member.h"
#include "base/path.h"
#include "base/text.h"

#define REF_FOLDER "/entire/checkpoints/"

enum {
    SHARD_LENGTH = 2,
    SHORTEST_ID = 12,
    MOST_DEPTH = 4 /* a shard, a checkpoint, "tasks" and a tool call */
};

struct listing {
    git_repository *git;
    git_odb *objects;
    struct arena *arena;
    struct map seen; /* a local ref and its remote one are mostly the same */
    struct copies copies;
};

struct folder {
    const char *label; /* ends with ':' or '/' */
    const char *checkpoint;
    int depth; /* on the branch, whose first two levels spell the checkpoint's id */
};

void copy_describe(struct copy *copy, struct arena *arena, const char *metadata, size_t length)
{
    struct document document = { 0 };
    struct error ignored;

    if (document_from_json(&document, metadata, length, &ignored) == 0) {
        copy->session =
            arena_strdup(arena, text_or(member_text(document.root, "session_id"), copy->session));
        copy->time_ms = member_time(document.root, "created_at", ZONE_UTC);
    }
    document_free(&document);
}

static void read_metadata(const struct listing *listing, const git_tree *tree, struct copy *copy)
{
    const git_tree_entry *entry = git_tree_entry_byname(tree, "metadata.json");
    git_blob *blob = NULL;
    struct buf text = { 0 };

    if (!entry || repo_blob_is_too_large(listing->git, git_tree_entry_id(entry)) ||
        git_blob_lookup(&blob, listing->git, git_tree_entry_id(entry)) < 0)
        return;
    buf_add(&text, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob));
    copy_describe(copy, listing->arena, buf_text(&text), text.length);
    buf_free(&text);
    git_blob_free(blob);
}

/* A long transcript goes on in NAME.001, NAME.002 and so on. False if the clone lacks one. */
static bool find_chunks(const struct listing *listing, const git_tree *tree, const char *name,
                        struct copy *copy)
{
    struct arena *arena = listing->arena;

    for (const git_tree_entry *entry = git_tree_entry_byname(tree, name); entry;) {
        struct copy_chunk *chunk = ARRAY_PUSH(arena, &copy->chunks);
        git_object_t type = GIT_OBJECT_INVALID;

        chunk->id = *git_tree_entry_id(entry);
        if (git_odb_read_header(&chunk->size, &type, listing->objects, &chunk->id) < 0)
            return false;
        copy->size += chunk->size;
        entry =
            git_tree_entry_byname(tree, arena_printf(arena, "%s.%03zu", name, copy->chunks.count));
    }
    return true;
}

static void add_copy(struct listing *listing, const git_tree *tree, struct folder folder,
                     const char *name)
{
    const char *label = arena_printf(listing->arena, "%s%s", folder.label, name);
    const bool is_subagent = text_starts_with(name, "agent-");
    struct copy copy = { folder.checkpoint,
                         is_subagent ? arena_strdup(listing->arena, name) : label, label, UNKNOWN };

    if (!find_chunks(listing, tree, name, &copy)) {
        listing->copies.missing++;
        return;
    }
    if (!is_subagent)
        read_metadata(listing, tree, &copy);
    if (copy.size > 0)
        *ARRAY_PUSH(listing->arena, &listing->copies.present) = copy;
}

/* The branch may also hold a stray copy of the work tree. */
static bool may_enter(struct folder folder, const char *name)
{
    return folder.depth == 0 ? strlen(name) == SHARD_LENGTH : folder.depth < MOST_DEPTH;
}

static struct folder enter(struct arena *arena, struct folder folder, const char *name)
{
    folder.label = arena_printf(arena, "%s%s/", folder.label, name);
    if (folder.depth++ < 2)
        folder.checkpoint = arena_printf(arena, "%s%s", folder.checkpoint, name);
    return folder;
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH ends it
static void list_folder(struct listing *listing, const git_oid *id, struct folder folder)
{
    struct arena *arena = listing->arena;
    git_tree *tree = NULL;

    if (!map_add(arena, &listing->seen,
                 arena_printf(arena, "%s %s", folder.checkpoint, git_oid_tostr_s(id))))
        return;
    if (git_tree_lookup(&tree, listing->git, id) < 0) {
        listing->copies.missing++;
        return;
    }
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(entry);
        const git_object_t type = git_tree_entry_type(entry);
        const bool is_transcript =
            text_equal(name, "full.jsonl") || fnmatch("agent-*.jsonl", name, 0) == 0;

        if (type == GIT_OBJECT_TREE && may_enter(folder, name))
            list_folder(listing, git_tree_entry_id(entry), enter(arena, folder, name));
        else if (type == GIT_OBJECT_BLOB && is_transcript && folder.depth >= 2)
            add_copy(listing, tree, folder, name);
    }
    git_tree_free(tree);
}

/* The ref is the branch of all checkpoints, "v1", or one checkpoint's own, "SHARD/ID". */
static void list_ref(struct listing *listing, const char *name)
{
    const char *rest = strstr(name, REF_FOLDER) + strlen(REF_FOLDER);
    const char *id = path_base(rest);
    const bool is_own = id == rest + SHARD_LENGTH + 1 && strlen(id) >= SHORTEST_ID;
    git_reference *ref = NULL;
    git_object *commit = NULL;

    if ((is_own || text_equal(rest, "v1")) && git_reference_lookup(&ref, listing->git, name) == 0 &&
        git_reference_peel(&commit, ref, GIT_OBJECT_COMMIT) == 0) {
        const char *label = arena_printf(listing->arena, "%s:", git_reference_shorthand(ref));

        list_folder(listing, git_commit_tree_id((git_commit *)commit),
                    is_own ? (struct folder){ label, id, 2 } : (struct folder){ label, "", 0 });
    }
    git_object_free(commit);
    git_reference_free(ref);
}

static struct strings find_refs(git_repository *git, struct arena *arena)
{
    struct strings refs = { 0 };
    git_reference_iterator *iterator = NULL;
    const char *name = NULL;

    if (git_reference_iterator_glob_new(&iterator, git, "refs*" REF_FOLDER "*") < 0)
        return refs;
    while (git_reference_next_name(&name, iterator) == 0)
        strings_add(arena, &refs, arena_strdup(arena, name));
    git_reference_iterator_free(iterator);
    ARRAY_SORT(&refs, text_order_naturally);
    return refs;
}

static int by_session_and_size(const void *left, const void *right)
{
    const struct copy *a = left;
    const struct copy *b = right;

    if (!text_equal(a->session, b->session))
        return strcmp(a->session, b->session);
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return strcmp(a->label, b->label);
}

struct copies copies_find(const struct repo *repo, struct arena *arena)
{
    const struct strings refs = find_refs(repo->git, arena);
    struct listing listing = { .git = repo->git, .arena = arena };

    if (git_repository_odb(&listing.objects, repo->git) < 0)
        return listing.copies;
    for (size_t i = 0; i < refs.count; i++)
        list_ref(&listing, refs.items[i]);
    git_odb_free(listing.objects);
    ARRAY_SORT(&listing.copies.present, by_session_and_size);
    return listing.copies;
}
