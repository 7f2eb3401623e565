/* Adds up spending, outcomes and tool results. */
#include "analyze/load.h"
#include "analyze/stats/stats.h"
#include "analyze/threads/threads.h"
#include "analyze/usage/usage.h"
#include "base/text.h"
#include "base/timestamp.h"

/* Every time zone changes its date on a quarter of an hour. */
#define SLICE_MS (15 * MINUTE_MS)

static const struct column outcome_columns[] = {
    COLUMN_AS(struct outcome_total, name, "outcome"),
    COLUMN_AS(struct outcome_total, runs, "count(*)"),
    COLUMN_AS(struct outcome_total, all_runs, "sum(count(*)) OVER ()"),
    { 0 },
};

static const char outcomes_from[] =
    "run WHERE " OF_PROJECT
    " AND (:since IS NULL OR time_ms >= :since) AND (:until IS NULL OR time_ms < :until)"
    " AND coalesce(thread, input_tokens, cache_creation_tokens, cache_creation_1h_tokens,"
    "   cache_read_tokens, output_tokens, cost_usd) NOT NULL"
    " GROUP BY outcome ORDER BY count(*) DESC, outcome";

static const struct figure_kind cost_figure = { "Cost", UNIT_DOLLARS, NULL, NEITHER_IS_BETTER, 15 };
static const struct figure_kind least_cost_figure = { "Cost, at least", UNIT_DOLLARS, NULL,
                                                      NEITHER_IS_BETTER, 15 };
static const struct figure_kind cache_figure = { "Input read from the cache", UNIT_SHARE, NULL,
                                                 NEITHER_IS_BETTER, 45 };

static enum origin origin_parse(const char *name)
{
    enum origin origin = ORIGIN_INTERACTIVE;

    while (origin < ORIGIN_UNRECORDED && !text_equal(name, origin_name(origin)))
        origin++;
    return origin;
}

static struct group *group_of(struct arena *arena, struct groups *groups, const char *project,
                              const char *name)
{
    const char *key = project ? project_key(arena, project, text_or(name, "")) : text_or(name, "");
    struct group *group = map_get(&groups->by_key, key);

    if (!group) {
        group = arena_alloc(arena, sizeof *group);
        *group = group_empty(project, name);
        map_put(arena, &groups->by_key, key, group);
        *ARRAY_PUSH(arena, groups) = group;
    }
    return group;
}

/* Neighbours that fall into the same groups are summed first, which saves most of the work. */
static bool is_same_slice(const struct request *a, const struct request *b)
{
    return a->thread == b->thread && a->billed == b->billed && a->branch == b->branch &&
           a->project == b->project && a->is_dated == b->is_dated &&
           a->is_covered == b->is_covered && a->time_ms / SLICE_MS == b->time_ms / SLICE_MS;
}

static void count_slice(struct arena *arena, struct usage *usage, const struct request *last,
                        const struct spend *spend)
{
    static const struct thread none;
    const struct thread *thread = last->thread ? last->thread : &none;
    const enum origin origin = origin_parse(thread->origin);
    /* A file's mtime gives no day: copying old files would show as a day of heavy spending. */
    const int64_t date_ms = request_date_ms(last);
    const char *day = is_known(date_ms) ? timestamp_date(arena, date_ms, ZONE_LOCAL) : NULL;
    const char *branch = text_or(last->branch, thread->branch);

    group_add(&usage->total, origin, spend);
    group_add(group_of(arena, &usage->days, NULL, day), origin, spend);
    group_add(group_of(arena, &usage->models, NULL, last->billed->name), origin, spend);
    group_add(group_of(arena, &usage->projects, NULL, last->project), origin, spend);
    group_add(group_of(arena, &usage->branches, last->project, branch), origin, spend);
    if (origin == ORIGIN_SUBAGENT || thread->agent_type)
        group_add(group_of(arena, &usage->subagent_types, NULL, thread->agent_type), origin, spend);
    if (spend_is_priced(spend) && !last->is_reported) {
        usage->uses_listed_prices = usage->uses_listed_prices || last->billed->is_listed;
        usage->uses_configured_prices =
            usage->uses_configured_prices || last->billed->is_configured;
    }
}

static void count_figures(struct arena *arena, struct figure *cost, struct figure *cache,
                          const struct request *last, const struct spend *spend)
{
    const bool is_dated = is_known(request_date_ms(last));
    const struct figure_sample dollars = { last->time_ms, is_dated, spend_usd(spend),
                                           spend->requests + spend->reported_runs, last->project };
    const struct figure_sample reads = { last->time_ms, is_dated, (double)spend->cache_read,
                                         spend->cacheable, last->project };

    if (spend_is_priced(spend))
        figure_count_many(arena, cost, dollars);
    if (spend->cacheable > 0)
        figure_count_many(arena, cache, reads);
}

