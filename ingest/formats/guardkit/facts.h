/* What GuardKit's logs and artifacts must say alike, so that a run seen in both counts once. */
#ifndef INGEST_GUARDKIT_FACTS_H
#define INGEST_GUARDKIT_FACTS_H

#include "ingest/import.h"
#include "model/causes.h"

/* GuardKit writes no line on that. */
#define GUARDKIT_OUT_OF_TURNS "the call used all its turns"

/* An id is "name@label". A draft's label sorts below every final one, so it loses a tie. */
const char *guardkit_draft_label(struct arena *arena, uint64_t hash);

/* NULL unless the text is a commit hash. */
const char *guardkit_checkpoint_label(struct arena *arena, const char *commit);

/* The ids that one thing has had, in the order it got them. A NULL label adds none. */
void guardkit_add_id(struct arena *arena, struct strings *ids, const char *name, const char *label);
const char *guardkit_current_id(const struct strings *ids);

/* A fact under the last of the ids that replaces the others. The suffix is added to each. */
struct fact guardkit_fact(struct arena *arena, const char *type_name, const struct strings *ids,
                          const char *suffix);

/* The `run` of a Player call. `repeat` counts the calls before it in the same round. */
struct fact guardkit_player_run(struct arena *arena, const char *task,
                                const struct strings *attempt_ids, int64_t round, int64_t repeat);

bool guardkit_ends_at_limit(int64_t turns, int64_t turn_limit, const char *outcome);

/* Sets a run's turns and its outcome, which the turns may show to be `max_turns`. */
void guardkit_set_ending(struct fact *run, int64_t turns, int64_t turn_limit, const char *outcome);

void guardkit_set_reason(struct import *import, struct fact *fact, struct reason reason);

#endif
