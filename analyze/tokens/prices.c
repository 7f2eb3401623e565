#include "analyze/tokens/prices.h"

#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"

#define TOKENS_PER_PRICE 1e6

static void drop_suffix(char *id, const char *suffix)
{
    if (text_ends_with(id, suffix))
        id[strlen(id) - strlen(suffix)] = '\0';
}

static void drop_release_date(char *id)
{
    const size_t date_length = strlen("YYYYMMDD");
    char *dash = strrchr(id, '-');

    if (dash && strlen(dash + 1) == date_length && strspn(dash + 1, "0123456789") == date_length)
        *dash = '\0';
}

const char *model_normalise(struct arena *arena, const char *id)
{
    static const char vendor[] = "anthropic.";
    static const char *const spelt_with_zero[] = { "claude-opus-4-0", "claude-sonnet-4-0", NULL };
    const char *vendor_at = strstr(id, vendor);
    char *name = arena_strdup(arena, vendor_at ? vendor_at + strlen(vendor) : id);

    drop_suffix(name, "[1m]");
    name[strcspn(name, "@")] = '\0';
    drop_suffix(name, "-v1:0");
    drop_suffix(name, "-v1");
    drop_release_date(name);
    if (text_is_one_of(name, spelt_with_zero))
        drop_suffix(name, "-0");
    return *name ? name : arena_strdup(arena, id);
}

static double given_or(double given, double fallback)
{
    return isnan(given) ? fallback : given;
}

static void override_price(struct price *price, const struct price *given)
{
    price->input = given_or(given->input, price->input);
    price->cache_write_5m = given_or(given->cache_write_5m, price->cache_write_5m);
    price->cache_write_1h = given_or(given->cache_write_1h, price->cache_write_1h);
    price->cache_read = given_or(given->cache_read, price->cache_read);
    price->output = given_or(given->output, price->output);
}

static void apply_config(const struct price_book *book, struct model_prices *model)
{
    for (size_t i = 0; i < book->settings->prices.count; i++) {
        const struct price *given = &book->settings->prices.items[i];

        if (!text_equal(model_normalise(book->arena, given->model), model->name))
            continue;
        model->is_configured = true;
        for (size_t tier = 0; tier < model->tiers.count; tier++)
            override_price(&model->tiers.items[tier].price, given);
    }
}

static struct model_prices *gather_prices(const struct price_book *book, const char *name)
{
    struct model_prices *model = arena_alloc(book->arena, sizeof *model);

    model->name = name;
    for (size_t i = 0; i < price_list_count; i++) {
        const struct listed_price *listed = &price_list[i];

        if (!text_equal(listed->price.model, name))
            continue;
        model->is_listed = true;
        *ARRAY_PUSH(book->arena, &model->tiers) =
            (struct price_tier){ listed->price, listed->context_over,
                                 timestamp_parse(listed->from, ZONE_UTC) };
    }
    if (!model->is_listed)
        *ARRAY_PUSH(book->arena, &model->tiers) =
            (struct price_tier){ { name, NAN, NAN, NAN, NAN, NAN }, 0, UNKNOWN };
    apply_config(book, model);
    return model;
}

const struct model_prices *price_book_find(struct price_book *book, const char *id)
{
    if (!id) {
        if (!book->unrecorded)
            book->unrecorded = gather_prices(book, NULL);
        return book->unrecorded;
    }
    struct model_prices *model = map_get(&book->by_id, id);

    if (!model) {
        model = gather_prices(book, model_normalise(book->arena, id));
        map_put(book->arena, &book->by_id, arena_strdup(book->arena, id), model);
    }
    return model;
}

const struct price *model_price_at(const struct model_prices *model, int64_t time_ms,
                                   int64_t context_tokens)
{
    const struct price_tier *chosen = &model->tiers.items[0];

    /* The list is in order, so the last tier that applies is the one. */
    for (size_t i = 1; i < model->tiers.count; i++) {
        const struct price_tier *tier = &model->tiers.items[i];
        const bool is_in_force = !is_known(time_ms) || tier->from_ms <= time_ms;

        if (is_in_force && (tier->context_over == 0 || tier->context_over < context_tokens))
            chosen = tier;
    }
    return &chosen->price;
}

static int64_t all_cache_writes(const struct token_counts *tokens)
{
    return known_or(tokens->cache_creation, tokens->cache_creation_1h);
}

double price_or_input(const struct price *price, double cache_price)
{
    return isnan(cache_price) ? price->input : cache_price;
}

struct charge price_charge(const struct price *price, const struct token_counts *tokens)
{
    const int64_t writes = known_or(all_cache_writes(tokens), 0);
    const int64_t hour_writes = smaller_known(known_or(tokens->cache_creation_1h, 0), writes);
    const struct {
        int64_t count;
        double price;
    } parts[TOKEN_KIND_COUNT] = {
        [TOKENS_INPUT] = { tokens->input, price->input },
        [TOKENS_CACHE_WRITE_5M] = { writes - hour_writes, price->cache_write_5m },
        [TOKENS_CACHE_WRITE_1H] = { hour_writes, price->cache_write_1h },
        [TOKENS_CACHE_READ] = { tokens->cache_read, price->cache_read },
        [TOKENS_OUTPUT] = { tokens->output, price->output },
    };
    struct charge charge = { .usd = NAN };

    for (enum token_kind kind = TOKENS_INPUT; kind < TOKEN_KIND_COUNT; kind++) {
        if (parts[kind].count <= 0)
            continue;
        if (isnan(parts[kind].price)) {
            charge.unpriced_tokens += parts[kind].count;
            charge.unpriced_kinds |= 1U << kind;
        } else {
            charge.usd = given_or(charge.usd, 0) +
                         (double)parts[kind].count * parts[kind].price / TOKENS_PER_PRICE;
        }
    }
    return charge;
}

int64_t token_counts_input(const struct token_counts *tokens)
{
    return sum_known(sum_known(tokens->input, all_cache_writes(tokens)), tokens->cache_read);
}

const char *token_kind_key(enum token_kind kind)
{
    static const char *const keys[TOKEN_KIND_COUNT] = { "input", "cache_write_5m", "cache_write_1h",
                                                        "cache_read", "output" };

    return keys[kind];
}

struct token_counts token_counts_take(struct query *query)
{
    struct token_counts tokens;

    tokens.input = query_take_integer(query);
    tokens.cache_creation = query_take_integer(query);
    tokens.cache_creation_1h = query_take_integer(query);
    tokens.cache_read = query_take_integer(query);
    tokens.output = query_take_integer(query);
    return tokens;
}
