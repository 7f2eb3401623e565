/* The rule that history speaks for: why, what to paste, and what the gate would do differently. */
#include "analyze/delegation/delegation.h"
#include "base/document.h"
#include "base/input.h"
#include "base/member.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    COST_ROUNDING = 100,
    FAR_OFF_FACTOR = 3
};

/* A key stands for large cases, so it gets their 90th percentile. */
static const double share_within_cost = 0.9;

/* A rule that can be bettered by this much is a fault; less is a hint. */
static const double saving_for_warning = 0.10;

/* From the strongest reason to the weakest. */
enum proposal_reason {
    BY_REPLAY,
    BY_CHOICES, /* people keep to another threshold */
    BY_COSTS,   /* the table is far off */
    NO_REASON
};

struct proposal {
    enum proposal_reason reason;
    struct team_rule rule;
    struct named_costs tuned; /* the part of its cost table that is measured */
    struct strings untuned;
    double costs_p; /* that chance put any of the measured ones far off */
};

static bool is_changed(const struct study *study, enum child_model model)
{
    return study->for_model[model].by_tokens.verdict == VERDICT_CHANGE;
}

/* A gate has no value for never, so it gets its default, which seldom fires. */
static void adopt_threshold(const struct study *study, enum child_model model, int64_t *threshold,
                            int64_t usual)
{
    if (is_changed(study, model))
        *threshold = known_or(study->for_model[model].by_tokens.trial->policy.tokens,
                              larger(*threshold, usual));
}

static enum proposal_reason tune_thresholds(const struct study *study, struct team_rule *rule)
{
    const struct decisions *decisions = &study->decisions;
    struct delegation_rule *levels = &rule->levels;

    if (is_changed(study, SAME_MODEL) || is_changed(study, CHEAP_MODEL)) {
        adopt_threshold(study, SAME_MODEL, &levels->critical, default_delegation_rule.critical);
        adopt_threshold(study, CHEAP_MODEL, &levels->warn, default_delegation_rule.warn);
        levels->warn = smaller_known(levels->warn, levels->critical);
        rule->has_thresholds = rule->thresholds_only = true;
        return BY_REPLAY;
    }
    /* What delegating costs outranks what people are used to. */
    if (!study_has_verdict(study) && decisions->p < FINDING_ALPHA) {
        levels->warn = decisions->best_warn;
        levels->critical =
            larger(known_or(decisions->best_critical, levels->critical), levels->warn);
        return BY_CHOICES;
    }
    return NO_REASON;
}

/* NULL with too few. */
static struct sample *cases_of(struct study *study, size_t place)
{
    struct sample *cases = place < COST_KEY_COUNT ? &study->cases[place] : NULL;

    if (!cases || cases->count < LEAST_CALLS_TO_TRUST)
        cases = decisions_costs(&study->decisions, study->team.costs.items[place].key);
    return cases && cases->count >= LEAST_CALLS_TO_TRUST ? cases : NULL;
}

/* A binomial test, in either direction, that the percentile lies beyond the factor. */
static double far_off_p(const struct sample *cases, int64_t guess)
{
    struct rate far_below = { 0, (int64_t)cases->count };
    struct rate far_above = far_below;

    for (size_t i = 0; i < cases->count; i++) {
        far_below.hits += guess / FAR_OFF_FACTOR >= cases->items[i];
        far_above.hits += cases->items[i] / FAR_OFF_FACTOR >= guess;
    }
    return fmin(rate_above_p(far_below, share_within_cost),
                rate_above_p(far_above, 1 - share_within_cost));
}

static void tune_costs(struct study *study, struct proposal *proposal)
{
    proposal->rule.costs = (struct named_costs){ 0 };
    for (size_t i = 0; i < study->team.costs.count; i++) {
        const struct named_cost guess = study->team.costs.items[i];
        struct named_cost *cost = ARRAY_PUSH(study->arena, &proposal->rule.costs);
        struct sample *cases = cases_of(study, i);

        *cost = guess;
        if (!cases) {
            strings_add(study->arena, &proposal->untuned, guess.key);
            continue;
        }
        const int64_t high = larger(sample_quantile(cases, share_within_cost), 1);

        cost->tokens = (high + COST_ROUNDING - 1) / COST_ROUNDING * COST_ROUNDING;
        *ARRAY_PUSH(study->arena, &proposal->tuned) = *cost;
        if (guess.tokens / FAR_OFF_FACTOR < cost->tokens &&
            cost->tokens / FAR_OFF_FACTOR < guess.tokens)
            continue;
        proposal->costs_p = fmin(proposal->costs_p, far_off_p(cases, guess.tokens));
        if (study->team.has_gate && proposal->reason == NO_REASON)
            proposal->reason = BY_COSTS;
    }
    proposal->costs_p = fmin(proposal->costs_p * (double)proposal->tuned.count, 1);
}

