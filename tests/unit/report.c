/* The files of a report, with gnuplot and without. */
#include "unit.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/dataset.h"
#include "report/chart/gallery.h"
#include "report/format.h"
#include "report/report.h"

static const struct rule some_rule = { "rule", "analyzer", SEVERITY_INFO, "Finds something." };

/* Results with one finding and one section, and an empty folder for their report. */
struct fixture {
    struct arena *arena;
    const char *folder;
    const char *search_path; /* PATH, as it was */
    struct results *results;
    struct section *section;
    struct chart *chart;
    struct report_outcome outcome;
};

static struct dataset *add_table(struct arena *arena, struct section *section, const char *title)
{
    struct dataset *dataset = dataset_new(arena, NULL);

    dataset_show(dataset, section, title);
    return dataset;
}

static struct fixture set_up(struct arena *arena, const char *text)
{
    char *folder = arena_printf(arena, "%s/report-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    struct results *results = results_new(0);
    struct section *section = results_add_section(results, "turns", text);
    struct chart *chart = section_add_chart(arena, section, CHART_PLOT, "Turns per run");
    struct chart_series *series = chart_add_series(arena, chart, text, MARK_POINTS, TONE_PRIMARY);
    struct finding *finding = results_add_finding(results, &some_rule, "shop", "key");

    results->title = results->scope = results->verdict = section->conclusion = text;
    finding->title = finding->summary = finding->fix = finding->caveat = text;
    chart->description = chart->x_title = text;
    chart_add_point(arena, series, 1, 2)->tooltip = text;
    finding_add_evidence(arena, finding, "a.py", 7, text);
    row_text(dataset_add_row(add_table(arena, section, text)), NULL, "Name", text);
    *ARRAY_PUSH(arena, &results->figures) = (struct key_figure){ text, text, text, text };
    *ARRAY_PUSH(arena, &results->gaps) = (struct gap){ text, text };
    assert_non_null(mkdtemp(folder));
    return (struct fixture){
        arena, folder, arena_strdup(arena, getenv("PATH")), results, section, chart,
    };
}

static void remove_tree(struct arena *arena, const char *path)
{
    struct strings names = { 0 };

    folder_list(arena, path, &names, &(struct error){ 0 });
    for (size_t i = 0; i < names.count; i++)
        remove_tree(arena, path_join(arena, path, names.items[i]));
    remove(path);
}

static void tear_down(struct fixture *fixture)
{
    setenv("PATH", fixture->search_path, 1);
    remove_tree(fixture->arena, fixture->folder);
    results_free(fixture->results);
}

static const char *path_of(const struct fixture *fixture, const char *name)
{
    return path_join(fixture->arena, fixture->folder, name);
}

static int write_report(struct fixture *fixture, const char *format_list)
{
    const struct strings formats = text_split(fixture->arena, format_list, ',');

    return report_write(fixture->results, fixture->folder, &formats, &fixture->outcome,
                        &(struct error){ 0 });
}

static const char *read_file(const struct fixture *fixture, const char *name)
{
    struct error err = { 0 };
    struct input *input = NULL;
    const char *text = NULL;
    size_t length = 0;

    assert_int_equal(input_open(&input, path_of(fixture, name), &err), 0);
    assert_int_equal(input_rest(input, &text, &length, &err), 0);
    text = arena_strndup(fixture->arena, text, length);
    input_close(input);
    return text;
}

static bool has(const struct fixture *fixture, const char *name, const char *part)
{
    return strstr(read_file(fixture, name), part) != NULL;
}

static bool both_have(const struct fixture *fixture, const char *part)
{
    return has(fixture, "index.html", part) && has(fixture, "report.md", part);
}

static bool either_has(const struct fixture *fixture, const char *part)
{
    return has(fixture, "index.html", part) || has(fixture, "report.md", part);
}

static void replace_gnuplot(const struct fixture *fixture, const char *commands)
{
    const char *path = path_of(fixture, "gnuplot");
    const char *script = arena_printf(fixture->arena, "#!/bin/sh\n%s\n", commands);

    assert_int_equal(file_replace(path, script, &(struct error){ 0 }), 0);
    chmod(path, 0700);
    setenv("PATH", arena_printf(fixture->arena, "%s:%s", fixture->folder, fixture->search_path), 1);
}

TEST(text_stays_text_in_every_file)
{
    static const char *const files[] = { "index.html", "report.md", "charts/turns-per-run.svg" };
    struct fixture fixture = set_up(arena, "<script>'a\" `b`|c\033\xFF\n::error::d");

    assert_int_equal(write_report(&fixture, "html,md"), 0);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_false(has(&fixture, files[i], "<script"));
        assert_false(has(&fixture, files[i], "\n::"));
        assert_null(strpbrk(read_file(&fixture, files[i]), "\033\xFF"));
    }
    assert_true(has(&fixture, "index.html", "aria-label=\"&lt;script&gt;&#39;a&quot; `b`|c"));
    assert_true(has(&fixture, "report.md", "| &lt;script>'a\" \\`b\\`\\|c"));
    tear_down(&fixture);
}

