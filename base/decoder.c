#include "base/decoder.h"

#include <errno.h>
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>

#include "base/bounds.h"
#include "base/buf.h"

enum {
    CHUNK_BYTES = 64 * 1024,
    SIGNATURE_BYTES = 4,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS
};

/* Bytes that one stage has taken from the stage before it and not yet passed on. */
struct pending {
    char bytes[CHUNK_BYTES];
    size_t start;
    size_t end;
};

struct decoder {
    int descriptor;
    const char *memory;
    size_t memory_left;
    bool is_examined;

    struct pending stored;
    bool is_gzip;
    bool is_inside_member;
    z_stream gzip;
    int64_t packed_bytes;
    int64_t unpacked_bytes;
    struct buf inflated; /* passed on up to `inflated_start` */
    size_t inflated_start;

    struct pending unpacked;
    bool is_utf16;
    iconv_t utf16;
};

typedef ssize_t stage_fn(struct decoder *decoder, char *into, size_t room, struct error *err);

static size_t pending_length(const struct pending *pending)
{
    return pending->end - pending->start;
}

static ssize_t pending_take(struct pending *pending, char *into, size_t room)
{
    const size_t length = pending_length(pending) < room ? pending_length(pending) : room;

    memcpy(into, pending->bytes + pending->start, length);
    pending->start += length;
    return (ssize_t)length;
}

/* Adds up to wanted bytes from a stage to those that are left. */
static ssize_t pending_refill(struct decoder *decoder, struct pending *pending, stage_fn *stage,
                              size_t wanted, struct error *err)
{
    const size_t left = pending_length(pending);
    const size_t room = wanted < CHUNK_BYTES - left ? wanted : CHUNK_BYTES - left;

    memmove(pending->bytes, pending->bytes + pending->start, left);
    const ssize_t got = stage(decoder, pending->bytes + left, room, err);

    pending->start = 0;
    pending->end = left + (got > 0 ? (size_t)got : 0);
    return got;
}

static ssize_t read_stored(struct decoder *decoder, char *into, size_t room, struct error *err)
{
    if (decoder->descriptor < 0) {
        const size_t length = decoder->memory_left < room ? decoder->memory_left : room;

        if (length == 0)
            return 0;
        memcpy(into, decoder->memory, length);
        decoder->memory += length;
        decoder->memory_left -= length;
        return (ssize_t)length;
    }
    for (;;) {
        const ssize_t got = read(decoder->descriptor, into, room);

        if (got >= 0)
            return got;
        if (errno != EINTR)
            return error_system(err, "cannot read the file");
    }
}

static bool is_overpacked(const struct decoder *decoder)
{
    return decoder->unpacked_bytes > BOUND_GZIP_RATIO * decoder->packed_bytes;
}

static int check_ratio(const struct decoder *decoder, struct error *err)
{
    if (decoder->unpacked_bytes <= (int64_t)BOUND_GZIP_FREE_MB * MEBIBYTE ||
        !is_overpacked(decoder))
        return 0;
    return error_set(err, "the gzip data unpacks to more than %d times its size; unpack it first",
                     BOUND_GZIP_RATIO);
}

static int inflate_pending(struct decoder *decoder, struct error *err)
{
    z_stream *gzip = &decoder->gzip;
    struct buf *inflated = &decoder->inflated;

    buf_reserve(inflated, CHUNK_BYTES);
    gzip->next_out = (Bytef *)inflated->data + inflated->length;
    gzip->avail_out = CHUNK_BYTES;
    gzip->next_in = (Bytef *)decoder->stored.bytes + decoder->stored.start;
    gzip->avail_in = (uInt)pending_length(&decoder->stored);
    const uInt offered = gzip->avail_in;
    const int status = inflate(gzip, Z_NO_FLUSH);

    decoder->packed_bytes += offered - gzip->avail_in;
    decoder->unpacked_bytes += CHUNK_BYTES - gzip->avail_out;
    buf_truncate(inflated, inflated->length + CHUNK_BYTES - gzip->avail_out);
    decoder->stored.start = decoder->stored.end - gzip->avail_in;
    decoder->is_inside_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(gzip); /* concatenated archives are one archive */
    else if (status != Z_OK)
        return error_set(err, "the gzip data is damaged (%s)", gzip->msg ? gzip->msg : "unknown");
    return check_ratio(decoder, err);
}

/* Overpacked text is held back until it is acquitted: unpacking is far quicker than importing. */
static int inflate_more(struct decoder *decoder, struct error *err)
{
    buf_truncate(&decoder->inflated, 0);
    decoder->inflated_start = 0;
    while (decoder->inflated.length == 0 || is_overpacked(decoder)) {
        if (pending_length(&decoder->stored) == 0) {
            const ssize_t got =
                pending_refill(decoder, &decoder->stored, read_stored, CHUNK_BYTES, err);

            if (got == 0 && decoder->is_inside_member)
                return error_set(err, "the gzip data ends early: the file is truncated");
            if (got <= 0)
                return (int)got;
        }
        if (inflate_pending(decoder, err) < 0)
            return -1;
    }
    return 0;
}

