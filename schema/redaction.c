/* The one redaction that every fact passes on its way into a database. */
#include "base/member.h"
#include "base/redact.h"
#include "base/text.h"
#include "schema/fact.h"
#include "schema/list.h"

/* Any other text may tell one thing from another, or refer to one. */
static bool is_prose(const struct field *field)
{
    static const char *const names[] = { "detail",        "title",       "summary",        "caveat",
                                         "justification", "skip_reason", "failure_reason", NULL };

    return field->kind == FIELD_SCALAR || text_is_one_of(field->name, names) ||
           (field->kind == FIELD_TEXT && text_equal(field->name, "subject"));
}

static const char *redact_text(struct arena *arena, const struct field *field, const char *text)
{
    const char *redacted = redact_name(arena, text);

    return redacted != text && is_prose(field) ? redact(arena, text) : redacted;
}

static const struct field *member_field(const struct field *list, const char *name)
{
    for (const struct field *member = list->members; member && member->name; member++) {
        if (text_equal(member->name, name))
            return member;
    }
    return list;
}

/* A new reference. */
static json_t *redact_json(struct arena *arena, const struct field *field, json_t *json)
{
    const char *key = NULL;
    json_t *value = NULL;

    if (json_is_string(json))
        return value_from_text(redact_text(arena, field, json_string_value(json)));
    if (!json_is_array(json) && !json_is_object(json))
        return json_incref(json);
    json_t *copy = json_is_array(json) ? json_array() : json_object();

    for (size_t i = 0; i < json_array_size(json); i++)
        json_array_append_new(copy, redact_json(arena, field, json_array_get(json, i)));
    json_object_foreach(json, key, value) {
        json_object_set_new(copy, redact_name(arena, key),
                            json_is_string(value) && secret_is_named(key, strlen(key))
                                ? json_string(REDACTED)
                                : redact_json(arena, member_field(field, key), value));
    }
    return copy;
}

/* A list can hold a million results, so it is parsed only if its text shows a secret. */
static const char *redact_json_text(struct arena *arena, const struct field *field,
                                    const char *text)
{
    struct secret secret;

    if (!secret_find(text, text, &secret))
        return text;
    json_t *json = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    json_t *redacted = redact_json(arena, field, json);
    const char *result = field->kind == FIELD_LIST ? list_canonical(arena, redacted)
                                                   : value_canonical(arena, redacted);

    json_decref(redacted);
    json_decref(json);
    return text_equal(result, text) ? text : result;
}

static const char *redact_value(struct arena *arena, const struct fact *fact, size_t index)
{
    const struct field *field = fact_field(fact->type, index);
    const char *text = fact->values[index].text;
    const bool is_setting = field->kind == FIELD_SCALAR && text_equal(fact->type->name, "setting");
    const char *key = is_setting ? fact_text(fact, "key") : NULL;

    if (key && text[0] == '"' && secret_is_named(key, strlen(key)))
        return "\"" REDACTED "\"";
    if (field->kind == FIELD_SCALAR || field->kind == FIELD_LIST)
        return redact_json_text(arena, field, text);
    return redact_text(arena, field, text);
}

bool fact_redact(struct fact *fact, struct arena *arena, struct map *clean_names)
{
    bool has_changed = false;

    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        const struct field *field = fact_field(fact->type, i);
        struct value *value = &fact->values[i];

        if (!value->is_known || field_form(field) != VALUE_TEXT || field->words ||
            (field->kind == FIELD_NAME && map_get(clean_names, value->text)))
            continue;
        const char *redacted = redact_value(arena, fact, i);

        if (field->kind == FIELD_NAME && redacted == value->text)
            map_add(arena, clean_names, redacted);
        has_changed = has_changed || redacted != value->text;
        value->text = redacted;
    }
    return has_changed;
}
