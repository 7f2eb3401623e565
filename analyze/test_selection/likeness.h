/* How alike the paths of a source file and a test file are. */
#ifndef ANALYZE_TEST_SELECTION_LIKENESS_H
#define ANALYZE_TEST_SELECTION_LIKENESS_H

#include "base/arena.h"

/* Hashes of words in lower case, in order and each once. */
struct word_set {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

struct path_words {
    uint64_t stem; /* of the name without its ending, "test", "suite" and "spec"; 0 if empty */
    struct word_set name;
    struct word_set folders;
};

struct path_words path_words_of(struct arena *arena, const char *path);

/* The words in both over the words in either. */
double word_overlap(const struct word_set *a, const struct word_set *b);

#endif
