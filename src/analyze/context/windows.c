/* Ids have no index, so each view is read once and joined here. */
#include "analyze/context/windows.h"

#include "analyze/context/carry.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    LONGEST_WHOLE_ID = 20,
    SHORT_ID_LENGTH = 8
};

struct moment {
    int64_t time_ms;
    bool is_covered;
};

struct loader {
    const struct analysis *analysis;
    struct arena *scratch;
    struct windows *windows;
    struct price_book prices;
    struct map windows_by_id;
    struct map requests_by_id;
    struct map texts;
};

/* Kinds, files and projects recur, so each is kept once. */
static const char *take_shared_text(struct loader *loader, struct query *query)
{
    const char *text = query_peek_text(query);
    char *kept = text ? map_get(&loader->texts, text) : NULL;

    if (text && !kept) {
        kept = arena_strdup(loader->analysis->arena, text);
        map_put(loader->scratch, &loader->texts, kept, kept);
    }
    return kept;
}

/* Reads time_ms and time_basis. A file's mtime can place a fact in the period, but is no date. */
static struct moment take_moment(const struct loader *loader, struct query *query)
{
    const int64_t time_ms = query_take_integer(query);
    const bool is_mtime = text_equal(query_peek_text(query), "mtime");

    return (struct moment){ is_mtime ? UNKNOWN : time_ms,
                            analysis_covers(loader->analysis, time_ms) };
}

/* A thread that is named but has no fact of its own still gets a window. */
static struct window *take_window(struct loader *loader, struct query *query)
{
    const char *id = query_peek_text(query);
    struct window *window = id ? map_get(&loader->windows_by_id, id) : NULL;

    if (id && !window) {
        window = arena_alloc(loader->scratch, sizeof *window);
        window->id = arena_strdup(loader->analysis->arena, id);
        window->time_ms = UNKNOWN;
        window->answer_bytes = UNKNOWN;
        map_put(loader->scratch, &loader->windows_by_id, window->id, window);
        *ARRAY_PUSH(loader->scratch, &loader->windows->all) = window;
    }
    return window;
}

static int read_threads(struct loader *loader, struct error *err)
{
    struct query query =
        analysis_query(loader->analysis,
                       "SELECT id, project, agent_type, origin = 'subagent' OR parent NOTNULL, "
                       "time_ms, time_basis, answer_bytes FROM thread WHERE " IN_PROJECT("thread"));

    while (query_next(&query)) {
        struct window *window = take_window(loader, &query);

        window->project = take_shared_text(loader, &query);
        window->agent_type = take_shared_text(loader, &query);
        window->is_subagent = query_take_integer(&query) == 1;
        window->time_ms = take_moment(loader, &query).time_ms;
        window->answer_bytes = query_take_integer(&query);
    }
    return query_close(&query, err);
}

/* Reads the thread and the project that a row begins with. */
static struct window *take_owner(struct loader *loader, struct query *query)
{
    struct window *window = take_window(loader, query);
    const char *project = take_shared_text(loader, query);

    window->project = text_or(window->project, project);
    return window;
}

static int read_requests(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(
        loader->analysis,
        "SELECT thread, project, id, seq, time_ms, time_basis, model, input_tokens, "
        "cache_creation_tokens, cache_creation_1h_tokens, cache_read_tokens FROM request "
        "WHERE thread NOTNULL AND seq NOTNULL AND " IN_PROJECT("request"));

    while (query_next(&query)) {
        struct window *window = take_owner(loader, &query);
        struct window_request *request = arena_alloc(loader->scratch, sizeof *request);
        const char *id = query_take_text(&query, loader->scratch);

        request->seq = query_take_integer(&query);
        const struct moment moment = take_moment(loader, &query);

        request->time_ms = moment.time_ms;
        request->is_covered = moment.is_covered;
        request->model = price_book_find(&loader->prices, query_peek_text(&query));
        request->tokens.input = query_take_integer(&query);
        request->tokens.cache_creation = query_take_integer(&query);
        request->tokens.cache_creation_1h = query_take_integer(&query);
        request->tokens.cache_read = query_take_integer(&query);
        request->tokens.output = UNKNOWN;
        request->context = token_counts_input(&request->tokens);
        request->owner = window;
        map_put(loader->scratch, &loader->requests_by_id, id, request);
        *ARRAY_PUSH(loader->scratch, &window->requests) = request;
    }
    return query_close(&query, err);
}

