/* The folder of dated reports. */
#ifndef CLI_NIGHTLY_ARCHIVE_H
#define CLI_NIGHTLY_ARCHIVE_H

#include "base/error.h"
#include "base/map.h"

/* Makes the folder of one night. If it is new, it is marked as one that may be pruned. */
int archive_add(struct arena *arena, const char *folder, struct error *err);

/* Points `latest` at the date's folder, in one step. */
int archive_link_latest(struct arena *arena, const char *top, const char *date, struct error *err);

/* Removes the marked folders of the dates before this one. */
int archive_prune(struct arena *arena, const char *top, const char *first_kept, struct error *err);

/* Maps each date that has a report to the link that leads there from the top. */
int archive_list(struct arena *arena, const char *top, struct map *links, struct error *err);

#endif
