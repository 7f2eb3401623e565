#include "analyze/delegation/assumptions.h"

#include <math.h>

#include "analyze/stats/stats.h"
#include "base/text.h"

#define ASSUMED(member) offsetof(struct assumptions, member)

enum {
    LEAST_DELEGATIONS_TO_TRUST = 5
};

static const double assumed_cheap_price = 0.2;

const struct variation variations[] = {
    { "Answers are half as long", ASSUMED(answer), 0.5 },
    { "Answers are twice as long", ASSUMED(answer), 2 },
    { "Answers are four times as long", ASSUMED(answer), 4 },
    { "Half of the edited files are read again", ASSUMED(edited_reread), 0.5 },
    { "No other files are read again", ASSUMED(other_reread), 0 },
    { "Half of the other files are read again", ASSUMED(other_reread), 5 },
    { "A subagent starts with half the context", ASSUMED(start_up), 0.5 },
    { "A subagent starts with twice the context", ASSUMED(start_up), 2 },
    { "A subagent reads half as much again", ASSUMED(child_growth), 1.5 },
    { "Cache reads cost half", ASSUMED(weights.cache_read), 0.5 },
    { "Cache writes cost 60% more, as for an hour", ASSUMED(weights.cache_write), 1.6 },
};

const size_t variation_count = COUNT_OF(variations);

struct assumptions assumptions_vary(const struct assumptions *assumed,
                                    const struct variation *variation)
{
    struct assumptions varied = *assumed;

    *(double *)((char *)&varied + variation->member) *= variation->factor;
    return varied;
}

struct model_use {
    const struct model_prices *model;
    int64_t requests;
};

struct model_uses {
    struct model_use *items;
    size_t count;
    size_t capacity;
};

static struct model_use *use_of(struct arena *arena, struct model_uses *uses,
                                const struct model_prices *model)
{
    for (size_t i = 0; i < uses->count; i++) {
        if (text_equal(uses->items[i].model->name, model->name))
            return &uses->items[i];
    }
    struct model_use *use = ARRAY_PUSH(arena, uses);

    use->model = model;
    return use;
}

static const struct model_prices *most_used_model(struct history *history,
                                                  const struct project *project)
{
    struct model_uses uses = { 0 };
    struct model_use most = { price_book_find(&history->prices, NULL), 0 };

    for (size_t i = 0; i < project->conversations.count; i++) {
        const struct conversation *conversation = project->conversations.items[i];

        for (size_t j = 0; j < conversation->steps.count; j++) {
            struct model_use *use =
                use_of(&history->arena, &uses, conversation->steps.items[j]->request->model);

            use->requests++;
            if (use->requests > most.requests)
                most = *use;
        }
    }
    return most.model;
}

static double weight_of(double amount, const struct price *price)
{
    return price_or_input(price, amount) / price->input;
}

static const char *usual_cheap_model(const char *model)
{
    if (text_starts_with(model, "claude"))
        return "claude-haiku-4-5";
    return text_starts_with(model, "gpt") ? "gpt-5.4-mini" : NULL;
}

struct pricing pricing_of(struct history *history, const struct project *project,
                          const char *cheap_model)
{
    const struct model_prices *model = most_used_model(history, project);
    const struct price *price = model_price_at(model, UNKNOWN, UNKNOWN);
    struct pricing pricing = { NULL, assumptions_usual().weights, NAN, NULL, assumed_cheap_price };

    if (isnan(price->input) || price->input == 0 || isnan(price->output))
        return pricing;
    const struct model_prices *cheap =
        price_book_find(&history->prices, text_or(cheap_model, usual_cheap_model(model->name)));
    const double cheap_input = model_price_at(cheap, UNKNOWN, UNKNOWN)->input;

    pricing.model = model->name;
    pricing.usd_per_token = price->input / 1e6;
    pricing.weights =
        (struct weights){ weight_of(price->cache_read, price),
                          weight_of(price->cache_write_5m, price), price->output / price->input };
    if (!isnan(cheap_input)) {
        pricing.cheap_model = cheap_input < price->input ? cheap->name : model->name;
        pricing.cheap_price = fmin(cheap_input / price->input, 1);
    }
    return pricing;
}

struct lessons {
    struct arena arena;
    struct map conversations;
    struct sample answers;
    struct sample prompts;
    struct sample start_ups;
    struct sample calls[CALL_KIND_COUNT];
};

static bool brought_an_answer(const struct operation *call)
{
    return call->handover && !call->handover->is_background && !call->has_failed &&
           is_known(call->tokens);
}

static void learn_from(struct lessons *lessons, const struct conversation *conversation)
{
    struct arena *arena = &lessons->arena;

    map_add(arena, &lessons->conversations, conversation->thread->place.id);
    for (size_t i = 0; i < conversation->steps.count; i++) {
        const struct request *request = conversation->steps.items[i]->request;

        for (const struct operation *call = request->calls; call; call = call->next) {
            sample_add(arena, &lessons->calls[call->kind], call->tokens);
            if (brought_an_answer(call)) {
                sample_add(arena, &lessons->answers, call->tokens);
                sample_add(arena, &lessons->prompts, call->handover->prompt_tokens);
            }
        }
    }
}

static void adopt_median(double *assumption, struct sample *sample)
{
    if (sample->count >= LEAST_DELEGATIONS_TO_TRUST)
        *assumption = (double)sample_quantile(sample, 0.5);
}

struct assumptions assumptions_learn(const struct project *project, size_t conversations,
                                     struct weights weights)
{
    struct assumptions assumed = assumptions_usual();
    struct lessons lessons = { 0 };

    for (size_t i = 0; i < conversations; i++)
        learn_from(&lessons, project->conversations.items[i]);
    for (size_t i = 0; i < project->subagents.count; i++) {
        const struct conversation *child = project->subagents.items[i];
        const struct thread *parent = child->thread->parent;

        if (parent && map_get(&lessons.conversations, parent->place.id))
            sample_add(&lessons.arena, &lessons.start_ups, child->steps.items[0]->request->context);
    }
    assumed.weights = weights;
    adopt_median(&assumed.answer, &lessons.answers);
    adopt_median(&assumed.prompt, &lessons.prompts);
    adopt_median(&assumed.start_up, &lessons.start_ups);
    for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
        const struct sample *sample = &lessons.calls[kind];

        if (sample->count >= LEAST_CALLS_TO_TRUST)
            assumed.call_costs[kind] = llround((double)sample->sum / (double)sample->count);
    }
    arena_free(&lessons.arena);
    return assumed;
}
