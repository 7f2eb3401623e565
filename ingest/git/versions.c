#include "base/bounds.h"
#include "ingest/git/search.h"
#include "ingest/story_keys.h"

/* A file, with the version of it that was read last: as a rule the next one follows that. */
struct trail {
    int64_t edits_left;
    git_oid blob;
    struct version version;
    struct buf text; /* of that version, if it has epics or tasks */
};

struct step {
    struct search *search;
    const struct branch *branch;
    const struct edit *edit;
    struct trail *trail;
    struct occasion occasion;
    struct arena scratch;
};

/* The record has its label, and gets text in the version's arena. */
static void read_blob(const struct search *search, const git_blob *blob, int64_t time_ms,
                      struct file_record *record, struct version *version)
{
    const struct provenance provenance = { search->origin, time_ms, "commit" };
    struct reading reading = *search->reading;

    reading.version = version;
    reading_version(&reading, &provenance, git_blob_rawcontent(blob),
                    (size_t)git_blob_rawsize(blob), record, &version->arena);
    version->is_readable = record->outcome == FILE_IMPORTED && record->facts > 0;
}

struct version versions_last_readable(const struct search *search, const char *revision,
                                      const char *path)
{
    git_commit *commit = path ? repo_look_up(search->repo, revision) : NULL;
    struct version version = { 0 };
    git_oid tried = { { 0 } };

    for (; commit && !version.is_readable; commit = repo_step_back(commit)) {
        const git_oid id = repo_file_in(commit, path);

        if (git_oid_is_zero(&id))
            break;
        if (git_oid_equal(&id, &tried) || repo_blob_is_too_large(search->repo->git, &id))
            continue;
        git_blob *blob = repo_blob(search->repo->git, &id);

        if (!blob)
            break;
        tried = id;
        arena_free(&version.arena);
        version = (struct version){ .is_only_compared = true };
        read_blob(search, blob, UNKNOWN, &(struct file_record){ .label = path }, &version);
        git_blob_free(blob);
    }
    git_commit_free(commit);
    return version;
}

static const char *parent_of(struct step *step, int number)
{
    return arena_printf(&step->scratch, "%s^%d", git_oid_tostr_s(&step->edit->commit->id), number);
}

static void store_merge(struct step *step, struct version *merged)
{
    struct search *search = step->search;
    const char *base =
        repo_merge_base(search->repo, &step->scratch, parent_of(step, 1), parent_of(step, 2));

    if (!base || repo_has_commit(search->repo, parent_of(step, 3), NULL)) {
        changes_store(search, &step->occasion, NULL, merged);
        return;
    }
    struct version sides[] = { versions_last_readable(search, parent_of(step, 1), step->edit->path),
                               versions_last_readable(search, parent_of(step, 2), step->edit->path),
                               versions_last_readable(search, base, step->edit->path) };
    struct occasion occasion = step->occasion;

    occasion.other_parent = &sides[1];
    occasion.base = &sides[2];
    changes_store(search, &occasion, &sides[0], merged);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        arena_free(&sides[i].arena);
}

static bool follows_trail(const struct step *step)
{
    return !step->edit->commit->is_merge && step->trail->version.is_readable &&
           git_oid_equal(&step->trail->blob, &step->edit->earlier_blob);
}

static void store_successor(struct step *step, struct version *later)
{
    const struct edit *edit = step->edit;
    struct version *earlier = &step->trail->version;
    bool is_same_file = text_equal(edit->earlier_path, edit->path);

    if (!follows_trail(step)) {
        arena_free(&earlier->arena);
        *earlier = versions_last_readable(step->search, parent_of(step, 1), edit->earlier_path);
    }
    /* Two files of one name may have nothing to do with each other. */
    for (size_t i = 0; i < earlier->facts.count && !is_same_file; i++)
        is_same_file = version_find(later, earlier->facts.items[i]);
    changes_store(step->search, &step->occasion,
                  earlier->is_readable && is_same_file ? earlier : NULL, later);
}

static void read_whole(struct step *step, const git_blob *blob, struct version *version)
{
    struct search *search = step->search;
    const struct repo_commit *commit = step->edit->commit;
    struct file_record record = { .label = step->edit->path };

    read_blob(search, blob, commit->sequence_ms, &record, version);
    search->summary->versions_read +=
        record.format && record.outcome == FILE_IMPORTED && !commit->is_merge;
    search->has_workflow = search->has_workflow || commits_matter_to(&record);
    if (!step->branch->name && version->facts.count > 0) {
        working_copy_note_written(search, step->edit->path);
        working_copy_note_written(search, step->edit->earlier_path);
    }
    if (!version->is_readable || version->facts.count == 0)
        return;
    /* Like changes, tasks are dated by the author date, which a rebase leaves alone. */
    for (size_t i = 0; i < version->facts.count; i++) {
        if (text_equal(fact_text(version->facts.items[i], "time_basis"), "commit"))
            fact_set_integer(version->facts.items[i], "time", commit->authored_ms);
    }
    if (commit->is_merge)
        store_merge(step, version);
    else
        store_successor(step, version);
}

/* The constant for a line's last word, if the importer stores that as it is; else NULL. */
static const char *usual_status(const char *word)
{
    static const char *const words[] = { "backlog",     "drafted", "contexted", "ready-for-dev",
                                         "in-progress", "review",  "done" };
    const size_t length = strcspn(word, "\r\n");

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strlen(words[i]) == length && strncmp(words[i], word, length) == 0)
            return words[i];
    }
    return NULL;
}

