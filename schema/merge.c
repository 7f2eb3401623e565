#include "schema/merge.h"

#include "base/text.h"
#include "schema/ending.h"
#include "schema/list.h"

int fact_compare_values(const struct field *field, const struct value *a, const struct value *b)
{
    if (!a->is_known || !b->is_known)
        return a->is_known - b->is_known;
    switch (field_form(field)) {
    case VALUE_INTEGER:
        return compare_integers(a->integer, b->integer);
    case VALUE_REAL:
        return (a->real > b->real) - (a->real < b->real);
    default:
        return strcmp(a->text, b->text);
    }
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

/* Positive if a is the one to keep. Both are known. */
static int compare_observations(const struct field *field, const struct value *a,
                                const struct value *b)
{
    int order = is_no_answer(field, b) - is_no_answer(field, a);

    if (order == 0)
        order = compare_integers(a->observed_ms, b->observed_ms);
    if (order == 0)
        order = tie_rank(field, a) - tie_rank(field, b);
    return order ? order : fact_compare_values(field, a, b);
}

static bool merge_value(const struct field *field, struct value *into, const struct value *from,
                        struct arena *arena)
{
    if (!from->is_known)
        return false;
    if (into->is_known && field->kind == FIELD_LIST) {
        const char *before = into->text;

        into->text = list_union(arena, before, from->text);
        return strcmp(before, into->text) != 0;
    }
    const bool by_value =
        !into->is_known || field->kind == FIELD_TOKENS || field->kind == FIELD_LATCH;
    const int order =
        by_value ? fact_compare_values(field, from, into) : compare_observations(field, from, into);

    if (order > 0)
        *into = *from;
    return order > 0;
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
    return order ? order : compare_observations(fact_field(a->type, FACT_TIME), a_time, b_time);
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

static int compare_field(const struct fact *a, const struct fact *b, size_t index)
{
    const struct value *a_value = &a->values[index];
    const struct value *b_value = &b->values[index];

    if (!a_value->is_known || !b_value->is_known)
        return a_value->is_known - b_value->is_known;
    return compare_observations(fact_field(a->type, index), a_value, b_value);
}

static int compare_hits(const struct fact *a, const struct fact *b, struct ending_fields fields)
{
    int order = compare_integers(ending_hit_rank(a, fields), ending_hit_rank(b, fields));

    if (order == 0)
        order = compare_field(a, b, fields.hit);
    return order ? order : compare_field(a, b, fields.hit + 1);
}

static bool merge_ending(struct fact *into, const struct fact *from, struct ending_fields fields)
{
    const enum ending_rank into_rank = ending_outcome_rank(into, fields);
    const enum ending_rank from_rank = ending_outcome_rank(from, fields);
    const int order = into_rank == from_rank ? compare_field(from, into, fields.outcome)
                                             : compare_integers(from_rank, into_rank);
    const bool took_hit = take_pair(into, from, fields.hit, compare_hits(from, into, fields));
    const bool took_outcome = take_pair(into, from, fields.outcome, order);

    ending_keep_outcome_rank(into, fields, took_outcome ? from_rank : into_rank);
    return took_hit || took_outcome;
}

static bool is_in_pair(size_t index, size_t first)
{
    return index == first || index == first + 1;
}

/* `ending` is NULL for a type that has none. */
static bool is_paired(size_t index, const struct ending_fields *ending)
{
    if (ending && (is_in_pair(index, ending->hit) || is_in_pair(index, ending->outcome)))
        return true;
    return is_in_pair(index, FACT_TIME) || is_in_pair(index, FACT_SOURCE_FILE);
}

bool fact_merge(struct fact *into, const struct fact *from, struct arena *arena)
{
    struct ending_fields fields;
    const struct ending_fields *ending = ending_find_fields(into->type, &fields) ? &fields : NULL;
    bool changed = take_pair(into, from, FACT_TIME, compare_times(from, into));

    if (take_pair(into, from, FACT_SOURCE_FILE, compare_sources(from, into)))
        changed = true;
    if (ending && merge_ending(into, from, *ending))
        changed = true;
    for (size_t i = 0; i < fact_field_count(into->type); i++) {
        if (!is_paired(i, ending) &&
            merge_value(fact_field(into->type, i), &into->values[i], &from->values[i], arena))
            changed = true;
    }
    return changed;
}
