/*
 * The epics analyzer finds stories that failed or were completed in name only, and metrics that
 * claim more than was measured. load.c gathers each epic's stories from whatever speaks of them,
 * joins.c and threads.c add their commits, reviews and spend, and stories.c settles outcomes, times
 * and totals. The rules, the section and the six questions of a chunked workflow only read the
 * result, as does the retrospective.
 */
#ifndef ANALYZE_EPICS_EPICS_H
#define ANALYZE_EPICS_EPICS_H

#include "analyze/stats/stats.h"
#include "analyze/subjects/subjects.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

#define IN_NAME_ONLY "story-completed-in-name-only"

enum {
    MOST_STORIES_IN_FINDING = 4
};

/* In all these, what is not recorded is NULL, UNKNOWN or NAN. */

struct chunk {
    struct place place;
    const struct chunk *next; /* of its story */
    const char *task;
    const char *size;
    const char *failure_reason;
    int64_t duration_ms;
    int64_t success;
    int64_t retries;
    int64_t items;    /* of the story's checklist */
    int64_t files;    /* created or modified */
    bool was_skipped; /* it never ran, because one that it needed had failed */
};

/* A row of the view attempt_total. */
struct attempt {
    struct place place;
    const struct attempt *next; /* of its story, the newest first */
    const char *task;
    const char *epic;
    const char *status;
    int64_t end_ms;
    int64_t duration_ms;
    int64_t timed_ms;
    int64_t timed_out;
    int64_t rounds;
    int64_t round_limit;
    int64_t finished_runs;
    int64_t limit_hits;
    int64_t turn_limit;
};

struct story_commit {
    struct place place;
    const char *subject;
    bool is_merge;
    int64_t lines_changed;
};

/* A later version of a file said otherwise. Its time is that of the commit. */
struct revision {
    struct place place;
    const char *field;
    const char *old_value;
    const char *new_value;
    const char *commit;
};

struct revisions {
    struct revision *items; /* oldest first */
    size_t count;
    size_t capacity;
};

/* What a story's start and end rest on. Only the first two say how long the work took. */
enum story_times {
    TIMES_NONE,
    TIMES_RECORDED,
    TIMES_ATTEMPTS,
    TIMES_COMMITS, /* its first and last commit, which may be the same */
    TIMES_STATUS   /* it ends with the commit that marked it done; its start may be UNKNOWN */
};

enum joined_kind {
    JOINED_COMMIT,
    JOINED_RUN,
    JOINED_THREAD,
    JOINED_TEST_RUN,
    JOINED_REVIEW,
    JOINED_KIND_COUNT
};

struct join_counts {
    int64_t of[JOINED_KIND_COUNT];
};

/* When commits changed a story's status. */
struct marks {
    int64_t begun_ms;
    int64_t first_done_ms;
    int64_t last_done_ms;
    int64_t leap_ms; /* it came in as done, or went there straight from the backlog */
    const struct revision *reopening; /* the first that took its "done" back */
};

struct story {
    struct place place;
    struct epic *epic;
    struct story *next; /* of its epic, in the order of the plan */
    const char *title;
    const char *status;
    const char *own_status; /* by its own file */
    const char *own_file;
    struct grades unticked; /* the review findings that this file leaves open */
    const char *worst_open;
    int64_t worst_open_line;
    int64_t deferred_severe;
    enum progress progress;
    bool is_in_name_only;   /* completed, though its tests, chunks or review say no */
    const char *epic_id;    /* by its own fact */
    const char *former_ids; /* one on each line; other facts may still name it by them */
    bool is_removed;        /* from its epic's plan */
    bool was_renamed;
    bool has_document;
    const char *reason; /* for failing or being skipped */
    int64_t test_attempts;
    int64_t tests_passed;
    int64_t integration_tests_passed;
    int64_t chunks_planned;
    int64_t chunks_completed;
    int64_t chunks_failed;
    int64_t chunks_skipped;
    int64_t retries;
    int64_t rounds; /* of all its attempts */
    int64_t planner_ms;
    int64_t implementation_ms;
    int64_t checking_ms; /* testing and review */
    int64_t duration_ms;
    int64_t lost_ms; /* in chunks that failed, and attempts that did not get through */
    const struct chunk *chunks;
    const struct attempt *attempts;
    int64_t attempt_count;
    const struct attempt *deciding; /* the one that its status rests on */
    const struct subject *review;
    const char *branch;
    const char *model;
    int64_t estimate_minutes;

