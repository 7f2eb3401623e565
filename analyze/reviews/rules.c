/* What can be wrong with the reviews of one subject. */
#include "analyze/reviews/reviews.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

bool reviews_include(const struct analysis *analysis, const struct place *place, const char *task)
{
    const struct map *focus = analysis->focus;

    return analysis_covers(analysis, place->time_ms) &&
           (!focus || map_get(focus, place->id) || (task && map_get(focus, task)));
}

static struct finding *begin_finding(struct analysis *analysis, const char *rule,
                                     const struct subject *subject)
{
    const char *project = subject->place.project;
    struct finding *finding =
        analysis_add_finding(analysis, rule, project, text_or(subject->name, subject->place.id));

    finding->subject = analysis_name(analysis, project, subject_label(analysis->arena, subject));
    member_set_integer(finding->data, "rounds", subject->rounds);
    return finding;
}

bool subject_is_stuck_at_cap(const struct subject *subject, const struct workflow_settings *limits)
{
    /* The epics analyzer reports a story that failed, or was completed with severe issues open. */
    const bool is_left_to_epics =
        subject->is_story &&
        (subject->task_progress == PROGRESS_FAILED ||
         (subject->task_progress == PROGRESS_DONE && !review_passes_story(&subject->open)));

    return subject->outcome == VERDICT_REJECTED && subject->name && !subject->has_round_limit &&
           subject->reviews.items[subject->reviews.count - 1]->has_iteration &&
           review_is_out_of_rounds(subject->rounds, limits) && !subject->is_overridden &&
           !is_left_to_epics;
}

static const char *name_round(struct arena *arena, const struct review *review, const char *other)
{
    return is_known(review->round) ? arena_printf(arena, "round %" PRId64, review->round) : other;
}

static void report_cap_reached(struct analysis *analysis, const struct subject *subject)
{
    struct arena *arena = analysis->arena;
    const int64_t cap = analysis->settings->workflow.max_review_rounds;
    struct finding *finding = begin_finding(analysis, "review-cap-reached", subject);
    const char *open = grades_describe(arena, &subject->open, GRADE_UNKNOWN);

    finding->weight = (double)subject->rounds;
    finding->title = arena_printf(arena, "The review of %s has no approval after %s",
                                  subject_in_sentence(arena, subject),
                                  phrase_count(arena, subject->rounds, "round"));
    finding->summary = arena_printf(
        arena, "The workflow allows %s, and no later approval or override is recorded.%s",
        phrase_count(arena, cap, "round"),
        *open ? arena_printf(arena, " Left open: %s.", open) : "");
    finding->fix =
        arena_printf(arena,
                     "Have a person decide on %s: fix what is open, split the change, or "
                     "override the review with a justification if only low issues are left.",
                     subject_in_sentence(arena, subject));
    member_set_integer(finding->data, "max_rounds", cap);
    for (size_t i = subject->reviews.count; i-- > 0 && finding->evidence.count < MOST_CITED;)
        analysis_cite(analysis, finding, &subject->reviews.items[i]->place,
                      name_round(arena, subject->reviews.items[i], NULL));
}

static void report_late_issue(struct analysis *analysis, const struct subject *subject,
                              const struct issue *issue)
{
    const struct review *review = issue->review;
    struct arena *arena = analysis->arena;
    struct finding *finding = begin_finding(analysis, "review-late-severe-issue", subject);

    finding->is_resolved = review->round < subject->rounds && grades_severe(&subject->open) == 0;
    finding->title =
        arena_printf(arena, "A new %s issue turned up in review round %" PRId64 " of %s",
                     grade_name(issue->grade), review->round,
                     text_or(subject->task, subject_in_sentence(arena, subject)));
    finding->summary = arena_printf(
        arena, "%s%s",
        issue->summary ? arena_printf(arena, "“%s” is in no earlier round.", issue->summary)
                       : "No earlier round had a critical or high issue.",
        finding->is_resolved ? " The last round no longer lists it." : "");
    finding->cause =
        "Either a fix for an earlier round brought it in, or the first review missed it.";
    finding->fix = arena_printf(
        arena,
        "Add a test for the late issue, and give the next reviewer all of %s, not only the fixes.",
        subject_in_sentence(arena, subject));
    member_set_integer(finding->data, "round", review->round);
    member_set_text(finding->data, "severity", grade_name(issue->grade));
    analysis_cite(analysis, finding, &review->place, name_round(arena, review, NULL));
    analysis_cite(analysis, finding, &subject->reviews.items[0]->place,
                  "an earlier round, without it");
}

