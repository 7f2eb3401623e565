/* What a test runner's output says of the run. */
#include "base/pasted.h"
#include "ingest/formats/signature.h"
#include "ingest/formats/transcript/shell.h"

enum {
    LONGEST_SUMMARY = 200,
    LONGEST_TYPE = 40
};

/* Trimmed, and without colours or empty ones. In place, since text_split is too slow here. */
static struct strings split_lines(struct arena *arena, const char *output)
{
    struct buf plain = { 0 };
    struct strings lines = { 0 };
    char *rest = NULL;

    pasted_add_colourless(&plain, output, strlen(output));
    for (char *line = strtok_r(buf_finish(&plain, arena), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        for (size_t length = strlen(line); length > 0 && is_space(line[length - 1]);)
            line[--length] = '\0';
        if (*line)
            strings_add(arena, &lines, text_skip_space(line));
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

static bool counts_faults(const char *line)
{
    return count_before(line, " fail") > 0 || count_before(line, " error") > 0;
}

static int64_t count_all(const char *line)
{
    return larger(count_before(line, " test"),
                  larger(count_before(line, " example"), count_before(line, " runs,")));
}

/* Some runners count only all tests and those that failed. */
static int64_t count_passing(const char *summary)
{
    const int64_t all = count_all(summary);
    const int64_t failing =
        sum_known(count_before(summary, " fail"), count_before(summary, " error"));
    const int64_t rest = is_known(failing) && all >= failing ? all - failing : UNKNOWN;

    return known_or(count_before(summary, " pass"), rest);
}

static enum test_verdict by_counts(const char *line, enum test_verdict if_passed)
{
    if (counts_faults(line))
        return TESTS_FAILED;
    return count_before(line, " pass") > 0 ? if_passed : TESTS_UNKNOWN;
}

/* pytest's "1 failed, 3 passed in 0.2s", Mocha's "3 passing", and ExUnit's and RSpec's counts. */
static enum test_verdict read_counts(const char *line)
{
    const char *word = line + strspn(line, DIGITS);
    const char *time = text_after(line, " in ");

    if (count_all(line) > 0) {
        if (counts_faults(line))
            return strstr(line, " fail") ? TESTS_FAILED : TESTS_UNKNOWN;
        return strstr(line, ", 0 failures") ? TESTS_PASSED : TESTS_UNKNOWN;
    }
    /* A linter's "2 errors in 1 file" is none. */
    if (after_any(word, " pass| fail") ||
        (is_digit(*time) && time[strspn(time, "0123456789.")] == 's'))
        return by_counts(line, TESTS_PASSED);
    return TESTS_UNKNOWN;
}

static const struct phrase {
    const char *start;
    const char *within; /* may be NULL */
    enum test_verdict verdict;
} phrases[] = {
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
    for (const struct phrase *phrase = phrases; phrase < phrases + COUNT_OF(phrases); phrase++) {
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
    if (!strchr("TS[", *line))
        return TESTS_UNKNOWN;
    if (after_any(line, "Tests:|Tests  |Test Suites:|Test Files |Summary ["))
        return by_counts(line, TESTS_PASSED);
    if (count_after(line, "Tests run:") > 0)
        return count_after(line, "Failures:") > 0 || count_after(line, "Errors:") > 0
                   ? TESTS_FAILED
                   : TESTS_PART_PASSED;
    return TESTS_UNKNOWN;
}

/* NULL if the line starts otherwise. */
static const char *after(const char *line, const char *start)
{
    return *line == *start && text_starts_with(line, start) ? text_skip_space(line + strlen(start))
                                                            : NULL;
}

static const char *up_to(struct arena *arena, const char *text, const char *end)
{
    const char *at = strstr(text, end);

    return at ? copy_to(arena, text, at) : text;
}

/* "FAILED tests/test_a.py::test_b - assert 1 == 2", or "ERROR tests/test_a.py" */
static const char *pytest_name(struct arena *arena, const char *line)
{
    const char *rest = text_or(after(line, "FAILED "), after(line, "ERROR "));
    const char *name = rest ? up_to(arena, rest, " - ") : NULL;

    if (!name || strcspn(name, " ") < strcspn(name, "["))
        return NULL;
    return strstr(name, ".py::") || text_ends_with(name, ".py") ? name : NULL;
}

/* The class and method of "shop.CartTest.adds", or of the older "adds(shop.CartTest)". */
static const char *java_method(struct arena *arena, const char *word)
{
    const struct strings outer = text_split(arena, up_to(arena, word, "("), '.');

    if (outer.count >= 2)
        return arena_printf(arena, "%s.%s", outer.items[outer.count - 2],
                            outer.items[outer.count - 1]);
    const char *class = strrchr(word, '.');

    if (outer.count == 0 || !class || !text_ends_with(word, ")"))
        return NULL;
    return arena_printf(arena, "%s.%s", up_to(arena, class + 1, ")"), outer.items[0]);
}

/* "[ERROR] shop.CartTest.adds -- Time elapsed: 1 s <<< FAILURE!", "[ERROR]   CartTest.adds:12 …" */
static const char *maven_name(struct arena *arena, const char *line)
{
    const char *rest = after(line, "[ERROR] ");

    if (!rest || strstr(rest, "Tests run:"))
        return NULL;
    const size_t length = strcspn(rest, " :");
    const bool is_listed = after(line, "[ERROR]   ") && rest[length] == ':' &&
                           is_digit(rest[length + 1]) && !memchr(rest, '/', length);

    if (!is_listed && !strstr(rest, "<<< "))
        return NULL;
    return java_method(arena, up_to(arena, arena_strndup(arena, rest, length), "->"));
}

/* Of "[chromium] › a.spec.ts:7:3 › cart › adds ───", all but the browser, place and rule. */
static const char *playwright_title(struct arena *arena, const char *line)
{
    const char *browser_end = *line == '[' ? strstr(line, "] › ") : NULL;
    const char *file = browser_end ? browser_end + strlen("] › ") : line;
    const char *place = file + strcspn(file, ": ");
    const char *title = place + strspn(place, ":0123456789");

    if (title == place || !after(title, " › "))
        return NULL;
    return arena_printf(arena, "%.*s%s", (int)(place - file), file, up_to(arena, title, " ─"));
}

/* The test that the line names as failing, in any runner's words. */
static const char *named_test(struct arena *arena, const char *line)
{
    static const char jest_notices[] = "Console|Test suite failed to run|Validation "
                                       "Warning:|Validation Error:|Deprecation Warning:";
    const char *unittest = text_or(after(line, "FAIL: "), after(line, "ERROR: "));
    const char *numbered = after(line + strspn(line, DIGITS), ") ");
    const char *go = after(line, "--- FAIL: ");

    if (text_starts_with(unittest, "test") && strstr(unittest, " (")) /* "test_b (t.Case.test_b)" */
        return up_to(arena, unittest, " (");
    if (after(line, "● ") && !is_any(after(line, "● "), jest_notices))
        return after(line, "● ");
    if (after(line, "FAIL ") && strstr(line, " > ")) /* Vitest's "a.test.ts > cart > adds" */
        return after(line, "FAIL ");
    if (go) /* in "TestCart/empty (0.00s)", the test stands for its subtests */
        return copy_until(arena, go, " /");
    if (after(line, "test ") && text_ends_with(line, " ... FAILED")) /* cargo's, like the next */
        return up_to(arena, after(line, "test "), " ... FAILED");
    if (after(line, "---- ") && text_ends_with(line, " stdout ----"))
        return up_to(arena, after(line, "---- "), " stdout ----");
    if (*line != '>' && text_ends_with(line, " FAILED") && strstr(line, " > ")) /* Gradle's */
        return up_to(arena, line, " FAILED");
    if (numbered)
        return playwright_title(arena, numbered);
    return text_or(pytest_name(arena, line), maven_name(arena, line));
}

/* Most lines are passed over by their first byte. */
static const char *failed_test(struct arena *arena, const char *line)
{
    const bool has_mark = strchr("FE-[123456789\xe2", *line) || text_ends_with(line, " FAILED");
    const char *name = has_mark ? named_test(arena, line) : NULL;

    return name && *name ? name : NULL;
}

/* The first by name, since tests that run in parallel end in any order. */
static const char *first_test(struct arena *arena, const struct strings *lines)
{
    const char *first = NULL;
    bool is_in_list = false; /* Playwright's, under "2 failed" */

    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        const char *name = failed_test(arena, line);

        /* cargo ends with a sorted list, which may be all that tail leaves. */
        if (i > 0 && text_equal(lines->items[i - 1], "failures:") && !strchr(line, ' '))
            name = line;
        if (is_in_list)
            name = playwright_title(arena, line);
        is_in_list = (is_in_list && name) || text_equal(line + strspn(line, DIGITS), " failed");
        if (name && (!first || strcmp(name, first) < 0))
            first = name;
    }
    return first;
}

/* "KeyError" of "KeyError: 'id'" or of "java.lang.KeyError at Cart.java:3". */
static const char *error_type(struct arena *arena, const char *line)
{
    const size_t length = strcspn(line, " :(");
    const char *start = line + length;

    while (start > line && is_letter(start[-1]))
        start--;
    const size_t size = (size_t)(line + length - start);

    if (size < strlen("Error") || size > LONGEST_TYPE || *start < 'A' || *start > 'Z')
        return NULL;
    const char *type = arena_strndup(arena, start, size);

    return ends_with_any(type, "Error|Exception") ? type : NULL;
}

/* pytest heads a test's part with "____ Case.test_b ____", and marks its error with "E". */
static const char *pytest_error(struct arena *arena, const struct strings *lines, const char *test)
{
    const char *plain = up_to(arena, test, "[");
    const char *colon = strrchr(plain, ':');
    const char *heading = arena_printf(arena, "%s _", test + (colon ? colon + 1 - plain : 0));
    bool is_inside = false;

    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];

        if (*line == '_' && text_ends_with(line, "_") && !after(line, "_ _ "))
            is_inside = strstr(line, heading) != NULL;
        else if (is_inside && after(line, "E  "))
            return after(line, "E  ");
    }
    return NULL;
}

static bool is_go_log(const char *line)
{
    const char *place = strstr(line, ".go:");

    return place && place < line + strcspn(line, " ");
}

/* With -v, what a Go test logs comes before its verdict. */
static const char *go_error(const struct strings *lines, size_t verdict)
{
    size_t at = verdict + 1;

    while (at < lines->count && after(lines->items[at], "--- "))
        at++;
    if (verdict > 0 && is_go_log(lines->items[verdict - 1]) &&
        !(at < lines->count && is_go_log(lines->items[at])))
        return lines->items[verdict - 1];
    if (at == lines->count || !(is_go_log(lines->items[at]) || after(lines->items[at], "panic:")))
        return NULL;
    /* testify opens with the place alone, then gives a trace and the error. */
    if (text_ends_with(lines->items[at], ":") && at + 2 < lines->count)
        return lines->items[at + 2];
    return lines->items[at];
}

/* The error in the part that a line heads, which ends where another failure is named. */
static const char *error_below(struct arena *arena, const struct strings *lines, size_t heading)
{
    const bool is_jest = text_starts_with(lines->items[heading], "● ");

    if (text_starts_with(lines->items[heading], "--- FAIL"))
        return go_error(lines, heading);
    for (size_t i = heading + 1; i < lines->count && !failed_test(arena, lines->items[i]); i++) {
        const char *line = lines->items[i];

        if (is_jest || error_type(arena, line))
            return line;
        if (after(line, "thread '") && strstr(line, " panicked at "))
            return text_ends_with(line, ":") && i + 1 < lines->count ? lines->items[i + 1] : line;
    }
    return NULL;
}

/* The test's error. If none is named, the first exception or compiler's complaint. */
static const char *error_of(struct arena *arena, const struct strings *lines, const char *test)
{
    const char *error = NULL;

    if (test && (strstr(test, ".py::") || text_ends_with(test, ".py")))
        return pytest_error(arena, lines, test);
    for (size_t i = 0; i < lines->count && !error; i++) {
        const char *line = text_or(after(lines->items[i], "E  "), lines->items[i]);

        if (test && text_equal(failed_test(arena, lines->items[i]), test))
            error = error_below(arena, lines, i);
        else if (!test && (error_type(arena, line) || after(line, "error") ||
                           strstr(line, ": error") || is_go_log(line)))
            error = line;
    }
    return error;
}

struct test_outcome test_output_read(struct arena *arena, const char *output)
{
    const struct strings lines = split_lines(arena, output);
    struct test_outcome outcome = { .passing = UNKNOWN };

    for (size_t i = 0; i < lines.count; i++) {
        enum test_verdict verdict = read_summary(lines.items[i]);

        /* unittest's last two lines. */
        if (i > 0 && text_starts_with(lines.items[i], "OK") &&
            count_after(lines.items[i - 1], "Ran ") > 0)
            verdict = TESTS_PASSED;
        if (verdict != TESTS_UNKNOWN)
            outcome.passing = known_or(count_passing(lines.items[i]), outcome.passing);
        if (verdict > outcome.verdict)
            outcome.verdict = verdict;
    }
    /* A test that failed and then passed its retry is named as well. */
    if (outcome.verdict == TESTS_PASSED)
        return outcome;
    outcome.test = first_test(arena, &lines);
    const char *error = error_of(arena, &lines, outcome.test);
    const char *hash = error ? failure_signature(arena, error) : NULL;
    const char *type = hash ? error_type(arena, error) : NULL;

    outcome.signature = type ? arena_printf(arena, "%s %s", type, hash) : hash;
    if (outcome.test)
        outcome.verdict = TESTS_FAILED;
    return outcome;
}
