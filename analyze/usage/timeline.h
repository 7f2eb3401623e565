/* Spend of all times, summed by the hour, for the key figures. */
#ifndef ANALYZE_USAGE_TIMELINE_H
#define ANALYZE_USAGE_TIMELINE_H

#include "analyze/analysis.h"
#include "analyze/tokens/spend.h"

struct moment {
    int64_t time_ms;
    bool is_dated;   /* by something better than an mtime */
    bool is_covered; /* by --since and --until */
};

/* Zeroed, it is empty and ready. */
struct timeline {
    struct map by_key;
    ARRAY(struct hour *) hours;
    struct hour *current; /* requests come in runs, so the next is likely to fall in it too */
};

void timeline_add(struct arena *arena, struct timeline *timeline, struct moment moment,
                  const struct spend *spend);

/* The total is that of the period shown, and decides how the cost is labelled. */
void timeline_count_figures(struct analysis *analysis, struct timeline *timeline,
                            const struct spend *total);

#endif
