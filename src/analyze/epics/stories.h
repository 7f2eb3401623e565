/* Epics and their stories, put together from every kind of fact that speaks of them. */
#ifndef ANALYZE_EPICS_STORIES_H
#define ANALYZE_EPICS_STORIES_H

#include "analyze/reviews/subjects.h"

struct chunk {
    struct place place;
    const char *size;
    int64_t duration_ms;
    int64_t success;
    int64_t retries;
    const char *failure_reason;
};

struct attempt {
    struct place place;
    const char *task;
    const char *epic;
    const char *status;
    int64_t timed_out;
    int64_t rounds;
    int64_t round_limit;
    int64_t duration_ms;
    int64_t runs;
    int64_t finished_runs;
    int64_t limit_hits;
    int64_t turn_limit; /* the highest among its runs */
    int64_t errors;     /* runs that ended in one */
    const char *error;  /* their reason, if they all have the same */
};

/* Counts are UNKNOWN where nothing records them. */
struct story {
    struct place place;
    const char *title;
    const char *status;
    enum progress progress;
    const char *reason; /* for failing or being skipped */
    int64_t test_attempts;
    int64_t tests_passed;
    int64_t integration_tests_passed;
    int64_t chunks_planned;
    int64_t chunks_completed;
    int64_t chunks_failed;
    int64_t chunks_skipped;
    int64_t retries;
    int64_t planner_ms;
    int64_t implementation_ms;
    int64_t checking_ms; /* testing and review */
    int64_t duration_ms;
    ARRAY(struct chunk) chunks;
    ARRAY(const struct attempt *) attempts;
    const struct attempt *deciding; /* the one that its status rests on; may be NULL */
    const struct subject *review;   /* may be NULL */
};

/* What an epic's own summary says. */
struct reported {
    int64_t stories;
    int64_t completed;
    int64_t failed;
    int64_t skipped;
    int64_t chunks;
};

struct epic {
    struct place place; /* its time is that of the last thing known to have happened in it */
    const char *title;
    const char *status;
    int64_t start_ms;
    int64_t duration_ms;
    int64_t tasks_planned;   /* by its orchestrator, those never started included */
    int64_t tasks_completed; /* by its orchestrator, at the end of its last run */
    struct reported reported;
    ARRAY(struct story *) stories;
};

struct epics {
    struct epic *items; /* oldest first, on each clock */
    size_t count;
    size_t capacity;
};

int epics_load(struct analysis *analysis, struct epics *epics, struct error *err);

/* Whether a chunk never ran, because one that it needed had failed. */
bool chunk_was_skipped(const struct chunk *chunk);

/* Fills in a story's totals and progress from its chunks and attempts. */
void story_settle(struct story *story);

/* The issues that its review rule counts against it. */
int64_t story_open_severe_issues(const struct story *story);

/* Marked as completed with failing tests, unfinished chunks or open severe issues. */
bool story_is_done_in_name_only(const struct story *story);

/* The sum of the rounds of its attempts, or UNKNOWN. */
int64_t story_rounds(const struct story *story);

struct epic_totals {
    int64_t stories; /* those never started included */
    int64_t completed;
    int64_t in_name_only;
    int64_t checked; /* completed stories with tests, chunks or a review to hold that against */
    int64_t failed;
    int64_t skipped;
    int64_t open;           /* recorded as not started or under way */
    int64_t chunks_planned; /* this and the rest may be UNKNOWN */
    int64_t chunks_completed;
    int64_t retries;
    int64_t rounds;
    int64_t planner_ms;
    int64_t work_ms; /* the stories' times added up; they may have run side by side */
};

struct epic_totals epic_add_up(const struct epic *epic);

/* Stories completed in name only, or UNKNOWN where nothing on record could show one. */
int64_t epic_count_in_name_only(const struct epic_totals *totals);

/* "epic 4", or an id such as "FEAT-12" as it is. */
const char *epic_label(struct arena *arena, const struct epic *epic);

/* The same with the title: "epic 4 (Checkout)". */
const char *epic_full_label(struct arena *arena, const struct epic *epic);

#endif
