/*
 * This calls inflate, since gzread reads no memory and cannot tell how much of a pipe it has
 * used, which the bound on overpacked data needs. libarchive does not verify gzip's checksum.
 */
#include "base/decoder.h"

#include <errno.h>
#include <iconv.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/bounds.h"
#include "base/text.h"

#define GZIP_SIGNATURE "\x1F\x8B"
#define ZSTD_SIGNATURE "\x28\xB5\x2F\xFD"

enum {
    PIECE_BYTES = 128 * 1024,
    SIGNATURE_BYTES = 4,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS
};

struct decoder {
    int descriptor;
    const char *memory;
    size_t memory_left;
    bool is_examined;

    const char *packing; /* "gzip", "zstd" or NULL */
    bool is_inside_member;
    z_stream gzip;
    ZSTD_DStream *zstd; /* NULL for gzip */
    struct buf packed;
    size_t packed_used;
    int64_t packed_bytes;
    int64_t unpacked_bytes;

    bool is_utf16;
    iconv_t utf16;
    struct buf units; /* not yet converted */
};

static int read_stored(struct decoder *decoder, struct buf *out, struct error *err)
{
    if (decoder->descriptor < 0) {
        const size_t length =
            decoder->memory_left < PIECE_BYTES ? decoder->memory_left : PIECE_BYTES;

        if (length == 0)
            return 0;
        buf_add(out, decoder->memory, length);
        decoder->memory += length;
        decoder->memory_left -= length;
        return 1;
    }
    ssize_t got = 0;

    buf_reserve(out, PIECE_BYTES);
    while ((got = read(decoder->descriptor, out->data + out->length, PIECE_BYTES)) < 0) {
        if (errno != EINTR)
            return error_system(err, "cannot read the file");
    }
    buf_truncate(out, out->length + (size_t)got);
    return got > 0;
}

/* Like the next, moves both positions on, and gives what is wrong with the data or NULL. */
static const char *unpack_gzip(struct decoder *decoder, ZSTD_inBuffer *from, ZSTD_outBuffer *into)
{
    z_stream *gzip = &decoder->gzip;

    gzip->next_in = from->src;
    gzip->avail_in = (uInt)from->size;
    gzip->next_out = into->dst;
    gzip->avail_out = (uInt)into->size;
    const int status = inflate(gzip, Z_NO_FLUSH);

    from->pos = from->size - gzip->avail_in;
    into->pos = into->size - gzip->avail_out;
    decoder->is_inside_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(gzip); /* concatenated archives are one archive */
    return status == Z_OK || status == Z_STREAM_END ? NULL : text_or(gzip->msg, "unknown");
}

