/* The replay in the report: how far to trust it, what it found, and what that rests on. */
#include "analyze/delegation/study.h"
#include "base/phrase.h"

static const char *describe_fidelity(struct arena *arena, const struct tuning *tuning)
{
    return arena_printf(
        arena,
        "Replayed as they were, the conversations give %s (%s recorded), the exact peak context "
        "in %s, and a cost %s off the recorded tokens. Policies were chosen on the first %zu and "
        "scored on the last %zu.",
        phrase_count(arena, tuning->fidelity.replayed_compactions, "automatic compaction"),
        phrase_number(arena, tuning->fidelity.recorded_compactions),
        phrase_of(arena, tuning->fidelity.exact_peaks,
                  (int64_t)(tuning->choosing + tuning->scoring)),
        change_phrase(arena, tuning->fidelity.cost_error), tuning->choosing, tuning->scoring);
}

static const char *describe_assumptions(struct arena *arena, const struct tuning *tuning)
{
    const struct assumptions *assumed = &tuning->assumed;
    const char *source = tuning->pricing.model
                             ? arena_printf(arena, "the prices of %s", tuning->pricing.model)
                             : "usual prices, as the model has none";

    return arena_printf(
        arena,
        "Every gain is an estimate, with its 95%% interval. A subagent is taken to start at %s "
        "tokens, to answer in %s, and to do the work equally well. By %s, a cache read costs %.2g "
        "of an input token, a cache write %.3g and output %.3g. The cheap model is %s.",
        phrase_number(arena, (int64_t)assumed->start_up),
        phrase_number(arena, (int64_t)assumed->answer), source, assumed->weights.cache_read,
        assumed->weights.cache_write, assumed->weights.output,
        child_model_phrase(arena, tuning, CHEAP_MODEL));
}

static void add_cost_cell(struct arena *arena, struct table *table, const struct tuning *tuning,
                          const struct trial *trial, enum child_model model)
{
    const struct change_in_cost change = tuning_compare(tuning, trial, tuning->never, model);
    enum tone tone = TONE_PLAIN;

    if (change.interval.high < 0)
        tone = TONE_GOOD;
    else if (change.interval.low > 0)
        tone = TONE_BAD;
    table_add_toned(arena, table, change_with_interval(arena, change), tone);
}

static void add_policy(struct arena *arena, struct table *table, const struct tuning *tuning,
                       const char *name, const struct trial *trial)
{
    table_add(arena, table, name);
    table_add(arena, table, phrase_number(arena, trial->scoring.delegations));
    table_add(arena, table, phrase_number(arena, trial->scoring.compactions));
    add_cost_cell(arena, table, tuning, trial, SAME_MODEL);
    add_cost_cell(arena, table, tuning, trial, CHEAP_MODEL);
}

static void add_chosen(struct arena *arena, struct table *table, const struct tuning *tuning,
                       const struct choice *choice, enum child_model model)
{
    if (choice->trial == tuning->never)
        return;
    add_policy(arena, table, tuning,
               arena_printf(arena, "Best for the %s model: %s",
                            model == SAME_MODEL ? "same" : "cheap",
                            policy_phrase(arena, &choice->trial->policy)),
               choice->trial);
}

static void add_policies(const struct study *study)
{
    struct arena *arena = study->analysis->arena;
    const struct tuning *tuning = study->tuning;
    struct table *table = section_add_table(
        arena, study->section, study_title(study, "Policies against never delegating"),
        "Policy|>Delegations|>Compactions|>Cost, same model|>Cost, cheap model");

    table_add(arena, table, study->team.has_thresholds ? "Never" : "Never, as today");
    table_add(arena, table, "0");
    table_add(arena, table, phrase_number(arena, tuning->never->scoring.compactions));
    while (table->cells.count < table->columns.count)
        table_add(arena, table, NULL);
    if (study->team.has_thresholds) {
        add_policy(arena, table, tuning, "Your rule, from critical",
                   tuning->for_model[SAME_MODEL].current);
        add_policy(arena, table, tuning, "Your rule, from warn",
                   tuning->for_model[CHEAP_MODEL].current);
    }
    for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
        add_chosen(arena, table, tuning, &tuning->for_model[model].by_tokens, model);
        add_chosen(arena, table, tuning, &tuning->for_model[model].by_calls, model);
    }
}

static void add_variations(const struct study *study)
{
    struct arena *arena = study->analysis->arena;
    const struct tuning *tuning = study->tuning;
    const struct choice *same = &tuning->for_model[SAME_MODEL].by_tokens;
    const struct choice *cheap = &tuning->for_model[CHEAP_MODEL].by_tokens;

    if (!study->team.has_thresholds && same->trial == tuning->never &&
        cheap->trial == tuning->never)
        return;
    struct table *table = section_add_table(
        arena, study->section,
        study_title(study, "The change from today's cost, if an assumption is wrong"),
        arena_printf(arena, "Assumption|>Same model, %s|>Cheap model, %s",
                     policy_phrase(arena, &same->trial->policy),
                     policy_phrase(arena, &cheap->trial->policy)));

    table_add(arena, table, "As assumed");
    table_add(arena, table, change_phrase(arena, same->change.estimate));
    table_add(arena, table, change_phrase(arena, cheap->change.estimate));
    for (size_t i = 0; i < variation_count; i++) {
        table_add(arena, table, variations[i].name);
        for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++)
            table_add(arena, table,
                      change_phrase(arena, tuning_vary(tuning, model, &variations[i])));
    }
}

void add_replay(struct study *study)
{
    struct arena *arena = study->analysis->arena;

    if (!study->tuning || study->tuning->scoring < LEAST_CONVERSATIONS_TO_SCORE)
        return;
    section_add_paragraph(arena, study->section,
                          study_title(study, describe_fidelity(arena, study->tuning)));
    add_replay_charts(study);
    add_policies(study);
    add_variations(study);
    section_add_paragraph(arena, study->section, describe_assumptions(arena, study->tuning));
}
