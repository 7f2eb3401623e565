#include "model/causes.h"

#include <fnmatch.h>

#include "base/text.h"

/* Shell patterns for a line in lower case. The first that matches wins. */
static const struct {
    const char *cause;
    const char *pattern;
} patterns[] = {
    { "rate_limit", "*rate?limit*" },
    { "auth", "*authentication?failed*" },
    { "context_overflow", "*prompt is too long*" },
    { "timeout", "*timed out*" },
};

const char *cause_by_team(const struct import_settings *settings, const char *line)
{
    for (size_t i = 0; line && i < settings->cause_patterns.count; i++) {
        const struct command_pattern *pattern = &settings->cause_patterns.items[i];

        if (regexec(pattern->compiled, line, 0, NULL, 0) == 0)
            return pattern->kind;
    }
    return NULL;
}

const char *cause_of(const char *line)
{
    struct arena arena = { 0 };
    const char *lower = text_lower(&arena, text_or(line, ""));
    const char *cause = NULL;

    for (size_t i = 0; i < COUNT_OF(patterns) && !cause; i++) {
        if (fnmatch(patterns[i].pattern, lower, 0) == 0)
            cause = patterns[i].cause;
    }
    arena_free(&arena);
    return cause;
}
