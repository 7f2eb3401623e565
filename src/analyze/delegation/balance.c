#include "analyze/delegation/balance.h"

#include <math.h>

/* The delegating request, and what followed it in the parent. */
struct scene {
    const struct step *step;
    const struct price *price;
    int64_t carrying_requests; /* those after it, up to the next compaction */
};

/* Where the cache has no price of its own, its tokens cost what any input does. */
static double usd_of(const struct price *price, int64_t written, int64_t read, int64_t output)
{
    const double per_write = isnan(price->cache_write_5m) ? price->input : price->cache_write_5m;
    const double per_read = isnan(price->cache_read) ? price->input : price->cache_read;

    return (per_write * (double)written + per_read * (double)read +
            price->output * (double)output) /
           1e6;
}

static const struct price *price_of(const struct request *request)
{
    return model_price_at(request->model, request->time_ms, request->context);
}

static int64_t output_of(const struct step *step)
{
    return known_or(step->request->tokens.output, 0);
}

/* The next request writes the tokens to the cache, and each later one reads them. */
static double usd_to_carry(const struct scene *scene, int64_t held, int64_t added)
{
    const int64_t later = larger(scene->carrying_requests - 1, 0);

    return usd_of(scene->price, added, held + (held + added) * later, 0);
}

/* Its first request stands for the parent's delegating one, and its last for the parent's next. */
static double usd_inline(const struct scene *scene, const struct conversation *child)
{
    int64_t held = 0;
    double usd = 0;

    for (size_t i = 0; i + 1 < child->steps.count; i++) {
        const struct step *step = child->steps.items[i];
        const int64_t added = larger(step->growth, 0);

        usd += usd_of(scene->price, 0, 0, output_of(step));
        if (i + 2 < child->steps.count)
            usd += usd_of(scene->price, added, scene->step->request->context + held, 0);
        else
            usd += usd_to_carry(scene, held, added);
        held += added;
    }
    return usd;
}

static void settle(struct balance *balance, const struct scene *scene)
{
    const struct operation *call = balance->call;
    const struct conversation *child = balance->child;
    const struct step *last = child->steps.items[child->steps.count - 1];
    const int64_t prompt = larger(call->handover->prompt_tokens, 0);
    const int64_t answer =
        call->handover->is_background ? output_of(last) : known_or(call->tokens, output_of(last));

    balance->agent_type = child->thread->agent_type;
    balance->child_tokens = 0;
    balance->kept_out = -prompt - answer;
    balance->paid_usd =
        usd_of(scene->price, 0, 0, prompt) + usd_to_carry(scene, 0, prompt + answer);
    for (size_t i = 0; i < child->steps.count; i++) {
        const struct step *step = child->steps.items[i];
        const struct price *price = price_of(step->request);

        balance->child_tokens += step->request->context + output_of(step);
        balance->kept_out += larger(step->growth, 0);
        balance->paid_usd += price_charge(price, &step->request->tokens).usd;
    }
    balance->saved_usd = usd_inline(scene, child);
}

static struct scene scene_at(const struct conversation *parent, size_t index)
{
    const struct step *step = parent->steps.items[index];
    size_t end = index + 1;

    while (end < parent->steps.count && !parent->steps.items[end]->compaction)
        end++;
    return (struct scene){ step, price_of(step->request), (int64_t)(end - index - 1) };
}

static void add_balances_of_step(struct history *history, struct balances *balances,
                                 const struct conversation *parent, size_t index)
{
    const struct request *request = parent->steps.items[index]->request;

    for (const struct operation *call = request->calls; call; call = call->next) {
        if (!call->handover)
            continue;
        struct balance *balance = ARRAY_PUSH(&history->arena, balances);
        const struct conversation *child = history_child(history, call->handover);
        const struct scene scene = scene_at(parent, index);

        *balance = (struct balance){ call, child, NULL, UNKNOWN, UNKNOWN, NAN, NAN };
        if (child)
            settle(balance, &scene);
    }
}

struct balances balances_of(struct history *history, const struct project *project)
{
    struct balances balances = { 0 };

    for (size_t i = 0; i < project->conversations.count; i++) {
        const struct conversation *parent = project->conversations.items[i];

        for (size_t j = 0; j < parent->steps.count; j++)
            add_balances_of_step(history, &balances, parent, j);
    }
    return balances;
}

double balance_loss(const struct balance *balance)
{
    return balance->paid_usd - balance->saved_usd;
}
