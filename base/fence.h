/* Markdown's fenced code blocks, whose lines are examples and say nothing of the document. */
#ifndef BASE_FENCE_H
#define BASE_FENCE_H

#include "base/common.h"

/* The block that is open. A zeroed one is outside any. */
struct fence {
    char mark;
    size_t length;
};

/* Takes each line in turn, up to its newline: whether it opens, lies in or closes a block. */
bool fence_covers(struct fence *fence, const char *line);

#endif
