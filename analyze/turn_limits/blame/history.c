#include "analyze/turn_limits/blame/history.h"

#include "analyze/turn_limits/source/names.h"
#include "base/text.h"

enum {
    MOST_FILES = 32, /* for one name; with more it has no one value anyway */
    MOST_ALIASES = 16,
    SHORTEST_ALIAS = 5,
    MOST_HOPS = 2
};

/* A name such as `limit` or `n` means something else in every other file. */
static bool is_distinctive(const char *name)
{
    return strlen(name) >= SHORTEST_ALIAS && !strpbrk(name, " /") &&
           strpbrk(name + 1, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static void remember(struct blame_history *history, const char *file, const struct mention *mention)
{
    if (!mention)
        return;
    struct arena *arena = history->scanner.arena;
    const char *name = name_folded(arena, mention->name);
    const char *source = mention->source;
    struct strings *files = map_get(&history->files, name);

    if (!files) {
        files = arena_alloc(arena, sizeof *files);
        map_put(arena, &history->files, name, files);
    }
    if (files->count < MOST_FILES &&
        (is_known(mention->number) || !text_equal(source, mention->name)))
        strings_add_once(arena, files, file);
    if (source && !is_known(mention->number) && is_distinctive(source) &&
        !name_is_limit(source, history->scanner.keys) && history->sources.count < MOST_ALIASES)
        strings_add_once(arena, &history->sources, source);
}

int blame_history_edits(struct blame_history *history, const struct repo_commit *commit,
                        struct edits *edits, struct error *err)
{
    struct arena *arena = history->scanner.arena;
    const char *hash = repo_hash(arena, &commit->id);
    struct edits *known = map_get(&history->edits, hash);

    if (!known) {
        known = arena_alloc(arena, sizeof *known);
        if (!commit->is_merge && !git_oid_is_zero(&commit->parent_tree) &&
            edits_between(&history->scanner, &commit->parent_tree, &commit->tree, known, err) < 0)
            return -1;
        map_put(arena, &history->edits, hash, known);
        for (size_t i = 0; i < known->count; i++) {
            remember(history, known->items[i].file, known->items[i].before);
            remember(history, known->items[i].file, known->items[i].after);
        }
    }
    *edits = *known;
    return 0;
}

static int read_once(struct blame_history *history, const struct repo_log *log, struct error *err)
{
    struct mentioning_files files = { 0 };
    struct edits edits;

    for (size_t i = 0; i < log->count; i++) {
        if (blame_history_edits(history, &log->items[i], &edits, err) < 0)
            return -1;
    }
    if (log->count > 0 && scanner_tree(&history->scanner, &log->items[0].tree, &files, err) < 0)
        return -1;
    for (size_t i = 0; i < files.count; i++) {
        for (size_t j = 0; j < files.items[i].mentions.count; j++)
            remember(history, files.items[i].path, &files.items[i].mentions.items[j]);
    }
    return 0;
}

int blame_history_read(struct blame_history *history, const struct repo_log *log, struct error *err)
{
    if (read_once(history, log, err) < 0)
        return -1;
    if (history->sources.count == 0)
        return 0;
    /* Limits are set from names that no key matches, so read again with those too. */
    const struct scanner first = history->scanner;
    struct strings *aliases = arena_alloc(first.arena, sizeof *aliases);

    *aliases = history->sources;
    *history = (struct blame_history){ { first.repo, first.arena, first.keys, aliases } };
    return read_once(history, log, err);
}

static struct mentions mentions_at(struct scanner *scanner, const git_oid *tree_id,
                                   const char *file)
{
    struct mentions mentions = { 0 };
    git_tree *tree = NULL;
    git_tree_entry *entry = NULL;

    if (git_tree_lookup(&tree, scanner->repo->git, tree_id) == 0 &&
        git_tree_entry_bypath(&entry, tree, file) == 0)
        mentions = scanner_blob(scanner, file, git_tree_entry_id(entry));
    git_tree_entry_free(entry);
    git_tree_free(tree);
    return mentions;
}

struct mentions blame_history_settings(struct blame_history *history, const git_oid *tree,
                                       const char *name)
{
    struct arena *arena = history->scanner.arena;
    const struct strings *files = map_get(&history->files, name_folded(arena, name));
    struct mentions settings = { 0 };

    for (size_t i = 0; files && i < files->count; i++) {
        const struct mentions all = mentions_at(&history->scanner, tree, files->items[i]);

        for (size_t j = 0; j < all.count; j++) {
            const struct mention *mention = &all.items[j];
            const bool passes_on =
                !is_known(mention->number) && mention->source && name_equals(mention->source, name);
            /* `MAX_TURNS` is one constant, not every `max_turns` argument. */
            const bool is_it = name_is_constant(name) ? text_equal(mention->name, name)
                                                      : name_equals(mention->name, name);

            if (is_it && !passes_on)
                *ARRAY_PUSH(arena, &settings) = *mention;
        }
    }
    return settings;
}

static int64_t follow(struct blame_history *history, const git_oid *tree,
                      const struct mention *mention, int hops)
{
    if (is_known(mention->number) || !mention->source || hops == 0)
        return mention->number;
    if (strpbrk(mention->value, "+*/"))
        return UNKNOWN;
    const struct mentions settings = blame_history_settings(history, tree, mention->source);
    int64_t agreed = UNKNOWN;

    for (size_t i = 0; i < settings.count; i++) {
        const int64_t number = follow(history, tree, &settings.items[i], hops - 1);

        if (!is_known(number) || (i > 0 && number != agreed))
            return UNKNOWN;
        agreed = number;
    }
    return is_known(agreed) ? smaller_known(agreed, mention->cap) : UNKNOWN;
}

int64_t blame_history_number(struct blame_history *history, const git_oid *tree,
                             const struct mention *mention)
{
    return follow(history, tree, mention, MOST_HOPS);
}
