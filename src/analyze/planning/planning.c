#include "analyze/analyzers.h"

int analyze_planning(struct analysis *analysis, struct error *err)
{
    (void)analysis;
    (void)err;
    return 0;
}
