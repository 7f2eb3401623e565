/* Tool calls and their results, in the mix and the sizes of real transcripts. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "corpus.h"

struct call {
    const char *id;
    const char *name;
    const char *input;   /* JSON */
    const char *content; /* the text that the model sees */
    const char *display; /* JSON: the record's toolUseResult */
    bool is_error;
};

/* A call of any tool but the one that delegates. It has no id yet. */
struct call call_invent(struct corpus *corpus, struct arena *arena);

#endif
