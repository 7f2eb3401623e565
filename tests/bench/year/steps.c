/* The steps of a piece of work, and the records that each leaves. */
#include "tests/bench/year/year.h"

#define TIME_LIMIT_MS (45 * MINUTE_MS)

enum {
    MODULES = 6,
    REVIEW_CAP = 3,
    LOOP_FAILURES = 5,
    GATE_TOKENS = 50000
};

static const char *const modules[MODULES] = { "cart", "tax", "stock", "login", "search", "mail" };

static int64_t scaled(const struct work *work, double median, double sigma)
{
    return larger(llround(median * year_lognormal(work->year, sigma)), 1);
}

static int64_t draw_module(const struct work *work)
{
    return year_between(work->year, 0, MODULES - 1);
}

static const char *source_of(const struct work *work, int64_t module)
{
    return arena_printf(work->year->arena, "src/%s/%s.py", modules[module], modules[module]);
}

static const char *test_of(const struct work *work, int64_t module)
{
    return arena_printf(work->year->arena, "tests/%s/test_%s.py", modules[module], modules[module]);
}

static const char *new_hash(const struct work *work)
{
    return arena_printf(work->year->arena, "%016" PRIx64 "%024d",
                        generator_next(work->year->generator), 0);
}

static void call_tool(const struct work *work, const char *request, int64_t tokens,
                      const char *child)
{
    static const char *const kinds[] = { "read", "read", "search", "edit", "edit", "test" };
    static const char *const errors[] = { "edit_not_applied", "timeout", "not_installed" };
    const bool has_failed = year_chance(work->year, 0.03);

    RECORD(work, "operation", work_new_id(work, "call"), { "thread", work->thread },
           { "request", request }, { "child", child },
           { "kind", child ? "delegate" : kinds[year_between(work->year, 0, 5)] },
           { "target", source_of(work, draw_module(work)) }, { "tokens", .number = tokens },
           { "result_bytes", .number = 4 * tokens }, { "measured", .number = true },
           { "failed", .number = has_failed }, { "tool", has_failed ? "Bash" : NULL },
           { "error_kind", has_failed ? errors[year_between(work->year, 0, 2)] : NULL });
}

static void make_requests(struct work *work, const char *parent, int64_t count)
{
    const bool is_chat = work->year->shape == SHAPE_SOLO || work->year->shape == SHAPE_TEAM;
    const char *origin = is_chat ? "interactive" : "headless";
    int64_t context = scaled(work, 20000, 0.1);
    int64_t cached = context * 3 / 4;
    const double growth = !parent && year_chance(work->year, 0.05) ? 12000 : 1500;

    RECORD(work, "thread", work->thread, { "agent", "claude-code" }, { "parent", parent },
           { "origin", parent ? "subagent" : origin }, { "context_window", .number = 200000 });
    for (int64_t seq = 1; seq <= count; seq++) {
        const char *request = work_new_id(work, "request");
        const int64_t added = smaller_known(scaled(work, growth, 0.8), 17000);
        struct work child = *work;

        if (seq > 1 && year_chance(work->year, 0.04)) {
            work->now_ms += scaled(work, 5 * MINUTE_MS, 1) + 5 * MINUTE_MS;
            cached = 0;
        }
        RECORD(work, "request", request, { "thread", work->thread }, { "seq", .number = seq },
               { "model", "claude-sonnet-4-5" }, { "input_tokens", .number = 5 },
               { "cache_read_tokens", .number = cached }, { "prompted", .number = seq == 1 },
               { "cache_creation_tokens", .number = context - cached },
               { "output_tokens", .number = scaled(work, 400, 0.7) });
        child.thread =
            !parent && seq == 2 && year_chance(work->year, 0.1) ? work_new_id(work, "sub") : NULL;
        call_tool(work, request, added, child.thread);
        if (child.thread)
            make_requests(&child, work->thread, 3);
        work->now_ms += 20 * SECOND_MS;
        cached = context;
        context += added;
    }
}

static void decide_on_delegation(const struct work *work)
{
    const int64_t tokens = scaled(work, 30000, 0.8);
    const bool is_overruled = year_chance(work->year, 0.05);

    RECORD(work, "delegation_decision", work_new_id(work, "decision"),
           { "operation", "multi_file_search" }, { "tokens", .number = tokens },
           { "delegated", .number = (tokens >= GATE_TOKENS) != is_overruled },
           { "user_override", .number = is_overruled });
}

