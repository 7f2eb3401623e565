/* What is printed to a terminal, the JSON, and the escaping of Markdown. */
#include "unit.h"

#include "base/member.h"
#include "base/text.h"
#include "report/markdown/writer.h"
#include "report/report.h"

static const struct rule some_rule = { "rule", "analyzer", SEVERITY_INFO, "Finds something." };

static struct finding *add_finding(struct results *results, const char *text)
{
    struct finding *finding = results_add_finding(results, &some_rule, "shop", text);

    finding->severity = SEVERITY_WARNING;
    finding->title = text;
    finding->summary = text;
    finding->fix = text;
    finding_add_evidence(&results->arena, finding, "a.py", 7, NULL);
    return finding;
}

/* As JSON if there is no style. Frees the results. */
static const char *print(struct arena *arena, struct results *results,
                         const struct terminal_style *style)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    if (style)
        report_print_text(out, results, style);
    else
        report_print_json(out, results);
    fclose(out);
    const char *copy = arena_strdup(arena, text);

    free(text);
    results_free(results);
    return copy;
}

TEST(brief_text_has_the_top_five)
{
    struct results *results = results_new(0);

    for (int i = 1; i <= 7; i++)
        add_finding(results, arena_printf(arena, "number %d", i));
    const char *text = print(arena, results, &(struct terminal_style){ false, 80, true });

    assert_true(text_ends_with(text, "warning: number 5\n"
                                     "  Evidence  a.py:7\n"
                                     "  Fix       number 5\n"
                                     "\nand 2 more findings\n"));
}

TEST(text_is_wrapped_between_words_and_coloured_on_request)
{
    struct results *results = results_new(0);

    results->verdict = "Two problems need action, and one of them is urgent.";
    assert_string_equal(print(arena, results, &(struct terminal_style){ true, 40 }),
                        "\033[1mTwo problems need action, and one of\033[0m\n"
                        "\033[1mthem is urgent.\033[0m\n");
}

TEST(neither_a_terminal_nor_ci_is_given_commands)
{
    static const char commands[] = "::error::a\n::error::b \033[2J ##[group] \xC2\x9B std::map";

    for (size_t width = 40; width < 70; width++) {
        struct results *results = results_new(0);

        results->verdict = commands;
        add_finding(results, commands)->snippet = commands;
        const char *text = print(arena, results, &(struct terminal_style){ false, width });
        const struct strings lines = text_split(arena, text, '\n');

        for (size_t i = 0; i < lines.count; i++)
            assert_false(text_starts_with(lines.items[i], "::"));
        assert_null(strstr(text, "##["));
        assert_null(strpbrk(text, "\033\x9B"));
        assert_non_null(strstr(text, "std::map"));
    }
}

TEST(json_keeps_text_and_cents_and_has_null_for_the_absent)
{
    static const char title[] = "\"a\"\n\033 \\##[b]";
    struct results *results = results_new(0);
    struct finding *finding = add_finding(results, title);

    finding->fix = "Do this:";
    finding->snippet = "x = 1";
    finding->is_resolved = true;
    member_set_real(finding->data, "cost", 1234567.89);
    const char *text = print(arena, results, NULL);
    json_t *root = json_loads(text, 0, NULL);
    const json_t *first = json_array_get(member(root, "findings"), 0);

    assert_int_equal(member_integer(root, "version"), 1);
    assert_string_equal(member_text(first, "title"), title);
    assert_string_equal(member_text(first, "fix"), "Do this:\n\nx = 1");
    assert_string_equal(member_text(first, "status"), "resolved");
    assert_true(json_is_null(json_object_get(first, "cause")));
    assert_non_null(strstr(text, "1234567.89\n"));
    assert_null(strstr(text, "##["));
    json_decref(root);
}

TEST(markdown_is_escaped_only_where_it_matters)
{
    static const char *const cases[][2] = {
        { "max_turns costs $5 & more, see #3", "max_turns costs $5 & more, see #3" },
        { "4.3 is -2", "4.3 is -2" },
        { "a|b `c` *d* _e_", "a\\|b \\`c\\` \\*d\\* \\_e\\_" },
        { "<script>&lt; [a](b)", "&lt;script>&amp;lt; \\[a\\](b)" },
        { "    # a\n> b", "\\# a > b" },
        { "> a", "\\> a" },
        { "- a", "\\- a" },
        { "12. a", "12\\. a" },
        { "::error::a", "\\::error::a" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(markdown_text(arena, cases[i][0]), cases[i][1]);
}

TEST(code_cannot_end_its_fence)
{
    struct strings lines = { 0 };
    struct buf block = { 0 };

    strings_add(arena, &lines, "````");
    markdown_add_block(&block, arena, &lines);
    assert_string_equal(buf_finish(&block, arena), "`````\n````\n`````\n\n");
    assert_string_equal(markdown_code(arena, "`a``"), "``` `a`` ```");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(brief_text_has_the_top_five),
        cmocka_unit_test(text_is_wrapped_between_words_and_coloured_on_request),
        cmocka_unit_test(neither_a_terminal_nor_ci_is_given_commands),
        cmocka_unit_test(json_keeps_text_and_cents_and_has_null_for_the_absent),
        cmocka_unit_test(markdown_is_escaped_only_where_it_matters),
        cmocka_unit_test(code_cannot_end_its_fence),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
