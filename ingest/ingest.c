#include "ingest/ingest.h"

#include <stdatomic.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/guardkit/twins.h"
#include "ingest/formats/junit/junit.h"
#include "ingest/formats/verdicts/shelf.h"
#include "ingest/history.h"

enum {
    /* For a few files, as from a hook, looking each one up beats loading all records. */
    MOST_SINGLE_LOOKUPS = 16,
    NANOSECONDS_PER_MS = 1000000
};

struct job {
    const struct found_file *found;
    const struct file_record *previous;
    struct provenance provenance;
    struct file_record *record;
    int64_t signature;
};

struct work {
    const struct ingest_request *request;
    struct reading reading;
    struct shelf *shelf;
    ARRAY(struct job) jobs;
    struct map folder_states; /* of the folders that were walked, as int64_t */
    struct map edited_lists;  /* their copy_key from before the edit */
    int64_t bytes_in_all;
    atomic_size_t next_job;
    _Atomic int64_t bytes_done;
};

struct worker {
    struct work *work;
    struct arena arena; /* holds the text of the records that it fills */
    bool reports_progress;
    pthread_t thread;
};

static int load_previous(sqlite3 *db, const struct discovery *discovery, struct map *by_path,
                         struct file_records *records, struct error *err)
{
    struct arena *arena = discovery->arena;
    const bool loads_all = discovery->files.count > MOST_SINGLE_LOOKUPS || discovery->folders.count;

