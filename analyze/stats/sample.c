#include "analyze/stats/stats.h"

#include <math.h>

void sample_add(struct arena *arena, struct sample *sample, int64_t amount)
{
    if (!is_known(amount))
        return;
    *ARRAY_PUSH(arena, sample) = amount;
    sample->sum += amount;
    sample->is_sorted = false;
}

int64_t sample_quantile(struct sample *sample, double share)
{
    if (sample->count == 0)
        return UNKNOWN;
    if (!sample->is_sorted)
        ARRAY_SORT(sample, smallest_first);
    sample->is_sorted = true;
    const size_t rank = (size_t)ceil(share * (double)sample->count);

    return sample->items[rank > 0 ? rank - 1 : 0];
}
