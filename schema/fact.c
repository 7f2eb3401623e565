#include "schema/fact.h"

#include <math.h>

#include "base/hash.h"
#include "base/member.h"
#include "base/text.h"
#include "schema/list.h"

static size_t index_of(const struct fact *fact, const char *field_name, enum value_form form)
{
    const int index = fact_field_index(fact->type, field_name);

    if (index < 0 || field_form(fact_field(fact->type, (size_t)index)) != form)
        bug("'%s' has no field '%s' of that kind", fact->type->name, field_name);
    return (size_t)index;
}

/* The field's value, which is known from now on. */
static struct value *to_fill(struct fact *fact, size_t index)
{
    fact->values[index].is_known = true;
    return &fact->values[index];
}

struct fact fact_new(const char *type_name, const char *id)
{
    struct fact fact = { .type = fact_type_find(type_name) };

    if (!fact.type || !id)
        bug("a '%s' fact needs a known type and an id", type_name);
    fact.values[FACT_ID] = (struct value){ .is_known = true, .text = id };
    return fact;
}

void fact_set_text(struct fact *fact, const char *field_name, const char *text)
{
    /* An event cannot say blank, so it would be lost on the way through an export. */
    if (text && *text_skip_space(text))
        to_fill(fact, index_of(fact, field_name, VALUE_TEXT))->text = text;
}

void fact_set_integer(struct fact *fact, const char *field_name, int64_t integer)
{
    if (!is_known(integer))
        return;
    const size_t index = index_of(fact, field_name, VALUE_INTEGER);
    const enum field_kind kind = fact_field(fact->type, index)->kind;

    if ((kind == FIELD_COUNT || kind == FIELD_TOKENS) && (integer < 0 || integer > LARGEST_COUNT))
        return;
    if (kind != FIELD_TIME || timestamp_is_storable(integer))
        to_fill(fact, index)->integer = integer;
}

void fact_set_real(struct fact *fact, const char *field_name, double real)
{
    if (isfinite(real))
        to_fill(fact, index_of(fact, field_name, VALUE_REAL))->real = real;
}

void fact_set_list(struct fact *fact, const char *field_name, struct arena *arena, json_t *list)
{
    if (list)
        fact_set_text(fact, field_name, list_canonical(arena, list));
    json_decref(list);
}

const char *fact_text(const struct fact *fact, const char *field_name)
{
    const struct value *value = &fact->values[index_of(fact, field_name, VALUE_TEXT)];

    return value->is_known ? value->text : NULL;
}

int64_t fact_integer(const struct fact *fact, const char *field_name)
{
    const struct value *value = &fact->values[index_of(fact, field_name, VALUE_INTEGER)];

    return value->is_known ? value->integer : UNKNOWN;
}

/* An integer index takes less than half the time and space of one on project and id. */
int64_t fact_identity_hash(const char *project, const char *id)
{
    return (int64_t)hash_text(project ? hash_text(0, project) : 0, id);
}

bool field_is_observed(const struct fact_type *type, size_t index)
{
    const struct field *field = fact_field(type, index);

    return field->kind != FIELD_TOKENS && field->kind != FIELD_LIST && field->kind != FIELD_LATCH;
}

void fact_observe(struct fact *fact, int64_t time_ms)
{
    for (size_t i = 0; i < fact_field_count(fact->type); i++)
        fact->values[i].observed_ms = time_ms;
}

/* Every observation has the id, so the id's is the latest. */
int64_t fact_observed(const struct fact *fact)
{
    return fact->values[FACT_ID].observed_ms;
}

json_t *fact_earlier_observations(const struct fact *fact)
{
    json_t *earlier = NULL;

    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        const struct value *value = &fact->values[i];

        if (!value->is_known || value->observed_ms == fact_observed(fact) ||
            !field_is_observed(fact->type, i))
            continue;
        if (!earlier)
            earlier = json_object();
        member_set_time(earlier, fact_field(fact->type, i)->name, value->observed_ms);
    }
    return earlier;
}

void fact_restore_observations(struct fact *fact, int64_t latest_ms, const json_t *earlier)
{
    fact_observe(fact, latest_ms);
    for (size_t i = FACT_ID + 1; earlier && i < fact_field_count(fact->type); i++) {
        const int64_t time_ms = member_time(earlier, fact_field(fact->type, i)->name, ZONE_UTC);

        fact->values[i].observed_ms = smaller_known(time_ms, latest_ms);
    }
}
