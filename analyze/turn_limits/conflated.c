/* turn-limit-conflated: the inner limit is fed from the outer one, and no drop was seen. */
#include "analyze/turn_limits/diagnosis.h"
#include "base/member.h"
#include "base/phrase.h"

enum {
    LEAST_HITS = 3
};

/* Above the share at which orchestrators themselves warn; healthy runs stay far below it. */
static const double alarming_share = 0.6;

struct conflation {
    struct runs equal;  /* runs whose two limits are the same */
    struct runs later;  /* those since, whose limits differ */
    bool follows_outer; /* they stayed the same while the outer limit changed */
};

static void report(struct analysis *analysis, struct run_group *group, const struct runs *series,
                   const struct conflation *conflation)
{
    struct arena *arena = analysis->arena;
    const struct runs *equal = &conflation->equal;
    const struct rate rate = runs_hit_rate(equal);
    const int64_t limit = runs_last(equal)->limit;
    const bool is_harmful = rate_interval(rate).low > alarming_share;
    struct finding *finding = diagnosis_begin(analysis, group, "turn-limit-conflated", equal);

    finding->severity = is_harmful ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->is_suspected = !is_harmful && !conflation->follows_outer;
    finding->p = conflation->follows_outer ? 0 : rate_above_p(rate, HEALTHY_HIT_SHARE);
    finding->is_resolved = conflation->later.count > 0;
    finding->title = arena_printf(arena, "The turn limit%s equals the outer round limit, %" PRId64,
                                  run_group_where(analysis, group), limit);
    finding->summary = arena_printf(
        arena, "%s finished runs hit it, first %s.%s", phrase_of(arena, rate.hits, rate.total),
        place_when(arena, &runs_first(equal)->place),
        conflation->follows_outer ? " When the outer limit changed, it changed too." : "");
    finding->cause = "One setting probably feeds both the inner limit (turns per call) and the "
                     "outer limit (rounds per task), which need very different values.";
    finding->fix = finding->is_resolved
                       ? "The two limits differ again. Add a test that keeps them apart."
                       : "Give the agent's turn limit a setting of its own, and raise it.";
    finding->chart = chart_turns(analysis, group, series, equal, "inner = outer");
    finding->turn_limit = limit;
    member_set_integer(finding->data, "limit", limit);
    member_set_integer(finding->data, "hits", rate.hits);
    member_set_integer(finding->data, "runs", rate.total);
    diagnosis_cite_hits(analysis, finding, equal, 1);
    diagnosis_cite_outer_limit(analysis, finding, equal);
    diagnosis_cite_last(analysis, finding, &conflation->later, "after");
    diagnosis_cite_hits(analysis, finding, equal, MOST_RUNS_CITED);
}

/* Two limits can be the same by chance, so it takes many hits, or both changing together. */
static void judge(struct analysis *analysis, struct run_group *group, const struct runs *series,
                  const struct conflation *conflation)
{
    const struct rate rate = runs_hit_rate(&conflation->equal);

    if (rate.hits < LEAST_HITS ||
        (rate_share(rate) <= alarming_share && !conflation->follows_outer))
        return;
    run_group_explain(analysis->arena, group, &conflation->equal);
    if (runs_are_shown(analysis, &conflation->equal))
        report(analysis, group, series, conflation);
}

void find_conflated_limits(struct analysis *analysis, struct run_group *group,
                           const struct runs *series)
{
    struct conflation conflation = { 0 };

    for (size_t i = 0; i < series->count; i++) {
        struct run *run = series->items[i];

        if (!is_known(run_known_limit(run)) || !is_known(run->outer_limit) ||
            run_group_has_explained(group, run))
            continue;
        if (run->limit != run->outer_limit) {
            *ARRAY_PUSH(analysis->arena, &conflation.later) = run;
            continue;
        }
        if (conflation.later.count > 0) {
            judge(analysis, group, series, &conflation);
            conflation = (struct conflation){ 0 };
        }
        if (conflation.equal.count > 0 && runs_last(&conflation.equal)->limit != run->limit)
            conflation.follows_outer = true;
        *ARRAY_PUSH(analysis->arena, &conflation.equal) = run;
    }
    judge(analysis, group, series, &conflation);
}
