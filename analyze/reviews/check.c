/* `check review`: may the current review be approved, or be overridden? */
#include "analyze/analyze.h"
#include "analyze/reviews/reviews.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LONGEST_REASON = 120,
    MOST_FILES_NAMED = 4,
    MOST_LISTED = 10
};

/* The last round of the current review, as the check sees it. */
struct check {
    struct analysis *analysis;
    struct arena *arena;
    json_t *metrics;
    const struct subject *subject;
    const char *name;
    struct review_round round;
    struct strings refusers;
    bool has_issues;                 /* every refusal comes with its issues */
    const struct review *overridden; /* by an override on record */
};

static struct finding *refuse(const struct check *check, const char *decision, const char *rule,
                              const char *title, const char *fix)
{
    struct analysis *analysis = check->analysis;
    struct finding *finding = analysis_add_finding(analysis, rule, analysis->project, check->name);

    finding->subject = check->name;
    finding->title = title;
    finding->fix = fix;
    member_set_text(check->metrics, "decision", decision);
    if (check->subject)
        analysis_cite(analysis, finding, &check->subject->place, "the latest review");
    return finding;
}

/* It goes on from "The review of NAME has". */
static struct finding *wait_for(const struct check *check, const char *lack, const char *fix)
{
    return refuse(check, "wait", "review-incomplete",
                  arena_printf(check->arena, "The review of %s has %s", check->name, lack), fix);
}

static void allow(const struct check *check, const char *decision, const char *verdict)
{
    member_set_text(check->metrics, "decision", decision);
    check->analysis->results->verdict = verdict;
}

static void refuse_unreviewed(const struct check *check, const struct subject *finished)
{
    struct finding *finding =
        refuse(check, "none", "review-missing",
               finished ? "No review of the current work is on record" : "No review is on record",
               "Ask for a review, or name the file that holds it: debrief check review FILE.");

    if (finished)
        finding->summary = arena_printf(
            check->arena, "The latest, of %s, is over: its work was committed or closed.",
            subject_label(check->arena, finished));
}

static void count_answer(struct check *check, const struct review *review)
{
    struct review_round *round = &check->round;
    const bool has_issues = review->has_issues || review->has_counts;
    const bool says_nothing =
        review->has_own_file && !has_issues && progress_of(review->stated) != PROGRESS_SKIPPED;

    round->is_pull_request |= text_equal(review->scope, "pr");
    round->is_joint |= review->is_joint;
    if (review->verdict == VERDICT_NONE &&
        (says_nothing || progress_of(review->stated) == PROGRESS_FAILED))
        round->breakdowns++;
    else
        round->answers += review->verdict != VERDICT_NONE || has_issues;
    if (review->verdict == VERDICT_REJECTED && !review->is_joint)
        strings_add(check->arena, &check->refusers, review->reviewer);
    if (review->verdict == VERDICT_REJECTED && !has_issues && !check->subject->summary)
        check->has_issues = false;
    if (review->is_overridden)
        check->overridden = review;
}

static void read_round(struct check *check, const struct subject *subject)
{
    check->subject = subject;
    check->name = subject_label(check->arena, subject);
    if (text_equal(subject->reviews.items[0]->scope, "plan"))
        check->name = arena_printf(check->arena, "the plan for %s", check->name);
    check->has_issues = subject->has_issues;
    check->round = (struct review_round){ .number = subject->rounds,
                                          .is_refused = subject->outcome == VERDICT_REJECTED,
                                          .open = subject->open };
    for (size_t i = 0; i < subject->reviews.count; i++) {
        if (subject->reviews.items[i]->has_last_word)
            count_answer(check, subject->reviews.items[i]);
    }
    json_t *open = member_add_object(check->metrics, "open");

    member_set_text(check->metrics, "subject", subject->name);
    member_set_integer(check->metrics, "round", subject->rounds);
    for (enum grade grade = GRADE_CRITICAL; grade < GRADE_COUNT; grade++)
        member_set_integer(open, grade_name(grade),
                           check->has_issues ? subject->open.of[grade] : UNKNOWN);
}

