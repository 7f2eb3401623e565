/* A tool call, from what it asks for to its result, and to its `debug_attempt` if it runs tests. */
#include "base/path.h"
#include "ingest/formats/transcript/shell.h"
#include "ingest/formats/transcript/thread.h"

enum {
    SUMMARY_BYTES = 1024,     /* enough to see that all passed */
    DETAIL_BYTES = 32 * 1024, /* searched for the failing test and its error */
    LONGEST_NAME = 200,
    FIRST_SHELL_EXIT_CODE = 124 /* from here on: timed out, not found, or killed */
};

/* It may outlast its call's step. */
struct attempt {
    const char *name;
    struct shell_test line; /* its words do not last */
    bool is_filtered;
    bool has_ended;
    struct test_outcome outcome; /* so far */
};

/* Claude Code names folders after a whole path, as in "-home-ada-shop" or "C--Users-ada". */
static const char *without_users(struct arena *arena, const char *path)
{
    struct strings names = { 0 };
    const char *parent = NULL;

    for (const char *at = path; at;) {
        const char *name = copy_until(arena, at, "/");
        const bool names_user = lists("home Users", parent) || name[0] == '-' ||
                                (name[0] == '~' && name[1]) ||
                                (is_letter(name[0]) && text_starts_with(name + 1, "--"));

        strings_add(arena, &names, names_user ? "*" : name);
        parent = name;
        at = after_any(at + strlen(name), "/");
    }
    return strings_join(arena, &names, "/");
}

/* A path that a tool was given, as seen from where the agent worked. NULL gives NULL. */
static const char *public_path(const struct transcript *transcript, struct arena *arena,
                               const char *path)
{
    const struct origin *origin = transcript->import->provenance.origin;
    const char *inside = path && origin->repo ? path_inside(path, origin->top) : NULL;

    if (inside || !path)
        return arena_strdup(arena, inside);
    const char *public = path_without_home(arena, path);
    const char *cwd = path_without_home(arena, transcript->cwd);

    /* The root and a home folder hold more than a project. */
    inside =
        cwd && !text_equal(cwd, "/") && !text_equal(cwd, "~") ? path_inside(public, cwd) : NULL;
    if (inside)
        return inside;
    return matches(public, "/*|~*|../*|[A-Za-z]:*") ? without_users(arena, public) : public;
}

/* The test file that the command names, if it names just one. */
static const char *only_test_file(struct arena *arena, const struct strings *words)
{
    const char *file = NULL;

    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        const char *base = text_lower(arena, path_base(copy_until(arena, word, ":")));

        if (word[0] == '-' || strpbrk(word, "*$`= \n") || !strchr(base, '.') ||
            !holds_any(base, "test|spec"))
            continue;
        if (strstr(base, "config") || lists(".ini .xml", strrchr(base, '.')) ||
            after_any(words->items[i - 1], "--ignore|--deselect"))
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
    const char *program = path_base(words->items[0]);

    if (strchr(words->items[0], '='))
        return "tests";
    for (size_t i = 1; i < words->count && !strstr(program, "test"); i++) {
        if (lists("test tests check verify nextest jest vitest", words->items[i]) ||
            text_starts_with(words->items[i], "test:"))
            return arena_printf(arena, "%s %s", program, words->items[i]);
    }
    return program;
}

/* NULL unless the command runs tests. */
static struct attempt *begin_attempt(const struct thread *thread, const struct shell_action *action)
{
    static const char questions[] = "--version --help --collect-only --co --list -list --listTests "
                                    "--no-run --dry-run --fixtures";
    const struct strings *words = &action->test.words;

    if (!is_known(action->filtered) || words->count == 0)
        return NULL;
    for (size_t i = 1; i < words->count; i++) {
        if (lists(questions, words->items[i]))
            return NULL;
    }
    struct attempt *attempt = arena_alloc(thread->lasting, sizeof *attempt);
    const char *name =
        text_or(only_test_file(thread->scratch, words), runner_name(thread->scratch, words));

    *attempt = (struct attempt){ arena_strdup(thread->lasting, name), action->test,
                                 action->filtered == 1, .outcome.passing = UNKNOWN };
    return attempt;
}

struct call call_new(const char *id, int64_t line)
{
    return (struct call){
        .id = id,
        .line = line,
        .result = { UNKNOWN, UNKNOWN },
        .failed = UNKNOWN,
        .filtered = UNKNOWN,
        .prompt_bytes = UNKNOWN,
        .background = UNKNOWN,
        .child_context = UNKNOWN,
        .child_operations = UNKNOWN,
    };
}

const char *call_id_in(const struct thread *thread, struct span id)
{

    return arena_printf(thread->scratch, "%s:%s", thread->id,
                        text_or(span_text(thread->scratch, id), ""));
}

struct call *thread_find_call(struct thread *thread, const char *id)
{
    struct step *const steps[] = { &thread->next, &thread->current };

    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        for (size_t j = 0; j < steps[i]->calls.count; j++) {
            if (text_equal(steps[i]->calls.items[j].id, id))
                return &steps[i]->calls.items[j];
        }
    }
    return NULL;
}

