/* Single fields to and from JSON. */
#include <math.h>

#include "base/member.h"
#include "base/number.h"
#include "base/text.h"
#include "schema/event.h"
#include "schema/list.h"

static bool says_nothing(const struct field *field, const json_t *json)
{
    static const char *const placeholders[] = { "n/a", "null", "none", "unknown", "-", NULL };
    const char *text = json_string_value(json);

    if (!json || json_is_null(json))
        return true;
    if (!text || field->kind == FIELD_SCALAR)
        return false;
    return !*text_skip_blank(text) ||
           (field_form(field) != VALUE_TEXT && text_is_one_of(text, placeholders));
}

static void read_word(struct field_reader *reader, const struct field *field, struct value *value)
{
    struct arena *arena = reader->arena;

    for (const char *const *word = field->words; word && *word; word++) {
        if (text_same_word(*word, value->text)) {
            value->text = *word;
            return;
        }
    }
    value->text = text_equal(field->name, "status")
                      ? text_word(arena, value->text, '_')
                      : text_lower(arena, text_trim(arena, value->text));
    value->is_known = !field->words;
    if (field->words)
        strings_add_once(arena, &reader->ignored,
                         arena_printf(arena, "unknown %s '%s'", field->name,
                                      text_shorten(arena, value->text, 40)));
}

static const char *text_of(struct arena *arena, const struct field *field, const json_t *json)
{
    const char *text = value_id(arena, json);

    return field->normalise ? field->normalise(arena, text) : text;
}

static int read_number(const struct field *field, const json_t *json, struct value *value,
                       struct error *err)
{
    const double number = field->kind == FIELD_REAL ? value_real(json) : value_count(json);

    if (isnan(number) && number_is_ambiguous(json_string_value(json)))
        return error_set(err,
                         "is ambiguous: %s may have thousands or a fraction; write a plain number",
                         text_skip_blank(json_string_value(json)));
    if (isnan(number))
        return error_set(err, "is not a number");
    if (field->kind == FIELD_REAL) {
        value->real = number;
    } else if (field->kind == FIELD_INTEGER) {
        value->integer = value_integer(json);
        if (!is_known(value->integer))
            return error_set(err, "is not a whole number");
    } else {
        if (number < 0 || number > (double)LARGEST_COUNT)
            return error_set(err, number < 0 ? "is negative" : "is too large");
        value->integer = (int64_t)llround(number);
    }
    return 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct field *const *)a)->name, (*(const struct field *const *)b)->name);
}

static void note_unknown_members(struct field_reader *reader, const struct field *const *members,
                                 json_t *item)
{
    const char *key = NULL;
    json_t *given = NULL;

    json_object_foreach(item, key, given) {
        const struct field *const *field = members;

        while (*field && strcmp((*field)->name, key) != 0)
            field++;
        if (!*field)
            strings_add_once(reader->arena, &reader->ignored,
                             arena_printf(reader->arena, "unknown list member '%s'", key));
    }
}

/* Straight as text: building each item as JSON first takes several times as long. */
static void write_member(struct arena *arena, struct buf *text, const struct field *field,
                         const struct value *value)
{
    list_write_key(text, field->name);
    if (field->kind == FIELD_TEXT || field->kind == FIELD_WORD) {
        list_write_text(text, value->text);
    } else if (field->kind == FIELD_COUNT) {
        buf_printf(text, "%" PRId64, value->integer);
    } else {
        json_t *json = field_to_json(field, value);

        buf_puts(text, value_canonical(arena, json));
        json_decref(json);
    }
}

