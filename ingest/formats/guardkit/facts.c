#include "ingest/formats/guardkit/facts.h"

#include "base/hash.h"
#include "base/member.h"
#include "base/text.h"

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
    json_t *earlier = ids->count > 1 ? json_array() : NULL;

    for (size_t i = 0; i + 1 < ids->count; i++)
        json_array_append_new(earlier,
                              value_from_text(arena_printf(arena, "%s%s", ids->items[i], suffix)));
    fact_set_list(&fact, "replaces", arena, earlier);
    return fact;
}

struct fact guardkit_player_run(struct arena *arena, const char *task,
                                const struct strings *attempt_ids, int64_t round, int64_t repeat)
{
    const char *suffix = arena_printf(arena, "/%" PRId64, round);

    if (repeat > 0)
        suffix = arena_printf(arena, "%s.%" PRId64, suffix, repeat + 1);
    struct fact run = guardkit_fact(arena, "run", attempt_ids, suffix);

    fact_set_text(&run, "role", "player");
    fact_set_text(&run, "task", task);
    fact_set_text(&run, "attempt", guardkit_current_id(attempt_ids));
    fact_set_integer(&run, "round", round);
    return run;
}

bool guardkit_ends_at_limit(int64_t turns, int64_t turn_limit, const char *outcome)
{
    return turn_limit >= 0 && turns >= turn_limit && turns - turn_limit <= 1 &&
           !text_equal(outcome, "timeout");
}

void guardkit_set_ending(struct fact *run, int64_t turns, int64_t turn_limit, const char *outcome)
{
    fact_set_text(run, "outcome", text_or(outcome, "unknown"));
    fact_set_integer(run, "turn_limit", turn_limit);
    if (turns < 0)
        return;
    /* The SDK counts more than the limit does: calls report 66 turns of 50 and finish. */
    fact_set_integer(run, "turns", turns);
    fact_set_text(run, "turns_basis", "upper_bound");
    if (turn_limit < 0)
        return;
    fact_set_integer(run, "limit_hit", turns >= turn_limit);
    fact_set_text(run, "hit_basis", "inferred");
    if (guardkit_ends_at_limit(turns, turn_limit, outcome)) {
        fact_set_text(run, "outcome", "max_turns");
        fact_set_text(run, "cause", "turn_limit");
        fact_set_text(run, "detail", GUARDKIT_OUT_OF_TURNS);
    }
}

void guardkit_set_reason(struct import *import, struct fact *fact, struct reason reason)
{
    fact_set_text(fact, "cause", reason.cause);
    fact_set_text(fact, "detail", import_title(import, reason.detail));
}
