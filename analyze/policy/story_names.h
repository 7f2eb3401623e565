/* How a commit subject, a branch or another fact names a story. */
#ifndef ANALYZE_POLICY_STORY_NAMES_H
#define ANALYZE_POLICY_STORY_NAMES_H

#include "base/map.h"

/* The stories of one project. Zeroed, it is empty and ready. */
struct story_names {
    struct map by_id;
    struct map by_number;       /* "4-1" for 4-1-cart-model */
    struct map by_short_number; /* "4-2" for 4-2-3d-view, whose slug only looks like a number */
};

enum name_source {
    NAME_IN_SUBJECT,
    NAME_IN_BRANCH,
    NAME_IN_FIELD /* one that holds a story's id or number, such as a checklist's `parent` */
};

struct named_stories {
    void **items;
    size_t count;
    size_t capacity;
};

/* Of stories with one id the last stands. A number that two ids share names neither. */
void story_names_add(struct arena *arena, struct story_names *names, const char *id,
                     const char *epic, void *story);

/* Each story that the text names, once and in the text's order. The text may be NULL. */
struct named_stories story_names_find(struct arena *arena, const struct story_names *names,
                                      const char *text, enum name_source source);

/* "1-8" for 1-8-dark-theme, which a story keeps when it is renamed; any other id as it is. */
const char *story_number(struct arena *arena, const char *id);

#endif
