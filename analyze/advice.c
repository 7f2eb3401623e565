#include "analyze/advice.h"

#include <math.h>

#include "base/phrase.h"

enum {
    LEAST_RUNS = 10
};

struct advice advice_from(struct survival needed, const char *unit)
{
    struct advice advice = { .unit = unit, .symbol = "", .needed = needed, .limit = UNKNOWN };

    advice.p50 = survival_quantile(&advice.needed, 0.5);
    advice.p90 = survival_quantile(&advice.needed, 0.9);
    advice.p95 = survival_quantile(&advice.needed, 0.95);
    if (advice.needed.count < LEAST_RUNS) {
        advice.kind = ADVICE_TOO_FEW_RUNS;
    } else if (!is_known(advice.p95.estimate)) {
        advice.kind = ADVICE_NOT_REACHED;
    } else {
        advice.kind = is_known(advice.p95.high) ? ADVICE_FIRM : ADVICE_PROVISIONAL;
        advice.limit = known_or(advice.p95.high, advice.p95.estimate);
    }
    return advice;
}

const char *advice_kind_name(enum advice_kind kind)
{
    static const char *const names[] = { "too-few-runs", "not-reached", "provisional", "firm" };

    return names[kind];
}

struct shortfall shortfall_at(const struct survival *needed, int64_t limit)
{
    const struct survival_step step = survival_at(needed, limit);
    struct shortfall shortfall = { step.surviving, step.band };

    /* Where all runs or none needed more, the curve has no band, and plain counts serve. */
    if (isnan(step.band.low))
        shortfall.interval =
            rate_interval((struct rate){ step.surviving > 0 ? needed->count : 0, needed->count });
    return shortfall;
}

const char *shortfall_phrase(struct arena *arena, const struct survival *needed, int64_t limit)
{
    const struct shortfall shortfall = shortfall_at(needed, limit);

    return arena_printf(arena, "%s%s of %s (%s to %s)", needed->cut_off > 0 ? "an estimated " : "",
                        phrase_percent(arena, shortfall.share),
                        phrase_count(arena, needed->count, "run"),
                        phrase_percent(arena, shortfall.interval.low),
                        phrase_percent(arena, shortfall.interval.high));
}

const char *advice_sentence(struct arena *arena, const struct advice *advice)
{
    const struct survival *needed = &advice->needed;
    const char *basis =
        arena_printf(arena, "%s, %s of them cut off", phrase_count(arena, needed->count, "run"),
                     needed->cut_off ? phrase_number(arena, needed->cut_off) : "none");

    switch (advice->kind) {
    case ADVICE_FIRM:
        return arena_printf(arena,
                            "A limit of %" PRId64
                            "%s is enough for 95%% of runs: the estimate is %" PRId64
                            " %ss (%" PRId64 " to %" PRId64 "), from %s.",
                            advice->limit, advice->symbol, advice->p95.estimate, advice->unit,
                            advice->p95.low, advice->p95.high, basis);
    case ADVICE_PROVISIONAL:
        return arena_printf(
            arena,
            "A limit of %" PRId64 "%s may be enough for 95%% of runs. That is provisional: "
            "it rests on %s, and the true need may be anything from %" PRId64 " up.",
            advice->limit, advice->symbol, basis, advice->p95.low);
    case ADVICE_NOT_REACHED:
        return arena_printf(
            arena,
            "The %s percentile is not reached: %s need more than %s, the most observed. "
            "Raise the limit, say to %" PRId64 "%s as a trial, and measure again.",
            is_known(advice->p90.estimate) ? "95th" : "90th",
            shortfall_phrase(arena, needed, needed->longest),
            phrase_count(arena, needed->longest, advice->unit), 2 * needed->longest,
            advice->symbol);
    default:
        return arena_printf(arena, "With %s, there are too few to recommend a limit.",
                            phrase_count(arena, needed->count, "counted run"));
    }
}

static void add_shortfall_point(struct arena *arena, struct chart *chart,
                                const struct survival *needed, int64_t limit)
{
    const struct shortfall shortfall = shortfall_at(needed, limit);

    chart_add_point(arena, chart->series.items[0], (double)limit, shortfall.interval.high)->low =
        shortfall.interval.low;
    chart_add_point(arena, chart->series.items[1], (double)limit, shortfall.share)->tooltip =
        arena_printf(arena, "limit %" PRId64 ": %s", limit, phrase_percent(arena, shortfall.share));
}

static void mark_limit(struct arena *arena, struct chart *chart, const char *name, int64_t limit,
                       enum tone tone)
{
    *ARRAY_PUSH(arena, &chart->highlights) =
        (struct chart_highlight){ (double)limit, (double)limit,
                                  arena_printf(arena, "%s %" PRId64, name, limit), tone };
}

struct chart *advice_chart(struct arena *arena, const struct advice *advice, const char *name,
                           const char *x_title, int64_t current_limit)
{
    const struct survival *needed = &advice->needed;
    struct chart *chart = arena_alloc(arena, sizeof *chart);

    chart->title = arena_printf(arena, "Runs that each limit would cut off: %s", name);
    chart->description = advice_sentence(arena, advice);
    chart->x_title = x_title;
    chart->unit = UNIT_SHARE;
    chart_add_series(arena, chart, "95% interval", MARK_BAND, TONE_PRIMARY);
    chart_add_series(arena, chart, "Estimate", MARK_STEPS, TONE_PRIMARY);
    if (needed->steps.count == 0 || needed->steps.items[0].length > 0)
        add_shortfall_point(arena, chart, needed, 0);
    for (size_t i = 0; i < needed->steps.count; i++)
        add_shortfall_point(arena, chart, needed, needed->steps.items[i].length);
    if (survival_at(needed, needed->longest).length != needed->longest || needed->steps.count == 0)
        add_shortfall_point(arena, chart, needed, needed->longest);
    /* A limit far beyond every run would squeeze the curve into a corner. */
    if (is_known(current_limit) && current_limit <= 3 * needed->longest)
        mark_limit(arena, chart, "now", current_limit, TONE_MUTED);
    if (is_known(advice->limit))
        mark_limit(arena, chart, advice->kind == ADVICE_FIRM ? "recommended" : "provisional",
                   advice->limit, TONE_GOOD);
    return chart;
}
