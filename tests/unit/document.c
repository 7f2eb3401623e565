#include "base/document.h"

#include "base/member.h"
#include "unit.h"

typedef int parser(struct document *document, const char *text, size_t length, struct error *err);

/* The document as compact JSON, or "line: message". */
static const char *parsed(struct arena *arena, parser *parse, const char *text)
{
    struct document document = { 0 };
    struct error err;
    const char *result = parse(&document, text, strlen(text), &err) == 0
                             ? value_canonical(arena, document.root)
                             : arena_printf(arena, "%" PRId64 ": %s", err.line, err.message);

    document_free(&document);
    return result;
}

static int64_t line_at(parser *parse, const char *text, const char *path)
{
    struct document document = { 0 };
    struct error err;

    assert_int_equal(parse(&document, text, strlen(text), &err), 0);
    const int64_t line = document_line(&document, member(document.root, path));

    document_free(&document);
    return line;
}

TEST(objects_know_their_line_despite_braces_in_strings)
{
    const char *text = "{\"a\": \"{\\\"{\",\n\"b\": [{}, {}],\n\"c\":\n{\"d\": {}}}";

    assert_int_equal(line_at(document_from_json, text, "c.d"), 4);
    assert_int_equal(line_at(document_from_json, text, "a"), 0);
}

TEST(mending_keeps_the_lines)
{
    const char *text = "Here it is:\n```json\n{ /* {\n */\n\"a\": {},\n}\n```\n";

    assert_int_equal(line_at(document_from_json, text, "a"), 5);
}

TEST(what_models_get_wrong_is_mended)
{
    assert_string_equal(parsed(arena, document_from_json, "{\"a\": [True, None, NaN,], // why\n}"),
                        "{\"a\":[true,null,null]}");
    assert_string_equal(parsed(arena, document_from_json, "{\"a\": \"None, // x,]\",}"),
                        "{\"a\":\"None, // x,]\"}");
    assert_string_equal(parsed(arena, document_from_json, "[\"\\ud83d\"]"), "[\"\uFFFD\"]");
}

TEST(pages_become_one_array)
{
    assert_string_equal(parsed(arena, document_from_json, "[1,2]\n[3]{\"a\":4}"),
                        "[1,2,3,{\"a\":4}]");
}

TEST(an_error_has_its_line_and_none_of_the_text)
{
    const char *message = parsed(arena, document_from_json, "[1]\n{\n\"a\": hunter}");

    assert_non_null(strstr(message, "3: not valid JSON"));
    assert_null(strstr(message, "hunter"));
    assert_string_equal(parsed(arena, document_from_json, "{\n\"a\": [1,"),
                        "2: the JSON ends early: it is truncated");
}

TEST(yaml_scalars_are_strings_on_the_line_of_their_key)
{
    const char *text = "# note\na: 1\nb:\n  c: ~\n  d:\n    - x\n";

    assert_string_equal(parsed(arena, document_from_yaml, text),
                        "{\"a\":\"1\",\"b\":{\"c\":\"\",\"d\":[\"x\"]}}");
    assert_int_equal(line_at(document_from_yaml, text, "b.d"), 5);
    assert_string_equal(parsed(arena, document_from_yaml, "# only a comment\n"), "{}");
}

TEST(a_yaml_alias_stands_for_the_latest_anchor_on_its_own_line)
{
    const char *text = "a: &x {b: 1, c: 2}\nd:\n  <<: *x\n  c: &x 3\ne: *x\n";

    assert_string_equal(
        parsed(arena, document_from_yaml, text),
        "{\"a\":{\"b\":\"1\",\"c\":\"2\"},\"d\":{\"b\":\"1\",\"c\":\"3\"},\"e\":\"3\"}");
    assert_int_equal(line_at(document_from_yaml, text, "d.b"), 1);
    assert_int_equal(line_at(document_from_yaml, text, "e"), 5);
    assert_string_equal(parsed(arena, document_from_yaml, "a: 1\nb: *x\n"),
                        "2: not valid YAML: found undefined alias");
    assert_string_equal(parsed(arena, document_from_yaml, "a: 1\n---\n---\nb: 2\n"),
                        "3: a second YAML document begins: give each its own file");
}

TEST(bad_yaml_is_an_error_with_its_line)
{
    assert_non_null(
        strstr(parsed(arena, document_from_yaml, "a: 1\nb: c: d\n"), "2: not valid YAML"));
    assert_non_null(strstr(parsed(arena, document_from_yaml, "a: &self [*self]\n"), "1: "));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_know_their_line_despite_braces_in_strings),
        cmocka_unit_test(mending_keeps_the_lines),
        cmocka_unit_test(what_models_get_wrong_is_mended),
        cmocka_unit_test(pages_become_one_array),
        cmocka_unit_test(an_error_has_its_line_and_none_of_the_text),
        cmocka_unit_test(yaml_scalars_are_strings_on_the_line_of_their_key),
        cmocka_unit_test(a_yaml_alias_stands_for_the_latest_anchor_on_its_own_line),
        cmocka_unit_test(bad_yaml_is_an_error_with_its_line),
    };

    return cmocka_run_group_tests_name("document", tests, NULL, NULL);
}
