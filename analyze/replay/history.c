/* Conversations as steps, with what follows from the record: growth, reading, and their limit. */
#include "analyze/replay/replay.h"
#include "base/text.h"

/* Claude Code was seen to compact from these shares of the window on, by version. */
static const double early_compaction_share = 0.775;
static const double late_compaction_share = 0.835;

static int by_time(const void *a, const void *b)
{
    const struct conversation *left = a;
    const struct conversation *right = b;
    const int order = compare_integers(left->start_ms, right->start_ms);

    return order ? order : strcmp(left->thread->place.id, right->thread->place.id);
}

int64_t conversation_start_ms(const struct thread *thread)
{
    int64_t first_ms = UNKNOWN;

    for (size_t i = 0; i < thread->requests.count && !is_known(thread->place.time_ms); i++) {
        if (thread->requests.items[i]->context > 0)
            first_ms = smaller_known(first_ms, thread->requests.items[i]->time_ms);
    }
    return known_or(thread->place.time_ms, first_ms);
}

static void add_step(struct arena *arena, struct conversation *conversation,
                     const struct request *request)
{
    struct step *step = ARRAY_PUSH(arena, &conversation->steps);

    step->request = request;
    step->output = known_or(request->tokens.output, 0);
    step->only_reads = request->calls != NULL;
    for (const struct operation *call = request->calls; call; call = call->next) {
        step->calls[call->kind]++;
        step->only_reads = step->only_reads && call_kind_only_reads(call->kind);
    }
    conversation->peak = larger(conversation->peak, request->context);
}

/* One before the first request or after the last belongs to no step. */
static void place_compaction(struct conversation *conversation, const struct compaction *compaction)
{
    struct step *steps = conversation->steps.items;
    size_t at = 0;

    while (at < conversation->steps.count && steps[at].request->seq < compaction->seq)
        at++;
    if (at > 0 && at < conversation->steps.count)
        steps[at].compaction = compaction;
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
    step->only_reads = step->only_reads && step->growth >= 0 && !user_steps_in;
    next->is_cold = !compaction && is_known(cached) && 2 * cached < context;
}

struct conversation conversation_of(struct arena *arena, const struct thread *thread)
{
    struct step *steps = arena_array(arena, thread->requests.count, sizeof *steps);
    struct conversation conversation = { thread, conversation_start_ms(thread),
                                         .steps = { steps, 0, thread->requests.count } };

    for (size_t i = 0; i < thread->requests.count; i++) {
        if (thread->requests.items[i]->context > 0)
            add_step(arena, &conversation, thread->requests.items[i]);
    }
    for (size_t i = 0; i < thread->compactions.count; i++)
        place_compaction(&conversation, &thread->compactions.items[i]);
    for (size_t i = 1; i < conversation.steps.count; i++) {
        relate(&steps[i - 1], &steps[i]);
        if (steps[i].compaction && !steps[i].compaction->is_manual)
            *ARRAY_PUSH(arena, &conversation.restarts) = steps[i].request->context;
    }
    if (conversation.steps.count > 0)
        steps[conversation.steps.count - 1].only_reads = false;
    return conversation;
}

void conversations_add(struct arena *arena, struct conversations *all, const struct thread *thread)
{
    const struct conversation conversation = conversation_of(arena, thread);

    if (conversation.steps.count > 0)
        *ARRAY_PUSH(arena, all) = conversation;
}

/* Backwards, so that the files edited before the next compaction are known at each read. */
static void split_reads(const struct conversation *conversation)
{
    struct arena scratch = { 0 };
    struct map edited = { 0 };

    for (size_t i = conversation->steps.count; i-- > 0;) {
        struct step *step = &conversation->steps.items[i];

        for (const struct operation *call = step->request->calls; call; call = call->next) {
            if (call->kind == CALL_READ && call->target && map_get(&edited, call->target))
                step->edited_reads += larger(call->tokens, 0);
            else if (call->kind == CALL_READ)
                step->other_reads += larger(call->tokens, 0);
        }
        for (const struct operation *call = step->request->calls; call; call = call->next) {
            if (call->kind == CALL_EDIT && call->target)
                map_add(&scratch, &edited, call->target);
        }
        if (step->compaction)
            edited = (struct map){ 0 };
    }
    arena_free(&scratch);
}

static const char *model_at(const struct conversation *conversation, size_t index)
{
    return text_or(conversation->steps.items[index].request->model->name, "");
}

/* Just above the recorded peak, so that the unchanged replay compacts where the record does. */
static void set_limit(struct conversation *conversation, const struct strings *large_models)
{
    const double share =
        conversation->restarts.count > 0 ? early_compaction_share : late_compaction_share;

    conversation->window = USUAL_WINDOW;
    for (size_t i = 0; i < conversation->steps.count; i++) {
        if (strings_contain(large_models, model_at(conversation, i)))
            conversation->window = LARGE_WINDOW;
    }
    if (conversation->thread->context_window > 0)
        conversation->window = conversation->thread->context_window;
    conversation->compacts_at =
        larger(conversation->peak + 1, llround(share * (double)conversation->window));
}

void conversations_settle(struct arena *arena, struct conversations *all)
{
    /* A model that passed the usual window anywhere in the project has the large one throughout. */
    struct strings large_models = { 0 };

    ARRAY_SORT(all, by_time);
    for (size_t i = 0; i < all->count; i++) {
        for (size_t j = 0; j < all->items[i].steps.count; j++) {
            if (all->items[i].steps.items[j].request->context > USUAL_WINDOW)
                strings_add_once(arena, &large_models, model_at(&all->items[i], j));
        }
    }
    for (size_t i = 0; i < all->count; i++) {
        split_reads(&all->items[i]);
        set_limit(&all->items[i], &large_models);
    }
}
