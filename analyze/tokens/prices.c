#include "analyze/tokens/prices.h"

#include <math.h>

#include "analyze/load.h"

#define TOKENS_PER_PRICE 1e6

static const struct column tier_columns[] = {
    COLUMN(struct price_tier, id),
    COLUMN_AS(struct price_tier, price.model, "model"),
    COLUMN_AS(struct price_tier, price.input, "input"),
    COLUMN_AS(struct price_tier, price.cache_write_5m, "cache_write_5m"),
    COLUMN_AS(struct price_tier, price.cache_write_1h, "cache_write_1h"),
    COLUMN_AS(struct price_tier, price.cache_read, "cache_read"),
    COLUMN_AS(struct price_tier, price.output, "output"),
    COLUMN(struct price_tier, until_ms),
    COLUMN(struct price_tier, context_up_to),
    COLUMN(struct price_tier, is_fast),
    COLUMN(struct price_tier, is_listed),
    COLUMN(struct price_tier, is_configured),
    { 0 },
};

int price_book_load(const struct analysis *analysis, struct price_book *book, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = load_query(analysis, tier_columns, "price ORDER BY from_ms, context_over");
    struct price_tier tier;

    while (load_next(&query, tier_columns, arena, &tier)) {
        struct model_prices *model = map_get(&book->by_id, tier.id);

        if (!model) {
            model = arena_alloc(arena, sizeof *model);
            model->fast = arena_alloc(arena, sizeof *model);
            map_put(arena, &book->by_id, tier.id, model);
        }
        model = tier.is_fast ? model->fast : model;
        model->name = tier.price.model;
        model->is_listed = tier.is_listed;
        model->is_configured = tier.is_configured;
        *ARRAY_PUSH(arena, &model->tiers) = tier;
    }
    return query_close(&query, err);
}

const struct model_prices *price_book_find(const struct price_book *book, const char *id)
{
    static const struct model_prices unknown;
    const struct model_prices *model = id ? map_get(&book->by_id, id) : NULL;

    return model ? model : &unknown;
}

const struct price *model_price_at(const struct model_prices *model, int64_t time_ms,
                                   int64_t context_tokens)
{
    static const struct price none = { NULL, NAN, NAN, NAN, NAN, NAN };

    for (size_t i = 0; i < model->tiers.count; i++) {
        const struct price_tier *tier = &model->tiers.items[i];

        if ((!is_known(tier->until_ms) || (is_known(time_ms) && time_ms < tier->until_ms)) &&
            (!is_known(tier->context_up_to) || context_tokens <= tier->context_up_to))
            return &tier->price;
    }
    return &none;
}

double price_or_input(const struct price *price, double cache_price)
{
    return isnan(cache_price) ? price->input : cache_price;
}

struct charge price_charge(const struct price *price, const struct token_counts *tokens)
{
    const int64_t writes = known_or(tokens->cache_creation, known_or(tokens->cache_creation_1h, 0));
    const int64_t hour_writes = smaller_known(known_or(tokens->cache_creation_1h, 0), writes);
    const int64_t counts[] = { tokens->input, writes - hour_writes, hour_writes, tokens->cache_read,
                               tokens->output };
    const double prices[] = { price->input, price->cache_write_5m, price->cache_write_1h,
                              price->cache_read, price->output };
    struct charge charge = { .usd = NAN };

    for (size_t kind = 0; kind < COUNT_OF(counts); kind++) {
        if (counts[kind] > 0 && isnan(prices[kind])) {
            charge.unpriced_tokens += counts[kind];
            charge.unpriced_kinds |= INT64_C(1) << kind;
        } else if (counts[kind] > 0) {
            charge.usd = fmax(charge.usd, 0) + (double)counts[kind] * prices[kind];
        }
    }
    charge.usd /= TOKENS_PER_PRICE;
    return charge;
}

int64_t token_counts_input(const struct token_counts *tokens)
{
    const int64_t writes = known_or(tokens->cache_creation, tokens->cache_creation_1h);

    return sum_known(sum_known(tokens->input, writes), tokens->cache_read);
}
