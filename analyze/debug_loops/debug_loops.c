/* Where debugging got stuck, and what that cost. */
#include "analyze/analyzers.h"
#include "analyze/debug_loops/describe.h"
#include "analyze/debug_loops/report.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"

enum {
    MOST_LISTED = 20
};

static int compare_loops(const void *a, const void *b)
{
    const struct streak *first = *(const struct streak *const *)a;
    const struct streak *second = *(const struct streak *const *)b;
    const int order = compare_integers(streak_duration_ms(second), streak_duration_ms(first));

    return order ? order : place_compare(&first->first->place, &second->first->place);
}

/* Not summed, since one run of the tests may be in all three. */
static struct strings count_attempts(const struct analysis *analysis,
                                     const struct attempts *attempts, int64_t *counts)
{
    static const char *const nouns[] = { "test command", "recorded attempt", "repeated test run" };
    struct strings phrases = { 0 };

    for (size_t i = 0; i < attempts->count; i++) {
        const struct attempt *attempt = &attempts->items[i];
        const bool is_same_run = i > 0 && attempt->place.id == attempt[-1].place.id;

        counts[attempt->source] += !is_same_run && attempt_is_wanted(analysis, attempt);
    }
    for (enum attempt_source source = 0; source < SOURCE_COUNT; source++) {
        if (counts[source] > 0)
            strings_add(analysis->arena, &phrases,
                        phrase_count(analysis->arena, counts[source], nouns[source]));
    }
    return phrases;
}

static int64_t count_passed(const struct streaks *loops)
{
    int64_t passed = 0;

    for (size_t i = 0; i < loops->count; i++)
        passed += loops->items[i]->pass != NULL;
    return passed;
}

static const char *conclude(const struct analysis *analysis, const struct streaks *loops,
                            const struct strings *sources)
{
    struct arena *arena = analysis->arena;
    const struct loop_settings *limits = &analysis->settings->loops;
    const char *seen = phrase_list(arena, sources, SOURCE_COUNT);
    const char *loss = loss_phrase(arena, loss_of(loops));
    const int64_t passed = count_passed(loops);
    const char *ending = passed > 0 ? "The test passed in the end" : "No later pass is recorded";

    if (loops->count == 0)
        return arena_printf(arena,
                            "Debugging never got stuck in %s: no test failed %s running within %s, "
                            "or went back to an earlier error.",
                            seen, phrase_count(arena, limits->failures, "time"),
                            phrase_count(arena, limits->window_minutes, "minute"));
    if (loops->count > 1 && passed > 0)
        ending = arena_printf(arena, "The test later passed in %s",
                              phrase_of(arena, passed, (int64_t)loops->count));
    return arena_printf(arena, "Debugging got stuck %s in %s%s. %s.",
                        phrase_times(arena, (int64_t)loops->count), seen,
                        loss ? arena_printf(arena, ", which took %s", loss) : "", ending);
}

static void list_loops(const struct analysis *analysis, const struct streaks *loops,
                       struct section *section, json_t *list)
{
    struct arena *arena = analysis->arena;
    struct table *table = section_add_table(
        arena, section, loops->count > MOST_LISTED ? "The longest loops" : "Loops",
        "Test|Task|Date|>Failures|Errors|>Time|>Tokens|Ending");

    for (size_t i = 0; i < loops->count && i < MOST_LISTED; i++) {
        const struct streak *loop = loops->items[i];
        const int64_t duration_ms = streak_duration_ms(loop);
        const int64_t tokens = loop->spend.tokens;
        json_t *object = array_add_object(list);

        table_add(arena, table,
                  analysis_name(analysis, loop->first->place.project, loop_test_name(loop)));
        table_add(arena, table, loop->first->task);
        table_add(arena, table, place_date(arena, &loop->first->place));
        table_add(arena, table, phrase_number(arena, (int64_t)loop->failures.count));
        table_add(arena, table, loop_error_pattern(arena, loop));
        table_add(arena, table, is_known(duration_ms) ? phrase_duration(arena, duration_ms) : NULL);
        table_add(arena, table, is_known(tokens) ? phrase_magnitude(arena, tokens) : NULL);
        if (loop->pass)
            table_add_toned(arena, table, loop->ends_in_pass ? "passed" : "passed later",
                            TONE_GOOD);
        else
            table_add_toned(arena, table, "no pass", TONE_WARNING);
        loop_to_json(arena, loop, object);
        member_set_integer(object, "lost_tokens", tokens);
    }
}