    if (loads_all && files_load(db, arena, NULL, records, err) < 0)
        return -1;
    for (size_t i = 0; !loads_all && i < discovery->files.count; i++) {
        if (files_load(db, arena, discovery->files.items[i].path, records, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < records->count; i++)
        map_put(arena, by_path, records->items[i].path, &records->items[i]);
    return 0;
}

/* A bad file that has been removed is no longer worth a line in the report. */
static int forget_removed_problems(sqlite3 *db, const struct discovery *discovery,
                                   const struct file_records *records, struct error *err)
{
    for (size_t i = 0; i < records->count; i++) {
        const struct file_record *record = &records->items[i];

        if (record->outcome != FILE_IMPORTED && !map_get(&discovery->seen, record->path) &&
            !file_exists(record->path) && files_forget(db, record->path, err) < 0)
            return -1;
    }
    return 0;
}

static void note_folder_states(struct work *work, const struct discovery *discovery)
{
    for (size_t i = 0; i < discovery->files.count; i++) {
        const struct found_file *found = &discovery->files.items[i];
        const int64_t state[] = { found->size, found->mtime_ns };

        if (found->problem || found->is_stream || found->found_by == FOUND_BY_NAME)
            continue;
        int64_t *folder_state = map_counter(discovery->arena, &work->folder_states,
                                            path_folder(discovery->arena, found->path));

        *folder_state = (int64_t)hash_text(hash_bytes((uint64_t)*folder_state, state, sizeof state),
                                           found->path);
    }
}

static struct provenance provenance_of(const struct work *work, const struct found_file *found,
                                       struct arena *arena)
{
    const int64_t flag_ms = work->request->settings->import.time_ms;
    const bool must_be_ours = found->found_by == FOUND_AMONG_TRANSCRIPTS;
    const char *folder = found->is_stream || must_be_ours ? NULL : path_folder(arena, found->path);
    const struct origin *origin = origins_find(work->reading.origins, folder);
    const int64_t *folder_state = folder ? map_get(&work->folder_states, folder) : NULL;
    const bool is_by_flag = is_known(flag_ms) || found->is_stream;

    return (struct provenance){
        .origin = origin,
        .time_ms = is_by_flag ? flag_ms : found->mtime_ns / NANOSECONDS_PER_MS,
        .time_basis = is_by_flag ? "flag" : "mtime",
        .must_be_ours = must_be_ours,
        .folder_state = folder_state ? *folder_state : UNKNOWN,
        .shelf = work->shelf,
    };
}

static bool may_have_new_neighbours(const struct job *job)
{
    const struct importer *importer = importer_named(job->previous->format);
    const int64_t folder_state = job->provenance.folder_state;

    if (!importer || importer->upkeep != UPKEEP_NEIGHBOURS)
        return false;
    return !importer->asks_own_folder_only || !is_known(folder_state) ||
           job->previous->content_hash != folder_state;
}

/* Equal for checklists that were copies of each other, and so one list. NULL for other files. */
static const char *copy_key(struct arena *arena, const struct file_record *record)
{
    if (!record || !text_equal(record->format, task_list_importer.name))
        return NULL;
    return hash_label(arena, (uint64_t)record->content_hash);
}

static bool is_copy_of_edited_list(const struct work *work, const struct file_record *record,
                                   struct arena *arena)
{
    const char *key = copy_key(arena, record);

    return key && map_get(&work->edited_lists, key);
}

/* A search passes over much that is read when it is named. */
static bool is_owed_a_reading(const struct job *job)
{
    return job->previous->outcome == FILE_ELSEWHERE && job->found->found_by != FOUND_BY_SEARCH &&
           !job->provenance.must_be_ours;
}

static void plan_job(struct work *work, const struct found_file *found, const struct map *previous,
                     struct ingested_file *file, struct arena *arena)
{
    struct job job = { found, map_get(previous, found->path), provenance_of(work, found, arena),
                       &file->record };
    const uint64_t options = reading_options_hash(&work->reading, job.provenance.origin);
    /* A database's changes reach its log long before they reach its file. */
    const int64_t log_mtime_ns = file_mtime_ns(arena_printf(arena, "%s-wal", found->path));
    const int64_t state[] = { found->size, found->mtime_ns, job.provenance.must_be_ours,
                              log_mtime_ns };

    job.signature = (int64_t)hash_bytes(options, state, sizeof state);
    file->record = (struct file_record){ .signature = job.signature };
    file->is_unchanged = job.previous && job.previous->signature == job.signature &&
                         !is_owed_a_reading(&job) &&
                         !is_copy_of_edited_list(work, job.previous, arena);
    if (file->is_unchanged && !may_have_new_neighbours(&job)) {
        file->record = *job.previous;
        return;
    }
    file->record.path = found->path;
    file->record.label = found->is_stream
                             ? "standard input"
                             : path_public(arena, found->path, job.provenance.origin->top);
    *ARRAY_PUSH(arena, &work->jobs) = job;
    work->bytes_in_all += found->size;
}

/* When one of two equal checklists is edited they become two lists, and each needs its items. */
static void plan_former_copies(struct work *work, const struct discovery *discovery,
                               const struct map *previous, struct ingest_summary *summary)
{
    struct arena *arena = &summary->arena;

    for (size_t i = 0; i < work->jobs.count; i++) {
        const char *key = copy_key(arena, work->jobs.items[i].previous);

        if (key)
            map_add(arena, &work->edited_lists, key);
    }
    for (size_t i = 0; i < summary->files.count; i++) {
        struct ingested_file *file = &summary->files.items[i];

        if (file->is_unchanged && is_copy_of_edited_list(work, &file->record, arena))
            plan_job(work, &discovery->files.items[i], previous, file, arena);
    }
}

static void plan(struct work *work, const struct discovery *discovery, const struct map *previous,
                 struct ingest_summary *summary)
{
    struct arena *arena = &summary->arena;

    summary->files.count = summary->files.capacity = discovery->files.count;
    summary->files.items = arena_array(arena, summary->files.count, sizeof *summary->files.items);
    for (size_t i = 0; i < discovery->files.count; i++) {
        const struct found_file *found = &discovery->files.items[i];
        struct ingested_file *file = &summary->files.items[i];

        file->shown = found->shown;
        file->found_by = found->found_by;
        if (found->problem)
            reading_reject(&file->record, arena, FILE_FAILED, 0, found->problem);
        else
            plan_job(work, found, previous, file, arena);
    }
    plan_former_copies(work, discovery, previous, summary);
}

static void do_job(struct worker *worker, const struct job *job)
{
    struct work *work = worker->work;

    if (job->found->is_stream)
        reading_stream(&work->reading, &job->provenance, job->record, &worker->arena);
    else
        reading_file(&work->reading, &job->provenance, job->found->found_by, job->previous,
                     job->record, &worker->arena);
    work->bytes_done += job->found->size;
    if (worker->reports_progress && work->request->progress)
        work->request->progress(work->bytes_done, work->bytes_in_all);
}

/* Of two checklists that share an item, the first keeps its plain id. So no threads may race. */
static bool may_be_checklist(const struct job *job)
{
    return strstr(path_base(job->found->path), ".md") != NULL;
}

/* Format 1 dated some values by a checkout's mtime, and mixed the ticks of like-named checklists.
 */
static void age_outdated_facts(const struct work *work)
{
    struct writer *writer = work->reading.writer;
    struct error err;

    for (size_t i = 0; i < work->jobs.count && !writer->has_failed; i++) {
        const struct file_record *previous = work->jobs.items[i].previous;
        const struct importer *importer = previous ? importer_named(previous->format) : NULL;

        if (importer && importer->upkeep == UPKEEP_OVERWRITTEN &&
            previous->signature == FILE_OUTDATED && files_age_facts(writer->db, previous, &err) < 0)
            writer_fail(writer, &err);
    }
}

static void *do_jobs(void *context)
{
    struct worker *worker = context;
    struct work *work = worker->work;

    while (!work->reading.writer->has_failed) {
        const size_t index = atomic_fetch_add(&work->next_job, 1);

        if (index >= work->jobs.count)
            break;
        if (!may_be_checklist(&work->jobs.items[index]))
            do_job(worker, &work->jobs.items[index]);
    }
    return NULL;
}

/* Merging ignores order, so any number of threads gives the same facts. */
static void do_all_jobs(struct work *work, struct arena *arena)
{
    const size_t wanted = (size_t)work->request->settings->threads;
    struct worker *workers = arena_array(arena, wanted, sizeof *workers);
    size_t started = 1;

    json_object_seed(0);
    for (; started < wanted && started < work->jobs.count; started++) {
        workers[started].work = work;
        if (pthread_create(&workers[started].thread, NULL, do_jobs, &workers[started]) != 0)
            break;
    }
    workers[0] = (struct worker){ work, .reports_progress = true };
    for (size_t i = 0; i < work->jobs.count && !work->reading.writer->has_failed; i++) {
        if (may_be_checklist(&work->jobs.items[i]))
            do_job(&workers[0], &work->jobs.items[i]);
    }
    do_jobs(&workers[0]);
    for (size_t i = 0; i < started; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        arena_adopt(arena, &workers[i].arena);
    }
}

/* A part that was cut before its first element reaches no importer, so its name must tell. */
static void join_test_runs(struct work *work, struct arena *arena)
{
    for (size_t i = 0; i < work->jobs.count; i++) {
        const struct job *job = &work->jobs.items[i];

        if (job->record->outcome != FILE_IMPORTED && junit_is_part_name(job->found->path))
            junit_add_broken_part(work->reading.junit, job->record, job->found->mtime_ns);
    }
    /* Were only some parts on record, the next import would take the rest for another run. */
    work->reading.writer->holds_commits = true;
    junit_join_parts(&work->reading, arena);
    writer_flush(work->reading.writer);
    work->reading.writer->holds_commits = false;
}

static void join_guardkit_attempts(const struct work *work)
{
    for (size_t i = 0; i < work->jobs.count; i++) {
        if (text_starts_with(work->jobs.items[i].record->format, "guardkit-")) {
            guardkit_fold_twins(work->reading.writer);
            return;
        }
    }
}

/* Until now, an import that was cut short had to read them again, or lose their changes. */
static void sign_overwritten_files(const struct work *work)
{
    for (size_t i = 0; i < work->jobs.count; i++) {
        const struct job *job = &work->jobs.items[i];
        const struct importer *importer = importer_named(job->record->format);

        if (job->found->is_stream || job->record->outcome != FILE_IMPORTED || !importer ||
            importer->upkeep != UPKEEP_OVERWRITTEN)
            continue;
        job->record->signature = job->signature;
        writer_finish(work->reading.writer, &(struct batch){ 0 }, true, job->record);
    }
}

static struct discovery discover(const struct ingest_request *request, struct arena *arena)
{
    struct discovery discovery = { .arena = arena, .settings = request->settings };

    discover_close_agent_folders(&discovery);
    for (size_t i = 0; i < request->paths.count; i++)
        discover_path(&discovery, request->paths.items[i]);
    if (request->paths.count == 0)
        discover_default(&discovery);
    if (request->settings->reads_transcripts)
        discover_transcripts(&discovery);
    return discovery;
}

static void keep_projects_together(struct writer *writer, const struct repositories *known,
                                   int64_t now_ms)
{
    const bool has_added = store_added(writer->store) > 0;
    struct error err;

    writer_flush(writer);
    if (!writer->has_failed && (store_flush(writer->store, &err) < 0 ||
                                repositories_save(writer->db, known, now_ms, &err) < 0 ||
                                (has_added && repositories_merge_renamed(writer->db, &err) < 0)))
        writer_fail(writer, &err);
}

int ingest(sqlite3 *db, const struct ingest_request *request, struct ingest_summary *summary,
           struct error *err)
{
    const struct discovery discovery = discover(request, &summary->arena);
    struct file_records records = { 0 };
    struct map previous = { 0 };
    struct repositories known = { .arena = &summary->arena };
    struct origins origins;
    struct writer writer;
    struct junit_shared junit = { 0 };
    struct shelf shelf = { .lock = PTHREAD_MUTEX_INITIALIZER };
    struct work work = { request,
                         { request->settings, &origins, &writer, &junit, .discovery = &discovery },
                         &shelf };

    summary->looked_at = discovery.looked_at;
    if (repositories_load(db, &known, err) < 0 ||
        load_previous(db, &discovery, &previous, &records, err) < 0 ||
        forget_removed_problems(db, &discovery, &records, err) < 0)
        return error_wrap(err, "cannot use the database");
    origins_init(&origins, request->settings, &known);
    /* This repository is put on record even if only its history is read. */
    origins_find(&origins, NULL);
    writer_init(&writer, db);
    note_folder_states(&work, &discovery);
    plan(&work, &discovery, &previous, summary);
    age_outdated_facts(&work);
    writer_start_timekeeper(&writer);
    do_all_jobs(&work, &summary->arena);
    writer_stop_timekeeper(&writer);
    writer_flush(&writer);
    join_test_runs(&work, &summary->arena);
    join_guardkit_attempts(&work);
    keep_projects_together(&writer, &known, request->settings->now_ms);
    if (!request->skips_history)
        history_import(&work.reading, &discovery.folders, request->paths.count == 0, summary);
    sign_overwritten_files(&work);
    summary->facts_added = store_added(writer.store);
    arena_free(&shelf.arena);
    arena_free(&junit.arena);
    origins_free(&origins);
    return writer_close(&writer, err);
}
