#include "schema/event_table.h"

#include "base/member.h"
#include "schema/event.h"

struct event_table {
    FILE *out;
    bool shows_milliseconds[FACT_MOST_FIELDS];
};

/* A short table is sampled whole, so its times can stay as events have them. */
#define MILLISECONDS_SQL "SELECT count(*) > 1000 AND max(%s_ms %% 1000 != 0) FROM \"%s\""

static int find_milliseconds(sqlite3 *db, const struct fact_type *type, struct event_table *table,
                             struct error *err)
{
    struct arena arena = { 0 };
    int result = 0;

    for (size_t i = 0; result == 0 && i < fact_field_count(type); i++) {
        const struct field *field = fact_field(type, i);

        if (field->kind != FIELD_TIME)
            continue;
        const char *sql = arena_printf(&arena, MILLISECONDS_SQL, field->name, type->name);
        struct query query = query_open(db, sql);

        table->shows_milliseconds[i] = query_next(&query) && query_take_integer(&query) == 1;
        result = query_close(&query, err);
    }
    arena_free(&arena);
    return result;
}

static void copy_or_null(json_t *into, const json_t *from, const char *key)
{
    json_t *value = json_object_get(from, key);

    json_object_set(into, key, value ? value : json_null());
}

/* An event leaves out milliseconds that are zero. */
static void show_milliseconds(json_t *object, const char *key)
{
    const char *time = member_text(object, key);

    if (time && !strchr(time, '.'))
        json_object_set_new(object, key, json_sprintf("%.*s.000Z", (int)strcspn(time, "Z"), time));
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

static void add_source(json_t *row, const json_t *event)
{
    json_t *source = member_add_object(row, "source");

    copy_or_null(source, member(event, "source"), "file");
    copy_or_null(source, member(event, "source"), "line");
}

static void add_observations(json_t *row, const json_t *event, const struct fact_type *type)
{
    const json_t *given = member(event, "observed_earlier");
    json_t *earlier = given ? json_object() : json_null();

    for (size_t i = FACT_ID + 1; given && i < fact_field_count(type); i++) {
        if (!field_is_observed(type, i))
            continue;
        copy_or_null(earlier, given, fact_field(type, i)->name);
        show_milliseconds(earlier, fact_field(type, i)->name);
    }
    copy_or_null(row, event, "observed");
    show_milliseconds(row, "observed");
    json_object_set_new(row, "observed_earlier", earlier);
}

static void write_row(void *context, const struct fact *fact)
{
    const struct event_table *table = context;
    json_t *event = event_of(fact);
    json_t *row = json_object();

    copy_or_null(row, event, "type");
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        const struct field *field = fact_field(fact->type, i);

        if (!event_nests_field(i))
            copy_or_null(row, event, field->name);
        if (table->shows_milliseconds[i])
            show_milliseconds(row, field->name);
        if (field->members)
            complete_items(member(row, field->name), field->members);
    }
    add_source(row, event);
    add_observations(row, event, fact->type);
    event_write_json(table->out, row, fact);
    json_decref(event);
}

int event_table_write(FILE *out, sqlite3 *db, const struct fact_type *type,
                      const struct fact_filter *filter, struct error *err)
{
    struct event_table table = { .out = out };

    if (find_milliseconds(db, type, &table, err) < 0)
        return -1;
    return store_each(db, type, filter, write_row, &table, err);
}

struct strings event_table_names(struct arena *arena)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < fact_type_count; i++)
        strings_add(arena, &names, fact_types[i].name);
    return names;
}
