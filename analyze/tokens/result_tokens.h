/*
 * What a tool's result added to the context: measured where a transcript allows it, otherwise
 * estimated from its bytes. Observe every result, fit once, then ask.
 */
#ifndef ANALYZE_TOKENS_RESULT_TOKENS_H
#define ANALYZE_TOKENS_RESULT_TOKENS_H

#include "base/map.h"

/* Between what older and newer Claude models need for code and tool output. */
#define DEFAULT_BYTES_PER_TOKEN 2.5

/* As an operation records it. The counts may be UNKNOWN. */
struct result_size {
    int64_t bytes;
    int64_t tokens;
    bool is_measured;
};

enum result_basis {
    RESULT_MEASURED,
    RESULT_GIVEN, /* an event gave the tokens without calling them measured */
    RESULT_ESTIMATED,
    RESULT_UNKNOWN,
    RESULT_BASIS_COUNT
};

struct result_tokens {
    int64_t tokens; /* UNKNOWN if there are neither tokens nor bytes */
    enum result_basis basis;
};

struct token_ratio {
    double bytes_per_token;
    const char *basis; /* model, all_models or default */
    int64_t results;   /* that it was fitted on */
};

struct ratio_samples {
    double *items;
    size_t count;
    size_t capacity;
};

/* Zeroed, it is empty and ready. */
struct token_ratios {
    struct map by_model;
    ARRAY(struct ratio_samples *) models;
    struct ratio_samples all;
};

/* Keeps only what can serve the fit. The model is a normalised name or NULL, and is copied. */
void token_ratios_observe(struct arena *arena, struct token_ratios *ratios, const char *model,
                          struct result_size size);
void token_ratios_fit(struct token_ratios *ratios);

/* The median of the model's own results; with too few, that of all models; else the default. */
struct token_ratio token_ratio_for(const struct token_ratios *ratios, const char *model);

/* Needs no fit. */
enum result_basis result_basis_of(struct result_size size);

struct result_tokens result_tokens_of(const struct token_ratios *ratios, const char *model,
                                      struct result_size size);

#endif
