#include "ingest/foreign.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

static const char *const foreign_names[] = {
    ".git",
    ".debrief",
    "node_modules",
    "__pycache__",
    ".venv",
    "venv",
    ".tox",
    ".gitkeep",
    ".gitignore",
    ".DS_Store",
    "Thumbs.db",
    "*.lock",
    "*.tmp",
    "*.swp",
    "*.db-wal",
    "*.db-shm",
    ".*_cache",
    "tool-results",
    "*debrief-run.json",
    "site-packages",
    ".gradle",
    ".terraform",
    NULL,
};

bool foreign_matches(const char *name, const char *const *patterns)
{
    for (; patterns && *patterns; patterns++) {
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    }
    return false;
}

bool foreign_by_name(const char *name)
{
    return foreign_matches(name, foreign_names);
}

/* "3-2-email-template.md" is a story and "template-writer.md" an agent, so a word is not enough. */
static bool is_specimen_name(const char *name)
{
    static const char *const plain[] = {
        "fixture",       "fixtures",     "__fixtures__", "__mocks__", "testdata",
        "test[-_]data",  "example",      "examples",     "sample",    "samples",
        "template",      "templates",    "*.example",    "*.sample",  "*.template",
        "example[-_.]*", "sample[-_.]*", "template.*",   NULL,
    };
    static const char *const unless_numbered[] = {
        "*[-_.]example.*", "*[-_.]sample.*", "*[-_.]template.*", "*[-_.]fixture.*", NULL,
    };

    return foreign_matches(name, plain) ||
           (!strpbrk(name, "0123456789") && foreign_matches(name, unless_numbered));
}

bool foreign_specimen(const char *path)
{
    struct arena arena = { 0 };
    const struct strings names = text_split(&arena, text_lower(&arena, path), '/');
    bool is_specimen = false;

    for (size_t i = 0; i < names.count && !is_specimen; i++)
        is_specimen = is_specimen_name(names.items[i]);
    arena_free(&arena);
    return is_specimen;
}

static bool holds_one_of(struct arena *arena, const char *folder, const char *const *names)
{
    for (; *names; names++) {
        if (file_exists(path_join(arena, folder, *names)))
            return true;
    }
    return false;
}

bool folder_is_module(struct arena *arena, const char *folder)
{
    static const char *const manifests[] = {
        "pom.xml", "build.gradle", "build.gradle.kts", "build.sbt",     "package.json", "go.mod",
        "Gemfile", "Cargo.toml",   "pyproject.toml",   "composer.json", NULL,
    };

    return holds_one_of(arena, folder, manifests);
}

static bool is_modules_own(struct arena *arena, const char *path, const char *name)
{
    return text_equal(path_base(path), name) && folder_is_module(arena, path_folder(arena, path));
}

bool foreign_kernel_file(const char *path)
{
    return path_inside(path, "/proc") || path_inside(path, "/sys");
}

bool foreign_folder(struct arena *arena, const char *path)
{
    static const char *const signs[] = { "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", NULL };

    return is_modules_own(arena, path, "vendor") || holds_one_of(arena, path, signs);
}

bool foreign_build_folder(struct arena *arena, const char *path)
{
    return is_modules_own(arena, path, "target");
}

bool folder_is_vast(const char *path)
{
    struct arena arena = { 0 };
    struct strings entries = { 0 };

    strings_add(&arena, &entries, path);
    for (size_t next = 0; next < entries.count && entries.count <= BOUND_LINKED_ENTRIES; next++) {
        const char *entry = entries.items[next];
        struct strings names = { 0 };
        struct stat status;
        struct error ignored;

        if (lstat(entry, &status) == 0 && S_ISDIR(status.st_mode) &&
            !foreign_by_name(path_base(entry)) && !foreign_folder(&arena, entry))
            folder_list(&arena, entry, &names, &ignored);
        for (size_t i = 0; i < names.count; i++)
            strings_add(&arena, &entries, path_join(&arena, entry, names.items[i]));
    }
    const bool is_vast = entries.count > BOUND_LINKED_ENTRIES;

    arena_free(&arena);
    return is_vast;
}
