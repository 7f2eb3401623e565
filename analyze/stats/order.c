#include "analyze/stats/stats.h"

size_t count_up_to(const void *items, size_t count, size_t size, int64_t time_ms)
{
    size_t low = 0;
    size_t high = count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const int64_t *item_ms = (const void *)((const char *)items + middle * size);

        if (*item_ms <= time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
