#include "analyze/epics/workers.h"

#include "analyze/stats/stats.h"
#include "base/text.h"

void turns_add(struct arena *arena, struct turns *turns, struct turn turn)
{
    if (turns->count == 0 || turns->items[turns->count - 1].member != turn.member)
        *ARRAY_PUSH(arena, turns) = turn;
}

/* What came before the first turn belongs to it. There must be one. */
static struct member *member_at(const struct turns *turns, int64_t time_ms)
{
    const size_t begun = ARRAY_COUNT_UP_TO(turns, time_ms);

    return turns->items[begun > 0 ? begun - 1 : 0].member;
}

struct member *worker_find_story(struct joiner *joiner, const struct worker *worker,
                                 int64_t time_ms)
{
    enum {
        MOST_GENERATIONS = 16
    }; /* bad data can make a thread its own ancestor */

    for (int depth = 0; worker && depth < MOST_GENERATIONS; depth++, worker = worker->parent) {
        if (worker->worked.count > 0)
            return member_at(&worker->worked, time_ms);
        if (worker->assigned.count > 0)
            return member_at(&worker->assigned, time_ms);
        struct member *member = joiner_find_branch(joiner, worker->roster, worker->branch);

        if (member)
            return member;
    }
    return NULL;
}

/* A subagent stays with what its parent was at when it began, though the parent may move on. */
struct member *worker_find_requester(struct joiner *joiner, const struct worker *worker,
                                     const char *branch, int64_t time_ms)
{
    if (worker->assigned.count > 0)
        return member_at(&worker->assigned, time_ms);
    struct member *member =
        joiner_find_branch(joiner, worker->roster, text_or(branch, worker->branch));
    const int64_t began_ms = worker->worked.count > 0 ? worker->worked.items[0].time_ms : time_ms;

    return member ? member : worker_find_story(joiner, worker->parent, began_ms);
}
