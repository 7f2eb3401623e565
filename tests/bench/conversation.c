#include "conversation.h"

#include "base/timestamp.h"
#include "filler.h"
#include "records.h"

#define FIRST_DAY_MS INT64_C(1767225600000) /* 2026-01-01 */
#define PERIOD_MS (90 * DAY_MS)
#define SMALL_MODEL "claude-haiku-4-5-20251001"

enum {
    BYTES_PER_TOKEN = 4,
    SYSTEM_PROMPT_TOKENS = 16000,
    COMPACTION_TOKENS = 160000,
    MOST_CALLS = 4
};

static const struct release releases[] = {
    { "2.0.55", "claude-sonnet-4-20250514", "Task", false, false },
    { "2.0.72", "claude-sonnet-4-5-20250929", "Task", false, false },
    { "2.1.17", "claude-opus-4-5-20251101", "Task", true, false },
    { "2.1.39", "claude-opus-4-6", "Task", true, false },
    { "2.1.114", "claude-sonnet-4-6", "Agent", true, true },
};

static const char *const branches[] = { "main", "main", "feature/queue", "fix/cache", "docs" };
static const char *const agent_types[] = { "Explore", "Explore", "general-purpose", "Plan" };

static const struct band prompt_sizes[] = { { 800, 20, 500 }, { 200, 500, 6000 } };
static const struct band remark_sizes[] = { { 920, 20, 160 }, { 80, 160, 1500 } };
static const struct band thought_sizes[] = { { 900, 100, 1500 }, { 100, 1500, 8000 } };
static const struct band answer_sizes[] = { { 900, 60, 2000 }, { 100, 2000, 8000 } };

static void work(struct thread *thread, const char *prompt, const char *answer);

static const char *sized_text(struct thread *thread, struct arena *arena, const struct band *sizes)
{
    return filler_text(thread->corpus, arena, random_size(&thread->corpus->random, sizes));
}

static int64_t tokens_in(const char *text)
{
    return 10 + (int64_t)strlen(text) / BYTES_PER_TOKEN;
}

static void thread_open(struct thread *thread, const char *stem)
{
    thread->file = corpus_open(thread->corpus, arena_printf(&thread->scratch, "%s.jsonl", stem));
    thread->new_tokens = SYSTEM_PROMPT_TOKENS;
    thread->corpus->totals.files++;
}

static void thread_close(struct thread *thread)
{
    corpus_close(thread->file);
    arena_free(&thread->scratch);
}

static struct thread subagent_open(struct thread *parent)
{
    struct random *random = &parent->corpus->random;
    struct thread child = {
        .corpus = parent->corpus,
        .release = parent->release,
        .branch = parent->branch,
        .session = parent->session,
        .time_ms = parent->time_ms,
    };

    child.model = random_chance(random, 60) ? SMALL_MODEL : parent->model;
    child.agent_id = random_id(random, &parent->scratch, "a", 16);
    const char *stem = arena_printf(&parent->scratch, "agent-%s", child.agent_id);

    if (parent->release->nests_subagents)
        stem = arena_printf(&parent->scratch, "%s/subagents/%s", parent->session.text, stem);
    thread_open(&child, stem);
    return child;
}

/* Writes a subagent's whole file, and gives the call that started it. */
static struct call delegate(struct thread *parent)
{
    struct arena *arena = &parent->scratch;
    const char *type = *RANDOM_ITEM(&parent->corpus->random, agent_types);
    const char *title = filler_phrase(parent->corpus, arena);
    const char *prompt = sized_text(parent, arena, thought_sizes);
    const char *answer = sized_text(parent, arena, answer_sizes);
    const int64_t calls_before = parent->corpus->totals.tool_calls;
    struct thread child = subagent_open(parent);
    struct call call = { .name = parent->release->delegation_tool, .content = answer };

    work(&child, prompt, answer);
    call.input = arena_printf(arena, "{'description':'%s','prompt':'%s','subagent_type':'%s'}",
                              title, prompt, type);
    call.display = arena_printf(arena,
                                "{'status':'completed','prompt':'%s','agentId':'%s',"
                                "'content':[{'type':'text','text':'%s'}],'totalDurationMs':%" PRId64
                                ",'totalTokens':%" PRId64 ",'totalToolUseCount':%" PRId64 "}",
                                prompt, child.agent_id, answer, child.time_ms - parent->time_ms,
                                child.cached_tokens + child.new_tokens,
                                parent->corpus->totals.tool_calls - calls_before);
    thread_close(&child);
    return call;
}

static void count_request(struct totals *totals, const struct usage *usage)
{
    totals->requests++;
    totals->usage.input += usage->input;
    totals->usage.cache_creation += usage->cache_creation;
    totals->usage.cache_read += usage->cache_read;
    totals->usage.output += usage->output;
}

