/* The components of a task document. */
#ifndef INGEST_TASKS_COMPONENTS_H
#define INGEST_TASKS_COMPONENTS_H

#include "ingest/formats/tasks/markdown.h"

/* Known by its task and its name, here as in a gate's state. The task may be NULL. */
struct fact component_fact(struct arena *arena, const char *task_id, const char *name);

/* Puts those that the front matter lists, or else those of the headings. Gives their number. */
int64_t components_put(struct import *import, const json_t *front_matter,
                       const struct markdown *markdown, const char *task_id);

#endif
