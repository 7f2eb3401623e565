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
#include "base/member.h"
#include "base/phrase.h"
#include "model/dataset.h"

enum {
    MOST_RUNS_CITED = 10,
    USUAL_RUNS = 5 /* enough to tell the usual time limit from that of one task */
};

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
    const char *kind; /* of limit: "turn" or "time" */
    const char *unit;
    const char *symbol; /* follows a bare number */
    const char *plural; /* of the unit, as a title begins */
    const char *axis;   /* the title of a chart's limits */
    bool is_time;
};

extern const struct measure measure_of_turns;
extern const struct measure measure_of_time;

/* A row of limited_run or timed_run. */
struct run {
    struct place place;
    const char *role;
    const char *path;
    const char *model;
    const char *task;
    const char *commit; /* that it ran on */
    const char *outcome;
    bool may_lack_turns; /* it ended in an error, and nothing names another cause */
    bool is_from_transcript;
    int64_t used;         /* turns or seconds; UNKNOWN too if in another unit than the limit */
    bool is_exact;        /* otherwise `used` is an upper bound */
    int64_t limit;        /* the inner one */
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

    struct group *group;
    enum limit_basis limit_basis;
    bool is_shown;     /* it is in the window, or of the epic, that the report is about */
    bool is_explained; /* by a finding, so later rules leave it alone: one cause is one finding */
};

/* Runs in order. It points into a group, or at a selection made from one. */
struct runs {
    struct run **items;
    size_t count;
    size_t capacity;
};

/* The runs of one project, role and path. */
struct group {
    struct analysis *analysis;
    struct arena *arena;
    const struct measure *measure;
    const char *project;
    const char *role;
    const char *path;
    const char *key;
    const char *name;  /* "player (delegated)" */
    const char *where; /* " on the delegated path" or " for reviewer runs"; may be "" */
    bool is_workflow;  /* no subagents or likely chats, so any setting may be theirs */
    struct runs all;   /* up to --until: a change needs what came before it */
    struct runs shown;
    struct runs by_clock[CLOCK_NONE + 1];   /* all, as series that can each be ordered */
    const struct runs *main_series;         /* the longest of those */
    const struct configured_limit *setting; /* the one that governs it, where that is known */
    ARRAY(struct finding *) findings;
};

struct groups {
    struct group **items;
    size_t count;
    size_t capacity;
};

/* The largest group first. Work that no limit applies to, such as a chat, is left out. */
int groups_load(struct analysis *analysis, const struct measure *measure, struct groups *groups,
                struct error *err);

/* Gives each group its setting where only one can be meant, and so its runs their limits. */
struct configured_limits groups_configure(const struct analysis *analysis,
                                          const struct groups *groups);

/* Whether the binding in the config, or the names in the file and key, tie a setting to a group. */
bool group_is_named(const struct group *group, const struct mention *setting);

/* Its setting as it stands, or its usual time limit, or that of its latest run; may be UNKNOWN. */
int64_t group_limit(const struct group *group);

/* Fills in the limits of a series in which only stopped runs have one, or a setting came late. */
void runs_infer_limits(const struct runs *series);

/* Fills in `hit` where the record does not say but its outcome, turns and limit do. */
void run_infer_hit(struct run *run);

/* Whether the limit ended it. A run can reach the limit and yet have finished. */
bool run_was_stopped(const struct run *run);

/* It hit the limit; or no limit is on record, and it failed in a way that one would explain. */
bool run_may_be_cut_off(const struct run *run);

/* Whether its limit is known, and is more than a floor. */
bool run_has_limit(const struct run *run);

/* The items from `from` up to `to`; the last so many, or all; those that pass the test. */
struct runs runs_slice(const struct runs *runs, size_t from, size_t to);
struct runs runs_latest(const struct runs *runs, size_t most);
struct runs runs_where(const struct runs *runs, bool (*test)(const struct run *));

