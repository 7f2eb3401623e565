/* What the digest tells of a finding whose numbers move from night to night. */
#include "analyze/nightly/watch.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "schema/database.h"
#include "unit.h"

struct step {
    const char *key; /* of the finding; NULL if there is none that night */
    enum severity severity;
    double p;
    const char *headline; /* that is expected; NULL for silence */
};

static const struct rule rise = { "rise", "reviews" };

static void play_night(sqlite3 *db, const struct settings *settings, const struct step *step)
{
    struct results *results = results_new(settings->now_ms);
    struct watch watch;
    struct error err = { 0 };

    if (step->key) {
        struct finding *finding = results_add_finding(results, &rise, "shop", step->key);

        finding->title = "Something rose";
        finding->severity = step->severity;
        finding->p = step->p;
    }
    assert_int_equal(watch_begin(&watch, db, settings, results, &err), 0);
    assert_string_equal(text_or(digest_headline(watch.arena, &watch.digest), "silence"),
                        text_or(step->headline, "silence"));
    assert_int_equal(watch_commit(&watch, &err), 0);
    results_free(results);
}

static void play(const struct step *steps, size_t count)
{
    struct settings settings = default_settings;
    struct error err = { 0 };
    sqlite3 *db = NULL;

    settings.top = "/shop";
    assert_int_equal(database_open(":memory:", &db, &err), 0);
    for (size_t i = 0; i < count; i++) {
        settings.now_ms = timestamp_parse("2026-03-02", ZONE_UTC) + (int64_t)i * DAY_MS;
        play_night(db, &settings, &steps[i]);
    }
    sqlite3_close(db);
}

TEST(a_hovering_p_value_is_told_once)
{
    static const struct step steps[] = {
        { "a", SEVERITY_WARNING, 0.005 },  { "a", SEVERITY_WARNING, 0.0009, "1 new finding" },
        { "a", SEVERITY_WARNING, 0.002 },  { "a", SEVERITY_WARNING, 0.0005 },
        { "a", SEVERITY_ERROR, 0.009 },    { NULL },
        { "a", SEVERITY_WARNING, 0.0005 },
    };

    play(steps, COUNT_OF(steps));
}

TEST(a_hovering_severity_is_worse_once)
{
    static const struct step steps[] = {
        { "a", SEVERITY_INFO },
        { "a", SEVERITY_WARNING, 0, "1 new finding" },
        { "a", SEVERITY_INFO },
        { "a", SEVERITY_WARNING },
        { "a", SEVERITY_ERROR, 0, "1 finding worse" },
        { "a", SEVERITY_WARNING },
        { "a", SEVERITY_ERROR },
        { NULL, .headline = "1 finding resolved" },
        { NULL },
    };

    play(steps, COUNT_OF(steps));
}

TEST(a_cause_is_told_once_though_its_id_moves)
{
    static const struct step steps[] = {
        { "a", SEVERITY_WARNING, 0, "1 new finding" },
        { "b", SEVERITY_WARNING },
        { "a", SEVERITY_WARNING },
        { "c", SEVERITY_ERROR, 0, "1 finding worse" },
    };

    play(steps, COUNT_OF(steps));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hovering_p_value_is_told_once),
        cmocka_unit_test(a_hovering_severity_is_worse_once),
        cmocka_unit_test(a_cause_is_told_once_though_its_id_moves),
    };

    return cmocka_run_group_tests_name("nightly", tests, NULL, NULL);
}
