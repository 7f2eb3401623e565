/* The review that is under way now. */
#ifndef ANALYZE_REVIEWS_CURRENT_H
#define ANALYZE_REVIEWS_CURRENT_H

#include "analyze/subjects/subjects.h"

/* At most one of these is set. */
struct current_review {
    const struct subject *subject;  /* with only the reviews that still speak of the work */
    const struct review *request;   /* a round that was asked for and has no answer */
    const struct subject *finished; /* the latest, which the work has moved on from */
};

int current_review_find(struct analysis *analysis, struct current_review *current,
                        struct error *err);

/* The files that may hold a reviewer's answer, but are cut off, empty or unreadable. */
int current_review_find_unread(const struct analysis *analysis, const struct subject *subject,
                               struct strings *labels, struct error *err);

/* The staged files that were written after the review. */
int current_review_find_unseen(const struct analysis *analysis, const struct subject *subject,
                               struct strings *paths, struct error *err);

/* These add lines to the answer: the open issues, worst first, and what else the rules call for. */
void current_review_list_issues(struct analysis *analysis, const struct subject *subject);
void current_review_advise(struct analysis *analysis, const struct subject *subject);

#endif
