/*
 * Merging two observations of one fact. Every rule picks a maximum in a total order, or a
 * union, so the result depends on neither the order nor the number of merges.
 */
#include "base/text.h"
#include "schema/fact.h"
#include "schema/list.h"

int fact_compare_values(const struct field *field, const struct value *a, const struct value *b)
{
    if (!a->is_known || !b->is_known)
        return a->is_known - b->is_known;
    if (field_form(field) == VALUE_INTEGER)
        return compare_integers(a->integer, b->integer);
    if (field_form(field) == VALUE_REAL)
        return (a->real > b->real) - (a->real < b->real);
    return strcmp(a->text, b->text);
}

static bool is_word(const struct field *field, const struct value *value, const char *const *words)
{
    return field->kind == FIELD_WORD && text_is_one_of(value->text, words);
}

/* It says that the answer is not in yet, so it never replaces one. But work can be reopened. */
static bool is_no_answer(const struct field *field, const struct value *value)
{
    static const char *const words[] = { "unknown", "pending", NULL };

    return is_word(field, value, words) &&
           !(text_equal(field->name, "status") && text_equal(value->text, "pending"));
}

/* In a tie, a word loses that was true before an ending, or says less than any other kind. */
static int tie_rank(const struct field *field, const struct value *value)
{
    static const char *const unbegun[] = { "pending", NULL };
    static const char *const unfinished[] = { "in_progress", "in-progress", "queued",  "delegated",
                                              "running",     "planned",     "started", "todo",
                                              "review",      "open",        "shell",   NULL };

    return is_word(field, value, unbegun) ? 0 : 2 - is_word(field, value, unfinished);
}

/* Positive if a's is the one to keep. */
static int compare_field(const struct fact *a, const struct fact *b, size_t index)
{
    const struct field *field = fact_field(a->type, index);
    const struct value *left = &a->values[index];
    const struct value *right = &b->values[index];

    if (!left->is_known || !right->is_known || field->kind == FIELD_TOKENS ||
        field->kind == FIELD_LATCH)
        return fact_compare_values(field, left, right);
    int order = is_no_answer(field, right) - is_no_answer(field, left);

    if (order == 0)
        order = compare_integers(left->observed_ms, right->observed_ms);
    if (order == 0)
        order = tie_rank(field, left) - tie_rank(field, right);
    return order ? order : fact_compare_values(field, left, right);
}

static bool merge_value(struct fact *into, const struct fact *from, size_t index,
                        struct arena *arena)
{
    struct value *value = &into->values[index];

    if (value->is_known && fact_field(into->type, index)->kind == FIELD_LIST) {
        const char *before = value->text;

        value->text = list_union(arena, before, from->values[index].text);
        return strcmp(before, value->text) != 0;
    }
    if (compare_field(from, into, index) <= 0)
        return false;
    *value = from->values[index];
    return true;
}

/* 0 for a recorded time, and more for each worse basis. */
static int64_t basis_rank(const struct fact *fact)
{
    const struct value *basis = &fact->values[FACT_TIME_BASIS];
    int64_t rank = 0;

    while (basis->is_known && time_bases[rank] && strcmp(time_bases[rank], basis->text) != 0)
        rank++;
    return rank;
}

/* The better basis wins. Times that were not recorded are upper bounds: the earliest is best. */
static int compare_times(const struct fact *a, const struct fact *b)
{
    const struct value *a_time = &a->values[FACT_TIME];
    const struct value *b_time = &b->values[FACT_TIME];

    if (!a_time->is_known || !b_time->is_known)
        return a_time->is_known - b_time->is_known;
    int order = compare_integers(basis_rank(b), basis_rank(a));

    if (order == 0 && basis_rank(a) > 0)
        order = compare_integers(b_time->integer, a_time->integer);
    return order ? order : compare_field(a, b, FACT_TIME);
}

/* The later observation wins, and then the first place in natural name order. */
static int compare_sources(const struct fact *a, const struct fact *b)
{
    const struct value *a_file = &a->values[FACT_SOURCE_FILE];
    const struct value *b_file = &b->values[FACT_SOURCE_FILE];

    if (!a_file->is_known || !b_file->is_known)
        return a_file->is_known - b_file->is_known;
    int order = compare_integers(a_file->observed_ms, b_file->observed_ms);

    if (order == 0)
        order = text_compare_naturally(b_file->text, a_file->text);
    return order ? order
                 : fact_compare_values(fact_field(a->type, FACT_SOURCE_LINE),
                                       &b->values[FACT_SOURCE_LINE], &a->values[FACT_SOURCE_LINE]);
}

/* A value and its basis, or a file and its line, only make sense together. */
static bool take_pair(struct fact *into, const struct fact *from, size_t first, int order)
{
    if (order <= 0)
        return false;
    into->values[first] = from->values[first];
    into->values[first + 1] = from->values[first + 1];
    return true;
}

