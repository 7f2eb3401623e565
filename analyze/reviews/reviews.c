/* The analyzer and its section: how many rounds changes take, and their issues by severity. */
#include "analyze/reviews/reviews.h"

#include "analyze/analyzers.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    MOST_FINDINGS = 100,
    ROUND_BUCKETS = 5 /* the last holds all that took longer */
};

static const struct figure_kind first_pass_figure = { "Passed their first review", UNIT_SHARE,
                                                      "change", HIGHER_IS_BETTER, 30 };
static const struct figure_kind severe_figure = { "Critical or high review issues", UNIT_COUNT,
                                                  "reviewed change", NEITHER_IS_BETTER, 50 };

struct totals {
    int64_t reviews;
    int64_t named_subjects;
    int64_t with_rounds;
    int64_t by_rounds[ROUND_BUCKETS];
    int64_t overridden;
    int64_t lacking_rounds;
    int64_t at_cap; /* took the last round that the workflow allows, or more */
    struct rate first_pass;
    struct rate approvals; /* the rounds that they took, over their number */
    struct grades found;
    bool has_issues;
};

static void count_subject(struct totals *totals, const struct subject *subject,
                          const struct workflow_settings *limits)
{
    int64_t passes = 0;
    int64_t rounds_listed = 0; /* with their issues */
    int64_t last_listed = UNKNOWN;

    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct review *review = subject->reviews.items[i];

        passes += !review->is_summary;
        if (review->has_issues && review->round > last_listed) {
            last_listed = review->round;
            rounds_listed++;
        }
    }
    totals->reviews += larger(passes, subject->summary != NULL); /* which may stand alone */
    totals->named_subjects += subject->name != NULL;
    totals->overridden += subject->is_overridden;
    totals->lacking_rounds += rounds_listed > 0 && rounds_listed < subject->rounds;
    totals->has_issues |= subject->has_issues;
    rate_count_known(&totals->first_pass, subject_passed_first(subject));
    grades_add(&totals->found, &subject->found);
    if (subject->rounds < 1)
        return;
    totals->with_rounds++;
    totals->by_rounds[smaller_known(subject->rounds, ROUND_BUCKETS) - 1]++;
    totals->at_cap += !subject->has_round_limit &&
                      !(passes > 0 && subject->reviews.items[0]->is_section) &&
                      review_is_out_of_rounds(subject->rounds, limits);
    if (subject_has_passed(subject)) {
        totals->approvals.hits += smaller_known(subject->rounds, INT32_MAX);
        totals->approvals.total++;
    }
}

static const char *conclude(struct arena *arena, const struct totals *totals)
{
    const int64_t issues = grades_total(&totals->found);
    struct buf text = { 0 };

    if (totals->first_pass.total > 0)
        buf_printf(&text, "%s of %s passed at the first review.",
                   phrase_number(arena, totals->first_pass.hits),
                   phrase_count(arena, totals->first_pass.total, "change"));
    else
        buf_printf(&text, "%s on record, but not how often a first one passes.",
                   phrase_count(arena, totals->reviews, "review"));
    if (totals->approvals.hits > totals->approvals.total)
        buf_printf(&text, " An approval took %.1f rounds on average.",
                   rate_share(totals->approvals));
    if (totals->at_cap > 0)
        buf_printf(&text, " %s went to the last round that the workflow allows.",
                   phrase_count(arena, totals->at_cap, "change"));
    if (issues > 0)
        buf_printf(&text, " The records hold %s: %s.", phrase_count(arena, issues, "issue"),
                   grades_describe(arena, &totals->found, GRADE_UNKNOWN));
    else
        buf_puts(&text, totals->has_issues ? " The records hold no issues."
                                           : " What the reviewers found is not recorded.");
    if (totals->lacking_rounds > 0)
        buf_printf(&text,
                   " For %s that is only a part of what was found, as not every round is on "
                   "record.",
                   phrase_count(arena, totals->lacking_rounds, "change"));
    if (totals->overridden > 0)
        buf_printf(&text, " A person overrode %s.",
                   phrase_count(arena, totals->overridden, "review"));
    return buf_finish(&text, arena);
}

