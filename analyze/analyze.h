/* Facts in, results out. */
#ifndef ANALYZE_ANALYZE_H
#define ANALYZE_ANALYZE_H

#include <sqlite3.h>

#include "base/error.h"
#include "model/results.h"
#include "model/retrospective.h"
#include "model/settings.h"

/* The analyzers that this version has. */
struct strings analyze_names(struct arena *arena);

/* The projects that have facts, in natural order. */
int analyze_projects(sqlite3 *db, struct arena *arena, struct strings *projects, struct error *err);

/* Runs the named analyzers, or all if none is named. */
int analyze(sqlite3 *db, const struct settings *settings, const struct strings *names,
            struct results *results, struct error *err);

/* The latest failure of the task, epic or run, or of all for NULL, as the only finding. */
int analyze_why(sqlite3 *db, const struct settings *settings, const char *id,
                struct results *results, struct error *err);

/* Every session of the period, as a table and as `sessions` in the metrics. */
int analyze_list_sessions(sqlite3 *db, const struct settings *settings, struct results *results,
                          struct error *err);

/* Turns the results of an analysis into the one session, task, run or finding that the id names.
 * Fails as wrong usage if it names none or several. */
int analyze_show(sqlite3 *db, const struct settings *settings, const char *id,
                 struct results *results, struct error *err);

struct retro_request {
    const char *wanted; /* NULL for the latest epic */
    struct retrospectives written;
    const char *epic; /* is set to the id of the one that was chosen */
};

int analyze_retro(sqlite3 *db, const struct settings *settings, struct retro_request *request,
                  struct results *results, struct error *err);

/* A finding for each limit that the staged change, or the range, lowers; errors say no to it. */
int analyze_check_limits(sqlite3 *db, const struct settings *settings, struct results *results,
                         struct error *err);

/* Whether the kind of call in the settings should go to a subagent; an error says that it must. */
int analyze_check_delegation(sqlite3 *db, const struct settings *settings, struct results *results,
                             struct error *err);

/* The tests to run for the staged change or the range, as the results' choice and verdict. */
int analyze_check_tests(sqlite3 *db, const struct settings *settings, struct results *results,
                        struct error *err);

/* Whether debugging is stuck now; if so, a warning and a rescue brief as the results' answer. */
int analyze_check_loop(sqlite3 *db, const struct settings *settings, struct results *results,
                       struct error *err);

/* Whether the latest review may be approved, or be overridden with the settings' justification. */
int analyze_check_review(sqlite3 *db, const struct settings *settings, struct results *results,
                         struct error *err);

/* Whether the task of the imported document must be split, and which review its plan needs. */
int analyze_check_plan(sqlite3 *db, const struct settings *settings, struct results *results,
                       struct error *err);

/* A commented-out `test_selection` for debrief.yml that fits the repository, which may be NULL. */
const char *analyze_propose_selection(struct arena *arena, const char *repo_top);

/* ---- memory.c: how findings stand over time: accepted, first and last seen, new ---- */

/* Marks the findings that the config accepts, and notes on others that their time is up. */
void memory_apply_acceptances(struct results *results, const struct settings *settings);

/* What a finding is new against. */
enum baseline {
    BASELINE_GATE,
    BASELINE_NIGHTLY
};

/* Fills in when each finding was seen, and whether it is new. With `is_seen` that includes now. */
int memory_recall(sqlite3 *db, struct results *results, enum baseline baseline, bool is_seen,
                  struct error *err);

struct memory_update {
    const struct strings *analyzers; /* those that ran; empty for all */
    const char *project;             /* the only one that was looked at, or NULL */
    enum baseline baseline;
    bool moves_baseline;
    enum severity fail_level; /* what is less severe was not judged, and stays new */
};

/* Stores that the findings were seen now. */
int memory_record(sqlite3 *db, const struct results *results, const struct memory_update *update,
                  struct error *err);

#endif
