/* Turning almost-JSON, as people, models and Windows save it, into JSON. */
#include "base/document.h"
#include "base/pasted.h"
#include "base/text.h"

enum {
    ESCAPE_LENGTH = 6 /* \uXXXX */
};

struct mender {
    const char *at;
    const char *end;
    struct buf *out;
};

/* Past the comment at text, or text itself if none begins there. */
static const char *after_comment(const char *text)
{
    if (text_starts_with(text, "//") || *text == '#')
        return text + strcspn(text, "\n");
    if (!text_starts_with(text, "/*"))
        return text;
    const char *close = strstr(text + 2, "*/");

    return close ? close + 2 : text;
}

static const char *next_token(const char *text)
{
    for (;;) {
        const char *token = text_skip_blank(text);

        text = after_comment(token);
        if (text == token)
            return token;
    }
}

static bool opens_container(const char *text)
{
    if (*text != '{' && *text != '[')
        return false;
    const char inside = *next_token(text + 1);

    return inside == '\0' || strchr(*text == '{' ? "\"}'" : "{[]\"", inside) != NULL;
}

/* Where the JSON inside an opening fence begins, or NULL. */
static const char *inside_fence(const char *text)
{
    const char *block = pasted_inside_fence(text);

    return block && opens_container(next_token(block)) ? block : NULL;
}

/* From a closing fence to the next block that holds JSON, or NULL. */
static const char *next_block(const char *closing)
{
    const char *block = pasted_after_fence(text_or(pasted_after_fence(closing), ""));

    while (block && !opens_container(next_token(block)))
        block = pasted_after_fence(text_or(pasted_after_fence(block), ""));
    return block;
}

bool json_looks_likely(const char *text)
{
    return opens_container(next_token(text)) || inside_fence(text);
}

static void skip_keeping_lines(struct mender *mender, const char *until)
{
    for (; mender->at < until; mender->at++) {
        if (*mender->at == '\n')
            buf_putc(mender->out, '\n');
    }
}

static void copy(struct mender *mender, size_t length)
{
    buf_add(mender->out, mender->at, length);
    mender->at += length;
}

/* Whether text is a \u escape from U+D800 on, whose second digit is among the given ones. */
static bool is_surrogate(const char *text, const char *second_digits)
{
    return text_starts_with(text, "\\u") && (text[2] == 'd' || text[2] == 'D') && text[3] &&
           strchr(second_digits, text[3]) && strspn(text + 4, "0123456789abcdefABCDEF") >= 2;
}

static void mend_escape(struct mender *mender)
{
    const bool is_high = is_surrogate(mender->at, "89abAB");

    if (is_high && is_surrogate(mender->at + ESCAPE_LENGTH, "cdefCDEF")) {
        copy(mender, 2 * (size_t)ESCAPE_LENGTH);
    } else if (is_high || is_surrogate(mender->at, "cdefCDEF")) {
        buf_puts(mender->out, "\\ufffd");
        mender->at += ESCAPE_LENGTH;
    } else {
        copy(mender, mender->at + 1 < mender->end ? 2 : 1);
    }
}

static void mend_string(struct mender *mender)
{
    copy(mender, 1);
    while (mender->at < mender->end && *mender->at != '"' && *mender->at != '\n') {
        const unsigned char byte = (unsigned char)*mender->at;
        const size_t length = utf8_length(mender->at);

        if (byte == '\\') {
            mend_escape(mender);
        } else if (length == 0 || byte < ' ') {
            buf_printf(mender->out, "\\u%04x", pasted_character(byte));
            mender->at++;
        } else {
            copy(mender, length);
        }
    }
    if (mender->at < mender->end)
        copy(mender, 1);
}

static bool mend_literal(struct mender *mender)
{
    static const char *const literals[][2] = {
        { "NaN", "null" },  { "Infinity", "null" }, { "-Infinity", "null" },
        { "None", "null" }, { "True", "true" },     { "False", "false" },
    };

    for (size_t i = 0; i < COUNT_OF(literals); i++) {
        if (text_starts_with(mender->at, literals[i][0])) {
            buf_puts(mender->out, literals[i][1]);
            mender->at += strlen(literals[i][0]);
            return true;
        }
    }
    return false;
}

static bool is_trailing_comma(const char *text)
{
    if (*text != ',')
        return false;
    const char next = *next_token(text + 1);

    return next == '}' || next == ']';
}

void json_mend(struct buf *out, const char *text, size_t length)
{
    const char *fenced = opens_container(next_token(text)) ? NULL : inside_fence(text);
    struct mender mender = { text, text + length, out };

    if (fenced)
        skip_keeping_lines(&mender, fenced);
    while (mender.at < mender.end) {
        if (fenced && pasted_is_fence(mender.at))
            skip_keeping_lines(&mender, text_or(next_block(mender.at), mender.end));
        else if (*mender.at == '"')
            mend_string(&mender);
        else if (!is_space(*mender.at) && text_skip_blank(mender.at) != mender.at)
            skip_keeping_lines(&mender, text_skip_blank(mender.at));
        else if (after_comment(mender.at) != mender.at)
            skip_keeping_lines(&mender, after_comment(mender.at));
        else if (is_trailing_comma(mender.at) || *mender.at == '\x1A')
            mender.at++;
        else if (!mend_literal(&mender))
            copy(&mender, 1);
    }
}
