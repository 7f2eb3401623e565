#include "analyze/turn_limits/source/expression.h"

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

/* As `z.number().min(1).default(50)` is. Its bounds are no limits. */
static bool is_schema(struct token_span value)
{
    return token_is_any(value.first, "z Joi yup") && token_is(value.first + 1, ".");
}

static struct token_span schema_default(struct token_span schema)
{
    const struct token *call = tokens_first_of(schema, "default");

    if (!call || !token_is(call + 1, "("))
        return (struct token_span){ schema.first, schema.first };
    return (struct token_span){ call, token_skip(call + 1) };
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
    return is_schema(value) ? schema_default(value) : value;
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

/* Without the `${{ }}` of a workflow or the parentheses around it. */
static struct token_span unwrapped(struct token_span span)
{
    const struct token *opener = span.first + token_is(span.first, "$");

    while (opener < span.end && token_is_any(opener, "( {") && token_skip(opener) == span.end) {
        span = (struct token_span){ opener + 1, span.end - 1 };
        opener++;
    }
    return span;
}

struct branches expression_branches(struct token_span expression)
{
    const struct token_span span = unwrapped(expression);
    const struct token *sign = tokens_first_of(span, "if ?");

    if (!sign)
        sign = tokens_first_of(span, "&&");
    if (!sign)
        return (struct branches){ 0 };
    const char *divider_text = token_is(sign, "&&") ? "||" : ": else";
    const struct token *divider =
        tokens_first_of((struct token_span){ sign, span.end }, divider_text);

    if (!divider)
        return (struct branches){ 0 };
    const struct token_span otherwise = { divider + 1, span.end };

    if (token_is(sign, "if"))
        return (struct branches){ { span.first, sign }, otherwise };
    return (struct branches){ { sign + 1, divider }, otherwise };
}
