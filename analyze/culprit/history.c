/* Which commits can have lowered a limit, their edits, and what a name stands for in them. */
#include "analyze/culprit/history.h"

#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_FILES = 32, /* for one name; with more it has no one value anyway */
    MOST_ALIASES = 16,
    SHORTEST_ALIAS = 5,
    MOST_HOPS = 2
};

/* A commit may wait to be deployed, and a log to be committed. */
static const int64_t early_margin_ms = 14 * DAY_MS;
/* A working tree may run before it is committed. */
static const int64_t late_margin_ms = 2 * DAY_MS;
static const int64_t oldest_branch_ms = 365 * DAY_MS;

static int list_range(struct history *history, struct error *err)
{
    const struct repo *repo = history->scanner.repo;
    struct arena *arena = history->scanner.arena;
    const struct limit_settings *settings = history->question->settings;
    const char *dots = strstr(settings->range, "..");

    if (!dots)
        return error_set(err, "the range '%s' is not of the form A..B", settings->range);
    const char *start = arena_strndup(arena, settings->range, (size_t)(dots - settings->range));
    const char *end = dots + strspn(dots, ".");
    const char *const revisions[] = { start, end };
    struct repo_range range = { .since_ms = UNKNOWN };

    for (size_t i = 0; i < COUNT_OF(revisions); i++) {
        if (*revisions[i] && !repo_resolve(repo, arena, revisions[i]))
            return error_set(err, "the repository has no revision '%s'", revisions[i]);
    }
    if (!*end && settings->searches_all_refs)
        range.tips = repo_refs(repo, arena);
    history->end = *end ? end : "HEAD";
    history->is_range = *start != '\0';
    strings_add(arena, &range.tips, history->end);
    if (*start)
        strings_add(arena, &range.hidden, start);
    return repo_log(repo, arena, &range, &history->log, err);
}

/* A rebase leaves the time of writing as it was. */
static int64_t written_ms(const struct repo_commit *commit)
{
    return smaller_known(commit->authored_ms, commit->time_ms);
}