static const char *unpack_zstd(struct decoder *decoder, ZSTD_inBuffer *from, ZSTD_outBuffer *into)
{
    const size_t status = ZSTD_decompressStream(decoder->zstd, into, from);

    decoder->is_inside_member = status != 0;
    return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static int unpack_piece(struct decoder *decoder, struct buf *out, struct error *err)
{
    buf_reserve(out, PIECE_BYTES);
    ZSTD_inBuffer from = { decoder->packed.data + decoder->packed_used,
                           decoder->packed.length - decoder->packed_used, 0 };
    ZSTD_outBuffer into = { out->data + out->length, PIECE_BYTES, 0 };
    const char *damage =
        decoder->zstd ? unpack_zstd(decoder, &from, &into) : unpack_gzip(decoder, &from, &into);

    decoder->packed_used += from.pos;
    decoder->packed_bytes += (int64_t)from.pos;
    decoder->unpacked_bytes += (int64_t)into.pos;
    buf_truncate(out, out->length + into.pos);
    return damage ? error_set(err, "the %s data is damaged (%s)", decoder->packing, damage) : 0;
}

/* Overpacked text is held back until it is acquitted: unpacking is far quicker than importing. */
static int read_packed(struct decoder *decoder, struct buf *out, struct error *err)
{
    const size_t before = out->length;

    while (out->length == before ||
           decoder->unpacked_bytes > BOUND_GZIP_RATIO * decoder->packed_bytes) {
        if (out->length > before &&
            decoder->unpacked_bytes > (int64_t)BOUND_GZIP_FREE_MB * MEBIBYTE)
            return error_set(err,
                             "the %s data unpacks to more than %d times its size; unpack it first",
                             decoder->packing, BOUND_GZIP_RATIO);
        if (decoder->packed_used == decoder->packed.length) {
            buf_truncate(&decoder->packed, 0);
            decoder->packed_used = 0;
            if (read_stored(decoder, &decoder->packed, err) < 0)
                return -1;
        }
        if (decoder->packed.length == 0 && decoder->is_inside_member)
            return error_set(err, "the %s data ends early: the file is truncated",
                             decoder->packing);
        if (decoder->packed.length == 0)
            break;
        if (unpack_piece(decoder, out, err) < 0)
            return -1;
    }
    return out->length > before;
}

static int read_unpacked(struct decoder *decoder, struct buf *out, struct error *err)
{
    return decoder->packing ? read_packed(decoder, out, err) : read_stored(decoder, out, err);
}

/* A character that the end of the piece cuts in two waits for the next piece. */
static void convert_units(struct decoder *decoder, struct buf *out)
{
    struct buf *units = &decoder->units;
    char *from = units->data;
    size_t left = units->length;
    size_t room = 2 * left;

    buf_reserve(out, room);
    char *into = out->data + out->length;

    while (iconv(decoder->utf16, &from, &left, &into, &room) == SIZE_MAX && errno == EILSEQ) {
        from += 2; /* half of a surrogate pair */
        left -= 2;
    }
    buf_truncate(out, (size_t)(into - out->data));
    memmove(units->data, from, left);
    buf_truncate(units, left);
}

/* By the byte-order mark, or by the zero halves of two ASCII characters. */
static const char *utf16_encoding(const struct buf *start)
{
    const char *bytes = buf_text(start);

    if (text_starts_with(bytes, "\xFF\xFE"))
        return "UTF-16LE";
    if (text_starts_with(bytes, "\xFE\xFF"))
        return "UTF-16BE";
    if (start->length < SIGNATURE_BYTES)
        return NULL;
    if (bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
        return "UTF-16LE";
    return !bytes[0] && bytes[1] && !bytes[2] && bytes[3] ? "UTF-16BE" : NULL;
}

static int read_signature(struct decoder *decoder, struct buf *out, struct error *err)
{
    int status = 1;

    while (status > 0 && out->length < SIGNATURE_BYTES)
        status = read_unpacked(decoder, out, err);
    return status;
}

static void hand_over(struct buf *from, struct buf *to)
{
    buf_add(to, from->data, from->length);
    buf_truncate(from, 0);
}

static const char *packing_of(const struct buf *start)
{
    if (text_starts_with(buf_text(start), GZIP_SIGNATURE))
        return "gzip";
    return text_starts_with(buf_text(start), ZSTD_SIGNATURE) ? "zstd" : NULL;
}

static int read_first(struct decoder *decoder, struct buf *out, struct error *err)
{
    decoder->is_examined = true;
    if (read_signature(decoder, out, err) < 0)
        return -1;
    decoder->packing = packing_of(out);
    if (decoder->packing) {
        decoder->zstd = text_equal(decoder->packing, "zstd") ? ZSTD_createDStream() : NULL;
        if (!decoder->zstd && inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) != Z_OK)
            return error_set(err, "cannot start to unpack %s", decoder->packing);
        hand_over(out, &decoder->packed);
        if (read_signature(decoder, out, err) < 0)
            return -1;
    }
    if (packing_of(out))
        return error_set(err, "%s inside %s; unpack it once", packing_of(out), decoder->packing);
    const char *encoding = utf16_encoding(out);

    if (encoding) {
        decoder->utf16 = iconv_open("UTF-8", encoding);
        decoder->is_utf16 = (intptr_t)decoder->utf16 != -1;
        if (!decoder->is_utf16)
            return error_system(err, "cannot convert from %s", encoding);
        hand_over(out, &decoder->units);
        convert_units(decoder, out);
    }
    return encoding || out->length > 0;
}

int decoder_read(struct decoder *decoder, struct buf *out, struct error *err)
{
    if (!decoder->is_examined)
        return read_first(decoder, out, err);
    if (!decoder->is_utf16)
        return read_unpacked(decoder, out, err);
    const int status = read_unpacked(decoder, &decoder->units, err);

    if (status > 0)
        convert_units(decoder, out);
    return status;
}

bool decoder_is_plain(const struct decoder *decoder)
{
    return !decoder->packing && !decoder->is_utf16;
}

struct decoder *decoder_new(int descriptor, const void *memory, size_t memory_size)
{
    struct decoder *decoder = xcalloc(1, sizeof *decoder);

    *decoder = (struct decoder){ descriptor, memory, memory_size };
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    inflateEnd(&decoder->gzip);
    ZSTD_freeDStream(decoder->zstd);
    if (decoder->is_utf16)
        iconv_close(decoder->utf16);
    buf_free(&decoder->packed);
    buf_free(&decoder->units);
    free(decoder);
}
