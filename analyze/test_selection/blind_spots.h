/* What git alone shows of the rule: changes that run no test, and tests that nothing runs. */
#ifndef ANALYZE_TEST_SELECTION_BLIND_SPOTS_H
#define ANALYZE_TEST_SELECTION_BLIND_SPOTS_H

#include "analyze/test_selection/suite.h"

/*
 * Needs a repository and a configured rule. Adds findings, blocks and `blind_spots`, and gives
 * a sentence for the section's conclusion, or NULL if there was nothing to look at.
 */
const char *blind_spots_add(struct analysis *analysis, struct section *section, json_t *metrics);

#endif
