#include "analyze/policy/story_names.h"

#include "unit.h"

struct listed {
    char id[24];
    const char *epic;
};

static struct listed stories[] = {
    { "4-1-map-tiles", "4" },   { "4-10-fog", "4" },
    { "4-2b-roads", "4" },      { "4-2c-rails", "4" },
    { "4-3-3d-view", "4" },     { "4-6-rivers", "4" },
    { "4-6-3-bridges", "4-6" }, { "5-1-north", "5" },
    { "5-1-south", "5" },       { "TASK-AB-1", "FEAT-2" },
    { "TASK-AB-12", "FEAT-2" }, { "search", "6" },
    { "dark-mode", "6" },       { "12", "7" },
};

static const char *named(struct arena *arena, const char *text, enum name_source source)
{
    struct story_names names = { 0 };
    struct strings ids = { 0 };

    for (size_t i = 0; i < COUNT_OF(stories); i++)
        story_names_add(arena, &names, stories[i].id, stories[i].epic, stories[i].id);
    const struct named_stories found = story_names_find(arena, &names, text, source);

    for (size_t i = 0; i < found.count; i++)
        strings_add(arena, &ids, found.items[i]);
    return strings_join(arena, &ids, " ");
}

#define SUBJECT_NAMES(text, ids) assert_string_equal(named(arena, text, NAME_IN_SUBJECT), ids)
#define BRANCH_NAMES(text, ids) assert_string_equal(named(arena, text, NAME_IN_BRANCH), ids)
#define FIELD_NAMES(text, ids) assert_string_equal(named(arena, text, NAME_IN_FIELD), ids)

TEST(a_list_of_stories_may_hold_ranges_and_remarks)
{
    SUBJECT_NAMES("Stories 4.1-4.6 done", "4-1-map-tiles 4-3-3d-view 4-6-rivers");
    SUBJECT_NAMES("stories 4-3 to 4-10", "4-3-3d-view 4-6-rivers 4-10-fog");
    SUBJECT_NAMES("Stories 4.3–4.6", "4-3-3d-view 4-6-rivers");
    SUBJECT_NAMES("stories 4.1 (tiles, v2) and 4.10 (fog)", "4-1-map-tiles 4-10-fog");
    SUBJECT_NAMES("Move story 4.1 to 4.6", "4-1-map-tiles");
    SUBJECT_NAMES("Stories 4.1-4.99999999999999999999", "");
}

TEST(a_subject_names_a_story_by_its_id)
{
    SUBJECT_NAMES("4-1-map-tiles: start implementation", "4-1-map-tiles");
    SUBJECT_NAMES("Merge 4-1-map-tiles: Map tiles", "4-1-map-tiles");
    SUBJECT_NAMES("feat(epic-4): complete 4-10-fog", "4-10-fog");
    SUBJECT_NAMES("Merge branch 'feature/5-1-south' into epic-5", "5-1-south");
    SUBJECT_NAMES("[checkpoint] Turn 2 for task-ab-12.", "TASK-AB-12");
    SUBJECT_NAMES("Finish dark-mode", "dark-mode");
}

TEST(a_subject_names_a_story_by_its_number)
{
    SUBJECT_NAMES("feat: draw the fog (Story 4.10)", "4-10-fog");
    SUBJECT_NAMES("Story 4.1: tiles", "4-1-map-tiles");
    SUBJECT_NAMES("fix(story-4-1): seams", "4-1-map-tiles");
    SUBJECT_NAMES("Docs: story 4-6 notes", "4-6-rivers");
    SUBJECT_NAMES("Story 4.6.3", "4-6-3-bridges");
    SUBJECT_NAMES("Story 4.6-3 is done", "4-6-3-bridges");
    SUBJECT_NAMES("Story 4.3", "4-3-3d-view");
    SUBJECT_NAMES("4-1: tiles", "4-1-map-tiles");
    SUBJECT_NAMES("[4-1] tiles", "4-1-map-tiles");
    SUBJECT_NAMES("feat(4.1): tiles", "4-1-map-tiles");
    SUBJECT_NAMES("Close story #12", "12");
}

