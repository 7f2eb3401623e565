/* The section of the report, and its metrics. */
#include "analyze/turn_limits/turn_limits.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/dataset.h"

enum {
    MOST_GROUPS_DRAWN = 2,
    MOST_GROUPS_ADVISED = 5,
    LEAST_RUNS_FOR_CHART = 3,
    LEAST_RUNS_TO_TELL = 20 /* fewer rarely prove a change of rate, even a large one */
};

static const char *conclude(const struct analysis *analysis, const struct run_groups *groups)
{
    struct arena *arena = analysis->arena;
    struct strings sentences = { 0 };
    struct strings unmeasured = { 0 };
    struct rate all = { 0 };
    size_t findings = 0;

    for (size_t i = 0; i < groups->count; i++) {
        const struct rate rate = runs_hit_rate(&groups->items[i]->shown);

        all = (struct rate){ all.hits + rate.hits, all.total + rate.total };
        findings += groups->items[i]->findings.count;
        if (!is_known(run_group_limit(groups->items[i])) && !groups->items[i]->measure->is_time)
            strings_add(arena, &unmeasured, run_group_name(analysis, groups->items[i]));
    }
    if (all.total > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "%s finished runs (%s) hit their %s.",
                                 phrase_of(arena, all.hits, all.total),
                                 phrase_percent(arena, rate_share(all)),
                                 groups->items[0]->measure->name));
    if (all.total > 0 && findings == 0 && !groups->items[0]->measure->is_time)
        strings_add(arena, &sentences,
                    all.total < LEAST_RUNS_TO_TELL
                        ? "That is too few runs to tell whether anything has changed."
                        : "No change for the worse shows in them.");
    if (unmeasured.count > 0)
        strings_add(
            arena, &sentences,
            arena_printf(
                arena,
                "The limit is not recorded for %s. Log it with each call's turns, import with "
                "--turn-limit, or name its setting under turn_limits in debrief.yml.",
                phrase_list(arena, &unmeasured, 3)));
    return strings_join(arena, &sentences, " ");
}

static void draw_group(const struct analysis *analysis, struct section *section,
                       const struct run_group *group)
{
    struct arena *arena = analysis->arena;
    const struct advice advice = runs_advice(arena, group->measure, &group->shown);
    const struct runs *series = run_group_main_series(group);
    const struct chart *turns = NULL;
    const struct chart *shortfall = NULL;

    for (size_t i = group->findings.count; i-- > 0;) {
        const struct chart *chart = group->findings.items[i]->chart;

        if (chart)
            *(chart->unit == UNIT_SHARE ? &shortfall : &turns) = chart;
    }
    if (!turns && advice.needed.count >= LEAST_RUNS_FOR_CHART)
        turns = chart_usage(analysis, group, series, NULL, NULL);
    if (!shortfall && advice.kind != ADVICE_TOO_FEW_RUNS)
        shortfall = advice_chart(arena, &advice, run_group_name(analysis, group),
                                 group->measure->axis, run_group_limit(group));
    section_show_chart(arena, section, turns);
    section_show_chart(arena, section, shortfall);
}

/* Those with findings first. */
static void add_charts(const struct analysis *analysis, struct section *section,
                       const struct run_groups *groups)
{
    size_t drawn = 0;

    for (int wants_findings = 1; wants_findings >= 0; wants_findings--) {
        for (size_t i = 0; i < groups->count && drawn < MOST_GROUPS_DRAWN; i++) {
            const size_t blocks_before = section->blocks.count;

            if ((groups->items[i]->findings.count > 0) == wants_findings)
                draw_group(analysis, section, groups->items[i]);
            drawn += section->blocks.count > blocks_before;
        }
    }
}

/* Where only the successes are known to be no hits, "0%" would hide the failures. */
static const char *describe_hits(struct arena *arena, const struct run_group *group)
{
    const struct rate rate = runs_hit_rate(&group->shown);
    const bool is_unmeasured = rate.hits == 0 && !is_known(run_group_limit(group));

    for (size_t i = 0; is_unmeasured && i < group->shown.count; i++) {
        const struct run *run = group->shown.items[i];

        if (!is_known(run->hit) && !is_known(run->used) && run_may_be_cut_off(run))
            return "not recorded";
    }
    return phrase_rate(arena, rate.hits, rate.total);
}

