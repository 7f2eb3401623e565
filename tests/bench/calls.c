#include "calls.h"

#include "filler.h"

/* Bytes of text. A result's line is twice as long, since toolUseResult repeats it. */
static const struct band output_sizes[] = {
    { 500, 10, 200 },
    { 390, 200, 1700 },
    { 90, 1700, 7000 },
    { 20, 8000, 28000 },
};
static const struct band file_sizes[] = {
    { 270, 200, 1700 },    { 445, 1700, 7500 },   { 250, 8000, 29000 },
    { 29, 32000, 150000 }, { 6, 150000, 520000 },
};
static const struct band edited_file_sizes[] = {
    { 460, 50, 1000 },
    { 380, 1000, 9000 },
    { 160, 12000, 50000 },
};
static const struct band edit_sizes[] = { { 850, 30, 700 }, { 150, 700, 3000 } };
static const struct band new_file_sizes[] = { { 900, 500, 12000 }, { 100, 12000, 30000 } };

static const char *const commands[] = {
    "git status --short",
    "git diff HEAD~1 -- src",
    "git log --oneline -20",
    "git add -A && git commit -m \\'Handle an empty queue\\'",
    "cat src/config/parser.py",
    "sed -n 40,120p src/client/session.py",
    "ls -la src/cache",
    "rg -n \\'def handle_\\' src | head -50",
    "grep -rn \\'TODO\\\\|FIXME\\' src --include=*.py",
    "find . -name \\'*.py\\' -not -path \\'./.venv/*\\' | xargs wc -l",
    "pytest tests/test_queue.py -x -q 2>&1 | tail -30",
    "CI=1 uv run pytest -q 2>&1 | grep -E \\'passed|failed\\'",
    "cd web && npm test -- --run",
    "cargo test --workspace 2>&1 | tail -20",
    "npm run build",
    "ruff check src && mypy src",
    "gh pr view 12 --comments",
    "python3 - <<EOF\\nimport json\\nprint(json.load(open(\\'package.json\\')))\\nEOF",
};

static const char *sized_text(struct corpus *corpus, struct arena *arena, const struct band *sizes)
{
    return filler_text(corpus, arena, random_size(&corpus->random, sizes));
}

/* The items of a JSON array of strings. */
static const char *list_of(struct corpus *corpus, struct arena *arena, int64_t most,
                           const char *(*invent)(struct corpus *, struct arena *))
{
    struct strings items = { 0 };

    for (int64_t left = random_between(&corpus->random, 1, most); left > 0; left--)
        strings_add(arena, &items, invent(corpus, arena));
    return arena_printf(arena, "'%s'", strings_join(arena, &items, "','"));
}

static void invent_bash(struct corpus *corpus, struct arena *arena, struct call *call)
{
    const char *command = *RANDOM_ITEM(&corpus->random, commands);

    call->input = arena_printf(arena, "{'command':'%s','description':'%s'}", command,
                               filler_phrase(corpus, arena));
    call->content = sized_text(corpus, arena, output_sizes);
    call->is_error = random_chance(&corpus->random, 10);
    if (call->is_error) {
        call->content = arena_printf(arena, "Exit code 1\\n%s", call->content);
        call->display = arena_printf(arena, "'Error: %s'", call->content);
        return;
    }
    call->display = arena_printf(
        arena, "{'stdout':'%s','stderr':'','interrupted':false,'isImage':false}", call->content);
}

static void invent_read(struct corpus *corpus, struct arena *arena, struct call *call)
{
    const char *path = filler_path(corpus, arena);
    const size_t bytes = random_size(&corpus->random, file_sizes);
    const size_t lines = 1 + bytes / 44;

    /* The model sees the lines numbered; the copy for display is without the numbers. */
    const char *text = filler_text(corpus, arena, bytes * 3 / 4);

    call->input = arena_printf(arena, "{'file_path':'%s'}", path);
    call->content = filler_text(corpus, arena, bytes * 6 / 5);
    call->display = arena_printf(arena,
                                 "{'type':'text','file':{'filePath':'%s','content':'%s',"
                                 "'numLines':%zu,'startLine':1,'totalLines':%zu}}",
                                 path, text, lines, lines);
}

