/* What a gate's decisions show: costs, overrides, and the thresholds that people keep to. */
#include "analyze/delegation/study.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

static void add_operations(struct study *study, json_t *metrics)
{
    struct arena *arena = study->analysis->arena;
    struct table *table = section_add_table(
        arena, study->section, study_title(study, "What the gate weighed, in tokens"),
        "Operation|>Decisions|>Median|>90th percentile|>Table's guess");
    json_t *list = member_add_array(metrics, "operations");

    for (size_t i = 0; i < study->decisions.operations.count; i++) {
        struct weighed_operation *operation = &study->decisions.operations.items[i];
        const int64_t median = sample_quantile(&operation->tokens, 0.5);
        const int64_t high = sample_quantile(&operation->tokens, 0.9);
        const int64_t guess = team_rule_cost(&study->team, operation->name);
        json_t *entry = array_add_object(list);

        table_add(arena, table, text_or(operation->name, "not named"));
        table_add(arena, table, phrase_number(arena, (int64_t)operation->tokens.count));
        table_add(arena, table, phrase_number(arena, median));
        table_add(arena, table, phrase_number(arena, high));
        table_add(arena, table, is_known(guess) ? phrase_number(arena, guess) : NULL);
        member_set_text(entry, "operation", operation->name);
        member_set_integer(entry, "decisions", (int64_t)operation->tokens.count);
        member_set_integer(entry, "median", median);
        member_set_integer(entry, "p90", high);
        member_set_integer(entry, "guess", guess);
    }
}

struct band {
    const char *name;
    int64_t from;
    struct rate delegated;
    struct rate overridden;
};

static const char *rate_cell(struct arena *arena, struct rate rate)
{
    return rate.total > 0 ? phrase_rate(arena, rate.hits, rate.total) : NULL;
}

static void add_bands(struct study *study, json_t *metrics)
{
    struct arena *arena = study->analysis->arena;
    struct band bands[] = { { "Below warn", 0 },
                            { "From warn", study->team.levels.warn },
                            { "From critical", study->team.levels.critical } };
    struct table *table = section_add_table(arena, study->section,
                                            study_title(study, "Overrides around the thresholds"),
                                            "Cost|>From|>Delegated|>Overridden");
    json_t *list = member_add_array(metrics, "bands");

    for (size_t i = 0; i < study->decisions.items.count; i++) {
        const struct decision *decision = &study->decisions.items.items[i];
        size_t band = COUNT_OF(bands) - 1;

        while (band > 0 && decision->tokens < bands[band].from)
            band--;
        rate_count_known(&bands[band].delegated, decision->delegated);
        rate_count_known(&bands[band].overridden, decision->overridden);
    }
    for (size_t i = 0; i < COUNT_OF(bands); i++) {
        json_t *entry = array_add_object(list);

        table_add(arena, table, bands[i].name);
        table_add(arena, table, phrase_number(arena, bands[i].from));
        table_add(arena, table, rate_cell(arena, bands[i].delegated));
        table_add(arena, table, rate_cell(arena, bands[i].overridden));
        member_set_integer(entry, "from", bands[i].from);
        member_set_integer(entry, "decisions", bands[i].overridden.total);
        member_set_integer(entry, "overridden", bands[i].overridden.hits);
        member_set_real(entry, "override_rate", rate_share(bands[i].overridden));
    }
}

static const char *describe_fit(struct arena *arena, const struct study *study)
{
    const struct decisions *decisions = &study->decisions;
    const struct rate now = decisions_agreement(decisions, study->team.levels.warn);
    struct buf text = { 0 };

    if (now.total == 0)
        return "Whether these operations were delegated is not recorded.";
    buf_printf(&text, "Delegating from warn, %s, agrees with %s recorded choices.",
               phrase_count(arena, study->team.levels.warn, "token"),
               phrase_of(arena, now.hits, now.total));
    if (!is_known(decisions->best_warn))
        buf_printf(&text,
                   " They fit no threshold: that takes %d, with more delegated as the cost rises.",
                   LEAST_DECISIONS_TO_FIT);
    else if (decisions->best_warn == study->team.levels.warn)
        buf_puts(&text, " No other threshold agrees with more.");
    else
        buf_printf(&text, " The best fit is %s, which agrees with %s (%s).",
                   phrase_number(arena, decisions->best_warn),
                   phrase_number(arena, decisions_agreement(decisions, decisions->best_warn).hits),
                   phrase_p_value(arena, decisions->p));
    if (is_known(decisions->best_critical))
        buf_printf(&text, " From %s on, everything was delegated.",
                   phrase_number(arena, decisions->best_critical));
    return buf_finish(&text, arena);
}

void add_decisions(struct study *study)
{
    if (study->decisions.items.count == 0)
        return;
    struct arena *arena = study->analysis->arena;
    json_t *metrics = member_add_object(study->metrics, "decisions");

    member_set_integer(metrics, "count", (int64_t)study->decisions.items.count);
    member_set_integer(metrics, "best_warn", study->decisions.best_warn);
    member_set_integer(metrics, "best_critical", study->decisions.best_critical);
    add_operations(study, metrics);
    add_bands(study, metrics);
    section_add_paragraph(arena, study->section, describe_fit(arena, study));
}
