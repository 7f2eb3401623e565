#include "schema/ending.h"

#include "base/text.h"

bool ending_find_fields(const struct fact_type *type, struct ending_fields *fields)
{
    if (!text_equal(type->name, "run"))
        return false;
    fields->hit = (size_t)fact_field_index(type, "limit_hit");
    fields->outcome = (size_t)fact_field_index(type, "outcome");
    return true;
}

static bool says(const struct value *value, const char *word)
{
    return value->is_known && text_equal(value->text, word);
}

static bool is_answer(const struct value *outcome)
{
    return outcome->is_known && !says(outcome, "unknown");
}

enum ending_rank ending_hit_rank(const struct fact *run, struct ending_fields fields)
{
    const struct value *hit = &run->values[fields.hit];

    if (!hit->is_known || !says(&run->values[fields.hit + 1], "marker"))
        return ENDING_UNMARKED;
    return hit->integer ? ENDING_MARKED_HIT : ENDING_MARKED;
}

enum ending_rank ending_outcome_rank(const struct fact *run, struct ending_fields fields)
{
    const struct value *outcome = &run->values[fields.outcome];
    const struct value *basis = &run->values[fields.outcome + 1];
    const bool is_marked =
        basis->is_known ? says(basis, "marker") : ending_hit_rank(run, fields) != ENDING_UNMARKED;

    if (!is_marked || !is_answer(outcome))
        return ENDING_UNMARKED;
    return says(outcome, "max_turns") ? ENDING_MARKED_HIT : ENDING_MARKED;
}

void ending_keep_outcome_rank(struct fact *run, struct ending_fields fields, enum ending_rank rank)
{
    struct value *basis = &run->values[fields.outcome + 1];

    basis->is_known = false;
    if (ending_outcome_rank(run, fields) == rank)
        return;
    *basis = run->values[fields.outcome];
    basis->text = rank == ENDING_UNMARKED ? "inferred" : "marker";
}

static void copy_value(struct fact *into, const struct fact *from, size_t index)
{
    struct value *id = &into->values[FACT_ID];

    if (!from->values[index].is_known)
        return;
    into->values[index] = from->values[index];
    id->observed_ms = larger(id->observed_ms, from->values[index].observed_ms);
}

bool ending_bequeath(const struct fact *fact, struct fact *bequest)
{
    struct ending_fields fields;

    if (!ending_find_fields(fact->type, &fields))
        return false;
    const enum ending_rank hit_rank = ending_hit_rank(fact, fields);
    const enum ending_rank outcome_rank = ending_outcome_rank(fact, fields);

    if (hit_rank != ENDING_UNMARKED) {
        copy_value(bequest, fact, fields.hit);
        copy_value(bequest, fact, fields.hit + 1);
    }
    /* The marker of a hit is often the only record of the limit. */
    if (hit_rank == ENDING_MARKED_HIT)
        copy_value(bequest, fact, (size_t)fact_field_index(fact->type, "turn_limit"));
    if (outcome_rank != ENDING_UNMARKED)
        copy_value(bequest, fact, fields.outcome);
    copy_value(bequest, fact, (size_t)fact_field_index(fact->type, "cause"));
    copy_value(bequest, fact, (size_t)fact_field_index(fact->type, "detail"));
    ending_keep_outcome_rank(bequest, fields, outcome_rank);
    return hit_rank != ENDING_UNMARKED || outcome_rank != ENDING_UNMARKED ||
           fact_text(fact, "cause") || fact_text(fact, "detail");
}
