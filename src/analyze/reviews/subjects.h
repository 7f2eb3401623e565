/* Reviews, counted once each and gathered by what they reviewed. */
#ifndef ANALYZE_REVIEWS_SUBJECTS_H
#define ANALYZE_REVIEWS_SUBJECTS_H

#include "analyze/analysis.h"
#include "analyze/rules/review.h"
#include "analyze/rules/status.h"
#include "base/map.h"

struct issue {
    enum grade grade;
    const char *id;
    const char *summary;
    const char *file;
    bool is_resolved;
    bool is_new; /* no earlier pass over the subject found it */
};

/* One reviewer's pass. */
struct review {
    struct place place;
    const char *task;
    const char *attempt;
    const char *subject;
    const char *group;
    const char *record;
    const char *commit;
    const char *reviewer;
    int64_t round; /* its `iteration`, else the number of its commit among those reviewed */
    bool has_iteration;
    enum verdict verdict;
    bool has_issues; /* they are recorded, be it as none */
    ARRAY(struct issue) issues;
    bool is_overridden;
};

/* A story, a pull request, or a review that does not say what it was of. */
struct subject {
    struct place place; /* of its last review, or of its task */
    const char *name;
    const char *task;
    enum progress task_progress;
    ARRAY(struct review *) reviews;
    int64_t rounds;
    bool has_round_limit; /* its rounds are an orchestrator's, which has a limit of its own */
    enum verdict outcome; /* of its last round */
    bool is_overridden;
    struct grades found; /* each issue once */
    struct grades open;  /* what its last round left */
    bool has_issues;
};

struct subjects {
    ARRAY(struct subject *) all; /* oldest first */
    struct map by_task;          /* the latest, by project_key */
    ARRAY(struct review *) reviews;
};

int subjects_load(struct analysis *analysis, struct subjects *subjects, struct error *err);

/* 1 if it passed in its first round, 0 if not, UNKNOWN if that is not recorded. */
int64_t subject_passed_first(const struct subject *subject);

/* Whether it has issues on record, but took rounds whose issues are not. */
bool subject_lacks_rounds(const struct subject *subject);

/* "1 critical and 2 high", down to the given grade; "" if there are none. */
const char *grades_describe(struct arena *arena, const struct grades *grades, enum grade lowest);

/* Loads the reviews alone, in order and without the repeats that a gate's records make. */
int reviews_load(struct analysis *analysis, struct subjects *subjects, struct error *err);

#endif
