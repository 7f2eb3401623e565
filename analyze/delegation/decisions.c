/* What a gate's decisions show: costs, overrides, and the thresholds that people keep to. */
#include "analyze/delegation/delegation.h"
#include "analyze/load.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_DECISIONS_TO_FIT = 20
};

static const struct column decision_columns[] = {
    COLUMN(struct decision, place),
    COLUMN(struct decision, operation),
    COLUMN(struct decision, tokens),
    COLUMN(struct decision, delegated),
    COLUMN_AS(struct decision, overridden, "user_override"),
    { 0 },
};

struct sample *decisions_costs(const struct decisions *decisions, const char *operation)
{
    for (size_t i = 0; i < decisions->operations.count; i++) {
        if (text_equal(decisions->operations.items[i].name, operation))
            return &decisions->operations.items[i].tokens;
    }
    return NULL;
}

static int most_frequent_first(const void *a, const void *b)
{
    const struct weighed_operation *left = a;
    const struct weighed_operation *right = b;
    const int order = compare_integers((int64_t)right->tokens.count, (int64_t)left->tokens.count);

    return order ? order : text_compare(left->name, right->name);
}

int decisions_load(struct study *study, struct error *err)
{
    struct decisions *decisions = &study->decisions;
    struct query query = load_query(
        study->analysis, decision_columns,
        "delegation_decision WHERE project = :name AND tokens IS NOT NULL ORDER BY tokens, id");

    *decisions = (struct decisions){ .best_warn = UNKNOWN, .best_critical = UNKNOWN, .p = NAN };
    query_bind_text(&query, ":name", study->name);
    for (struct decision next = { 0 }; load_next(&query, decision_columns, study->arena, &next);) {
        if (!analysis_covers(study->analysis, next.place.time_ms))
            continue;
        *ARRAY_PUSH(study->arena, &decisions->all) = next;
        if (!decisions_costs(decisions, next.operation))
            ARRAY_PUSH(study->arena, &decisions->operations)->name = next.operation;
        sample_add(study->arena, decisions_costs(decisions, next.operation), next.tokens);
    }
    ARRAY_SORT(&decisions->operations, most_frequent_first);
    return query_close(&query, err);
}

static bool agrees(const struct decision *decision, int64_t threshold)
{
    return decision->delegated == (decision->tokens >= threshold);
}

struct rate decisions_agreement(const struct decisions *decisions, int64_t threshold)
{
    struct rate agreement = { 0 };

    for (size_t i = 0; i < decisions->all.count; i++) {
        agreement.hits += agrees(&decisions->all.items[i], threshold);
        agreement.total += is_known(decisions->all.items[i].delegated);
    }
    return agreement;
}

/* The number with the most zeros that is above `low` and at most `high`. */
static int64_t roundest_between(int64_t low, int64_t high)
{
    int64_t roundest = high;

    for (int64_t unit = 10; unit <= 10000 && high / unit * unit > low; unit *= 10)
        roundest = high / unit * unit;
    return roundest;
}

/* Raising a threshold past a decision wins it if that was not delegated, and else loses it. */
static int64_t best_threshold(const struct decisions *decisions)
{
    int64_t best = UNKNOWN;
    int64_t lead = 0;
    int64_t best_lead = UNKNOWN;

    for (size_t i = 0; i < decisions->all.count; i++) {
        const struct decision *decision = &decisions->all.items[i];
        const int64_t below = i > 0 ? decisions->all.items[i - 1].tokens : 0;

        if (decision->tokens > below && lead > best_lead) {
            best_lead = lead;
            best = roundest_between(below, decision->tokens);
        }
        lead += (decision->delegated == 0) - (decision->delegated == 1);
    }
    return best_lead >= lead ? best : UNKNOWN;
}

static int64_t lowest_always_delegated(const struct decisions *decisions)
{
    int64_t highest_kept = 0;

    for (size_t i = 0; i < decisions->all.count; i++) {
        if (decisions->all.items[i].delegated == 0)
            highest_kept = decisions->all.items[i].tokens;
    }
    for (size_t i = 0; i < decisions->all.count; i++) {
        const struct decision *decision = &decisions->all.items[i];

        if (decision->delegated == 1 && decision->tokens > highest_kept)
            return roundest_between(highest_kept, decision->tokens);
    }
    return UNKNOWN;
}

