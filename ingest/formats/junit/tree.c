#include "ingest/formats/junit/tree.h"

#include "base/path.h"
#include "base/text.h"

struct walk {
    struct tree tree;
    struct arena *arena;
};

void paths_add(struct arena *arena, struct map *map, const char *key, const char *path)
{
    struct strings *paths = map_get(map, key);

    if (!paths) {
        paths = arena_alloc(arena, sizeof *paths);
        map_put(arena, map, key, paths);
    }
    if (paths->count == 0 || paths->items[paths->count - 1] != path)
        strings_add(arena, paths, path);
}

static const char *extension_of(const char *path)
{
    return text_or(strrchr(path_base(path), '.'), path + strlen(path));
}

static const char *without_extension(struct arena *arena, const char *path)
{
    return arena_strndup(arena, path, (size_t)(extension_of(path) - path));
}

static void add(struct walk *walk, const char *path)
{
    strings_add(walk->arena, &walk->tree.paths, path);
    paths_add(walk->arena, &walk->tree.by_stem, without_extension(walk->arena, path_base(path)),
              path);
}

static int add_entry(const char *folder, const git_tree_entry *entry, void *context)
{
    struct walk *walk = context;

    if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
        add(walk, arena_printf(walk->arena, "%s%s", folder, git_tree_entry_name(entry)));
    return 0;
}

struct tree tree_of_commit(const struct repo *repo, const char *commit, struct arena *arena)
{
    struct walk walk = { .arena = arena };
    git_object *root = NULL;

    if (git_revparse_single(&root, repo->git, arena_printf(arena, "%s^{tree}", commit)) == 0)
        git_tree_walk((const git_tree *)root, GIT_TREEWALK_PRE, add_entry, &walk);
    git_object_free(root);
    return walk.tree;
}

static int add_present(const char *path, unsigned int status, void *context)
{
    struct walk *walk = context;

    if (!(status & GIT_STATUS_WT_DELETED))
        add(walk, arena_strdup(walk->arena, path));
    return 0;
}

struct tree tree_of_work(const struct repo *repo, struct arena *arena)
{
    const git_status_options options = {
        .version = GIT_STATUS_OPTIONS_VERSION,
        .show = GIT_STATUS_SHOW_WORKDIR_ONLY,
        .flags = GIT_STATUS_OPT_INCLUDE_UNMODIFIED | GIT_STATUS_OPT_INCLUDE_UNTRACKED |
                 GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS | GIT_STATUS_OPT_EXCLUDE_SUBMODULES,
    };
    struct walk walk = { .arena = arena };

    /* libgit2 cannot read a split or sparse index. */
    if (git_status_foreach_ext(repo->git, &options, add_present, &walk) < 0)
        return tree_of_commit(repo, "HEAD", arena);
    return walk.tree;
}

/*
 * Higher for a longer common ending, in whole names, and highest for equal paths. A file name
 * alone is no fit when both paths go on in different folders.
 */
static size_t fit(const char *a, const char *b)
{
    size_t i = strlen(a);
    size_t j = strlen(b);
    size_t names = 0;

    for (; i > 0 && j > 0 && a[i - 1] == b[j - 1]; i--, j--) {
        if (a[i - 1] == '/')
            names++;
    }
    if (i == 0 && j == 0)
        return SIZE_MAX;
    if ((i == 0 && b[j - 1] == '/') || (j == 0 && a[i - 1] == '/'))
        return names + 1;
    return names > 1 ? names : 0;
}

static bool is_module(const char *path)
{
    static const char *const extensions[] = { ".py", ".java", ".kt",    ".scala", ".groovy", ".cs",
                                              ".rb", ".php",  ".swift", ".clj",   NULL };

    return text_is_one_of(extension_of(path), extensions);
}

static const char *find(const struct tree *tree, const char *wanted, bool has_extension,
                        struct arena *scratch)
{
    const char *name = path_base(wanted);
    const struct strings *paths =
        map_get(&tree->by_stem, has_extension ? without_extension(scratch, name) : name);
    const char *best = NULL;
    size_t best_fit = 0;

    for (size_t i = 0; paths && i < paths->count; i++) {
        const char *path = paths->items[i];

        if (!has_extension && !is_module(path))
            continue;
        const size_t this_fit =
            fit(has_extension ? path : without_extension(scratch, path), wanted);

        if (this_fit == best_fit)
            best = NULL;
        if (this_fit > best_fit) {
            best = path;
            best_fit = this_fit;
        }
    }
    return best;
}

static void replace_all(char *text, char old, char replacement)
{
    for (char *found = strchr(text, old); found; found = strchr(found, old))
        *found = replacement;
}

const char *tree_find_path(const struct tree *tree, const char *path, struct arena *scratch)
{
    char *wanted = arena_strdup(scratch, path);

    replace_all(wanted, '\\', '/');
    while (text_starts_with(wanted, "./") || text_starts_with(wanted, "../"))
        wanted = strchr(wanted, '/') + 1;
    return find(tree, wanted, true, scratch);
}

const char *tree_find_module(const struct tree *tree, const char *dotted, struct arena *scratch)
{
    char *wanted = arena_strndup(scratch, dotted, strcspn(dotted, "$"));

    replace_all(wanted, '.', '/');
    replace_all(wanted, '\\', '/');
    for (;;) {
        const char *path = find(tree, wanted, false, scratch);
        char *last = strrchr(wanted, '/');

        /* Only classes are dropped. Without its module, a name is that of a package. */
        if (path || !last || last[1] < 'A' || last[1] > 'Z')
            return path;
        *last = '\0';
    }
}
