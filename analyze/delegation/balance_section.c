/* Real delegations in the report: by type of subagent, and those that lost the most. */
#include <math.h>

#include "analyze/delegation/balance.h"
#include "analyze/delegation/study.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_LOSSES_SHOWN = 10,
    MOST_IN_METRICS = 100,
    MOST_CITED = 5
};

/* Less than this is not worth anyone's time. */
static const double least_loss_usd = 1;

struct type_total {
    const char *name;
    int64_t delegations;
    struct rate losing; /* of those with a price */
    int64_t child_tokens;
    int64_t kept_out;
    double paid_usd;
    double saved_usd;
};

struct type_totals {
    struct type_total *items;
    size_t count;
    size_t capacity;
};

static int largest_loss_first(const void *a, const void *b)
{
    const struct balance *left = a;
    const struct balance *right = b;
    const double left_loss = isnan(balance_loss(left)) ? -INFINITY : balance_loss(left);
    const double right_loss = isnan(balance_loss(right)) ? -INFINITY : balance_loss(right);
    const int order = compare_reals(right_loss, left_loss);

    return order ? order : compare_integers(left->call->line, right->call->line);
}

static int most_used_first(const void *a, const void *b)
{
    const struct type_total *left = a;
    const struct type_total *right = b;
    const int order = compare_integers(right->delegations, left->delegations);

    return order ? order : text_compare(left->name, right->name);
}

static const char *type_of(const struct balance *balance)
{
    return text_or(balance->agent_type, "not recorded");
}

static void add_to_totals(struct arena *arena, struct type_totals *totals,
                          const struct balance *balance)
{
    size_t at = 0;

    while (at < totals->count && !text_equal(totals->items[at].name, type_of(balance)))
        at++;
    if (at == totals->count)
        ARRAY_PUSH(arena, totals)->name = type_of(balance);
    struct type_total *total = &totals->items[at];

    total->delegations++;
    total->child_tokens += balance->child_tokens;
    total->kept_out += balance->kept_out;
    if (!isnan(balance_loss(balance))) {
        rate_count(&total->losing, balance_loss(balance) > 0);
        total->paid_usd += balance->paid_usd;
        total->saved_usd += balance->saved_usd;
    }
}

static const char *kept_phrase(struct arena *arena, int64_t tokens)
{
    return tokens > 0 ? phrase_magnitude(arena, tokens) : "nothing";
}

static void add_type(struct arena *arena, struct table *table, json_t *entry,
                     const struct type_total *total)
{
    const bool is_priced = total->losing.total > 0;

    table_add(arena, table, total->name);
    table_add(arena, table, phrase_number(arena, total->delegations));
    table_add(arena, table, phrase_magnitude(arena, total->child_tokens));
    table_add(arena, table, kept_phrase(arena, total->kept_out));
    table_add(arena, table, is_priced ? phrase_dollars(arena, total->paid_usd) : NULL);
    table_add(arena, table, is_priced ? phrase_dollars(arena, total->saved_usd) : NULL);
    table_add(arena, table,
              is_priced ? phrase_of(arena, total->losing.hits, total->losing.total) : NULL);
    member_set_text(entry, "agent_type", total->name);
    member_set_integer(entry, "delegations", total->delegations);
    member_set_integer(entry, "child_tokens", total->child_tokens);
    member_set_integer(entry, "kept_out_tokens", total->kept_out);
    member_set_real(entry, "paid_usd", is_priced ? total->paid_usd : NAN);
    member_set_real(entry, "saved_usd", is_priced ? total->saved_usd : NAN);
    member_set_integer(entry, "losing", is_priced ? total->losing.hits : UNKNOWN);
}

