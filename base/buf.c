#include "base/buf.h"

enum {
    SMALLEST_CAPACITY = 128
};

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

void buf_reserve(struct buf *buf, size_t extra)
{
    const size_t needed = buf->length + extra + 1;

    if (buf->data && needed <= buf->capacity)
        return;
    buf->capacity = buf->capacity ? buf->capacity + buf->capacity / 2 : SMALLEST_CAPACITY;
    if (buf->capacity < needed)
        buf->capacity = needed;
    buf->data = xrealloc(buf->data, buf->capacity);
    buf->data[buf->length] = '\0';
}

void buf_add(struct buf *buf, const char *bytes, size_t length)
{
    buf_reserve(buf, length);
    if (length)
        memcpy(buf->data + buf->length, bytes, length);
    buf_truncate(buf, buf->length + length);
}

void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char c)
{
    buf_add(buf, &c, 1);
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
    va_list again;

    va_copy(again, args);
    buf_reserve(buf, SMALLEST_CAPACITY / 2);
    const size_t room = buf->capacity - buf->length;
    const int needed = vsnprintf(buf->data + buf->length, room, format, args);

    if (needed < 0)
        bug("cannot format '%s'", format);
    if ((size_t)needed >= room) {
        buf_reserve(buf, (size_t)needed);
        vsnprintf(buf->data + buf->length, (size_t)needed + 1, format, again);
    }
    buf->length += (size_t)needed;
    va_end(again);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_truncate(struct buf *buf, size_t length)
{
    buf->length = length;
    if (buf->data)
        buf->data[length] = '\0';
}

char *buf_finish(struct buf *buf, struct arena *arena)
{
    char *text = arena_strndup(arena, buf_text(buf), buf->length);

    buf_free(buf);
    return text;
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){ 0 };
}
