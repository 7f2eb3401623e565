#include "analyze/turn_limits/source/scope.h"

#include "base/text.h"

enum {
    LONGEST_NAME = 40,
    MOST_LEVELS = 8
};

static const char *prepend(struct arena *arena, const char *name, const char *rest)
{
    return arena_printf(arena, "%s%s%s", text_shorten(arena, name, LONGEST_NAME), *rest ? "." : "",
                        rest);
}

/* The first token of the nearest earlier line that is indented less, or NULL. */
static const struct token *header_of(const struct token *token)
{
    const int64_t column = token_line_start(token)->column;

    for (token = token_line_start(token) - 1; token->kind != TOKEN_EDGE; token--) {
        if (token->starts_line && token->column < column && !token_is_any(token, ") ] } {"))
            return token;
    }
    return NULL;
}

/* An item of a YAML list goes by its name, if that is its first member. */
static const struct token *yaml_name(const struct token *header)
{
    if (token_is(header, "-"))
        return token_is_any(header + 1, "name id role") && header[4].starts_line ? header + 3
                                                                                 : NULL;
    return token_is_name(header) && token_is(header + 1, ":") ? header : NULL;
}

static const char *toml_table(struct arena *arena, const struct token *token, const char *inner)
{
    while (token->kind != TOKEN_EDGE && !(token->column == 0 && token_is(token, "[")))
        token--;
    if (token->kind == TOKEN_EDGE)
        return inner;
    for (const struct token *part = token_skip(token) - 1; part > token; part--) {
        if (token_is_name(part))
            inner = prepend(arena, part->text, inner);
    }
    return inner;
}

const char *scope_parents(struct arena *arena, const struct token *token, enum syntax syntax)
{
    const char *parents = "";
    int levels = 0;

    for (const struct token *opener = token->opener; opener && levels < MOST_LEVELS;
         opener = opener->opener, levels++) {
        const bool is_member =
            token_is(opener - 1, ":") || (syntax == SYNTAX_TOML && token_is(opener - 1, "="));

        if (is_member && token_is_name(opener - 2))
            parents = prepend(arena, opener[-2].text, parents);
    }
    if (syntax == SYNTAX_TOML)
        return toml_table(arena, token, parents);
    if (syntax != SYNTAX_YAML)
        return parents;
    for (const struct token *header = header_of(token); header && levels < MOST_LEVELS;
         header = header_of(header), levels++) {
        const struct token *name = yaml_name(header);

        if (name && !(token_is(header + 2, "{") && token_skip(header + 2) > token))
            parents = prepend(arena, name->text, parents);
    }
    return parents;
}

/* The first name that the line defines or calls, before `end`. */
static const struct token *block_name(const struct token *header, const struct token *end)
{
    if (token_is_any(header, "if elif else for while try except with switch case"))
        return NULL;
    for (const struct token *token = header; token < end && token->line == header->line; token++) {
        if (token_is_name(token) && token_is_any(token + 1, "( : = {") &&
            !token_is_any(token, "func function"))
            return token;
    }
    return NULL;
}

const char *scope_blocks(struct arena *arena, const struct token *token)
{
    const char *blocks = "";
    const struct token *header = token_line_start(token);

    for (int level = 0; header && level < MOST_LEVELS; level++, header = header_of(header)) {
        const struct token *name = block_name(header, token);

        if (name)
            blocks = prepend(arena, name->text, blocks);
    }
    return blocks;
}

static bool is_printer(const struct token *token)
{
    return token_is_any(token, "echo print printf println Printf Println Errorf fprintf puts log "
                               "debug info warn warning error exception raise throw assert help "
                               "description usage");
}

/* Whether another command begins between the two. */
static bool is_piped(const struct token *start, const struct token *token)
{
    while (start < token && !token_is_any(start, "| && ;"))
        start++;
    return start < token;
}

bool scope_is_message(const struct token *token)
{
    const struct token *opener = token->opener;

    if (opener && token_is(opener, "(") &&
        (is_printer(opener - 1) || is_printer(token_line_start(opener)) ||
         text_ends_with(opener[-1].text, "Error")))
        return true;
    if (token->kind == TOKEN_STRING && token_is_any(token - 1, "= :") && is_printer(token - 2))
        return true;
    const struct token *start = token_line_start(token);

    return is_printer(start) && !token_is_any(start + 1, "= : .") && !is_piped(start, token);
}
