#include "base/timestamp.h"

#include "unit.h"

static const int64_t march_9_ms = INT64_C(1773021600000); /* 2026-03-09T02:00:00Z */

TEST(each_spelling_gives_the_same_moment)
{
    static const char *const spellings[] = {
        "2026-03-09T02:00:00Z",      "2026-03-09 02:00",
        "Mar 9, 2026, 2:00\u202FAM", "20260309T020000Z",
        "2026-03-09 02:00:00 UTC",   "2026-03-09T07:30:00+05:30",
        "2026-03-08T18:00:00-0800",  "2026-03-09T02:00:00.000400+00:00"
    };

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_int_equal(timestamp_parse(spellings[i], ZONE_UTC), march_9_ms);
    assert_int_equal(timestamp_parse("2026-03-09", ZONE_UTC), march_9_ms - 2 * HOUR_MS);
    assert_int_equal(timestamp_parse("2026-03-09T02:00:00,25Z", ZONE_UTC), march_9_ms + 250);
}

TEST(what_is_no_time_is_never_guessed)
{
    static const char *const others[] = {
        NULL,         "",           "yesterday",  "01/02/2026",       "2026-03",
        "2026-13-01", "2026-02-29", "2100-02-29", "2026-03-09T25:00", "2026-03-09T02:00 IST"
    };

    /* strptime would read the start of each. */
    static const char *const overlong[] = { "2026-03-45", "2026-03-09 10:00:75", "2026-03-09 0975",
                                            "9.3.26", "Mar 9" };

    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(is_known(timestamp_parse(others[i], ZONE_UTC)));
    for (size_t i = 0; i < COUNT_OF(overlong); i++)
        assert_false(is_known(timestamp_parse(overlong[i], ZONE_UTC)));
}

TEST(a_local_time_follows_daylight_saving)
{
    setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
    tzset();
    assert_int_equal(timestamp_parse("2026-03-08 22:00", ZONE_LOCAL), march_9_ms);
    assert_int_equal(timestamp_parse("2026-03-07 21:00", ZONE_LOCAL), march_9_ms - DAY_MS);
    assert_int_equal(timestamp_parse("2026-03-09T02:00Z", ZONE_LOCAL), march_9_ms);
    assert_string_equal(timestamp_date(arena, march_9_ms, ZONE_LOCAL), "2026-03-08");
    assert_string_equal(timestamp_month_day(arena, march_9_ms, ZONE_UTC), "Mar 9");
}

TEST(what_is_written_reads_back)
{
    for (int64_t time_ms = -400 * DAY_MS; time_ms < 50000 * DAY_MS;
         time_ms += 13 * DAY_MS + 1234567)
        assert_int_equal(timestamp_parse(timestamp_iso(arena, time_ms), ZONE_UTC), time_ms);
    assert_string_equal(timestamp_iso(arena, march_9_ms), "2026-03-09T02:00:00Z");
    assert_string_equal(timestamp_iso(arena, march_9_ms + 7), "2026-03-09T02:00:00.007Z");
}

TEST(an_epoch_is_told_by_its_size)
{
    assert_int_equal(timestamp_from_epoch(1773021600.5), march_9_ms + 500);
    assert_int_equal(timestamp_from_epoch(1773021600000.0), march_9_ms);
    assert_false(is_known(timestamp_from_epoch(42)));
}

TEST(a_window_holds_its_start_and_not_its_end)
{
    assert_true(timestamp_within(10, 10, 20));
    assert_false(timestamp_within(20, 10, 20));
    assert_true(timestamp_within(UNKNOWN, UNKNOWN, UNKNOWN));
    assert_false(timestamp_within(UNKNOWN, 10, UNKNOWN));
    assert_false(timestamp_within(UNKNOWN, UNKNOWN, 20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_gives_the_same_moment),
        cmocka_unit_test(what_is_no_time_is_never_guessed),
        cmocka_unit_test(a_local_time_follows_daylight_saving),
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(an_epoch_is_told_by_its_size),
        cmocka_unit_test(a_window_holds_its_start_and_not_its_end),
    };

    return cmocka_run_group_tests_name("timestamp", tests, NULL, NULL);
}
