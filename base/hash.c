#include "base/hash.h"

#include <xxhash.h>

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    return XXH3_64bits_withSeed(bytes, length, hash);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_bytes(hash, text, strlen(text)) : hash_bytes(hash, "", 1);
}

/* Through text, so that machines of either byte order agree. */
uint64_t hash_integer(uint64_t hash, int64_t value)
{
    char digits[sizeof "-9223372036854775808"];

    snprintf(digits, sizeof digits, "%" PRId64, value);
    return hash_text(hash, digits);
}

const char *hash_label(struct arena *arena, uint64_t hash)
{
    return arena_printf(arena, "%012" PRIx64, hash >> 16U);
}