TEST(a_snippet_keeps_its_lines_and_tabs)
{
    struct fixture fixture = set_up(arena, "text");

    fixture.results->findings.items[0]->snippet = "all:\r\n\tcc <a\n";
    assert_int_equal(write_report(&fixture, "html,md"), 0);
    assert_true(has(&fixture, "index.html", "<code>all:\n\tcc &lt;a\n</code>"));
    assert_true(has(&fixture, "report.md", "```\nall:\n\tcc <a\n```"));
    tear_down(&fixture);
}

TEST(the_same_results_give_the_same_bytes)
{
    static const char *const files[] = { "index.html", "report.md", "findings.json",
                                         "charts/turns-per-run.svg" };
    struct fixture first = set_up(arena, "text");
    struct fixture second = set_up(arena, "text");

    assert_int_equal(write_report(&first, "html,markdown,json"), 0);
    assert_int_equal(write_report(&second, "json,md,html"), 0);
    assert_string_equal(second.outcome.main_path, path_of(&second, "index.html"));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_string_equal(read_file(&first, files[i]), read_file(&second, files[i]));
    tear_down(&first);
    tear_down(&second);
}

TEST(long_tables_fold_and_what_is_empty_is_left_out)
{
    struct fixture fixture = set_up(arena, "text");
    struct dataset *table = add_table(arena, fixture.section, "Runs");
    struct section *hollow = results_add_section(fixture.results, "hollow", "Hollow");

    for (int row = 1; row <= 250; row++) {
        struct row *cells = dataset_add_row(table);

        row_text(cells, NULL, "Run", arena_printf(arena, "run-%d", row));
        row_count(cells, NULL, "Unrecorded", UNKNOWN);
    }
    add_table(arena, hollow, "Hollow");
    section_add_chart(arena, hollow, CHART_PLOT, "Hollow");
    assert_int_equal(write_report(&fixture, "html,md"), 0);
    assert_true(has(&fixture, "index.html", "<tbody class=\"rest\"><tr><td>run-11<"));
    assert_true(has(&fixture, "report.md", "| run-10 |\n\n<details>"));
    assert_true(both_have(&fixture, "190 more rows") && both_have(&fixture, "200 of 250 rows"));
    assert_false(either_has(&fixture, "run-201"));
    assert_false(either_has(&fixture, "Unrecorded") || either_has(&fixture, "Hollow"));
    tear_down(&fixture);
}

TEST(figures_by_project_take_the_place_of_pooled_ones)
{
    struct fixture fixture = set_up(arena, "text");
    struct key_figure own = { "Own figure", "7" };

    fixture.results->figures.items[0].label = "Pooled figure";
    *ARRAY_PUSH(arena, &fixture.results->by_project) = (struct key_figures){ &own, 1, 1, "<shop>" };
    *ARRAY_PUSH(arena, &fixture.results->by_project) = (struct key_figures){ .project = "idle" };
    assert_int_equal(write_report(&fixture, "html,md"), 0);
    assert_true(both_have(&fixture, "Own figure") && both_have(&fixture, "&lt;shop"));
    assert_false(either_has(&fixture, "Pooled figure") || either_has(&fixture, "idle"));
    tear_down(&fixture);
}

TEST(a_single_row_is_not_folded)
{
    struct fixture fixture = set_up(arena, "text");
    struct dataset *table = add_table(arena, fixture.section, "Runs");

    for (int row = 1; row <= 11; row++)
        row_text(dataset_add_row(table), NULL, "Run", arena_printf(arena, "run-%d", row));
    assert_int_equal(write_report(&fixture, "html,md"), 0);
    assert_true(both_have(&fixture, "run-11"));
    assert_false(either_has(&fixture, "more row"));
    tear_down(&fixture);
}

