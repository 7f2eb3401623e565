/* Which files are views of one run. No file names its run, so their neighbours have to tell. */
#include "base/file.h"
#include "base/path.h"
#include "ingest/formats/verdicts/verdicts.h"

#define NS_PER_MS INT64_C(1000000)
#define LONGEST_RUN_MS (6 * HOUR_MS)
#define CHECKOUT_MS MINUTE_MS    /* a checkout or a copy writes its files in any order */
#define SYNTHESIS_MS HOUR_MS     /* from an agent's index to its verdict, at most */
#define BATCH_MS (2 * MINUTE_MS) /* one step writes all the verdicts of a run */

/* Where runs are kept, seen from .clavain/verdicts; and where verdicts are, seen from a run. */
#define CLAVAIN_FOLDERS ".|..|../quality-gates|../.."
#define FOLDERS_OF_RUNS "../reviews|../../docs/research/flux-drive"
#define VERDICT_FOLDERS \
    "verdicts|.clavain/verdicts|../verdicts|../../verdicts|../../../../.clavain/verdicts"

enum {
    FORMAT_WEIGHT = 1 /* lets the place found now beat the one that format 1 stored */
};

struct run {
    const struct view *result; /* the merged one, else the totals; may be NULL */
    view_list members;
};

typedef ARRAY(struct run) run_list;

struct file {
    bool is_read;
    const struct view *view; /* NULL unless it is a finished review */
    struct membership membership;
    bool is_paired; /* every kept index of an agent asks for its one verdict's */
    const struct view *index;
};

static struct file *file_at(struct shelf *shelf, const char *path)
{
    struct file *file = roster_entry(&shelf->arena, &shelf->files, path, sizeof *file);

    if (!file->is_read)
        file->view = view_from_file(&shelf->arena, arena_strdup(&shelf->arena, path));
    file->is_read = true;
    return file;
}

static const struct view *view_in(struct shelf *shelf, const char *home, const char *way,
                                  const char *name)
{
    const char *resolved = path_resolve(&shelf->arena, path_join(&shelf->arena, home, way));

    return resolved ? file_at(shelf, path_join(&shelf->arena, resolved, name))->view : NULL;
}

/* Sorted; none if the folder is NULL or cannot be read. */
static struct strings paths_in(struct arena *arena, const char *folder)
{
    struct strings paths = { 0 };
    struct error ignored;

    if (folder)
        folder_list(arena, folder, &paths, &ignored);
    for (size_t i = 0; i < paths.count; i++)
        paths.items[i] = path_join(arena, folder, paths.items[i]);
    return paths;
}

static int order_by_age(const void *a, const void *b)
{
    const struct view *first = *(const struct view *const *)a;
    const struct view *second = *(const struct view *const *)b;
    const int order = compare_integers(first->mtime_ns, second->mtime_ns);

    return order ? order : strcmp(first->path, second->path);
}

/* The paths of the files of that name in the parent's subfolders. */
static struct strings namesakes(struct shelf *shelf, const char *parent, const char *name)
{
    struct arena *arena = &shelf->arena;
    const bool is_new = !map_get(&shelf->parents.by_key, parent);
    struct roster *by_name = roster_entry(arena, &shelf->parents, parent, sizeof *by_name);
    const struct strings folders = paths_in(arena, is_new ? parent : NULL);

    for (size_t i = 0; i < folders.count; i++) {
        const struct strings paths = paths_in(arena, path_resolve(arena, folders.items[i]));

        for (size_t j = 0; j < paths.count; j++)
            strings_add(arena,
                        roster_entry(arena, by_name, path_base(paths.items[j]), sizeof paths),
                        paths.items[j]);
    }
    return *(struct strings *)roster_entry(arena, by_name, name, sizeof folders);
}

const char *run_folder_name(struct arena *arena, const char *folder)
{
    while (is_any(path_base(folder), "verdicts|.clavain") && strchr(folder, '/'))
        folder = path_folder(arena, folder);
    return is_alphanumeric(*path_base(folder)) ? path_base(folder) : "review";
}

/* A bare date is local and a run may pass midnight, so the next day still agrees. */
static bool dates_agree(const struct view *a, const struct view *b)
{
    return !is_known(a->time_ms) || !is_known(b->time_ms) ||
           llabs(a->time_ms - b->time_ms) < 2 * DAY_MS;
}

/* Models shorten names: "fd-safety" becomes "safety". */
static bool names_agent(const struct view *result, const char *agent)
{
    for (size_t i = 0; agent && i < result->agents.count; i++) {
        if (strstr(agent, result->agents.items[i]) || strstr(result->agents.items[i], agent))
            return true;
    }
    return false;
}

static int64_t mtime_ms(const struct view *view)
{
    return view->mtime_ns / NS_PER_MS;
}

