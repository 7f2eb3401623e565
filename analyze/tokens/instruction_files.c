/* Reads the instruction files of each commit, as the agents would load them. */
#include "analyze/tokens/instruction_files.h"
#include "base/outline.h"
#include "base/redact.h"
#include "base/repo_tree.h"
#include "base/text.h"

enum {
    /* Prose needs fewer tokens than the tool output that ratios are fitted on. This errs low. */
    PROSE_BYTES_PER_TOKEN = 4,
    MOST_IMPORT_HOPS = 5 /* as far as Claude Code follows them */
};

/* The way back through the commits. */
struct walk {
    const struct analysis *analysis;
    struct map texts; /* by blob, so that each version of a file is read once */
    struct snapshot current;
    struct tree_items seen; /* what that depends on */
};

/* Gathers one snapshot. */
struct collector {
    struct walk *walk;
    struct tree tree;
    struct snapshot snapshot;
    struct map listed;    /* paths of files in the snapshot, and of folders walked */
    struct map loaded;    /* paths of the files that the current agent loads */
    int64_t loaded_bytes; /* of those */
};

static void find_imports(struct arena *arena, struct strings *imports, const char *line)
{
    bool is_code = false;

    for (const char *at = line; *at; at++) {
        is_code = is_code != (*at == '`');
        if (*at != '@' || is_code || (at > line && !is_space(at[-1])))
            continue;
        size_t length = strcspn(at + 1, " \t\r\n`#");

        /* Punctuation after a path belongs to the sentence. */
        while (length > 0 && strchr(".,;:!?)*", at[length]))
            length--;
        if (length > 0)
            strings_add_once(arena, imports, arena_strndup(arena, at + 1, length));
    }
}

struct instruction_text instruction_text_read(struct arena *arena, const char *text)
{
    const struct outline outline = outline_read(arena, text);
    const char *front_matter_end = text_starts_with(text, "---") ? strstr(text, "\n---") : NULL;
    const char *paths = front_matter_end ? strstr(text, "\npaths:") : NULL;
    struct instruction_text read = { (int64_t)strlen(text), (int64_t)outline.count,
                                     .is_conditional = paths && paths < front_matter_end };

    for (size_t i = 0; i < outline.count; i++) {
        if (outline.items[i].kind != OUTLINE_FENCE)
            find_imports(arena, &read.imports, outline.items[i].text);
    }
    return read;
}

/* NULL unless it is a file. */
static const struct instruction_text *text_of(struct collector *collector,
                                              const struct tree_item *item)
{
    struct walk *walk = collector->walk;
    struct arena *arena = walk->analysis->arena;

    if (item->kind != TREE_FILE)
        return NULL;
    const char *hash = repo_hash(collector->tree.arena, &item->id);
    struct instruction_text *text = map_get(&walk->texts, hash);
    const char *content = text ? NULL : tree_text(&collector->tree, &item->id);

    if (content) {
        text = arena_alloc(arena, sizeof *text);
        *text = instruction_text_read(arena, content);
        map_put(arena, &walk->texts, arena_strdup(arena, hash), text);
    }
    return text;
}

static void list_file(struct collector *collector, const struct tree_item *item,
                      enum file_role role, const struct instruction_text *text)
{
    struct arena *arena = collector->tree.arena;
    int64_t *sizes = collector->snapshot.sizes;

    if (!map_add(arena, &collector->listed, item->path))
        return;
    *ARRAY_PUSH(arena, &collector->snapshot.files) =
        (struct instruction_file){ item->path, role, text };
    if (role == ROLE_MAIN)
        sizes[MEASURE_MAIN_LINES] = larger(sizes[MEASURE_MAIN_LINES], text->lines);
    if (role == ROLE_WORKFLOW)
        sizes[MEASURE_WORKFLOW_LINES] += text->lines;
}

static void load_file(struct collector *collector, const struct tree_item *item,
                      enum file_role role, int hops)
{
    struct arena *arena = collector->tree.arena;
    const struct instruction_text *text = text_of(collector, item);

    if (!text || !map_add(arena, &collector->loaded, item->path))
        return;
    const char *slash = strrchr(item->path, '/');
    const char *folder = arena_strndup(arena, item->path, slash ? (size_t)(slash - item->path) : 0);

    list_file(collector, item, role, text);
    collector->loaded_bytes += text->bytes;
    for (size_t i = 0; i < text->imports.count && hops < MOST_IMPORT_HOPS; i++) {
        const struct tree_item import = tree_find(&collector->tree, folder, text->imports.items[i]);

        load_file(collector, &import, ROLE_IMPORT, hops + 1);
    }
}

/* Takes the Markdown files at or under the item. */
static void add_documents(struct collector *collector, const struct tree_item *item,
                          enum file_role role)
{
    if (item->kind == TREE_FOLDER &&
        map_add(collector->tree.arena, &collector->listed, item->path)) {
        const struct tree_items items = tree_list(&collector->tree, item);

        for (size_t i = 0; i < items.count; i++)
            add_documents(collector, &items.items[i], role);
    }
    const struct instruction_text *text =
        text_ends_with(item->path, ".md") ? text_of(collector, item) : NULL;

    if (text && role == ROLE_WORKFLOW)
        list_file(collector, item, role, text);
    else if (text && !text->is_conditional)
        load_file(collector, item, role, 0);
}

static void add_folder(struct collector *collector, const char *path, enum file_role role)
{
    const struct tree_item folder = tree_find(&collector->tree, "", path);

    add_documents(collector, &folder, role);
}

