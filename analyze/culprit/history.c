/* Which commits can have lowered a limit, their edits, and what a name stands for in them. */
#include "analyze/culprit/history.h"

#include "base/map.h"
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

static void add_commits(struct scanner *scanner, const struct repo_range *range,
                        struct repo_log *log)
{
    struct error err;

    if (!scanner->problem && repo_log(scanner->repo, scanner->arena, range, log, &err) < 0)
        scanner->problem = arena_strdup(scanner->arena, err.message);
}

/* Either side may be empty. */
static void list_range(struct history *history, const char *start, const char *end)
{
    struct scanner *scanner = &history->scanner;
    const char *const revisions[] = { end, start };
    struct repo_range range = { .since_ms = UNKNOWN };

    for (size_t i = 0; i < COUNT_OF(revisions); i++) {
        if (*revisions[i] && !repo_resolve(scanner->repo, scanner->arena, revisions[i]))
            scanner->problem =
                arena_printf(scanner->arena, "the repository has no revision '%s'", revisions[i]);
    }
    if (!*end && history->question->settings->searches_all_refs)
        range.tips = repo_refs(scanner->repo, scanner->arena);
    history->end = *end ? end : "HEAD";
    history->has_start = *start != '\0';
    strings_add(scanner->arena, &range.tips, history->end);
    if (*start)
        strings_add(scanner->arena, &range.hidden, start);
    add_commits(scanner, &range, &history->log);
}

/* A rebase leaves the time of writing as it was. */
static int64_t written_ms(const struct repo_commit *commit)
{
    return smaller_known(commit->authored_ms, commit->time_ms);
}

static void list_by_time(struct history *history)
{
    struct scanner *scanner = &history->scanner;
    struct repo_log *log = &history->log;
    const int64_t good_ms = history->question->last_good.time_ms;
    const int64_t bad_ms = history->question->first_bad.time_ms;
    const int64_t since_ms = is_known(good_ms) ? good_ms - early_margin_ms : UNKNOWN;
    struct repo_range gains = { .since_ms = UNKNOWN };
    size_t kept = 0;

    /* What the current branch gained since then, even from a branch that is much older. */
    strings_add(scanner->arena, &gains.tips, "HEAD");
    if (is_known(since_ms)) {
        const char *base = repo_head_at(scanner->repo, scanner->arena, since_ms);

        gains.since_ms = since_ms - oldest_branch_ms;
        if (base)
            strings_add(scanner->arena, &gains.hidden, base);
    }
    add_commits(scanner, &gains, log);
    if (history->question->settings->searches_all_refs) {
        const struct strings refs = repo_refs(scanner->repo, scanner->arena);

        add_commits(scanner, &(struct repo_range){ refs, gains.tips, since_ms }, log);
    }
    for (size_t i = 0; i < log->count; i++) {
        if (!is_known(bad_ms) || written_ms(&log->items[i]) <= bad_ms + late_margin_ms)
            log->items[kept++] = log->items[i];
    }
    log->count = kept;
}

static void list_commits(struct history *history)
{
    const struct repo *repo = history->scanner.repo;
    struct arena *arena = history->scanner.arena;
    const char *good = repo_resolve(repo, arena, history->question->last_good.commit);
    const char *bad = repo_resolve(repo, arena, history->question->first_bad.commit);
    const char *range = history->question->settings->range;
    const char *dots = range ? strstr(range, "..") : NULL;

    if (dots)
        list_range(history, arena_strndup(arena, range, (size_t)(dots - range)),
                   dots + strspn(dots, "."));
    else if (good && bad && !text_equal(good, bad))
        list_range(history, good, bad);
    else
        list_by_time(history);
}

bool history_encloses(const struct history *history, const struct repo_commit *commit)
{
    const int64_t good_ms = history->question->last_good.time_ms;

    if (history->end)
        return history->has_start;
    return is_known(good_ms) && commit->time_ms >= good_ms &&
           written_ms(commit) <= history->question->first_bad.time_ms;
}

struct sequel history_sequel(struct history *history, const struct repo_commit *commit)
{
    struct scanner *scanner = &history->scanner;
    struct strings refs = repo_refs(scanner->repo, scanner->arena);

    if (history->end)
        strings_add(scanner->arena, &refs, history->end);
    for (size_t i = 0; i <= refs.count; i++) {
        const char *tip = i == 0 ? "HEAD" : refs.items[i - 1];
        /* The margin allows for clocks that disagree. */
        const struct repo_range range = { { &tip, 1 }, .since_ms = commit->time_ms - DAY_MS };
        struct repo_log log = { 0 };

        add_commits(scanner, &range, &log);
        for (size_t later = 0; later < log.count; later++) {
            if (git_oid_equal(&log.items[later].id, &commit->id))
                return (struct sequel){ { log.items, later }, log.items[0].tree, i == 0 };
        }
    }
    return (struct sequel){ .tip_tree = commit->tree };
}

