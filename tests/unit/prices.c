/* Choosing a price, and turning a result's bytes into tokens. */
#include "unit.h"

#include <math.h>

#include "analyze/tokens/prices.h"
#include "analyze/tokens/result_tokens.h"
#include "base/timestamp.h"
#include "schema/database.h"
#include "schema/rows.h"

static void assert_near(double expected, double actual)
{
    assert_true(fabs(expected - actual) < 1e-9);
}

static struct price_book load_book(struct arena *arena, const struct settings *settings)
{
    struct analysis analysis = { .settings = settings, .arena = arena };
    struct price_book book = { 0 };
    struct error err = { 0 };

    assert_int_equal(SQLITE_OK, sqlite3_open(":memory:", &analysis.db));
    assert_int_equal(0, sql_execute(analysis.db, "CREATE TABLE names (key, name)", &err));
    assert_int_equal(0, layout_extend_tables(analysis.db, &err));
    assert_int_equal(0, derived_create(analysis.db, settings, &err));
    assert_int_equal(0, price_book_load(&analysis, &book, &err));
    sqlite3_close(analysis.db);
    return book;
}

static double input_price(const struct price_book *book, const char *id, const char *time,
                          int64_t context)
{
    const int64_t time_ms = timestamp_parse(time, ZONE_UTC);

    return model_price_at(price_book_find(book, id), time_ms, context)->input;
}

TEST(a_prefix_is_no_match)
{
    const struct price_book book = load_book(arena, &(struct settings){ .now_ms = 0 });

    assert_true(isnan(input_price(&book, "claude-opus-5-9", NULL, 1)));
    assert_true(isnan(input_price(&book, "claude-opus", NULL, 1)));
    assert_true(isnan(input_price(&book, NULL, NULL, 1)));
}

TEST(the_date_is_chosen_before_the_context)
{
    const struct price_book book = load_book(arena, &(struct settings){ .now_ms = 0 });

    assert_near(5, input_price(&book, "claude-opus-4-6", "2026-03-12T23:59:59", 200000));
    assert_near(10, input_price(&book, "claude-opus-4-6", "2026-03-12T23:59:59", 200001));
    assert_near(5, input_price(&book, "claude-opus-4-6", "2026-03-13", 200001));
    assert_near(4, input_price(&book, "gpt-5.6", NULL, UNKNOWN));
}

TEST(the_cheap_model_is_found_however_it_is_spelt)
{
    const struct settings settings = { .delegation.cheap_model = "claude-haiku-4-5-20251001" };
    const struct price_book book = load_book(arena, &settings);

    assert_near(1, input_price(&book, settings.delegation.cheap_model, NULL, UNKNOWN));
}

TEST(the_config_overrides_member_by_member)
{
    struct settings settings = { 0 };

    *ARRAY_PUSH(arena, &settings.prices) =
        (struct price){ "claude-sonnet-4-5-20250929", 0, NAN, NAN, NAN, NAN };
    const struct price_book book = load_book(arena, &settings);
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
    assert_true(isnan(price_charge(&price, &hour_only).usd));
}

TEST(ratios_fall_back_to_all_models_and_then_to_the_default)
{
    const struct result_size unmeasured = { 600, UNKNOWN, false };
    struct token_ratios ratios = { 0 };

    assert_int_equal(240, result_tokens_of(&ratios, "old", unmeasured).tokens);
    for (int i = 0; i < 5; i++) {
        token_ratios_observe(arena, &ratios, "old", (struct result_size){ 3000, 1000, true });
        token_ratios_observe(arena, &ratios, "new", (struct result_size){ 4000, 2000, true });
        token_ratios_observe(arena, &ratios, NULL, (struct result_size){ 4000, 2000, true });
        token_ratios_observe(arena, &ratios, "rare", (struct result_size){ 20, 20, true });
        token_ratios_observe(arena, &ratios, "rare", (struct result_size){ 4000, 9, false });
    }
    token_ratios_fit(&ratios);
    assert_int_equal(200, result_tokens_of(&ratios, "old", unmeasured).tokens);
    assert_int_equal(300, result_tokens_of(&ratios, "rare", unmeasured).tokens);
    assert_string_equal("all_models", token_ratio_for(&ratios, "rare").basis);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_is_no_match),
        cmocka_unit_test(the_date_is_chosen_before_the_context),
        cmocka_unit_test(the_cheap_model_is_found_however_it_is_spelt),
        cmocka_unit_test(the_config_overrides_member_by_member),
        cmocka_unit_test(a_kind_without_a_price_is_not_free),
        cmocka_unit_test(ratios_fall_back_to_all_models_and_then_to_the_default),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
