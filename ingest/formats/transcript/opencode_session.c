/* OpenCode's sessions, messages and parts. */
#include "base/text.h"
#include "ingest/formats/transcript/facts.h"
#include "ingest/formats/transcript/failure.h"
#include "ingest/formats/transcript/opencode.h"
#include "ingest/formats/transcript/step_limit.h"

/* `opencode run` has nobody to ask, and says so in its session's rules. */
static bool forbids_questions(struct span rules)
{
    struct scan scan = scan_of(rules);

    if (!scan_enter(&scan, '['))
        return false;
    while (scan_item(&scan)) {
        const struct span rule = scan_value(&scan);

        if (span_is(span_member(rule, "permission"), "question"))
            return span_is(span_member(rule, "action"), "deny");
    }
    return false;
}

bool opencode_begin_session(struct opencode *opencode, struct span info, int64_t line)
{
    struct transcript *transcript = &opencode->reader.transcript;
    struct import *import = transcript->import;
    const char *id = span_text(import->arena, span_member(info, "id"));
    const bool had_ours = import->is_ours;

    transcript_close(transcript);
    *transcript = (struct transcript){ .import = import };
    opencode->thread = NULL;
    opencode->prompts = 0;
    import->provenance.origin = opencode->file_origin;
    import->is_ours = false;
    reader_locate(&opencode->reader, span_member(info, "directory"), (struct span){ 0 });
    const bool is_wanted = import->is_ours || !import->provenance.must_be_ours;

    import->is_ours |= had_ours;
    if (!id || !is_wanted)
        return false;
    struct thread *thread = transcript_thread(transcript, id, NULL);

    opencode->thread = thread;
    thread->agent = "opencode";
    thread_touch(thread, moment_of(import, span_member(info, "time.created"), line));
    transcript_update(transcript, &thread->version, span_member(info, "version"));
    transcript_update(transcript, &thread->parent, span_member(info, "parentID"));
    if (thread->parent)
        thread->origin = "subagent";
    else if (forbids_questions(span_member(info, "permission")))
        thread->origin = "headless";
    else
        thread->origin = "interactive";
    return true;
}

/* Up to 1.3 `output` holds the reasoning, for most providers. The total tells. */
static struct usage usage_of(struct span tokens)
{
    struct usage usage = {
        .input = span_count(span_member(tokens, "input")),
        .cache_creation = span_count(span_member(tokens, "cache.write")),
        .cache_creation_1h = UNKNOWN,
        .cache_read = span_count(span_member(tokens, "cache.read")),
        .output = span_count(span_member(tokens, "output")),
    };
    const int64_t reasoning = span_count(span_member(tokens, "reasoning"));
    const int64_t total = span_count(span_member(tokens, "total"));
    const int64_t counted = sum_known(usage_context(&usage), usage.output);

