/* The proposal as a finding: why, what to paste, and what the gate would then do differently. */
#include <math.h>

#include "analyze/delegation/proposal.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_CITED = 5
};

/* A rule that can be bettered by this much is a fault; less is a hint. */
static const double saving_for_warning = 0.10;

static enum child_model model_with_most_to_gain(const struct tuning *tuning)
{
    const struct choice *same = &tuning->for_model[SAME_MODEL].by_tokens;
    const struct choice *cheap = &tuning->for_model[CHEAP_MODEL].by_tokens;

    if (same->verdict != VERDICT_CHANGE || cheap->verdict != VERDICT_CHANGE)
        return same->verdict == VERDICT_CHANGE ? SAME_MODEL : CHEAP_MODEL;
    return same->change.estimate <= cheap->change.estimate ? SAME_MODEL : CHEAP_MODEL;
}

static const char *describe_choice(struct arena *arena, const struct tuning *tuning,
                                   enum child_model model)
{
    const struct choice *choice = &tuning->for_model[model].by_tokens;
    const char *where = child_model_phrase(arena, tuning, model);

    if (choice->verdict != VERDICT_CHANGE)
        return arena_printf(arena, "On %s, keep your setting.", where);
    const int64_t compactions_now = tuning->for_model[model].current->scoring.compactions;
    const char *action = "not delegating";

    if (choice->trial != tuning->never)
        action = arena_printf(arena, "delegating %s of reading",
                              policy_phrase(arena, &choice->trial->policy));
    return arena_printf(
        arena, "On %s, %s changes the cost by %s, and compactions from %" PRId64 " to %" PRId64 ".",
        where, action, change_with_interval(arena, choice->change), compactions_now,
        choice->trial->scoring.compactions);
}

static const char *describe_saving(struct arena *arena, const struct tuning *tuning,
                                   enum child_model model)
{
    const struct recommendation *advice = &tuning->for_model[model];
    const double tokens = -advice->by_tokens.change.estimate *
                          outcome_cost(&advice->current->scoring, advice->child_price);

    if (isnan(tuning->pricing.usd_per_token))
        return NULL;
    return arena_printf(arena, "About %s over the last %s.",
                        phrase_dollars(arena, tokens * tuning->pricing.usd_per_token),
                        phrase_count(arena, (int64_t)tuning->scoring, "conversation"));
}

/* An agent can count its calls, but not its tokens. NULL unless that is a gain too. */
static const char *instruction_for_agent(struct arena *arena, const struct tuning *tuning)
{
    const bool cheap_gains = tuning->for_model[CHEAP_MODEL].by_calls.verdict == VERDICT_CHANGE;
    const enum child_model model = cheap_gains ? CHEAP_MODEL : SAME_MODEL;
    const struct choice *choice = &tuning->for_model[model].by_calls;

    if (choice->verdict != VERDICT_CHANGE || choice->trial == tuning->never)
        return NULL;
    const char *cheap_model = text_or(tuning->pricing.cheap_model, "a cheap model");
    const char *subagent =
        cheap_gains ? arena_printf(arena, "a subagent on %s", cheap_model) : "a subagent";
    const int64_t answer = larger((int64_t)tuning->assumed.answer / 100, 1) * 100;

    return arena_printf(arena,
                        "Once a run of read, search, diff or test calls is about to reach %" PRId64
                        ", give the rest of that investigation to %s, with an answer of at most %s "
                        "tokens, and read for yourself only the files that you will edit.",
                        choice->trial->policy.calls, subagent, phrase_number(arena, answer));
}

static struct finding *report_replay(const struct study *study)
{
    static const char *const more[CHILD_MODEL_COUNT] = {
        "long stretches of reading", "long stretches of reading to a cheap model"
    };
    struct arena *arena = study->analysis->arena;
    const struct tuning *tuning = study->tuning;
    const enum child_model model = model_with_most_to_gain(tuning);
    const struct recommendation *advice = &tuning->for_model[model];
    const double saving = -advice->by_tokens.change.estimate;
    const bool is_too_eager =
        advice->current->scoring.delegations > advice->by_tokens.trial->scoring.delegations;
    const struct conversations *replayed = &tuning->project->conversations;
    const struct place *latest = &replayed->items[replayed->count - 1]->thread->place;
    struct finding *finding = study_add_finding(study, "delegation-rule-change", "");

