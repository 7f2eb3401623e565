/* The thresholds that the replay tries and picks, and how the report shows that. */
#include "analyze/delegation/delegation.h"
#include "base/member.h"
#include "base/phrase.h"

#define ASSUMED(member) offsetof(struct assumptions, member)

/* From the highest down, so that a tie goes to the policy that delegates least. */
static const int64_t token_candidates[TOKEN_CANDIDATES] = { 50000, 30000, 20000, 15000, 10000,
                                                            8000,  6000,  4000,  2000 };
static const int64_t call_candidates[CALL_CANDIDATES] = { 16, 12, 8, 6, 4, 3, 2 };

/* One assumption changed, to show how far the result rests on it. */
static const struct variation {
    const char *name;
    size_t member; /* the offset of a double in the assumptions */
    double factor;
} variations[] = {
    { "As assumed", ASSUMED(answer), 1 },
    { "Answers are half as long", ASSUMED(answer), 0.5 },
    { "Answers are twice as long", ASSUMED(answer), 2 },
    { "Answers are four times as long", ASSUMED(answer), 4 },
    { "Half of the edited files are read again", ASSUMED(edited_reread), 0.5 },
    { "No other files are read again", ASSUMED(other_reread), 0 },
    { "Half of the other files are read again", ASSUMED(other_reread), 5 },
    { "A subagent starts with half the context", ASSUMED(start_up), 0.5 },
    { "A subagent starts with twice the context", ASSUMED(start_up), 2 },
    { "A subagent reads half as much again", ASSUMED(child_growth), 1.5 },
    { "Cache reads cost half", ASSUMED(weights.cache_read), 0.5 },
    { "Cache writes cost 60% more, as for an hour", ASSUMED(weights.cache_write), 1.6 },
};

static const struct model_words {
    const char *key;
    const char *name;
    const char *cost_column;
    const char *best;
    const char *new_threshold;
    enum tone tone;
} words[CHILD_MODEL_COUNT] = {
    { "same_model", "Same model", "Cost, same model", "Best for the same model", "new critical",
      TONE_SECONDARY },
    { "cheap_model", "Cheap model", "Cost, cheap model", "Best for the cheap model", "new warn",
      TONE_PRIMARY },
};

const struct trial *study_try_rule(const struct study *study, const struct team_rule *team,
                                   enum child_model model)
{
    struct policy policy = { team->levels.critical, UNKNOWN, NULL, team->costs.items };

    if (!team->has_thresholds)
        return study->experiment->never;
    if (model == CHEAP_MODEL)
        policy.tokens = smaller_known(team->levels.warn, team->levels.critical);
    if (team->has_gate && !team->thresholds_only)
        policy.gate = &team->levels;
    return experiment_try(study->experiment, policy);
}

void study_tune(struct study *study)
{
    const struct experiment *experiment = experiment_new(
        study->history, study->project, study->analysis->settings->delegation.cheap_model);

    study->experiment = experiment;
    for (size_t i = 0; i < TOKEN_CANDIDATES; i++)
        study->by_tokens[i] =
            experiment_try(experiment, (struct policy){ token_candidates[i], UNKNOWN });
    for (size_t i = 0; i < CALL_CANDIDATES; i++)
        study->by_calls[i] =
            experiment_try(experiment, (struct policy){ UNKNOWN, call_candidates[i] });
    for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
        const double price = model == CHEAP_MODEL ? experiment->cheap_price : 1;
        const struct trial *current = study_try_rule(study, &study->team, model);

        study->for_model[model] = (struct recommendation){
            .child_price = price,
            .current = current,
            .by_tokens = experiment_choose(experiment, study->by_tokens, current, price),
            .by_calls = experiment_choose(experiment, study->by_calls, current, price),
        };
    }
}

static double cost_of(const struct study *study, const struct trial *trial, enum child_model model)
{
    return outcome_cost(&trial->scoring, study->for_model[model].child_price);
}

static double against_never(const struct study *study, const struct trial *trial,
                            enum child_model model)
{
    return cost_of(study, trial, model) / study->experiment->never->scoring.parent_cost - 1;
}

static const char *signed_points(struct arena *arena, double change)
{
    const double points = round(change * 1000) / 10;

    if (points == 0)
        return "0.0";
    return arena_printf(arena, "%s%.1f", points < 0 ? "−" : "+", fabs(points));
}

const char *change_phrase(struct arena *arena, double change)
{
    return arena_printf(arena, "%s%%", signed_points(arena, change));
}

const char *change_with_interval(struct arena *arena, struct change_in_cost change)
{
    return arena_printf(arena, "%s (%s to %s)", change_phrase(arena, change.estimate),
                        signed_points(arena, change.interval.low),
                        signed_points(arena, change.interval.high));
}

