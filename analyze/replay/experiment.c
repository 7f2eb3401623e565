/* Learning the assumptions from history, choosing a policy, and scoring it on later work. */
#include "analyze/replay/replay.h"
#include "base/text.h"

enum {
    LEAST_DELEGATIONS_TO_TRUST = 5,
    RESAMPLES = 1000,
    RESAMPLES_IN_A_TAIL = 25
};

static const double assumed_cheap_price = 0.2;

static const struct model_prices *most_used_model(const struct experiment *experiment)
{
    const struct model_prices *most_used = NULL;
    struct map uses = { 0 };
    int64_t most = 0;

    for (size_t i = 0; i < experiment->conversations->count; i++) {
        const struct conversation *conversation = &experiment->conversations->items[i];

        for (size_t j = 0; j < conversation->steps.count; j++) {
            const struct model_prices *model = conversation->steps.items[j].request->model;

            if (map_count(experiment->arena, &uses, text_or(model->name, "")) > most) {
                most++;
                most_used = model;
            }
        }
    }
    return most_used;
}

static void learn_prices(struct experiment *experiment, const struct price_book *book,
                         const char *cheap_model)
{
    const struct model_prices *model = most_used_model(experiment);
    const struct price *price = model_price_at(model, UNKNOWN, UNKNOWN);

    if (isnan(price->input) || price->input == 0 || isnan(price->output))
        return;
    if (!cheap_model && text_starts_with(model->name, "claude"))
        cheap_model = "claude-haiku-4-5";
    if (!cheap_model && text_starts_with(model->name, "gpt"))
        cheap_model = "gpt-5.4-mini";
    const struct model_prices *cheap = price_book_find(book, cheap_model);
    const double cheap_input = model_price_at(cheap, UNKNOWN, UNKNOWN)->input;

    experiment->model = model->name;
    experiment->usd_per_token = price->input / 1e6;
    experiment->assumed.weights = (struct weights){
        .cache_read = price_or_input(price, price->cache_read) / price->input,
        .cache_write = price_or_input(price, price->cache_write_5m) / price->input,
        .output = price->output / price->input,
    };
    if (!isnan(cheap_input)) {
        experiment->cheap_model = cheap_input < price->input ? cheap->name : model->name;
        experiment->cheap_price = fmin(cheap_input / price->input, 1);
    }
}

struct experiment experiment_new(struct arena *arena, const struct price_book *prices,
                                 const struct conversations *conversations, const char *cheap_model)
{
    const size_t choosing = conversations->count * 3 / 5;
    struct experiment experiment = {
        .arena = arena,
        .conversations = conversations,
        .choosing = choosing,
        .scoring = conversations->count - choosing,
        .usd_per_token = NAN,
        .cheap_price = assumed_cheap_price,
        .assumed = assumptions_usual(),
    };

    learn_prices(&experiment, prices, cheap_model);
    return experiment;
}

struct lessons {
    struct arena arena;
    struct map conversations;
    struct sample answers;
    struct sample prompts;
    struct sample start_ups;
    struct sample calls[CALL_KIND_COUNT];
};

static void learn_from(struct lessons *lessons, const struct conversation *conversation)
{
    struct arena *arena = &lessons->arena;

    map_add(arena, &lessons->conversations, conversation->thread->place.id);
    for (size_t i = 0; i < conversation->steps.count; i++) {
        const struct request *request = conversation->steps.items[i].request;

        for (const struct operation *call = request->calls; call; call = call->next) {
            sample_add(arena, &lessons->calls[call->kind], call->tokens);
            if (!call->handover || call->handover->is_background || call->has_failed ||
                !is_known(call->tokens))
                continue;
            sample_add(arena, &lessons->answers, call->tokens);
            sample_add(arena, &lessons->prompts, call->handover->prompt_tokens);
        }
    }
}

static int64_t first_context(const struct thread *thread)
{
    for (size_t i = 0; i < thread->requests.count; i++) {
        if (thread->requests.items[i]->context > 0)
            return thread->requests.items[i]->context;
    }
    return UNKNOWN;
}