/* Where time limits vary, the estimate may stop short although hardly any run times out. */
static bool is_rarely_hit(const struct run_group *group, const struct advice *advice)
{
    return group->measure->is_time && advice->kind == ADVICE_NOT_REACHED &&
           is_known(run_group_limit(group)) && rate_share(runs_hit_rate(&group->shown)) <= 0.05;
}

static const char *advise(struct arena *arena, const struct run_group *group,
                          const struct advice *advice)
{
    const struct rate rate = runs_hit_rate(&group->shown);

    if (is_rarely_hit(group, advice))
        return arena_printf(arena, "Only %s runs timed out.",
                            phrase_of(arena, rate.hits, rate.total));
    return advice_sentence(arena, advice);
}

/* Room to spare costs nothing, so a limit that is more than enough need not come down. */
static bool is_enough(const struct run_group *group, const struct advice *advice)
{
    return (is_known(advice->limit) && run_group_limit(group) >= advice->limit) ||
           is_rarely_hit(group, advice);
}

static const char *describe_recommendation(struct arena *arena, const struct run_group *group,
                                           const struct advice *advice)
{
    const char *limit = measure_phrase(arena, group->measure, advice->limit);

    if (is_enough(group, advice))
        return arena_printf(arena, "keep %s",
                            measure_phrase(arena, group->measure, run_group_limit(group)));

    switch (advice->kind) {
    case ADVICE_FIRM:
        return limit;
    case ADVICE_PROVISIONAL:
        return arena_printf(arena, "%s, provisional", limit);
    case ADVICE_NOT_REACHED:
        return "not reached";
    default:
        return advice->needed.count > 0 ? "too few runs" : NULL;
    }
}

static void add_quantile(struct row *row, const struct measure *measure, const char *key,
                         const char *title, const struct advice *advice, struct quantile quantile)
{
    row_amount(row, measure, key, title, quantile.estimate);
    if (title && advice->needed.count > 0 && !is_known(quantile.estimate))
        row_reword(row, "not reached");
    row_amount(row, measure, arena_printf(row->arena, "%s_low", key), NULL, quantile.low);
    row_amount(row, measure, arena_printf(row->arena, "%s_high", key), NULL, quantile.high);
}

static void add_group(const struct analysis *analysis, struct row *row,
                      const struct run_group *group, const struct advice *advice)
{
    struct arena *arena = analysis->arena;
    const struct rate rate = runs_hit_rate(&group->shown);

    row_text(row, NULL, "Runs of", run_group_name(analysis, group));
    row_text(row, "project", NULL, group->project);
    row_text(row, "role", NULL, group->role);
    row_text(row, "path", NULL, group->path);
    row_count(row, "runs", "Runs", (int64_t)group->shown.count);
    row_count(row, "finished_runs", NULL, rate.total);
    row_count(row, "hits", NULL, rate.total > 0 ? rate.hits : UNKNOWN);
    row_amount(row, group->measure, "limit", "Limit", run_group_limit(group));
    row_figure(row, "Hits", describe_hits(arena, group));
    add_quantile(row, group->measure, "p50", "Median", advice, advice->p50);
    add_quantile(row, group->measure, "p90", "90th percentile", advice, advice->p90);
    add_quantile(row, group->measure, "p95", NULL, advice, advice->p95);
    row_amount(row, group->measure, "recommended_limit", "Recommended", advice->limit);
    row_reword(row, describe_recommendation(arena, group, advice));
    row_text(row, "recommendation", NULL, advice_kind_name(advice->kind));
    row_text(row, "advice", NULL, advise(arena, group, advice));
}

