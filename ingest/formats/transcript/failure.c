#include "ingest/formats/transcript/failure.h"

#include "base/text.h"
#include "model/causes.h"

enum {
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_TOO_MANY_REQUESTS = 429
};

struct code {
    const char *word;
    const char *cause;
    bool is_vague; /* the error's text may tell better */
};

static const struct code codes[] = {
    /* Claude Code: a result's subtype and TerminalReason. */
    { "error_max_budget_usd", "budget" },
    { "error_max_structured_output_retries", "missing_output" },
    { "error_during_execution", "crash", true },
    { "budget_exhausted", "budget" },
    { "structured_output_retry_exhausted", "missing_output" },
    { "five_hour_line_reached", "rate_limit" },
    { "blocking_limit", "context_overflow" },
    { "prompt_too_long", "context_overflow" },
    { "rapid_refill_breaker", "context_overflow" },
    { "hook_stopped", "permission" },
    { "stop_hook_prevented", "permission" },
    { "tool_deferred", "permission" },
    { "tool_deferred_unavailable", "environment" },
    { "turn_setup_failed", "crash", true },
    { "api_error", "api_error", true },
    { "image_error", "api_error", true },
    { "model_error", "api_error", true },
    { "malformed_tool_use_exhausted", "api_error", true },
    /* Claude Code: SDKAssistantMessageError. */
    { "authentication_failed", "auth" },
    { "oauth_org_not_allowed", "auth" },
    { "account_on_hold", "auth" },
    { "verification_required", "auth" },
    { "cloud_credential_error", "auth" },
    { "overloaded", "api_error" },
    { "billing_error", "budget" },
    { "rate_limit", "rate_limit" },
    { "model_not_found", "configuration" },
    { "server_error", "api_error" },
    { "max_output_tokens", "api_error" },
    /* Gemini CLI: the kinds of FatalError. */
    { "FatalAuthenticationError", "auth" },
    { "FatalConfigError", "configuration" },
    { "FatalSandboxError", "environment" },
    /* Codex: CodexErrorInfo and TurnAbortReason. */
    { "context_window_exceeded", "context_overflow" },
    { "session_budget_exceeded", "budget" },
    { "budget_limited", "budget" },
    { "usage_limit_exceeded", "rate_limit" },
    { "rate_limit_exceeded", "rate_limit" },
    { "unauthorized", "auth" },
    { "sandbox_error", "environment" },
    { "server_overloaded", "api_error" },
    { "internal_server_error", "api_error" },
    { "cyber_policy", "api_error" },
    { "misalignment_policy_violation", "api_error" },
    { "bad_request", "api_error", true },
    { "http_connection_failed", "api_error", true },
    { "response_stream_connection_failed", "api_error", true },
    { "response_stream_disconnected", "api_error", true },
    { "response_too_many_failed_attempts", "api_error", true },
};

static const struct code *find_code(struct span word)
{
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (span_is(word, codes[i].word))
            return &codes[i];
    }
    return NULL;
}

bool failure_is_code(struct span code)
{
    return find_code(code) != NULL;
}

/* A request that timed out or found no connection is the provider's failure, not the task's. */
static const char *provider_cause(const char *line, int64_t status)
{
    static const char *const refusals[] = { "rate_limit",       "auth",          "budget",
                                            "context_overflow", "configuration", NULL };
    const char *cause = cause_of(line);

    if (status == HTTP_TOO_MANY_REQUESTS)
        return "rate_limit";
    if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN)
        return "auth";
    return text_is_one_of(cause, refusals) ? cause : "api_error";
}

static const char *cause_from(const struct import_settings *settings,
                              const struct error_signs *signs, const char *line)
{
    const struct code *code = find_code(signs->code);
    const char *vague = code ? code->cause : "unknown";
    const int64_t status = span_count(signs->status);

    if (code && !code->is_vague)
        return code->cause;
    const char *by_team = cause_by_team(settings, line);

    if (by_team)
        return by_team;
    if (signs->is_from_provider || is_known(status) || text_equal(vague, "api_error"))
        return provider_cause(line, status);
    return text_or(cause_of(line), vague);
}

struct failure failure_of(struct transcript *transcript, struct error_signs signs)
{
    struct arena *arena = transcript->import->arena;
    const char *text = text_skip_space(text_or(signs.text, ""));
    const char *line = *text ? arena_strndup(arena, text, strcspn(text, "\r\n")) : NULL;

    return (struct failure){ cause_from(transcript->import->settings, &signs, line),
                             line ? line : span_text(arena, signs.code) };
}
