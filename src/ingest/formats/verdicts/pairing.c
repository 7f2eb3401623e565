/* Finds the run of an agent's verdict, which lies in another folder and may outlive its run. */
#include "base/file.h"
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

static void add_folder(struct arena *arena, struct strings *folders, const char *base,
                       const char *relative_path)
{
    const char *folder = path_resolve(arena, path_join(arena, base, relative_path));

    if (folder)
        strings_add(arena, folders, folder);
}

/* The likeliest first. */
static struct strings folders_to_search(struct arena *arena, const struct view *verdict)
{
    const char *home = path_folder(arena, verdict->path);
    const bool is_in_clavain = text_equal(path_base(path_folder(arena, home)), ".clavain");
    struct strings folders = { 0 };

    if (verdict->detail_path)
        add_folder(arena, &folders, path_join(arena, home, "../.."),
                   path_folder(arena, verdict->detail_path));
    for (size_t i = 0; i < COUNT_OF(near_folders); i++) {
        if (i == 0 || is_in_clavain || (i == 1 && text_equal(path_base(home), "verdicts")))
            add_folder(arena, &folders, home, near_folders[i]);
    }
    for (size_t i = 0; is_in_clavain && i < COUNT_OF(folders_of_runs); i++) {
        const char *parent = path_join(arena, home, folders_of_runs[i]);
        struct strings names = { 0 };
        struct error ignored;

        folder_list(arena, parent, &names, &ignored);
        for (size_t j = 0; j < names.count; j++)
            add_folder(arena, &folders, parent, names.items[j]);
    }
    return folders;
}

/* Of several that fit, the one written closest to the verdict. May be NULL. */
static const struct view *find_view(struct arena *arena, const struct view *verdict,
                                    const struct strings *folders, const char *name)
{
    const struct view *best = NULL;

    for (size_t i = 0; i < folders->count; i++) {
        const struct view *view = view_from_file(arena, path_join(arena, folders->items[i], name));

        if (!view || view->kind == VIEW_VERDICT || !is_of_same_run(verdict, view))
            continue;
        if (view->kind != VIEW_INDEX && !run_names_agent(view, verdict->agent))
            continue;
        if (!best ||
            llabs(mtime_ms(view) - mtime_ms(verdict)) < llabs(mtime_ms(best) - mtime_ms(verdict)))
            best = view;
    }
    return best;
}

static const struct view *find_index(struct arena *arena, const struct view *verdict,
                                     const struct strings *folders)
{
    return find_view(arena, verdict, folders,
                     arena_printf(arena, "%s.md", text_or(verdict->agent, "")));
}

/* The verdicts that were written together with this one, itself among them. */
static struct views batch_of(struct arena *arena, const struct view *verdict)
{
    const struct views all = run_folder_views(arena, path_folder(arena, verdict->path));
    struct views batch = { 0 };

    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->kind == VIEW_VERDICT &&
            llabs(written_ms(all.items[i]) - written_ms(verdict)) <= BATCH_MS)
            *ARRAY_PUSH(arena, &batch) = all.items[i];
    }
    return batch;
}

struct membership run_verdict_membership(struct arena *arena, const struct view *verdict)
{
    const struct strings folders = folders_to_search(arena, verdict);
    const struct view *index = find_index(arena, verdict, &folders);

    if (index) {
        struct membership membership = run_membership(arena, index);

        membership.index = index;
        return membership;
    }
    const struct view *relative = find_view(arena, verdict, &folders, "findings.json");
    const struct views batch = batch_of(arena, verdict);
    int64_t start_ms = written_ms(verdict);

    for (size_t i = 0; i < batch.count && !relative; i++) {
        relative = find_index(arena, batch.items[i], &folders);
        start_ms = smaller_known(start_ms, written_ms(batch.items[i]));
    }
    if (relative)
        return run_membership(arena, relative);
    const char *name = run_folder_name(arena, path_folder(arena, verdict->path));

    return (struct membership){ arena_printf(arena, "%s (%s)", name,
                                             timestamp_minute(arena, start_ms)) };
}

struct views run_verdicts_near(struct arena *arena, const struct view *index)
{
    const char *home = path_folder(arena, index->path);
    struct views verdicts = { 0 };

    for (size_t i = 0; index->agent && i < COUNT_OF(verdict_folders); i++) {
        const char *path = path_resolve(
            arena, arena_printf(arena, "%s/%s/%s.json", home, verdict_folders[i], index->agent));
        const struct view *view = path ? view_from_file(arena, path) : NULL;

        if (view && view->kind == VIEW_VERDICT && is_of_same_run(view, index))
            *ARRAY_PUSH(arena, &verdicts) = view;
    }
    return verdicts;
}
