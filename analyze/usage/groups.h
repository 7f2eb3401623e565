/* Spend by name, such as by model or by day, and by who started the work. */
#ifndef ANALYZE_USAGE_GROUPS_H
#define ANALYZE_USAGE_GROUPS_H

#include "analyze/tokens/spend.h"

#define UNRECORDED_NAME "not recorded"

enum origin {
    ORIGIN_INTERACTIVE,
    ORIGIN_HEADLESS,
    ORIGIN_SUBAGENT,
    ORIGIN_UNRECORDED,
    ORIGIN_COUNT
};

struct group {
    const char *name;    /* NULL where it is not recorded */
    const char *project; /* of a branch; else NULL */
    struct spend all;
    struct spend by_origin[ORIGIN_COUNT];
};

/* Zeroed, it is empty and ready. */
struct groups {
    struct group **items;
    size_t count;
    size_t capacity;
    struct map by_key;
};

/* NULL for ORIGIN_UNRECORDED, and the reverse. */
const char *origin_name(enum origin origin);
enum origin origin_parse(const char *name);

struct group group_empty(const char *project, const char *name);
void group_add(struct group *group, enum origin origin, const struct spend *part);

/* Adds the group if there is none for the key yet. Copies what it keeps; any text may be NULL. */
struct group *groups_find(struct arena *arena, struct groups *groups, const char *key,
                          const char *project, const char *name);
void groups_sort_by_cost(struct groups *groups);
void groups_sort_by_name(struct groups *groups);

#endif
