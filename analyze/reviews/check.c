/* `check review`: may the current review be approved, or be overridden? */
#include "analyze/analyze.h"
#include "analyze/reviews/current.h"
#include "analyze/reviews/findings.h"
#include "analyze/setup.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LONGEST_REASON = 120,
    MOST_FILES_NAMED = 4
};

struct hearing {
    struct analysis *analysis;
    json_t *metrics;
    const struct subject *subject;
    const char *name;
    struct review_round round;
    struct strings refusers;
    bool has_issues;               /* every refusal comes with its issues */
    const struct review *override; /* of the last round, on record */
};

static struct finding *refuse(const struct hearing *hearing, const char *decision, const char *rule,
                              const char *title)
{
    struct analysis *analysis = hearing->analysis;
    struct finding *finding =
        analysis_add_finding(analysis, rule, analysis->project, text_or(hearing->name, "review"));

    finding->severity = SEVERITY_WARNING;
    finding->subject = text_or(hearing->name, "review");
    finding->title = title;
    member_set_text(hearing->metrics, "decision", decision);
    if (hearing->subject)
        analysis_cite(analysis, finding, &hearing->subject->place, "the latest review");
    return finding;
}

static void allow(const struct hearing *hearing, const char *decision, const char *verdict)
{
    member_set_text(hearing->metrics, "decision", decision);
    hearing->analysis->results->verdict = verdict;
}

static void refuse_unreviewed(const struct hearing *hearing, const struct subject *finished)
{
    struct arena *arena = hearing->analysis->arena;
    struct finding *finding =
        refuse(hearing, "none", "review-missing",
               finished ? "No review of the current work is on record" : "No review is on record");

    if (finished)
        finding->summary =
            arena_printf(arena, "The latest, of %s, is over: its work was committed or closed.",
                         subject_label(arena, finished));
    finding->fix = "Ask for a review, or name the file that holds it: debrief check review FILE.";
}

static void refuse_unanswered(struct hearing *hearing, const struct review *request)
{
    struct arena *arena = hearing->analysis->arena;

    hearing->name = text_or(request->subject, text_or(request->task, "the change"));
    struct finding *finding =
        refuse(hearing, "wait", "review-incomplete",
               arena_printf(arena, "The review of %s has no answer yet", hearing->name));

    finding->fix = "Wait for the reviewers, or ask again.";
    analysis_cite(hearing->analysis, finding, &request->place, "the request");
}

/* The gate's first generations keep one verdict, under the tool's name, for all reviewers. */
static bool is_joint(const struct review *review)
{
    return review->is_summary || !review->reviewer || text_equal(review->reviewer, "zen");
}

static void hear(struct hearing *hearing, const struct review *review)
{
    struct review_round *round = &hearing->round;
    const bool has_issues = review->has_issues || review->has_counts;
    const bool is_agents_file =
        text_equal(review->record, "verdict") || text_equal(review->record, "index");
    const bool says_nothing =
        is_agents_file && !has_issues && progress_of(review->stated) != PROGRESS_SKIPPED;

    round->is_pull_request = round->is_pull_request || text_equal(review->scope, "pr");
    round->is_joint = round->is_joint || is_joint(review);
    if (review->verdict == VERDICT_NONE &&
        (says_nothing || progress_of(review->stated) == PROGRESS_FAILED))
        round->breakdowns++;
    else
        round->answers += review->verdict != VERDICT_NONE || has_issues;
    if (review->verdict == VERDICT_REJECTED && !is_joint(review))
        strings_add(hearing->analysis->arena, &hearing->refusers, review->reviewer);
    if (review->verdict == VERDICT_REJECTED && !has_issues && !hearing->subject->summary)
        hearing->has_issues = false;
    if (review->is_overridden)
        hearing->override = review;
}

