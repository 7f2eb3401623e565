/* The change that `check tests` is asked about. */
#ifndef ANALYZE_TEST_SELECTION_PENDING_H
#define ANALYZE_TEST_SELECTION_PENDING_H

#include "analyze/analysis.h"

struct pending_change {
    struct strings changed;
    struct strings files; /* all that there are once it is made */
    const char *problem;  /* why git cannot tell the change; the files are then the best guess */
};

/* The range of the settings, or else what is staged. */
struct pending_change pending_change_read(const struct analysis *analysis);

#endif