/* A loop without a pass counts once it has outlasted the target, with the time it is known to last.
 */
static void score_rescues(struct analysis *analysis, const struct streaks *loops)
{
    struct arena *arena = analysis->arena;
    const int64_t target_ms = analysis->settings->loops.rescue_minutes * MINUTE_MS;
    struct sample waits = { 0 };
    int64_t open = 0;

    for (size_t i = 0; i < loops->count; i++) {
        const struct streak *loop = loops->items[i];
        const struct attempt *end = loop->pass ? loop->pass : loop->last;
        const int64_t wait_ms = time_between(loop->stuck->trial.time_ms, end->trial.time_ms);

        if (loop->pass || wait_ms > target_ms) {
            sample_add(arena, &waits, wait_ms);
            open += !loop->pass;
        }
    }
    if (waits.count == 0)
        return;
    const int64_t median_ms = sample_quantile(&waits, 0.5);
    const char *measured = arena_printf(
        arena, "%s%s%s in %s", waits.count > 1 ? "a median of " : "", open > 0 ? "more than " : "",
        phrase_duration(arena, median_ms), phrase_count(arena, (int64_t)waits.count, "loop"));

    targets_score(analysis,
                  (struct target){
                      .key = "rescue",
                      .title = "From a stuck loop to a pass",
                      .goal = arena_printf(arena, "at most %s", phrase_duration(arena, target_ms)),
                      .measured = measured,
                      .is_met = median_ms <= target_ms,
                  });
}

static void add_totals(json_t *metrics, const struct streaks *loops, const int64_t *attempts)
{
    json_t *by_source = member_add_object(metrics, "attempts");
    const struct loss loss = loss_of(loops);
    int64_t cycles = 0;

    for (enum attempt_source source = 0; source < SOURCE_COUNT; source++)
        member_set_integer(by_source, attempt_source_key(source), attempts[source]);
    for (size_t i = 0; i < loops->count; i++)
        cycles += loops->items[i]->has_cycled;
    member_set_integer(metrics, "loops", (int64_t)loops->count);
    member_set_integer(metrics, "passed", count_passed(loops));
    member_set_integer(metrics, "cycles", cycles);
    member_set_integer(metrics, "lost_ms", loops->count > 0 ? loss.time_ms : 0);
    member_set_integer(metrics, "lost_tokens", loops->count > 0 ? loss.spend.tokens : 0);
}

/* Longest first. Gives every streak its spend on the way. */
static struct streaks pick_loops(struct arena *arena, const struct streaks *streaks,
                                 const struct ledger *ledger)
{
    struct streaks loops = { 0 };

    for (size_t i = 0; i < streaks->count; i++) {
        struct streak *streak = streaks->items[i];

        streak->spend = ledger_spend(arena, ledger, streak, streak->first->trial.time_ms);
        if (streak->stuck)
            *ARRAY_PUSH(arena, &loops) = streak;
    }
    ARRAY_SORT(&loops, compare_loops);
    return loops;
}

int analyze_debug_loops(struct analysis *analysis, struct error *err)
{
    struct debugging debugging;
    struct ledger ledger = { 0 };
    int64_t counts[SOURCE_COUNT] = { 0 };

    if (debugging_load(analysis, UNKNOWN, analysis->settings->until_ms, &debugging, err) < 0 ||
        ledger_open(analysis, &debugging.streaks, &ledger, err) < 0)
        return -1;
    const struct strings sources = count_attempts(analysis, &debugging.attempts, counts);

    if (sources.count == 0)
        return 0;
    const struct streaks loops = pick_loops(analysis->arena, &debugging.streaks, &ledger);
    struct section *section = analysis_add_section(analysis, "Debugging loops");
    json_t *metrics = analysis_add_metrics(analysis);

    section->conclusion = conclude(analysis, &loops, &sources);
    add_totals(metrics, &loops, counts);
    list_loops(analysis, &loops, section, member_add_array(metrics, "longest"));
    loops_compare_thresholds(analysis, &debugging, &ledger, section, metrics);
    loops_add_findings(analysis, &loops);
    score_rescues(analysis, &loops);
    return 0;
}
