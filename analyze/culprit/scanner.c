/* The mentions in blobs, trees and working files, and the limits that HEAD sets. */
#include <sys/stat.h>

#include "analyze/culprit/history.h"
#include "base/bounds.h"
#include "base/input.h"
#include "base/path.h"
#include "base/repo_tree.h"

enum {
    MOST_COMMITS = 5000,
    LARGEST_FILE = MEBIBYTE,      /* few are maintained by hand beyond this */
    LARGEST_PARSED = 4 * MEBIBYTE /* tokens take many times the memory of their text */
};

static const git_oid nothing;

static struct mentions read_bytes(struct scanner *scanner, const char *path, const char *bytes,
                                  size_t size)
{
    struct mentions found = { 0 };
    struct buf text = { 0 };
    struct input *input = NULL;
    struct error ignored;

    if (size < 2 || bytes[0] == '\x1F' || memcmp(bytes, "\x28\xB5", 2) == 0)
        return found; /* gzip or zstd, which the input would unpack */
    /* Zero bytes mean UTF-16 or a binary file, which gives no text. */
    if (!memchr(bytes, '\0', size) ||
        (input_open_memory(&input, bytes, size, &ignored) == 0 &&
         input_rest(input, &bytes, &size, &ignored) == 0 && !memchr(bytes, '\0', size)))
        buf_add(&text, bytes, size);
    input_close(input);
    if (text.length <= LARGEST_PARSED)
        found =
            mentions_find(scanner->arena, path, buf_text(&text), scanner->keys, &scanner->aliases);
    else if (name_contains_any(buf_text(&text), scanner->keys))
        strings_add_once(scanner->arena, &scanner->too_large, path);
    buf_free(&text);
    return found;
}

static struct mentions read_blob(struct scanner *scanner, const char *path, const git_oid *id)
{
    struct mentions found = { 0 };
    git_odb *objects = NULL;
    git_odb_object *blob = NULL;
    git_object_t type;
    size_t size;

    /* The header tells the size without inflating the rest. */
    if (git_repository_odb(&objects, scanner->repo->git) < 0 ||
        git_odb_read_header(&size, &type, objects, id) < 0)
        strings_add_once(scanner->arena, &scanner->missing, path);
    else if (size > (size_t)BOUND_COMMITTED_MB * MEBIBYTE)
        strings_add_once(scanner->arena, &scanner->too_large, path);
    else if ((size <= LARGEST_FILE || scanner->reads_large_files) &&
             git_odb_read(&blob, objects, id) == 0)
        found = read_bytes(scanner, path, git_odb_object_data(blob), git_odb_object_size(blob));
    git_odb_object_free(blob);
    git_odb_free(objects);
    return found;
}

struct mentions scanner_blob(struct scanner *scanner, const char *path, const git_oid *id)
{
    if (git_oid_is_zero(id) || file_syntax_of(path) == SYNTAX_NONE)
        return (struct mentions){ 0 };
    const char *key = arena_printf(scanner->arena, "%s %s", git_oid_tostr_s(id), path);
    struct mentions *found = map_get(&scanner->blobs, key);

    if (!found) {
        found = arena_alloc(scanner->arena, sizeof *found);
        *found = read_blob(scanner, path, id);
        map_put(scanner->arena, &scanner->blobs, key, found);
    }
    return *found;
}

git_oid scanner_find(const struct scanner *scanner, const char *revision, const char *path)
{
    git_object *blob = NULL;
    struct buf name = { 0 };

    buf_printf(&name, "%s:%s", revision, path);
    git_revparse_single(&blob, scanner->repo->git, name.data);
    const git_oid id = blob ? *git_object_id(blob) : nothing;

    git_object_free(blob);
    buf_free(&name);
    return id;
}

static struct mentions read_working_file(struct scanner *scanner, const char *path)
{
    const char *full_path = path_join(scanner->arena, scanner->repo->top, path);
    struct mentions found = { 0 };
    struct input *input = NULL;
    struct stat status;
    struct error ignored;
    const char *bytes = NULL;
    size_t size = 0;

    if (lstat(full_path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= LARGEST_FILE && input_open(&input, full_path, &ignored) == 0 &&
        input_rest(input, &bytes, &size, &ignored) == 0)
        found = read_bytes(scanner, path, bytes, size);
    input_close(input);
    return found;
}

struct listing {
    const struct scanner *scanner;
    struct repo_changes changes;
};

static bool is_wanted(void *context, const char *path, bool is_folder)
{
    const struct map *only = &((const struct listing *)context)->scanner->only;

    return only->count > 0 ? map_get(only, path) != NULL : file_counts(path, is_folder);
}

static int list_change(void *context, const struct repo_change *change, struct error *err)
{
    struct listing *listing = context;
    struct arena *arena = listing->scanner->arena;

    (void)err;
    *ARRAY_PUSH(arena, &listing->changes) =
        (struct repo_change){ arena_strdup(arena, change->path), change->before, change->after };
    return 0;
}

struct repo_changes scanner_changes(struct scanner *scanner, const git_oid *before,
                                    const git_oid *after)
{
    struct listing listing = { scanner };
    const struct repo_diff diff = { is_wanted, list_change, &listing };
    struct error err;

    if (!scanner->problem && repo_diff(scanner->repo, before, after, &diff, &err) < 0)
        scanner->problem = arena_strdup(scanner->arena, err.message);
    return listing.changes;
}

struct mentions scanner_tree(struct scanner *scanner, const git_oid *tree, bool is_checked_out)
{
    const struct repo_changes files = scanner_changes(scanner, &nothing, tree);
    struct mentions all = { 0 };

    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i].path;
        struct mentions found = scanner_blob(scanner, path, &files.items[i].after);

