/* The ways in which code and configuration give a limit its value. */
#include "analyze/culprit/mentions.h"

#include "analyze/culprit/tokens.h"
#include "base/redact.h"

enum {
    LONGEST_VALUE = 60,
    LONGEST_KEY = 120,
    MOST_MENTIONS = 200 /* a file with more is data */
};

struct reader {
    struct arena *arena;
    struct arena *scratch;
    const struct strings *keys;
    const struct strings *aliases;
    struct token_span *last_value; /* of the last mention outside of a string */
    struct mentions *found;
    const char *path;
    enum syntax syntax;
    struct token_span file;
    const struct token *string; /* the one whose inside is being read, or NULL */
    const struct token *table;  /* the name of the one whose members are being read, or NULL */
    bool is_in_agent_code;
};

static void read_tokens(const struct reader *reader, struct token_span span);

static bool is_number_or_constant(const struct token *token)
{
    return is_digit(token->text[0]) || name_is_constant(token->text);
}

/* The word after a flag on a command line: `10`, `"$N"`, `${{ inputs.n }}` or `{n}`. */
static struct token_span command_word(const struct token *first)
{
    const struct token *end = first + token_is(first, "$");

    if (token_is(first, "{"))
        return expression_at(first + 1);
    if (first->kind == TOKEN_EDGE || end->kind == TOKEN_EDGE ||
        (end == first && first->kind != TOKEN_STRING && !is_digit(first->text[0])))
        return (struct token_span){ first, first };
    return (struct token_span){ first, token_skip(end) };
}

static const struct token *next_word(const struct token *token)
{
    do
        token++;
    while (token->kind != TOKEN_EDGE && token->start == token[-1].end);
    return token;
}

/* The duration in `timeout -k 5 600 claude`. Empty for any other use of a name. */
static struct token_span timeout_argument(const struct token *name)
{
    const struct token *word = name + 1;

    if (!token_is_any(name, "timeout gtimeout"))
        return (struct token_span){ name, name };
    while (word->kind != TOKEN_EDGE && word->start[0] == '-') {
        if (text_starts_with(word->start, "-k ") || text_starts_with(word->start, "-s "))
            word = next_word(word);
        if (word->kind != TOKEN_EDGE)
            word = next_word(word);
    }
    return word->starts_line || token_is(word, "{") ? (struct token_span){ name, name }
                                                    : command_word(word);
}

/* The `default` among the arguments that declare an option, or a last one that is a number. */
static struct token_span declared_default(const struct token *flag)
{
    for (const struct token *token = flag; flag->opener && token->opener == flag->opener;
         token = token_skip(token)) {
        if (token_is_any(token, "default default_value"))
            return expression_assigned_to(token);
        if (token_is(token - 1, ",") && is_known(text_to_integer(token->text)) &&
            token_is(token + 1 + token_is(token + 1, ","), ")"))
            return (struct token_span){ token, token + 1 };
    }
    return (struct token_span){ flag, flag };
}

/* The fallback that a name is read with, whatever it is then assigned to. */
static struct token_span fallback_of(const struct token *name)
{
    const struct token *opener = name->opener;

    if (token_is(name - 1, "{") && token_is(name - 2, "$") && token_is_any(name + 1, ": :="))
        return expression_at(name + 2 + token_is(name + 2, "-"));
    if (token_is_any(name + 1, "?? || or") && is_number_or_constant(name + 2))
        return (struct token_span){ name + 2, name + 3 };
    if (name->kind == TOKEN_STRING && token_is(name + 1, ",") && opener && token_is(opener, "(") &&
        (name_contains_one(opener[-1].text, "get env") ||
         token_is_any(opener - 1, "setdefault fetch pop Int IntVar")))
        return expression_at(name + 2);
    /* The 12 in `max_turns.or(other).unwrap_or(12)`. */
    for (const struct token *dot = name + 1; token_is(dot, ".") && token_is(dot + 2, "(");
         dot = token_skip(dot + 2)) {
        if (token_is_any(dot + 1, "unwrap_or unwrap_or_else orElse"))
            return expression_at(dot + 3 + token_is(dot + 3, "||"));
    }
    return (struct token_span){ name, name };
}

