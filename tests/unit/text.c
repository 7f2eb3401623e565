#include "base/text.h"

#include <math.h>

#include "unit.h"

TEST(null_equals_only_null_and_sorts_first)
{
    assert_true(text_equal(NULL, NULL));
    assert_false(text_equal(NULL, ""));
    assert_true(text_compare(NULL, "") < 0);
    assert_false(text_starts_with(NULL, ""));
    assert_false(text_ends_with("og", ".log"));
}

TEST(natural_order_is_total_and_goes_by_value)
{
    static const char *const ordered[] = { "",      "log",    "log-02",  "log-2",
                                           "log-9", "log-10", "log-10a", "log-99999999999999999999",
                                           "m" };

    for (size_t i = 0; i < COUNT_OF(ordered); i++) {
        for (size_t j = 0; j < COUNT_OF(ordered); j++) {
            const int order = text_compare_naturally(ordered[i], ordered[j]);

            assert_int_equal(order < 0, i < j);
            assert_int_equal(order > 0, i > j);
        }
    }
}

TEST(splitting_trims_and_drops_empty_pieces)
{
    const struct strings pieces = text_split(arena, " html, ,json ,", ',');

    assert_string_equal(strings_join(arena, &pieces, "|"), "html|json");
}

TEST(only_a_whole_decimal_text_is_a_number)
{
    static const char *const others[] = { NULL,  "",      "12 turns", "0x10", "nan",
                                          "inf", "1e999", "1,5",      "-" };

    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_true(isnan(text_to_real(others[i])));
    assert_true(text_to_real(" -2.5e1 ") == -25.0);
    assert_int_equal(text_to_integer("12.0"), 12);
    assert_false(is_known(text_to_integer("12.5")));
    assert_false(is_known(text_to_integer("1e30")));
}

TEST(flags_have_three_values)
{
    assert_int_equal(text_to_flag("Yes"), 1);
    assert_int_equal(text_to_flag("OFF"), 0);
    assert_false(is_known(text_to_flag("maybe")));
    assert_false(is_known(text_to_flag(NULL)));
}

TEST(malformed_utf8_has_no_length)
{
    static const char *const malformed[] = { "\x80",         "\xC0\xAF",         "\xE0\x80\xAF",
                                             "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82" };

    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_int_equal(utf8_length(malformed[i]), 0);
    assert_int_equal(utf8_length("😀"), 4);
    assert_int_equal(utf8_count("aé€😀"), 4);
}

TEST(shortening_keeps_whole_printable_characters)
{
    assert_string_equal(text_shorten(arena, "ééééé", 5), "ééééé");
    assert_string_equal(text_shorten(arena, "éééééé", 5), "éééé…");
    assert_string_equal(text_shorten(arena, "a\nb\x1B[m\xFF", 20), "a b\uFFFD[m\uFFFD");
    assert_null(text_shorten(arena, NULL, 5));
}

TEST(only_a_near_name_is_suggested)
{
    const struct strings names = text_split(arena, "ingest,analyze,report", ',');

    assert_string_equal(text_suggest(arena, "Analyse", &names), "; did you mean 'analyze'?");
    assert_string_equal(text_suggest(arena, "ing", &names), "; did you mean 'ingest'?");
    assert_string_equal(text_suggest(arena, "banana", &names), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_equals_only_null_and_sorts_first),
        cmocka_unit_test(natural_order_is_total_and_goes_by_value),
        cmocka_unit_test(splitting_trims_and_drops_empty_pieces),
        cmocka_unit_test(only_a_whole_decimal_text_is_a_number),
        cmocka_unit_test(flags_have_three_values),
        cmocka_unit_test(malformed_utf8_has_no_length),
        cmocka_unit_test(shortening_keeps_whole_printable_characters),
        cmocka_unit_test(only_a_near_name_is_suggested),
    };

    return cmocka_run_group_tests_name("text", tests, NULL, NULL);
}
