#include "base/path.h"

#include "unit.h"

TEST(paths_join_and_come_apart)
{
    assert_string_equal(path_join(arena, "a/", "b"), "a/b");
    assert_string_equal(path_join(arena, "a", "/b"), "/b");
    assert_string_equal(path_join(arena, "", "b"), "b");
    assert_string_equal(path_folder(arena, "a/b"), "a");
    assert_string_equal(path_folder(arena, "/a"), "/");
    assert_string_equal(path_folder(arena, "a"), ".");
    assert_string_equal(path_base("a/b.log"), "b.log");
}

TEST(a_shared_prefix_is_not_a_folder)
{
    assert_string_equal(path_inside("/srv/shop/a", "/srv/shop"), "a");
    assert_string_equal(path_inside("/srv/shop", "/srv/shop"), "");
    assert_string_equal(path_inside("/srv", "/"), "srv");
    assert_null(path_inside("/srv/shop2/a", "/srv/shop"));
}

TEST(a_home_folder_of_any_system_is_hidden)
{
    assert_string_equal(path_without_home(arena, "/home/ann/a.c"), "~/a.c");
    assert_string_equal(path_without_home(arena, "/Users/ann"), "~");
    setenv("HOME", "/srv/people/ann", 1);
    assert_string_equal(path_without_home(arena, "/srv/people/ann/a.c"), "~/a.c");
    assert_string_equal(path_without_home(arena, "/srv/people/anna/a.c"), "/srv/people/anna/a.c");
    assert_string_equal(path_without_home(arena, "C:\\Users\\ann\\a.c"), "~/a.c");
    assert_string_equal(path_without_home(arena, "/root/a.c"), "~/a.c");
    assert_string_equal(path_without_home(arena, "/rootless/a.c"), "/rootless/a.c");
    assert_string_equal(path_without_home(arena, "src/home/a.c"), "src/home/a.c");
}

TEST(a_public_path_names_no_user)
{
    setenv("HOME", "/people/ann", 1);
    assert_string_equal(path_public(arena, "/people/ann/shop/a.log", "/people/ann/shop"), "a.log");
    assert_string_equal(path_public(arena, "/people/ann/logs/a.log", "/people/ann/shop"),
                        "../logs/a.log");
    assert_string_equal(path_public(arena, "/people/ann/a.log", "/people/shared"), "~/a.log");
    assert_string_equal(path_public(arena, "/home/bob/a.log", "/home/eve/shop"), "~/a.log");
    assert_string_equal(path_public(arena, "/var/log/a.log", "/srv/shop"), "/var/log/a.log");
}

TEST(only_a_leading_tilde_is_expanded)
{
    setenv("HOME", "/people/ann", 1);
    assert_string_equal(path_expand_home(arena, "~/logs"), "/people/ann/logs");
    assert_string_equal(path_expand_home(arena, "a/~/b"), "a/~/b");
}

TEST(a_slug_stays_in_its_folder)
{
    assert_string_equal(path_slug(arena, "../FEAT 1/x_y"), "---FEAT-1-x_y");
    assert_int_equal(strlen(path_slug(arena, arena_printf(arena, "%300d", 1))), 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_join_and_come_apart),
        cmocka_unit_test(a_shared_prefix_is_not_a_folder),
        cmocka_unit_test(a_home_folder_of_any_system_is_hidden),
        cmocka_unit_test(a_public_path_names_no_user),
        cmocka_unit_test(only_a_leading_tilde_is_expanded),
        cmocka_unit_test(a_slug_stays_in_its_folder),
    };

    return cmocka_run_group_tests_name("path", tests, NULL, NULL);
}
