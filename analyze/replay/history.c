/* Conversations as steps, with what follows from the record: growth, reading, and their limit. */
#include "analyze/replay/replay.h"
#include "base/text.h"

/* Claude Code was seen to compact from these shares of the window on, by version. */
static const double early_compaction_share = 0.775;
static const double late_compaction_share = 0.835;

static int by_time(const void *a, const void *b)
{
    const struct conversation *left = *(const struct conversation *const *)a;
    const struct conversation *right = *(const struct conversation *const *)b;
    const int order = compare_integers(left->start_ms, right->start_ms);

    return order ? order : strcmp(left->thread->place.id, right->thread->place.id);
}

/* Those before the first request or after the last belong to no step. */
static void place_compactions(struct conversation *conversation)
{
    struct step *steps = conversation->steps.items;

    for (size_t i = 0; i < conversation->thread->compactions.count; i++) {
        const struct compaction *compaction = &conversation->thread->compactions.items[i];
        size_t at = 0;

        while (at < conversation->steps.count && steps[at].request->seq < compaction->seq)
            at++;
        if (at > 0 && at < conversation->steps.count)
            steps[at].compaction = compaction;
    }
}

static bool calls_only_read(const struct operation *calls)
{
    for (const struct operation *call = calls; call; call = call->next) {
        if (!call_kind_only_reads(call->kind))
            return false;
    }
    return calls != NULL;
}

static void relate(struct step *step, struct step *next)
{
    const struct compaction *compaction = next->compaction;
    const int64_t context = step->request->context;
    const int64_t cached = next->request->tokens.cache_read;
    const bool user_steps_in = next->request->is_prompted || (compaction && compaction->is_manual);

    if (compaction)
        step->growth = larger(compaction->tokens_before, context) - context;
    else
        step->growth = next->request->context - context;
    step->only_reads = calls_only_read(step->request->calls) && step->growth >= 0 && !user_steps_in;
    next->is_cold = !compaction && is_known(cached) && 2 * cached < context;
}

static void count_reads(struct step *step, const struct map *edited)
{
    for (const struct operation *call = step->request->calls; call; call = call->next) {
        const int64_t tokens = call->kind == CALL_READ ? larger(call->tokens, 0) : 0;

        if (call->target && map_get(edited, call->target))
            step->edited_reads += tokens;
        else
            step->other_reads += tokens;
    }
}

/* Backwards, so that the files edited before the next compaction are known at each read. */
static void split_reads(const struct conversation *conversation)
{
    struct arena scratch = { 0 };
    struct map edited = { 0 };

    for (size_t i = conversation->steps.count; i-- > 0;) {
        struct step *step = &conversation->steps.items[i];

        count_reads(step, &edited);
        for (const struct operation *call = step->request->calls; call; call = call->next) {
            if (call->kind == CALL_EDIT && call->target)
                map_add(&scratch, &edited, call->target);
        }
        if (step->compaction)
            edited = (struct map){ 0 };
    }
    arena_free(&scratch);
}

static void derive(struct arena *arena, struct conversation *conversation)
{
    place_compactions(conversation);
    for (size_t i = 0; i < conversation->steps.count; i++) {
        struct step *step = &conversation->steps.items[i];

        step->output = known_or(step->request->tokens.output, 0);
        for (const struct operation *call = step->request->calls; call; call = call->next)
            step->calls[call->kind]++;
        conversation->peak = larger(conversation->peak, step->request->context);
        if (i > 0)
            relate(step - 1, step);
        if (step->compaction && !step->compaction->is_manual)
            *ARRAY_PUSH(arena, &conversation->restarts) = step->request->context;
    }
    split_reads(conversation);
}

static const char *model_of(const struct step *step)
{
    return text_or(step->request->model->name, "");
}

/* Claude's windows come in two sizes, and a compaction strikes near the top of its own. */
int64_t window_of_compaction(const struct step *step)
{
    const int64_t tokens = step->compaction->tokens_before;
    const int64_t window = window_holding(tokens);

    return text_starts_with(model_of(step), "claude") && 2 * tokens > window ? window : UNKNOWN;
}

/* A model that passed the usual window anywhere in the project has the large one throughout. */
static void note_large_models(struct arena *arena, const struct conversation *conversation,
                              struct strings *models)
{
    for (size_t i = 0; i < conversation->steps.count; i++) {
        if (conversation->steps.items[i].request->context > USUAL_WINDOW)
            strings_add_once(arena, models, model_of(&conversation->steps.items[i]));
    }
}

