/* What the parts of the context analyzer share. */
#ifndef ANALYZE_CONTEXT_CONTEXT_H
#define ANALYZE_CONTEXT_CONTEXT_H

#include "analyze/context/answers.h"

enum {
    MOST_ROWS = 10,
    MOST_EVIDENCE = 5
};

/* Each part adds its blocks, its metrics, its findings and a sentence of the conclusion. */
struct context_report {
    struct analysis *analysis;
    struct arena *scratch;
    const struct windows *windows;
    struct section *section;
    json_t *metrics;
    struct strings conclusion;
};

void context_report_answers(struct context_report *report);
void context_report_largest(struct context_report *report);
void context_report_rereads(struct context_report *report);
void context_report_startup(struct context_report *report);

/* One finding for each project whose subagents flooded their parents. */
void context_find_floods(struct context_report *report, const struct answers *answers);

/* Whether another thread started it. */
bool context_is_child(const struct thread *thread);

/* Enough of its id to find it by, after its project where the report has several. */
const char *context_thread_name(const struct analysis *analysis, const struct thread *thread);

/* NULL without a time. */
const char *context_call_date(struct arena *arena, const struct operation *call);

/* Adds the cells under "Tokens|>Requests|>Cost". */
void context_add_burden_cells(struct arena *arena, struct table *table,
                              const struct burden *burden);

#endif
