/* What a team's retrospective resolves to do, and what it says of earlier resolutions. */
#ifndef INGEST_TASKS_ACTIONS_H
#define INGEST_TASKS_ACTIONS_H

#include "base/arena.h"

struct action_item {
    const char *text;
    const char *status; /* may be NULL */
    const char *epic;   /* that the last heading or label above it names; may be NULL */
    int64_t line;
    bool is_tracked; /* a sprint status has it too */
};

struct action_items {
    struct action_item *items;
    size_t count;
    size_t capacity;
};

struct team_retrospective {
    const char *epic; /* NULL if the text is no retrospective of one epic */
    struct action_items actions;
    struct action_items follow_ups;
};

/* "3-5" for the title "Epic 3.5 Retrospective", or NULL. Only the title is read. */
const char *team_retrospective_epic(struct arena *arena, const char *text);

struct team_retrospective team_retrospective_read(struct arena *arena, const char *text);

#endif
