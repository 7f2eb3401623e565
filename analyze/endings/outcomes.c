/* What became of each failure: whether the same work later succeeded, was merged or got further. */
#include "analyze/endings/endings.h"
#include "analyze/load.h"
#include "base/text.h"

struct merge {
    struct place place;
    const char *subject;
    const char *task;
};

struct merges {
    struct merge *items;
    size_t count;
    size_t capacity;
};

static const struct column merge_columns[] = {
    COLUMN(struct merge, place),
    COLUMN(struct merge, subject),
    COLUMN(struct merge, task),
    { 0 },
};

/* 1 or 0, or UNKNOWN where the records have no order. */
static int64_t is_after(const struct place *a, const struct place *b)
{
    if (a->clock == b->clock && a->sort_ms != b->sort_ms)
        return a->sort_ms > b->sort_ms;
    if (text_equal(a->file, b->file))
        return a->line > b->line;
    if (place_has_own_time(a) && place_has_own_time(b))
        return place_compare(a, b) > 0;
    return UNKNOWN;
}

/* The same for all tries at one piece of work. */
static const char *work_of(struct arena *arena, const struct ending *ending)
{
    const char *work = text_or(ending->task, text_or(ending->epic, ending->thread));

    return project_key(arena, ending->place.project, text_or(work, ending->place.id));
}

static void weigh_success(struct ending *failure, const struct ending *success)
{
    /* A round that went well does not finish a task, nor does a mere run undo a verdict on it. */
    if (text_equal(success->kind, "run") && (success->parent || !text_equal(failure->kind, "run")))
        return;
    /* A story's status is the last word on it, unless it dates its own end. */
    const bool is_last_word = text_equal(success->kind, "story") &&
                              !(is_known(success->end_ms) && place_has_own_time(&failure->place) &&
                                success->end_ms < failure->place.time_ms);
    const int64_t is_later = is_last_word ? 1 : is_after(&success->place, &failure->place);

    if (is_later != 0 && failure->resolved != 1)
        failure->resolved = is_later;
}

static bool got_further(const struct ending *other, const struct ending *failure)
{
    if (!text_equal(other->kind, failure->kind) || is_after(&other->place, &failure->place) != 1)
        return false;
    if (!other->group)
        return text_equal(other->kind, "epic_run") && other->has_parts;
    return !text_equal(other->group, failure->group) && !cause_is(other->cause, "unknown") &&
           !cause_is(other->cause, "interrupted");
}

static void weigh_tries(struct ending *failure, const struct endings *tries)
{
    for (size_t i = tries->count; i-- > 0 && failure->resolved != 1;) {
        if (tries->items[i]->is_success)
            weigh_success(failure, tries->items[i]);
        else if (got_further(tries->items[i], failure))
            failure->is_overtaken = true;
    }
}

static void weigh_clean_epic(struct ending *failure, const struct endings *of_epic)
{
    for (size_t i = 0; of_epic && i < of_epic->count; i++) {
        if (of_epic->items[i]->is_success && text_equal(of_epic->items[i]->kind, "clean_epic"))
            weigh_success(failure, of_epic->items[i]);
    }
}

/* What follows "into" is the branch that was merged into, which is not thereby done. */
static bool names_as_merged(const char *subject, const char *id)
{
    const char *found = strstr(subject, id);
    const char *into = strstr(subject, " into ");

    /* A bare number is more often that of a pull request. */
    if (!found || (into && into < found) || !id[strspn(id, "0123456789.-")])
        return false;
    return (found == subject || !is_alphanumeric(found[-1])) && !is_alphanumeric(found[strlen(id)]);
}

static void weigh_merges(struct ending *failure, const struct merges *merges)
{
    const char *id = text_or(failure->task, failure->epic);

    for (size_t i = 0; id && i < merges->count && failure->resolved != 1; i++) {
        const struct merge *merge = &merges->items[i];
        const int64_t is_later = is_after(&merge->place, &failure->place);

        if (is_later != 0 && text_equal(merge->place.project, failure->place.project) &&
            (text_equal(merge->task, id) || names_as_merged(text_or(merge->subject, ""), id)))
            failure->resolved = is_later;
    }
}

/* How often runs may be cut off is for the rules on limits to judge. */
static void weigh_cut_off(struct ending *failure, const struct ending *last_success)
{
    if (!text_equal(failure->kind, "run") || !last_success ||
        !(cause_is(failure->cause, "turn_limit") || cause_is(failure->cause, "timeout")))
        return;
    failure->is_one_off = is_after(&last_success->place, &failure->place) != 0;
    failure->is_minor = !failure->task;
}

int failures_settle(const struct analysis *analysis, struct failures *failures, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct merges merges = { 0 };
    struct map tries_by_work = { 0 };
    struct map last_good_run = { 0 };

    if (LOAD(analysis, &merges, merge_columns, "\"commit\" WHERE is_merge", err) < 0)
        return -1;
    for (size_t i = 0; i < failures->all.count; i++) {
        struct ending *ending = failures->all.items[i];
        const char *work = work_of(arena, ending);
        struct endings *tries = map_get(&tries_by_work, work);

        if (!tries) {
            tries = arena_alloc(arena, sizeof *tries);
            map_put(arena, &tries_by_work, work, tries);
        }
        *ARRAY_PUSH(arena, tries) = ending;
        if (ending->is_success && text_equal(ending->kind, "run"))
            map_put(arena, &last_good_run, ending->place.project, ending);
    }
    for (size_t i = failures->failed.count; i-- > 0;) {
        struct ending *failure = failures->failed.items[i];
        const char *work = work_of(arena, failure);

        weigh_tries(failure, map_get(&tries_by_work, work));
        weigh_clean_epic(failure, map_get(&tries_by_work, project_key(arena, failure->place.project,
                                                                      failure->epic)));
        weigh_merges(failure, &merges);
        weigh_cut_off(failure, map_get(&last_good_run, failure->place.project));
        if (failure->task && !failure->is_overtaken)
            map_put(arena, &failures->last_of_task, work, failure);
    }
    return 0;
}
