/* Ids have no index, so each view is read once and joined here. */
#include "analyze/delegation/history.h"

#include "base/text.h"

struct loader {
    const struct analysis *analysis;
    struct history *history;
    struct arena *arena;
    struct arena ids;
    struct map threads;
    struct map steps;
    struct map targets;
    ARRAY(struct conversation *) all;
    struct token_ratios ratios;
};

struct project *history_project(struct history *history, const char *name)
{
    for (size_t i = 0; i < history->projects.count; i++) {
        if (text_equal(history->projects.items[i]->name, name))
            return history->projects.items[i];
    }
    struct project *project = arena_alloc(&history->arena, sizeof *project);

    project->name = arena_strdup(&history->arena, name);
    *ARRAY_PUSH(&history->arena, &history->projects) = project;
    return project;
}

/* One that is named before its own fact is read, or has none, is made on the spot. */
static struct conversation *thread_of(struct loader *loader, const char *id)
{
    struct conversation *thread = id ? map_get(&loader->threads, id) : NULL;

    if (id && !thread) {
        thread = arena_alloc(loader->arena, sizeof *thread);
        thread->place = (struct place){ .id = arena_strdup(loader->arena, id), .time_ms = UNKNOWN };
        thread->recorded_window = UNKNOWN;
        map_put(&loader->ids, &loader->threads, thread->place.id, thread);
        *ARRAY_PUSH(&loader->ids, &loader->all) = thread;
    }
    return thread;
}

static int read_threads(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(
        loader->analysis,
        "SELECT " PLACE_COLUMNS("thread") ", parent, origin, agent_type, "
                                          "context_window FROM thread WHERE " IN_PROJECT("thread"));

    while (query_next(&query)) {
        const struct place place = place_take(&query, loader->arena);
        struct conversation *thread = thread_of(loader, text_or(place.id, ""));

        thread->place = place;
        thread->project = history_project(loader->history, place.project);
        thread->parent = thread_of(loader, query_peek_text(&query));
        thread->is_subagent = text_equal(query_peek_text(&query), "subagent");
        thread->agent_type = query_take_text(&query, loader->arena);
        thread->recorded_window = query_take_integer(&query);
    }
    return query_close(&query, err);
}

static struct step *take_step(struct loader *loader, struct query *query)
{
    struct step *step = arena_alloc(loader->arena, sizeof *step);

    map_put(&loader->ids, &loader->steps, query_take_text(query, &loader->ids), step);
    step->seq = query_take_integer(query);
    step->time_ms = query_take_integer(query);
    step->model = price_book_find(&loader->history->prices, query_peek_text(query));
    step->tokens.input = query_take_integer(query);
    step->tokens.cache_creation = query_take_integer(query);
    step->tokens.cache_creation_1h = query_take_integer(query);
    step->tokens.cache_read = query_take_integer(query);
    step->tokens.output = query_take_integer(query);
    step->is_prompted = query_take_integer(query) == 1;
    step->context = token_counts_input(&step->tokens);
    return step;
}

static int read_requests(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(
        loader->analysis,
        "SELECT id, seq, time_ms, model, input_tokens, cache_creation_tokens, "
        "cache_creation_1h_tokens, cache_read_tokens, output_tokens, prompted, thread, project "
        "FROM request WHERE " IN_PROJECT("request"));

    while (query_next(&query)) {
        struct step *step = take_step(loader, &query);
        struct conversation *thread = thread_of(loader, query_peek_text(&query));

        if (!thread || step->context <= 0)
            continue;
        if (!thread->project)
            thread->project = history_project(loader->history, query_peek_text(&query));
        *ARRAY_PUSH(loader->arena, &thread->steps) = step;
    }
    return query_close(&query, err);
}

static int read_compactions(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(
        loader->analysis, "SELECT thread, seq, tokens_before, source_line, trigger FROM compaction "
                          "WHERE thread IS NOT NULL AND " IN_PROJECT("compaction"));

    while (query_next(&query)) {
        struct conversation *thread = thread_of(loader, text_or(query_peek_text(&query), ""));
        struct compaction *compaction = ARRAY_PUSH(loader->arena, &thread->compactions);

        compaction->seq = query_take_integer(&query);
        compaction->tokens_before = query_take_integer(&query);
        compaction->line = query_take_integer(&query);
        compaction->is_manual = text_equal(query_peek_text(&query), "manual");
    }
    return query_close(&query, err);
}

