/* How a run ended. What a marker says outranks all else, however late that was observed. */
#ifndef SCHEMA_ENDING_H
#define SCHEMA_ENDING_H

#include "schema/fact.h"

/* From the weakest to the strongest. */
enum ending_rank {
    ENDING_UNMARKED,
    ENDING_MARKED,
    ENDING_MARKED_HIT /* a run that is woken after a hit has still had it */
};

/* Indexes of fields. Each is followed by that of its basis. */
struct ending_fields {
    size_t hit;
    size_t outcome;
};

/* False for a type that has no ending. */
bool ending_find_fields(const struct fact_type *type, struct ending_fields *fields);

enum ending_rank ending_hit_rank(const struct fact *run, struct ending_fields fields);
enum ending_rank ending_outcome_rank(const struct fact *run, struct ending_fields fields);

/* Keeps the outcome at its rank: `outcome_basis` is set where `hit_basis` would imply another. */
void ending_keep_outcome_rank(struct fact *run, struct ending_fields fields, enum ending_rank rank);

/* Copies what markers said of the fact's ending into one that has none. False if they said nothing.
 */
bool ending_bequeath(const struct fact *fact, struct fact *bequest);

#endif
