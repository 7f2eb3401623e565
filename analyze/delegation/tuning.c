#include "analyze/delegation/tuning.h"

#include <math.h>

#include "analyze/stats/stats.h"

enum {
    RESAMPLES = 1000,
    RESAMPLES_IN_A_TAIL = 25
};

/* From the highest down, so that a tie goes to the policy that delegates least. */
static const int64_t token_candidates[TOKEN_CANDIDATES] = { 50000, 30000, 20000, 15000, 10000,
                                                            8000,  6000,  4000,  2000 };
static const int64_t call_candidates[CALL_CANDIDATES] = { 16, 12, 8, 6, 4, 3, 2 };

static void add_outcome(struct outcome *sum, struct outcome part)
{
    sum->parent_cost += part.parent_cost;
    sum->child_cost += part.child_cost;
    sum->peak += part.peak;
    sum->delegations += part.delegations;
    sum->compactions += part.compactions;
}

static const struct trial *try_policy(const struct tuning *tuning, struct policy policy)
{
    const struct conversations *all = &tuning->project->conversations;
    struct trial *trial = arena_alloc(tuning->arena, sizeof *trial);

    trial->policy = policy;
    trial->outcomes = arena_array(tuning->arena, all->count, sizeof *trial->outcomes);
    for (size_t i = 0; i < all->count; i++) {
        trial->outcomes[i] = replay(all->items[i], &policy, &tuning->assumed);
        add_outcome(i < tuning->choosing ? &trial->choosing : &trial->scoring, trial->outcomes[i]);
    }
    return trial;
}

const struct trial *tuning_try_rule(const struct tuning *tuning, const struct team_rule *team,
                                    enum child_model model)
{
    if (!team->has_thresholds)
        return tuning->never;
    struct policy policy = { team->levels.critical, UNKNOWN };

    if (model == CHEAP_MODEL)
        policy.tokens = smaller_known(team->levels.warn, team->levels.critical);
    if (team->has_gate && !team->thresholds_only) {
        struct delegation_rule *gate = arena_alloc(tuning->arena, sizeof *gate);
        int64_t *costs = arena_array(tuning->arena, COST_KEY_COUNT, sizeof *costs);

        /* The thresholds are for what a stretch really adds up to, not for the table's guess. */
        *gate = team->levels;
        gate->warn = gate->critical = UNKNOWN;
        for (enum cost_key key = 0; key < COST_KEY_COUNT; key++)
            costs[key] = team->costs.items[key].tokens;
        policy.gate = gate;
        policy.gate_costs = costs;
    }
    return try_policy(tuning, policy);
}

/* A bootstrap over the scoring conversations, the same ones for both policies. */
struct change_in_cost tuning_compare(const struct tuning *tuning, const struct trial *trial,
                                     const struct trial *against, enum child_model model)
{
    const double price = tuning->for_model[model].child_price;
    struct generator generator = { 0 };
    double changes[RESAMPLES];

    for (size_t i = 0; i < RESAMPLES; i++) {
        double cost = 0;
        double other_cost = 0;

        for (size_t j = 0; j < tuning->scoring; j++) {
            const size_t pick =
                tuning->choosing + generator_below(&generator, (uint32_t)tuning->scoring);

            cost += outcome_cost(&trial->outcomes[pick], price);
            other_cost += outcome_cost(&against->outcomes[pick], price);
        }
        changes[i] = cost / other_cost - 1;
    }
    sort_items(changes, RESAMPLES, sizeof *changes, smallest_real_first);
    return (struct change_in_cost){
        outcome_cost(&trial->scoring, price) / outcome_cost(&against->scoring, price) - 1,
        { changes[RESAMPLES_IN_A_TAIL], changes[RESAMPLES - 1 - RESAMPLES_IN_A_TAIL] }
    };
}

/* The resamples are too few for so far a tail, so it is a normal one, fitted to their upper end. */
double change_saving_p(struct change_in_cost change)
{
    const double error = (change.interval.high - change.estimate) / Z_95;

    if (error <= 0)
        return change.estimate < 0 ? 0 : 1;
    return fmin(CHILD_MODEL_COUNT * erfc(-change.estimate / error / sqrt(2)) / 2, 1);
}

