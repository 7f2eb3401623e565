/* The `result` record of headless Claude Code and the Agent SDK. */
#include <math.h>

#include "base/text.h"
#include "ingest/formats/transcript/claude.h"
#include "ingest/formats/transcript/failure.h"
#include "model/causes.h"

#define LIMIT_MESSAGE "maximum number of turns ("

/* The subtype says "success" also after an API failure or a forced stop. */
static const char *outcome_of(const struct claude_record *record)
{
    const struct span reason = span_member(record->whole, "terminal_reason");

    if (span_is(record->subtype, "error_max_turns") || span_is(reason, "max_turns"))
        return "max_turns";
    if (span_starts_with(reason, "aborted"))
        return "interrupted";
    if (span_starts_with(record->subtype, "error") || failure_is_code(reason) ||
        span_is_true(span_member(record->whole, "is_error")))
        return "error";
    return "success";
}

static const char *first_error(struct arena *arena, const struct claude_record *record)
{
    struct scan scan = scan_of(span_member(record->whole, "errors"));

    if (!scan_enter(&scan, '['))
        return NULL;
    while (scan_item(&scan)) {
        const struct span error = scan_value(&scan);

        /* That one only describes the last message. */
        if (!span_starts_with(error, "[ede_diagnostic]"))
            return span_text(arena, error);
    }
    return NULL;
}

/* `result` is the model's answer, unless an API error has taken its place. */
static const char *api_error_text(struct transcript *transcript, const struct claude_record *record)
{
    const char *text = span_text(&transcript->scratch, span_member(record->whole, "result"));

    if (!text || !span_is_true(span_member(record->whole, "is_error")) ||
        !span_is(record->subtype, "success"))
        return NULL;
    if (text_starts_with(text, "API Error") ||
        is_known(span_count(span_member(record->whole, "api_error_status"))))
        return text;
    const bool is_known_error = cause_by_team(transcript->import->settings, text) || cause_of(text);

    return is_known_error && !strchr(text, '\n') ? text : NULL;
}

static const char *denied_tool(struct arena *arena, const struct claude_record *record)
{
    struct scan scan = scan_of(span_member(record->whole, "permission_denials"));

    if (!scan_enter(&scan, '[') || !scan_item(&scan))
        return NULL;
    return span_text(arena, span_member(scan_value(&scan), "tool_name"));
}

static struct failure reported_failure(struct transcript *transcript,
                                       const struct claude_record *record)
{
    struct arena *scratch = &transcript->scratch;
    const struct span reason = span_member(record->whole, "terminal_reason");
    const char *api_error = api_error_text(transcript, record);
    const char *tool = denied_tool(scratch, record);
    struct error_signs signs = {
        .status = span_member(record->whole, "api_error_status"),
        .text = text_or(api_error, first_error(scratch, record)),
        .is_from_provider = api_error != NULL,
    };

    if (failure_is_code(reason))
        signs.code = reason;
    else if (!span_is(record->subtype, "success"))
        signs.code = record->subtype;
    /* Runs work around most denials, so one is the cause only where nothing else is named. */
    if (tool && !signs.text && span_is(signs.code, "error_during_execution"))
        return (struct failure){ "permission",
                                 arena_printf(transcript->import->arena,
                                              "Permission to use %s was denied", tool) };
    return failure_of(transcript, signs);
}

static int64_t recorded_limit(struct arena *arena, const struct claude_record *record)
{
    const struct span errors = span_member(record->whole, "errors");
    const char *text = errors.start ? arena_strndup(arena, errors.start, errors.length) : "";
    const char *at = strstr(text, LIMIT_MESSAGE);

    return at ? count_at(at + strlen(LIMIT_MESSAGE)) : UNKNOWN;
}

static void add_count(int64_t *total, struct span model, const char *key)
{
    *total = sum_known(*total, span_count(span_member(model, key)));
}

