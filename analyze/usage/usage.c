/* The section on usage, its metrics and its finding. */
#include "analyze/usage/usage.h"

#include "analyze/analyzers.h"
#include "base/inert.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* Fewer unpriced tokens than this hardly change a total. */
#define SLIGHT_SHARE 0.05

static const struct split_words {
    const char *list;
    const char *key;
    const char *column;
    const char *title; /* NULL for no table */
} split_words[SPLIT_COUNT] = {
    [BY_PROJECT] = { "by_project", "project", "Project", "By project" },
    [BY_ORIGIN] = { "by_origin", "origin", "Origin", "By origin" },
    [BY_MODEL] = { "by_model", "model", "Model", "By model" },
    [BY_BRANCH] = { "by_branch", "branch", "Branch", "By branch" },
    [BY_SUBAGENT_TYPE] = { "by_subagent_type", "subagent_type", "Subagent type",
                           "By subagent type" },
    [BY_DAY] = { "by_day", "day", "Day" },
};

static const char outcomes_sql[] =
    "SELECT outcome, count(*), sum(count(*)) OVER () FROM run WHERE " OF_PROJECT
    " AND (:since IS NULL OR time_ms >= :since) AND (:until IS NULL OR time_ms < :until)"
    " AND coalesce(thread, input_tokens, cache_creation_tokens, cache_creation_1h_tokens,"
    "   cache_read_tokens, output_tokens, cost_usd) NOT NULL"
    " GROUP BY outcome ORDER BY count(*) DESC, outcome";

static bool is_empty(const struct spend *spend)
{
    return spend->requests + spend->reported_runs == 0;
}

static double cache_share(const struct spend *spend)
{
    return spend->cacheable > 0 ? (double)spend->cache_read / (double)spend->cacheable : NAN;
}

/* A word stands for each price: a number pasted unread would pass for the real one. */
static const char *config_line(struct arena *arena, const struct group *model)
{
    static const char *const kinds[] = { "input", "cache_write_5m", "cache_write_1h", "cache_read",
                                         "output" };
    struct strings members = { 0 };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (model->all.unpriced_kinds & (1 << i))
            strings_add(arena, &members, arena_printf(arena, "%s: PRICE", kinds[i]));
    }
    return arena_printf(arena, "    %s: {%s}", inert_quote(arena, model->name),
                        strings_join(arena, &members, ", "));
}

static void add_finding(const struct usage *usage, const struct strings *names,
                        const struct strings *lines)
{
    struct analysis *analysis = usage->analysis;
    struct arena *arena = usage->arena;
    const struct spend *total = &usage->total.all;
    struct finding *finding =
        analysis_add_finding(analysis, "usage-unpriced-model", analysis->project, "prices");

    finding->subject = phrase_list(arena, names, 3);
    finding->title = arena_printf(arena, "Prices are missing for %s", finding->subject);
    finding->summary =
        arena_printf(arena, "%s of %s tokens have no price, so every cost leaves them out.",
                     phrase_magnitude(arena, total->unpriced_tokens),
                     phrase_magnitude(arena, spend_tokens(total)));
    finding->fix = "Record the model of each request or run.";
    if (lines->count > 0) {
        finding->fix =
            "Add this to debrief.yml, with US dollars per million tokens in place of each PRICE:";
        finding->snippet =
            arena_printf(arena, "prices:\n  date: %s\n  models:\n%s",
                         timestamp_date(arena, analysis->settings->now_ms, ZONE_LOCAL),
                         strings_join(arena, lines, "\n"));
    }
    finding->is_slight =
        (double)total->unpriced_tokens < SLIGHT_SHARE * (double)spend_tokens(total);
    member_set_texts(finding->data, "models", names);
    member_set_integer(finding->data, "unpriced_tokens", total->unpriced_tokens);
}

static void report_unpriced(const struct usage *usage, struct buf *text)
{
    struct arena *arena = usage->arena;
    json_t *list = member_add_array(usage->metrics, "unpriced_models");
    struct strings names = { 0 };
    struct strings lines = { 0 };

    for (size_t i = 0; i < usage->splits[BY_MODEL].count; i++) {
        const struct group *model = usage->splits[BY_MODEL].items[i];

        if (model->all.unpriced_tokens == 0)
            continue;
        json_t *entry = array_add_object(list);

        member_set_text(entry, "model", model->name);
        member_set_integer(entry, "tokens", model->all.unpriced_tokens);
        strings_add(arena, &names, text_or(model->name, "an unnamed model"));
        if (model->name)
            strings_add(arena, &lines, config_line(arena, model));
    }
    if (names.count == 0)
        return;
    add_finding(usage, &names, &lines);
    if (isnan(usage->total.all.nanodollars))
        buf_printf(text, " Their cost is unknown: there is no price for %s.",
                   phrase_list(arena, &names, 3));
    else
        buf_printf(text, " The cost leaves out %s unpriced tokens of %s.",
                   phrase_magnitude(arena, usage->total.all.unpriced_tokens),
                   phrase_list(arena, &names, 3));
}