static void chart_issues(struct arena *arena, struct section *section, const struct totals *totals)
{
    static const enum tone tones[GRADE_COUNT] = { TONE_BAD, TONE_WARNING, TONE_PRIMARY,
                                                  TONE_PRIMARY, TONE_MUTED };

    if (grades_total(&totals->found) == 0)
        return;
    struct chart *chart =
        section_add_chart(arena, section, CHART_BARS, "Review issues by severity");

    chart->description =
        arena_printf(arena, "Issues: %s.", grades_describe(arena, &totals->found, GRADE_UNKNOWN));
    for (enum grade grade = GRADE_CRITICAL; grade < GRADE_COUNT; grade++) {
        if (grade == GRADE_UNKNOWN && totals->found.of[grade] == 0)
            continue;
        chart_add_point(arena, chart_add_series(arena, chart, NULL, MARK_COLUMNS, tones[grade]),
                        chart_add_bar(arena, chart, grade_word(grade), NULL),
                        (double)totals->found.of[grade]);
    }
}

static void chart_rounds(struct arena *arena, struct section *section, const struct totals *totals)
{
    size_t buckets = ROUND_BUCKETS;
    struct strings parts = { 0 };

    if (totals->with_rounds - totals->by_rounds[0] == 0 || totals->with_rounds < 2)
        return;
    while (totals->by_rounds[buckets - 1] == 0)
        buckets--;
    struct chart *chart =
        section_add_chart(arena, section, CHART_BARS, "Changes by review rounds taken");
    struct chart_series *series = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_PRIMARY);

    for (size_t i = 0; i < buckets; i++) {
        const char *name = arena_printf(arena, "%s%s", phrase_count(arena, (int64_t)i + 1, "round"),
                                        i + 1 == ROUND_BUCKETS ? " or more" : "");

        chart_add_point(arena, series, chart_add_bar(arena, chart, name, NULL),
                        (double)totals->by_rounds[i]);
        if (totals->by_rounds[i] > 0)
            strings_add(arena, &parts,
                        arena_printf(arena, "%" PRId64 " took %s", totals->by_rounds[i], name));
    }
    chart->description = arena_printf(arena, "%s.", phrase_list(arena, &parts, ROUND_BUCKETS));
}

static struct table_cell outcome_of(const struct subject *subject)
{
    if (subject->is_overridden)
        return (struct table_cell){ "overridden", TONE_WARNING };
    if (subject->outcome == VERDICT_REJECTED)
        return (struct table_cell){ "not passed", TONE_BAD };
    if (subject->outcome != VERDICT_APPROVED)
        return (struct table_cell){ 0 };
    return review_passes_story(&subject->open)
               ? (struct table_cell){ "passed", TONE_GOOD }
               : (struct table_cell){ "passed with severe issues", TONE_WARNING };
}

static void show_subject(const struct analysis *analysis, struct row *row,
                         const struct subject *subject)
{
    struct arena *arena = analysis->arena;
    const struct table_cell outcome = outcome_of(subject);
    struct strings reviewers = { 0 };
    const char *name = subject->name;

    if (subject->task && !text_equal(subject->task, name))
        name = arena_printf(arena, "%s, %s", subject->task, name);
    if (!name)
        name = arena_printf(arena, "review %s", place_when(arena, &subject->place));
    for (size_t i = 0; i < subject->reviews.count; i++) {
        if (subject->reviews.items[i]->reviewer)
            strings_add_once(arena, &reviewers, subject->reviews.items[i]->reviewer);
    }
    row_text(row, NULL, "Change", analysis_name(analysis, subject->place.project, name));
    row_count(row, NULL, "Rounds", subject->rounds);
    row_text(row, NULL, "Last round", outcome.text);
    row_tone(row, outcome.tone);
    for (enum grade grade = GRADE_CRITICAL; grade < GRADE_UNKNOWN; grade++)
        row_count(row, NULL, phrase_capitalised(arena, grade_name(grade)),
                  subject->has_issues ? subject->found.of[grade] : UNKNOWN);
    row_text(row, NULL, "Reviewers", reviewers.count ? phrase_list(arena, &reviewers, 3) : NULL);
}

static int hardest_first(const void *a, const void *b)
{
    const struct subject *left = *(const struct subject *const *)a;
    const struct subject *right = *(const struct subject *const *)b;
    int order = compare_integers(grades_severe(&right->found), grades_severe(&left->found));

    if (order == 0)
        order = compare_integers(right->rounds, left->rounds);
    if (order == 0)
        order = text_compare_naturally(left->name, right->name);
    return order ? order : text_compare(left->place.id, right->place.id);
}

