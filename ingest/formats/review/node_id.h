/* GitHub's REST objects have a number where its GraphQL objects have a node id. */
#ifndef INGEST_REVIEW_NODE_ID_H
#define INGEST_REVIEW_NODE_ID_H

#include "base/arena.h"

/* The number that the id holds, as text. Any other id stands for itself. */
const char *node_id_number(struct arena *arena, const char *id);

#endif
