/* A growing, always terminated piece of text. */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include "base/arena.h"

/* A zeroed buf is empty and ready. */
struct buf {
    char *data;
    size_t length;
    size_t capacity;
};

/* Never NULL. */
const char *buf_text(const struct buf *buf);

void buf_reserve(struct buf *buf, size_t extra);
void buf_add(struct buf *buf, const char *bytes, size_t length);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char c);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);
void buf_truncate(struct buf *buf, size_t length);

/* Moves the text into an arena and frees the buf. */
char *buf_finish(struct buf *buf, struct arena *arena);
void buf_free(struct buf *buf);

#endif