/* The members are in name order, and end with NULL. */
static int read_object(struct field_reader *reader, const struct field *const *members,
                       json_t *item, struct buf *text, const char **id, struct error *err)
{
    size_t found = 0;

    if (!json_is_object(item))
        return error_set(err, "has an item that is not an object");
    buf_putc(text, '{');
    for (const struct field *const *field = members; *field && found < json_object_size(item);
         field++) {
        const json_t *given = json_object_get(item, (*field)->name);
        struct value value = { 0 };

        found += given != NULL;
        if (field_from_json(reader, *field, given, &value, err) < 0)
            return error_set(err, "has an item whose '%s' %s", (*field)->name,
                             arena_strdup(reader->arena, err->message));
        if (value.is_known)
            write_member(reader->arena, text, *field, &value);
        if (value.is_known && text_equal((*field)->name, "id"))
            *id = value.text;
    }
    buf_putc(text, '}');
    if (found < json_object_size(item))
        note_unknown_members(reader, members, item);
    return 0;
}

static int read_list(struct field_reader *reader, const struct field *field, const json_t *json,
                     struct value *value, struct error *err)
{
    struct arena *arena = reader->arena;
    const struct field *members[FACT_MOST_FIELDS] = { 0 };
    size_t count = 0;
    struct list_items list = { 0 };
    struct buf text = { 0 };
    int result = json_is_array(json) ? 0 : error_set(err, "is not a list");

    for (; field->members && field->members[count].name; count++)
        members[count] = &field->members[count];
    sort_items(members, count, sizeof *members, compare_names);
    for (size_t i = 0; result == 0 && i < json_array_size(json); i++) {
        json_t *item = json_array_get(json, i);
        const char *plain = count == 0 ? text_of(arena, field, item) : NULL;
        const char *id = NULL;

        buf_truncate(&text, 0);
        if (count > 0)
            result = read_object(reader, members, item, &text, &id, err);
        else if (plain)
            list_write_text(&text, plain);
        else if (!json_is_string(item))
            result = error_set(err, "has an item that is not text");
        if (text.length > 0)
            *ARRAY_PUSH(arena, &list) = (struct list_item){ id, arena_strdup(arena, text.data) };
    }
    value->text = list_join(arena, &list);
    buf_free(&text);
    return result;
}

static int read_value(struct field_reader *reader, const struct field *field, const json_t *json,
                      struct value *value, struct error *err)
{
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_NAME:
    case FIELD_WORD:
        value->text = text_of(reader->arena, field, json);
        if (value->text && field->kind == FIELD_WORD)
            read_word(reader, field, value);
        return value->text ? 0 : error_set(err, "is not text");
    case FIELD_FLAG:
    case FIELD_LATCH:
        value->integer = value_flag(json);
        return is_known(value->integer) ? 0 : error_set(err, "is neither true nor false");
    case FIELD_TIME:
        value->integer = value_time(json, reader->zone);
        if (is_known(value->integer))
            return 0;
        return error_set(err, "%s", timestamp_problem(reader->arena, json_string_value(json)));
    case FIELD_SCALAR:
        value->text = value_canonical(reader->arena, json);
        return 0;
    case FIELD_LIST:
        return read_list(reader, field, json, value, err);
    default:
        return read_number(field, json, value, err);
    }
}

int field_from_json(struct field_reader *reader, const struct field *field, const json_t *json,
                    struct value *value, struct error *err)
{
    struct value read = { .is_known = true, .observed_ms = value->observed_ms };

    if (says_nothing(field, json))
        return 0;
    if (read_value(reader, field, json, &read, err) < 0)
        return -1;
    if (read.is_known)
        *value = read;
    return 0;
}

json_t *field_to_json(const struct field *field, const struct value *value)
{
    if (field->kind == FIELD_FLAG || field->kind == FIELD_LATCH)
        return json_boolean(value->integer);
    if (field->kind == FIELD_SCALAR || field->kind == FIELD_LIST)
        return json_loads(value->text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (field_form(field) == VALUE_TEXT)
        return value_from_text(value->text);
    if (field->kind != FIELD_TIME)
        return field->kind == FIELD_REAL ? json_real(value->real) : json_integer(value->integer);
    struct arena arena = { 0 };
    json_t *json = json_string(timestamp_iso(&arena, value->integer));

    arena_free(&arena);
    return json;
}
