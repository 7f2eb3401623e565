/* Adds up requests and runs. Ids have no index, so each view is read once and joined here. */
#include <math.h>

#include "analyze/usage/timeline.h"
#include "analyze/usage/tools.h"
#include "base/text.h"
#include "base/timestamp.h"

/* What take_record reads. A name costs a lookup, which the only project does not need. */
#define RECORD_COLUMNS                                                                \
    "CASE WHEN :only_project IS NULL THEN project END, thread, time_ms, time_basis, " \
    "model, " TOKEN_COLUMNS

/* Every time zone changes its date on a quarter of an hour. */
#define QUARTER_HOUR_MS (15 * MINUTE_MS)

struct thread {
    enum origin origin;
    const char *agent_type;
    const char *branch;
    bool has_requests;
};

/* A request or a run. Its text holds until the query's next row. */
struct record {
    const char *project;
    struct thread *thread; /* NULL if it names none */
    const char *branch;
    struct moment moment;
    const struct model_prices *model;
    struct token_counts tokens;
};

struct loader {
    const struct analysis *analysis;
    struct usage *usage;
    struct arena *scratch;
    const char *only_project; /* NULL if the database has several */
    struct price_book prices;
    struct map threads;
    struct timeline timeline;
    struct buf branch_key;
    struct arena date_text;
    struct group *last_day;
    int64_t last_quarter_hour;
};

/* A thread that is named but has no fact of its own still gets an entry. */
static struct thread *thread_of(struct loader *loader, const char *id)
{
    struct thread *thread = id ? map_get(&loader->threads, id) : NULL;

    if (id && !thread) {
        thread = arena_alloc(loader->scratch, sizeof *thread);
        thread->origin = ORIGIN_UNRECORDED;
        map_put(loader->scratch, &loader->threads, arena_strdup(loader->scratch, id), thread);
    }
    return thread;
}

static int read_threads(struct loader *loader, struct error *err)
{
    struct query query =
        analysis_query(loader->analysis, "SELECT id, origin, agent_type, branch FROM thread");

    while (query_next(&query)) {
        struct thread *thread = thread_of(loader, text_or(query_peek_text(&query), ""));

        thread->origin = origin_parse(query_peek_text(&query));
        thread->agent_type = query_take_text(&query, loader->scratch);
        thread->branch = query_take_text(&query, loader->scratch);
    }
    return query_close(&query, err);
}

static struct record take_record(struct loader *loader, struct query *query)
{
    struct record record = { 0 };
    struct moment *moment = &record.moment;

    record.project = text_or(query_peek_text(query), loader->only_project);
    record.thread = thread_of(loader, query_peek_text(query));
    record.branch = record.thread ? record.thread->branch : NULL;
    moment->time_ms = query_take_integer(query);
    moment->is_dated = !text_equal(query_peek_text(query), "mtime") && is_known(moment->time_ms);
    moment->is_covered = analysis_covers(loader->analysis, moment->time_ms);
    record.model = price_book_find(&loader->prices, query_peek_text(query));
    record.tokens = token_counts_take(query);
    return record;
}

static struct group *named_group(const struct loader *loader, struct groups *groups,
                                 const char *name)
{
    return groups_find(loader->analysis->arena, groups, name, NULL, name);
}

/* A file's mtime gives no day: copying old files would show as a day of heavy spending. */
static struct group *day_of(struct loader *loader, struct moment moment)
{
    const int64_t time_ms = moment.time_ms;

    if (!moment.is_dated)
        return named_group(loader, &loader->usage->days, NULL);
    if (!loader->last_day || loader->last_quarter_hour != time_ms / QUARTER_HOUR_MS) {
        const char *date = timestamp_date(&loader->date_text, time_ms, ZONE_LOCAL);

        loader->last_day = named_group(loader, &loader->usage->days, date);
        loader->last_quarter_hour = time_ms / QUARTER_HOUR_MS;
        arena_reset(&loader->date_text);
    }
    return loader->last_day;
}

/* Two projects can each have a "main". */
static struct group *branch_of(struct loader *loader, const struct record *record)
{
    struct buf *key = &loader->branch_key;

    buf_truncate(key, 0);
    buf_puts(key, text_or(record->project, ""));
    buf_putc(key, '\n');
    buf_puts(key, text_or(record->branch, ""));
    return groups_find(loader->analysis->arena, &loader->usage->branches, buf_text(key),
                       record->project, record->branch);
}

static void count_spend(struct loader *loader, const struct record *record,
                        const struct spend *spend)
{
    struct usage *usage = loader->usage;
    const enum origin origin = record->thread ? record->thread->origin : ORIGIN_UNRECORDED;
    const char *agent_type = record->thread ? record->thread->agent_type : NULL;

    timeline_add(loader->scratch, &loader->timeline, record->moment, spend);
    if (!record->moment.is_covered)
        return;
    group_add(&usage->total, origin, spend);
    group_add(day_of(loader, record->moment), origin, spend);
    group_add(named_group(loader, &usage->models, record->model->name), origin, spend);
    group_add(named_group(loader, &usage->projects, record->project), origin, spend);
    group_add(branch_of(loader, record), origin, spend);
    if (origin == ORIGIN_SUBAGENT || agent_type)
        group_add(named_group(loader, &usage->subagent_types, agent_type), origin, spend);
    if (spend->reported_costs == 0 && spend_is_priced(spend)) {
        usage->uses_listed_prices = usage->uses_listed_prices || record->model->is_listed;
        usage->uses_configured_prices =
            usage->uses_configured_prices || record->model->is_configured;
    }
}

