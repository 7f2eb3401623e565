/* The `result` record of headless Claude Code and the Agent SDK. */
#include "ingest/formats/transcript/claude.h"
#include "model/causes.h"

#define LIMIT_MESSAGE "maximum number of turns ("

/* The subtype says "success" also after an API failure or a forced stop. */
static const char *outcome_of(const struct record *record)
{
    const char *reason = text_in(record->thread->scratch, record->whole, "terminal_reason");

    if (span_is(record->subtype, "error_max_turns") || text_equal(reason, "max_turns"))
        return "max_turns";
    if (text_starts_with(reason, "aborted"))
        return "interrupted";
    if (span_starts_with(record->subtype, "error") || failure_is_code(reason) ||
        is_true_in(record->whole, "is_error"))
        return "error";
    return "success";
}

static const char *first_error(struct arena *arena, struct span result)
{
    struct scan errors = scan_inside(span_member(result, "errors"), '[');
    struct span error;

    /* That one only describes the last message. */
    while (next_item(&errors, &error) && span_starts_with(error, "[ede_diagnostic]"))
        continue;
    return span_text(arena, error);
}

/* `result` is the model's answer, unless an API error has taken its place. */
static const char *api_error_text(struct transcript *transcript, const struct record *record)
{
    const char *text = text_in(&transcript->scratch, record->whole, "result");

    if (!text || !is_true_in(record->whole, "is_error") || !span_is(record->subtype, "success"))
        return NULL;
    if (text_starts_with(text, "API Error") ||
        is_known(count_in(record->whole, "api_error_status")))
        return text;
    const bool is_known_error = cause_by_team(transcript->import->settings, text) || cause_of(text);

    return is_known_error && !strchr(text, '\n') ? text : NULL;
}

/* Whatever was thrown ends up in `errors`, and may quote a prompt or a file. */
static const char own_messages[] =
    "API Error|Reached maximum |Failed to provide valid structured output|Prompt is too long|"
    "No conversation found with session ID|Request timed out|Credit balance is too low|"
    "Invalid API key";

static struct failure reported_failure(const struct record *record)
{
    const struct thread *thread = record->thread;
    struct arena *scratch = thread->scratch;
    const struct span reason = span_member(record->whole, "terminal_reason");
    const char *api_error = api_error_text(thread->transcript, record);
    const char *tool =
        text_in(scratch, first_item(span_member(record->whole, "permission_denials")), "tool_name");
    struct error_signs signs = {
        .status = span_member(record->whole, "api_error_status"),
        .text = text_or(api_error, first_error(scratch, record->whole)),
        .is_from_provider = api_error != NULL,
    };

    if (failure_is_code(span_text(scratch, reason)))
        signs.code = reason;
    else if (!span_is(record->subtype, "success"))
        signs.code = record->subtype;
    /* Runs work around most denials, so one is the cause only where nothing else is named. */
    if (tool && !signs.text && span_is(signs.code, "error_during_execution"))
        return (struct failure){
            "permission", arena_printf(thread->lasting, "Permission to use %s was denied", tool)
        };
    struct failure failure = failure_of(thread, signs);

    if (!api_error && signs.text && !after_any(signs.text, own_messages))
        failure.detail = span_text(thread->lasting, signs.code);
    return failure;
}

/* The tokens and cost of all models. They cover subagents and side requests too. */
static struct run_report sum_of_models(struct span models)
{
    struct run_report report = { .usage = UNKNOWN_USAGE };
    struct scan scan = scan_inside(models, '{');

    for (struct span name; scan_key(&scan, &name);) {
        const struct span model = scan_value(&scan);
        const struct usage usage = { count_in(model, "inputTokens"),
                                     count_in(model, "cacheCreationInputTokens"), UNKNOWN,
                                     count_in(model, "cacheReadInputTokens"),
                                     count_in(model, "outputTokens") };

        usage_join(&report.usage, &usage, sum_known);
        report.cost_usd += span_real(span_member(model, "costUSD"));
    }
    return report;
}

/* The busiest model stands for a run that is known from its result alone. */
static void note_models(struct thread *thread, struct span models)
{
    struct scan scan = scan_inside(models, '{');
    int64_t most_output = UNKNOWN;

    for (struct span name; scan_key(&scan, &name);) {
        const struct span model = scan_value(&scan);
        const int64_t output = count_in(model, "outputTokens");

        if (thread->run.requests == 0 && output > most_output)
            transcript_update(thread->transcript, &thread->run.model, name);
        if (thread->run.model && span_starts_with(name, thread->run.model))
            thread->context_window = count_in(model, "contextWindow");
        most_output = larger(most_output, output);
    }
}