static void open_hearing(struct hearing *hearing, const struct subject *subject)
{
    hearing->subject = subject;
    hearing->name = subject_label(hearing->analysis->arena, subject);
    if (text_equal(subject->reviews.items[0]->scope, "plan"))
        hearing->name = arena_printf(hearing->analysis->arena, "the plan for %s", hearing->name);
    hearing->has_issues = subject->has_issues;
    hearing->round = (struct review_round){ .number = subject->rounds,
                                            .is_refused = subject->outcome == VERDICT_REJECTED,
                                            .open = subject->open };
    for (size_t i = 0; i < subject->reviews.count; i++) {
        if (subject->reviews.items[i]->has_last_word)
            hear(hearing, subject->reviews.items[i]);
    }
    json_t *open = member_add_object(hearing->metrics, "open");

    member_set_text(hearing->metrics, "subject", subject->name);
    member_set_integer(hearing->metrics, "round", subject->rounds);
    for (enum grade grade = GRADE_CRITICAL; grade < GRADE_COUNT; grade++)
        member_set_integer(open, grade_name(grade),
                           hearing->has_issues ? subject->open.of[grade] : UNKNOWN);
}

static const char *describe_standing(const struct hearing *hearing)
{
    struct arena *arena = hearing->analysis->arena;
    const char *open = grades_describe(arena, &hearing->round.open, GRADE_UNKNOWN);
    struct strings sentences = { 0 };

    if (hearing->refusers.count > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "Changes were asked for by %s.",
                                 phrase_list(arena, &hearing->refusers, 4)));
    else if (hearing->round.is_refused)
        strings_add(arena, &sentences, "The review did not pass.");
    if (*open)
        strings_add(arena, &sentences, arena_printf(arena, "Open issues: %s.", open));
    else if (!hearing->has_issues)
        strings_add(arena, &sentences, "Its issues are not recorded.");
    return strings_join(arena, &sentences, " ");
}

static void judge_override(const struct hearing *hearing, const char *justification)
{
    static const char *const fixes[] = {
        [OVERRIDE_BLOCKED] = "Only low issues may be overridden: fix the others first.",
        [OVERRIDE_UNJUSTIFIED] = "An override needs a justification: --override REASON.",
        [OVERRIDE_UNPROVEN] = "Only low issues may be overridden: record each open issue with its "
                              "severity, or have a person decide.",
    };
    struct arena *arena = hearing->analysis->arena;
    const struct grades *open = &hearing->round.open;
    enum override_decision decision = override_decide(open, justification);

    if (decision == OVERRIDE_ALLOWED && !hearing->has_issues)
        decision = OVERRIDE_UNPROVEN;
    if (decision == OVERRIDE_ALLOWED) {
        allow(hearing, "override",
              arena_printf(arena,
                           "the review of %s may be overridden: %s open, with the reason “%s”",
                           hearing->name, phrase_count(arena, open->of[GRADE_LOW], "low issue"),
                           text_shorten(arena, justification, LONGEST_REASON)));
        return;
    }
    struct finding *finding =
        refuse(hearing, "refuse_override", "review-override-refused",
               arena_printf(arena, "The review of %s may not be overridden", hearing->name));

    finding->summary = describe_standing(hearing);
    finding->fix = fixes[decision];
}

static void refuse_incomplete(const struct hearing *hearing)
{
    struct arena *arena = hearing->analysis->arena;
    const struct review_round *round = &hearing->round;
    const int64_t needed = review_answers_needed(round, &hearing->analysis->settings->workflow);
    struct finding *finding =
        refuse(hearing, "wait", "review-incomplete",
               arena_printf(arena, "The review of %s has an answer from %s of %s", hearing->name,
                            phrase_number(arena, round->answers),
                            phrase_count(arena, needed, "reviewer")));

    finding->fix = round->breakdowns > 0 ? "Run the reviewer that failed again."
                   : needed > 1 ? "Get the missing review, or set reviews.reviewers in debrief.yml."
                                : "Record the reviewer's verdict or its issues.";
}

static struct finding *refuse_at_cap(const struct hearing *hearing)
{
    struct arena *arena = hearing->analysis->arena;
    const char *title =
        arena_printf(arena, "Escalate: the review of %s has no approval after %s", hearing->name,
                     phrase_count(arena, hearing->round.number, "round"));

    return refuse(hearing, "escalate", "review-cap-reached", title);
}

static struct finding *refuse_for_fixes(const struct hearing *hearing)
{
    struct arena *arena = hearing->analysis->arena;
    const int64_t number = hearing->round.number;
    const char *when = is_known(number) ? arena_printf(arena, " in round %" PRId64, number) : "";
    const char *title =
        arena_printf(arena, "The review of %s does not allow an approval%s", hearing->name, when);

    return refuse(hearing, "fix", "review-not-passed", title);
}

