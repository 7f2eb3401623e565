/* Changes that reached the default branch with targeted runs alone. */
#ifndef ANALYZE_TEST_SELECTION_SAFETY_NET_H
#define ANALYZE_TEST_SELECTION_SAFETY_NET_H

#include "analyze/test_selection/suite.h"

/* A finding for merged changes whose recorded runs were all targeted. */
void safety_net_check(struct analysis *analysis, const struct suite *suite);

#endif
