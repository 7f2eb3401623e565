/* Reading what reviewers, most of them bots, write in Markdown and HTML, and GitHub's ids. */
#ifndef INGEST_REVIEW_H
#define INGEST_REVIEW_H

#include "ingest/formats/fields.h"

struct review_headline {
    const char *label; /* the reviewer's own word for its severity, in lower case; may be NULL */
    const char *title; /* its first line of plain text, without that word; may be NULL */
};

struct review_headline review_headline(struct arena *arena, const char *body);

/* One of our five severities for a label in lower case, which may be NULL. */
const char *review_severity(const char *label);

/*
 * A line without images, tags, link targets and emphasis. May be empty. The stored id of a
 * Findings Index hashes what this gives, so any other reading would count such a review twice.
 */
const char *review_plain(struct arena *arena, const char *line);

/* Whether a bot says that it did not review, as for a usage limit. The login may be NULL. */
bool review_is_notice(struct arena *arena, const char *login, const char *body);

/* Whether a comment of the conversation presents itself as a review. */
bool review_is_announced(struct arena *arena, const char *body);

/* The number that a GraphQL node id holds, as text. Any other id stands for itself. */
const char *node_id_number(struct arena *arena, const char *id);

#endif
