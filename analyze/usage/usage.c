/* The section on usage, its metrics and its finding. */
#include "analyze/usage/usage.h"

#include <math.h>

#include "analyze/analyzers.h"
#include "base/inert.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

#define SLIGHT_SHARE 0.05

static struct strings unpriced_names(struct arena *arena, const struct usage *usage)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < usage->models.count; i++) {
        const struct group *model = usage->models.items[i];

        if (model->all.unpriced_tokens > 0)
            strings_add(arena, &names, text_or(model->name, "an unnamed model"));
    }
    return names;
}

/* A word stands for each price: a number pasted unread would pass for the real one. */
static const char *config_line(struct arena *arena, const struct group *model)
{
    static const char *const kinds[] = { "input", "cache_write_5m", "cache_write_1h", "cache_read",
                                         "output" };
    struct strings members = { 0 };
    const char *quoted = inert_quote(arena, model->name);

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (model->all.unpriced_kinds & (1 << i))
            strings_add(arena, &members, arena_printf(arena, "%s: PRICE", kinds[i]));
    }
    return arena_printf(arena, "    %s: {%s}", quoted, strings_join(arena, &members, ", "));
}

/* NULL if no model that lacks a price has a name. */
static const char *config_snippet(const struct analysis *analysis, const struct usage *usage)
{
    struct arena *arena = analysis->arena;
    struct strings lines = { 0 };

    for (size_t i = 0; i < usage->models.count; i++) {
        const struct group *model = usage->models.items[i];

        if (model->name && model->all.unpriced_tokens > 0)
            strings_add(arena, &lines, config_line(arena, model));
    }
    if (lines.count == 0)
        return NULL;
    return arena_printf(arena, "prices:\n  date: %s\n  models:\n%s",
                        timestamp_date(arena, analysis->settings->now_ms, ZONE_LOCAL),
                        strings_join(arena, &lines, "\n"));
}

static void find_unpriced(struct analysis *analysis, const struct usage *usage)
{
    struct arena *arena = analysis->arena;
    const struct strings names = unpriced_names(arena, usage);
    const int64_t tokens = usage->total.all.unpriced_tokens;

    if (names.count == 0)
        return;
    struct finding *finding =
        analysis_add_finding(analysis, "usage-unpriced-model", analysis->project, "prices");

    finding->subject = phrase_list(arena, &names, 3);
    finding->title = arena_printf(arena, "Prices are missing for %s", finding->subject);
    finding->summary = arena_printf(
        arena, "%s of %s tokens have no price, so every cost leaves them out.",
        phrase_magnitude(arena, tokens), phrase_magnitude(arena, spend_tokens(&usage->total.all)));
    finding->snippet = config_snippet(analysis, usage);
    finding->fix = finding->snippet ? "Add this to debrief.yml, with US dollars per million tokens "
                                      "in place of each PRICE:"
                                    : "Record the model of each request or run.";
    /* Too little to change a total. */
    if ((double)tokens < SLIGHT_SHARE * (double)spend_tokens(&usage->total.all))
        finding->is_slight = true;
    member_set_texts(finding->data, "models", &names);
    member_set_integer(finding->data, "unpriced_tokens", tokens);
}

static const char *describe_records(struct arena *arena, const struct spend *total)
{
    struct strings parts = { 0 };

    if (total->requests > 0)
        strings_add(arena, &parts, phrase_count(arena, total->requests, "request"));
    if (total->reported_runs > 0)
        strings_add(arena, &parts, phrase_count(arena, total->reported_runs, "self-reported run"));
    return phrase_list(arena, &parts, parts.count);
}

static void say_total(struct arena *arena, struct buf *text, const struct spend *total)
{
    struct strings deeds = { 0 };

    if (is_known(spend_tokens(total)))
        strings_add(arena, &deeds,
                    arena_printf(arena, "used %s%s tokens", total->lacks_output ? "at least " : "",
                                 phrase_magnitude(arena, spend_tokens(total))));
    if (spend_is_priced(total))
        strings_add(
            arena, &deeds,
            arena_printf(arena, "cost %s", spend_describe_cost(arena, total, phrase_dollars)));
    buf_printf(text, "%s %s.", describe_records(arena, total),
               deeds.count > 0 ? phrase_list(arena, &deeds, deeds.count) : "recorded no tokens");
}

