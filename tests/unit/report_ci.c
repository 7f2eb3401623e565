/* The formats for CI services: their places, their limits and their escaping. */
#include "unit.h"

#include <math.h>

#include "base/member.h"
#include "base/text.h"
#include "report/format.h"
#include "report/markdown/writer.h"

static const struct rule some_rule = { "rule", "analyzer", SEVERITY_INFO, "Finds something." };

#define JOINER "\xE2\x81\xA0"

enum {
    MEBIBYTE = 1024 * 1024,
    MOST_ALERTS = 1000,
    ALERT_MESSAGE_BYTES = 4000
};

static struct finding *add_finding(struct results *results, enum severity severity,
                                   const char *title)
{
    struct finding *finding = results_add_finding(results, &some_rule, "shop", title);

    finding->severity = severity;
    finding->title = title;
    return finding;
}

static struct chart *add_chart(struct results *results, enum chart_kind kind)
{
    return section_add_chart(&results->arena, results_add_section(results, "name", "Section"), kind,
                             "Chart");
}

/* Frees the results. */
static const char *render(struct arena *arena, struct results *results,
                          void (*format)(struct buf *out, const struct report *report))
{
    struct buf out = { 0 };

    format(&out, &(struct report){ arena, results, outline_make(arena, results) });
    results_free(results);
    return buf_finish(&out, arena);
}

static const char *repeated(struct arena *arena, const char *text, size_t times)
{
    struct buf out = { 0 };

    for (size_t i = 0; i < times; i++)
        buf_puts(&out, text);
    return buf_finish(&out, arena);
}

/* Whether what the format makes of the results so far holds the text. */
static bool gives(struct arena *arena, const struct results *results,
                  void (*format)(struct buf *out, const struct report *report), const char *text)
{
    struct buf out = { 0 };

    format(&out, &(struct report){ arena, results });
    return strstr(buf_finish(&out, arena), text);
}

TEST(only_a_file_in_the_repository_has_a_path)
{
    static const char *const unusable[] = { "~/.claude/a.jsonl", "/var/log/a", "../other/a",
                                            "a/../../b",         "C:/a",       "standard input",
                                            ".git/gate.json",    "a\nb",       "https://a.test/b",
                                            "commit 1a2b3c4" };
    struct results *results = results_new(0);
    struct finding *finding = add_finding(results, SEVERITY_ERROR, "title");

    for (size_t i = 0; i < COUNT_OF(unusable); i++)
        finding_add_evidence(arena, finding, unusable[i], 2, NULL);
    assert_true(gives(arena, results, format_github_annotations, "::error title="));
    assert_true(gives(arena, results, format_gitlab, "\"debrief.yml\", \"lines\": {\"begin\": 1}"));
    finding_add_evidence(arena, finding, "./.github/a b.yml", 2, NULL);
    assert_true(gives(arena, results, format_github_annotations, "file=.github/a b.yml,"));
    results_free(results);
}

TEST(the_line_to_change_beats_a_file_which_beats_a_log)
{
    struct results *results = results_new(0);
    struct finding *finding = add_finding(results, SEVERITY_ERROR, "title");

    finding_add_evidence(arena, finding, "runs.jsonl", 3, NULL);
    finding_add_evidence(arena, finding, "later.jsonl", 4, NULL);
    assert_true(gives(arena, results, format_github_annotations, "file=runs.jsonl,line=3,"));
    finding_add_evidence(arena, finding, "CLAUDE.md", UNKNOWN, NULL);
    assert_true(gives(arena, results, format_gitlab, "\"CLAUDE.md\", \"lines\": {\"begin\": 1}"));
    finding->culprit = (struct evidence){ "limits.yml", 9 };
    assert_true(gives(arena, results, format_github_annotations, "file=limits.yml,line=9,"));
    results_free(results);
}

TEST(a_recorded_cause_is_not_called_likely)
{
    struct results *results = results_new(0);
    struct finding *finding = add_finding(results, SEVERITY_ERROR, "title");

    finding->cause = "The key expired.";
    assert_true(gives(arena, results, format_junit, "\nLikely cause: The key"));
    finding->knows_cause = true;
    assert_true(gives(arena, results, format_junit, "\nCause: The key"));
    assert_non_null(strstr(render(arena, results, format_markdown), "**Cause:** The key"));
}

