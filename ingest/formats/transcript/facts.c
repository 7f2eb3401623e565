/* A thread's parts, turned into facts. */
#include "ingest/formats/transcript/thread.h"

/* Second-hand word counts as older than any other, so it only fills gaps. */
#define SECOND_HAND INT64_C(0)

/* Older streams give only some of their records a time. */
static void put(const struct thread *thread, struct fact *fact, struct moment at,
                int64_t observed_ms)
{
    struct import *import = thread->transcript->import;

    fact_set_integer(fact, "time", known_or(at.time_ms, thread->last_ms));
    import_observed_at(import, known_or(observed_ms, SECOND_HAND));
    import_put(import, fact, at.line);
}

static int64_t observed_in(const struct thread *thread, int64_t time_ms)
{
    return thread->is_echo ? SECOND_HAND : known_or(time_ms, thread->last_ms);
}

void put_in_step(const struct thread *thread, struct fact *fact, struct moment at)
{
    fact_set_text(fact, "thread", thread->id);
    put(thread, fact, at, thread->current.is_copy ? SECOND_HAND : observed_in(thread, at.time_ms));
}

void put_thread(struct thread *thread)
{
    thread_put_steps(thread);
    put_run(thread, NULL);
    if (thread->seq == 0 && !thread->run.id && !thread->is_echo)
        return;
    struct fact fact = fact_new("thread", thread->id);

    fact_set_text(&fact, "parent", thread->parent);
    fact_set_text(&fact, "agent", thread->transcript->agent);
    fact_set_text(&fact, "agent_version", thread->version);
    fact_set_text(&fact, "agent_type", thread->agent_type);
    fact_set_text(&fact, "origin", thread->origin);
    fact_set_text(&fact, "branch", thread->branch);
    fact_set_integer(&fact, "context_window", thread->context_window);
    put(thread, &fact, thread->start, observed_in(thread, thread->last_ms));
}

static struct fact call_fact(const struct thread *thread, const struct call *call)
{
    struct fact fact = fact_new("operation", call->id);

    fact_set_text(&fact, "thread", thread->id);
    fact_set_text(&fact, "kind", call->kind);
    fact_set_text(&fact, "target", call->target);
    fact_set_integer(&fact, "result_bytes", call->result.bytes);
    fact_set_integer(&fact, "result_lines", call->result.lines);
    fact_set_integer(&fact, "failed", call->failed);
    if (call->failed > 0) {
        fact_set_text(&fact, "tool", call->tool);
        fact_set_text(&fact, "error_kind", call->error.kind);
        fact_set_text(&fact, "program", call->error.program);
        fact_set_text(&fact, "error_signature", call->error.signature);
    }
    fact_set_integer(&fact, "filtered", call->filtered);
    fact_set_text(&fact, "child", call->child);
    fact_set_integer(&fact, "prompt_bytes", call->prompt_bytes);
    fact_set_integer(&fact, "background", call->background);
    fact_set_integer(&fact, "child_context", call->child_context);
    fact_set_integer(&fact, "child_operations", call->child_operations);
    return fact;
}

void put_late_call(const struct thread *thread, const struct call *call)
{
    struct fact fact = call_fact(thread, call);

    put(thread, &fact, (struct moment){ thread->last_ms, call->line }, SECOND_HAND);
}

void fact_set_usage(struct fact *fact, const struct usage *usage)
{
    fact_set_integer(fact, "input_tokens", usage->input);
    fact_set_integer(fact, "cache_creation_tokens", usage->cache_creation);
    fact_set_integer(fact, "cache_creation_1h_tokens", usage->cache_creation_1h);
    fact_set_integer(fact, "cache_read_tokens", usage->cache_read);
    fact_set_integer(fact, "output_tokens", usage->output);
}

static struct fact request_fact(const char *id, const char *model, const struct usage *usage)
{
    struct fact fact = fact_new("request", id);

    fact_set_text(&fact, "model", model);
    fact_set_usage(&fact, usage);
    return fact;
}

void put_side_request(struct side_request request)
{
    const struct thread *thread = request.thread;

    if (!request.id)
        return;
    struct fact fact = request_fact(request.id, request.model, &request.usage);

    if (text_equal(request.model, thread->current.model))
        fact_set_text(&fact, "speed", thread->current.speed);
    fact_set_text(&fact, "branch", thread->branch);
    fact_set_integer(&fact, "output_final", true);
    fact_set_integer(&fact, "aside", true);
    put_in_step(thread, &fact, request.at);
}

