/* How a run ended: why it failed, and turn limits that only an agent's settings hold. */
#include "base/path.h"
#include "ingest/formats/transcript/thread.h"
#include "model/causes.h"

enum {
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_TOO_MANY_REQUESTS = 429
};

/*
 * Claude Code's result subtypes, TerminalReason and SDKAssistantMessageError, Codex's
 * CodexErrorInfo and TurnAbortReason, Gemini CLI's FatalError, Copilot's error types and OpenCode's
 * error names.
 */
static const struct translation sure_causes[] = {
    { "budget", "error_max_budget_usd budget_exhausted billing_error session_budget_exceeded "
                "budget_limited quota autopilot_credit_limit" },
    { "missing_output", "error_max_structured_output_retries structured_output_retry_exhausted "
                        "StructuredOutputError" },
    { "rate_limit", "five_hour_line_reached rate_limit usage_limit_exceeded rate_limit_exceeded" },
    { "context_overflow", "blocking_limit prompt_too_long rapid_refill_breaker "
                          "context_window_exceeded context_limit ContextOverflowError" },
    { "permission", "hook_stopped stop_hook_prevented tool_deferred" },
    { "environment", "tool_deferred_unavailable sandbox_error FatalSandboxError" },
    { "auth", "authentication_failed oauth_org_not_allowed account_on_hold verification_required "
              "cloud_credential_error unauthorized FatalAuthenticationError authentication "
              "authorization ProviderAuthError" },
    { "api_error", "overloaded server_error max_output_tokens server_overloaded cyber_policy "
                   "internal_server_error misalignment_policy_violation MessageOutputLengthError" },
    { "configuration", "model_not_found FatalConfigError" },
    { NULL },
};

/* With these, the error's text may tell better. */
static const struct translation vague_causes[] = {
    { "crash", "error_during_execution turn_setup_failed" },
    { "api_error", "api_error image_error model_error malformed_tool_use_exhausted bad_request "
                   "http_connection_failed response_stream_connection_failed "
                   "response_stream_disconnected response_too_many_failed_attempts" },
    { "unknown" },
};

bool failure_is_code(const char *code)
{
    return translate(sure_causes, code) || !text_equal(translate(vague_causes, code), "unknown");
}

/* A request that timed out or found no connection is the provider's failure, not the task's. */
static const char *provider_cause(const char *line, int64_t status)
{
    const char *cause = cause_of(line);

    if (status == HTTP_TOO_MANY_REQUESTS)
        return "rate_limit";
    if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN)
        return "auth";
    return lists("rate_limit auth budget context_overflow configuration", cause) ? cause
                                                                                 : "api_error";
}

struct failure failure_of(const struct thread *thread, struct error_signs signs)
{
    const char *text = text_skip_space(text_or(signs.text, ""));
    const char *line = *text ? copy_until(thread->lasting, text, "\r\n") : NULL;
    const char *code = span_text(thread->lasting, signs.code);
    const char *vague = translate(vague_causes, code);
    const int64_t status = span_count(signs.status);
    const char *cause = text_or(translate(sure_causes, code),
                                cause_by_team(thread->transcript->import->settings, line));

    if (!cause && (signs.is_from_provider || is_known(status) || text_equal(vague, "api_error")))
        cause = provider_cause(line, status);
    return (struct failure){ text_or(cause, text_or(cause_of(line), vague)), text_or(line, code) };
}

void run_advance(struct agent_run *run, const char *outcome, struct moment at)
{
    run->outcome = outcome;
    run->last_ms = larger(run->last_ms, at.time_ms);
}

void run_end(struct agent_run *run, const char *outcome, struct moment at)
{
    run_advance(run, outcome, at);
    run->end_line = at.line;
}

void run_fail(struct agent_run *run, struct failure failure, struct moment at)
{
    run_end(run, "error", at);
    run->failure = failure;
}

/* False if none of the files has the key. */
static bool read_setting(struct arena *arena, const char *folder, const char *names,
                         const char *key, int64_t *value)
{
    bool has_key = false;

    for (struct choice name = { names };
         !has_key && text_starts_with(folder, "/") && choice_next(&name);) {
        const char *text = read_small_file(arena, path_join(arena, folder, name.word));
        struct document document = { 0 };
        struct error ignored = { 0 };

        has_key = text && document_from_json(&document, text, strlen(text), &ignored) == 0 &&
                  member(document.root, key);
        if (has_key)
            *value = member_integer(document.root, key);
        document_free(&document);
    }
    return has_key;
}

/* Our own home folder says nothing of a transcript that was written elsewhere. */
int64_t step_limit_read(struct transcript *transcript, const struct settings_files *files,
                        const char *key)
{
    struct arena *arena = &transcript->scratch;
    const char *path = text_or(transcript->import->source->path, "");
    const char *own = strstr(path, files->own_folder);
    int64_t limit = UNKNOWN;

    if (!read_setting(arena, transcript->cwd, files->in_project, key, &limit) && own) {
        own = arena_strndup(arena, path, (size_t)(own - path) + strlen(files->own_folder));
        read_setting(arena, own, files->in_own_folder, key, &limit);
    }
    return limit > 0 ? limit : UNKNOWN;
}

void step_limit_apply(struct agent_run *run, int64_t limit)
{
    if (!is_known(limit) || run->requests > limit)
        return;
    run->limit = limit;
    /* The requests of several prompts add up to the limit only by chance. */
    if (run->requests < limit || run->prompts > 1)
        return;
    if (!run->outcome || text_equal(run->outcome, "success")) {
        run->outcome = "max_turns";
        run->is_hit_inferred = true;
    }
}