const char *policy_phrase(struct arena *arena, const struct trial *trial)
{
    if (is_known(trial->policy.tokens))
        return arena_printf(arena, "at %s", phrase_count(arena, trial->policy.tokens, "token"));
    if (is_known(trial->policy.calls))
        return arena_printf(arena, "at %s", phrase_count(arena, trial->policy.calls, "call"));
    return "never";
}

const char *child_model_phrase(const struct study *study, enum child_model model)
{
    const char *cheap_model = study->experiment->cheap_model;
    const char *share = phrase_percent(study->arena, study->experiment->cheap_price);

    if (model == SAME_MODEL)
        return "the same model";
    if (!cheap_model)
        return arena_printf(study->arena, "a model at an assumed %s of the price", share);
    return arena_printf(study->arena, "%s, at %s of the price", cheap_model, share);
}

/* The metrics. */

static void add_trial(json_t *entry, const struct study *study, const struct trial *trial,
                      enum child_model model)
{
    member_set_integer(entry, "tokens", trial->policy.tokens);
    member_set_integer(entry, "calls", trial->policy.calls);
    member_set_integer(entry, "delegations", trial->scoring.delegations);
    member_set_integer(entry, "compactions", trial->scoring.compactions);
    member_set_real(entry, "mean_peak", trial->scoring.peak / (double)study->experiment->scoring);
    member_set_real(entry, "cost_against_never", against_never(study, trial, model));
}

static void add_recommendation(const struct study *study, enum child_model model)
{
    const struct recommendation *advice = &study->for_model[model];
    const bool is_tuned = study->experiment != NULL;
    json_t *entry = member_add_object(study->metrics, words[model].key);

    member_set_text(entry, "verdict", verdict_word(advice->by_tokens.verdict));
    member_set_integer(entry, "tokens",
                       is_tuned ? advice->by_tokens.trial->policy.tokens : UNKNOWN);
    member_set_integer(entry, "calls", is_tuned ? advice->by_calls.trial->policy.calls : UNKNOWN);
    member_set_real(entry, "cost_change", is_tuned ? advice->by_tokens.change.estimate : NAN);
    if (!is_tuned)
        return;
    json_t *candidates = member_add_array(entry, "candidates");

    member_set_real(entry, "cost_change_low", advice->by_tokens.change.interval.low);
    member_set_real(entry, "cost_change_high", advice->by_tokens.change.interval.high);
    member_set_text(entry, "calls_verdict", verdict_word(advice->by_calls.verdict));
    member_set_real(entry, "calls_cost_change", advice->by_calls.change.estimate);
    member_set_real(entry, "relative_price", advice->child_price);
    add_trial(member_add_object(entry, "current"), study, advice->current, model);
    for (size_t i = 0; i < TOKEN_CANDIDATES; i++)
        add_trial(array_add_object(candidates), study, study->by_tokens[i], model);
    for (size_t i = 0; i < CALL_CANDIDATES; i++)
        add_trial(array_add_object(candidates), study, study->by_calls[i], model);
}

static void add_basis(json_t *entry, const struct experiment *experiment)
{
    member_set_integer(entry, "choosing", (int64_t)experiment->choosing);
    member_set_integer(entry, "scoring", (int64_t)experiment->scoring);
    member_set_real(entry, "answer_tokens", experiment->assumed.answer);
    member_set_real(entry, "prompt_tokens", experiment->assumed.prompt);
    member_set_real(entry, "start_up_tokens", experiment->assumed.start_up);
    member_set_real(entry, "never_cost", experiment->never->scoring.parent_cost);
    member_set_integer(entry, "recorded_compactions", experiment->fidelity.recorded_compactions);
    member_set_integer(entry, "replayed_compactions", experiment->fidelity.replayed_compactions);
    member_set_integer(entry, "exact_peaks", experiment->fidelity.exact_peaks);
    member_set_real(entry, "cost_error", experiment->fidelity.cost_error);
}

/* The charts. The candidates stand evenly from the lowest up, and never is last. */

static const struct trial *trial_at(const struct study *study, size_t place)
{
    return place < TOKEN_CANDIDATES ? study->by_tokens[TOKEN_CANDIDATES - 1 - place]
                                    : study->experiment->never;
}

/* A threshold that is no candidate stands halfway between its neighbours. */
static double place_of(int64_t tokens)
{
    double place = 0;

    if (!is_known(tokens))
        return TOKEN_CANDIDATES;
    for (size_t i = 0; i < TOKEN_CANDIDATES; i++)
        place += (tokens > token_candidates[i]) + (tokens >= token_candidates[i]);
    return (place - 1) / 2;
}

