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

struct proposal {
    struct team_rule rule;
    json_t *costs;           /* the part of its cost table that is measured */
    struct strings measured; /* the same in words */
    bool is_far_off;         /* the table, in any of those */
    double costs_p;          /* that chance did that */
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

/* A binomial test, in either direction, that the percentile lies beyond the factor. */
static double far_off_p(const struct sample *cases, int64_t guess)
{
    struct rate far_below = { 0 };
    struct rate far_above = { 0 };

    for (size_t i = 0; i < cases->count; i++) {
        rate_count(&far_below, guess / FAR_OFF_FACTOR >= cases->items[i]);
        rate_count(&far_above, cases->items[i] / FAR_OFF_FACTOR >= guess);
    }
    return fmin(rate_above_p(far_below, share_within_cost),
                rate_above_p(far_above, 1 - share_within_cost));
}

static void tune_costs(struct study *study, struct proposal *proposal)
{
    struct arena *arena = study->scratch;

    proposal->rule.costs = (struct named_costs){ 0 };
    for (size_t i = 0; i < study->team.costs.count; i++) {
        const struct named_cost guess = study->team.costs.items[i];
        struct named_cost *cost = ARRAY_PUSH(arena, &proposal->rule.costs);
        const bool has_calls = i < COST_KEY_COUNT && study->cases[i].count >= LEAST_CALLS_TO_TRUST;
        struct sample *cases =
            has_calls ? &study->cases[i] : map_get(&study->decisions.costs, guess.key);

        *cost = guess;
        if (!cases || cases->count < LEAST_CALLS_TO_TRUST)
            continue;
        const int64_t high = larger(sample_quantile(cases, share_within_cost), 1);

        cost->tokens = (high + COST_ROUNDING - 1) / COST_ROUNDING * COST_ROUNDING;
        member_set_integer(proposal->costs, cost->key, cost->tokens);
        strings_add(arena, &proposal->measured,
                    arena_printf(arena, "%s for %s (guessed at %s)",
                                 phrase_number(arena, cost->tokens), cost->key,
                                 phrase_number(arena, guess.tokens)));
        if (guess.tokens / FAR_OFF_FACTOR < cost->tokens &&
            cost->tokens / FAR_OFF_FACTOR < guess.tokens)
            continue;
        proposal->is_far_off = true;
        proposal->costs_p = fmin(proposal->costs_p, far_off_p(cases, guess.tokens));
    }
}

/* The settings to paste. */

/* Takes over the gate's settings, which may be NULL, and gives them with the proposal's values. */
static const char *settings_text(struct arena *arena, json_t *own, const struct proposal *proposal)
{
    const struct team_rule *rule = &proposal->rule;
    json_t *settings = own ? own : json_object();
    /* A key with a star is left out for NULL. */
    json_t *values =
        json_pack("{s:{s:I, s:I, s:o*, s:O*}}", "delegation", "warn", (json_int_t)rule->levels.warn,
                  "critical", (json_int_t)rule->levels.critical, "thresholds_only",
                  rule->thresholds_only ? json_true() : NULL, "costs",
                  json_object_size(proposal->costs) ? proposal->costs : NULL);

    json_object_update_recursive(settings, values);
    char *dumped = json_dumps(settings, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    const char *text = arena_strdup(arena, dumped);

    free(dumped);
    json_decref(values);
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
    const char *file = study->team.gate_file;
    const char *path =
        file ? path_join(arena, study->analysis->settings->top, path_expand_home(arena, file))
             : NULL;
    const char *text = settings_text(arena, read_settings(path), proposal);
    const char *name = "workflow-config.json";

    if (results->attachments.count > 0)
        name = arena_printf(arena, "workflow-config.%s.json", path_slug(arena, study->name));
    *ARRAY_PUSH(arena, &results->attachments) =
        (struct attachment){ name, arena_printf(arena, "%s\n", text), path };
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

/* An agent can count its calls, but not its tokens. NULL unless that is a gain too. */
static const char *instruction_for_agent(struct arena *arena, const struct study *study)
{
    const bool cheap_gains = study->for_model[CHEAP_MODEL].by_calls.verdict == VERDICT_CHANGE;
    const struct choice *choice =
        &study->for_model[cheap_gains ? CHEAP_MODEL : SAME_MODEL].by_calls;
    const char *model = text_or(study->experiment.cheap_model, "a cheap model");
    const int64_t answer = larger((int64_t)study->experiment.assumed.answer / 100, 1) * 100;

    if (choice->verdict != VERDICT_CHANGE || choice->trial == study->experiment.never)
        return NULL;
    return arena_printf(
        arena,
        "Once a run of read, search, diff or test calls is about to reach %" PRId64
        ", give the rest of that investigation to a subagent%s%s, with an answer of "
        "at most %s tokens, and read for yourself only the files that you will edit.",
        choice->trial->policy.calls, cheap_gains ? " on " : "", cheap_gains ? model : "",
        phrase_number(arena, answer));
}

static void explain_saving(const struct study *study, struct finding *finding,
                           enum child_model model)
{
    struct arena *arena = study->arena;
    const struct recommendation *advice = &study->for_model[model];
    const struct conversations *replayed = &study->conversations;
    const struct place *latest = &replayed->items[replayed->count - 1].thread->place;
    const double usd = finding->weight *
                       outcome_cost(&advice->current->whole, advice->child_price) *
                       study->experiment.usd_per_token;

    finding->summary =
        arena_printf(arena, "%s %s", study_describe_choice(study, model),
                     study_describe_choice(study, model == SAME_MODEL ? CHEAP_MODEL : SAME_MODEL));
    if (!isnan(usd)) {
        finding->saving_usd = usd;
        finding->cost =
            arena_printf(arena, "About %s over %zu conversations, at the rate of the last %zu.",
                         phrase_dollars(arena, usd), replayed->count, study->experiment.scoring);
    }
    finding->caveat = "This is a replay, not a trial: it takes the subagent to work equally well, "
                      "and the agent to obey.";
    finding->chart = study->cost_chart;
    finding_add_evidence(arena, finding, latest->file, latest->line,
                         "the latest conversation that was replayed");
}

static struct finding *advise_by_replay(const struct study *study, struct team_rule *rule)
{
    static const char *const more[CHILD_MODEL_COUNT] = {
        "long stretches of reading", "long stretches of reading to a cheap model"
    };
    struct arena *arena = study->arena;
    const enum child_model model = model_with_most_to_gain(study);
    const struct choice *choice = &study->for_model[model].by_tokens;
    const double saving = -choice->change.estimate;
    const bool is_too_eager =
        study->for_model[model].current->scoring.delegations > choice->trial->scoring.delegations;
    struct finding *finding = study_add_finding(
        study, "delegation-rule-change", "",
        arena_printf(arena, "Delegating %s would save about %s",
                     is_too_eager ? "less eagerly" : more[model], phrase_percent(arena, saving)));

    adopt_threshold(study, SAME_MODEL, &rule->levels.critical, default_delegation_rule.critical);
    adopt_threshold(study, CHEAP_MODEL, &rule->levels.warn, default_delegation_rule.warn);
    rule->levels.warn = smaller_known(rule->levels.warn, rule->levels.critical);
    rule->has_thresholds = rule->thresholds_only = true;
    if (study->team.has_thresholds && saving >= saving_for_warning)
        finding->severity = SEVERITY_WARNING;
    finding->weight = saving;
    /* Either model might have shown the saving by chance. */
    finding->p = fmin(CHILD_MODEL_COUNT * change_saving_p(choice->change), 1);
    finding->cause = is_too_eager ? "Each subagent pays for its own start-up context, which a "
                                    "short stretch of reading never earns back."
                                  : "What the parent reads stays in its context, and every later "
                                    "request pays for it again.";
    member_set_real(finding->data, "cost_change", -saving);
    member_set_text(finding->data, "instruction", instruction_for_agent(arena, study));
    explain_saving(study, finding, model);
    return finding;
}

static struct finding *advise_by_choices(const struct study *study, struct delegation_rule *levels)
{
    struct arena *arena = study->arena;
    const struct decisions *decisions = &study->decisions;
    const struct rate now = decisions_agreement(decisions, study->team.levels.warn);
    struct finding *finding =
        study_add_finding(study, "delegation-overridden", "",
                          arena_printf(arena, "People delegate from %s, not from the gate's %s",
                                       phrase_count(arena, decisions->best_warn, "token"),
                                       phrase_number(arena, study->team.levels.warn)));

    levels->warn = decisions->best_warn;
    levels->critical = larger(known_or(decisions->best_critical, levels->critical), levels->warn);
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

static struct finding *advise_by_costs(const struct study *study, const struct proposal *proposal)
{
    struct finding *finding =
        study_add_finding(study, "delegation-costs-off", "",
                          "The gate's cost table is far from what operations cost");

    finding->p = fmin(proposal->costs_p * (double)proposal->measured.count, 1);
    finding->summary =
        arena_printf(study->arena, "In tokens, nine cases in ten stay within %s.",
                     phrase_list(study->arena, &proposal->measured, proposal->measured.count));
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

static const char *describe_fix(const struct study *study, const struct proposal *proposal,
                                bool is_by_replay)
{
    struct arena *arena = study->arena;
    const struct team_rule *rule = &proposal->rule;
    const char *instruction = is_by_replay ? instruction_for_agent(arena, study) : NULL;
    struct buf text = { 0 };

    if (instruction)
        buf_printf(&text, "Add to CLAUDE.md: “%s” ", instruction);
    buf_printf(&text,
               "%s the settings beside the report: warn (to a cheap model) at %s and critical (to "
               "any) at %s%s.",
               study->team.has_gate ? "Give your gate" : "To have a script decide, give it",
               phrase_number(arena, rule->levels.warn), phrase_number(arena, rule->levels.critical),
               proposal->measured.count > 0 ? ", with measured costs" : "");
    if (is_by_replay && study->team.has_gate)
        buf_puts(&text, " It must count a whole stretch of reading, as 'debrief check delegation "
                        "--spent' does, and let its context levels only warn.");
    if (study->conversations.count > 0) {
        const struct trial *proposed = study_try_rule(study, rule, CHEAP_MODEL);

        buf_printf(&text, " In the last %s it would have delegated %s, against %" PRId64 " today.",
                   phrase_count(arena, (int64_t)study->experiment.scoring, "conversation"),
                   phrase_count(arena, proposed->scoring.delegations, "time"),
                   study->for_model[CHEAP_MODEL].current->scoring.delegations);
    }
    if (study->team.has_gate)
        say_keys_that_stop(arena, &text, study, rule);
    return buf_finish(&text, arena);
}

void add_advice(struct study *study)
{
    struct proposal proposal = { study->team, json_object(), .costs_p = 1 };
    const bool is_by_replay = is_changed(study, SAME_MODEL) || is_changed(study, CHEAP_MODEL);
    struct finding *finding = NULL;

    tune_costs(study, &proposal);
    /* What delegating costs outranks what people are used to. */
    if (is_by_replay)
        finding = advise_by_replay(study, &proposal.rule);
    else if (!study_has_verdict(study) && study->decisions.p < FINDING_ALPHA)
        finding = advise_by_choices(study, &proposal.rule.levels);
    else if (study->team.has_gate && proposal.is_far_off)
        finding = advise_by_costs(study, &proposal);
    /* The file beside the report must never hold last week's advice. */
    if (finding || study->team.gate_file)
        attach_settings(study, finding ? &proposal : &(struct proposal){ study->team });
    if (finding) {
        finding->fix = describe_fix(study, &proposal, is_by_replay);
        finding->snippet = settings_text(study->arena, NULL, &proposal);
        member_set_integer(finding->data, "warn", proposal.rule.levels.warn);
        member_set_integer(finding->data, "critical", proposal.rule.levels.critical);
        finding_add_evidence(study->arena, finding, study->team.gate_file, study->team.gate_line,
                             "the gate's settings");
    }
    json_decref(proposal.costs);
}
