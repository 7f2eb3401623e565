/* All that an analysis hands to the report. It lives in its own arena. */
#ifndef MODEL_RESULTS_H
#define MODEL_RESULTS_H

#include "model/finding.h"
#include "model/section.h"

/* One of the four or five numbers on the first screen. */
struct key_figure {
    const char *label;
    const char *value;
    const char *detail;     /* its counts, such as "10 of 22 runs"; may be NULL */
    const char *comparison; /* with the previous period, in words; may be NULL */
    enum tone tone;         /* of the comparison: good, bad or plain */
};

struct key_figures {
    struct key_figure *items;
    size_t count;
    size_t capacity;
    const char *project; /* NULL where they cover the whole report */
};

/* An analysis that could not be made. */
struct gap {
    const char *analyzer;
    const char *need; /* one line on what it would take */
};

/* A file for the team to use, which is written beside the report. */
struct attachment {
    const char *name;
    const char *text;
    const char *original; /* the path of the team's own, which it must not replace; may be NULL */
};

struct chosen_test {
    const char *path;
    const char *reason; /* a clause */
};

/* The answer of `check tests`. */
struct test_choice {
    bool is_everything;
    bool is_fallback; /* everything, as no selection could be made */
    bool lacks_tests; /* code may have changed, and there is no test to run */
    struct strings changed;
    struct strings untested; /* changed code for which the rule finds no test */
    ARRAY(struct chosen_test) tests;
};

struct results {
    struct arena arena;
    const char *title;   /* such as "Retrospective: epic 4, Checkout" */
    const char *scope;   /* the projects and the period, in a few words */
    int64_t time_ms;     /* when it was made */
    const char *verdict; /* one sentence */
    enum tone verdict_tone;
    bool is_document; /* its sections tell the findings and gaps, so a page does not list them */
    struct key_figures figures;
    ARRAY(struct key_figures) by_project; /* if there are any, a page shows these instead */
    ARRAY(struct finding *) findings;     /* most important first */
    ARRAY(struct section *) sections;
    struct section *sources; /* what was read; may be NULL */
    ARRAY(struct gap) gaps;
    ARRAY(struct attachment) attachments;
    struct test_choice choice;
    struct strings answer; /* lines that a check prints after its findings */

    json_t *metrics; /* by analyzer */
};

struct results *results_new(int64_t time_ms);
void results_free(struct results *results);

struct section *results_add_section(struct results *results, const char *name, const char *title);

/* A finding with empty data. Its id comes from the rule, the project and the key. */
struct finding *results_add_finding(struct results *results, const struct rule *rule,
                                    const char *project, const char *key);
/* Folds each finding into the one that supersedes it. */
void results_apply_precedence(struct results *results);

/* Drops all that analyzers have added but this finding, which may be NULL. */
void results_keep_only(struct results *results, struct finding *finding);

/* Whether a finding so far, sure and in need of action, explains the task for that rule. */
bool results_explain(const struct results *results, const char *rule, const char *project,
                     const char *task);

void results_rank_findings(struct results *results);

/* The number of findings at or above the severity that are neither resolved nor accepted. */
size_t results_count_open(const struct results *results, enum severity severity);

#endif
