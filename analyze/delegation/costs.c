/* What calls really add to the context, beside what the cost table guesses. */
#include "analyze/delegation/study.h"
#include "base/member.h"
#include "base/phrase.h"

enum {
    LARGE_READ_LINES = 500,
    LARGE_DIFF_LINES = 1000
};

static bool key_stands_for(enum cost_key key, const struct operation *call)
{
    if (call->kind != cost_guesses[key].kind)
        return false;
    switch (key) {
    case COST_FULL_CI:
        return call->is_unfiltered;
    case COST_TEST_FAILURE_ANALYSIS:
        return call->has_failed;
    case COST_LARGE_FILE_ANALYSIS:
        return call->lines >= LARGE_READ_LINES;
    case COST_GIT_DIFF_LARGE:
        return call->lines > LARGE_DIFF_LINES;
    default:
        return true;
    }
}

void measure_costs(struct study *study)
{
    struct arena *scratch = &study->history->arena;
    struct measured_costs *costs = &study->costs;

    for (size_t i = 0; i < study->project->calls.count; i++) {
        const struct operation *call = study->project->calls.items[i];

        if (call->handover && call->handover->is_background)
            continue; /* its result is only a notice that it began */
        sample_add(scratch, &costs->by_kind[call->kind], call->tokens);
        costs->estimated += is_known(call->tokens) && !call->size.is_measured;
        for (enum cost_key key = 0; key < COST_KEY_COUNT; key++) {
            if (key_stands_for(key, call))
                sample_add(scratch, &costs->by_key[key], call->tokens);
        }
    }
}

static json_t *add_sample(struct arena *arena, struct table *table, json_t *list,
                          struct sample *sample)
{
    const int64_t median = sample_quantile(sample, 0.5);
    const int64_t high = sample_quantile(sample, 0.9);
    json_t *entry = array_add_object(list);

    table_add(arena, table, phrase_number(arena, (int64_t)sample->count));
    table_add(arena, table, phrase_number(arena, median));
    table_add(arena, table, phrase_number(arena, high));
    member_set_integer(entry, "calls", (int64_t)sample->count);
    member_set_integer(entry, "median", median);
    member_set_integer(entry, "p90", high);
    return entry;
}

/* The kind with the most tokens that is not yet shown; CALL_KIND_COUNT at the end. */
static enum call_kind next_kind(const struct measured_costs *costs, bool is_shown[])
{
    enum call_kind next = CALL_KIND_COUNT;

    for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
        if (!is_shown[kind] && costs->by_kind[kind].count > 0 &&
            (next == CALL_KIND_COUNT || costs->by_kind[kind].sum > costs->by_kind[next].sum))
            next = kind;
    }
    if (next < CALL_KIND_COUNT)
        is_shown[next] = true;
    return next;
}

static void add_kinds(struct study *study, int64_t all_tokens)
{
    struct arena *arena = study->analysis->arena;
    struct table *table = section_add_table(
        arena, study->section, study_title(study, "Where context goes, in tokens"),
        "Kind of call|>Calls|>Median|>90th percentile|>Share of all|>Table's guess");
    json_t *list = member_add_array(study->metrics, "kinds");
    bool is_shown[CALL_KIND_COUNT] = { false };

    for (enum call_kind kind; (kind = next_kind(&study->costs, is_shown)) < CALL_KIND_COUNT;) {
        struct sample *sample = &study->costs.by_kind[kind];
        const enum cost_key key = cost_key_for(kind);

        table_add(arena, table, call_kind_name(kind));
        json_t *entry = add_sample(arena, table, list, sample);

        table_add(arena, table, phrase_percent(arena, (double)sample->sum / (double)all_tokens));
        table_add(arena, table,
                  key < COST_KEY_COUNT ? phrase_number(arena, study->team.costs.items[key].tokens)
                                       : NULL);
        member_set_text(entry, "kind", call_kind_name(kind));
        member_set_integer(entry, "tokens", sample->sum);
    }
}

static void add_keys(struct study *study)
{
    struct arena *arena = study->analysis->arena;
    struct table *table = section_add_table(
        arena, study->section, study_title(study, "The cost table against the calls it stands for"),
        "Key|Stands for|>Guess|>Calls|>Median|>90th percentile");
    json_t *list = member_add_array(study->metrics, "cost_table");

    for (enum cost_key key = 0; key < COST_KEY_COUNT; key++) {
        const struct named_cost *guess = &study->team.costs.items[key];

        table_add(arena, table, guess->key);
        table_add(arena, table, cost_guesses[key].stands_for);
        table_add(arena, table, phrase_number(arena, guess->tokens));
        json_t *entry = add_sample(arena, table, list, &study->costs.by_key[key]);

        member_set_text(entry, "key", guess->key);
        member_set_integer(entry, "guess", guess->tokens);
    }
}

void add_costs(struct study *study)
{
    struct arena *arena = study->analysis->arena;
    int64_t calls = 0;
    int64_t tokens = 0;

    for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
        calls += (int64_t)study->costs.by_kind[kind].count;
        tokens += study->costs.by_kind[kind].sum;
    }
    if (tokens == 0)
        return;
    add_kinds(study, tokens);
    if (study->team.has_gate || calls >= LEAST_CALLS_TO_TRUST)
        add_keys(study);
    section_add_paragraph(
        arena, study->section,
        arena_printf(arena,
                     "The guesses are %s. Of these sizes, %s are estimates and the rest were "
                     "measured. A call counts for a key only if its record shows that it is such "
                     "a case.",
                     study->team.has_gate ? "your gate's" : "a usual gate's, as none is configured",
                     phrase_of(arena, study->costs.estimated, calls)));
}
