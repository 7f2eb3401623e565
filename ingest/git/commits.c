/* A `commit` fact for each commit of a branch. */
#include "base/bounds.h"
#include "base/hash.h"
#include "ingest/git/search.h"
#include "ingest/usual.h"

/* A squash merge indents the messages that it joins, or makes a list of them. */
#define LINE_OPENERS " \t*-"

enum {
    COMMITS_SEARCHED_FOR_MARKERS = 50,
    MOST_COUNTED_FILES = 500
};

/* Named one by one: a subject such as "code-review: fix typos" is no marker. */
static bool is_marker_key(const char *key)
{
    static const char *const keys[] = { "zen-mcp-review",  "zen_review_override", "gemini-review",
                                        "codex-review",    "claude-review",       "review-hash",
                                        "continuation-id", "pr-number",           NULL };

    return text_is_one_of(key, keys) || text_ends_with(key, "-continuation-id");
}

/* NULL if the line is no marker. */
static const char *read_marker(struct arena *arena, const char *line)
{
    const char *start = line + strspn(line, LINE_OPENERS);
    const size_t length = strcspn(start, ": \t\n");

    if (start[length] != ':')
        return NULL;
    const char *key = text_lower(arena, arena_strndup(arena, start, length));
    const char *rest = start + length + 1;

    if (!is_marker_key(key))
        return NULL;
    const char *value = import_title_in(arena, arena_strndup(arena, rest, strcspn(rest, "\n")));

    /* An override without a reason is still an override. */
    if (!value && !text_ends_with(key, "override"))
        return NULL;
    return arena_printf(arena, "%s: %s", key, text_or(value, ""));
}

struct strings markers_find(struct arena *arena, const char *message)
{
    const struct strings lines = text_split(arena, message, '\n');
    struct strings markers = { 0 };
    struct map seen = { 0 };
    bool tells_of_review = false;

    for (size_t i = 0; i < lines.count; i++) {
        const char *marker = read_marker(arena, lines.items[i]);

        if (!marker || !map_add(arena, &seen, marker))
            continue;
        strings_add(arena, &markers, marker);
        tells_of_review = tells_of_review || !text_starts_with(marker, "pr-number:");
    }
    return tells_of_review ? markers : (struct strings){ 0 };
}

struct strings markers_find_checkpoints(struct arena *arena, const char *message)
{
    static const char trailer[] = "Entire-Checkpoint:";
    const struct strings lines = text_split(arena, message, '\n');
    struct strings ids = { 0 };

    for (size_t i = 0; i < lines.count; i++) {
        const char *start = lines.items[i] + strspn(lines.items[i], LINE_OPENERS);
        const char *id =
            text_starts_with(start, trailer) ? text_trim(arena, start + strlen(trailer)) : "";

        if (*id && !strpbrk(id, " \t"))
            strings_add(arena, &ids, id);
    }
    return ids;
}

/* Counting lines takes a diff of each file, so it is kept for subjects that could name a story. */
static bool may_name_story(struct arena *arena, const char *subject)
{
    static const char *const patterns[] = { "*story*",     "*stories*",     "*[0-9][-_][0-9]*",
                                            "*([0-9]*):*", "*[a-z]-[0-9]*", "*task-*",
                                            NULL };

    return foreign_matches(text_lower(arena, text_or(subject, "")), patterns);
}

/* Neither a workflow's own document nor a lock file. */
static bool is_product(struct arena *arena, const char *path)
{
    static const char *const patterns[] = {
        "*/[._]bmad*/*",
        "/bmad/*",
        "*/.claude/*",
        "*/.guardkit/*",
        "*-artifacts/*",
        "*/stories/*.md",
        "*/stories/*.xml",
        "*/tasks/*.md",
        "*/docs/epic*",
        "*/sprint-status.y*ml",
        "*workflow-status.y*ml",
        "*/epic-*-metrics.y*ml",
        "*.lock",
        "*-lock.json",
        "*-lock.yaml",
        "*/go.sum",
        NULL,
    };

    return !foreign_matches(text_lower(arena, arena_printf(arena, "/%s", path)), patterns);
}

static int64_t count_file(git_repository *git, const struct repo_change *change)
{
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    git_blob *before = repo_blob(git, &change->before);
    git_blob *after = repo_blob(git, &change->after);
    git_patch *patch = NULL;
    size_t added = 0;
    size_t removed = 0;

    options.max_size = MEBIBYTE; /* a larger file is generated, and passes for binary */
    const bool is_counted =
        (before || git_oid_is_zero(&change->before)) &&
        (after || git_oid_is_zero(&change->after)) &&
        git_patch_from_blobs(&patch, before, NULL, after, NULL, &options) == 0 &&
        git_patch_line_stats(NULL, &added, &removed, patch) == 0;

    git_patch_free(patch);
    git_blob_free(before);
    git_blob_free(after);
    return is_counted ? (int64_t)(added + removed) : UNKNOWN;
}

