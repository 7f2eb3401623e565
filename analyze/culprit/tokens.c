/* Splitting text into tokens, and what lies around a token. */
#include "analyze/culprit/tokens.h"

enum {
    EDGE_TOKENS = 4,
    LONGEST_NAME = 40,
    MOST_LEVELS = 8
};

static bool is_word_part(char c)
{
    return is_alphanumeric(c) || c == '_';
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
        return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
    if (syntax == SYNTAX_SLASH)
        return text_starts_with(at, "//") ? at + strcspn(at, "\n") : at;
    if (syntax == SYNTAX_SHELL && follows_space && text_starts_with(at, "cat <<"))
        return skip_printed_text(at);
    const bool is_mark = *at == '#' || (*at == ';' && syntax == SYNTAX_TOML);

    return is_mark && (follows_space || syntax == SYNTAX_HASH) ? at + strcspn(at, "\n") : at;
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

/* The text leaves out so many characters on either side. */
static struct token token_of(struct arena *arena, enum token_kind kind, const char *start,
                             const char *end, size_t opening, size_t closing)
{
    const size_t length = (size_t)(end - start) - opening - closing;

    return (struct token){ kind, arena_strndup(arena, start + opening, length), start, end };
}

static struct token read_token(struct arena *arena, const char *at, enum syntax syntax)
{
    static const char pairs[] = "== != <= >= += -= *= /= := ?= :: => -> ?? || && ?. //";
    /* YAML holds prompts, whose backticks and triple quotes need not pair up. */
    const bool is_quote = strchr(syntax == SYNTAX_YAML ? "\"'" : "\"'`", *at);
    const size_t quotes =
        is_quote && syntax != SYNTAX_YAML && is_listed(at, 3, "\"\"\" '''") ? 3 : 1;
    const char *end = is_quote ? string_end(at, quotes) : NULL;

    if (end)
        return token_of(arena, TOKEN_STRING, at, end, quotes, quotes);
    if (syntax == SYNTAX_SLASH && text_starts_with(at, "r#\"") && strstr(at + 3, "\"#"))
        return token_of(arena, TOKEN_STRING, at, strstr(at + 3, "\"#") + 2, 3, 2);
    if (is_word_part(*at) || (text_starts_with(at, "--") && is_letter(at[2])))
        return token_of(arena, TOKEN_WORD, at, word_end(at, syntax), 0, 0);
    const bool is_pair = at[1] && strchr("=:>?|&./", at[1]) && is_listed(at, 2, pairs);

    return token_of(arena, TOKEN_SYMBOL, at, at + 1 + is_pair, 0, 0);
}

static bool is_bracket(const struct token *token, const char *brackets)
{
    return token->kind == TOKEN_SYMBOL && strchr(brackets, token->text[0]);
}

/* A bracket itself lies outside of the pair that it belongs to. */
static void link_brackets(struct token *first, enum syntax syntax)
{
    const struct token *opener = NULL;

    for (struct token *token = first; token->kind != TOKEN_EDGE; token++) {
        /* Prose in YAML may leave a bracket open, but not beyond the lines indented under it. */
        while (syntax == SYNTAX_YAML && opener && token->starts_line && !is_bracket(token, ")]}") &&
               token->column <= token_line_start(opener)->column)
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

    for (size_t i = 0; i < EDGE_TOKENS; i++)
        *ARRAY_PUSH(arena, &tokens) = edge;
    for (const char *at = text; *at;) {
        const char *end =
            is_space(*at) ? at + 1 : skip_comment(at, at == text || is_space(at[-1]), syntax);

        if (end == at) {
            struct token token = read_token(arena, at, syntax);

            token.line = line;
            token.column = at - line_start;
            token.starts_line = line > tokens.items[tokens.count - 1].line;
            *ARRAY_PUSH(arena, &tokens) = token;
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
    return token->kind != TOKEN_STRING && is_listed(token->text, strlen(token->text), texts);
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

const char *scope_blocks(struct arena *arena, const struct token *token)
{
    const char *blocks = "";
    const struct token *header = token_line_start(token);

    for (int level = 0; header && level < MOST_LEVELS; level++, header = header_of(header)) {
        if (token_is_any(header, "if elif else for while try except with switch case"))
            continue;
        /* The first name that the line defines or calls. */
        for (const struct token *name = header; name < token && name->line == header->line;
             name++) {
            if (token_is_name(name) && token_is_any(name + 1, "( : = {") &&
                !token_is_any(name, "func function")) {
                blocks = prepend(arena, name->text, blocks);
                break;
            }
        }
    }
    return blocks;
}

static bool is_printer(const struct token *token)
{
    return token_is_any(token, "echo print printf println Printf Println Errorf fprintf puts log "
                               "debug info warn warning error exception raise throw assert help "
                               "description usage");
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
    /* A script has its own ways to print, as in `show_progress "$used/${MAX_TURNS:-12}"`. */
    const bool prints =
        start->kind == TOKEN_WORD && start[1].kind == TOKEN_STRING &&
        name_has_word(start->text, "show print log display render draw status progress");

    if (!(prints || is_printer(start)) || token_is_any(start + 1, "= : ."))
        return false;
    while (start < token && !token_is_any(start, "| && ;"))
        start++;
    return start == token; /* no other command has begun */
}
