# Prints the events of invented threads, and keeps their books: a context grows by each prompt,
# output and tool result, and what one request sent the next reads from the cache.
# `clock` is in seconds since March 2026 began. Needs random.awk.

BEGIN {
    DAY = 86400
    window_tokens = 200000 # of the threads that start from now on
    FULL_SHARE = 0.79
    CACHE_SECONDS = 300
    UNCACHED_TOKENS = 3
    SHARED_TOKENS = 11000 # the system prompt and tools, which other threads keep in the cache
    BYTES_PER_TOKEN = 3
    TOKENS_PER_LINE = 12
}

function text(name, value) {
    return sprintf(",\"%s\":\"%s\"", name, value)
}

function count(name, value) {
    return sprintf(",\"%s\":%d", name, value)
}

function flag(name, value) {
    return sprintf(",\"%s\":%s", name, (value ? "true" : "false"))
}

function event(type, id, fields,    time) {
    time = sprintf("2026-03-%02dT%02d:%02d:%02dZ", 1 + int(clock / DAY), int(clock % DAY / 3600),
        int(clock % 3600 / 60), clock % 60)
    print "{\"type\":\"" type "\"" text("id", id) text("time", time) fields "}"
}

function start_thread(thread, its_model, tokens, fields) {
    model[thread] = its_model
    window[thread] = window_tokens
    context[thread] = first_context[thread] = tokens
    event("thread", thread, text("agent", "claude-code") count("context_window", window_tokens) \
        fields)
}

function is_full(thread) {
    return context[thread] >= FULL_SHARE * window[thread]
}

function prompt(thread, tokens) {
    context[thread] += tokens
    prompted[thread] = 1
}

function compact(thread) {
    event("compaction", thread ".c" requests[thread], text("thread", thread) \
        count("seq", requests[thread] + 1) text("trigger", "auto") \
        count("tokens_before", context[thread]))
    context[thread] = first_context[thread] + between(6000, 12000)
    cached[thread] = SHARED_TOKENS
    clock += 60
}

function request(thread, output,    fields) {
    if (is_full(thread))
        compact(thread)
    clock += 3 + int(output / 60)
    if (clock - last_request[thread] > CACHE_SECONDS)
        cached[thread] = SHARED_TOKENS
    requests[thread]++
    fields = text("thread", thread) count("seq", requests[thread]) text("model", model[thread]) \
        count("input_tokens", UNCACHED_TOKENS) count("cache_read_tokens", cached[thread]) \
        count("cache_creation_tokens", context[thread] - cached[thread] - UNCACHED_TOKENS) \
        count("output_tokens", output) flag("output_final", 1) flag("prompted", prompted[thread])
    event("request", thread ".r" requests[thread], fields)

    cached[thread] = context[thread] - UNCACHED_TOKENS
    context[thread] += output
    last_request[thread] = clock
    prompted[thread] = 0
}

# A tool call made by the thread's latest request.
function operation(thread, kind, tokens, fields) {
    operations[thread]++
    event("operation", thread ".o" operations[thread], text("thread", thread) \
        text("request", thread ".r" requests[thread]) text("kind", kind) \
        count("tokens", tokens) flag("measured", 1) \
        count("result_bytes", tokens * BYTES_PER_TOKEN) \
        count("result_lines", 1 + tokens / TOKENS_PER_LINE) fields)
    context[thread] += tokens
}
