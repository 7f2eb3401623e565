/* Finding the expression that a name is given, and the number that it stands for. */
#include "analyze/culprit/tokens.h"

enum {
    DEEPEST = 8, /* constants may be defined by each other */
    MOST_TOKENS = 80,
    LARGEST_NUMBER = 1000000000
};

static const struct quantity unknown = { UNKNOWN, UNKNOWN };
static const struct quantity unlimited = { 0, UNKNOWN };

/* Whether the line that the token starts still belongs to the expression. */
static bool continues(const struct token *first, const struct token *token)
{
    if (token_is_any(token, "if else"))
        return token->opener != NULL;
    if (token_is(token, "."))
        return token->column > token_line_start(first)->column;
    return token_is_any(token, "?? || ? : or") || token_is_any(token - 1, "?? || ? or");
}

struct token_span expression_at(const struct token *first)
{
    const struct token *end = first;

    while (end->kind != TOKEN_EDGE && !token_is_any(end, ", ; ) ] } = \\")) {
        if (end > first && end->starts_line && !continues(first, end))
            break;
        end = token_skip(end);
    }
    return (struct token_span){ first, end };
}

static bool is_type(const struct token *token)
{
    return token_is_any(token, "int Int Integer number float str string bool Optional Option Union "
                               "Annotated NotRequired u8 u16 u32 u64 usize i32 i64 int32 int64");
}

static struct token_span after_colon(const struct token *name, const struct token *colon)
{
    const struct token_span none = { name, name };
    const struct token_span value = expression_at(colon + 1);

    if (colon[1].starts_line || token_is_any(token_line_start(name), "while elif for case"))
        return none;
    if (token_is(value.end, "=") && !token_is_any(token_line_start(name), "if"))
        return expression_at(value.end + 1);
    const bool is_member = name->starts_line || token_is_any(name - 1, "{ ( [ , -");

    if (!is_member || is_type(value.first))
        return none;
    if (!token_is_any(value.first, "z Joi yup") || !token_is(value.first + 1, "."))
        return value;
    /* Of a schema such as `z.number().min(1).default(50)`, the bounds are no limits. */
    const struct token *call = tokens_first_of(value, "default");

    return call && token_is(call + 1, "(") ? (struct token_span){ call, token_skip(call + 1) }
                                           : none;
}

struct token_span expression_assigned_to(const struct token *name)
{
    const struct token *sign = name + 1;

    if (token_is(name - 1, "define") && token_is(name - 2, "#") && !sign->starts_line)
        return expression_at(sign);
    if (!sign->starts_line && (is_type(sign) || token_is(sign, "?") ||
                               (name->kind == TOKEN_STRING && token_is(sign, "]"))))
        sign++;
    if (token_is_any(sign, "?? ||") && token_is(sign + 1, "="))
        sign++;
    if (token_is(sign, ":"))
        return after_colon(name, sign);
    if (token_is_any(sign, "= := ?=") || (token_is(sign, "=>") && name->kind == TOKEN_STRING)) {
        if (!sign[1].starts_line || sign[1].column > token_line_start(name)->column)
            return expression_at(sign + 1);
    }
    return (struct token_span){ name, name };
}

struct token_span expression_branch(struct token_span expression, struct token_span *otherwise)
{
    /* The `${{ }}` of a workflow, or parentheses around it, change nothing. */
    for (const struct token *opener = expression.first + token_is(expression.first, "$");
         opener < expression.end && token_is_any(opener, "( {") &&
         token_skip(opener) == expression.end;
         opener++)
        expression = (struct token_span){ opener + 1, expression.end - 1 };
    const struct token *question = tokens_first_of(expression, "if ?");
    const struct token *sign = question ? question : tokens_first_of(expression, "&&");
    const struct token_span rest = { sign, expression.end };
    const struct token *divider = sign ? tokens_first_of(rest, question ? ": else" : "||") : NULL;

    if (!divider)
        return (struct token_span){ expression.first, expression.first };
    *otherwise = (struct token_span){ divider + 1, expression.end };
    return token_is(sign, "if") ? (struct token_span){ expression.first, sign }
                                : (struct token_span){ sign + 1, divider };
}

