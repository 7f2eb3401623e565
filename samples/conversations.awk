# Prints the invented team's conversations with its agent: five on each working day from 2 to 20
# March 2026.
# From `notes_day` on, a longer CLAUDE.md adds `notes_tokens` to the start of each.
# Needs random.awk and thread.awk.

function start_tokens() {
    return between(17000, 19000) + (day >= notes_day ? notes_tokens : 0)
}

# A file keeps its size, however often it is read.
function read(thread, file) {
    if (!(file in file_tokens))
        file_tokens[file] = around(1700, 1.3)
    operation(thread, "read", file_tokens[file], text("target", file))
}

# A file that the thread has not read yet, so that only the planted re-reading stands out.
function new_file(thread,    file) {
    do {
        file = "src/" one_of(MODULES)
        file = file "/" one_of(PARTS) ".py"
    } while ((thread, file) in seen)
    seen[thread, file] = 1
    return file
}

# One request that reads, searches or looks at a diff.
function look(thread) {
    request(thread, around(110, 0.8))
    if (chance(0.55)) {
        last_read[thread] = new_file(thread)
        read(thread, last_read[thread])
    } else if (chance(0.85)) {
        operation(thread, "search", around(450, 1.6))
    } else {
        operation(thread, "diff", around(900, 1.4))
    }
}

# Looks around until the context has grown by `tokens`, or is full.
function investigate(thread, tokens,    goal) {
    goal = context[thread] + tokens
    while (context[thread] < goal && !is_full(thread))
        look(thread)
}

function edit_and_test(thread,    failed) {
    if (!(thread in last_read))
        return
    do {
        request(thread, around(600, 1))
        operation(thread, "edit", between(40, 160), text("target", last_read[thread]))
        failed = chance(0.25)
        request(thread, between(60, 120))
        operation(thread, "test", around(failed ? 1600 : 250, 1.2), flag("failed", failed))
        clock += 20
    } while (failed)
}

# One request starts `number` subagents at once. Each reads about `work` tokens and answers with
# about `answer`; the parent goes on when the slowest is done.
function delegate(parent, number, type, its_model, work, answer,    began, ended, child, tokens) {
    request(parent, number * BRIEF_TOKENS + 60)
    began = ended = clock
    while (number-- > 0) {
        child = parent "." type "-" (++children[parent])
        tokens = around(answer, 0.15)
        clock = began
        start_thread(child, its_model, start_tokens() - 3000, text("origin", "subagent") \
            text("parent", parent) text("agent_type", type) text("branch", branch) \
            count("answer_bytes", tokens * BYTES_PER_TOKEN))
        prompt(child, BRIEF_TOKENS)
        investigate(child, around(work, 0.6))
        request(child, tokens)
        if (clock > ended)
            ended = clock
        clock = began
        operation(parent, "delegate", tokens, text("child", child) flag("background", 0) \
            count("prompt_tokens", BRIEF_TOKENS) count("child_context", context[child]) \
            count("child_operations", operations[child]))
    }
    clock = ended
}

function ask(thread) {
    clock += around(100, 1.4)
    prompt(thread, around(120, 1.5))
}

function reply(thread) {
    request(thread, around(350, 0.8))
}

# Most prompts need a glance or two before the edit; a few need a long investigation.
function work_on_prompt(thread,    glances) {
    ask(thread)
    if (chance(0.12))
        investigate(thread, between(20000, 80000))
    else
        for (glances = between(1, 4); glances > 0; glances--)
            look(thread)
    if (chance(0.75))
        edit_and_test(thread)
    reply(thread)
}

function explore(thread, its_model) {
    ask(thread)
    delegate(thread, 1, "explorer", its_model, 25000, 1400)
    reply(thread)
}

# Planted: five long answers land in the parent together.
function review_five_ways(thread) {
    ask(thread)
    delegate(thread, 5, "code-reviewer", OPUS, 18000, 5000)
    edit_and_test(thread)
    reply(thread)
}

# Planted: a large file that never changes is read again for every prompt.
function keep_rereading(thread,    times) {
    for (times = 0; times < 9; times++) {
        ask(thread)
        request(thread, 90)
        read(thread, SCHEMA)
        edit_and_test(thread)
        reply(thread)
    }
}

function conversation(number,    thread, prompts) {
    thread = sprintf("chat-%02d", number)
    start_thread(thread, OPUS, start_tokens(), text("origin", "interactive") text("branch", branch))
    if (number % 5 == 2)
        explore(thread, number % 3 ? HAIKU : OPUS)
    for (prompts = around(5, 1); prompts > 0; prompts--)
        work_on_prompt(thread)
    if (number == 46)
        keep_rereading(thread)
    if (number == 54)
        review_five_ways(thread)
}

# Planted: the agent tries a program that is not installed, and then the right one.
function miss_program(thread) {
    request(thread, 70)
    operation(thread, "shell", 20, flag("failed", 1) text("tool", "Bash") \
        text("error_kind", "not_installed") text("program", "python"))
    request(thread, 70)
    operation(thread, "shell", 200)
}

# Planted: a migration in a window so large that it never compacts, with two breaks that outlast
# the cache.
function migration(    thread, step) {
    thread = sprintf("migration-%02d", day)
    start_thread(thread, OPUS, start_tokens(), text("origin", "interactive") \
        text("branch", "migration"))
    for (step = 1; step <= 36; step++) {
        clock += (step % 15 ? between(20, 120) : between(900, 2400))
        prompt(thread, around(120, 1.5))
        if (step == 3)
            miss_program(thread)
        request(thread, around(5000, 0.4))
        operation(thread, "edit", 100, text("target", "db/migrations/" day "-" step ".sql"))
        request(thread, 90)
        operation(thread, "shell", around(3000, 0.4))
        reply(thread)
    }
}

function is_weekend() {
    return day % 7 < 2 # 1 March 2026 is a Sunday
}

BEGIN {
    OPUS = "claude-opus-4-6"
    HAIKU = "claude-haiku-4-5"
    BRIEF_TOKENS = 280
    MODULES = "accounts basket carriers catalog checkout emails orders payments returns " \
        "search stock tracking"
    PARTS = "admin api client events forms jobs models queries rules service validation views"
    SCHEMA = "db/schema.sql"
    file_tokens[SCHEMA] = 7400

    seed = 20260302
    for (day = 2; day <= 20; day++) {
        if (is_weekend())
            continue
        branch = day <= 5 ? "epic-1" : day <= 17 ? "epic-2" : "main"
        for (hour = 9; hour <= 15; hour += 2) {
            clock = (day - 1) * DAY + hour * 3600 + between(0, 1800)
            conversation(++conversations)
        }
    }
    window_tokens = 1000000
    for (day = 2; day <= 20; day++) {
        clock = (day - 1) * DAY + 17 * 3600
        if (!is_weekend())
            migration()
    }
}
