/* The bytes of a file or of memory, with gzip or zstd undone and UTF-16 turned into UTF-8. */
#ifndef BASE_DECODER_H
#define BASE_DECODER_H

#include "base/buf.h"
#include "base/error.h"

struct decoder;

/* Reads from the descriptor, which stays the caller's, or from memory if it is negative. */
struct decoder *decoder_new(int descriptor, const void *memory, size_t memory_size);
void decoder_free(struct decoder *decoder);

/* Appends the next piece, the first to an empty `out`. Gives 1, 0 at the end, -1 on failure. */
int decoder_read(struct decoder *decoder, struct buf *out, struct error *err);

/* Whether what it has read so far came through unchanged. */
bool decoder_is_plain(const struct decoder *decoder);

#endif
