/* Why work failed, and how an error's text tells. */
#ifndef MODEL_CAUSES_H
#define MODEL_CAUSES_H

#include "model/settings.h"

/* A cause, and the line that shows it. Both are NULL for work that did not fail. */
struct reason {
    const char *cause;
    const char *detail;
};

/* The cause that the team's own patterns give the line, or NULL. The line may be NULL. */
const char *cause_by_team(const struct import_settings *settings, const char *line);

/* The same by the built-in table. */
const char *cause_of(const char *line);

/*
 * The line that says most of one failure: the first that a team's pattern matches, else the one
 * that matches highest in the table, else the first, as `unknown`. Empty if there are no lines.
 */
struct reason cause_among(const struct import_settings *settings, const struct strings *lines);

#endif
