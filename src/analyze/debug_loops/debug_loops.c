#include "analyze/analyzers.h"

int analyze_debug_loops(struct analysis *analysis, struct error *err)
{
    (void)analysis;
    (void)err;
    return 0;
}