    if (study->team.has_thresholds && saving >= saving_for_warning)
        finding->severity = SEVERITY_WARNING;
    finding->weight = saving;
    finding->p = change_saving_p(advice->by_tokens.change);
    finding->title =
        arena_printf(arena, "Delegating %s would save about %s",
                     is_too_eager ? "less eagerly" : more[model], phrase_percent(arena, saving));
    finding->summary = arena_printf(
        arena, "%s %s", describe_choice(arena, tuning, model),
        describe_choice(arena, tuning, model == SAME_MODEL ? CHEAP_MODEL : SAME_MODEL));
    finding->cost = describe_saving(arena, tuning, model);
    finding->cause = is_too_eager ? "Each subagent pays for its own start-up context, which a "
                                    "short stretch of reading never earns back."
                                  : "What the parent reads stays in its context, and every later "
                                    "request pays for it again.";
    finding->caveat = "This is a replay, not a trial: it takes the subagent to work equally well, "
                      "and the agent to obey.";
    finding->chart = study->cost_chart;
    member_set_real(finding->data, "cost_change", -saving);
    member_set_text(finding->data, "instruction", instruction_for_agent(arena, tuning));
    finding_add_evidence(arena, finding, latest->file, latest->line,
                         "the latest conversation that was replayed");
    return finding;
}

static struct finding *report_choices(const struct study *study)
{
    struct arena *arena = study->analysis->arena;
    const struct decisions *decisions = &study->decisions;
    const struct rate now = decisions_agreement(decisions, study->team.levels.warn);
    struct finding *finding = study_add_finding(study, "delegation-overridden", "");

    finding->severity = SEVERITY_WARNING;
    finding->p = decisions->p;
    finding->title = arena_printf(arena, "People delegate from %s, not from the gate's %s",
                                  phrase_count(arena, decisions->best_warn, "token"),
                                  phrase_number(arena, study->team.levels.warn));
    finding->summary = arena_printf(
        arena, "The gate's threshold agrees with %s choices, and the other with %s (%s).",
        phrase_of(arena, now.hits, now.total),
        phrase_number(arena, decisions_agreement(decisions, decisions->best_warn).hits),
        phrase_p_value(arena, decisions->p));
    finding->caveat =
        "This is what people prefer, not what is cheapest. Import transcripts to learn that.";
    member_set_real(finding->data, "p", decisions->p);
    for (size_t i = 0; i < decisions->items.count && finding->evidence.count < MOST_CITED; i++) {
        const struct decision *decision = &decisions->items.items[i];

        if (decision->overridden == 1)
            analysis_cite(study->analysis, finding, &decision->place,
                          arena_printf(arena, "overridden at %s",
                                       phrase_count(arena, decision->tokens, "token")));
    }
    return finding;
}

static struct finding *report_costs(const struct study *study, const struct proposal *proposal)
{
    struct arena *arena = study->analysis->arena;
    struct finding *finding = study_add_finding(study, "delegation-costs-off", "");
    struct strings keys = { 0 };

    for (size_t i = 0; i < proposal->tuned_costs.count; i++) {
        const size_t place = proposal->tuned_costs.items[i];

        strings_add(arena, &keys,
                    arena_printf(arena, "%s for %s (guessed at %s)",
                                 phrase_number(arena, proposal->rule.costs.items[place].tokens),
                                 study->team.costs.items[place].key,
                                 phrase_number(arena, study->team.costs.items[place].tokens)));
    }
    finding->p = proposal->costs_p;
    finding->title = "The gate's cost table is far from what operations cost";
    finding->summary = arena_printf(arena, "In tokens, nine cases in ten stay within %s.",
                                    phrase_list(arena, &keys, keys.count));
    return finding;
}

static void say_keys_that_stop(struct arena *arena, struct buf *text, const struct study *study,
                               const struct team_rule *rule)
{
    const int64_t level_now =
        smaller_known(study->team.levels.warn, team_rule_in_force(&study->team).costly);
    const int64_t level = smaller_known(rule->levels.warn, team_rule_in_force(rule).costly);
    struct strings stopping = { 0 };
    bool does_any_fire = false;

    for (size_t i = 0; i < rule->costs.count; i++) {
        if (rule->costs.items[i].tokens >= level)
            does_any_fire = true;
        else if (study->team.costs.items[i].tokens >= level_now)
            strings_add(arena, &stopping, rule->costs.items[i].key);
    }
    if (stopping.count > 0)
        buf_printf(text, " It would no longer delegate %s for the cost alone.",
                   phrase_list(arena, &stopping, stopping.count));
    if (!does_any_fire)
        buf_puts(text, " No cost in the table would reach a threshold, so a gate that looks at one "
                       "call at a time would never delegate by cost.");
}

