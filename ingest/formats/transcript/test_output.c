#include "ingest/formats/transcript/test_output.h"

#include "base/scan.h"

enum {
    LONGEST_SUMMARY = 200
};

/* Drops colour codes and the space at the end, in place. */
static void clean(char *line)
{
    char *out = line + strcspn(line, "\033");

    for (const char *at = out; *at;) {
        if (at[0] == '\033' && at[1] == '[') {
            at += 2 + strspn(at + 2, "0123456789;?");
            at += *at != '\0';
        } else {
            *out++ = *at++;
        }
    }
    while (out > line && is_space(out[-1]))
        out--;
    *out = '\0';
}

/* Trimmed, and without the empty ones. */
static struct strings split_lines(struct arena *arena, const char *output)
{
    struct strings lines = { 0 };

    for (char *line = arena_strdup(arena, output); line;) {
        char *end = strchr(line, '\n');

        if (end)
            *end++ = '\0';
        clean(line);
        if (*line)
            strings_add(arena, &lines, text_skip_space(line));
        line = end;
    }
    return lines;
}

/* The number before the word, as in "3 failed", or UNKNOWN. One above 0 is preferred. */
static int64_t count_before(const char *line, const char *word)
{
    int64_t count = UNKNOWN;

    for (const char *at = strstr(line, word); at && count <= 0; at = strstr(at + 1, word)) {
        const char *digits = at;

        while (digits > line && is_digit(digits[-1]))
            digits--;
        count = larger(count, count_at(digits));
    }
    return count;
}

static bool counts(const char *line, const char *word)
{
    return count_before(line, word) > 0;
}

/* Some runners count only all tests and those that failed. */
static int64_t count_passing(const char *summary)
{
    const int64_t all =
        larger(count_before(summary, " test"),
               larger(count_before(summary, " example"), count_before(summary, " runs,")));
    const int64_t failing =
        sum_known(count_before(summary, " fail"), count_before(summary, " error"));
    const int64_t rest = is_known(failing) && all >= failing ? all - failing : UNKNOWN;

    return known_or(count_before(summary, " pass"), rest);
}

/* The same for a number after the label, as in "Failures: 3". */
static bool labels_count(const char *line, const char *label)
{
    const char *at = strstr(line, label);

    if (at)
        at = text_skip_space(at + strlen(label));
    return at && is_digit(*at) && *at != '0';
}

static enum test_verdict by_counts(const char *line, enum test_verdict if_passed)
{
    if (counts(line, " fail") || counts(line, " error"))
        return TESTS_FAILED;
    return counts(line, " pass") ? if_passed : TESTS_UNKNOWN;
}

/* Such as "in 0.12s", "in 75.1s (0:01:15)" or "in 2.0s ====". */
static bool states_time(const char *line)
{
    const char *at = strstr(line, " in ");

    if (!at)
        return false;
    at += strlen(" in ");
    return is_digit(*at) && at[strspn(at, "0123456789.")] == 's';
}

/* pytest's "1 failed, 3 passed in 0.2s", Mocha's "3 passing", and ExUnit's and RSpec's counts. */
static enum test_verdict read_counts(const char *line)
{
    const char *word = line + strspn(line, "0123456789");

    if (counts(line, " test") || counts(line, " example") || counts(line, " runs,")) {
        if (counts(line, " fail") || counts(line, " error"))
            return strstr(line, " fail") ? TESTS_FAILED : TESTS_UNKNOWN;
        return strstr(line, ", 0 failures") ? TESTS_PASSED : TESTS_UNKNOWN;
    }
    if (text_starts_with(word, " pass") || text_starts_with(word, " fail"))
        return by_counts(line, TESTS_PASSED);
    /* A linter's "2 errors in 1 file" is none. */
    if (states_time(line))
        return by_counts(line, TESTS_PASSED);
    return TESTS_UNKNOWN;
}

struct phrase {
    const char *start;
    const char *within; /* may be NULL */
    enum test_verdict verdict;
};

