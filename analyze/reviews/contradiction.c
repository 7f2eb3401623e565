/* A verdict that the findings of the same review do not bear out. */
#include "analyze/reviews/findings.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* The last one. An overridden review is judged as an override. */
static const struct review *passed_over_severe_issue(const struct subject *subject)
{
    for (size_t i = subject->reviews.count; i-- > 0;) {
        const struct review *review = subject->reviews.items[i];
        const struct grades open = review_open_issues(review);

        if (review->verdict == VERDICT_APPROVED && !review->is_overridden &&
            !review_passes_story(&open))
            return review;
    }
    return NULL;
}

static const char *quote_worst_issue(struct arena *arena, const struct review *review)
{
    const struct issue *worst = NULL;

    for (size_t i = 0; i < review->issues.count; i++) {
        const struct issue *issue = &review->issues.items[i];

        if (issue->summary && !issue->is_resolved && grade_is_severe(issue->grade) &&
            (!worst || issue->grade < worst->grade))
            worst = issue;
    }
    return worst ? arena_printf(arena, " The worst is “%s”.", worst->summary) : "";
}

static struct finding *begin(struct analysis *analysis, const struct subject *subject,
                             const struct review *review)
{
    const struct grades open = review_open_issues(review);
    struct finding *finding =
        subject_begin_finding(analysis, "review-verdict-contradicts-findings", subject);

    finding->cause = "The verdict is written by the reviewer, not worked out from its findings.";
    member_set_text(finding->data, "verdict", review->stated);
    member_set_text(finding->data, "reviewer", review->reviewer);
    member_set_integer(finding->data, "critical", open.of[GRADE_CRITICAL]);
    member_set_integer(finding->data, "high", open.of[GRADE_HIGH]);
    analysis_cite(analysis, finding, &review->place, "the verdict and its findings");
    return finding;
}

static void report_pass(struct analysis *analysis, const struct subject *subject,
                        const struct review *review)
{
    struct arena *arena = analysis->arena;
    const struct grades open = review_open_issues(review);
    struct finding *finding = begin(analysis, subject, review);

    finding->is_resolved = !review->has_last_word && review_passes_story(&subject->open);
    finding->weight = (double)grades_severe(&open);
    finding->title = arena_printf(
        arena, "A review passed %s with %s issue%s open", subject_in_sentence(arena, subject),
        grades_describe(arena, &open, GRADE_HIGH), grades_severe(&open) == 1 ? "" : "s");
    finding->summary = arena_printf(
        arena, "The verdict of %s is “%s”, which its own findings rule out.%s%s",
        text_or(review->reviewer, "the review"), review->stated, quote_worst_issue(arena, review),
        finding->is_resolved ? " A later review leaves nothing severe open." : "");
    if (subject->outcome == VERDICT_APPROVED && !finding->is_resolved)
        finding->cost = "Whatever reads only the verdict lets the change through.";
    finding->fix = arena_printf(arena,
                                "Fix the severe issues of %s or correct their grades, and gate on "
                                "'debrief check review', which reads the findings too.",
                                subject_in_sentence(arena, subject));
}

/* Among several agents, "needs-changes" is the word for high issues, and "risky" for critical. */
static bool is_too_mild(const struct review *review)
{
    static const char *const words[] = { "needs-changes", "needs_changes", NULL };

    return review->has_last_word && review->record && text_is_one_of(review->stated, words) &&
           review_open_issues(review).of[GRADE_CRITICAL] > 0;
}

/* It stops the change all the same, so this is only information. */
static void report_mild_verdict(struct analysis *analysis, const struct subject *subject,
                                const struct review *review)
{
    struct arena *arena = analysis->arena;
    const int64_t critical = review_open_issues(review).of[GRADE_CRITICAL];
    struct finding *finding = begin(analysis, subject, review);

    finding->severity = SEVERITY_INFO;
    finding->title = arena_printf(arena, "A verdict on %s is milder than its findings",
                                  subject_in_sentence(arena, subject));
    finding->summary = arena_printf(
        arena, "The verdict of %s is “%s”, but with %s the rule gives “risky”.%s",
        text_or(review->reviewer, "the review"), review->stated,
        phrase_count(arena, critical, "critical issue"), quote_worst_issue(arena, review));
    finding->fix = "Work out each verdict from the worst finding of its review.";
}

void subject_find_contradiction(struct analysis *analysis, const struct subject *subject)
{
    const struct review *pass = passed_over_severe_issue(subject);

    if (pass) {
        report_pass(analysis, subject, pass);
        return;
    }
    for (size_t i = subject->reviews.count; i-- > 0;) {
        if (is_too_mild(subject->reviews.items[i])) {
            report_mild_verdict(analysis, subject, subject->reviews.items[i]);
            return;
        }
    }
}
