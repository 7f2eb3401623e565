/*
 * The retrospective of one epic, as a document that a team can commit. retro.c chooses the epic and
 * runs the analyzers on its stories and dates. Their own sections are dropped: the other files
 * write the document from the stories and the findings.
 */
#ifndef ANALYZE_RETRO_RETRO_H
#define ANALYZE_RETRO_RETRO_H

#include "analyze/epics/epics.h"
#include "analyze/policy/story_names.h"
#include "model/retrospective.h"

enum {
    MOST_STORIES_NAMED = 4,
    LONGEST_QUOTE = 140
};

/* One kind of trouble, told by its worst case. */
struct hurt {
    int64_t weight;    /* the heaviest comes first */
    const char *story; /* its number */
    const char *title;
    struct prose details;
    const char *cost; /* may be NULL, like the next two */
    const char *action;
    const struct finding *finding;
    struct evidence evidence;
};

/* What the reviews of an epic's stories came to. */
struct review_totals {
    int64_t stories;
    int64_t rounds;
    int64_t with_issues;    /* stories whose reviews list or count them */
    struct rate first_pass; /* of the stories whose first verdict is on record */
    struct grades found;
};

struct retro {
    struct analysis *analysis;
    struct arena *arena;
    const struct epics *all;
    const struct epic *epic;
    struct epics earlier;                 /* of its project, oldest first */
    const struct retrospective *previous; /* may be NULL */
    struct strings conclusions;           /* of the analyzers that account for losses */
    struct map failing;                   /* by review: the tests that it saw fail */
    struct map subjects;                  /* of the warnings and errors */
    struct review_totals reviews;
    ARRAY(struct hurt) hurts;
};

static inline struct evidence evidence_at(const struct place *place)
{
    return (struct evidence){ place->file, place->line };
}

/* opening.c */
struct review_totals retro_add_up_reviews(const struct epic *epic);
void retro_write_opening(const struct retro *retro, struct section *section);

/* hurts.c */
int retro_find_hurts(struct retro *retro, struct error *err);

/* The first review that asked for changes, or NULL. */
const struct review *story_first_refusal(const struct story *story);

/* For a story that has one: whether its last review says that the changes were made. */
bool story_was_mended(const struct story *story);

/* What a story took beyond a single try, its reviews aside; NULL if nothing. */
const char *story_describe_rework(struct arena *arena, const struct story *story);

/* lessons.c */
void retro_write_hurts(const struct retro *retro, struct section *section);
void retro_write_successes(const struct retro *retro, struct section *section);
void retro_write_actions(const struct retro *retro, struct section *section, json_t *metrics);

/* follow_up.c */
void retro_write_follow_up(const struct retro *retro, struct section *section, json_t *metrics);

/* timeline.c */
void retro_add_timeline(struct arena *arena, struct section *section, const struct epic *epic);

#endif
