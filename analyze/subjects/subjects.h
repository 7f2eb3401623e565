/*
 * A subject is what was reviewed: a story, a pull request, or a change without a name. The passes
 * of the view review_pass are gathered by subject and put in rounds. Each issue is counted once,
 * and the outcome is that of each reviewer's last word in the last round. Where a summary merges
 * the reviewers' findings, it speaks for them.
 */
#ifndef ANALYZE_SUBJECTS_SUBJECTS_H
#define ANALYZE_SUBJECTS_SUBJECTS_H

#include "analyze/analysis.h"
#include "analyze/policy/review.h"
#include "analyze/policy/status.h"

struct issue {
    const struct review *review;
    enum grade grade;
    const char *id;
    const char *summary;
    const char *file;
    int64_t line;
    const char *found_by; /* in a merged review: reviewers, joined by commas */
    bool is_resolved;
    bool is_new; /* no earlier pass over the subject found it */
};

/* One reviewer's pass, or what several reviewers' passes came to. */
struct review {
    struct place place;
    struct subject *subject;
    const char *identity; /* of its subject, within its attempt */
    const char *attempt;
    const char *name; /* of its subject */
    const char *task;
    const char *commit;
    const char *reviewer;
    const char *scope;
    const char *continuation_id;
    int64_t round; /* its `iteration`, else the number of its commit among those reviewed */
    bool has_iteration;
    enum verdict verdict;
    const char *stated; /* the verdict in the reviewer's own word */
    bool has_issues;    /* they are listed, be it as none */
    ARRAY(struct issue) issues;
    bool has_counts;        /* its own summary counts them */
    struct grades reported; /* by that summary */
    bool has_last_word;     /* no later pass stands in for it */
    bool is_overridden;
    const char *justification; /* of that override */
    bool is_summary;           /* of the other reviews of its subject */
    bool is_joint;             /* it speaks for all reviewers */
    bool is_workflow_record;   /* a gate or a review agent wrote it */
    bool has_own_file;         /* beside those of the other reviewers */
    bool is_section;           /* of a story's own file */
    bool is_index;             /* a list of findings that are numbered from 1 */
    bool is_log_line;          /* which says only that there was a review */
};

struct reviews {
    ARRAY(struct review *);
};

struct subject {
    struct place place; /* of its last review, or of its task */
    const char *name;
    const char *task;
    enum progress task_progress;
    bool is_story; /* its task belongs to an epic */
    struct reviews reviews;
    int64_t rounds;
    bool has_round_limit; /* its rounds are an orchestrator's, which has a limit of its own */
    enum verdict outcome; /* of its last round */
    bool is_overridden;
    struct grades found; /* each issue once */
    struct grades open;  /* what its last round left */
    bool has_issues;
    const struct review *summary; /* the one that merges its reviewers' findings, or NULL */
};

struct subjects {
    ARRAY(struct subject *) all; /* oldest first */
    struct map by_task;          /* the latest, by project_key */
    struct reviews reviews;
    struct reviews requests; /* that have no answer yet */
};

int subjects_load(struct analysis *analysis, struct subjects *subjects, struct error *err);

/* Works out its issues and its outcome from its reviews, which are in the order of their rounds. */
void subject_judge(struct arena *arena, struct subject *subject);

bool subject_has_passed(const struct subject *subject);

/* 1 if it passed in its first round, 0 if not, UNKNOWN if that is not recorded. */
int64_t subject_passed_first(const struct subject *subject);

/* "pull request #12", or for one without a name "the change of 2026-03-09". */
const char *subject_label(struct arena *arena, const struct subject *subject);

/* The same, with an article where it needs one. */
const char *subject_in_sentence(struct arena *arena, const struct subject *subject);

/* What the review leaves open: by its list, else by its own counts. */
struct grades review_open_issues(const struct review *review);

/* Adds those of them that are not among the seen, which it extends. */
void review_add_open_issues(struct arena *arena, const struct review *review, struct map *seen,
                            struct grades *open);

/* Whether the subject's summary speaks for its reviewers on issues of this grade. */
bool summary_covers(const struct review *summary, enum grade grade);

/* "1 critical and 2 high", down to the given grade; "" if there are none. */
const char *grades_describe(struct arena *arena, const struct grades *grades, enum grade lowest);

/* The grade's name in prose. */
const char *grade_word(enum grade grade);

#endif
