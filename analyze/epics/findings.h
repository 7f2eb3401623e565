/* What the rules of the epics analyzer share. */
#ifndef ANALYZE_EPICS_FINDINGS_H
#define ANALYZE_EPICS_FINDINGS_H

#include "analyze/epics/epics.h"

enum {
    MOST_STORIES_IN_FINDING = 4
};

/* A finding about one story, or about the whole epic if the story is NULL. */
struct finding *epic_begin_finding(struct analysis *analysis, const char *rule,
                                   const struct epic *epic, const struct story *story);

/* May be NULL. A story's own place is in the last file to speak of it, often the sprint status. */
const char *story_metrics_file(const struct story *story);

void epic_find_in_name_only(struct analysis *analysis, const struct epic *epic);
void epic_find_failures(struct analysis *analysis, const struct epic *epic);

/* Flaws of the record itself: missing test results, and a summary that does not add up. */
void epic_check_bookkeeping(struct analysis *analysis, const struct epic *epic);

/* All rules about one epic but those of epics_check_trust. */
void epic_check_stories(struct analysis *analysis, const struct epic *epic);

/* Rewritten metrics and empty gates, in epics that are given oldest first. */
void epics_check_trust(struct analysis *analysis, const struct epic *epics, size_t count);

#endif
