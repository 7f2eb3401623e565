#include "ingest/git/versions.h"

#include "base/text.h"
#include "ingest/git/commits.h"
#include "ingest/git/edits.h"
#include "ingest/git/flips.h"
#include "ingest/git/news.h"
#include "ingest/git/snapshot.h"

/* A file, with the version of it that was read last: as a rule the next one follows that. */
struct trail {
    int64_t edits_left;
    git_oid blob;
    struct version version;
    struct buf text; /* of that version, if it has epics or tasks */
};

struct step {
    const struct repo_commit *commit;
    git_oid parent;
    git_oid other_parent;
    struct edit edit;
    struct trail *trail;
};

struct journey {
    struct versions *versions;
    const struct branch *branch;
    struct arena arena;
    struct map trails;        /* by path */
    ARRAY(struct step) steps; /* newest first */
};

void versions_note_written(struct versions *versions, const char *path)
{
    struct arena *arena = versions->wanted.arena;

    if (path && map_add(arena, &versions->written_set, path))
        strings_add(arena, &versions->written, arena_strdup(arena, path));
}

/* Like changes, tasks are dated by the author date, which a rebase leaves alone. */
static void date_by_author(struct version *version, const struct repo_commit *commit)
{
    for (size_t i = 0; i < version->facts.count; i++) {
        if (text_equal(fact_text(version->facts.items[i], "time_basis"), "commit"))
            fact_set_integer(version->facts.items[i], "time", commit->authored_ms);
    }
}

static struct news news_of(const struct journey *journey, const struct step *step,
                           const struct version *version)
{
    return (struct news){ version, step->commit->sequence_ms,
                          .is_last = !journey->branch->name && step->trail->edits_left == 0 };
}

/* A merge gives no changes of its own. It only settles which side's values hold. */
static void store_merged(const struct journey *journey, const struct step *step,
                         const struct version *merged)
{
    const struct branch *branch = journey->branch;
    const git_oid parents[] = { step->parent, step->other_parent };
    git_oid base = { { 0 } };

    git_merge_base(&base, branch->origin->repo->git, &parents[0], &parents[1]);
    struct version before[] = { snapshot_last_readable(branch, &parents[0], step->edit.path),
                                snapshot_last_readable(branch, &parents[1], step->edit.path),
                                snapshot_last_readable(branch, &base, step->edit.path) };
    struct news news = news_of(journey, step, merged);

    if (!git_oid_is_zero(&base)) {
        news.parent = &before[0];
        news.other_parent = &before[1];
        news.base = &before[2];
    }
    news_store(branch, &journey->versions->renames, &news);
    for (size_t i = 0; i < COUNT_OF(before); i++)
        arena_free(&before[i].arena);
}

static int store_successor(const struct journey *journey, const struct step *step,
                           const struct version *earlier, struct version *later, struct error *err)
{
    const struct branch *branch = journey->branch;
    const struct occasion occasion = { step->edit.path, step->commit };
    struct versions *versions = journey->versions;
    struct news news = news_of(journey, step, later);

    /* Two files of one name may have nothing to do with each other. */
    if (earlier->is_readable && (text_equal(step->edit.earlier_path, step->edit.path) ||
                                 version_shares_fact(earlier, later))) {
        if (renames_follow(&versions->renames, branch, earlier, later, news.observed_ms, err) < 0)
            return -1;
        changes_put(branch->reading->writer, &occasion, earlier, later, &versions->told);
        news.parent = earlier;
    }
    date_by_author(later, step->commit);
    news_store(branch, &versions->renames, &news);
    return 0;
}

static bool follows_trail(const struct step *step)
{
    return !step->commit->is_merge && step->trail->version.is_readable &&
           git_oid_equal(&step->trail->blob, &step->edit.earlier_blob);
}

static int store(const struct journey *journey, const struct step *step, struct version *version,
                 struct error *err)
{
    struct version earlier = { 0 };

    if (step->commit->is_merge) {
        date_by_author(version, step->commit);
        store_merged(journey, step, version);
        return 0;
    }
    if (follows_trail(step))
        return store_successor(journey, step, &step->trail->version, version, err);
    if (step->edit.earlier_path)
        earlier = snapshot_last_readable(journey->branch, &step->parent, step->edit.earlier_path);
    const int result = store_successor(journey, step, &earlier, version, err);

    arena_free(&earlier.arena);
    return result;
}

static void note_version(const struct journey *journey, const struct step *step,
                         const struct file_record *record, const struct version *version)
{
    struct versions *versions = journey->versions;
    struct arena *arena = versions->wanted.arena;

    if (version->is_too_large)
        strings_add_once(arena, &versions->too_large, arena_strdup(arena, step->edit.path));
    versions->lacks_some = versions->lacks_some || version->is_missing;
    versions->read += record->format && record->outcome == FILE_IMPORTED && !step->commit->is_merge;
    versions->has_workflow = versions->has_workflow || commits_matter_to(record);
    if (!journey->branch->name && version->facts.count > 0) {
        versions_note_written(versions, step->edit.path);
        versions_note_written(versions, step->edit.earlier_path);
    }
}

/* Empty if it cannot be had, or is not plain text. */
static struct buf text_of(const struct journey *journey, const git_oid *id)
{
    git_repository *git = journey->branch->origin->repo->git;
    git_blob *blob = NULL;
    struct buf text = { 0 };

