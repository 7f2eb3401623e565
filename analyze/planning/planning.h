/*
 * The planning analyzer holds the work against its plan. tasks.c reads the tasks and replays their
 * changes in git. The parts then each add their sentences, tables, findings and metrics: estimates
 * against the time taken and the split rule (estimates.c), ticks and skips (checklists.c), and
 * tasks that were added after work had begun (scope.c). `check plan` (check.c) applies the rules of
 * analyze/policy/plan.h to one task document.
 */
#ifndef ANALYZE_PLANNING_PLANNING_H
#define ANALYZE_PLANNING_PLANNING_H

#include "analyze/analysis.h"
#include "analyze/policy/plan.h"
#include "analyze/policy/status.h"

enum {
    PLANNING_MOST_BARS = 12,
    PLANNING_MOST_EVIDENCE = 8,
    PLANNING_MOST_NAMED = 3
};

enum task_kind {
    TASK_WHOLE, /* a story, or the task of a document */
    TASK_COMPONENT,
    TASK_ITEM
};

/* Where the time that a task took comes from, the best first. */
enum actual_basis {
    ACTUAL_DURATION,
    ACTUAL_ATTEMPTS,
    ACTUAL_ELAPSED, /* from its start to its end, pauses included */
    ACTUAL_BASIS_COUNT
};

/* Text may be NULL, and numbers UNKNOWN. */
struct planned_task {
    struct place place;
    enum task_kind kind;
    const char *epic;
    const char *parent;
    const char *list;
    const char *heading;
    const char *label;
    const char *title;
    const char *status;
    enum progress progress;
    const char *skip_reason;
    const char *caveat;
    struct plan_size size;
    int64_t amended; /* known only for a task that has a document */
    int64_t tries;   /* the most among its attempts, its tries at tests and its review rounds */
    int64_t actual_ms;
    enum actual_basis actual_basis;
    bool is_markdown_line;
    bool shares_list_title; /* another file has a list with the title of its own */
    bool is_gone;           /* a later version of its file no longer has it */
    bool is_in_focus;       /* of the retrospective; always true without one */
    bool has_history;       /* git shows its status changing, or it coming or going */

    /* Times of commits, but for an end that is recorded. */
    int64_t added_ms; /* to a file that was there before */
    int64_t removed_ms;
    int64_t begun_ms; /* when it was first seen to be under way or over */
    int64_t ended_ms;
    const char *added_in; /* the commit */
};

struct planned_tasks {
    struct planned_task **items;
    size_t count;
    size_t capacity;
};

/* The tasks of one epic, one checklist, one project or one reason to skip. */
struct task_group {
    const char *project;
    const char *name;
    struct planned_tasks tasks;
};

struct task_groups {
    struct task_group **items;
    size_t count;
    size_t capacity;
};

struct planning {
    struct analysis *analysis;
    struct arena *arena;
    struct planned_tasks tasks; /* in the order of their files */
    struct map by_key;          /* by project_key */
    struct planned_tasks shown; /* still planned, and within the retrospective or the period */
    struct section *section;
    json_t *metrics;
    struct strings conclusions;
    struct strings unknowns; /* what is not recorded, and how to record it */
};

int planning_load(struct planning *planning, struct error *err);

void planning_judge_estimates(struct planning *planning);
void planning_judge_splits(struct planning *planning);
void planning_judge_scope(struct planning *planning);
void planning_judge_checklists(struct planning *planning);
void planning_judge_skips(struct planning *planning);

/* Its id, or for an item its written id and its title. */
const char *task_name(struct arena *arena, const struct planned_task *task);

/* What it belongs to: "epic 4", "story 4-1" or "the list “Shop tasks”". NULL if nothing. */
const char *task_group_name(struct arena *arena, const struct planned_task *task);

/* Puts the task into the group of that key, which is made with that name if it is new. */
void tasks_group_add(struct arena *arena, struct task_groups *groups, struct map *by_key,
                     const char *key, const char *name, struct planned_task *task);

/* By task_group_name. Leaves out components, and the tasks that belong to nothing. */
struct task_groups tasks_group(struct arena *arena, const struct planned_tasks *tasks);
struct task_groups tasks_by_project(struct arena *arena, const struct planned_tasks *tasks);

void planning_conclude(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);

/* The task's name, with its project where the report has several. */
const char *planning_name(const struct planning *planning, const struct planned_task *task);

/* "a, b and 4 more" */
const char *planning_names(const struct planning *planning, const struct planned_tasks *tasks);

/* A finding about the tasks, of which there must be some. It lists their ids. */
struct finding *planning_add_finding(struct planning *planning, const char *rule, const char *key,
                                     const struct planned_tasks *tasks);

/* Does nothing once the finding has evidence enough. */
void planning_cite(const struct planning *planning, struct finding *finding,
                   const struct planned_task *task, const char *note);

/* The time that a finished task took, in hundredths of its estimate; else UNKNOWN. */
int64_t task_percent_of_estimate(const struct planned_task *task);

/* "1.5×" for 150; NULL for UNKNOWN. */
const char *planning_factor(struct arena *arena, int64_t percent);

/* "6 h" for 360. */
const char *planning_minutes(struct arena *arena, int64_t minutes);

/* "estimated at 6 h with 3 components", for a size that has an estimate. */
const char *planning_size(struct arena *arena, struct plan_size size);

#endif
