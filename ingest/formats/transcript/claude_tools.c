/* Claude Code's tool calls, their results, and the reports of subagents. */
#include "base/hash.h"
#include "base/text.h"
#include "ingest/formats/transcript/attempt.h"
#include "ingest/formats/transcript/claude.h"
#include "ingest/formats/transcript/shell.h"
#include "ingest/formats/transcript/target.h"

enum {
    LONGEST_NOTICE = 1000
};

static const char *kind_of_tool(struct span name)
{
    static const char *const kinds[][2] = {
        { "Bash", "shell" },        { "Read", "read" },         { "Edit", "edit" },
        { "Grep", "search" },       { "Glob", "search" },       { "Write", "edit" },
        { "Task", "delegate" },     { "Agent", "delegate" },    { "MultiEdit", "edit" },
        { "LS", "search" },         { "WebFetch", "web" },      { "WebSearch", "web" },
        { "NotebookEdit", "edit" }, { "NotebookRead", "read" }, { "PowerShell", "shell" },
        { "BashOutput", "shell" },
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (span_is(name, kinds[i][0]))
            return kinds[i][1];
    }
    return "other";
}

void claude_read_call(struct claude *claude, struct thread *thread, const struct block *block,
                      const struct claude_record *record, int64_t line)
{
    struct transcript *transcript = &claude->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    const char *id = text_or(claude_id(scratch, block->id), claude_id(scratch, record->uuid));
    struct call *call = id ? thread_add_call(transcript, &thread->current, id, line) : NULL;

    if (!call)
        return;
    const char *target = NULL;

    call->kind = kind_of_tool(block->name);
    call->tool = span_text(&thread->current.arena, block->name);
    if (text_equal(call->kind, "shell")) {
        call->command = span_text(&thread->current.arena, block->input.command);
        const struct shell_action action =
            shell_classify(scratch, call->command, transcript->import->settings);

        call->kind = action.kind;
        call->filtered = shell_filtered(&action);
        call->attempt = attempt_begin(transcript, &thread->current.arena, &action);
        target = action.target;
    } else if (text_equal(call->kind, "delegate")) {
        call->prompt_bytes = span_measure(block->input.prompt).bytes;
        call->prompt_hash = hash_text(0, span_text(scratch, block->input.prompt));
        call->agent_type = span_text(transcript->import->arena, block->input.agent_type);
    } else if (!text_equal(call->kind, "other")) {
        target = span_text(scratch, block->input.file);
    }
    call->target = transcript_path(transcript, &thread->current.arena, target);
}

static void await_child(struct claude *claude, const struct call *call)
{
    struct arena *arena = claude->reader.transcript.import->arena;

    claude->awaited_children += !map_get(&claude->launches, call->child);
    map_put(arena, &claude->launches, call->child, arena_strdup(arena, call->id));
}

static void read_delegation(struct claude *claude, const struct thread *thread, struct call *call,
                            struct span outcome, struct moment at)
{
    struct arena *scratch = &claude->reader.transcript.scratch;
    const struct span status = span_member(outcome, "status");
    const char *agent_id = span_text(scratch, span_member(outcome, "agentId"));

    /* An older stream has already filed the child's requests under the call's id. */
    if (agent_id && !call->child)
        call->child = claude_child_id(claude, agent_id);
    call->background = span_is(status, "async_launched");
    /* The child's last request, not its spend: that is the sum of its own requests. */
    call->child_context = span_count(span_member(outcome, "totalTokens"));
    call->child_operations = span_count(span_member(outcome, "totalToolUseCount"));
    if (!call->child)
        return;
    const struct child_news news = {
        .id = call->child,
        .agent_type =
            text_or(call->agent_type, span_text(scratch, span_member(outcome, "agentType"))),
        .answer_bytes = call->background ? UNKNOWN : call->result.bytes,
        .limit_hit_at = span_count(span_member(outcome, "turnLimit.turns")),
    };

    put_child(&claude->reader.transcript, thread, &news, at);
    if (call->background)
        await_child(claude, call);
}

/* Where ids were redacted, a result belongs to the first call that has none. */
static struct call *first_unanswered(struct thread *thread)
{
    for (size_t i = 0; i < thread->current.calls.count; i++) {
        if (!is_known(thread->current.calls.items[i].result.bytes))
            return &thread->current.calls.items[i];
    }
    return NULL;
}

/* An error without an exit code is a refusal or an interruption, or from an older version. */
static int64_t exit_code_of(const struct block *block, struct span outcome)
{
    static const char label[] = "Exit code ";
    const struct span text = block->result_text;

    if (span_starts_with(text, label))
        return count_at(text.start + 1 + strlen(label));
    if (span_is_true(block->is_error) || span_starts_with(text, "Command running in background") ||
        span_starts_with(text, "Command did not complete") ||
        span_starts_with(text, "Command was manually backgrounded"))
        return UNKNOWN;
    /* Only a short result can be a notice that the command has not finished. */
    if (text.length < LONGEST_NOTICE && (span_member(outcome, "backgroundTaskId").start ||
                                         span_is_true(span_member(outcome, "interrupted"))))
        return UNKNOWN;
    return 0;
}

