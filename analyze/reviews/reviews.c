/* The reviews analyzer. */
#include "analyze/reviews/reviews.h"

#include "analyze/analyzers.h"
#include "analyze/reviews/findings.h"
#include "analyze/reviews/overrides.h"
#include "analyze/reviews/reviewers.h"
#include "analyze/reviews/rework.h"
#include "analyze/reviews/rounds.h"
#include "base/phrase.h"

enum {
    MOST_FINDINGS = 100
};

static const struct figure_kind first_pass_figure = { "Passed their first review", UNIT_SHARE,
                                                      "change", HIGHER_IS_BETTER, 30 };
static const struct figure_kind severe_figure = { "Critical or high review issues", UNIT_COUNT,
                                                  "reviewed change", NEITHER_IS_BETTER, 50 };

static bool judges_a_commit(const struct analysis *analysis, const struct marked_commits *commits)
{
    for (size_t i = 0; i < commits->count; i++) {
        if (marked_commit_counts(analysis, &commits->items[i]))
            return true;
    }
    return false;
}

/* The subjects come with the hardest first. */
static void find_problems(struct analysis *analysis, const struct subject_list *subjects,
                          struct section *section)
{
    const size_t most = analysis->results->findings.count + MOST_FINDINGS;
    size_t checked = 0;

    while (checked < subjects->count && analysis->results->findings.count < most)
        subject_find_problems(analysis, subjects->items[checked++]);
    if (checked < subjects->count)
        section_add_paragraph(
            analysis->arena, section,
            arena_printf(
                analysis->arena,
                "The list of findings is full, and leaves out the %s with the fewest "
                "severe issues and rounds; narrow the period with --since or --until.",
                phrase_count(analysis->arena, (int64_t)(subjects->count - checked), "change")));
}

int reviews_report(struct analysis *analysis, struct subject_list subjects, struct error *err)
{
    struct marked_commits commits = { 0 };
    struct overrides overrides = { 0 };
    struct rework rework = { 0 };

    if (marked_commits_load(analysis, &commits, err) < 0 ||
        overrides_load(analysis, &subjects, &overrides, err) < 0 ||
        rework_load(analysis, &rework, err) < 0)
        return -1;
    if (subjects.count + overrides.count + rework.stints.count + rework.streaks.count == 0 &&
        !judges_a_commit(analysis, &commits)) {
        if (rework.has_tasks)
            *ARRAY_PUSH(analysis->arena, &analysis->results->gaps) =
                (struct gap){ "rework", rework_not_recorded };
        return 0;
    }
    struct section *section = analysis_add_section(analysis, "Reviews");
    json_t *metrics = analysis_add_metrics(analysis);

    rounds_report(analysis, subjects, section, metrics);
    find_problems(analysis, &subjects, section);
    reviewers_report(analysis, &subjects, section, metrics);
    overrides_report(analysis, &overrides, section, metrics);
    overrides_find_bypasses(analysis, &overrides, &commits);
    marked_commits_report(analysis, &commits, section, metrics);
    rework_report(analysis, &rework, &subjects, section, metrics);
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
