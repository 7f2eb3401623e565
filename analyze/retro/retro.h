/*
 * The retrospective of one epic. retro.c chooses the epic, and runs the analyzers on what
 * is joined to its stories. From their findings come the sections for the meeting: how it went,
 * what became of the last retrospective's findings, what to change, and how the epic compares.
 */
#ifndef ANALYZE_RETRO_RETRO_H
#define ANALYZE_RETRO_RETRO_H

#include "analyze/epics/epics.h"
#include "analyze/stats/stats.h"
#include "model/retrospective.h"

enum {
    MOST_STORIES_NAMED = 6
};

enum course {
    COURSE_WORSE,
    COURSE_UNCHANGED,
    COURSE_BETTER,
    COURSE_FIXED,
    COURSE_UNKNOWN, /* this epic does not record what would show it */
    COURSE_COUNT
};

/* What became of the previous retrospective's findings of one rule. */
struct follow_up {
    const struct past_finding *first;
    int64_t cases_then;
    int64_t cases_now;
    enum course course;
};

struct retro {
    struct analysis *analysis;
    const struct epics *all;
    const struct epic *epic;
    struct epics earlier;                 /* of its project, oldest first */
    const struct retrospective *previous; /* may be NULL */
    ARRAY(struct follow_up) follow_ups;
};

void retro_add_timeline(struct arena *arena, struct section *section, const struct epic *epic);
void retro_add_figures(const struct retro *retro);

/* Of the stories whose first review is on record, those that passed it. */
struct rate measure_first_pass(const struct epic *epic);

/* Each fills its section, which stays out of the report if there is nothing to say. */
void retro_write_lessons(const struct retro *retro, struct section *section);
void retro_write_comparison(const struct retro *retro, struct section *section);
void retro_write_follow_up(struct retro *retro, struct section *section, json_t *metrics);
void retro_write_actions(const struct retro *retro, struct section *section, json_t *metrics);

#endif
