#include "analyze/policy/loop.h"

#include "base/text.h"

bool loop_within_window(const struct loop_rule *rule, int64_t from_ms, int64_t to_ms)
{
    return !is_known(from_ms) || !is_known(to_ms) || to_ms - from_ms <= rule->window_ms;
}

/* Folders are left out, since they depend on where a command was run. */
static const char *from_file_name(const char *name)
{
    const char *start = name + strcspn(name, ": [");

    while (start > name && start[-1] != '/')
        start--;
    return start;
}

bool loop_names_file(const char *name)
{
    static const char *const endings[] = { ".py",  ".js",  ".jsx", ".ts", ".tsx",
                                           ".mjs", ".exs", ".rb",  ".php" };
    const char *file = from_file_name(name);
    const size_t length = strcspn(file, ": [");

    if (text_starts_with(file, "manage.py") || text_starts_with(file, "runtests.py"))
        return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const size_t size = strlen(endings[i]);

        if (length > size && strncmp(file + length - size, endings[i], size) == 0)
            return true;
    }
    return false;
}

/* As a file holds its tests, and a test its cases. */
static bool holds(const char *whole, const char *part)
{
    return text_starts_with(part, whole) && strchr(":[/ ", part[strlen(whole)]);
}

bool loop_pass_covers(const struct trial *pass, const char *test)
{
    const char *passed = pass->test;

    if (!passed || !test)
        return true;
    if (!pass->is_command)
        return holds(passed, test);
    if (!loop_names_file(passed) || !loop_names_file(test))
        return true;
    return holds(from_file_name(passed), from_file_name(test));
}

static void add_signature(struct loop_count *count, const char *signature)
{
    if (!signature || text_equal(signature, count->signature))
        return;
    if (text_equal(signature, count->signature_before))
        count->has_cycled = true;
    count->signature_before = count->signature;
    count->signature = signature;
}

void loop_count_add(struct loop_count *count, const struct loop_rule *rule,
                    const struct trial *trial)
{
    if (trial->has_passed) {
        if (loop_pass_covers(trial, count->test))
            *count = (struct loop_count){ 0 };
        return;
    }
    if (count->failures == 0 || !text_equal(trial->test, count->test) ||
        !loop_within_window(rule, count->first_ms, trial->time_ms))
        *count = (struct loop_count){ .test = trial->test, .first_ms = trial->time_ms };
    count->failures++;
    add_signature(count, trial->signature);
}

bool loop_is_stuck(const struct loop_count *count, const struct loop_rule *rule)
{
    return count->failures >= rule->failures || count->has_cycled;
}
