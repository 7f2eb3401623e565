/* The epics analyzer's parts, which the retrospective uses too. */
#ifndef ANALYZE_EPICS_EPICS_H
#define ANALYZE_EPICS_EPICS_H

#include "analyze/epics/stories.h"

void epic_find_problems(struct analysis *analysis, const struct epic *epic);

/* "failing tests and 1 failed chunk": why a story is completed in name only. */
const char *story_describe_flaws(struct arena *arena, const struct story *story);

/* "ran out of its 5 rounds": how a story that failed came to its end. */
const char *story_describe_failure(struct arena *arena, const struct story *story);

/* "completed 4 of 5 stories in 2 h, but 2 in name only" */
const char *epic_describe_outcome(struct arena *arena, const struct epic *epic);

/* "2 h", or "an estimated 2 h" where it was not measured. */
const char *epic_describe_duration(struct arena *arena, const struct epic *epic);

/* Adds the charts and tables of one epic's stories and chunks. */
void epic_add_detail(struct arena *arena, struct section *section, const struct epic *epic);

/*
 * Answers the six questions of a chunked workflow, in the section and in metrics.epics.questions:
 * for one epic, against those of its project up to then, where that takes a comparison; for all if
 * NULL.
 */
void epics_add_answers(struct analysis *analysis, struct section *section, const struct epics *all,
                       const struct epic *only);

/* "12 commits and 3 test runs"; NULL if all are 0. */
const char *join_counts_describe(struct arena *arena, struct join_counts counts);
void join_counts_add_metrics(json_t *metrics, struct join_counts counts);

/* Says what epics_load joined to stories and what it could not. */
void epics_add_joins(struct arena *arena, struct section *section, json_t *metrics,
                     const struct epics *all);

void epic_add_metrics(json_t *metrics, const struct epic *epic);

/* Adds the list "epics", in the order of the first list. Of very many it holds only the newest. */
void epics_add_metrics(struct arena *arena, json_t *metrics, const struct epics *epics,
                       const struct epics *newest_first);

/* Of those that have begun the newest dated one, else the newest other; NULL without epics. */
const struct epic *epics_latest(const struct epics *epics);

#endif
