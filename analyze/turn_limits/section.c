/* The section of the report, and its metrics. */
#include "analyze/turn_limits/turn_limits.h"

enum {
    MOST_GROUPS_DRAWN = 2,
    MOST_GROUPS_ADVISED = 5,
    LEAST_RUNS_FOR_CHART = 3,
    LEAST_RUNS_TO_TELL = 20 /* fewer rarely prove a change of rate, even a large one */
};

static const double rare_share = 0.05;

static const char *conclude(struct arena *arena, const struct groups *groups)
{
    const struct measure *measure = FIRST(*groups)->measure;
    struct strings unmeasured = { 0 };
    struct rate all = { 0 };
    size_t findings = 0;
    struct buf text = { 0 };

    for (size_t i = 0; i < groups->count; i++) {
        const struct rate rate = runs_hit_rate(&groups->items[i]->shown);

        all = (struct rate){ all.hits + rate.hits, all.total + rate.total };
        findings += groups->items[i]->findings.count;
        if (!is_known(group_limit(groups->items[i])))
            strings_add(arena, &unmeasured, groups->items[i]->name);
    }
    if (all.total > 0)
        buf_printf(&text, "%s finished runs (%s) hit their %s limit. ", rate_phrase(arena, all),
                   phrase_percent(arena, rate_share(all)), measure->kind);
    if (all.total > 0 && findings == 0 && !measure->is_time)
        buf_puts(&text, all.total < LEAST_RUNS_TO_TELL
                            ? "That is too few runs to tell whether anything has changed. "
                            : "No change for the worse shows in them. ");
    if (unmeasured.count > 0 && !measure->is_time)
        buf_printf(&text,
                   "The limit is not recorded for %s. Log it with each call's turns, import with "
                   "--turn-limit, or name its setting under turn_limits in debrief.yml.",
                   phrase_list(arena, &unmeasured, 3));
    return text_trim(arena, buf_finish(&text, arena));
}

/* Tells whether there was anything to draw. */
static bool draw_group(struct section *section, const struct group *group)
{
    const struct advice advice = runs_advice(group->arena, group->measure, &group->shown);
    const size_t blocks_before = section->blocks.count;
    const struct chart *turns = NULL;
    const struct chart *shortfall = NULL;

    for (size_t i = group->findings.count; i-- > 0;) {
        const struct chart *chart = group->findings.items[i]->chart;

        if (chart)
            *(chart->unit == UNIT_SHARE ? &shortfall : &turns) = chart;
    }
    if (!turns && advice.needed.count >= LEAST_RUNS_FOR_CHART)
        turns = chart_usage(group->main_series, NULL);
    if (!shortfall && advice.kind != ADVICE_TOO_FEW_RUNS)
        shortfall = advice_chart(group->arena, &advice, group->name, group->measure->axis,
                                 group_limit(group));
    section_show_chart(group->arena, section, turns);
    section_show_chart(group->arena, section, shortfall);
    return section->blocks.count > blocks_before;
}

/* Those with findings first. */
static void add_charts(struct section *section, const struct groups *groups)
{
    size_t drawn = 0;

    for (int wants_findings = 1; wants_findings >= 0; wants_findings--) {
        for (size_t i = 0; i < groups->count && drawn < MOST_GROUPS_DRAWN; i++) {
            if ((groups->items[i]->findings.count > 0) == wants_findings)
                drawn += draw_group(section, groups->items[i]);
        }
    }
}

static bool failed_unmeasured(const struct run *run)
{
    return !is_known(run->hit) && !is_known(run->used) && run_may_be_cut_off(run);
}

static void add_quantile(struct row *row, const struct group *group, const char *key,
                         const char *title, const struct advice *advice, struct quantile quantile)
{
    row_amount(row, group, key, title, quantile.estimate);
    if (title && advice->needed.count > 0 && !is_known(quantile.estimate))
        row_reword(row, "not reached");
    row_amount(row, group, arena_printf(row->arena, "%s_low", key), NULL, quantile.low);
    row_amount(row, group, arena_printf(row->arena, "%s_high", key), NULL, quantile.high);
}

