/* The scanner against jansson: both must see the same in seeded random documents. */
#include "base/scan.h"

#include <jansson.h>

#include "unit.h"

enum {
    DOCUMENTS = 4000,
    MOST_DEPTH = 4
};

struct generator {
    uint64_t state;
    struct buf text;
};

static size_t below(struct generator *generator, size_t bound)
{
    generator->state = generator->state * UINT64_C(6364136223846793005) + 1;
    return (size_t)(generator->state >> 33U) % bound;
}

static void add_one_of(struct generator *generator, const char *const *choices, size_t count)
{
    buf_puts(&generator->text, choices[below(generator, count)]);
}

static void add_space(struct generator *generator)
{
    static const char *const spaces[] = { "", "", "", " ", "\t", "\r\n  " };

    add_one_of(generator, spaces, COUNT_OF(spaces));
}

/* Long enough, and dense enough in backslashes, to put every case on a block's edge. */
static void add_characters(struct generator *generator)
{
    static const char *const pieces[] = {
        "a",       "n",
        "u",       "plain words ",
        "\\\\",    "\\\\\\\\",
        "\\\"",    "\\n",
        "\\t",     "\\/",
        "{",       "}",
        "[",       "]",
        ":",       ",",
        "é",       "日",
        "😀",       "\\u00e9",
        "\\u65E5", "\\ud83d\\ude00",
        "\\u000a", "\\u0022",
    };
    const size_t kinds = below(generator, 2) ? COUNT_OF(pieces) : 9;

    for (size_t left = below(generator, below(generator, 3) ? 8 : 150); left > 0; left--)
        add_one_of(generator, pieces, kinds);
}

static void add_value(struct generator *generator, int depth);

static void add_container(struct generator *generator, bool is_object, int depth)
{
    const size_t count = below(generator, 5);

    buf_putc(&generator->text, is_object ? '{' : '[');
    for (size_t i = 0; i < count; i++) {
        buf_puts(&generator->text, i ? "," : "");
        add_space(generator);
        if (is_object) {
            buf_printf(&generator->text, "\"%zu", i);
            add_characters(generator);
            buf_putc(&generator->text, '"');
            add_space(generator);
            buf_putc(&generator->text, ':');
        }
        add_value(generator, depth + 1);
    }
    add_space(generator);
    buf_putc(&generator->text, is_object ? '}' : ']');
}

static void add_value(struct generator *generator, int depth)
{
    static const char *const literals[] = { "true",   "false", "null",  "0",
                                            "184467", "-3",    "2.5e3", "12.0" };
    const size_t kind = below(generator, depth < MOST_DEPTH ? 5 : 3);

    add_space(generator);
    if (kind == 0) {
        add_one_of(generator, literals, COUNT_OF(literals));
    } else if (kind < 3) {
        buf_putc(&generator->text, '"');
        add_characters(generator);
        buf_putc(&generator->text, '"');
    } else {
        add_container(generator, kind == 3, depth);
    }
    add_space(generator);
}

static void check_string(struct arena *arena, struct span span, const char *expected)
{
    const size_t length = strlen(expected);
    int64_t lines = length > 0;

    for (size_t i = 0; i + 1 < length; i++)
        lines += expected[i] == '\n';
    assert_string_equal(text_or(span_text(arena, span), ""), expected);
    assert_int_equal(span_measure(span).bytes, length);
    assert_int_equal(span_measure(span).lines, lines);
}

static void check_value(struct arena *arena, struct scan *scan, json_t *expected);

static void check_object(struct arena *arena, struct scan *scan, json_t *expected)
{
    const char *name = NULL;
    json_t *value = NULL;
    struct span key;

    assert_true(scan_enter(scan, '{'));
    json_object_foreach(expected, name, value) {
        assert_true(scan_key(scan, &key));
        check_string(arena, key, name);
        check_value(arena, scan, value);
    }
    assert_false(scan_key(scan, &key));
}

