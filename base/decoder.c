/*
 * This calls inflate, since gzread reads no memory and cannot tell how much of a pipe it has
 * used, which the bound on overpacked data needs. libarchive does not verify gzip's checksum.
 */
#include "base/decoder.h"

#include <errno.h>
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>

#include "base/bounds.h"
#include "base/text.h"

#define GZIP_SIGNATURE "\x1F\x8B"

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

    bool is_gzip;
    bool is_inside_member;
    z_stream gzip;
    struct buf packed; /* what `gzip` reads from */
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

static int inflate_piece(struct decoder *decoder, struct buf *out, struct error *err)
{
    z_stream *gzip = &decoder->gzip;
    const uInt offered = gzip->avail_in;

    buf_reserve(out, PIECE_BYTES);
    gzip->next_in = (Bytef *)decoder->packed.data + decoder->packed.length - offered;
    gzip->next_out = (Bytef *)out->data + out->length;
    gzip->avail_out = PIECE_BYTES;
    const int status = inflate(gzip, Z_NO_FLUSH);

    decoder->packed_bytes += offered - gzip->avail_in;
    decoder->unpacked_bytes += PIECE_BYTES - gzip->avail_out;
    buf_truncate(out, out->length + PIECE_BYTES - gzip->avail_out);
    decoder->is_inside_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(gzip); /* concatenated archives are one archive */
    else if (status != Z_OK)
        return error_set(err, "the gzip data is damaged (%s)", text_or(gzip->msg, "unknown"));
    return 0;
}

/* Overpacked text is held back until it is acquitted: unpacking is far quicker than importing. */
static int read_gzip(struct decoder *decoder, struct buf *out, struct error *err)
{
    const size_t before = out->length;

    while (out->length == before ||
           decoder->unpacked_bytes > BOUND_GZIP_RATIO * decoder->packed_bytes) {
        if (out->length > before &&
            decoder->unpacked_bytes > (int64_t)BOUND_GZIP_FREE_MB * MEBIBYTE)
            return error_set(
                err, "the gzip data unpacks to more than %d times its size; unpack it first",
                BOUND_GZIP_RATIO);
        if (decoder->gzip.avail_in == 0) {
            buf_truncate(&decoder->packed, 0);
            if (read_stored(decoder, &decoder->packed, err) < 0)
                return -1;
            decoder->gzip.avail_in = (uInt)decoder->packed.length;
        }
        if (decoder->gzip.avail_in == 0 && decoder->is_inside_member)
            return error_set(err, "the gzip data ends early: the file is truncated");
        if (decoder->gzip.avail_in == 0)
            break;
        if (inflate_piece(decoder, out, err) < 0)
            return -1;
    }
    return out->length > before;
}

static int read_unpacked(struct decoder *decoder, struct buf *out, struct error *err)
{
    return decoder->is_gzip ? read_gzip(decoder, out, err) : read_stored(decoder, out, err);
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

static int read_first(struct decoder *decoder, struct buf *out, struct error *err)
{
    decoder->is_examined = true;
    if (read_signature(decoder, out, err) < 0)
        return -1;
    if (text_starts_with(buf_text(out), GZIP_SIGNATURE)) {
        if (inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) != Z_OK)
            return error_set(err, "cannot start zlib");
        decoder->is_gzip = true;
        decoder->gzip.avail_in = (uInt)out->length;
        hand_over(out, &decoder->packed);
        if (read_signature(decoder, out, err) < 0)
            return -1;
    }
    if (text_starts_with(buf_text(out), GZIP_SIGNATURE))
        return error_set(err, "gzip inside gzip; unpack it once");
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
    return !decoder->is_gzip && !decoder->is_utf16;
}

struct decoder *decoder_new(int descriptor, const void *memory, size_t memory_size)
{
    struct decoder *decoder = xcalloc(1, sizeof *decoder);

    *decoder = (struct decoder){ descriptor, memory, memory_size };
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (decoder->is_gzip)
        inflateEnd(&decoder->gzip);
    if (decoder->is_utf16)
        iconv_close(decoder->utf16);
    buf_free(&decoder->packed);
    buf_free(&decoder->units);
    free(decoder);
}