static void read_failure(struct transcript *transcript, struct call *call,
                         const struct block *block)
{
    const char *output = text_or(span_text(&transcript->scratch, block->result_text), "");
    const int64_t exit_code = exit_code_of(block, (struct span){ 0 });

    if (is_known(exit_code))
        output += strcspn(output, "\n");
    call_explain_failure(transcript, call, output, exit_code);
}

void claude_read_tool_result(struct claude *claude, struct thread *thread,
                             const struct block *block, const struct claude_record *record,
                             struct moment at)
{
    struct transcript *transcript = &claude->reader.transcript;
    const char *id = claude_id(&transcript->scratch, block->call_id);
    struct call *call = id ? thread_find_call(thread, id) : first_unanswered(thread);
    struct call late = call_new(id, at.line);

    if (!call && !(id && map_get(&transcript->seen, id))) {
        thread->is_disturbed = true;
        import_remark(transcript->import, at.line, "a tool result without its call");
        return;
    }
    if (!call)
        call = &late;
    thread->run.tool_results += call != &late && !is_known(call->result.bytes);
    call->result = block->result;
    call->failed = span_is_true(block->is_error);
    call->is_unmeasurable = block->has_other_content;
    if (call->failed)
        read_failure(transcript, call, block);
    if (call->attempt) {
        const int64_t exit_code = exit_code_of(block, record->tool_outcome);

        attempt_read_json(transcript, call->attempt, block->result_text, exit_code);
        attempt_end(transcript, thread, call, exit_code, at);
    }
    if (text_equal(call->kind, "delegate"))
        read_delegation(claude, thread, call, record->tool_outcome, at);
    if (call == &late) {
        thread->is_disturbed = true;
        put_late_call(transcript, thread, call);
    }
}

/* Only its first report goes to the call: it may be woken again later, by other calls. */
static void finish_launch(struct claude *claude, const struct thread *thread, const char *child,
                          struct call figures)
{
    figures.id = map_get(&claude->launches, child);
    if (!figures.id)
        return;
    map_put(claude->reader.transcript.import->arena, &claude->launches, child, NULL);
    claude->awaited_children--;
    put_late_call(&claude->reader.transcript, thread, &figures);
}

static int64_t number_after(const char *text, const char *old_label, const char *new_label)
{
    const char *label = strstr(text, new_label) ? new_label : old_label;
    const char *at = strstr(text, label);

    return at ? count_at(text_skip_space(at + strlen(label))) : UNKNOWN;
}

static const char *last_usage_tag(const char *text)
{
    const char *last = NULL;

    for (const char *at = strstr(text, "<usage>"); at; at = strstr(at + 1, "<usage>"))
        last = at;
    return last;
}

void claude_read_notification(struct claude *claude, const struct thread *thread, struct span text,
                              struct span origin, struct moment at)
{
    struct arena *scratch = &claude->reader.transcript.scratch;
    const char *report = span_text(scratch, text);
    const char *task = strstr(report, "<task-id>");
    const char *usage = last_usage_tag(report);

    if (!task)
        return;
    task += strlen("<task-id>");
    const struct child_news news = {
        .id = claude_child_id(claude, arena_strndup(scratch, task, strcspn(task, "<"))),
        .answer_bytes = span_measure(text).bytes,
        .limit_hit_at = span_count(span_member(origin, "turnLimit.turns")),
    };
    struct call figures = call_new(NULL, at.line);

    if (usage) {
        figures.child_context = number_after(usage, "total_tokens:", "<subagent_tokens>");
        figures.child_operations = number_after(usage, "tool_uses:", "<tool_uses>");
    }
    finish_launch(claude, thread, news.id, figures);
    /* Background shell commands report in the same words, but have no usage. */
    if (usage || is_known(news.limit_hit_at))
        put_child(&claude->reader.transcript, thread, &news, at);
}

void claude_read_task_event(struct claude *claude, struct thread *thread,
                            const struct claude_record *record, struct moment at)
{
    struct transcript *transcript = &claude->reader.transcript;
    const char *task = span_text(&transcript->scratch, span_member(record->whole, "task_id"));
    const char *call_id =
        span_text(transcript->import->arena, span_member(record->whole, "tool_use_id"));

    if (!task || !call_id)
        return;
    const char *child_id = claude_child_id(claude, task);

    if (span_is(span_member(record->whole, "task_type"), "local_agent"))
        map_put(transcript->import->arena, &claude->children, call_id,
                claude_echoed_child(claude, child_id, thread));
    if (!span_is(record->subtype, "task_notification") || !map_get(&claude->children, call_id))
        return;
    struct call figures = call_new(NULL, at.line);
    const struct child_news news = {
        .id = child_id,
        .answer_bytes = UNKNOWN,
        .limit_hit_at = span_count(span_member(record->whole, "turn_limit.turns")),
    };

    figures.child_context = span_count(span_member(record->whole, "usage.total_tokens"));
    figures.child_operations = span_count(span_member(record->whole, "usage.tool_uses"));
    finish_launch(claude, thread, child_id, figures);
    put_child(transcript, thread, &news, at);
}
