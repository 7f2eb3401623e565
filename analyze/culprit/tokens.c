/* Splitting text into tokens, and what lies around a token. */
#include "analyze/culprit/tokens.h"

#include "base/text.h"

enum {
    EDGE_TOKENS = 4,
    LONGEST_NAME = 40,
    MOST_LEVELS = 8
};

static bool is_word_part(char c)
{
    return is_alphanumeric(c) || c == '_';
}

static const char *past(const char *text, const char *closer)
{
    const char *found = strstr(text, closer);

    return found ? found + strlen(closer) : text + strlen(text);
}

/* Where a here-document ends that is only printed, as a usage text is; else `at`. */
static const char *skip_printed_text(const char *at)
{
    const char *mark = at + strlen("cat <<");

    mark += strspn(mark, "- '\"\\");
    const size_t length = strcspn(mark, " '\"\n>|;)\r");
    const char *line = mark + length + strspn(mark + length, " '\"");

    if (!is_letter(*mark) || (*line != '\n' && !text_starts_with(line, ">&2\n")))
        return at;
    for (line = strchr(line, '\n'); line; line = strchr(line + 1, '\n')) {
        const char *word = line + 1 + strspn(line + 1, "\t");

        if (strncmp(word, mark, length) == 0 && !is_word_part(word[length]))
            return word + length;
    }
    return at + strlen(at);
}

/* Where the comment ends, or `at` if none begins there. */
static const char *skip_comment(const char *at, bool follows_space, enum syntax syntax)
{
    if (syntax == SYNTAX_SLASH && text_starts_with(at, "/*"))
        return past(at + 2, "*/");
    if (syntax == SYNTAX_SLASH)
        return text_starts_with(at, "//") ? at + strcspn(at, "\n") : at;
    if (syntax == SYNTAX_SHELL && follows_space && text_starts_with(at, "cat <<"))
        return skip_printed_text(at);
    const bool is_mark = *at == '#' || (*at == ';' && syntax == SYNTAX_TOML);

    return is_mark && (follows_space || syntax == SYNTAX_HASH) ? at + strcspn(at, "\n") : at;
}

static size_t quote_length(const char *at, enum syntax syntax)
{
    /* YAML holds prompts, whose backticks and triple quotes need not pair up. */
    if (syntax == SYNTAX_YAML)
        return *at == '"' || *at == '\'';
    if (text_starts_with(at, "\"\"\"") || text_starts_with(at, "'''"))
        return 3;
    return *at == '"' || *at == '\'' || *at == '`';
}

/* NULL for a quote that is not closed, which is an apostrophe more often than not. */
static const char *string_end(const char *at, size_t quotes)
{
    const bool may_span_lines = quotes > 1 || *at == '`';

    for (const char *c = at + quotes; *c && (*c != '\n' || may_span_lines); c++) {
        if (*c == '\\' && c[1])
            c++;
        else if (strncmp(c, at, quotes) == 0)
            return c + quotes;
    }
    return NULL;
}

static const char *word_end(const char *at, enum syntax syntax)
{
    const bool is_flag = *at == '-';
    const bool is_number = is_digit(*at);
    const bool has_hyphens = is_flag || (syntax >= SYNTAX_SHELL && !is_number);

    at += is_flag ? 2 : 0;
    while (is_word_part(*at) || (has_hyphens && *at == '-' && is_letter(at[1])) ||
           (is_number && *at == '.' && is_digit(at[1])))
        at++;
    return at;
}

static size_t symbol_length(const char *at)
{
    static const char pairs[] = "==!=<=>=+=-=*=/=:=?=::=>->??||&&?.//";

    for (const char *pair = pairs; *pair; pair += 2) {
        if (at[0] == pair[0] && at[1] == pair[1])
            return 2;
    }
    return 1;
}

static struct token read_token(struct arena *arena, const char *at, enum syntax syntax)
{
    const char *raw_end =
        syntax == SYNTAX_SLASH && text_starts_with(at, "r#\"") ? strstr(at + 3, "\"#") : NULL;

    if (raw_end)
        return (struct token){ TOKEN_STRING,
                               arena_strndup(arena, at + 3, (size_t)(raw_end - at) - 3), at,
                               raw_end + 2 };
    size_t quotes = quote_length(at, syntax);
    struct token token = { TOKEN_STRING, .start = at };

    token.end = quotes ? string_end(at, quotes) : NULL;
    if (!token.end) {
        const bool is_word = is_word_part(*at) || (text_starts_with(at, "--") && is_letter(at[2]));

        quotes = 0;
        token.kind = is_word ? TOKEN_WORD : TOKEN_SYMBOL;
        token.end = is_word ? word_end(at, syntax) : at + symbol_length(at);
    }
    token.text = arena_strndup(arena, at + quotes, (size_t)(token.end - at) - 2 * quotes);
    return token;
}

static bool is_bracket(const struct token *token, const char *brackets)
{
    return token->kind == TOKEN_SYMBOL && strchr(brackets, token->text[0]);
}

/* Prose in YAML may leave a bracket open, but not beyond the lines indented under it. */
static bool is_beyond(const struct token *token, const struct token *opener)
{
    return token->starts_line && !is_bracket(token, ")]}") &&
           token->column <= token_line_start(opener)->column;
}