    /* Zeros are what it writes where a provider reports nothing. */
    if (counted <= 0)
        return (struct usage){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
    if (reasoning > 0 && (reasoning > usage.output || total >= counted + reasoning))
        usage.output = sum_known(usage.output, reasoning);
    return usage;
}

static bool is_summary(const struct opencode_message *message)
{
    return span_is_true(span_member(message->info, "summary"));
}

/* "maxSteps" is the setting's older name. */
static int64_t step_limit(struct opencode *opencode)
{
    static const struct settings_files files = {
        .in_project = { ".opencode/opencode.json", ".opencode/opencode.jsonc", "opencode.json",
                        "opencode.jsonc" },
        .own_folder = "/.local/share/opencode/",
        .in_own_folder = { "../../../.config/opencode/opencode.jsonc",
                           "../../../.config/opencode/opencode.json" },
    };
    struct transcript *transcript = &opencode->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    const char *agent = text_or(opencode->agent_name, "build");
    const int64_t steps =
        step_limit_read(transcript, &files, arena_printf(scratch, "agent.%s.steps", agent));

    if (is_known(steps))
        return steps;
    return step_limit_read(transcript, &files, arena_printf(scratch, "agent.%s.maxSteps", agent));
}

static void end_run(struct opencode *opencode, const char *outcome, struct failure failure)
{
    struct agent_run *run = &opencode->thread->run;

    run->outcome = outcome;
    run->failure = failure;
    run->end_line = opencode->message.end.line;
    run->last_ms = larger(run->last_ms, opencode->message.end.time_ms);
    if (outcome)
        step_limit_apply(run, step_limit(opencode));
}

static void finish_step(struct opencode *opencode, struct span reason)
{
    const bool was_refused = opencode->message.was_refused;

    if (was_refused && text_equal(opencode->thread->origin, "headless"))
        end_run(opencode, "error", (struct failure){ "permission", "A tool needed approval" });
    else if (was_refused)
        end_run(opencode, "interrupted", (struct failure){ 0 });
    else if (span_is(reason, "length"))
        end_run(opencode, "error", (struct failure){ "api_error", "Reached the output limit" });
    else if (span_is(reason, "content-filter"))
        end_run(opencode, "error", (struct failure){ "api_error", "Stopped by a content filter" });
    else if (span_is(reason, "stop") && opencode->thread->current.calls.count == 0)
        end_run(opencode, "success", (struct failure){ 0 });
    else
        end_run(opencode, NULL, (struct failure){ 0 });
}

static void read_compaction(struct opencode *opencode, const char *id, const char *model,
                            struct usage usage)
{
    struct transcript *transcript = &opencode->reader.transcript;
    struct thread *thread = opencode->thread;
    const int64_t before = thread->current.id ? usage_context(&thread->current.usage) : UNKNOWN;

    put_side_request(transcript, thread, id, model, usage, opencode->message.start);
    put_compaction(transcript, thread, opencode->message.id, opencode->compaction_trigger, before,
                   opencode->message.end);
}

/* A message is one request, but early versions kept a whole run in one. */
static void read_request(struct opencode *opencode, struct usage usage, struct span reason)
{
    struct transcript *transcript = &opencode->reader.transcript;
    struct opencode_message *message = &opencode->message;
    const char *model = span_text(&transcript->scratch, span_member(message->info, "modelID"));
    const char *id = message->id;

    if (message->requests++ > 0)
        id = arena_printf(&transcript->scratch, "%s#%" PRId64, id, message->requests);
    else if (!is_known(usage.output))
        usage = usage_of(span_member(message->info, "tokens"));
    if (is_summary(message)) {
        read_compaction(opencode, id, model, usage);
        return;
    }
    thread_request(transcript, opencode->thread, id, model, usage, message->start);
    opencode->thread->current.is_final = true;
    finish_step(opencode, reason);
}

void opencode_fail(struct opencode *opencode, struct span error)
{
    static const char *const causes[][2] = {
        { "ProviderAuthError", "auth" },
        { "ContextOverflowError", "context_overflow" },
        { "MessageOutputLengthError", "api_error" },
        { "StructuredOutputError", "missing_output" },
    };
    struct transcript *transcript = &opencode->reader.transcript;
    struct thread *thread = opencode->thread;
    const struct span name = span_member(error, "name");
    const struct error_signs signs = {
        .code = name,
        .status = span_member(error, "data.statusCode"),
        .text = span_text(&transcript->scratch, span_member(error, "data.message")),
        .is_from_provider = span_is(name, "APIError"),
    };
    struct failure failure = failure_of(transcript, signs);

    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (span_is(name, causes[i][0]))
            failure.cause = causes[i][1];
    }
    if (!thread->run.id)
        thread->run.id = arena_strdup(transcript->import->arena, opencode->message.id);
    /* Headless output has no message for a run that is refused at once, but both have this name. */
    if (thread->seq == 0 && opencode->prompts <= 1)
        thread->run.id = reported_run_id(transcript->import->arena, thread->id, 0);
    end_run(opencode, span_is(name, "MessageAbortedError") ? "interrupted" : "error", failure);
}

