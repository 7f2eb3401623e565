/* What the importers of a workflow gate's files share. */
#ifndef INGEST_GATE_H
#define INGEST_GATE_H

#include "ingest/formats/fields.h"

/* An entry of a history. It is put last, since a current verdict may name its reviewer. */
struct round {
    const json_t *entry;
    struct fact review;
};

/* One version of the state file, or a checkpoint's copy of it. */
struct gate_snapshot {
    struct import *import;
    json_t *state;
    bool is_design;        /* in the shape that was designed, and not one of those built */
    const char *component; /* the current one; may be NULL */
    const char *step;      /* may be NULL */
    ARRAY(struct round) rounds;
};

/*
 * A fact for a record that is known by its `timestamp` and by a detail, which may be NULL.
 * The id holds the time as it was written, so it is the same in every time zone.
 */
struct fact gate_dated_fact(struct import *import, const char *type_name, const json_t *record,
                            const char *detail, enum zone zone);

/* Gives a review the record's status and continuation id. */
void gate_fill_review(struct import *import, struct fact *review, const char *record_kind,
                      const json_t *record);

/* Puts an override if the record holds one. The review's id may be NULL. */
void gate_put_override(struct import *import, const json_t *record, const char *kind,
                       const char *review_id);

void gate_put_reviews(struct gate_snapshot *snapshot);
void gate_put_work(const struct gate_snapshot *snapshot);

#endif
