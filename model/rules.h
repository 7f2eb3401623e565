/* The table of rules. Help, SARIF and docs/rules.md are written from it. */
#ifndef MODEL_RULES_H
#define MODEL_RULES_H

#include "base/common.h"

enum severity {
    SEVERITY_INFO,
    SEVERITY_WARNING,
    SEVERITY_ERROR
};

/* When the nightly digest tells of a warning. An error never waits. */
enum patience {
    TELL_AT_ONCE,
    TELL_IF_LASTING,
    TELL_IF_STUCK,  /* the same, but only about tasks: nothing shows when other work is mended */
    TELL_IF_STEADY, /* night after night, for weeks */
    TELL_IF_COMMON, /* among recent commits */
    TELL_IF_ERROR
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that a row is read */
struct rule {
    const char *id;
    const char *analyzer; /* or, for a rule that only a check applies, the one that it belongs to */
    enum severity severity; /* that a finding starts with; its evidence may raise or lower it */
    const char *help;       /* what it finds, in a sentence or two */

    /* One cause is one finding. Both name a rule about the same tasks, and may be NULL. */
    const char *supersedes; /* a finding of that rule about no other task is folded into this one */
    const char *explains;   /* that rule leaves the tasks out */
    bool needs_cause;       /* it supersedes only where the record says why the tasks failed */

    bool is_failure; /* it is about an event, which becomes history, and not about a state */

    enum patience patience;
    const char *family; /* shared by rules that take over from each other as evidence comes in */
    const char *cases_keys; /* the members of a saved finding's `data` that count its cases */
};

extern const struct rule rule_table[];
extern const size_t rule_count;

/* NULL if there is no such rule. */
const struct rule *rule_find(const char *id);

const char *severity_name(enum severity severity);

#endif
