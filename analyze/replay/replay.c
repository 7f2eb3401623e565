/*
 * The cost model: one conversation, priced again request by request. Where cache use is not
 * recorded the cache is taken to hit, and output that is not recorded costs nothing in any policy.
 */
#include "analyze/replay/replay.h"

enum {
    RESTART_EXTRA = 10000 /* over the first context, after a compaction that was not recorded */
};

const struct policy policy_never = { UNKNOWN, UNKNOWN };

/* A replay in progress. */
struct player {
    const struct conversation *conversation;
    const struct policy *policy;
    const struct assumptions *assumed;
    struct outcome outcome;
    double context;
    double uncached; /* the part of it that the next request writes to the cache */
    bool is_cold;
    int64_t spent; /* in this stretch of reading */
    int64_t calls;
};

struct assumptions assumptions_usual(void)
{
    struct assumptions usual = {
        .weights = { .cache_read = 0.1, .cache_write = 1.25, .output = 5 },
        .answer = 2000,
        .prompt = 300,
        .start_up = 25000,
        .child_growth = 1,
        .edited_reread = 1,
        .other_reread = 0.1,
        .summary = 4000,
    };

    for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++)
        usual.call_costs[kind] = USUAL_CALL_COST;
    return usual;
}

static void pay_request(struct player *player)
{
    const struct weights *weights = &player->assumed->weights;
    const double written = player->is_cold ? player->context : player->uncached;

    player->outcome.parent_cost +=
        weights->cache_read * (player->context - written) + weights->cache_write * written;
    player->is_cold = false;
}

static void add_to_context(struct player *player, double tokens)
{
    player->context += tokens;
    player->uncached = tokens > 0 ? tokens : 0;
}

/* Facts cannot tell in advance which call is a large case, so the gate takes each for one. */
static bool gate_fires(const struct player *player, const struct step *step)
{
    struct delegation_case call = { 0, 0, llround(player->context), player->conversation->window };
    struct delegation_rule gate = *player->policy->gate;

    /* The thresholds are for what a stretch really adds up to, not for the table's guess. */
    gate.warn = gate.critical = UNKNOWN;
    for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
        if (step->calls[kind] > 0 && cost_key_for(kind) < COST_KEY_COUNT)
            call.cost = larger(call.cost, player->policy->gate_costs[cost_key_for(kind)].tokens);
    }
    return delegation_decide(&gate, call).urgency != URGENCY_OK;
}

static bool policy_fires(struct player *player, const struct step *step)
{
    const struct policy *policy = player->policy;
    struct delegation_rule rule = rule_that_never_fires;
    struct delegation_case call = { 0, player->spent, UNKNOWN };

    rule.warn = policy->tokens;
    for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
        call.cost += step->calls[kind] * player->assumed->call_costs[kind];
        player->calls += step->calls[kind];
    }
    player->spent += step->growth;
    return delegation_decide(&rule, call).urgency != URGENCY_OK ||
           (is_known(policy->calls) && player->calls >= policy->calls) ||
           (policy->gate && gate_fires(player, step));
}

/* A step that only reads is never the last, nor is one whose context shrinks. */
static bool stretch_goes_on(const struct step *step)
{
    return step->only_reads && step[1].only_reads && !step[1].compaction;
}

static void work_inline(struct player *player, const struct step *step)
{
    const struct step *first = player->conversation->steps.items;

    player->outcome.parent_cost += player->assumed->weights.output * (double)step->output;
    add_to_context(player, (double)step->growth);
    if (step->growth < 0)
        player->context = fmax(player->context, (double)smaller_known(first->request->context,
                                                                      step[1].request->context));
}

/* Hands the rest of the stretch to a subagent, and gives its last step. */
static const struct step *delegate(struct player *player, const struct step *step)
{
    const struct assumptions *assumed = player->assumed;
    const struct weights *weights = &assumed->weights;
    double context = assumed->start_up + assumed->prompt;
    double cost = weights->cache_write * context + weights->output * assumed->answer;
    double read = 0;
    double read_again = 0;

    for (;; step++) {
        const double growth = assumed->child_growth * (double)step->growth;

        cost += weights->output * (double)step->output + weights->cache_read * context +
                weights->cache_write * growth;
        context += growth;
        read += (double)step->growth;
        read_again += assumed->edited_reread * (double)step->edited_reads +
                      assumed->other_reread * (double)step->other_reads;
        if (!stretch_goes_on(step))
            break;
        player->is_cold = player->is_cold || step[1].is_cold;
    }
    player->outcome.delegations++;
    player->outcome.child_cost += cost;
    player->outcome.parent_cost += weights->output * assumed->prompt;
    add_to_context(player, assumed->prompt + assumed->answer);
    if (read > 0 && read_again > 0) {
        pay_request(player);
        add_to_context(player, fmin(read_again, read));
    }
    return step;
}

/* The context that is left by a compaction before this step; NAN if none is due. */
static double restart_before(const struct player *player, const struct step *next)
{
    const struct conversation *conversation = player->conversation;
    const int64_t last_recorded = (int64_t)conversation->restarts.count - 1;

    if (next->compaction && next->compaction->is_manual)
        return (double)next->request->context;
    if (player->policy->window > 0) {
        /* A recorded one still happens, unless the window has made room before it. */
        if (next->compaction && player->context >= (double)next[-1].request->context)
            return (double)next->request->context;
        return player->context >= (double)player->policy->window ? player->assumed->restart : NAN;
    }
    if (player->context < (double)conversation->compacts_at)
        return NAN;
    if (last_recorded < 0)
        return (double)(conversation->steps.items[0].request->context + RESTART_EXTRA);
    return (double)
        conversation->restarts.items[smaller_known(player->outcome.compactions, last_recorded)];
}

static void compact_if_due(struct player *player, const struct step *next)
{
    const struct weights *weights = &player->assumed->weights;
    const double restart = restart_before(player, next);

    if (isnan(restart))
        return;
    player->outcome.parent_cost +=
        weights->cache_read * player->context + weights->output * player->assumed->summary;
    player->context = restart;
    player->outcome.compactions += !(next->compaction && next->compaction->is_manual);
    player->is_cold = true;
}

struct outcome replay(const struct conversation *conversation, const struct policy *policy,
                      const struct assumptions *assumed)
{
    const struct step *step = conversation->steps.items;
    const struct step *end = step + conversation->steps.count;
    struct player player = { conversation, policy, assumed,
                             .context = (double)step->request->context };

    player.uncached = player.context - (double)known_or(step->request->tokens.cache_read, 0);
    for (; step < end; step++) {
        player.is_cold = player.is_cold || step->is_cold;
        if (player.context > player.outcome.peak)
            player.outcome.peak = player.context;
        pay_request(&player);
        if (step->only_reads && policy_fires(&player, step))
            step = delegate(&player, step);
        else
            work_inline(&player, step);
        if (!stretch_goes_on(step))
            player.spent = player.calls = 0;
        if (step + 1 < end)
            compact_if_due(&player, step + 1);
    }
    return player.outcome;
}
