#include "analyze/turn_limits/blame/window.h"

#include "base/text.h"
#include "base/timestamp.h"

/* A commit may wait to be deployed, and a log to be committed. */
static const int64_t early_margin_ms = 14 * DAY_MS;
/* A working tree may run before it is committed. */
static const int64_t late_margin_ms = 2 * DAY_MS;
static const int64_t oldest_branch_ms = 365 * DAY_MS;

static int64_t time_of(const struct run *run)
{
    return run && run->place.clock == CLOCK_DATED ? run->place.time_ms : UNKNOWN;
}

static const char *commit_of(const struct repo *repo, struct arena *arena, const struct run *run)
{
    return run && run->commit ? repo_resolve(repo, arena, run->commit) : NULL;
}

static int list_range(const struct repo *repo, struct arena *arena,
                      const struct limit_settings *settings, struct blame_window *window,
                      struct error *err)
{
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
    window->end = *end ? end : "HEAD";
    window->is_range = *start != '\0';
    strings_add(arena, &range.tips, window->end);
    if (*start)
        strings_add(arena, &range.hidden, start);
    return repo_log(repo, arena, &range, &window->log, err);
}

/* What the current branch gained since a time, even from a branch that is much older. */
static int list_gains(const struct repo *repo, struct arena *arena, int64_t since_ms,
                      struct repo_log *log, struct error *err)
{
    struct repo_range range = { .since_ms = UNKNOWN };

    strings_add(arena, &range.tips, "HEAD");
    if (is_known(since_ms)) {
        const char *base = repo_head_at(repo, arena, since_ms);

        range.since_ms = since_ms - oldest_branch_ms;
        if (base)
            strings_add(arena, &range.hidden, base);
    }
    return repo_log(repo, arena, &range, log, err);
}

/* A rebase leaves the time of writing as it was. */
static int64_t written_ms(const struct repo_commit *commit)
{
    return smaller_known(commit->authored_ms, commit->time_ms);
}

static void drop_later(struct repo_log *log, int64_t until_ms)
{
    size_t kept = 0;

    for (size_t i = 0; i < log->count; i++) {
        if (written_ms(&log->items[i]) <= until_ms)
            log->items[kept++] = log->items[i];
    }
    log->count = kept;
}

static int list_by_time(const struct repo *repo, struct arena *arena,
                        const struct limit_settings *settings,
                        const struct blame_question *question, struct blame_window *window,
                        struct error *err)
{
    window->good_ms = time_of(question->last_good);
    window->bad_ms = time_of(question->first_bad);
    const int64_t since_ms =
        is_known(window->good_ms) ? window->good_ms - early_margin_ms : UNKNOWN;

    if (list_gains(repo, arena, since_ms, &window->log, err) < 0)
        return -1;
    if (settings->searches_all_refs) {
        struct repo_range others = { repo_refs(repo, arena), .since_ms = since_ms };

        strings_add(arena, &others.hidden, "HEAD");
        if (repo_log(repo, arena, &others, &window->log, err) < 0)
            return -1;
    }
    if (is_known(window->bad_ms))
        drop_later(&window->log, window->bad_ms + late_margin_ms);
    return 0;
}

int blame_window_find(const struct repo *repo, struct arena *arena,
                      const struct limit_settings *settings, const struct blame_question *question,
                      struct blame_window *window, struct error *err)
{
    const char *good = commit_of(repo, arena, question->last_good);
    const char *bad = commit_of(repo, arena, question->first_bad);
    struct repo_range range = { .since_ms = UNKNOWN };

    *window = (struct blame_window){ .good_ms = UNKNOWN, .bad_ms = UNKNOWN };
    if (settings->range)
        return list_range(repo, arena, settings, window, err);
    if (!good || !bad || text_equal(good, bad))
        return list_by_time(repo, arena, settings, question, window, err);
    window->is_range = true;
    window->end = bad;
    strings_add(arena, &range.tips, bad);
    strings_add(arena, &range.hidden, good);
    return repo_log(repo, arena, &range, &window->log, err);
}

bool blame_window_encloses(const struct blame_window *window, const struct repo_commit *commit)
{
    return window->is_range ||
           (is_known(window->good_ms) && is_known(window->bad_ms) &&
            commit->time_ms >= window->good_ms && written_ms(commit) <= window->bad_ms);
}

static size_t position_in(const struct repo_log *log, const struct repo_commit *commit)
{
    size_t position = 0;

    while (position < log->count && !git_oid_equal(&log->items[position].id, &commit->id))
        position++;
    return position;
}

int blame_window_sequel(const struct repo *repo, struct arena *arena,
                        const struct blame_window *window, const struct repo_commit *commit,
                        struct blame_sequel *sequel, struct error *err)
{
    struct strings refs = repo_refs(repo, arena);

    if (window->end)
        strings_add(arena, &refs, window->end);
    *sequel = (struct blame_sequel){ .tip_tree = commit->tree };
    for (size_t i = 0; i <= refs.count; i++) {
        /* The margin allows for clocks that disagree. */
        struct repo_range range = { .since_ms = commit->time_ms - DAY_MS };
        struct repo_log log = { 0 };

        strings_add(arena, &range.tips, i == 0 ? "HEAD" : refs.items[i - 1]);
        if (repo_log(repo, arena, &range, &log, err) < 0)
            return -1;
        const size_t position = position_in(&log, commit);

        if (position < log.count) {
            *sequel = (struct blame_sequel){ log, log.items[0].tree, i == 0 };
            sequel->log.count = position;
            break;
        }
    }
    return 0;
}