/*
 * An issue can be called new only where every earlier round lists its own: by title, or else with
 * none that may have been severe.
 */
const struct issue *subject_late_issue(const struct subject *subject)
{
    int64_t rounds_known = 0;
    bool lacks_titles = false;
    bool may_have_been_severe = false;

    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct review *review = subject->reviews.items[i];

        if (!review->has_iteration || !review->has_issues || review->round > rounds_known + 1)
            return NULL;
        for (size_t j = 0; j < review->issues.count; j++) {
            const struct issue *issue = &review->issues.items[j];

            lacks_titles = lacks_titles || !issue->summary;
            if (review->round > 1 && issue->is_new && grade_is_severe(issue->grade) &&
                !(lacks_titles && may_have_been_severe))
                return issue;
            may_have_been_severe |= grade_is_severe(issue->grade) || issue->grade == GRADE_UNKNOWN;
        }
        rounds_known = review->round;
    }
    return NULL;
}

/* Where rounds have no numbers, a reviewer who answers again after a refusal is in a new one. */
static bool is_later_round(const struct review *earlier, const struct review *later)
{
    if (is_known(earlier->round) && is_known(later->round))
        return later->round > earlier->round;
    return earlier->verdict == VERDICT_REJECTED && earlier->reviewer &&
           text_equal(earlier->reviewer, later->reviewer) && place_has_own_time(&earlier->place) &&
           place_has_own_time(&later->place) && later->place.time_ms > earlier->place.time_ms;
}

struct reuse subject_reused_conversation(struct arena *arena, const struct subject *subject)
{
    struct map first_use = { 0 };
    struct reuse reuse = { 0 };

    for (size_t i = 0; i < subject->reviews.count; i++) {
        struct review *review = subject->reviews.items[i];

        if (!review->continuation_id || !text_equal(review->scope, "pr"))
            continue;
        const char *key = is_known(review->round)
                              ? review->continuation_id
                              : project_key(arena, review->reviewer, review->continuation_id);
        const struct review *earlier = map_get(&first_use, key);

        if (earlier && is_later_round(earlier, review))
            reuse = (struct reuse){ earlier, review };
        else
            map_put(arena, &first_use, key, review);
    }
    return reuse;
}

void subject_report_reuse(struct analysis *analysis, const struct subject *subject,
                          struct reuse reuse)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = begin_finding(analysis, "review-continuation-reused", subject);
    const char *earlier = name_round(arena, reuse.earlier, "an earlier round");
    const char *later = name_round(arena, reuse.later, "a later round");

    finding->is_resolved = !reuse.later->has_last_word;
    finding->title = arena_printf(arena, "The review of %s did not start fresh in %s",
                                  subject_in_sentence(arena, subject), later);
    finding->summary = arena_printf(
        arena, "It went on in the reviewer's conversation from %s (continuation id %s).%s", earlier,
        reuse.later->continuation_id,
        finding->is_resolved ? " A round after that had a conversation of its own." : "");
    finding->cost = "A reviewer that remembers its earlier findings checks those, and can miss "
                    "what the fixes broke.";
    finding->cause = "The continuation id was passed on, as is usual between commit reviews.";
    finding->fix = arena_printf(arena,
                                "Have %s reviewed again without a continuation id, and start every "
                                "round of a pull request fresh.",
                                subject_in_sentence(arena, subject));
    member_set_text(finding->data, "continuation_id", reuse.later->continuation_id);
    member_set_integer(finding->data, "round", reuse.later->round);
    analysis_cite(analysis, finding, &reuse.later->place, later);
    analysis_cite(analysis, finding, &reuse.earlier->place, earlier);
}

static const char *quote_worst_issue(struct arena *arena, const struct review *review)
{
    const struct issue *worst = NULL;

    for (size_t i = 0; i < review->issues.count; i++) {
        const struct issue *issue = &review->issues.items[i];

        if (issue->summary && !issue->is_resolved &&
            issue->grade < (worst ? worst->grade : GRADE_MEDIUM))
            worst = issue;
    }
    return worst ? arena_printf(arena, " The worst is “%s”.", worst->summary) : "";
}