static int list_by_time(struct history *history, struct error *err)
{
    const struct repo *repo = history->scanner.repo;
    struct arena *arena = history->scanner.arena;
    struct repo_log *log = &history->log;
    struct repo_range gains = { .since_ms = UNKNOWN };
    int64_t since_ms = UNKNOWN;
    size_t kept = 0;

    history->good_ms = history->question->last_good.time_ms;
    history->bad_ms = history->question->first_bad.time_ms;
    /* What the current branch gained since then, even from a branch that is much older. */
    strings_add(arena, &gains.tips, "HEAD");
    if (is_known(history->good_ms)) {
        since_ms = history->good_ms - early_margin_ms;
        const char *base = repo_head_at(repo, arena, since_ms);

        gains.since_ms = since_ms - oldest_branch_ms;
        if (base)
            strings_add(arena, &gains.hidden, base);
    }
    if (repo_log(repo, arena, &gains, log, err) < 0)
        return -1;
    if (history->question->settings->searches_all_refs) {
        const struct repo_range others = { repo_refs(repo, arena), gains.tips, since_ms };

        if (repo_log(repo, arena, &others, log, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < log->count; i++) {
        if (!is_known(history->bad_ms) ||
            written_ms(&log->items[i]) <= history->bad_ms + late_margin_ms)
            log->items[kept++] = log->items[i];
    }
    log->count = kept;
    return 0;
}

static const char *commit_of(const struct scanner *scanner, const struct sighting *sighting)
{
    return sighting->commit ? repo_resolve(scanner->repo, scanner->arena, sighting->commit) : NULL;
}

static int list_commits(struct history *history, struct error *err)
{
    const struct scanner *scanner = &history->scanner;
    const char *good = commit_of(scanner, &history->question->last_good);
    const char *bad = commit_of(scanner, &history->question->first_bad);
    struct repo_range range = { .since_ms = UNKNOWN };

    history->good_ms = UNKNOWN;
    history->bad_ms = UNKNOWN;
    if (history->question->settings->range)
        return list_range(history, err);
    if (!good || !bad || text_equal(good, bad))
        return list_by_time(history, err);
    history->is_range = true;
    history->end = bad;
    strings_add(scanner->arena, &range.tips, bad);
    strings_add(scanner->arena, &range.hidden, good);
    return repo_log(scanner->repo, scanner->arena, &range, &history->log, err);
}

bool history_encloses(const struct history *history, const struct repo_commit *commit)
{
    return history->is_range ||
           (is_known(history->good_ms) && is_known(history->bad_ms) &&
            commit->time_ms >= history->good_ms && written_ms(commit) <= history->bad_ms);
}

static size_t position_in(const struct repo_log *log, const struct repo_commit *commit)
{
    size_t position = 0;

    while (position < log->count && !git_oid_equal(&log->items[position].id, &commit->id))
        position++;
    return position;
}

int history_sequel(const struct history *history, const struct repo_commit *commit,
                   struct sequel *sequel, struct error *err)
{
    const struct repo *repo = history->scanner.repo;
    struct arena *arena = history->scanner.arena;
    struct strings refs = repo_refs(repo, arena);

    if (history->end)
        strings_add(arena, &refs, history->end);
    *sequel = (struct sequel){ .tip_tree = commit->tree };
    for (size_t i = 0; i <= refs.count; i++) {
        /* The margin allows for clocks that disagree. */
        struct repo_range range = { .since_ms = commit->time_ms - DAY_MS };
        struct repo_log log = { 0 };

        strings_add(arena, &range.tips, i == 0 ? "HEAD" : refs.items[i - 1]);
        if (repo_log(repo, arena, &range, &log, err) < 0)
            return -1;
        const size_t position = position_in(&log, commit);

        if (position < log.count) {
            *sequel = (struct sequel){ log, log.items[0].tree, i == 0 };
            sequel->log.count = position;
            break;
        }
    }
    return 0;
}

/* A name such as `limit` or `n` means something else in every other file. */
static bool is_distinctive(const char *name)
{
    return strlen(name) >= SHORTEST_ALIAS && !strpbrk(name, " /") &&
           strpbrk(name + 1, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static void remember(struct history *history, const char *file, const struct mention *mention)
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
    if (source && mention->standing == STANDING_SURE && !is_known(mention->number) &&
        is_distinctive(source) && !name_is_limit(source, history->scanner.keys) &&
        history->sources.count < MOST_ALIASES)
        strings_add_once(arena, &history->sources, source);
}

static void remember_edits(struct history *history, const struct edits *edits)
{
    for (size_t i = 0; i < edits->count; i++) {
        const char *file = edit_subject(&edits->items[i])->file;

        remember(history, file, edits->items[i].before);
        remember(history, file, edits->items[i].after);
    }
}

int history_edits(struct history *history, const struct repo_commit *commit, struct edits *edits,
                  struct error *err)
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
        remember_edits(history, known);
    }
    *edits = *known;
    return 0;
}

static int read_tree(struct history *history, const git_oid *tree, struct error *err)
{
    struct mentions all = { 0 };

    if (scanner_tree(&history->scanner, tree, &all, err) < 0)
        return -1;
    for (size_t i = 0; i < all.count; i++)
        remember(history, all.items[i].file, &all.items[i]);
    return 0;
}

/* Limits are set from names that no key matches. What was read without them is forgotten. */
static void adopt_aliases(struct history *history)
{
    struct strings *aliases = arena_alloc(history->scanner.arena, sizeof *aliases);

    *aliases = history->sources;
    history->scanner.aliases = aliases;
    history->scanner.blobs = history->edits = history->files = (struct map){ 0 };
}

static int read_once(struct history *history, struct error *err)
{
    const struct repo_log *log = &history->log;
    struct edits edits;

    for (size_t i = 0; i < log->count; i++) {
        if (history_edits(history, &log->items[i], &edits, err) < 0)
            return -1;
    }
    return log->count > 0 ? read_tree(history, &log->items[0].tree, err) : 0;
}

int history_read(struct history *history, struct error *err)
{
    if (list_commits(history, err) < 0 || read_once(history, err) < 0)
        return -1;
    if (history->sources.count == 0)
        return 0;
    adopt_aliases(history);
    return read_once(history, err);
}

int history_read_base(struct history *history, const git_oid *tree, const struct edits *edits,
                      struct error *err)
{
    remember_edits(history, edits);
    adopt_aliases(history);
    return read_tree(history, tree, err);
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

struct mentions history_settings(struct history *history, const git_oid *tree, const char *name)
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

static int64_t follow(struct history *history, const git_oid *tree, const struct mention *mention,
                      int hops)
{
    if (is_known(mention->number) || !mention->source || hops == 0)
        return mention->number;
    if (strpbrk(mention->value, "+*/"))
        return UNKNOWN;
    const struct mentions settings = history_settings(history, tree, mention->source);
    int64_t agreed = UNKNOWN;

    for (size_t i = 0; i < settings.count; i++) {
        const int64_t number = follow(history, tree, &settings.items[i], hops - 1);

        if (!is_known(number) || (i > 0 && number != agreed))
            return UNKNOWN;
        agreed = number;
    }
    return is_known(agreed) ? smaller_known(agreed, mention->cap) : UNKNOWN;
}

int64_t history_number(struct history *history, const git_oid *tree, const struct mention *mention)
{
    return follow(history, tree, mention, MOST_HOPS);
}
