#include "base/redact.h"

#include "base/text.h"
#include "unit.h"

/* In pieces, so that scanners for leaked keys do not take this file for one. */
#define RANDOM     \
    "Zq8"          \
    "mK2vX9pL4wR7" \
    "tY1nB5cD3"

static void expect(struct arena *arena, const char *const (*pairs)[2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *name = redact_name(arena, pairs[i][0]);

        assert_string_equal(redact(arena, pairs[i][0]), pairs[i][1]);
        assert_ptr_equal(redact(arena, pairs[i][1]), pairs[i][1]);
        assert_ptr_equal(redact_name(arena, name), name);
    }
}

TEST(credentials_leave_a_url)
{
    static const char *const pairs[][2] = {
        { "no route to postgres://admin:pw@db/prod", "no route to postgres://[redacted]@db/prod" },
        { "https://" RANDOM "@example.org/x", "https://[redacted]@example.org/x" },
        { "redis://:p@ss@cache:6379", "redis://[redacted]@cache:6379" },
        { "amqp://me:a/b@queue/v", "amqp://[redacted]@queue/v" },
        { "amqp://me:12/b@queue/v", "amqp://[redacted]@queue/v" },
        { "mysql://root:!a/b@db", "mysql://[redacted]@db" },
        { "cut at mysql://root:hunt…", "cut at mysql://[redacted]" },
        { "GET /v1?key=abc&page=2", "GET /v1?key=[redacted]&page=2" },
        { "root:pw@tcp(db:3306)/prod", "[redacted]@tcp(db:3306)/prod" },
        { "jdbc:oracle:thin:scott/pw@db", "jdbc:oracle:thin:[redacted]@db" },
        { "pg:\\/\\/ann:pw@db\\/prod", "pg:\\/\\/[redacted]@db\\/prod" },
        { "?to=pg%3A%2F%2Fann%3Apw%40db", "?to=pg%3A%2F%2F[redacted]%40db" },
        { "curl -u ann:pw host", "curl -u [redacted] host" },
        { "hooks.slack.com/services/T0/B0/x1 is gone",
          "hooks.slack.com/services/[redacted] is gone" },
    };

    expect(arena, pairs, COUNT_OF(pairs));
}

TEST(tokens_are_known_by_their_shape)
{
    static const char *const pairs[][2] = {
        { "bad key ghp"
          "_" RANDOM ".",
          "bad key [redacted]." },
        { "test[sk"
          "-ant-api03-" RANDOM "]",
          "test[[redacted]]" },
        { "sk"
          "-" RANDOM,
          "[redacted]" },
        { "AKI"
          "AABCDEFGHIJKLMNOP denied",
          "[redacted] denied" },
        { "eyJhbGciOiJub25lIn0.e30.c2ln expired", "[redacted] expired" },
        { "line\\nghp"
          "_" RANDOM,
          "line\\n[redacted]" },
        { "cut at ghp_Zq…", "cut at [redacted]…" },
        { "sent Bearer abc.def-123", "sent Bearer [redacted]" },
        { "Authorization: Basic YTpi", "Authorization: Basic [redacted]" },
        { "got -----BEGIN RSA PRIVATE"
          " KEY----- MII",
          "got [redacted]" },
    };

    expect(arena, pairs, COUNT_OF(pairs));
}

