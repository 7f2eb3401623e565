/* Gathers the reviews and comments of a GitHub export into one fact per reviewer's pass. */
#ifndef INGEST_REVIEW_PASSES_H
#define INGEST_REVIEW_PASSES_H

#include "ingest/formats/review/pages.h"

/* Starts zeroed, but for `import` and an UNKNOWN `newest_ms`. Keeps no pointer into a record. */
struct review_passes {
    struct import *import;
    const char *subject; /* of the pull request being read, for items that name none; may be NULL */
    int64_t line;        /* of the record being read, for items that have none of their own */

    struct map by_id;
    struct map by_reviewer; /* passes that the export gives no id */
    struct map issues_by_id;
    struct map issues_by_text; /* those that came with a review, for its threads to find */
    struct map key_uses;
    ARRAY(struct review_pass *) all;
    struct pages pages;
    int64_t newest_ms;
};

/* Each takes its object in the spelling of REST, of GraphQL or of `gh`. */
void passes_add_review(struct review_passes *passes, const json_t *review);
void passes_add_inline_comment(struct review_passes *passes, const json_t *comment);
void passes_add_thread(struct review_passes *passes, const json_t *thread);
void passes_add_conversation_comment(struct review_passes *passes, const json_t *comment);

/* Puts the facts and frees what the passes hold. */
void passes_finish(struct review_passes *passes);

/* The object's line, or else its record's. */
int64_t passes_line(const struct review_passes *passes, const json_t *object);

#endif
