#include "model/retrospective.h"

#include "base/member.h"

int64_t retrospective_count_cases(const json_t *data)
{
    static const char *const counts[] = { "count",    "loops",    "streaks",
                                          "bypasses", "unmarked", "bypassed" };
    int64_t cases = (int64_t)json_array_size(member(data, "stories"));

    for (size_t i = 0; i < COUNT_OF(counts); i++)
        cases += larger(member_integer(data, counts[i]), 0);
    return larger(cases, 1);
}
