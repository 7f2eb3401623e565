#include "analyze/context/instructions/snapshot.h"

#include "base/text.h"

enum {
    /* Prose needs fewer tokens than the tool output that ratios are fitted on. This errs low. */
    PROSE_BYTES_PER_TOKEN = 4,
    MOST_IMPORT_HOPS = 5 /* as far as Claude Code follows them */
};

struct collector {
    struct snapshot_source *source;
    struct lookup lookup;
    struct snapshot snapshot;
    struct map listed;    /* paths of files in the snapshot, and of folders walked */
    struct map loaded;    /* paths of the files that the current agent loads */
    int64_t loaded_bytes; /* of those */
};

int64_t instruction_tokens(int64_t bytes)
{
    return (bytes + PROSE_BYTES_PER_TOKEN / 2) / PROSE_BYTES_PER_TOKEN;
}

/* NULL unless it is a file. */
static const struct instruction_text *text_of(struct collector *collector,
                                              const struct tree_item *item)
{
    struct snapshot_source *source = collector->source;

    if (item->mode != GIT_FILEMODE_BLOB && item->mode != GIT_FILEMODE_BLOB_EXECUTABLE)
        return NULL;
    struct instruction_text *text = map_get(&source->texts, git_oid_tostr_s(&item->id));
    const char *content = text ? NULL : lookup_text(&collector->lookup, &item->id);

    if (content) {
        text = arena_alloc(source->text_arena, sizeof *text);
        *text = instruction_text_read(source->text_arena, content);
        map_put(source->text_arena, &source->texts, repo_hash(source->text_arena, &item->id), text);
    }
    return text;
}

static void list_file(struct collector *collector, const struct tree_item *item,
                      enum file_role role, const struct instruction_text *text)
{
    struct arena *arena = collector->lookup.arena;
    int64_t *gauges = collector->snapshot.gauges;

    if (!map_add(arena, &collector->listed, item->path))
        return;
    *ARRAY_PUSH(arena, &collector->snapshot.files) =
        (struct instruction_file){ item->path, item->id, role, text };
    if (role == ROLE_MAIN)
        gauges[GAUGE_MAIN_LINES] = larger(gauges[GAUGE_MAIN_LINES], text->lines);
    if (role == ROLE_WORKFLOW)
        gauges[GAUGE_WORKFLOW_LINES] += text->lines;
}

static void load_file(struct collector *collector, const struct tree_item *item,
                      enum file_role role, int hops)
{
    struct arena *arena = collector->lookup.arena;
    const struct instruction_text *text = text_of(collector, item);

    if (!text || !map_add(arena, &collector->loaded, item->path))
        return;
    const char *slash = strrchr(item->path, '/');
    const char *folder = arena_strndup(arena, item->path, slash ? (size_t)(slash - item->path) : 0);

    list_file(collector, item, role, text);
    collector->loaded_bytes += text->bytes;
    for (size_t i = 0; i < text->imports.count && hops < MOST_IMPORT_HOPS; i++) {
        const struct tree_item import =
            lookup_find(&collector->lookup, folder, text->imports.items[i]);

        load_file(collector, &import, ROLE_IMPORT, hops + 1);
    }
}

/* Takes the Markdown files at or under the item. */
static void add_documents(struct collector *collector, const struct tree_item *item,
                          enum file_role role)
{
    if (item->mode == GIT_FILEMODE_TREE &&
        map_add(collector->lookup.arena, &collector->listed, item->path)) {
        const struct tree_items items = lookup_list(&collector->lookup, item);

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
    const struct tree_item folder = lookup_find(&collector->lookup, "", path);

    add_documents(collector, &folder, role);
}

/* Claude Code and Codex each load their own files, so these are not added up. */
static void load_at_startup(struct collector *collector)
{
    static const char *const main_paths[] = { "CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md" };
    struct tree_item mains[COUNT_OF(main_paths)];

    /* Listed first, so that one which another imports is still a main file. */
    for (size_t i = 0; i < COUNT_OF(mains); i++) {
        mains[i] = lookup_find(&collector->lookup, "", main_paths[i]);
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
    collector->snapshot.gauges[GAUGE_STARTUP_TOKENS] =
        instruction_tokens(larger(claude_bytes, collector->loaded_bytes));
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

struct snapshot snapshot_take(struct snapshot_source *source, struct arena *arena,
                              const git_tree *tree)
{
    const char *usual[] = { ".claude/workflows", ".claude/commands", ".ai_workflow/workflows" };
    const struct strings folders =
        source->folders->count ? *source->folders : (struct strings){ usual, COUNT_OF(usual) };
    struct collector collector = { .source = source, .lookup = { source->git, tree, arena } };

    load_at_startup(&collector);
    for (size_t i = 0; i < folders.count; i++)
        add_folder(&collector, folders.items[i], ROLE_WORKFLOW);
    ARRAY_SORT(&collector.snapshot.files, weightiest_first);
    collector.snapshot.seen = collector.lookup.seen;
    collector.snapshot.has_failed = collector.lookup.has_failed;
    return collector.snapshot;
}