/* All of `min(max_turns, 12)` or `max_turns.min(12)`, if that puts a number on the name. */
static struct token_span cap_on(const struct reader *reader, const struct token *name)
{
    const struct token *opener = token_is(name + 1, ".") ? name + 3 : name->opener;
    const struct token_span none = { name, name };

    if (!opener || !token_is(opener, "(") || !token_is_any(opener - 1, "min Min"))
        return none;
    const struct token_span call = { opener < name ? opener - 1 : name, token_skip(opener) };
    const struct quantity least = quantity_of(reader->file, call);
    const bool is_own_number = least.constant && token_is(least.constant, name->text);

    return is_known(least.cap) && !is_own_number && token_is_any(name + 1, ", ) .") &&
                   !token_is_any(name - 1, "/ * + -")
               ? call
               : none;
}

/* `coder: 50`, but not the bounds in a schema. */
static bool is_numeric_member(const struct token *member)
{
    return token_is_name(member) && token_is(member + 1, ":") &&
           is_known(text_to_integer(member[2].text)) &&
           !name_contains_one(member->text, "minimum maximum") &&
           !text_same_word(member->text, "min") && !text_same_word(member->text, "max");
}

/* Tokens on one line, with a space wherever the file has any gap or comment. */
static const char *quote(const struct reader *reader, struct token_span span)
{
    struct buf text = { 0 };

    for (const struct token *token = span.first; token < span.end; token++) {
        if (token > span.first && token->start > token[-1].end)
            buf_putc(&text, ' ');
        buf_add(&text, token->start, (size_t)(token->end - token->start));
    }
    return text_shorten(reader->arena, redact(reader->scratch, buf_finish(&text, reader->scratch)),
                        LONGEST_VALUE);
}

/* A string such as "${TURNS:-50}" stands for what is in it. */
static struct token_span unquoted(const struct reader *reader, struct token_span value)
{
    if (value.first + 1 != value.end || value.first->kind != TOKEN_STRING)
        return value;
    if (value.first->text[0] != '$' && !is_known(literal_number(value.first->text)))
        return value;
    return tokens_read(reader->scratch, value.first->text, SYNTAX_SHELL);
}

static const char *key_of(const struct reader *reader, const struct token *name)
{
    const struct token *outer = reader->table ? reader->table : name;
    const struct token *place = reader->string ? reader->string : outer;
    const char *parents =
        name->text[0] == '-' ? "" : scope_parents(reader->scratch, place, reader->syntax);
    const char *key =
        arena_printf(reader->scratch, "%s%s%s", parents, *parents ? "." : "", outer->text);

    return reader->table ? arena_printf(reader->scratch, "%s.%s", key, name->text) : key;
}

static const char *callee_of(const struct reader *reader, const struct token *name)
{
    const struct token *opener = name->opener;

    while (opener && !token_is(opener, "("))
        opener = opener->opener;
    if (!opener || opener[-1].kind != TOKEN_WORD)
        return "";
    const struct token *first = opener - 1;

    while (token_is(first - 1, ".") && first[-2].kind == TOKEN_WORD)
        first -= 2;
    return quote(reader, (struct token_span){ first, opener });
}

static int64_t line_of(const struct reader *reader, const struct token *name)
{
    return reader->string ? reader->string->line + name->line - 1 : name->line;
}

static void add_one(const struct reader *reader, const struct token *name, struct token_span value,
                    bool is_default)
{
    if (!reader->string)
        *reader->last_value = value;
    value = unquoted(reader, value);
    if (tokens_are_empty(value) || value.first->kind == TOKEN_STRING ||
        token_is_any(value.first, "{ [ < > | true false True False function lambda async") ||
        reader->found->count >= MOST_MENTIONS)
        return;
    struct arena *arena = reader->arena;
    const struct token *place = reader->string ? reader->string : name;
    const struct quantity quantity = quantity_of(reader->file, value);
    const struct token *constant = quantity.constant;
    struct mention mention = {
        .file = arena_strdup(arena, reader->path),
        .line = line_of(reader, name),
        .key = text_shorten(arena, key_of(reader, name), LONGEST_KEY),
        .name = text_shorten(arena, name->text, LONGEST_KEY),
        .value = quote(reader, value),
        .number = quantity.number,
        .cap = quantity.cap,
        .limit = smaller_known(quantity.number, quantity.cap),
        .is_default = is_default || quantity.is_fallback,
        .is_command = !tokens_are_empty(timeout_argument(name)),
        .source = quantity.source ? arena_strdup(arena, quantity.source->text) : NULL,
        .constant = constant ? arena_strdup(arena, constant->text) : NULL,
        .constant_line = constant ? constant->line : UNKNOWN,
        .scope = arena_strdup(arena, scope_blocks(reader->scratch, place)),
        .callee = callee_of(reader, place),
    };

    mention.standing = mention_standing(&mention, reader->keys, reader->is_in_agent_code);
    if (mention.standing != STANDING_NONE)
        *ARRAY_PUSH(arena, reader->found) = mention;
}

