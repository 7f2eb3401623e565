/* Meaningless text, escaped for JSON, that is as hard to scan as the text of real transcripts. */
#ifndef BENCH_FILLER_H
#define BENCH_FILLER_H

#include "corpus.h"

/* Fills corpus->filler, from which all text is then cut. */
void filler_prepare(struct corpus *corpus);

/* Text of about that many bytes, up to a megabyte. */
const char *filler_text(struct corpus *corpus, struct arena *arena, size_t bytes);

/* About the length of a title, or of a line of code. */
const char *filler_phrase(struct corpus *corpus, struct arena *arena);

/* The absolute path of one of a few hundred source files. */
const char *filler_path(struct corpus *corpus, struct arena *arena);

#endif