TEST(a_long_message_is_cut_between_characters)
{
    struct results *results = results_new(0);

    add_finding(results, SEVERITY_ERROR, "a")->summary = repeated(arena, "語", 5000);
    json_t *sarif = json_loads(render(arena, results, format_sarif), 0, NULL);
    const json_t *run = json_array_get(member(sarif, "runs"), 0);
    const char *message = member_text(json_array_get(member(run, "results"), 0), "message.text");

    assert_in_range(strlen(message), ALERT_MESSAGE_BYTES - 3, ALERT_MESSAGE_BYTES);
    assert_true(text_ends_with(message, "語…"));
    json_decref(sarif);
}

TEST(an_annotation_is_one_command)
{
    struct results *results = results_new(0);
    struct finding *finding = add_finding(results, SEVERITY_INFO, "5%0A\r\n::error::##[group]");

    finding_add_evidence(arena, finding, "a,line=1::b", UNKNOWN, NULL);
    assert_string_equal(render(arena, results, format_github_annotations),
                        "::notice file=a%2Cline=1%3A%3Ab,title=debrief%3A rule::"
                        "5%250A  ::error::# #[group].%0A%0AEvidence:%0A- a,line=1::b\n");
}

TEST(annotations_stop_at_ten_of_a_level)
{
    struct results *results = results_new(0);

    for (int i = 0; i < 24; i++)
        add_finding(results, i < 12 ? SEVERITY_ERROR : SEVERITY_WARNING, "a")->is_resolved = i == 0;
    const char *text = render(arena, results, format_github_annotations);

    assert_int_equal(occurrences(text, "::error title="), 10);
    assert_int_equal(occurrences(text, "::warning title="), 10);
}

TEST(sarif_has_no_placeholder_or_link_and_encodes_its_paths)
{
    struct results *results = results_new(0);

    finding_add_evidence(arena, add_finding(results, SEVERITY_ERROR, "{0} [a](1)"), "é #1.md", 2,
                         NULL);
    const char *text = render(arena, results, format_sarif);

    assert_non_null(strstr(text, "\"{{0}} [a] (1)."));
    assert_non_null(strstr(text, "\"uri\": \"%C3%A9%20%231.md\""));
}

TEST(junit_has_only_what_xml_allows_and_no_attachment)
{
    struct results *results = results_new(0);

    add_finding(results, SEVERITY_ERROR, "\x01\xFF\xEF\xBF\xBF]]><a>[[ATTACHMENT|b]]");
    assert_non_null(strstr(render(arena, results, format_junit),
                           ">���]]&gt;&lt;a&gt;[ [ATTACHMENT|b]].</failure>"));
}

TEST(lists_of_alerts_are_bounded)
{
    struct results *results = results_new(0);

    for (int i = 0; i <= MOST_ALERTS; i++)
        add_finding(results, SEVERITY_ERROR, "a");
    struct buf issues = { 0 };

    format_gitlab(&issues, &(struct report){ arena, results });
    assert_int_equal(occurrences(buf_finish(&issues, arena), "fingerprint"), MOST_ALERTS);
    const char *text = render(arena, results, format_junit);

    assert_int_equal(occurrences(text, "<failure"), MOST_ALERTS);
    assert_non_null(strstr(text, "1,000 of 1,001"));
}

TEST(nothing_is_autolinked_and_names_stay_whole)
{
    static const char names[] = "a.py::test_b at a.py:3, C# and 5 @ 3, high-5";

    assert_string_equal(markdown_without_autolinks(arena, "@a b/c#1 GH-2 :x: www.a.b http://c"),
                        "@" JOINER "a b/c#" JOINER "1 G" JOINER "H-2 :" JOINER "x: w" JOINER
                        "ww.a.b http:" JOINER "//c");
    assert_string_equal(markdown_without_autolinks(arena, names), names);
}

TEST(a_full_summary_gives_up_the_least_important_first)
{
    struct results *results = results_new(0);

    results->verdict = "The verdict.";
    results_add_section(results, "name", "Section")->conclusion = "The conclusion.";
    for (int i = 1; i <= MOST_FINDINGS; i++) {
        add_finding(results, SEVERITY_ERROR, arena_printf(arena, "title %d.", i))->summary =
            arena_printf(arena, "body %d. %s", i, repeated(arena, "x", i == 2 ? MEBIBYTE : 20000));
    }
    const char *text = render(arena, results, format_github_summary);

    assert_in_range(strlen(text), MEBIBYTE - 30000, MEBIBYTE);
    assert_int_equal(occurrences(text, "Error: title "), MOST_FINDINGS);
    assert_int_equal(occurrences(text, "<details>"), occurrences(text, "</details>"));
    assert_true(strstr(text, "The verdict.") && strstr(text, "The conclusion."));
    assert_true(strstr(text, "body 1.") && strstr(text, "body 3.") && strstr(text, "body 50."));
    assert_false(strstr(text, "body 2.") || strstr(text, "body 60."));
    assert_non_null(strstr(text, "Some parts are left out"));
}