/* Gives the advice in words, or NULL if the runs are too few. */
static const char *add_group(struct row *row, const struct group *group)
{
    struct arena *arena = group->arena;
    const struct advice advice = runs_advice(arena, group->measure, &group->shown);
    const struct rate rate = runs_hit_rate(&group->shown);
    const int64_t limit = group_limit(group);
    /* Where time limits vary, the estimate may stop short although hardly any run times out. */
    const bool is_rarely_hit = group->measure->is_time && advice.kind == ADVICE_NOT_REACHED &&
                               is_known(limit) && rate_share(rate) <= rare_share;
    /* Room to spare costs nothing, so a limit that is more than enough need not come down. */
    const bool is_enough = is_rarely_hit || (is_known(advice.limit) && limit >= advice.limit);
    const char *sentence =
        is_rarely_hit ? arena_printf(arena, "Only %s runs timed out.", rate_phrase(arena, rate))
                      : advice_sentence(arena, &advice);

    row_text(row, NULL, "Runs of", group->name);
    row_text(row, "project", NULL, group->project);
    row_text(row, "role", NULL, group->role);
    row_text(row, "path", NULL, group->path);
    row_count(row, "runs", "Runs", (int64_t)group->shown.count);
    row_count(row, "finished_runs", NULL, rate.total);
    row_count(row, "hits", NULL, rate.total > 0 ? rate.hits : UNKNOWN);
    row_amount(row, group, "limit", "Limit", limit);
    row_figure(row, "Hits", phrase_rate(arena, rate.hits, rate.total));
    /* Where only the successes are known to be no hits, "0%" would hide the failures. */
    if (rate.hits == 0 && !is_known(limit) && runs_where(&group->shown, failed_unmeasured).count)
        row_reword(row, "not recorded");
    add_quantile(row, group, "p50", "Median", &advice, advice.p50);
    add_quantile(row, group, "p90", "90th percentile", &advice, advice.p90);
    add_quantile(row, group, "p95", NULL, &advice, advice.p95);
    row_amount(row, group, "recommended_limit", "Recommended", advice.limit);
    if (is_enough)
        row_reword(row, arena_printf(arena, "keep %s", amount_phrase(group, limit)));
    else if (advice.kind == ADVICE_PROVISIONAL)
        row_reword(row, arena_printf(arena, "%s, provisional", amount_phrase(group, advice.limit)));
    else if (advice.kind != ADVICE_FIRM && advice.needed.count > 0)
        row_reword(row, advice.kind == ADVICE_NOT_REACHED ? "not reached" : "too few runs");
    row_text(row, "recommendation", NULL, advice_kind_name(advice.kind));
    row_text(row, "advice", NULL, sentence);
    if (advice.kind == ADVICE_TOO_FEW_RUNS)
        return NULL;
    return arena_printf(arena, "%s: %s%s", group->name, is_enough ? "Keep it as it is. " : "",
                        sentence);
}

static void add_groups(struct arena *arena, struct section *section, const struct groups *groups,
                       json_t *metrics)
{
    struct dataset *dataset = dataset_new(arena, metrics);
    struct strings sentences = { 0 };

    if (groups->count == 0)
        return;
    const struct measure *measure = FIRST(*groups)->measure;

    for (size_t i = 0; i < groups->count; i++) {
        const char *sentence = add_group(dataset_add_row(dataset), groups->items[i]);

        if (sentence && sentences.count < MOST_GROUPS_ADVISED)
            strings_add(arena, &sentences, sentence);
    }
    dataset_show(dataset, section,
                 arena_printf(arena, "%s needed, by role and path", measure->plural));
    section_add_list(arena, section,
                     measure->is_time ? "Which time limit to set" : "Which limit to set",
                     sentences);
}

static const char *describe_change(struct arena *arena, const struct limit_change *change)
{
    const char *date = timestamp_date(arena, change->time_ms, ZONE_LOCAL);
    const char *hash = phrase_hash(arena, change->commit);

    if (!is_known(change->before))
        return arena_printf(arena, "as of %s (%s)", date, hash);
    return arena_printf(arena, "from %" PRId64 " on %s (%s)", change->before, date, hash);
}

static void add_setting(struct arena *arena, struct row *row, const struct configured_limit *limit)
{
    const struct mention *mention = limit->mention;

    row_text(row, "file", "Where", mention->file);
    row_reword(row, arena_printf(arena, "%s:%" PRId64, mention->file, mention->line));
    row_count(row, "line", NULL, mention->line);
    row_text(row, "key", "Key", mention->key);
    row_count(row, "value", "Limit", mention->limit);
    row_text(row, NULL, "Last change",
             limit->changes.count ? describe_change(arena, limit->changes.items) : NULL);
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

void turn_limits_add_section(struct analysis *analysis, const struct groups *groups,
                             const struct groups *timed, const struct configured_limits *limits)
{
    struct arena *arena = analysis->arena;
    const struct groups *leading = groups->count > 0 ? groups : timed;
    struct section *section =
        analysis_add_section(analysis, leading == groups ? "Turn limits" : "Time limits");
    json_t *metrics = analysis_add_metrics(analysis);

    section->conclusion = conclude(arena, leading);
    add_charts(section, leading);
    add_groups(arena, section, groups, member_add_array(metrics, "groups"));
    struct dataset *settings = dataset_new(arena, member_add_array(metrics, "settings"));

    for (size_t i = 0; i < limits->count; i++)
        add_setting(arena, dataset_add_row(settings), &limits->items[i]);
    dataset_show(settings, section, "Limits set in the repository");
    if (limits->problem)
        section_add_paragraph(
            arena, section,
            arena_printf(arena, "The repository's limits may be incomplete: %s.", limits->problem));
    if (leading == groups && timed->count > 0)
        section_add_paragraph(arena, section, conclude(arena, timed));
    add_groups(arena, section, timed, member_add_array(metrics, "time_limits"));
}
