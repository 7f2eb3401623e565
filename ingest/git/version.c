#include "ingest/git/version.h"

#include "base/text.h"

static bool is_epic(const struct fact *fact)
{
    return text_equal(fact->type->name, "epic");
}

struct fact *version_add(struct version *version, const struct fact *fact)
{
    struct fact *kept = arena_alloc(&version->arena, sizeof *kept);

    *kept = *fact;
    map_put(&version->arena, is_epic(fact) ? &version->epics : &version->tasks,
            kept->values[FACT_ID].text, kept);
    *ARRAY_PUSH(&version->arena, &version->facts) = kept;
    return kept;
}

bool version_take(struct version *version, struct fact *fact)
{
    if (version->amend)
        version->amend(version->context, fact);
    if (!version->is_overwritten || (!is_epic(fact) && !text_equal(fact->type->name, "task")))
        return version->is_only_compared;
    struct fact *same = version_find(version, fact);
    struct fact copy = *fact;

    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        if (fact->values[i].is_known && field_form(fact_field(fact->type, i)) == VALUE_TEXT)
            copy.values[i].text = arena_strdup(&version->arena, fact->values[i].text);
    }
    if (same)
        fact_merge(same, &copy, &version->arena);
    else
        version_add(version, &copy);
    return true;
}

struct fact *version_find(const struct version *version, const struct fact *fact)
{
    if (!version)
        return NULL;
    return map_get(is_epic(fact) ? &version->epics : &version->tasks, fact->values[FACT_ID].text);
}
