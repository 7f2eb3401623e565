#include "base/member.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

json_t *member(const json_t *object, const char *path)
{
    for (;;) {
        const size_t length = strcspn(path, ".");
        json_t *value = json_object_getn(object, path, length);

        if (!value || !path[length])
            return json_is_null(value) ? NULL : value;
        object = value;
        path += length + 1;
    }
}

bool member_exists(const json_t *object, const char *key)
{
    return json_object_get(object, key) != NULL;
}

static const char *value_text(const json_t *value)
{
    const char *text = json_string_value(value);

    return text && *text_skip_space(text) ? text : NULL;
}

const char *value_id(struct arena *arena, const json_t *value)
{
    if (json_is_integer(value))
        return arena_printf(arena, "%" PRId64, (int64_t)json_integer_value(value));
    if (json_is_real(value))
        return arena_printf(arena, "%.15g", json_real_value(value));
    return value_text(value);
}

double value_real(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : number_amount(value_text(value));
}

double value_count(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : number_count(value_text(value));
}

int64_t value_integer(const json_t *value)
{
    if (json_is_integer(value))
        return (int64_t)json_integer_value(value);
    const double real = value_count(value);

    return real == floor(real) && fabs(real) < (double)INT64_MAX ? (int64_t)real : UNKNOWN;
}

int64_t value_flag(const json_t *value)
{
    if (json_is_boolean(value))
        return json_is_true(value);
    if (json_is_string(value))
        return text_to_flag(value_text(value));
    const int64_t number = value_integer(value);

    return number == 0 || number == 1 ? number : UNKNOWN;
}

int64_t value_time(const json_t *value, enum zone zone)
{
    const int64_t time_ms = json_is_number(value) ? timestamp_from_epoch(json_number_value(value))
                                                  : timestamp_parse(value_text(value), zone);

    return timestamp_is_storable(time_ms) ? time_ms : UNKNOWN;
}

const char *member_text(const json_t *object, const char *path)
{
    return value_text(member(object, path));
}

bool member_is(const json_t *object, const char *path, const char *word)
{
    return text_same_word(member_text(object, path), word);
}

const char *member_id(struct arena *arena, const json_t *object, const char *path)
{
    return value_id(arena, member(object, path));
}

int64_t member_integer(const json_t *object, const char *path)
{
    return value_integer(member(object, path));
}

int64_t member_flag(const json_t *object, const char *path)
{
    return value_flag(member(object, path));
}

int64_t member_time(const json_t *object, const char *path, enum zone zone)
{
    return value_time(member(object, path), zone);
}

json_t *value_from_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *value = json_string(text);

    if (!value) {
        struct buf valid = { 0 };

        text_add_printable(&valid, text);
        value = json_string(buf_text(&valid));
        buf_free(&valid);
    }
    return value;
}

void member_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, value_from_text(text));
}

void member_set_integer(json_t *object, const char *key, int64_t value)
{
    json_object_set_new(object, key, is_known(value) ? json_integer(value) : json_null());
}

void member_set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

void member_set_flag(json_t *object, const char *key, int64_t flag)
{
    json_object_set_new(object, key, is_known(flag) ? json_boolean(flag) : json_null());
}

void member_set_time(json_t *object, const char *key, int64_t time_ms)
{
    struct arena arena = { 0 };

    member_set_text(object, key, is_known(time_ms) ? timestamp_iso(&arena, time_ms) : NULL);
    arena_free(&arena);
}

json_t *member_add_object(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *member_add_array(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *array_add_object(json_t *array)
{
    json_array_append_new(array, json_object());
    return json_array_get(array, json_array_size(array) - 1);
}

json_t *value_from_texts(const struct strings *texts)
{
    json_t *array = json_array();

    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, value_from_text(texts->items[i]));
    return array;
}

void member_set_texts(json_t *object, const char *key, const struct strings *texts)
{
    json_object_set_new(object, key, value_from_texts(texts));
}

const char *value_canonical(struct arena *arena, const json_t *value)
{
    char *dumped = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    const char *text = arena_strdup(arena, dumped);

    free(dumped);
    return text;
}
