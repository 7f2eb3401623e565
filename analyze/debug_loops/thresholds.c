/* Replays the count of failures with other thresholds. Cycles, which need none, are left out. */
#include "analyze/debug_loops/report.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"

struct replay {
    struct loop_rule rule;
    int64_t alarms;
    int64_t needless; /* the test passed sooner than a rescue would have made it */
    int64_t saved_ms;
    struct outlay saved;
};

/* UNKNOWN if it never would have, or the attempts have no times. */
static int64_t alarm_time(const struct streak *streak, const struct loop_rule *rule)
{
    struct loop_count count = { 0 };

    for (size_t i = 0; i < streak->failures.count; i++) {
        loop_count_add(&count, rule, &streak->failures.items[i]->trial);
        if (count.failures >= rule->failures)
            return streak->failures.items[i]->trial.time_ms;
    }
    return UNKNOWN;
}

static struct replay replay_with(const struct analysis *analysis, const struct debugging *debugging,
                                 const struct ledger *ledger, int64_t failures)
{
    const int64_t rescue_ms = analysis->settings->loops.rescue_minutes * MINUTE_MS;
    struct replay replay = { .rule = { failures, debugging->rule.window_ms },
                             .saved.tokens = UNKNOWN };

    for (size_t i = 0; i < debugging->streaks.count; i++) {
        const struct streak *streak = debugging->streaks.items[i];
        const int64_t alarm_ms = alarm_time(streak, &replay.rule);

        if (is_known(streak->spend.tokens))
            replay.saved.tokens = known_or(replay.saved.tokens, 0);
        if (!is_known(alarm_ms) || !is_known(streak->end_ms))
            continue;
        replay.alarms++;
        replay.needless += streak->ends_in_pass && streak->end_ms <= alarm_ms + rescue_ms;
        replay.saved_ms += larger(streak->end_ms - alarm_ms - rescue_ms, 0);
        outlay_add(&replay.saved,
                   ledger_spend(analysis->arena, ledger, streak, alarm_ms + rescue_ms));
    }
    return replay;
}

static void show(struct arena *arena, const struct replay *replay, bool is_in_force,
                 struct table *table, json_t *object)
{
    const int64_t tokens = replay->saved.tokens;

    table_add(arena, table,
              arena_printf(arena, "%s%s", phrase_count(arena, replay->rule.failures, "failure"),
                           is_in_force ? " (in force)" : ""));
    table_add(arena, table, phrase_number(arena, replay->alarms));
    table_add(arena, table,
              replay->alarms > 0 ? phrase_of(arena, replay->needless, replay->alarms) : "0");
    table_add(arena, table,
              replay->saved_ms > 0 ? phrase_duration(arena, replay->saved_ms) : "none");
    table_add(arena, table, is_known(tokens) ? phrase_magnitude(arena, tokens) : NULL);
    member_set_integer(object, "failures", replay->rule.failures);
    member_set_integer(object, "interrupted", replay->alarms);
    member_set_integer(object, "needless", replay->needless);
    member_set_integer(object, "saved_ms", replay->saved_ms);
    member_set_integer(object, "saved_tokens", tokens);
}

static bool has_dated_streak(const struct streaks *streaks)
{
    for (size_t i = 0; i < streaks->count; i++) {
        if (is_known(streak_duration_ms(streaks->items[i])))
            return true;
    }
    return false;
}

void loops_compare_thresholds(struct analysis *analysis, const struct debugging *debugging,
                              const struct ledger *ledger, struct section *section, json_t *metrics)
{
    struct arena *arena = analysis->arena;
    int64_t thresholds[] = { 3, 5, 7, debugging->rule.failures };
    json_t *list = member_add_array(metrics, "thresholds");

    if (!has_dated_streak(&debugging->streaks))
        return;
    struct table *table =
        section_add_table(arena, section, "What each threshold would have done",
                          "Stop after|>Interruptions|>Needless|>Time saved|>Tokens saved");

    sort_items(thresholds, COUNT_OF(thresholds), sizeof *thresholds, smallest_first);
    for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
        if (i > 0 && thresholds[i] == thresholds[i - 1])
            continue;
        const struct replay replay = replay_with(analysis, debugging, ledger, thresholds[i]);

        show(arena, &replay, thresholds[i] == debugging->rule.failures, table,
             array_add_object(list));
    }
    section_add_paragraph(
        arena, section,
        arena_printf(
            arena,
            "This assumes that a rescue succeeds in %s, the target; its own tokens are not "
            "taken off. An interruption is needless if the test passed within that time "
            "anyway.",
            phrase_count(arena, analysis->settings->loops.rescue_minutes, "minute")));
}
