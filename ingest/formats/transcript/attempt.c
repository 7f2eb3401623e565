#include "ingest/formats/transcript/attempt.h"

#include "base/path.h"
#include "ingest/formats/transcript/facts.h"
#include "ingest/formats/transcript/target.h"

enum {
    SUMMARY_BYTES = 1024,     /* enough to see that all passed */
    DETAIL_BYTES = 32 * 1024, /* searched for the failing test and its error */
    LONGEST_NAME = 200,
    FIRST_SHELL_EXIT_CODE = 124 /* from here on: timed out, not found, or killed */
};

struct attempt {
    struct arena *arena;
    const char *name;
    struct shell_test line; /* without its words */
    bool is_filtered;
    bool has_ended;
    struct test_outcome outcome; /* so far */
};

static bool only_asks(const struct strings *words)
{
    static const char *const flags[] = { "--version",   "--help",   "--collect-only",
                                         "--co",        "--list",   "-list",
                                         "--listTests", "--no-run", "--dry-run",
                                         "--fixtures",  NULL };

    for (size_t i = 1; i < words->count; i++) {
        if (text_is_one_of(words->items[i], flags))
            return true;
    }
    return false;
}

/* The test file that the command names, if it names just one. */
static const char *only_test_file(struct arena *arena, const struct strings *words)
{
    const char *file = NULL;

    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        const char *base =
            text_lower(arena, path_base(arena_strndup(arena, word, strcspn(word, ":"))));

        if (word[0] == '-' || strpbrk(word, "*$`= \n") || !strchr(base, '.') ||
            !(strstr(base, "test") || strstr(base, "spec")))
            continue;
        if (strstr(base, "config") || text_ends_with(base, ".ini") ||
            text_ends_with(base, ".xml") || text_starts_with(words->items[i - 1], "--ignore") ||
            text_equal(words->items[i - 1], "--deselect"))
            continue;
        if (file)
            return NULL;
        file = word;
    }
    return file;
}

/* Such as "pytest" or "npm test": no other argument is kept, and none changes it. */
static const char *runner_name(struct arena *arena, const struct strings *words)
{
    static const char *const verbs[] = { "test",    "tests", "check",  "verify",
                                         "nextest", "jest",  "vitest", NULL };
    const char *program = path_base(words->items[0]);

    if (strchr(words->items[0], '='))
        return "tests";
    for (size_t i = 1; i < words->count && !strstr(program, "test"); i++) {
        if (text_is_one_of(words->items[i], verbs) || text_starts_with(words->items[i], "test:"))
            return arena_printf(arena, "%s %s", program, words->items[i]);
    }
    return program;
}

struct attempt *attempt_begin(struct transcript *transcript, struct arena *arena,
                              const struct shell_action *action)
{
    const struct strings *words = &action->test.words;

    if (!text_equal(action->kind, "test") || words->count == 0 || only_asks(words))
        return NULL;
    struct arena *scratch = &transcript->scratch;
    struct attempt *attempt = arena_alloc(arena, sizeof *attempt);
    const char *file = only_test_file(scratch, words);

    attempt->arena = arena;
    attempt->outcome.passing = UNKNOWN;
    attempt->name = arena_strdup(arena, file ? file : runner_name(scratch, words));
    attempt->line = action->test;
    attempt->line.words = (struct strings){ 0 };
    attempt->is_filtered = action->is_filtered;
    return attempt;
}

/* Of output that comes in pieces, a failure outweighs a pass, and the first named one stays. */
static void keep(struct attempt *attempt, struct test_outcome outcome)
{
    struct test_outcome *kept = &attempt->outcome;

    if (outcome.verdict > kept->verdict)
        kept->verdict = outcome.verdict;
    kept->passing = known_or(outcome.passing, kept->passing);
    if (kept->test || (!outcome.test && kept->signature))
        return;
    kept->test = arena_strdup(attempt->arena, outcome.test);
    kept->signature = arena_strdup(attempt->arena, outcome.signature);
}

void attempt_read(struct transcript *transcript, struct attempt *attempt, const char *output)
{
    const size_t length = strlen(output);

    if (length > DETAIL_BYTES)
        output = text_or(strchr(output + length - DETAIL_BYTES, '\n'), "");
    keep(attempt, test_output_read(&transcript->scratch, output));
}

/* The last whole lines of a JSON string. A cut after "\n" never falls within an escape. */
static const char *decode_end(struct arena *arena, struct span string, size_t most_bytes)
{
    if (string.length <= most_bytes || !span_is_string(string))
        return text_or(span_text(arena, string), "");
    char *end = arena_strndup(arena, string.start + string.length - most_bytes, most_bytes);
    char *cut = strstr(end, "\\n");

    if (!cut)
        return "";
    *++cut = '"';
    return text_or(span_text(arena, (struct span){ cut, strlen(cut) }), "");
}

void attempt_read_json(struct transcript *transcript, struct attempt *attempt, struct span output,
                       int64_t exit_code)
{
    struct arena *scratch = &transcript->scratch;
    struct test_outcome outcome =
        test_output_read(scratch, decode_end(scratch, output, SUMMARY_BYTES));

    if ((outcome.verdict != TESTS_PASSED || exit_code > 0) && output.length > SUMMARY_BYTES)
        outcome = test_output_read(scratch, decode_end(scratch, output, DETAIL_BYTES));
    keep(attempt, outcome);
}

/* The runner's own words come first. The exit code counts only where it is the runner's. */
static enum test_verdict settle_verdict(const struct attempt *attempt, int64_t exit_code)
{
    const enum test_verdict said = attempt->outcome.verdict;
    const bool has_failed = exit_code > 0 && exit_code < FIRST_SHELL_EXIT_CODE;
    const bool runner_failed = attempt->line.is_alone && has_failed;

    /* Such as for too little coverage, or for another package whose output was cut off. */
    if (said == TESTS_NOT_RUN || (said == TESTS_PASSED && runner_failed))
        return TESTS_UNKNOWN;
    if (said == TESTS_FAILED || said == TESTS_PASSED)
        return said;
    if (runner_failed)
        return TESTS_FAILED;
    if (exit_code != 0)
        return TESTS_UNKNOWN;
    if (attempt->line.sets_exit_code || (said == TESTS_PART_PASSED && !attempt->line.may_lose_end))
        return TESTS_PASSED;
    return TESTS_UNKNOWN;
}

void attempt_end(struct transcript *transcript, const struct thread *thread,
                 const struct call *call, int64_t exit_code, struct moment at)
{
    struct arena *scratch = &transcript->scratch;
    struct attempt *attempt = call->attempt;
    struct test_outcome outcome = attempt->outcome;

    outcome.verdict = settle_verdict(attempt, exit_code);
    if (attempt->has_ended || outcome.verdict == TESTS_UNKNOWN)
        return;
    attempt->has_ended = true;
    /* Which error comes first in filtered output depends on the filter. */
    if (outcome.verdict == TESTS_PASSED || (!outcome.test && attempt->is_filtered))
        outcome.signature = NULL;
    outcome.test = transcript_path(transcript, scratch, text_or(outcome.test, attempt->name));
    outcome.test = text_shorten(scratch, outcome.test, LONGEST_NAME);
    put_attempt(transcript, thread, call, &outcome, at);
}
