#include "ingest/formats/signature.h"

#include "base/hash.h"
#include "base/text.h"

/* Numbers are left out: addresses, ports and times differ between two runs of one failure. */
const char *failure_signature(struct arena *arena, const char *failure)
{
    const char *text = text_skip_space(failure);
    uint64_t hash = 0;

    while (*text && *text != '\n') {
        const size_t length = strcspn(text, "0123456789\n");

        hash = hash_bytes(hash, text, length);
        text += length;
        text += strspn(text, "0123456789abcdefx");
    }
    return *text_skip_space(failure) ? hash_label(arena, hash) : NULL;
}
