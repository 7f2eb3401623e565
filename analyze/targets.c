/* The scorecard: what the workflow sets out to reach, against what was measured. */
#include "analyze/analysis.h"
#include "base/phrase.h"
#include "base/timestamp.h"
#include "model/dataset.h"

static const struct pool {
    const char *key;
    const char *title;
    const char *noun;
    enum unit unit;
    bool is_floor;
} pools[POOLED_TARGET_COUNT] = {
    [TARGET_TEST_TIME] = { "test_time", "Time of a commit's tests", "targeted run",
                           UNIT_DURATION_MS },
    [TARGET_TEST_TOKENS] = { "test_tokens", "Tokens of test output", "test command", UNIT_TOKENS },
    [TARGET_CONTEXT_SAVED] = { "context_saved", "Context saved by delegating", "delegation",
                               UNIT_SHARE, true },
};

void targets_observe(struct analysis *analysis, enum pooled_target target, int64_t amount)
{
    sample_add(analysis->arena, &analysis->targets.cases[target], amount);
}

void targets_score(struct analysis *analysis, struct target target)
{
    *ARRAY_PUSH(analysis->arena, &analysis->targets.scored) = target;
}

static const char *format(struct arena *arena, const struct pool *pool, int64_t amount)
{
    return unit_format(arena, pool->unit, (double)amount / (pool->unit == UNIT_SHARE ? 100 : 1));
}

static void score_pool(struct analysis *analysis, enum pooled_target target, int64_t goal)
{
    struct arena *arena = analysis->arena;
    const struct pool *pool = &pools[target];
    struct sample *cases = &analysis->targets.cases[target];
    const int64_t median = sample_quantile(cases, 0.5);
    struct target score = { pool->key, pool->title };

    if (!is_known(median))
        return;
    score.goal = arena_printf(arena, "at %s %s", pool->is_floor ? "least" : "most",
                              format(arena, pool, goal));
    score.measured = arena_printf(arena, "a median of %s in %s", format(arena, pool, median),
                                  phrase_count(arena, (int64_t)cases->count, pool->noun));
    score.is_met = pool->is_floor ? median >= goal : median <= goal;
    targets_score(analysis, score);
}

static const char *conclude(struct arena *arena, int64_t met, int64_t scored)
{
    if (scored == 1)
        return arena_printf(arena, "One target can be measured, and it is %s.",
                            met ? "met" : "missed");
    return arena_printf(arena, "Of the %" PRId64 " targets that can be measured, %s %s met.",
                        scored, met ? phrase_number(arena, met) : "none", met > 1 ? "are" : "is");
}

void targets_publish(struct analysis *analysis)
{
    struct arena *arena = analysis->arena;
    const struct target_settings *goals = &analysis->settings->targets;
    int64_t met = 0;

    score_pool(analysis, TARGET_TEST_TIME, goals->test_seconds * SECOND_MS);
    score_pool(analysis, TARGET_TEST_TOKENS, goals->test_tokens);
    score_pool(analysis, TARGET_CONTEXT_SAVED, goals->context_saved);
    if (analysis->targets.scored.count == 0)
        return;
    analysis->analyzer = "targets";
    struct section *section = analysis_add_section(analysis, "Targets");
    struct dataset *scores = dataset_new(arena, analysis_add_metrics(analysis));

    for (size_t i = 0; i < analysis->targets.scored.count; i++) {
        const struct target *target = &analysis->targets.scored.items[i];
        struct row *row = dataset_add_keyed_row(scores, target->key);

        row_text(row, NULL, "Target", target->title);
        row_text(row, "goal", "Goal", target->goal);
        row_text(row, "measured", "Measured", target->measured);
        row_flag(row, "met", "Result", target->is_met);
        row_reword(row, target->is_met ? "met" : "missed");
        row_tone(row, target->is_met ? TONE_GOOD : TONE_WARNING);
        met += target->is_met;
    }
    dataset_show(scores, section, "Scorecard");
    section->conclusion = conclude(arena, met, (int64_t)analysis->targets.scored.count);
}
