#include "ingest/git/version.h"

#include "base/text.h"
#include "schema/merge.h"

static bool is_epic(const struct fact *fact)
{
    return text_equal(fact->type->name, "epic");
}

static struct fact *copy(struct arena *arena, const struct fact *fact)
{
    struct fact *kept = arena_alloc(arena, sizeof *kept);

    *kept = *fact;
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        if (fact->values[i].is_known && field_form(fact_field(fact->type, i)) == VALUE_TEXT)
            kept->values[i].text = arena_strdup(arena, fact->values[i].text);
    }
    return kept;
}

bool version_take(struct version *version, const struct fact *fact)
{
    if (!version->is_overwritten || (!is_epic(fact) && !text_equal(fact->type->name, "task")))
        return version->is_only_compared;
    struct map *by_id = is_epic(fact) ? &version->epics : &version->tasks;
    struct fact *kept = copy(&version->arena, fact);
    struct fact *same = map_get(by_id, kept->values[FACT_ID].text);

    if (same) {
        fact_merge(same, kept, &version->arena);
    } else {
        map_put(&version->arena, by_id, kept->values[FACT_ID].text, kept);
        *ARRAY_PUSH(&version->arena, &version->facts) = kept;
    }
    return true;
}

const struct fact *version_find(const struct version *version, const struct fact *fact)
{
    return map_get(is_epic(fact) ? &version->epics : &version->tasks, fact->values[FACT_ID].text);
}

bool version_shares_fact(const struct version *a, const struct version *b)
{
    for (size_t i = 0; i < a->facts.count; i++) {
        if (version_find(b, a->facts.items[i]))
            return true;
    }
    return false;
}

bool version_agrees(const struct fact *a, const struct fact *b, size_t index)
{
    return fact_compare_values(fact_field(a->type, index), &a->values[index], &b->values[index]) ==
           0;
}
