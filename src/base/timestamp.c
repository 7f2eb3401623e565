#include "base/timestamp.h"

#include <math.h>

#include "base/text.h"

enum {
    TM_YEAR_ZERO = 1900,
    DAYS_FROM_YEAR_ZERO_TO_1970 = 719468
};

/* Reads from least to most digits, or gives -1. */
static int take_digits(const char **text, int least, int most)
{
    int value = 0;
    int count = 0;

    for (; count < most && is_digit(**text); count++)
        value = value * 10 + (*(*text)++ - '0');
    return count >= least ? value : -1;
}

static bool take_one_of(const char **text, const char *characters)
{
    for (; *characters; characters++) {
        if (**text == *characters) {
            ++*text;
            return true;
        }
    }
    return false;
}

static int days_in_month(int year, int month)
{
    static const int days[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    const bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

    return days[month - 1] + (month == 2 && is_leap);
}

static bool take_date(const char **text, struct tm *parts)
{
    const int year = take_digits(text, 4, 4);

    take_one_of(text, "-/.");
    const int month = take_digits(text, 1, 2);

    take_one_of(text, "-/.");
    const int day = take_digits(text, 1, 2);

    if (year < TM_YEAR_ZERO || month < 1 || month > 12)
        return false;
    parts->tm_year = year - TM_YEAR_ZERO;
    parts->tm_mon = month - 1;
    parts->tm_mday = day;
    return day >= 1 && day <= days_in_month(year, month);
}

static int take_milliseconds(const char **text)
{
    int milliseconds = 0;

    for (int weight = 100; is_digit(**text); weight /= 10)
        milliseconds += weight * (*(*text)++ - '0');
    return milliseconds;
}

static bool take_clock(const char **text, struct tm *parts, int *milliseconds)
{
    parts->tm_hour = take_digits(text, 1, 2);
    take_one_of(text, ":");
    parts->tm_min = take_digits(text, 2, 2);
    if (take_one_of(text, ":") || is_digit(**text))
        parts->tm_sec = take_digits(text, 2, 2);
    if (take_one_of(text, ".,"))
        *milliseconds = take_milliseconds(text);
    return parts->tm_hour >= 0 && parts->tm_hour < 24 && parts->tm_min >= 0 && parts->tm_min < 60 &&
           parts->tm_sec >= 0 && parts->tm_sec <= 60;
}

/* How far the zone that makes up the whole text is ahead of UTC, or UNKNOWN. */
static int64_t parse_zone_offset(const char *text)
{
    if (text_starts_with(text, "UTC") || text_starts_with(text, "GMT"))
        text += strlen("UTC");
    else
        take_one_of(&text, "Zz");
    if (!*text_skip_space(text))
        return 0;
    const int sign = *text == '-' ? -1 : 1;

    if (!take_one_of(&text, "+-"))
        return UNKNOWN;
    const int hours = take_digits(&text, 1, 2);

    take_one_of(&text, ":");
    const int minutes = take_digits(&text, 0, 2);

    if (hours < 0 || hours > 14 || minutes > 59 || *text_skip_space(text))
        return UNKNOWN;
    return sign * (hours * HOUR_MS + minutes * MINUTE_MS);
}

/* timegm, which POSIX lacks. Counting years from March puts the leap day last. */
static int64_t utc_from_parts(const struct tm *parts)
{
    const int64_t year = parts->tm_year + TM_YEAR_ZERO - (parts->tm_mon < 2);
    const int64_t month = (parts->tm_mon + 10) % 12;
    const int64_t leap_days = year / 4 - year / 100 + year / 400;
    const int64_t day_of_year = (153 * month + 2) / 5 + parts->tm_mday - 1;
    const int64_t days = year * 365 + leap_days + day_of_year - DAYS_FROM_YEAR_ZERO_TO_1970;

    return days * DAY_MS + parts->tm_hour * HOUR_MS + parts->tm_min * MINUTE_MS +
           parts->tm_sec * SECOND_MS;
}

int64_t timestamp_parse(const char *text, enum zone zone)
{
    struct tm parts = { .tm_isdst = -1 };
    int milliseconds = 0;

    if (!text)
        return UNKNOWN;
    text = text_skip_space(text);
    if (!take_date(&text, &parts))
        return UNKNOWN;
    if (take_one_of(&text, "Tt _") && *text && !take_clock(&text, &parts, &milliseconds))
        return UNKNOWN;
    text = text_skip_space(text);
    if (!*text && zone == ZONE_LOCAL)
        return (int64_t)mktime(&parts) * SECOND_MS + milliseconds;
    const int64_t offset_ms = parse_zone_offset(text);

    return is_known(offset_ms) ? utc_from_parts(&parts) + milliseconds - offset_ms : UNKNOWN;
}

int64_t timestamp_from_epoch(double number)
{
    /* From 2001 to 2286, in either unit. */
    if (number >= 1e9 && number < 1e10)
        return (int64_t)llround(number * (double)SECOND_MS);
    if (number >= 1e12 && number < 1e13)
        return (int64_t)llround(number);
    return UNKNOWN;
}

bool timestamp_within(int64_t time_ms, int64_t since_ms, int64_t until_ms)
{
    return time_ms >= since_ms &&
           (!is_known(until_ms) || (is_known(time_ms) && time_ms < until_ms));
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = { 0 };

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

int64_t timestamp_now(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t timestamp_monotonic(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static int milliseconds_of(int64_t time_ms)
{
    return (int)((time_ms % SECOND_MS + SECOND_MS) % SECOND_MS);
}

static struct tm split(int64_t time_ms, enum zone zone)
{
    const time_t seconds = (time_t)((time_ms - milliseconds_of(time_ms)) / SECOND_MS);
    struct tm parts = { 0 };

    if (zone == ZONE_LOCAL)
        localtime_r(&seconds, &parts);
    else
        gmtime_r(&seconds, &parts);
    return parts;
}

int64_t timestamp_next_midnight(int64_t time_ms)
{
    const struct tm today = split(time_ms, ZONE_LOCAL);
    struct tm tomorrow = { .tm_year = today.tm_year,
                           .tm_mon = today.tm_mon,
                           .tm_mday = today.tm_mday + 1,
                           .tm_isdst = -1 };

    return (int64_t)mktime(&tomorrow) * SECOND_MS;
}

const char *timestamp_date(struct arena *arena, int64_t time_ms, enum zone zone)
{
    const struct tm parts = split(time_ms, zone);

    return arena_printf(arena, "%04d-%02d-%02d", parts.tm_year + TM_YEAR_ZERO, parts.tm_mon + 1,
                        parts.tm_mday);
}

const char *timestamp_iso(struct arena *arena, int64_t time_ms)
{
    const struct tm parts = split(time_ms, ZONE_UTC);
    const int milliseconds = milliseconds_of(time_ms);

    return arena_printf(arena, "%sT%02d:%02d:%02d%sZ", timestamp_date(arena, time_ms, ZONE_UTC),
                        parts.tm_hour, parts.tm_min, parts.tm_sec,
                        milliseconds ? arena_printf(arena, ".%03d", milliseconds) : "");
}

const char *timestamp_minute(struct arena *arena, int64_t time_ms)
{
    const struct tm parts = split(time_ms, ZONE_UTC);

    return arena_printf(arena, "%s %02d:%02d UTC", timestamp_date(arena, time_ms, ZONE_UTC),
                        parts.tm_hour, parts.tm_min);
}

const char *timestamp_month_day(struct arena *arena, int64_t time_ms, enum zone zone)
{
    static const char *const months[] = { "Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                          "Jul", "Aug", "Sep", "Oct", "Nov", "Dec" };
    const struct tm parts = split(time_ms, zone);

    return arena_printf(arena, "%s %d", months[parts.tm_mon], parts.tm_mday);
}
