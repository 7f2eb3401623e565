#include "ingest/formats/review/github_object.h"

#include <limits.h>

#include "base/text.h"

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

/* The older form spells it out: "017:PullRequestReview123". */
static const char *spelt_number(struct arena *arena, const struct decoded *spelt)
{
    const char *text = (const char *)spelt->bytes;
    const char *colon = text + strspn(text, "0123456789");
    const char *digits = colon + strcspn(colon, "0123456789");

    return *colon == ':' && is_known(text_to_integer(digits)) ? arena_strdup(arena, digits) : NULL;
}

const char *github_id(struct arena *arena, const json_t *object)
{
    static const char *const names[] = { "fullDatabaseId", "databaseId", "id", "node_id" };
    const char *id = NULL;

    for (size_t i = 0; !id && i < COUNT_OF(names); i++)
        id = member_id(arena, object, names[i]);
    if (!id || is_known(text_to_integer(id)))
        return arena_strdup(arena, id);
    const char *prefix_end = strchr(id, '_');
    const struct decoded decoded = decode_base64(prefix_end ? prefix_end + 1 : id);
    const char *number =
        prefix_end ? packed_number(arena, &decoded) : spelt_number(arena, &decoded);

    return number ? number : arena_strdup(arena, id);
}

const json_t *github_item(const json_t *list, size_t index)
{
    if (json_is_array(list))
        return json_array_get(list, index);
    if (member(list, "nodes"))
        return json_array_get(member(list, "nodes"), index);
    return member(json_array_get(member(list, "edges"), index), "node");
}

const char *github_subject(struct arena *arena, const json_t *object)
{
    static const char *const paths[] = { "pull_request_url", "html_url", "url", "issue_url" };
    static const char *const marks[] = { "/pulls/", "/pull/", "/issues/" };

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        for (size_t j = 0; j < COUNT_OF(marks); j++) {
            const char *mark = strstr(text_or(member_text(object, paths[i]), ""), marks[j]);
            const char *number = mark ? mark + strlen(marks[j]) : "";
            const int digits = (int)strspn(number, "0123456789");

            if (digits > 0)
                return arena_printf(arena, "pull request #%.*s", digits, number);
        }
    }
    return NULL;
}
