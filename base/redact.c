#include "base/redact.h"

#include "base/buf.h"
#include "base/hash.h"

enum {
    MOST_ROUNDS = 8
};

static const char *replace_once(struct arena *arena, const char *text, bool keeps_apart)
{
    struct buf out = { 0 };
    struct secret secret;
    const char *rest = text;

    while (text && secret_find(text, rest, &secret)) {
        const size_t length = (size_t)(secret.end - secret.start);

        buf_add(&out, rest, (size_t)(secret.start - rest));
        buf_puts(&out, secret.is_home ? "~" : "[redacted");
        if (keeps_apart)
            buf_printf(&out, "-%06" PRIx64, hash_bytes(0, secret.start, length) & 0xFFFFFF);
        buf_puts(&out, secret.is_home ? "" : "]");
        rest = secret.end;
    }
    if (rest == text)
        return text;
    buf_puts(&out, rest);
    return buf_finish(&out, arena);
}

/* A gap can make its surroundings look like a secret, and what is stored must not change again. */
static const char *replace_secrets(struct arena *arena, const char *text, bool keeps_apart)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const char *replaced = replace_once(arena, text, keeps_apart);

        if (replaced == text)
            return text;
        text = replaced;
    }
    return REDACTED;
}

const char *redact(struct arena *arena, const char *text)
{
    return replace_secrets(arena, text, false);
}

const char *redact_name(struct arena *arena, const char *text)
{
    return replace_secrets(arena, text, true);
}