void work_converse(struct work *work)
{
    work->thread = work_new_id(work, "thread");
    if (!work_has_fault(work, FAULT_TRANSCRIPTS_STOP))
        make_requests(work, NULL, year_between(work->year, 4, 10));
    if (work->year->shape == SHAPE_SOLO)
        decide_on_delegation(work);
}

static const char *draw_error(const struct work *work)
{
    static const char *const causes[] = { "api_error",  "api_error",     "api_error",   "crash",
                                          "rate_limit", "rate_limit",    "environment", "unknown",
                                          "rate_limit", "missing_output" };
    const int64_t day = year_day(work->year, work->now_ms);

    if (work_has_fault(work, FAULT_LOGIN_EXPIRES))
        return "auth";
    if (work_has_fault(work, FAULT_ALL_CRASH) ||
        (work_has_fault(work, FAULT_HALF_CRASH) && year_chance(work->year, 0.5)))
        return "crash";
    if (day < CALENDAR_DAYS && work->year->is_provider_down[day])
        return "api_error";
    return year_chance(work->year, 0.05 * work->risk) ? causes[year_between(work->year, 0, 9)]
                                                      : NULL;
}

const char *work_run(struct work *work, const char *attempt)
{
    const int64_t limit = work_has_fault(work, FAULT_LIMIT_DROPS) ? 15 : 70;
    const double median = work_has_fault(work, FAULT_TURNS_DOUBLE) ? 50 : 25;
    const int64_t needed = scaled(work, median * work->effort, 0.5);
    const int64_t turn_ms = scaled(work, 20 * SECOND_MS, 0.3);
    const char *cause = draw_error(work);
    const char *outcome = cause ? "error" : "success";
    int64_t turns = smaller_known(cause ? year_between(work->year, 1, needed) : needed, limit);
    const int64_t duration_ms = smaller_known(turns * turn_ms, TIME_LIMIT_MS);

    if (duration_ms == TIME_LIMIT_MS) {
        turns = TIME_LIMIT_MS / turn_ms;
        cause = outcome = "timeout";
    } else if (!cause && needed > limit) {
        cause = "turn_limit";
        outcome = "max_turns";
    }
    const int64_t start_ms = work->now_ms;

    work_spend(work, duration_ms);
    RECORD(work, "run", work_new_id(work, "run"), { "time", .number = start_ms },
           { "task", work->task }, { "attempt", attempt }, { "role", "implementer" },
           { "path", attempt && year_chance(work->year, 0.3) ? "delegated" : "direct" },
           { "turns", .number = turns }, { "turn_limit", .number = limit },
           { "limit_hit", .number = *outcome == 'm' }, { "outcome", outcome }, { "cause", cause },
           { "duration_ms", .number = duration_ms }, { "time_limit_ms", .number = TIME_LIMIT_MS });
    return cause;
}

void work_debug(struct work *work)
{
    const char *test = test_of(work, draw_module(work));
    bool fails = year_chance(work->year, 0.3 * work->risk);

    for (int64_t failures = 0; fails || failures > 0; failures = fails ? failures + 1 : 0) {
        fails = failures == 0 || year_chance(work->year, 0.6);
        work_spend(work, scaled(work, 2 * MINUTE_MS, 0.5));
        RECORD(work, "debug_attempt", work_new_id(work, "try"), { "task", work->task },
               { "thread", work->thread }, { "test", test },
               { "status", fails ? "failed" : "passed" },
               { "error_signature", fails ? work_new_id(work, "error") : NULL });
        if (!fails || failures + 1 != LOOP_FAILURES)
            continue;
        work_suffer(work, LOOP);
        if (year_chance(work->year, 0.5))
            work_wait_for_mending(work);
    }
}

static const char *give_verdict(const struct work *work, const char *attempt, int64_t round,
                                const char *severity)
{
    static const char *const reviewers[] = { "reviewer", "second-reviewer" };
    const bool is_pull_request = work->year->shape == SHAPE_TEAM;
    const char *id = NULL;

    for (size_t i = is_pull_request ? 2 : 1; i-- > 0;) {
        const bool refuses = severity && i == 0;
        json_t *issues = refuses ? json_pack("[{s:s, s:s}]", "severity", severity, "summary",
                                             work_new_id(work, "Flaw"))
                                 : json_array();

        id = work_new_id(work, "review");
        RECORD(work, "review", id, { "task", work->task }, { "attempt", attempt },
               { "reviewer", reviewers[i] }, { "scope", is_pull_request ? "pr" : "commit" },
               { "iteration", .number = round }, { "continuation_id", work_new_id(work, "talk") },
               { "verdict", refuses ? "changes_requested" : "approved" },
               { "issues", .list = issues });
    }
    return id;
}