static const char *describe_objections(const struct check *check)
{
    struct arena *arena = check->arena;
    const char *open = grades_describe(arena, &check->round.open, GRADE_UNKNOWN);
    struct buf text = { 0 };

    if (check->refusers.count > 0)
        buf_printf(&text, "Changes were asked for by %s. ",
                   phrase_list(arena, &check->refusers, 4));
    else if (check->round.is_refused)
        buf_puts(&text, "The review did not pass. ");
    if (*open)
        buf_printf(&text, "Open issues: %s.", open);
    else if (!check->has_issues)
        buf_puts(&text, "Its issues are not recorded.");
    return text_trim(arena, buf_finish(&text, arena));
}

static void judge_override(const struct check *check, const char *justification)
{
    static const char *const fixes[] = {
        [OVERRIDE_BLOCKED] = "Only low issues may be overridden: fix the others first.",
        [OVERRIDE_UNJUSTIFIED] = "An override needs a justification: --override REASON.",
        [OVERRIDE_UNPROVEN] = "Only low issues may be overridden: record each open issue with its "
                              "severity, or have a person decide.",
    };
    struct arena *arena = check->arena;
    const struct grades *open = &check->round.open;
    enum override_decision decision = override_decide(open, justification);

    if (decision == OVERRIDE_ALLOWED && !check->has_issues)
        decision = OVERRIDE_UNPROVEN;
    if (decision == OVERRIDE_ALLOWED) {
        allow(check, "override",
              arena_printf(arena,
                           "the review of %s may be overridden: %s open, with the reason “%s”",
                           check->name, phrase_count(arena, open->of[GRADE_LOW], "low issue"),
                           text_shorten(arena, justification, LONGEST_REASON)));
        return;
    }
    refuse(check, "refuse_override", "review-override-refused",
           arena_printf(arena, "The review of %s may not be overridden", check->name),
           fixes[decision])
        ->summary = describe_objections(check);
}

static void refuse_incomplete(const struct check *check)
{
    const int64_t needed =
        review_answers_needed(&check->round, &check->analysis->settings->workflow);
    const char *fix = needed > 1
                          ? "Get the missing review, or set reviews.reviewers in debrief.yml."
                          : "Record the reviewer's verdict or its issues.";

    wait_for(check,
             arena_printf(check->arena, "an answer from %" PRId64 " of %s", check->round.answers,
                          phrase_count(check->arena, needed, "reviewer")),
             check->round.breakdowns > 0 ? "Run the reviewer that failed again." : fix);
}

static void refuse_approval(const struct check *check, bool escalates)
{
    struct arena *arena = check->arena;
    const int64_t number = check->round.number;
    const struct grades *open = &check->round.open;
    const bool may_override = check->has_issues && grades_total(open) > 0 &&
                              override_decide(open, "any reason") == OVERRIDE_ALLOWED;
    const char *when = is_known(number) ? arena_printf(arena, " in round %" PRId64, number) : "";
    struct finding *finding =
        escalates
            ? refuse(check, "escalate", "review-cap-reached",
                     arena_printf(arena, "Escalate: the review of %s has no approval after %s",
                                  check->name, phrase_count(arena, number, "round")),
                     "Start no further round: a person decides whether to fix or split the change.")
            : refuse(check, "fix", "review-not-passed",
                     arena_printf(arena, "The review of %s does not allow an approval%s",
                                  check->name, when),
                     "Fix what was found, then ask for another round.");

    finding->summary = describe_objections(check);
    if (may_override)
        finding->fix = arena_printf(
            arena, "%s As only low issues are open, --override REASON would be allowed.",
            finding->fix);
}

static void list_grade(struct arena *arena, const struct review *review, enum grade grade,
                       struct strings *lines)
{
    for (size_t i = 0; i < review->issues.count && lines->count < MOST_LISTED; i++) {
        const struct issue *issue = &review->issues.items[i];

        if (issue->grade != grade || !issue->summary || issue->is_resolved)
            continue;
        const char *line =
            is_known(issue->line) ? arena_printf(arena, ":%" PRId64, issue->line) : "";
        const char *place = issue->file ? arena_printf(arena, " (%s%s)", issue->file, line) : "";

        strings_add_once(
            arena, lines,
            arena_printf(arena, "  - %s: %s%s", grade_word(grade), issue->summary, place));
    }
}

