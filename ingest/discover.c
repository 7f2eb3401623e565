/* Finding the files to import. */
#include <errno.h>
#include <glob.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/ingest.h"
#include "ingest/usual.h"

enum {
    DEEPEST_MODULE = 2
};

/* Never a workflow's records, and often huge. Named, they are still read. */
static const char *const foreign_names[] = {
    ".git",          ".debrief", "node_modules", "__pycache__",       ".venv",     "venv",
    ".tox",          ".gitkeep", ".gitignore",   ".DS_Store",         "Thumbs.db", "*.lock",
    "*.tmp",         "*.swp",    "*.db-wal",     "*.db-shm",          ".*_cache",  "tool-results",
    "site-packages", ".gradle",  ".terraform",   "*debrief-run.json", NULL,
};

/* Of a relative path. Fixtures, examples and templates only look like history. */
static bool is_specimen(const char *path)
{
    static const char *const plain[] = {
        "fixture",       "fixtures",     "__fixtures__", "__mocks__", "testdata",
        "test[-_]data",  "example",      "examples",     "sample",    "samples",
        "template",      "templates",    "*.example",    "*.sample",  "*.template",
        "example[-_.]*", "sample[-_.]*", "template.*",   NULL,
    };
    /* "3-2-email-template.md" is a story and "template-writer.md" an agent. */
    static const char *const unless_numbered[] = {
        "*[-_.]example.*", "*[-_.]sample.*", "*[-_.]template.*", "*[-_.]fixture.*", NULL,
    };
    struct arena arena = { 0 };
    const struct strings names = text_split(&arena, text_lower(&arena, path), '/');
    bool is_found = false;

    for (size_t i = 0; i < names.count && !is_found; i++) {
        const char *name = names.items[i];

        is_found = foreign_matches(name, plain) ||
                   (!strpbrk(name, "0123456789") && foreign_matches(name, unless_numbered));
    }
    arena_free(&arena);
    return is_found;
}

static bool holds_one_of(struct arena *arena, const char *folder, const char *const *names)
{
    for (; *names; names++) {
        if (file_exists(path_join(arena, folder, *names)))
            return true;
    }
    return false;
}

static bool folder_is_module(struct arena *arena, const char *folder)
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

/* Installed packages or a cache, by what the folder holds or lies beside. */
static bool foreign_folder(struct arena *arena, const char *path)
{
    static const char *const signs[] = { "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", NULL };

    return is_modules_own(arena, path, "vendor") || holds_one_of(arena, path, signs);
}

/* Whether a walk would meet more entries than a link out of the tree may lead to. */
static bool folder_is_vast(const char *path)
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
            !foreign_matches(path_base(entry), foreign_names) && !foreign_folder(&arena, entry))
            folder_list(&arena, entry, &names, &ignored);
        for (size_t i = 0; i < names.count; i++)
            strings_add(&arena, &entries, path_join(&arena, entry, names.items[i]));
    }
    const bool is_vast = entries.count > BOUND_LINKED_ENTRIES;

    arena_free(&arena);
    return is_vast;
}

static void visit(struct discovery *discovery, struct found_file file, bool is_root);

static bool is_wanted(const struct discovery *discovery, const struct found_file *entry)
{
    const char *name = path_base(entry->path);
    /* One that has a name of the user's, such as docs/, may hold the workflow's records too. */
    const bool is_report_folder =
        text_equal(entry->path, discovery->settings->out_path) && text_starts_with(name, "debrief");

    if (entry->found_by == FOUND_AMONG_TRANSCRIPTS && text_ends_with(name, ".jsonl"))
        return true;
    if (entry->found_by == FOUND_AMONG_TRANSCRIPTS && text_ends_with(name, ".json"))
        return false;
    if (entry->found_by != FOUND_AMONG_TRANSCRIPTS && is_specimen(name))
        return false;
    return !foreign_matches(name, foreign_names) && !text_equal(name, "debrief.yml") &&
           !is_report_folder && !strings_contain(&discovery->closed_folders, entry->path);
}

static void add_problem(struct discovery *discovery, struct found_file file, const char *problem)
{
    if (file.found_by == FOUND_BY_SEARCH)
        return;
    file.problem = arena_strdup(discovery->arena, problem);
    *ARRAY_PUSH(discovery->arena, &discovery->files) = file;
}

