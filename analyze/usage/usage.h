/* What the parts of the usage analyzer share. */
#ifndef ANALYZE_USAGE_USAGE_H
#define ANALYZE_USAGE_USAGE_H

#include "analyze/analysis.h"
#include "analyze/tokens/result_tokens.h"
#include "analyze/usage/groups.h"

struct outcome_total {
    const char *name; /* NULL where it is not recorded */
    int64_t runs;
};

struct tool_total {
    const char *kind; /* NULL where it is not recorded */
    int64_t calls;
    int64_t calls_by_basis[RESULT_BASIS_COUNT];
    int64_t tokens; /* may be UNKNOWN */
};

struct model_ratio {
    const char *model; /* NULL where it is not recorded */
    struct token_ratio ratio;
};

/* Of the project and the period asked for. Days are in order; elsewhere the largest is first. */
struct usage {
    struct group total;
    struct groups days;
    struct groups models;
    struct groups branches;
    struct groups subagent_types;
    struct groups projects;
    ARRAY(struct outcome_total) outcomes;
    ARRAY(struct tool_total) tools;
    ARRAY(struct model_ratio) ratios;
    bool uses_listed_prices;
    bool uses_configured_prices;
};

/* Also counts the key figures, which need the time before the period too. */
int usage_load(struct analysis *analysis, struct usage *usage, struct error *err);

void usage_add_chart(struct arena *arena, struct section *section, const struct usage *usage);
void usage_add_tables(const struct analysis *analysis, struct section *section,
                      const struct usage *usage);
void usage_add_metrics(struct analysis *analysis, const struct usage *usage);

/* The models that have tokens without a price, as names to show. */
struct strings usage_unpriced_names(struct arena *arena, const struct usage *usage);
void usage_find_unpriced(struct analysis *analysis, const struct usage *usage);

#endif
