/* Reads every request and tool call once, for all analyzers. */
#include <math.h>

#include "analyze/load.h"
#include "analyze/threads/threads.h"
#include "base/text.h"

#define OF_KEYED_PROJECT \
    "(:project IS NULL OR project = (SELECT key FROM names WHERE name = :project))"

/* A row of `names`, and what it has been found to name. */
struct name {
    const char *text;
    struct thread *thread;
    const struct model_prices *model;
};

struct reader {
    const struct analysis *analysis;
    struct threads *threads;
    struct arena scratch;
    ARRAY(struct name) names; /* by key; 0 stands for null */
    struct map targets;
    struct requests loose; /* that are not among a thread's */
};

static bool take_flag(struct query *query)
{
    return query_take_integer(query) == 1;
}

static int read_names(struct reader *reader, struct error *err)
{
    struct query query =
        analysis_query(reader->analysis, "SELECT key, name FROM names ORDER BY key");

    ARRAY_PUSH(&reader->scratch, &reader->names);
    while (query_next(&query)) {
        const size_t key = (size_t)query_take_integer(&query);

        while (reader->names.count <= key)
            ARRAY_PUSH(&reader->scratch, &reader->names);
        reader->names.items[key].text = query_take_text(&query, reader->analysis->arena);
    }
    return query_close(&query, err);
}

static struct name *take_name(const struct reader *reader, struct query *query)
{
    const size_t key = (size_t)query_take_integer(query);

    return &reader->names.items[key < reader->names.count ? key : 0];
}

/* A file is read and edited many times, so its path is kept once. */
static const char *take_target(struct reader *reader, struct query *query)
{
    const char *text = query_peek_text(query);
    char *kept = text ? map_get(&reader->targets, text) : NULL;

    if (text && !kept) {
        kept = arena_strdup(reader->analysis->arena, text);
        map_put(&reader->scratch, &reader->targets, kept, kept);
    }
    return kept;
}

/* One that is named before its own fact is read, or has none, is made on the spot. */
static struct thread *thread_of(struct reader *reader, const char *id)
{
    struct arena *arena = &reader->threads->arena;
    struct thread *thread = id ? map_get(&reader->threads->by_id, id) : NULL;

    if (id && !thread) {
        thread = arena_alloc(arena, sizeof *thread);
        thread->place.id = arena_strdup(reader->analysis->arena, id);
        thread->place.time_ms = UNKNOWN;
        thread->place.clock = CLOCK_NONE;
        thread->place.line = UNKNOWN;
        thread->context_window = UNKNOWN;
        thread->answer_bytes = UNKNOWN;
        map_put(arena, &reader->threads->by_id, thread->place.id, thread);
        *ARRAY_PUSH(arena, &reader->threads->all) = thread;
    }
    return thread;
}

/* The thread that a fact of the project belongs to. */
static struct thread *owner_of(struct reader *reader, struct name *name, const char *project)
{
    if (!name->thread)
        name->thread = thread_of(reader, name->text);
    if (name->thread && !name->thread->place.project)
        name->thread->place.project = project;
    return name->thread;
}

static int read_threads(struct reader *reader, struct error *err)
{
    struct arena *arena = reader->analysis->arena;
    struct query query = analysis_query(
        reader->analysis,
        "SELECT " PLACE_COLUMNS(
            "t") ", parent, origin, branch, agent, agent_version,"
                 " agent_type, context_window, answer_bytes FROM thread AS t WHERE " OF_PROJECT);

    while (query_next(&query)) {
        const struct place place = place_take(&query, arena);
        struct thread *thread = thread_of(reader, text_or(place.id, ""));

        thread->place = place;
        thread->is_recorded = true;
        thread->parent = thread_of(reader, query_peek_text(&query));
        thread->origin = query_take_text(&query, arena);
        thread->is_subagent = text_equal(thread->origin, "subagent");
        thread->is_headless = text_equal(thread->origin, "headless");
        thread->branch = query_take_text(&query, arena);
        thread->agent = query_take_text(&query, arena);
        thread->agent_version = query_take_text(&query, arena);
        thread->agent_type = query_take_text(&query, arena);
        thread->context_window = query_take_integer(&query);
        thread->answer_bytes = query_take_integer(&query);
    }
    return query_close(&query, err);
}

