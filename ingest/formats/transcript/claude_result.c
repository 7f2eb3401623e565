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

/* Whatever was thrown ends up in `errors`, and may quote a prompt or a file. */
static bool is_own_message(const char *text)
{
    static const char *const openings[] = {
        "API Error",
        "Reached maximum ",
        "Failed to provide valid structured output",
        "No conversation found with session ID",
        "Prompt is too long",
        "Request timed out",
        "Credit balance is too low",
        "Invalid API key",
    };

    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (text_starts_with(text, openings[i]))
            return true;
    }
    return false;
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
    struct failure failure = failure_of(transcript, signs);

    if (!api_error && signs.text && !is_own_message(signs.text))
        failure.detail = span_text(transcript->import->arena, signs.code);
    return failure;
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

/* The tokens and cost of all models. They cover subagents and side requests too. */
static struct run_report sum_of_models(struct span models)
{
    struct run_report sum = { .usage = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN } };
    struct scan scan = scan_of(models);
    struct span name;

    if (!scan_enter(&scan, '{'))
        return sum;
    while (scan_key(&scan, &name)) {
        const struct span model = scan_value(&scan);

        add_count(&sum.usage.input, model, "inputTokens");
        add_count(&sum.usage.cache_creation, model, "cacheCreationInputTokens");
        add_count(&sum.usage.cache_read, model, "cacheReadInputTokens");
        add_count(&sum.usage.output, model, "outputTokens");
        sum.cost_usd += span_real(span_member(model, "costUSD"));
    }
    return sum;
}

/* The busiest model stands for a run that is known from its result alone. */
static void note_models(struct transcript *transcript, struct thread *thread, struct span models)
{
    struct scan scan = scan_of(models);
    int64_t most_output = UNKNOWN;
    struct span name;

    if (!scan_enter(&scan, '{'))
        return;
    while (scan_key(&scan, &name)) {
        const struct span model = scan_value(&scan);
        const int64_t output = span_count(span_member(model, "outputTokens"));

        if (thread->run.requests == 0 && output > most_output)
            transcript_update(transcript, &thread->run.model, name);
        if (thread->run.model && span_starts_with(name, thread->run.model))
            thread->context_window = span_count(span_member(model, "contextWindow"));
        most_output = larger(most_output, output);
    }
}

static struct run_report report_of(const struct claude_record *record, struct usage main_usage,
                                   struct span models)
{
    struct run_report report = sum_of_models(models);

    if (!is_known(report.usage.output))
        report.usage = main_usage;
    report.usage.cache_creation_1h = main_usage.cache_creation_1h;
    report.main_output = main_usage.output;
    report.turns = span_count(span_member(record->whole, "num_turns"));
    report.duration_ms = span_count(span_member(record->whole, "duration_ms"));
    report.cost_usd = span_real(span_member(record->whole, "total_cost_usd"));
    if (isnan(report.cost_usd))
        report.cost_usd = span_real(span_member(record->whole, "cost_usd"));
    return report;
}

static int64_t count_less(int64_t total, int64_t part)
{
    return is_known(total) ? larger(total - known_or(part, 0), 0) : UNKNOWN;
}

static struct run_report report_less(struct run_report total, const struct run_report *part)
{
    total.usage.input = count_less(total.usage.input, part->usage.input);
    total.usage.cache_creation = count_less(total.usage.cache_creation, part->usage.cache_creation);
    total.usage.cache_read = count_less(total.usage.cache_read, part->usage.cache_read);
    total.usage.output = count_less(total.usage.output, part->usage.output);
    if (part->cost_usd > 0 && !isnan(total.cost_usd))
        total.cost_usd = fmax(total.cost_usd - part->cost_usd, 0);
    return total;
}

/*
 * The part of a result's totals that earlier prompts spent. Newer versions tell. Otherwise totals
 * run on if they hold the last ones and this prompt's usage: /clear or a restart resets them.
 */
static struct run_report spent_earlier(const struct claude *claude, const struct thread *thread,
                                       const struct claude_record *record,
                                       const struct run_report *totals, int64_t main_context)
{
    const struct run_report own =
        sum_of_models(span_member(record->whole, "model_usage_since_last_result"));

    if (is_known(own.usage.output) && !isnan(own.cost_usd))
        return report_less(*totals, &own);
    const int64_t least = sum_known(usage_context(&claude->totals.usage), main_context);
    const bool runs_on = claude->finished_thread == thread &&
                         usage_context(&totals->usage) >= least &&
                         totals->cost_usd >= claude->totals.cost_usd;

    return runs_on ? claude->totals : (struct run_report){ 0 };
}

/* A later result of the same run takes the place of the earlier one. */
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
    const struct usage main_usage = claude_usage_of(span_member(record->whole, "usage")).counts;
    struct agent_run *run = &thread->run;
    const struct span camel = span_member(record->whole, "modelUsage");
    const struct span models = camel.start ? camel : span_member(record->whole, "model_usage");
    const struct run_report totals = report_of(record, main_usage, models);
    const bool is_woken = claude->finished_thread == thread &&
                          span_is(span_member(record->origin, "kind"), "task-notification");

    if (!is_woken)
        claude->totals_before =
            spent_earlier(claude, thread, record, &totals, usage_context(&main_usage));
    claude->totals = totals;
    note_models(transcript, thread, models);
    struct run_report report = report_less(totals, &claude->totals_before);
    const char *outcome = outcome_of(record);

    /* The error that a stream has just shown says more than its result does. */
    if (text_equal(outcome, "error") && !text_equal(run->outcome, "error"))
        run->failure = reported_failure(transcript, record);
    run->outcome = outcome;
    run->limit = recorded_limit(&transcript->scratch, record);
    run->end_line = at.line;
    if (is_woken)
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
