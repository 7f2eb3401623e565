/* The retrospective of one epic, and the parts that it is put together from. */
#ifndef ANALYZE_RETRO_RETRO_H
#define ANALYZE_RETRO_RETRO_H

#include "analyze/epics/epics.h"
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

/* The wanted epic, or with NULL the latest. NULL on failure. */
const struct epic *retro_choose_epic(struct arena *arena, const struct epics *all,
                                     const char *wanted, struct error *err);

struct epics retro_earlier_epics(struct arena *arena, const struct epics *all,
                                 const struct epic *epic);

/* The latest of those written that looks back on an earlier epic, or NULL. */
const struct retrospective *retro_choose_previous(const struct retro *retro,
                                                  const struct retrospectives *written);

/* Runs the analyzers on one epic: they add their findings, sections and metrics. */
int retro_examine(struct analysis *analysis, const struct epics *all, const struct epic *epic,
                  struct error *err);

/* What a retrospective of the epic would have found. */
const struct retrospective *retro_recall(const struct retro *retro, const struct epic *epic,
                                         struct error *err);

/* A sentence on how quickly its stories followed each other; NULL if too few have an end. */
const char *retro_describe_pace(struct arena *arena, const struct epic *epic);

void retro_add_timeline(struct arena *arena, struct section *section, const struct epic *epic);
void retro_add_figures(const struct retro *retro);

/* When a later version of its file took its "done" back; UNKNOWN if none did. */
int64_t story_reopened_at(const struct story *story);

/* Sentences on what went well, given the stories that needed no second try. */
struct strings retro_list_virtues(const struct retro *retro, const struct strings *smooth);

/* Each fills its section, which stays out of the report if there is nothing to say. */
void retro_write_lessons(const struct retro *retro, struct section *section);
void retro_write_comparison(const struct retro *retro, struct section *section);
void retro_write_follow_up(struct retro *retro, struct section *section, json_t *metrics);
void retro_write_actions(const struct retro *retro, struct section *section, json_t *metrics);

#endif