/* modelUsage covers subagents and side requests too. The busiest model stands for the run. */
static void read_model_usage(struct transcript *transcript, struct thread *thread,
                             const struct claude_record *record, struct usage *total)
{
    const struct span camel = span_member(record->whole, "modelUsage");
    struct scan scan = scan_of(camel.start ? camel : span_member(record->whole, "model_usage"));
    struct usage sum = { UNKNOWN, UNKNOWN, total->cache_creation_1h, UNKNOWN, UNKNOWN };
    int64_t most_output = UNKNOWN;
    struct span name;

    if (!scan_enter(&scan, '{'))
        return;
    while (scan_key(&scan, &name)) {
        const struct span model = scan_value(&scan);
        const int64_t output = span_count(span_member(model, "outputTokens"));

        add_count(&sum.input, model, "inputTokens");
        add_count(&sum.cache_creation, model, "cacheCreationInputTokens");
        add_count(&sum.cache_read, model, "cacheReadInputTokens");
        sum.output = sum_known(sum.output, output);
        if (thread->run.requests == 0 && output > most_output)
            transcript_update(transcript, &thread->run.model, name);
        if (thread->run.model && span_starts_with(name, thread->run.model))
            thread->context_window = span_count(span_member(model, "contextWindow"));
        most_output = larger(most_output, output);
    }
    if (is_known(sum.output))
        *total = sum;
}

/* Each later result repeats the running totals, so the last one holds and none is added. */
static void wake_finished_run(const struct claude *claude, struct agent_run *run,
                              struct run_report *report)
{
    const struct agent_run *earlier = &claude->finished_run;

    run->id = earlier->id;
    run->start = earlier->start;
    run->model = text_or(run->model, earlier->model);
    run->prompts = earlier->prompts + 1;
    run->lost_ms += earlier->lost_ms;
    run->requests += earlier->requests;
    run->tool_results += earlier->tool_results;
    run->context_total += earlier->context_total;
    report->duration_ms = sum_known(report->duration_ms, claude->finished_report.duration_ms);
    if (text_equal(earlier->outcome, "max_turns")) {
        run->outcome = earlier->outcome;
        run->limit = earlier->limit;
    }
}

void claude_put_finished_run(struct claude *claude)
{
    if (!claude->finished_thread)
        return;
    struct thread as_it_ended = *claude->finished_thread;

    as_it_ended.run = claude->finished_run;
    put_run(&claude->reader.transcript, &as_it_ended, &claude->finished_report);
    claude->finished_thread = NULL;
}

void claude_read_result(struct claude *claude, struct thread *thread,
                        const struct claude_record *record, struct moment at)
{
    struct transcript *transcript = &claude->reader.transcript;
    const struct usage main_usage = claude_usage(span_member(record->whole, "usage"));
    struct agent_run *run = &thread->run;
    struct run_report report = {
        .turns = span_count(span_member(record->whole, "num_turns")),
        .duration_ms = span_count(span_member(record->whole, "duration_ms")),
        .usage = main_usage,
        .main_output = main_usage.output,
        .cost_usd = span_real(span_member(record->whole, "total_cost_usd")),
    };

    if (isnan(report.cost_usd))
        report.cost_usd = span_real(span_member(record->whole, "cost_usd"));
    read_model_usage(transcript, thread, record, &report.usage);
    const char *outcome = outcome_of(record);

    /* The error that a stream has just shown says more than its result does. */
    if (text_equal(outcome, "error") && !text_equal(run->outcome, "error"))
        run->failure = reported_failure(transcript, record);
    run->outcome = outcome;
    run->limit = recorded_limit(&transcript->scratch, record);
    run->end_line = at.line;
    if (claude->finished_thread == thread &&
        span_is(span_member(record->origin, "kind"), "task-notification"))
        wake_finished_run(claude, run, &report);
    else
        claude_put_finished_run(claude);
    if (!run->id)
        run->id = reported_run_id(transcript->import->arena, thread->id,
                                  known_or(usage_context(&main_usage), 0));
    claude->finished_thread = thread;
    claude->finished_run = *run;
    claude->finished_report = report;
    run->id = NULL;
    thread_prompt(transcript, thread, (struct moment){ UNKNOWN, 0 }, false);
}
