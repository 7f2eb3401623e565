/* The order of findings. */
#include "unit.h"

#include "model/results.h"

static const struct rule some_rule = { "rule", "analyzer", SEVERITY_INFO, "Finds something." };

TEST(a_slight_finding_ranks_last_however_fresh_it_is)
{
    struct results *results = results_new(0);
    struct finding *slight = results_add_finding(results, &some_rule, "shop", "slight");
    struct finding *old = results_add_finding(results, &some_rule, "shop", "old");
    struct finding *recent = results_add_finding(results, &some_rule, "shop", "recent");

    slight->is_slight = true;
    slight->age = AGE_FRESH;
    slight->saving_usd = 0.5;
    old->age = AGE_OLD;
    results_rank_findings(results);
    assert_ptr_equal(results->findings.items[0], recent);
    assert_ptr_equal(results->findings.items[1], old);
    assert_ptr_equal(results->findings.items[2], slight);
    results_free(results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slight_finding_ranks_last_however_fresh_it_is),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
