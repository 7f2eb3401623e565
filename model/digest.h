/* What is new since the last night. */
#ifndef MODEL_DIGEST_H
#define MODEL_DIGEST_H

#include "model/finding.h"

struct digest_findings {
    const struct finding **items; /* most important first */
    size_t count;
    size_t capacity;
};

struct digest {
    const char *date;
    const char *project; /* what the job looks at, in a few words */
    bool is_first;
    struct digest_findings added;
    struct digest_findings worse;
    struct digest_findings resolved;
    struct strings quiet; /* a sentence or two for each source, like the next */
    struct strings back;
    struct strings problems; /* of the job itself, such as a file that it cannot read */
    const char *report_path;
};

/* "1 new finding and 2 resolved", or NULL if there is nothing to tell. */
const char *digest_headline(struct arena *arena, const struct digest *digest);

#endif
