/* Finding the members of a Claude Code record in one pass. */
#include "ingest/formats/transcript/claude.h"

#define RECORD(key, member) SCAN_FIELD(key, struct record, member)

static const struct scan_field record_fields[] = {
    RECORD("type", type),
    RECORD("uuid", uuid),
    RECORD("parentUuid", parent_uuid),
    RECORD("timestamp", timestamp),
    RECORD("sessionId", session),
    RECORD("isSidechain", is_sidechain),
    RECORD("cwd", cwd),
    RECORD("gitBranch", branch),
    RECORD("version", version),
    RECORD("entrypoint", entrypoint),
    RECORD("toolUseResult", tool_outcome),
    RECORD("agentId", agent),
    RECORD("subtype", subtype),
    RECORD("isMeta", is_meta),
    RECORD("isCompactSummary", is_summary),
    RECORD("isApiErrorMessage", is_api_error),
    RECORD("forkedFrom", forked_from),
    RECORD("origin", origin),
    RECORD("attachment", attachment),
    RECORD("data", data),
    RECORD("permissionMode", mode),
    RECORD("effort", effort),
    RECORD("thinkingMetadata", thinking),
    /* A stream's spellings. */
    RECORD("session_id", stream_session),
    RECORD("agent_id", agent),
    RECORD("parent_tool_use_id", parent_call),
    RECORD("claude_code_version", version),
    RECORD("tool_use_result", tool_outcome),
    RECORD("isSynthetic", is_summary),
    RECORD("error", error),
    { 0 },
};

static const struct scan_field message_fields[] = {
    SCAN_FIELD("id", struct message, id),
    SCAN_FIELD("model", struct message, model),
    SCAN_FIELD("stop_reason", struct message, stop_reason),
    SCAN_FIELD("usage", struct message, usage),
    SCAN_FIELD("content", struct message, text),
    { 0 },
};

static const struct scan_field block_fields[] = {
    SCAN_FIELD("type", struct block, type),
    SCAN_FIELD("text", struct block, text),
    SCAN_FIELD("id", struct block, id),
    SCAN_FIELD("name", struct block, name),
    SCAN_FIELD("tool_use_id", struct block, call_id),
    SCAN_FIELD("is_error", struct block, is_error),
    { 0 },
};

static const struct scan_field input_fields[] = {
    SCAN_FIELD("command", struct block, command),
    SCAN_FIELD("file_path", struct block, file),
    SCAN_FIELD("notebook_path", struct block, file),
    SCAN_FIELD("prompt", struct block, prompt),
    SCAN_FIELD("subagent_type", struct block, agent_type),
    { 0 },
};

/* What the model saw of a result: a string, or pieces of text and other things. */
static void scan_result(struct scan *scan, struct block *block)
{
    if (scan_peek(scan) != '[') {
        block->result_text = scan_value(scan);
        block->result = span_measure(block->result_text);
        return;
    }
    for (scan_enter(scan, '['); scan_item(scan);) {
        struct block piece = { 0 };

        scan_fields(scan, block_fields, &piece);
        const struct text_size size = span_measure(piece.text);

        if (size.bytes > 0)
            block->result_text = piece.text;
        block->result.bytes += size.bytes;
        block->result.lines += size.lines;
        block->has_other_content |= !span_is(piece.type, "text");
    }
}

static void scan_block(struct scan *scan, struct block *block)
{
    if (!scan_enter(scan, '{'))
        return;
    for (struct span key; scan_key(scan, &key);) {
        if (span_is(key, "content"))
            scan_result(scan, block);
        else if (span_is(key, "input"))
            scan_fields(scan, input_fields, block);
        else
            scan_keep(scan, key, block_fields, block);
    }
}

static void scan_message(struct scan *scan, struct arena *arena, struct message *message)
{
    if (!scan_enter(scan, '{'))
        return;
    for (struct span key; scan_key(scan, &key);) {
        if (!span_is(key, "content") || scan_peek(scan) != '[') {
            scan_keep(scan, key, message_fields, message);
            continue;
        }
        scan_enter(scan, '[');
        while (scan_item(scan))
            scan_block(scan, ARRAY_PUSH(arena, &message->blocks));
        if (scan->has_failed)
            message->blocks.count = 0;
    }
}

void claude_record_scan(struct scan *scan, struct arena *arena, struct record *record)
{
    scan_peek(scan);
    *record = (struct record){ .whole.start = scan->at };
    if (!scan_enter(scan, '{'))
        return;
    for (struct span key; scan_key(scan, &key);) {
        if (span_is(key, "message"))
            scan_message(scan, arena, &record->message);
        else
            scan_keep(scan, key, record_fields, record);
    }
    record->whole.length = (size_t)(scan->at - record->whole.start);
}

struct claude_usage claude_usage_of(struct span usage)
{
    struct claude_usage found = { 0 };
    static const struct scan_field fields[] = {
        SCAN_FIELD("input_tokens", struct claude_usage, input),
        SCAN_FIELD("cache_creation_input_tokens", struct claude_usage, cache_creation),
        SCAN_FIELD("cache_creation", struct claude_usage, cache_split),
        SCAN_FIELD("cache_read_input_tokens", struct claude_usage, cache_read),
        SCAN_FIELD("output_tokens", struct claude_usage, output),
        SCAN_FIELD("speed", struct claude_usage, speed),
        SCAN_FIELD("iterations", struct claude_usage, iterations),
        SCAN_FIELD("type", struct claude_usage, type),
        SCAN_FIELD("model", struct claude_usage, model),
        { 0 },
    };
    struct scan scan = scan_of(usage);

    scan_fields(&scan, fields, &found);
    found.counts = (struct usage){
        .input = span_count(found.input),
        .cache_creation = span_count(found.cache_creation),
        .cache_creation_1h = count_in(found.cache_split, "ephemeral_1h_input_tokens"),
        .cache_read = span_count(found.cache_read),
        .output = span_count(found.output),
    };
    return found;
}

const char *claude_id(struct arena *arena, struct span id)
{
    return span_is(id, "REDACTED") || span_is(id, "[REDACTED]") ? NULL : span_text(arena, id);
}

struct span claude_first_text(const struct message *message)
{
    return message->blocks.count ? message->blocks.items[0].text : message->text;
}
