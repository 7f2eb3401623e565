/* turn-limit-too-low: the limit is below what such runs usually need. */
#include "analyze/turn_limits/advice.h"
#include "analyze/turn_limits/configured.h"
#include "analyze/turn_limits/diagnosis.h"
#include "base/member.h"
#include "base/phrase.h"

enum {
    MOST_RUNS_JUDGED = 2000,
    RECENT_RUNS = 4
};

/* Of the lower end of the share that needs more. */
static const double share_for_info = 0.10;
static const double share_for_warning = HEALTHY_HIT_SHARE;
static const double share_for_error = 0.50;

/* The setting as it stands, or where several limits are in use at once, the lowest that bites. */
static int64_t limit_in_force(const struct run_group *group, const struct runs *series)
{
    const struct runs recent = runs_latest(series, RECENT_RUNS);
    int64_t limit = UNKNOWN;

    if (group->setting)
        return group->setting->number;
    for (size_t i = 0; i < recent.count; i++) {
        if (run_was_stopped(recent.items[i]))
            limit = smaller_known(limit, recent.items[i]->limit);
    }
    for (size_t i = 0; i < recent.count; i++) {
        if (recent.items[i]->limit == limit && i + 2 >= recent.count)
            return limit;
    }
    return runs_latest_limit(series);
}

static double chance_if_healthy(const struct advice *advice, int64_t limit)
{
    return survival_above_p(&advice->needed, limit, HEALTHY_HIT_SHARE);
}

/* One cause is one finding, but one that is too uncertain to alert must not hide one that is not.
 */
static bool is_told_already(const struct run_group *group, double p)
{
    for (size_t i = 0; i < group->findings.count; i++) {
        const struct finding *finding = group->findings.items[i];

        if (finding_needs_action(finding) && (finding->p <= ALERT_ALPHA || p > ALERT_ALPHA))
            return true;
    }
    return false;
}

static struct runs runs_under(struct arena *arena, const struct runs *runs, int64_t limit)
{
    struct runs under = { 0 };

    for (size_t i = 0; i < runs->count; i++) {
        if (runs->items[i]->limit == limit)
            *ARRAY_PUSH(arena, &under) = runs->items[i];
    }
    return under;
}

/* A drop or a rise that is over says nothing of what the limit has to allow now. */
static struct runs runs_to_judge(struct arena *arena, const struct run_group *group,
                                 const struct runs *series)
{
    const struct runs latest = runs_latest(series, MOST_RUNS_JUDGED);
    struct runs judged = { 0 };

    for (size_t i = 0; i < latest.count; i++) {
        if (!run_group_has_explained(group, latest.items[i]))
            *ARRAY_PUSH(arena, &judged) = latest.items[i];
    }
    return judged;
}

static void report(struct analysis *analysis, struct run_group *group, const struct runs *judged,
                   const struct advice *advice, int64_t limit)
{
    struct arena *arena = analysis->arena;
    const struct shortfall shortfall = shortfall_at(&advice->needed, limit);
    const struct runs under = runs_under(arena, judged, limit);
    const struct rate rate = runs_hit_rate(&under);
    struct finding *finding =
        diagnosis_begin_lasting(analysis, group, "turn-limit-too-low", &under, limit);

    if (shortfall.interval.low > share_for_warning)
        finding->severity =
            shortfall.interval.low > share_for_error ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->p = chance_if_healthy(advice, limit);
    finding->title = arena_printf(arena, "The turn limit%s, %" PRId64 ", is too low for %s of runs",
                                  run_group_where(analysis, group), limit,
                                  phrase_percent(arena, shortfall.share));
    finding->summary = arena_printf(
        arena, "%s need more than %s. %s",
        phrase_capitalised(arena, shortfall_phrase(arena, &advice->needed, limit, "run")),
        phrase_count(arena, limit, "turn"),
        rate.total > 0 ? arena_printf(arena, "Under this limit, %s hit it.",
                                      phrase_of(arena, rate.hits, rate.total))
                       : "No run has had this limit yet.");
    finding->fix = advice_sentence(arena, advice);
    finding->chart = chart_shortfall(analysis, group, advice, limit);
    finding->turn_limit = limit;
    member_set_integer(finding->data, "limit", limit);
    member_set_integer(finding->data, "runs", advice->needed.count);
    member_set_integer(finding->data, "hits", rate.hits);
    member_set_real(finding->data, "share_needing_more", shortfall.share);
    member_set_integer(finding->data, "recommended_limit", advice->limit);
    diagnosis_cite_setting(analysis, finding, group);
    diagnosis_cite_hits(analysis, finding, &under, MOST_RUNS_CITED);
    diagnosis_cite_last(analysis, finding, judged, "latest");
}

void find_low_limit(struct analysis *analysis, struct run_group *group)
{
    const struct runs *series = run_group_main_series(group);
    const struct runs judged = runs_to_judge(analysis->arena, group, series);
    const struct advice advice = advise(analysis->arena, &judged);
    const int64_t limit = limit_in_force(group, series);

    /* Beyond the longest run, the curve cannot say how many would need more. */
    if (!is_known(limit) || limit > advice.needed.longest || advice.kind == ADVICE_TOO_FEW_RUNS ||
        is_told_already(group, chance_if_healthy(&advice, limit)))
        return;
    if (shortfall_at(&advice.needed, limit).interval.low > share_for_info)
        report(analysis, group, &judged, &advice, limit);
}
