/* Running another program as a filter. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/buf.h"
#include "base/error.h"

struct process {
    const char *const *arguments; /* ends with NULL; the first is looked up in PATH */
    const char *input;
    int64_t timeout_ms;
    struct buf output;
    struct buf messages; /* its standard error */
};

/* Fails if the program cannot start, runs out of time or does not exit with 0. No shell is used. */
int process_run(struct process *process, struct error *err);
void process_free(struct process *process);

#endif
