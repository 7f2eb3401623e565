/* What a change does to the limits: its mentions before and after, paired up. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_EDITS_H
#define ANALYZE_TURN_LIMITS_SOURCE_EDITS_H

#include "analyze/turn_limits/source/scanner.h"
#include "base/repo_diff.h"

struct edit {
    const char *file;             /* of `after`, if there is one */
    const struct mention *before; /* NULL if it was added */
    const struct mention *after;  /* NULL if it was removed */
    bool is_whole_file;           /* it came or went with its file */
    struct mentions neighbours;   /* all those in the file of `after` */
};

struct edits {
    struct edit *items;
    size_t count;
    size_t capacity;
};

/* The mention as the edit leaves it, or else the one that it removes. */
const struct mention *edit_subject(const struct edit *edit);

/* In these files. What only moved or was renamed is left out. */
struct edits edits_among(struct scanner *scanner, const struct repo_change *changes, size_t count);

/* The same for all the files that count and differ between two trees. */
int edits_between(struct scanner *scanner, const git_oid *before, const git_oid *after,
                  struct edits *edits, struct error *err);

#endif
