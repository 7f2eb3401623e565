#include "schema/event.h"

#include <float.h>

#include "base/inert.h"
#include "base/member.h"
#include "base/text.h"

static int read_field(struct field_reader *reader, struct fact *fact, size_t index,
                      const json_t *json, struct error *err)
{
    const struct field *field = fact_field(fact->type, index);

    if (field_from_json(reader, field, json, &fact->values[index], err) == 0)
        return 0;
    return error_set(err, "'%s' %s", field->name, arena_strdup(reader->arena, err->message));
}

static int read_source(struct field_reader *reader, struct fact *fact, const json_t *source,
                       struct error *err)
{
    const json_t *file = json_is_string(source) ? source : member(source, "file");

    if (read_field(reader, fact, FACT_SOURCE_FILE, file, err) < 0)
        return -1;
    return file ? read_field(reader, fact, FACT_SOURCE_LINE, member(source, "line"), err) : 0;
}

int event_to_fact(struct field_reader *reader, const struct fact_type *type, json_t *event,
                  struct fact *fact, struct error *err)
{
    static const char *const envelope[] = { "type", "source", "observed", "observed_earlier",
                                            NULL };
    const char *key = NULL;
    json_t *json = NULL;

    *fact = (struct fact){ .type = type };
    json_object_foreach(event, key, json) {
        const int index = fact_field_index(type, key);

        if (index >= 0 && read_field(reader, fact, (size_t)index, json, err) < 0)
            return -1;
        if (index < 0 && !text_is_one_of(key, envelope))
            strings_add_once(reader->arena, &reader->ignored,
                             arena_printf(reader->arena, "unknown field '%s' of '%s'",
                                          text_shorten(reader->arena, key, 40), type->name));
    }
    if (!fact->values[FACT_ID].is_known)
        return error_set(err, "'id' is missing");
    fact_restore_observations(fact, member_time(event, "observed", ZONE_UTC),
                              member(event, "observed_earlier"));
    return read_source(reader, fact, member(event, "source"), err);
}

static void add_field(json_t *object, const char *key, const struct fact *fact, size_t index)
{
    if (fact->values[index].is_known)
        json_object_set_new(object, key,
                            field_to_json(fact_field(fact->type, index), &fact->values[index]));
}

/* 0.1 should read 0.1, but a value that needs all 17 digits must keep them. */
static size_t digits_needed(const struct fact *fact)
{
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        char text[32];

        if (!fact->values[i].is_known || fact_field(fact->type, i)->kind != FIELD_REAL)
            continue;
        snprintf(text, sizeof text, "%.*g", DBL_DIG, fact->values[i].real);
        if (text_to_real(text) != fact->values[i].real)
            return DBL_DECIMAL_DIG;
    }
    return DBL_DIG;
}

json_t *event_of(const struct fact *fact)
{
    json_t *event = json_object();
    json_t *earlier = fact_earlier_observations(fact);

    member_set_text(event, "type", fact->type->name);
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        if (!event_nests_field(i))
            add_field(event, fact_field(fact->type, i)->name, fact, i);
    }
    if (fact->values[FACT_SOURCE_FILE].is_known) {
        json_t *source = member_add_object(event, "source");

        add_field(source, "file", fact, FACT_SOURCE_FILE);
        add_field(source, "line", fact, FACT_SOURCE_LINE);
    }
    member_set_time(event, "observed", fact_observed(fact));
    if (earlier)
        json_object_set_new(event, "observed_earlier", earlier);
    return event;
}

void event_write_json(FILE *out, json_t *json, const struct fact *fact)
{
    inert_print_json(out, json, JSON_COMPACT | JSON_REAL_PRECISION(digits_needed(fact)));
    fputc('\n', out);
    json_decref(json);
}

void event_write(FILE *out, const struct fact *fact)
{
    event_write_json(out, event_of(fact), fact);
}
