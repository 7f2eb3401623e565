#include "cli/checks.h"

#include "analyze/analyze.h"
#include "base/text.h"
#include "cli/check_tests.h"
#include "cli/terminal.h"

static void answer_with_findings(struct invocation *invocation, const struct results *results)
{
    const bool cannot_tell = results->gaps.count > 0;

    if (results_count_open(results, SEVERITY_WARNING) > 0 || (cannot_tell && invocation->is_strict))
        invocation_worsen(invocation, EXIT_FINDINGS);
    if (invocation->wants_json) {
        report_print_json(stdout, results);
        return;
    }
    if (results->findings.count == 0 && !invocation->is_quiet &&
        !text_starts_with(results->verdict, "cannot tell"))
        terminal_print("%s", results->verdict);
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding_needs_action(finding)) {
            terminal_print("%s", finding->title);
            if (finding->summary)
                terminal_print("  %s", finding->summary);
            terminal_print("  %s", finding->fix);
        } else if (!invocation->is_quiet) {
            terminal_print("%s", finding->title);
        }
    }
    for (size_t i = 0; i < results->gaps.count; i++)
        terminal_print("cannot tell %s", results->gaps.items[i].need);
    for (size_t i = 0; i < results->answer.count; i++)
        terminal_print("%s", results->answer.items[i]);
}

const struct check checks[] = {
    { "limits", SUBJECT_NONE, analyze_check_limits, answer_with_findings,
      "says no if the staged change, or the range, lowers a turn limit below what more\n"
      "than 5% of past runs needed." },
    { "delegation", SUBJECT_KIND, analyze_check_delegation, answer_with_findings,
      "answers ok, recommended or mandatory for a call such as read or full_ci,\n"
      "and says no if delegating it is mandatory." },
    { "tests", SUBJECT_NONE, analyze_check_tests, answer_with_tests,
      "prints the test files to run for the staged change, or the range, and says no if\n"
      "code changed and no test is found. A file that no rule accounts for selects them all." },
    { "loop", SUBJECT_FILE_OR_USUAL, analyze_check_loop, answer_with_findings,
      "says no if debugging is stuck, and prints a brief for another agent." },
    { "review", SUBJECT_FILE_OR_USUAL, analyze_check_review, answer_with_findings,
      "says whether the latest review may be approved, or with --override be\n"
      "overridden, and when a person must decide." },
    { "plan", SUBJECT_FILE, analyze_check_plan, answer_with_findings,
      "says no if the task document must be split, names its parts, and says which\n"
      "review it needs." },
};

const size_t check_count = COUNT_OF(checks);

struct strings check_names(struct arena *arena)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < check_count; i++)
        strings_add(arena, &names, checks[i].name);
    return names;
}

const char *check_operand(const struct check *check)
{
    static const char *const operands[] = {
        [SUBJECT_NONE] = "",
        [SUBJECT_KIND] = "KIND",
        [SUBJECT_FILE] = "FILE",
        [SUBJECT_FILE_OR_USUAL] = "[FILE]",
    };

    return operands[check->subject];
}