static struct spend priced_spend(const struct record *record, int64_t context_tokens)
{
    const struct price *price =
        model_price_at(record->model, record->moment.time_ms, context_tokens);

    return spend_of(&record->tokens, price_charge(price, &record->tokens));
}

/* Those of other projects are read too: a run must not stand in for requests filed elsewhere. */
static int read_requests(struct loader *loader, struct error *err)
{
    const char *project = loader->analysis->project;
    struct query query = analysis_query(loader->analysis, "SELECT " RECORD_COLUMNS
                                                          ", branch, output_final FROM request");

    query_bind_text(&query, ":only_project", loader->only_project);
    while (query_next(&query)) {
        struct record record = take_record(loader, &query);

        if (record.thread)
            record.thread->has_requests = true;
        if (project && !text_equal(record.project, project))
            continue;
        struct spend spend = priced_spend(&record, token_counts_input(&record.tokens));

        record.branch = text_or(query_peek_text(&query), record.branch);
        spend.requests = 1;
        spend.lacks_output = query_take_integer(&query) == 0 || spend.lacks_output;
        spend.lacks_output_cost = spend.lacks_output;
        count_spend(loader, &record, &spend);
    }
    return query_close(&query, err);
}

static void count_outcome(struct arena *arena, struct usage *usage, const char *name)
{
    size_t at = 0;

    while (at < usage->outcomes.count && !text_equal(usage->outcomes.items[at].name, name))
        at++;
    if (at == usage->outcomes.count)
        ARRAY_PUSH(arena, &usage->outcomes)->name = arena_strdup(arena, name);
    usage->outcomes.items[at].runs++;
}

static struct spend reported_spend(const struct record *run, double cost_usd)
{
    const bool has_cost = !isnan(cost_usd);
    /* A run's tokens are those of many requests, and say nothing of the context of any. */
    struct spend spend = has_cost ? spend_of(&run->tokens, (struct charge){ .usd = cost_usd })
                                  : priced_spend(run, UNKNOWN);

    spend.reported_runs = 1;
    spend.reported_costs = has_cost;
    spend.lacks_output_cost = spend.lacks_output && !has_cost;
    return spend;
}

static int read_runs(struct loader *loader, struct error *err)
{
    struct query query =
        analysis_query(loader->analysis, "SELECT " RECORD_COLUMNS ", cost_usd, outcome FROM run "
                                         "WHERE " IN_PROJECT("run"));

    while (query_next(&query)) {
        const struct record run = take_record(loader, &query);
        const struct spend spend = reported_spend(&run, query_take_real(&query));
        const bool reports_spend = is_known(spend_tokens(&spend)) || spend_is_priced(&spend);

        if (reports_spend && !(run.thread && run.thread->has_requests))
            count_spend(loader, &run, &spend);
        if (run.moment.is_covered && (reports_spend || run.thread))
            count_outcome(loader->analysis->arena, loader->usage, query_peek_text(&query));
    }
    return query_close(&query, err);
}

static int most_runs_first(const void *a, const void *b)
{
    const struct outcome_total *left = a;
    const struct outcome_total *right = b;
    const int order = compare_integers(right->runs, left->runs);

    return order ? order : text_compare(left->name, right->name);
}

static void sort_usage(struct usage *usage)
{
    groups_sort_by_name(&usage->days);
    groups_sort_by_cost(&usage->models);
    groups_sort_by_cost(&usage->branches);
    groups_sort_by_cost(&usage->subagent_types);
    groups_sort_by_cost(&usage->projects);
    ARRAY_SORT(&usage->outcomes, most_runs_first);
}

int usage_load(struct analysis *analysis, struct usage *usage, struct error *err)
{
    struct arena scratch = { 0 };
    struct loader loader = {
        .analysis = analysis,
        .usage = usage,
        .scratch = &scratch,
        .only_project = analysis->projects.count == 1 ? analysis->projects.items[0] : NULL,
        .prices = { &scratch, analysis->settings },
    };

    *usage = (struct usage){ .total = group_empty(NULL, NULL) };
    const bool has_failed = read_threads(&loader, err) < 0 || read_requests(&loader, err) < 0 ||
                            read_runs(&loader, err) < 0 || tools_load(analysis, usage, err) < 0;

    sort_usage(usage);
    timeline_count_figures(analysis, &loader.timeline, &usage->total.all);
    buf_free(&loader.branch_key);
    arena_free(&loader.date_text);
    arena_free(&scratch);
    return has_failed ? -1 : 0;
}
