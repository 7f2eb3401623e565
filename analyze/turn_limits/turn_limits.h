/*
 * The turn-limits analyzer finds a limit that fell, that a fix missed, that is fed from the limit
 * on rounds, that is not enforced, that is hit more often than it was, or that is too low. It
 * groups runs by project, role and path, gives each the limit that it had (recorded, configured or
 * inferred), and applies the rules in that order to each series: a group's runs on one clock. The
 * inner limit is the turns of one call, and the outer limit the rounds of one task.
 * Time limits go through the same code for a drop and a low limit, with seconds in place of turns.
 */
#ifndef ANALYZE_TURN_LIMITS_TURN_LIMITS_H
#define ANALYZE_TURN_LIMITS_TURN_LIMITS_H

#include "analyze/advice.h"
#include "analyze/analysis.h"
#include "analyze/culprit/culprit.h"
#include "model/dataset.h"

enum {
    MOST_RUNS_CITED = 10,
    USUAL_RUNS = 5 /* enough to tell the usual time limit from that of one task */
};

/* Healthy workflows were seen to hit their limit in 13% of runs. */
#define HEALTHY_HIT_SHARE 0.15

/* A limit is too low if the share of runs that need more is surely above this. */
#define TOO_LOW_SHARE 0.10

enum limit_basis {
    LIMIT_RECORDED,
    LIMIT_CONFIGURED, /* the repository's setting at the time */
    LIMIT_INFERRED,   /* from the runs around it that were stopped */
    LIMIT_FLOOR       /* no more is known than that it was at least this */
};

/* What a limit is on. */
struct measure {
    const char *view; /* that lists the runs */
    const char *name; /* "turn limit" */
    const char *unit;
    const char *symbol; /* follows a bare number */
    const char *plural; /* of the unit, as a title begins */
    const char *axis;   /* the title of a chart's limits */
    const char *dropped_rule;
    const char *too_low_rule;
    bool is_time;
};

extern const struct measure measure_of_turns;
extern const struct measure measure_of_time;

/* "50" or "600 s" */
const char *measure_phrase(struct arena *arena, const struct measure *measure, int64_t amount);

/* A time is given in milliseconds, and its key ends in "_ms". */
void row_amount(struct row *row, const struct measure *measure, const char *key, const char *title,
                int64_t amount);

/* A row of limited_run or timed_run. */
struct run {
    struct place place;
    const struct measure *measure;
    const char *role;
    const char *path;
    const char *model;
    const char *task;
    const char *commit; /* that it ran on */
    const char *outcome;
    const char *failure_reason;
    bool is_from_transcript;
    int64_t used;  /* turns or seconds; UNKNOWN too if in another unit than the limit */
    bool is_exact; /* otherwise `used` is an upper bound */
    int64_t limit; /* the inner one */
    enum limit_basis limit_basis;
    int64_t hit;          /* 1, 0 or UNKNOWN */
    bool is_hit_inferred; /* from the agent's settings */
    int64_t duration_ms;
    int64_t tokens;
    double cost_usd;

    const char *epic;
    int64_t outer_limit;
    const char *attempt_status;
    const char *attempt_file;
    int64_t attempt_line;
};

/* Runs in order. It points into a group, or at a selection made from one. */
struct runs {
    struct run **items;
    size_t count;
    size_t capacity;
};

/* The runs of one project, role and path. */
struct run_group {
    const char *project;
    const char *role;
    const char *path;
    const char *key;
    const struct measure *measure;
    bool shares_path;                       /* with another role of its project */
    struct runs all;                        /* up to --until: a change needs what came before it */
    struct runs by_clock[CLOCK_NONE + 1];   /* the same, as series that can each be ordered */
    struct runs shown;                      /* those in the window */
    const struct configured_limit *setting; /* the one that governs it, where that is known */
    int64_t usual_limit;                    /* of late, for a time limit; else UNKNOWN */
    ARRAY(struct finding *) findings;
    struct map explained; /* the ids of runs that some finding already accounts for */
};

struct run_groups {
    struct run_group **items;
    size_t count;
    size_t capacity;
};

/* The largest group first. Work that no limit applies to, such as a chat, is left out. */
int run_groups_load(struct analysis *analysis, const struct measure *measure,
                    struct run_groups *groups, struct error *err);

/* Gives each group its setting where only one can be meant, and so its runs their limits. */
struct configured_limits run_groups_configure(const struct analysis *analysis,
                                              const struct run_groups *groups);

/* Whether the binding in the config, or the names in the file and key, tie a setting to a group. */
bool run_group_is_named(const struct analysis *analysis, const struct run_group *group,
                        const struct mention *setting);

