/* What `debrief check tests` prints. */
#ifndef CLI_CHECK_TESTS_H
#define CLI_CHECK_TESTS_H

#include "cli/invocation.h"
#include "model/results.h"

/* Standard output holds only the paths, or the JSON. Sets the exit code. */
void answer_with_tests(struct invocation *invocation, const struct results *results);

#endif
