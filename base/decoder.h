/* The bytes of a file or of memory, with gzip undone and UTF-16 turned into UTF-8. */
#ifndef BASE_DECODER_H
#define BASE_DECODER_H

#include <sys/types.h>

#include "base/error.h"

struct decoder;

/* Reads from the descriptor, which stays the caller's, or from memory if it is negative. */
struct decoder *decoder_new(int descriptor, const void *memory, size_t memory_size);
void decoder_free(struct decoder *decoder);

/* The number of bytes read, 0 at the end, -1 on failure. Needs room for 4 bytes or more. */
ssize_t decoder_read(struct decoder *decoder, char *into, size_t room, struct error *err);

/* Whether what it has read so far came through unchanged. */
bool decoder_is_plain(const struct decoder *decoder);

#endif