static struct quantity evaluate(struct token_span file, struct token_span span, int depth);

/* The keyword of the last function that begins before the token. */
static const struct token *function_of(const struct token *token)
{
    while (token->kind != TOKEN_EDGE && !token_is_any(token, "def function func fn fun"))
        token--;
    return token;
}

/* Whether the token, which is spelt like the name, defines it where it is used. */
static bool defines(const struct token *token, const struct token *name)
{
    const bool is_argument = token->opener && token_is(token->opener, "(");
    const bool is_assigned =
        is_argument ? token_is_parameter(token) : token->starts_line && token_is(token + 1, "=");

    if (token->kind != TOKEN_WORD || (token_is(token - 1, ".") && !token->starts_line))
        return false;
    if (name_is_constant(name->text))
        return true;
    if (!is_assigned && !token_is_any(token - 1, "const val"))
        return false;
    return (token_line_start(token)->column == 0 && !token->opener) ||
           (token < name && function_of(token) == function_of(name));
}

/* A name that is defined twice has no one value. */
static struct quantity look_up(struct token_span file, const struct token *name, int depth)
{
    const struct token *definition = NULL;
    struct quantity quantity = unknown;
    int definitions = 0;
    /* A member of some object has nothing to do with a variable of the same name. */
    const bool is_member = !name_is_constant(name->text) && token_is_any(name - 1, ". ?.");

    for (const struct token *token = file.first; !is_member && token < file.end; token++) {
        if (token == name || !token_is(token, name->text) || !defines(token, name))
            continue;
        const struct token_span value = expression_assigned_to(token);

        if (!tokens_are_empty(value) && (name < value.first || name >= value.end)) {
            definition = token;
            definitions++;
        }
    }
    if (definitions == 1) {
        quantity = evaluate(file, expression_assigned_to(definition), depth + 1);
        quantity.is_fallback = quantity.is_fallback || token_is_parameter(definition);
        if (!quantity.constant && is_known(larger(quantity.number, quantity.cap)))
            quantity.constant = definition;
    }
    quantity.source = name;
    return quantity;
}

static struct quantity evaluate_min(struct token_span file, const struct token *opener, int depth)
{
    struct quantity least = unknown;
    bool is_all_known = true;

    for (const struct token *before = opener; before == opener || token_is(before, ",");) {
        const struct token_span span = expression_at(before + 1);
        const struct quantity argument = evaluate(file, span, depth + 1);

        before = span.end;
        if (span.first == span.end)
            break;
        if (argument.number == 0)
            continue; /* no limit */
        is_all_known = is_all_known && is_known(argument.number);
        if (!least.source || !is_known(argument.number))
            least.source = argument.source;
        if (is_known(argument.number) && (!is_known(least.cap) || argument.number < least.cap)) {
            least.cap = argument.number;
            least.constant = argument.constant;
        }
    }
    least.number = is_all_known ? least.cap : UNKNOWN;
    return least;
}

static struct quantity with_fallback(struct quantity given, struct quantity fallback)
{
    /* `given ?? null` only hands on what is given. */
    if (fallback.number == 0 && is_known(given.number))
        return given;
    fallback.is_fallback = true;
    fallback.cap = smaller_known(given.cap, fallback.cap);
    if (given.source)
        fallback.source = given.source;
    return fallback;
}

static struct quantity evaluate_call(struct token_span file, const struct token *opener, int depth)
{
    const struct token *callee = opener - 1;
    const struct token_span first = expression_at(opener + 1);
    const struct token *end = token_skip(opener);

    if (token_is_any(callee, "min Min"))
        return evaluate_min(file, opener, depth);
    for (const struct token *token = first.first; token < end; token = token_skip(token)) {
        if (token_is(token, "default"))
            return with_fallback(unknown, evaluate(file, expression_assigned_to(token), depth + 1));
    }
    if (token_is_any(callee, "unwrap_or unwrap_or_else default orElse Field Option"))
        return with_fallback(unknown, evaluate(file, first, depth + 1));
    if (token_is_any(callee, "int str Number String parseInt Some Integer Itoa") ||
        !token_is_name(callee))
        return evaluate(file, first, depth + 1);
    const struct token_span key = token_is(callee, "getattr") && token_is(first.end, ",")
                                      ? expression_at(first.end + 1)
                                      : first;
    struct quantity given = unknown;

