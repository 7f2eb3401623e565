/* Points in time, as milliseconds since 1970 in UTC. */
#ifndef BASE_TIMESTAMP_H
#define BASE_TIMESTAMP_H

#include "base/arena.h"

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)
#define TM_YEAR_ZERO 1900

/* What a time means when it names no zone. Each format has its own convention. */
enum zone {
    ZONE_UTC,
    ZONE_LOCAL
};

/*
 * Reads ISO 8601 as people write it, a date with its month's English name, or a time since 1970.
 * UNKNOWN for anything else; 01/02/2026 is ambiguous and never guessed.
 */
int64_t timestamp_parse(const char *text, enum zone zone);

bool timestamp_is_ambiguous(const char *text);

/* Why the text, which may be NULL, was not read: words such as "is ambiguous: ...". */
const char *timestamp_problem(struct arena *arena, const char *text);

/* Reads a time since 1970 in seconds down to nanoseconds, told apart by size; else UNKNOWN. */
int64_t timestamp_from_epoch(double number);

/* Whether it lies in the years 1900 to 9999 in UTC: only such a time is read back once written. */
bool timestamp_is_storable(int64_t time_ms);

/* From since up to until; UNKNOWN leaves an end open. An unknown time needs both open. */
bool timestamp_within(int64_t time_ms, int64_t since_ms, int64_t until_ms);

/* The start of the next local day, which is not always 24 hours after the start of this one. */
int64_t timestamp_next_midnight(int64_t time_ms);

int64_t timestamp_now(void);

/* Milliseconds on a clock that only moves forward, for timeouts. */
int64_t timestamp_monotonic(void);

/* 2026-03-09T02:00:00Z, with milliseconds only where there are some. */
const char *timestamp_iso(struct arena *arena, int64_t time_ms);

/* 2026-03-09 02:00 UTC */
const char *timestamp_minute(struct arena *arena, int64_t time_ms);

/* 2026-03-09 */
const char *timestamp_date(struct arena *arena, int64_t time_ms, enum zone zone);

/* Mar 9 */
const char *timestamp_month_day(struct arena *arena, int64_t time_ms, enum zone zone);

#endif
