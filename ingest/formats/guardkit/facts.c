#include "ingest/formats/guardkit/guardkit.h"

enum {
    CHECKPOINT_DIGITS = 8 /* as many as the log prints */
};

const char *guardkit_draft_label(struct arena *arena, uint64_t hash)
{
    return arena_printf(arena, "-%s", hash_label(arena, hash));
}

const char *guardkit_checkpoint_label(struct arena *arena, const char *commit)
{
    if (!commit || strspn(commit, "0123456789abcdef") < CHECKPOINT_DIGITS)
        return NULL;
    return arena_strndup(arena, commit, CHECKPOINT_DIGITS);
}

void guardkit_add_id(struct arena *arena, struct strings *ids, const char *name, const char *label)
{
    if (label)
        strings_add(arena, ids, arena_printf(arena, "%s@%s", name, label));
}

const char *guardkit_current_id(const struct strings *ids)
{
    return ids->count > 0 ? ids->items[ids->count - 1] : NULL;
}

struct fact guardkit_fact(struct arena *arena, const char *type_name, const struct strings *ids,
                          const char *suffix)
{
    struct fact fact =
        fact_new(type_name, arena_printf(arena, "%s%s", guardkit_current_id(ids), suffix));
    struct strings earlier = { 0 };

    for (size_t i = 0; i + 1 < ids->count; i++)
        strings_add(arena, &earlier, arena_printf(arena, "%s%s", ids->items[i], suffix));
    fill_replaced(arena, &fact, &earlier);
    return fact;
}

struct fact guardkit_call_fact(struct import *import, const char *task,
                               const struct strings *attempt_ids, const struct call *call)
{
    const struct reason reason = guardkit_call_reason(import, call);
    const bool is_cut_off = text_equal(reason.detail, GUARDKIT_OUT_OF_TURNS);
    const char *suffix = arena_printf(import->arena, "/%" PRId64, call->round);

    if (call->repeat > 0)
        suffix = arena_printf(import->arena, "%s.%" PRId64, suffix, call->repeat + 1);
    struct fact run = guardkit_fact(import->arena, "run", attempt_ids, suffix);

    fact_set_text(&run, "role", "player");
    fact_set_text(&run, "task", task);
    fact_set_text(&run, "attempt", guardkit_current_id(attempt_ids));
    fact_set_integer(&run, "round", call->round);
    fact_set_text(&run, "outcome", is_cut_off ? "max_turns" : text_or(call->outcome, "unknown"));
    guardkit_set_reason(import, &run, reason);
    fact_set_integer(&run, "turn_limit", call->turn_limit);
    fact_set_integer(&run, "turns", call->turns);
    fact_set_text(&run, "turns_basis", call->turns >= 0 ? "upper_bound" : NULL);
    if (call->turns >= 0 && call->turn_limit >= 0) {
        fact_set_integer(&run, "limit_hit", call->turns >= call->turn_limit);
        fact_set_text(&run, "hit_basis", "inferred");
    }
    return run;
}

void guardkit_set_reason(struct import *import, struct fact *fact, struct reason reason)
{
    fact_set_text(fact, "cause", reason.cause);
    fill_title(import, fact, "detail", reason.detail);
}
