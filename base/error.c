#include "base/error.h"

#include <errno.h>

#include "base/buf.h"

PRINTF_LIKE(2, 0) static void describe(struct error *err, const char *format, va_list args)
{
    vsnprintf(err->message, sizeof err->message, format, args);
    err->line = 0;
    err->is_usage = false;
}

int error_at(struct error *err, int64_t line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    describe(err, format, args);
    va_end(args);
    err->line = line;
    return -1;
}

int error_usage(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    describe(err, format, args);
    va_end(args);
    err->is_usage = true;
    return -1;
}

int error_system(struct error *err, const char *format, ...)
{
    const char *cause = strerror(errno);
    va_list args;

    va_start(args, format);
    describe(err, format, args);
    va_end(args);
    const size_t used = strlen(err->message);

    snprintf(err->message + used, sizeof err->message - used, ": %s", cause);
    return -1;
}

int error_wrap(struct error *err, const char *format, ...)
{
    struct buf message = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    if (err->line > 0)
        buf_printf(&message, ": line %" PRId64, err->line);
    buf_printf(&message, ": %s", err->message);
    snprintf(err->message, sizeof err->message, "%s", buf_text(&message));
    buf_free(&message);
    err->line = 0;
    return -1;
}
