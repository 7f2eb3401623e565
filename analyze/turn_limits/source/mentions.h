/* The places in one file where a turn limit is set. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_MENTIONS_H
#define ANALYZE_TURN_LIMITS_SOURCE_MENTIONS_H

#include "base/arena.h"

struct mention {
    int64_t line;
    const char *key;   /* as written, after its parents: "reviewer.max_turns", "--max-turns" */
    const char *name;  /* the same without parents */
    const char *value; /* a short expression on one line */
    int64_t number;    /* of a literal, a fallback or a name of this file; else UNKNOWN */
    int64_t cap;       /* the smallest known argument of a min(), else UNKNOWN */
    bool is_default;   /* the number applies only where nothing else is given */

    const char *source;    /* the name that the value is read from, or NULL */
    const char *constant;  /* of this file, that holds the number or cap; or NULL */
    int64_t constant_line; /* where that is defined */
    const char *scope;     /* the classes, functions and calls around it, as "Agent.run"; or "" */
};

struct mentions {
    struct mention *items;
    size_t count;
    size_t capacity;
};

/*
 * In the order of their lines. The path decides only the syntax; file_kind_of tells whether the
 * file counts. Comments, comparisons and messages set nothing, nor does Markdown outside of its
 * front matter. The result does not point into the text.
 * Aliases are further names, spelt exactly, that limits are set from; they may be NULL.
 */
struct mentions mentions_find(struct arena *arena, const char *path, const char *text,
                              const struct strings *keys, const struct strings *aliases);

/* The most turns that it allows, as far as its file tells; else UNKNOWN. */
int64_t mention_limit(const struct mention *mention);

#endif
