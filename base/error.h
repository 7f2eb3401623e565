/* Functions that can fail return 0 or -1 and explain themselves in a struct error. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/common.h"

enum {
    ERROR_MESSAGE_BYTES = 1024
};

struct error {
    char message[ERROR_MESSAGE_BYTES]; /* lower case, the problem first, no full stop */
    int64_t line;                      /* of the input, where one is to blame; else 0 */
    bool is_usage;                     /* the command line or the config is wrong */
};

/* All of these return -1, so that a caller can return their result. */
int error_at(struct error *err, int64_t line, const char *format, ...) PRINTF_LIKE(3, 4);
#define error_set(err, ...) error_at(err, 0, __VA_ARGS__)
int error_usage(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Ends the message with what errno says. */
int error_system(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts context, and then the line if there is one, in front of the message. */
int error_wrap(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
