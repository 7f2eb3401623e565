#include "ingest/formats/transcript/thread.h"

/* These bound the memory for a file of any size. */
enum {
    MOST_SEEN_IDS = 40000,
    MOST_OPEN_THREADS = 64
};

void thread_put_steps(struct thread *thread)
{
    put_step(thread, &thread->current, UNKNOWN);
    put_step(thread, &thread->next, UNKNOWN);
    arena_free(&thread->current.arena);
    arena_free(&thread->next.arena);
    thread->current = thread->next = (struct step){ 0 };
}

static struct agent_run run_new(struct moment at)
{
    return (struct agent_run){ .start = at, .last_ms = at.time_ms, .prompts = 1, .limit = UNKNOWN };
}

struct thread *transcript_thread(struct transcript *transcript, const char *id)
{
    struct arena *arena = transcript->import->arena;
    struct thread *thread = map_get(&transcript->threads_by_id, id);

    if (thread)
        return thread;
    thread = arena_alloc(arena, sizeof *thread);
    thread->transcript = transcript;
    thread->scratch = &transcript->scratch;
    thread->lasting = arena;
    thread->id = arena_strdup(arena, id);
    thread->context_window = thread->start.time_ms = thread->last_ms = UNKNOWN;
    thread->run = run_new(thread->start);
    map_put(arena, &transcript->threads_by_id, thread->id, thread);
    *ARRAY_PUSH(arena, &transcript->threads) = thread;
    /* The first is the main thread, which outlasts its subagents. */
    if (transcript->threads.count - transcript->threads_parked > MOST_OPEN_THREADS)
        thread_put_steps(transcript->threads.items[++transcript->threads_parked]);
    return thread;
}

bool transcript_first_sees(struct transcript *transcript, const char *id)
{
    if (transcript->seen.count >= MOST_SEEN_IDS) {
        transcript->seen = (struct map){ 0 };
        arena_reset(&transcript->seen_arena);
    }
    return map_add(&transcript->seen_arena, &transcript->seen, id);
}

void transcript_update(struct transcript *transcript, const char **text, struct span value)
{
    if (!span_is_string(value) || (*text && span_is(value, *text)))
        return;
    const char *decoded = span_text(&transcript->scratch, value);

    if (decoded && !text_equal(decoded, *text))
        *text = arena_strdup(transcript->import->arena, decoded);
}

void thread_touch(struct thread *thread, struct moment at)
{
    if (thread->start.line == 0)
        thread->start.line = at.line;
    thread->start.time_ms = known_or(thread->start.time_ms, at.time_ms);
    thread->last_ms = larger(thread->last_ms, at.time_ms);
}

void thread_change_prefix(struct thread *thread, const char *word)
{
    if (thread->seq > 0 && !thread->prefix_change)
        thread->prefix_change = word;
}

void thread_watch_prefix(struct thread *thread, enum prefix_part part, struct span value)
{
    static const char *const words[PREFIX_PARTS] = { "version",  "mode",         "effort",
                                                     "thinking", "instructions", "permissions" };

    if (!value.start)
        return;
    const int64_t hash = (int64_t)(hash_bytes(0, value.start, value.length) % INT32_MAX) + 1;

    if (thread->prefix[part] > 0 && thread->prefix[part] != hash)
        thread_change_prefix(thread, words[part]);
    thread->prefix[part] = hash;
}

void thread_prompt(struct thread *thread, struct moment at, bool continues)
{
    thread->is_prompted = thread->is_disturbed = true;
    if (continues && thread->run.id) {
        thread->run.prompts++;
        return;
    }
    put_run(thread, NULL);
    thread->run = run_new(at);
}

/*
 * What the one result between two requests added, where nothing else can have (UNKNOWN if not).
 * Reminders that Claude Code adds without recording them are charged to it: in 2.1.114, about
 * 2,500 tokens on a subagent's first result.
 */
static int64_t measure_result(const struct thread *thread, const char *model,
                              const struct usage *usage)
{
    const struct step *step = &thread->current;
    const int64_t before = usage_context(&step->usage);
    const int64_t after = usage_context(usage);

    if (!step->id || !is_known(step->seq) || step->calls.count != 1 || !step->is_final ||
        thread->is_disturbed || !text_equal(step->model, model))
        return UNKNOWN;
    if (!is_known(step->calls.items[0].result.bytes) || step->calls.items[0].is_unmeasurable ||
        !is_known(before) || !is_known(after) || !is_known(step->usage.output))
        return UNKNOWN;
    return after - before >= step->usage.output ? after - before - step->usage.output : UNKNOWN;
}

void thread_request(struct thread *thread, const char *id, const char *model, struct usage usage,
                    struct moment at)
{
    const bool is_new = transcript_first_sees(thread->transcript, id);
    struct step *step = &thread->current;
    struct agent_run *run = &thread->run;

    put_step(thread, step, is_new ? measure_result(thread, model, &usage) : UNKNOWN);
    struct arena spare = step->arena;

    arena_reset(&spare);
    *step = thread->next;
    thread->next = (struct step){ .arena = spare };
    step->id = arena_strdup(&step->arena, id);
    step->model = arena_strdup(&step->arena, model);
    step->branch = thread->branch;
    step->at = at;
    step->usage = usage;
    step->is_final = true;
    step->seq = is_new ? ++thread->seq : UNKNOWN;
    if (!is_new)
        return;
    step->is_prompted = thread->is_prompted != 0;
    step->preceded_by = thread->prefix_change;
    thread->prefix_change = NULL;
    thread->is_prompted = thread->is_disturbed = false;
    if (!run->id)
        run->id = arena_strdup(thread->lasting, step->id);
    if (!text_equal(run->model, step->model))
        run->model = arena_strdup(thread->lasting, step->model);
    if (run->start.line == 0)
        run->start = at;
    run->requests++;
    run->lost_ms += run->retry_ms;
    run->retry_ms = 0;
    run->context_total += known_or(usage_context(&usage), 0);
}

int64_t count_less(int64_t total, int64_t part)
{
    return is_known(total) ? larger(total - known_or(part, 0), 0) : UNKNOWN;
}

void usage_join(struct usage *usage, const struct usage *other, int64_t (*join)(int64_t, int64_t))
{
    usage->input = join(usage->input, other->input);
    usage->cache_creation = join(usage->cache_creation, other->cache_creation);
    usage->cache_read = join(usage->cache_read, other->cache_read);
    usage->output = join(usage->output, other->output);
}

struct usage usage_from_context(int64_t context, int64_t written, int64_t read, int64_t output)
{
    return (struct usage){ count_less(context, sum_known(read, written)), written, UNKNOWN, read,
                           output };
}
