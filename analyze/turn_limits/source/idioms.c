#include "analyze/turn_limits/source/idioms.h"

#include "analyze/turn_limits/source/expression.h"
#include "analyze/turn_limits/source/names.h"
#include "base/text.h"

static bool is_number_or_constant(const struct token *token)
{
    return is_digit(token->text[0]) || name_is_constant(token->text);
}

struct token_span idiom_command_word(const struct token *first)
{
    const struct token *end = first + token_is(first, "$");

    if (token_is(first, "{"))
        return expression_at(first + 1);
    if (first->kind == TOKEN_EDGE || end->kind == TOKEN_EDGE ||
        (end == first && first->kind != TOKEN_STRING && !is_digit(first->text[0])))
        return (struct token_span){ first, first };
    return (struct token_span){ first, token_skip(end) };
}

struct token_span idiom_declared_default(const struct token *flag)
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

struct token_span idiom_fallback(const struct token *name)
{
    const struct token *opener = name->opener;

    if (token_is(name - 1, "{") && token_is(name - 2, "$") && token_is_any(name + 1, ": :="))
        return expression_at(name + 2 + token_is(name + 2, "-"));
    if (token_is_any(name + 1, "?? || or") && is_number_or_constant(name + 2))
        return (struct token_span){ name + 2, name + 3 };
    if (name->kind == TOKEN_STRING && token_is(name + 1, ",") && opener && token_is(opener, "(") &&
        (name_contains(opener[-1].text, "get") || name_contains(opener[-1].text, "env") ||
         token_is_any(opener - 1, "setdefault fetch pop Int IntVar")))
        return expression_at(name + 2);
    return (struct token_span){ name, name };
}

bool idiom_is_numeric_member(const struct token *member)
{
    return token_is_name(member) && token_is(member + 1, ":") &&
           is_known(text_to_integer(member[2].text)) && !name_contains(member->text, "minimum") &&
           !name_contains(member->text, "maximum") && !name_equals(member->text, "min") &&
           !name_equals(member->text, "max");
}

bool idiom_is_builder_call(const struct token *name)
{
    return token_is(name + 1, "(") && token_is(name + 3, ")") && is_number_or_constant(name + 2);
}
