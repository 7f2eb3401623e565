/* The workflow's rule for when work goes to a subagent. */
#ifndef ANALYZE_POLICY_DELEGATION_H
#define ANALYZE_POLICY_DELEGATION_H

#include "base/common.h"

/* What a tool call did. Those that change nothing, and so can be handed over, come first. */
enum call_kind {
    CALL_READ,
    CALL_SEARCH,
    CALL_DIFF,
    CALL_TEST,
    CALL_PR_COMMENTS,
    CALL_WEB,
    CALL_EDIT,
    CALL_DELEGATE,
    CALL_SHELL,
    CALL_OTHER,
    CALL_KIND_COUNT
};

/* The keys of a gate's cost table. Each stands for the large cases of one kind of call. */
enum cost_key {
    COST_FULL_CI,
    COST_PR_COMMENTS,
    COST_MULTI_FILE_SEARCH,
    COST_GIT_DIFF_LARGE,
    COST_LARGE_FILE_ANALYSIS,
    COST_TEST_FAILURE_ANALYSIS,
    COST_KEY_COUNT
};

struct cost_guess {
    const char *key;
    enum call_kind kind;
    int64_t tokens;
    const char *stands_for;
};

extern const struct cost_guess cost_guesses[COST_KEY_COUNT];

/* A part that is UNKNOWN never fires. */
struct delegation_rule {
    int64_t warn; /* tokens of one stretch of reading, with the call to come */
    int64_t critical;
    int64_t costly;       /* a call of this many tokens is delegated at any context */
    int64_t context_warn; /* percent of the window, with the call to come */
    int64_t context_critical;
};

extern const struct delegation_rule default_delegation_rule;
extern const struct delegation_rule rule_that_never_fires;

/* A call that is about to be made. */
struct delegation_case {
    int64_t cost;
    int64_t spent;   /* in this stretch of reading so far */
    int64_t context; /* may be UNKNOWN */
    int64_t window;
};

enum urgency {
    URGENCY_OK,
    URGENCY_RECOMMENDED,
    URGENCY_MANDATORY
};

enum ground {
    GROUND_NONE,
    GROUND_CONTEXT,
    GROUND_SPENT,
    GROUND_COST
};

struct ruling {
    enum urgency urgency;
    enum ground ground;
    int64_t level; /* the tokens or the percentage that was reached */
};

struct ruling delegation_decide(const struct delegation_rule *rule, struct delegation_case call);

const char *urgency_name(enum urgency urgency);
const char *call_kind_name(enum call_kind kind);

/* CALL_OTHER for NULL and for any other name. */
enum call_kind call_kind_parse(const char *name);
bool call_kind_only_reads(enum call_kind kind);

/* The first key that stands for calls of the kind; COST_KEY_COUNT if there is none. */
enum cost_key cost_key_for(enum call_kind kind);

#endif
