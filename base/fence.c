#include "base/fence.h"

enum {
    FEWEST_MARKS = 3
};

bool fence_covers(struct fence *fence, const char *line)
{
    const char *start = line + strspn(line, " \t");
    const size_t marks = strspn(start, *start == '~' ? "~" : "`");
    const char *rest = start + marks;
    const size_t rest_length = strcspn(rest, "\n");

    if (fence->mark) {
        const bool is_bare = strspn(rest, " \t\r") == rest_length;

        if (*start == fence->mark && marks >= fence->length && is_bare)
            *fence = (struct fence){ 0 };
        return true;
    }
    /* With more marks on the line, it is code within a sentence. */
    if (marks < FEWEST_MARKS || memchr(rest, *start, rest_length))
        return false;
    *fence = (struct fence){ *start, marks };
    return true;
}
