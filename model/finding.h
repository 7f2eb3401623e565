/* A diagnosis: what happened, the evidence, what it cost, the likely cause and the fix. */
#ifndef MODEL_FINDING_H
#define MODEL_FINDING_H

#include <jansson.h>

#include "base/arena.h"
#include "model/rules.h"

/* Tests that are repeated every night or on every push need stricter levels than one reading. */
#define ALERT_ALPHA 0.001
#define BUILD_ALPHA 0.0002

struct evidence {
    const char *file;
    int64_t line;     /* may be UNKNOWN */
    const char *note; /* what is seen there; may be NULL */
    const char *url;  /* safe to write as it is; may be NULL */
};

/* Against the project's last activity. What has no date counts as recent. */
enum age {
    AGE_FRESH = -1,
    AGE_RECENT,
    AGE_OLD
};

/* All text is plain: no Markdown, no HTML. Prose is in whole sentences, a title has no stop. */
struct finding {
    const char *id;        /* the same from night to night */
    const char *former_id; /* before its project was renamed; may be NULL */
    const struct rule *rule;
    const char *project;
    const char *subject;
    enum severity severity;
    bool is_suspected;
    bool is_resolved;
    bool is_history; /* a failure that has long stopped recurring */
    int64_t time_ms; /* of its latest dated evidence; 0 without any */
    bool has_undated_cases;
    enum age age;
    bool is_slight;  /* little is at stake, or nothing can be done */
    int64_t lost_ms; /* what `cost` says; 0 if unknown, like the next */
    double lost_usd;
    double saving_usd; /* what its fix would have saved in the period; 0 if unknown */
    double weight; /* ranks it among findings of the same standing and cost; larger comes first */
    double p;      /* of the test that it rests on; 0 if it follows from a plain rule */

    /* For other code, which never reads `data` or the prose. */
    struct strings tasks;    /* that failed, or whose failure it explains */
    bool knows_cause;        /* of that failure, from the record itself */
    bool is_folded;          /* into the finding that supersedes it */
    int64_t cases;           /* the stories, loops or commits that it counts; 0 reads as 1 */
    int64_t turn_limit;      /* that it is about; may be UNKNOWN */
    struct evidence culprit; /* the line to change; its file may be NULL */

    const char *accepted_reason; /* NULL unless the config accepts it, like the next */
    const char *accepted_until;  /* a date */
    const char *first_seen;      /* a date, like the next; NULL if no report has had it */
    const char *last_seen;
    bool is_new; /* it can fail a build, and in the last run it could not or was less severe */

    const char *title;
    const char *summary; /* what happened */
    const char *cost;    /* may be NULL, like the next */
    const char *cause;
    const char *fix;
    const char *snippet; /* lines to paste, part of the fix; may be NULL */
    const char *caveat;  /* what the finding rests on; may be NULL */
    ARRAY(struct evidence) evidence;
    const struct chart *chart; /* the one that shows it at a glance; may be NULL */
    json_t *data;              /* for users' programs */
};

const char *finding_id(struct arena *arena, const struct rule *rule, const char *project,
                       const char *key);

/* Does nothing without a file, or for a place that is already listed. */
void finding_add_evidence(struct arena *arena, struct finding *finding, const char *file,
                          int64_t line, const char *note);

/* First what needs action, is not slight, is not old; then the severe, the fresh, the costly. */
int finding_compare(const struct finding *a, const struct finding *b);

/* Whether it is neither resolved, history nor accepted. */
bool finding_is_pending(const struct finding *finding);

/* Whether it is a pending warning or error. */
bool finding_needs_action(const struct finding *finding);

/* Whether it is slight and needs no action. It then ranks last, and stays off the first screen. */
bool finding_is_minor(const struct finding *finding);

/* Whether it is pending, and certain enough for the level: ALERT_ALPHA or BUILD_ALPHA. */
bool finding_alerts(const struct finding *finding, double alpha);

#endif
