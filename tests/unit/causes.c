#include "model/causes.h"

#include "base/text.h"
#include "unit.h"

TEST(an_error_is_named_by_what_started_it)
{
    static const char *const cases[][2] = {
        { "rate_limit", "API Error: Request rejected (429)" },
        { "rate_limit", "You've hit your session limit" },
        { "rate_limit", "exceeded retry limit, last status: 429 Too Many Requests" },
        { "budget", "Error code: 429 - You exceeded your current quota" },
        { "budget", "Credit balance is too low" },
        { "auth", "Not logged in · Please run /login" },
        { "context_overflow", "API Error: 400 prompt is too long" },
        { "context_overflow", "Codex ran out of room in the model's context window." },
        { "api_error", "API Error: Repeated 529 Overloaded errors" },
        { "environment", "fatal: Authentication failed for 'https://example.com/a.git/'" },
        { "environment", "fatal: Unable to create '/w/.git/index.lock': File exists." },
        { "environment", "pip install timed out" },
        { "timeout", "asyncio.TimeoutError" },
        { "missing_output", "Player report not found: /src/rate-limit/player.json" },
        { "crash", "KeyError: 'id'" },
        { "none", "Tests failed: TypeError in cart.py" },
        { "none", "Add a timeout to the Bootstrap modal" },
        { "none", "" },
        { "none", NULL },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(text_or(cause_of(cases[i][1]), "none"), cases[i][0]);
}

TEST(the_most_telling_line_is_picked)
{
    const struct import_settings settings = { 0 };
    struct strings lines = { 0 };

    assert_null(cause_among(&settings, &lines).cause);
    strings_add(arena, &lines, "it broke");
    assert_string_equal(cause_among(&settings, &lines).cause, "unknown");
    strings_add(arena, &lines, "Command failed with exit code 1");
    strings_add(arena, &lines, "Invalid API key");
    assert_string_equal(cause_among(&settings, &lines).detail, "Invalid API key");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_is_named_by_what_started_it),
        cmocka_unit_test(the_most_telling_line_is_picked),
    };

    return cmocka_run_group_tests_name("causes", tests, NULL, NULL);
}
