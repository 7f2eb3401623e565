#include "ingest/ingest.h"

#include <stdatomic.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/junit/junit.h"
#include "ingest/formats/verdicts/verdicts.h"
#include "ingest/reading.h"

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
    struct map previous;      /* the records from last time, by path */
    struct map folder_states; /* of the folders that were walked, as int64_t */
    struct map edited_lists;  /* their copy_key from before the edit */
    int64_t bytes_in_all;
    atomic_size_t next_job;
    _Atomic int64_t bytes_done;
};

struct worker {
    struct work *work;
    struct arena arena; /* holds the text of the records that it fills */
    bool is_first;      /* it is the caller's thread */
    pthread_t thread;
};

static int load_previous(sqlite3 *db, const struct discovery *discovery, struct map *by_path,
                         struct error *err)
{
    struct arena *arena = discovery->arena;
    const bool loads_all = discovery->files.count > MOST_SINGLE_LOOKUPS || discovery->folders.count;
    struct file_records records = { 0 };
    int result = loads_all ? files_load(db, arena, NULL, &records, err) : 0;

    for (size_t i = 0; result == 0 && !loads_all && i < discovery->files.count; i++)
        result = files_load(db, arena, discovery->files.items[i].path, &records, err);
    for (size_t i = 0; result == 0 && i < records.count; i++) {
        struct file_record *record = &records.items[i];

        map_put(arena, by_path, record->path, record);
        /* A bad file that has been removed is no longer worth a line in the report. */
        if (record->outcome != FILE_IMPORTED && !map_get(&discovery->seen, record->path) &&
            !file_exists(record->path))
            result = files_forget(db, record->path, err);
    }
    return result;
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
    const bool is_list = record && text_equal(record->format, task_list_importer.name);

    return is_list ? hash_label(arena, (uint64_t)record->content_hash) : NULL;
}

static struct job job_for(const struct work *work, const struct found_file *found,
                          struct ingested_file *file, struct arena *arena)
{
    struct job job = { found, map_get(&work->previous, found->path),
                       provenance_of(work, found, arena), &file->record };
    const uint64_t options = reading_options_hash(&work->reading, job.provenance.origin);
    /* A database's changes reach its log long before they reach its file. */
    const int64_t log_mtime_ns = text_ends_with(found->path, ".jsonl")
                                     ? 0
                                     : file_mtime_ns(arena_printf(arena, "%s-wal", found->path));
    const int64_t state[] = { found->size, found->mtime_ns, job.provenance.must_be_ours,
                              log_mtime_ns };

    job.signature = (int64_t)hash_bytes(options, state, sizeof state);
    return job;
}

static void add_job(struct work *work, const struct job *job, struct arena *arena)
{
    const char *path = job->found->path;
    const char *label = job->found->is_stream
                            ? "standard input"
                            : path_public(arena, path, job->provenance.origin->top);

    *job->record = (struct file_record){ path, label, .signature = job->signature };
    *ARRAY_PUSH(arena, &work->jobs) = *job;
    work->bytes_in_all += job->found->size;
}

static void plan_file(struct work *work, const struct found_file *found, struct ingested_file *file,
                      struct arena *arena)
{
    const struct job job = job_for(work, found, file, arena);
    /* A search passes over much that is read when it is named. */
    const bool is_owed = job.previous && job.previous->outcome == FILE_ELSEWHERE &&
                         found->found_by != FOUND_BY_SEARCH && !job.provenance.must_be_ours;

    file->is_unchanged = job.previous && job.previous->signature == job.signature && !is_owed;
    if (file->is_unchanged && !may_have_new_neighbours(&job)) {
        file->record = *job.previous;
        return;
    }
    add_job(work, &job, arena);
    if (copy_key(arena, job.previous))
        map_add(arena, &work->edited_lists, copy_key(arena, job.previous));
}

static void plan(struct work *work, const struct discovery *discovery,
                 struct ingest_summary *summary)
{
    struct arena *arena = &summary->arena;
    const struct found_file *found = discovery->files.items;
    struct ingested_file *files = arena_array(arena, discovery->files.count, sizeof *files);

    summary->files.count = summary->files.capacity = discovery->files.count;
    summary->files.items = files;
    for (size_t i = 0; i < summary->files.count; i++) {
        files[i] = (struct ingested_file){ found[i].shown, found[i].found_by };
        if (found[i].problem)
            reading_reject(&files[i].record, arena, FILE_FAILED, 0, found[i].problem);
        else
            plan_file(work, &found[i], &files[i], arena);
    }
    /* An edit to one of two equal checklists makes two lists, and each needs its items. */
    for (size_t i = 0; i < summary->files.count; i++) {
        const char *key = files[i].is_unchanged ? copy_key(arena, &files[i].record) : NULL;

        if (!key || !map_get(&work->edited_lists, key))
            continue;
        const struct job job = job_for(work, &found[i], &files[i], arena);

        files[i].is_unchanged = false;
        add_job(work, &job, arena);
    }
}

