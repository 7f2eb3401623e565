#include "base/phrase.h"

#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "unit.h"

TEST(unknown_never_reads_as_zero)
{
    assert_string_equal(phrase_number(arena, UNKNOWN), NOT_RECORDED);
    assert_string_equal(phrase_of(arena, UNKNOWN, 3), NOT_RECORDED);
    assert_string_equal(phrase_rate(arena, 0, 0), NOT_RECORDED);
    assert_string_equal(phrase_percent(arena, NAN), NOT_RECORDED);
    assert_string_equal(phrase_duration(arena, UNKNOWN), NOT_RECORDED);
    assert_string_equal(phrase_magnitude(arena, UNKNOWN), NOT_RECORDED);
    assert_string_equal(phrase_dollars(arena, NAN), NOT_RECORDED);
}

TEST(digits_are_grouped)
{
    assert_string_equal(phrase_number(arena, 0), "0");
    assert_string_equal(phrase_number(arena, 999), "999");
    assert_string_equal(phrase_number(arena, 1234567), "1,234,567");
    assert_string_equal(phrase_number(arena, -123456), "-123,456");
}

TEST(nouns_agree_with_their_count)
{
    assert_string_equal(phrase_count(arena, 1, "story"), "1 story");
    assert_string_equal(phrase_count(arena, 0, "story"), "0 stories");
    assert_string_equal(phrase_count(arena, 2, "day"), "2 days");
    assert_string_equal(phrase_count(arena, 2, "pass"), "2 passes");
}

TEST(only_none_and_all_read_as_such)
{
    assert_string_equal(phrase_percent(arena, 0), "0%");
    assert_string_equal(phrase_percent(arena, 0.001), "<1%");
    assert_string_equal(phrase_percent(arena, 0.999), ">99%");
    assert_string_equal(phrase_percent(arena, 1), "100%");
    assert_string_equal(phrase_rate(arena, 3, 8), "3 of 8 (38%)");
}

TEST(a_duration_rounds_into_the_next_unit)
{
    assert_string_equal(phrase_duration(arena, 45 * SECOND_MS), "45 s");
    assert_string_equal(phrase_duration(arena, 100 * SECOND_MS), "2 min");
    assert_string_equal(phrase_duration(arena, HOUR_MS - SECOND_MS), "1 h");
    assert_string_equal(phrase_duration(arena, 200 * MINUTE_MS), "3 h 20 min");
    assert_string_equal(phrase_duration(arena, 4 * DAY_MS), "4 days");
}

TEST(amounts_keep_two_or_three_digits)
{
    assert_string_equal(phrase_magnitude(arena, 950), "950");
    assert_string_equal(phrase_magnitude(arena, 12345), "12k");
    assert_string_equal(phrase_magnitude(arena, 999999), "1M");
    assert_string_equal(phrase_magnitude(arena, 3400000), "3.4M");
    assert_string_equal(phrase_dollars(arena, 0.001), "<$0.01");
    assert_string_equal(phrase_dollars(arena, 5.2), "$5.20");
    assert_string_equal(phrase_dollars(arena, 1234.4), "$1,234");
    assert_string_equal(phrase_dollars_and_cents(arena, 1234.05), "$1,234.05");
    assert_string_equal(phrase_dollars_and_cents(arena, 0.001), "<$0.01");
    assert_string_equal(phrase_p_value(arena, 0.0042), "p = 0.004");
    assert_string_equal(phrase_p_value(arena, 1e-9), "p < 0.001");
}

TEST(a_long_list_counts_the_rest)
{
    const struct strings items = text_split(arena, "a,b,c", ',');

    assert_string_equal(phrase_list(arena, &items, 3), "a, b and c");
    assert_string_equal(phrase_list(arena, &items, 2), "a, b and 1 more");
    assert_string_equal(phrase_list(arena, &(struct strings){ 0 }, 2), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_never_reads_as_zero),
        cmocka_unit_test(digits_are_grouped),
        cmocka_unit_test(nouns_agree_with_their_count),
        cmocka_unit_test(only_none_and_all_read_as_such),
        cmocka_unit_test(a_duration_rounds_into_the_next_unit),
        cmocka_unit_test(amounts_keep_two_or_three_digits),
        cmocka_unit_test(a_long_list_counts_the_rest),
    };

    return cmocka_run_group_tests_name("phrase", tests, NULL, NULL);
}
