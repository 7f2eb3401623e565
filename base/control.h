/* Characters that act on the text around them. */
#ifndef BASE_CONTROL_H
#define BASE_CONTROL_H

#include "base/common.h"

/* The code of the valid UTF-8 character at text, which has this length. */
static inline uint32_t utf8_code(const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    uint32_t code = length == 1 ? bytes[0] : bytes[0] & (0x7FU >> length);

    for (size_t i = 1; i < length; i++)
        code = code << 6U | (bytes[i] & 0x3FU);
    return code;
}

static inline bool is_control_code(uint32_t code)
{
    const bool drives_terminals = code < ' ' || (code >= 0x7F && code < 0xA0);
    const bool breaks_or_reorders =
        (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    const bool is_forbidden_in_xml = code == 0xFFFE || code == 0xFFFF;

    return drives_terminals || breaks_or_reorders || is_forbidden_in_xml;
}

#endif