static void refuse_approval(const struct hearing *hearing, bool escalates)
{
    struct arena *arena = hearing->analysis->arena;
    const struct grades *open = &hearing->round.open;
    const bool may_override = hearing->has_issues && grades_total(open) > 0 &&
                              override_decide(open, "any reason") == OVERRIDE_ALLOWED;
    struct finding *finding = escalates ? refuse_at_cap(hearing) : refuse_for_fixes(hearing);

    finding->summary = describe_standing(hearing);
    finding->fix = arena_printf(
        arena, "%s%s",
        escalates ? "Start no further round: a person decides whether to fix or split the change."
                  : "Fix what was found, then ask for another round.",
        may_override ? " As only low issues are open, --override REASON would be allowed." : "");
}

static void judge(const struct hearing *hearing)
{
    struct analysis *analysis = hearing->analysis;
    const char *justification = analysis->settings->justification;
    const enum review_decision decision =
        review_decide(&hearing->round, &analysis->settings->workflow);
    const struct reuse reuse = subject_reused_conversation(analysis->arena, hearing->subject);

    if (decision == REVIEW_PASSES)
        allow(hearing, "approve",
              arena_printf(analysis->arena, "%s may be approved%s", hearing->name,
                           justification ? ", and needs no override" : ""));
    else if (decision == REVIEW_INCOMPLETE)
        refuse_incomplete(hearing);
    else if (justification || hearing->override)
        judge_override(hearing, justification ? justification : hearing->override->justification);
    else
        refuse_approval(hearing, decision == REVIEW_ESCALATES);
    if (analysis->results->findings.count > 0)
        current_review_list_issues(analysis, hearing->subject);
    else if (reuse.later && reuse.later->has_last_word) {
        subject_report_reuse(analysis, hearing->subject, reuse);
        member_set_text(hearing->metrics, "decision", "repeat");
    }
    current_review_advise(analysis, hearing->subject);
}

static void refuse_unread(const struct hearing *hearing, const struct strings *files)
{
    struct arena *arena = hearing->analysis->arena;
    struct finding *finding = refuse(
        hearing, "wait", "review-incomplete",
        arena_printf(arena, "The review of %s has an answer that cannot be read", hearing->name));

    finding->summary = arena_printf(arena, "Cut off, empty or unreadable: %s.",
                                    phrase_list(arena, files, MOST_FILES_NAMED));
    finding->fix = "Wait for that reviewer, or run it again.";
}

static void refuse_unseen(const struct hearing *hearing, const struct strings *files)
{
    struct arena *arena = hearing->analysis->arena;
    struct finding *finding =
        refuse(hearing, "none", "review-missing", "No review of the staged change is on record");

    finding->summary = arena_printf(arena, "The latest, of %s, is older than the change to %s.",
                                    hearing->name, phrase_list(arena, files, MOST_FILES_NAMED));
    finding->fix = "Ask for a review of what is staged.";
}

/* A yes holds only if every answer was read, and only for the work that the reviewers saw. */
static int doubt(const struct hearing *hearing, struct error *err)
{
    struct strings unread = { 0 };
    struct strings unseen = { 0 };

    if (current_review_find_unread(hearing->analysis, hearing->subject, &unread, err) < 0 ||
        current_review_find_unseen(hearing->analysis, hearing->subject, &unseen, err) < 0)
        return -1;
    if (unread.count > 0)
        refuse_unread(hearing, &unread);
    else if (unseen.count > 0)
        refuse_unseen(hearing, &unseen);
    return 0;
}

static int check(struct analysis *analysis, struct error *err)
{
    struct results *results = analysis->results;
    struct hearing hearing = { analysis, analysis_add_metrics(analysis) };
    struct current_review current;

    analysis->project = analysis_project_here(analysis);
    if (current_review_find(analysis, &current, err) < 0)
        return -1;
    if (current.subject) {
        open_hearing(&hearing, current.subject);
        judge(&hearing);
        if (results->findings.count == 0 && doubt(&hearing, err) < 0)
            return -1;
    } else if (current.request) {
        refuse_unanswered(&hearing, current.request);
    } else {
        refuse_unreviewed(&hearing, current.finished);
    }
    if (results->findings.count > 0)
        results->verdict = results->findings.items[0]->title;
    return 0;
}

int analyze_check_review(sqlite3 *db, const struct settings *settings, struct results *results,
                         struct error *err)
{
    return analysis_run(db, settings, results, "reviews", check, err);
}
