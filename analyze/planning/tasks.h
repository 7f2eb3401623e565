/* Tasks as they were planned and as they went. */
#ifndef ANALYZE_PLANNING_TASKS_H
#define ANALYZE_PLANNING_TASKS_H

#include "analyze/analysis.h"
#include "analyze/policy/plan.h"
#include "analyze/policy/status.h"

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

struct task_attempts {
    int64_t count;
    int64_t unsuccessful;
    int64_t duration_ms; /* UNKNOWN if that of one of them is */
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
    struct task_attempts attempts;
    int64_t actual_ms;
    enum actual_basis actual_basis;
    bool has_phases_only;   /* and no duration of the whole, so its attempts may know more */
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

struct plans {
    struct planned_tasks tasks; /* in the order of their files */
    struct map by_key;          /* by project_key */
};

int plans_load(struct analysis *analysis, struct plans *plans, struct error *err);

/* Whether it is still planned, and within the retrospective or the window. */
bool task_is_shown(const struct analysis *analysis, const struct planned_task *task);

/* Its id, or for an item its written id and its title. */
const char *task_name(struct arena *arena, const struct planned_task *task);

/* What it belongs to: "epic 4", "story 4-1" or "the list “Shop tasks”". NULL if nothing. */
const char *task_group_name(struct arena *arena, const struct planned_task *task);

/* The tasks of one epic or one checklist. */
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

/* Puts the task into the group of that key, which is made with that name if it is new. */
void tasks_group_add(struct arena *arena, struct task_groups *groups, struct map *by_key,
                     const char *key, const char *name, struct planned_task *task);

/* By task_group_name. Leaves out components, and the tasks that belong to nothing. */
struct task_groups tasks_group(struct arena *arena, const struct planned_tasks *tasks);
struct task_groups tasks_by_project(struct arena *arena, const struct planned_tasks *tasks);

#endif
