/* What GitHub's REST and GraphQL objects spell differently: ids, addresses and lists. */
#ifndef INGEST_REVIEW_GITHUB_OBJECT_H
#define INGEST_REVIEW_GITHUB_OBJECT_H

#include "base/member.h"

/*
 * The number of a review or a comment as text, in whichever form the object has it. A node id
 * that holds no number stands for itself. NULL if the object has no id.
 */
const char *github_id(struct arena *arena, const json_t *object);

/* "pull request #9" where the object's addresses give the number, else NULL. */
const char *github_subject(struct arena *arena, const json_t *object);

/* An item of a list, be it an array or a GraphQL connection. NULL past the end. */
const json_t *github_item(const json_t *list, size_t index);

#endif
