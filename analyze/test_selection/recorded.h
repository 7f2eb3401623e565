/* What the targeted runs of a change really ran. */
#ifndef ANALYZE_TEST_SELECTION_RECORDED_H
#define ANALYZE_TEST_SELECTION_RECORDED_H

#include "analyze/test_selection/score.h"

struct recorded_pick {
    struct pick pick;
    const struct suite_run *latest; /* of the targeted runs; NULL if the change had none */
    struct rate time_ms;            /* what they took, against as many full runs */
};

struct recorded_pick pick_as_recorded(struct arena *arena, const struct suite *suite,
                                      const struct suite_run *full);

#endif