/* How a run ended. What a marker says outranks all else, however late that was observed. */
enum rank {
    UNMARKED,
    MARKED,
    MARKED_HIT /* a run that is woken after a hit has still had it */
};

/* Indexes of fields. Each is followed by that of its basis. */
struct ending {
    size_t hit;
    size_t outcome;
};

static struct ending ending_of(const struct fact *run)
{
    return (struct ending){ (size_t)fact_field_index(run->type, "limit_hit"),
                            (size_t)fact_field_index(run->type, "outcome") };
}

static bool says(const struct value *value, const char *word)
{
    return value->is_known && text_equal(value->text, word);
}

static enum rank hit_rank(const struct fact *run, struct ending at)
{
    if (!run->values[at.hit].is_known || !says(&run->values[at.hit + 1], "marker"))
        return UNMARKED;
    return run->values[at.hit].integer ? MARKED_HIT : MARKED;
}

static enum rank outcome_rank(const struct fact *run, struct ending at)
{
    const struct value *outcome = &run->values[at.outcome];
    const struct value *basis = &run->values[at.outcome + 1];
    const bool is_marked = basis->is_known ? says(basis, "marker") : hit_rank(run, at) != UNMARKED;

    if (!is_marked || !outcome->is_known || says(outcome, "unknown"))
        return UNMARKED;
    return says(outcome, "max_turns") ? MARKED_HIT : MARKED;
}

/* `outcome_basis` is set only where `hit_basis` would imply another rank. */
static void keep_outcome_rank(struct fact *run, struct ending at, enum rank rank)
{
    struct value *basis = &run->values[at.outcome + 1];

    basis->is_known = false;
    if (outcome_rank(run, at) == rank)
        return;
    *basis = run->values[at.outcome];
    basis->text = rank == UNMARKED ? "inferred" : "marker";
}

static bool merge_ending(struct fact *into, const struct fact *from, struct ending at)
{
    const enum rank into_rank = outcome_rank(into, at);
    const enum rank from_rank = outcome_rank(from, at);
    const int order = into_rank == from_rank ? compare_field(from, into, at.outcome)
                                             : compare_integers(from_rank, into_rank);
    int hit_order = compare_integers(hit_rank(from, at), hit_rank(into, at));

    for (size_t i = at.hit; hit_order == 0 && i <= at.hit + 1; i++)
        hit_order = compare_field(from, into, i);
    take_pair(into, from, at.hit, hit_order);
    take_pair(into, from, at.outcome, order);
    keep_outcome_rank(into, at, order > 0 ? from_rank : into_rank);
    return hit_order > 0 || order > 0;
}

bool fact_merge(struct fact *into, const struct fact *from, struct arena *arena)
{
    const uint64_t pair = 3;
    uint64_t merged = pair << FACT_TIME | pair << FACT_SOURCE_FILE; /* a bit for each field */
    bool changed = take_pair(into, from, FACT_TIME, compare_times(from, into));

    changed |= take_pair(into, from, FACT_SOURCE_FILE, compare_sources(from, into));
    if (text_equal(into->type->name, "run")) {
        const struct ending at = ending_of(into);

        changed |= merge_ending(into, from, at);
        merged |= pair << at.hit | pair << at.outcome;
    }
    for (size_t i = 0; i < fact_field_count(into->type); i++) {
        if (from->values[i].is_known && !(merged >> i & 1))
            changed |= merge_value(into, from, i, arena);
    }
    return changed;
}

static void copy_value(struct fact *into, const struct fact *from, size_t index)
{
    struct value *id = &into->values[FACT_ID];

    if (!from->values[index].is_known)
        return;
    into->values[index] = from->values[index];
    id->observed_ms = larger(id->observed_ms, from->values[index].observed_ms);
}

bool fact_bequeath_ending(const struct fact *run, struct fact *bequest)
{
    const struct ending at = ending_of(run);
    const enum rank hit = hit_rank(run, at);
    const enum rank outcome = outcome_rank(run, at);

    if (hit != UNMARKED) {
        copy_value(bequest, run, at.hit);
        copy_value(bequest, run, at.hit + 1);
    }
    /* The marker of a hit is often the only record of the limit. */
    if (hit == MARKED_HIT)
        copy_value(bequest, run, (size_t)fact_field_index(run->type, "turn_limit"));
    if (outcome != UNMARKED)
        copy_value(bequest, run, at.outcome);
    copy_value(bequest, run, (size_t)fact_field_index(run->type, "cause"));
    copy_value(bequest, run, (size_t)fact_field_index(run->type, "detail"));
    keep_outcome_rank(bequest, at, outcome);
    return hit != UNMARKED || outcome != UNMARKED || fact_text(run, "cause") ||
           fact_text(run, "detail");
}
