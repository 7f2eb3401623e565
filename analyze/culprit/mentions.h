/*
 * The places in a file where a limit is set, and what paths and names tell of them. The reader
 * knows the shape of common languages, not their meaning: it follows names, not types or imports.
 */
#ifndef ANALYZE_CULPRIT_MENTIONS_H
#define ANALYZE_CULPRIT_MENTIONS_H

#include "base/text.h"

/* How far a mention can be taken for an agent's limit, in rising order. */
enum standing {
    STANDING_NONE,     /* it is a solver's or the like */
    STANDING_UNLIKELY, /* a generic name, and no agent in sight: it takes both values of a drop */
    STANDING_POSSIBLE, /* it takes runs that had its value */
    STANDING_SURE
};

struct mention {
    const char *file;
    int64_t line;
    const char *key;   /* as written, after its parents: "reviewer.max_turns", "--max-turns" */
    const char *name;  /* the same without parents */
    const char *value; /* a short expression on one line */
    int64_t number;  /* of a literal, a fallback or a name of this file; else UNKNOWN. 0 is none */
    int64_t cap;     /* the smallest known argument of a min(), else UNKNOWN */
    int64_t limit;   /* the smaller of these two: the most that it allows */
    bool is_default; /* the number applies only where nothing else is given */
    bool is_command; /* the name is a program, and the value its argument: `timeout 600` */
    enum standing standing;

    const char *source;    /* the name that the value is read from, or NULL */
    const char *constant;  /* of this file, that holds the number or cap; or NULL */
    int64_t constant_line; /* where that is defined */
    const char *scope;     /* the classes, functions and calls around it, as "Agent.run"; or "" */
    const char *callee;    /* that it is an argument of, as "client.get"; or "" */
};

struct mentions {
    ARRAY(struct mention);
};

/*
 * In the order of their lines. The path decides only the syntax; file_kind_of tells whether the
 * file counts. Comments, comparisons and messages set nothing, nor does Markdown outside of its
 * front matter. The result does not point into the text.
 * Aliases are further names, spelt exactly, that limits are set from.
 */
struct mentions mentions_find(struct arena *arena, const char *path, const char *text,
                              const struct strings *keys, const struct strings *aliases);

/* Only the kinds before FILE_TEST count: a limit in the others governs no real run. */
enum file_kind {
    FILE_SOURCE, /* code or configuration */
    FILE_WORKFLOW,
    FILE_AGENT, /* Markdown whose front matter may define an agent */
    FILE_TEST,
    FILE_DOCUMENT, /* examples too */
    FILE_DATA      /* logs, records, and code that is generated or vendored */
};

enum syntax {
    SYNTAX_NONE,
    SYNTAX_HASH,  /* code with # comments */
    SYNTAX_SLASH, /* code with C's comments, and JSON */
    SYNTAX_SHELL,
    SYNTAX_YAML,
    SYNTAX_TOML,
    SYNTAX_MARKDOWN
};

/* Paths are from the repository's top. */
bool file_counts(const char *path, bool is_folder);
enum file_kind file_kind_of(const char *path);
enum syntax file_syntax_of(const char *path);

/* Whether the word is in the list. Here and below, a list has spaces between its words. */
bool is_listed(const char *word, size_t length, const char *list);

/*
 * Whether a name, or a whole file's text, has the word, any of the list or any of the keys in it.
 * Here and below, letter case, "_" and "-" do not matter.
 */
bool name_contains(const char *text, const char *word);
bool name_contains_one(const char *text, const char *list);
bool name_has_key(const char *text, const struct strings *keys);

/* The same, but the key `max_turns` stands for likely names too: `max_steps`, `coder_turns`. */
bool name_contains_any(const char *text, const struct strings *keys);

/* Whether one of the list, which is in lower case, is a whole word of it. */
bool name_has_word(const char *text, const char *list);

/* Whether it is one of the keys, or as common a name, with nothing before or after. */
bool name_is_key(const char *name, const struct strings *keys);

/* True of `DEFAULT_MAX_TURNS` and `--max-turns`, but not of `error_max_turns` or a sentence. */
bool name_is_limit(const char *name, const struct strings *keys);

/* Whether it is in upper case. */
bool name_is_constant(const char *name);

/* Whether a file speaks of an agent, a model's maker or tool calls. */
bool text_runs_agent(const char *text);

enum standing mention_standing(const struct mention *mention, const struct strings *keys,
                               bool is_in_agent_code);

/* Whether, by the names around it, it can be an agent's timeout that counts in this unit. */
bool mention_fits_timeout(const struct mention *mention, int64_t unit_ms);

enum role_fit {
    ROLE_OTHER,
    ROLE_DOUBTFUL, /* it names a role, which may be ours by another word */
    ROLE_UNNAMED,
    ROLE_OWN
};

/* Whose limit it is, as far as the names around it tell. The role and the path may be NULL. */
enum role_fit mention_role_fit(const struct mention *mention, const char *role, const char *path);

#endif