TEST(a_name_can_say_that_its_value_is_secret)
{
    static const char *const pairs[][2] = {
        { "PGPASSWORD=horse psql", "PGPASSWORD=[redacted] psql" },
        { "STRIPE_KEY='a b' make", "STRIPE_KEY='[redacted]' make" },
        { "db_password = horse", "db_password = [redacted]" },
        { "{\"apiKey\": \"horse\", \"n\": 1}", "{\"apiKey\": \"[redacted]\", \"n\": 1}" },
        { "{\\\"token\\\": \\\"horse\\\"}", "{\\\"token\\\": \\\"[redacted]\\\"}" },
        { "connect(password=b'horse')", "connect(password=b'[redacted]')" },
        { "env['TOKEN_PROD'] = 'horse'", "env['TOKEN_PROD'] = '[redacted]'" },
        { "DBPASS=$HORSE1!", "DBPASS=[redacted]" },
        { "<password>horse</password>", "<password>[redacted]</password>" },
        { "x-api-key: abc123", "x-api-key: [redacted]" },
        { "DB_PASSWORD: horse", "DB_PASSWORD: [redacted]" },
        { "login --password horse now", "login --password [redacted] now" },
        { "Server=db;Pwd=a,b;Port=1", "Server=db;Pwd=[redacted];Port=1" },
        { "test_login[password=horse]", "test_login[password=[redacted]]" },
    };

    expect(arena, pairs, COUNT_OF(pairs));
}

TEST(addresses_and_home_folders_name_nobody)
{
    static const char *const pairs[][2] = {
        { "ask <ann.b+x@mail.example.org>.", "ask <[redacted]>." },
        { "test[ann@example.org-True]", "test[[redacted]-True]" },
        { "“andré@münchen.example”", "“[redacted]”" },
        { "?mail=ann%40example.org", "?mail=[redacted]" },
        { "ask ann@exam…", "ask [redacted]…" },
        { "/home/ann/db.py: no such file", "~/db.py: no such file" },
        { "test[x-/Users/ann/k.pem]", "test[x-~/k.pem]" },
        { "file:///var/home/ann", "file://~" },
        { "in C:\\Users\\Ann Lee\\app", "in ~\\app" },
        { "in C:\\\\Users\\\\ann\\\\app", "in ~\\\\app" },
        { "/mnt/c/Users/ann/app", "~/app" },
        { "projects/-home-ann-shop/a", "projects/~-shop/a" },
        { "/srv/people/ann/a.c", "~/a.c" },
    };

    setenv("HOME", "/srv/people/ann", 1);
    expect(arena, pairs, COUNT_OF(pairs));
}

TEST(ordinary_text_stays)
{
    static const char *const texts[] = {
        "Reset password: add the form",
        "1-2-reset-password: done",
        "tests/test_token::test_expiry_2",
        "max_tokens=4096 sort_key=name pass=3",
        "API_KEY=$API_KEY TOKEN=${{ secrets.TOKEN }}",
        "ANTHROPIC_API_KEY: not set",
        "Bearer authentication fails",
        "Use sk-learn-pipeline-helpers in task-12345678901234567890",
        "TASK-A@1f3c9a07/2 react@18.2.0-rc.one icon@2x.png getty@tty1.service",
        "git@example.org:team/shop.git ssh://git@example.org/shop",
        "http://localhost:8080/@team/shop",
        "app/home/page.tsx app/(main)/home/page.tsx ./home/a https://example.org/home/news",
        "GET /home/feed, with bearer token-based auth",
        "Unexpected token: '}' in x@self.weights, tests_pass=true",
        "GET /users/42 /homework/a",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_string_equal(redact(arena, texts[i]), texts[i]);
    assert_null(redact(arena, NULL));
}

TEST(names_that_differ_only_in_a_secret_stay_apart)
{
    const char *first = redact_name(arena, "test[ann@example.org]");

    assert_true(text_starts_with(first, "test[[redacted-"));
    assert_string_equal(first, redact_name(arena, "test[ann@example.org]"));
    assert_string_not_equal(first, redact_name(arena, "test[bob@example.org]"));
    assert_string_not_equal(redact_name(arena, "/home/ann/a"), redact_name(arena, "/home/bob/a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(credentials_leave_a_url),
        cmocka_unit_test(tokens_are_known_by_their_shape),
        cmocka_unit_test(a_name_can_say_that_its_value_is_secret),
        cmocka_unit_test(addresses_and_home_folders_name_nobody),
        cmocka_unit_test(ordinary_text_stays),
        cmocka_unit_test(names_that_differ_only_in_a_secret_stay_apart),
    };

    return cmocka_run_group_tests_name("redact", tests, NULL, NULL);
}