/* Just above the recorded peak, so that the unchanged replay compacts where the record does. */
static void set_limit(struct conversation *conversation, const struct strings *large_models)
{
    const double share =
        conversation->restarts.count > 0 ? early_compaction_share : late_compaction_share;
    int64_t window = USUAL_WINDOW;

    for (size_t i = 0; i < conversation->steps.count; i++) {
        if (strings_contain(large_models, model_of(&conversation->steps.items[i])))
            window = LARGE_WINDOW;
    }
    conversation->window =
        conversation->thread->context_window > 0 ? conversation->thread->context_window : window;
    conversation->compacts_at =
        larger(conversation->peak + 1, llround(share * (double)conversation->window));
}

void steps_derive(struct arena *arena, struct project *project)
{
    struct strings large_models = { 0 };

    ARRAY_SORT(&project->conversations, by_time);
    ARRAY_SORT(&project->subagents, by_time);
    for (size_t i = 0; i < project->subagents.count; i++)
        derive(arena, project->subagents.items[i]);
    for (size_t i = 0; i < project->conversations.count; i++) {
        derive(arena, project->conversations.items[i]);
        note_large_models(arena, project->conversations.items[i], &large_models);
    }
    for (size_t i = 0; i < project->conversations.count; i++)
        set_limit(project->conversations.items[i], &large_models);
}

struct project *history_project(struct history *history, const char *name)
{
    struct project *project = map_get(&history->by_name, text_or(name, ""));

    if (!project) {
        project = arena_alloc(&history->arena, sizeof *project);
        map_put(&history->arena, &history->by_name, text_or(name, ""), project);
        *ARRAY_PUSH(&history->arena, &history->projects) = project;
    }
    return project;
}

const struct conversation *history_child(const struct history *history,
                                         const struct handover *handover)
{
    if (!handover->child || !handover->child->is_subagent)
        return NULL;
    const struct conversation *child = &history->by_thread[handover->child->index];

    return child->steps.count > 0 ? child : NULL;
}

static int64_t start_of(const struct thread *thread)
{
    int64_t first_ms = UNKNOWN;

    for (size_t i = 0; i < thread->requests.count; i++) {
        if (thread->requests.items[i]->context > 0)
            first_ms = smaller_known(first_ms, thread->requests.items[i]->time_ms);
    }
    return known_or(thread->place.time_ms, first_ms);
}

static void add_conversation(struct history *history, struct conversation *conversation)
{
    const struct thread *thread = conversation->thread;

    conversation->steps.capacity = thread->requests.count;
    conversation->steps.items =
        arena_array(&history->arena, thread->requests.count, sizeof(struct step));
    for (size_t i = 0; i < thread->requests.count; i++) {
        if (thread->requests.items[i]->context > 0)
            ARRAY_PUSH(&history->arena, &conversation->steps)->request = thread->requests.items[i];
    }
    if (conversation->steps.count == 0)
        return;
    struct project *project = history_project(history, thread->place.project);
    struct conversations *list =
        thread->is_subagent ? &project->subagents : &project->conversations;

    *ARRAY_PUSH(&history->arena, list) = conversation;
}

/* A conversation counts wholly or not at all, so calls go by its start where that is known. */
static void add_calls(const struct analysis *analysis, struct history *history,
                      const struct operations *calls, int64_t start_ms)
{
    for (size_t i = 0; i < calls->count; i++) {
        const struct operation *call = calls->items[i];
        const bool is_covered =
            is_known(start_ms) ? analysis_covers(analysis, start_ms) : call->is_covered;

        if (!is_covered)
            continue;
        struct project *project = history_project(history, call->project);

        *ARRAY_PUSH(&history->arena, &project->calls) = call;
    }
}

void history_gather(const struct analysis *analysis, const struct threads *threads,
                    struct history *history)
{
    *history = (struct history){ .prices = &threads->prices };
    history->by_thread =
        arena_array(&history->arena, threads->all.count, sizeof *history->by_thread);
    for (size_t i = 0; i < threads->all.count; i++) {
        const struct thread *thread = threads->all.items[i];
        struct conversation *conversation = &history->by_thread[i];

        *conversation = (struct conversation){ thread, start_of(thread) };
        if (analysis_covers(analysis, conversation->start_ms))
            add_conversation(history, conversation);
        add_calls(analysis, history, &thread->operations, conversation->start_ms);
    }
    add_calls(analysis, history, &threads->unowned, UNKNOWN);
    for (size_t i = 0; i < history->projects.count; i++)
        steps_derive(&history->arena, history->projects.items[i]);
}

struct project history_of(const struct analysis *analysis, const struct thread_list *threads,
                          struct history *history)
{
    for (size_t i = 0; i < threads->count; i++) {
        struct conversation *conversation = arena_alloc(&history->arena, sizeof *conversation);

        *conversation = (struct conversation){ threads->items[i], start_of(threads->items[i]) };
        if (analysis_covers(analysis, conversation->start_ms))
            add_conversation(history, conversation);
    }
    if (history->projects.count == 0)
        return (struct project){ 0 };
    steps_derive(&history->arena, history->projects.items[0]);
    return *history->projects.items[0];
}