static ssize_t read_gzip(struct decoder *decoder, char *into, size_t room, struct error *err)
{
    if (decoder->inflated_start == decoder->inflated.length && inflate_more(decoder, err) < 0)
        return -1;
    const size_t left = decoder->inflated.length - decoder->inflated_start;
    const size_t length = left < room ? left : room;

    memcpy(into, buf_text(&decoder->inflated) + decoder->inflated_start, length);
    decoder->inflated_start += length;
    return (ssize_t)length;
}

static ssize_t read_unpacked(struct decoder *decoder, char *into, size_t room, struct error *err)
{
    if (decoder->is_gzip)
        return read_gzip(decoder, into, room, err);
    if (pending_length(&decoder->stored) > 0)
        return pending_take(&decoder->stored, into, room);
    return read_stored(decoder, into, room, err);
}

static ssize_t read_utf16(struct decoder *decoder, char *into, size_t room, struct error *err)
{
    struct pending *units = &decoder->unpacked;

    for (;;) {
        char *from = units->bytes + units->start;
        size_t from_left = pending_length(units);
        size_t room_left = room;
        const bool stopped =
            iconv(decoder->utf16, &from, &from_left, &into, &room_left) == SIZE_MAX;

        units->start = units->end - from_left;
        if (room_left < room)
            return (ssize_t)(room - room_left);
        if (stopped && errno == EILSEQ) {
            units->start += 2; /* half of a surrogate pair */
            continue;
        }
        const ssize_t got = pending_refill(decoder, units, read_unpacked, CHUNK_BYTES, err);

        if (got <= 0)
            return got;
    }
}

static int read_signature(struct decoder *decoder, struct pending *pending, stage_fn *stage,
                          struct error *err)
{
    ssize_t got = 1;

    while (got > 0 && pending->end < SIGNATURE_BYTES)
        got = pending_refill(decoder, pending, stage, SIGNATURE_BYTES, err);
    return got < 0 ? -1 : 0;
}

/* By the byte-order mark, or by the zero halves of two ASCII characters. */
static const char *utf16_encoding(const struct pending *pending)
{
    const unsigned char *bytes = (const unsigned char *)pending->bytes;

    if (pending->end >= 2 && bytes[0] == 0xFF && bytes[1] == 0xFE)
        return "UTF-16LE";
    if (pending->end >= 2 && bytes[0] == 0xFE && bytes[1] == 0xFF)
        return "UTF-16BE";
    if (pending->end < SIGNATURE_BYTES)
        return NULL;
    if (bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
        return "UTF-16LE";
    return !bytes[0] && bytes[1] && !bytes[2] && bytes[3] ? "UTF-16BE" : NULL;
}

static bool starts_gzip(const struct pending *pending)
{
    return pending->end >= 2 && memcmp(pending->bytes, "\x1F\x8B", 2) == 0;
}

static int examine(struct decoder *decoder, struct error *err)
{
    decoder->is_examined = true;
    if (read_signature(decoder, &decoder->stored, read_stored, err) < 0)
        return -1;
    if (starts_gzip(&decoder->stored)) {
        if (inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) != Z_OK)
            return error_set(err, "cannot start zlib");
        decoder->is_gzip = true;
    }
    if (read_signature(decoder, &decoder->unpacked, read_unpacked, err) < 0)
        return -1;
    if (starts_gzip(&decoder->unpacked))
        return error_set(err, "gzip inside gzip; unpack it once");
    const char *encoding = utf16_encoding(&decoder->unpacked);

    if (!encoding)
        return 0;
    decoder->utf16 = iconv_open("UTF-8", encoding);
    decoder->is_utf16 = (intptr_t)decoder->utf16 != -1;
    return decoder->is_utf16 ? 0 : error_system(err, "cannot convert from %s", encoding);
}

ssize_t decoder_read(struct decoder *decoder, char *into, size_t room, struct error *err)
{
    if (!decoder->is_examined && examine(decoder, err) < 0)
        return -1;
    if (decoder->is_utf16)
        return read_utf16(decoder, into, room, err);
    if (pending_length(&decoder->unpacked) > 0)
        return pending_take(&decoder->unpacked, into, room);
    return read_unpacked(decoder, into, room, err);
}

bool decoder_is_plain(const struct decoder *decoder)
{
    return !decoder->is_gzip && !decoder->is_utf16;
}

struct decoder *decoder_new(int descriptor, const void *memory, size_t memory_size)
{
    /* Not zeroed as a whole: a plain file touches only the first bytes of each chunk. */
    struct decoder *decoder = xrealloc(NULL, sizeof *decoder);

    decoder->descriptor = descriptor;
    decoder->memory = memory;
    decoder->memory_left = memory_size;
    decoder->is_examined = false;
    decoder->stored.start = decoder->stored.end = 0;
    decoder->is_gzip = false;
    decoder->is_inside_member = false;
    decoder->gzip = (z_stream){ 0 };
    decoder->packed_bytes = decoder->unpacked_bytes = 0;
    decoder->inflated = (struct buf){ 0 };
    decoder->inflated_start = 0;
    decoder->unpacked.start = decoder->unpacked.end = 0;
    decoder->is_utf16 = false;
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (decoder->is_gzip)
        inflateEnd(&decoder->gzip);
    if (decoder->is_utf16)
        iconv_close(decoder->utf16);
    buf_free(&decoder->inflated);
    free(decoder);
}
