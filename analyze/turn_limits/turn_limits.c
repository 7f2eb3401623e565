/* The analyzer's order of work, and its rules for a conflated, unenforced or low limit. */
#include "analyze/turn_limits/turn_limits.h"

#include <math.h>

#include "analyze/analyzers.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_HITS = 3,
    MOST_RUNS_JUDGED = 2000,
    RECENT_RUNS = 4
};

/* Above the share at which orchestrators themselves warn; healthy runs stay far below it. */
static const double alarming_share = 0.6;

/* Of the lower end of the share that needs more. */
static const double share_for_warning = HEALTHY_HIT_SHARE;
static const double share_for_error = 0.50;

struct conflation {
    struct runs equal;  /* runs whose two limits are the same */
    struct runs later;  /* those since, whose limits differ */
    bool follows_outer; /* they stayed the same while the outer limit changed */
};

static void report_conflation(struct analysis *analysis, struct run_group *group,
                              const struct runs *series, const struct conflation *conflation)
{
    struct arena *arena = analysis->arena;
    const struct runs *equal = &conflation->equal;
    const struct rate rate = runs_hit_rate(equal);
    const int64_t limit = runs_last(equal)->limit;
    const bool is_harmful = rate_interval(rate).low > alarming_share;
    struct finding *finding = diagnosis_begin(analysis, group, "turn-limit-conflated", equal, NULL);

    if (!is_harmful)
        finding->severity = SEVERITY_WARNING;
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
    finding->chart = chart_usage(analysis, group, series, equal, "inner = outer");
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
static void judge_conflation(struct analysis *analysis, struct run_group *group,
                             const struct runs *series, const struct conflation *conflation)
{
    const struct rate rate = runs_hit_rate(&conflation->equal);

    if (rate.hits < LEAST_HITS ||
        (rate_share(rate) <= alarming_share && !conflation->follows_outer))
        return;
    run_group_explain(analysis->arena, group, &conflation->equal);
    if (runs_are_shown(analysis, &conflation->equal))
        report_conflation(analysis, group, series, conflation);
}

static void find_conflated_limits(struct analysis *analysis, struct run_group *group,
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
            judge_conflation(analysis, group, series, &conflation);
            conflation = (struct conflation){ 0 };
        }
        if (conflation.equal.count > 0 && runs_last(&conflation.equal)->limit != run->limit)
            conflation.follows_outer = true;
        *ARRAY_PUSH(analysis->arena, &conflation.equal) = run;
    }
    judge_conflation(analysis, group, series, &conflation);
}

/* Only a count in the limit's own unit can show it. A run that was stopped may count one more. */
static bool went_past(const struct run *run)
{
    if (!run->is_exact || !is_known(run->limit) || run->limit_basis >= LIMIT_INFERRED)
        return false;
    if (run->hit == 1 && run->is_from_transcript)
        return false; /* older versions counted tool results, of which one request can have many */
    return run->used > run->limit + run_was_stopped(run);
}

static const struct run *furthest_past(const struct runs *past)
{
    const struct run *furthest = runs_first(past);

    for (size_t i = 1; i < past->count; i++) {
        if (past->items[i]->used - past->items[i]->limit > furthest->used - furthest->limit)
            furthest = past->items[i];
    }
    return furthest;
}

static void report_unenforced(struct analysis *analysis, struct run_group *group,
                              const struct runs *series, const struct runs *past,
                              bool is_enforced_again)
{
    struct arena *arena = analysis->arena;
    const struct run *furthest = furthest_past(past);
    struct finding *finding =
        diagnosis_begin(analysis, group, "turn-limit-not-enforced", past, NULL);
    int64_t extra_turns = 0;

    for (size_t i = 0; i < past->count; i++)
        extra_turns += past->items[i]->used - past->items[i]->limit;
    finding->is_resolved = is_enforced_again;
    finding->is_suspected = furthest->limit_basis == LIMIT_CONFIGURED || past->count == 1;
    finding->title = arena_printf(arena, "The turn limit%s, %" PRId64 ", is not enforced",
                                  run_group_where(analysis, group), furthest->limit);
    finding->summary = arena_printf(arena, "%s runs went past it, the furthest to %s. It began %s.",
                                    phrase_of(arena, (int64_t)past->count, (int64_t)series->count),
                                    phrase_count(arena, furthest->used, "turn"),
                                    place_when(arena, &runs_first(past)->place));
    finding->cost =
        arena_printf(arena, "%s beyond the limit.", phrase_count(arena, extra_turns, "turn"));
    finding->cause = "The setting does not reach the agent, or the turns are counted in another "
                     "unit than the limit.";
    finding->fix = is_enforced_again ? "It is over: a later run was stopped at the limit."
                                     : "Pass the limit on the call itself, as --max-turns or the "
                                       "SDK's max_turns option. If the count is the "
                                       "agent's num_turns, record it with turns_basis upper_bound.";
    finding->chart = chart_usage(analysis, group, series, NULL, NULL);
    finding->turn_limit = furthest->limit;
    member_set_integer(finding->data, "limit", furthest->limit);
    member_set_integer(finding->data, "runs_over", (int64_t)past->count);
    member_set_integer(finding->data, "most_turns", furthest->used);
    diagnosis_cite_run(analysis, finding, furthest, "the furthest");
    diagnosis_cite_setting(analysis, finding, group);
    for (size_t i = 0; i < past->count && i < MOST_RUNS_CITED; i++)
        diagnosis_cite_run(analysis, finding, past->items[i], "past it");
}

