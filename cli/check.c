/* `debrief check`: applying a rule now. To add one, give it a row in `checks`. */
#include "analyze/analyze.h"
#include "base/member.h"
#include "cli/cli.h"
#include "schema/database.h"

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

        if (finding_needs_action(finding) || !invocation->is_quiet)
            terminal_print("%s", finding->title);
        if (finding_needs_action(finding) && finding->summary)
            terminal_print("  %s", finding->summary);
        if (finding_needs_action(finding))
            terminal_print("  %s", finding->fix);
    }
    for (size_t i = 0; i < results->gaps.count; i++)
        terminal_print("cannot tell %s", results->gaps.items[i].need);
    for (size_t i = 0; i < results->answer.count; i++)
        terminal_print("%s", results->answer.items[i]);
}

static json_t *choice_to_json(const struct test_choice *choice, const char *reason)
{
    const char *lesser_scope = choice->tests.count > 0 ? "targeted" : "none";
    json_t *root = json_object();

    member_set_text(root, "scope", choice->is_everything ? "full" : lesser_scope);
    member_set_text(root, "reason", reason);
    member_set_flag(root, "fallback", choice->is_fallback);
    member_set_texts(root, "changed_files", &choice->changed);
    member_set_texts(root, "untested_files", &choice->untested);
    json_t *tests = member_add_array(root, "tests");

    for (size_t i = 0; i < choice->tests.count; i++) {
        json_t *test = array_add_object(tests);

        member_set_text(test, "path", choice->tests.items[i].path);
        member_set_text(test, "reason", choice->tests.items[i].reason);
    }
    return root;
}

/* Standard output holds only the paths, or the JSON. */
static void answer_with_tests(struct invocation *invocation, const struct results *results)
{
    const struct test_choice *choice = &results->choice;

    if (invocation->wants_json)
        report_print_document(stdout, choice_to_json(choice, results->verdict));
    for (size_t i = 0; !invocation->wants_json && i < choice->tests.count; i++)
        terminal_print("%s", choice->tests.items[i].path);
    if (choice->is_fallback || choice->lacks_tests || !invocation->is_quiet)
        terminal_say("%s", results->verdict);
    for (size_t i = 0; i < choice->untested.count; i++)
        terminal_say("no test is known for '%s'", choice->untested.items[i]);
    if (choice->lacks_tests || (invocation->is_strict && choice->untested.count > 0))
        invocation_worsen(invocation, EXIT_FINDINGS);
}

const struct check checks[] = {
    { "limits", "", analyze_check_limits, answer_with_findings,
      "says no if the staged change, or the range, lowers a turn limit below what more\n"
      "than 5% of past runs needed." },
    { "delegation", "KIND", analyze_check_delegation, answer_with_findings,
      "answers ok, recommended or mandatory for a call such as read or full_ci,\n"
      "and says no if delegating it is mandatory." },
    { "tests", "", analyze_check_tests, answer_with_tests,
      "prints the test files to run for the staged change, or the range, and says no if\n"
      "code changed and no test is found. A file that no rule accounts for selects them all." },
    { "loop", "[FILE]", analyze_check_loop, answer_with_findings,
      "says no if debugging is stuck, and prints a brief for another agent." },
    { "review", "[FILE]", analyze_check_review, answer_with_findings,
      "says whether the latest review may be approved, or with --override be\n"
      "overridden, and when a person must decide." },
    { "plan", "FILE", analyze_check_plan, answer_with_findings,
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

static int gather_facts(struct invocation *invocation, const struct check *check, struct error *err)
{
    const char *subject = invocation->settings.check_subject;

    if (subject && !*check->operand)
        return error_usage(err, "'check %s' does not take '%s'", check->name, subject);
    if (!subject && text_equal(check->operand, "FILE"))
        return error_usage(err, "'check %s' needs a file", check->name);
    /* A check runs in hooks and fresh clones. Without a database it has no history, and makes none.
     */
    const bool takes_file = strstr(check->operand, "FILE");
    const bool has_history =
        file_exists(invocation->settings.db_path) || invocation->arguments.values[OPTION_DB].text;

    if ((!has_history || (takes_file && subject)) &&
        database_open(":memory:", &invocation->db, err) < 0)
        return -1;
    if (!invocation->db && invocation_open_database(invocation, false, err) < 0)
        return -1;
    return takes_file ? importing_for_check(invocation, subject, err) : 0;
}

int command_check(struct invocation *invocation, struct error *err)
{
    struct arena *arena = &invocation->arena;
    const struct strings *operands = &invocation->operands;
    const struct check *check = checks;

    while (!text_equal(check->name, operands->items[0])) {
        if (++check == checks + check_count)
            return reject_name(arena, "check", operands->items[0], check_names(arena), err);
    }
    invocation->settings.check_subject = operands->count > 1 ? operands->items[1] : NULL;
    /* One transaction, so that an import meanwhile cannot make two queries disagree. */
    if (gather_facts(invocation, check, err) < 0 || sql_execute(invocation->db, "BEGIN", err) < 0 ||
        check->run(invocation->db, &invocation->settings, invocation->results, err) < 0 ||
        sql_execute(invocation->db, "COMMIT", err) < 0)
        return -1;
    check->answer(invocation, invocation->results);
    return 0;
}
