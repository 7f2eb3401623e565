#include "analyze/nightly/rhythm.h"

enum {
    WEEK = 7,
    LEAST_DELIVERIES = 5,
    MOST_DELIVERIES = 60,
    DELIVERIES_TO_EXCUSE_A_PAUSE = 20, /* with as many, the longest pause is taken for an outage */
    LEAST_DAYS_MISSED = 3
};

/* The days strictly between the two that fall on a weekday on which the source works. */
static int64_t days_missed(const bool works_on[WEEK], int64_t from, int64_t to)
{
    int64_t missed = 0;

    for (int64_t day = from + 1; day < to; day++)
        missed += works_on[day % WEEK];
    return missed;
}

static int64_t usual_pause(const bool works_on[WEEK], const int64_t *days, size_t count)
{
    int64_t longest = 0;
    int64_t second = 0;

    for (size_t i = 1; i < count; i++) {
        const int64_t pause = days_missed(works_on, days[i - 1], days[i]);

        second = larger(second, smaller_known(longest, pause));
        longest = larger(longest, pause);
    }
    return count >= DELIVERIES_TO_EXCUSE_A_PAUSE ? second : longest;
}

struct rhythm rhythm_judge(const struct days *days, int64_t today)
{
    if (days->count < LEAST_DELIVERIES)
        return (struct rhythm){ 0 };
    const size_t count = days->count < MOST_DELIVERIES ? days->count : MOST_DELIVERIES;
    const int64_t *latest = days->items + days->count - count;
    const int64_t last = latest[count - 1];
    bool works_on[WEEK] = { false };

    for (size_t i = 0; i < count; i++)
        works_on[latest[i] % WEEK] = true;
    const int64_t allowed = LEAST_DAYS_MISSED + 2 * usual_pause(works_on, latest, count);

    return (struct rhythm){ (int64_t)count, last - latest[0] + 1,
                            days_missed(works_on, last, today) >= allowed };
}
