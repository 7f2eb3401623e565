#include "analyze/threads/threads.h"

#include "base/text.h"

int64_t request_date_ms(const struct request *request)
{
    return request->is_dated ? request->time_ms : UNKNOWN;
}

const struct price *request_price(const struct request *request)
{
    return model_price_at(request->model, request->time_ms, request->context);
}

const struct request *operation_caller(const struct operation *call)
{
    const struct request *request = call->request;

    return request && request->thread == call->thread && is_known(request->seq) ? request : NULL;
}

const char *operation_model(const struct operation *call)
{
    return call->request ? call->request->model->name : NULL;
}

struct result_tokens threads_tokens(const struct threads *threads, const struct operation *call,
                                    struct result_size size)
{
    return result_tokens_of(&threads->ratios, operation_model(call), size);
}

struct reader {
    const struct analysis *analysis;
    struct threads *threads;
    struct arena scratch; /* for the maps */
    struct map threads_by_id;
    struct map requests_by_id;
    struct map texts;
};

static bool take_flag(struct query *query)
{
    return query_take_integer(query) == 1;
}

/* Kinds, files and projects recur, so each is kept once. */
static const char *take_shared_text(struct reader *reader, struct query *query)
{
    const char *text = query_peek_text(query);
    char *kept = text ? map_get(&reader->texts, text) : NULL;

    if (text && !kept) {
        kept = arena_strdup(reader->analysis->arena, text);
        map_put(&reader->scratch, &reader->texts, kept, kept);
    }
    return kept;
}

/* One that is named before its own fact is read, or has none, is made on the spot. */
static struct thread *thread_of(struct reader *reader, const char *id)
{
    struct arena *arena = &reader->threads->arena;
    struct thread *thread = id ? map_get(&reader->threads_by_id, id) : NULL;

    if (id && !thread) {
        thread = arena_alloc(arena, sizeof *thread);
        thread->place.id = arena_strdup(reader->analysis->arena, id);
        thread->place.time_ms = UNKNOWN;
        thread->place.clock = CLOCK_NONE;
        thread->place.line = UNKNOWN;
        thread->context_window = UNKNOWN;
        thread->answer_bytes = UNKNOWN;
        map_put(&reader->scratch, &reader->threads_by_id, thread->place.id, thread);
        *ARRAY_PUSH(arena, &reader->threads->all) = thread;
    }
    return thread;
}

/* Reads the id of the thread that a fact of the project belongs to. */
static struct thread *take_owner(struct reader *reader, struct query *query, const char *project)
{
    struct thread *thread = thread_of(reader, query_peek_text(query));

    if (thread && !thread->place.project)
        thread->place.project = project;
    return thread;
}

static int read_threads(struct reader *reader, struct error *err)
{
    static const char sql[] = "SELECT " PLACE_COLUMNS(
        "t") ", parent, origin, agent, agent_version, agent_type,"
             " context_window, answer_bytes FROM thread AS t WHERE " OF_PROJECT;
    struct query query = analysis_query(reader->analysis, sql);

    while (query_next(&query)) {
        const struct place place = place_take(&query, reader->analysis->arena);
        struct thread *thread = thread_of(reader, text_or(place.id, ""));

        thread->place = place;
        thread->parent = thread_of(reader, query_peek_text(&query));
        const char *origin = query_peek_text(&query);

        thread->is_subagent = text_equal(origin, "subagent");
        thread->is_headless = text_equal(origin, "headless");
        thread->agent = take_shared_text(reader, &query);
        thread->agent_version = take_shared_text(reader, &query);
        thread->agent_type = take_shared_text(reader, &query);
        thread->context_window = query_take_integer(&query);
        thread->answer_bytes = query_take_integer(&query);
    }
    return query_close(&query, err);
}

static struct request *take_request(struct reader *reader, struct query *query)
{
    struct request *request = arena_alloc(&reader->threads->arena, sizeof *request);
    const char *id = query_take_text(query, &reader->scratch);

    map_put(&reader->scratch, &reader->requests_by_id, id, request);
    request->seq = query_take_integer(query);
    request->time_ms = query_take_integer(query);
    request->is_dated = take_flag(query);
    request->is_covered = analysis_covers(reader->analysis, request->time_ms);
    request->model = price_book_find(&reader->threads->prices, query_peek_text(query));
    request->tokens.input = query_take_integer(query);
    request->tokens.cache_creation = query_take_integer(query);
    request->tokens.cache_creation_1h = query_take_integer(query);
    request->tokens.cache_read = query_take_integer(query);
    request->tokens.output = query_take_integer(query);
    request->is_prompted = take_flag(query);
    request->context = token_counts_input(&request->tokens);
    return request;
}

