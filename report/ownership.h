/* Telling the files that debrief wrote, and may replace or remove, from the user's own. */
#ifndef REPORT_OWNERSHIP_H
#define REPORT_OWNERSHIP_H

#include "base/file.h"

#define CHARTS_FOLDER "charts"

/* The first line of a chart's file. Never change it, or older ones are no longer known. */
#define CHART_MARK "<!-- Written by debrief, which replaces or removes it. -->\n"

/* Whether it is a regular file that debrief wrote and, as far as that shows, nobody has edited. */
bool ownership_is_ours(const char *path);

/* Whether writing to the path would lose nothing of the user's. */
bool ownership_allows_writing(const char *path);

/* Fails if the set would replace a file of the user's. */
int ownership_check(const struct file_set *set, struct error *err);

/* Ends report.md with a checksum, since people add their notes to it. */
void ownership_sign_markdown(struct buf *out, struct arena *arena);

/* Adds a file that has no room for a mark, and beside it a hidden one with its checksum. */
void ownership_add_with_receipt(struct file_set *set, const char *path, const char *text);

#endif
