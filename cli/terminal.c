#include "cli/cli.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/inert.h"

enum {
    DEFAULT_WIDTH = 100, /* longer lines are hard to read */
    NARROWEST = 40,
    BAR_CELLS = 30,
    MEGABYTE = 1000 * 1000,
    LEAST_BYTES_FOR_PROGRESS = 20 * MEGABYTE
};

PRINTF_LIKE(3, 0)
static void print_line(FILE *out, const char *prefix, const char *format, va_list args)
{
    struct arena arena = { 0 };
    const char *text = text_shorten(&arena, arena_vprintf(&arena, format, args), SIZE_MAX);

    inert_print_line(out, arena_printf(&arena, "%s%s", prefix, text));
    arena_free(&arena);
}

void terminal_say(const char *format, ...)
{
    va_list args;

    fflush(stdout);
    va_start(args, format);
    print_line(stderr, "debrief: ", format, args);
    va_end(args);
}

void terminal_print(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_line(stdout, "", format, args);
    va_end(args);
}

int terminal_flush(struct error *err)
{
    /* The cause of an earlier failure is gone from errno, so fail once more. */
    if (ferror(stdout))
        putchar('\n');
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    return error_system(err, "cannot write to standard output");
}

static bool is_smart_terminal(int descriptor)
{
    return isatty(descriptor) && !text_equal(getenv("TERM"), "dumb");
}

struct terminal_style terminal_style(bool is_brief)
{
    const bool has_colour = is_smart_terminal(STDOUT_FILENO) && !*text_or(getenv("NO_COLOR"), "");
    struct winsize window = { 0 };
    const bool is_narrow = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 &&
                           window.ws_col >= NARROWEST && window.ws_col < DEFAULT_WIDTH;

    return (struct terminal_style){ has_colour, is_narrow ? window.ws_col : DEFAULT_WIDTH,
                                    is_brief };
}

bool terminal_shows_progress(void)
{
    return is_smart_terminal(STDERR_FILENO);
}

void terminal_draw_progress(int64_t bytes_done, int64_t bytes_in_all)
{
    static const char full[BAR_CELLS + 1] = "==============================";

    if (bytes_in_all < LEAST_BYTES_FOR_PROGRESS)
        return;
    const int cells = (int)(BAR_CELLS * smaller_known(bytes_done, bytes_in_all) / bytes_in_all);

    fprintf(stderr, "\rImporting [%-*.*s] %" PRId64 " of %" PRId64 " MB", BAR_CELLS, cells, full,
            bytes_done / MEGABYTE, bytes_in_all / MEGABYTE);
}

void terminal_clear_progress(void)
{
    fputs("\r\033[K", stderr);
}
