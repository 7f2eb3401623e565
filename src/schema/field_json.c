#include "schema/field_json.h"

#include <math.h>

#include "base/member.h"
#include "base/text.h"
#include "schema/list.h"

/* Larger than any real count, and small enough that millions of them add up without overflow. */
static const double largest_count = 1e12;

static bool says_nothing(const struct field *field, const json_t *json)
{
    static const char *const placeholders[] = { "n/a", "null", "none", "unknown", "-", NULL };
    const char *text = json_string_value(json);

    if (!json || json_is_null(json))
        return true;
    if (!text || field->kind == FIELD_SCALAR)
        return false;
    return !*text_skip_space(text) ||
           (field_form(field) != VALUE_TEXT && text_is_one_of(text, placeholders));
}

static int read_text(struct field_reader *reader, const struct field *field, const json_t *json,
                     struct value *value, struct error *err)
{
    value->text = value_id(reader->arena, json);
    if (!value->text)
        return error_set(err, "is not text");
    if (field->kind != FIELD_WORD)
        return 0;
    value->text = text_lower(reader->arena, text_trim(reader->arena, value->text));
    if (field->words && !text_is_one_of(value->text, field->words)) {
        strings_add_once(reader->arena, &reader->ignored,
                         arena_printf(reader->arena, "unknown %s '%s'", field->name,
                                      text_shorten(reader->arena, value->text, 40)));
        value->is_known = false;
    }
    return 0;
}

static int read_number(const struct field *field, const json_t *json, struct value *value,
                       struct error *err)
{
    const double number = value_real(json);

    if (isnan(number))
        return error_set(err, "is not a number");
    if (field->kind == FIELD_REAL) {
        value->real = number;
    } else if (field->kind == FIELD_INTEGER) {
        value->integer = value_integer(json);
        if (!is_known(value->integer))
            return error_set(err, "is not a whole number");
    } else {
        if (number < 0 || number > largest_count)
            return error_set(err, number < 0 ? "is negative" : "is too large");
        value->integer = (int64_t)llround(number);
    }
    return 0;
}

static const struct field *find_member(const struct field *members, const char *name)
{
    while (members->name && strcmp(members->name, name) != 0)
        members++;
    return members->name ? members : NULL;
}

static int read_object_item(struct field_reader *reader, const struct field *members, json_t *json,
                            json_t *item, struct error *err)
{
    const char *key = NULL;
    json_t *given = NULL;

    if (!json_is_object(json))
        return error_set(err, "has an item that is not an object");
    json_object_foreach(json, key, given) {
        const struct field *field = find_member(members, key);
        struct value value = { 0 };

        if (!field)
            strings_add_once(reader->arena, &reader->ignored,
                             arena_printf(reader->arena, "unknown list member '%s'", key));
        else if (field_from_json(reader, field, given, &value, err) < 0)
            return error_set(err, "has an item whose '%s' %s", key,
                             arena_strdup(reader->arena, err->message));
        else if (value.is_known)
            json_object_set_new(item, key, field_to_json(field, &value));
    }
    return 0;
}

static int read_item(struct field_reader *reader, const struct field *field, json_t *json,
                     json_t *list, struct error *err)
{
    if (field->members)
        return read_object_item(reader, field->members, json, array_add_object(list), err);
    const char *text = value_id(reader->arena, json);

    if (text)
        json_array_append_new(list, value_from_text(text));
    return text || json_is_string(json) ? 0 : error_set(err, "has an item that is not text");
}

static int read_list(struct field_reader *reader, const struct field *field, const json_t *json,
                     struct value *value, struct error *err)
{
    if (!json_is_array(json))
        return error_set(err, "is not a list");
    json_t *list = json_array();
    int result = 0;

    for (size_t i = 0; result == 0 && i < json_array_size(json); i++)
        result = read_item(reader, field, json_array_get(json, i), list, err);
    value->text = list_canonical(reader->arena, list);
    json_decref(list);
    return result;
}

static int read_value(struct field_reader *reader, const struct field *field, const json_t *json,
                      struct value *value, struct error *err)
{
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_NAME:
    case FIELD_WORD:
        return read_text(reader, field, json, value, err);
    case FIELD_FLAG:
    case FIELD_LATCH:
        value->integer = value_flag(json);
        return is_known(value->integer) ? 0 : error_set(err, "is neither true nor false");
    case FIELD_TIME:
        value->integer = value_time(json, reader->zone);
        return is_known(value->integer) ? 0 : error_set(err, "is not an ISO 8601 time");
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

static json_t *time_to_json(int64_t time_ms)
{
    struct arena arena = { 0 };
    json_t *json = json_string(timestamp_iso(&arena, time_ms));

    arena_free(&arena);
    return json;
}

json_t *field_to_json(const struct field *field, const struct value *value)
{
    switch (field->kind) {
    case FIELD_FLAG:
    case FIELD_LATCH:
        return json_boolean(value->integer);
    case FIELD_TIME:
        return time_to_json(value->integer);
    case FIELD_REAL:
        return json_real(value->real);
    case FIELD_SCALAR:
    case FIELD_LIST:
        return json_loads(value->text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    default:
        return field_form(field) == VALUE_TEXT ? value_from_text(value->text)
                                               : json_integer(value->integer);
    }
}