static void adopt_median(double *assumption, struct sample *sample)
{
    if (sample->count >= LEAST_DELEGATIONS_TO_TRUST)
        *assumption = (double)sample_quantile(sample, 0.5);
}

void experiment_learn_sizes(struct experiment *experiment, const struct thread_list *threads)
{
    struct assumptions *assumed = &experiment->assumed;
    struct lessons lessons = { 0 };

    for (size_t i = 0; i < experiment->choosing; i++)
        learn_from(&lessons, &experiment->conversations->items[i]);
    for (size_t i = 0; i < threads->count; i++) {
        const struct thread *child = threads->items[i];

        if (child->is_subagent && child->parent &&
            map_get(&lessons.conversations, child->parent->place.id))
            sample_add(&lessons.arena, &lessons.start_ups, first_context(child));
    }
    adopt_median(&assumed->answer, &lessons.answers);
    adopt_median(&assumed->prompt, &lessons.prompts);
    adopt_median(&assumed->start_up, &lessons.start_ups);
    for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
        const struct sample *sample = &lessons.calls[kind];

        if (sample->count >= LEAST_CALLS_TO_TRUST)
            assumed->call_costs[kind] = llround((double)sample->sum / (double)sample->count);
    }
    arena_free(&lessons.arena);
}

static void add_outcome(struct outcome *sum, struct outcome part)
{
    sum->parent_cost += part.parent_cost;
    sum->child_cost += part.child_cost;
    sum->peak += part.peak;
    sum->delegations += part.delegations;
    sum->compactions += part.compactions;
}

const struct trial *experiment_try(const struct experiment *experiment, struct policy policy)
{
    const struct conversations *all = experiment->conversations;
    struct trial *trial = arena_alloc(experiment->arena, sizeof *trial);

    trial->policy = policy;
    trial->outcomes = arena_array(experiment->arena, all->count, sizeof *trial->outcomes);
    for (size_t i = 0; i < all->count; i++) {
        trial->outcomes[i] = replay(&all->items[i], &policy, &experiment->assumed);
        add_outcome(i < experiment->choosing ? &trial->choosing : &trial->scoring,
                    trial->outcomes[i]);
    }
    trial->whole = trial->choosing;
    add_outcome(&trial->whole, trial->scoring);
    return trial;
}

/* A bootstrap over the scoring conversations, the same ones for both policies. */
struct change_in_cost experiment_compare(const struct experiment *experiment,
                                         const struct trial *trial, const struct trial *against,
                                         double child_price)
{
    struct generator generator = { 0 };
    double changes[RESAMPLES];

    for (size_t i = 0; i < RESAMPLES; i++) {
        double cost = 0;
        double other_cost = 0;

        for (size_t j = 0; j < experiment->scoring; j++) {
            const size_t pick =
                experiment->choosing + generator_below(&generator, (uint32_t)experiment->scoring);

            cost += outcome_cost(&trial->outcomes[pick], child_price);
            other_cost += outcome_cost(&against->outcomes[pick], child_price);
        }
        changes[i] = cost / other_cost - 1;
    }
    sort_items(changes, RESAMPLES, sizeof *changes, smallest_real_first);
    const double ratio =
        outcome_cost(&trial->scoring, child_price) / outcome_cost(&against->scoring, child_price);

    return (struct change_in_cost){
        ratio - 1, { changes[RESAMPLES_IN_A_TAIL], changes[RESAMPLES - 1 - RESAMPLES_IN_A_TAIL] }
    };
}

/* The resamples are too few for so far a tail, so it is a normal one, fitted to their upper end. */
double change_saving_p(struct change_in_cost change)
{
    const double error = (change.interval.high - change.estimate) / Z_95;

    if (error <= 0)
        return change.estimate < 0 ? 0 : 1;
    return erfc(-change.estimate / error / sqrt(2)) / 2;
}

const char *verdict_word(enum verdict verdict)
{
    static const char *const words[] = { "too-little-data", "keep", "change" };

    return words[verdict];
}
