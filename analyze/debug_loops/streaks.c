/* Finding the streaks among the attempts, and putting a loop in words. */
#include "analyze/debug_loops/debug_loops.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_LETTERS = 10,
    MOST_ATTEMPTS_TO_A_PASS = 500, /* this and the next keep the searches linear */
    MOST_STREAKS_AT_ONCE = 64
};

/* How far apart two sources may date one run: one gives its start, another its end. */
#define CLOCK_SLACK_MS (2 * MINUTE_MS)

int64_t time_between(int64_t from_ms, int64_t to_ms)
{
    return is_known(from_ms) && is_known(to_ms) ? to_ms - from_ms : UNKNOWN;
}

static bool continues(const struct loop_rule *rule, const struct streak *streak,
                      const struct attempt *failure)
{
    if (streak->most_passing > 0 && failure->passing > streak->most_passing)
        return false;
    return !failure->starts_anew && text_equal(failure->trial.test, streak->first->trial.test) &&
           loop_within_window(rule, streak->last->trial.time_ms, failure->trial.time_ms);
}

static void add_failure(struct arena *arena, const struct loop_rule *rule, struct streak *streak,
                        const struct attempt *failure)
{
    /* Run alone, a test may fail for want of those before it, so the errors do not compare. */
    if (streak->last && (streak->last->passing > 0) != (failure->passing > 0))
        streak->count.signature = streak->count.signature_before = NULL;
    *ARRAY_PUSH(arena, &streak->failures) = streak->last = failure;
    streak->most_passing = larger(streak->most_passing, failure->passing);
    streak->end_ms = failure->trial.time_ms;
    loop_count_add(&streak->count, rule, &failure->trial);
    streak->has_cycled |= streak->count.has_cycled;
    if (!streak->stuck && loop_is_stuck(&streak->count, rule))
        streak->stuck = failure;
}

static void add_pass(const struct loop_rule *rule, struct streak *streak,
                     const struct attempt *pass)
{
    streak->pass = pass;
    streak->ends_in_pass =
        !streak->is_superseded && loop_within_window(rule, streak->end_ms, pass->trial.time_ms);
    if (streak->ends_in_pass)
        streak->end_ms = known_or(pass->trial.time_ms, streak->end_ms);
}

static struct streaks find_streaks(const struct analysis *analysis, struct debugging *debugging)
{
    const struct loop_rule *rule = &debugging->rule;
    struct arena *arena = analysis->arena;
    struct streaks streaks = { 0 };
    struct map running = { 0 };

    for (size_t i = 0; i < debugging->attempts.count; i++) {
        const struct attempt *attempt = &debugging->attempts.items[i];
        const struct trial *trial = &attempt->trial;
        struct streak *streak = map_get(&running, attempt->stream);

        if (trial->has_passed) {
            if (streak && loop_pass_covers(trial, streak->first->trial.test)) {
                add_pass(rule, streak, attempt);
                map_put(arena, &running, attempt->stream, NULL);
            }
            continue;
        }
        if (streak)
            streak->is_superseded = !continues(rule, streak, attempt);
        if (!streak || streak->is_superseded) {
            streak = arena_alloc(arena, sizeof *streak);
            *streak = (struct streak){ .name = text_or(trial->test, "an unnamed test"),
                                       .first = attempt,
                                       .thread = attempt->thread };
            *ARRAY_PUSH(arena, &streaks) = streak;
            map_put(arena, &running, attempt->stream, streak);
        }
        add_failure(arena, rule, streak, attempt);
        streak->is_wanted |= attempt_is_wanted(analysis, attempt);
        debugging->latest = streak;
    }
    return streaks;
}

/* While a thread is still at it, another's passing suite may be that of another worktree. */
static bool resolves(const struct loop_rule *rule, const struct streak *streak,
                     const struct attempt *pass)
{
    const struct attempt *last = streak->last;

    if (!pass->trial.has_passed || !text_equal(pass->place.project, last->place.project) ||
        !loop_pass_covers(&pass->trial, last->trial.test))
        return false;
    if (!pass->trial.is_command || last->source != SOURCE_TRANSCRIPT ||
        text_equal(pass->stream, last->stream))
        return true;
    if (pass->trial.test && last->trial.test && loop_names_file(pass->trial.test))
        return loop_names_file(last->trial.test);
    return !loop_within_window(rule, last->trial.time_ms, pass->trial.time_ms);
}