/* There must be one. */
#define FIRST(runs) ((runs).items[0])
#define LAST(runs) ((runs).items[(runs).count - 1])

/* Whether any of them is. */
bool runs_are_shown(const struct runs *runs);
void runs_explain(const struct runs *runs);

/* Hits among the runs of which it is known. */
struct rate runs_hit_rate(const struct runs *runs);

/* The limit of the last run that has one; the median of the limits. Each may be UNKNOWN. */
int64_t runs_latest_limit(const struct runs *runs);
int64_t runs_usual_limit(const struct runs *runs);

/* Limits that scale with the task vary a little without anyone changing them. */
bool limits_are_alike(int64_t a, int64_t b);

/* What they needed, and the limit that follows from it. */
struct advice runs_advice(struct arena *arena, const struct measure *measure,
                          const struct runs *runs);

/* "50" or "600 s" */
const char *amount_phrase(const struct group *group, int64_t amount);

/* "3 of 8" */
const char *rate_phrase(struct arena *arena, struct rate rate);

/* A time is given in milliseconds, and its key ends in "_ms". */
void row_amount(struct row *row, const struct group *group, const char *key, const char *title,
                int64_t amount);

/*
 * A finding about the group's affected runs, with its subject, cost, caveat and weight set. The
 * rule's name follows "turn-limit-" or "time-limit-". The key makes its id; with NULL, the first of
 * the runs does.
 */
struct finding *diagnosis_begin(struct group *group, const char *rule, const struct runs *affected,
                                const char *key);

/* NULL unless some of their hits are inferred. */
const char *inferred_hits_caveat(const struct runs *affected);

/* Each note opens with `what`. The second cites the last run with a count. */
void cite_run(struct finding *finding, const struct run *run, const char *what);
void cite_last(struct finding *finding, const struct runs *runs, const char *what);

/* Cites up to `most` runs that may have been cut off, from the first on. */
void cite_hits(struct finding *finding, const struct runs *runs, size_t most);

/* Cites the attempt that shows the outer limit, preferring one that used it up. */
void cite_outer_limit(struct finding *finding, const struct runs *runs);

/* Turns or seconds against the limit, for the series of these runs. With a mark they are shaded. */
struct chart *chart_usage(const struct runs *runs, const char *mark);

struct drop {
    struct group *group;
    int64_t old_limit;
    int64_t new_limit;
    bool is_floor;        /* the earlier runs show only that the old limit was at least that */
    struct runs earlier;  /* all that have a limit, up to the drop */
    struct runs before;   /* the latest of those, under a higher limit */
    struct runs during;   /* those under the new limit */
    size_t span;          /* of all runs from the first of these to the last */
    struct runs recovery; /* the later runs, for as long as the limit stayed raised */
    struct rate hits_before;
    struct rate hits_during;
    double p;
    bool is_over;
    bool is_reported; /* as the part of another drop that its fix missed */
    struct culprit culprit;
};

struct drops {
    struct drop *items;
    size_t count;
    size_t capacity;
};

void find_drops(struct arena *arena, const struct groups *groups);
void add_drop_data(struct finding *finding, const struct drop *drop);

/* Looks for the paths that the fix of this drop, which is one of the drops, has missed. */
void find_incomplete_fixes(const struct groups *groups, const struct drops *drops,
                           const struct drop *drop);

/* Every search for a change that was made, since among many, some find one by chance. */
struct scans {
    ARRAY(double) p;
    ARRAY(struct finding *) findings; /* of each, or NULL */
};

void find_rising_hits(const struct runs *series, struct scans *scans);

/* Gives each finding its `q`, and makes those that chance could explain suspected. */
void scans_weigh(struct arena *arena, struct scans *scans);

/* The groups' findings must have been made. */
void turn_limits_add_section(struct analysis *analysis, const struct groups *groups,
                             const struct groups *timed, const struct configured_limits *limits);

#endif