static void find_unenforced_limit(struct analysis *analysis, struct run_group *group,
                                  const struct runs *series)
{
    struct runs past = { 0 };
    bool is_enforced_again = false;

    for (size_t i = 0; i < series->count; i++) {
        struct run *run = series->items[i];

        if (went_past(run))
            *ARRAY_PUSH(analysis->arena, &past) = run;
        if (went_past(run) || (run_was_stopped(run) && run->outcome))
            is_enforced_again = !went_past(run);
    }
    if (runs_are_shown(analysis, &past))
        report_unenforced(analysis, group, series, &past, is_enforced_again);
}

/* The setting as it stands, or where several limits are in use at once, the lowest that bites. */
static int64_t limit_in_force(const struct run_group *group, const struct runs *series)
{
    const struct runs recent = runs_latest(series, RECENT_RUNS);
    int64_t limit = UNKNOWN;

    if (group->setting || group->measure->is_time)
        return run_group_limit(group);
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

/* One cause is one finding, but one too uncertain to alert must not hide one that can. */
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
        if (runs->items[i]->measure->is_time ? limits_are_alike(runs->items[i]->limit, limit)
                                             : runs->items[i]->limit == limit)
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

/* One timeout's duration may be a fluke, so a limit that no record states must recur. */
static bool is_established(const struct runs *under, int64_t limit)
{
    int64_t stopped_there = 0;

    for (size_t i = 0; i < under->count; i++) {
        const struct run *run = under->items[i];

        if (!run_was_stopped(run) && run->limit_basis == LIMIT_RECORDED)
            return runs_hit_rate(under).hits >= LEAST_HITS;
        stopped_there += run_was_stopped(run) && run->limit == limit;
    }
    return stopped_there >= LEAST_HITS;
}

static void judge_low_limit(struct analysis *analysis, struct run_group *group,
                            const struct runs *judged, const struct advice *advice, int64_t limit)
{
    struct arena *arena = analysis->arena;
    const struct measure *measure = group->measure;
    const struct shortfall shortfall = shortfall_at(&advice->needed, limit);
    const struct runs under = runs_under(arena, judged, limit);
    const struct rate rate = runs_hit_rate(&under);
    /* Where longer tasks get more time, fewer runs time out than the estimate says. */
    const double least_share = measure->is_time
                                   ? fmin(shortfall.interval.low, rate_interval(rate).low)
                                   : shortfall.interval.low;

    if (least_share <= TOO_LOW_SHARE || (measure->is_time && !is_established(&under, limit)))
        return;
    /* The usual time limit wavers from night to night, and the id must not. */
    struct finding *finding = diagnosis_begin(analysis, group, measure->too_low_rule, &under,
                                              measure->is_time ? "" : phrase_number(arena, limit));
    struct row *data = row_of_object(arena, finding->data);

    /* It rests on what runs needed, not on their order or their limits. */
    finding->caveat = diagnosis_hits_caveat(&under);
    if (least_share > share_for_warning)
        finding->severity = least_share > share_for_error ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->p = chance_if_healthy(advice, limit);
    finding->title =
        arena_printf(arena, "The %s%s, %s, is too low for %s of runs", measure->name,
                     run_group_where(analysis, group), measure_phrase(arena, measure, limit),
                     phrase_percent(arena, shortfall.share));
    finding->summary =
        arena_printf(arena, "%s need more than %s. %s",
                     phrase_capitalised(arena, shortfall_phrase(arena, &advice->needed, limit)),
                     phrase_count(arena, limit, measure->unit),
                     rate.total > 0 ? arena_printf(arena, "Under this limit, %s hit it.",
                                                   phrase_of(arena, rate.hits, rate.total))
                                    : "No run has had this limit yet.");
    finding->fix = advice_sentence(arena, advice);
    finding->chart = advice_chart(arena, advice, finding->subject, measure->axis, limit);
    finding->turn_limit = measure->is_time ? UNKNOWN : limit;
    row_amount(data, measure, "limit", NULL, limit);
    member_set_integer(finding->data, "runs", advice->needed.count);
    member_set_integer(finding->data, "hits", rate.hits);
    member_set_real(finding->data, "share_needing_more", shortfall.share);
    row_amount(data, measure, "recommended_limit", NULL, advice->limit);
    diagnosis_cite_setting(analysis, finding, group);
    diagnosis_cite_hits(analysis, finding, &under, MOST_RUNS_CITED);
    diagnosis_cite_last(analysis, finding, judged, "latest");
}

static void find_low_limit(struct analysis *analysis, struct run_group *group)
{
    const struct runs *series = run_group_main_series(group);
    const struct runs judged = runs_to_judge(analysis->arena, group, series);
    const struct advice advice = runs_advice(analysis->arena, group->measure, &judged);
    const int64_t limit = limit_in_force(group, series);

    /* Beyond the longest run, the curve cannot say how many would need more. */
    if (!is_known(limit) || limit > advice.needed.longest || advice.kind == ADVICE_TOO_FEW_RUNS ||
        is_told_already(group, chance_if_healthy(&advice, limit)))
        return;
    judge_low_limit(analysis, group, &judged, &advice, limit);
}

static const struct figure_kind hit_figure = { "Hit the turn limit", UNIT_SHARE, "finished run",
                                               LOWER_IS_BETTER, 10 };
static const struct figure_kind runs_figure = { "Runs under a limit", UNIT_COUNT, NULL,
                                                NEITHER_IS_BETTER, 60 };

static void count_figures(struct analysis *analysis, const struct run_groups *groups)
{
    struct arena *arena = analysis->arena;
    struct figure *hits = figures_add(arena, &analysis->figures, &hit_figure);
    struct figure *runs = figures_add(arena, &analysis->figures, &runs_figure);

    for (size_t i = 0; i < groups->count; i++) {
        for (size_t j = 0; j < groups->items[i]->all.count; j++) {
            const struct run *run = groups->items[i]->all.items[j];

            figure_count(arena, runs, &run->place, 1);
            if (is_known(run->hit))
                figure_count(arena, hits, &run->place, (double)run->hit);
        }
    }
}

/* Most subagents, and most chats of older versions, have no limit at all. */
static bool is_limited(const struct run_group *group)
{
    if (!runs_first(&group->all)->is_from_transcript || text_equal(group->path, "headless"))
        return true;
    return is_known(run_group_limit(group)) || runs_hit_rate(&group->all).hits > 0;
}

/* Runs that record only their success say nothing of a limit, and "0% hit it" would mislead. */
static bool rest_on_success_alone(const struct run_groups *groups)
{
    bool has_success = false;

    for (size_t i = 0; i < groups->count; i++) {
        for (size_t j = 0; j < groups->items[i]->all.count; j++) {
            const struct run *run = groups->items[i]->all.items[j];

            if (is_known(run->used) || is_known(run->limit) || run_may_be_cut_off(run))
                return false;
            has_success = has_success || is_known(run->hit);
        }
    }
    return has_success;
}

static bool is_shown(const struct run_group *group)
{
    return group->shown.count > 0;
}

static void keep_groups(struct run_groups *groups, bool (*is_kept)(const struct run_group *))
{
    size_t kept = 0;

    for (size_t i = 0; i < groups->count; i++) {
        if (is_kept(groups->items[i]))
            groups->items[kept++] = groups->items[i];
    }
    groups->count = kept;
}

static void diagnose_the_rest(struct analysis *analysis, const struct run_groups *groups)
{
    struct scans scans = { 0 };

    for (size_t i = 0; i < groups->count; i++) {
        struct run_group *group = groups->items[i];

        for (size_t clock = 0; clock < COUNT_OF(group->by_clock); clock++) {
            find_conflated_limits(analysis, group, &group->by_clock[clock]);
            find_unenforced_limit(analysis, group, &group->by_clock[clock]);
            find_rising_hits(analysis, group, &group->by_clock[clock], &scans);
        }
        find_low_limit(analysis, group);
    }
    scans_weigh(analysis->arena, &scans);
}

/* Leaves the groups that the report shows. */
static struct configured_limits diagnose_turns(struct analysis *analysis, struct run_groups *groups)
{
    if (groups->count == 0)
        return (struct configured_limits){ 0 };
    const struct configured_limits limits = run_groups_configure(analysis, groups);

    keep_groups(groups, is_limited);
    if (!rest_on_success_alone(groups))
        count_figures(analysis, groups);
    else if (limits.all.count == 0)
        groups->count = 0;
    find_drops(analysis, groups);
    keep_groups(groups, is_shown);
    diagnose_the_rest(analysis, groups);
    return limits;
}

static bool has_time_limit(const struct run_group *group)
{
    return is_known(runs_latest_limit(&group->all));
}

static void diagnose_time(struct analysis *analysis, struct run_groups *groups)
{
    keep_groups(groups, has_time_limit);
    find_drops(analysis, groups);
    keep_groups(groups, is_shown);
    for (size_t i = 0; i < groups->count; i++) {
        struct run_group *group = groups->items[i];
        const struct runs recent = runs_latest(run_group_main_series(group), USUAL_RUNS);

        group->usual_limit = runs_usual_limit(analysis->arena, &recent);
        find_low_limit(analysis, group);
    }
}

int analyze_turn_limits(struct analysis *analysis, struct error *err)
{
    struct run_groups groups = { 0 };
    struct run_groups timed = { 0 };

    if (run_groups_load(analysis, &measure_of_turns, &groups, err) < 0 ||
        run_groups_load(analysis, &measure_of_time, &timed, err) < 0)
        return -1;
    const struct configured_limits limits = diagnose_turns(analysis, &groups);

    diagnose_time(analysis, &timed);
    if (groups.count > 0 || timed.count > 0)
        turn_limits_add_section(analysis, &groups, &timed, &limits);
    return 0;
}
