/* What can be wrong with the reviews of one subject. */
#ifndef ANALYZE_REVIEWS_FINDINGS_H
#define ANALYZE_REVIEWS_FINDINGS_H

#include "analyze/subjects/subjects.h"

enum {
    MOST_CITED = 8 /* places, for one finding */
};

/* A warning about the subject. */
struct finding *subject_begin_finding(struct analysis *analysis, const char *rule,
                                      const struct subject *subject);

/* Whether it has used up its rounds and nobody has decided what becomes of it. */
bool subject_is_stuck_at_cap(const struct subject *subject, const struct workflow_settings *limits);

/* An issue and the review that lists it. */
struct sighting {
    const struct review *review;
    const struct issue *issue; /* NULL if there is none */
};

/* The first critical or high issue that round 1 did not have. */
struct sighting subject_late_issue(const struct subject *subject);

/* Two rounds of a pull request that share a reviewer's conversation. */
struct reuse {
    const struct review *earlier;
    const struct review *later; /* NULL if there are none */
};

/* The last such pair. */
struct reuse subject_reused_conversation(struct arena *arena, const struct subject *subject);
void subject_report_reuse(struct analysis *analysis, const struct subject *subject,
                          struct reuse reuse);

void subject_find_contradiction(struct analysis *analysis, const struct subject *subject);

/* All of the above. */
void subject_find_problems(struct analysis *analysis, const struct subject *subject);

#endif