bool opencode_begin_message(struct opencode *opencode, const char *id, struct span info,
                            int64_t line)
{
    struct transcript *transcript = &opencode->reader.transcript;
    struct thread *thread = opencode->thread;
    const struct span role = span_member(info, "role");
    const struct moment start =
        moment_of(transcript->import, span_member(info, "time.created"), line);
    const struct moment end =
        moment_of(transcript->import, span_member(info, "time.completed"), line);

    opencode->message = (struct opencode_message){
        .id = id,
        .info = info,
        .start = start,
        .end = { larger(start.time_ms, end.time_ms), line },
    };
    if (!id || !span_is_string(role)) {
        import_warn(transcript->import, line, "a message without its id or role");
        return false;
    }
    if (!span_is(role, "user") && !span_is(role, "assistant")) {
        reader_count_unknown(&opencode->reader, role, line);
        return false;
    }
    /* A fork copies messages under new ids. Only their times show that they were paid for once. */
    if (is_known(start.time_ms) && start.time_ms < thread->start.time_ms) {
        import_remark(transcript->import, line, "a message that a fork copied from its original");
        return false;
    }
    thread_touch(thread, opencode->message.end);
    if (span_is(role, "assistant") && !is_summary(&opencode->message)) {
        const struct span agent = span_member(info, "mode");

        transcript_update(transcript, &opencode->agent_name, agent);
        thread->agent_type = thread->parent ? opencode->agent_name : NULL;
        thread_watch_prefix(thread, PREFIX_MODE, agent);
        thread_watch_prefix(thread, PREFIX_EFFORT, span_member(info, "variant"));
    }
    return true;
}

static bool is_known_part(struct span type)
{
    static const char *const types[] = { "text",  "reasoning", "step-start", "snapshot", "patch",
                                         "retry", "file",      "agent",      "subtask" };

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (span_is(type, types[i]))
            return true;
    }
    return false;
}

void opencode_read_part(struct opencode *opencode, const char *id, struct span part, int64_t line)
{
    const struct span type = span_member(part, "type");

    if (!id || !span_is_string(type))
        import_warn(opencode->reader.transcript.import, line, "a part without its id or type");
    else if (span_is(type, "tool"))
        opencode_read_tool(opencode, id, part, line);
    else if (span_is(type, "step-finish"))
        read_request(opencode, usage_of(span_member(part, "tokens")), span_member(part, "reason"));
    else if (span_is(type, "compaction"))
        opencode->compaction_trigger = span_is_true(span_member(part, "auto")) ? "auto" : "manual";
    else if (!is_known_part(type))
        reader_count_unknown(&opencode->reader, type, line);
    else if (span_is(span_member(opencode->message.info, "role"), "user"))
        opencode->message.is_prompt |= !span_is_true(span_member(part, "synthetic"));
}

void opencode_end_message(struct opencode *opencode)
{
    struct transcript *transcript = &opencode->reader.transcript;
    struct thread *thread = opencode->thread;
    const struct opencode_message *message = &opencode->message;
    const struct usage usage = usage_of(span_member(message->info, "tokens"));
    const struct span error = span_member(message->info, "error");

    if (message->is_prompt) {
        thread_prompt(transcript, thread, message->start, thread->parent != NULL);
        thread->run.outcome = NULL;
        opencode->prompts++;
    }
    if (message->requests == 0 && is_known(usage.output))
        read_request(opencode, usage, span_member(message->info, "finish"));
    if (span_member(error, "name").start)
        opencode_fail(opencode, error);
    /* These have no request: it was cut off, or a person ran the command. */
    put_step(transcript, thread, &thread->next, UNKNOWN);
    thread->is_disturbed |= message->requests == 0;
    thread->next.calls.count = 0;
}