static int read_requests(struct reader *reader, struct error *err)
{
    struct query query = analysis_query(
        reader->analysis, "SELECT project, thread, id, seq, time_ms, is_dated, model, input_tokens,"
                          " cache_creation_tokens, cache_creation_1h_tokens, cache_read_tokens,"
                          " output_tokens, prompted FROM thread_request WHERE " OF_PROJECT);

    while (query_next(&query)) {
        const char *project = take_shared_text(reader, &query);
        struct thread *thread = take_owner(reader, &query, project);
        struct request *request = take_request(reader, &query);

        request->thread = thread;
        if (thread)
            *ARRAY_PUSH(&reader->threads->arena, &thread->requests) = request;
    }
    return query_close(&query, err);
}

static int read_compactions(struct reader *reader, struct error *err)
{
    struct query query = analysis_query(
        reader->analysis, "SELECT project, thread, seq, tokens_before, source_line, trigger "
                          "FROM compaction WHERE " OF_PROJECT);

    while (query_next(&query)) {
        const char *project = take_shared_text(reader, &query);
        struct thread *thread = take_owner(reader, &query, project);

        if (!thread)
            continue;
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
    struct request *request = map_get(&reader->requests_by_id, text_or(query_peek_text(query), ""));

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

    call->time_ms = take_flag(query) ? time_ms : UNKNOWN;
    call->is_covered = analysis_covers(reader->analysis, time_ms);
    if (call->request && !is_known(call->time_ms)) {
        call->time_ms = request_date_ms(call->request);
        call->is_covered = call->request->is_covered;
    }
}

static struct handover *take_handover(struct reader *reader, struct query *query)
{
    struct handover *handover = arena_alloc(&reader->threads->arena, sizeof *handover);

    handover->child = thread_of(reader, query_peek_text(query));
    handover->prompt_tokens = query_take_integer(query);
    handover->prompt_bytes = query_take_integer(query);
    handover->is_background = take_flag(query);
    return handover;
}

static void take_details(struct reader *reader, struct query *query, struct operation *call)
{
    call->kind_name = take_shared_text(reader, query);
    call->kind = call_kind_parse(call->kind_name);
    call->target = take_shared_text(reader, query);
    call->file = take_shared_text(reader, query);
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
        "SELECT project, thread, request, time_ms, is_dated, kind, target, source_file, "
        "source_line, result_bytes, tokens, measured, result_lines, failed, filtered, child, "
        "prompt_tokens, prompt_bytes, background FROM thread_operation WHERE " OF_PROJECT);

    while (query_next(&query)) {
        struct operation *call = arena_alloc(&threads->arena, sizeof *call);

        call->project = take_shared_text(reader, &query);
        struct thread *thread = take_owner(reader, &query, call->project);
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

static int by_seq(const void *a, const void *b)
{
    const struct request *const *left = a;
    const struct request *const *right = b;
    const int order = compare_integers((*left)->seq, (*right)->seq);

    return order ? order : compare_integers((*left)->time_ms, (*right)->time_ms);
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

static void complete(struct threads *threads)
{
    token_ratios_fit(&threads->ratios);
    estimate_tokens(threads, &threads->unowned);
    ARRAY_SORT(&threads->all, by_id);
    for (size_t i = 0; i < threads->all.count; i++) {
        struct thread *thread = threads->all.items[i];

        thread->index = i;
        put_in_order(thread);
        estimate_tokens(threads, &thread->operations);
    }
}

const struct threads *threads_get(struct analysis *analysis, struct error *err)
{
    if (analysis->threads)
        return analysis->threads;
    struct threads *threads = arena_alloc(analysis->arena, sizeof *threads);
    struct reader reader = { analysis, threads };
    const bool has_failed = price_book_load(analysis, &threads->prices, err) < 0 ||
                            read_threads(&reader, err) < 0 || read_requests(&reader, err) < 0 ||
                            read_compactions(&reader, err) < 0 || read_operations(&reader, err) < 0;

    arena_free(&reader.scratch);
    if (has_failed) {
        threads_free(threads);
        return NULL;
    }
    complete(threads);
    analysis->threads = threads;
    return threads;
}

void threads_free(struct threads *threads)
{
    if (threads)
        arena_free(&threads->arena);
}
