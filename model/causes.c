#include "model/causes.h"

#include <fnmatch.h>

#include "base/text.h"

enum {
    LONGEST_LINE = 600 /* an error says what it is at its start */
};

#define PHRASES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/*
 * A phrase is a shell pattern for whole words of a line, which is put in lower case and has one
 * space for each run of other signs. The first row that matches wins, so what starts a failure
 * stands above what it ends in: an install that timed out is `environment`.
 */
static const struct {
    const char *cause;
    const char *const *phrases;
} table[] = {
    { "interrupted",
      PHRASES("keyboardinterrupt", "sigint", "ctrl c", "exit code 130", "interrupted by user",
              "aborted by user", "cancel*ed by user", "stopped by user", "user interrupt*",
              "user abort*", "user cancel*ed", "turn aborted") },
    /* Git's, registries' and the system's errors, in words that providers use too. */
    { "environment",
      PHRASES("permission denied publickey", "could not read from remote repository",
              "could not read username", "fatal authentication failed", "pull rate limit",
              "pull access denied", "docker daemon", "npm err", "npm error", "disk quota exceeded",
              "password authentication failed") },
    { "context_overflow",
      PHRASES("prompt is too long", "prompt too long", "input is too long", "request too large",
              "context length exceeded", "maximum context length", "context window exceeded",
              "exceed* context window", "exceed* context limit", "exceed* context size",
              "contextwindowexceeded*", "contextoverflowerror", "context overflow",
              "out of room in the model s context", "conversation too long") },
    { "budget", PHRASES("max budget*", "budget limit", "exceeded usd budget", "cost limit",
                        "spend* limit", "spending cap", "credit balance", "billing error",
                        "insufficient quota", "insufficient credits", "payment required",
                        "exceeded your current quota", "billing hard limit", "plan and billing") },
    { "rate_limit",
      PHRASES("rate limit", "rate limits", "rate limited", "ratelimit*error", "too many requests",
              "usage limit*", "usagelimit*", "hit your limit", "hit your * limit", "hour limit",
              "weekly limit", "out of extra usage", "quota exceeded", "resource exhausted",
              "throttlingexception", "limiting requests", "rejected 429", "error 429", "code 429",
              "status 429", "http 429") },
    { "auth",
      PHRASES("authentication failed", "authentication error", "authenticationerror",
              "failed to authenticate", "invalid api key", "invalid x api key", "incorrect api key",
              "missing api key", "api key not valid", "api key not set", "api key is not set",
              "api key * must be set", "not logged in", "run login",
              "could not resolve authentication", "oauth token", "invalid bearer token",
              "token has expired", "token expired", "refresh token was", "permission error",
              "could not be refreshed", "organization has been disabled",
              "organization has disabled", "scope requirement", "401 unauthorized", "error 40[13]",
              "code 40[13]", "status 40[13]") },
    { "turn_limit", PHRASES("error max turns", "max turns reached", "reached max turns",
                            "maximum number of turns", "turn limit", "maxturnsexceeded",
                            "graphrecursionerror", "recursion limit of") },
    { "configuration",
      PHRASES("configuration error", "config error", "config*error", "invalid config*",
              "invalid setting*", "error loading config*", "invalid task type",
              "feature validation failed", "task validation failed", "unknown dependency",
              "circular dependenc*", "dependency cycle", "featurenotfounderror",
              "featureparseerror", "tasknotfounderror", "taskparseerror", "task file not found",
              "feature file not found", "feature not found", "task task * not found in",
              "failed to parse feature", "missing required field*", "invalid frontmatter",
              "missing environment variable", "unknown option", "no such option",
              "unrecognized arguments", "unexpected argument", "model not found", "invalid model",
              "unknown model", "model * does not exist", "issue with the selected model",
              "model is not supported") },
    { "permission",
      PHRASES("requested permissions", "permission to use", "requires approval", "tool use denied",
              "tool use was rejected", "permission denial*", "blocked by * hook", "blocked by hook",
              "hook blocked", "hook stopped", "hook prevented", "stopped by * hook", "hook denied",
              "sandbox denied", "denied by sandbox", "rejected by user", "blocked by policy") },
    { "environment",
      PHRASES("bootstrap fail*", "bootstrap * fail*", "environment bootstrap", "requires python",
              "requires a different python", "pip install", "no matching distribution",
              "could not find a version", "resolutionimpossible", "externally managed environment",
              "failed building wheel", "no solution found", "no interpreter found",
              "no virtual environment", "uv sync", "uv pip", "eresolve", "failed to install",
              "install failed", "installation failed", "no module named", "cannot find module",
              "command not found", "executable file not found", "clinotfounderror",
              "claude code not found", "not installed", "sdk not available", "not a git repository",
              "git command failed", "command git", "index lock", "unable to create file exists",
              "another git process", "create worktree", "worktree creation", "git worktree",
              "worktree not found", "already checked out", "branch named * already exists",
              "merge conflict", "dubious ownership", "no space left", "enospc", "out of memory",
              "memoryerror", "too many open files", "read only file system", "eacces", "errno 13",
              "address already in use", "eaddrinuse", "port is already allocated",
              "could not resolve host", "certificate verif* failed", "env failure") },
    { "api_error",
      PHRASES("api error", "apierror", "apistatuserror", "apiconnectionerror", "apitimeouterror",
              "badrequesterror", "internalservererror", "overloaded*", "server error",
              "invalid request", "bad gateway", "service unavailable", "gateway timeout",
              "connection error", "unable to connect to api", "stream disconnected",
              "temporarily unavailable", "reading the server response", "unexpected status",
              "stream error", "exceeded retry limit", "error sending request", "high demand",
              "at capacity", "output token maximum", "max output tokens", "usage policy",
              "content filter*", "sdk agent error", "error code [45][0-9][0-9]",
              "status 5[0-9][0-9]") },
    { "timeout",
      PHRASES("timed out", "timeout after", "sdk timeout", "*timeouterror", "timeoutexpired",
              "exceeded * timeout", "timeout exceeded", "timeout * expired", "timeout budget",
              "time limit", "deadline exceeded", "etimedout", "exit code 124") },
    { "missing_output",
      PHRASES("report not found", "report missing", "report invalid", "plan not found",
              "results not found", "decision not found", "decision invalid", "verdict not found",
              "no verdict", "no implementation plan", "missing plan", "produced no output",
              "empty response", "structured output retries", "no completion signal") },
    { "environment", PHRASES("connection refused", "econnrefused", "permission denied") },
    /* An exception in the work's own tests is no crash of what ran them. */
    { NULL, PHRASES("assertionerror", "test* fail*", "failing test*") },
    { "crash", PHRASES("traceback", "*[a-z]error", "*exception", "has no attribute",
                       "unexpected error", "cancel scope", "command failed with exit code",
                       "process exited with code", "failed to decode json", "message reader",
                       "error during execution", "segmentation fault", "sigsegv", "sigkill",
                       "died unexpectedly", "panicked at", "crashed") },
    { NULL }, /* for all other lines */
};

