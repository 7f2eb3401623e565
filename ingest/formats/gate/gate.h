/* What the importers of a workflow gate's files share. */
#ifndef INGEST_GATE_H
#define INGEST_GATE_H

#include "ingest/import.h"

enum gate_shape {
    GATE_NONE, /* not a gate's state */
    GATE_AB,
    GATE_C,
    GATE_D,
    GATE_DESIGN
};

/* One version of the state file, or a checkpoint's copy of it. */
struct gate_snapshot {
    struct import *import;
    json_t *state;
    enum gate_shape shape;
    const char *component; /* the current one; may be NULL */
    const char *step;      /* may be NULL */
};

enum gate_shape gate_shape_of(const json_t *state);
bool gate_is_task_state(const json_t *record);

/* The newest of the times anywhere in a value, or UNKNOWN. */
int64_t gate_newest_time(json_t *value);

/*
 * A fact for a record that is known by its `timestamp` and by a detail, which may be NULL.
 * The id holds the time as it was written, so it is the same in every time zone.
 */
struct fact gate_dated_fact(struct import *import, const char *type_name, const json_t *record,
                            const char *detail, enum zone zone);

/* Runs `read` on each object of the list at path, and warns of whatever else is there. */
typedef void gate_record_reader(const struct gate_snapshot *snapshot, const json_t *record);
void gate_each(const struct gate_snapshot *snapshot, const char *path, gate_record_reader *read);

/* The commit with that hash, which may be short. False if the value is no hash. */
bool gate_commit(struct import *import, const json_t *hash, struct fact *commit);

/* Puts an override with the record's time and justification. The review's id may be NULL. */
void gate_put_override(struct import *import, const json_t *record, const char *kind,
                       const char *review_id);

/* The parts of a snapshot, each in a file of its own. */
void gate_put_reviews(
    const struct gate_snapshot *snapshot); /* generations A to C, and the design */
void gate_put_verdicts_of_d(const struct gate_snapshot *snapshot);
void gate_put_work(const struct gate_snapshot *snapshot); /* delegations and debug attempts */

/* For the two readers of reviews: a review with the record's status and continuation id. */
struct fact gate_review(struct import *import, const char *id, const char *record_kind,
                        const json_t *record);

/* The same for a current verdict. The mark tells one reviewer's equal verdicts apart. */
struct fact gate_verdict(struct import *import, const char *reviewer, const json_t *record,
                         const char *mark);

/* Whether the record holds a verdict, and whether two hold the same one. */
bool gate_is_verdict(const json_t *record);
bool gate_is_same_verdict(const json_t *a, const json_t *b);

/* Says that a verdict is about the current component: its plan or its commit, by the step. */
void gate_scope_by_step(const struct gate_snapshot *snapshot, struct fact *review);

void gate_put_task_state(struct import *import, const json_t *task_state);

#endif
