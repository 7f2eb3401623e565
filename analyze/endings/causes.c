/* The causes in words, with the fix for each, and which one an ending has. */
#include "model/causes.h"

#include "analyze/endings/endings.h"
#include "base/text.h"

static const struct cause causes[] = {
    { "turn_limit", "Turn limit", "at the turn limit", false,
      "Raise the turn limit or split the task: more rounds will be cut off the same way." },
    { "timeout", "Timeout", "on a timeout", false,
      "Raise the time limit or split the task: another try under the same limit is likely to be "
      "cut off too." },
    { "budget", "Budget", "at the spending limit", false,
      "Raise the spending limit of a run, or split the task so that each part fits it." },
    { "rate_limit", "Rate limit", "on a rate limit", false,
      "Run it again once the provider's limit has reset, with fewer agents at a time or a higher "
      "quota. Have the workflow wait on this error, and not spend rounds on it." },
    { "auth", "Authentication", "because the provider refused the login", false,
      "Log in again or renew the API key where the agent runs, and check the account's credit. "
      "Have the job make one test call before it starts work." },
    { "api_error", "API error", "on an error of the provider", true,
      "Run it again, and have the workflow retry such errors with a growing pause. If this one "
      "comes back at once, correct the model name or endpoint in the agent's settings." },
    { "context_overflow", "Context overflow", "because the prompt no longer fitted", false,
      "Split the task or start each round in a fresh context, and keep large files and command "
      "output out of the prompt." },
    { "permission", "Permission", "on a denied tool or a hook", true,
      "Allow that tool for unattended runs or change the hook, as nobody is there to approve it. "
      "If the refusal is right, take that step out of the task." },
    { "environment", "Environment", "in the environment's setup", true,
      "Repair that install, worktree or service where the agent runs, and run it again. More "
      "rounds will not help." },
    { "configuration", "Configuration", "on an invalid setting", true,
      "Correct the value that the error names, in the task's definition or the workflow's "
      "settings. Until then every try fails the same way." },
    { "crash", "Crash", "in a crash", true,
      "Mend that error in the orchestrator or the agent's program, or go back to a version "
      "without it, and then resume. More rounds will not help." },
    { "missing_output", "Missing output", "for want of a step's output", true,
      "Make the step before write that output where the next one reads it, and have the workflow "
      "stop at the first round that lacks it." },
    { "repeated_feedback", "Repeated feedback", "on a repeated complaint", true,
      "Settle that complaint by hand: put what it asks for into the task, or correct the check if "
      "it cannot be met. More rounds will get the same answer." },
    { "interrupted", "Interrupted", "because a person stopped the work", false,
      "Resume the work, or take it out of the plan." },
    { "unknown", "Unknown", "with no known cause", true,
      "Import the log of that run, or run it again with its error output saved. For an error "
      "that debrief does not know, add a pattern to debrief.yml." },
};

bool cause_is(const struct cause *cause, const char *name)
{
    return text_equal(cause->name, name);
}

/* Few endings are causes too. "Stalled" and "ran out of rounds" are not. */
static const char *cause_of_ending(const char *word)
{
    static const char *const endings[][2] = {
        { "max_turns", "turn_limit" },    { "timeout", "timeout" },
        { "timed_out", "timeout" },       { "timeout_budget_exhausted", "timeout" },
        { "rate_limited", "rate_limit" }, { "configuration_error", "configuration" },
        { "interrupted", "interrupted" },
    };

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_same_word(word, endings[i][0]))
            return endings[i][1];
    }
    return NULL;
}

const struct cause *cause_find(const struct analysis *analysis, const struct ending *ending)
{
    /* From the best witness to the worst. */
    const char *const names[] = {
        cause_by_team(&analysis->settings->import, ending->detail),
        ending->recorded_cause,
        cause_of_ending(ending->status),
        cause_of_ending(ending->detail),
        cause_of(ending->detail),
        cause_of_ending(ending->cut_off),
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (size_t j = 0; j < COUNT_OF(causes); j++) {
            if (cause_is(&causes[j], names[i]))
                return &causes[j];
        }
    }
    return &causes[COUNT_OF(causes) - 1]; /* "unknown" */
}
