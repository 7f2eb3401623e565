/* The single tool results that added the most to a context. */
#include "analyze/context/context.h"
#include "base/member.h"
#include "base/text.h"

enum {
    LEAST_TOKENS = 2000 /* a smaller result is not worth a row, even if it is the largest */
};

struct large_result {
    const struct operation *result;
    struct burden burden;
};

/* The largest first. The last item is room for one that may not stay. */
struct ranking {
    struct large_result items[MOST_ROWS + 1];
    size_t count;
};

static void rank(struct ranking *ranking, const struct window *window,
                 const struct operation *result, struct result_tokens size)
{
    size_t at = ranking->count;

    for (; at > 0 && ranking->items[at - 1].burden.tokens < size.tokens; at--)
        ranking->items[at] = ranking->items[at - 1];
    ranking->items[at] =
        (struct large_result){ result, carry(window, carry_arrival(window, result), size) };
    ranking->count += ranking->count < MOST_ROWS;
}

static struct ranking rank_results(const struct windows *windows)
{
    struct ranking ranking = { 0 };

    for (size_t i = 0; i < windows->count; i++) {
        const struct window *window = &windows->items[i];

        for (size_t j = 0; j < window->thread->operations.count; j++) {
            const struct operation *result = window->thread->operations.items[j];
            const struct result_tokens size =
                threads_tokens(windows->threads, result, result->size);

            if (result->is_covered && size.tokens >= LEAST_TOKENS)
                rank(&ranking, window, result, size);
        }
    }
    return ranking;
}

static void add_result(const struct analysis *analysis, struct table *table, json_t *object,
                       const struct large_result *large)
{
    struct arena *arena = analysis->arena;
    const struct operation *result = large->result;

    table_add(arena, table, context_thread_name(analysis, result->thread));
    table_add(arena, table, result->kind_name);
    table_add(arena, table, result->target);
    context_add_burden_cells(arena, table, &large->burden);
    member_set_text(object, "project", result->thread->place.project);
    member_set_text(object, "thread", result->thread->place.id);
    member_set_text(object, "kind", result->kind_name);
    member_set_text(object, "target", result->target);
    burden_set_members(object, &large->burden);
}

void context_report_largest(struct context_report *report)
{
    struct arena *arena = report->analysis->arena;
    const struct ranking ranking = rank_results(report->windows);

    if (ranking.count == 0)
        return;
    const char *target = ranking.items[0].result->target;
    struct table *table = section_add_table(arena, report->section, "Largest tool results",
                                            "Conversation|Kind|File|>Tokens|>Requests|>Cost");
    json_t *list = member_add_array(report->metrics, "largest_results");

    for (size_t i = 0; i < ranking.count; i++)
        add_result(report->analysis, table, array_add_object(list), &ranking.items[i]);
    strings_add(arena, &report->conclusion,
                arena_printf(arena, "The largest tool result had %s tokens%s%s.",
                             burden_tokens(arena, &ranking.items[0].burden),
                             target ? ", from " : "", text_or(target, "")));
}