    /* What is joined to it. */
    int64_t start_ms;
    int64_t end_ms;          /* UNKNOWN while it is open */
    bool is_end_upper_bound; /* it was done by then */
    enum story_times times;
    ARRAY(struct story_commit) commits; /* oldest first */
    int64_t reviewed;      /* subjects, also those that only name its commit or branch */
    int64_t severe_issues; /* that its review left open, outside its own file */
    struct revisions revisions;
    struct marks marks;
    int64_t tokens;
    bool has_spent_tokens; /* they are those of its requests and runs, and not its own count */
    double cost_usd;
    bool is_cost_lower_bound;
    struct join_counts joined;
    int64_t compactions;
    int64_t items; /* of its checklist */
    int64_t items_ticked;
    struct place checklist; /* its first item */
    int64_t lines_changed;  /* by its commits, like the next */
    int64_t test_files;
    struct map test_paths;
    ARRAY(struct story_commit) late_fixes; /* after it was marked done */
};

/* What an epic's own metrics say. */
struct reported {
    int64_t start_ms;
    int64_t end_ms;
    int64_t duration_ms;
    int64_t stories;
    int64_t completed;
    int64_t failed;
    int64_t skipped;
    int64_t chunks;
};

/* An action item that an epic's retrospective left. */
struct action {
    struct place place;
    const char *title;
    const char *status;
};

struct epic_totals {
    int64_t stories; /* those never started included */
    int64_t completed;
    int64_t in_name_only;
    int64_t really_done; /* the other completed ones */
    int64_t checked;     /* completed stories with tests, chunks or a review to hold that against */
    int64_t failed;
    int64_t skipped;
    int64_t open;    /* recorded as not started or under way */
    int64_t unknown; /* nothing says how they stand */
    int64_t ended;   /* all others */
    int64_t chunks_planned;
    int64_t chunks_completed;
    int64_t retries;
    int64_t rounds;
    int64_t planner_ms;
    int64_t tokens;
    double cost_usd;
    int64_t work_ms; /* the stories' times added up; they may have run side by side */
};

/* What later commits did to a finished epic's metrics. */
struct rewrite {
    const struct revision *of_duration; /* the first that replaced it */
    int64_t measured_ms;                /* what that replaced */
    int64_t claimed_ms;                 /* what the last such put in its place */
    const struct revision *of_failures; /* the first that erased some */
    int64_t failures_erased;
    struct strings stories_erased; /* those of them that are known by id */
};

struct epic {
    struct place place; /* its time is that of the last thing known to have happened in it */
    const char *title;
    const char *status;
    const char *outcome;     /* "reverted" or the like, by the team's own retrospective */
    enum progress progress;  /* done also if it was left open with all its stories done */
    bool has_begun;          /* something in it has left the backlog */
    int64_t start_ms;        /* its own, else its first story's */
    int64_t end_ms;          /* its own, else its last story's so far */
    bool is_end_upper_bound; /* it was done by then */
    int64_t duration_ms;     /* as recorded, never from commits */
    int64_t last_run_ms;     /* in its place, if only a run over some of its stories was timed */
    int64_t lines_changed;   /* by its stories' commits, each once */
    int64_t unlogged_ms;     /* the part of its own duration that no run of it accounts for */
    int64_t tasks_planned;   /* by its orchestrator, those never started included */
    int64_t tasks_completed; /* by its orchestrator, at the end of its last run */
    struct reported reported;
    bool has_counts_only;  /* its metrics count its stories, and name only those in trouble */
    bool has_lost_stories; /* to a later version of its plan */
    size_t rank;           /* in the report, from 0 for the latest */
    struct epic_totals totals;
    struct rewrite rewrite;
    int64_t commits_from_ms; /* where a history that lacks its older commits begins; else 0 */
    struct story *stories;   /* the first */
    int64_t story_count;
    ARRAY(struct action) actions;
    struct revisions revisions;
    const char *gate_status;
    int64_t scenarios_passed;
    int64_t compactions; /* by its own summary, like the next */
    int64_t tokens;
    bool admits_estimate; /* its own notes call its duration one */
    bool is_estimated;    /* that, or git shows that the measured duration was replaced */
    ARRAY(const struct subject *) reviews; /* also those of its time that name no story */
    struct strings joined_ids;   /* of its threads, test runs, commits and debugging attempts */
    struct join_counts joined;   /* each fact once, however many of its stories it names */
    struct join_counts unjoined; /* between its start and end, and joined to no story at all */
};

