/* Claude Code's tool calls, their results, and the reports of subagents. */
#include "ingest/formats/transcript/claude.h"

#define EXIT_LABEL "Exit code "

enum {
    LONGEST_NOTICE = 1000
};

static const struct translation kinds[] = {
    { "shell", "Bash PowerShell BashOutput" },
    { "read", "Read NotebookRead" },
    { "edit", "Edit Write MultiEdit NotebookEdit" },
    { "search", "Grep Glob LS" },
    { "delegate", "Task Agent" },
    { "web", "WebFetch WebSearch" },
    { "other" },
};

void claude_read_call(const struct record *record, const struct block *block)
{
    struct arena *scratch = record->thread->scratch;
    const char *id = claude_id(scratch, block->id);
    const struct tool_use use = {
        .id = id ? id : claude_id(scratch, record->uuid),
        .tool = span_text(scratch, block->name),
        .kinds = kinds,
        .command = span_text(scratch, block->command),
        .file = span_text(scratch, block->file),
        .prompt = block->prompt,
        .agent_type = block->agent_type,
    };
    struct call *call =
        thread_add_call(record->thread, &record->thread->current, &use, record->at.line);

    if (call && is_known(call->prompt_bytes))
        call->prompt_hash = hash_text(0, span_text(scratch, use.prompt));
}

static void read_delegation(struct claude *claude, const struct record *record, struct call *call)
{
    struct arena *arena = record->thread->lasting;
    const struct span outcome = record->tool_outcome;
    const char *agent_id = text_in(arena, outcome, "agentId");

    /* An older stream has already filed the child's requests under the call's id. */
    if (agent_id && !call->child)
        call->child = claude_child_id(claude, agent_id);
    call->agent_type = text_or(call->agent_type, text_in(arena, outcome, "agentType"));
    call->background = says(outcome, "status", "async_launched");
    /* The child's last request, not its spend: that is the sum of its own requests. */
    call->child_context = count_in(outcome, "totalTokens");
    call->child_operations = count_in(outcome, "totalToolUseCount");
    put_child(record->thread, call, count_in(outcome, "turnLimit.turns"), record->at);
    if (call->child && call->background) {
        claude->awaited_children += !map_get(&claude->launches, call->child);
        map_put(arena, &claude->launches, call->child, arena_strdup(arena, call->id));
    }
}

/* An error without an exit code is a refusal or an interruption, or from an older version. */
static int64_t exit_code_of(const struct block *block, struct span outcome)
{
    const struct span text = block->result_text;

    if (span_starts_with(text, EXIT_LABEL))
        return count_at(text.start + 1 + strlen(EXIT_LABEL));
    if (span_is_true(block->is_error) || span_starts_with(text, "Command running in background") ||
        span_starts_with(text, "Command did not complete") ||
        span_starts_with(text, "Command was manually backgrounded"))
        return UNKNOWN;
    /* Only a short result can be a notice that the command has not finished. */
    if (text.length < LONGEST_NOTICE &&
        (span_member(outcome, "backgroundTaskId").start || is_true_in(outcome, "interrupted")))
        return UNKNOWN;
    return 0;
}

void claude_read_tool_result(struct claude *claude, const struct record *record,
                             const struct block *block)
{
    struct thread *thread = record->thread;
    const char *id = claude_id(thread->scratch, block->call_id);
    struct call *call = thread_answered_call(thread, id, record->at.line);

    if (!call)
        return;
    thread->run.tool_results += !call->is_late && !is_known(call->result.bytes);
    call->result = block->result;
    call->failed = span_is_true(block->is_error);
    call->is_unmeasurable = block->has_other_content;
    if (call->failed) {
        const char *output = text_or(span_text(thread->scratch, block->result_text), "");
        const int64_t exit_code = exit_code_of(block, record->tool_outcome);

        output += is_known(exit_code) ? strcspn(output, "\n") : 0;
        call_explain_failure(thread, call, output, exit_code);
    }
    if (call->attempt)
        call_end_tests(thread, call, block->result_text, exit_code_of(block, record->tool_outcome),
                       record->at);
    if (text_equal(call->kind, "delegate"))
        read_delegation(claude, record, call);
    if (call->is_late)
        put_late_call(thread, call);
}

/* Only its first report goes to the call: it may be woken again later, by other calls. */
static struct call finish_launch(struct claude *claude, const struct record *record,
                                 const char *task, int64_t context, int64_t operations)
{
    const char *child = claude_child_id(claude, task);
    struct call launch = call_new(map_get(&claude->launches, child), record->at.line);

    launch.child_context = context;
    launch.child_operations = operations;
    if (launch.id) {
        map_put(record->thread->lasting, &claude->launches, child, NULL);
        claude->awaited_children--;
        put_late_call(record->thread, &launch);
    }
    launch.child = child;
    return launch;
}

void claude_read_notification(struct claude *claude, const struct record *record, struct span text,
                              struct span origin)
{
    struct arena *scratch = record->thread->scratch;
    const char *report = span_text(scratch, text);
    const char *task = text_after(report, "<task-id>");
    const int64_t limit = count_in(origin, "turnLimit.turns");
    const char *usage = NULL;

    if (!*task)
        return;
    for (const char *at = report; (at = strstr(at, "<usage>")); at++)
        usage = at;
    struct call launch = finish_launch(
        claude, record, copy_until(scratch, task, "<"),
        known_or(count_after(usage, "<subagent_tokens>"), count_after(usage, "total_tokens:")),
        known_or(count_after(usage, "<tool_uses>"), count_after(usage, "tool_uses:")));

    launch.result = span_measure(text);
    /* Background shell commands report in the same words, but have no usage. */
    if (usage || is_known(limit))
        put_child(record->thread, &launch, limit, record->at);
}

void claude_read_task_event(struct claude *claude, const struct record *record)
{
    struct arena *arena = record->thread->lasting;
    const char *task = text_in(arena, record->whole, "task_id");
    const char *call_id = text_in(arena, record->whole, "tool_use_id");

    if (!task || !call_id)
        return;
    if (says(record->whole, "task_type", "local_agent"))
        map_put(arena, &claude->children, call_id,
                claude_echoed_child(claude, task, record->thread));
    if (!span_is(record->subtype, "task_notification") || !map_get(&claude->children, call_id))
        return;
    const struct call launch =
        finish_launch(claude, record, task, count_in(record->whole, "usage.total_tokens"),
                      count_in(record->whole, "usage.tool_uses"));

    put_child(record->thread, &launch, count_in(record->whole, "turn_limit.turns"), record->at);
}
