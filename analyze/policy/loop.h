/* The workflow's rule for when debugging is stuck. */
#ifndef ANALYZE_POLICY_LOOP_H
#define ANALYZE_POLICY_LOOP_H

#include "base/common.h"

struct loop_rule {
    int64_t failures;
    int64_t window_ms;
};

/* One try at a test. */
struct trial {
    const char *test; /* may be NULL, like the next */
    const char *signature;
    int64_t time_ms; /* may be UNKNOWN, which lies within every window */
    bool has_passed;
    bool is_command; /* a pass is named after a file or a runner, and may have run much more */
};

/* The failures running. Zeroed, there are none. */
struct loop_count {
    const char *test;
    int64_t first_ms;
    int64_t failures;
    const char *signature;
    const char *signature_before; /* the last that was another */
    bool has_cycled;              /* the errors went A, B, A */
};

/* A pass of the test, another test failing, or the window running out starts the count anew. */
void loop_count_add(struct loop_count *count, const struct loop_rule *rule,
                    const struct trial *trial);

bool loop_is_stuck(const struct loop_count *count, const struct loop_rule *rule);

bool loop_within_window(const struct loop_rule *rule, int64_t from_ms, int64_t to_ms);

/* Whether the pass may have included the test. */
bool loop_pass_covers(const struct trial *pass, const char *test);

/* Whether the name holds more than a runner's: the file of a test, with or without the test. */
bool loop_names_file(const char *name);

#endif
