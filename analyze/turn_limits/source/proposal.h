/* The limits that a proposed change lowers or removes. */
#ifndef ANALYZE_TURN_LIMITS_SOURCE_PROPOSAL_H
#define ANALYZE_TURN_LIMITS_SOURCE_PROPOSAL_H

#include "analyze/turn_limits/source/scanner.h"

struct limit_edit {
    const char *file;
    int64_t line;                  /* of the mention, or of the constant that changed it */
    const struct mention *mention; /* as the change has it */
    int64_t before;                /* UNKNOWN for a new setting, or one that had no number */
    int64_t after;                 /* UNKNOWN where a number became an expression */
    const struct mention *feeder;  /* where `after` is only what this gives by default; or NULL */
    const char *feeder_file;
    bool is_removed; /* or set to 0; if it is gone, `line` and `mention` are the old ones */
};

struct limit_edits {
    struct limit_edit *items;
    size_t count;
    size_t capacity;
};

/*
 * Looks at what B changed since it left A, for a range "A..B" (a side that is left out is HEAD),
 * or with NULL at what is staged. A revision that does not exist is wrong usage.
 */
int proposal_lowered_limits(struct scanner *scanner, const char *range, struct limit_edits *lowered,
                            struct error *err);

#endif
