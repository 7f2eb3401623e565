#include "analyze/delegation/decisions.h"

#include <math.h>

#include "base/text.h"

struct sample *decisions_costs(const struct decisions *decisions, const char *operation)
{
    for (size_t i = 0; i < decisions->operations.count; i++) {
        if (text_equal(decisions->operations.items[i].name, operation))
            return &decisions->operations.items[i].tokens;
    }
    return NULL;
}

static void add_cost(struct arena *arena, struct decisions *decisions, const char *name,
                     int64_t tokens)
{
    struct sample *costs = decisions_costs(decisions, name);

    if (!costs) {
        struct weighed_operation *operation = ARRAY_PUSH(arena, &decisions->operations);

        operation->name = arena_strdup(arena, name);
        costs = &operation->tokens;
    }
    sample_add(arena, costs, tokens);
}

static int most_frequent_first(const void *a, const void *b)
{
    const struct weighed_operation *left = a;
    const struct weighed_operation *right = b;
    const int order = compare_integers((int64_t)right->tokens.count, (int64_t)left->tokens.count);

    return order ? order : text_compare(left->name, right->name);
}

int decisions_load(const struct analysis *analysis, const char *project,
                   struct decisions *decisions, struct error *err)
{
    struct query query = query_open(
        analysis->db,
        "SELECT " PLACE_COLUMNS("d") ", tokens, delegated, user_override, operation "
                                     "FROM delegation_decision AS d WHERE project = :project "
                                     "AND tokens IS NOT NULL ORDER BY tokens, id");

    *decisions = (struct decisions){ .best_warn = UNKNOWN, .best_critical = UNKNOWN, .p = NAN };
    query_bind_text(&query, ":project", project);
    while (query_next(&query)) {
        struct decision decision = { place_take(&query, analysis->arena) };

        decision.tokens = query_take_integer(&query);
        decision.delegated = query_take_integer(&query);
        decision.overridden = query_take_integer(&query);
        if (!analysis_covers(analysis, decision.place.time_ms))
            continue;
        *ARRAY_PUSH(analysis->arena, &decisions->items) = decision;
        add_cost(analysis->arena, decisions, query_peek_text(&query), decision.tokens);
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

    for (size_t i = 0; i < decisions->items.count; i++) {
        agreement.hits += agrees(&decisions->items.items[i], threshold);
        agreement.total += is_known(decisions->items.items[i].delegated);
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

    for (size_t i = 0; i < decisions->items.count; i++) {
        const struct decision *decision = &decisions->items.items[i];
        const int64_t below = i > 0 ? decisions->items.items[i - 1].tokens : 0;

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

    for (size_t i = 0; i < decisions->items.count; i++) {
        if (decisions->items.items[i].delegated == 0)
            highest_kept = decisions->items.items[i].tokens;
    }
    for (size_t i = 0; i < decisions->items.count; i++) {
        const struct decision *decision = &decisions->items.items[i];

        if (decision->delegated == 1 && decision->tokens > highest_kept)
            return roundest_between(highest_kept, decision->tokens);
    }
    return UNKNOWN;
}

/* The sign test, on the choices about which the two thresholds differ. */
static double chance_of_lead(const struct decisions *decisions, int64_t best, int64_t current)
{
    struct rate wins = { 0 };

    for (size_t i = 0; i < decisions->items.count; i++) {
        const struct decision *decision = &decisions->items.items[i];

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