static struct choice choose(const struct tuning *tuning, const struct trial *const *candidates,
                            size_t count, enum child_model model)
{
    const struct trial *current = tuning->for_model[model].current;
    const double price = tuning->for_model[model].child_price;
    struct choice choice = { tuning->never, .verdict = VERDICT_KEEP };

    for (size_t i = 0; i < count; i++) {
        if (outcome_cost(&candidates[i]->choosing, price) <
            outcome_cost(&choice.trial->choosing, price))
            choice.trial = candidates[i];
    }
    choice.change = tuning_compare(tuning, choice.trial, current, model);
    if (tuning->scoring < LEAST_CONVERSATIONS_TO_SCORE)
        choice.verdict = VERDICT_TOO_LITTLE_DATA;
    else if (choice.change.interval.high < 0 &&
             choice.trial->scoring.compactions <= current->scoring.compactions)
        choice.verdict = VERDICT_CHANGE;
    return choice;
}

static double recorded_cost(const struct step *step, const struct weights *weights)
{
    const struct token_counts *tokens = &step->request->tokens;
    const int64_t read = known_or(tokens->cache_read, 0);
    const int64_t written = known_or(tokens->cache_creation, 0);

    return (double)known_or(tokens->input, 0) + weights->cache_read * (double)read +
           weights->cache_write * (double)written +
           weights->output * (double)known_or(tokens->output, 0);
}

static struct fidelity measure_fidelity(const struct tuning *tuning)
{
    struct outcome replayed = tuning->never->choosing;
    struct fidelity fidelity = { 0 };
    double recorded = 0;

    for (size_t i = 0; i < tuning->project->conversations.count; i++) {
        const struct conversation *conversation = tuning->project->conversations.items[i];

        fidelity.recorded_compactions += (int64_t)conversation->restarts.count;
        fidelity.exact_peaks += llround(tuning->never->outcomes[i].peak) == conversation->peak;
        for (size_t j = 0; j < conversation->steps.count; j++)
            recorded += recorded_cost(conversation->steps.items[j], &tuning->assumed.weights);
    }
    add_outcome(&replayed, tuning->never->scoring);
    fidelity.replayed_compactions = replayed.compactions;
    fidelity.cost_error = replayed.parent_cost / recorded - 1;
    return fidelity;
}

struct tuning *tune(struct history *history, const struct project *project,
                    const struct team_rule *team, const char *cheap_model)
{
    struct tuning *tuning = arena_alloc(&history->arena, sizeof *tuning);
    const size_t choosing = project->conversations.count * 3 / 5;

    *tuning = (struct tuning){ &history->arena, project, choosing,
                               project->conversations.count - choosing,
                               pricing_of(history, project, cheap_model) };
    tuning->assumed = assumptions_learn(project, choosing, tuning->pricing.weights);
    tuning->never = try_policy(tuning, policy_never);
    tuning->fidelity = measure_fidelity(tuning);
    for (size_t i = 0; i < TOKEN_CANDIDATES; i++)
        tuning->by_tokens[i] = try_policy(tuning, (struct policy){ token_candidates[i], UNKNOWN });
    for (size_t i = 0; i < CALL_CANDIDATES; i++)
        tuning->by_calls[i] = try_policy(tuning, (struct policy){ UNKNOWN, call_candidates[i] });
    for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
        struct recommendation *advice = &tuning->for_model[model];

        advice->child_price = model == CHEAP_MODEL ? tuning->pricing.cheap_price : 1;
        advice->current = tuning_try_rule(tuning, team, model);
        advice->by_tokens = choose(tuning, tuning->by_tokens, TOKEN_CANDIDATES, model);
        advice->by_calls = choose(tuning, tuning->by_calls, CALL_CANDIDATES, model);
    }
    return tuning;
}

double tuning_vary(const struct tuning *tuning, enum child_model model,
                   const struct variation *variation)
{
    const struct recommendation *advice = &tuning->for_model[model];
    const struct conversations *all = &tuning->project->conversations;
    const struct assumptions varied = assumptions_vary(&tuning->assumed, variation);
    struct outcome chosen = { 0 };
    struct outcome current = { 0 };

    for (size_t i = tuning->choosing; i < all->count; i++) {
        add_outcome(&chosen, replay(all->items[i], &advice->by_tokens.trial->policy, &varied));
        add_outcome(&current, replay(all->items[i], &advice->current->policy, &varied));
    }
    const double price = advice->child_price;

    return outcome_cost(&chosen, price) / outcome_cost(&current, price) - 1;
}