static void say_keys_left(struct arena *arena, struct buf *text, const struct proposal *proposal)
{
    struct strings left = { 0 };

    for (size_t i = 0, tuned = 0; i < proposal->rule.costs.count; i++) {
        if (tuned < proposal->tuned_costs.count && proposal->tuned_costs.items[tuned] == i)
            tuned++;
        else
            strings_add(arena, &left, proposal->rule.costs.items[i].key);
    }
    if (left.count > 0 && proposal->tuned_costs.count > 0)
        buf_printf(text, " There are too few cases to tune %s.",
                   phrase_list(arena, &left, left.count));
}

static void say_delegations(struct arena *arena, struct buf *text, const struct study *study,
                            const struct team_rule *rule)
{
    const struct tuning *tuning = study->tuning;
    int64_t reaching = 0;

    if (tuning) {
        buf_printf(
            text, " In the last %s it would have delegated %s, against %s under today's rule.",
            phrase_count(arena, (int64_t)tuning->scoring, "conversation"),
            phrase_count(arena, tuning_try_rule(tuning, rule, CHEAP_MODEL)->scoring.delegations,
                         "time"),
            phrase_number(arena, tuning->for_model[CHEAP_MODEL].current->scoring.delegations));
        return;
    }
    for (size_t i = 0; i < study->decisions.items.count; i++)
        reaching += study->decisions.items.items[i].tokens >= rule->levels.warn;
    if (study->decisions.items.count > 0)
        buf_printf(text, " Of the recorded operations, %s would reach warn.",
                   phrase_of(arena, reaching, (int64_t)study->decisions.items.count));
}

static const char *describe_fix(struct arena *arena, const struct study *study,
                                const struct proposal *proposal)
{
    struct buf text = { 0 };

    buf_printf(&text,
               "Give your gate the settings that are written beside the report: warn at %s and "
               "critical at %s%s.",
               phrase_number(arena, proposal->rule.levels.warn),
               phrase_number(arena, proposal->rule.levels.critical),
               proposal->tuned_costs.count > 0 ? ", with measured costs" : "");
    if (proposal->reason == BY_REPLAY)
        buf_puts(&text,
                 " From warn, delegate to the cheap model, and from critical to any. The gate "
                 "must hold both against the running total of a stretch of reading, as "
                 "'debrief check delegation --spent' does, and let its context levels only warn.");
    say_delegations(arena, &text, study, &proposal->rule);
    if (study->team.has_gate)
        say_keys_that_stop(arena, &text, study, &proposal->rule);
    say_keys_left(arena, &text, proposal);
    return buf_finish(&text, arena);
}

static struct finding *report(const struct study *study, const struct proposal *proposal)
{
    if (proposal->reason == BY_REPLAY)
        return report_replay(study);
    return proposal->reason == BY_CHOICES ? report_choices(study) : report_costs(study, proposal);
}

void add_proposal(struct study *study)
{
    struct arena *arena = study->analysis->arena;
    const struct proposal proposal = proposal_make(study);
    const struct proposal unchanged = { .rule = study->team };

    /* Also without a change, so that the file beside the report never holds last week's advice. */
    if (proposal.reason == NO_REASON) {
        if (study->team.gate_file)
            study->new_gate_settings = proposal_file(study, &unchanged);
        return;
    }
    study->new_gate_settings = proposal_file(study, &proposal);
    struct finding *finding = report(study, &proposal);
    const char *instruction = member_text(finding->data, "instruction");

    finding->title = study_title(study, finding->title);
    finding->fix = describe_fix(arena, study, &proposal);
    if (instruction)
        finding->fix =
            arena_printf(arena, "%s %s CLAUDE.md: “%s”", finding->fix,
                         study->team.has_gate ? "Add to" : "Without a gate, add to", instruction);
    finding->snippet = proposal_snippet(arena, &proposal);
    member_set_integer(finding->data, "warn", proposal.rule.levels.warn);
    member_set_integer(finding->data, "critical", proposal.rule.levels.critical);
    finding_add_evidence(arena, finding, study->team.gate_file, study->team.gate_line,
                         "the gate's settings");
}
