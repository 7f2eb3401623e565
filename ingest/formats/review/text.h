/* Reading the Markdown and HTML that reviewers, most of them bots, write. */
#ifndef INGEST_REVIEW_TEXT_H
#define INGEST_REVIEW_TEXT_H

#include "base/arena.h"

/* The first few lines that a reader sees: no comments, code blocks or folded parts. */
struct strings review_visible_lines(struct arena *arena, const char *body);

/*
 * A line without images, tags, link targets and emphasis. May be empty. The stored id of a
 * Findings Index hashes what this gives, so any other reading would count such a review twice.
 */
const char *review_plain(struct arena *arena, const char *line);

#endif
