/* Overridden reviews and bypassed gates, held against the policy. */
#ifndef ANALYZE_REVIEWS_OVERRIDES_H
#define ANALYZE_REVIEWS_OVERRIDES_H

#include "analyze/reviews/commits.h"
#include "analyze/reviews/reviews.h"

struct override {
    struct place place;
    bool is_of_gates; /* all of them were lifted, not one review */
    const char *justification;
    const struct subject *subject; /* NULL, like the next, if the review is not on record */
    const struct review *review;
};

/* By project and then oldest first. */
struct overrides {
    struct override *items;
    size_t count;
    size_t capacity;
};

/* Those in the period and the focus of the analysis, and those of the subjects. */
int overrides_load(struct analysis *analysis, const struct subject_list *subjects,
                   struct overrides *overrides, struct error *err);

void overrides_report(struct analysis *analysis, const struct overrides *overrides,
                      struct section *section, json_t *metrics);

/* The gates that were lifted with no reason, where no commit tells of it. */
void overrides_find_bypasses(struct analysis *analysis, const struct overrides *overrides,
                             const struct marked_commits *commits);

#endif
