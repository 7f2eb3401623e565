/* Ids have no index, so each view is read once and joined here. */
#include "analyze/threads/read.h"

#include "base/text.h"

struct reader {
    const struct analysis *analysis;
    struct threads *threads;
    struct price_book prices;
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
    static const char sql[] =
        "SELECT " PLACE_COLUMNS("t") ", parent, origin, agent_type, context_window, answer_bytes "
                                     "FROM thread AS t WHERE " IN_PROJECT("t");
    struct query query = analysis_query(reader->analysis, sql);

    while (query_next(&query)) {
        const struct place place = place_take(&query, reader->analysis->arena);
        struct thread *thread = thread_of(reader, text_or(place.id, ""));

        thread->place = place;
        thread->parent = thread_of(reader, query_peek_text(&query));
        thread->is_subagent = text_equal(query_peek_text(&query), "subagent");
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
    request->is_dated = !text_equal(query_peek_text(query), "mtime");
    request->is_covered = analysis_covers(reader->analysis, request->time_ms);
    request->model = price_book_find(&reader->prices, query_peek_text(query));
    request->tokens = token_counts_take(query);
    request->is_prompted = take_flag(query);
    request->context = token_counts_input(&request->tokens);
    return request;
}

static int read_requests(struct reader *reader, struct error *err)
{
    struct query query =
        analysis_query(reader->analysis,
                       "SELECT project, thread, id, seq, time_ms, time_basis, model, " TOKEN_COLUMNS
                       ", prompted FROM request WHERE " IN_PROJECT("request"));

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
                          "FROM compaction WHERE " IN_PROJECT("compaction"));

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

    call->time_ms = text_equal(query_peek_text(query), "mtime") ? UNKNOWN : time_ms;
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
        "SELECT project, thread, request, time_ms, time_basis, kind, target, source_file, "
        "source_line, result_bytes, tokens, measured, result_lines, failed, filtered, child, "
        "prompt_tokens, prompt_bytes, background FROM operation WHERE " IN_PROJECT("operation"));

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

int threads_read(const struct analysis *analysis, struct threads *threads, struct error *err)
{
    struct reader reader = { analysis, threads, { analysis->arena, analysis->settings } };
    const bool has_failed = read_threads(&reader, err) < 0 || read_requests(&reader, err) < 0 ||
                            read_compactions(&reader, err) < 0 || read_operations(&reader, err) < 0;

    arena_free(&reader.scratch);
    return has_failed ? -1 : 0;
}