/* The objection goes on from the verdict. */
static struct finding *begin_contradiction(struct analysis *analysis, const struct review *review,
                                           const char *objection)
{
    struct arena *arena = analysis->arena;
    const struct grades open = review_open_issues(review);
    struct finding *finding =
        begin_finding(analysis, "review-verdict-contradicts-findings", review->subject);

    finding->summary = arena_printf(arena, "The verdict of %s is “%s”, %s.%s",
                                    text_or(review->reviewer, "the review"), review->stated,
                                    objection, quote_worst_issue(arena, review));
    finding->cause = "The verdict is written by the reviewer, not worked out from its findings.";
    member_set_text(finding->data, "verdict", review->stated);
    member_set_text(finding->data, "reviewer", review->reviewer);
    member_set_integer(finding->data, "critical", open.of[GRADE_CRITICAL]);
    member_set_integer(finding->data, "high", open.of[GRADE_HIGH]);
    analysis_cite(analysis, finding, &review->place, "the verdict and its findings");
    return finding;
}

static void report_pass(struct analysis *analysis, const struct review *review)
{
    struct arena *arena = analysis->arena;
    const struct subject *subject = review->subject;
    const struct grades open = review_open_issues(review);
    struct finding *finding =
        begin_contradiction(analysis, review, "which its own findings rule out");
    const bool is_outvoted = review->has_last_word && subject->outcome == VERDICT_REJECTED;

    finding->is_resolved = !review->has_last_word && review_passes_story(&subject->open);
    finding->weight = (double)grades_severe(&open);
    if (is_outvoted && open.of[GRADE_CRITICAL] == 0)
        finding->severity = SEVERITY_INFO;
    finding->title = arena_printf(
        arena, "%s %s with %s issue%s open%s",
        is_outvoted ? "One reviewer approved" : "A review passed",
        subject_in_sentence(arena, subject), grades_describe(arena, &open, GRADE_HIGH),
        grades_severe(&open) == 1 ? "" : "s", is_outvoted ? ", but the review did not pass" : "");
    if (finding->is_resolved)
        finding->summary =
            arena_printf(arena, "%s A later review leaves nothing severe open.", finding->summary);
    else if (subject->outcome == VERDICT_APPROVED)
        finding->cost = "Whatever reads only the verdict lets the change through.";
    finding->fix = arena_printf(arena,
                                "Fix the severe issues of %s or correct their grades, and gate on "
                                "'debrief check review', which reads the findings too.",
                                subject_in_sentence(arena, subject));
}

/* It stops the change all the same, so this is only information. */
static void report_mild_verdict(struct analysis *analysis, const struct review *review)
{
    struct arena *arena = analysis->arena;
    const char *issues =
        phrase_count(arena, review_open_issues(review).of[GRADE_CRITICAL], "critical issue");
    struct finding *finding = begin_contradiction(
        analysis, review, arena_printf(arena, "but with %s the rule gives “risky”", issues));

    finding->severity = SEVERITY_INFO;
    finding->title = arena_printf(arena, "A verdict on %s is milder than its findings",
                                  subject_in_sentence(arena, review->subject));
    finding->fix = "Work out each verdict from the worst finding of its review.";
}

/* The last verdict that its own findings do not bear out. An overridden one is judged as such. */
static void find_contradiction(struct analysis *analysis, const struct subject *subject)
{
    /* Among several agents, this is the word for high issues, and "risky" for critical. */
    static const char *const mild_words[] = { "needs-changes", "needs_changes", NULL };
    const struct review *mild = NULL;

    for (size_t i = subject->reviews.count; i-- > 0;) {
        const struct review *review = subject->reviews.items[i];
        const struct grades open = review_open_issues(review);

        if (review->verdict == VERDICT_APPROVED && !review->is_overridden &&
            !review_passes_story(&open)) {
            report_pass(analysis, review);
            return;
        }
        if (!mild && review->has_last_word && review->is_workflow_record &&
            open.of[GRADE_CRITICAL] > 0 && text_is_one_of(review->stated, mild_words))
            mild = review;
    }
    if (mild)
        report_mild_verdict(analysis, mild);
}

void subject_find_problems(struct analysis *analysis, const struct subject *subject)
{
    const struct issue *late = subject_late_issue(subject);
    const struct reuse reuse = subject_reused_conversation(analysis->arena, subject);

    find_contradiction(analysis, subject);
    if (!subject->name || subject->has_round_limit)
        return;
    if (subject_is_stuck_at_cap(subject, &analysis->settings->workflow))
        report_cap_reached(analysis, subject);
    /* A story's later round retells earlier issues in other words. */
    if (late && !late->review->is_section)
        report_late_issue(analysis, subject, late);
    if (reuse.later)
        subject_report_reuse(analysis, subject, reuse);
}
