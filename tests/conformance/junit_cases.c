/* Prints the counts of a JUnit report's cases as they were written, before equal ones merge. */
#include "ingest/formats/junit/junit.h"

static void print_counts(const struct junit_report *report)
{
    int64_t counts[CASE_ERROR + 1] = { 0 };
    int64_t flaky = 0;
    size_t cases = 0;

    for (size_t i = 0; i < report->cases.count; i++) {
        const struct junit_case *test = &report->cases.items[i];

        if (test->is_suite)
            continue;
        cases++;
        counts[test->status]++;
        flaky += test->status == CASE_PASSED && test->was_retried;
    }
    printf("%zu\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%.3f\t%s\n",
           cases, counts[CASE_PASSED], counts[CASE_FAILED], counts[CASE_ERROR],
           counts[CASE_SKIPPED], flaky, report->seconds, report->was_mended ? "lenient" : "ok");
}

int main(int argc, char **argv)
{
    struct arena arena = { 0 };
    struct junit_report report;
    struct input *input = NULL;
    struct error err;
    size_t length = 0;

    if (argc != 2 || input_open(&input, argv[1], &err) < 0) {
        fputs("usage: junit_cases READABLE_FILE\n", stderr);
        return 2;
    }
    if (!junit_is_report(input_head(input, &length)))
        puts("-\t-\t-\t-\t-\t-\t-\tnot-junit");
    else if (junit_report_read(&report, input, &arena, &err) < 0)
        printf("-\t-\t-\t-\t-\t-\t-\t%s\n",
               strstr(err.message, "truncated") ? "truncated" : "broken");
    else
        print_counts(&report);
    input_close(input);
    arena_free(&arena);
    return 0;
}
