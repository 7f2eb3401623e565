/* The JSON scanner against jansson, and the two kinds of stored list that are read with it. */
#include "base/scan.h"

#include <math.h>

#include "../fuzz.h"
#include "base/member.h"
#include "schema/list.h"
#include "schema/test_results.h"

enum {
    MOST_DEPTH = 64
};

static const char tests_sql[] =
    "INSERT INTO tests VALUES (1, 'a', 'a.py'), (2, 'b\"', NULL), (3, NULL, 'c.py')";

/* Whatever the text is, every step must stay within it. */
static void walk(struct arena *arena, struct span span, int depth)
{
    struct scan scan = scan_of(span);
    const bool is_object = scan_peek(&scan) == '{';
    struct span key = { 0 };

    span_text(arena, span);
    REQUIRE(span_measure(span).bytes >= 0 && span_measure(span).bytes <= (int64_t)span.length);
    REQUIRE(span_count(span) >= 0 || !is_known(span_count(span)));
    if (depth == MOST_DEPTH || !scan_enter(&scan, is_object ? '{' : '['))
        return;
    while (is_object ? scan_key(&scan, &key) : scan_item(&scan)) {
        span_text(arena, key);
        walk(arena, scan_value(&scan), depth + 1);
    }
    REQUIRE(scan.at <= scan.end);
}

static void compare_string(struct arena *arena, struct span span, const char *expected)
{
    const size_t length = strlen(expected);
    int64_t lines = length > 0;

    for (size_t i = 0; i + 1 < length; i++)
        lines += expected[i] == '\n';
    REQUIRE(text_equal(text_or(span_text(arena, span), ""), expected));
    REQUIRE(span_measure(span).bytes == (int64_t)length);
    REQUIRE(span_measure(span).lines == lines);
}

static void compare_scalar(struct arena *arena, struct span span, const json_t *expected)
{
    REQUIRE(span_is_true(span) == json_is_true(expected));
    REQUIRE(span_is_string(span) == json_is_string(expected));
    if (json_is_string(expected))
        compare_string(arena, span, json_string_value(expected));
    if (json_is_number(expected) && !isnan(span_real(span)))
        REQUIRE(span_real(span) == json_number_value(expected));
    if (json_is_number(expected) && is_known(span_count(span)))
        REQUIRE((double)span_count(span) == json_number_value(expected));
}

static void compare(struct arena *arena, struct scan *scan, json_t *expected)
{
    struct span key;

    if (json_is_object(expected)) {
        const char *name = NULL;
        json_t *value = NULL;

        REQUIRE(scan_enter(scan, '{'));
        json_object_foreach(expected, name, value) {
            REQUIRE(scan_key(scan, &key));
            compare_string(arena, key, name);
            compare(arena, scan, value);
        }
        REQUIRE(!scan_key(scan, &key));
    } else if (json_is_array(expected)) {
        REQUIRE(scan_enter(scan, '['));
        for (size_t i = 0; i < json_array_size(expected); i++) {
            REQUIRE(scan_item(scan));
            compare(arena, scan, json_array_get(expected, i));
        }
        REQUIRE(!scan_item(scan));
    } else {
        compare_scalar(arena, scan_value(scan), expected);
    }
    REQUIRE(!scan->has_failed);
}

/* The order of imports must not matter, nor a repeated one. */
static void unite(struct arena *arena, const json_t *first, const json_t *second)
{
    const char *a = list_canonical(arena, first);
    const char *b = list_canonical(arena, second);
    const char *united = list_union(arena, a, b);

    REQUIRE(fuzz_is_json(united));
    REQUIRE(text_equal(united, list_union(arena, b, a)));
}

/* As in a database that another program has written to. */
static void unpack_results(struct arena *arena, const char *packed)
{
    sqlite3 *db = fuzz_database();
    struct query insert = query_open(db, "INSERT INTO test_lists VALUES (1, :results)");
    struct test_reader *reader = test_reader_open(db);
    const char *list = NULL;
    struct error err;

    query_bind_text(&insert, ":results", packed);
    REQUIRE_SUCCESS(query_finish(&insert, &err), &err);
    REQUIRE_SUCCESS(sql_execute(db, tests_sql, &err), &err);
    if (test_results_list(reader, 1, arena, &list, &err) == 0)
        REQUIRE(fuzz_is_json(list) || !fuzz_is_json(packed));
    test_reader_close(reader);
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    const struct span whole = { text, length };
    struct scan scan = scan_of(whole);
    /* jansson passes over a NUL after a number. */
    json_t *root = strlen(text) == length ? json_loads(text, JSON_REJECT_DUPLICATES, NULL) : NULL;

    walk(arena, scan_value(&scan), 0);
    span_member(whole, "message.id");
    if (root) {
        scan = scan_of(whole);
        REQUIRE(scan_value(&scan).start && !scan_peek(&scan));
        scan = scan_of(whole);
        compare(arena, &scan, root);
    }
    if (json_is_array(member(root, "a")) && json_is_array(member(root, "b")))
        unite(arena, member(root, "a"), member(root, "b"));
    if (text_starts_with(text, "[["))
        unpack_results(arena, text);
    json_decref(root);
}
