/* Which list a file is. Two lists of one title may well both say "Write the tests". */
#ifndef INGEST_TASKS_IDENTITY_H
#define INGEST_TASKS_IDENTITY_H

#include "ingest/formats/tasks/markdown.h"

/*
 * For the items that belong to no story: their ids, by their stems (schema/listings.h). Empty for
 * standard input. Call it before any fact is put.
 */
struct map list_identify(struct import *import, const struct markdown *markdown);

#endif