static bool is_overwritten(const struct file_record *record)
{
    const struct importer *importer = record ? importer_named(record->format) : NULL;

    return importer && importer->upkeep == UPKEEP_OVERWRITTEN;
}

/* Format 1 dated some values by a checkout's mtime, and mixed the ticks of like-named lists. */
static void age_outdated_facts(const struct work *work)
{
    struct writer *writer = work->reading.writer;
    struct error err;

    for (size_t i = 0; i < work->jobs.count && !writer->has_failed; i++) {
        const struct file_record *previous = work->jobs.items[i].previous;

        if (is_overwritten(previous) && previous->signature == FILE_OUTDATED &&
            files_age_facts(writer->db, previous, &err) < 0)
            writer_fail(writer, &err);
    }
}

/* Of two checklists that share an item, the first keeps its plain id. So no threads may race. */
static bool may_be_checklist(const struct job *job)
{
    return strstr(path_base(job->found->path), ".md") != NULL;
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
    if (worker->is_first && work->request->progress)
        work->request->progress(work->bytes_done, work->bytes_in_all);
}

static void *do_jobs(void *context)
{
    struct worker *worker = context;
    struct work *work = worker->work;
    const struct writer *writer = work->reading.writer;

    for (size_t i = 0; worker->is_first && i < work->jobs.count && !writer->has_failed; i++) {
        if (may_be_checklist(&work->jobs.items[i]))
            do_job(worker, &work->jobs.items[i]);
    }
    for (size_t i = work->next_job++; i < work->jobs.count && !writer->has_failed;
         i = work->next_job++) {
        if (!may_be_checklist(&work->jobs.items[i]))
            do_job(worker, &work->jobs.items[i]);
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
    writer_start_timekeeper(work->reading.writer);
    for (; started < wanted && started < work->jobs.count; started++) {
        workers[started].work = work;
        if (pthread_create(&workers[started].thread, NULL, do_jobs, &workers[started]) != 0)
            break;
    }
    workers[0] = (struct worker){ work, .is_first = true };
    do_jobs(&workers[0]);
    for (size_t i = 0; i < started; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        arena_adopt(arena, &workers[i].arena);
    }
    writer_stop_timekeeper(work->reading.writer);
    writer_flush(work->reading.writer);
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

static void keep_projects_together(struct writer *writer, const struct repositories *known,
                                   int64_t now_ms)
{
    const bool has_added = writer->store->rows.added > 0;
    struct error err;

    if (!writer->has_failed && (store_flush(writer->store, &err) < 0 ||
                                repositories_save(writer->db, known, now_ms, &err) < 0 ||
                                (has_added && repositories_merge_renamed(writer->db, &err) < 0)))
        writer_fail(writer, &err);
}

/* Until now, an import that was cut short had to read them again, or lose their changes. */
static void sign_overwritten_files(const struct work *work)
{
    for (size_t i = 0; i < work->jobs.count; i++) {
        const struct job *job = &work->jobs.items[i];

        if (job->found->is_stream || job->record->outcome != FILE_IMPORTED ||
            !is_overwritten(job->record))
            continue;
        job->record->signature = job->signature;
        writer_finish(work->reading.writer, &(struct batch){ 0 }, true, job->record);
    }
}

int ingest(sqlite3 *db, const struct ingest_request *request, struct ingest_summary *summary,
           struct error *err)
{
    const struct discovery discovery = discover(request, &summary->arena);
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
        load_previous(db, &discovery, &work.previous, err) < 0)
        return error_wrap(err, "cannot use the database");
    origins_init(&origins, request->settings, &known);
    /* This repository is put on record even if only its history is read. */
    origins_find(&origins, NULL);
    writer_init(&writer, db);
    note_folder_states(&work, &discovery);
    plan(&work, &discovery, summary);
    age_outdated_facts(&work);
    do_all_jobs(&work, &summary->arena);
    join_test_runs(&work, &summary->arena);
    join_guardkit_attempts(&work);
    keep_projects_together(&writer, &known, request->settings->now_ms);
    if (!request->skips_history)
        history_import(&work.reading, &discovery.folders, request->paths.count == 0, summary);
    sign_overwritten_files(&work);
    /* A draft and its heir are one fact, whichever of them was stored first. */
    summary->facts_added = larger(writer.store->rows.added - writer.store->rows.removed, 0);
    arena_free(&shelf.arena);
    arena_free(&junit.arena);
    origins_free(&origins);
    return writer_close(&writer, err);
}