/* Only where people review: an orchestrator has one attempt, and its own limit on rounds. */
static void send_back(const struct work *work, int64_t round)
{
    RECORD(work, "attempt", work_new_id(work, "attempt"), { "task", work->task },
           { "epic", work->epic }, { "thread", work->context }, { "status", "rework" });
    if (round == REVIEW_CAP)
        work_suffer(work, CAP);
}

int64_t work_review(struct work *work, const char *attempt)
{
    for (int64_t round = 1;; round++) {
        work_spend(work, scaled(work, 5 * MINUTE_MS, 0.5));
        if (round > REVIEW_CAP || !year_chance(work->year, fmin(0.3 * work->risk, 0.8))) {
            give_verdict(work, attempt, round, NULL);
            return round;
        }
        const bool is_high = year_chance(work->year, round == 1 ? 0.4 : 0.1);
        const bool is_minor = !is_high && year_chance(work->year, 0.5);
        const char *lesser = is_minor ? "low" : "medium";
        const char *review = give_verdict(work, attempt, round, is_high ? "high" : lesser);

        if (!attempt)
            send_back(work, round);
        if (round == REVIEW_CAP || year_chance(work->year, 0.2))
            work_wait_for_mending(work);
        if (round == REVIEW_CAP && is_minor) {
            RECORD(work, "override", work_new_id(work, "override"), { "kind", "review" },
                   { "review", review }, { "justification", "Only wording is left" });
            return round;
        }
    }
}

static json_t *result_of(const struct work *work, int64_t module, bool fails)
{
    const char *file = test_of(work, module);

    return json_pack("{s:s, s:s, s:s, s:i}", "id", file, "file", file, "status",
                     fails ? "failed" : "passed", "duration_ms", 4000);
}

static void test_all(struct work *work, const char *commit, int64_t changed, int64_t broken)
{
    const int64_t flake = year_chance(work->year, 0.02) ? draw_module(work) : UNKNOWN;
    json_t *tests = json_array();

    for (int64_t module = 0; module < MODULES; module++)
        json_array_append_new(tests, result_of(work, module, module == broken || module == flake));
    work_spend(work, 5 * MINUTE_MS);
    RECORD(work, "test_run", work_new_id(work, "tests"), { "commit", commit }, { "scope", "full" },
           { "branch", work->task ? work->task : "main" }, { "task", work->task },
           { "changed_files", .list = json_pack("[s]", source_of(work, changed)) },
           { "tests", .list = tests });
}

void work_test_nightly(struct work *work)
{
    test_all(work, new_hash(work), draw_module(work), UNKNOWN);
}

static void push(struct work *work, int64_t changed, int64_t broken)
{
    const char *commit = new_hash(work);

    if (work->year->shape == SHAPE_TEAM)
        RECORD(work, "test_run", work_new_id(work, "tests"), { "commit", commit },
               { "scope", "targeted" }, { "branch", work->task }, { "task", work->task },
               { "changed_files", .list = json_pack("[s]", source_of(work, changed)) },
               { "tests", .list = json_pack("[o]", result_of(work, changed, false)) });
    test_all(work, commit, changed, broken);
}

static json_t *draw_markers(const struct work *work)
{
    if (year_chance(work->year, 0.01) ||
        (work_has_fault(work, FAULT_REVIEWS_SKIPPED) && year_chance(work->year, 0.5)))
        return json_array();
    return json_pack("[s]", year_chance(work->year, 0.01) ? "zen-review: skipped (reviewer is down)"
                                                          : "zen-review: approved");
}

const char *work_merge(struct work *work)
{
    const int64_t changed = draw_module(work);
    const char *commit = new_hash(work);

    if (work->year->shape == SHAPE_TEAM && year_chance(work->year, 0.03)) {
        const int64_t broken = (changed + year_between(work->year, 1, MODULES - 1)) % MODULES;

        push(work, changed, broken);
        if (year_chance(work->year, 0.25))
            push(work, changed, broken);
        work_wait_for_mending(work);
    }
    if (work->task)
        push(work, changed, UNKNOWN);
    RECORD(work, "commit", commit, { "subject", "Add a feature" }, { "task", work->task },
           { "is_merge", .number = false }, { "review_markers", .list = draw_markers(work) },
           { "files", .list = json_pack("[s]", source_of(work, changed)) });
    return commit;
}
