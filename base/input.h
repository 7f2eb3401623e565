/*
 * A file, a pipe or a block of memory, read as UTF-8 text. Gzip, zstd, UTF-16, a byte-order mark
 * and the three kinds of line end are undone here, once, for every format.
 */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include "base/buf.h"
#include "base/error.h"

enum {
    INPUT_HEAD_BYTES = 256 * 1024
};

struct input;

struct line {
    const char *text; /* terminated, without its line end; holds until the next read */
    size_t length;
    int64_t number;
    bool is_complete; /* false for a last line that has no line end */
};

/* Each reads the head. "-" is standard input. Memory must outlive the input. */
int input_open(struct input **out, const char *path, struct error *err);
int input_open_memory(struct input **out, const void *bytes, size_t size, struct error *err);

/* For a file that nobody named: a pipe or a device in its place would keep us waiting. */
int input_open_regular(struct input **out, const char *path, struct error *err);
void input_close(struct input *input);

/* The start of the text, for recognising it; holds until the first read. */
const char *input_head(const struct input *input, size_t *length);

/* 1 with the next line, 0 at the end, -1 on failure. */
int input_line(struct input *input, struct line *line, struct error *err);

/* All that has not been read as lines. It is not consumed, and holds until the next read. */
int input_rest(struct input *input, const char **text, size_t *length, struct error *err);

/* The same, but only until there are that many bytes. */
int input_ahead(struct input *input, size_t wanted, const char **text, size_t *length,
                struct error *err);

/* Where the next line begins. */
struct input_position {
    int64_t offset; /* UNKNOWN unless the text is the bytes of a regular file as they are */
    int64_t lines;  /* before it */
};

struct input_position input_position(const struct input *input);

/* Goes on from a position of an earlier reading. False if this input has no offsets. */
bool input_seek(struct input *input, struct input_position position);

/* A hash of the bytes before the offset: all, or only the first and the last few. */
int64_t input_fingerprint(const struct input *input, int64_t offset, bool is_whole);

/* As it was when opened; UNKNOWN for anything but a regular file. */
int64_t input_file_size(const struct input *input);

#endif
