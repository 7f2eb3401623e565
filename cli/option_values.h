/* Reading an option's text. One that was not given leaves the default, and a switch off. */
#ifndef CLI_OPTION_VALUES_H
#define CLI_OPTION_VALUES_H

#include "cli/options.h"

/* Fails as wrong usage, naming where the value was given. */
int option_reject(const struct option_value *value, const char *expected, struct error *err);

int option_switch(const struct option_value *value, bool *is_on, struct error *err);
int option_positive(const struct option_value *value, int64_t *number, struct error *err);
int option_tokens(const struct option_value *value, int64_t *tokens, struct error *err);

/* "forever" gives UNKNOWN. */
int option_days(const struct option_value *value, int64_t *days, struct error *err);

/* A date, a time, or an age such as "7d". */
int option_time(const struct option_value *value, int64_t now_ms, int64_t *time_ms,
                struct error *err);

/* The same, but a date takes in all of that day. */
int option_end_time(const struct option_value *value, int64_t now_ms, int64_t *time_ms,
                    struct error *err);

#endif
