/* GitHub's REST objects have a number where its GraphQL objects have a node id. */
#include <limits.h>

#include "ingest/formats/review/review.h"

enum {
    BASE64_BITS = 6,
    MOST_BYTES = 96,
    /* MessagePack's first bytes. */
    LARGEST_INLINE = 0x7F,
    ARRAY_OF_THREE = 0x93,
    UINT_8 = 0xCC,
    UINT_64 = 0xCF
};

struct decoded {
    unsigned char bytes[MOST_BYTES + 1]; /* terminated */
    size_t length;
};

/* Reads both alphabets, up to the padding. */
static struct decoded decode_base64(const char *text)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct decoded decoded = { 0 };
    uint32_t bits = 0;
    unsigned bit_count = 0;

    for (; *text && decoded.length < MOST_BYTES; text++) {
        const char *digit = strchr(alphabet, *text);

        if (*text == '-' || *text == '_')
            digit = strchr(alphabet, *text == '-' ? '+' : '/');
        if (!digit)
            break;
        bits = bits << BASE64_BITS | (uint32_t)(digit - alphabet);
        bit_count += BASE64_BITS;
        if (bit_count >= CHAR_BIT) {
            bit_count -= CHAR_BIT;
            decoded.bytes[decoded.length++] = (unsigned char)(bits >> bit_count);
        }
    }
    return decoded;
}

/* "PRR_…" packs [0, repository, number] as MessagePack. */
static const char *packed_number(struct arena *arena, const struct decoded *packed)
{
    uint64_t number = 0;
    size_t at = 1;

    if (packed->bytes[0] != ARRAY_OF_THREE)
        return NULL;
    for (int item = 0; item < 3; item++) {
        const unsigned kind = packed->bytes[at++];
        const bool is_sized = kind >= UINT_8 && kind <= UINT_64;
        const size_t end = at + (is_sized ? (size_t)1 << (kind - UINT_8) : 0);

        if (end > packed->length || (!is_sized && kind > LARGEST_INLINE))
            return NULL;
        number = is_sized ? 0 : kind;
        while (at < end)
            number = number << CHAR_BIT | packed->bytes[at++];
    }
    return at == packed->length ? arena_printf(arena, "%" PRIu64, number) : NULL;
}

const char *node_id_number(struct arena *arena, const char *id)
{
    const char *prefix_end = strchr(id, '_');
    const struct decoded decoded = decode_base64(prefix_end ? prefix_end + 1 : id);
    /* The older form spells it out: "017:PullRequestReview123". */
    const char *colon = (const char *)decoded.bytes + strspn((const char *)decoded.bytes, DIGITS);
    const char *digits = colon + strcspn(colon, DIGITS);

    if (prefix_end)
        return text_or(packed_number(arena, &decoded), arena_strdup(arena, id));
    return arena_strdup(arena, *colon == ':' && is_known(text_to_integer(digits)) ? digits : id);
}