static void count_spending(struct analysis *analysis, struct usage *usage,
                           const struct requests *all)
{
    struct arena *arena = analysis->arena;
    struct figure *cost = figures_add(arena, &analysis->figures, &cost_figure);
    struct figure *cache = figures_add(arena, &analysis->figures, &cache_figure);
    struct spend spend = spend_nothing;

    for (size_t i = 0; i < all->count; i++) {
        const struct request *request = all->items[i];

        spend_add_request(&spend, request);
        if (i + 1 < all->count && is_same_slice(request, all->items[i + 1]))
            continue;
        count_figures(arena, cost, cache, request, &spend);
        if (request->is_covered)
            count_slice(arena, usage, request, &spend);
        spend = spend_nothing;
    }
    if (spend_cost_is_lower_bound(&usage->total.all))
        cost->kind = &least_cost_figure;
}

static int load_list_date(const struct analysis *analysis, struct usage *usage, struct error *err)
{
    struct query query = analysis_query(analysis, "SELECT date FROM price_list");

    if (query_next(&query))
        usage->list_date = query_take_text(&query, analysis->arena);
    return query_close(&query, err);
}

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
        if (call->handover && !call->has_failed) {
            const struct thread *child = call->handover->child;

            usage->delegations++;
            usage->unrecorded_delegations += !child || child->requests.count == 0;
        }
    }
}

static int by_name(const void *a, const void *b)
{
    const struct group *left = *(const struct group *const *)a;
    const struct group *right = *(const struct group *const *)b;
    const int order = text_compare(left->name, right->name);

    return order ? order : text_compare(left->project, right->project);
}

static int dearest_first(const void *a, const void *b)
{
    const struct spend *left = &(*(const struct group *const *)a)->all;
    const struct spend *right = &(*(const struct group *const *)b)->all;
    const double left_cost = spend_is_priced(left) ? left->nanodollars : -1;
    const double right_cost = spend_is_priced(right) ? right->nanodollars : -1;
    int order = compare_reals(right_cost, left_cost);

    if (order == 0)
        order = compare_integers(spend_tokens(right), spend_tokens(left));
    return order ? order : by_name(a, b);
}

static int most_tokens_first(const void *a, const void *b)
{
    const struct tool_total *left = a;
    const struct tool_total *right = b;
    const int order = compare_integers(right->tokens, left->tokens);

    return order ? order : text_compare(left->kind, right->kind);
}

/* One that is known only from the costs that several runs reported. */
static int64_t count_resumed(struct arena *arena, const struct requests *spending)
{
    struct map reports = { 0 };
    int64_t resumed = 0;

    for (size_t i = 0; i < spending->count; i++) {
        const struct thread *thread = spending->items[i]->thread;

        if (spending->items[i]->is_reported && thread && thread->requests.count == 0)
            resumed += map_count(arena, &reports, thread->place.id) == 2;
    }
    return resumed;
}

static int by_model(const void *a, const void *b)
{
    return text_compare(((const struct model_ratio *)a)->model,
                        ((const struct model_ratio *)b)->model);
}

int usage_load(struct analysis *analysis, struct usage *usage, struct error *err)
{
    *usage = (struct usage){ .total = group_empty(NULL, NULL) };
    if (load_list_date(analysis, usage, err) < 0 ||
        LOAD(analysis, &usage->outcomes, outcome_columns, outcomes_from, err) < 0)
        return -1;
    const struct threads *threads = threads_get(analysis, err);

    if (!threads)
        return -1;
    count_spending(analysis, usage, &threads->spending);
    usage->resumed_sessions = count_resumed(analysis->arena, &threads->spending);
    for (size_t i = 0; i < threads->all.count; i++)
        count_calls(analysis->arena, usage, threads, &threads->all.items[i]->operations);
    count_calls(analysis->arena, usage, threads, &threads->unowned);
    ARRAY_SORT(&usage->days, by_name);
    ARRAY_SORT(&usage->models, dearest_first);
    ARRAY_SORT(&usage->branches, dearest_first);
    ARRAY_SORT(&usage->subagent_types, dearest_first);
    ARRAY_SORT(&usage->projects, dearest_first);
    ARRAY_SORT(&usage->tools, most_tokens_first);
    ARRAY_SORT(&usage->ratios, by_model);
    return 0;
}
