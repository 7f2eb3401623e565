/* Codex's code mode, in which the model calls its tools from JavaScript. */
#include "ingest/formats/transcript/codex.h"

#define QUOTES "\"'`"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."
#define TOOL_PREFIX "tools."
#define RUNNING_PREFIX "Script running with cell ID "

/* Steps over the string literal at *at. Escapes by number are left as they are. */
static const char *take_string(struct arena *arena, const char **at)
{
    const char quote = **at;
    const char *next = *at + 1;
    struct buf text = { 0 };

    for (; *next && *next != quote; next++) {
        const bool is_escape = *next == '\\' && next[1] && !strchr("ux", next[1]);

        next += is_escape;
        if (is_escape && *next == 'n')
            buf_putc(&text, '\n');
        else if (is_escape && *next == 't')
            buf_putc(&text, '\t');
        else
            buf_putc(&text, *next);
    }
    *at = next + (*next != '\0');
    return buf_finish(&text, arena);
}

/* Steps over a dotted name or a string. Anything else gives "". */
static const char *take_word(struct arena *arena, const char **at)
{
    const char *start = *at;
    const size_t length = strspn(start, NAME_CHARACTERS);

    if (strchr(QUOTES, *start))
        return take_string(arena, at);
    if (length > 0)
        *at += length;
    else if (text_starts_with(start, "//"))
        *at += strcspn(start, "\n");
    else
        *at += 1;
    return length > 0 ? arena_strndup(arena, start, length) : "";
}

static void read_property(struct arena *arena, struct script *script, const char *key,
                          const char *value)
{
    if (text_equal(key, "session_id"))
        script->session = count_at(value);
    else if ((text_equal(key, "cmd") || text_equal(key, "command")) && strspn(value, QUOTES) > 0)
        strings_add(arena, &script->commands, take_string(arena, &value));
}

struct script script_read(struct arena *arena, const char *source)
{
    struct script script = { .session = UNKNOWN };
    struct strings patches = { 0 };

    for (const char *at = text_skip_space(source); *at;) {
        const char *word = take_word(arena, &at);

        at = text_skip_space(at);
        if (*at == '(' && text_starts_with(word, TOOL_PREFIX))
            strings_add(arena, &script.tools, word + strlen(TOOL_PREFIX));
        else if (text_starts_with(text_skip_space(word), "*** Begin Patch"))
            strings_add(arena, &patches, word);
        else if (*at == ':')
            read_property(arena, &script, word, text_skip_space(at + 1));
    }
    if (strings_contain(&script.tools, "apply_patch"))
        script.patch = strings_join(arena, &patches, "\n");
    return script;
}

/* A printed piece is plain text, or a command's whole result as JSON. Gives its text. */
static const char *unwrap(struct arena *arena, const char *piece, struct codex_ending *result)
{
    const struct span whole = span_of(piece);
    const struct span output = span_member(whole, "output");
    const int64_t exit_code = count_in(whole, "exit_code");

    if (!span_is_string(output))
        return piece;
    result->session = known_or(count_in(whole, "session_id"), result->session);
    if (is_known(exit_code)) {
        result->exit_code = is_known(result->failed) ? UNKNOWN : exit_code;
        result->failed = result->failed > 0 || exit_code > 0;
    }
    return text_or(span_text(arena, output), "");
}

bool script_read_result(struct arena *arena, struct span output, struct codex_ending *result)
{
    struct scan pieces = scan_inside(output, '[');
    struct span piece;
    const struct span first = next_item(&pieces, &piece) ? span_member(piece, "text") : output;
    const char *header = span_starts_with(first, "Script ") ? span_text(arena, first) : NULL;
    const char *text = text_after(header, OUTPUT_HEADING);
    struct strings texts = { 0 };

    if (!header || !strstr(header, OUTPUT_HEADING))
        return false;
    *result = (struct codex_ending){ .session = UNKNOWN, .exit_code = UNKNOWN, .failed = UNKNOWN };
    do {
        if (text && *text)
            strings_add(arena, &texts, unwrap(arena, text, result));
        text = next_item(&pieces, &piece) ? text_in(arena, piece, "text") : NULL;
    } while (piece.start);
    result->output = strings_join(arena, &texts, "\n");
    if (text_starts_with(header, "Script failed"))
        result->failed = true;
    if (text_starts_with(header, RUNNING_PREFIX)) {
        const char *cell = header + strlen(RUNNING_PREFIX);

        result->cell = arena_strndup(arena, cell, strcspn(cell, "\n"));
    }
    return true;
}
