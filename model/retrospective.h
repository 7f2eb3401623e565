/* What an earlier retrospective found, for the next one to follow up. */
#ifndef MODEL_RETROSPECTIVE_H
#define MODEL_RETROSPECTIVE_H

#include "model/finding.h"

/* A warning or error that was still open when the retrospective was written. */
struct past_finding {
    const char *id;
    const char *rule;
    const char *analyzer;
    const char *title;
    int64_t cases;
};

struct retrospective {
    const char *file; /* as reports may show it; NULL if it was worked out from the facts */
    const char *project;
    const char *epic;
    const char *label; /* "epic 4" */
    int64_t end_ms;    /* of the epic; may be UNKNOWN */
    int64_t stories;
    ARRAY(struct past_finding) findings;
};

struct retrospectives {
    struct retrospective *items;
    size_t count;
    size_t capacity;
};

#endif