static void say_shares(struct arena *arena, struct buf *text, const struct usage *usage)
{
    const struct spend *total = &usage->total.all;
    const struct spend *subagents = &usage->total.by_origin[ORIGIN_SUBAGENT];
    const struct group *dearest = usage->models.items[0];
    const bool has_cost = spend_usd(total) > 0;

    if (has_cost && usage->models.count > 1 && dearest->name)
        buf_printf(text, " The largest share of the cost, %s, went to %s.",
                   phrase_percent(arena, spend_usd(&dearest->all) / spend_usd(total)),
                   dearest->name);
    if (usage->unrecorded_delegations > 0)
        buf_printf(text,
                   " What subagents cost is not known in full: no requests are recorded for %s %s.",
                   phrase_of(arena, usage->unrecorded_delegations, usage->delegations),
                   usage->delegations == 1 ? "delegation" : "delegations");
    else if (has_cost && spend_is_priced(subagents))
        buf_printf(text, " Subagents account for %s of the total.",
                   phrase_percent(arena, spend_usd(subagents) / spend_usd(total)));
    if (total->cacheable > 0)
        buf_printf(text, " The cache served %s of the input.",
                   phrase_percent(arena, spend_cache_share(total)));
}

static void say_unpriced(struct arena *arena, struct buf *text, const struct usage *usage)
{
    const struct spend *total = &usage->total.all;
    const struct strings names = unpriced_names(arena, usage);

    if (names.count == 0)
        return;
    if (spend_is_priced(total))
        buf_printf(text, " The cost leaves out %s unpriced tokens of %s.",
                   phrase_magnitude(arena, total->unpriced_tokens), phrase_list(arena, &names, 3));
    else
        buf_printf(text, " Their cost is unknown: there is no price for %s.",
                   phrase_list(arena, &names, 3));
}

static const char *conclude(struct arena *arena, const struct usage *usage)
{
    struct buf text = { 0 };

    if (spend_is_empty(&usage->total.all))
        return "The tokens of requests are not recorded: import the agents' transcripts.";
    say_total(arena, &text, &usage->total.all);
    say_shares(arena, &text, usage);
    say_unpriced(arena, &text, usage);
    if (usage->resumed_sessions > 0)
        buf_printf(&text,
                   " The cost may be too high: the results of %s can repeat earlier costs. "
                   "Import the transcripts.",
                   phrase_count(arena, usage->resumed_sessions, "resumed session"));
    return buf_finish(&text, arena);
}

static struct strings price_sources(const struct analysis *analysis, const struct usage *usage)
{
    struct arena *arena = analysis->arena;
    const char *date = analysis->settings->prices_date;
    const int64_t reported = usage->total.all.reported_costs;
    struct strings sources = { 0 };

    if (usage->uses_configured_prices)
        strings_add(arena, &sources,
                    date ? arena_printf(arena, "your configured prices of %s", date)
                         : "your configured prices");
    if (usage->uses_listed_prices)
        strings_add(arena, &sources, arena_printf(arena, "list prices of %s", usage->list_date));
    if (reported > 0)
        strings_add(arena, &sources,
                    arena_printf(arena, "what %s reported", phrase_count(arena, reported, "run")));
    return sources;
}

static void add_basis(const struct analysis *analysis, struct section *section,
                      const struct usage *usage)
{
    struct arena *arena = analysis->arena;
    const struct strings sources = price_sources(analysis, usage);
    struct buf text = { 0 };

    if (sources.count > 0)
        buf_printf(&text, "Costs come from %s; a subscription is not billed this way. ",
                   phrase_list(arena, &sources, sources.count));
    if (usage->total.all.lacks_output)
        buf_puts(&text, "Some records lack their final output count, so sums that include them "
                        "are lower bounds.");
    const char *basis = text_trim(arena, buf_finish(&text, arena));

    if (*basis)
        section_add_paragraph(arena, section, basis);
}

static const char *describe_tokens(struct arena *arena, const char *qualifier, int64_t tokens)
{
    if (!is_known(tokens))
        return NULL;
    return arena_printf(arena, "%s%s", qualifier, phrase_magnitude(arena, tokens));
}

