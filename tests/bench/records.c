#include "records.h"

#include "base/timestamp.h"
#include "filler.h"

/* Opens a conversation record, and gives the line to add its own members to. */
static struct buf *begin(struct thread *thread, const char *type)
{
    struct buf *line = &thread->corpus->line;

    if (thread->last_record.text[0])
        buf_printf(line, "{'parentUuid':'%s',", thread->last_record.text);
    else
        buf_puts(line, "{'parentUuid':null,");
    if (thread->agent_id)
        buf_printf(line, "'isSidechain':true,'agentId':'%s',", thread->agent_id);
    else
        buf_puts(line, "'isSidechain':false,");
    buf_printf(line,
               "'userType':'external','cwd':'%s','sessionId':'%s','version':'%s',"
               "'gitBranch':'%s','type':'%s',",
               thread->corpus->cwd, thread->session.text, thread->release->version, thread->branch,
               type);
    if (thread->release->is_recent)
        buf_puts(line, "'entrypoint':'cli',");
    return line;
}

static void end(struct thread *thread)
{
    struct corpus *corpus = thread->corpus;

    thread->last_record = random_uuid(&corpus->random);
    thread->time_ms += random_between(&corpus->random, 50, 8 * SECOND_MS);

    /* Claude Code writes milliseconds even when they are zero; timestamp_iso would not. */
    if (thread->time_ms % SECOND_MS == 0)
        thread->time_ms++;
    buf_printf(&corpus->line, ",'uuid':'%s','timestamp':'%s'}", thread->last_record.text,
               timestamp_iso(&thread->scratch, thread->time_ms));
    corpus_write_line(corpus, thread->file);
}

void record_prompt(struct thread *thread, const char *text)
{
    buf_printf(begin(thread, "user"), "'message':{'role':'user','content':'%s'}", text);
    end(thread);
}

static void add_counts(struct buf *line, const struct usage *usage)
{
    buf_printf(line,
               "'input_tokens':%" PRId64 ",'cache_creation_input_tokens':%" PRId64
               ",'cache_read_input_tokens':%" PRId64 ",'output_tokens':%" PRId64
               ",'cache_creation':{'ephemeral_5m_input_tokens':%" PRId64
               ",'ephemeral_1h_input_tokens':0}",
               usage->input, usage->cache_creation, usage->cache_read, usage->output,
               usage->cache_creation);
}

static void add_usage(struct buf *line, const struct usage *usage, bool has_detail)
{
    buf_puts(line, "'usage':{");
    add_counts(line, usage);
    if (has_detail) {
        buf_puts(line, ",'server_tool_use':{'web_search_requests':0,'web_fetch_requests':0},"
                       "'inference_geo':'','speed':'standard','iterations':[{");
        add_counts(line, usage);
        buf_puts(line, ",'type':'message'}]");
    }
    buf_puts(line, ",'service_tier':'standard'}");
}

void record_block(struct thread *thread, const struct response *response, const char *block,
                  bool is_last)
{
    const bool is_recent = thread->release->is_recent;
    struct buf *line = begin(thread, "assistant");
    struct usage usage = response->usage;

    /* Older releases write the count from the start of the stream on all lines but the last. */
    if (!is_recent && !is_last)
        usage.output = 1;
    buf_printf(line,
               "'message':{'model':'%s','id':'%s','type':'message','role':'assistant',"
               "'content':[%s],'stop_sequence':null,",
               thread->model, response->id, block);
    if (is_recent)
        buf_printf(line, "'stop_reason':'%s',", response->stop_reason);
    else
        buf_puts(line, "'stop_reason':null,");
    add_usage(line, &usage, is_recent);
    buf_printf(line, "},'requestId':'%s'", response->request_id);
    end(thread);
}

void record_result(struct thread *thread, const struct call *call)
{
    buf_printf(begin(thread, "user"),
               "'message':{'role':'user','content':[{'tool_use_id':'%s','type':'tool_result',"
               "'content':'%s','is_error':%s}]},'toolUseResult':%s,"
               "'sourceToolAssistantUUID':'%s'",
               call->id, call->content, call->is_error ? "true" : "false", call->display,
               thread->last_record.text);
    end(thread);
}

void record_compaction(struct thread *thread, const char *summary)
{
    buf_printf(begin(thread, "system"),
               "'subtype':'compact_boundary','content':'Conversation compacted','level':'info',"
               "'compactMetadata':{'trigger':'auto','preTokens':%" PRId64 "}",
               thread->cached_tokens + thread->new_tokens);
    end(thread);
    buf_printf(begin(thread, "user"),
               "'isCompactSummary':true,'message':{'role':'user','content':'%s'}", summary);
    end(thread);
}

static void record_snapshot(struct thread *thread)
{
    const char *id = thread->last_record.text;

    buf_printf(&thread->corpus->line,
               "{'type':'file-history-snapshot','messageId':'%s','snapshot':{'messageId':'%s',"
               "'trackedFileBackups':{},'timestamp':'%s'},'isSnapshotUpdate':false}",
               id, id, timestamp_iso(&thread->scratch, thread->time_ms));
    corpus_write_line(thread->corpus, thread->file);
}

static void record_title(struct thread *thread)
{
    buf_printf(&thread->corpus->line, "{'type':'summary','summary':'%s','leafUuid':'%s'}",
               filler_phrase(thread->corpus, &thread->scratch), thread->last_record.text);
    corpus_write_line(thread->corpus, thread->file);
}

static void record_hook(struct thread *thread)
{
    buf_printf(begin(thread, "attachment"),
               "'attachment':{'type':'hook_success','hookName':'Stop','hookEvent':'Stop',"
               "'stdout':'%s','stderr':'','exitCode':0,'durationMs':120}",
               filler_text(thread->corpus, &thread->scratch, 200));
    end(thread);
}

static void record_duration(struct thread *thread)
{
    buf_printf(begin(thread, "system"), "'subtype':'turn_duration','durationMs':%" PRId64,
               random_between(&thread->corpus->random, SECOND_MS, 5 * MINUTE_MS));
    end(thread);
}

void record_bookkeeping(struct thread *thread)
{
    static void (*const writers[])(struct thread *) = {
        record_snapshot,
        record_title,
        record_hook,
        record_duration,
    };

    (*RANDOM_ITEM(&thread->corpus->random, writers))(thread);
}