static void list_issues(struct analysis *analysis, const struct subject *subject)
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

static void advise(struct analysis *analysis, const struct subject *subject)
{
    struct arena *arena = analysis->arena;
    const struct issue *late = subject_late_issue(subject);

    if (late)
        strings_add(
            arena, &analysis->results->answer,
            arena_printf(arena,
                         "Round %" PRId64 " found a new %s issue%s: that calls for an "
                         "architectural review, and does not reset the count of rounds.",
                         late->review->round, grade_name(late->grade),
                         late->summary ? arena_printf(arena, ", “%s”", late->summary) : ""));
    if (analysis->results->findings.count > 0 && subject->outcome == VERDICT_REJECTED &&
        rework_streak_is_too_long(subject->rounds, &analysis->settings->workflow))
        strings_add(arena, &analysis->results->answer,
                    "After so many failed reviews, further work belongs in a fresh context.");
}

static void judge(const struct check *check)
{
    struct analysis *analysis = check->analysis;
    const char *justification = analysis->settings->justification;
    const enum review_decision decision =
        review_decide(&check->round, &analysis->settings->workflow);
    const struct reuse reuse = subject_reused_conversation(analysis->arena, check->subject);

    if (decision == REVIEW_PASSES)
        allow(check, "approve",
              arena_printf(analysis->arena, "%s may be approved%s", check->name,
                           justification ? ", and needs no override" : ""));
    else if (decision == REVIEW_INCOMPLETE)
        refuse_incomplete(check);
    else if (justification || check->overridden)
        judge_override(check, justification ? justification : check->overridden->justification);
    else
        refuse_approval(check, decision == REVIEW_ESCALATES);
    if (analysis->results->findings.count > 0)
        list_issues(analysis, check->subject);
    else if (reuse.later && reuse.later->has_last_word) {
        subject_report_reuse(analysis, check->subject, reuse);
        member_set_text(check->metrics, "decision", "repeat");
    }
    advise(analysis, check->subject);
}

/* A yes holds only if every answer was read, and only for the work that the reviewers saw. */
static int doubt(const struct check *check, int64_t seen_ms, struct error *err)
{
    struct arena *arena = check->arena;
    struct strings unread = { 0 };
    struct strings unseen = { 0 };

    if (current_review_find_unread(check->analysis, check->subject, &unread, err) < 0 ||
        current_review_find_unseen(check->analysis, seen_ms, &unseen, err) < 0)
        return -1;
    if (unread.count > 0)
        wait_for(check, "an answer that cannot be read", "Wait for that reviewer, or run it again.")
            ->summary = arena_printf(arena, "Cut off, empty or unreadable: %s.",
                                     phrase_list(arena, &unread, MOST_FILES_NAMED));
    else if (unseen.count > 0)
        refuse(check, "none", "review-missing", "No review of the staged change is on record",
               "Ask for a review of what is staged.")
            ->summary = arena_printf(arena, "An answer on %s may be older than the change to %s.",
                                     check->name, phrase_list(arena, &unseen, MOST_FILES_NAMED));
    return 0;
}

static int check_review(struct analysis *analysis, struct error *err)
{
    struct results *results = analysis->results;
    struct check check = { analysis, analysis->arena, analysis_add_metrics(analysis),
                           .name = "review" };
    struct current_review current;

    analysis->project = analysis_project_here(analysis);
    if (current_review_find(analysis, &current, err) < 0)
        return -1;
    if (current.subject) {
        read_round(&check, current.subject);
        judge(&check);
        if (results->findings.count == 0 && doubt(&check, current.seen_ms, err) < 0)
            return -1;
    } else if (current.request) {
        check.name = text_or(current.request->name, "the change");
        analysis_cite(analysis,
                      wait_for(&check, "no answer yet", "Wait for the reviewers, or ask again."),
                      &current.request->place, "the request");
    } else {
        refuse_unreviewed(&check, current.finished);
    }
    if (results->findings.count > 0)
        results->verdict = results->findings.items[0]->title;
    return 0;
}

int analyze_check_review(sqlite3 *db, const struct settings *settings, struct results *results,
                         struct error *err)
{
    return analysis_run(db, settings, results, "reviews", check_review, err);
}
