/* Cost and compactions against the threshold. The candidates stand evenly, and never is last. */
#include <math.h>

#include "analyze/delegation/study.h"
#include "base/phrase.h"

static const struct trial *trial_at(const struct tuning *tuning, size_t place)
{
    return place < TOKEN_CANDIDATES ? tuning->by_tokens[TOKEN_CANDIDATES - 1 - place]
                                    : tuning->never;
}

/* A threshold that is no candidate stands halfway between its neighbours. */
static double place_of(const struct tuning *tuning, int64_t tokens)
{
    if (!is_known(tokens))
        return TOKEN_CANDIDATES;
    for (size_t place = 0; place < TOKEN_CANDIDATES; place++) {
        const int64_t candidate = trial_at(tuning, place)->policy.tokens;

        if (tokens <= candidate)
            return tokens == candidate ? (double)place : (double)place - 0.5;
    }
    return TOKEN_CANDIDATES - 0.5;
}

static void mark(const struct study *study, struct chart *chart, const char *text, int64_t tokens,
                 enum tone tone)
{
    const double place = place_of(study->tuning, tokens);

    for (size_t i = 0; i < chart->highlights.count; i++) {
        if (chart->highlights.items[i].from == place)
            return;
    }
    *ARRAY_PUSH(study->analysis->arena, &chart->highlights) =
        (struct chart_highlight){ place, place, text, tone };
}

static struct chart *add_chart(const struct study *study, const char *title)
{
    static const char *const advised[CHILD_MODEL_COUNT] = { "new critical", "new warn" };
    struct arena *arena = study->analysis->arena;
    const struct recommendation *for_model = study->tuning->for_model;
    struct chart *chart =
        section_add_chart(arena, study->section, CHART_PLOT, study_title(study, title));

    chart->x_title = "Tokens of reading from which to delegate";
    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++) {
        const int64_t tokens = trial_at(study->tuning, place)->policy.tokens;
        const char *text =
            is_known(tokens) ? arena_printf(arena, "%" PRId64 "k", tokens / 1000) : "never";

        *ARRAY_PUSH(arena, &chart->labels) = (struct chart_label){ (double)place, text };
    }
    mark(study, chart, "now", for_model[CHEAP_MODEL].current->policy.tokens, TONE_MUTED);
    for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
        const struct choice *choice = &for_model[model].by_tokens;

        if (choice->verdict == VERDICT_CHANGE)
            mark(study, chart, advised[model], choice->trial->policy.tokens, TONE_GOOD);
    }
    return chart;
}

static double lowest_cost(const struct tuning *tuning)
{
    const struct recommendation *cheap = &tuning->for_model[CHEAP_MODEL];
    double lowest = outcome_cost(&cheap->current->scoring, cheap->child_price);

    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++)
        lowest = fmin(lowest, outcome_cost(&trial_at(tuning, place)->scoring, cheap->child_price));
    return lowest;
}

static void add_cost_series(const struct study *study, struct chart *chart, enum child_model model)
{
    struct arena *arena = study->analysis->arena;
    const struct tuning *tuning = study->tuning;
    const struct recommendation *advice = &tuning->for_model[model];
    const char *name = model == SAME_MODEL ? "Same model" : "Cheap model";
    const enum tone tone = model == SAME_MODEL ? TONE_SECONDARY : TONE_PRIMARY;
    const double lowest = lowest_cost(tuning);
    struct chart_series *line = chart_add_series(arena, chart, name, MARK_LINE, tone);

    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++) {
        const struct trial *trial = trial_at(tuning, place);
        const double cost = outcome_cost(&trial->scoring, advice->child_price);

        chart_add_point(arena, line, (double)place, cost / lowest - 1)->tooltip = arena_printf(
            arena, "%s, %s: %s against never", name, policy_phrase(arena, &trial->policy),
            change_phrase(arena, cost / tuning->never->scoring.parent_cost - 1));
    }
    if (!advice->current->policy.gate)
        return;
    /* A gate's table and context levels put it on no point of the line. */
    const double level =
        fmax(outcome_cost(&advice->current->scoring, advice->child_price) / lowest - 1, 0);
    struct chart_series *gate = chart_add_series(
        arena, chart, arena_printf(arena, "%s, your gate", name), MARK_DASHED_STEPS, tone);

    chart_add_point(arena, gate, 0, level);
    chart_add_point(arena, gate, TOKEN_CANDIDATES, level);
}

static const struct chart *add_cost_chart(const struct study *study)
{
    struct arena *arena = study->analysis->arena;
    const struct recommendation *for_model = study->tuning->for_model;
    struct chart *chart = add_chart(study, "Estimated cost above the cheapest policy");

    chart->unit = UNIT_SHARE;
    chart->description =
        arena_printf(arena, "It is best to delegate %s on the same model, and %s on the cheap one.",
                     policy_phrase(arena, &for_model[SAME_MODEL].by_tokens.trial->policy),
                     policy_phrase(arena, &for_model[CHEAP_MODEL].by_tokens.trial->policy));
    add_cost_series(study, chart, SAME_MODEL);
    add_cost_series(study, chart, CHEAP_MODEL);
    return chart;
}

static void add_compaction_chart(const struct study *study)
{
    struct arena *arena = study->analysis->arena;
    const struct tuning *tuning = study->tuning;
    struct chart *chart = add_chart(study, "Estimated automatic compactions");
    struct chart_series *columns = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_PRIMARY);

    chart->description =
        arena_printf(arena, "There are %s without delegating, and %s at the lowest threshold.",
                     phrase_number(arena, tuning->never->scoring.compactions),
                     phrase_number(arena, trial_at(tuning, 0)->scoring.compactions));
    for (size_t place = 0; place <= TOKEN_CANDIDATES; place++)
        chart_add_point(arena, columns, (double)place,
                        (double)trial_at(tuning, place)->scoring.compactions);
}

void add_replay_charts(struct study *study)
{
    study->cost_chart = add_cost_chart(study);
    if (study->tuning->never->scoring.compactions > 0)
        add_compaction_chart(study);
}