        if (is_checked_out && found.count > 0 && repo_is_modified(scanner->repo, path))
            found = read_working_file(scanner, path);
        for (size_t j = 0; j < found.count; j++)
            *ARRAY_PUSH(scanner->arena, &all) = found.items[j];
    }
    return all;
}

/* How many earlier mentions in its file have the same key. */
static size_t occurrence_of(const struct mentions *mentions, size_t index)
{
    const struct mention *mention = &mentions->items[index];
    size_t occurrence = 0;

    while (index-- > 0 && text_equal(mentions->items[index].file, mention->file))
        occurrence += text_equal(mentions->items[index].key, mention->key);
    return occurrence;
}

static int64_t limit_in(const struct configured_limit *limit, const git_oid *blob)
{
    const struct mentions mentions = scanner_blob(limit->scanner, limit->mention->file, blob);
    size_t occurrence = limit->occurrence;

    for (size_t i = 0; i < mentions.count; i++) {
        if (text_equal(mentions.items[i].key, limit->mention->key) && occurrence-- == 0)
            return mentions.items[i].limit;
    }
    return UNKNOWN;
}

static void note_changes(const struct configured_limits *limits, const struct tree_commit *commit,
                         const struct repo_change *file)
{
    for (size_t i = 0; i < limits->count; i++) {
        struct configured_limit *limit = &limits->items[i];
        struct arena *arena = limit->scanner->arena;

        if (!text_equal(limit->mention->file, file->path))
            continue;
        const int64_t before = limit_in(limit, &file->before);
        const int64_t after = limit_in(limit, &file->after);

        if (before != after)
            *ARRAY_PUSH(arena, &limit->changes) =
                (struct limit_change){ repo_hash(arena, &commit->id), commit->time_ms, before,
                                       after };
    }
}

struct configured_limits configured_load(struct arena *arena, const struct repo *repo,
                                         const struct strings *keys)
{
    struct configured_limits limits = { 0 };
    struct scanner *scanner = arena_alloc(arena, sizeof *scanner);
    struct tree_commit commit;

    if (!repo || !tree_commit_head(repo, &commit))
        return limits;
    *scanner = (struct scanner){ repo, arena, keys };
    const struct mentions mentions = scanner_tree(scanner, &commit.tree, false);

    for (size_t i = 0; i < mentions.count; i++) {
        const struct mention *mention = &mentions.items[i];
        /* A constant that is itself named as a limit is listed, and its uses are not. */
        const bool is_mere_use = mention->constant && name_is_limit(mention->constant, keys);

        if (mention->limit <= 0 || is_mere_use || mention->standing != STANDING_SURE)
            continue;
        *ARRAY_PUSH(arena, &limits) =
            (struct configured_limit){ scanner, mention, occurrence_of(&mentions, i) };
        for (const char *path = mention->file; map_add(arena, &scanner->only, path);)
            path = path_folder(arena, path);
    }
    bool has_more = limits.count > 0;

    /* Along first parents, since a branch's change is in force only once it is merged. */
    for (int count = 0; has_more && count < MOST_COMMITS; count++) {
        const struct tree_commit child = commit;

        has_more = tree_commit_step_back(repo, &commit);
        const struct repo_changes files =
            scanner_changes(scanner, has_more ? &commit.tree : &nothing, &child.tree);

        for (size_t i = 0; i < files.count; i++)
            note_changes(&limits, &child, &files.items[i]);
    }
    limits.problem = scanner->problem;
    return limits;
}

static int64_t limit_at_time(const struct configured_limit *limit, int64_t time_ms)
{
    /* Without a time, only a setting that never changed can be told. */
    if (!is_known(time_ms))
        return limit->changes.count == 1 ? limit->mention->limit : UNKNOWN;
    for (size_t i = 0; i < limit->changes.count; i++) {
        if (limit->changes.items[i].time_ms <= time_ms)
            return limit->changes.items[i].after;
    }
    return UNKNOWN;
}

int64_t configured_at(const struct configured_limit *limit, const char *commit, int64_t time_ms)
{
    const git_oid blob =
        commit ? scanner_find(limit->scanner, commit, limit->mention->file) : nothing;
    const int64_t number =
        git_oid_is_zero(&blob) ? limit_at_time(limit, time_ms) : limit_in(limit, &blob);

    return number > 0 ? number : UNKNOWN; /* zero turns a limit off */
}