struct epics {
    struct epic **items; /* oldest first, on each clock */
    size_t count;
    size_t capacity;
    struct join_counts joined; /* from epics_load: of the period, in projects that have epics */
    struct join_counts unjoined;
};

int epics_load(struct analysis *analysis, struct epics *epics, struct error *err);

/* stories.c */

/* Outcomes come first, as joins depend on them; times and totals follow from what was joined. */
void epic_settle_outcomes(struct epic *epic);
void epic_settle_times(struct arena *arena, struct epic *epic);
void epic_settle_totals(struct epic *epic);

/* Dated epics come before the others, and those only planned last, the next one first. */
struct epics epics_newest_first(struct arena *arena, const struct epics *epics);

/* Whether its title only spells out its id, as "Cart model" does for 4-1-cart-model. */
bool story_title_is_its_id(struct arena *arena, const struct story *story);

/* "epic 4", or an id such as "FEAT-12" as it is. */
const char *epic_label(struct arena *arena, const struct epic *epic);

/* The same with the title: "epic 4 (Checkout)". */
const char *epic_full_label(struct arena *arena, const struct epic *epic);

/* Whether its tests, its chunks or a review outside its own file speak against it. */
bool story_has_flaws(const struct story *story);

/* Whether a workflow's metrics speak of it, and not only a plan. */
bool story_has_metrics(const struct story *story);

/* rules.c, rewrites.c and records.c */

/* A finding about one story, or about the whole epic if the story is NULL. */
struct finding *epic_begin_finding(struct analysis *analysis, const char *rule,
                                   const struct epic *epic, const struct story *story);

/* Open findings, long reviews and records that disagree. The epics come newest first. */
void epics_check_records(struct analysis *analysis, const struct epics *epics);

void epic_check_stories(struct analysis *analysis, const struct epic *epic);

/* Rewritten metrics and empty gates. */
void epics_check_trust(struct analysis *analysis, const struct epics *epics);
struct rewrite epic_find_rewrite(struct arena *arena, const struct epic *epic);

/* False if the epic lacks the very facts that the rule holds against its stories. */
bool epic_could_show(const struct epic *epic, const char *rule);

/* "ran out of its 5 rounds": how a story that failed came to its end. */
const char *story_describe_failure(struct arena *arena, const struct story *story);

/* detail.c */

/* "completed 4 of 5 stories in 2 h, but 2 in name only" */
const char *epic_describe_outcome(struct arena *arena, const struct epic *epic);

/* "2 h", or "an estimated 2 h" where it was not measured. */
const char *epic_describe_duration(struct arena *arena, const struct epic *epic);

/* Adds the charts and tables of one epic's stories and chunks. */
void epic_add_detail(struct arena *arena, struct section *section, const struct epic *epic);

void epic_add_metrics(struct arena *arena, json_t *metrics, const struct epic *epic,
                      bool with_stories);
void join_counts_add_metrics(json_t *metrics, const char *key, struct join_counts counts);

/* "12 commits and 3 test runs"; NULL if all are 0. */
const char *join_counts_describe(struct arena *arena, struct join_counts counts);

/*
 * Answers the six questions for the epics that are asked about, in the section and under
 * "questions". The others only serve for comparison.
 */
void epics_add_answers(const struct analysis *analysis, struct section *section, json_t *metrics,
                       const struct epics *asked, const struct epics *others);

#endif
