/* Reading threads from the store. */
#ifndef ANALYZE_THREADS_READ_H
#define ANALYZE_THREADS_READ_H

#include "analyze/threads/threads.h"

/* Fills zeroed threads with joined facts, in no order and without estimates. */
int threads_read(const struct analysis *analysis, struct threads *threads, struct error *err);

#endif
