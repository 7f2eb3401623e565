#include "analyze/usage/tools.h"

#include "base/text.h"

/* Bytes are summed first and turned into tokens last, when the ratios have been fitted. */
struct tally {
    struct tool_total total;
    int64_t *bytes_by_model;
};

struct tallies {
    struct arena *scratch;
    struct strings models; /* those of the requests, then NULL for results without a request */
    bool *is_model_shown;
    struct token_ratios ratios;
    ARRAY(struct tally) kinds;
};

static struct tally *tally_of(struct tallies *tallies, const char *kind)
{
    for (size_t i = 0; i < tallies->kinds.count; i++) {
        if (text_equal(tallies->kinds.items[i].total.kind, kind))
            return &tallies->kinds.items[i];
    }
    struct tally *tally = ARRAY_PUSH(tallies->scratch, &tallies->kinds);

    tally->total = (struct tool_total){ arena_strdup(tallies->scratch, kind), .tokens = UNKNOWN };
    tally->bytes_by_model = arena_array(tallies->scratch, tallies->models.count, sizeof(int64_t));
    return tally;
}

static void count_result(struct tallies *tallies, const char *kind, size_t model,
                         struct result_size size)
{
    struct tally *tally = tally_of(tallies, kind);
    const enum result_basis basis = result_basis_of(size);

    tallies->is_model_shown[model] = true;
    tally->total.calls++;
    tally->total.calls_by_basis[basis]++;
    tally->total.tokens = sum_known(tally->total.tokens, size.tokens);
    if (basis == RESULT_ESTIMATED)
        tally->bytes_by_model[model] += size.bytes;
}

/* Gives the place of the NULL model, which is added unless some request has it. */
static size_t list_models(struct tallies *tallies, const struct request_index *requests)
{
    size_t unrecorded = requests->models.count;

    for (size_t i = 0; i < requests->models.count; i++) {
        strings_add(tallies->scratch, &tallies->models, requests->models.items[i]);
        if (!requests->models.items[i])
            unrecorded = i;
    }
    strings_add(tallies->scratch, &tallies->models, NULL);
    tallies->is_model_shown = arena_array(tallies->scratch, tallies->models.count, sizeof(bool));
    return unrecorded;
}

static int read_operations(const struct analysis *analysis, const struct request_index *requests,
                           struct tallies *tallies, struct error *err)
{
    const size_t unrecorded_model = list_models(tallies, requests);
    struct query query =
        analysis_query(analysis, "SELECT request, time_ms, kind, result_bytes, tokens, measured "
                                 "FROM operation WHERE " IN_PROJECT("operation"));

    while (query_next(&query)) {
        const struct indexed_request *request =
            request_index_find(requests, query_peek_text(&query));
        const size_t model = request ? request->model : unrecorded_model;
        const int64_t time_ms = query_take_integer(&query);
        const char *kind = query_peek_text(&query);
        const bool is_covered = request && !is_known(time_ms) ? request->is_covered
                                                              : analysis_covers(analysis, time_ms);
        struct result_size size = { 0 };

        size.bytes = query_take_integer(&query);
        size.tokens = query_take_integer(&query);
        size.is_measured = query_take_integer(&query) == 1;
        token_ratios_observe(tallies->scratch, &tallies->ratios, tallies->models.items[model],
                             size);
        if (is_covered)
            count_result(tallies, kind, model, size);
    }
    return query_close(&query, err);
}

static struct tool_total with_estimates(const struct tallies *tallies, const struct tally *tally)
{
    struct tool_total total = tally->total;

    if (total.calls_by_basis[RESULT_ESTIMATED] == 0)
        return total;
    for (size_t model = 0; model < tallies->models.count; model++) {
        const struct result_size size = { tally->bytes_by_model[model], UNKNOWN, false };
        const struct result_tokens estimate =
            result_tokens_of(&tallies->ratios, tallies->models.items[model], size);

        total.tokens = sum_known(total.tokens, estimate.tokens);
    }
    return total;
}

static int most_tokens_first(const void *a, const void *b)
{
    const struct tool_total *left = a;
    const struct tool_total *right = b;
    const int order = compare_integers(right->tokens, left->tokens);

    return order ? order : text_compare(left->kind, right->kind);
}

static int by_model(const void *a, const void *b)
{
    return text_compare(((const struct model_ratio *)a)->model,
                        ((const struct model_ratio *)b)->model);
}

int tools_load(const struct analysis *analysis, struct arena *scratch,
               const struct request_index *requests, struct usage *usage, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct tallies tallies = { .scratch = scratch };

    if (read_operations(analysis, requests, &tallies, err) < 0)
        return -1;
    token_ratios_fit(&tallies.ratios);
    for (size_t i = 0; i < tallies.kinds.count; i++) {
        struct tool_total total = with_estimates(&tallies, &tallies.kinds.items[i]);

        total.kind = arena_strdup(arena, total.kind);
        *ARRAY_PUSH(arena, &usage->tools) = total;
    }
    for (size_t i = 0; i < tallies.models.count; i++) {
        const char *model = tallies.models.items[i];

        if (tallies.is_model_shown[i])
            *ARRAY_PUSH(arena, &usage->ratios) =
                (struct model_ratio){ arena_strdup(arena, model),
                                      token_ratio_for(&tallies.ratios, model) };
    }
    ARRAY_SORT(&usage->tools, most_tokens_first);
    ARRAY_SORT(&usage->ratios, by_model);
    return 0;
}
