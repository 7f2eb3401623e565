/* The analysis step of a command, with its share of the exit code. */
#ifndef CLI_DIAGNOSING_H
#define CLI_DIAGNOSING_H

#include "cli/invocation.h"
#include "model/results.h"

/* After an import: widens the view to all projects if the one that was named has no facts. */
int diagnosing_settle_projects(struct invocation *invocation, bool *has_facts, struct error *err);

/* Runs the analyzers, or all for an empty list. With `is_seen` the findings count as seen now. */
int diagnosing_run(struct invocation *invocation, const struct strings *analyzers,
                   struct results *results, bool is_seen, struct error *err);

/* Applies --fail-on. */
void diagnosing_gate(struct invocation *invocation, const struct results *results);

/* Stores that the findings were seen. A gate and the nightly job each move their baseline. */
void diagnosing_remember(struct invocation *invocation, const struct results *results,
                         const struct strings *analyzers, bool is_run);

#endif
