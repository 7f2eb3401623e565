/* Estimates as people write them. */
#include <math.h>

#include "ingest/formats/tasks/tasks.h"

static const double most_minutes = 1e7;

static const struct {
    double minutes;
    const char *names;
} units[] = {
    { 1, "m|min|mins|minute|minutes" },
    { 60, "h|hr|hrs|hour|hours" },
    { 8 * 60, "d|day|days" },
    { 5 * 8 * 60, "w|wk|week|weeks" },
};

struct amount {
    double number;
    double unit_minutes; /* 0 if no unit follows the number */
};

static struct amount read_amount(struct arena *arena, const char **at)
{
    size_t length = strspn(*at, DIGITS ".,");
    char *digits = arena_strndup(arena, *at, length);
    char *comma = strchr(digits, ',');

    /* "1,5" has a decimal comma. "1,500" could be either, and is not read. */
    if (comma && strlen(comma) < strlen(",000"))
        *comma = '.';
    struct amount amount = { text_to_real(digits), 0 };

    *at = text_skip_space(*at + length + ((*at)[length] == '+'));
    length = strspn(*at, "abcdefghijklmnopqrstuvwxyz");
    const char *word = arena_strndup(arena, *at, length);

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (is_any(word, units[i].names)) {
            amount.unit_minutes = units[i].minutes;
            *at = text_skip_space(*at + length);
        }
    }
    return amount;
}

/* "2h 30m" as one amount. */
static struct amount read_sum(struct arena *arena, const char **at)
{
    struct amount sum = read_amount(arena, at);

    while (sum.unit_minutes > 0 && is_digit(**at)) {
        const struct amount next = read_amount(arena, at);

        if (next.unit_minutes == 0 || next.unit_minutes >= sum.unit_minutes)
            return (struct amount){ NAN, 0 };
        sum.number = sum.number * sum.unit_minutes / next.unit_minutes + next.number;
        sum.unit_minutes = next.unit_minutes;
    }
    return sum;
}

int64_t effort_minutes(struct arena *arena, const char *text, int64_t bare_minutes)
{
    const char *at = text_skip_space(text_lower(arena, text_or(text, "")));

    at = text_skip_space(skip_any(at, "~|≈|about|approximately|approx.|roughly|around|up to|est."));
    struct amount amount = read_sum(arena, &at);
    const char *after_dash = isnan(amount.number) ? NULL : after_any(at, "-|–|—|~|to |or ");

    at = after_dash ? text_skip_space(after_dash) : at;
    if (after_dash && is_digit(*at)) {
        const struct amount upper = read_sum(arena, &at);

        /* In "6 hours - 3 components" the second number is no end of a range. */
        if (upper.unit_minutes > 0 || amount.unit_minutes == 0)
            amount = upper;
    }
    if (amount.unit_minutes == 0 && !*at)
        amount.unit_minutes = (double)bare_minutes;
    const double minutes = amount.number * amount.unit_minutes;

    return minutes >= 1 && minutes < most_minutes ? (int64_t)llround(minutes) : UNKNOWN;
}
