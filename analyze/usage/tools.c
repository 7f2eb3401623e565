/* What tool results added to the context, and the ratios behind the estimates among them. */
#include "analyze/usage/usage.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

struct tool_total {
    const char *kind; /* may be NULL */
    int64_t tokens;   /* may be UNKNOWN */
    int64_t calls;
    int64_t calls_by_basis[RESULT_BASIS_COUNT];
};

struct tools {
    ARRAY(struct tool_total) kinds;
    struct strings models; /* "" where it is not recorded */
    int64_t tokens;
};

static void count_calls(struct usage *usage, struct tools *tools, const struct operations *calls)
{
    for (size_t i = 0; i < calls->count; i++) {
        const struct operation *call = calls->items[i];
        const struct thread *child = call->handover ? call->handover->child : NULL;
        size_t at = 0;

        if (!call->is_covered)
            continue;
        while (at < tools->kinds.count && !text_equal(tools->kinds.items[at].kind, call->kind_name))
            at++;
        if (at == tools->kinds.count)
            *ARRAY_PUSH(usage->arena, &tools->kinds) =
                (struct tool_total){ call->kind_name, UNKNOWN };
        struct tool_total *total = &tools->kinds.items[at];

        total->calls++;
        total->calls_by_basis[result_basis_of(call->size)]++;
        total->tokens = sum_known(total->tokens, call->tokens);
        tools->tokens = sum_known(tools->tokens, call->tokens);
        strings_add_once(usage->arena, &tools->models, text_or(operation_model(call), ""));
        if (call->handover && !call->has_failed)
            rate_count(&usage->unrecorded, !child || child->requests.count == 0);
    }
}

static int most_tokens_first(const void *a, const void *b)
{
    const struct tool_total *left = a;
    const struct tool_total *right = b;
    const int order = compare_integers(right->tokens, left->tokens);

    return order ? order : text_compare(left->kind, right->kind);
}

static void row_tool(struct row *row, const struct tool_total *tool, int64_t all_tokens)
{
    const int64_t *calls = tool->calls_by_basis;
    const bool is_estimate = calls[RESULT_ESTIMATED] + calls[RESULT_GIVEN] > 0;

    row_text(row, "kind", "Kind", tool->kind);
    row_reword(row, text_or(tool->kind, UNRECORDED_NAME));
    row_count(row, "calls", "Calls", tool->calls);
    row_tokens(row, "tokens", "Tokens", tool->tokens);
    if (is_known(tool->tokens) && calls[RESULT_MEASURED] < tool->calls)
        row_reword(row, arena_printf(row->arena, "%s %s", is_estimate ? "about" : "at least",
                                     phrase_magnitude(row->arena, tool->tokens)));
    row_share(row, NULL, "Share",
              is_known(tool->tokens) ? (double)tool->tokens / (double)all_tokens : NAN);
    row_count(row, "measured", "Calls measured", calls[RESULT_MEASURED]);
    row_count(row, "given", NULL, calls[RESULT_GIVEN]);
    row_count(row, "estimated", NULL, calls[RESULT_ESTIMATED]);
}

bool usage_add_tools(struct usage *usage)
{
    const struct threads *threads = usage->threads;
    struct dataset *table =
        dataset_new(usage->arena, member_add_array(usage->metrics, "operations"));
    json_t *ratios = member_add_array(usage->metrics, "bytes_per_token");
    struct tools tools = { 0 };

    for (size_t i = 0; i < threads->all.count; i++)
        count_calls(usage, &tools, &threads->all.items[i]->operations);
    count_calls(usage, &tools, &threads->unowned);
    ARRAY_SORT(&tools.kinds, most_tokens_first);
    ARRAY_SORT(&tools.models, text_order_naturally);
    for (size_t i = 0; i < tools.kinds.count; i++)
        row_tool(dataset_add_row(table), &tools.kinds.items[i], tools.tokens);
    dataset_show(table, &usage->section, "What tool results added to the context");
    for (size_t i = 0; i < tools.models.count; i++) {
        const char *model = *tools.models.items[i] ? tools.models.items[i] : NULL;
        const struct token_ratio ratio = token_ratio_for(&threads->ratios, model);
        json_t *entry = array_add_object(ratios);

        member_set_text(entry, "model", model);
        member_set_real(entry, "ratio", ratio.bytes_per_token);
        member_set_text(entry, "basis", ratio.basis);
        member_set_integer(entry, "results", ratio.results);
    }
    return tools.kinds.count > 0;
}