static void mark(struct arena *arena, struct chart *chart, const struct trial *trial,
                 const char *text, enum tone tone)
{
    const double place = place_of(trial->policy.tokens);

    for (size_t i = 0; i < chart->highlights.count; i++) {
        if (chart->highlights.items[i].from == place)
            return;
    }
    *ARRAY_PUSH(arena, &chart->highlights) = (struct chart_highlight){ place, place, text, tone };
}

static struct chart *add_chart(struct arena *arena, const struct study *study, const char *title)
{
    struct chart *chart =
        section_add_chart(arena, study->section, CHART_PLOT, study_title(study, title));

    chart->x_title = "Tokens of reading from which to delegate";
    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++) {
        const int64_t tokens = trial_at(study, place)->policy.tokens;
        const char *text = is_known(tokens) ? phrase_magnitude(arena, tokens) : "never";

        *ARRAY_PUSH(arena, &chart->labels) = (struct chart_label){ (double)place, text };
    }
    mark(arena, chart, study->for_model[CHEAP_MODEL].current, "now", TONE_MUTED);
    for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
        const struct choice *choice = &study->for_model[model].by_tokens;

        if (choice->verdict == VERDICT_CHANGE)
            mark(arena, chart, choice->trial, words[model].new_threshold, TONE_GOOD);
    }
    return chart;
}

static void add_cost_series(const struct study *study, struct chart *chart, enum child_model model,
                            double lowest)
{
    struct arena *arena = study->arena;
    const struct trial *current = study->for_model[model].current;
    const char *name = words[model].name;
    struct chart_series *line = chart_add_series(arena, chart, name, MARK_LINE, words[model].tone);

    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++) {
        const struct trial *trial = trial_at(study, place);
        const double excess = cost_of(study, trial, model) / lowest - 1;

        chart_add_point(arena, line, (double)place, excess)->tooltip =
            arena_printf(arena, "%s, %s: %s against never", name, policy_phrase(arena, trial),
                         change_phrase(arena, against_never(study, trial, model)));
    }
    if (!current->policy.gate)
        return;
    /* A gate's table and context levels put it on no point of the line. */
    const double level = fmax(cost_of(study, current, model) / lowest - 1, 0);
    struct chart_series *gate =
        chart_add_series(arena, chart, arena_printf(arena, "%s, your gate", name),
                         MARK_DASHED_STEPS, words[model].tone);

    chart_add_point(arena, gate, 0, level);
    chart_add_point(arena, gate, TOKEN_CANDIDATES, level);
}

static const struct chart *add_cost_chart(struct arena *arena, const struct study *study)
{
    struct chart *chart = add_chart(arena, study, "Estimated cost above the cheapest policy");
    double lowest = cost_of(study, study->for_model[CHEAP_MODEL].current, CHEAP_MODEL);

    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++)
        lowest = fmin(lowest, cost_of(study, trial_at(study, place), CHEAP_MODEL));
    chart->unit = UNIT_SHARE;
    chart->description =
        arena_printf(arena, "It is best to delegate %s on the same model, and %s on the cheap one.",
                     policy_phrase(arena, study->for_model[SAME_MODEL].by_tokens.trial),
                     policy_phrase(arena, study->for_model[CHEAP_MODEL].by_tokens.trial));
    add_cost_series(study, chart, SAME_MODEL, lowest);
    add_cost_series(study, chart, CHEAP_MODEL, lowest);
    return chart;
}

static void add_compaction_chart(struct arena *arena, const struct study *study)
{
    struct chart *chart = add_chart(arena, study, "Estimated automatic compactions");
    struct chart_series *columns = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_PRIMARY);

    chart->description =
        arena_printf(arena, "There are %s without a rule, and %s at the lowest threshold.",
                     phrase_number(arena, study->experiment->never->scoring.compactions),
                     phrase_number(arena, trial_at(study, 0)->scoring.compactions));
    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++)
        chart_add_point(arena, columns, (double)place,
                        (double)trial_at(study, place)->scoring.compactions);
}

/* The tables and the text. */

static void add_policy(const struct study *study, struct dataset *table, const char *name,
                       const struct trial *trial)
{
    const struct trial *never = study->experiment->never;
    struct row *row = dataset_add_row(table);

    row_text(row, NULL, "Policy", name);
    row_count(row, NULL, "Added delegations", trial->scoring.delegations);
    row_count(row, NULL, "Compactions", trial->scoring.compactions);
    for (enum child_model model = 0; trial != never && model < CHILD_MODEL_COUNT; model++) {
        const struct change_in_cost change = experiment_compare(
            study->experiment, trial, never, study->for_model[model].child_price);

        row_figure(row, words[model].cost_column, change_with_interval(study->arena, change));
        if (change.interval.high < 0 || change.interval.low > 0)
            row_tone(row, change.interval.high < 0 ? TONE_GOOD : TONE_BAD);
    }
}