/* The settings to paste. */

static json_t *object_at(json_t *parent, const char *key)
{
    json_t *object = json_object_get(parent, key);

    return json_is_object(object) ? object : member_add_object(parent, key);
}

/* Takes over the gate's settings, which may be NULL, and gives them with the proposal's values. */
static const char *settings_text(struct arena *arena, json_t *own, const struct proposal *proposal)
{
    json_t *settings = own ? own : json_object();
    json_t *delegation = object_at(settings, "delegation");

    member_set_integer(delegation, "warn", proposal->rule.levels.warn);
    member_set_integer(delegation, "critical", proposal->rule.levels.critical);
    if (proposal->rule.thresholds_only)
        member_set_flag(delegation, "thresholds_only", true);
    for (size_t i = 0; i < proposal->tuned.count; i++)
        member_set_integer(object_at(delegation, "costs"), proposal->tuned.items[i].key,
                           proposal->tuned.items[i].tokens);
    char *dumped = json_dumps(settings, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    const char *text = arena_strdup(arena, dumped);

    free(dumped);
    json_decref(settings);
    return text;
}

/* NULL unless the file is there and holds the gate's settings: an event may name any source. */
static json_t *read_settings(const char *path)
{
    struct error ignored = { 0 };
    struct document document = { 0 };
    struct input *input = NULL;
    const char *text = NULL;
    size_t length = 0;
    const bool is_read = path && input_open_regular(&input, path, &ignored) == 0 &&
                         input_rest(input, &text, &length, &ignored) == 0 &&
                         document_from_json(&document, text, length, &ignored) == 0;
    const bool is_gates = is_read && (member(document.root, "delegation.warn") ||
                                      member(document.root, "delegation.critical"));
    json_t *settings = is_gates ? json_incref(document.root) : NULL;

    document_free(&document);
    input_close(input);
    return settings;
}

/* The first project's file has the plain name. */
static void attach_settings(const struct study *study, const struct proposal *proposal)
{
    struct arena *arena = study->arena;
    struct results *results = study->analysis->results;
    const char *text = settings_text(arena, read_settings(study->team.gate_path), proposal);
    const char *name = "workflow-config.json";

    if (results->attachments.count > 0)
        name = arena_printf(arena, "workflow-config.%s.json", path_slug(arena, study->name));
    *ARRAY_PUSH(arena, &results->attachments) =
        (struct attachment){ name, arena_printf(arena, "%s\n", text), study->team.gate_path };
}

/* The finding. */

static enum child_model model_with_most_to_gain(const struct study *study)
{
    const double same = study->for_model[SAME_MODEL].by_tokens.change.estimate;
    const double cheap = study->for_model[CHEAP_MODEL].by_tokens.change.estimate;

    if (is_changed(study, SAME_MODEL) && (!is_changed(study, CHEAP_MODEL) || same <= cheap))
        return SAME_MODEL;
    return CHEAP_MODEL;
}

static const char *describe_choice(const struct study *study, enum child_model model)
{
    struct arena *arena = study->arena;
    const struct choice *choice = &study->for_model[model].by_tokens;
    const char *where = child_model_phrase(study, model);
    const char *action = "not delegating";

    if (choice->verdict != VERDICT_CHANGE)
        return arena_printf(arena, "On %s, keep your setting.", where);
    if (choice->trial != study->experiment->never)
        action =
            arena_printf(arena, "delegating %s of reading", policy_phrase(arena, choice->trial));
    return arena_printf(
        arena, "On %s, %s changes the cost by %s, and compactions from %" PRId64 " to %" PRId64 ".",
        where, action, change_with_interval(arena, choice->change),
        study->for_model[model].current->scoring.compactions, choice->trial->scoring.compactions);
}

/* An agent can count its calls, but not its tokens. NULL unless that is a gain too. */
static const char *instruction_for_agent(struct arena *arena, const struct study *study)
{
    const bool cheap_gains = study->for_model[CHEAP_MODEL].by_calls.verdict == VERDICT_CHANGE;
    const struct choice *choice =
        &study->for_model[cheap_gains ? CHEAP_MODEL : SAME_MODEL].by_calls;

    if (choice->verdict != VERDICT_CHANGE || choice->trial == study->experiment->never)
        return NULL;
    const char *cheap_model = text_or(study->experiment->cheap_model, "a cheap model");
    const char *subagent =
        cheap_gains ? arena_printf(arena, "a subagent on %s", cheap_model) : "a subagent";
    const int64_t answer = larger((int64_t)study->experiment->assumed.answer / 100, 1) * 100;

    return arena_printf(arena,
                        "Once a run of read, search, diff or test calls is about to reach %" PRId64
                        ", give the rest of that investigation to %s, with an answer of at most %s "
                        "tokens, and read for yourself only the files that you will edit.",
                        choice->trial->policy.calls, subagent, phrase_number(arena, answer));
}

static struct finding *report_replay(struct arena *arena, const struct study *study)
{
    static const char *const more[CHILD_MODEL_COUNT] = {
        "long stretches of reading", "long stretches of reading to a cheap model"
    };
    const struct experiment *experiment = study->experiment;
    const enum child_model model = model_with_most_to_gain(study);
    const struct recommendation *advice = &study->for_model[model];
    const struct outcome *now = &advice->current->scoring;
    const double saving = -advice->by_tokens.change.estimate;
    const double cost = outcome_cost(&advice->current->choosing, advice->child_price) +
                        outcome_cost(now, advice->child_price);
    const double usd = saving * cost * experiment->usd_per_token;
    const bool is_too_eager = now->delegations > advice->by_tokens.trial->scoring.delegations;
    const struct conversations *replayed = experiment->conversations;
    const struct place *latest = &replayed->items[replayed->count - 1]->thread->place;
    struct finding *finding = study_add_finding(
        study, "delegation-rule-change", "",
        arena_printf(arena, "Delegating %s would save about %s",
                     is_too_eager ? "less eagerly" : more[model], phrase_percent(arena, saving)));

    if (study->team.has_thresholds && saving >= saving_for_warning)
        finding->severity = SEVERITY_WARNING;
    finding->weight = saving;
    /* Either model might have shown the saving by chance. */
    finding->p = fmin(CHILD_MODEL_COUNT * change_saving_p(advice->by_tokens.change), 1);
    finding->summary =
        arena_printf(arena, "%s %s", describe_choice(study, model),
                     describe_choice(study, model == SAME_MODEL ? CHEAP_MODEL : SAME_MODEL));
    if (!isnan(usd)) {
        finding->saving_usd = usd;
        finding->cost = arena_printf(
            arena, "About %s over %s, at the rate of the last %zu.", phrase_dollars(arena, usd),
            phrase_count(arena, (int64_t)replayed->count, "conversation"), experiment->scoring);
    }
    finding->cause = is_too_eager ? "Each subagent pays for its own start-up context, which a "
                                    "short stretch of reading never earns back."
                                  : "What the parent reads stays in its context, and every later "
                                    "request pays for it again.";
    finding->caveat = "This is a replay, not a trial: it takes the subagent to work equally well, "
                      "and the agent to obey.";
    finding->chart = study->cost_chart;
    member_set_real(finding->data, "cost_change", -saving);
    member_set_text(finding->data, "instruction", instruction_for_agent(arena, study));
    finding_add_evidence(arena, finding, latest->file, latest->line,
                         "the latest conversation that was replayed");
    return finding;
}

static struct finding *report_choices(struct arena *arena, const struct study *study)
{
    const struct decisions *decisions = &study->decisions;
    const struct rate now = decisions_agreement(decisions, study->team.levels.warn);
    struct finding *finding =
        study_add_finding(study, "delegation-overridden", "",
                          arena_printf(arena, "People delegate from %s, not from the gate's %s",
                                       phrase_count(arena, decisions->best_warn, "token"),
                                       phrase_number(arena, study->team.levels.warn)));

    finding->p = decisions->p;
    finding->summary = arena_printf(
        arena, "The gate's threshold agrees with %s choices, and the other with %s (%s).",
        phrase_of(arena, now.hits, now.total),
        phrase_number(arena, decisions_agreement(decisions, decisions->best_warn).hits),
        phrase_p_value(arena, decisions->p));
    finding->caveat =
        "This is what people prefer, not what is cheapest. Import transcripts to learn that.";
    member_set_real(finding->data, "p", decisions->p);
    for (size_t i = 0; i < decisions->all.count && finding->evidence.count < MOST_CITED; i++) {
        const struct decision *decision = &decisions->all.items[i];

        if (decision->overridden == 1)
            analysis_cite(study->analysis, finding, &decision->place,
                          arena_printf(arena, "overridden at %s",
                                       phrase_count(arena, decision->tokens, "token")));
    }
    return finding;
}

static struct finding *report_costs(const struct study *study, const struct proposal *proposal)
{
    struct arena *arena = study->arena;
    struct finding *finding =
        study_add_finding(study, "delegation-costs-off", "",
                          "The gate's cost table is far from what operations cost");
    struct strings keys = { 0 };

    for (size_t i = 0; i < proposal->tuned.count; i++) {
        const struct named_cost *cost = &proposal->tuned.items[i];

        strings_add(arena, &keys,
                    arena_printf(arena, "%s for %s (guessed at %s)",
                                 phrase_number(arena, cost->tokens), cost->key,
                                 phrase_number(arena, team_rule_cost(&study->team, cost->key))));
    }
    finding->p = proposal->costs_p;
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

static void say_delegations(struct arena *arena, struct buf *text, const struct study *study,
                            const struct team_rule *rule)
{
    int64_t reaching = 0;

    if (study->experiment) {
        const struct trial *proposed = study_try_rule(study, rule, CHEAP_MODEL);

        buf_printf(
            text, " In the last %s it would have delegated %s, against %s under today's rule.",
            phrase_count(arena, (int64_t)study->experiment->scoring, "conversation"),
            phrase_count(arena, proposed->scoring.delegations, "time"),
            phrase_number(arena, study->for_model[CHEAP_MODEL].current->scoring.delegations));
        return;
    }
    for (size_t i = 0; i < study->decisions.all.count; i++)
        reaching += study->decisions.all.items[i].tokens >= rule->levels.warn;
    if (study->decisions.all.count > 0)
        buf_printf(text, " Of the recorded operations, %s would reach warn.",
                   phrase_of(arena, reaching, (int64_t)study->decisions.all.count));
}

static const char *describe_fix(const struct study *study, const struct proposal *proposal)
{
    struct arena *arena = study->arena;
    const char *instruction =
        proposal->reason == BY_REPLAY ? instruction_for_agent(arena, study) : NULL;
    struct buf text = { 0 };

    if (instruction)
        buf_printf(&text, "Add to CLAUDE.md: “%s” ", instruction);
    buf_printf(&text,
               "%s the settings that are written beside the report: warn at %s and "
               "critical at %s%s.",
               study->team.has_gate ? "Give your gate"
                                    : "If a script (a gate) decides when to delegate, give it",
               phrase_number(arena, proposal->rule.levels.warn),
               phrase_number(arena, proposal->rule.levels.critical),
               proposal->tuned.count > 0 ? ", with measured costs" : "");
    if (proposal->reason == BY_REPLAY)
        buf_puts(&text,
                 " From warn, delegate to the cheap model, and from critical to any. The gate "
                 "must hold both against the running total of a stretch of reading, as "
                 "'debrief check delegation --spent' does, and let its context levels only warn.");
    say_delegations(arena, &text, study, &proposal->rule);
    if (study->team.has_gate)
        say_keys_that_stop(arena, &text, study, &proposal->rule);
    if (proposal->untuned.count > 0 && proposal->tuned.count > 0)
        buf_printf(&text, " There are too few cases to tune %s.",
                   phrase_list(arena, &proposal->untuned, proposal->untuned.count));
    return buf_finish(&text, arena);
}

void add_advice(struct study *study)
{
    struct arena *arena = study->arena;
    struct proposal proposal = { .rule = study->team, .costs_p = 1 };
    struct finding *finding = NULL;

    proposal.reason = tune_thresholds(study, &proposal.rule);
    tune_costs(study, &proposal);
    switch (proposal.reason) {
    case BY_REPLAY:
        finding = report_replay(arena, study);
        break;
    case BY_CHOICES:
        finding = report_choices(arena, study);
        break;
    case BY_COSTS:
        finding = report_costs(study, &proposal);
        break;
    case NO_REASON:
        /* The file beside the report must never hold last week's advice. */
        if (study->team.gate_file)
            attach_settings(study, &(struct proposal){ .rule = study->team });
        return;
    }
    attach_settings(study, &proposal);
    finding->fix = describe_fix(study, &proposal);
    finding->snippet = settings_text(arena, NULL, &proposal);
    member_set_integer(finding->data, "warn", proposal.rule.levels.warn);
    member_set_integer(finding->data, "critical", proposal.rule.levels.critical);
    finding_add_evidence(arena, finding, study->team.gate_file, study->team.gate_line,
                         "the gate's settings");
}
