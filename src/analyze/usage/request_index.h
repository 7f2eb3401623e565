/* What an operation needs to know of its request. A map would keep every id; this keeps hashes. */
#ifndef ANALYZE_USAGE_REQUEST_INDEX_H
#define ANALYZE_USAGE_REQUEST_INDEX_H

#include "base/map.h"

struct indexed_request {
    uint64_t id_hash;
    uint32_t model; /* its place among the index's models */
    bool is_covered;
};

/* Zeroed, it is empty and ready. Add every request, finish once, then look up. */
struct request_index {
    ARRAY(struct indexed_request) requests;
    uint32_t *slots; /* by hash: a place among the requests, from 1; 0 is empty */
    size_t slot_count;
    struct strings models;
    struct map model_places;
};

/* The model may be NULL, and must live as long as the index. */
void request_index_add(struct arena *arena, struct request_index *index, const char *id,
                       const char *model, bool is_covered);
void request_index_finish(struct arena *arena, struct request_index *index);

/* NULL if the id is NULL or was not added. */
const struct indexed_request *request_index_find(const struct request_index *index, const char *id);

#endif