TEST(mermaid_stacks_columns_and_is_given_no_syntax)
{
    struct results *results = results_new(0);
    struct chart *chart = add_chart(results, CHART_PLOT);
    struct chart_series *lower = chart_add_series(arena, chart, "@a", MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *upper = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_BAD);

    chart->x_title = "a\"\n```%%{b}<i>#1;$$";
    chart_add_point(arena, lower, 1, 4);
    chart_add_point(arena, lower, 3, 1.5);
    chart_add_point(arena, upper, 1, 6);
    assert_non_null(strstr(render(arena, results, format_github_summary),
                           "xychart-beta\n"
                           "  x-axis \"a      % b  i  1  $\" 1 --> 3\n"
                           "  y-axis 0 --> 10\n"
                           "  bar [10, -10, -10]\n"
                           "  bar [4, -10, 1.5]\n"
                           "```\n\n🟦 @" JOINER "a\n"));
}

TEST(lines_are_sampled_and_one_with_a_gap_is_left_out)
{
    struct results *results = results_new(0);
    struct chart *chart = add_chart(results, CHART_PLOT);
    static const enum mark marks[] = { MARK_LINE, MARK_STEPS, MARK_STEPS };

    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        struct chart_series *series = chart_add_series(arena, chart, "a", marks[i], TONE_PLAIN);

        chart_add_point(arena, series, 0, 2);
        chart_add_point(arena, series, 2, i == 2 ? NAN : 8);
        chart_add_point(arena, series, 3, 1);
    }
    assert_non_null(strstr(render(arena, results, format_github_summary),
                           "  x-axis 0 --> 3\n  y-axis 0 --> 8\n"
                           "  line [2, 5, 8, 1]\n  line [2, 2, 8, 1]\n"
                           "```\n\n🟫 a · 🟦 a · only in the full report: a\n"));
}

TEST(text_bars_tell_nothing_from_unknown)
{
    struct results *results = results_new(0);
    struct chart *chart = add_chart(results, CHART_BARS);
    struct chart_series *series = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_PRIMARY);

    chart_add_point(arena, series, chart_add_bar(arena, chart, "```", NULL), 500);
    chart_add_point(arena, series, chart_add_bar(arena, chart, "語", NULL), 1);
    chart_add_point(arena, series, chart_add_bar(arena, chart, "b", NULL), 0);
    chart_add_bar(arena, chart, "c", NULL);
    const char *expected =
        arena_printf(arena, "````\n``` │%s 500\n語  │█%29s 1\nb   │%30s 0\nc   │%30s –\n````\n",
                     repeated(arena, "█", 30), "", "", "");

    assert_non_null(strstr(render(arena, results, format_github_summary), expected));
}

TEST(a_timeline_keeps_its_offsets)
{
    struct results *results = results_new(0);
    struct chart *chart = add_chart(results, CHART_TIMELINE);
    struct chart_series *series = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_PRIMARY);

    chart_add_point(arena, series, chart_add_bar(arena, chart, "a", "late"), 30)->low = 28;
    assert_non_null(strstr(render(arena, results, format_github_summary),
                           arena_printf(arena, "a │%28s██ late\n", "")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_file_in_the_repository_has_a_path),
        cmocka_unit_test(the_line_to_change_beats_a_file_which_beats_a_log),
        cmocka_unit_test(a_recorded_cause_is_not_called_likely),
        cmocka_unit_test(a_long_message_is_cut_between_characters),
        cmocka_unit_test(an_annotation_is_one_command),
        cmocka_unit_test(annotations_stop_at_ten_of_a_level),
        cmocka_unit_test(sarif_has_no_placeholder_or_link_and_encodes_its_paths),
        cmocka_unit_test(junit_has_only_what_xml_allows_and_no_attachment),
        cmocka_unit_test(lists_of_alerts_are_bounded),
        cmocka_unit_test(nothing_is_autolinked_and_names_stay_whole),
        cmocka_unit_test(a_full_summary_gives_up_the_least_important_first),
        cmocka_unit_test(mermaid_stacks_columns_and_is_given_no_syntax),
        cmocka_unit_test(lines_are_sampled_and_one_with_a_gap_is_left_out),
        cmocka_unit_test(text_bars_tell_nothing_from_unknown),
        cmocka_unit_test(a_timeline_keeps_its_offsets),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
