/* What follows from a conversation's record: growth, stretches of reading, and its limit. */
#include <math.h>

#include "analyze/delegation/history.h"
#include "base/text.h"

/* Claude Code was seen to compact from these shares of the window on, by version. */
static const double early_compaction_share = 0.775;
static const double late_compaction_share = 0.835;

static int by_seq(const void *a, const void *b)
{
    const struct step *left = *(const struct step *const *)a;
    const struct step *right = *(const struct step *const *)b;
    const int order = compare_integers(left->seq, right->seq);

    return order ? order : compare_integers(left->time_ms, right->time_ms);
}

static int by_time(const void *a, const void *b)
{
    const struct place *left = &(*(const struct conversation *const *)a)->place;
    const struct place *right = &(*(const struct conversation *const *)b)->place;
    const int order = compare_integers(left->time_ms, right->time_ms);

    return order ? order : strcmp(left->id, right->id);
}

/* Those before the first request or after the last belong to no step. */
static void place_compactions(struct conversation *conversation)
{
    struct step *const *steps = conversation->steps.items;

    for (size_t i = 0; i < conversation->compactions.count; i++) {
        const struct compaction *compaction = &conversation->compactions.items[i];
        size_t at = 0;

        while (at < conversation->steps.count && steps[at]->seq < compaction->seq)
            at++;
        if (at > 0 && at < conversation->steps.count)
            steps[at]->compaction = compaction;
    }
}

static bool calls_only_read(const struct call *calls)
{
    for (const struct call *call = calls; call; call = call->next) {
        if (!call_kind_only_reads(call->kind))
            return false;
    }
    return calls != NULL;
}

static void relate(struct step *step, struct step *next)
{
    const struct compaction *compaction = next->compaction;

    step->growth = compaction ? larger(compaction->tokens_before, step->context) - step->context
                              : next->context - step->context;
    next->is_cold = !compaction && 2 * known_or(next->tokens.cache_read, 0) < step->context;
    step->only_reads = calls_only_read(step->calls) && step->growth >= 0 && !next->is_prompted &&
                       !(compaction && compaction->is_manual);
}

/* Backwards, with each span between compactions known by its last step. */
static void split_reads(const struct conversation *conversation)
{
    const struct step *span = conversation->steps.items[conversation->steps.count - 1];

    for (size_t i = conversation->steps.count; i-- > 0;) {
        struct step *step = conversation->steps.items[i];

        for (const struct call *call = step->calls; call; call = call->next) {
            const int64_t tokens = call->kind == CALL_READ ? larger(call->size.tokens, 0) : 0;

            if (call->target && call->target->edited_in == span)
                step->edited_reads += tokens;
            else
                step->other_reads += tokens;
        }
        for (const struct call *call = step->calls; call; call = call->next) {
            if (call->kind == CALL_EDIT && call->target)
                call->target->edited_in = span;
        }
        if (step->compaction)
            span = conversation->steps.items[i - 1];
    }
}

static void derive(struct arena *arena, struct conversation *conversation)
{
    ARRAY_SORT(&conversation->steps, by_seq);
    place_compactions(conversation);
    for (size_t i = 0; i < conversation->steps.count; i++) {
        struct step *step = conversation->steps.items[i];

        conversation->peak = larger(conversation->peak, step->context);
        if (i > 0)
            relate(conversation->steps.items[i - 1], step);
        if (step->compaction && !step->compaction->is_manual)
            *ARRAY_PUSH(arena, &conversation->restarts) = step->context;
    }
    split_reads(conversation);
}

static void note_large_models(struct arena *arena, const struct conversation *conversation,
                              struct strings *models)
{
    for (size_t i = 0; i < conversation->steps.count; i++) {
        const struct step *step = conversation->steps.items[i];

        if (step->context > USUAL_WINDOW)
            strings_add_once(arena, models, text_or(step->model->name, ""));
    }
}

static void set_limit(struct conversation *conversation, const struct strings *large_models)
{
    const double share =
        conversation->restarts.count > 0 ? early_compaction_share : late_compaction_share;
    int64_t window = USUAL_WINDOW;

    for (size_t i = 0; i < conversation->steps.count; i++) {
        if (strings_contain(large_models, text_or(conversation->steps.items[i]->model->name, "")))
            window = LARGE_WINDOW;
    }
    conversation->window =
        conversation->recorded_window > 0 ? conversation->recorded_window : window;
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
