/* Why work failed, and how an error's text tells. */
#ifndef MODEL_CAUSES_H
#define MODEL_CAUSES_H

#include "model/settings.h"

/* The cause that the team's own patterns give the line, or NULL. The line may be NULL. */
const char *cause_by_team(const struct import_settings *settings, const char *line);

/* The same by the built-in table. */
const char *cause_of(const char *line);

#endif
