/* Splitting code and configuration into tokens, just well enough to find what is set where. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_TOKENS_H
#define ANALYZE_TURN_LIMITS_SOURCE_TOKENS_H

#include "analyze/turn_limits/source/file_kind.h"
#include "base/arena.h"

enum token_kind {
    TOKEN_EDGE, /* before the first token and after the last */
    TOKEN_WORD, /* a name, a number or a --flag */
    TOKEN_STRING,
    TOKEN_SYMBOL
};

struct token {
    enum token_kind kind;
    const char *text;  /* of a string, without its quotes */
    const char *start; /* in the file's text, with quotes */
    const char *end;
    int64_t line;
    int64_t column;
    bool starts_line;
    const struct token *opener; /* the innermost bracket around it, or NULL */
};

/* From `first` up to `end`. */
struct token_span {
    const struct token *first;
    const struct token *end;
};

/*
 * Comments are left out. Edges lie on both sides, so that one may look a few tokens ahead of or
 * behind any token without a check.
 */
struct token_span tokens_read(struct arena *arena, const char *text, enum syntax syntax);

/* Whether it is this word or symbol; or one of these, which are separated by spaces. */
bool token_is(const struct token *token, const char *text);
bool token_is_any(const struct token *token, const char *texts);

/* A word that is no number, or a string. */
bool token_is_name(const struct token *token);

/* Whether it lies in the parentheses of a function's definition. */
bool token_is_parameter(const struct token *name);

/* The next token, or for an opening bracket the one after its partner. */
const struct token *token_skip(const struct token *token);

const struct token *token_line_start(const struct token *token);

static inline bool tokens_are_empty(struct token_span span)
{
    return span.first >= span.end;
}

/* As token_is_any, passing over what is inside brackets. NULL if there is none. */
const struct token *tokens_first_of(struct token_span span, const char *texts);
const struct token *tokens_last_of(struct token_span span, const char *texts);

#endif
