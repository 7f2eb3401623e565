/* The tables of the usage section. */
#include "analyze/usage/usage.h"
#include "base/phrase.h"
#include "base/text.h"

#define SPEND_COLUMNS "|>Requests|>Input|>From cache|>Output|>Cost|>Unpriced tokens"

static const char *describe_tokens(struct arena *arena, const char *qualifier, int64_t tokens)
{
    if (!is_known(tokens))
        return NULL;
    return arena_printf(arena, "%s%s", qualifier, phrase_magnitude(arena, tokens));
}

static void add_spend(struct arena *arena, struct table *table, const char *name,
                      const struct spend *spend)
{
    const bool has_unpriced = spend->unpriced_tokens > 0;

    table_add(arena, table, name);
    table_add(arena, table, spend->requests > 0 ? phrase_number(arena, spend->requests) : NULL);
    table_add(arena, table, describe_tokens(arena, "", spend_input(spend)));
    table_add(arena, table,
              spend->cacheable > 0 ? phrase_percent(arena, spend_cache_share(spend)) : NULL);
    table_add(arena, table,
              describe_tokens(arena, spend->lacks_output ? "at least " : "", spend->output));
    table_add(arena, table, spend_describe_cost_in_cents(arena, spend));
    table_add(arena, table, has_unpriced ? phrase_magnitude(arena, spend->unpriced_tokens) : NULL);
}

static bool has_a_name(const struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        if (groups->items[i]->name)
            return true;
    }
    return false;
}

static void add_groups(const struct analysis *analysis, struct section *section, const char *noun,
                       const struct groups *groups)
{
    struct arena *arena = analysis->arena;
    struct table *table =
        section_add_table(arena, section, arena_printf(arena, "By %s", noun),
                          arena_printf(arena, "%s" SPEND_COLUMNS, phrase_capitalised(arena, noun)));

    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = groups->items[i];
        const char *name = text_or(group->name, UNRECORDED_NAME);

        if (group->project)
            name = analysis_name(analysis, group->project, name);
        add_spend(arena, table, name, &group->all);
    }
}

static void add_origins(struct arena *arena, struct section *section, const struct group *total)
{
    const struct spend *unrecorded = &total->by_origin[ORIGIN_UNRECORDED];

    if (unrecorded->requests == total->all.requests &&
        unrecorded->reported_runs == total->all.reported_runs)
        return;
    struct table *table = section_add_table(arena, section, "By origin", "Origin" SPEND_COLUMNS);

    for (enum origin origin = ORIGIN_INTERACTIVE; origin < ORIGIN_COUNT; origin++) {
        if (!spend_is_empty(&total->by_origin[origin]))
            add_spend(arena, table, text_or(origin_name(origin), UNRECORDED_NAME),
                      &total->by_origin[origin]);
    }
}

static void add_outcomes(struct arena *arena, struct section *section, const struct usage *usage)
{
    struct table *table = section_add_table(arena, section, "How runs ended", "Outcome|>Runs");
    int64_t runs = 0;

    for (size_t i = 0; i < usage->outcomes.count; i++)
        runs += usage->outcomes.items[i].runs;
    for (size_t i = 0; i < usage->outcomes.count; i++) {
        const struct outcome_total *outcome = &usage->outcomes.items[i];
        const char *name = text_or(outcome->name, UNRECORDED_NAME);

        table_add(arena, table, text_equal(name, "max_turns") ? "turn limit" : name);
        table_add(arena, table, phrase_rate(arena, outcome->runs, runs));
    }
}

static int64_t estimated_calls(const struct tool_total *tool)
{
    return tool->calls_by_basis[RESULT_ESTIMATED] + tool->calls_by_basis[RESULT_GIVEN];
}

static const char *tool_qualifier(const struct tool_total *tool)
{
    if (estimated_calls(tool) > 0)
        return "about ";
    return tool->calls_by_basis[RESULT_UNKNOWN] > 0 ? "at least " : "";
}

static void add_tools(struct arena *arena, struct section *section, const struct usage *usage)
{
    struct table *table =
        section_add_table(arena, section, "What tool results added to the context",
                          "Kind|>Calls|>Tokens|>Share|>Calls measured");
    int64_t tokens = 0;
    int64_t estimated = 0;

    for (size_t i = 0; i < usage->tools.count; i++)
        tokens = sum_known(tokens, usage->tools.items[i].tokens);
    for (size_t i = 0; i < usage->tools.count; i++) {
        const struct tool_total *tool = &usage->tools.items[i];
        const bool has_share = is_known(tool->tokens) && tokens > 0;

        table_add(arena, table, text_or(tool->kind, UNRECORDED_NAME));
        table_add(arena, table, phrase_number(arena, tool->calls));
        table_add(arena, table, describe_tokens(arena, tool_qualifier(tool), tool->tokens));
        table_add(arena, table,
                  has_share ? phrase_percent(arena, (double)tool->tokens / (double)tokens) : NULL);
        table_add(arena, table, phrase_number(arena, tool->calls_by_basis[RESULT_MEASURED]));
        estimated += estimated_calls(tool);
    }
    if (estimated > 0)
        section_add_paragraph(arena, section,
                              arena_printf(arena, "The tokens of %s are estimates, not measured.",
                                           phrase_count(arena, estimated, "result")));
}

void usage_add_tables(const struct analysis *analysis, struct section *section,
                      const struct usage *usage)
{
    if (usage->projects.count > 1)
        add_groups(analysis, section, "project", &usage->projects);
    add_origins(analysis->arena, section, &usage->total);
    add_groups(analysis, section, "model", &usage->models);
    if (has_a_name(&usage->branches))
        add_groups(analysis, section, "branch", &usage->branches);
    if (has_a_name(&usage->subagent_types))
        add_groups(analysis, section, "subagent type", &usage->subagent_types);
    add_outcomes(analysis->arena, section, usage);
    add_tools(analysis->arena, section, usage);
}
