/* Mending JSON, and JSON and YAML as documents that know their lines. */
#include "../fuzz.h"
#include "base/document.h"

static int64_t count_lines(const char *text, size_t length)
{
    int64_t lines = 1;

    for (size_t i = 0; i < length; i++)
        lines += text[i] == '\n';
    return lines;
}

static void check_mending(const char *text, size_t length, bool is_valid)
{
    struct buf mended = { 0 };

    json_looks_likely(text);
    json_mend(&mended, text, length);
    REQUIRE(!is_valid || text_equal(buf_text(&mended), text));
    REQUIRE(count_lines(buf_text(&mended), mended.length) <= count_lines(text, length));
    buf_free(&mended);
}

static void check_json(const char *text, size_t length, const json_t *expected)
{
    struct document document = { 0 };
    struct error err;

    if (document_from_json(&document, text, length, &err) < 0)
        REQUIRE(!expected && *err.message && err.line <= count_lines(text, length));
    REQUIRE(!expected || json_equal(document.root, expected));
    for (size_t i = 0; i < document.places.count; i++)
        REQUIRE(document.places.items[i].line <= count_lines(text, length));
    document_free(&document);
}

static void check_yaml(const char *text, size_t length, bool allows_repeated_keys)
{
    struct document document = { .allows_repeated_keys = allows_repeated_keys };
    struct error err;

    if (document_from_yaml(&document, text, length, &err) < 0)
        REQUIRE(*err.message);
    else
        REQUIRE(document.root);
    document_free(&document);
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    json_t *valid = strlen(text) == length ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;

    (void)arena;
    check_mending(text, length, valid != NULL);
    check_json(text, length, valid);
    check_yaml(text, length, length % 2 == 0);
    json_decref(valid);
}
