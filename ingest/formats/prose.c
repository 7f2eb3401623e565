#include "ingest/formats/prose.h"

#include "base/text.h"

const char *after_bullet(const char *line)
{
    const size_t digits = strspn(line, "0123456789");
    const char *sign = line + digits;

    if (!*sign || !strchr(digits > 0 ? ".)" : "-*+", *sign) || !is_space(sign[1]))
        return NULL;
    return text_skip_space(sign + 1);
}

const char *after_signs(const char *text, const char *punctuation)
{
    while (*text) {
        const bool is_sign = text_starts_with(text, "\xE2") || text_starts_with(text, "\xF0\x9F") ||
                             text_starts_with(text, "\xEF\xB8");

        if (!strchr(punctuation, *text) && !(is_sign && utf8_length(text) > 0))
            break;
        text += utf8_length(text);
    }
    return text;
}