static void take_spending(const struct reader *reader, struct query *query, struct request *request)
{
    struct name *model = take_name(reader, query);
    const bool is_fast = text_equal(take_name(reader, query)->text, "fast");

    if (!model->model)
        model->model = price_book_find(&reader->threads->prices, model->text);
    request->model = model->model;
    request->billed = is_fast && request->model->fast ? request->model->fast : request->model;
    request->tokens.input = query_take_integer(query);
    request->tokens.cache_creation = query_take_integer(query);
    request->tokens.cache_creation_1h = query_take_integer(query);
    request->tokens.cache_read = query_take_integer(query);
    request->tokens.output = query_take_integer(query);
    request->lacks_output = query_take_integer(query) == 0 || !is_known(request->tokens.output);
    request->context = token_counts_input(&request->tokens);
    request->charge = price_charge(
        model_price_at(request->billed, request->time_ms, request->context), &request->tokens);
}

static int read_requests(struct reader *reader, struct error *err)
{
    struct threads *threads = reader->threads;
    struct query query = analysis_query(
        reader->analysis,
        "SELECT project, thread, id, seq, time, time_basis, branch, prompted, aside,"
        " model, speed, input_tokens, cache_creation_tokens, cache_creation_1h_tokens,"
        " cache_read_tokens, output_tokens, output_final FROM keyed_request "
        "WHERE " OF_KEYED_PROJECT);

    while (query_next(&query)) {
        struct request *request = arena_alloc(&threads->arena, sizeof *request);

        request->project = take_name(reader, &query)->text;
        struct thread *thread = owner_of(reader, take_name(reader, &query), request->project);

        request->thread = thread;
        map_put(&threads->arena, &threads->requests_by_id, query_take_text(&query, &threads->arena),
                request);
        request->seq = query_take_integer(&query);
        request->time_ms = query_take_integer(&query);
        request->is_dated = !text_equal(take_name(reader, &query)->text, "mtime");
        request->is_covered = analysis_covers(reader->analysis, request->time_ms);
        request->branch = take_name(reader, &query)->text;
        request->is_prompted = take_flag(&query);
        request->is_aside = take_flag(&query);
        take_spending(reader, &query, request);
        *ARRAY_PUSH(&threads->arena, thread ? &thread->requests : &reader->loose) = request;
    }
    return query_close(&query, err);
}

/* A row of `spending` that is a run. */
struct stand_in {
    struct request request;
    struct model_prices billed;
    const char *thread;
};

static const struct column stand_in_columns[] = {
    COLUMN(struct stand_in, thread),
    COLUMN_AS(struct stand_in, request.run, "id"),
    COLUMN_AS(struct stand_in, request.project, "project"),
    COLUMN_AS(struct stand_in, request.branch, "branch"),
    COLUMN_AS(struct stand_in, request.time_ms, "time_ms"),
    COLUMN_AS(struct stand_in, request.is_dated, "time_basis IS NOT 'mtime'"),
    COLUMN_AS(struct stand_in, request.tokens.input, "input_tokens"),
    COLUMN_AS(struct stand_in, request.tokens.cache_creation, "cache_creation_tokens"),
    COLUMN_AS(struct stand_in, request.tokens.cache_creation_1h, "NULL"),
    COLUMN_AS(struct stand_in, request.tokens.cache_read, "cache_read_tokens"),
    COLUMN_AS(struct stand_in, request.tokens.output, "output_tokens"),
    COLUMN_AS(struct stand_in, request.context, "NULL"),
    COLUMN_AS(struct stand_in, request.charge.usd, "cost_usd"),
    COLUMN_AS(struct stand_in, request.charge.unpriced_tokens, "unpriced_tokens"),
    COLUMN_AS(struct stand_in, request.charge.unpriced_kinds, "unpriced_kinds"),
    COLUMN_AS(struct stand_in, request.lacks_output, "output_is_lower_bound"),
    COLUMN_AS(struct stand_in, request.is_reported, "cost_is_reported"),
    COLUMN_AS(struct stand_in, billed.name, "model"),
    COLUMN_AS(struct stand_in, billed.is_listed, "price_is_listed"),
    COLUMN_AS(struct stand_in, billed.is_configured, "price_is_configured"),
    { 0 },
};

