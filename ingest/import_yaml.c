#include "ingest/import_yaml.h"

json_t *import_yaml(struct import *import, struct error *err)
{
    json_t *root = source_yaml(import->source, err);
    const int64_t line = import->source->document.repeated_key_line;

    if (root && line > 0)
        import_warn(import, line, "a key is given twice, and only its last value was read");
    return root;
}

void import_put_with_stand_in(struct import *import, struct fact *fact, int64_t line,
                              const char *field_name, int64_t observed_ms)
{
    const int64_t rest_observed_ms = import->observed_ms;
    const int index = fact_field_index(fact->type, field_name);
    struct fact rest = *fact;

    if (index < 0)
        bug("'%s' has no field '%s'", fact->type->name, field_name);
    if (fact->values[index].is_known) {
        import->observed_ms = smaller_known(known_or(observed_ms, 0), rest_observed_ms);
        import_put(import, fact, line);
        import->observed_ms = rest_observed_ms;
        import->record->facts--; /* the two halves are one fact */
    }
    rest.values[index].is_known = false;
    import_put(import, &rest, line);
}
