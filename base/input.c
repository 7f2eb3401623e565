#include "base/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/decoder.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    READ_BYTES = 128 * 1024,
    FINGERPRINT_BYTES = 4096,
    MOST_HEAD_BYTES = 32 * 1024 * 1024
};

struct input {
    int descriptor; /* ours to close, else -1 */
    struct decoder *decoder;
    struct buf window; /* decoded text, unread from `start` on */
    size_t start;
    int64_t window_offset; /* of its first byte, in the decoded text */
    int64_t file_size;     /* when it was opened */
    int64_t first_hash;    /* of its ends at that time */
    bool is_exhausted;
    bool has_bare_returns; /* lines end in a carriage return alone */
    int64_t lines_read;
    bool has_failed; /* whoever looked ahead may have ignored it, so it is told again */
    struct error failure;
};

static void returns_to_newlines(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\r')
            text[i] = '\n';
    }
}

static uint64_t hash_range(const struct input *input, uint64_t hash, int64_t at, int64_t end)
{
    char bytes[READ_BYTES / 2];

    do {
        const size_t length = (size_t)smaller_known(end - at, sizeof bytes);
        const ssize_t got = pread(input->descriptor, bytes, length, at);

        hash = hash_bytes(hash, bytes, got > 0 ? (size_t)got : 0);
        at += (int64_t)sizeof bytes;
    } while (at < end);
    return hash;
}

static int64_t hash_ends(const struct input *input, int64_t offset)
{
    const int64_t length = smaller_known(offset, FINGERPRINT_BYTES);

    return (int64_t)hash_range(input, hash_range(input, 0, 0, length), offset - length, offset);
}

/* Growing is no rewrite. */
static bool is_rewritten(const struct input *input)
{
    return is_known(input->file_size) && hash_ends(input, input->file_size) != input->first_hash;
}

/* Drops what was read from the window, and adds one more piece of the text. */
static int read_piece(struct input *input, struct error *err)
{
    struct buf *window = &input->window;

    if (input->start > 0) {
        memmove(window->data, window->data + input->start, window->length - input->start);
        buf_truncate(window, window->length - input->start);
        input->window_offset += (int64_t)input->start;
        input->start = 0;
    }
    if (window->length > (size_t)BOUND_TEXT_MB * MEBIBYTE)
        return error_at(err, input->lines_read + 1, "more than %d MB in one line or document",
                        BOUND_TEXT_MB);
    const size_t before = window->length;
    const int got = decoder_read(input->decoder, window, err);

    if (got < 0)
        return -1;
    if (got == 0 && is_rewritten(input))
        return error_set(err, "the file was cut or rewritten while it was read; import it again");
    if (input->has_bare_returns)
        returns_to_newlines(window->data + before, window->length - before);
    input->is_exhausted = got == 0;
    return 0;
}

static int read_more(struct input *input, struct error *err)
{
    input->has_failed = input->has_failed || read_piece(input, &input->failure) < 0;
    if (input->has_failed)
        *err = input->failure;
    return input->has_failed ? -1 : 0;
}

/* A format of lines is recognised by a whole first line, however long. */
static bool is_head_complete(const struct buf *window)
{
    if (window->length < INPUT_HEAD_BYTES)
        return false;
    const size_t first_line = strcspn(window->data, "\r\n");

    /* One byte more shows whether a carriage return stands alone. */
    return first_line + 1 < window->length || window->length >= MOST_HEAD_BYTES;
}

static int read_head(struct input *input, struct error *err)
{
    struct buf *window = &input->window;

    buf_reserve(window, INPUT_HEAD_BYTES + READ_BYTES);
    while (!input->is_exhausted && !is_head_complete(window)) {
        if (read_more(input, err) < 0)
            return -1;
    }
    if (text_starts_with(window->data, BYTE_ORDER_MARK))
        input->start = strlen(BYTE_ORDER_MARK);
    input->has_bare_returns =
        !memchr(window->data, '\n', window->length) && memchr(window->data, '\r', window->length);
    if (input->has_bare_returns)
        returns_to_newlines(window->data, window->length);
    return 0;
}