void put_step(const struct thread *thread, const struct step *step, int64_t measured)
{
    const bool is_first_hand = step->id && is_known(step->seq) && !step->is_copy;
    const int64_t time_ms = step->id ? step->at.time_ms : UNKNOWN;
    const int64_t observed_ms = is_first_hand ? observed_in(thread, time_ms) : SECOND_HAND;

    if (step->id) {
        struct fact fact = request_fact(step->id, step->model, &step->usage);

        fact_set_text(&fact, "thread", thread->id);
        fact_set_integer(&fact, "seq", step->seq);
        fact_set_text(&fact, "speed", step->speed);
        fact_set_text(&fact, "branch", step->branch);
        fact_set_integer(&fact, "output_final", step->is_final);
        fact_set_integer(&fact, "prompted", is_known(step->seq) ? step->is_prompted : UNKNOWN);
        fact_set_text(&fact, "preceded_by", step->preceded_by);
        put(thread, &fact, step->at, observed_ms);
    }
    for (size_t i = 0; i < step->calls.count; i++) {
        const struct call *call = &step->calls.items[i];
        struct fact fact = call_fact(thread, call);

        fact_set_text(&fact, "request", step->id);
        fact_set_integer(&fact, "tokens", measured);
        fact_set_integer(&fact, "measured", is_known(measured));
        put(thread, &fact, (struct moment){ time_ms, call->line }, observed_ms);
    }
}

const char *reported_run_id(const struct thread *thread, int64_t context_total)
{
    return arena_printf(thread->lasting, "%s:%" PRId64, thread->id, context_total);
}

/* Cost and duration tell a run apart without its session, unless it cost nothing. */
const char *summarised_run_id(const struct thread *thread, const struct run_report *report)
{

    if (report->cost_usd > 0)
        return arena_printf(thread->lasting, "%" PRId64 "ms:%.9gusd", report->duration_ms,
                            report->cost_usd);
    return arena_printf(thread->lasting, "%s:%" PRId64 "ms", thread->id, report->duration_ms);
}

static void set_turns(struct fact *fact, const struct thread *thread,
                      const struct run_report *report)
{
    const struct agent_run *run = &thread->run;
    const bool is_bare = report && run->requests == 0;
    int64_t turns = run->requests;

    if (thread->turn_unit != TURNS_ARE_REQUESTS)
        turns = run->tool_results + (thread->turn_unit == TURNS_ARE_PROMPT_AND_TOOL_RESULTS);
    fact_set_integer(fact, "turns", is_bare ? report->turns : turns);
    fact_set_text(fact, "turns_basis", is_bare || run->prompts > 1 ? "upper_bound" : "exact");
}

/* A run that stops in the middle may have been cut off, killed, or still be running. */
static void set_ending(struct fact *fact, const struct agent_run *run, bool is_reported)
{
    const bool is_hit = text_equal(run->outcome, "max_turns");

    fact_set_text(fact, "outcome", text_or(run->outcome, "unknown"));
    fact_set_integer(fact, "turn_limit", run->limit);
    if (!run->outcome)
        return;
    fact_set_integer(fact, "limit_hit", is_hit);
    const bool is_marked = is_hit ? !run->is_hit_inferred : is_reported;

    fact_set_text(fact, "hit_basis", is_marked ? "marker" : "inferred");
}

/* Whoever interrupts a chat is steering it, so only a headless run fails by that. */
static void set_cause(struct arena *arena, struct fact *fact, const struct agent_run *run,
                      const char *path)
{
    if (text_equal(run->outcome, "error")) {
        fact_set_text(fact, "cause", run->failure.cause);
        fact_set_text(fact, "detail", run->failure.detail);
    } else if (text_equal(run->outcome, "interrupted") && text_equal(path, "headless")) {
        fact_set_text(fact, "cause", "interrupted");
    } else if (text_equal(run->outcome, "max_turns")) {
        fact_set_text(fact, "cause", "turn_limit");
        if (is_known(run->limit))
            fact_set_text(fact, "detail",
                          arena_printf(arena, "Reached maximum number of turns (%" PRId64 ")%s",
                                       run->limit,
                                       run->is_hit_inferred ? ", as inferred from settings" : ""));
    }
}