/* Those that are known only from the costs that several runs reported. */
static void report_resumed(const struct usage *usage, struct buf *text)
{
    const struct requests *spending = &usage->threads->spending;
    struct map reports = { 0 };
    int64_t resumed = 0;

    for (size_t i = 0; i < spending->count; i++) {
        const struct thread *thread = spending->items[i]->thread;

        if (spending->items[i]->is_reported && thread && thread->requests.count == 0)
            resumed += map_count(usage->arena, &reports, thread->place.id) == 2;
    }
    if (resumed == 0)
        return;
    member_set_integer(usage->metrics, "resumed_sessions", resumed);
    buf_printf(text,
               " The cost may be too high: the results of %s can repeat earlier costs. Import the "
               "transcripts.",
               phrase_count(usage->arena, resumed, "resumed session"));
}

static void say_total(struct arena *arena, struct buf *text, const struct spend *total)
{
    struct strings records = { 0 };
    struct strings deeds = { 0 };

    if (total->requests > 0)
        strings_add(arena, &records, phrase_count(arena, total->requests, "request"));
    if (total->reported_runs > 0)
        strings_add(arena, &records,
                    phrase_count(arena, total->reported_runs, "self-reported run"));
    if (is_known(spend_tokens(total)))
        strings_add(arena, &deeds,
                    arena_printf(arena, "used %s%s tokens", total->lacks_output ? "at least " : "",
                                 phrase_magnitude(arena, spend_tokens(total))));
    if (!isnan(total->nanodollars))
        strings_add(
            arena, &deeds,
            arena_printf(arena, "cost %s", spend_describe_cost(arena, total, phrase_dollars)));
    buf_printf(text, "%s %s.", strings_join(arena, &records, " and "),
               deeds.count > 0 ? strings_join(arena, &deeds, " and ") : "recorded no tokens");
}

static void say_shares(struct arena *arena, struct buf *text, const struct usage *usage)
{
    const struct spend *total = &usage->total.all;
    const struct groups *models = &usage->splits[BY_MODEL];
    const double subagents = spend_usd(&usage->total.by_origin[ORIGIN_SUBAGENT]) / spend_usd(total);

    if (spend_usd(total) > 0 && models->count > 1 && models->items[0]->name)
        buf_printf(text, " The largest share of the cost, %s, went to %s.",
                   phrase_percent(arena, spend_usd(&models->items[0]->all) / spend_usd(total)),
                   models->items[0]->name);
    if (usage->unrecorded.hits > 0)
        buf_printf(
            text,
            " What subagents cost is not known in full: no requests are recorded for %s of %s.",
            phrase_number(arena, usage->unrecorded.hits),
            phrase_count(arena, usage->unrecorded.total, "delegation"));
    else if (!isnan(subagents))
        buf_printf(text, " Subagents account for %s of the total.",
                   phrase_percent(arena, subagents));
    if (total->cacheable > 0)
        buf_printf(text, " The cache served %s of the input.",
                   phrase_percent(arena, cache_share(total)));
}

static int add_prices(struct usage *usage, struct error *err)
{
    struct arena *arena = usage->arena;
    struct query query = analysis_query(usage->analysis, "SELECT date FROM price_list");
    const char *list_date = query_next(&query) ? query_take_text(&query, arena) : NULL;
    const char *own_date = usage->analysis->settings->prices_date;
    const int64_t reported = usage->total.all.reported_costs;
    struct strings sources = { 0 };

    member_set_text(usage->metrics, "prices_date",
                    usage->uses_configured_prices ? own_date : list_date);
    member_set_text(usage->metrics, "list_prices_date", list_date);
    if (usage->uses_configured_prices)
        strings_add(arena, &sources,
                    own_date ? arena_printf(arena, "your configured prices of %s", own_date)
                             : "your configured prices");
    if (usage->uses_listed_prices && list_date)
        strings_add(arena, &sources, arena_printf(arena, "list prices of %s", list_date));
    if (reported > 0)
        strings_add(arena, &sources,
                    arena_printf(arena, "what %s reported", phrase_count(arena, reported, "run")));
    if (sources.count > 0)
        section_add_paragraph(
            arena, &usage->section,
            arena_printf(arena, "Costs come from %s; a subscription is not billed this way.%s",
                         phrase_list(arena, &sources, sources.count),
                         usage->total.all.lacks_output
                             ? " Some records lack their final output count."
                             : ""));
    return query_close(&query, err);
}

