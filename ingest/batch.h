/* The facts of one file, held back until it has been read to its end. */
#ifndef INGEST_BATCH_H
#define INGEST_BATCH_H

#include <stdio.h>

#include "base/map.h"
#include "schema/fact.h"
#include "schema/files.h"

/* Zeroed, it is empty. */
struct batch {
    struct arena arena;
    struct map clean_names; /* for fact_redact */
    struct batched_fact *first;
    struct batched_fact *last;
    size_t bytes;   /* in memory */
    FILE *overflow; /* what did not fit there */
    const struct file_record *record;
    struct batch *next;
};

/* Copies the fact and its text. */
void batch_add(struct batch *batch, const struct fact *fact);

/* Moves what is in memory to a nameless file, beside that path unless it is empty. */
int batch_spill(struct batch *batch, const char *beside, struct error *err);

/* A fact holds only during the call. A result other than 0 ends the visit, and is passed on. */
typedef int batch_visitor(void *context, const struct fact *fact, struct error *err);

int batch_each(const struct batch *batch, batch_visitor *visit, void *context, struct error *err);

/* Leaves it empty. */
void batch_free(struct batch *batch);

#endif