/* The sign test, on the choices about which the two thresholds differ. */
static double chance_of_lead(const struct decisions *decisions, int64_t best, int64_t current)
{
    struct rate wins = { 0 };

    for (size_t i = 0; i < decisions->all.count; i++) {
        const struct decision *decision = &decisions->all.items[i];

        if (agrees(decision, best) != agrees(decision, current))
            rate_count(&wins, agrees(decision, best));
    }
    return rate_above_half_p(wins);
}

void decisions_fit(struct decisions *decisions, int64_t current_warn)
{
    const struct rate delegated = decisions_agreement(decisions, 0);

    if (delegated.total < LEAST_DECISIONS_TO_FIT || delegated.hits == 0 ||
        delegated.hits == delegated.total)
        return;
    const int64_t best = best_threshold(decisions);

    if (!is_known(best))
        return;
    const bool is_better = decisions_agreement(decisions, best).hits >
                           decisions_agreement(decisions, current_warn).hits;
    const int64_t always = lowest_always_delegated(decisions);

    decisions->best_warn = is_better ? best : current_warn;
    decisions->best_critical = is_known(always) ? larger(always, decisions->best_warn) : UNKNOWN;
    decisions->p = chance_of_lead(decisions, decisions->best_warn, current_warn);
}

static void add_operations(const struct study *study, json_t *list)
{
    struct dataset *table = study_add_table(study, list, "What the gate weighed, in tokens");

    for (size_t i = 0; i < study->decisions.operations.count; i++) {
        struct weighed_operation *operation = &study->decisions.operations.items[i];
        struct row *row = dataset_add_row(table);

        row_text(row, "operation", "Operation", operation->name);
        row_reword(row, text_or(operation->name, "not named"));
        row_count(row, "decisions", "Decisions", (int64_t)operation->tokens.count);
        row_count(row, "median", "Median", sample_quantile(&operation->tokens, 0.5));
        row_count(row, "p90", "90th percentile", sample_quantile(&operation->tokens, 0.9));
        row_count(row, "guess", "Table's guess", team_rule_cost(&study->team, operation->name));
    }
}

struct band {
    const char *name;
    int64_t from;
    struct rate delegated;
    struct rate overridden;
};

static void add_bands(const struct study *study, json_t *list)
{
    struct band bands[] = { { "Below warn", 0 },
                            { "From warn", study->team.levels.warn },
                            { "From critical", study->team.levels.critical } };
    struct dataset *table = study_add_table(study, list, "Overrides around the thresholds");

    for (size_t i = 0; i < study->decisions.all.count; i++) {
        const struct decision *decision = &study->decisions.all.items[i];
        size_t band = COUNT_OF(bands) - 1;

        while (band > 0 && decision->tokens < bands[band].from)
            band--;
        rate_count_known(&bands[band].delegated, decision->delegated);
        rate_count_known(&bands[band].overridden, decision->overridden);
    }
    for (const struct band *band = bands; band < bands + COUNT_OF(bands); band++) {
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "Cost", band->name);
        row_count(row, "from", "From", band->from);
        row_rate(row, NULL, NULL, "Delegated", band->delegated.hits, band->delegated.total);
        row_count(row, "decisions", NULL, band->overridden.total);
        row_rate(row, "overridden", NULL, "Overridden", band->overridden.hits,
                 band->overridden.total);
        row_share(row, "override_rate", NULL, rate_share(band->overridden));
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

void add_decisions(const struct study *study)
{
    if (study->decisions.all.count == 0)
        return;
    json_t *metrics = member_add_object(study->metrics, "decisions");

    member_set_integer(metrics, "count", (int64_t)study->decisions.all.count);
    member_set_integer(metrics, "best_warn", study->decisions.best_warn);
    member_set_integer(metrics, "best_critical", study->decisions.best_critical);
    add_operations(study, member_add_array(metrics, "operations"));
    add_bands(study, member_add_array(metrics, "bands"));
    section_add_paragraph(study->arena, study->section, describe_fit(study->arena, study));
}
