/* The thresholds that the replay tries and picks, and how the report shows that. */
#include "analyze/delegation/delegation.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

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
    const char *new_threshold;
    enum tone tone;
} words[CHILD_MODEL_COUNT] = {
    { "same_model", "Same model", "new critical", TONE_SECONDARY },
    { "cheap_model", "Cheap model", "new warn", TONE_PRIMARY },
};

const struct trial *study_try_rule(const struct study *study, const struct team_rule *team,
                                   enum child_model model)
{
    struct policy policy = { team->levels.critical, UNKNOWN, NULL, team->costs.items };

    if (!team->has_thresholds)
        return study->experiment.never;
    if (model == CHEAP_MODEL)
        policy.tokens = smaller_known(team->levels.warn, team->levels.critical);
    if (team->has_gate && !team->thresholds_only)
        policy.gate = &team->levels;
    return experiment_try(&study->experiment, policy);
}

/* The cheapest of `never` and the candidates. A tie goes to the earlier. */
static struct choice choose(const struct study *study, const struct recommendation *advice,
                            const struct trial *const *candidates, size_t count)
{
    const double price = advice->child_price;
    const struct trial *best = study->experiment.never;

    for (size_t i = 0; i < count; i++) {
        if (outcome_cost(&candidates[i]->choosing, price) < outcome_cost(&best->choosing, price))
            best = candidates[i];
    }
    struct choice choice = { best,
                             experiment_compare(&study->experiment, best, advice->current, price) };
    const bool is_gain = choice.change.interval.high < 0 &&
                         best->scoring.compactions <= advice->current->scoring.compactions;

    if (study_has_verdict(study))
        choice.verdict = is_gain ? VERDICT_CHANGE : VERDICT_KEEP;
    return choice;
}

void study_tune(struct study *study, const struct threads *threads)
{
    struct experiment *experiment = &study->experiment;

    *experiment = experiment_new(study->scratch, &threads->prices, &study->conversations,
                                 study->analysis->settings->delegation.cheap_model);
    experiment_learn_sizes(experiment, &threads->all);
    experiment->never = experiment_try(experiment, policy_never);
    for (size_t i = 0; i < TOKEN_CANDIDATES; i++)
        study->by_tokens[i] =
            experiment_try(experiment, (struct policy){ token_candidates[i], UNKNOWN });
    for (size_t i = 0; i < CALL_CANDIDATES; i++)
        study->by_calls[i] =
            experiment_try(experiment, (struct policy){ UNKNOWN, call_candidates[i] });
    for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
        struct recommendation *advice = &study->for_model[model];

        advice->child_price = model == CHEAP_MODEL ? experiment->cheap_price : 1;
        advice->current = study_try_rule(study, &study->team, model);
        advice->by_tokens = choose(study, advice, study->by_tokens, TOKEN_CANDIDATES);
        advice->by_calls = choose(study, advice, study->by_calls, CALL_CANDIDATES);
    }
}

static double against_never(const struct study *study, const struct trial *trial,
                            enum child_model model)
{
    const double cost = outcome_cost(&trial->scoring, study->for_model[model].child_price);

    return cost / study->experiment.never->scoring.parent_cost - 1;
}

/* The words. */

static const char *change_phrase(struct arena *arena, double change)
{
    const double points = round(change * 1000) / 10;

    if (points == 0)
        return "0.0%";
    return arena_printf(arena, "%s%.1f%%", points < 0 ? "−" : "+", fabs(points));
}

static const char *change_with_interval(struct arena *arena, struct change_in_cost change)
{
    return arena_printf(arena, "%s (%s to %s)", change_phrase(arena, change.estimate),
                        change_phrase(arena, change.interval.low),
                        change_phrase(arena, change.interval.high));
}

static const char *policy_phrase(struct arena *arena, const struct trial *trial)
{
    if (is_known(trial->policy.tokens))
        return arena_printf(arena, "at %s", phrase_count(arena, trial->policy.tokens, "token"));
    if (is_known(trial->policy.calls))
        return arena_printf(arena, "at %s", phrase_count(arena, trial->policy.calls, "call"));
    return "never";
}

const char *study_describe_choice(const struct study *study, enum child_model model)
{
    struct arena *arena = study->arena;
    const struct choice *choice = &study->for_model[model].by_tokens;
    const char *cheap_model = study->experiment.cheap_model;
    const char *where = "the same model";
    const char *action = "not delegating";

    if (model == CHEAP_MODEL)
        where =
            arena_printf(arena, "%s at %s of the price", text_or(cheap_model, "an assumed model"),
                         phrase_percent(arena, study->experiment.cheap_price));
    if (choice->verdict != VERDICT_CHANGE)
        return arena_printf(arena, "With subagents on %s, %s.", where,
                            study->team.has_thresholds ? "keep your setting"
                                                       : "delegating more shows no clear saving");
    if (choice->trial != study->experiment.never)
        action =
            arena_printf(arena, "delegating %s of reading", policy_phrase(arena, choice->trial));
    return arena_printf(arena, "With subagents on %s, %s changes the cost by %s.", where, action,
                        change_with_interval(arena, choice->change));
}

