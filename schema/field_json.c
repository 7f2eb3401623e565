#include "schema/field_json.h"

#include <math.h>

#include "base/member.h"
#include "base/number.h"
#include "base/text.h"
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

static const char *known_word(const struct field *field, const char *text)
{
    const char *const *word = field->words;

    while (*word && !text_same_word(*word, text))
        word++;
    return *word;
}

static void read_word(struct field_reader *reader, const struct field *field, struct value *value)
{
    struct arena *arena = reader->arena;
    const char *known = field->words ? known_word(field, value->text) : NULL;

    if (known)
        value->text = known;
    else if (text_equal(field->name, "status"))
        value->text = text_word(arena, value->text, '_');
    else
        value->text = text_lower(arena, text_trim(arena, value->text));
    if (field->words && !known) {
        strings_add_once(arena, &reader->ignored,
                         arena_printf(arena, "unknown %s '%s'", field->name,
                                      text_shorten(arena, value->text, 40)));
        value->is_known = false;
    }
}

static const char *text_of(struct arena *arena, const struct field *field, const json_t *json)
{
    const char *text = value_id(arena, json);

    return field->normalise ? field->normalise(arena, text) : text;
}

static int read_text(struct field_reader *reader, const struct field *field, const json_t *json,
                     struct value *value, struct error *err)
{
    value->text = text_of(reader->arena, field, json);
    if (!value->text)
        return error_set(err, "is not text");
    if (field->kind == FIELD_WORD)
        read_word(reader, field, value);
    return 0;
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

/* Items are written straight as text: building each as JSON first takes several times as long. */
struct item_reader {
    struct field_reader *reader;
    const struct field *list;
    size_t member_count;
    struct item_member {
        const struct field *field;
        struct value value;
    } members[FACT_MOST_FIELDS]; /* in name order */
    struct buf text;
};

static int compare_members(const void *a, const void *b)
{
    const struct item_member *left = a;
    const struct item_member *right = b;

    return strcmp(left->field->name, right->field->name);
}

static struct item_member *find_member(struct item_reader *items, const char *name)
{
    for (size_t i = 0; i < items->member_count; i++) {
        if (strcmp(items->members[i].field->name, name) == 0)
            return &items->members[i];
    }
    return NULL;
}

static int read_members(struct item_reader *items, json_t *json, struct error *err)
{
    struct field_reader *reader = items->reader;
    const char *key = NULL;
    json_t *given = NULL;

    if (!json_is_object(json))
        return error_set(err, "has an item that is not an object");
    for (size_t i = 0; i < items->member_count; i++)
        items->members[i].value.is_known = false;
    json_object_foreach(json, key, given) {
        struct item_member *found = find_member(items, key);

        if (!found)
            strings_add_once(reader->arena, &reader->ignored,
                             arena_printf(reader->arena, "unknown list member '%s'", key));
        else if (field_from_json(reader, found->field, given, &found->value, err) < 0)
            return error_set(err, "has an item whose '%s' %s", key,
                             arena_strdup(reader->arena, err->message));
    }
    return 0;
}

static void write_member(struct item_reader *items, const struct item_member *known)
{
    const enum field_kind kind = known->field->kind;

    list_write_key(&items->text, known->field->name);
    if (kind == FIELD_TEXT || kind == FIELD_WORD) {
        list_write_text(&items->text, known->value.text);
    } else if (kind == FIELD_COUNT) {
        buf_printf(&items->text, "%" PRId64, known->value.integer);
    } else {
        json_t *json = field_to_json(known->field, &known->value);

        buf_puts(&items->text, value_canonical(items->reader->arena, json));
        json_decref(json);
    }
}

/* Gives the item's id, or NULL. */
static const char *write_members(struct item_reader *items)
{
    const struct item_member *id = find_member(items, "id");

    buf_putc(&items->text, '{');
    for (size_t i = 0; i < items->member_count; i++) {
        if (items->members[i].value.is_known)
            write_member(items, &items->members[i]);
    }
    buf_putc(&items->text, '}');
    return id && id->value.is_known ? id->value.text : NULL;
}

static int read_item(struct item_reader *items, json_t *json, struct list_items *list,
                     struct error *err)
{
    struct arena *arena = items->reader->arena;
    struct list_item item = { 0 };

    buf_truncate(&items->text, 0);
    if (items->member_count > 0) {
        if (read_members(items, json, err) < 0)
            return -1;
        item.id = write_members(items);
    } else {
        const char *text = text_of(arena, items->list, json);

        if (!text)
            return json_is_string(json) ? 0 : error_set(err, "has an item that is not text");
        list_write_text(&items->text, text);
    }
    item.text = arena_strndup(arena, items->text.data, items->text.length);
    *ARRAY_PUSH(arena, list) = item;
    return 0;
}

static int read_list(struct field_reader *reader, const struct field *field, const json_t *json,
                     struct value *value, struct error *err)
{
    if (!json_is_array(json))
        return error_set(err, "is not a list");
    struct item_reader items = { .reader = reader, .list = field };
    struct list_items list = { 0 };
    int result = 0;

    for (const struct field *each = field->members; each && each->name; each++)
        items.members[items.member_count++].field = each;
    sort_items(items.members, items.member_count, sizeof *items.members, compare_members);
    for (size_t i = 0; result == 0 && i < json_array_size(json); i++)
        result = read_item(&items, json_array_get(json, i), &list, err);
    value->text = list_join(reader->arena, &list);
    buf_free(&items.text);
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
