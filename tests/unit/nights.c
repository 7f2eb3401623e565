/* The small form of the benchmark of nightly alerts. */
#include "../bench/nights.h"

#include "unit.h"

enum {
    SERIES = 20
};

struct tally {
    int64_t findings;
    int64_t alerts;
    int64_t failed_builds;
    size_t most_ids; /* that alerted in one series */
};

static struct tally simulate(struct arena *arena, struct workflow workflow, int64_t count)
{
    struct generator generator = { 1 };
    struct tally tally = { 0 };

    for (int64_t i = 0; i < SERIES; i++) {
        const struct nights nights = nights_simulate(arena, &generator, &workflow, count);

        tally.findings += nights.has_finding;
        tally.alerts += is_known(nights.first_alert);
        tally.failed_builds += nights.fails_build;
        if (nights.alerted_ids.count > tally.most_ids)
            tally.most_ids = nights.alerted_ids.count;
    }
    return tally;
}

TEST(unchanged_runs_give_findings_but_hardly_an_alert)
{
    const struct tally tally = simulate(arena, (struct workflow){ .sigma = 0.5, .limit = 43 }, 100);

    assert_true(tally.findings > SERIES / 10);
    assert_true(tally.alerts <= SERIES / 10);
}

TEST(a_change_for_the_better_never_alerts)
{
    const struct workflow halving = { "", 0.25, 200, .change_night = 21, .factor = 0.5 };

    assert_int_equal(simulate(arena, halving, 40).alerts, 0);
}

TEST(a_doubling_alerts_under_one_id_and_fails_a_build)
{
    const struct workflow doubling = { "", 0.25, 200, .change_night = 21, .factor = 2 };
    const struct tally tally = simulate(arena, doubling, 33);

    assert_true(tally.alerts >= SERIES * 9 / 10);
    assert_true(tally.failed_builds >= SERIES * 3 / 4);
    assert_int_equal(tally.most_ids, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_runs_give_findings_but_hardly_an_alert),
        cmocka_unit_test(a_change_for_the_better_never_alerts),
        cmocka_unit_test(a_doubling_alerts_under_one_id_and_fails_a_build),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
