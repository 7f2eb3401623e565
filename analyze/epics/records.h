/* The rows that speak of epics, as they are stored and before they are joined. */
#ifndef ANALYZE_EPICS_RECORDS_H
#define ANALYZE_EPICS_RECORDS_H

#include "analyze/epics/stories.h"

struct epic_record {
    struct place place;
    const char *title;
    const char *status;
    int64_t end_ms;
    int64_t duration_ms;
    struct reported reported;
    const char *gate_status;
    int64_t scenarios_passed;
    int64_t compactions;
    int64_t tokens;
    int64_t is_estimated;
    const char *workflow;
};

/* A task as its own fact has it. An id that reruns share can stand in several epics. */
struct task {
    struct story story;
    const char *epic;
    bool is_gone;       /* from its epic's plan */
    int64_t removed_ms; /* if so */
};

struct epic_run {
    struct place place;
    const char *epic;
    const char *status;
    int64_t tasks_total;
    int64_t tasks_completed;
    int64_t duration_ms;
};

/* Runs, tasks and attempts are oldest first. Each task holds its chunks. */
struct epic_records {
    ARRAY(struct epic_record) epics;
    ARRAY(struct epic_run) runs;
    ARRAY(struct task) tasks;
    struct map tasks_by_key; /* by project_key */
    ARRAY(struct attempt) attempts;
};

int epic_records_load(struct analysis *analysis, struct epic_records *records, struct error *err);

/* Its last step, which sets `is_gone`. */
int epic_records_find_removals(struct analysis *analysis, struct epic_records *records,
                               struct error *err);

#endif