static struct run_report report_of(struct span result, struct usage main_usage, struct span models)
{
    struct run_report report = sum_of_models(models);

    if (!is_known(report.usage.output))
        report.usage = main_usage;
    report.usage.cache_creation_1h = main_usage.cache_creation_1h;
    report.main_output = main_usage.output;
    report.turns = count_in(result, "num_turns");
    report.duration_ms = count_in(result, "duration_ms");
    report.cost_usd = span_real(either(result, "total_cost_usd", "cost_usd"));
    return report;
}

static struct run_report report_less(struct run_report total, const struct run_report *part)
{
    usage_join(&total.usage, &part->usage, count_less);
    if (part->cost_usd > 0 && !isnan(total.cost_usd))
        total.cost_usd = fmax(total.cost_usd - part->cost_usd, 0);
    return total;
}

/*
 * The part of a result's totals that earlier prompts spent. Newer versions tell. Otherwise totals
 * run on if they hold the last ones and this prompt's usage: /clear or a restart resets them.
 */
static struct run_report spent_earlier(const struct claude *claude, const struct record *record,
                                       const struct run_report *totals, int64_t main_context)
{
    const struct run_report own =
        sum_of_models(span_member(record->whole, "model_usage_since_last_result"));

    if (is_known(own.usage.output) && !isnan(own.cost_usd))
        return report_less(*totals, &own);
    const int64_t least = sum_known(usage_context(&claude->totals.usage), main_context);
    const bool runs_on = claude->finished.id == record->thread->id &&
                         usage_context(&totals->usage) >= least &&
                         totals->cost_usd >= claude->totals.cost_usd;

    return runs_on ? claude->totals : (struct run_report){ 0 };
}

/* A later result of the same run takes the place of the earlier one. */
static void wake(const struct agent_run *earlier, struct agent_run *run)
{
    run->id = earlier->id;
    run->start = earlier->start;
    run->model = text_or(run->model, earlier->model);
    run->prompts = earlier->prompts + 1;
    run->lost_ms += earlier->lost_ms;
    run->requests += earlier->requests;
    run->tool_results += earlier->tool_results;
    run->context_total += earlier->context_total;
    if (text_equal(earlier->outcome, "max_turns")) {
        run->outcome = earlier->outcome;
        run->limit = earlier->limit;
    }
}

void claude_put_finished_run(void *context)
{
    const struct claude *claude = context;

    if (claude->finished.id)
        put_run(&claude->finished, &claude->finished_report);
}

void claude_read_result(struct claude *claude, const struct record *record)
{
    struct thread *thread = record->thread;
    struct agent_run *run = &thread->run;
    const struct usage main_usage = claude_usage_of(span_member(record->whole, "usage")).counts;
    const struct span models = either(record->whole, "modelUsage", "model_usage");
    const struct run_report totals = report_of(record->whole, main_usage, models);
    const bool is_woken =
        claude->finished.id == thread->id && says(record->origin, "kind", "task-notification");
    const char *outcome = outcome_of(record);

    if (!is_woken)
        claude->totals_before = spent_earlier(claude, record, &totals, usage_context(&main_usage));
    claude->totals = totals;
    note_models(thread, models);
    struct run_report report = report_less(totals, &claude->totals_before);

    /* The error that a stream has just shown says more than its result does. */
    if (text_equal(outcome, "error") && !text_equal(run->outcome, "error"))
        run->failure = reported_failure(record);
    run->outcome = outcome;
    run->limit = count_after(first_error(thread->scratch, record->whole), LIMIT_MESSAGE);
    run->end_line = record->at.line;
    if (is_woken) {
        wake(&claude->finished.run, run);
        report.duration_ms = sum_known(report.duration_ms, claude->finished_report.duration_ms);
    } else {
        claude_put_finished_run(claude);
    }
    if (!run->id)
        run->id = reported_run_id(thread, known_or(usage_context(&main_usage), 0));
    claude->finished = *thread;
    claude->finished_report = report;
    run->id = NULL;
    thread_prompt(thread, (struct moment){ UNKNOWN, 0 }, false);
}
