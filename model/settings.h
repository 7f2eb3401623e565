/* What the flags, the environment, debrief.yml and the defaults add up to. */
#ifndef MODEL_SETTINGS_H
#define MODEL_SETTINGS_H

#include <regex.h>

#include "base/arena.h"

/* A team's own way to tell what a shell command does, or why work failed. */
struct command_pattern {
    const char *kind; /* an operation's, or a cause */
    const char *source;
    regex_t *compiled;
};

struct command_patterns {
    struct command_pattern *items;
    size_t count;
    size_t capacity;
};

/* US dollars per million tokens. NAN where it is not given. */
struct price {
    const char *model;
    double input;
    double cache_write_5m;
    double cache_write_1h;
    double cache_read;
    double output;
};

/* What the files do not say themselves. Each may be NULL or UNKNOWN. */
struct import_settings {
    int64_t time_ms;
    const char *commit;
    const char *branch;
    const char *scope;
    int64_t turn_limit;
    struct command_patterns command_patterns;
    struct command_patterns cause_patterns;
};

/* The workflow's own rules, against which its history is judged. */
struct workflow_settings {
    int64_t max_review_rounds;
    int64_t max_test_attempts;
    int64_t reviewers;   /* who must all pass a pull request */
    int64_t max_reworks; /* failed reviews in a row that call for a fresh context */
    int64_t max_tasks_per_context;
};

/* What the workflow sets out to reach. */
struct target_settings {
    int64_t test_seconds;
    int64_t test_tokens;
    int64_t context_saved; /* percent */
};

/* When debugging counts as stuck. */
struct loop_settings {
    int64_t failures;
    int64_t window_minutes;
    int64_t rescue_minutes; /* the target from stuck to a pass */
};

/* When a task is split, and when its plan gets a deep review. */
struct planning_settings {
    int64_t advise_split_hours;
    int64_t split_hours;
    int64_t split_components;
    int64_t deep_review_hours;
    int64_t deep_review_components;
};

/* Which configured limit governs the runs of a role and path. Each text may be NULL, for any. */
struct limit_binding {
    const char *role;
    const char *path;
    const char *file;
    const char *key;
};

/* Where in the repository to look for turn limits and their changes. */
struct limit_settings {
    struct strings keys; /* names of the setting; letter case, "_" and "-" do not matter */
    ARRAY(struct limit_binding) bindings;
    bool searches_all_refs;
    const char *range; /* "A..B", or NULL */
};

struct named_cost {
    const char *key;
    int64_t tokens;
};

struct named_costs {
    struct named_cost *items;
    size_t count;
    size_t capacity;
};

/* The config's rule for delegation. A number is 0 where it sets none. */
struct delegation_settings {
    int64_t warn;
    int64_t critical;
    int64_t context_warn; /* percent */
    int64_t context_critical;
    int64_t window;
    int64_t thresholds_only; /* 1, 0 or UNKNOWN */
    struct named_costs costs;
    const char *cheap_model; /* may be NULL */

    int64_t context; /* for a check; may be UNKNOWN */
    int64_t spent;
};

/* The targets for instructions, and what counts as flooding a context. */
struct context_settings {
    int64_t max_main_lines;
    int64_t max_workflow_lines;
    int64_t max_startup_tokens;
    int64_t flood_tokens;
    int64_t verdict_tokens;
    struct strings folders; /* of workflow documents; empty for the usual ones */
};

/* A pattern for paths, and what a match leads to; that may use what it captured, as \1. */
struct path_rule {
    const char *source;
    regex_t *compiled;
    const char *result; /* a module, or a pattern for test files; NULL for `full_on` */
};

struct path_rules {
    struct path_rule *items;
    size_t count;
    size_t capacity;
};

/* Which tests a change runs. */
struct selection_settings {
    struct path_rules modules;
    struct path_rules also;
    struct path_rules full_on;
    int64_t max_modules; /* 0 for any number */
    struct strings flaky;
    double budget;
};

/* Findings that the team has decided to live with. Each of the first three may be NULL, for any. */
struct acceptance {
    const char *id;
    const char *rule;
    const char *subject;
    const char *reason;
    int64_t until_ms; /* exclusive */
};

struct settings {
    const char *top;         /* the repository's top, else the current folder; absolute */
    const char *repo_top;    /* the same, or NULL outside a repository */
    bool is_repo_named;      /* by --repo, and so meant for every project */
    const char *config_path; /* NULL if there is none */
    const char *db_path;
    const char *out_path;
    struct strings formats;
    int64_t keep_days;       /* of nightly reports; UNKNOWN keeps all */
    struct strings sources;  /* paths and glob patterns, from the config's folder */
    const char *project;     /* given to imported facts; NULL means by repository */
    bool narrows_to_project; /* a flag or variable named the project, not the config */
    bool is_project_of_repo; /* the debrief.yml at the top named it, so it lasts */

    bool reads_transcripts; /* from the agents' own folders */
    int64_t threads;        /* at least 1 */

    int64_t now_ms;
    int64_t since_ms; /* may be UNKNOWN */
    int64_t until_ms; /* exclusive; may be UNKNOWN */

    struct import_settings import;
    struct workflow_settings workflow;
    struct target_settings targets;
    struct loop_settings loops;
    struct planning_settings planning;
    struct limit_settings limits;
    struct delegation_settings delegation;
    struct context_settings context;
    struct selection_settings selection;

    const char *check_subject; /* the word after a check's name, or NULL */
    const char *justification; /* for overriding a review, or NULL */
    bool wants_recommended;    /* tests by their ranking, not by the rule */

    ARRAY(struct acceptance) acceptances;

    ARRAY(struct price) prices; /* the config's, which beat the built-in ones */
    const char *prices_date;    /* of those; may be NULL */
};

extern const struct settings default_settings;

#endif
