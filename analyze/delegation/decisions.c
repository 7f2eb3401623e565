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
    int64_t lowest = UNKNOWN;

    for (size_t i = 0; i < decisions->all.count; i++) {
        const struct decision *decision = &decisions->all.items[i];

        if (decision->delegated == 0) {
            highest_kept = decision->tokens;
            lowest = UNKNOWN;
        } else if (decision->delegated == 1 && decision->tokens > highest_kept &&
                   !is_known(lowest)) {
            lowest = roundest_between(highest_kept, decision->tokens);
        }
    }
    return lowest;
}

/* The choices about which the two thresholds differ, and how many of them the first wins. */
static struct rate wins_over(const struct decisions *decisions, int64_t best, int64_t current)
{
    struct rate wins = { 0 };

    for (size_t i = 0; i < decisions->all.count; i++) {
        const struct decision *decision = &decisions->all.items[i];

        if (agrees(decision, best) != agrees(decision, current))
            rate_count(&wins, agrees(decision, best));
    }
    return wins;
}

static void fit(struct decisions *decisions, int64_t current_warn)
{
    const struct rate delegated = decisions_agreement(decisions, 0);
    const int64_t best = best_threshold(decisions);
    const int64_t always = lowest_always_delegated(decisions);

    if (delegated.total < LEAST_DECISIONS_TO_FIT || delegated.hits == 0 ||
        delegated.hits == delegated.total || !is_known(best))
        return;
    const struct rate wins = wins_over(decisions, best, current_warn);

    decisions->best_warn = 2 * wins.hits > wins.total ? best : current_warn;
    decisions->best_critical = is_known(always) ? larger(always, decisions->best_warn) : UNKNOWN;
    decisions->p = rate_above_half_p(wins);
}

int decisions_load(struct study *study, struct error *err)
{
    struct decisions *decisions = &study->decisions;
    struct query query = load_query(
        study->analysis, decision_columns,
        "delegation_decision WHERE project = :name AND tokens IS NOT NULL ORDER BY tokens, id");
    bool has_any = false;

    *decisions = (struct decisions){ .best_warn = UNKNOWN, .best_critical = UNKNOWN, .p = NAN };
    query_bind_text(&query, ":name", study->name);
    for (struct decision next = { 0 }; load_next(&query, decision_columns, study->arena, &next);) {
        has_any = true;
        if (analysis_covers(study->analysis, next.place.time_ms))
            *ARRAY_PUSH(study->scratch, &decisions->all) = next;
    }
    if (query_close(&query, err) < 0 ||
        team_rule_load(study->analysis, study->name, has_any, &study->team, err) < 0)
        return -1;
    fit(decisions, study->team.levels.warn);
    return 0;
}

static void add_operations(struct study *study, json_t *metrics)
{
    struct dataset *table =
        study_add_table(study, metrics, "operations", "What the gate weighed, the largest first");
    struct decisions *decisions = &study->decisions;
    struct strings names = { 0 };

    for (size_t i = decisions->all.count; i-- > 0;) {
        const char *name = text_or(decisions->all.items[i].operation, "");
        struct sample *costs = map_get(&decisions->costs, name);

        if (!costs) {
            costs = arena_alloc(study->scratch, sizeof *costs);
            map_put(study->scratch, &decisions->costs, name, costs);
            strings_add(study->scratch, &names, name);
        }
        sample_add(study->scratch, costs, decisions->all.items[i].tokens);
    }
    for (size_t i = 0; i < names.count; i++) {
        struct row *row = dataset_add_row(table);

        row_text(row, "operation", "Operation", *names.items[i] ? names.items[i] : NULL);
        row_sample(row, "decisions", "Decisions", map_get(&decisions->costs, names.items[i]));
        row_count(row, "guess", "Table's guess", team_rule_cost(&study->team, names.items[i]));
    }
}

struct band {
    const char *name;
    int64_t from;
    struct rate delegated;
    struct rate overridden;
};

static void add_bands(const struct study *study, json_t *metrics)
{
    struct band bands[] = { { "Below warn", 0 },
                            { "From warn", study->team.levels.warn },
                            { "From critical", study->team.levels.critical } };
    struct dataset *table =
        study_add_table(study, metrics, "bands", "Overrides around the thresholds");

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
    const char *best = "They are too few or too mixed to fit another threshold";

    if (now.total == 0)
        return "Whether these operations were delegated is not recorded.";
    if (is_known(decisions->best_warn))
        best =
            arena_printf(arena, "The best fit is %s", phrase_number(arena, decisions->best_warn));
    return arena_printf(arena, "Delegating from warn, %s, agrees with %s recorded choices. %s.",
                        phrase_count(arena, study->team.levels.warn, "token"),
                        phrase_of(arena, now.hits, now.total), best);
}

void add_decisions(struct study *study)
{
    if (study->decisions.all.count == 0)
        return;
    json_t *metrics = member_add_object(study->metrics, "decisions");

    member_set_integer(metrics, "count", (int64_t)study->decisions.all.count);
    member_set_integer(metrics, "best_warn", study->decisions.best_warn);
    member_set_integer(metrics, "best_critical", study->decisions.best_critical);
    add_operations(study, metrics);
    add_bands(study, metrics);
    study_say(study, describe_fit(study->arena, study));
}
