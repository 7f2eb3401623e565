/* The usage analyzer: what was spent, on what, and what that figure rests on. */
#include "analyze/usage/usage.h"

#include "analyze/analyzers.h"
#include "base/phrase.h"
#include "base/text.h"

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
        strings_add(arena, &deeds,
                    arena_printf(arena, "cost %s", spend_describe_cost(arena, total)));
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
    if (has_cost && spend_is_priced(subagents))
        buf_printf(text, " Subagents account for %s of the total.",
                   phrase_percent(arena, spend_usd(subagents) / spend_usd(total)));
    if (total->cacheable > 0)
        buf_printf(text, " The cache served %s of the input.",
                   phrase_percent(arena, spend_cache_share(total)));
}

static void say_unpriced(struct arena *arena, struct buf *text, const struct usage *usage)
{
    const struct spend *total = &usage->total.all;
    const struct strings names = usage_unpriced_names(arena, usage);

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
        strings_add(arena, &sources, arena_printf(arena, "list prices of %s", price_list_date));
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

int analyze_usage(struct analysis *analysis, struct error *err)
{
    struct usage usage;

    if (usage_load(analysis, &usage, err) < 0)
        return -1;
    if (spend_is_empty(&usage.total.all) && usage.outcomes.count == 0 && usage.tools.count == 0)
        return 0;
    struct section *section = analysis_add_section(analysis, "Tokens and cost");

    section->conclusion = conclude(analysis->arena, &usage);
    usage_add_chart(analysis->arena, section, &usage);
    add_basis(analysis, section, &usage);
    usage_add_tables(analysis, section, &usage);
    usage_add_metrics(analysis, &usage);
    usage_find_unpriced(analysis, &usage);
    return 0;
}