/* A choice such as `big ? 50 : 10` sets two limits, and neither stands for the other. */
static void add(const struct reader *reader, const struct token *name, struct token_span value,
                bool is_default)
{
    struct token_span otherwise = value;

    for (struct token_span branch = expression_branch(unquoted(reader, value), &otherwise);;
         branch = expression_branch(value, &otherwise)) {
        const struct quantity quantity = quantity_of(reader->file, branch);

        if (!is_known(quantity.number) || quantity.is_fallback)
            break;
        add_one(reader, name, branch, is_default);
        value = otherwise;
    }
    add_one(reader, name, value, is_default);
}

static void read_flag(const struct reader *reader, const struct token *flag)
{
    const struct token *next = flag + 1;
    const struct token *argument = reader->string ? reader->string : flag;
    const bool is_declared =
        argument->opener &&
        token_is_any(argument->opener - 1, "add_argument add_option option Option");

    if (is_declared)
        add(reader, flag, declared_default(argument), true);
    else if (token_is(next, ","))
        add(reader, flag, flag->kind == TOKEN_STRING ? expression_at(next + 1) : command_word(next),
            false);
    else if (token_is_any(next, "= \\") || (token_is(next, "-") && next->starts_line))
        add(reader, flag, command_word(next + 1), false);
    else
        add(reader, flag, command_word(next), false);
}

/* Whether the last mention already has the name in its value, and a number for it. */
static bool is_covered(const struct reader *reader, const struct token *name)
{
    const struct mentions *found = reader->found;
    const struct mention *last = found->count ? &found->items[found->count - 1] : NULL;
    const int64_t line = line_of(reader, name);

    if (last && !reader->string && is_known(last->limit) && name >= reader->last_value->first &&
        name < reader->last_value->end)
        return true;
    return last && (last->line == line || last->line == line - 1) &&
           text_equal(last->source, name->text) && last->is_default;
}

/* The numbers in `MAX_TURNS = {"coder": 50, "reviewer": 10}`. */
static void read_table(const struct reader *reader, const struct token *name,
                       const struct token *opener)
{
    struct reader inner = *reader;

    inner.table = name;
    for (const struct token *member = opener + 1; member->opener == opener;
         member = token_skip(member)) {
        if (is_numeric_member(member) && !name_is_limit(member->text, reader->keys))
            add(&inner, member, expression_assigned_to(member),
                text_equal(member->text, "default"));
    }
}

/* The numbers directly under a key in YAML: an input's `default`, or a limit for each role. */
static void read_children(const struct reader *reader, const struct token *name)
{
    for (const struct token *child = name + 2; child->kind != TOKEN_EDGE; child++) {
        if (!child->starts_line)
            continue;
        if (child->column <= name->column)
            return;
        if (is_numeric_member(child))
            add(reader, child, expression_assigned_to(child), token_is(child, "default"));
    }
}

/* Inside a string, only JSON and a leading `NAME=50` are more than talk. */
static bool is_embedded_setting(const struct reader *reader, const struct token *name)
{
    if (name->kind == TOKEN_STRING)
        return name->opener && token_is(name->opener, "{") && reader->syntax != SYNTAX_HASH &&
               reader->syntax != SYNTAX_SLASH;
    return name[-1].kind == TOKEN_EDGE && name_is_constant(name->text) && token_is(name + 1, "=");
}

/* As in `MAX_TURNS=50 ./run.sh`, where the value ends with its word. */
static bool is_variable_of_shell(const struct reader *reader, const struct token *name)
{
    const bool may_be_script =
        reader->string || (reader->syntax == SYNTAX_YAML && name_is_constant(name->text));

    return (reader->syntax == SYNTAX_SHELL || may_be_script) && token_is(name + 1, "=") &&
           name[1].start == name->end;
}