/* The metrics. */

static void add_trial(json_t *entry, const struct study *study, const struct trial *trial,
                      enum child_model model)
{
    member_set_integer(entry, "tokens", trial->policy.tokens);
    member_set_integer(entry, "calls", trial->policy.calls);
    member_set_integer(entry, "delegations", trial->scoring.delegations);
    member_set_integer(entry, "compactions", trial->scoring.compactions);
    member_set_real(entry, "mean_peak", trial->scoring.peak / (double)study->experiment.scoring);
    member_set_real(entry, "cost_against_never", against_never(study, trial, model));
}

static void add_recommendation(const struct study *study, enum child_model model)
{
    const struct recommendation *advice = &study->for_model[model];
    const bool is_tuned = advice->current != NULL;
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

static double recorded_cost(const struct conversation *conversation, const struct weights *weights)
{
    double cost = 0;

    for (size_t i = 0; i < conversation->steps.count; i++) {
        const struct token_counts *tokens = &conversation->steps.items[i].request->tokens;

        cost += (double)known_or(tokens->input, 0) +
                weights->cache_read * (double)known_or(tokens->cache_read, 0) +
                weights->cache_write * (double)known_or(tokens->cache_creation, 0) +
                weights->output * (double)known_or(tokens->output, 0);
    }
    return cost;
}

/* Gives the words for how well the replay gives the record back when it changes nothing. */
static const char *add_basis(struct arena *arena, json_t *entry,
                             const struct experiment *experiment)
{
    const struct conversations *all = experiment->conversations;
    const struct trial *never = experiment->never;
    int64_t compactions = 0;
    int64_t exact_peaks = 0;
    double cost = 0;

    for (size_t i = 0; i < all->count; i++) {
        compactions += (int64_t)all->items[i].restarts.count;
        exact_peaks += llround(never->outcomes[i].peak) == all->items[i].peak;
        cost += recorded_cost(&all->items[i], &experiment->assumed.weights);
    }
    member_set_integer(entry, "choosing", (int64_t)experiment->choosing);
    member_set_integer(entry, "scoring", (int64_t)experiment->scoring);
    member_set_real(entry, "answer_tokens", experiment->assumed.answer);
    member_set_real(entry, "prompt_tokens", experiment->assumed.prompt);
    member_set_real(entry, "start_up_tokens", experiment->assumed.start_up);
    member_set_real(entry, "never_cost", never->scoring.parent_cost);
    member_set_integer(entry, "recorded_compactions", compactions);
    member_set_integer(entry, "replayed_compactions", never->whole.compactions);
    member_set_integer(entry, "exact_peaks", exact_peaks);
    member_set_real(entry, "cost_error", never->whole.parent_cost / cost - 1);
    return arena_printf(
        arena,
        "Replayed as they were, the conversations give %s (%s recorded), the exact peak context "
        "in %s, and a cost %s off the recorded tokens. Policies were chosen on the first %zu and "
        "scored on the last %zu, at %s. A subagent is taken to start at %s tokens, to answer in "
        "%s, and to work equally well.",
        phrase_count(arena, never->whole.compactions, "automatic compaction"),
        phrase_number(arena, compactions), phrase_of(arena, exact_peaks, (int64_t)all->count),
        change_phrase(arena, never->whole.parent_cost / cost - 1), experiment->choosing,
        experiment->scoring,
        experiment->model ? arena_printf(arena, "the prices of %s", experiment->model)
                          : "usual prices",
        phrase_number(arena, (int64_t)experiment->assumed.start_up),
        phrase_number(arena, (int64_t)experiment->assumed.answer));
}

/* The charts. The candidates stand evenly from the lowest up, and never is last. */

static const struct trial *trial_at(const struct study *study, size_t place)
{
    return place < TOKEN_CANDIDATES ? study->by_tokens[TOKEN_CANDIDATES - 1 - place]
                                    : study->experiment.never;
}

/* A threshold that is no candidate stands halfway between its neighbours. */
static void mark(struct arena *arena, struct chart *chart, const struct trial *trial,
                 const char *text, enum tone tone)
{
    const int64_t tokens = trial->policy.tokens;
    double place = is_known(tokens) ? -0.5 : TOKEN_CANDIDATES;

    for (size_t i = 0; i < TOKEN_CANDIDATES; i++)
        place += 0.5 * ((tokens > token_candidates[i]) + (tokens >= token_candidates[i]));
    for (size_t i = 0; i < chart->highlights.count; i++) {
        if (chart->highlights.items[i].from == place)
            return;
    }
    *ARRAY_PUSH(arena, &chart->highlights) = (struct chart_highlight){ place, place, text, tone };
}

static struct chart *add_chart(struct arena *arena, const struct study *study, const char *title)
{
    struct chart *chart = section_add_chart(arena, study->section, CHART_PLOT,
                                            analysis_name(study->analysis, study->name, title));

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
    const struct recommendation *advice = &study->for_model[model];
    const char *name = words[model].name;
    struct chart_series *line = chart_add_series(arena, chart, name, MARK_LINE, words[model].tone);

    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++)
        chart_add_point(
            arena, line, (double)place,
            outcome_cost(&trial_at(study, place)->scoring, advice->child_price) / lowest - 1);
    if (!advice->current->policy.gate)
        return;
    /* A gate's table and context levels put it on no point of the line. */
    const double level = outcome_cost(&advice->current->scoring, advice->child_price) / lowest - 1;

    line = chart_add_series(arena, chart, arena_printf(arena, "%s, your gate", name),
                            MARK_DASHED_STEPS, words[model].tone);
    chart_add_point(arena, line, 0, fmax(level, 0));
    chart_add_point(arena, line, TOKEN_CANDIDATES, fmax(level, 0));
}