/* A name such as `limit` or `n` means something else in every other file. */
static bool is_distinctive(const char *name)
{
    return strlen(name) >= SHORTEST_ALIAS && !strpbrk(name, " /") &&
           strpbrk(name + 1, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

/* The list is shared by all spellings of the name. */
static struct strings *files_setting(struct history *history, const char *name)
{
    struct arena *arena = history->scanner.arena;
    char *folded = text_lower(arena, name);

    for (char *joint = folded; (joint = strpbrk(joint, "_-"));)
        memmove(joint, joint + 1, strlen(joint));
    return map_record(arena, &history->files, folded, sizeof(struct strings));
}

static void remember(struct history *history, const char *file, const struct mention *mention)
{
    struct strings *files = files_setting(history, mention->name);
    const char *source = mention->source;

    if (files->count < MOST_FILES &&
        (is_known(mention->number) || !text_equal(source, mention->name)))
        strings_add_once(history->scanner.arena, files, file);
    if (source && mention->standing == STANDING_SURE && !is_known(mention->number) &&
        is_distinctive(source) && !name_is_limit(source, history->scanner.keys) &&
        history->sources.count < MOST_ALIASES)
        strings_add_once(history->scanner.arena, &history->sources, source);
}

static void remember_edits(struct history *history, const struct edits *edits)
{
    for (size_t i = 0; i < edits->count; i++) {
        const struct edit *edit = &edits->items[i];

        if (edit->before)
            remember(history, edit->subject->file, edit->before);
        if (edit->after)
            remember(history, edit->subject->file, edit->after);
    }
}

const struct edits *history_edits(struct history *history, const struct repo_commit *commit)
{
    struct scanner *scanner = &history->scanner;
    const char *hash = repo_hash(scanner->arena, &commit->id);
    struct edits *edits = map_get(&history->edits, hash);

    if (edits)
        return edits;
    edits = arena_alloc(scanner->arena, sizeof *edits);
    if (!commit->is_merge && !git_oid_is_zero(&commit->parent_tree))
        *edits =
            edits_among(scanner, scanner_changes(scanner, &commit->parent_tree, &commit->tree));
    map_put(scanner->arena, &history->edits, hash, edits);
    remember_edits(history, edits);
    return edits;
}

static void read_tree(struct history *history, const git_oid *tree)
{
    const struct mentions all = scanner_tree(&history->scanner, tree, false);

    for (size_t i = 0; i < all.count; i++)
        remember(history, all.items[i].file, &all.items[i]);
}

/* Limits are set from names that no key matches. What was read without them is forgotten. */
static void adopt_aliases(struct history *history)
{
    history->scanner.aliases = history->sources;
    history->scanner.blobs = history->edits = history->files = (struct map){ 0 };
}

static void read_commits(struct history *history)
{
    for (size_t i = 0; i < history->log.count; i++)
        history_edits(history, &history->log.items[i]);
    if (history->log.count > 0)
        read_tree(history, &history->log.items[0].tree);
}

void history_read(struct history *history)
{
    list_commits(history);
    read_commits(history);
    if (history->sources.count > 0) {
        adopt_aliases(history);
        read_commits(history);
    }
}

void history_read_base(struct history *history, const git_oid *tree, const struct edits *edits)
{
    remember_edits(history, edits);
    adopt_aliases(history);
    read_tree(history, tree);
}

struct mentions history_settings(struct history *history, const git_oid *tree, const char *name)
{
    struct scanner *scanner = &history->scanner;
    const struct strings *files = files_setting(history, name);
    struct mentions settings = { 0 };

    for (size_t i = 0; i < files->count; i++) {
        const git_oid blob = scanner_find(scanner, git_oid_tostr_s(tree), files->items[i]);
        const struct mentions all = scanner_blob(scanner, files->items[i], &blob);

        for (size_t j = 0; j < all.count; j++) {
            const struct mention *mention = &all.items[j];
            const bool passes_on =
                !is_known(mention->number) && text_same_word(mention->source, name);
            /* `MAX_TURNS` is one constant, not every `max_turns` argument. */
            const bool is_it = name_is_constant(name) ? text_equal(mention->name, name)
                                                      : text_same_word(mention->name, name);

            if (is_it && !passes_on)
                *ARRAY_PUSH(scanner->arena, &settings) = *mention;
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