static void check_array(struct arena *arena, struct scan *scan, const json_t *expected)
{
    assert_true(scan_enter(scan, '['));
    for (size_t i = 0; i < json_array_size(expected); i++) {
        assert_true(scan_item(scan));
        check_value(arena, scan, json_array_get(expected, i));
    }
    assert_false(scan_item(scan));
}

/* Stepping over a value and walking through it must end at the same place. */
static void check_value(struct arena *arena, struct scan *scan, json_t *expected)
{
    struct scan skipping = *scan;
    const struct span span = scan_value(&skipping);

    if (json_is_object(expected))
        check_object(arena, scan, expected);
    else if (json_is_array(expected))
        check_array(arena, scan, expected);
    else
        *scan = skipping;
    assert_false(scan->has_failed);
    assert_ptr_equal(scan->at, skipping.at);
    assert_int_equal(span_is_true(span), json_is_true(expected));
    if (json_is_string(expected))
        check_string(arena, span, json_string_value(expected));
    if (json_is_number(expected)) {
        const double number = json_number_value(expected);

        assert_true(span_real(span) == number);
        assert_true(span_count(span) == (number < 0 ? UNKNOWN : (int64_t)number));
    }
}

/* In a block of its exact size, so that a sanitizer sees any read past the end. */
static struct scan scan_copy(const char *text, size_t length, char **copy)
{
    *copy = memcpy(xrealloc(NULL, length), text, length);
    return scan_of((struct span){ *copy, length });
}

TEST(the_scanner_sees_what_jansson_sees)
{
    for (uint64_t seed = 1; seed <= DOCUMENTS; seed++) {
        struct generator generator = { seed };
        char *copy = NULL;

        add_container(&generator, true, 0);
        json_t *expected = json_loads(generator.text.data, 0, NULL);
        struct scan scan = scan_copy(generator.text.data, generator.text.length, &copy);

        assert_non_null(expected);
        check_value(arena, &scan, expected);
        json_decref(expected);
        buf_free(&generator.text);
        free(copy);
        arena_reset(arena);
    }
}

TEST(every_truncation_is_noticed)
{
    static const struct scan_field no_fields[] = { { 0 } };

    for (uint64_t seed = 1; seed <= DOCUMENTS / 20; seed++) {
        struct generator generator = { seed };

        add_container(&generator, true, 2);
        for (size_t length = 0; length < generator.text.length; length++) {
            char *copy = NULL;
            struct scan scan = scan_copy(generator.text.data, length, &copy);

            scan_fields(&scan, no_fields, NULL);
            assert_true(scan.has_failed);
            free(copy);
        }
        buf_free(&generator.text);
    }
}

static struct span span_of(const char *text)
{
    return (struct span){ text, strlen(text) };
}

TEST(what_jansson_refuses_is_read)
{
    const struct span record =
        span_of("{\"cut\":\"a\\ud83d\",\"nul\":\"\\u0000\",\"raw\":\"\xFF\",\"in\":{\"n\":7}}");

    assert_string_equal(span_text(arena, span_member(record, "cut")), "a\xEF\xBF\xBD");
    assert_string_equal(span_text(arena, span_member(record, "nul")), "\xEF\xBF\xBD");
    assert_int_equal(span_measure(span_member(record, "raw")).bytes, 1);
    assert_int_equal(span_count(span_member(record, "in.n")), 7);
}

TEST(a_key_inside_text_or_another_object_is_not_a_member)
{
    const struct span record =
        span_of("{\"text\":\"\\\"n\\\":1\",\"in\":{\"n\":2},\"list\":[{\"n\":3}]}");

    assert_null(span_member(record, "n").start);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scanner_sees_what_jansson_sees),
        cmocka_unit_test(every_truncation_is_noticed),
        cmocka_unit_test(what_jansson_refuses_is_read),
        cmocka_unit_test(a_key_inside_text_or_another_object_is_not_a_member),
    };

    return cmocka_run_group_tests_name("scan", tests, NULL, NULL);
}
