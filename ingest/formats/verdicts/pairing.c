/* Finds the run of an agent's verdict, which lies in another folder and may outlive its run. */
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/verdicts/label.h"
#include "ingest/formats/verdicts/run.h"

#define SYNTHESIS_MS HOUR_MS     /* from an agent's index to its verdict, at most */
#define BATCH_MS (2 * MINUTE_MS) /* one step writes all the verdicts of a run */

/* Where a run's files lie, seen from the folder of its verdicts. */
static const char *const near_folders[] = { ".", "..", "../quality-gates", "../.." };
static const char *const folders_of_runs[] = { "../reviews", "../../docs/research/flux-drive" };

/* The reverse. */
static const char *const verdict_folders[] = { "verdicts", ".clavain/verdicts", "../verdicts",
                                               "../../verdicts", "../../../../.clavain/verdicts" };

static int64_t mtime_ms(const struct view *view)
{
    return view->mtime_ns / NS_PER_MS;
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

    if (!run_dates_agree(verdict, other))
        return false;
    if (is_known(verdict->time_ms) && delay_ms >= -SECOND_MS && delay_ms <= SYNTHESIS_MS)
        return true;
    if (other->kind == VIEW_INDEX && view_declares_counts(verdict))
        return counts_agree(verdict, other);
    /* A copy has new mtimes, so they are compared only with each other. */
    return llabs(mtime_ms(verdict) - mtime_ms(other)) <= SYNTHESIS_MS;
}

static void add_path(struct arena *arena, struct strings *paths, const char *base,
                     const char *relative_path, const char *name)
{
    const char *folder = path_resolve(arena, path_join(arena, base, relative_path));

    if (folder)
        strings_add(arena, paths, path_join(arena, folder, name));
}

/* Where a file of the verdict's run may lie, the likeliest first. */
static struct strings paths_to_try(struct shelf *shelf, struct arena *arena,
                                   const struct view *verdict, const char *name)
{
    const char *home = path_folder(arena, verdict->path);
    const bool is_in_clavain = text_equal(path_base(path_folder(arena, home)), ".clavain");
    struct strings paths = { 0 };

    if (verdict->detail_path)
        add_path(arena, &paths, path_join(arena, home, "../.."),
                 path_folder(arena, verdict->detail_path), name);
    for (size_t i = 0; i < COUNT_OF(near_folders); i++) {
        if (i == 0 || is_in_clavain || (i == 1 && text_equal(path_base(home), "verdicts")))
            add_path(arena, &paths, home, near_folders[i], name);
    }
    for (size_t i = 0; is_in_clavain && i < COUNT_OF(folders_of_runs); i++) {
        const struct strings kept =
            shelf_namesakes(shelf, path_join(arena, home, folders_of_runs[i]), name);

        for (size_t j = 0; j < kept.count; j++)
            strings_add(arena, &paths, kept.items[j]);
    }
    return paths;
}

/* Of several that fit, the one written closest to the verdict. May be NULL. */
static const struct view *find_view(struct shelf *shelf, const struct view *verdict,
                                    const char *name)
{
    struct arena scratch = { 0 };
    const struct strings paths = paths_to_try(shelf, &scratch, verdict, name);
    const struct view *best = NULL;

    for (size_t i = 0; i < paths.count; i++) {
        const struct view *view = shelf_view(shelf, paths.items[i]);

        if (!view || view->kind == VIEW_VERDICT || !is_of_same_run(verdict, view))
            continue;
        if (view->kind != VIEW_INDEX && !run_names_agent(view, verdict->agent))
            continue;
        if (!best ||
            llabs(mtime_ms(view) - mtime_ms(verdict)) < llabs(mtime_ms(best) - mtime_ms(verdict)))
            best = view;
    }
    arena_free(&scratch);
    return best;
}

/* Every kept index of an agent asks this of its one verdict, so the answer is remembered. */
static const struct view *find_index(struct shelf *shelf, const struct view *verdict)
{
    struct arena *arena = &shelf->arena;
    const struct view **index = map_get(&shelf->indexes, verdict->path);

    if (!index) {
        index = arena_alloc(arena, sizeof(struct view *));
        *index =
            find_view(shelf, verdict, arena_printf(arena, "%s.md", text_or(verdict->agent, "")));
        map_put(arena, &shelf->indexes, arena_strdup(arena, verdict->path), index);
    }
    return *index;
}

static bool is_of_same_batch(const struct view *verdict, const struct view *other)
{
    return other->kind == VIEW_VERDICT &&
           llabs(written_ms(other) - written_ms(verdict)) <= BATCH_MS;
}

struct membership run_verdict_membership(struct shelf *shelf, const struct view *verdict)
{
    struct arena *arena = &shelf->arena;
    const struct view *index = find_index(shelf, verdict);

    if (index) {
        struct membership membership = run_membership(shelf, index);

        membership.index = index;
        return membership;
    }
    const char *home = path_folder(arena, verdict->path);
    const struct view *relative = find_view(shelf, verdict, "findings.json");
    const struct views others = shelf_folder(shelf, home);
    int64_t start_ms = written_ms(verdict);

    for (size_t i = 0; i < others.count && !relative; i++) {
        if (is_of_same_batch(verdict, others.items[i])) {
            relative = find_index(shelf, others.items[i]);
            start_ms = smaller_known(start_ms, written_ms(others.items[i]));
        }
    }
    if (relative)
        return run_membership(shelf, relative);
    return (struct membership){ arena_printf(arena, "%s (%s)", run_folder_name(arena, home),
                                             timestamp_minute(arena, start_ms)) };
}

struct views run_verdicts_near(struct shelf *shelf, const struct view *index)
{
    struct arena *arena = &shelf->arena;
    const char *home = path_folder(arena, index->path);
    struct views verdicts = { 0 };

    for (size_t i = 0; index->agent && i < COUNT_OF(verdict_folders); i++) {
        const char *path = path_resolve(
            arena, arena_printf(arena, "%s/%s/%s.json", home, verdict_folders[i], index->agent));
        const struct view *view = path ? shelf_view(shelf, path) : NULL;

        if (view && view->kind == VIEW_VERDICT && is_of_same_run(view, index))
            *ARRAY_PUSH(arena, &verdicts) = view;
    }
    return verdicts;
}
