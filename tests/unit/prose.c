#include "ingest/formats/prose.h"

#include "unit.h"

TEST(a_choice_is_tried_word_by_word)
{
    assert_true(is_any("Not Needed", "done|not needed"));
    assert_false(is_any("don", "done|not needed"));
    assert_true(is_any("", "|none"));
    assert_true(holds_any("it was fixed", "resolved|fixed"));
    assert_false(holds_any("it was Fixed", "resolved|fixed"));
    assert_true(ends_with_any("a.md", ".json|.md"));
    assert_true(matches("review #2", "qa*|review [#0-9]*"));
    assert_false(matches("a review #2", "qa*|review [#0-9]*"));
}

TEST(no_text_fits_no_choice)
{
    assert_false(is_any(NULL, "|a"));
    assert_false(holds_any(NULL, "|a"));
    assert_false(matches(NULL, "*"));
    assert_null(after_any(NULL, "|a"));
}

TEST(the_first_word_or_row_that_fits_decides)
{
    static const struct meaning table[] = { { "no*", "no" }, { "n*|y*", "yes" }, { NULL, "?" } };

    assert_string_equal(after_any("estimated: 2h", "estimated|estimate"), ": 2h");
    assert_null(after_any("effort", "estimated|estimate"));
    assert_string_equal(skip_any("effort", "estimated|estimate"), "effort");
    assert_string_equal(meaning_of("none", table), "no");
    assert_string_equal(meaning_of("yep", table), "yes");
    assert_string_equal(meaning_of("maybe", table), "?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_choice_is_tried_word_by_word),
        cmocka_unit_test(no_text_fits_no_choice),
        cmocka_unit_test(the_first_word_or_row_that_fits_decides),
    };

    return cmocka_run_group_tests_name("prose", tests, NULL, NULL);
}