static int read_compactions(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(
        loader->analysis, "SELECT thread, project, seq FROM compaction "
                          "WHERE thread NOTNULL AND seq NOTNULL AND " IN_PROJECT("compaction"));

    while (query_next(&query)) {
        struct window *window = take_owner(loader, &query);

        *ARRAY_PUSH(loader->scratch, &window->compactions) = query_take_integer(&query);
    }
    return query_close(&query, err);
}

static const char *model_of(const struct window_result *result)
{
    return result->request ? result->request->model->name : NULL;
}

static struct window_result take_result(struct loader *loader, struct query *query,
                                        const struct window *window)
{
    const struct window_request *request =
        map_get(&loader->requests_by_id, text_or(query_peek_text(query), ""));
    struct window_result result = { .window = window };

    result.request = request && request->owner == window ? request : NULL;
    result.child = take_window(loader, query);
    result.kind = take_shared_text(loader, query);
    result.target = take_shared_text(loader, query);
    result.file = take_shared_text(loader, query);
    result.line = query_take_integer(query);
    struct moment moment = take_moment(loader, query);

    if (request && !is_known(moment.time_ms))
        moment = (struct moment){ request->time_ms, request->is_covered };
    result.time_ms = moment.time_ms;
    result.is_covered = moment.is_covered;
    result.size.bytes = query_take_integer(query);
    result.size.tokens = query_take_integer(query);
    result.size.is_measured = query_take_integer(query) == 1;
    result.lines = query_take_integer(query);
    result.has_failed = query_take_integer(query) == 1;
    result.is_background = query_take_integer(query) == 1;
    return result;
}

static int read_results(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(
        loader->analysis,
        "SELECT thread, project, request, child, kind, target, source_file, source_line, time_ms, "
        "time_basis, result_bytes, tokens, measured, result_lines, failed, background "
        "FROM operation WHERE thread NOTNULL AND " IN_PROJECT("operation"));

    while (query_next(&query)) {
        struct window *window = take_owner(loader, &query);
        const struct window_result result = take_result(loader, &query, window);

        token_ratios_observe(loader->scratch, &loader->windows->ratios, model_of(&result),
                             result.size);
        *ARRAY_PUSH(loader->scratch, &window->results) = result;
    }
    return query_close(&query, err);
}

static int by_id(const void *a, const void *b)
{
    const struct window *const *left = a;
    const struct window *const *right = b;

    return text_compare((*left)->id, (*right)->id);
}

static int by_seq(const void *a, const void *b)
{
    const struct window_request *const *left = a;
    const struct window_request *const *right = b;
    const int order = compare_integers((*left)->seq, (*right)->seq);

    return order ? order : compare_integers((*left)->time_ms, (*right)->time_ms);
}

static int by_call(const void *a, const void *b)
{
    const struct window_result *left = a;
    const struct window_result *right = b;
    int order = compare_integers(left->request ? left->request->seq : UNKNOWN,
                                 right->request ? right->request->seq : UNKNOWN);

    if (order == 0)
        order = compare_integers(left->line, right->line);
    return order ? order : compare_integers(left->size.bytes, right->size.bytes);
}

int windows_load(const struct analysis *analysis, struct arena *scratch, struct windows *windows,
                 struct error *err)
{
    struct loader loader = { analysis, scratch, windows, { scratch, analysis->settings } };

    *windows = (struct windows){ 0 };
    if (read_threads(&loader, err) < 0 || read_requests(&loader, err) < 0 ||
        read_compactions(&loader, err) < 0 || read_results(&loader, err) < 0)
        return -1;
    token_ratios_fit(&windows->ratios);
    ARRAY_SORT(&windows->all, by_id);
    for (size_t i = 0; i < windows->all.count; i++) {
        struct window *window = windows->all.items[i];

        ARRAY_SORT(&window->requests, by_seq);
        ARRAY_SORT(&window->results, by_call);
        carry_prepare(window);
    }
    return 0;
}

struct result_tokens windows_tokens(const struct windows *windows,
                                    const struct window_result *result, struct result_size size)
{
    return result_tokens_of(&windows->ratios, model_of(result), size);
}

const char *window_name(const struct analysis *analysis, const struct window *window)
{
    const char *name = window->id;

    if (utf8_count(name) > LONGEST_WHOLE_ID)
        name = text_shorten(analysis->arena, name, SHORT_ID_LENGTH + 1);
    if (window->is_subagent)
        name = arena_printf(analysis->arena, "%s (subagent)", name);
    return analysis_name(analysis, window->project, name);
}

const char *window_result_date(struct arena *arena, const struct window_result *result)
{
    return is_known(result->time_ms) ? timestamp_date(arena, result->time_ms, ZONE_LOCAL) : NULL;
}