static void row_group(struct row *row, const struct group *group)
{
    const struct spend *spend = &group->all;

    row_count(row, "requests", NULL, spend->requests);
    row_count(row, NULL, "Requests", spend->requests > 0 ? spend->requests : UNKNOWN);
    row_count(row, "reported_runs", NULL, spend->reported_runs);
    row_tokens(row, NULL, "Input",
               sum_known(sum_known(spend->input, spend->cache_creation), spend->cache_read));
    row_share(row, NULL, "From cache", cache_share(spend));
    row_tokens(row, "input_tokens", NULL, spend->input);
    row_tokens(row, "cache_creation_tokens", NULL, spend->cache_creation);
    row_tokens(row, "cache_read_tokens", NULL, spend->cache_read);
    row_tokens(row, "output_tokens", "Output", spend->output);
    if (spend->lacks_output && is_known(spend->output))
        row_reword(row, arena_printf(row->arena, "at least %s",
                                     phrase_magnitude(row->arena, spend->output)));
    row_flag(row, "output_is_lower_bound", NULL, spend->lacks_output);
    row_dollars(row, "cost_usd", "Cost", spend_usd(spend));
    row_reword(row, spend_describe_cost(row->arena, spend, phrase_dollars_and_cents));
    row_flag(row, "cost_is_lower_bound", NULL, spend->lacks_cost);
    row_tokens(row, "unpriced_tokens", NULL, spend->unpriced_tokens);
    row_tokens(row, NULL, "Unpriced tokens",
               spend->unpriced_tokens > 0 ? spend->unpriced_tokens : UNKNOWN);
    json_t *costs = member_add_object(row->object, "cost_usd_by_origin");

    for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++) {
        if (!is_empty(&group->by_origin[origin]))
            member_set_real(costs, text_or(origin_names[origin], "not_recorded"),
                            spend_usd(&group->by_origin[origin]));
    }
}

static void add_split(struct usage *usage, enum split split)
{
    const struct split_words *words = &split_words[split];
    const struct groups *groups = &usage->splits[split];
    struct dataset *table =
        dataset_new(usage->arena, member_add_array(usage->metrics, words->list));
    bool has_news = split == BY_MODEL;

    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = groups->items[i];
        const char *name = text_or(group->name, UNRECORDED_NAME);
        struct row *row = dataset_add_row(table);

        if (group->project)
            row_text(row, "project", NULL, group->project);
        row_text(row, words->key, words->column, group->name);
        row_reword(row,
                   group->project ? analysis_name(usage->analysis, group->project, name) : name);
        row_group(row, group);
        has_news = has_news || (split == BY_PROJECT ? i > 0 : group->name != NULL);
    }
    if (has_news && words->title)
        dataset_show(table, &usage->section, words->title);
}

static int add_outcomes(struct usage *usage, json_t *list, struct error *err)
{
    struct dataset *table = dataset_new(usage->arena, list);
    struct query query = analysis_query(usage->analysis, outcomes_sql);

    while (query_next(&query)) {
        const char *outcome = query_take_text(&query, usage->arena);
        const int64_t runs = query_take_integer(&query);
        struct row *row = dataset_add_row(table);

        row_text(row, "outcome", "Outcome", outcome);
        row_reword(row, text_equal(outcome, "max_turns") ? "turn limit"
                                                         : text_or(outcome, UNRECORDED_NAME));
        row_rate(row, "runs", NULL, "Runs", runs, query_take_integer(&query));
    }
    dataset_show(table, &usage->section, "How runs ended");
    return query_close(&query, err);
}

static void publish(const struct usage *usage)
{
    struct section *section = analysis_add_section(usage->analysis, "Tokens and cost");
    struct buf text = { 0 };

    if (is_empty(&usage->total.all)) {
        buf_puts(&text, "The tokens of requests are not recorded: import the agents' transcripts.");
    } else {
        say_total(usage->arena, &text, &usage->total.all);
        say_shares(usage->arena, &text, usage);
    }
    report_unpriced(usage, &text);
    report_resumed(usage, &text);
    section->conclusion = buf_finish(&text, usage->arena);
    section->blocks = usage->section.blocks;
    json_object_update(analysis_add_metrics(usage->analysis), usage->metrics);
}

/* The section is filled aside, since only then is it known whether there is anything to say. */
static int fill(struct usage *usage, struct error *err)
{
    usage_add_up(usage);
    usage_add_chart(usage);
    row_group(row_of_object(usage->arena, member_add_object(usage->metrics, "totals")),
              &usage->total);
    member_set_real(usage->metrics, "cache_share", cache_share(&usage->total.all));
    if (add_prices(usage, err) < 0)
        return -1;
    for (enum split split = 0; split < SPLIT_COUNT; split++)
        add_split(usage, split);
    json_t *outcomes = member_add_array(usage->metrics, "outcomes");

    if (add_outcomes(usage, outcomes, err) < 0)
        return -1;
    if (usage_add_tools(usage) || !is_empty(&usage->total.all) || json_array_size(outcomes) > 0)
        publish(usage);
    return 0;
}

int analyze_usage(struct analysis *analysis, struct error *err)
{
    struct usage usage = { analysis, analysis->arena, threads_get(analysis, err),
                           .metrics = json_object() };
    const int result = usage.threads ? fill(&usage, err) : -1;

    json_decref(usage.metrics);
    return result;
}
