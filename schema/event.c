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

int event_to_fact(struct field_reader *reader, const struct fact_type *type, json_t *event,
                  struct fact *fact, struct error *err)
{
    static const char *const envelope[] = { "type", "source", "observed", "observed_earlier",
                                            NULL };
    const json_t *source = member(event, "source");
    const json_t *file = json_is_string(source) ? source : member(source, "file");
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
    if (read_field(reader, fact, FACT_SOURCE_FILE, file, err) < 0)
        return -1;
    return file ? read_field(reader, fact, FACT_SOURCE_LINE, member(source, "line"), err) : 0;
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

/* Readers such as DuckDB guess a table's columns from its first rows, so all rows have one form. */
struct table {
    FILE *out;
    bool shows_milliseconds[FACT_MOST_FIELDS];
};

/* An event leaves out milliseconds that are zero. */
static void show_milliseconds(json_t *object, const char *key)
{
    const char *time = member_text(object, key);

    if (time && !strchr(time, '.'))
        json_object_set_new(object, key, json_sprintf("%.*s.000Z", (int)strcspn(time, "Z"), time));
}

static void copy_or_null(json_t *into, const json_t *from, const char *key)
{
    json_t *value = json_object_get(from, key);

    json_object_set(into, key, value ? value : json_null());
}

static void complete_items(json_t *list, const struct field *members)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_object();

        for (const struct field *each = members; each->name; each++)
            copy_or_null(item, json_array_get(list, i), each->name);
        json_array_set_new(list, i, item);
    }
}

static void add_field(json_t *object, const char *key, const struct fact *fact, size_t index,
                      const struct table *table)
{
    const struct field *field = fact_field(fact->type, index);

    if (fact->values[index].is_known)
        json_object_set_new(object, key, field_to_json(field, &fact->values[index]));
    else if (table)
        json_object_set_new(object, key, json_null());
    if (table && table->shows_milliseconds[index])
        show_milliseconds(object, key);
    if (table && field->members)
        complete_items(member(object, key), field->members);
}

static void complete_observations(json_t *row, const struct fact_type *type)
{
    const json_t *given = member(row, "observed_earlier");
    json_t *earlier = given ? json_object() : json_null();

    for (size_t i = FACT_ID + 1; given && i < fact_field_count(type); i++) {
        if (!field_is_observed(type, i))
            continue;
        copy_or_null(earlier, given, fact_field(type, i)->name);
        show_milliseconds(earlier, fact_field(type, i)->name);
    }
    show_milliseconds(row, "observed");
    json_object_set_new(row, "observed_earlier", earlier);
}

/* `table` is NULL for a plain event. */
static void write_event(FILE *out, const struct fact *fact, const struct table *table)
{
    json_t *event = json_object();
    json_t *earlier = fact_earlier_observations(fact);

    member_set_text(event, "type", fact->type->name);
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        if (i != FACT_SOURCE_FILE && i != FACT_SOURCE_LINE)
            add_field(event, fact_field(fact->type, i)->name, fact, i, table);
    }
    if (table || fact->values[FACT_SOURCE_FILE].is_known) {
        json_t *source = member_add_object(event, "source");

        add_field(source, "file", fact, FACT_SOURCE_FILE, table);
        add_field(source, "line", fact, FACT_SOURCE_LINE, table);
    }
    member_set_time(event, "observed", fact_observed(fact));
    if (earlier)
        json_object_set_new(event, "observed_earlier", earlier);
    if (table)
        complete_observations(event, fact->type);
    inert_print_json(out, event, JSON_COMPACT | JSON_REAL_PRECISION(digits_needed(fact)));
    fputc('\n', out);
    json_decref(event);
}

void event_write(FILE *out, const struct fact *fact)
{
    write_event(out, fact, NULL);
}

static void write_row(void *context, const struct fact *fact)
{
    const struct table *table = context;

    write_event(table->out, fact, table);
}

/* A short table is sampled whole, so its times can stay as events have them. */
#define MILLISECONDS_SQL "SELECT count(*) > 1000 AND max(%s_ms %% 1000 != 0) FROM \"%s\""

int event_table_write(FILE *out, sqlite3 *db, const struct fact_type *type,
                      const struct fact_filter *filter, struct error *err)
{
    struct table table = { out };

    for (size_t i = 0; i < fact_field_count(type); i++) {
        char sql[256];
        int64_t has_some = 0;

        snprintf(sql, sizeof sql, MILLISECONDS_SQL, fact_field(type, i)->name, type->name);
        if (fact_field(type, i)->kind == FIELD_TIME && sql_integer(db, sql, &has_some, err) < 0)
            return -1;
        table.shows_milliseconds[i] = has_some == 1;
    }
    return store_each(db, type, filter, write_row, &table, err);
}

struct strings event_table_names(struct arena *arena)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < fact_type_count; i++)
        strings_add(arena, &names, fact_types[i].name);
    return names;
}
