/* The lines that `check review` prints for whoever has to act on it. */
#include "analyze/reviews/current.h"
#include "analyze/reviews/findings.h"

enum {
    MOST_LISTED = 10
};

static const char *describe_issue(struct arena *arena, const struct issue *issue)
{
    const char *place = "";

    if (issue->file && is_known(issue->line))
        place = arena_printf(arena, " (%s:%" PRId64 ")", issue->file, issue->line);
    else if (issue->file)
        place = arena_printf(arena, " (%s)", issue->file);
    return arena_printf(arena, "  - %s: %s%s",
                        issue->grade == GRADE_UNKNOWN ? "ungraded" : grade_name(issue->grade),
                        issue->summary, place);
}

static void list_grade(struct arena *arena, const struct review *review, enum grade grade,
                       struct strings *lines)
{
    for (size_t i = 0; i < review->issues.count && lines->count < MOST_LISTED; i++) {
        const struct issue *issue = &review->issues.items[i];

        if (issue->grade == grade && issue->summary && !issue->is_resolved)
            strings_add_once(arena, lines, describe_issue(arena, issue));
    }
}

void current_review_list_issues(struct analysis *analysis, const struct subject *subject)
{
    struct arena *arena = analysis->arena;
    struct strings *lines = &analysis->results->answer;

    for (enum grade grade = GRADE_CRITICAL; grade < GRADE_COUNT; grade++) {
        const bool is_merged =
            summary_covers(subject->summary, grade) && subject->summary->has_issues;

        for (size_t i = 0; i < subject->reviews.count; i++) {
            const struct review *review = subject->reviews.items[i];

            if (review->has_last_word && review->is_summary == is_merged)
                list_grade(arena, review, grade, lines);
        }
    }
    const int64_t unlisted = grades_total(&subject->open) - (int64_t)lines->count;

    if (lines->count > 0 && unlisted > 0)
        strings_add(arena, lines, arena_printf(arena, "  and %" PRId64 " more", unlisted));
}

void current_review_advise(struct analysis *analysis, const struct subject *subject)
{
    struct arena *arena = analysis->arena;
    const struct sighting late = subject_late_issue(subject);

    if (late.issue)
        strings_add(arena, &analysis->results->answer,
                    arena_printf(arena,
                                 "Round %" PRId64 " found a new %s issue%s: that calls for an "
                                 "architectural review, and does not reset the count of rounds.",
                                 late.review->round, grade_name(late.issue->grade),
                                 late.issue->summary
                                     ? arena_printf(arena, ", “%s”", late.issue->summary)
                                     : ""));
    if (analysis->results->findings.count > 0 && subject->outcome == VERDICT_REJECTED &&
        rework_streak_is_too_long(subject->rounds, &analysis->settings->workflow))
        strings_add(arena, &analysis->results->answer,
                    "After so many failed reviews, further work belongs in a fresh context.");
}