/* Whether the file is one end of a move that left its content as it was. */
static bool is_moved(const struct repo_change *change, const struct repo_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        if (git_oid_equal(&changes->items[i].before, &change->after) &&
            git_oid_equal(&changes->items[i].after, &change->before))
            return true;
    }
    return false;
}

/* Of the product, added and removed. UNKNOWN if a blob is missing, or the files are too many. */
static int64_t count_lines(const struct repo *repo, struct arena *arena,
                           const struct repo_changes *changes)
{
    struct repo_changes product = { 0 };
    int64_t lines = 0;

    for (size_t i = 0; i < changes->count; i++) {
        if (is_product(arena, changes->items[i].path))
            *ARRAY_PUSH(arena, &product) = changes->items[i];
    }
    if (product.count > MOST_COUNTED_FILES)
        return UNKNOWN;
    for (size_t i = 0; i < product.count; i++) {
        const struct repo_change *change = &product.items[i];
        const int64_t more = is_moved(change, &product) ? 0 : count_file(repo->git, change);

        if (!is_known(more))
            return UNKNOWN;
        lines += more;
    }
    return lines;
}

/* They stay unknown where a tree is missing, as in a partial clone. */
static void set_files(struct fact *fact, const struct repo *repo, const struct repo_commit *entry,
                      struct arena *arena)
{
    struct repo_changes changes = { 0 };
    struct error ignored;

    if (repo_list_changes(repo, arena, &entry->parent_tree, &entry->tree, &changes, &ignored) < 0)
        return;
    const struct strings paths = repo_changed_paths(arena, &changes);

    fact_set_list(fact, "files", arena, value_from_texts(&paths));
    if (fact_text(fact, "branch") || may_name_story(arena, fact_text(fact, "subject")))
        fact_set_integer(fact, "lines_changed", count_lines(repo, arena, &changes));
}

static const char *message_of(const struct repo *repo, const struct repo_commit *entry,
                              struct arena *arena)
{
    git_commit *commit = repo_look_up(repo, repo_hash(arena, &entry->id));
    const char *message = commit ? arena_strdup(arena, git_commit_message(commit)) : "";

    git_commit_free(commit);
    return message;
}

static void add_commit(struct search *search, const struct branch *branch,
                       const struct repo_commit *entry, struct arena *arena)
{
    const char *message = message_of(search->repo, entry, arena);
    const struct strings markers = markers_find(arena, message);
    const struct strings checkpoints = markers_find_checkpoints(arena, message);
    const bool lacks_parent = !entry->is_root && git_oid_is_zero(&entry->parent_tree);
    struct fact fact = fact_new("commit", repo_hash(arena, &entry->id));

    fact_set_integer(&fact, "time", entry->authored_ms);
    fact_set_text(&fact, "time_basis", "recorded");
    fact_set_integer(&fact, "order", entry->sequence_ms - entry->time_ms);
    fact_set_text(&fact, "subject", import_title_in(arena, message));
    fact_set_text(&fact, "branch", branch->name);
    fact_set_integer(&fact, "is_merge", entry->is_merge);
    fact_set_integer(&fact, "is_root", entry->is_root);
    fact_set_list(&fact, "review_markers", arena, value_from_texts(&markers));
    if (checkpoints.count > 0)
        fact_set_list(&fact, "checkpoints", arena, value_from_texts(&checkpoints));
    /* The files of a merge are those of the commits that it brings in. */
    if (!entry->is_merge && !lacks_parent)
        set_files(&fact, search->repo, entry, arena);
    fact_observe(&fact, entry->time_ms);
    search_add(search, &fact);
}

void commits_import(struct search *search, const struct branch *branch)
{
    const struct ref_mark mark = mark_load(search, branch->ref, hash_text(0, "commits"));
    const struct repo_log log = mark_list_unread(search, &mark, branch);
    struct arena scratch = { 0 };

    orphans_revive(search, &log);
    for (size_t i = 0; i < log.count && search_goes_on(search); i++) {
        add_commit(search, branch, &log.items[i], &scratch);
        arena_reset(&scratch);
    }
    search_store(search);
    arena_free(&scratch);
    mark_move(search, &mark, branch->tip);
}

bool commits_matter_to(const struct file_record *record)
{
    const struct importer *importer = importer_named(record->format);

    return record->outcome == FILE_IMPORTED && importer && importer->wants_commits;
}

bool commits_are_reviewed(struct search *search)
{
    struct arena *arena = search->arena;
    struct repo_log log = { 0 };
    struct error ignored; /* a history that cannot be read shows none: nobody has asked for it */

    if (mark_load(search, "HEAD", hash_text(0, "commits")).shared_tip)
        return true;
    repo_walk(search->repo, arena, &(struct strings){ &search->head.tip, 1 },
              &(struct strings){ 0 }, COMMITS_SEARCHED_FOR_MARKERS, &log, &ignored);
    for (size_t i = 0; i < log.count; i++) {
        if (markers_find(arena, message_of(search->repo, &log.items[i], arena)).count > 0)
            return true;
    }
    return false;
}
