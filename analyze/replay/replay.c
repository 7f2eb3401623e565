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

static const struct step *step_at(const struct player *player, size_t index)
{
    return &player->conversation->steps.items[index];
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
static bool gate_fires(const struct player *player, const struct policy *policy,
                       const struct step *step)
{
    struct delegation_case call = { 0, 0, llround(player->context), player->conversation->window };
    struct delegation_rule gate = *policy->gate;

    /* The thresholds are for what a stretch really adds up to, not for the table's guess. */
    gate.warn = gate.critical = UNKNOWN;
    for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
        const enum cost_key key = step->calls[kind] > 0 ? cost_key_for(kind) : COST_KEY_COUNT;

        if (key < COST_KEY_COUNT)
            call.cost = larger(call.cost, policy->gate_costs[key].tokens);
    }
    return delegation_decide(&gate, call).urgency != URGENCY_OK;
}

static bool policy_fires(struct player *player, const struct policy *policy,
                         const struct step *step)
{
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
           (policy->gate && gate_fires(player, policy, step));
}

/* A step that only reads is never the last. */
static bool stretch_goes_on(const struct player *player, size_t index)
{
    return step_at(player, index)->only_reads && step_at(player, index + 1)->only_reads &&
           !step_at(player, index + 1)->compaction;
}

static void work_inline(struct player *player, size_t index)
{
    const struct step *step = step_at(player, index);

    player->outcome.parent_cost += player->assumed->weights.output * (double)step->output;
    add_to_context(player, (double)step->growth);
    if (step->growth < 0) {
        const int64_t least = smaller_known(step_at(player, 0)->request->context,
                                            step_at(player, index + 1)->request->context);

        player->context = fmax(player->context, (double)least);
    }
}

/* Hands the rest of the stretch to a subagent, and gives its last step. */
static size_t delegate(struct player *player, size_t index)
{
    const struct assumptions *assumed = player->assumed;
    const struct weights *weights = &assumed->weights;
    double context = assumed->start_up + assumed->prompt;
    double cost = weights->cache_write * context + weights->output * assumed->answer;
    double read = 0;
    double read_again = 0;

    for (;; index++) {
        const struct step *step = step_at(player, index);
        const double growth = assumed->child_growth * (double)step->growth;

        cost += weights->output * (double)step->output + weights->cache_read * context +
                weights->cache_write * growth;
        context += growth;
        read += (double)step->growth;
        read_again += assumed->edited_reread * (double)step->edited_reads +
                      assumed->other_reread * (double)step->other_reads;
        if (!stretch_goes_on(player, index))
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
    return index;
}

static int64_t context_after_compaction(const struct player *player)
{
    const size_t recorded = player->conversation->restarts.count;
    const size_t number = (size_t)player->outcome.compactions;

    if (recorded == 0)
        return step_at(player, 0)->request->context + RESTART_EXTRA;
    return player->conversation->restarts.items[number < recorded ? number : recorded - 1];
}

/* The context that is left by a compaction before this step; NAN if none is due. */
static double restart_before(const struct player *player, const struct policy *policy,
                             const struct step *next)
{
    if (next->compaction && next->compaction->is_manual)
        return (double)next->request->context;
    if (policy->window == 0) {
        const bool is_full = player->context >= (double)player->conversation->compacts_at;

        return is_full ? (double)context_after_compaction(player) : NAN;
    }
    /* A recorded one still happens, unless the window has made room before it. */
    if (next->compaction && player->context >= (double)next[-1].request->context)
        return (double)next->request->context;
    return player->context >= (double)policy->window ? player->assumed->restart : NAN;
}

static void compact_if_due(struct player *player, const struct policy *policy,
                           const struct step *next)
{
    const struct weights *weights = &player->assumed->weights;
    const double restart = restart_before(player, policy, next);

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
    const struct step *first = &conversation->steps.items[0];
    struct player player = { conversation, assumed, .context = (double)first->request->context };

    player.uncached =
        (double)(first->request->context - known_or(first->request->tokens.cache_read, 0));
    for (size_t i = 0; i < conversation->steps.count; i++) {
        const struct step *step = step_at(&player, i);

        player.is_cold = player.is_cold || step->is_cold;
        if (player.context > player.outcome.peak)
            player.outcome.peak = player.context;
        pay_request(&player);
        if (step->only_reads && policy_fires(&player, policy, step))
            i = delegate(&player, i);
        else
            work_inline(&player, i);
        if (!stretch_goes_on(&player, i))
            player.spent = player.calls = 0;
        if (i + 1 < conversation->steps.count)
            compact_if_due(&player, policy, step_at(&player, i + 1));
    }
    return player.outcome;
}