static void row_spend(struct row *row, const struct spend *spend)
{
    row_count(row, "requests", "Requests", spend->requests);
    if (spend->requests == 0)
        row_reword(row, NULL);
    row_count(row, "reported_runs", NULL, spend->reported_runs);
    row_tokens(row, NULL, "Input", spend_input(spend));
    row_share(row, NULL, "From cache", spend_cache_share(spend));
    row_tokens(row, "input_tokens", NULL, spend->input);
    row_tokens(row, "cache_creation_tokens", NULL, spend->cache_creation);
    row_tokens(row, "cache_read_tokens", NULL, spend->cache_read);
    row_tokens(row, "output_tokens", "Output", spend->output);
    if (spend->lacks_output)
        row_reword(row, describe_tokens(row->arena, "at least ", spend->output));
    row_flag(row, "output_is_lower_bound", NULL, spend->lacks_output);
    row_dollars(row, "cost_usd", "Cost", spend_usd(spend));
    row_reword(row, spend_describe_cost(row->arena, spend, phrase_dollars_and_cents));
    row_flag(row, "cost_is_lower_bound", NULL, spend_cost_is_lower_bound(spend));
    row_tokens(row, "unpriced_tokens", "Unpriced tokens", spend->unpriced_tokens);
    if (spend->unpriced_tokens == 0)
        row_reword(row, NULL);
}

static void row_group(struct row *row, const struct group *group)
{
    row_spend(row, &group->all);
    json_t *costs = member_add_object(row->object, "cost_usd_by_origin");

    for (enum origin origin = ORIGIN_INTERACTIVE; origin < ORIGIN_COUNT; origin++) {
        if (!spend_is_empty(&group->by_origin[origin]))
            member_set_real(costs, text_or(origin_name(origin), "not_recorded"),
                            spend_usd(&group->by_origin[origin]));
    }
}

static void row_name(struct row *row, const char *key, const char *title, const char *name)
{
    row_text(row, key, title, name);
    row_reword(row, text_or(name, UNRECORDED_NAME));
}

/* Adds `by_KEY` to the metrics. */
static struct dataset *list_groups(const struct analysis *analysis, json_t *metrics,
                                   const char *key, const char *title, const struct groups *groups)
{
    struct arena *arena = analysis->arena;
    struct dataset *dataset =
        dataset_new(arena, member_add_array(metrics, arena_printf(arena, "by_%s", key)));

    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = groups->items[i];
        const char *name = text_or(group->name, UNRECORDED_NAME);
        struct row *row = dataset_add_row(dataset);

        if (group->project)
            row_text(row, "project", NULL, group->project);
        row_text(row, key, title, group->name);
        row_reword(row, group->project ? analysis_name(analysis, group->project, name) : name);
        row_group(row, group);
    }
    return dataset;
}

static struct dataset *list_origins(struct arena *arena, json_t *list, const struct group *total)
{
    struct dataset *dataset = dataset_new(arena, list);

    for (enum origin origin = ORIGIN_INTERACTIVE; origin < ORIGIN_COUNT; origin++) {
        if (spend_is_empty(&total->by_origin[origin]))
            continue;
        struct row *row = dataset_add_row(dataset);

        row_name(row, "origin", "Origin", origin_name(origin));
        row_spend(row, &total->by_origin[origin]);
    }
    return dataset;
}

static bool has_a_name(const struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        if (groups->items[i]->name)
            return true;
    }
    return false;
}

static bool has_an_origin(const struct group *total)
{
    const struct spend *unrecorded = &total->by_origin[ORIGIN_UNRECORDED];

    return unrecorded->requests < total->all.requests ||
           unrecorded->reported_runs < total->all.reported_runs;
}

static void add_groups(const struct analysis *analysis, struct section *section, json_t *metrics,
                       const struct usage *usage)
{
    list_groups(analysis, metrics, "day", "Day", &usage->days);
    struct dataset *models = list_groups(analysis, metrics, "model", "Model", &usage->models);
    struct dataset *branches = list_groups(analysis, metrics, "branch", "Branch", &usage->branches);
    struct dataset *origins =
        list_origins(analysis->arena, member_add_array(metrics, "by_origin"), &usage->total);
    struct dataset *types =
        list_groups(analysis, metrics, "subagent_type", "Subagent type", &usage->subagent_types);
    struct dataset *projects =
        list_groups(analysis, metrics, "project", "Project", &usage->projects);

    if (usage->projects.count > 1)
        dataset_show(projects, section, "By project");
    if (has_an_origin(&usage->total))
        dataset_show(origins, section, "By origin");
    dataset_show(models, section, "By model");
    if (has_a_name(&usage->branches))
        dataset_show(branches, section, "By branch");
    if (has_a_name(&usage->subagent_types))
        dataset_show(types, section, "By subagent type");
}

