#include "cli/option_values.h"

#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_DAYS = 100 * 366
};

int option_reject(const struct option_value *value, const char *expected, struct error *err)
{
    return error_usage(err, "%s must be %s, not '%s'", value->where, expected, value->text);
}

int option_switch(const struct option_value *value, bool *is_on, struct error *err)
{
    const int64_t flag = value->text ? text_to_flag(value->text) : 0;

    *is_on = flag == 1;
    return is_known(flag) ? 0 : option_reject(value, "true or false", err);
}

int option_positive(const struct option_value *value, int64_t *number, struct error *err)
{
    if (!value->text)
        return 0;
    *number = text_to_integer(value->text);
    return *number >= 1 ? 0 : option_reject(value, "a whole number, 1 or more", err);
}

/* "36h", "7d" or "2w" in milliseconds, or UNKNOWN. */
static int64_t parse_age(const char *text)
{
    static const int64_t unit_ms[] = { HOUR_MS, DAY_MS, 7 * DAY_MS };
    static const char units[] = "hdw";
    const size_t digits = strspn(text, "0123456789");
    const char *unit = text[digits] ? strchr(units, text[digits]) : NULL;

    if (digits == 0 || digits > 6 || !unit || text[digits + 1])
        return UNKNOWN;
    return strtol(text, NULL, 10) * unit_ms[unit - units];
}

int option_time(const struct option_value *value, int64_t now_ms, int64_t *time_ms,
                struct error *err)
{
    if (!value->text)
        return 0;
    const int64_t age_ms = parse_age(value->text);

    *time_ms = is_known(age_ms) ? now_ms - age_ms : timestamp_parse(value->text, ZONE_LOCAL);
    return is_known(*time_ms)
               ? 0
               : option_reject(value, "like 2026-03-09, 2026-03-09T14:00Z or 7d", err);
}

int option_end_time(const struct option_value *value, int64_t now_ms, int64_t *time_ms,
                    struct error *err)
{
    if (option_time(value, now_ms, time_ms, err) < 0)
        return -1;
    if (value->text && !is_known(parse_age(value->text)) && !strpbrk(value->text, ":T"))
        *time_ms = timestamp_next_midnight(*time_ms);
    return 0;
}

int option_days(const struct option_value *value, int64_t *days, struct error *err)
{
    if (text_equal(value->text, "forever")) {
        *days = UNKNOWN;
        return 0;
    }
    if (option_positive(value, days, err) < 0)
        return option_reject(value, "a number of days, 1 or more, or forever", err);
    *days = smaller_known(*days, MOST_DAYS);
    return 0;
}

int option_tokens(const struct option_value *value, int64_t *tokens, struct error *err)
{
    if (!value->text)
        return 0;
    *tokens = text_to_integer(value->text);
    return *tokens >= 0 && *tokens <= INT32_MAX ? 0
                                                : option_reject(value, "a number of tokens", err);
}