static const struct phrase phrases[] = {
    { "ok  \t", "[no tests to run]", TESTS_NOT_RUN },
    { "ok  \t", NULL, TESTS_PART_PASSED },
    { "FAIL\t", NULL, TESTS_FAILED },
    { "error: could not compile", " test", TESTS_FAILED },
    { "error: test failed", NULL, TESTS_FAILED },
    { "FAILED (", "=", TESTS_FAILED },
    { "[INFO] BUILD SUCCESS", NULL, TESTS_PASSED },
    { "BUILD SUCCESSFUL", NULL, TESTS_PASSED },
    { "> There were failing tests", NULL, TESTS_FAILED },
    { "# fail 0", NULL, TESTS_PASSED },
    { "# fail ", NULL, TESTS_FAILED },
    { "ℹ fail 0", NULL, TESTS_PASSED },
    { "ℹ fail ", NULL, TESTS_FAILED },
    { "no tests ran", NULL, TESTS_NOT_RUN },
    { "No tests found", NULL, TESTS_NOT_RUN },
    { "No test files found", NULL, TESTS_NOT_RUN },
    { "ERROR: file or directory not found", NULL, TESTS_NOT_RUN },
    { "npm ", "Missing script", TESTS_NOT_RUN },
    { "make", "No rule to make target", TESTS_NOT_RUN },
    { "pattern ", "does not contain main module", TESTS_NOT_RUN },
    { "/", ": No module named ", TESTS_NOT_RUN },
    { "/", ": No such file or directory", TESTS_NOT_RUN },
    { "bash: ", ": No such file or directory", TESTS_NOT_RUN },
    { "zsh:", "no such file or directory", TESTS_NOT_RUN },
    { "(eval):", "no such file or directory", TESTS_NOT_RUN },
};

static enum test_verdict read_summary(const char *line)
{
    line += strspn(line, "= ");
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        const struct phrase *phrase = &phrases[i];

        if (*line == *phrase->start && text_starts_with(line, phrase->start) &&
            (!phrase->within || strstr(line, phrase->within)))
            return phrase->verdict;
    }
    if (strlen(line) > LONGEST_SUMMARY)
        return TESTS_UNKNOWN;
    if (is_digit(*line))
        return read_counts(line);
    if (text_equal(line, "FAIL"))
        return TESTS_FAILED;
    if (text_starts_with(line, "test result: "))
        return by_counts(line, TESTS_PART_PASSED);
    if (text_starts_with(line, "Tests:") || text_starts_with(line, "Tests  ") ||
        text_starts_with(line, "Test Suites:") || text_starts_with(line, "Test Files ") ||
        text_starts_with(line, "Summary ["))
        return by_counts(line, TESTS_PASSED);
    if ((*line == '[' || *line == 'T') && labels_count(line, "Tests run:"))
        return labels_count(line, "Failures:") || labels_count(line, "Errors:") ? TESTS_FAILED
                                                                                : TESTS_PART_PASSED;
    return TESTS_UNKNOWN;
}

struct test_outcome test_output_read(struct arena *arena, const char *output)
{
    const struct strings lines = split_lines(arena, output);
    struct test_outcome outcome = { .passing = UNKNOWN };

    for (size_t i = 0; i < lines.count; i++) {
        enum test_verdict verdict = read_summary(lines.items[i]);

        /* unittest's last two lines. */
        if (i > 0 && text_starts_with(lines.items[i], "OK") &&
            labels_count(lines.items[i - 1], "Ran "))
            verdict = TESTS_PASSED;
        if (verdict != TESTS_UNKNOWN)
            outcome.passing = known_or(count_passing(lines.items[i]), outcome.passing);
        if (verdict > outcome.verdict)
            outcome.verdict = verdict;
    }
    /* A test that failed and then passed its retry is named as well. */
    if (outcome.verdict == TESTS_PASSED)
        return outcome;
    test_failures_read(arena, &lines, &outcome);
    if (outcome.test)
        outcome.verdict = TESTS_FAILED;
    return outcome;
}
