#include "base/timestamp.h"

bool timestamp_is_storable(int64_t time_ms)
{
    const int64_t year_1900_ms = INT64_C(-2208988800000);
    const int64_t year_10000_ms = INT64_C(253402300800000);

    return timestamp_within(time_ms, year_1900_ms, year_10000_ms);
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
    const struct tm parts = split(time_ms, zone);
    char month[sizeof "Jan"];

    strftime(month, sizeof month, "%b", &parts);
    return arena_printf(arena, "%s %d", month, parts.tm_mday);
}