static void report_losing_type(const struct study *study, const struct type_total *total,
                               const struct balances *balances)
{
    struct arena *arena = study->analysis->arena;
    struct finding *finding = study_add_finding(study, "delegation-does-not-pay", total->name);

    finding->weight = total->paid_usd - total->saved_usd;
    finding->title = study_title(
        study,
        arena_printf(arena, "Subagents of the type “%s” cost more than they save", total->name));
    finding->summary = arena_printf(
        arena, "That holds for %s of them. Together they kept %s out of their parents.",
        phrase_of(arena, total->losing.hits, total->losing.total),
        phrase_count(arena, larger(total->kept_out, 0), "token"));
    finding->cost = arena_printf(
        arena, "They cost %s, where the same work in the parent is estimated at %s.",
        phrase_dollars(arena, total->paid_usd), phrase_dollars(arena, total->saved_usd));
    finding->cause =
        "Each one pays to load its own start-up context, and reads too little to earn that back.";
    finding->fix = "Run them on a cheaper model, or hand each more work. If they are there for a "
                   "fresh view or to work in parallel, this is the price of that.";
    finding->p = rate_above_half_p(total->losing);
    member_set_real(finding->data, "p", finding->p);
    for (size_t i = 0; i < balances->count && finding->evidence.count < MOST_CITED; i++) {
        const struct balance *balance = &balances->items[i];

        if (text_equal(type_of(balance), total->name) && balance_loss(balance) > 0)
            finding_add_evidence(
                arena, finding, balance->call->file, balance->call->line,
                arena_printf(arena, "lost %s", phrase_dollars(arena, balance_loss(balance))));
    }
}

static void add_types(const struct study *study, const struct type_totals *totals,
                      const struct balances *balances)
{
    struct arena *arena = study->analysis->arena;
    struct table *table = section_add_table(
        arena, study->section, study_title(study, "Real delegations, by type of subagent"),
        "Type|>Delegations|>Tokens spent|>Kept out of the parent|>Cost|>Estimate for the "
        "parent|>Cost more");
    json_t *list = member_add_array(study->metrics, "subagent_types");

    for (size_t i = 0; i < totals->count; i++) {
        const struct type_total *total = &totals->items[i];

        add_type(arena, table, array_add_object(list), total);
        if (total->paid_usd - total->saved_usd >= least_loss_usd &&
            rate_above_half_p(total->losing) < FINDING_ALPHA)
            report_losing_type(study, total, balances);
    }
}

static void add_largest_losses(const struct study *study, const struct balances *balances)
{
    struct arena *arena = study->analysis->arena;
    struct table *table = section_add_table(
        arena, study->section, study_title(study, "Delegations that lost the most"),
        "Subagent|Type|>Kept out of the parent|>Cost|>Estimate for the parent");
    json_t *list = member_add_array(study->metrics, "delegations");

    for (size_t i = 0; i < balances->count && json_array_size(list) < MOST_IN_METRICS; i++) {
        const struct balance *balance = &balances->items[i];
        const struct conversation *child = balance->child;

        if (!child)
            continue;
        json_t *entry = array_add_object(list);

        member_set_text(entry, "thread", child->thread->place.id);
        member_set_text(entry, "agent_type", balance->agent_type);
        member_set_integer(entry, "child_tokens", balance->child_tokens);
        member_set_integer(entry, "kept_out_tokens", balance->kept_out);
        member_set_real(entry, "paid_usd", balance->paid_usd);
        member_set_real(entry, "saved_usd", balance->saved_usd);
        if (i < MOST_LOSSES_SHOWN && balance_loss(balance) > 0) {
            table_add(arena, table, child->thread->place.id);
            table_add(arena, table, balance->agent_type);
            table_add(arena, table, kept_phrase(arena, balance->kept_out));
            table_add(arena, table, phrase_dollars(arena, balance->paid_usd));
            table_add(arena, table, phrase_dollars(arena, balance->saved_usd));
        }
    }
}

void add_balances(struct study *study)
{
    struct arena *arena = study->analysis->arena;
    const struct balances balances = balances_of(study->history, study->project);
    struct type_totals totals = { 0 };
    int64_t unrecorded = 0;

    ARRAY_SORT(&balances, largest_loss_first);
    for (size_t i = 0; i < balances.count; i++) {
        const struct balance *balance = &balances.items[i];

        if (balance->child)
            add_to_totals(arena, &totals, balance);
        else
            unrecorded++;
        if (balance->taken_in > 0)
            targets_observe(study->analysis, TARGET_CONTEXT_SAVED,
                            100 * larger(balance->kept_out, 0) / balance->taken_in);
    }
    ARRAY_SORT(&totals, most_used_first);
    add_types(study, &totals, &balances);
    add_largest_losses(study, &balances);
    if (unrecorded > 0)
        section_add_paragraph(
            arena, study->section,
            study_title(study,
                        arena_printf(arena,
                                     "No balance can be drawn for %s delegations, as their "
                                     "subagents' requests are not recorded.",
                                     phrase_of(arena, unrecorded, (int64_t)balances.count))));
}
