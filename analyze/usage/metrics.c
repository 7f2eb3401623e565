/* `metrics.usage`. */
#include "analyze/usage/usage.h"
#include "base/member.h"
#include "base/text.h"

static void set_spend(json_t *row, const struct spend *spend)
{
    member_set_integer(row, "requests", spend->requests);
    member_set_integer(row, "reported_runs", spend->reported_runs);
    member_set_integer(row, "input_tokens", spend->input);
    member_set_integer(row, "cache_creation_tokens", spend->cache_creation);
    member_set_integer(row, "cache_read_tokens", spend->cache_read);
    member_set_integer(row, "output_tokens", spend->output);
    member_set_flag(row, "output_is_lower_bound", spend->lacks_output);
    member_set_real(row, "cost_usd", spend_usd(spend));
    member_set_flag(row, "cost_is_lower_bound", spend_cost_is_lower_bound(spend));
    member_set_integer(row, "unpriced_tokens", spend->unpriced_tokens);
}

static void set_group(json_t *row, const struct group *group)
{
    set_spend(row, &group->all);
    json_t *costs = member_add_object(row, "cost_usd_by_origin");

    for (enum origin origin = ORIGIN_INTERACTIVE; origin < ORIGIN_COUNT; origin++) {
        if (!spend_is_empty(&group->by_origin[origin]))
            member_set_real(costs, text_or(origin_name(origin), "not_recorded"),
                            spend_usd(&group->by_origin[origin]));
    }
}

static void add_groups(json_t *rows, const char *name_key, const struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = groups->items[i];
        json_t *row = array_add_object(rows);

        if (group->project)
            member_set_text(row, "project", group->project);
        member_set_text(row, name_key, group->name);
        set_group(row, group);
    }
}

static void add_origins(json_t *rows, const struct group *total)
{
    for (enum origin origin = ORIGIN_INTERACTIVE; origin < ORIGIN_COUNT; origin++) {
        if (spend_is_empty(&total->by_origin[origin]))
            continue;
        json_t *row = array_add_object(rows);

        member_set_text(row, "origin", origin_name(origin));
        set_spend(row, &total->by_origin[origin]);
    }
}

static void add_unpriced(json_t *rows, const struct groups *models)
{
    for (size_t i = 0; i < models->count; i++) {
        if (models->items[i]->all.unpriced_tokens == 0)
            continue;
        json_t *row = array_add_object(rows);

        member_set_text(row, "model", models->items[i]->name);
        member_set_integer(row, "tokens", models->items[i]->all.unpriced_tokens);
    }
}

static void add_outcomes(json_t *rows, const struct usage *usage)
{
    for (size_t i = 0; i < usage->outcomes.count; i++) {
        json_t *row = array_add_object(rows);

        member_set_text(row, "outcome", usage->outcomes.items[i].name);
        member_set_integer(row, "runs", usage->outcomes.items[i].runs);
    }
}

static void add_tools(json_t *rows, const struct usage *usage)
{
    for (size_t i = 0; i < usage->tools.count; i++) {
        const struct tool_total *tool = &usage->tools.items[i];
        json_t *row = array_add_object(rows);

        member_set_text(row, "kind", tool->kind);
        member_set_integer(row, "calls", tool->calls);
        member_set_integer(row, "tokens", tool->tokens);
        member_set_integer(row, "measured", tool->calls_by_basis[RESULT_MEASURED]);
        member_set_integer(row, "given", tool->calls_by_basis[RESULT_GIVEN]);
        member_set_integer(row, "estimated", tool->calls_by_basis[RESULT_ESTIMATED]);
    }
}

static void add_ratios(json_t *rows, const struct usage *usage)
{
    static const char *const bases[] = {
        [RATIO_OF_MODEL] = "model",
        [RATIO_OF_ALL_MODELS] = "all_models",
        [RATIO_DEFAULT] = "default",
    };

    for (size_t i = 0; i < usage->ratios.count; i++) {
        const struct model_ratio *fitted = &usage->ratios.items[i];
        json_t *row = array_add_object(rows);

        member_set_text(row, "model", fitted->model);
        member_set_real(row, "ratio", fitted->ratio.bytes_per_token);
        member_set_text(row, "basis", bases[fitted->ratio.basis]);
        member_set_integer(row, "results", fitted->ratio.results);
    }
}

void usage_add_metrics(struct analysis *analysis, const struct usage *usage)
{
    json_t *metrics = analysis_add_metrics(analysis);

    set_group(member_add_object(metrics, "totals"), &usage->total);
    member_set_real(metrics, "cache_share", spend_cache_share(&usage->total.all));
    member_set_text(metrics, "prices_date",
                    usage->uses_configured_prices ? analysis->settings->prices_date
                                                  : price_list_date);
    member_set_text(metrics, "list_prices_date", price_list_date);
    add_unpriced(member_add_array(metrics, "unpriced_models"), &usage->models);
    add_groups(member_add_array(metrics, "by_day"), "day", &usage->days);
    add_groups(member_add_array(metrics, "by_model"), "model", &usage->models);
    add_groups(member_add_array(metrics, "by_branch"), "branch", &usage->branches);
    add_origins(member_add_array(metrics, "by_origin"), &usage->total);
    add_groups(member_add_array(metrics, "by_subagent_type"), "subagent_type",
               &usage->subagent_types);
    add_groups(member_add_array(metrics, "by_project"), "project", &usage->projects);
    add_outcomes(member_add_array(metrics, "outcomes"), usage);
    add_tools(member_add_array(metrics, "operations"), usage);
    add_ratios(member_add_array(metrics, "bytes_per_token"), usage);
}