static void find_later_pass(const struct debugging *debugging, struct streak *streak)
{
    const struct attempt *end = debugging->attempts.items + debugging->attempts.count;

    for (const struct attempt *next = streak->last + 1;
         !streak->pass && next < end && next - streak->last <= MOST_ATTEMPTS_TO_A_PASS; next++) {
        if (resolves(&debugging->rule, streak, next))
            add_pass(&debugging->rule, streak, next);
    }
}

/* The test's own name, or else its file's without the ending. */
static const char *own_name(struct arena *arena, const char *test)
{
    const char *name = test;

    for (const char *at = test; *at && *at != '['; at++) {
        if (text_starts_with(at, "::") || text_starts_with(at, "> "))
            name = at + 2;
        else if (text_starts_with(at, "› "))
            name = at + strlen("› ");
    }
    if (name != test)
        return name;
    name = path_base(test);
    if (loop_names_file(test))
        return arena_strndup(arena, name, strcspn(name, "."));
    return strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

/* Each source spells a test its own way, and a transcript may know only the runner. */
static bool may_name(struct arena *arena, const struct attempt *attempt, const char *other)
{
    const char *test = attempt->trial.test;

    if (!test || !other || strstr(other, own_name(arena, test)))
        return true;
    return attempt->trial.is_command && !strpbrk(test, ":>.\xe2") &&
           !text_starts_with(test, "Test");
}

static bool is_same_loop(struct arena *arena, const struct streak *early, const struct streak *late)
{
    const struct attempt *a = early->first;
    const struct attempt *b = late->first;
    const int64_t gap_ms = time_between(early->last->trial.time_ms, b->trial.time_ms);

    if (a->source == b->source || !is_known(gap_ms) || gap_ms > CLOCK_SLACK_MS ||
        !text_equal(a->place.project, b->place.project))
        return false;
    if (a->thread && b->thread && !text_equal(a->thread, b->thread))
        return false;
    return may_name(arena, a, b->trial.test) || may_name(arena, b, a->trial.test);
}

static bool tells_more(const struct streak *a, const struct streak *b)
{
    if (!a->stuck != !b->stuck)
        return a->stuck != NULL;
    if (a->failures.count != b->failures.count)
        return a->failures.count > b->failures.count;
    return a->first->source < b->first->source;
}

/* The one that is kept learns what only the other knows. */
static void merge(const struct loop_rule *rule, struct streak **a, struct streak **b)
{
    struct streak **dropped = tells_more(*a, *b) ? b : a;
    struct streak *kept = dropped == a ? *b : *a;
    const struct attempt *pass = (*dropped)->pass;

    kept->thread = text_or(kept->thread, (*dropped)->thread);
    if (!kept->pass && pass && pass > kept->last)
        add_pass(rule, kept, pass);
    *dropped = NULL;
}

void streaks_find(const struct analysis *analysis, struct debugging *debugging)
{
    struct streaks all = find_streaks(analysis, debugging);
    size_t count = 0;

    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->is_wanted && (int64_t)all.items[i]->failures.count >= debugging->least) {
            find_later_pass(debugging, all.items[i]);
            all.items[count++] = all.items[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; all.items[i] && j < count && j <= i + MOST_STREAKS_AT_ONCE; j++) {
            if (all.items[j] && is_same_loop(analysis->arena, all.items[i], all.items[j]))
                merge(&debugging->rule, &all.items[i], &all.items[j]);
        }
        struct streak *kept = all.items[i];

        if (kept) {
            kept->duration_ms = time_between(kept->first->trial.time_ms, kept->end_ms);
            *ARRAY_PUSH(analysis->arena, &debugging->streaks) = kept;
        }
    }
}

