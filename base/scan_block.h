/*
 * Looking at the inside of a JSON string 32 bytes at a time, as bit masks. Code and tool output
 * hold an escape every 30 bytes or so, and stopping at each one took a third of an import.
 * Without SSE2, SCAN_HAS_BLOCKS is 0 and the callers' byte-wise paths do all the work.
 */
#ifndef BASE_SCAN_BLOCK_H
#define BASE_SCAN_BLOCK_H

#include "base/common.h"

enum {
    BLOCK_LENGTH = 32
};

#ifdef __SSE2__
#include <emmintrin.h>

#define SCAN_HAS_BLOCKS 1

/* Bit i is set where byte i is that character. */
static inline uint64_t block_find(const char *block, char character)
{
    const __m128i wanted = _mm_set1_epi8(character);
    const __m128i low = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)block), wanted);
    const __m128i high = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(block + 16)), wanted);

    return (uint64_t)_mm_movemask_epi8(low) | (uint64_t)_mm_movemask_epi8(high) << 16U;
}
#else
#define SCAN_HAS_BLOCKS 0

static inline uint64_t block_find(const char *block, char character)
{
    uint64_t found = 0;

    for (unsigned i = 0; i < BLOCK_LENGTH; i++)
        found |= (uint64_t)(block[i] == character) << i;
    return found;
}
#endif

/*
 * The bytes that a backslash escapes. `before` is the previous block's result, whose bit 32 says
 * that it ended in the middle of an escape.
 */
static inline uint64_t block_escaped(const char *block, uint64_t before)
{
    uint64_t escaped = before >> (unsigned)BLOCK_LENGTH;
    uint64_t backslashes = block_find(block, '\\') & ~escaped;

    if ((backslashes & backslashes << 1U) == 0)
        return escaped | backslashes << 1U;
    while (backslashes) {
        const uint64_t next = (backslashes & -backslashes) << 1U;

        escaped |= next;
        backslashes &= ~(next | next >> 1U);
    }
    return escaped;
}

#endif
