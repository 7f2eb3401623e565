/* What the keys of a sprint status, and the comments between them, say of epics and stories. */
#ifndef INGEST_STORY_KEYS_H
#define INGEST_STORY_KEYS_H

#include "base/map.h"

struct epic_key {
    const char *id;   /* "3-5" of "epic-3-5"; NULL if the key is about no epic */
    const char *slug; /* what follows a number, as in "epic-1-search"; else NULL */
    bool is_retrospective;
};

struct epic_key sprint_epic_key(struct arena *arena, const char *key);

/* The same text for "3.5" and "3-5", which one file may use side by side. */
const char *sprint_plain_id(struct arena *arena, const char *id);

/*
 * The epic of a story. `epics` maps plain ids to ids, and `above` is the nearest epic above the
 * story, or NULL.
 */
const char *sprint_story_epic(struct arena *arena, const char *key, const struct map *epics,
                              const char *above);

/* "4-1" for "4.1-map-generation". NULL if the key starts with no number. */
const char *sprint_story_number(struct arena *arena, const char *key);

/* "Map generation" for "4-1-map-generation". NULL if there are only numbers. */
const char *sprint_slug_title(struct arena *arena, const char *key);

/* Maps plain ids to the titles that comments such as "# Epic 4: Maps" give. */
struct map sprint_comment_titles(struct arena *arena, const char *text);

#endif