const char *loop_headline(struct arena *arena, const struct streak *loop)
{
    const int64_t duration_ms = time_between(loop->first->trial.time_ms, loop->last->trial.time_ms);

    return arena_printf(arena, "%s failed %s running%s%s%s", loop->name,
                        phrase_count(arena, (int64_t)loop->failures.count, "time"),
                        is_known(duration_ms) ? " in " : "",
                        is_known(duration_ms) ? phrase_duration(arena, duration_ms) : "",
                        loop->has_cycled ? ", cycling back to an earlier error" : "");
}

/* "A, B, A": a letter for each error signature, "?" where there is none. NULL if none has one. */
static const char *loop_error_pattern(struct arena *arena, const struct streak *loop)
{
    struct map by_signature = { 0 };
    struct strings letters = { 0 };

    for (size_t i = 0; i < loop->failures.count && i < MOST_LETTERS; i++) {
        const char *signature = loop->failures.items[i]->trial.signature;

        if (signature && !map_get(&by_signature, signature))
            map_put(arena, &by_signature, signature,
                    arena_printf(arena, "%c", 'A' + (int)by_signature.count));
        strings_add(arena, &letters, signature ? map_get(&by_signature, signature) : "?");
    }
    if (loop->failures.count > MOST_LETTERS)
        strings_add(arena, &letters, "…");
    return by_signature.count > 0 ? strings_join(arena, &letters, ", ") : NULL;
}

const char *loop_cause(struct arena *arena, const struct streak *loop)
{
    struct map errors = { 0 };
    int64_t recorded = 0;

    if (loop->has_cycled)
        return arena_printf(arena,
                            "The errors went %s, so one fix probably undid another: two "
                            "expectations may contradict each other.",
                            text_or(loop_error_pattern(arena, loop), "back and forth"));
    for (size_t i = 0; i < loop->failures.count; i++) {
        const char *signature = loop->failures.items[i]->trial.signature;

        if (signature) {
            map_add(arena, &errors, signature);
            recorded++;
        }
    }
    if (recorded < 2)
        return NULL;
    if (errors.count == 1)
        return arena_printf(arena,
                            "The error was the same in all %s that recorded one, so the changes "
                            "between them probably missed its cause.",
                            phrase_count(arena, recorded, "attempt"));
    return arena_printf(arena,
                        "It failed with %s and did not go back and forth, so this may be slow "
                        "progress through several faults.",
                        phrase_count(arena, (int64_t)errors.count, "different error"));
}

void loop_cite(const struct analysis *analysis, struct finding *finding, const struct streak *loop)
{
    analysis_cite(analysis, finding, &loop->first->place,
                  arena_printf(analysis->arena, "%s: the first failure", loop->name));
    analysis_cite(analysis, finding, &loop->stuck->place,
                  arena_printf(analysis->arena, "%s: stuck from here", loop->name));
}

void loop_fill_row(const struct analysis *analysis, struct row *row, const struct streak *loop)
{
    const struct attempt *first = loop->first;

    row_text(row, "project", NULL, first->place.project);
    row_text(row, "test", "Test", first->trial.test);
    row_reword(row, analysis_name(analysis, first->place.project, loop->name));
    row_text(row, "task", "Task", first->task);
    row_text(row, NULL, "Date", place_date(analysis->arena, &first->place));
    row_text(row, "thread", NULL, loop->thread);
    row_text(row, "source", NULL, attempt_source_keys[first->source]);
    row_count(row, "failures", "Failures", (int64_t)loop->failures.count);
    row_text(row, "errors", "Errors", loop_error_pattern(analysis->arena, loop));
    row_flag(row, "cycled", NULL, loop->has_cycled);
    row_date(row, "first_failure", NULL, first->trial.time_ms);
    row_date(row, "stuck_at", NULL, loop->stuck->trial.time_ms);
    row_flag(row, "passed", NULL, loop->pass != NULL);
    row_date(row, "passed_at", NULL, loop->pass ? loop->pass->trial.time_ms : UNKNOWN);
    row_duration(row, "lost_ms", "Time", loop->duration_ms);
}
