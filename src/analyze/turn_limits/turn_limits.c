/* The turn-limits analyzer: runs each rule, and writes the section and the metrics. */
#include "analyze/analyzers.h"
#include "analyze/turn_limits/diagnosis.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_CHARTS = 3,
    LEAST_RUNS_FOR_CHART = 3
};

static const struct figure_kind hit_figure = { "Hit the turn limit", UNIT_SHARE, "finished run",
                                               LOWER_IS_BETTER, 10 };
static const struct figure_kind runs_figure = { "Agent runs", UNIT_COUNT, NULL, NEITHER_IS_BETTER,
                                                60 };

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

static void diagnose(struct analysis *analysis, struct run_group *group)
{
    for (size_t clock = 0; clock < COUNT_OF(group->by_clock); clock++) {
        find_dropped_limits(analysis, group, &group->by_clock[clock]);
        find_conflated_limits(analysis, group, &group->by_clock[clock]);
    }
}

static const char *conclude(const struct analysis *analysis, const struct run_groups *groups)
{
    struct arena *arena = analysis->arena;
    struct strings unmeasured = { 0 };
    struct rate all = { 0 };
    int64_t findings = 0;
    struct buf text = { 0 };

    for (size_t i = 0; i < groups->count; i++) {
        const struct rate rate = runs_hit_rate(&groups->items[i]->shown);

        all = (struct rate){ all.hits + rate.hits, all.total + rate.total };
        findings += (int64_t)groups->items[i]->findings.count;
        if (rate.total == 0)
            strings_add(arena, &unmeasured, run_group_name(analysis, groups->items[i]));
    }
    if (all.total > 0)
        buf_printf(&text, "%s finished runs (%s) hit their turn limit. %s ",
                   phrase_of(arena, all.hits, all.total), phrase_percent(arena, rate_share(all)),
                   findings > 0 ? arena_printf(arena, "That gives %s, above.",
                                               phrase_count(arena, findings, "finding"))
                                : "No change of a limit shows in the hits.");
    if (unmeasured.count > 0)
        buf_printf(&text, "Hits are not recorded for %s: log the turns and the limit of each call.",
                   phrase_list(arena, &unmeasured, 3));
    return text_trim(arena, buf_finish(&text, arena));
}

static const struct runs *longest_series(const struct run_group *group)
{
    const struct runs *longest = &group->by_clock[0];

    for (size_t clock = 1; clock < COUNT_OF(group->by_clock); clock++) {
        if (group->by_clock[clock].count > longest->count)
            longest = &group->by_clock[clock];
    }
    return longest;
}

static void add_charts(const struct analysis *analysis, struct section *section,
                       const struct run_groups *groups)
{
    for (size_t i = 0; i < groups->count && section->blocks.count < MOST_CHARTS; i++) {
        const struct run_group *group = groups->items[i];

        if (group->findings.count > 0)
            section_show_chart(analysis->arena, section, group->findings.items[0]->chart);
    }
    for (size_t i = 0; i < groups->count && section->blocks.count < MOST_CHARTS; i++) {
        const struct run_group *group = groups->items[i];
        const struct runs *series = longest_series(group);

        if (group->findings.count == 0 && runs_hit_rate(series).total >= LEAST_RUNS_FOR_CHART)
            section_show_chart(analysis->arena, section,
                               chart_turns(analysis, group, series, NULL, NULL));
    }
}

static const char *describe_quantile(struct arena *arena, const struct survival *needed,
                                     struct quantile quantile)
{
    if (needed->count == 0)
        return NULL;
    return is_known(quantile.estimate) ? phrase_number(arena, quantile.estimate) : "not reached";
}

static void add_group(const struct analysis *analysis, const struct run_group *group,
                      struct table *table, json_t *metrics)
{
    struct arena *arena = analysis->arena;
    const struct rate rate = runs_hit_rate(&group->shown);
    const struct survival needed = runs_survival(arena, &group->shown);
    const struct quantile median = survival_quantile(&needed, 0.5);
    const struct quantile p90 = survival_quantile(&needed, 0.9);
    const struct quantile p95 = survival_quantile(&needed, 0.95);
    const int64_t limit = runs_latest_limit(longest_series(group));

    table_add(arena, table, run_group_name(analysis, group));
    table_add(arena, table, phrase_number(arena, (int64_t)group->shown.count));
    table_add(arena, table, phrase_number(arena, limit));
    table_add(arena, table, phrase_rate(arena, rate.hits, rate.total));
    table_add(arena, table, describe_quantile(arena, &needed, median));
    table_add(arena, table, describe_quantile(arena, &needed, p90));
    member_set_text(metrics, "project", group->project);
    member_set_text(metrics, "role", group->role);
    member_set_text(metrics, "path", group->path);
    member_set_integer(metrics, "runs", (int64_t)group->shown.count);
    member_set_integer(metrics, "finished_runs", rate.total);
    member_set_integer(metrics, "hits", rate.total > 0 ? rate.hits : UNKNOWN);
    member_set_integer(metrics, "limit", limit);
    member_set_integer(metrics, "p50", median.estimate);
    member_set_integer(metrics, "p90", p90.estimate);
    member_set_integer(metrics, "p95", p95.estimate);
    member_set_integer(metrics, "recommended_limit", known_or(p95.high, p95.estimate));
}

int analyze_turn_limits(struct analysis *analysis, struct error *err)
{
    struct run_groups groups = { 0 };

    if (run_groups_load(analysis, &groups, err) < 0)
        return -1;
    count_figures(analysis, &groups);
    while (groups.count > 0 && groups.items[groups.count - 1]->shown.count == 0)
        groups.count--;
    if (groups.count == 0)
        return 0;
    for (size_t i = 0; i < groups.count; i++)
        diagnose(analysis, groups.items[i]);

    struct section *section = analysis_add_section(analysis, "Turn limits");
    json_t *metrics = member_add_array(analysis_add_metrics(analysis), "groups");

    section->conclusion = conclude(analysis, &groups);
    add_charts(analysis, section, &groups);
    struct table *table =
        section_add_table(analysis->arena, section, "Turns needed, by role and path",
                          "Runs of|>Runs|>Latest limit|>Hits|>Median need|>90% need at most");

    for (size_t i = 0; i < groups.count; i++)
        add_group(analysis, groups.items[i], table, array_add_object(metrics));
    return 0;
}
