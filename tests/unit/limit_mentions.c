#include "analyze/culprit/mentions.h"
#include "base/text.h"
#include "unit.h"

struct example {
    const char *path;
    const char *text;
    const char *expected; /* "LINE KEY NUMBER" for each, with "?" for none and "<CAP" for a cap */
};

static struct mentions find(struct arena *arena, const char *path, const char *text)
{
    const struct strings keys = text_split(arena, "max_turns,step_limit", ',');

    return mentions_find(arena, path, text, &keys, &(struct strings){ 0 });
}

static void check(struct arena *arena, const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        const struct mentions found = find(arena, example->path, example->text);
        struct buf actual = { 0 };

        for (size_t i = 0; i < found.count; i++) {
            const struct mention *mention = &found.items[i];

            buf_printf(&actual, "%s%" PRId64 " %s ", i ? "; " : "", mention->line, mention->key);
            if (is_known(mention->number))
                buf_printf(&actual, "%" PRId64, mention->number);
            else
                buf_putc(&actual, '?');
            if (is_known(mention->cap))
                buf_printf(&actual, "<%" PRId64, mention->cap);
        }
        const char *text = buf_finish(&actual, arena);

        if (!text_equal(text, example->expected))
            fail_msg("'%s' gave '%s', not '%s'", example->text, text, example->expected);
    }
}

TEST(code_sets_limits)
{
    static const struct example examples[] = {
        { "a.py", "run(prompt, max_turns=50, x=1)", "1 max_turns 50" },
        { "a.py", "def f(max_turns: int | None = 30):\n  pass", "1 max_turns 30" },
        { "a.py", "self.max_turns = rounds", "1 max_turns ?" },
        { "a.py", "SDK_MAX_TURNS = 50\nf(max_turns=SDK_MAX_TURNS)",
          "1 SDK_MAX_TURNS 50; 2 max_turns 50" },
        { "a.py", "BUDGET = 40\nf(max_turns=BUDGET // 2)", "2 max_turns 20" },
        { "a.py", "A = B\nB = A\nf(max_turns=A)", "3 max_turns ?" },
        { "a.py", "o['max_turns'] = 7", "1 max_turns 7" },
        { "a.py", "f(max_turns=min(self.turns, 15))", "1 max_turns ?<15" },
        { "a.ts", "const o = { coder: { maxTurns: Math.min(50, 9) } };", "1 coder.maxTurns 9<9" },
        { "a.rs", "const MAX_TURNS: u32 = 12;\nb.max_turns(3);", "1 MAX_TURNS 12; 2 max_turns 3" },
        { "a.go", "maxTurns := 12", "1 maxTurns 12" },
        { "a.h", "#define MAX_TURNS (25) /* why */", "1 MAX_TURNS 25" },
    };

    check(arena, examples, COUNT_OF(examples));
}

TEST(fallbacks_give_their_number)
{
    static const struct example examples[] = {
        { "a.py", "n = int(os.getenv(\"MAX_TURNS\", \"50\"))", "1 MAX_TURNS 50" },
        { "a.py", "max_turns = int(os.getenv(\"MAX_TURNS\", \"50\"))", "1 max_turns 50" },
        { "a.py", "max_turns = x if x else 8", "1 max_turns 8" },
        { "a.py", "max_turns: int = Field(default=8, ge=1)", "1 max_turns 8" },
        { "a.js", "go({ maxTurns: o.maxTurns ?? 50 })", "1 maxTurns 50" },
        { "a.py", "p.add_argument('--max-turns', type=int,\n  default=5)", "1 --max-turns 5" },
        { "a.py", "@click.option('--max-turns', '-m', help='x')", "" },
        { "a.sh", "n=${MAX_TURNS:-50}", "1 MAX_TURNS 50" },
        { "a.sh", "MAX_TURNS=\"${MAX_TURNS:-50}\"", "1 MAX_TURNS 50" },
        { "a.sh", "claude --max-turns \"${N:-50}\" -p x", "1 --max-turns 50" },
    };

    check(arena, examples, COUNT_OF(examples));
}

TEST(command_lines_and_configuration_set_limits)
{
    static const struct example examples[] = {
        { "a.sh", "echo hi | claude --max-turns 10 -p x", "1 --max-turns 10" },
        { "a.sh", "N=4\nclaude --max-turns=$N", "2 --max-turns 4" },
        { "a.py", "cmd = [\"claude\", \"--max-turns\", \"10\"]", "1 --max-turns 10" },
        { "a.py", "run(f\"claude --max-turns {n} -p\")", "1 --max-turns ?" },
        { "a.yml", "with:\n  claude_args: \"--model x --max-turns 10\"", "2 --max-turns 10" },
        { "a.yml", "coder:\n  a: it's\nreviewer:\n  max_turns: 5 # few", "4 reviewer.max_turns 5" },
        { "a.yml", "- name: coder\n  step-limit: '9'", "2 coder.step-limit 9" },
        { "a.yml", "max_turns:\n  type: number\n  default: 5", "3 max_turns.default 5" },
        { "a.json", "{\"a\": {\"b\": {}, \"maxTurns\": 5}}", "1 a.maxTurns 5" },
        { "a.toml", "[agent.coder]\nmax_turns = 5", "2 agent.coder.max_turns 5" },
        { "a.md", "---\nmaxTurns: 5\n---\nmax_turns: 9\n", "2 maxTurns 5" },
    };

    check(arena, examples, COUNT_OF(examples));
}