    if (key.first->kind != TOKEN_STRING)
        return unknown;
    given.source = key.first;
    if (!token_is(key.end, ","))
        return given;
    return with_fallback(given, evaluate(file, expression_at(key.end + 1), depth + 1));
}

static struct quantity calculate(struct quantity left, char sign, struct quantity right)
{
    struct quantity result = unknown;

    result.source = left.source ? left.source : right.source;
    if (!is_known(left.number) || !is_known(right.number))
        return result;
    if (sign == '*')
        result.number = left.number * right.number;
    else if (sign == '/')
        result.number = right.number > 0 ? left.number / right.number : UNKNOWN;
    else
        result.number = sign == '+' ? left.number + right.number : left.number - right.number;
    if (result.number < 0 || result.number > LARGEST_NUMBER)
        result.number = UNKNOWN;
    return result;
}

int64_t literal_number(const char *text)
{
    int64_t number = 0;

    if (!is_digit(*text))
        return UNKNOWN;
    for (; (is_digit(*text) || *text == '_') && number <= LARGEST_NUMBER; text++) {
        if (*text != '_')
            number = 10 * number + (*text - '0');
    }
    if (text_equal(text, "m") || text_equal(text, "h"))
        number *= *text == 'm' ? 60 : 3600;
    else if (*text && !is_listed(text, strlen(text), ".0 s usize u32 u64 L"))
        return UNKNOWN;
    return number <= LARGEST_NUMBER ? number : UNKNOWN;
}

/* Without operators: a literal, a name, a call, a subscript or `${...}`. */
static struct quantity evaluate_term(struct token_span file, struct token_span span, int depth)
{
    const struct token *last = span.end - 1;
    const struct token *opener = tokens_last_of(span, "( [ {");
    struct quantity quantity = unknown;

    if (opener && token_skip(opener) == span.end) {
        if (token_is(opener, "("))
            return evaluate_call(file, opener, depth);
        if (token_is(opener, "{") && token_is_any(opener - 1, "$ {"))
            return evaluate(file, (struct token_span){ opener + 1, last }, depth + 1);
        if (opener[1].kind == TOKEN_STRING)
            quantity.source = opener + 1;
        return quantity;
    }
    if (token_is_any(last, "None null nil undefined ~ Infinity inf"))
        return unlimited;
    if (last->kind == TOKEN_WORD && token_is_name(last))
        return look_up(file, last, depth);
    if (last == span.first)
        quantity.number = literal_number(last->text);
    return quantity;
}

static struct quantity evaluate(struct token_span file, struct token_span span, int depth)
{
    if (tokens_are_empty(span) || span.end - span.first > MOST_TOKENS || depth > DEEPEST)
        return unknown;
    if (token_is(span.first, "-") && span.first + 2 == span.end && is_digit(span.first[1].text[0]))
        return unlimited;
    const struct token *cast = tokens_first_of(span, "as");

    if (cast)
        return evaluate(file, (struct token_span){ span.first, cast }, depth + 1);
    const struct token *choice = tokens_last_of(span, "?? || or else : :=");
    const struct token *sign = choice ? choice : tokens_last_of(span, "+ -");

    if (!sign)
        sign = tokens_last_of(span, "* / //");
    if (!sign)
        return evaluate_term(file, span, depth);
    const struct token *condition = tokens_last_of(span, "if");
    const struct token_span before = { span.first, condition ? condition : sign };
    const bool is_shell_fallback = text_starts_with(sign->start, ":-");
    const struct token_span after = { sign + 1 + is_shell_fallback, span.end };
    const struct quantity left = evaluate(file, before, depth + 1);
    const struct quantity right = evaluate(file, after, depth + 1);

    return choice ? with_fallback(left, right) : calculate(left, sign->text[0], right);
}

struct quantity quantity_of(struct token_span file, struct token_span expression)
{
    return evaluate(file, expression, 0);
}
