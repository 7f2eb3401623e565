#include "analyze/reviews/rounds.h"

#include <math.h>

#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    ROUND_BUCKETS = 5 /* the last holds all that took longer */
};

struct totals {
    int64_t reviews;
    int64_t named_subjects;
    int64_t with_rounds;
    int64_t by_rounds[ROUND_BUCKETS];
    int64_t overridden;
    int64_t lacking_rounds;
    int64_t at_cap; /* took the last round that the workflow allows, or more */
    struct rate first_pass;
    int64_t approved;
    int64_t rounds_to_approval;
    struct grades found;
    bool has_issues;
};

static struct totals add_up(const struct subject_list *subjects,
                            const struct workflow_settings *limits)
{
    struct totals totals = { 0 };

    for (size_t i = 0; i < subjects->count; i++) {
        const struct subject *subject = subjects->items[i];

        totals.reviews += subject_count_passes(subject);
        totals.named_subjects += subject->name != NULL;
        totals.overridden += subject->is_overridden;
        totals.lacking_rounds += subject_lacks_rounds(subject);
        rate_count_known(&totals.first_pass, subject_passed_first(subject));
        totals.has_issues = totals.has_issues || subject->has_issues;
        grades_add(&totals.found, &subject->found);
        if (subject->rounds >= 1) {
            totals.with_rounds++;
            totals.at_cap +=
                !subject->has_round_limit && review_is_out_of_rounds(subject->rounds, limits);
            totals.approved += subject_has_passed(subject);
            totals.rounds_to_approval +=
                subject_has_passed(subject) ? smaller_known(subject->rounds, INT32_MAX) : 0;
            totals.by_rounds[smaller_known(subject->rounds, ROUND_BUCKETS) - 1]++;
        }
    }
    return totals;
}

static double mean_rounds(const struct totals *totals)
{
    return totals->approved > 0 ? (double)totals->rounds_to_approval / (double)totals->approved
                                : NAN;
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
    if (totals->rounds_to_approval > totals->approved)
        buf_printf(&text, " An approval took %.1f rounds on average.", mean_rounds(totals));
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
                   "record: epic metrics keep only what the last review left.",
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
        const char *name = grade == GRADE_UNKNOWN ? "ungraded" : grade_name(grade);

        chart_add_point(arena, chart_add_series(arena, chart, NULL, MARK_COLUMNS, tones[grade]),
                        chart_add_bar(arena, chart, name, NULL), (double)totals->found.of[grade]);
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

static void add_outcome(struct arena *arena, struct table *table, const struct subject *subject)
{
    if (subject->is_overridden)
        table_add_toned(arena, table, "overridden", TONE_WARNING);
    else if (subject->outcome == VERDICT_APPROVED && !review_passes_story(&subject->open))
        table_add_toned(arena, table, "passed with severe issues", TONE_WARNING);
    else if (subject->outcome == VERDICT_APPROVED)
        table_add_toned(arena, table, "passed", TONE_GOOD);
    else if (subject->outcome == VERDICT_REJECTED)
        table_add_toned(arena, table, "not passed", TONE_BAD);
    else
        table_add(arena, table, NULL);
}

static void add_row(const struct analysis *analysis, struct table *table,
                    const struct subject *subject)
{
    struct arena *arena = analysis->arena;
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
    table_add(arena, table, analysis_name(analysis, subject->place.project, name));
    table_add(arena, table, phrase_number(arena, subject->rounds));
    add_outcome(arena, table, subject);
    for (size_t grade = 0; grade < GRADE_UNKNOWN; grade++)
        table_add(arena, table,
                  subject->has_issues ? phrase_number(arena, subject->found.of[grade]) : NULL);
    table_add(arena, table, reviewers.count ? phrase_list(arena, &reviewers, 3) : NULL);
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
    member_set_real(metrics, "mean_rounds_to_approval", mean_rounds(totals));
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

void rounds_report(struct analysis *analysis, struct subject_list subjects, struct section *section,
                   json_t *metrics)
{
    struct arena *arena = analysis->arena;
    const struct totals totals = add_up(&subjects, &analysis->settings->workflow);

    section->conclusion = subjects.count > 0 ? conclude(arena, &totals)
                                             : "No review's verdict or findings are on record.";
    chart_issues(arena, section, &totals);
    chart_rounds(arena, section, &totals);
    struct table *table =
        section_add_table(arena, section, "Reviewed changes, the hardest first",
                          "Change|>Rounds|Last round|>Critical|>High|>Medium|>Low|Reviewers");

    ARRAY_SORT(&subjects, hardest_first);
    for (size_t i = 0; i < subjects.count; i++) {
        const struct subject *subject = subjects.items[i];

        if (subject->name || subject->has_issues || subject->outcome != VERDICT_NONE)
            add_row(analysis, table, subject);
    }
    add_metrics(metrics, &totals);
}