TEST(talk_of_a_limit_sets_none)
{
    static const struct example examples[] = {
        { "a.py", "# max_turns=5\n\"\"\"\nmax_turns=5, or --max-turns 5\n\"\"\"", "" },
        { "a.js", "// maxTurns: 5\n/* maxTurns = 5 */", "" },
        { "a.py", "if n >= max_turns: stop()\nx = max_turns == 5", "" },
        { "a.py", "log.info(f\"max_turns={n}; try --max-turns 9\")", "" },
        { "a.py", "error_max_turns = 3\ns = \"max_turns_exceeded\"", "" },
        { "a.py", "def f(max_turns: int, b=3): pass", "" },
        { "a.ts", "interface O { maxTurns?: number; }\nx = a ? maxTurns : 5", "" },
        { "a.sh", "echo \"use --max-turns 5\"", "" },
        { "a.md", "Set max_turns: 5", "" },
    };

    check(arena, examples, COUNT_OF(examples));
}

TEST(each_branch_of_a_choice_is_a_limit)
{
    static const struct example examples[] = {
        { "a.py", "f(max_turns=50 if big else 5)", "1 max_turns 50; 1 max_turns 5" },
        { "a.py", "f(max_turns=n if n else 5)", "1 max_turns 5" },
        { "a.ts", "f({ maxTurns: a ? 50 : b ? 20 : n })",
          "1 maxTurns 50; 1 maxTurns 20; 1 maxTurns ?" },
        { "a.yml", "max_turns: ${{ inputs.big && '50' || '20' }}",
          "1 max_turns 50; 1 max_turns 20" },
    };

    check(arena, examples, COUNT_OF(examples));
}

TEST(tables_and_declarations_set_limits)
{
    static const struct example examples[] = {
        { "a.py", "MAX_TURNS = {\n  'coder': 50,\n  'critic': 9,\n}",
          "2 MAX_TURNS.coder 50; 3 MAX_TURNS.critic 9" },
        { "a.json", "{\"maxTurns\": {\"minimum\": 1, \"default\": 30}}", "1 maxTurns.default 30" },
        { "a.ts", "o({ maxTurns: z.number()\n  .min(1)\n  .default(50) })", "1 maxTurns 50" },
        { "a.ts", "o({ maxTurns: Joi.number().min(1) })", "" },
        { "a.ts", "const o = { maxTurns: 50 as const };", "1 maxTurns 50" },
        { "a.ts", "cli.option('-t, --max-turns <n>', 'Most turns', '50')", "1 --max-turns 50" },
        { "a.yml", "settings: '{\"maxTurns\": 50}'", "1 maxTurns 50" },
        { "a.yml", "- \"MAX_TURNS=50\"", "1 MAX_TURNS 50" },
        { "a.yml", "- MAX_TURNS=50 ./loop.sh", "1 MAX_TURNS 50" },
    };

    check(arena, examples, COUNT_OF(examples));
}

TEST(prose_neither_hides_a_limit_nor_sets_one)
{
    static const struct example examples[] = {
        { "a.yml", "a: |\n  one ` tick\nstep_limit: 50\nb: use `ls`", "3 step_limit 50" },
        { "a.md", "---\ndescription: sad :(\nmaxTurns: 50\n---\n", "3 maxTurns 50" },
        { "a.sh", "cat <<'END'\nloop --max-turns 5\nEND\nMAX_TURNS=50", "4 MAX_TURNS 50" },
        { "a.sh", "cat <<END >run.sh\nclaude --max-turns 5\nEND", "2 --max-turns 5" },
    };

    check(arena, examples, COUNT_OF(examples));
}

TEST(text_may_end_anywhere)
{
    static const char *const paths[] = { "a.py", "a.c", "a.sh", "a.yml", "a.toml", "a.md" };
    const char *text = "---\n[a]\nmax_turns: min(f('--max-turns', ${MAX_TURNS:-[\"a\\\"\"]}), "
                       "x.get('max_turns', 1 / 0))))\n--max-turns $ /* '''\n---";

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        for (size_t length = 0; text[length]; length++)
            assert_true(find(arena, paths[i], arena_strndup(arena, text, length)).count < 9);
    }
}

TEST(paths_tell_what_counts)
{
    assert_int_equal(file_kind_of("src/agent.py"), FILE_SOURCE);
    assert_int_equal(file_kind_of(".github/workflows/test.yml"), FILE_WORKFLOW);
    assert_int_equal(file_kind_of(".claude/agents/coder.md"), FILE_AGENT);
    assert_int_equal(file_kind_of("src/agent.test.ts"), FILE_TEST);
    assert_int_equal(file_kind_of("docs/conf.py"), FILE_DOCUMENT);
    assert_int_equal(file_kind_of("NOTES.md"), FILE_DOCUMENT);
    assert_int_equal(file_kind_of("runs/a.jsonl"), FILE_DATA);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_sets_limits),
        cmocka_unit_test(fallbacks_give_their_number),
        cmocka_unit_test(command_lines_and_configuration_set_limits),
        cmocka_unit_test(talk_of_a_limit_sets_none),
        cmocka_unit_test(each_branch_of_a_choice_is_a_limit),
        cmocka_unit_test(tables_and_declarations_set_limits),
        cmocka_unit_test(prose_neither_hides_a_limit_nor_sets_one),
        cmocka_unit_test(text_may_end_anywhere),
        cmocka_unit_test(paths_tell_what_counts),
    };

    return cmocka_run_group_tests_name("limit mentions", tests, NULL, NULL);
}
