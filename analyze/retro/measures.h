/* The numbers by which epics are compared. */
#ifndef ANALYZE_RETRO_MEASURES_H
#define ANALYZE_RETRO_MEASURES_H

#include "analyze/epics/stories.h"
#include "analyze/stats/stats.h"

/* In the order in which they become key figures. */
enum measure_id {
    MEASURE_DONE,
    MEASURE_TIME,
    MEASURE_SPAN, /* from the first sign of work to the last, where no duration is recorded */
    MEASURE_FIRST_PASS,
    MEASURE_CHUNKS,
    MEASURE_RETRIES,
    MEASURE_ROUNDS,
    MEASURE_COST,
    MEASURE_TOKENS,
    MEASURE_COMMITS,
    MEASURE_COUNT
};

struct measure_kind {
    const char *label;
    const char *subject; /* of a sentence on the value that is compared */
    enum direction direction;
    enum unit unit;
};

extern const struct measure_kind measure_kinds[MEASURE_COUNT];

struct measure {
    const char *text; /* of the whole epic; NULL if it is not recorded */
    double value;     /* a share, or an amount per story, so that sizes do not matter; or NAN */
};

struct measures {
    struct measure of[MEASURE_COUNT];
};

struct measures measures_of(struct arena *arena, const struct epic *epic);

/* Of the stories whose first review is on record, those that passed it. */
struct rate measure_first_pass(const struct epic *epic);

/* "80%", "2.5", "12 min" */
const char *measure_format(struct arena *arena, enum measure_id id, double value);

#endif