/* Claude Code and Codex each load their own files, so these are not added up. */
static void load_at_startup(struct collector *collector)
{
    static const char *const main_paths[] = { "CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md" };
    struct tree_item mains[COUNT_OF(main_paths)];

    /* Listed first, so that one which another imports is still a main file. */
    for (size_t i = 0; i < COUNT_OF(mains); i++) {
        mains[i] = tree_find(&collector->tree, "", main_paths[i]);
        const struct instruction_text *text = text_of(collector, &mains[i]);

        if (text)
            list_file(collector, &mains[i], ROLE_MAIN, text);
    }
    load_file(collector, &mains[0], ROLE_MAIN, 0);
    load_file(collector, &mains[1], ROLE_MAIN, 0);
    add_folder(collector, ".claude/rules", ROLE_RULE);
    const int64_t claude_bytes = collector->loaded_bytes;

    collector->loaded = (struct map){ 0 };
    collector->loaded_bytes = 0;
    load_file(collector, &mains[2], ROLE_MAIN, 0);
    collector->snapshot.sizes[MEASURE_STARTUP_TOKENS] =
        (larger(claude_bytes, collector->loaded_bytes) + PROSE_BYTES_PER_TOKEN / 2) /
        PROSE_BYTES_PER_TOKEN;
}

static int weightiest_first(const void *a, const void *b)
{
    const struct instruction_file *left = a;
    const struct instruction_file *right = b;
    int order = compare_integers(left->role == ROLE_WORKFLOW, right->role == ROLE_WORKFLOW);

    if (order == 0)
        order = compare_integers(right->text->bytes, left->text->bytes);
    return order ? order : text_compare(left->path, right->path);
}

static void collect(struct collector *collector)
{
    const char *usual[] = { ".claude/workflows", ".claude/commands", ".ai_workflow/workflows" };
    const struct strings *given = &collector->walk->analysis->settings->context.folders;
    const struct strings folders =
        given->count ? *given : (struct strings){ usual, COUNT_OF(usual) };

    load_at_startup(collector);
    for (size_t i = 0; i < folders.count; i++)
        add_folder(collector, folders.items[i], ROLE_WORKFLOW);
    ARRAY_SORT(&collector->snapshot.files, weightiest_first);
}

/*
 * Makes the commit's snapshot the current one, and tells whether it could be read. Most commits
 * leave it as it is; otherwise the arena is emptied for the new one.
 */
static bool move_to(struct walk *walk, struct arena *arena, const struct tree_commit *commit)
{
    struct collector collector = { walk, tree_open(walk->analysis->repo, arena, &commit->tree) };

    if (walk->seen.count == 0 || !tree_agrees_with(&collector.tree, &walk->seen)) {
        if (arena != walk->analysis->arena)
            arena_reset(arena);
        collect(&collector);
        walk->current = collector.snapshot;
        walk->seen = collector.tree.seen;
    }
    tree_close(&collector.tree);
    return !collector.tree.has_failed;
}

/* `before` is NULL if it is not known. A move or an edit that changes no size is left out. */
static void add_version(const struct analysis *analysis, struct instructions *instructions,
                        const struct tree_commit *commit, const int64_t *sizes,
                        const int64_t *before)
{
    struct arena *arena = analysis->arena;

    if (before && memcmp(before, sizes, MEASURE_COUNT * sizeof *sizes) == 0)
        return;
    struct instruction_version *version = ARRAY_PUSH(arena, &instructions->versions);

    version->commit = repo_hash(arena, &commit->id);
    version->subject = redact(arena, tree_commit_subject(analysis->repo, arena, commit));
    version->time_ms = larger(commit->time_ms, analysis->settings->since_ms);
    for (enum measure measure = MEASURE_MAIN_LINES; measure < MEASURE_COUNT; measure++) {
        version->sizes[measure] = sizes[measure];
        version->growth[measure] = before ? sizes[measure] - before[measure] : UNKNOWN;
    }
}

static void add_versions(struct walk *walk, struct instructions *instructions,
                         struct tree_commit commit)
{
    static const int64_t nothing[MEASURE_COUNT];
    const struct analysis *analysis = walk->analysis;
    const int64_t since_ms = analysis->settings->since_ms;
    struct arena scratch = { 0 };
    struct tree_commit parent = commit;
    struct snapshot after = walk->current;

    while (commit.time_ms >= since_ms && tree_commit_step_back(analysis->repo, &parent) &&
           move_to(walk, &scratch, &parent)) {
        add_version(analysis, instructions, &commit, after.sizes, walk->current.sizes);
        commit = parent;
        after = walk->current;
    }
    add_version(analysis, instructions, &commit, after.sizes,
                commit.time_ms >= since_ms && commit.is_root ? nothing : NULL);
    arena_free(&scratch);
}

struct instructions instructions_load(const struct analysis *analysis)
{
    const int64_t until_ms = analysis->settings->until_ms;
    const struct repo *repo =
        analysis->project ? analysis_repo(analysis, analysis->project) : analysis->repo;
    struct instructions instructions = { 0 };
    struct walk walk = { .analysis = analysis };
    struct tree_commit commit;
    bool has_commit = repo && tree_commit_head(repo, &commit);

    while (has_commit && is_known(until_ms) && commit.time_ms >= until_ms)
        has_commit = tree_commit_step_back(repo, &commit);
    if (has_commit && move_to(&walk, analysis->arena, &commit) && walk.current.files.count > 0) {
        instructions.project = text_or(analysis->settings->project, repo->name);
        instructions.latest = walk.current;
        instructions.latest_ms = commit.time_ms;
        add_versions(&walk, &instructions, commit);
    }
    return instructions;
}
