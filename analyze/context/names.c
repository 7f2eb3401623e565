/* How the parts of the report name a thread and date a call. */
#include "analyze/context/context.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    LONGEST_WHOLE_ID = 20,
    SHORT_ID_LENGTH = 8
};

bool context_is_child(const struct thread *thread)
{
    return thread->is_subagent || thread->parent;
}

const char *context_thread_name(const struct analysis *analysis, const struct thread *thread)
{
    const char *name = thread->place.id;

    if (utf8_count(name) > LONGEST_WHOLE_ID)
        name = text_shorten(analysis->arena, name, SHORT_ID_LENGTH + 1);
    if (context_is_child(thread))
        name = arena_printf(analysis->arena, "%s (subagent)", name);
    return analysis_name(analysis, thread->place.project, name);
}

const char *context_call_date(struct arena *arena, const struct operation *call)
{
    return is_known(call->time_ms) ? timestamp_date(arena, call->time_ms, ZONE_LOCAL) : NULL;
}