/* Adds the line's fact with its new status. False unless they are "key: old" and "key: new". */
static bool add_flip(const struct version *earlier, const char *old, const char *new, int64_t line,
                     struct version *flipped)
{
    const size_t colon = strcspn(old, ":\n");
    const size_t start = colon + strlen(": ");

    if (!text_starts_with(old + colon, ": ") || strncmp(old, new, start) != 0)
        return false;
    const char *key = text_skip_space(arena_strndup(&flipped->arena, old, colon));
    const char *epic = sprint_epic_key(&flipped->arena, key).id;
    const struct fact *fact = epic ? map_get(&earlier->epics, epic) : map_get(&earlier->tasks, key);
    const char *old_status = usual_status(old + start);
    const char *new_status = usual_status(new + start);

    if (!fact || !old_status || !new_status || fact_integer(fact, "source_line") != line ||
        !text_equal(fact_text(fact, "status"), old_status))
        return false;
    fact_set_text(version_add(flipped, fact), "status", new_status);
    return true;
}

/* False if the text differs from the trail's in anything but statuses. */
static bool find_flips(const struct trail *trail, const char *new, struct version *flipped)
{
    const char *old = trail->text.data;

    for (int64_t line = 1;; line++) {
        const char *old_end = strchr(old, '\n');
        const char *new_end = strchr(new, '\n');

        if (!old_end || !new_end)
            return strcmp(old, new) == 0;
        if (strncmp(old, new, (size_t)(new_end - new) + 1) != 0 &&
            !add_flip(&trail->version, old, new, line, flipped))
            return false;
        old = old_end + 1;
        new = new_end + 1;
    }
}

/*
 * Most commits of a sprint status only change a status or two. Finding those in the text spares
 * parsing the whole file for each, which grows with the square of a project's age.
 */
static bool take_shortcut(struct step *step, const char *text)
{
    struct version earlier = { 0 };
    struct version later = { 0 };
    const bool is_taken = step->trail->text.length > 0 && follows_trail(step) &&
                          find_flips(step->trail, text, &later);

    for (size_t i = 0; is_taken && i < later.facts.count; i++) {
        struct fact *fact = version_find(&step->trail->version, later.facts.items[i]);

        version_add(&earlier, fact);
        *fact = *later.facts.items[i];
    }
    if (is_taken)
        changes_store(step->search, &step->occasion, &earlier, &later);
    step->search->summary->versions_read += is_taken;
    arena_free(&earlier.arena);
    arena_free(&later.arena);
    return is_taken;
}

static git_blob *load_blob(struct search *search, const struct edit *edit)
{
    git_blob *blob = repo_blob(search->repo->git, &edit->blob);
    struct error err;

    if (blob)
        return blob;
    repo_error(&err, "cannot read a committed file");
    if (repo_blob_is_too_large(search->repo->git, &edit->blob))
        search_tell(search, "a committed version of '%s' was not read: more than %d MB", edit->path,
                    BOUND_COMMITTED_MB);
    else
        search_miss_object(search, &err);
    return NULL;
}

/* A file's last version is always read whole. */
static void take_step(struct step *step)
{
    struct trail *trail = step->trail;
    git_blob *blob = search_goes_on(step->search) ? load_blob(step->search, step->edit) : NULL;
    const size_t size = blob ? (size_t)git_blob_rawsize(blob) : 0;
    struct buf text = { 0 };

    if (blob && trail->edits_left > 0 && !memchr(git_blob_rawcontent(blob), '\0', size))
        buf_add(&text, git_blob_rawcontent(blob), size);
    if (text.length == 0 || !take_shortcut(step, text.data)) {
        struct version version = { .is_only_compared = step->edit->commit->is_merge };

        if (blob)
            read_whole(step, blob, &version);
        arena_free(&trail->version.arena);
        trail->version = version;
    }
    if (trail->version.facts.count == 0)
        buf_free(&text);
    if (trail->edits_left == 0)
        arena_free(&trail->version.arena);
    buf_free(&trail->text);
    trail->text = text;
    trail->blob = step->edit->blob;
    git_blob_free(blob);
    arena_free(&step->scratch);
}

/* Moves are found from new to old, but each version builds on the one before. */
void versions_import(struct search *search, const struct branch *branch)
{
    if (search->files.count + search->folders.count == 0)
        return;
    const struct ref_mark mark = mark_load(search, branch->ref, search->purpose);
    const struct repo_log log = mark_list_unread(search, &mark, branch);
    struct arena arena = { 0 };
    edit_list edits = { 0 };
    struct map trails = { 0 };
    struct map edits_left = { 0 };

    for (size_t i = 0; i < log.count && search_goes_on(search); i++) {
        /* What is merged into an epic branch is as a rule HEAD's, and older than HEAD by now. */
        if (!branch->name || !log.items[i].is_merge)
            edits_add(search, &log.items[i], &arena, &edits);
    }
    for (size_t i = 0; i < edits.count; i++)
        map_count(&arena, &edits_left, edits.items[i].path);
    for (size_t i = edits.count; i-- > 0;) {
        const struct edit *edit = &edits.items[i];
        struct step step = { search, branch, edit,
                             map_record(&arena, &trails, edit->path, sizeof *step.trail) };

        step.trail->edits_left = --*map_counter(&arena, &edits_left, edit->path);
        step.occasion = (struct occasion){ edit->path, edit->commit, edit->commit->authored_ms,
                                           edit->commit->sequence_ms,
                                           !branch->name && !step.trail->edits_left };
        take_step(&step);
    }
    arena_free(&arena);
    mark_move(search, &mark, branch->tip);
}