static void add_groups(const struct analysis *analysis, struct section *section,
                       const struct run_groups *groups, json_t *metrics)
{
    struct arena *arena = analysis->arena;
    struct dataset *dataset = dataset_new(arena, metrics);
    struct strings sentences = { 0 };

    for (size_t i = 0; i < groups->count; i++) {
        const struct run_group *group = groups->items[i];
        const struct advice advice = runs_advice(arena, group->measure, &group->shown);

        add_group(analysis, dataset_add_row(dataset), group, &advice);
        if (advice.kind != ADVICE_TOO_FEW_RUNS && sentences.count < MOST_GROUPS_ADVISED)
            strings_add(arena, &sentences,
                        arena_printf(arena, "%s: %s%s", run_group_name(analysis, group),
                                     is_enough(group, &advice) ? "Keep it as it is. " : "",
                                     advise(arena, group, &advice)));
    }
    if (groups->count == 0)
        return;
    const struct measure *measure = groups->items[0]->measure;

    dataset_show(dataset, section,
                 arena_printf(arena, "%s needed, by role and path", measure->plural));
    section_add_list(arena, section,
                     measure->is_time ? "Which time limit to set" : "Which limit to set",
                     sentences);
}

static const char *describe_last_change(struct arena *arena, const struct configured_limit *limit)
{
    if (limit->changes.count == 0)
        return NULL;
    const struct limit_change *change = &limit->changes.items[0];
    const char *when =
        arena_printf(arena, "%s (%s)", timestamp_date(arena, change->time_ms, ZONE_LOCAL),
                     phrase_hash(arena, change->commit));

    if (!is_known(change->before))
        return arena_printf(arena, "as of %s", when);
    return arena_printf(arena, "from %" PRId64 " on %s", change->before, when);
}

static void add_setting(struct arena *arena, struct row *row, const struct configured_limit *limit)
{
    const struct mention *mention = limit->mention;

    row_text(row, "file", "Where", mention->file);
    row_reword(row, arena_printf(arena, "%s:%" PRId64, mention->file, mention->line));
    row_count(row, "line", NULL, mention->line);
    row_text(row, "key", "Key", mention->key);
    row_count(row, "value", "Limit", limit->number);
    row_text(row, NULL, "Last change", describe_last_change(arena, limit));
    row_text(row, NULL, "Governs",
             limit->governs.count ? phrase_list(arena, &limit->governs, 3) : NULL);
    json_t *changes = member_add_array(row->object, "changes");

    for (size_t i = 0; i < limit->changes.count; i++) {
        json_t *change = array_add_object(changes);

        member_set_text(change, "commit", limit->changes.items[i].commit);
        member_set_time(change, "time", limit->changes.items[i].time_ms);
        member_set_integer(change, "old", limit->changes.items[i].before);
        member_set_integer(change, "new", limit->changes.items[i].after);
    }
    member_set_texts(row->object, "governs", &limit->governs);
}

static void add_settings(struct arena *arena, struct section *section,
                         const struct configured_limits *limits, json_t *metrics)
{
    struct dataset *dataset = dataset_new(arena, metrics);

    for (size_t i = 0; i < limits->all.count; i++)
        add_setting(arena, dataset_add_row(dataset), &limits->all.items[i]);
    dataset_show(dataset, section, "Limits set in the repository");
    if (limits->problem)
        section_add_paragraph(
            arena, section,
            arena_printf(arena, "The repository's limits may be incomplete: %s.", limits->problem));
}

void turn_limits_add_section(struct analysis *analysis, const struct run_groups *groups,
                             const struct run_groups *timed, const struct configured_limits *limits)
{
    struct section *section =
        analysis_add_section(analysis, groups->count > 0 ? "Turn limits" : "Time limits");
    json_t *metrics = analysis_add_metrics(analysis);

    section->conclusion = conclude(analysis, groups->count > 0 ? groups : timed);
    add_charts(analysis, section, groups);
    add_groups(analysis, section, groups, member_add_array(metrics, "groups"));
    add_settings(analysis->arena, section, limits, member_add_array(metrics, "settings"));
    if (groups->count > 0 && timed->count > 0)
        section_add_paragraph(analysis->arena, section, conclude(analysis, timed));
    if (groups->count == 0)
        add_charts(analysis, section, timed);
    add_groups(analysis, section, timed, member_add_array(metrics, "time_limits"));
}
