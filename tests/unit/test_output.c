#include "ingest/formats/transcript/shell.h"

#include "base/text.h"
#include "unit.h"

/* Each output has its error between the two halves. */
static const struct {
    const char *test;
    const char *before;
    const char *after;
} failures[] = {
    { "t/test_a.py::Cart::test_b[1 2]",
      "___ test_z ___\nE   OSError: no\n___ Cart.test_b[1 2] ___\n_ _ _ _\n>  f()\nE   ",
      "\nFAILED t/test_a.py::test_z - OS...\nFAILED t/test_a.py::Cart::test_b[1 2] - K...\n"
      "=== 2 failed, 3 passed in 0.1s ===" },
    { "test_b", "ERROR: test_b (t.Cart.test_b)\n-----\nTraceback (most recent call last):\n  f()\n",
      "\n\nRan 3 tests in 0.1s\n\nFAILED (errors=1)" },
    { "cart › adds",
      "FAIL src/a.test.js\n  ● Console\n  log\n  \033[1m● cart › adds\033[22m\n\n    ",
      "\nTests:       1 failed, 2 passed, 3 total" },
    { "src/a.test.ts > cart > adds", " FAIL  src/a.test.ts > cart > adds\r\n",
      "\r\n Test Files  1 failed (1)\r\n      Tests  1 failed | 2 passed (3)" },
    { "TestCart",
      "--- FAIL: TestCart (0.00s)\n    --- FAIL: TestCart/empty (0.00s)\n    a_test.go:9: ",
      "\nFAIL\nFAIL\tshop\t0.1s\nok  \tshop/db\t0.1s" },
    { "TestCart", "=== RUN   TestCart\n    a_test.go:9: ", "\n--- FAIL: TestCart (0.00s)\nFAIL" },
    { "cart::adds",
      "test cart::adds ... FAILED\nfailures:\n---- cart::adds stdout ----\n"
      "thread 'cart::adds' panicked at src/a.rs:3:5:\n",
      "\ntest result: FAILED. 1 passed; 1 failed; 0 ignored" },
    { "CartTest.adds", "[ERROR] shop.CartTest.adds -- Time elapsed: 0.1 s <<< FAILURE!\n",
      "\n[ERROR]   CartTest.adds:12 no\n[ERROR] Tests run: 3, Failures: 1, Errors: 0" },
    { "CartTest.adds", "[ERROR] adds(shop.CartTest)  Time elapsed: 0.1 s  <<< ERROR!\n", "" },
    { "CartTest > adds()", "> Task :test FAILED\nCartTest > adds() FAILED\n    ",
      "\n3 tests completed, 1 failed" },
    { "e2e/a.spec.ts › cart › adds", "  1) [webkit] › e2e/a.spec.ts:7:3 › cart › adds ───\n\n    ",
      "\n  1 failed\n    [webkit] › e2e/a.spec.ts:7:3 › cart › adds\n  1 flaky\n"
      "    [webkit] › e2e/a.spec.ts:2:3 › a retry\n  2 passed (3.1s)" },
};

static struct test_outcome read_failure(struct arena *arena, size_t i, const char *error)
{
    return test_output_read(
        arena, arena_printf(arena, "%s%s%s", failures[i].before, error, failures[i].after));
}

TEST(each_runner_names_its_failing_test_and_error)
{
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        const struct test_outcome outcome = read_failure(arena, i, "KeyError: port 4001");

        assert_int_equal(outcome.verdict, TESTS_FAILED);
        assert_string_equal(text_or(outcome.test, "none"), failures[i].test);
        assert_non_null(outcome.signature);
        assert_null(strstr(outcome.signature, "port"));
        assert_string_equal(outcome.signature,
                            read_failure(arena, i, "KeyError: port 52").signature);
        assert_string_not_equal(outcome.signature,
                                read_failure(arena, i, "KeyError: id").signature);
    }
}

TEST(an_error_that_was_cut_off_has_no_signature)
{
    const struct test_outcome outcome =
        test_output_read(arena, "E   OSError: of another\nFAILED t/test_a.py::test_b - Key...");

    assert_string_equal(outcome.test, "t/test_a.py::test_b");
    assert_null(outcome.signature);
    assert_string_equal(test_output_read(arena, "failures:\n    cart::adds\n").test, "cart::adds");
    assert_string_equal(test_output_read(arena, "2 failed\n b.ts:1:1 › x\n a.ts:9:1 › y").test,
                        "a.ts › y");
}

TEST(the_last_summary_counts_the_passing_tests)
{
    assert_int_equal(
        test_output_read(arena, "Test Suites: 7 passed\nTests: 1 failed, 30 passed").passing, 30);
    assert_int_equal(test_output_read(arena, "20 examples, 3 failures").passing, 17);
    assert_false(is_known(test_output_read(arena, "log: 5 passed\nFAIL").passing));
}

TEST(summaries_give_the_verdict)
{
    static const struct {
        const char *output;
        enum test_verdict verdict;
    } cases[] = {
        { "==== 4 passed, 1 xfailed in 0.1s ====", TESTS_PASSED },
        { "4 passed, 2 errors in 0.1s", TESTS_FAILED },
        { "==== 1 error in 0.1s ====", TESTS_FAILED },
        { "1 error in 0.12s", TESTS_FAILED },
        { "==== no tests ran in 0.1s ====", TESTS_NOT_RUN },
        { "Test Suites: 1 failed, 1 passed\nTests:       3 passed, 3 total", TESTS_FAILED },
        { "      Tests  10 passed (10)", TESTS_PASSED },
        { "Ran 3 tests in 0.1s\n\nOK", TESTS_PASSED },
        { "  9 passing (3ms)\n  1 failing", TESTS_FAILED },
        { "20 examples, 0 failures", TESTS_PASSED },
        { "2 doctests, 30 tests, 10 failures", TESTS_FAILED },
        { "# pass 3\n# fail 0", TESTS_PASSED },
        { "ℹ pass 3\nℹ fail 1", TESTS_FAILED },
        { "test result: ok. 3 passed; 0 failed; 0 ignored", TESTS_PART_PASSED },
        { "ok  \tshop\t0.1s", TESTS_PART_PASSED },
        { "ok  \tshop\t0.1s\nFAIL\tshop/db [build failed]", TESTS_FAILED },
        { "Tests run: 3, Failures: 0, Errors: 0\n[INFO] BUILD SUCCESS", TESTS_PASSED },
        { "ERROR connection refused\n3 errors in 2 files\nAll checks passed!", TESTS_UNKNOWN },
        { "\033[\n\033", TESTS_UNKNOWN },
        { "", TESTS_UNKNOWN },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (test_output_read(arena, cases[i].output).verdict != cases[i].verdict)
            fail_msg("misread: %s", cases[i].output);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_runner_names_its_failing_test_and_error),
        cmocka_unit_test(an_error_that_was_cut_off_has_no_signature),
        cmocka_unit_test(the_last_summary_counts_the_passing_tests),
        cmocka_unit_test(summaries_give_the_verdict),
    };

    return cmocka_run_group_tests_name("test_output", tests, NULL, NULL);
}
