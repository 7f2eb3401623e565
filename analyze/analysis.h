/* What every analyzer works with. */
#ifndef ANALYZE_ANALYSIS_H
#define ANALYZE_ANALYSIS_H

#include "analyze/figures.h"
#include "analyze/stats/stats.h"
#include "base/map.h"
#include "base/repo.h"

/* What the workflow sets out to reach, scored where there is data. */
struct target {
    const char *key; /* under metrics.targets */
    const char *title;
    const char *goal;     /* "at most 10 min" */
    const char *measured; /* with its counts: "a median of 14 min in 3 loops" */
    bool is_met;
};

/* The targets that are held against the median of many cases, from all projects. */
enum pooled_target {
    TARGET_TEST_TIME,     /* milliseconds of a targeted run */
    TARGET_TEST_TOKENS,   /* of a test command's output */
    TARGET_CONTEXT_SAVED, /* percent of what a subagent took in */
    POOLED_TARGET_COUNT
};

struct targets {
    ARRAY(struct target) scored;
    struct sample cases[POOLED_TARGET_COUNT];
};

struct analysis {
    sqlite3 *db;
    const struct settings *settings;
    struct results *results;
    struct arena *arena;     /* the results' own, so what is loaded can be shown without a copy */
    const char *analyzer;    /* the one that is running */
    const char *project;     /* the only one to look at, or NULL */
    const struct map *focus; /* for a retrospective: the only tasks, threads and test runs */
    struct strings projects;
    struct figures figures;
    struct targets targets;
    struct repo *repo;          /* for analysis_repo */
    const char *former_project; /* what its project was called before, or NULL */
    const char *repo_problem;   /* why there is one that cannot be opened, or NULL */
    struct threads *threads;    /* for threads_get */
    struct failures *failures;  /* for failures_load */
};

/* For the WHERE clause of a query from analysis_query. */
#define OF_PROJECT "(:project IS NULL OR project = :project)"
#define IN_PROJECT(view) "(:project IS NULL OR " view ".project = :project)"

/* With :project, :since and :until bound. */
struct query analysis_query(const struct analysis *analysis, const char *sql);

/* Whether the time lies between --since and --until. Without those, everything does. */
bool analysis_covers(const struct analysis *analysis, int64_t time_ms);

/* The repository of --repo or of here; NULL if there is none, or it is another project's. */
const struct repo *analysis_repo(const struct analysis *analysis, const char *project);

/* For a check: the project that was asked for, else the only one, else the repository's, or "". */
const char *analysis_project_here(const struct analysis *analysis);

/* The name, with its project in front where the report has several. */
const char *analysis_name(const struct analysis *analysis, const char *project, const char *name);

/* The rule is in model/rules.c. The key tells it from the rule's other findings, and must stay the
 * same from night to night. */
struct finding *analysis_add_finding(struct analysis *analysis, const char *rule,
                                     const char *project, const char *key);

/* Adds the place as evidence. The latest one gives the finding its date. */
void analysis_cite(const struct analysis *analysis, struct finding *finding,
                   const struct place *place, const char *note);

/* The running analyzer's section and its object under `metrics`. */
struct section *analysis_add_section(struct analysis *analysis, const char *title);
struct section *analysis_add_first_section(struct analysis *analysis, const char *title);
json_t *analysis_add_metrics(struct analysis *analysis);

/* Fails as wrong usage if the settings narrow it to a project that has no facts. */
int analysis_begin(struct analysis *analysis, sqlite3 *db, const struct settings *settings,
                   struct results *results, struct error *err);

void analysis_end(struct analysis *analysis);

/* Both, around one piece of work. What it adds goes under the analyzer's name. */
int analysis_run(sqlite3 *db, const struct settings *settings, struct results *results,
                 const char *analyzer, int (*work)(struct analysis *, struct error *),
                 struct error *err);

/* For a check that has no ground for a yes or a no. The text goes on from "cannot tell". */
void analysis_cannot_tell(const struct analysis *analysis, const char *what);

/* Adds a case to the pool, unless it is UNKNOWN. */
void targets_observe(struct analysis *analysis, enum pooled_target target, int64_t amount);
void targets_score(struct analysis *analysis, struct target target);

/* Adds the scorecard's section and metrics, if anything was scored. */
void targets_publish(struct analysis *analysis);

#endif