static void add_metrics(json_t *metrics, const struct totals *totals)
{
    member_set_integer(metrics, "reviews", totals->reviews);
    member_set_integer(metrics, "subjects", totals->named_subjects);
    member_set_integer(metrics, "decided", totals->first_pass.total);
    member_set_integer(metrics, "passed_first", totals->first_pass.hits);
    member_set_real(metrics, "mean_rounds_to_approval", rate_share(totals->approvals));
    member_set_integer(metrics, "reached_cap", totals->at_cap);
    member_set_integer(metrics, "overridden", totals->overridden);
    member_set_integer(metrics, "subjects_lacking_rounds", totals->lacking_rounds);
    json_t *rounds = member_add_array(metrics, "subjects_by_rounds");
    json_t *issues = member_add_object(metrics, "issues");

    for (size_t i = 0; i < ROUND_BUCKETS; i++)
        json_array_append_new(rounds, json_integer(totals->by_rounds[i]));
    for (enum grade grade = GRADE_CRITICAL; grade < GRADE_COUNT; grade++)
        member_set_integer(issues, grade_name(grade),
                           totals->has_issues ? totals->found.of[grade] : UNKNOWN);
}

/* Sorts the subjects, so that the findings go to the hardest. */
static void report_subjects(struct review_report *report)
{
    struct analysis *analysis = report->analysis;
    struct arena *arena = analysis->arena;
    const size_t most_findings = analysis->results->findings.count + MOST_FINDINGS;
    struct dataset *changes = dataset_new(arena, NULL);
    struct totals totals = { 0 };
    int64_t left_out = 0;

    ARRAY_SORT(&report->subjects, hardest_first);
    for (size_t i = 0; i < report->subjects.count; i++) {
        const struct subject *subject = report->subjects.items[i];

        count_subject(&totals, subject, &analysis->settings->workflow);
        if (subject->name || subject->has_issues || subject->outcome != VERDICT_NONE)
            show_subject(analysis, dataset_add_row(changes), subject);
        if (analysis->results->findings.count < most_findings)
            subject_find_problems(analysis, subject);
        else
            left_out++;
    }
    report->section->conclusion = report->subjects.count > 0
                                      ? conclude(arena, &totals)
                                      : "No review's verdict or findings are on record.";
    chart_issues(arena, report->section, &totals);
    chart_rounds(arena, report->section, &totals);
    dataset_show(changes, report->section, "Reviewed changes, the hardest first");
    add_metrics(report->metrics, &totals);
    if (left_out > 0)
        section_add_paragraph(
            arena, report->section,
            arena_printf(arena,
                         "The list of findings is full, and leaves out the %s with the fewest "
                         "severe issues and rounds; narrow the period with --since or --until.",
                         phrase_count(arena, left_out, "change")));
}

int reviews_report(struct analysis *analysis, struct subject_list subjects, struct error *err)
{
    struct review_report report = { analysis, subjects };

    if (commits_load(&report, err) < 0 || overrides_load(&report, err) < 0 ||
        rework_load(&report, err) < 0)
        return -1;
    if (subjects.count + report.overrides.count == 0 && !report.has_news) {
        if (report.has_tasks)
            *ARRAY_PUSH(analysis->arena, &analysis->results->gaps) =
                (struct gap){ "rework", rework_not_recorded };
        return 0;
    }
    report.section = analysis_add_section(analysis, "Reviews");
    report.metrics = analysis_add_metrics(analysis);
    report_subjects(&report);
    reviewers_report(&report);
    overrides_report(&report);
    commits_report(&report);
    rework_report(&report);
    return 0;
}

int analyze_reviews(struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct figure *first_pass = figures_add(arena, &analysis->figures, &first_pass_figure);
    struct figure *severe = figures_add(arena, &analysis->figures, &severe_figure);
    struct subjects subjects = { 0 };
    struct subject_list shown = { 0 };

    if (subjects_load(analysis, &subjects, err) < 0)
        return -1;
    for (size_t i = 0; i < subjects.all.count; i++) {
        const struct subject *subject = subjects.all.items[i];

        if (is_known(subject_passed_first(subject)))
            figure_count(arena, first_pass, &subject->place, (double)subject_passed_first(subject));
        if (subject->has_issues)
            figure_count(arena, severe, &subject->place, (double)grades_severe(&subject->found));
        if (analysis_covers(analysis, subject->place.time_ms))
            *ARRAY_PUSH(arena, &shown) = subject;
    }
    return reviews_report(analysis, shown, err);
}