static void visit_root(struct discovery *discovery, const char *shown, const char *path,
                       enum found_by found_by)
{
    const char *resolved = path_resolve(discovery->arena, path);

    /* Such as logs/ as a link to /var/log. */
    if (found_by == FOUND_BY_SEARCH &&
        !(resolved && path_inside(resolved, discovery->settings->top)))
        return;
    /* A pipe from process substitution has no path that resolves. */
    visit(discovery,
          (struct found_file){ shown, text_or(resolved, arena_strdup(discovery->arena, path)),
                               found_by },
          true);
}

/* So that a folder's own name, such as "app [old]", is not taken for a pattern. */
static const char *escape_glob(struct arena *arena, const char *path)
{
    struct buf escaped = { 0 };

    for (; *path; path++) {
        if (strchr("\\*?[", *path))
            buf_putc(&escaped, '\\');
        buf_putc(&escaped, *path);
    }
    return buf_finish(&escaped, arena);
}

static void visit_matches(struct discovery *discovery, const char *base, const char *pattern,
                          enum found_by found_by)
{
    struct arena *arena = discovery->arena;
    glob_t matches = { 0 };

    glob(path_join(arena, escape_glob(arena, base), pattern), 0, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        const char *path = matches.gl_pathv[i];
        const char *way = path_inside(path, base);
        /* A report such as TEST-com.example.Cart.xml is real, whatever its name says. */
        const bool is_document = found_by == FOUND_IN_USUAL_PLACE && !text_ends_with(path, ".xml");

        if (!(is_document && way && is_specimen(way)))
            visit_root(discovery, path_public(arena, path, discovery->settings->top), path,
                       found_by);
    }
    globfree(&matches);
}

static void visit_pattern(struct discovery *discovery, const char *base, const char *pattern,
                          enum found_by found_by)
{
    struct arena *arena = discovery->arena;
    const char *wanted = path_join(arena, base, pattern);

    /* Git may remember files in a folder that is gone. */
    if (text_ends_with(wanted, "/") || strchr(path_base(wanted), '*'))
        strings_add_once(arena, &discovery->folders, path_folder(arena, wanted));
    visit_matches(discovery, base, pattern, found_by);
}

/* Looks at the top, and in the modules of a repository that has several. */
static void visit_test_reports(struct discovery *discovery, const char *folder, int depth)
{
    static const char *const never_modules[] = { "build", "target", "dist", "vendor", NULL };
    struct arena *arena = discovery->arena;
    struct strings names = { 0 };
    struct error ignored;

    if (depth == 0 || folder_is_module(arena, folder)) {
        for (size_t i = 0; usual_test_reports[i]; i++)
            visit_matches(discovery, folder, usual_test_reports[i], FOUND_IN_USUAL_PLACE);
    }
    if (depth == DEEPEST_MODULE || folder_list(arena, folder, &names, &ignored) < 0)
        return;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = path_join(arena, folder, name);

        if (name[0] != '.' && !foreign_matches(name, foreign_names) && !is_specimen(name) &&
            !text_is_one_of(name, never_modules) && folder_exists(path) &&
            !file_exists(path_join(arena, path, ".git")))
            visit_test_reports(discovery, path, depth + 1);
    }
}

/* A pattern that matches the place in any letter case. */
static const char *in_any_case(struct arena *arena, const char *place)
{
    struct buf pattern = { 0 };

    for (; *place; place++) {
        if (is_letter(*place))
            buf_printf(&pattern, "[%c%c]", *place, *place ^ ('a' - 'A'));
        else
            buf_putc(&pattern, *place);
    }
    return buf_finish(&pattern, arena);
}

static void visit_usual_places(struct discovery *discovery, const char *top)
{
    for (size_t i = 0; usual_places[i]; i++) {
        visit_pattern(discovery, top, usual_places[i], FOUND_IN_USUAL_PLACE);
        visit_matches(discovery, top, in_any_case(discovery->arena, usual_places[i]),
                      FOUND_IN_USUAL_PLACE);
    }
}

static enum found_by found_inside(struct found_file folder)
{
    return folder.found_by == FOUND_BY_NAME ? FOUND_IN_FOLDER : folder.found_by;
}

