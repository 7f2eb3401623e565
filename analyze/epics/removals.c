/* Stories that a later version of their plan dropped or renamed. A merge alone forgets nothing. */
#include "analyze/epics/records.h"
#include "base/text.h"

static const char edits_sql[] =
    "SELECT c.project, c.fact, c.new IS NULL, coalesce(c.time_ms, 0) FROM change AS c"
    " WHERE coalesce(c.fact_type, 'task') = 'task' AND " EDITS_A_PLAN("c") " AND " IN_PROJECT(
        "c") " ORDER BY c.time_ms, c.\"order\", c.new IS NOT NULL, c.id";

/* The key of an epic or a title, among the stories that were added at that time. */
static const char *addition_key(struct arena *arena, const struct task *task, int64_t time_ms,
                                const char *likeness)
{
    return project_key(arena, task->story.place.project,
                       arena_printf(arena, "%" PRId64 " %s", time_ms, likeness));
}

static void note_addition(struct arena *arena, struct map *additions, const struct task *task,
                          int64_t time_ms)
{
    map_add(arena, additions, addition_key(arena, task, time_ms, text_or(task->epic, "")));
    if (task->story.title)
        map_add(arena, additions, addition_key(arena, task, time_ms, task->story.title));
}

static bool was_renamed(struct arena *arena, const struct map *additions, const struct task *task)
{
    const int64_t time_ms = task->removed_ms;

    return map_get(additions, addition_key(arena, task, time_ms, text_or(task->epic, ""))) ||
           (task->story.title &&
            map_get(additions, addition_key(arena, task, time_ms, task->story.title)));
}

int epic_records_find_removals(struct analysis *analysis, struct epic_records *records,
                               struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, edits_sql);
    struct map additions = { 0 };

    while (query_next(&query)) {
        const char *project = query_peek_text(&query);
        struct task *task =
            map_get(&records->tasks_by_key, project_key(arena, project, query_peek_text(&query)));

        if (!task)
            continue;
        task->is_gone = query_take_integer(&query) == 1;
        const int64_t time_ms = query_take_integer(&query);

        if (task->is_gone)
            task->removed_ms = time_ms;
        else
            note_addition(arena, &additions, task, time_ms);
    }
    /* A finished story that was only tidied away still belongs to its epic. */
    for (size_t i = 0; i < records->tasks.count; i++) {
        struct task *task = &records->tasks.items[i];

        if (task->is_gone && progress_of(task->story.status) == PROGRESS_DONE)
            task->is_gone = was_renamed(arena, &additions, task);
    }
    return query_close(&query, err);
}