    if (!repo_blob_is_too_large(git, id) && git_blob_lookup(&blob, git, id) == 0 &&
        !memchr(git_blob_rawcontent(blob), '\0', (size_t)git_blob_rawsize(blob)))
        buf_add(&text, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob));
    git_blob_free(blob);
    return text;
}

/* Compares just the flipped entries, and brings the trail's version up to date. */
static int store_flips(const struct journey *journey, const struct step *step,
                       const struct flips *flips, struct error *err)
{
    struct version earlier = { .is_readable = true };
    struct version later = { .is_readable = true };

    for (size_t i = 0; i < flips->count; i++) {
        version_add(&earlier, flips->items[i].fact);
        fact_set_text(flips->items[i].fact, "status", flips->items[i].status);
        version_add(&later, flips->items[i].fact);
    }
    const int result = store_successor(journey, step, &earlier, &later, err);

    journey->versions->read++;
    arena_free(&earlier.arena);
    arena_free(&later.arena);
    return result;
}

/* 1 if the step only flips statuses and is now taken, 0 if it must be read whole, -1 on failure. */
static int take_shortcut(const struct journey *journey, const struct step *step, struct error *err)
{
    struct trail *trail = step->trail;

    if (trail->text.length == 0 || trail->edits_left == 0 || !follows_trail(step))
        return 0;
    struct buf text = text_of(journey, &step->edit.blob);
    struct arena arena = { 0 };
    struct flips flips = { 0 };
    int result =
        flips_find(&trail->version, buf_text(&trail->text), buf_text(&text), &arena, &flips);

    if (result && store_flips(journey, step, &flips, err) < 0)
        result = -1;
    buf_free(&trail->text);
    trail->text = text;
    arena_free(&arena);
    return result;
}

static void forget_version(struct trail *trail)
{
    arena_free(&trail->version.arena);
    buf_free(&trail->text);
}

static int read_whole(const struct journey *journey, const struct step *step, struct error *err)
{
    struct trail *trail = step->trail;
    struct version version = { .is_only_compared = step->commit->is_merge };
    struct file_record record = { .label = step->edit.path };
    int result = snapshot_read_blob(journey->branch, &step->edit.blob, step->commit->sequence_ms,
                                    &record, &version, err);

    note_version(journey, step, &record, &version);
    if (result == 0 && version.is_readable && version.facts.count > 0)
        result = store(journey, step, &version, err);
    forget_version(trail);
    trail->version = version;
    if (version.facts.count > 0 && trail->edits_left > 0)
        trail->text = text_of(journey, &step->edit.blob);
    return result;
}

static int take_step(const struct journey *journey, const struct step *step, struct error *err)
{
    step->trail->edits_left--;
    int result = take_shortcut(journey, step, err);

    if (result == 0)
        result = read_whole(journey, step, err);
    step->trail->blob = step->edit.blob;
    if (step->trail->edits_left == 0)
        forget_version(step->trail);
    return result;
}

static int add_steps(struct journey *journey, const struct repo_commit *commit, struct error *err)
{
    const struct repo *repo = journey->branch->origin->repo;
    struct arena *arena = &journey->arena;
    struct edits edits = { 0 };

    if (edits_find(repo, commit, &journey->versions->wanted, arena, &edits, err) < 0) {
        journey->versions->lacks_some = repo_is_partial(repo);
        return journey->versions->lacks_some ? 0 : -1;
    }
    for (size_t i = 0; i < edits.files.count; i++) {
        const struct edit *edit = &edits.files.items[i];
        struct trail *trail = map_get(&journey->trails, edit->path);

        if (!trail) {
            trail = arena_alloc(arena, sizeof *trail);
            map_put(arena, &journey->trails, edit->path, trail);
        }
        trail->edits_left++;
        *ARRAY_PUSH(arena, &journey->steps) =
            (struct step){ commit, edits.parent, edits.other_parent, *edit, trail };
    }
    return 0;
}

/* Moves are found from new to old, but each version builds on the one before. */
static int travel(struct journey *journey, const struct repo_log *log, struct error *err)
{
    for (size_t i = 0; i < log->count; i++) {
        /* What is merged into an epic branch is as a rule HEAD's, and older than HEAD by now. */
        if (!(journey->branch->name && log->items[i].is_merge) &&
            add_steps(journey, &log->items[i], err) < 0)
            return -1;
    }
    if (journey->steps.count > 0 &&
        renames_load(&journey->versions->renames, journey->branch, err) < 0)
        return -1;
    for (size_t i = journey->steps.count; i-- > 0;) {
        if (take_step(journey, &journey->steps.items[i], err) < 0)
            return -1;
    }
    return 0;
}

int versions_import(struct versions *versions, const struct branch *branch, struct error *err)
{
    const struct wanted *wanted = &versions->wanted;
    struct journey journey = { versions, branch };
    struct stretch stretch;

    if (wanted->files.count + wanted->folders.count == 0)
        return 0;
    if (stretch_open(&stretch, branch, versions->purpose, wanted->arena, err) < 0 ||
        stretch_list(&stretch, branch, wanted->arena, err) < 0)
        return -1;
    const int result = travel(&journey, &stretch.log, err);

    for (size_t i = 0; i < journey.steps.count; i++)
        forget_version(journey.steps.items[i].trail);
    arena_free(&journey.arena);
    return result < 0 ? -1 : stretch_finish(&stretch, branch, err);
}