/* Few runs record what they spent, and the view is slow even to prepare. */
static int read_stand_ins(struct reader *reader, struct error *err)
{
    struct query any = analysis_query(reader->analysis, "SELECT 1 FROM spending_run");
    const bool has_any = query_next(&any);
    ARRAY(struct stand_in) runs = { 0 };

    if (query_close(&any, err) < 0)
        return -1;
    if (!has_any)
        return 0;
    const int result = LOAD(reader->analysis, &runs, stand_in_columns,
                            "spending WHERE kind = 'run' AND " OF_PROJECT, err);

    for (size_t i = 0; i < runs.count; i++) {
        struct request *request = &runs.items[i].request;

        request->thread = thread_of(reader, runs.items[i].thread);
        request->model = request->billed = &runs.items[i].billed;
        request->is_covered = analysis_covers(reader->analysis, request->time_ms);
        *ARRAY_PUSH(&reader->threads->arena, &reader->loose) = request;
    }
    return result;
}

static int read_compactions(struct reader *reader, struct error *err)
{
    struct query query = analysis_query(
        reader->analysis, "SELECT project, thread, seq, tokens_before, source_line, trigger "
                          "FROM compaction WHERE thread NOT NULL AND " OF_PROJECT);

    while (query_next(&query)) {
        const char *project = query_take_text(&query, reader->analysis->arena);
        struct thread *thread =
            owner_of(reader, &(struct name){ query_peek_text(&query) }, project);
        struct compaction *compaction = ARRAY_PUSH(&reader->threads->arena, &thread->compactions);

        compaction->seq = query_take_integer(&query);
        compaction->tokens_before = query_take_integer(&query);
        compaction->line = query_take_integer(&query);
        compaction->is_manual = text_equal(query_peek_text(&query), "manual");
    }
    return query_close(&query, err);
}

static void take_caller(struct reader *reader, struct query *query, struct operation *call)
{
    struct request *request =
        map_get(&reader->threads->requests_by_id, text_or(query_peek_text(query), ""));

    if (!request)
        return;
    call->request = request;
    call->next = request->calls;
    request->calls = call;
}

/* Without a time of its own, a call belongs to the period of its request. */
static void take_time(const struct reader *reader, struct query *query, struct operation *call)
{
    const int64_t time_ms = query_take_integer(query);

    call->time_ms = text_equal(take_name(reader, query)->text, "mtime") ? UNKNOWN : time_ms;
    call->is_covered = analysis_covers(reader->analysis, time_ms);
    if (call->request && !is_known(call->time_ms)) {
        call->time_ms = request_date_ms(call->request);
        call->is_covered = call->request->is_covered;
    }
}

static struct handover *take_handover(struct reader *reader, struct query *query)
{
    struct handover *handover = arena_alloc(&reader->threads->arena, sizeof *handover);

    handover->child = thread_of(reader, take_name(reader, query)->text);
    handover->prompt_tokens = query_take_integer(query);
    handover->prompt_bytes = query_take_integer(query);
    handover->is_background = take_flag(query);
    return handover;
}

static void take_details(struct reader *reader, struct query *query, struct operation *call)
{
    call->kind_name = take_name(reader, query)->text;
    call->kind = call_kind_parse(call->kind_name);
    call->target = take_target(reader, query);
    call->file = take_name(reader, query)->text;
    call->line = query_take_integer(query);
    call->size.bytes = query_take_integer(query);
    call->size.tokens = query_take_integer(query);
    call->size.is_measured = take_flag(query);
    call->lines = query_take_integer(query);
    call->has_failed = take_flag(query);
    call->is_unfiltered = query_take_integer(query) == 0;
    if (call->kind == CALL_DELEGATE)
        call->handover = take_handover(reader, query);
}

