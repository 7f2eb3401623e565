#include "analyze/policy/delegation.h"

#include "base/text.h"

const struct cost_guess cost_guesses[COST_KEY_COUNT] = {
    { "full_ci", CALL_TEST, 100000, "test runs with unfiltered output" },
    { "pr_comments", CALL_PR_COMMENTS, 50000, "pull request comments" },
    { "multi_file_search", CALL_SEARCH, 30000, "searches" },
    { "git_diff_large", CALL_DIFF, 25000, "diffs of over 1,000 lines" },
    { "large_file_analysis", CALL_READ, 20000, "reads of 500 lines or more" },
    { "test_failure_analysis", CALL_TEST, 15000, "failing test runs" },
};

const struct delegation_rule default_delegation_rule = {
    .warn = 50000, .critical = 100000, .costly = 50000, .context_warn = 70, .context_critical = 85
};

const struct delegation_rule rule_that_never_fires = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,
                                                       UNKNOWN };

static const char *const kind_names[CALL_KIND_COUNT] = {
    "read", "search", "diff", "test", "pr_comments", "web", "edit", "delegate", "shell", "other",
};

static bool reaches(int64_t amount, int64_t level)
{
    return is_known(level) && amount >= level;
}

static bool fills(struct delegation_case call, int64_t percent)
{
    return is_known(percent) && is_known(call.context) &&
           ((double)call.context + (double)call.cost) * 100 >=
               (double)call.window * (double)percent;
}

struct ruling delegation_decide(const struct delegation_rule *rule, struct delegation_case call)
{
    if (fills(call, rule->context_critical))
        return (struct ruling){ URGENCY_MANDATORY, GROUND_CONTEXT, rule->context_critical };
    if (reaches(call.spent + call.cost, rule->critical))
        return (struct ruling){ URGENCY_MANDATORY, GROUND_SPENT, rule->critical };
    if (fills(call, rule->context_warn))
        return (struct ruling){ URGENCY_RECOMMENDED, GROUND_CONTEXT, rule->context_warn };
    if (reaches(call.spent + call.cost, rule->warn))
        return (struct ruling){ URGENCY_RECOMMENDED, GROUND_SPENT, rule->warn };
    if (reaches(call.cost, rule->costly))
        return (struct ruling){ URGENCY_RECOMMENDED, GROUND_COST, rule->costly };
    return (struct ruling){ URGENCY_OK, GROUND_NONE, UNKNOWN };
}

const char *urgency_name(enum urgency urgency)
{
    static const char *const names[] = { "ok", "recommended", "mandatory" };

    return names[urgency];
}

const char *call_kind_name(enum call_kind kind)
{
    return kind_names[kind];
}

enum call_kind call_kind_parse(const char *name)
{
    enum call_kind kind = 0;

    while (kind < CALL_OTHER && !text_equal(kind_names[kind], name))
        kind++;
    return kind;
}

bool call_kind_only_reads(enum call_kind kind)
{
    return kind < CALL_EDIT;
}

enum cost_key cost_key_for(enum call_kind kind)
{
    enum cost_key key = 0;

    while (key < COST_KEY_COUNT && cost_guesses[key].kind != kind)
        key++;
    return key;
}
