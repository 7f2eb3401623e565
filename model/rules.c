#include "model/rules.h"

#include "base/text.h"

/* By analyzer, in the order of the report. Run `make docs` after a change. */
const struct rule rule_table[] = {
    { "turn-limit-dropped", "turn-limits", SEVERITY_ERROR,
      "A turn limit fell or was first set, and runs began to hit it. It names the commit. A "
      "warning "
      "while under 25% of runs hit it.",
      .explains = "story-failed", .family = "turn-limits" },
    { "turn-limit-incomplete-fix", "turn-limits", SEVERITY_ERROR,
      "One path recovered from a drop, and three or more runs of the same role then hit the low "
      "limit on another.",
      .explains = "story-failed", .family = "turn-limits" },
    { "turn-limit-conflated", "turn-limits", SEVERITY_ERROR,
      "The limit on turns equals the limit on rounds, and over 60% of runs hit it or both changed "
      "together.",
      .explains = "story-failed", .family = "turn-limits" },
    { "turn-limit-too-low", "turn-limits", SEVERITY_INFO,
      "More than 10% of runs need more turns than the limit allows. A warning from 15%, an error "
      "from 50%.",
      .explains = "story-failed", .family = "turn-limits" },
    { "turn-limit-hits-rose", "turn-limits", SEVERITY_WARNING,
      "Under one limit, runs began to hit it more often or to take more turns.",
      .explains = "story-failed", .family = "turn-limits", .patience = TELL_IF_STEADY },
    { "turn-limit-not-enforced", "turn-limits", SEVERITY_WARNING,
      "Runs with an exact count of turns went past their limit.", .explains = "story-failed",
      .family = "turn-limits" },
    { "time-limit-dropped", "turn-limits", SEVERITY_ERROR,
      "A time limit fell, and runs began to time out. It names the commit that lowered it.",
      .explains = "story-failed", .family = "time-limits" },
    { "time-limit-too-low", "turn-limits", SEVERITY_INFO,
      "More than 10% of runs need more time than the limit allows. A warning from 15%, an error "
      "from 50%.",
      .explains = "story-failed", .family = "time-limits" },
    { "turn-limit-lowered", "turn-limits", SEVERITY_INFO,
      "check limits: the change lowers a turn limit. An error if past runs needed more." },
    { "turn-limit-removed", "turn-limits", SEVERITY_INFO,
      "check limits: the change removes a turn limit." },

    { "story-completed-in-name-only", "epics", SEVERITY_WARNING,
      "A completed story has a failed or skipped chunk, or review findings that are still open. "
      "An error with failing tests or a critical issue.",
      .cases_keys = "stories" },
    { "story-review-dragged", "epics", SEVERITY_WARNING,
      "A story's file records five or more rounds of review, and three times the median.",
      .cases_keys = "stories", .patience = TELL_IF_ERROR },
    { "story-failed", "epics", SEVERITY_WARNING,
      "Stories of one epic failed for one cause, and no later success is recorded.",
      .supersedes = "rework-streak", .needs_cause = true, .is_failure = true,
      .cases_keys = "stories", .patience = TELL_IF_STUCK },
    { "story-tests-not-recorded", "epics", SEVERITY_INFO,
      "A completed story has no test result, while others of its epic have one.",
      .cases_keys = "stories" },
    { "epic-summary-mismatch", "epics", SEVERITY_INFO,
      "An epic's own summary disagrees with its stories." },
    { "epic-records-disagree", "epics", SEVERITY_WARNING,
      "The plan of a recent epic lags behind a story's file or the metrics, or a commit turned its "
      "gate to a pass. Information if only a story's file is out of date.",
      .patience = TELL_IF_LASTING },
    { "epic-metrics-rewritten", "epics", SEVERITY_INFO,
      "A finished epic's duration was replaced or is called an estimate, or its failed stories "
      "were erased. A warning where git shows it." },
    { "epic-gate-passed-empty", "epics", SEVERITY_WARNING,
      "A validation gate passed although no scenario did." },

    { "work-failed", "failures", SEVERITY_WARNING,
      "Epic runs, unattended runs or the stories of several epics failed for one cause. "
      "Information if a person stopped them, or if later tries got past it.",
      .supersedes = "story-failed", .needs_cause = true, .is_failure = true, .cases_keys = "count",
      .patience = TELL_IF_STUCK },

    { "review-cap-reached", "reviews", SEVERITY_WARNING,
      "The last allowed round of a review did not pass, and no approval or override follows.",
      .is_failure = true, .patience = TELL_IF_LASTING },
    { "review-late-severe-issue", "reviews", SEVERITY_WARNING,
      "A critical or high issue first appears after round 1.", .is_failure = true,
      .patience = TELL_IF_LASTING },
    { "review-continuation-reused", "reviews", SEVERITY_WARNING,
      "Two rounds of a pull request's review ran in one conversation, so the second was no fresh "
      "look.",
      .is_failure = true },
    { "review-verdict-contradicts-findings", "reviews", SEVERITY_WARNING,
      "A review states a pass over a critical or high issue of its own. Information if it is only "
      "high and another reviewer refused.",
      .is_failure = true },
    { "review-override-against-policy", "reviews", SEVERITY_WARNING,
      "A review was overridden without a reason, or over an issue above low. An error over a "
      "critical or high one." },
    { "review-skipped", "reviews", SEVERITY_WARNING,
      "Commits have no review marker, or one that says the review was bypassed. Information if "
      "every bypass gives a reason.",
      .cases_keys = "unmarked,bypassed", .patience = TELL_IF_COMMON },
    { "review-gates-bypassed", "reviews", SEVERITY_INFO,
      "A gate's log shows a bypass with no reason, and no commit tells of it.",
      .cases_keys = "bypasses" },
    { "rework-streak", "reviews", SEVERITY_WARNING, "Three reviews failed in a row in one context.",
      .supersedes = "story-failed", .is_failure = true, .cases_keys = "streaks",
      .patience = TELL_IF_STUCK },
    { "rework-grows-with-context", "reviews", SEVERITY_WARNING,
      "Tasks late in a context are reworked more often than early ones." },
    { "review-not-passed", "reviews", SEVERITY_WARNING,
      "check review: a reviewer refused, or an issue stands in the way." },
    { "review-override-refused", "reviews", SEVERITY_WARNING,
      "check review: the override has no reason, or an issue is above low or ungraded." },
    { "review-incomplete", "reviews", SEVERITY_WARNING,
      "check review: an answer is missing or cannot be read." },
    { "review-missing", "reviews", SEVERITY_WARNING,
      "check review: no review of the current work is on record." },

    { "usage-unpriced-model", "usage", SEVERITY_INFO,
      "A model has no price, so costs leave its tokens out." },

    { "delegation-rule-change", "delegation", SEVERITY_INFO,
      "A replay of the conversations finds a cheaper threshold for delegating. A warning if the "
      "configured rule costs 10% more than need be." },
    { "delegation-overridden", "delegation", SEVERITY_WARNING,
      "Another threshold agrees better with what people decided, in 20 or more of the gate's "
      "decisions." },
    { "delegation-costs-off", "delegation", SEVERITY_INFO,
      "An entry of the gate's cost table is off by a factor of 3." },
    { "delegation-warning-too-late", "delegation", SEVERITY_INFO,
      "Most automatic compactions came before the gate's critical level." },
    { "delegation-does-not-pay", "delegation", SEVERITY_INFO,
      "Most subagents of a type cost more than they saved." },
    { "delegation-due", "delegation", SEVERITY_INFO,
      "check delegation: the call should go to a subagent. An error if it must." },

    { "context-flood", "context", SEVERITY_INFO,
      "Answers of subagents flood their parent's context. A warning if they make 5% of the "
      "project's input.",
      .patience = TELL_IF_STEADY },
    { "context-rereads", "context", SEVERITY_INFO,
      "One file was read again three times or more in a context." },
    { "context-instructions-large", "context", SEVERITY_WARNING,
      "CLAUDE.md or AGENTS.md, or all that loads at the start, is over its target." },
    { "context-workflows-large", "context", SEVERITY_INFO,
      "The workflow documents are over their target." },

    { "cache-rebuilds", "waste", SEVERITY_INFO,
      "The prompt cache was written again after a pause, a change of model or a changed prefix. A "
      "warning if the fix saves 10% of the cost." },
    { "compaction-window", "waste", SEVERITY_INFO,
      "A replay finds that compacting earlier costs less. A warning if it saves 10%." },
    { "tool-error-recurs", "waste", SEVERITY_INFO,
      "A tool fails in the same way in session after session. A warning if the retries make 10% of "
      "the cost." },
    { "start-context-grew", "waste", SEVERITY_INFO,
      "The context that every session starts with stepped up. It names the commit or the agent's "
      "version. A warning if a commit did it and it makes 10% of the cost." },

    { "test-selection-miss", "test-selection", SEVERITY_INFO,
      "A full run failed in tests that the selection for the same change left out. A warning if "
      "the selection would have passed, and an error if that broke the default branch.",
      .patience = TELL_IF_ERROR },
    { "test-selection-no-full-run", "test-selection", SEVERITY_WARNING,
      "Changes reached the default branch with only targeted runs.", .patience = TELL_IF_LASTING },
    { "test-selection-untested-change", "test-selection", SEVERITY_WARNING,
      "A commit changed code for which the rule selects no test." },
    { "test-selection-unreachable", "test-selection", SEVERITY_WARNING,
      "No source file selects a test file. Information if some code runs everything." },

    { "debug-loop", "debug-loops", SEVERITY_WARNING,
      "One test failed again and again, five times in 30 minutes unless the config says otherwise.",
      .supersedes = "story-failed", .is_failure = true, .cases_keys = "loops",
      .patience = TELL_IF_STUCK },
    { "debug-loop-stuck", "debug-loops", SEVERITY_WARNING, "check loop: debugging is stuck now." },

    { "estimates-too-low", "planning", SEVERITY_INFO,
      "The median task takes 1.5 times its estimate or more. A warning unless most times include "
      "pauses.",
      .cases_keys = "count" },
    { "estimates-too-high", "planning", SEVERITY_INFO,
      "The median task takes two thirds of its estimate or less.", .cases_keys = "count" },
    { "estimate-overrun", "planning", SEVERITY_INFO,
      "Single tasks took twice their estimate, and 30 minutes more.", .cases_keys = "count" },
    { "task-not-split", "planning", SEVERITY_INFO,
      "Tasks that the split rule would have split were built whole. A warning if they failed more "
      "often than the others.",
      .cases_keys = "count" },
    { "scope-added", "planning", SEVERITY_INFO,
      "Tasks that were added after work had begun are still open. A warning from 25% and 2 stories "
      "or "
      "10 items, or if follow-ups of reviews crowd out planned stories.",
      .cases_keys = "count", .patience = TELL_IF_ERROR },
    { "ticked-but-not-working", "planning", SEVERITY_WARNING,
      "The comment on a ticked line says that it does not work.", .cases_keys = "count",
      .patience = TELL_IF_LASTING },
    { "tasks-skipped", "planning", SEVERITY_INFO, "Lines of a checklist are skipped.",
      .cases_keys = "count" },
    { "plan-split-advised", "planning", SEVERITY_INFO, "check plan: the task is better split." },
    { "plan-must-be-split", "planning", SEVERITY_WARNING,
      "check plan: the task is too large to build whole." },
    { "plan-lacks-estimate", "planning", SEVERITY_INFO,
      "check plan: the task has no estimate to judge it by." },
};

const size_t rule_count = COUNT_OF(rule_table);

const struct rule *rule_find(const char *id)
{
    for (size_t i = 0; i < rule_count; i++) {
        if (text_equal(rule_table[i].id, id))
            return &rule_table[i];
    }
    return NULL;
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {
        [SEVERITY_INFO] = "info",
        [SEVERITY_WARNING] = "warning",
        [SEVERITY_ERROR] = "error",
    };

    return names[severity];
}
