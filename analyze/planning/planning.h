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
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    PLANNING_MOST_NAMED = 3
};

/* Where the time that a task took comes from, the best first. */
enum actual_basis {
    ACTUAL_DURATION,
    ACTUAL_ATTEMPTS,
    ACTUAL_ELAPSED, /* from its start to its end, pauses included */
    ACTUAL_BASIS_COUNT
};

/* A row of the view planned_task, and what follows from it. Text may be NULL, numbers UNKNOWN. */
struct planned_task {
    struct place place;
    bool is_whole; /* a story, or the task of a document */
    bool is_item;  /* of a checklist; what is neither is a component */
    const char *epic;
    const char *parent;
    const char *list;
    const char *heading;
    const char *label;
    const char *title;
    const char *status;
    const char *skip_reason;
    const char *caveat;
    const char *lower_caveat; /* in lower case, and between spaces */
    struct plan_size size;
    int64_t amended; /* known only for a task that has a document */
    int64_t tries;   /* the most among its attempts, its tries at tests and its review rounds */
    const char *attempt_statuses;
    int64_t duration_ms;
    int64_t phases_ms;
    int64_t attempts_ms;
    const char *list_key; /* only in a Markdown list that has a title and is no story's */
    bool is_gone;         /* a later version of its file no longer has it */

    const char *plan; /* what it belongs to: "epic 4", "story 4-1" or "the list “Shop tasks”" */
    enum progress progress;
    int64_t actual_ms;
    enum actual_basis actual_basis;
    int64_t percent;        /* of its estimate that it took, once it is done */
    bool shares_list_title; /* another file has a list with the title of its own */
    bool is_in_focus;       /* of the retrospective; always true without one */
    bool has_history;       /* git shows its status changing, or it coming or going */

    /* Times of commits, but for an end that is recorded. */
    int64_t added_ms; /* to a file that was there before */
    int64_t removed_ms;
    int64_t begun_ms; /* when it was first seen to be under way or over */
    int64_t ended_ms;
    const char *added_in; /* the commit */
    const char *added_to; /* the file, as it was called then */
};

struct planned_tasks {
    struct planned_task **items;
    size_t count;
    size_t capacity;
};

struct task_groups {
    struct planned_tasks **items; /* none is empty */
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
    struct prose conclusions;
    struct prose unknowns; /* what is not recorded, and how to record it */
};

int planning_load(struct planning *planning, struct error *err);

void planning_judge_estimates(struct planning *planning);
void planning_judge_splits(struct planning *planning);
void planning_judge_scope(struct planning *planning);
void planning_judge_checklists(struct planning *planning);
void planning_judge_skips(struct planning *planning);

struct planned_tasks tasks_where(struct arena *arena, const struct planned_tasks *tasks,
                                 bool (*holds)(const struct planned_task *));

/* Leaves out the tasks whose key is NULL. */
struct task_groups tasks_group(struct arena *arena, const struct planned_tasks *tasks,
                               const char *(*key_of)(struct arena *, const struct planned_task *));
const char *task_project_key(struct arena *arena, const struct planned_task *task);
const char *task_plan_key(struct arena *arena, const struct planned_task *task);
bool task_is_done(const struct planned_task *task);

/* Its id, or for an item its written id and its title. */
const char *task_name(struct arena *arena, const struct planned_task *task);

/* "a, b and 4 more" */
const char *tasks_names(struct arena *arena, const struct planned_tasks *tasks);

/* A finding about the tasks, of which there must be some. It lists their ids. */
struct finding *planning_add_finding(struct planning *planning, const char *rule, const char *key,
                                     const struct planned_tasks *tasks);

/* Gives the first few tasks as evidence, each with its note. */
void planning_cite(const struct planning *planning, struct finding *finding,
                   const struct planned_tasks *tasks,
                   const char *(*note_of)(struct arena *, const struct planned_task *));

/* "6 h" for 360. */
const char *planning_minutes(struct arena *arena, int64_t minutes);

/* "estimated at 6 h with 3 components", for a size that has an estimate. */
const char *planning_size(struct arena *arena, struct plan_size size);

#endif
