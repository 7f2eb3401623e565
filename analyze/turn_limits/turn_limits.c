/* The analyzer's order of work, and its rules for a conflated, unenforced or low limit. */
#include "analyze/turn_limits/turn_limits.h"

#include "analyze/analyzers.h"

enum {
    LEAST_HITS = 3,
    MOST_RUNS_JUDGED = 2000,
    RECENT_RUNS = 4
};

/* Healthy workflows were seen to hit their limit in 13% of runs. */
static const double healthy_share = 0.15;

/* Above the share at which orchestrators themselves warn; healthy runs stay far below it. */
static const double alarming_share = 0.6;

/* Of the lower end of the share that needs more. */
static const double share_for_error = 0.50;

/* The runs whose two limits are the same, and those since, whose limits differ. */
static void judge_conflation(const struct runs *equal, const struct runs *later)
{
    const struct rate rate = runs_hit_rate(equal);
    const bool is_harmful = rate_interval(rate).low > alarming_share;
    bool follows_outer = false;

    for (size_t i = 1; i < equal->count; i++)
        follows_outer = follows_outer || equal->items[i]->limit != FIRST(*equal)->limit;
    /* Two limits can be the same by chance, so it takes many hits, or both changing together. */
    if (equal->count == 0 || rate.hits < LEAST_HITS ||
        (rate_share(rate) <= alarming_share && !follows_outer))
        return;
    runs_explain(equal);
    if (!runs_are_shown(equal))
        return;
    struct group *group = FIRST(*equal)->group;
    struct arena *arena = group->arena;
    struct finding *finding = diagnosis_begin(group, "conflated", equal, NULL);

    if (!is_harmful)
        finding->severity = SEVERITY_WARNING;
    finding->is_suspected = !is_harmful && !follows_outer;
    finding->p = follows_outer ? 0 : rate_above_p(rate, healthy_share);
    finding->is_resolved = later->count > 0;
    finding->turn_limit = LAST(*equal)->limit;
    finding->title = arena_printf(arena, "The turn limit%s equals the outer round limit, %" PRId64,
                                  group->where, finding->turn_limit);
    finding->summary =
        arena_printf(arena, "%s finished runs hit it, first %s.%s", rate_phrase(arena, rate),
                     place_when(arena, &FIRST(*equal)->place),
                     follows_outer ? " When the outer limit changed, it changed too." : "");
    finding->cause = "One setting probably feeds both the inner limit (turns per call) and the "
                     "outer limit (rounds per task), which need very different values.";
    finding->fix = finding->is_resolved
                       ? "The two limits differ again. Add a test that keeps them apart."
                       : "Give the agent's turn limit a setting of its own, and raise it.";
    finding->chart = chart_usage(equal, "inner = outer");
    member_set_integer(finding->data, "limit", finding->turn_limit);
    member_set_integer(finding->data, "hits", rate.hits);
    member_set_integer(finding->data, "runs", rate.total);
    cite_hits(finding, equal, 1);
    cite_outer_limit(finding, equal);
    cite_last(finding, later, "after");
    cite_hits(finding, equal, MOST_RUNS_CITED);
}

static void find_conflated_limits(const struct runs *series)
{
    struct runs equal = { 0 };
    struct runs later = { 0 };

    for (size_t i = 0; i < series->count; i++) {
        struct run *run = series->items[i];
        struct runs *list = run->limit == run->outer_limit ? &equal : &later;

        if (!run_has_limit(run) || !is_known(run->outer_limit) || run->is_explained)
            continue;
        if (list == &equal && later.count > 0) {
            judge_conflation(&equal, &later);
            equal = later = (struct runs){ 0 };
        }
        *ARRAY_PUSH(run->group->arena, list) = run;
    }
    judge_conflation(&equal, &later);
}