static void visit_entries(struct discovery *discovery, struct found_file folder, bool is_root)
{
    struct arena *arena = discovery->arena;
    const bool is_among_records =
        folder.found_by == FOUND_IN_USUAL_PLACE || (!is_root && strstr(folder.path, "/.claude/"));
    struct strings names = { 0 };
    struct error err;

    if (folder_list(arena, folder.path, &names, &err) < 0) {
        add_problem(discovery, folder, err.message);
        return;
    }
    /* Another repository's records are not this one's history. */
    if (folder.found_by == FOUND_BY_SEARCH && strings_contain(&names, ".git"))
        return;
    /* Agents keep whole worktrees in the usual places. Only their records are of interest. */
    if (is_among_records && strings_contain(&names, ".git")) {
        visit_usual_places(discovery, folder.path);
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        const struct found_file entry = {
            .shown = path_join(arena, folder.shown, names.items[i]),
            .path = path_join(arena, folder.path, names.items[i]),
            .found_by = found_inside(folder),
        };

        if (is_wanted(discovery, &entry))
            visit(discovery, entry, false);
    }
}

static void visit_folder(struct discovery *discovery, struct found_file folder, bool is_root)
{
    struct arena *arena = discovery->arena;
    /* The agents' own folders are many, and hold no other software. */
    const bool may_be_foreign = !is_root && folder.found_by != FOUND_AMONG_TRANSCRIPTS;

    if (++discovery->depth > BOUND_FOLDER_DEPTH) {
        add_problem(discovery, folder,
                    arena_printf(arena, "more than %d folders deep", BOUND_FOLDER_DEPTH));
    } else if (may_be_foreign && is_modules_own(arena, folder.path, "target")) {
        /* Of what a build leaves, only test reports matter. */
        for (const char *const *report = usual_test_reports; *report; report++) {
            if (text_starts_with(*report, "target/"))
                visit_matches(discovery, path_folder(arena, folder.path), *report,
                              found_inside(folder));
        }
    } else if (!may_be_foreign || !foreign_folder(arena, folder.path)) {
        visit_entries(discovery, folder, is_root);
    }
    discovery->depth--;
}

/* Whether a link that nobody named leads up, or to far too much, such as a home folder. */
static bool leads_astray(struct discovery *discovery, struct found_file link, const char *link_path,
                         const struct stat *target)
{
    if (path_inside(link_path, link.path))
        return true;
    if (!S_ISDIR(target->st_mode) || link.found_by == FOUND_AMONG_TRANSCRIPTS ||
        map_get(&discovery->seen, link.path) || !folder_is_vast(link.path))
        return false;
    add_problem(discovery, link,
                arena_printf(discovery->arena,
                             "a link to more than %d files and folders; name it to have it read",
                             BOUND_LINKED_ENTRIES));
    return true;
}

/* A search keeps to what is plainly there, and out of the agents' own folders. */
static bool is_beyond_search(const struct discovery *discovery, const char *path, bool is_linked,
                             const struct stat *status)
{
    for (size_t i = 0; i < discovery->closed_folders.count; i++) {
        if (path_inside(path, discovery->closed_folders.items[i]))
            return true;
    }
    return is_linked || (!S_ISDIR(status->st_mode) && !usual_is_worth_searching(path_base(path)));
}

static int follow(struct arena *arena, struct found_file *file, struct stat *status)
{
    if (lstat(file->path, status) < 0)
        return -1;
    if (!S_ISLNK(status->st_mode))
        return 0;
    file->path = text_or(path_resolve(arena, file->path), file->path);
    return stat(file->path, status);
}

