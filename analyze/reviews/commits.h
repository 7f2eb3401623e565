/* What the review markers in commit messages say about which commits were reviewed. */
#ifndef ANALYZE_REVIEWS_COMMITS_H
#define ANALYZE_REVIEWS_COMMITS_H

#include "analyze/analysis.h"

enum marking {
    MARKING_NONE,
    MARKING_EXEMPT, /* it has no marker and needs none */
    MARKING_REVIEWED,
    MARKING_BYPASSED
};

struct marked_commit {
    struct place place;
    const char *subject;
    const char *task;
    enum marking marking;
    const char *reason; /* for a bypass; may be NULL */
    bool is_judged;     /* it needed a review, and was made while its project used markers */
};

/* Those whose message was read, by project and then oldest first. */
struct marked_commits {
    struct marked_commit *items;
    size_t count;
    size_t capacity;
};

int marked_commits_load(struct analysis *analysis, struct marked_commits *commits,
                        struct error *err);

/* Whether it was judged, and lies in the period and the focus of the analysis. */
bool marked_commit_counts(const struct analysis *analysis, const struct marked_commit *commit);

void marked_commits_report(struct analysis *analysis, const struct marked_commits *commits,
                           struct section *section, json_t *metrics);

#endif
