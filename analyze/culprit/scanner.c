/* The mentions in blobs, trees and working files, and the limits that HEAD sets. */
#include <sys/stat.h>

#include "analyze/culprit/history.h"
#include "base/bounds.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_COMMITS = 5000,
    LARGEST_FILE = MEBIBYTE,      /* few are maintained by hand beyond this */
    LARGEST_PARSED = 4 * MEBIBYTE /* tokens take many times the memory of their text */
};

static void note_path(struct arena *arena, struct strings *paths, const char *path)
{
    strings_add_once(arena, paths, arena_strdup(arena, path));
}

/* Zero bytes mean UTF-16 or a binary file, which gives no text. */
static void add_text(struct buf *text, const char *bytes, size_t size)
{
    struct input *input = NULL;
    struct error ignored;

    if (size < 2 || bytes[0] == '\x1F' || memcmp(bytes, "\x28\xB5", 2) == 0)
        return; /* gzip or zstd, which the input would unpack */
    if (memchr(bytes, '\0', size) &&
        (input_open_memory(&input, bytes, size, &ignored) < 0 ||
         input_rest(input, &bytes, &size, &ignored) < 0 || memchr(bytes, '\0', size)))
        size = 0;
    buf_add(text, bytes, size);
    input_close(input);
}

static struct mentions read_bytes(struct scanner *scanner, const char *path, const char *bytes,
                                  size_t size)
{
    struct mentions found = { 0 };
    struct buf text = { 0 };

    add_text(&text, bytes, size);
    if (text.length <= LARGEST_PARSED)
        found =
            mentions_find(scanner->arena, path, buf_text(&text), scanner->keys, scanner->aliases);
    else if (name_contains_any(buf_text(&text), scanner->keys))
        note_path(scanner->arena, &scanner->too_large, path);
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
        note_path(scanner->arena, &scanner->missing, path);
    else if (size > (size_t)BOUND_COMMITTED_MB * MEBIBYTE)
        note_path(scanner->arena, &scanner->too_large, path);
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

struct mentions scanner_working_file(struct scanner *scanner, const char *path)
{
    const char *full_path = path_join(scanner->arena, scanner->repo->top, path);
    struct stat status;

    if (lstat(full_path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE)
        return (struct mentions){ 0 };
    FILE *file = fopen(full_path, "rb");

    if (!file)
        return (struct mentions){ 0 };
    char *bytes = xrealloc(NULL, (size_t)status.st_size + 1);
    const size_t size = fread(bytes, 1, (size_t)status.st_size, file);
    const struct mentions found = read_bytes(scanner, path, bytes, size);

    free(bytes);
    fclose(file);
    return found;
}

struct listing {
    struct arena *arena;
    struct repo_changes *changes;
};

static int list_change(void *context, const struct repo_change *change, struct error *err)
{
    const struct listing *listing = context;

    (void)err;
    *ARRAY_PUSH(listing->arena, listing->changes) =
        (struct repo_change){ arena_strdup(listing->arena, change->path), change->before,
                              change->after };
    return 0;
}

int scanner_changes(const struct scanner *scanner, const git_oid *before, const git_oid *after,
                    struct repo_changes *changes, struct error *err)
{
    struct listing listing = { scanner->arena, changes };
    const struct repo_diff diff = { file_counts, list_change, &listing };

    return repo_diff(scanner->repo, before, after, &diff, err);
}

int scanner_tree(struct scanner *scanner, const git_oid *tree, struct mentions *mentions,
                 struct error *err)
{
    const git_oid empty = { { 0 } };
    struct repo_changes files = { 0 };
    const int result = scanner_changes(scanner, &empty, tree, &files, err);

    for (size_t i = 0; i < files.count; i++) {
        const struct mentions found =
            scanner_blob(scanner, files.items[i].path, &files.items[i].after);

        for (size_t j = 0; j < found.count; j++)
            *ARRAY_PUSH(scanner->arena, mentions) = found.items[j];
    }
    return result;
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

static int64_t number_in(const struct configured_limits *limits,
                         const struct configured_limit *limit, const git_oid *blob)
{
    const struct mentions mentions = scanner_blob(limits->scanner, limit->mention->file, blob);
    size_t occurrence = limit->occurrence;

    for (size_t i = 0; i < mentions.count; i++) {
        if (text_equal(mentions.items[i].key, limit->mention->key) && occurrence-- == 0)
            return mention_limit(&mentions.items[i]);
    }
    return UNKNOWN;
}

struct walk {
    struct configured_limits *limits;
    git_commit *commit;
};

static bool leads_to_limit(void *context, const char *path, bool is_folder)
{
    const struct configured_limits *limits = ((const struct walk *)context)->limits;

    for (size_t i = 0; i < limits->all.count; i++) {
        const char *file = limits->all.items[i].mention->file;

        if (text_starts_with(file, path) && file[strlen(path)] == (is_folder ? '/' : '\0'))
            return true;
    }
    return false;
}

static int note_changes(void *context, const struct repo_change *change, struct error *err)
{
    const struct walk *walk = context;
    struct arena *arena = walk->limits->scanner->arena;

    (void)err;
    for (size_t i = 0; i < walk->limits->all.count; i++) {
        struct configured_limit *limit = &walk->limits->all.items[i];

        if (!text_equal(limit->mention->file, change->path))
            continue;
        const int64_t before = number_in(walk->limits, limit, &change->before);
        const int64_t after = number_in(walk->limits, limit, &change->after);

        if (before != after)
            *ARRAY_PUSH(arena, &limit->changes) =
                (struct limit_change){ repo_hash(arena, git_commit_id(walk->commit)),
                                       git_commit_time(walk->commit) * SECOND_MS, before, after };
    }
    return 0;
}

/* Along first parents, since a branch's change is in force only once it is merged. Frees `head`. */
static int walk_history(struct configured_limits *limits, git_commit *head, struct error *err)
{
    struct walk walk = { limits, head };
    const struct repo_diff diff = { leads_to_limit, note_changes, &walk };
    int result = 0;

    for (int count = 0; walk.commit && result == 0 && count < MOST_COMMITS; count++) {
        git_commit *parent = NULL;
        git_oid parent_tree = { { 0 } };

        if (git_commit_parent(&parent, walk.commit, 0) == 0)
            parent_tree = *git_commit_tree_id(parent);
        result = repo_diff(limits->scanner->repo, &parent_tree, git_commit_tree_id(walk.commit),
                           &diff, err);
        git_commit_free(walk.commit);
        walk.commit = parent;
    }
    git_commit_free(walk.commit);
    return result;
}

struct configured_limits configured_load(struct arena *arena, const struct repo *repo,
                                         const struct strings *keys)
{
    struct configured_limits limits = { arena_alloc(arena, sizeof *limits.scanner), keys };
    git_commit *head = repo ? repo_head(repo) : NULL;
    struct mentions mentions = { 0 };
    struct error err;

    if (!head)
        return limits;
    *limits.scanner = (struct scanner){ repo, arena, keys };
    int result = scanner_tree(limits.scanner, git_commit_tree_id(head), &mentions, &err);

    for (size_t i = 0; i < mentions.count; i++) {
        const struct mention *mention = &mentions.items[i];
        /* A constant that is itself named as a limit is listed, and its uses are not. */
        const bool is_mere_use = mention->constant && name_is_limit(mention->constant, keys);

        if (mention_limit(mention) > 0 && !is_mere_use && mention->standing == STANDING_SURE)
            *ARRAY_PUSH(arena, &limits.all) =
                (struct configured_limit){ mention, mention_limit(mention),
                                           occurrence_of(&mentions, i) };
    }
    if (result == 0 && limits.all.count > 0)
        result = walk_history(&limits, head, &err);
    else
        git_commit_free(head);
    if (result < 0)
        limits.problem = arena_strdup(arena, err.message);
    return limits;
}

static int64_t number_at_time(const struct configured_limit *limit, int64_t time_ms)
{
    /* Without a time, only a setting that never changed can be told. */
    if (!is_known(time_ms))
        return limit->changes.count == 1 ? limit->number : UNKNOWN;
    for (size_t i = 0; i < limit->changes.count; i++) {
        if (limit->changes.items[i].time_ms <= time_ms)
            return limit->changes.items[i].after;
    }
    return UNKNOWN;
}

int64_t configured_at(const struct configured_limits *limits, const struct configured_limit *limit,
                      const char *commit, int64_t time_ms)
{
    git_object *blob = NULL;
    struct buf revision = { 0 };

    buf_printf(&revision, "%s:%s", text_or(commit, ""), limit->mention->file);
    const int64_t number =
        commit && git_revparse_single(&blob, limits->scanner->repo->git, revision.data) == 0
            ? number_in(limits, limit, git_object_id(blob))
            : number_at_time(limit, time_ms);

    git_object_free(blob);
    buf_free(&revision);
    return number > 0 ? number : UNKNOWN; /* zero turns a limit off */
}
