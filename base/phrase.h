/* Numbers and lists as a person reads them. An unknown value reads as NOT_RECORDED. */
#ifndef BASE_PHRASE_H
#define BASE_PHRASE_H

#include "base/arena.h"

#define NOT_RECORDED "–"

/* 12,345 */
const char *phrase_number(struct arena *arena, int64_t value);

/* "1 story", "5 stories": the noun is made plural by the regular rules. */
const char *phrase_count(struct arena *arena, int64_t count, const char *noun);

/* "once", "twice", "3 times" */
const char *phrase_times(struct arena *arena, int64_t count);

/* "3 of 8" */
const char *phrase_of(struct arena *arena, int64_t part, int64_t whole);

/* "38%". Only none reads 0% and only all reads 100%. */
const char *phrase_percent(struct arena *arena, double share);

/* "3 of 8 (38%)" */
const char *phrase_rate(struct arena *arena, int64_t part, int64_t whole);

/* "45 s", "12 min", "3 h 20 min" */
const char *phrase_duration(struct arena *arena, int64_t duration_ms);

/* "950", "12k", "3.4M" */
const char *phrase_magnitude(struct arena *arena, int64_t value);

/* "$1,234", "$5.20", "<$0.01" */
const char *phrase_dollars(struct arena *arena, double dollars);

/* "$1,234.40", "$5.20", "<$0.01": for a column, where the points should line up. */
const char *phrase_dollars_and_cents(struct arena *arena, double dollars);

/* "p = 0.004", "p < 0.001" */
const char *phrase_p_value(struct arena *arena, double p);

/* As much of a commit's hash as git shows. */
const char *phrase_hash(struct arena *arena, const char *hash);

/* "a, b and c"; past max_named, "a, b and 4 more". */
const char *phrase_list(struct arena *arena, const struct strings *items, size_t max_named);

/* The text with its first letter in upper case. */
const char *phrase_capitalised(struct arena *arena, const char *text);

/* Sentences, or the members of a list, gathered one by one. It needs only its arena to begin. */
struct prose {
    struct arena *arena;
    struct strings parts;
};

void prose_add(struct prose *prose, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds "3 commits", if the count is at least `least`. */
void prose_count(struct prose *prose, int64_t count, const char *noun, int64_t least);

/* Adds "3 files unchanged", unless the count is 0. */
void prose_tally(struct prose *prose, int64_t count, const char *noun, const char *after);

/* The parts with spaces between them, or as "a, b and c". Both give NULL if there are none. */
const char *prose_sentences(const struct prose *prose);
const char *prose_list(const struct prose *prose);

#endif