/* A bracket itself lies outside of the pair that it belongs to. */
static void link_brackets(struct token *first, enum syntax syntax)
{
    const struct token *opener = NULL;

    for (struct token *token = first; token->kind != TOKEN_EDGE; token++) {
        while (syntax == SYNTAX_YAML && opener && is_beyond(token, opener))
            opener = opener->opener;
        if (opener && is_bracket(token, ")]}"))
            opener = opener->opener;
        token->opener = opener;
        if (is_bracket(token, "([{"))
            opener = token;
    }
}

struct token_span tokens_read(struct arena *arena, const char *text, enum syntax syntax)
{
    const struct token edge = { TOKEN_EDGE, "", text, text, .starts_line = true };
    ARRAY(struct token) tokens = { 0 };
    const char *line_start = text;
    int64_t line = 1;
    int64_t previous_line = 0;

    for (size_t i = 0; i < EDGE_TOKENS; i++)
        *ARRAY_PUSH(arena, &tokens) = edge;
    for (const char *at = text; *at;) {
        const char *end =
            is_space(*at) ? at + 1 : skip_comment(at, at == text || is_space(at[-1]), syntax);

        if (end == at) {
            struct token token = read_token(arena, at, syntax);

            token.line = line;
            token.column = at - line_start;
            token.starts_line = line > previous_line;
            *ARRAY_PUSH(arena, &tokens) = token;
            previous_line = line;
            end = token.end;
        }
        for (; at < end; at++) {
            line += *at == '\n';
            line_start = *at == '\n' ? at + 1 : line_start;
        }
    }
    for (size_t i = 0; i < EDGE_TOKENS; i++)
        *ARRAY_PUSH(arena, &tokens) = edge;
    link_brackets(tokens.items + EDGE_TOKENS, syntax);
    return (struct token_span){ tokens.items + EDGE_TOKENS,
                                tokens.items + tokens.count - EDGE_TOKENS };
}

bool token_is(const struct token *token, const char *text)
{
    return token->kind != TOKEN_STRING && strcmp(token->text, text) == 0;
}

bool token_is_any(const struct token *token, const char *texts)
{
    while (token->kind != TOKEN_STRING && *texts) {
        const size_t length = strcspn(texts, " ");

        if (strncmp(token->text, texts, length) == 0 && !token->text[length])
            return true;
        texts = text_skip_space(texts + length);
    }
    return false;
}

bool token_is_name(const struct token *token)
{
    return token->kind == TOKEN_STRING || (token->kind == TOKEN_WORD && !is_digit(token->text[0]));
}

const struct token *token_skip(const struct token *token)
{
    const struct token *next = token + 1;

    if (!is_bracket(token, "([{"))
        return next;
    while (next->kind != TOKEN_EDGE && next->opener != token->opener)
        next++;
    return is_bracket(next, ")]}") ? next + 1 : next;
}

const struct token *token_line_start(const struct token *token)
{
    while (!token->starts_line)
        token--;
    return token;
}

bool token_is_parameter(const struct token *name)
{
    const struct token *opener = name->opener;

    return opener && token_is(opener, "(") && token_is_any(opener - 2, "def function fun");
}

const struct token *tokens_first_of(struct token_span span, const char *texts)
{
    for (const struct token *token = span.first; token < span.end; token = token_skip(token)) {
        if (token_is_any(token, texts))
            return token;
    }
    return NULL;
}

const struct token *tokens_last_of(struct token_span span, const char *texts)
{
    const struct token *found = NULL;

    for (const struct token *token = span.first; token < span.end; token = token_skip(token)) {
        if (token_is_any(token, texts))
            found = token;
    }
    return found;
}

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

/* A script's own way to print, as in `show_progress "$used/${MAX_TURNS:-12}"`. */
static bool is_printing_command(const struct token *command)
{
    return command->kind == TOKEN_WORD && command[1].kind == TOKEN_STRING &&
           name_has_word(command->text, "show print log display render draw status progress");
}

/* Whether another command begins between the two. */
static bool is_piped(const struct token *start, const struct token *token)
{
    while (start < token && !token_is_any(start, "| && ;"))
        start++;
    return start < token;
}

/* `text.padEnd(N)`, `turns.slice(-N)` or `turns[-N:]` */
static bool is_length(const struct token *name)
{
    const struct token *opener = name->opener;

    if (opener && token_is(opener, "["))
        return token_is(name - 1, ":") || (token_is(name - 1, "-") && token_is(name + 1, ":"));
    return opener &&
           token_is_any(opener - 1, "padEnd padStart repeat ljust rjust center slice substring");
}

bool scope_is_only_shown(struct token_span file, const struct token *name)
{
    bool is_shown = false;

    if (token_is_any(token_line_start(name), "export pub public"))
        return false;
    for (const struct token *use = file.first; use < file.end; use++) {
        if (use == name || !token_is(use, name->text))
            continue;
        if (!is_length(use) && !scope_is_message(use))
            return false;
        is_shown = is_shown || is_length(use);
    }
    return is_shown;
}

const struct token *scope_skip_test(const struct token *mark)
{
    const struct token *token = mark + 2;

    if (!token_is(mark, "#") || !token_is(mark + 1, "["))
        return mark;
    if (token_is_any(token, "cfg tokio"))
        token += 2;
    if (!token_is(token, "test"))
        return mark;
    /* By indentation, since a lifetime's apostrophe can hide a bracket. */
    while (token->kind != TOKEN_EDGE &&
           !(token->starts_line && token->column <= mark->column && token_is_any(token - 1, "; }")))
        token++;
    return token - 1;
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

    return (is_printer(start) || is_printing_command(start)) && !token_is_any(start + 1, "= : .") &&
           !is_piped(start, token);
}
