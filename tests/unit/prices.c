/* Choosing a price, and turning a result's bytes into tokens. */
#include "unit.h"

#include <math.h>

#include "analyze/tokens/prices.h"
#include "analyze/tokens/result_tokens.h"
#include "base/text.h"
#include "base/timestamp.h"

static const struct settings no_settings;

static void assert_near(double expected, double actual)
{
    assert_true(fabs(expected - actual) < 1e-9);
}

static double input_price(struct price_book *book, const char *id, const char *time,
                          int64_t context)
{
    const int64_t time_ms = timestamp_parse(time, ZONE_UTC);

    return model_price_at(price_book_find(book, id), time_ms, context)->input;
}

TEST(ids_lose_what_clouds_and_releases_add)
{
    static const char *const ids[][2] = {
        { "claude-opus-4-5-20251101", "claude-opus-4-5" },
        { "claude-opus-4-8[1m]", "claude-opus-4-8" },
        { "eu.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5" },
        { "global.anthropic.claude-opus-4-6-v1[1m]", "claude-opus-4-6" },
        { "claude-opus-4-5@20251101", "claude-opus-4-5" },
        { "claude-sonnet-4-0", "claude-sonnet-4" },
        { "gpt-5.1-codex", "gpt-5.1-codex" },
        { "local-1234567", "local-1234567" },
        { "@home", "@home" },
    };

    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_string_equal(ids[i][1], model_normalise(arena, ids[i][0]));
}

TEST(a_prefix_is_no_match)
{
    struct price_book book = { arena, &no_settings };

    assert_true(isnan(input_price(&book, "claude-opus-5-9", NULL, 1)));
    assert_true(isnan(input_price(&book, "claude-opus", NULL, 1)));
    assert_true(isnan(input_price(&book, NULL, NULL, 1)));
}

TEST(the_date_is_chosen_before_the_context)
{
    struct price_book book = { arena, &no_settings };

    assert_near(5, input_price(&book, "claude-opus-4-6", "2026-03-12T23:59:59", 200000));
    assert_near(10, input_price(&book, "claude-opus-4-6", "2026-03-12T23:59:59", 200001));
    assert_near(5, input_price(&book, "claude-opus-4-6", "2026-03-13", 200001));
    assert_near(4, input_price(&book, "gpt-5.6", NULL, UNKNOWN));
}

TEST(the_list_is_in_the_order_that_the_choice_relies_on)
{
    for (size_t i = 1; i < price_list_count; i++) {
        const struct listed_price *before = &price_list[i - 1];
        const struct listed_price *row = &price_list[i];

        if (!text_equal(before->price.model, row->price.model)) {
            assert_true(text_compare(before->price.model, row->price.model) < 0);
            assert_true(!row->from && row->context_over == 0);
        } else if (text_equal(before->from, row->from)) {
            assert_true(before->context_over < row->context_over);
        } else {
            assert_true(text_compare(before->from, row->from) < 0 && row->context_over == 0);
        }
    }
}

TEST(the_config_overrides_member_by_member)
{
    struct settings settings = { 0 };
    struct price_book book = { arena, &settings };

    *ARRAY_PUSH(arena, &settings.prices) =
        (struct price){ "claude-sonnet-4-5-20250929", 0, NAN, NAN, NAN, NAN };
    const struct price *price =
        model_price_at(price_book_find(&book, "claude-sonnet-4-5"), UNKNOWN, 300000);

    assert_near(0, price->input);
    assert_near(22.5, price->output);
}

TEST(a_kind_without_a_price_is_not_free)
{
    const struct price price = { "m", 1, 2, NAN, 0.5, 10 };
    const struct token_counts mixed = { 1000000, 3000000, 1000000, UNKNOWN, 100000 };
    const struct token_counts hour_only = { 0, 7, 7, 0, 0 };
    const struct charge charge = price_charge(&price, &mixed);

    assert_near(6, charge.usd);
    assert_int_equal(1000000, charge.unpriced_tokens);
    assert_int_equal(1U << TOKENS_CACHE_WRITE_1H, charge.unpriced_kinds);
    assert_true(isnan(price_charge(&price, &hour_only).usd));
}

TEST(ratios_fall_back_to_all_models_and_then_to_the_default)
{
    const struct result_size unmeasured = { 600, UNKNOWN, false };
    struct token_ratios ratios = { 0 };

    assert_int_equal(240, result_tokens_of(&ratios, "old", unmeasured).tokens);
    for (int i = 0; i < LEAST_RESULTS_TO_FIT; i++) {
        token_ratios_observe(arena, &ratios, "old", (struct result_size){ 3000, 1000, true });
        token_ratios_observe(arena, &ratios, "new", (struct result_size){ 4000, 2000, true });
        token_ratios_observe(arena, &ratios, NULL, (struct result_size){ 4000, 2000, true });
        token_ratios_observe(arena, &ratios, "rare", (struct result_size){ 20, 20, true });
        token_ratios_observe(arena, &ratios, "rare", (struct result_size){ 4000, 9, false });
    }
    token_ratios_fit(&ratios);
    assert_int_equal(200, result_tokens_of(&ratios, "old", unmeasured).tokens);
    assert_int_equal(300, result_tokens_of(&ratios, "rare", unmeasured).tokens);
    assert_int_equal(RATIO_OF_ALL_MODELS, token_ratio_for(&ratios, "rare").basis);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_lose_what_clouds_and_releases_add),
        cmocka_unit_test(a_prefix_is_no_match),
        cmocka_unit_test(the_date_is_chosen_before_the_context),
        cmocka_unit_test(the_list_is_in_the_order_that_the_choice_relies_on),
        cmocka_unit_test(the_config_overrides_member_by_member),
        cmocka_unit_test(a_kind_without_a_price_is_not_free),
        cmocka_unit_test(ratios_fall_back_to_all_models_and_then_to_the_default),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
