#include "analyze/delegation/history.h"

#include "base/text.h"

struct project *history_project(struct history *history, const char *name)
{
    for (size_t i = 0; i < history->projects.count; i++) {
        if (text_equal(history->projects.items[i]->name, name))
            return history->projects.items[i];
    }
    struct project *project = arena_alloc(&history->arena, sizeof *project);

    project->name = name;
    *ARRAY_PUSH(&history->arena, &history->projects) = project;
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

static void add_steps(struct arena *arena, struct conversation *conversation)
{
    const struct thread *thread = conversation->thread;

    for (size_t i = 0; i < thread->requests.count; i++) {
        if (thread->requests.items[i]->context <= 0)
            continue;
        struct step *step = arena_alloc(arena, sizeof *step);

        step->request = thread->requests.items[i];
        *ARRAY_PUSH(arena, &conversation->steps) = step;
    }
}

static void add_conversation(struct history *history, struct conversation *conversation)
{
    const struct thread *thread = conversation->thread;

    add_steps(&history->arena, conversation);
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
    *history = (struct history){ .prices = { analysis->arena, analysis->settings } };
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