static void add_words(struct buf *words, const char *text)
{
    do {
        if (is_alphanumeric(*text))
            buf_putc(words, *text);
        else if (words->data[words->length - 1] != ' ')
            buf_putc(words, ' ');
    } while (*text++);
}

static const char *words_of(struct arena *arena, const char *line)
{
    const struct strings pieces = text_split(arena, text_lower(arena, line), ' ');
    struct buf words = { 0 };

    buf_putc(&words, ' ');
    for (size_t i = 0; i < pieces.count; i++) {
        /* A path may be named after anything, as in src/rate-limit/plan.md. */
        if (strchr(pieces.items[i], '/') == strrchr(pieces.items[i], '/'))
            add_words(&words, pieces.items[i]);
    }
    return buf_finish(&words, arena);
}

static bool has_any(struct arena *arena, const char *words, const char *const *phrases)
{
    for (; *phrases; phrases++) {
        if (fnmatch(arena_printf(arena, "* %s *", *phrases), words, 0) == 0)
            return true;
    }
    return false;
}

static size_t row_of(const char *line)
{
    struct arena arena = { 0 };
    const char *words = words_of(&arena, text_shorten(&arena, text_or(line, ""), LONGEST_LINE));
    size_t row = 0;

    while (table[row].phrases && !has_any(&arena, words, table[row].phrases))
        row++;
    arena_free(&arena);
    return row;
}

const char *cause_of(const char *line)
{
    return table[row_of(line)].cause;
}

const char *cause_by_team(const struct import_settings *settings, const char *line)
{
    for (size_t i = 0; line && i < settings->cause_patterns.count; i++) {
        const struct command_pattern *pattern = &settings->cause_patterns.items[i];

        if (regexec(pattern->compiled, line, 0, NULL, 0) == 0)
            return pattern->kind;
    }
    return NULL;
}

struct reason cause_among(const struct import_settings *settings, const struct strings *lines)
{
    struct reason best = { 0 };
    size_t best_row = SIZE_MAX;

    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        const char *by_team = cause_by_team(settings, line);
        const size_t row = row_of(line);

        if (by_team)
            return (struct reason){ by_team, line };
        if (row < best_row) {
            best_row = row;
            best = (struct reason){ text_or(table[row].cause, "unknown"), line };
        }
    }
    return best;
}