static void set_replaced(struct fact *fact, const struct thread *thread, const char *path,
                         const struct run_report *report)
{
    const struct agent_run *run = &thread->run;
    struct arena *arena = thread->scratch;
    struct strings ids = { 0 };

    /* Without an outcome it knows less than the bare report of the same run, which then stays. */
    if (run->outcome && run->requests > 0 && !text_equal(path, "interactive"))
        strings_add(arena, &ids, reported_run_id(thread, run->context_total));
    if (report && is_known(report->duration_ms) && is_known(report->usage.output))
        strings_add(arena, &ids, summarised_run_id(thread, report));
    if (run->former_id)
        strings_add(arena, &ids, run->former_id);
    fill_replaced(arena, fact, &ids);
}

void put_run(const struct thread *thread, const struct run_report *report)
{
    const struct agent_run *run = &thread->run;
    const bool is_subagent = text_equal(thread->origin, "subagent");
    const char *path = is_subagent ? "subagent" : text_or(run->path, thread->origin);
    const char *id = run->id;

    /* Before any response, only its time names it the same in a fork. */
    if (!id && text_equal(run->outcome, "interrupted") && is_known(run->start.time_ms))
        id = arena_printf(thread->scratch, "interrupted@%" PRId64, run->start.time_ms);
    if (!id || thread->is_partial)
        return;
    /* A subagent has one run, named after it, so that its parent can say how it ended. */
    struct fact fact = fact_new("run", is_subagent ? thread->id : id);
    const int64_t start_ms = known_or(run->start.time_ms, thread->last_ms);

    fact_set_text(&fact, "thread", thread->id);
    fact_set_text(&fact, "role", is_subagent ? thread->agent_type : NULL);
    fact_set_text(&fact, "path", path);
    fact_set_text(&fact, "model", run->model);
    if (is_known(run->start.time_ms) && run->last_ms > run->start.time_ms)
        fact_set_integer(&fact, "duration_ms", run->last_ms - run->start.time_ms);
    set_turns(&fact, thread, report);
    set_ending(&fact, run, report != NULL);
    set_cause(thread->scratch, &fact, run, path);
    if (run->lost_ms > 0)
        fact_set_integer(&fact, "lost_ms", run->lost_ms);
    if (report) {
        fact_set_integer(&fact, "reported_turns", report->turns);
        fact_set_integer(&fact, "duration_ms", report->duration_ms);
        fact_set_integer(&fact, "main_output_tokens", report->main_output);
        fact_set_real(&fact, "cost_usd", report->cost_usd);
        fact_set_usage(&fact, &report->usage);
    }
    if (!is_subagent)
        set_replaced(&fact, thread, path, report);
    put(thread, &fact, (struct moment){ start_ms, larger(run->end_line, run->start.line) },
        observed_in(thread, larger(run->last_ms, start_ms)));
}

void put_compaction(struct thread *thread, const char *id, const char *trigger,
                    int64_t tokens_before, struct moment at)
{
    const char *place = arena_printf(thread->scratch, "%s:%" PRId64, thread->id, thread->seq);
    struct fact fact = fact_new("compaction", text_or(id, place));

    thread->is_disturbed = true;
    fact_set_text(&fact, "thread", thread->id);
    fact_set_integer(&fact, "seq", thread->seq + 1);
    fact_set_text(&fact, "trigger", trigger);
    fact_set_integer(&fact, "tokens_before", tokens_before);
    put(thread, &fact, at, thread->is_echo ? SECOND_HAND : at.time_ms);
}

void put_child(const struct thread *parent, const struct call *call, int64_t limit,
               struct moment at)
{
    if (!call->child)
        return;
    struct fact thread = fact_new("thread", call->child);
    struct fact run = fact_new("run", call->child);

    fact_set_text(&thread, "parent", parent->id);
    fact_set_text(&thread, "agent", parent->transcript->agent);
    fact_set_text(&thread, "agent_type", call->agent_type);
    fact_set_text(&thread, "origin", "subagent");
    fact_set_integer(&thread, "answer_bytes", call->background > 0 ? UNKNOWN : call->result.bytes);
    put(parent, &thread, at, SECOND_HAND);
    if (!is_known(limit))
        return;
    fact_set_text(&run, "thread", call->child);
    fact_set_text(&run, "role", call->agent_type);
    fact_set_text(&run, "path", "subagent");
    fact_set_integer(&run, "turns", limit);
    set_ending(&run, &(struct agent_run){ .outcome = "max_turns", .limit = limit }, true);
    fact_set_text(&run, "cause", "turn_limit");
    /* It is the last word: the child's own file may look as if it had answered. */
    put(parent, &run, at, known_or(at.time_ms, parent->last_ms));
}
