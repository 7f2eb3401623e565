#include "ingest/formats/transcript/shell.h"

#include "base/text.h"
#include "unit.h"

static struct shell_action classify(struct arena *arena, const char *command)
{
    return shell_classify(arena, command, &(struct import_settings){ 0 });
}

static const char *const cases[][2] = {
    { "cat src/main.c | head -50", "read" },
    { "nl -ba main.go | sed -n '10,80p'", "read" },
    { "cd /srv/shop && rg -n 'a|b' src 2>/dev/null", "search" },
    { "ls tests && cat README.md", "search" },
    { "grep -r pytest .", "search" },
    { "git -C ../shop --no-pager diff HEAD~1", "diff" },
    { "git status --short; git diff", "diff" },
    { "git log --oneline -5", "shell" },
    { "gh pr diff 12", "diff" },
    { "gh pr view 12 --json reviews", "pr_comments" },
    { "gh api repos/team/shop/pulls/12/comments | jq .", "pr_comments" },
    { "gh pr create --body 'address review comments'", "shell" },
    { "pytest -x tests/ 2>&1 | tail -20", "test" },
    { "CI=1 timeout 300 uv run python3.12 -m pytest -q", "test" },
    { "npm run build && npm run test:unit", "test" },
    { "npx vitest run", "test" },
    { "pnpm --filter web test", "test" },
    { "go test ./... > /tmp/out.txt", "test" },
    { "make -j4 check", "test" },
    { "./gradlew :app:test", "test" },
    { "python manage.py test", "test" },
    { "bash -lc \"cd app && cargo test\"", "test" },
    { "go build ./test", "shell" },
    { "pip install pytest", "shell" },
    { "npm install test-utils", "shell" },
    { "test -f Makefile && echo yes", "shell" },
    { "python3 migrate.py", "shell" },
    { "git commit -m 'run pytest; then git diff'", "shell" },
    { "git commit -m \"$(cat <<'END'\npytest passes\nEND\n)\"", "shell" },
    { "cat > notes.md <<END\npytest\nEND", "edit" },
    { "sed -i 's/a/b/' main.c", "edit" },
    { "curl -s https://example.com", "web" },
    { "for n in 1 2 3; do pytest -q; done", "test" },
    { "for f in a b; do\n cat $f\ndone", "read" },
    { "if [ -f go.mod ]; then go test ./...; fi", "test" },
    { "command -v pytest", "shell" },
    { "cargo +nightly test", "test" },
    { "coverage run -m pytest", "test" },
    { "./scripts/test.sh", "test" },
    { "docker compose exec -T web pytest", "test" },
    { "docker run --rm pytest", "shell" },
    { "docker ps", "shell" },
    { "perl -0pi -e 's/a/b/' main.c", "edit" },
    { "python - <<PY\nPYTHON = 3\npytest\nPY", "shell" },
    { "cat > a <<-END\n\tx\n\tEND\npytest", "test" },
    { "git commit -m \"$(cat <<'END'\nFit 3\" disks\n\npytest passes\nEND\n)\"", "shell" },
    { "", "shell" },
};

TEST(commands_are_classed_by_what_they_do)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            arena_printf(arena, "%s: %s", cases[i][0], classify(arena, cases[i][0]).kind),
            arena_printf(arena, "%s: %s", cases[i][0], cases[i][1]));
}

TEST(only_the_reading_of_one_file_has_a_target)
{
    assert_string_equal(classify(arena, "sed -n '1,80p' src/main.c").target, "src/main.c");
    assert_string_equal(classify(arena, "head -n 20 'my notes.md' 2>&1").target, "my notes.md");
    assert_null(classify(arena, "cat a.c b.c").target);
    assert_null(classify(arena, "cat a.c; cat b.c").target);
    assert_null(classify(arena, "cat $SECRET").target);
    assert_null(classify(arena, "rg secret main.c").target);
}

static const char *const filtered_tests[] = {
    "pytest -x 2>&1 | tail -20",
    "pytest |& grep FAILED",
    "pytest |\n head",
    "pytest > out.txt 2>&1",
    "pytest 1>>out.txt",
    "pytest &> out.txt",
    "pytest >/dev/null",
    "pytest | tee log | tail",
    "pytest | cat > log",
    "pytest $(cat list) | tail",
    "(cd app && pytest; echo $?) | tail",
    "(pytest) &> log",
    "{ pytest; } > log",
    "for n in 1 2; do pytest; done | tail",
    "bash -c 'pytest | tail'",
    "bash -c 'pytest' | tail",
    "pytest a; pytest b | tail",
};

static const char *const unfiltered_tests[] = {
    "pytest",
    "pytest 2>&1",
    "pytest 2>/dev/null",
    "pytest >&2",
    "pytest 2>&1 | tee log",
    "pytest | /bin/cat",
    "pytest -k 'a|b>c'",
    "pytest || echo failed > log",
    "ls | xargs pytest",
    "make > log && pytest",
    "pytest; git log | head",
    "(pytest); (ls) | head",
    "pytest; for f in a b; do cat $f; done | head",
};

static void assert_filtered(struct arena *arena, const struct import_settings *settings,
                            const char *command, int64_t expected)
{
    const struct shell_action action = shell_classify(arena, command, settings);

    assert_string_equal(arena_printf(arena, "%s: %" PRId64, command, action.filtered),
                        arena_printf(arena, "%s: %" PRId64, command, expected));
}

TEST(a_test_is_filtered_by_a_pipe_or_a_file)
{
    const struct import_settings settings = { 0 };

    for (size_t i = 0; i < COUNT_OF(filtered_tests); i++)
        assert_filtered(arena, &settings, filtered_tests[i], true);
    for (size_t i = 0; i < COUNT_OF(unfiltered_tests); i++)
        assert_filtered(arena, &settings, unfiltered_tests[i], false);
    assert_filtered(arena, &settings, "git log | head", UNKNOWN);
}

TEST(a_pattern_says_which_command_is_the_test)
{
    struct import_settings settings = { 0 };
    regex_t compiled;

    assert_int_equal(regcomp(&compiled, "\\./check", REG_EXTENDED | REG_NOSUB), 0);
    *ARRAY_PUSH(arena, &settings.command_patterns) =
        (struct command_pattern){ .kind = "test", .compiled = &compiled };
    assert_filtered(arena, &settings, "cd app && ./check | tail", true);
    assert_filtered(arena, &settings, "sh -c './check > log'", true);
    assert_filtered(arena, &settings, "make > log; ./check; ls | head", false);
    regfree(&compiled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_are_classed_by_what_they_do),
        cmocka_unit_test(only_the_reading_of_one_file_has_a_target),
        cmocka_unit_test(a_test_is_filtered_by_a_pipe_or_a_file),
        cmocka_unit_test(a_pattern_says_which_command_is_the_test),
    };

    return cmocka_run_group_tests_name("shell", tests, NULL, NULL);
}