static void add_policies(struct arena *arena, const struct study *study)
{
    const struct trial *never = study->experiment->never;
    struct dataset *table =
        study_add_table(study, NULL, "Policies, on top of the delegations that were made");

    dataset_order(table, "Policy|Added delegations|Compactions|Cost, same model|Cost, cheap model");
    add_policy(study, table, study->team.has_thresholds ? "No rule" : "No rule, as today", never);
    if (study->team.has_thresholds) {
        add_policy(study, table, "Your rule, from critical", study->for_model[SAME_MODEL].current);
        add_policy(study, table, "Your rule, from warn", study->for_model[CHEAP_MODEL].current);
    }
    for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
        const struct recommendation *advice = &study->for_model[model];
        const struct trial *best[] = { advice->by_tokens.trial, advice->by_calls.trial };

        for (size_t i = 0; i < COUNT_OF(best); i++) {
            const char *name =
                arena_printf(arena, "%s: %s", words[model].best, policy_phrase(arena, best[i]));

            if (best[i] != never)
                add_policy(study, table, name, best[i]);
        }
    }
}

static double change_if(const struct experiment *experiment, const struct recommendation *advice,
                        const struct variation *variation)
{
    const struct policy *chosen = &advice->by_tokens.trial->policy;
    const double price = advice->child_price;
    struct assumptions varied = experiment->assumed;

    if (variation->factor == 1)
        return advice->by_tokens.change.estimate;
    *(double *)((char *)&varied + variation->member) *= variation->factor;
    const double now = experiment_cost_if(experiment, &advice->current->policy, &varied, price);

    return experiment_cost_if(experiment, chosen, &varied, price) / now - 1;
}

static void add_variations(struct arena *arena, const struct study *study)
{
    const struct trial *never = study->experiment->never;

    if (!study->team.has_thresholds && study->for_model[SAME_MODEL].by_tokens.trial == never &&
        study->for_model[CHEAP_MODEL].by_tokens.trial == never)
        return;
    struct dataset *table =
        study_add_table(study, NULL, "The change from today's cost, if an assumption is wrong");

    for (size_t i = 0; i < COUNT_OF(variations); i++) {
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "Assumption", variations[i].name);
        for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
            const struct recommendation *advice = &study->for_model[model];
            const char *policy = policy_phrase(arena, advice->by_tokens.trial);

            row_figure(row, arena_printf(arena, "%s, %s", words[model].name, policy),
                       change_phrase(arena, change_if(study->experiment, advice, &variations[i])));
        }
    }
}

static const char *describe_fidelity(struct arena *arena, const struct experiment *experiment)
{
    const struct fidelity *fidelity = &experiment->fidelity;

    return arena_printf(
        arena,
        "Replayed as they were, the conversations give %s (%s recorded), the exact peak context "
        "in %s, and a cost %s off the recorded tokens. Policies were chosen on the first %zu and "
        "scored on the last %zu.",
        phrase_count(arena, fidelity->replayed_compactions, "automatic compaction"),
        phrase_number(arena, fidelity->recorded_compactions),
        phrase_of(arena, fidelity->exact_peaks, (int64_t)experiment->conversations->count),
        change_phrase(arena, fidelity->cost_error), experiment->choosing, experiment->scoring);
}

static const char *describe_assumptions(struct arena *arena, const struct study *study)
{
    const struct assumptions *assumed = &study->experiment->assumed;
    const char *model = study->experiment->model;

    return arena_printf(
        arena,
        "Every gain is an estimate, with its 95%% interval. A subagent is taken to start at %s "
        "tokens, to answer in %s, and to do the work equally well. By %s, a cache read costs %.2g "
        "of an input token, a cache write %.3g and output %.3g. The cheap model is %s.",
        phrase_number(arena, (int64_t)assumed->start_up),
        phrase_number(arena, (int64_t)assumed->answer),
        model ? arena_printf(arena, "the prices of %s", model)
              : "usual prices, as the model has none",
        assumed->weights.cache_read, assumed->weights.cache_write, assumed->weights.output,
        child_model_phrase(study, CHEAP_MODEL));
}

void add_replay(struct study *study)
{
    struct arena *arena = study->arena;

    add_recommendation(study, SAME_MODEL);
    add_recommendation(study, CHEAP_MODEL);
    if (study->experiment)
        add_basis(member_add_object(study->metrics, "replay"), study->experiment);
    if (!study->experiment || !study_has_verdict(study))
        return;
    section_add_paragraph(arena, study->section,
                          study_title(study, describe_fidelity(arena, study->experiment)));
    study->cost_chart = add_cost_chart(arena, study);
    if (study->experiment->never->scoring.compactions > 0)
        add_compaction_chart(arena, study);
    add_policies(arena, study);
    add_variations(arena, study);
    section_add_paragraph(arena, study->section, describe_assumptions(arena, study));
}
