#include "analyze/reviews/reviews.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

static struct finding *begin(struct analysis *analysis, const char *rule,
                             const struct subject *subject)
{
    struct finding *finding =
        analysis_add_finding(analysis, rule, subject->place.project, subject->name);

    finding->severity = SEVERITY_WARNING;
    finding->subject = analysis_name(analysis, subject->place.project, subject->name);
    member_set_integer(finding->data, "rounds", subject->rounds);
    return finding;
}

/* For a story that has ended, the epics analyzer says what came of it. */
static void find_cap_reached(struct analysis *analysis, const struct subject *subject)
{
    struct arena *arena = analysis->arena;
    const int64_t cap = analysis->settings->workflow.max_review_rounds;
    const struct review *last = subject->reviews.items[subject->reviews.count - 1];

    if (!last->has_iteration || subject->rounds < cap || subject->outcome != VERDICT_REJECTED ||
        subject->is_overridden || subject->task_progress == PROGRESS_DONE ||
        subject->task_progress == PROGRESS_FAILED)
        return;
    struct finding *finding = begin(analysis, "review-cap-reached", subject);
    const char *open = grades_describe(arena, &subject->open, GRADE_UNKNOWN);

    finding->weight = (double)subject->rounds;
    finding->title = arena_printf(arena, "The review of %s has no approval after %s", subject->name,
                                  phrase_count(arena, subject->rounds, "round"));
    finding->summary = arena_printf(
        arena, "The workflow allows %s, and no later approval or override is recorded.%s",
        phrase_count(arena, cap, "round"),
        *open ? arena_printf(arena, " Left open: %s.", open) : "");
    finding->fix = "Have a person decide: fix what is open, split the change, or override the "
                   "review with a justification if only low issues are left.";
    member_set_integer(finding->data, "max_rounds", cap);
    for (size_t i = subject->reviews.count; i-- > 0;)
        analysis_cite(analysis, finding, &subject->reviews.items[i]->place,
                      arena_printf(arena, "round %s",
                                   phrase_number(arena, subject->reviews.items[i]->round)));
}

static void report_late_issue(struct analysis *analysis, const struct subject *subject,
                              const struct review *review, const struct issue *issue)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = begin(analysis, "review-late-severe-issue", subject);

    finding->is_resolved = review->round < subject->rounds && grades_severe(&subject->open) == 0;
    finding->title = arena_printf(
        arena, "A new %s issue turned up in review round %" PRId64 " of %s",
        grade_name(issue->grade), review->round, text_or(subject->task, subject->name));
    finding->summary =
        arena_printf(arena, "“%s” is in no earlier round.%s", issue->summary,
                     finding->is_resolved ? " The last round no longer lists it." : "");
    finding->cause =
        "Either a fix for an earlier round brought it in, or the first review missed it.";
    finding->fix = "Look over the design of this change as a whole, as the workflow asks when a "
                   "later round finds something severe, and add a test for this issue.";
    member_set_integer(finding->data, "round", review->round);
    member_set_text(finding->data, "severity", grade_name(issue->grade));
    analysis_cite(analysis, finding, &review->place,
                  arena_printf(arena, "round %" PRId64, review->round));
    analysis_cite(analysis, finding, &subject->reviews.items[0]->place,
                  "an earlier round, without it");
}

/* Only where every earlier round lists its issues by title can a later one be called new. */
static void find_late_issue(struct analysis *analysis, const struct subject *subject)
{
    int64_t rounds_known = 0;

    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct review *review = subject->reviews.items[i];

        if (!review->has_iteration || !review->has_issues || review->round > rounds_known + 1)
            return;
        for (size_t j = 0; j < review->issues.count; j++) {
            const struct issue *issue = &review->issues.items[j];

            if (!issue->summary)
                return;
            if (review->round > 1 && issue->is_new && grade_is_severe(issue->grade)) {
                report_late_issue(analysis, subject, review, issue);
                return;
            }
        }
        rounds_known = review->round;
    }
}

void reviews_find_problems(struct analysis *analysis, const struct subject *subject)
{
    if (!subject->name || subject->has_round_limit || subject->reviews.count == 0)
        return;
    find_cap_reached(analysis, subject);
    find_late_issue(analysis, subject);
}