TEST(many_findings_fold_and_only_json_has_all)
{
    struct fixture fixture = set_up(arena, "text");

    for (int rank = 2; rank <= 101; rank++) {
        const char *title = arena_printf(arena, "rank-%d", rank);
        struct rule *rule = arena_alloc(arena, sizeof *rule);

        rule->id = arena_printf(arena, "rule-%d", rank / MOST_OF_RULE);
        results_add_finding(fixture.results, rule, "shop", title)->title = title;
    }
    assert_int_equal(write_report(&fixture, "html,md,json"), 0);
    assert_true(has(&fixture, "index.html", "rank-5</h3>\n</div>"));
    assert_true(has(&fixture, "index.html", "rank-6</h3>\n</summary>"));
    assert_true(has(&fixture, "report.md", "<summary>Info: rank-6<"));
    assert_true(both_have(&fixture, "100 of 101 findings"));
    assert_false(either_has(&fixture, "rank-101"));
    assert_true(has(&fixture, "findings.json", "rank-101"));
    tear_down(&fixture);
}

TEST(only_our_own_stale_charts_are_removed)
{
    struct fixture fixture = set_up(arena, "text");

    assert_int_equal(write_report(&fixture, "md"), 0);
    file_replace(path_of(&fixture, "charts/logo.svg"), "<svg/>", &(struct error){ 0 });
    fixture.chart->title = "../Cost";
    assert_int_equal(write_report(&fixture, "md"), 0);
    assert_true(file_exists(path_of(&fixture, "charts/cost.svg")));
    assert_true(file_exists(path_of(&fixture, "charts/logo.svg")));
    assert_false(file_exists(path_of(&fixture, "charts/turns-per-run.svg")));
    tear_down(&fixture);
}

static void assert_charts_are_described(struct fixture *fixture, const char *problem)
{
    fixture->chart->description = "One run took two turns.";
    assert_int_equal(write_report(fixture, "html,md"), 0);
    assert_true(text_starts_with(fixture->outcome.chart_problem, problem));
    assert_true(both_have(fixture, "could not be drawn"));
    assert_true(both_have(fixture, fixture->chart->description));
    assert_false(either_has(fixture, "<svg") || either_has(fixture, ".svg"));
}

TEST(trouble_with_gnuplot_costs_only_the_charts)
{
    struct fixture fixture = set_up(arena, "text");

    setenv("PATH", fixture.folder, 1);
    assert_charts_are_described(&fixture, "cannot run 'gnuplot'");
    replace_gnuplot(&fixture, "echo '<svg>'; exit 1");
    assert_charts_are_described(&fixture, "'gnuplot' failed");
    replace_gnuplot(&fixture, "echo '<svg>'");
    assert_charts_are_described(&fixture, "'gnuplot' did not draw every chart");
    assert_int_equal(write_report(&fixture, "json"), 0);
    assert_null(fixture.outcome.chart_problem);
    tear_down(&fixture);
}

TEST(a_hanging_gnuplot_is_given_up)
{
    struct fixture fixture = set_up(arena, "text");
    struct gallery gallery = { 0 };

    replace_gnuplot(&fixture, "exec sleep 30");
    gallery_add(arena, &gallery, fixture.chart);
    gallery_draw(arena, &gallery, SECOND_MS / 10);
    assert_true(text_starts_with(gallery.problem, "'gnuplot' did not finish"));
    assert_null(gallery_find(&gallery, fixture.chart));
    tear_down(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text_in_every_file),
        cmocka_unit_test(a_snippet_keeps_its_lines_and_tabs),
        cmocka_unit_test(the_same_results_give_the_same_bytes),
        cmocka_unit_test(long_tables_fold_and_what_is_empty_is_left_out),
        cmocka_unit_test(figures_by_project_take_the_place_of_pooled_ones),
        cmocka_unit_test(a_single_row_is_not_folded),
        cmocka_unit_test(many_findings_fold_and_only_json_has_all),
        cmocka_unit_test(only_our_own_stale_charts_are_removed),
        cmocka_unit_test(trouble_with_gnuplot_costs_only_the_charts),
        cmocka_unit_test(a_hanging_gnuplot_is_given_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