static const struct chart *add_cost_chart(struct arena *arena, const struct study *study)
{
    struct chart *chart = add_chart(arena, study, "Estimated cost above the cheapest policy");
    const struct recommendation *cheap = &study->for_model[CHEAP_MODEL];
    double lowest = outcome_cost(&cheap->current->scoring, cheap->child_price);

    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++)
        lowest = fmin(lowest, outcome_cost(&trial_at(study, place)->scoring, cheap->child_price));
    chart->unit = UNIT_SHARE;
    chart->description =
        arena_printf(arena, "It is best to delegate %s on the same model, and %s on the cheap one.",
                     policy_phrase(arena, study->for_model[SAME_MODEL].by_tokens.trial),
                     policy_phrase(arena, cheap->by_tokens.trial));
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
                     phrase_number(arena, study->experiment.never->scoring.compactions),
                     phrase_number(arena, trial_at(study, 0)->scoring.compactions));
    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++)
        chart_add_point(arena, columns, (double)place,
                        (double)trial_at(study, place)->scoring.compactions);
}

/* The tables. */

static void add_policies(const struct study *study, struct dataset *table, enum child_model model)
{
    const struct recommendation *advice = &study->for_model[model];
    const struct choice choices[] = { { advice->current }, advice->by_tokens, advice->by_calls };
    const char *today = study->team.has_thresholds ? "by your rule" : "by no rule, as today";

    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const struct trial *trial = choices[i].trial;

        if (i > 0 && (trial == advice->current || trial == choices[i - 1].trial))
            continue;
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "Subagents", words[model].name);
        row_text(row, NULL, "Delegate", i == 0 ? today : policy_phrase(row->arena, trial));
        row_count(row, NULL, "Added delegations", trial->scoring.delegations);
        row_count(row, NULL, "Compactions", trial->scoring.compactions);
        row_figure(row, "Cost against today (95% interval)",
                   i == 0 ? NULL : change_with_interval(row->arena, choices[i].change));
    }
}

static double change_if(const struct experiment *experiment, const struct recommendation *advice,
                        const struct variation *variation)
{
    struct assumptions varied = experiment->assumed;
    double now = 0;
    double chosen = 0;

    *(double *)((char *)&varied + variation->member) *= variation->factor;
    for (size_t i = experiment->choosing; i < experiment->conversations->count; i++) {
        const struct conversation *conversation = &experiment->conversations->items[i];
        const struct outcome before = replay(conversation, &advice->current->policy, &varied);
        const struct outcome after =
            replay(conversation, &advice->by_tokens.trial->policy, &varied);

        now += outcome_cost(&before, advice->child_price);
        chosen += outcome_cost(&after, advice->child_price);
    }
    return chosen / now - 1;
}

static void add_variations(struct arena *arena, const struct study *study)
{
    struct dataset *table = study_add_table(
        study, NULL, NULL, "The change from today's cost, if an assumption is wrong");

    for (size_t i = 0; i < COUNT_OF(variations); i++) {
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "Assumption", variations[i].name);
        for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
            const struct recommendation *advice = &study->for_model[model];
            const char *policy = policy_phrase(arena, advice->by_tokens.trial);

            row_figure(row, arena_printf(arena, "%s, %s", words[model].name, policy),
                       change_phrase(arena, change_if(&study->experiment, advice, &variations[i])));
        }
    }
}

void add_replay(struct study *study)
{
    const struct recommendation *same = &study->for_model[SAME_MODEL];
    const struct recommendation *cheap = &study->for_model[CHEAP_MODEL];

    add_recommendation(study, SAME_MODEL);
    add_recommendation(study, CHEAP_MODEL);
    if (study->conversations.count == 0)
        return;
    const char *basis =
        add_basis(study->arena, member_add_object(study->metrics, "replay"), &study->experiment);

    if (!study_has_verdict(study))
        return;
    study_say(study, basis);
    study->cost_chart = add_cost_chart(study->arena, study);
    if (study->experiment.never->scoring.compactions > 0)
        add_compaction_chart(study->arena, study);
    struct dataset *policies = study_add_table(
        study, NULL, NULL, "The best policies, on top of the delegations that were made");

    add_policies(study, policies, SAME_MODEL);
    add_policies(study, policies, CHEAP_MODEL);
    if (same->by_tokens.trial != same->current || cheap->by_tokens.trial != cheap->current)
        add_variations(study->arena, study);
}
