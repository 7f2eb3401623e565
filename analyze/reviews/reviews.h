/*
 * The reviews analyzer holds each reviewed change (analyze/subjects/) against the workflow's rules
 * (analyze/policy/review.h). It counts rounds and issues (reviews.c), compares reviewers
 * (reviewers.c), and finds reviews that went wrong (rules.c), overrides and bypasses against the
 * policy (overrides.c), commits without a review (commits.c) and work that fails review again and
 * again (rework.c). `check review` finds the review under way (current.c) and applies the same
 * rules to it (check.c).
 */
#ifndef ANALYZE_REVIEWS_REVIEWS_H
#define ANALYZE_REVIEWS_REVIEWS_H

#include "analyze/subjects/subjects.h"

enum {
    MOST_CITED = 8 /* places, for one finding */
};

struct subject_list {
    ARRAY(const struct subject *);
};

/*
 * Adds the findings, the section and the metrics; nothing if there is nothing to tell. Commits,
 * overrides and reworks are read here, and keep to the analysis's focus if it has one.
 */
int reviews_report(struct analysis *analysis, struct subject_list subjects, struct error *err);

/* Whether it has used up its rounds and nobody has decided what becomes of it. */
bool subject_is_stuck_at_cap(const struct subject *subject, const struct workflow_settings *limits);

/* The first critical or high issue that round 1 did not have, or NULL. */
const struct issue *subject_late_issue(const struct subject *subject);

/* Two rounds of a pull request that share a reviewer's conversation. */
struct reuse {
    const struct review *earlier;
    const struct review *later; /* NULL if there are none */
};

/* The last such pair. */
struct reuse subject_reused_conversation(struct arena *arena, const struct subject *subject);
void subject_report_reuse(struct analysis *analysis, const struct subject *subject,
                          struct reuse reuse);

/* Adds a finding for each rule that its reviews broke. */
void subject_find_problems(struct analysis *analysis, const struct subject *subject);

/* Whether the fact lies in the period, and it or its task, which may be NULL, in any focus. */
bool reviews_include(const struct analysis *analysis, const struct place *place, const char *task);

/* What the parts of the report share. Each array is by project, and then oldest first. */
struct review_report {
    struct analysis *analysis;
    struct subject_list subjects;
    ARRAY(struct override) overrides;
    ARRAY(struct marked_commit) commits;
    ARRAY(struct attempt) attempts;
    bool has_news; /* those hold something to tell, in the period and the focus */
    bool has_tasks;
    struct section *section;
    json_t *metrics;
};

int commits_load(struct review_report *report, struct error *err);
void commits_report(const struct review_report *report);

/*
 * Whether a commit that skipped review lies within a day of the place. `next` is where the search
 * goes on, so the places must come in order.
 */
bool commits_skip_review_near(const struct review_report *report, size_t *next,
                              const struct place *place);

void reviewers_report(const struct review_report *report);

int overrides_load(struct review_report *report, struct error *err);
void overrides_report(const struct review_report *report);

int rework_load(struct review_report *report, struct error *err);
void rework_report(const struct review_report *report);
extern const char rework_not_recorded[];

/* The first of the pointers that is set holds. */
struct current_review {
    const struct subject *subject;  /* with only the reviews that still speak of the work */
    const struct review *request;   /* a round that was asked for and has no answer */
    const struct subject *finished; /* the latest, which the work has moved on from */
    int64_t seen_ms;                /* up to when all its reviewers saw the work; may be UNKNOWN */
};

int current_review_find(struct analysis *analysis, struct current_review *current,
                        struct error *err);

/* The files that may hold a reviewer's answer, but are cut off, empty or unreadable. */
int current_review_find_unread(const struct analysis *analysis, const struct subject *subject,
                               struct strings *labels, struct error *err);

/* The staged files that a review at that time may not have seen. */
int current_review_find_unseen(const struct analysis *analysis, int64_t reviewed_ms,
                               struct strings *paths, struct error *err);

#endif
