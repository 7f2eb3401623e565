#include "cli/check_tests.h"

#include "base/inert.h"
#include "base/member.h"
#include "cli/terminal.h"

static const char *scope_name(const struct test_choice *choice)
{
    if (choice->is_everything)
        return "full";
    return choice->tests.count > 0 ? "targeted" : "none";
}

static void print_json(const struct results *results)
{
    const struct test_choice *choice = &results->choice;
    json_t *root = json_object();

    member_set_text(root, "scope", scope_name(choice));
    member_set_text(root, "reason", results->verdict);
    member_set_flag(root, "fallback", choice->is_fallback);
    member_set_texts(root, "changed_files", &choice->changed);
    member_set_texts(root, "untested_files", &choice->untested);
    json_t *tests = member_add_array(root, "tests");

    for (size_t i = 0; i < choice->tests.count; i++) {
        json_t *test = array_add_object(tests);

        member_set_text(test, "path", choice->tests.items[i].path);
        member_set_text(test, "reason", choice->tests.items[i].reason);
    }
    inert_print_json(stdout, root, JSON_INDENT(2));
    putchar('\n');
    json_decref(root);
}

void answer_with_tests(struct invocation *invocation, const struct results *results)
{
    const struct test_choice *choice = &results->choice;

    if (invocation->wants_json) {
        print_json(results);
    } else {
        for (size_t i = 0; i < choice->tests.count; i++)
            terminal_print("%s", choice->tests.items[i].path);
    }
    if (choice->is_fallback || choice->lacks_tests || !invocation->is_quiet)
        terminal_say("%s", results->verdict);
    for (size_t i = 0; i < choice->untested.count; i++)
        terminal_say("no test is known for '%s'", choice->untested.items[i]);
    if (choice->lacks_tests || (invocation->is_strict && choice->untested.count > 0))
        invocation_worsen(invocation, EXIT_FINDINGS);
}
