#include "analyze/tokens/result_tokens.h"

#include "analyze/stats/stats.h"

enum {
    LEAST_BYTES_TO_FIT = 2000, /* in a smaller result, the wrapping around it weighs too much */
    LEAST_RESULTS_TO_FIT = 5
};

enum result_basis result_basis_of(struct result_size size)
{
    if (is_known(size.tokens))
        return size.is_measured ? RESULT_MEASURED : RESULT_GIVEN;
    return is_known(size.bytes) ? RESULT_ESTIMATED : RESULT_UNKNOWN;
}

void token_ratios_observe(struct arena *arena, struct token_ratios *ratios, const char *model,
                          struct result_size size)
{
    if (!size.is_measured || size.tokens <= 0 || size.bytes < LEAST_BYTES_TO_FIT)
        return;
    const double ratio = (double)size.bytes / (double)size.tokens;
    struct ratio_samples *own = model ? map_get(&ratios->by_model, model) : NULL;

    if (model && !own) {
        own = arena_alloc(arena, sizeof *own);
        map_put(arena, &ratios->by_model, arena_strdup(arena, model), own);
        *ARRAY_PUSH(arena, &ratios->models) = own;
    }
    if (own)
        *ARRAY_PUSH(arena, own) = ratio;
    *ARRAY_PUSH(arena, &ratios->all) = ratio;
}

void token_ratios_fit(struct token_ratios *ratios)
{
    ARRAY_SORT(&ratios->all, smallest_real_first);
    for (size_t i = 0; i < ratios->models.count; i++)
        ARRAY_SORT(ratios->models.items[i], smallest_real_first);
}

/* A median, since a result measured together with an unseen attachment can be far off. */
static struct token_ratio median_ratio(const struct ratio_samples *sorted, const char *basis)
{
    const double lower = sorted->items[(sorted->count - 1) / 2];
    const double upper = sorted->items[sorted->count / 2];

    return (struct token_ratio){ (lower + upper) / 2, basis, (int64_t)sorted->count };
}

struct token_ratio token_ratio_for(const struct token_ratios *ratios, const char *model)
{
    const struct ratio_samples *own = model ? map_get(&ratios->by_model, model) : NULL;

    if (own && own->count >= LEAST_RESULTS_TO_FIT)
        return median_ratio(own, "model");
    if (ratios->all.count >= LEAST_RESULTS_TO_FIT)
        return median_ratio(&ratios->all, "all_models");
    return (struct token_ratio){ DEFAULT_BYTES_PER_TOKEN, "default", 0 };
}

struct result_tokens result_tokens_of(const struct token_ratios *ratios, const char *model,
                                      struct result_size size)
{
    struct result_tokens result = { size.tokens, result_basis_of(size) };

    if (result.basis == RESULT_ESTIMATED) {
        const double ratio = token_ratio_for(ratios, model).bytes_per_token;

        result.tokens = (int64_t)llround((double)size.bytes / ratio);
    }
    return result;
}