static void add_outcomes(struct arena *arena, struct section *section, json_t *list,
                         const struct usage *usage)
{
    struct dataset *dataset = dataset_new(arena, list);

    for (size_t i = 0; i < usage->outcomes.count; i++) {
        const struct outcome_total *outcome = &usage->outcomes.items[i];
        struct row *row = dataset_add_row(dataset);

        row_name(row, "outcome", "Outcome", outcome->name);
        if (text_equal(outcome->name, "max_turns"))
            row_reword(row, "turn limit");
        row_rate(row, "runs", NULL, "Runs", outcome->runs, outcome->all_runs);
    }
    dataset_show(dataset, section, "How runs ended");
}

static int64_t estimated_calls(const struct tool_total *tool)
{
    return tool->calls_by_basis[RESULT_ESTIMATED] + tool->calls_by_basis[RESULT_GIVEN];
}

static void row_tool(struct row *row, const struct tool_total *tool, int64_t all_tokens)
{
    const bool has_share = is_known(tool->tokens) && all_tokens > 0;

    row_name(row, "kind", "Kind", tool->kind);
    row_count(row, "calls", "Calls", tool->calls);
    row_tokens(row, "tokens", "Tokens", tool->tokens);
    if (estimated_calls(tool) > 0)
        row_reword(row, describe_tokens(row->arena, "about ", tool->tokens));
    else if (tool->calls_by_basis[RESULT_UNKNOWN] > 0)
        row_reword(row, describe_tokens(row->arena, "at least ", tool->tokens));
    row_share(row, NULL, "Share", has_share ? (double)tool->tokens / (double)all_tokens : NAN);
    row_count(row, "measured", "Calls measured", tool->calls_by_basis[RESULT_MEASURED]);
    row_count(row, "given", NULL, tool->calls_by_basis[RESULT_GIVEN]);
    row_count(row, "estimated", NULL, tool->calls_by_basis[RESULT_ESTIMATED]);
}

static void add_tools(struct arena *arena, struct section *section, json_t *list,
                      const struct usage *usage)
{
    struct dataset *dataset = dataset_new(arena, list);
    int64_t tokens = 0;
    int64_t estimated = 0;

    for (size_t i = 0; i < usage->tools.count; i++) {
        tokens = sum_known(tokens, usage->tools.items[i].tokens);
        estimated += estimated_calls(&usage->tools.items[i]);
    }
    for (size_t i = 0; i < usage->tools.count; i++)
        row_tool(dataset_add_row(dataset), &usage->tools.items[i], tokens);
    dataset_show(dataset, section, "What tool results added to the context");
    if (estimated > 0)
        section_add_paragraph(arena, section,
                              arena_printf(arena, "The tokens of %s are estimates, not measured.",
                                           phrase_count(arena, estimated, "result")));
}

static void add_totals(const struct analysis *analysis, json_t *metrics, const struct usage *usage)
{
    row_group(row_of_object(analysis->arena, member_add_object(metrics, "totals")), &usage->total);
    member_set_real(metrics, "cache_share", spend_cache_share(&usage->total.all));
    member_set_text(metrics, "prices_date",
                    usage->uses_configured_prices ? analysis->settings->prices_date
                                                  : usage->list_date);
    member_set_text(metrics, "list_prices_date", usage->list_date);
    json_t *unpriced = member_add_array(metrics, "unpriced_models");

    for (size_t i = 0; i < usage->models.count; i++) {
        const struct group *model = usage->models.items[i];

        if (model->all.unpriced_tokens == 0)
            continue;
        json_t *object = array_add_object(unpriced);

        member_set_text(object, "model", model->name);
        member_set_integer(object, "tokens", model->all.unpriced_tokens);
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

int analyze_usage(struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct usage usage;

    if (usage_load(analysis, &usage, err) < 0)
        return -1;
    if (spend_is_empty(&usage.total.all) && usage.outcomes.count == 0 && usage.tools.count == 0)
        return 0;
    struct section *section = analysis_add_section(analysis, "Tokens and cost");
    json_t *metrics = analysis_add_metrics(analysis);

    section->conclusion = conclude(arena, &usage);
    usage_add_chart(arena, section, &usage);
    add_basis(analysis, section, &usage);
    add_totals(analysis, metrics, &usage);
    if (usage.resumed_sessions > 0)
        member_set_integer(metrics, "resumed_sessions", usage.resumed_sessions);
    add_groups(analysis, section, metrics, &usage);
    add_outcomes(arena, section, member_add_array(metrics, "outcomes"), &usage);
    add_tools(arena, section, member_add_array(metrics, "operations"), &usage);
    add_ratios(member_add_array(metrics, "bytes_per_token"), &usage);
    find_unpriced(analysis, &usage);
    return 0;
}
