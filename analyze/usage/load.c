/* Adds up spending, outcomes and tool results. */
#include "analyze/load.h"
#include "analyze/stats/stats.h"
#include "analyze/threads/threads.h"
#include "analyze/usage/usage.h"
#include "base/text.h"
#include "base/timestamp.h"

/* Records that fall into the same groups, summed. */
struct slice {
    const char *project;
    const char *model;
    const char *branch;
    const char *origin;
    const char *agent_type;
    int64_t time_ms; /* of the last */
    bool is_dated;   /* by something better than an mtime */
    bool uses_listed_prices;
    bool uses_configured_prices;
    struct spend spend;
};

static const struct column slice_columns[] = {
    COLUMN_AS(struct slice, project, "s.project"),
    COLUMN(struct slice, model),
    COLUMN_AS(struct slice, branch, "coalesce(s.branch, thread.branch)"),
    COLUMN(struct slice, origin),
    COLUMN(struct slice, agent_type),
    COLUMN_AS(struct slice, time_ms, "last_ms"),
    COLUMN_AS(struct slice, is_dated, "last_ms NOT NULL AND s.time_basis IS NOT 'mtime'"),
    COLUMN_AS(struct slice, uses_listed_prices,
              "price_is_listed AND nanodollars NOT NULL AND NOT cost_is_reported"),
    COLUMN_AS(struct slice, uses_configured_prices,
              "price_is_configured AND nanodollars NOT NULL AND NOT cost_is_reported"),
    COLUMN_AS(struct slice, spend.requests, "iif(kind = 'request', records, 0)"),
    COLUMN_AS(struct slice, spend.reported_runs, "iif(kind = 'run', records, 0)"),
    COLUMN_AS(struct slice, spend.reported_costs, "iif(cost_is_reported, records, 0)"),
    COLUMN_AS(struct slice, spend.input, "input"),
    COLUMN_AS(struct slice, spend.cache_creation, "cache_creation"),
    COLUMN_AS(struct slice, spend.cache_read, "cache_read"),
    COLUMN_AS(struct slice, spend.output, "output"),
    COLUMN_AS(struct slice, spend.cacheable, "cacheable"),
    COLUMN_AS(struct slice, spend.nanodollars, "nanodollars"),
    COLUMN_AS(struct slice, spend.unpriced_tokens, "unpriced"),
    COLUMN_AS(struct slice, spend.unpriced_kinds, "unpriced_kinds"),
    COLUMN_AS(struct slice, spend.lacks_output, "lacks_output"),
    COLUMN_AS(struct slice, spend.lacks_output_cost, "lacks_output AND NOT cost_is_reported"),
    { 0 },
};

/*
 * Every time zone changes its date on a quarter of an hour, so no slice spans two days; nor does
 * one span an edge of the period. Dollars round as they are added, so the order is fixed.
 * DISTINCT makes SQLite index the threads.
 */
static const char slices_from[] =
    "(SELECT project, thread, branch, model, time_basis, kind, cost_is_reported, unpriced_kinds,"
    "   price_is_listed, price_is_configured, count(*) AS records, max(time_ms) AS last_ms,"
    "   sum(input_tokens) AS input, sum(cache_creation_tokens) AS cache_creation,"
    "   sum(cache_read_tokens) AS cache_read, sum(output_tokens) AS output,"
    "   sum(coalesce(cache_read_tokens + coalesce(input_tokens, 0)"
    "     + coalesce(cache_creation_tokens, 0), 0)) AS cacheable,"
    "   sum(round(cost_usd * 1e9)) AS nanodollars, sum(unpriced_tokens) AS unpriced,"
    "   max(output_is_lower_bound) AS lacks_output"
    " FROM spending WHERE " OF_PROJECT
    " GROUP BY time_ms / 900000, time_ms < :since, time_ms < :until, 1, 2, 3, 4, 5, 6, 7, 8) AS s"
    " LEFT JOIN (SELECT DISTINCT id, origin, agent_type, branch FROM thread) AS thread"
    " ON thread.id = s.thread ORDER BY last_ms, nanodollars";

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

static void count_slice(struct arena *arena, struct usage *usage, const struct slice *slice)
{
    const enum origin origin = origin_parse(slice->origin);
    const struct spend *spend = &slice->spend;
    /* A file's mtime gives no day: copying old files would show as a day of heavy spending. */
    const char *day = slice->is_dated ? timestamp_date(arena, slice->time_ms, ZONE_LOCAL) : NULL;

    group_add(&usage->total, origin, spend);
    group_add(group_of(arena, &usage->days, NULL, day), origin, spend);
    group_add(group_of(arena, &usage->models, NULL, slice->model), origin, spend);
    group_add(group_of(arena, &usage->projects, NULL, slice->project), origin, spend);
    group_add(group_of(arena, &usage->branches, slice->project, slice->branch), origin, spend);
    if (origin == ORIGIN_SUBAGENT || slice->agent_type)
        group_add(group_of(arena, &usage->subagent_types, NULL, slice->agent_type), origin, spend);
    usage->uses_listed_prices = usage->uses_listed_prices || slice->uses_listed_prices;
    usage->uses_configured_prices = usage->uses_configured_prices || slice->uses_configured_prices;
}

static void count_figures(struct arena *arena, struct figure *cost, struct figure *cache,
                          const struct slice *slice)
{
    const struct spend *spend = &slice->spend;
    const struct figure_sample dollars = { slice->time_ms, slice->is_dated, spend_usd(spend),
                                           spend->requests + spend->reported_runs };
    const struct figure_sample reads = { slice->time_ms, slice->is_dated, (double)spend->cache_read,
                                         spend->cacheable };

    if (spend_is_priced(spend))
        figure_count_many(arena, cost, dollars);
    if (spend->cacheable > 0)
        figure_count_many(arena, cache, reads);
}

static int load_spending(struct analysis *analysis, struct usage *usage, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct figure *cost = figures_add(arena, &analysis->figures, &cost_figure);
    struct figure *cache = figures_add(arena, &analysis->figures, &cache_figure);
    struct query query = load_query(analysis, slice_columns, slices_from);
    struct slice slice;

    while (load_next(&query, slice_columns, arena, &slice)) {
        count_figures(arena, cost, cache, &slice);
        if (analysis_covers(analysis, slice.time_ms))
            count_slice(arena, usage, &slice);
    }
    if (spend_cost_is_lower_bound(&usage->total.all))
        cost->kind = &least_cost_figure;
    return query_close(&query, err);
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

static const struct column resumed_columns[] = { COLUMN(struct resumed_session, thread), { 0 } };

static const char resumed_from[] =
    "recorded_spending WHERE kind = 'run' AND cost_is_reported AND thread NOT NULL AND " OF_PROJECT
    " GROUP BY thread HAVING count(*) > 1 ORDER BY thread";

static int by_model(const void *a, const void *b)
{
    return text_compare(((const struct model_ratio *)a)->model,
                        ((const struct model_ratio *)b)->model);
}

int usage_load(struct analysis *analysis, struct usage *usage, struct error *err)
{
    *usage = (struct usage){ .total = group_empty(NULL, NULL) };
    if (load_spending(analysis, usage, err) < 0 || load_list_date(analysis, usage, err) < 0 ||
        LOAD(analysis, &usage->resumed, resumed_columns, resumed_from, err) < 0 ||
        LOAD(analysis, &usage->outcomes, outcome_columns, outcomes_from, err) < 0)
        return -1;
    const struct threads *threads = threads_get(analysis, err);

    if (!threads)
        return -1;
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