/* Fills in the limits of a series in which only stopped runs have one, or a setting came late. */
void runs_infer_limits(const struct runs *series);

/* Whether the limit ended it. A run can reach the limit and yet have finished. */
bool run_was_stopped(const struct run *run);

/* It hit the limit; or no limit is on record, and it failed in a way that one would explain. */
bool run_may_be_cut_off(const struct run *run);

/* The limit, unless it is only a floor. */
int64_t run_known_limit(const struct run *run);

/* "player (delegated)" */
const char *run_group_name(const struct analysis *analysis, const struct run_group *group);

/* "on the delegated path" or "for reviewer runs" after a space; "" where nothing is recorded. */
const char *run_group_where(const struct analysis *analysis, const struct run_group *group);

/* Whether its runs are neither subagents nor likely chats, so that any setting may be theirs. */
bool run_group_is_workflow(const struct run_group *group);

/* Its series with the most runs. */
const struct runs *run_group_main_series(const struct run_group *group);

/* Its setting as it stands, or its usual limit, or that of its latest run; may be UNKNOWN. */
int64_t run_group_limit(const struct run_group *group);

/* One cause is one finding: a rule leaves alone the runs that an earlier rule explained. */
void run_group_explain(struct arena *arena, struct run_group *group, const struct runs *runs);
bool run_group_has_explained(const struct run_group *group, const struct run *run);

/* The items from `from` up to `to`. */
struct runs runs_slice(const struct runs *runs, size_t from, size_t to);

/* The last so many, or all. */
struct runs runs_latest(const struct runs *runs, size_t most);

/* There must be one. */
const struct run *runs_first(const struct runs *runs);
const struct run *runs_last(const struct runs *runs);

/* Whether it is in the window, or of the epic, that the report is about; and whether any is. */
bool run_is_shown(const struct analysis *analysis, const struct run *run);
bool runs_are_shown(const struct analysis *analysis, const struct runs *runs);

/* Hits among the runs of which it is known. */
struct rate runs_hit_rate(const struct runs *runs);

/* The limit of the last run that has one, or UNKNOWN. */
int64_t runs_latest_limit(const struct runs *runs);

/* The median of the known limits, or UNKNOWN. */
int64_t runs_usual_limit(struct arena *arena, const struct runs *runs);

/* Limits that scale with the task vary a little without anyone changing them. */
bool limits_are_alike(int64_t a, int64_t b);

struct survival runs_survival(struct arena *arena, const struct runs *runs);
struct advice runs_advice(struct arena *arena, const struct measure *measure,
                          const struct runs *runs);

/*
 * A finding about the group's affected runs, with its subject, cost, caveat and weight set. The key
 * makes its id; with NULL, the first of the runs does.
 */
struct finding *diagnosis_begin(struct analysis *analysis, struct run_group *group,
                                const char *rule, const struct runs *affected, const char *key);

/* NULL unless some of their hits are inferred. */
const char *diagnosis_hits_caveat(const struct runs *affected);

/* Each note opens with `what`. */
void diagnosis_cite_run(const struct analysis *analysis, struct finding *finding,
                        const struct run *run, const char *what);

/* Cites the last run with a count. */
void diagnosis_cite_last(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, const char *what);

/* Cites up to `most` runs that may have been cut off, from the first on. */
void diagnosis_cite_hits(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, size_t most);

/* Cites the attempt that shows the outer limit, preferring one that used it up. */
void diagnosis_cite_outer_limit(const struct analysis *analysis, struct finding *finding,
                                const struct runs *runs);
void diagnosis_cite_setting(const struct analysis *analysis, struct finding *finding,
                            const struct run_group *group);

/* Turns or seconds against the limit, run by run. If `marked` is not NULL, those runs are shaded.
 */
struct chart *chart_usage(const struct analysis *analysis, const struct run_group *group,
                          const struct runs *series, const struct runs *marked,
                          const char *mark_text);

/* Every search for a change that was made, since among many, some find one by chance. */
struct scans {
    ARRAY(double) p;
    ARRAY(struct finding *) findings; /* of each, or NULL */
};

void find_drops(struct analysis *analysis, const struct run_groups *groups);
void find_rising_hits(struct analysis *analysis, struct run_group *group, const struct runs *series,
                      struct scans *scans);

/* Gives each finding its `q`, and makes those that chance could explain suspected. */
void scans_weigh(struct arena *arena, struct scans *scans);

/* The groups' findings must have been made. */
void turn_limits_add_section(struct analysis *analysis, const struct run_groups *groups,
                             const struct run_groups *timed,
                             const struct configured_limits *limits);

#endif