TEST(a_list_names_each_story_once)
{
    SUBJECT_NAMES("Transport (Stories 4.2b & 4.2c)", "4-2b-roads 4-2c-rails");
    SUBJECT_NAMES("Stories 4.1, 9.9 and 4.10", "4-1-map-tiles 4-10-fog");
    SUBJECT_NAMES("Story 4.1: 4-1-map-tiles", "4-1-map-tiles");
}

TEST(a_part_of_another_name_is_none)
{
    SUBJECT_NAMES("Story 4.11", "");
    SUBJECT_NAMES("Story 14.1", "");
    SUBJECT_NAMES("Story 4.1.2", "");
    SUBJECT_NAMES("Story 4.2", "");
    SUBJECT_NAMES("TASK-AB-123 and TASK-AB-1.2", "");
    SUBJECT_NAMES("9-4-1-map-tiles", "");
    SUBJECT_NAMES("Rewrite history 4.1", "");
}

TEST(versions_ranges_and_plain_words_name_nothing)
{
    SUBJECT_NAMES("Release 4.1", "");
    SUBJECT_NAMES("4.1: release notes", "");
    SUBJECT_NAMES("Bump the parser from v4.1 to 4.10", "");
    SUBJECT_NAMES("Retry 4-6 times", "");
    SUBJECT_NAMES("docs: Epic 4.6 retrospective", "");
    SUBJECT_NAMES("feat(epic-4-6): plan", "");
    SUBJECT_NAMES("Speed up search (#12)", "");
    SUBJECT_NAMES("Story 4.1 - needs SDK 4.10", "4-1-map-tiles");
    SUBJECT_NAMES("Story 4.1, 12 tests added", "4-1-map-tiles");
    SUBJECT_NAMES(NULL, "");
}

TEST(a_number_that_two_stories_share_names_neither)
{
    SUBJECT_NAMES("Story 5.1", "");
}

TEST(a_branch_names_its_story)
{
    BRANCH_NAMES("4-1-map-tiles", "4-1-map-tiles");
    BRANCH_NAMES("feature/4-1-other-words", "4-1-map-tiles");
    BRANCH_NAMES("story/4.10", "4-10-fog");
    BRANCH_NAMES("autobuild/TASK-AB-1-retry", "TASK-AB-1");
    BRANCH_NAMES("feature/search", "search");
    BRANCH_NAMES("epic-4-6", "");
    BRANCH_NAMES("release/4-1", "");
    BRANCH_NAMES("4.1", "");
    BRANCH_NAMES("deps/parser-4-1", "");
    BRANCH_NAMES("search-index", "");
}

TEST(a_field_needs_no_keyword)
{
    FIELD_NAMES("4-1", "4-1-map-tiles");
    FIELD_NAMES("4.6.3", "4-6-3-bridges");
    FIELD_NAMES("12", "12");
    FIELD_NAMES("4", "");
    FIELD_NAMES("12-rename-the-tables", "");
}

TEST(a_story_keeps_its_number_without_its_slug)
{
    assert_string_equal(story_number(arena, "1-8-dark-theme"), "1-8");
    assert_string_equal(story_number(arena, "4.2b-roads"), "4.2b");
    assert_string_equal(story_number(arena, "12-rename"), "12-rename");
    assert_string_equal(story_number(arena, "TASK-AB-1"), "TASK-AB-1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_of_stories_may_hold_ranges_and_remarks),
        cmocka_unit_test(a_subject_names_a_story_by_its_id),
        cmocka_unit_test(a_subject_names_a_story_by_its_number),
        cmocka_unit_test(a_list_names_each_story_once),
        cmocka_unit_test(a_part_of_another_name_is_none),
        cmocka_unit_test(versions_ranges_and_plain_words_name_nothing),
        cmocka_unit_test(a_number_that_two_stories_share_names_neither),
        cmocka_unit_test(a_branch_names_its_story),
        cmocka_unit_test(a_field_needs_no_keyword),
        cmocka_unit_test(a_story_keeps_its_number_without_its_slug),
    };

    return cmocka_run_group_tests_name("story_names", tests, NULL, NULL);
}
