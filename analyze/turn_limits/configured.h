/* The limits that the repository sets, and the runs that they govern. */
#ifndef ANALYZE_TURN_LIMITS_CONFIGURED_H
#define ANALYZE_TURN_LIMITS_CONFIGURED_H

#include "analyze/turn_limits/runs.h"
#include "analyze/turn_limits/source/scanner.h"

struct limit_change {
    const char *commit;
    int64_t time_ms;
    int64_t before; /* UNKNOWN where the commit brought the setting in */
    int64_t after;
};

/* A setting with a number, as HEAD has it. */
struct configured_limit {
    const char *file;
    int64_t line;
    const char *key;
    const char *value;
    int64_t number;
    size_t occurrence;                  /* among the mentions of its key in its file */
    ARRAY(struct limit_change) changes; /* along first parents, the newest first */
    struct strings governs;             /* the names of the groups that it is joined to */
};

struct configured_limits {
    struct scanner scanner;
    ARRAY(struct configured_limit) all;
    const char *problem; /* why they could not all be read, or NULL */
};

/* None without a repository. */
void configured_load(struct analysis *analysis, struct configured_limits *limits);

/* Its number when the run was made: at the run's commit, or else at its time. May be UNKNOWN. */
int64_t configured_at(struct configured_limits *limits, const struct configured_limit *limit,
                      const struct run *run);

/*
 * Gives each group its setting, where the config names one or only one can be meant, and the
 * group's runs their limit where they do not record it.
 */
void configured_join(struct analysis *analysis, struct configured_limits *limits,
                     const struct run_groups *groups);

/* Whether the binding in the config, or the names in the file and key, tie a setting to a group. */
bool configured_names_group(const struct analysis *analysis, const char *file, const char *key,
                            const struct run_group *group);

#endif
