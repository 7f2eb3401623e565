#include "base/outline.h"

#include "base/buf.h"
#include "unit.h"

/* A letter for each line's kind, in upper case where a block opens. */
static const char *kinds_of(struct arena *arena, const char *text)
{
    const struct outline outline = outline_read(arena, text);
    char *kinds = arena_alloc(arena, outline.count + 1);

    for (size_t i = 0; i < outline.count; i++) {
        assert_int_equal(outline.items[i].number, i + 1);
        kinds[i] = (outline.items[i].opens_block ? "T HIFC" : "t hifc")[outline.items[i].kind];
    }
    return kinds;
}

TEST(each_line_has_the_kind_of_its_block)
{
    assert_string_equal(kinds_of(arena, "# a\r\n\r\nb\nc\n- d\n  e\n- f\n\ng"), "H TtIiI T");
    assert_string_equal(kinds_of(arena, "a\n===\nb\n"), "HhT");
    assert_string_equal(kinds_of(arena, "1%\r99%\n# a\n"), "TH");
    assert_string_equal(kinds_of(arena, ""), "");
    assert_int_equal(outline_read(arena, "### a").items[0].level, 3);
}

TEST(a_fence_ends_only_at_its_like)
{
    assert_string_equal(kinds_of(arena, "````\n```\n# a\n\n~~~~\n````\n# b\n"), "FfffffH");
    assert_string_equal(kinds_of(arena, "```a``` b\n# c\n~~~\n- d"), "THFf");
    assert_string_equal(kinds_of(arena, "> ```\n> a\n- b\n"), "FfI");
}

TEST(a_comment_ends_at_its_mark)
{
    assert_string_equal(kinds_of(arena, "<!-- a -->\n- b\n<!--\n```\n\n-->\n# c\n"), "CICcccH");
}

TEST(the_habits_of_agents_hide_nothing)
{
    assert_string_equal(kinds_of(arena, "# a\n\n        - b\n"), "H I");
    assert_string_equal(kinds_of(arena, "<tasks>\n# a\n- b\n"), "THI");
    assert_string_equal(kinds_of(arena, "a\n---\nb\n"), "TtT");
    assert_string_equal(kinds_of(arena, "- a\n  ```\nb\n  ```\n- c\n"), "IFffI");
}

TEST(no_line_is_too_long_or_too_deep)
{
    enum {
        REPEATS = 200000
    };
    static const char *const pieces[] = { "- ", ">", "![[]()", "a <?" };

    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        struct buf text = { 0 };

        for (size_t n = 0; n < REPEATS; n++)
            buf_puts(&text, pieces[i]);
        buf_puts(&text, "a\n# b\n");
        assert_string_equal(kinds_of(arena, buf_finish(&text, arena)) + 1, "H");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_line_has_the_kind_of_its_block),
        cmocka_unit_test(a_fence_ends_only_at_its_like),
        cmocka_unit_test(a_comment_ends_at_its_mark),
        cmocka_unit_test(the_habits_of_agents_hide_nothing),
        cmocka_unit_test(no_line_is_too_long_or_too_deep),
    };

    return cmocka_run_group_tests_name("outline", tests, NULL, NULL);
}