static int start(struct input **out, int owned_descriptor, struct decoder *decoder,
                 struct error *err)
{
    struct input *input = xcalloc(1, sizeof *input);
    struct stat status;
    const bool is_file =
        owned_descriptor >= 0 && fstat(owned_descriptor, &status) == 0 && S_ISREG(status.st_mode);

    input->file_size = is_file ? status.st_size : UNKNOWN;
    input->descriptor = owned_descriptor;
    input->first_hash = is_file ? hash_ends(input, input->file_size) : UNKNOWN;
    input->decoder = decoder;
    if (read_head(input, err) < 0) {
        input_close(input);
        return -1;
    }
    *out = input;
    return 0;
}

int input_open(struct input **out, const char *path, struct error *err)
{
    if (strcmp(path, "-") == 0)
        return start(out, -1, decoder_new(STDIN_FILENO, NULL, 0), err);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return error_system(err, "cannot open the file");
    return start(out, descriptor, decoder_new(descriptor, NULL, 0), err);
}

int input_open_regular(struct input **out, const char *path, struct error *err)
{
    if (file_exists(path) && !file_is_regular(path))
        return error_set(err, "not a regular file");
    return input_open(out, path, err);
}

int input_open_memory(struct input **out, const void *bytes, size_t size, struct error *err)
{
    return start(out, -1, decoder_new(-1, bytes, size), err);
}

void input_close(struct input *input)
{
    if (!input)
        return;
    if (input->descriptor >= 0)
        close(input->descriptor);
    decoder_free(input->decoder);
    buf_free(&input->window);
    free(input);
}

const char *input_head(const struct input *input, size_t *length)
{
    *length = input->window.length - input->start;
    return input->window.data + input->start;
}

int input_line(struct input *input, struct line *line, struct error *err)
{
    size_t length = 0;
    const char *end = NULL;

    for (size_t searched = 0;; searched = length) {
        const char *rest = input_head(input, &length);

        end = memchr(rest + searched, '\n', length - searched);
        if (end || input->is_exhausted)
            break;
        if (read_more(input, err) < 0)
            return -1;
    }
    if (length == 0)
        return 0;
    char *text = input->window.data + input->start;

    length = end ? (size_t)(end - text) : length;
    input->start += length + (end != NULL);
    while (length > 0 && text[length - 1] == '\r')
        length--;
    text[length] = '\0';
    /* Files joined with cat keep their marks. */
    const size_t skipped = text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;

    *line = (struct line){ text + skipped, length - skipped, ++input->lines_read, end != NULL };
    return 1;
}

int input_rest(struct input *input, const char **text, size_t *length, struct error *err)
{
    return input_ahead(input, SIZE_MAX, text, length, err);
}

int input_ahead(struct input *input, size_t wanted, const char **text, size_t *length,
                struct error *err)
{
    while (!input->is_exhausted && input->window.length - input->start < wanted) {
        if (read_more(input, err) < 0)
            return -1;
    }
    *text = input_head(input, length);
    return 0;
}

struct input_position input_position(const struct input *input)
{
    const bool has_offsets = is_known(input->file_size) && decoder_is_plain(input->decoder);

    return (struct input_position){ has_offsets ? input->window_offset + (int64_t)input->start
                                                : UNKNOWN,
                                    input->lines_read };
}

bool input_seek(struct input *input, struct input_position position)
{
    if (!is_known(input_position(input).offset) ||
        lseek(input->descriptor, position.offset, SEEK_SET) < 0)
        return false;
    buf_truncate(&input->window, 0);
    input->start = 0;
    input->window_offset = position.offset;
    input->lines_read = position.lines;
    input->is_exhausted = false;
    return true;
}

int64_t input_fingerprint(const struct input *input, int64_t offset, bool is_whole)
{
    const int64_t hash =
        is_whole ? (int64_t)hash_range(input, 0, 0, offset) : hash_ends(input, offset);

    return is_rewritten(input) ? UNKNOWN : hash;
}

int64_t input_file_size(const struct input *input)
{
    return input->file_size;
}
