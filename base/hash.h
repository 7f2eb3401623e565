/* Content hashes. They end up in stored ids, so their values must never change. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/arena.h"

/* Folds more content into a hash. Start from 0. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);
uint64_t hash_text(uint64_t hash, const char *text);
uint64_t hash_integer(uint64_t hash, int64_t value);

/* Twelve hex digits, for use in an id. */
const char *hash_label(struct arena *arena, uint64_t hash);

#endif