/* One request. Its usage follows from what entered the context, as in a real transcript. */
static void respond(struct thread *thread, const struct strings *blocks, const char *stop_reason)
{
    struct random *random = &thread->corpus->random;
    struct response response = { .stop_reason = stop_reason };

    response.id = random_id(random, &thread->scratch, "msg_01", 22);
    response.request_id = random_id(random, &thread->scratch, "req_01", 22);
    response.usage.input = random_between(random, 1, 10);
    response.usage.cache_creation = thread->new_tokens;
    response.usage.cache_read = thread->cached_tokens;
    for (size_t i = 0; i < blocks->count; i++)
        response.usage.output += tokens_in(blocks->items[i]);
    for (size_t i = 0; i < blocks->count; i++)
        record_block(thread, &response, blocks->items[i], i + 1 == blocks->count);

    count_request(&thread->corpus->totals, &response.usage);
    thread->cached_tokens += thread->new_tokens;
    thread->new_tokens = response.usage.output;
}

static void add_text(struct thread *thread, struct strings *blocks, const char *text)
{
    struct arena *arena = &thread->scratch;

    strings_add(arena, blocks, arena_printf(arena, "{'type':'text','text':'%s'}", text));
}

static void maybe_think(struct thread *thread, struct strings *blocks)
{
    struct arena *arena = &thread->scratch;

    if (!random_chance(&thread->corpus->random, 17))
        return;
    const char *thought = sized_text(thread, arena, thought_sizes);
    const char *signature = random_id(&thread->corpus->random, arena, "", 300);

    strings_add(arena, blocks,
                arena_printf(arena, "{'type':'thinking','thinking':'%s','signature':'%s'}", thought,
                             signature));
}

static struct call add_call(struct thread *thread, struct strings *blocks)
{
    struct corpus *corpus = thread->corpus;
    struct arena *arena = &thread->scratch;
    const bool may_delegate = !thread->agent_id && !corpus->is_one_file;
    const bool delegates = may_delegate && random_between(&corpus->random, 1, 1000) <= 51;
    struct call call = delegates ? delegate(thread) : call_invent(corpus, arena);

    call.id = random_id(&corpus->random, arena, "toolu_01", 22);
    strings_add(arena, blocks,
                arena_printf(arena,
                             "{'type':'tool_use','id':'%s','name':'%s','input':%s,"
                             "'caller':{'type':'direct'}}",
                             call.id, call.name, call.input));
    corpus->totals.tool_calls++;
    return call;
}

static void use_tools(struct thread *thread)
{
    struct random *random = &thread->corpus->random;
    const int64_t count = random_chance(random, 10) ? random_between(random, 2, MOST_CALLS) : 1;
    struct strings blocks = { 0 };
    struct call calls[MOST_CALLS];

    maybe_think(thread, &blocks);
    if (random_chance(random, 52))
        add_text(thread, &blocks, sized_text(thread, &thread->scratch, remark_sizes));
    for (int64_t i = 0; i < count; i++)
        calls[i] = add_call(thread, &blocks);
    respond(thread, &blocks, "tool_use");
    for (int64_t i = 0; i < count; i++) {
        record_result(thread, &calls[i]);
        thread->new_tokens += tokens_in(calls[i].content);
    }
}

static void compact_if_full(struct thread *thread)
{
    if (thread->cached_tokens + thread->new_tokens < COMPACTION_TOKENS)
        return;
    const char *summary = filler_text(thread->corpus, &thread->scratch, 9000);

    record_compaction(thread, summary);
    thread->cached_tokens = SYSTEM_PROMPT_TOKENS;
    thread->new_tokens = tokens_in(summary);
}

/* One prompt, worked to its answer. Neither may live in the thread's scratch arena. */
static void work(struct thread *thread, const char *prompt, const char *answer)
{
    struct strings blocks = { 0 };

    record_prompt(thread, prompt);
    thread->new_tokens += tokens_in(prompt);
    while (random_chance(&thread->corpus->random, 86)) {
        use_tools(thread);
        compact_if_full(thread);
        arena_reset(&thread->scratch);
    }
    maybe_think(thread, &blocks);
    add_text(thread, &blocks, answer);
    respond(thread, &blocks, "end_turn");
}

static void take_turn(struct thread *thread)
{
    struct arena arena = { 0 };
    const char *prompt = sized_text(thread, &arena, prompt_sizes);
    const char *answer = sized_text(thread, &arena, answer_sizes);

    work(thread, prompt, answer);
    for (int64_t left = random_between(&thread->corpus->random, 2, 3); left > 0; left--)
        record_bookkeeping(thread);
    arena_free(&arena);
}

static void write_session(struct corpus *corpus, int64_t bytes)
{
    struct random *random = &corpus->random;
    struct thread thread = { .corpus = corpus, .session = random_uuid(random) };

    thread_open(&thread, thread.session.text);
    thread.branch = *RANDOM_ITEM(random, branches);
    do {
        /* The calendar and the releases advance with the share of the corpus that is written. */
        const double progress = (double)corpus->totals.bytes / (double)bytes;
        const size_t release_count = COUNT_OF(releases);

        thread.release = &releases[(size_t)(progress * (double)release_count)];
        thread.model = thread.release->model;
        thread.time_ms = larger(thread.time_ms, FIRST_DAY_MS + (int64_t)(progress * PERIOD_MS));
        take_turn(&thread);
    } while (corpus->totals.bytes < bytes && (corpus->is_one_file || random_chance(random, 63)));
    thread_close(&thread);
}

void conversations_write(struct corpus *corpus, int64_t bytes)
{
    while (corpus->totals.bytes < bytes)
        write_session(corpus, bytes);
}
