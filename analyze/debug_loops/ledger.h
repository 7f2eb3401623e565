/* What a thread's requests used between two times. */
#ifndef ANALYZE_DEBUG_LOOPS_LEDGER_H
#define ANALYZE_DEBUG_LOOPS_LEDGER_H

#include "analyze/debug_loops/streaks.h"

/* Zeroed, it knows no thread. */
struct ledger {
    struct map accounts;
};

/* Loads the threads of these streaks. */
int ledger_open(struct analysis *analysis, const struct streaks *streaks, struct ledger *ledger,
                struct error *err);

/* After that time, up to the streak's end. */
struct outlay ledger_spend(struct arena *arena, const struct ledger *ledger,
                           const struct streak *streak, int64_t from_ms);

void outlay_add(struct outlay *total, struct outlay more);

#endif