struct call *thread_add_call(struct thread *thread, struct step *step, const struct tool_use *use,
                             int64_t line)
{
    if (!use->id || !transcript_first_sees(thread->transcript, use->id))
        return NULL;
    struct call *call = ARRAY_PUSH(&step->arena, &step->calls);
    struct shell_action action = { use->kind ? use->kind : translate(use->kinds, use->tool) };

    *call = call_new(arena_strdup(&step->arena, use->id), line);
    call->tool = arena_strdup(&step->arena, use->tool);
    if (text_equal(action.kind, "shell")) {
        call->command = arena_strdup(&step->arena, use->command);
        action =
            shell_classify(thread->scratch, use->command, thread->transcript->import->settings);
        call->filtered = action.filtered;
        call->attempt = begin_attempt(thread, &action);
    } else if (text_equal(action.kind, "delegate")) {
        call->prompt_bytes = use->prompt.start ? span_measure(use->prompt).bytes : UNKNOWN;
        call->agent_type = span_text(thread->lasting, use->agent_type);
    } else if (!text_equal(action.kind, "other")) {
        action.target = use->file;
    }
    call->kind = action.kind;
    call->target = public_path(thread->transcript, &step->arena, action.target);
    return call;
}

struct call *thread_answered_call(struct thread *thread, const char *id, int64_t line)
{
    struct call *call = thread_find_call(thread, id);

    /* Where ids were redacted, a result belongs to the first call that has none. */
    for (size_t i = 0; !id && !call && i < thread->current.calls.count; i++) {
        if (!is_known(thread->current.calls.items[i].result.bytes))
            call = &thread->current.calls.items[i];
    }
    if (call)
        return call;
    thread->is_disturbed = true;
    if (!id || !map_get(&thread->transcript->seen, id)) {
        import_remark(thread->transcript->import, line, "a tool result without its call");
        return NULL;
    }
    call = arena_alloc(thread->scratch, sizeof *call);
    *call = call_new(id, line);
    call->is_late = true;
    return call;
}

const char *patched_file(struct arena *arena, const char *patch)
{
    const char *file = NULL;

    for (const char *at = patch; at && (at = strstr(at, "\n*** ")); at++) {
        const char *label = strstr(copy_until(arena, at + 1, "\r\n"), " File: ");

        if (label && file)
            return NULL;
        if (label)
            file = label + strlen(" File: ");
    }
    return file;
}

/* Of output that comes in pieces, a failure outweighs a pass, and the first named one stays. */
static void keep(struct arena *lasting, struct test_outcome *kept, struct test_outcome outcome)
{
    if (outcome.verdict > kept->verdict)
        kept->verdict = outcome.verdict;
    kept->passing = known_or(outcome.passing, kept->passing);
    if (kept->test || (!outcome.test && kept->signature))
        return;
    kept->test = arena_strdup(lasting, outcome.test);
    kept->signature = arena_strdup(lasting, outcome.signature);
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

/* Once, if it is known to have passed or failed. */
static void put_attempt(const struct thread *thread, const struct call *call, int64_t exit_code,
                        struct moment at)
{
    struct attempt *attempt = call->attempt;
    const struct test_outcome *outcome = &attempt->outcome;
    const enum test_verdict verdict = settle_verdict(attempt, exit_code);

    if (attempt->has_ended || verdict == TESTS_UNKNOWN)
        return;
    struct fact fact = fact_new("debug_attempt", call->id);
    const char *test =
        public_path(thread->transcript, thread->scratch, text_or(outcome->test, attempt->name));

    attempt->has_ended = true;
    fact_set_text(&fact, "operation", call->id);
    fact_set_text(&fact, "test", text_shorten(thread->scratch, test, LONGEST_NAME));
    fact_set_text(&fact, "status", verdict == TESTS_PASSED ? "passed" : "failed");
    fact_set_integer(&fact, "passing", verdict == TESTS_FAILED ? outcome->passing : UNKNOWN);
    /* Which error comes first in filtered output depends on the filter. */
    if (verdict == TESTS_FAILED && (outcome->test || !attempt->is_filtered))
        fact_set_text(&fact, "error_signature", outcome->signature);
    put_in_step(thread, &fact, at);
}

void call_end(struct thread *thread, struct call *call, struct tool_result result, struct moment at)
{
    const char *output = text_or(result.output, "");
    const size_t length = strlen(output);

    if (call->failed > 0)
        call_explain_failure(thread, call, output, result.exit_code);
    if (!call->attempt || result.is_refusal)
        return;
    if (length > DETAIL_BYTES)
        output = text_or(strchr(output + length - DETAIL_BYTES, '\n'), "");
    keep(thread->lasting, &call->attempt->outcome, test_output_read(thread->scratch, output));
    if (!result.goes_on)
        put_attempt(thread, call, result.exit_code, at);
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

void call_end_tests(struct thread *thread, struct call *call, struct span output, int64_t exit_code,
                    struct moment at)
{
    struct arena *scratch = thread->scratch;
    struct test_outcome outcome =
        test_output_read(scratch, decode_end(scratch, output, SUMMARY_BYTES));

    if ((outcome.verdict != TESTS_PASSED || exit_code > 0) && output.length > SUMMARY_BYTES)
        outcome = test_output_read(scratch, decode_end(scratch, output, DETAIL_BYTES));
    keep(thread->lasting, &call->attempt->outcome, outcome);
    put_attempt(thread, call, exit_code, at);
}