static void visit(struct discovery *discovery, struct found_file file, bool is_root)
{
    const char *given_path = file.path;
    struct stat status;

    if (follow(discovery->arena, &file, &status) < 0) {
        if (is_root || (errno != ENOENT && errno != ELOOP))
            add_problem(discovery, file, strerror(errno));
        return;
    }
    /* This also ends a loop of links. A file that is named must be answered for, even so. */
    const bool is_named_file = file.found_by == FOUND_BY_NAME && !S_ISDIR(status.st_mode);
    const bool is_linked = !text_equal(file.path, given_path);

    /* The kernel's files look regular, but reading one may wait for ever. */
    if (file.found_by != FOUND_BY_NAME &&
        (path_inside(file.path, "/proc") || path_inside(file.path, "/sys")))
        return;
    if (file.found_by == FOUND_BY_SEARCH &&
        is_beyond_search(discovery, file.path, is_linked, &status))
        return;
    if (is_linked && !is_root && leads_astray(discovery, file, given_path, &status))
        return;
    if (!map_add(discovery->arena, &discovery->seen, file.path) && !is_named_file)
        return;
    if (S_ISDIR(status.st_mode)) {
        if (is_root && file.found_by != FOUND_AMONG_TRANSCRIPTS && file.found_by != FOUND_BY_SEARCH)
            strings_add_once(discovery->arena, &discovery->folders, file.path);
        visit_folder(discovery, file, is_root);
    } else if (S_ISREG(status.st_mode) || is_named_file) {
        file.is_stream = !S_ISREG(status.st_mode);
        file.size = status.st_size;
        file.mtime_ns = status_mtime_ns(&status);
        *ARRAY_PUSH(discovery->arena, &discovery->files) = file;
    }
}

/* The config's `sources`, or without them the usual places. */
static void visit_default(struct discovery *discovery)
{
    const struct settings *settings = discovery->settings;
    struct arena *arena = discovery->arena;

    if (settings->sources.count == 0) {
        strings_add(arena, &discovery->looked_at, ".claude/, docs/, logs/ and other usual places");
        visit_usual_places(discovery, settings->top);
        visit_test_reports(discovery, settings->top, 0);
        for (size_t i = 0; usual_searched_places[i]; i++)
            visit_matches(discovery, settings->top, in_any_case(arena, usual_searched_places[i]),
                          FOUND_BY_SEARCH);
    }
    for (size_t i = 0; i < settings->sources.count; i++) {
        const char *source = settings->sources.items[i];

        strings_add(arena, &discovery->looked_at, source);
        visit_pattern(discovery, path_folder(arena, settings->config_path),
                      path_expand_home(arena, source), FOUND_IN_FOLDER);
    }
}

static void visit_sessions(struct discovery *discovery, const struct transcript_folder *folder)
{
    strings_add(discovery->arena, &discovery->looked_at, folder->path);
    if (!folder->patterns[0] && folder_exists(folder->path))
        visit_root(discovery, folder->path, folder->path, FOUND_AMONG_TRANSCRIPTS);
    for (size_t i = 0; folder->patterns[i]; i++)
        visit_matches(discovery, folder->path, folder->patterns[i], FOUND_AMONG_TRANSCRIPTS);
    if (folder->named_file)
        visit_matches(discovery, folder->path, escape_glob(discovery->arena, folder->named_file),
                      FOUND_AMONG_TRANSCRIPTS);
}

struct discovery discover(const struct ingest_request *request, struct arena *arena)
{
    const struct transcript_folders agents = usual_transcript_folders(arena);
    struct discovery discovery = { .arena = arena, .settings = request->settings };

    for (size_t i = 0; i < agents.count; i++) {
        const char *resolved = path_resolve(arena, agents.items[i].path);

        if (resolved)
            strings_add(arena, &discovery.closed_folders, resolved);
    }
    for (size_t i = 0; i < request->paths.count; i++) {
        const char *path = request->paths.items[i];

        strings_add(arena, &discovery.looked_at, path);
        if (text_equal(path, "-"))
            *ARRAY_PUSH(arena, &discovery.files) =
                (struct found_file){ "standard input", path, FOUND_BY_NAME, .is_stream = true };
        else
            visit_root(&discovery, path, path, FOUND_BY_NAME);
    }
    if (request->paths.count == 0)
        visit_default(&discovery);
    for (size_t i = 0; request->settings->reads_transcripts && i < agents.count; i++)
        visit_sessions(&discovery, &agents.items[i]);
    return discovery;
}

bool discover_leaves_out(const struct discovery *discovery, const char *path)
{
    bool is_left_out = false;

    for (size_t i = 0; i < discovery->folders.count; i++) {
        const char *below = path_inside(path, discovery->folders.items[i]);

        if (below && !is_specimen(below))
            return false;
        is_left_out = is_left_out || below;
    }
    return is_left_out && !map_get(&discovery->seen, path);
}