static void cite_setting(struct finding *finding, const struct group *group)
{
    const struct mention *setting = group->setting ? group->setting->mention : NULL;

    if (setting)
        finding_add_evidence(group->arena, finding, setting->file, setting->line,
                             arena_printf(group->arena, "%s is %s", setting->key, setting->value));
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

static bool tests_enforcement(const struct run *run)
{
    return went_past(run) || (run_was_stopped(run) && run->outcome);
}

static void find_unenforced_limit(struct group *group, const struct runs *series)
{
    struct arena *arena = group->arena;
    const struct runs past = runs_where(series, went_past);
    int64_t extra_turns = 0;

    if (!runs_are_shown(&past))
        return;
    const struct runs tests = runs_where(series, tests_enforcement);
    const struct run *furthest = FIRST(past);
    struct finding *finding = diagnosis_begin(group, "not-enforced", &past, NULL);

    for (size_t i = 0; i < past.count; i++) {
        extra_turns += past.items[i]->used - past.items[i]->limit;
        if (past.items[i]->used - past.items[i]->limit > furthest->used - furthest->limit)
            furthest = past.items[i];
    }
    finding->is_resolved = !went_past(LAST(tests));
    finding->is_suspected = furthest->limit_basis == LIMIT_CONFIGURED || past.count == 1;
    finding->title = arena_printf(arena, "The turn limit%s, %" PRId64 ", is not enforced",
                                  group->where, furthest->limit);
    finding->summary = arena_printf(arena, "%s runs went past it, the furthest to %s. It began %s.",
                                    phrase_of(arena, (int64_t)past.count, (int64_t)series->count),
                                    phrase_count(arena, furthest->used, "turn"),
                                    place_when(arena, &FIRST(past)->place));
    finding->cost =
        arena_printf(arena, "%s beyond the limit.", phrase_count(arena, extra_turns, "turn"));
    finding->cause = "The setting does not reach the agent, or the turns are counted in another "
                     "unit than the limit.";
    finding->fix =
        finding->is_resolved
            ? "It is over: a later run was stopped at the limit."
            : "Pass the limit on the call itself, as --max-turns or the SDK's max_turns option. If "
              "the count is the agent's num_turns, record it with turns_basis upper_bound.";
    finding->chart = chart_usage(series, NULL);
    finding->turn_limit = furthest->limit;
    member_set_integer(finding->data, "limit", furthest->limit);
    member_set_integer(finding->data, "runs_over", (int64_t)past.count);
    member_set_integer(finding->data, "most_turns", furthest->used);
    cite_run(finding, furthest, "the furthest");
    cite_setting(finding, group);
    for (size_t i = 0; i < past.count && i < MOST_RUNS_CITED; i++)
        cite_run(finding, past.items[i], "past it");
}

/* The setting as it stands, or where several limits are in use at once, the lowest that bites. */
static int64_t limit_in_force(const struct group *group)
{
    const struct runs recent = runs_latest(group->main_series, RECENT_RUNS);
    int64_t limit = UNKNOWN;

    if (group->setting || group->measure->is_time)
        return group_limit(group);
    for (size_t i = 0; i < recent.count; i++) {
        if (run_was_stopped(recent.items[i]))
            limit = smaller_known(limit, recent.items[i]->limit);
    }
    for (size_t i = 0; i < recent.count; i++) {
        if (recent.items[i]->limit == limit && i + 2 >= recent.count)
            return limit;
    }
    return runs_latest_limit(group->main_series);
}

/* One cause is one finding, but one too uncertain to alert must not hide one that can. */
static bool is_told_already(const struct group *group, double p)
{
    for (size_t i = 0; i < group->findings.count; i++) {
        const struct finding *finding = group->findings.items[i];

        if (finding_needs_action(finding) && (finding->p <= ALERT_ALPHA || p > ALERT_ALPHA))
            return true;
    }
    return false;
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

static struct finding *report_low_limit(struct group *group, const struct runs *under,
                                        const struct advice *advice, int64_t limit)
{
    struct arena *arena = group->arena;
    const struct measure *measure = group->measure;
    const double share = shortfall_at(&advice->needed, limit).share;
    const struct rate rate = runs_hit_rate(under);
    /* The usual time limit wavers from night to night, and the id must not. */
    struct finding *finding = diagnosis_begin(group, "too-low", under,
                                              measure->is_time ? "" : phrase_number(arena, limit));
    struct row *data = row_of_object(arena, finding->data);

    /* It rests on what runs needed, not on their order or their limits. */
    finding->caveat = inferred_hits_caveat(under);
    finding->title =
        arena_printf(arena, "The %s limit%s, %s, is too low for %s of runs", measure->kind,
                     group->where, amount_phrase(group, limit), phrase_percent(arena, share));
    finding->summary =
        arena_printf(arena, "%s need more than %s. %s",
                     phrase_capitalised(arena, shortfall_phrase(arena, &advice->needed, limit)),
                     phrase_count(arena, limit, measure->unit),
                     rate.total > 0 ? arena_printf(arena, "Under this limit, %s hit it.",
                                                   rate_phrase(arena, rate))
                                    : "No run has had this limit yet.");
    finding->fix = advice_sentence(arena, advice);
    finding->chart = advice_chart(arena, advice, group->name, measure->axis, limit);
    finding->turn_limit = measure->is_time ? UNKNOWN : limit;
    row_amount(data, group, "limit", NULL, limit);
    member_set_integer(finding->data, "runs", advice->needed.count);
    member_set_integer(finding->data, "hits", rate.hits);
    member_set_real(finding->data, "share_needing_more", share);
    row_amount(data, group, "recommended_limit", NULL, advice->limit);
    cite_setting(finding, group);
    cite_hits(finding, under, MOST_RUNS_CITED);
    return finding;
}

static void find_low_limit(struct group *group)
{
    const bool is_time = group->measure->is_time;
    const int64_t limit = limit_in_force(group);
    const struct runs latest = runs_latest(group->main_series, MOST_RUNS_JUDGED);
    struct runs judged = { 0 };
    struct runs under = { 0 };

    for (size_t i = 0; i < latest.count; i++) {
        struct run *run = latest.items[i];

        /* A drop or a rise that is over says nothing of what the limit has to allow now. */
        if (run->is_explained)
            continue;
        *ARRAY_PUSH(group->arena, &judged) = run;
        if (is_time ? limits_are_alike(run->limit, limit) : run->limit == limit)
            *ARRAY_PUSH(group->arena, &under) = run;
    }
    const struct advice advice = runs_advice(group->arena, group->measure, &judged);

    /* Beyond the longest run, the curve cannot say how many would need more. */
    if (!is_known(limit) || limit > advice.needed.longest || advice.kind == ADVICE_TOO_FEW_RUNS)
        return;
    const double p = survival_above_p(&advice.needed, limit, healthy_share);
    /* Where longer tasks get more time, fewer runs time out than the estimate says. */
    const double least_share = fmin(shortfall_at(&advice.needed, limit).interval.low,
                                    is_time ? rate_interval(runs_hit_rate(&under)).low : 1);

    if (least_share <= TOO_LOW_SHARE || is_told_already(group, p) ||
        (is_time && !is_established(&under, limit)))
        return;
    struct finding *finding = report_low_limit(group, &under, &advice, limit);

    finding->p = p;
    if (least_share > healthy_share)
        finding->severity = least_share > share_for_error ? SEVERITY_ERROR : SEVERITY_WARNING;
    cite_last(finding, &judged, "latest");
}

static void count_figures(struct analysis *analysis, const struct groups *groups)
{
    static const struct figure_kind hit_figure = { "Hit the turn limit", UNIT_SHARE, "finished run",
                                                   LOWER_IS_BETTER, 10 };
    static const struct figure_kind runs_figure = { "Runs under a limit", UNIT_COUNT, NULL,
                                                    NEITHER_IS_BETTER, 60 };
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

/* Runs that record only their success say nothing of a limit, and "0% hit it" would mislead. */
static bool rest_on_success_alone(const struct groups *groups)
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

/* Most subagents, and most chats of older versions, have no limit at all. */
static bool is_limited(const struct group *group)
{
    if (group->measure->is_time)
        return is_known(runs_latest_limit(&group->all));
    return !FIRST(group->all)->is_from_transcript || text_equal(group->path, "headless") ||
           is_known(group_limit(group)) || runs_hit_rate(&group->all).hits > 0;
}

static bool is_shown(const struct group *group)
{
    return group->shown.count > 0;
}

static void keep_groups(struct groups *groups, bool (*is_kept)(const struct group *))
{
    size_t kept = 0;

    for (size_t i = 0; i < groups->count; i++) {
        if (is_kept(groups->items[i]))
            groups->items[kept++] = groups->items[i];
    }
    groups->count = kept;
}

/* Leaves the groups that the report shows. */
static void diagnose(struct arena *arena, struct groups *groups)
{
    struct scans scans = { 0 };

    find_drops(arena, groups);
    keep_groups(groups, is_shown);
    for (size_t i = 0; i < groups->count; i++) {
        struct group *group = groups->items[i];

        for (size_t clock = 0; !group->measure->is_time && clock <= CLOCK_NONE; clock++) {
            find_conflated_limits(&group->by_clock[clock]);
            find_unenforced_limit(group, &group->by_clock[clock]);
            find_rising_hits(&group->by_clock[clock], &scans);
        }
        find_low_limit(group);
    }
    scans_weigh(arena, &scans);
}

int analyze_turn_limits(struct analysis *analysis, struct error *err)
{
    struct groups groups = { 0 };
    struct groups timed = { 0 };
    struct configured_limits limits = { 0 };

    if (groups_load(analysis, &measure_of_turns, &groups, err) < 0 ||
        groups_load(analysis, &measure_of_time, &timed, err) < 0)
        return -1;
    if (groups.count > 0) {
        limits = groups_configure(analysis, &groups);
        keep_groups(&groups, is_limited);
        if (!rest_on_success_alone(&groups))
            count_figures(analysis, &groups);
        else if (limits.count == 0)
            groups.count = 0;
    }
    keep_groups(&timed, is_limited);
    diagnose(analysis->arena, &groups);
    diagnose(analysis->arena, &timed);
    if (groups.count > 0 || timed.count > 0)
        turn_limits_add_section(analysis, &groups, &timed, &limits);
    return 0;
}
