/*
 * The corpus being written: its files, its filler text and its true totals.
 *
 * To keep format strings readable, the generator spells JSON with apostrophes, which become
 * quotes when a line is written. No text may hold an apostrophe of its own.
 */
#ifndef BENCH_CORPUS_H
#define BENCH_CORPUS_H

#include "base/buf.h"
#include "random.h"

struct usage {
    int64_t input;
    int64_t cache_creation;
    int64_t cache_read;
    int64_t output;
};

struct totals {
    int64_t files;
    int64_t lines;
    int64_t bytes;
    int64_t requests;
    int64_t tool_calls;
    struct usage usage;
};

struct corpus {
    const char *folder; /* of the project, where the sessions lie */
    const char *cwd;
    bool is_one_file;
    struct random random;
    struct buf filler;
    struct buf line;
    struct totals totals;
};

/* The path starts from the corpus's folder. These end the program if they cannot write. */
FILE *corpus_open(struct corpus *corpus, const char *path);
void corpus_close(FILE *file);

/* Writes corpus->line and empties it. */
void corpus_write_line(struct corpus *corpus, FILE *file);

#endif