static bool shares_title(const struct view *result, const struct view *index)
{
    for (size_t i = 0; i < index->issues.count && i < MOST_AGENTS; i++) {
        for (size_t j = 0; j < result->issues.count; j++) {
            if (text_equal(index->issues.items[i].summary, result->issues.items[j].summary))
                return true;
        }
    }
    return false;
}

/* An index that is newer than the result is of the next run, unless the result quotes it. */
static bool result_covers(const struct view *result, const struct view *index, bool is_only_result)
{
    const int64_t later_ms = mtime_ms(index) - mtime_ms(result);

    if (!dates_agree(result, index))
        return false;
    if (names_agent(result, index->agent))
        return later_ms <= CHECKOUT_MS || shares_title(result, index);
    if (later_ms > CHECKOUT_MS || later_ms < -LONGEST_RUN_MS)
        return false;
    return (is_only_result && !result->lists_agents) || shares_title(result, index);
}

static bool totals_repeat(const struct view *totals, const struct view *result)
{
    size_t shared = 0;

    for (size_t i = 0; i < totals->agents.count; i++)
        shared += names_agent(result, totals->agents.items[i]);
    const bool shares_agents =
        2 * shared >= totals->agents.count || 2 * shared >= result->agents.count;

    return shares_agents && dates_agree(totals, result) &&
           llabs(mtime_ms(totals) - mtime_ms(result)) <= LONGEST_RUN_MS;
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
    return dates_agree(first, view) && mtime_ms(view) - mtime_ms(first) <= LONGEST_RUN_MS;
}

/* Adds each view of one kind to the newest run that it fits, or to a new one. */
static void sort_into_runs(struct arena *arena, const view_list *views, enum view_kind kind,
                           run_list *runs)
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
        newest_ms = larger(newest_ms, mtime_ms(view));
    }
    const bool is_whole = run->result && run->members.count > 1;
    const char *name = run_folder_name(arena, path_folder(arena, mark->path));

    return (struct membership){
        .subject = arena_printf(arena, "%s (run %.6s)", name, hash_label(arena, mark->hash)),
        .weight = (is_whole ? newest_ms : 0) + (int64_t)run->members.count + FORMAT_WEIGHT,
    };
}

/* The reviews in a folder. On the first look, its indexes and results are sorted into runs. */
static view_list folder_at(struct shelf *shelf, const char *path)
{
    struct arena *arena = &shelf->arena;
    const bool is_new = !map_get(&shelf->folders.by_key, path);
    view_list *views = roster_entry(arena, &shelf->folders, path, sizeof *views);
    run_list runs = { 0 };

    if (!is_new)
        return *views;
    const struct strings paths = paths_in(arena, path);

    for (size_t i = 0; i < paths.count; i++) {
        if (file_at(shelf, paths.items[i])->view)
            *ARRAY_PUSH(arena, views) = file_at(shelf, paths.items[i])->view;
    }
    ARRAY_SORT(views, order_by_age);
    sort_into_runs(arena, views, VIEW_MERGED, &runs);
    sort_into_runs(arena, views, VIEW_TOTALS, &runs);
    sort_into_runs(arena, views, VIEW_INDEX, &runs);
    for (size_t i = 0; i < runs.count; i++) {
        const struct membership membership = membership_in(arena, &runs.items[i]);

        for (size_t j = 0; j < runs.items[i].members.count; j++)
            file_at(shelf, runs.items[i].members.items[j]->path)->membership = membership;
    }
    return *views;
}

static struct membership place_in_folder(struct shelf *shelf, const struct view *view)
{
    folder_at(shelf, path_folder(&shelf->arena, view->path));
    const struct membership found = file_at(shelf, view->path)->membership;

    return found.subject ? found
                         : membership_in(&shelf->arena, &(struct run){ .members = { &view, 1 } });
}

static int64_t written_ms(const struct view *verdict)
{
    return known_or(verdict->time_ms, mtime_ms(verdict));
}

static bool counts_agree(const struct view *verdict, const struct view *index)
{
    int64_t counts[PRIORITY_COUNT] = { 0 };

    for (size_t i = 0; i < index->issues.count; i++) {
        const int64_t priority = label_priority(index->issues.items[i].label);

        if (is_known(priority))
            counts[priority]++;
    }
    for (size_t i = 0; i < PRIORITY_COUNT; i++) {
        /* The text block has no place for P3. */
        const bool is_left_out = i == PRIORITY_COUNT - 1 && !is_known(verdict->declared[i]);

        if (!is_left_out && known_or(verdict->declared[i], 0) != counts[i])
            return false;
    }
    return true;
}