static void file_threads(struct loader *loader)
{
    for (size_t i = 0; i < loader->all.count; i++) {
        struct conversation *thread = loader->all.items[i];
        int64_t first_ms = UNKNOWN;

        for (size_t j = 0; j < thread->steps.count; j++)
            first_ms = smaller_known(first_ms, thread->steps.items[j]->time_ms);
        thread->place.time_ms = known_or(thread->place.time_ms, first_ms);
        thread->is_covered = analysis_covers(loader->analysis, thread->place.time_ms);
        if (!thread->is_covered || thread->steps.count == 0)
            continue;
        struct conversations *list =
            thread->is_subagent ? &thread->project->subagents : &thread->project->conversations;

        *ARRAY_PUSH(loader->arena, list) = thread;
    }
}

static struct target *target_of(struct loader *loader, const char *name)
{
    struct target *target = name ? map_get(&loader->targets, name) : NULL;

    if (name && !target) {
        target = arena_alloc(loader->arena, sizeof *target);
        map_put(&loader->ids, &loader->targets, arena_strdup(&loader->ids, name), target);
    }
    return target;
}

static struct handover *take_handover(struct loader *loader, struct query *query)
{
    struct handover *handover = arena_alloc(loader->arena, sizeof *handover);
    const struct conversation *child =
        map_get(&loader->threads, text_or(query_peek_text(query), ""));

    handover->child =
        child && child->is_covered && child->is_subagent && child->steps.count > 0 ? child : NULL;
    handover->prompt_tokens = query_take_integer(query);
    handover->prompt_bytes = query_take_integer(query);

    handover->line = query_take_integer(query);
    handover->is_background = query_take_integer(query) == 1;
    return handover;
}

static struct call *take_call(struct loader *loader, struct query *query)
{
    struct call *call = arena_alloc(loader->arena, sizeof *call);

    call->kind = call_kind_parse(query_peek_text(query));
    call->target = target_of(loader, query_peek_text(query));
    call->size.bytes = query_take_integer(query);
    call->size.tokens = query_take_integer(query);
    call->size.is_measured = query_take_integer(query) == 1;
    call->lines = query_take_integer(query);
    call->has_failed = query_take_integer(query) == 1;
    call->is_unfiltered = query_take_integer(query) == 0;
    if (call->kind == CALL_DELEGATE)
        call->handover = take_handover(loader, query);
    return call;
}

static int read_calls(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(
        loader->analysis,
        "SELECT project, thread, request, time_ms, kind, target, result_bytes, tokens, measured, "
        "result_lines, failed, filtered, child, prompt_tokens, prompt_bytes, "
        "source_line, background FROM operation WHERE " IN_PROJECT("operation"));

    while (query_next(&query)) {
        struct project *project = history_project(loader->history, query_peek_text(&query));
        const struct conversation *thread =
            map_get(&loader->threads, text_or(query_peek_text(&query), ""));
        struct step *step = map_get(&loader->steps, text_or(query_peek_text(&query), ""));
        const bool is_covered = analysis_covers(loader->analysis, query_take_integer(&query));
        struct call *call = take_call(loader, &query);

        if (step) {
            call->model = step->model->name;
            call->next = step->calls;
            step->calls = call;
        }
        token_ratios_observe(&loader->ids, &loader->ratios, call->model, call->size);
        if (thread ? thread->is_covered : is_covered)
            *ARRAY_PUSH(loader->arena, &project->calls) = call;
    }
    return query_close(&query, err);
}

static void estimate_tokens(const struct token_ratios *ratios, struct call *call)
{
    struct handover *handover = call->handover;

    call->size.tokens = result_tokens_of(ratios, call->model, call->size).tokens;
    if (handover) {
        const struct result_size prompt = { handover->prompt_bytes, handover->prompt_tokens };

        handover->prompt_tokens = result_tokens_of(ratios, call->model, prompt).tokens;
    }
}

static int read_all(struct loader *loader, struct error *err)
{
    if (read_threads(loader, err) < 0 || read_requests(loader, err) < 0 ||
        read_compactions(loader, err) < 0)
        return -1;
    file_threads(loader);
    if (read_calls(loader, err) < 0)
        return -1;
    token_ratios_fit(&loader->ratios);
    for (size_t i = 0; i < loader->history->projects.count; i++) {
        struct project *project = loader->history->projects.items[i];

        for (size_t j = 0; j < project->calls.count; j++)
            estimate_tokens(&loader->ratios, project->calls.items[j]);
        steps_derive(loader->arena, project);
    }
    return 0;
}

int history_load(const struct analysis *analysis, struct history *history, struct error *err)
{
    *history = (struct history){ .prices = { &history->arena, analysis->settings } };
    struct loader loader = { analysis, history, &history->arena };
    const int result = read_all(&loader, err);

    arena_free(&loader.ids);
    return result;
}
