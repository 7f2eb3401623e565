#include "analyze/turn_limits/source/scanner.h"

#include <sys/stat.h>

#include "analyze/turn_limits/source/file_kind.h"
#include "base/path.h"
#include "base/repo_diff.h"

enum {
    LARGEST_FILE = 1 << 20 /* nobody maintains a larger one by hand */
};

static struct mentions read_bytes(const struct scanner *scanner, const char *path,
                                  const char *bytes, size_t size)
{
    if (size == 0 || memchr(bytes, '\0', size))
        return (struct mentions){ 0 };
    char *text = xrealloc(NULL, size + 1);

    memcpy(text, bytes, size);
    text[size] = '\0';
    const struct mentions found =
        mentions_find(scanner->arena, path, text, scanner->keys, scanner->aliases);

    free(text);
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
        strings_add_once(scanner->arena, &scanner->missing, arena_strdup(scanner->arena, path));
    else if (size <= LARGEST_FILE && git_odb_read(&blob, objects, id) == 0)
        found = read_bytes(scanner, path, git_odb_object_data(blob), git_odb_object_size(blob));
    git_odb_object_free(blob);
    git_odb_free(objects);
    return found;
}

struct mentions scanner_blob(struct scanner *scanner, const char *path, const git_oid *id)
{
    const enum syntax syntax = file_syntax_of(path);

    if (git_oid_is_zero(id) || syntax == SYNTAX_NONE)
        return (struct mentions){ 0 };
    const char *key = arena_printf(scanner->arena, "%s %d", git_oid_tostr_s(id), (int)syntax);
    struct mentions *found = map_get(&scanner->blobs, key);

    if (!found) {
        found = arena_alloc(scanner->arena, sizeof *found);
        *found = read_blob(scanner, path, id);
        map_put(scanner->arena, &scanner->blobs, key, found);
    }
    return *found;
}

struct mentions scanner_working_file(const struct scanner *scanner, const char *path)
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

struct tree_scan {
    struct scanner *scanner;
    struct mentioning_files *files;
};

static int scan_file(void *context, const struct repo_change *change, struct error *err)
{
    const struct tree_scan *scan = context;
    struct arena *arena = scan->scanner->arena;
    const struct mentions found = scanner_blob(scan->scanner, change->path, &change->after);

    (void)err;
    if (found.count > 0)
        *ARRAY_PUSH(arena, scan->files) =
            (struct mentioning_file){ arena_strdup(arena, change->path), found };
    return 0;
}

int scanner_tree(struct scanner *scanner, const git_oid *tree, struct mentioning_files *files,
                 struct error *err)
{
    const git_oid empty = { { 0 } };
    struct tree_scan scan = { scanner, files };
    const struct repo_diff diff = { file_counts, scan_file, &scan };

    return repo_diff(scanner->repo, &empty, tree, &diff, err);
}
