#include "analyze/waste/waste.h"

int waste_study_tool_errors(const struct waste *waste, struct error *err)
{
    (void)waste;
    (void)err;
    return 0;
}
