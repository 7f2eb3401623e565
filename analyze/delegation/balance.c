#include "analyze/delegation/balance.h"

#include <math.h>

/* The delegating request, and what followed it in the parent. */
struct scene {
    const struct step *step;
    const struct price *price;
    int64_t carrying_requests; /* those after it, up to the next compaction */
};

struct ledger {
    struct history *history;
    struct map children; /* the ids of those that have a balance */
    struct balances balances;
};

static double usd_of(const struct price *price, double written, double read, double output)
{
    const double per_write = price_or_input(price, price->cache_write_5m);
    const double per_read = price_or_input(price, price->cache_read);

    return (per_write * written + per_read * read + price->output * output) / 1e6;
}

/* NAN unless every token has a price: a part of the cost would make the child look cheap. */
static double usd_of_request(const struct request *request)
{
    const struct charge charge = price_charge(request_price(request), &request->tokens);

    return charge.unpriced_tokens > 0 ? NAN : charge.usd;
}

/* The next request writes the tokens to the cache, and each later one reads them. */
static double usd_to_carry(const struct scene *scene, double held, double added)
{
    const double later = (double)larger(scene->carrying_requests - 1, 0);

    return usd_of(scene->price, added, held + (held + added) * later, 0);
}

/* Its first request stands for the parent's delegating one, and its last for the parent's next. */
static double usd_inline(const struct scene *scene, const struct conversation *child)
{
    const double context = (double)scene->step->request->context;
    double held = 0;
    double usd = 0;

    for (size_t i = 0; i + 1 < child->steps.count; i++) {
        const struct step *step = child->steps.items[i];
        const double added = (double)larger(step->growth, 0);

        usd += usd_of(scene->price, 0, 0, (double)step_output(step));
        if (i + 2 < child->steps.count)
            usd += usd_of(scene->price, added, context + held, 0);
        else
            usd += usd_to_carry(scene, held, added);
        held += added;
    }
    return usd;
}

/* The result of a call in the background only says that it has started. */
static int64_t answer_tokens(const struct operation *call, const struct conversation *child)
{
    const int64_t last_output = step_output(child->steps.items[child->steps.count - 1]);

    return call->handover->is_background ? last_output : known_or(call->tokens, last_output);
}

static void settle(struct balance *balance, const struct scene *scene)
{
    const struct conversation *child = balance->child;
    const int64_t prompt = larger(balance->call->handover->prompt_tokens, 0);
    const int64_t exchanged = prompt + answer_tokens(balance->call, child);

    balance->agent_type = child->thread->agent_type;
    balance->child_tokens = 0;
    balance->paid_usd = usd_of(scene->price, 0, 0, (double)prompt);
    balance->paid_usd += usd_to_carry(scene, 0, (double)exchanged);
    for (size_t i = 0; i < child->steps.count; i++) {
        const struct step *step = child->steps.items[i];

        balance->child_tokens += step->request->context + step_output(step);
        balance->taken_in += larger(step->growth, 0);
        balance->paid_usd += usd_of_request(step->request);
    }
    balance->kept_out = balance->taken_in - exchanged;
    balance->saved_usd = usd_inline(scene, child);
}

static struct scene scene_at(const struct conversation *parent, size_t index)
{
    const struct step *step = parent->steps.items[index];
    size_t end = index + 1;

    while (end < parent->steps.count && !parent->steps.items[end]->compaction)
        end++;
    return (struct scene){ step, request_price(step->request), (int64_t)(end - index - 1) };
}

static void add_balance(struct ledger *ledger, const struct conversation *parent, size_t index,
                        const struct operation *call)
{
    struct arena *arena = &ledger->history->arena;
    const struct conversation *child = history_child(ledger->history, call->handover);

    /* A subagent that is resumed is still one thread, whose requests were paid for once. */
    if (child && !map_add(arena, &ledger->children, child->thread->place.id))
        return;
    struct balance *balance = ARRAY_PUSH(arena, &ledger->balances);
    const struct scene scene = scene_at(parent, index);

    *balance = (struct balance){ call, child, NULL, UNKNOWN, UNKNOWN, 0, NAN, NAN };
    if (child)
        settle(balance, &scene);
}

static void add_balances_of(struct ledger *ledger, const struct conversation *parent)
{
    for (size_t i = 0; i < parent->steps.count; i++) {
        const struct request *request = parent->steps.items[i]->request;

        for (const struct operation *call = request->calls; call; call = call->next) {
            if (call->handover)
                add_balance(ledger, parent, i, call);
        }
    }
}

struct balances balances_of(struct history *history, const struct project *project)
{
    struct ledger ledger = { history };

    for (size_t i = 0; i < project->conversations.count; i++)
        add_balances_of(&ledger, project->conversations.items[i]);
    return ledger.balances;
}

double balance_loss(const struct balance *balance)
{
    return balance->paid_usd - balance->saved_usd;
}
