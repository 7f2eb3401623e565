/* Sorts the indexes and results in one folder into runs. */
#include "ingest/formats/verdicts/run.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

#define LONGEST_RUN_MS (6 * HOUR_MS)
#define CHECKOUT_MS MINUTE_MS /* a checkout or a copy writes its files in any order */

enum {
    FORMAT_WEIGHT = 1 /* lets the place found now beat the one that format 1 stored */
};

struct run {
    const struct view *result; /* the merged one, else the totals; may be NULL */
    struct views members;
};

struct runs {
    struct run *items;
    size_t count;
    size_t capacity;
};

const char *run_folder_name(struct arena *arena, const char *folder)
{
    static const char *const mute[] = { "verdicts", ".clavain", NULL };

    while (text_is_one_of(path_base(folder), mute) && strchr(folder, '/'))
        folder = path_folder(arena, folder);
    return is_alphanumeric(*path_base(folder)) ? path_base(folder) : "review";
}

/* A bare date is local and a run may pass midnight, so the next day still agrees. */
bool run_dates_agree(const struct view *a, const struct view *b)
{
    return !is_known(a->time_ms) || !is_known(b->time_ms) ||
           llabs(a->time_ms - b->time_ms) < 2 * DAY_MS;
}

/* Models shorten names: "fd-safety" becomes "safety". */
bool run_names_agent(const struct view *result, const char *agent)
{
    for (size_t i = 0; agent && i < result->agents.count; i++) {
        if (strstr(agent, result->agents.items[i]) || strstr(result->agents.items[i], agent))
            return true;
    }
    return false;
}

static int64_t written_after_ms(const struct view *view, const struct view *other)
{
    return (view->mtime_ns - other->mtime_ns) / NS_PER_MS;
}

static bool shares_title(const struct view *result, const struct view *index)
{
    for (size_t i = 0; i < index->issues.count && i < MOST_AGENTS; i++) {
        for (size_t j = 0; j < result->issues.count; j++) {
            if (text_equal(index->issues.items[i].title, result->issues.items[j].title))
                return true;
        }
    }
    return false;
}

/* An index that is newer than the result is of the next run, unless the result quotes it. */
static bool result_covers(const struct view *result, const struct view *index, bool is_only_result)
{
    const int64_t later_ms = written_after_ms(index, result);

    if (!run_dates_agree(result, index))
        return false;
    if (run_names_agent(result, index->agent))
        return later_ms <= CHECKOUT_MS || shares_title(result, index);
    if (later_ms > CHECKOUT_MS || later_ms < -LONGEST_RUN_MS)
        return false;
    return (is_only_result && !result->lists_agents) || shares_title(result, index);
}

static bool totals_repeat(const struct view *totals, const struct view *result)
{
    size_t shared = 0;

    for (size_t i = 0; i < totals->agents.count; i++)
        shared += run_names_agent(result, totals->agents.items[i]);
    const bool shares_agents =
        2 * shared >= totals->agents.count || 2 * shared >= result->agents.count;

    return shares_agents && run_dates_agree(totals, result) &&
           llabs(written_after_ms(totals, result)) <= LONGEST_RUN_MS;
}

static bool belongs_to(const struct view *view, const struct run *run, bool is_only_result)
{
    const struct view *first = run->members.items[0];

    if (view->kind == VIEW_MERGED)
        return false;
    if (view->kind == VIEW_TOTALS)
        return totals_repeat(view, run->result);
    if (run->result)
        return result_covers(run->result, view, is_only_result);
    return run_dates_agree(first, view) && written_after_ms(view, first) <= LONGEST_RUN_MS;
}

/* Adds each view of one kind to the newest run that it fits, or to a new one. */
static void sort_into_runs(struct arena *arena, const struct views *views, enum view_kind kind,
                           struct runs *runs)
{
    const size_t results = runs->count;

    for (size_t i = 0; i < views->count; i++) {
        const struct view *view = views->items[i];
        struct run *home = NULL;

        if (view->kind != kind)
            continue;
        for (size_t j = 0; j < runs->count; j++) {
            struct run *run = &runs->items[j];

            if ((!home || run->result) && belongs_to(view, run, results == 1))
                home = run;
        }
        if (!home) {
            home = ARRAY_PUSH(arena, runs);
            home->result = kind == VIEW_INDEX ? NULL : view;
        }
        *ARRAY_PUSH(arena, &home->members) = view;
    }
}

/*
 * The folder is used again, so its name is not enough. The index that was written first marks
 * the run, because it is already there whenever a hook imports a file of a run under way.
 */
static struct membership membership_in(struct arena *arena, const struct run *run)
{
    const struct view *mark = run->members.items[0];
    int64_t newest_ms = 0;

    for (size_t i = 0; i < run->members.count; i++) {
        const struct view *view = run->members.items[i];

        if (view->kind == VIEW_INDEX && mark->kind != VIEW_INDEX)
            mark = view;
        newest_ms = larger(newest_ms, view->mtime_ns / NS_PER_MS);
    }
    const bool is_whole = run->result && run->members.count > 1;
    const char *name = run_folder_name(arena, path_folder(arena, mark->path));

    return (struct membership){
        .subject = arena_printf(arena, "%s (run %.6s)", name, hash_label(arena, mark->hash)),
        .weight = (is_whole ? newest_ms : 0) + (int64_t)run->members.count + FORMAT_WEIGHT,
    };
}

static void place_folder(struct shelf *shelf, const char *folder)
{
    struct arena *arena = &shelf->arena;
    const struct views views = shelf_folder(shelf, folder);
    struct runs runs = { 0 };

    sort_into_runs(arena, &views, VIEW_MERGED, &runs);
    sort_into_runs(arena, &views, VIEW_TOTALS, &runs);
    sort_into_runs(arena, &views, VIEW_INDEX, &runs);
    for (size_t i = 0; i < runs.count; i++) {
        const struct run *run = &runs.items[i];
        struct membership *membership = arena_alloc(arena, sizeof *membership);

        *membership = membership_in(arena, run);
        for (size_t j = 0; j < run->members.count; j++)
            map_put(arena, &shelf->memberships, run->members.items[j]->path, membership);
    }
}

struct membership run_membership(struct shelf *shelf, const struct view *view)
{
    const char *folder = path_folder(&shelf->arena, view->path);

    if (map_add(&shelf->arena, &shelf->placed_folders, folder))
        place_folder(shelf, folder);
    const struct membership *found = map_get(&shelf->memberships, view->path);

    return found ? *found : membership_in(&shelf->arena, &(struct run){ .members = { &view, 1 } });
}