static bool is_of_same_run(const struct view *verdict, const struct view *other)
{
    const int64_t delay_ms = written_ms(verdict) - mtime_ms(other);

    if (!dates_agree(verdict, other))
        return false;
    if (is_known(verdict->time_ms) && delay_ms >= -SECOND_MS && delay_ms <= SYNTHESIS_MS)
        return true;
    if (other->kind == VIEW_INDEX && view_declares_counts(verdict))
        return counts_agree(verdict, other);
    /* A copy has new mtimes, so they are compared only with each other. */
    return llabs(mtime_ms(verdict) - mtime_ms(other)) <= SYNTHESIS_MS;
}

/* Of the files that fit a verdict, the one written closest to it, and of equals the first. */
static const struct view *closer_fit(const struct view *verdict, const struct view *best,
                                     const struct view *view)
{
    if (!view || view->kind == VIEW_VERDICT || !is_of_same_run(verdict, view) ||
        (view->kind != VIEW_INDEX && !names_agent(view, verdict->agent)))
        return best;
    const int64_t gap_ms = llabs(mtime_ms(view) - mtime_ms(verdict));

    return best && llabs(mtime_ms(best) - mtime_ms(verdict)) <= gap_ms ? best : view;
}

/* The file of that name in the verdict's run, or NULL. */
static const struct view *find_view(struct shelf *shelf, const struct view *verdict,
                                    const char *name)
{
    struct arena *arena = &shelf->arena;
    const char *home = path_folder(arena, verdict->path);
    const bool is_in_clavain = text_equal(path_base(path_folder(arena, home)), ".clavain");
    const char *near = text_equal(path_base(home), "verdicts") ? ".|.." : ".";
    const struct view *best = NULL;

    if (verdict->detail_path)
        best = closer_fit(verdict, best,
                          view_in(shelf, path_join(arena, home, "../.."),
                                  path_folder(arena, verdict->detail_path), name));
    for (struct choice folder = { is_in_clavain ? CLAVAIN_FOLDERS : near }; choice_next(&folder);)
        best = closer_fit(verdict, best, view_in(shelf, home, folder.word, name));
    for (struct choice parent = { FOLDERS_OF_RUNS }; is_in_clavain && choice_next(&parent);) {
        const struct strings kept = namesakes(shelf, path_join(arena, home, parent.word), name);

        for (size_t i = 0; i < kept.count; i++)
            best = closer_fit(verdict, best, file_at(shelf, kept.items[i])->view);
    }
    return best;
}

static const struct view *find_index(struct shelf *shelf, const struct view *verdict)
{
    struct file *file = file_at(shelf, verdict->path);

    if (!file->is_paired)
        file->index = find_view(shelf, verdict,
                                arena_printf(&shelf->arena, "%s.md", text_or(verdict->agent, "")));
    file->is_paired = true;
    return file->index;
}

/* A verdict lies in another folder than its run, and may outlive it. */
static struct membership place_verdict(struct shelf *shelf, const struct view *verdict)
{
    struct arena *arena = &shelf->arena;
    const struct view *index = find_index(shelf, verdict);
    const struct view *relative = index ? index : find_view(shelf, verdict, "findings.json");
    const char *home = path_folder(arena, verdict->path);
    const view_list others = relative ? (view_list){ 0 } : folder_at(shelf, home);
    int64_t start_ms = written_ms(verdict);

    for (size_t i = 0; i < others.count && !relative; i++) {
        const struct view *other = others.items[i];

        if (other->kind == VIEW_VERDICT &&
            llabs(written_ms(other) - written_ms(verdict)) <= BATCH_MS) {
            relative = find_index(shelf, other);
            start_ms = smaller_known(start_ms, written_ms(other));
        }
    }
    if (!relative)
        return (struct membership){ arena_printf(arena, "%s (%s)", run_folder_name(arena, home),
                                                 timestamp_minute(arena, start_ms)) };
    struct membership membership = place_in_folder(shelf, relative);

    membership.index = index;
    return membership;
}

struct membership shelf_place(struct shelf *shelf, const struct view *view)
{
    pthread_mutex_lock(&shelf->lock);
    const struct membership membership =
        view->kind == VIEW_VERDICT ? place_verdict(shelf, view) : place_in_folder(shelf, view);

    pthread_mutex_unlock(&shelf->lock);
    return membership;
}

view_list shelf_verdicts_of(struct shelf *shelf, const struct view *index)
{
    struct arena *arena = index->arena;
    const char *home = path_folder(arena, index->path);
    const char *name = arena_printf(arena, "%s.json", text_or(index->agent, ""));
    view_list verdicts = { 0 };

    pthread_mutex_lock(&shelf->lock);
    for (struct choice folder = { VERDICT_FOLDERS }; index->agent && choice_next(&folder);) {
        const struct view *view = view_in(shelf, home, folder.word, name);
        const struct view *own =
            view && view->kind == VIEW_VERDICT ? find_index(shelf, view) : NULL;

        if (own && text_equal(own->path, index->path))
            *ARRAY_PUSH(arena, &verdicts) = view;
    }
    pthread_mutex_unlock(&shelf->lock);
    return verdicts;
}
