/* For mentions.c: code and configuration as tokens, just well enough to find what is set where. */
#ifndef ANALYZE_CULPRIT_TOKENS_H
#define ANALYZE_CULPRIT_TOKENS_H

#include "analyze/culprit/mentions.h"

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

/* The members or tables that it is nested in, as "agents.reviewer"; "" if there are none. */
const char *scope_parents(struct arena *arena, const struct token *token, enum syntax syntax);

/* The classes, functions and calls that it lies in, judged by indentation, outermost first. */
const char *scope_blocks(struct arena *arena, const struct token *token);

/* Whether it is part of something that is only said: a log line, an error, a help text. */
bool scope_is_message(const struct token *token);

/* Whether the file uses the name that is defined here only to pad or cut a text or list. */
bool scope_is_only_shown(struct token_span file, const struct token *name);

/* The last token of the Rust test, or module of tests, that begins here; else the same token. */
const struct token *scope_skip_test(const struct token *mark);

/* Up to the comma, bracket or line end that closes it. May be empty. */
struct token_span expression_at(const struct token *first);

/* The value in `name = value`, `name: value`, `name: type = value` and the like. Else empty. */
struct token_span expression_assigned_to(const struct token *name);

/*
 * Of `a if c else b`, `c ? a : b` or `c && a || b`, it gives `a` and sets `otherwise` to `b`.
 * Empty for any other expression.
 */
struct token_span expression_branch(struct token_span expression, struct token_span *otherwise);

/* Of `600`, `600_000` or `600.0`, and in seconds of `600s`, `10m` or `1h`. Else UNKNOWN. */
int64_t literal_number(const char *text);

struct quantity {
    int64_t number;               /* may be UNKNOWN, like the cap; 0 for -1, null and the like */
    int64_t cap;                  /* the smallest known argument of a min() */
    bool is_fallback;             /* the number applies only if nothing else is given */
    const struct token *source;   /* the name that it is read from, or NULL */
    const struct token *constant; /* where the number or cap is defined, if it has a name */
};

/* The number that an expression stands for. Constants are looked up in the file. */
struct quantity quantity_of(struct token_span file, struct token_span expression);

#endif
