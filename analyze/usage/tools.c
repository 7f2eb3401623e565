#include "analyze/usage/tools.h"

#include "analyze/threads/threads.h"
#include "base/text.h"

static struct tool_total *total_of(struct arena *arena, struct usage *usage, const char *kind)
{
    for (size_t i = 0; i < usage->tools.count; i++) {
        if (text_equal(usage->tools.items[i].kind, kind))
            return &usage->tools.items[i];
    }
    struct tool_total *total = ARRAY_PUSH(arena, &usage->tools);

    *total = (struct tool_total){ kind, .tokens = UNKNOWN };
    return total;
}

static void list_ratio(struct arena *arena, struct usage *usage, const struct threads *threads,
                       const char *model)
{
    for (size_t i = 0; i < usage->ratios.count; i++) {
        if (text_equal(usage->ratios.items[i].model, model))
            return;
    }
    *ARRAY_PUSH(arena, &usage->ratios) =
        (struct model_ratio){ model, token_ratio_for(&threads->ratios, model) };
}

static void count_calls(struct arena *arena, struct usage *usage, const struct threads *threads,
                        const struct operations *calls)
{
    for (size_t i = 0; i < calls->count; i++) {
        const struct operation *call = calls->items[i];

        if (!call->is_covered)
            continue;
        struct tool_total *total = total_of(arena, usage, call->kind_name);

        total->calls++;
        total->calls_by_basis[result_basis_of(call->size)]++;
        total->tokens = sum_known(total->tokens, call->tokens);
        list_ratio(arena, usage, threads, operation_model(call));
    }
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

int tools_load(struct analysis *analysis, struct usage *usage, struct error *err)
{
    const struct threads *threads = threads_get(analysis, err);

    if (!threads)
        return -1;
    for (size_t i = 0; i < threads->all.count; i++)
        count_calls(analysis->arena, usage, threads, &threads->all.items[i]->operations);
    count_calls(analysis->arena, usage, threads, &threads->unowned);
    ARRAY_SORT(&usage->tools, most_tokens_first);
    ARRAY_SORT(&usage->ratios, by_model);
    return 0;
}
