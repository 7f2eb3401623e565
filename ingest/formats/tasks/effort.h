/* Estimates as people write them. */
#ifndef INGEST_TASKS_EFFORT_H
#define INGEST_TASKS_EFFORT_H

#include "base/arena.h"

/*
 * The minutes in "6h", "2h 30m" or "1.5 days"; of a range such as "12-16 hours", its upper end.
 * A day is 8 hours and a week 5 days. A number alone is in units of bare_minutes, or no estimate
 * if that is 0. UNKNOWN for anything else, such as story points, and for 0. The text may be NULL.
 */
int64_t effort_minutes(struct arena *arena, const char *text, int64_t bare_minutes);

#endif