static void read_name(const struct reader *reader, const struct token *name)
{
    const struct token_span fallback = fallback_of(name);
    struct token_span value = expression_assigned_to(name);

    if (!tokens_are_empty(timeout_argument(name))) {
        add(reader, name, timeout_argument(name), false);
        return;
    }
    if (!tokens_are_empty(fallback)) {
        if (!is_covered(reader, name))
            add(reader, name, fallback, true);
        return;
    }
    if (reader->string ? !is_embedded_setting(reader, name)
                       : name_is_constant(name->text) && scope_is_only_shown(reader->file, name))
        return;
    if (tokens_are_empty(value) && !is_covered(reader, name))
        value = cap_on(reader, name);
    if (is_variable_of_shell(reader, name))
        value = command_word(name + 2);
    if (token_is(name + 1, "(") && token_is(name + 3, ")") && is_number_or_constant(name + 2))
        value = expression_at(name + 2); /* `.max_turns(10)` */
    if (reader->syntax == SYNTAX_YAML && token_is(name + 1, ":") && name[2].starts_line)
        read_children(reader, name);
    else if (!tokens_are_empty(value) && token_is(value.first, "{"))
        read_table(reader, name, value.first);
    else
        add(reader, name, value, token_is_parameter(name) || name_contains(name->text, "default"));
}

/* A string may hold a command line. One that stands alone on its lines is documentation. */
static void read_string(const struct reader *reader, const struct token *string)
{
    struct reader inner = *reader;

    if (reader->syntax == SYNTAX_HASH && string->starts_line && !string->opener)
        return;
    inner.string = string;
    read_tokens(&inner, tokens_read(reader->scratch, string->text, SYNTAX_SHELL));
}

static void read_tokens(const struct reader *reader, struct token_span span)
{
    for (const struct token *token = span.first;
         token < span.end && reader->found->count < MOST_MENTIONS; token++) {
        token = scope_skip_test(token);
        const bool is_alias = strings_contain(reader->aliases, token->text);

        if (!token_is_name(token) || !(is_alias || name_contains_any(token->text, reader->keys)) ||
            scope_is_message(token))
            continue;
        const bool is_limit = is_alias || name_is_limit(token->text, reader->keys);

        if (is_limit && !is_alias && token->text[0] == '-')
            read_flag(reader, token);
        else if (is_limit)
            read_name(reader, token);
        else if (token->kind == TOKEN_STRING && !reader->string)
            read_string(reader, token);
    }
}

/* Whether a bundler or another program wrote the text. */
static bool is_generated(const char *text)
{
    return strstr(text, "\n//# sourceMappingURL=") || strstr(text, "__webpack_require__(") ||
           strstr(text, "\nvar __toESM =") || strstr(text, "\nvar __defProp =") ||
           strstr(text, "\nObject.defineProperty(exports, \"__esModule\"") ||
           strstr(text, "// @generated") || strstr(text, "// Code generated ");
}

struct mentions mentions_find(struct arena *arena, const char *path, const char *text,
                              const struct strings *keys, const struct strings *aliases)
{
    struct arena scratch = { 0 };
    struct mentions found = { 0 };
    struct token_span last_value = { 0 };
    struct reader reader = { arena, &scratch, keys, aliases, &last_value, &found, path };
    bool has_alias = false;

    reader.syntax = file_syntax_of(path);
    if (reader.syntax == SYNTAX_MARKDOWN) {
        const char *matter_end = text_starts_with(text, "---") ? strstr(text, "\n---") : NULL;

        text = matter_end ? arena_strndup(&scratch, text, (size_t)(matter_end - text)) : "";
        reader.syntax = SYNTAX_YAML;
    }
    for (size_t i = 0; i < aliases->count; i++)
        has_alias = has_alias || strstr(text, aliases->items[i]);
    if (reader.syntax != SYNTAX_NONE && (has_alias || name_contains_any(text, keys)) &&
        !is_generated(text)) {
        reader.is_in_agent_code = text_runs_agent(text);
        reader.file = tokens_read(&scratch, text, reader.syntax);
        read_tokens(&reader, reader.file);
    }
    arena_free(&scratch);
    return found;
}
