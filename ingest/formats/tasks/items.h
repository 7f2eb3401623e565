/* The lines of a checklist as facts. */
#ifndef INGEST_TASKS_ITEMS_H
#define INGEST_TASKS_ITEMS_H

#include "base/map.h"
#include "ingest/formats/tasks/markdown.h"

/* "4-1" for a heading such as "Story 4.1: Cart", else NULL. The text may be NULL. */
const char *story_named_in(struct arena *arena, const char *heading);

/* Whether the line has a comment with its id. */
bool item_has_id(struct arena *arena, const struct checkbox *box);

/* For a file with no owner: the ids that their words give the items that belong to no story. */
struct strings items_stems(struct arena *arena, const struct markdown *markdown);

/*
 * Puts the checkboxes as tasks. With an owner, which is the story or the task that the whole
 * file is about, only those that are its work are put: its acceptance criteria are not.
 * An item whose stem is in `ids` gets the id that it has there.
 */
void items_put(struct import *import, const struct markdown *markdown, const char *owner,
               struct map ids);

#endif
