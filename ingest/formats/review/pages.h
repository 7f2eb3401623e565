/* Whether an export holds every page of its GraphQL lists. */
#ifndef INGEST_REVIEW_PAGES_H
#define INGEST_REVIEW_PAGES_H

#include "base/map.h"
#include "ingest/import.h"

/* Starts zeroed. */
struct pages {
    struct map by_name;
    ARRAY(struct paged_list *) lists;
};

/* Notes a page of the list of that name, such as "the 'reviews' of pull request #9". */
void pages_add(struct arena *arena, struct pages *pages, const char *name, const json_t *page,
               int64_t line);

/* Warns of each list that has more than the pages showed. */
void pages_warn(struct import *import, const struct pages *pages);

#endif