static void invent_edit(struct corpus *corpus, struct arena *arena, struct call *call)
{
    const char *path = filler_path(corpus, arena);
    const char *before = sized_text(corpus, arena, edit_sizes);
    const char *after = sized_text(corpus, arena, edit_sizes);
    const char *original = sized_text(corpus, arena, edited_file_sizes);
    const char *patch = list_of(corpus, arena, 120, filler_phrase);

    call->input = arena_printf(arena, "{'file_path':'%s','old_string':'%s','new_string':'%s'}",
                               path, before, after);
    call->content = arena_printf(arena, "The file %s has been updated:\\n%s", path, after);
    call->display = arena_printf(arena,
                                 "{'filePath':'%s','oldString':'%s','newString':'%s',"
                                 "'originalFile':'%s','structuredPatch':[{'oldStart':40,"
                                 "'oldLines':12,'newStart':40,'newLines':18,'lines':[%s]}],"
                                 "'userModified':false,'replaceAll':false}",
                                 path, before, after, original, patch);
}

static void invent_write(struct corpus *corpus, struct arena *arena, struct call *call)
{
    const char *path = filler_path(corpus, arena);
    const char *text = sized_text(corpus, arena, new_file_sizes);

    call->input = arena_printf(arena, "{'file_path':'%s','content':'%s'}", path, text);
    call->content = arena_printf(arena, "Created %s", path);
    call->display = arena_printf(
        arena, "{'type':'create','filePath':'%s','content':'%s','structuredPatch':[]}", path, text);
}

static void invent_grep(struct corpus *corpus, struct arena *arena, struct call *call)
{
    call->input = arena_printf(arena, "{'pattern':'%s','output_mode':'content','-n':true}",
                               filler_phrase(corpus, arena));
    call->content = sized_text(corpus, arena, output_sizes);
    call->display = arena_printf(
        arena, "{'mode':'content','numFiles':0,'filenames':[],'content':'%s'}", call->content);
}

static void invent_glob(struct corpus *corpus, struct arena *arena, struct call *call)
{
    const char *paths = list_of(corpus, arena, 30, filler_path);

    call->input = "{'pattern':'src/**/*.py'}";
    call->content = filler_text(corpus, arena, strlen(paths));
    call->display =
        arena_printf(arena, "{'filenames':[%s],'durationMs':25,'truncated':false}", paths);
}

static void invent_todos(struct corpus *corpus, struct arena *arena, struct call *call)
{
    struct strings todos = { 0 };

    for (int64_t left = random_between(&corpus->random, 3, 10); left > 0; left--) {
        const char *title = filler_phrase(corpus, arena);

        strings_add(arena, &todos,
                    arena_printf(arena, "{'content':'%s','status':'pending','activeForm':'%s'}",
                                 title, title));
    }
    const char *list = strings_join(arena, &todos, ",");

    call->input = arena_printf(arena, "{'todos':[%s]}", list);
    call->content = filler_text(corpus, arena, 160);
    call->display = arena_printf(arena, "{'oldTodos':[%s],'newTodos':[%s]}", list, list);
}

static void invent_fetch(struct corpus *corpus, struct arena *arena, struct call *call)
{
    call->input = arena_printf(arena, "{'url':'https://example.com/manual','prompt':'%s'}",
                               filler_phrase(corpus, arena));
    call->content = sized_text(corpus, arena, output_sizes);
    call->display =
        arena_printf(arena, "{'code':200,'codeText':'OK','result':'%s'}", call->content);
}

static const struct tool {
    const char *name;
    int64_t percent;
    void (*invent)(struct corpus *corpus, struct arena *arena, struct call *call);
} tools[] = {
    { "Bash", 37, invent_bash },  { "Read", 26, invent_read },      { "Edit", 14, invent_edit },
    { "Grep", 6, invent_grep },   { "TodoWrite", 8, invent_todos }, { "Glob", 4, invent_glob },
    { "Write", 3, invent_write }, { "WebFetch", 2, invent_fetch },
};

struct call call_invent(struct corpus *corpus, struct arena *arena)
{
    const struct tool *tool = tools;

    for (int64_t roll = random_between(&corpus->random, 1, 100); roll > tool->percent; tool++)
        roll -= tool->percent;
    struct call call = { .name = tool->name };

    tool->invent(corpus, arena, &call);
    return call;
}