static int read_operations(struct reader *reader, struct error *err)
{
    struct threads *threads = reader->threads;
    struct query query = analysis_query(
        reader->analysis,
        "SELECT project, thread, request, time, time_basis, kind, target, source_file, "
        "source_line, result_bytes, tokens, measured, result_lines, failed, filtered, child, "
        "prompt_tokens, prompt_bytes, background FROM keyed_operation WHERE " OF_KEYED_PROJECT);

    while (query_next(&query)) {
        struct operation *call = arena_alloc(&threads->arena, sizeof *call);

        call->project = take_name(reader, &query)->text;
        struct thread *thread = owner_of(reader, take_name(reader, &query), call->project);
        struct operations *list = thread ? &thread->operations : &threads->unowned;

        call->thread = thread;
        take_caller(reader, &query, call);
        take_time(reader, &query, call);
        take_details(reader, &query, call);
        token_ratios_observe(&threads->arena, &threads->ratios, operation_model(call), call->size);
        *ARRAY_PUSH(&threads->arena, list) = call;
    }
    return query_close(&query, err);
}

static int by_id(const void *a, const void *b)
{
    const struct thread *const *left = a;
    const struct thread *const *right = b;

    return text_compare((*left)->place.id, (*right)->place.id);
}

/* Dollars round as they are added, so the order must not depend on that of the imports. */
static int by_seq(const void *a, const void *b)
{
    const struct request *left = *(const struct request *const *)a;
    const struct request *right = *(const struct request *const *)b;
    int order = compare_integers(left->seq, right->seq);

    if (order == 0)
        order = compare_integers(left->time_ms, right->time_ms);
    return order ? order : compare_reals(fmax(left->charge.usd, 0), fmax(right->charge.usd, 0));
}

static int64_t caller_seq(const struct operation *call)
{
    const struct request *caller = operation_caller(call);

    return caller ? caller->seq : UNKNOWN;
}

static int by_caller(const void *a, const void *b)
{
    const struct operation *left = *(const struct operation *const *)a;
    const struct operation *right = *(const struct operation *const *)b;
    int order = compare_integers(caller_seq(left), caller_seq(right));

    if (order == 0)
        order = compare_integers(left->line, right->line);
    return order ? order : compare_integers(left->size.bytes, right->size.bytes);
}

static void put_in_order(struct thread *thread)
{
    ARRAY_SORT(&thread->requests, by_seq);
    ARRAY_SORT(&thread->operations, by_caller);
    for (size_t i = 0; i < thread->requests.count; i++)
        thread->requests.items[i]->index = (uint32_t)i;
}

static void estimate_tokens(const struct threads *threads, const struct operations *calls)
{
    for (size_t i = 0; i < calls->count; i++) {
        struct operation *call = calls->items[i];
        struct handover *handover = call->handover;

        call->tokens = threads_tokens(threads, call, call->size).tokens;
        if (handover) {
            const struct result_size prompt = { handover->prompt_bytes, handover->prompt_tokens };

            handover->prompt_tokens = threads_tokens(threads, call, prompt).tokens;
        }
    }
}

static void add_spending(struct threads *threads, const struct requests *requests)
{
    for (size_t i = 0; i < requests->count; i++)
        *ARRAY_PUSH(&threads->arena, &threads->spending) = requests->items[i];
}

static void complete(struct threads *threads, struct requests *loose)
{
    token_ratios_fit(&threads->ratios);
    estimate_tokens(threads, &threads->unowned);
    ARRAY_SORT(&threads->all, by_id);
    for (size_t i = 0; i < threads->all.count; i++) {
        struct thread *thread = threads->all.items[i];

        thread->index = i;
        put_in_order(thread);
        estimate_tokens(threads, &thread->operations);
        add_spending(threads, &thread->requests);
    }
    ARRAY_SORT(loose, by_seq);
    add_spending(threads, loose);
}

const struct threads *threads_get(struct analysis *analysis, struct error *err)
{
    if (analysis->threads)
        return analysis->threads;
    struct threads *threads = arena_alloc(analysis->arena, sizeof *threads);
    struct reader reader = { analysis, threads };
    const bool has_failed = price_book_load(analysis, &threads->prices, err) < 0 ||
                            read_names(&reader, err) < 0 || read_threads(&reader, err) < 0 ||
                            read_requests(&reader, err) < 0 || read_stand_ins(&reader, err) < 0 ||
                            read_compactions(&reader, err) < 0 || read_operations(&reader, err) < 0;

    arena_free(&reader.scratch);
    if (has_failed) {
        threads_free(threads);
        return NULL;
    }
    complete(threads, &reader.loose);
    analysis->threads = threads;
    return threads;
}

void threads_free(struct threads *threads)
{
    if (threads)
        arena_free(&threads->arena);
}
