/* The event format: facts as JSON, one a line. */
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "schema/event.h"

static const struct fact_type *type_of(const json_t *event)
{
    const char *name = member_text(event, "type");
    const struct fact_type *type = name ? fact_type_find(name) : NULL;

    for (size_t i = 0; !type && i < fact_type_count; i++) {
        if (text_same_word(name, fact_types[i].name))
            type = &fact_types[i];
    }
    return type;
}

static bool is_event(const json_t *record)
{
    return type_of(record) && member(record, "id");
}

static bool recognises(struct source *source)
{
    return source_has_record(source, is_event);
}

static void put_event(struct import *import, struct fact *fact, int64_t line)
{
    int64_t latest_ms = UNKNOWN;

    if (is_known(fact_observed(fact))) {
        import_put_exported(import, fact);
        return;
    }
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        if (fact->values[i].is_known && fact_field(fact->type, i)->kind == FIELD_TIME)
            latest_ms = larger(latest_ms, fact->values[i].integer);
    }
    import_observed_at(import, latest_ms);
    import_put(import, fact, line);
}

static void read_event(struct import *import, json_t *event, int64_t line, void *scratch)
{
    arena_reset(scratch);
    const char *type_name = member_text(event, "type");
    const struct fact_type *type = type_of(event);
    struct field_reader reader = { .arena = scratch, .zone = ZONE_UTC };
    struct fact fact;
    struct error err;

    if (!type_name)
        import_warn(import, line, "'type' is missing");
    else if (!type)
        import_warn(import, line, "unknown type '%s'", text_shorten(scratch, type_name, 40));
    else if (event_to_fact(&reader, type, event, &fact, &err) < 0)
        import_warn(import, line, "%s", err.message);
    else
        put_event(import, &fact, line);
    for (size_t i = 0; i < reader.ignored.count; i++)
        import_warn(import, line, "%s", reader.ignored.items[i]);
}

static int load(struct import *import, struct error *err)
{
    struct arena scratch = { 0 };
    const int result = import_each_new_record(import, read_event, &scratch, err);

    arena_free(&scratch);
    return result;
}

const struct importer events_importer = {
    .name = "events",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_APPENDED,
};
