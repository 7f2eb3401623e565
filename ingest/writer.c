#include "ingest/writer.h"

#include <stdlib.h>
#include <time.h>

#include "base/timestamp.h"
#include "schema/database.h"
#include "schema/redaction.h"

enum {
    MOST_BATCH_BYTES = 2 * 1024 * 1024,
    MOST_QUEUED_BYTES = 8 * 1024 * 1024,
    LEAST_BATCH_BYTES = 64 * 1024, /* an arena holds a whole block, however little is in it */
    /* Few, large transactions are fast. This bounds how long another writer waits. */
    TURN_MS = 2000
};

/* This and the next few need the database lock. */
static void check(struct writer *writer, int result, const struct error *cause)
{
    if (result < 0 && !writer->has_failed) {
        writer->failure = *cause;
        writer->has_failed = true;
    }
}

static int begin_turn(struct writer *writer, struct error *err)
{
    if (writer->is_in_turn)
        return 0;
    const int result = store_begin(writer->store, err);

    writer->is_in_turn = true;
    writer->turn_end_ms = timestamp_monotonic() + TURN_MS;
    return result;
}

/* A query that is under way would keep its view of the database, and could write no more. */
static bool is_reading(sqlite3 *db)
{
    sqlite3_stmt *statement = sqlite3_next_stmt(db, NULL);

    while (statement && !sqlite3_stmt_busy(statement))
        statement = sqlite3_next_stmt(db, statement);
    return statement != NULL;
}

static int end_turn_if_due(struct writer *writer, struct error *err)
{
    if (!writer->is_in_turn || writer->holds_commits ||
        timestamp_monotonic() < writer->turn_end_ms || is_reading(writer->db))
        return 0;
    const int result = store_commit(writer->store, err);

    writer->is_in_turn = false;
    database_give_way();
    return result;
}

static int put_fact(void *context, const struct fact *fact, struct error *err)
{
    const struct writer *writer = context;

    return store_put(writer->store, fact, err);
}

/* A file this large cannot be stored in one turn. Until its record is, it will be read again. */
static int put_fact_of_many(void *context, const struct fact *fact, struct error *err)
{
    if (put_fact(context, fact, err) < 0 || end_turn_if_due(context, err) < 0)
        return -1;
    return begin_turn(context, err);
}

static int write_batch(struct writer *writer, const struct batch *batch, struct error *err)
{
    if (begin_turn(writer, err) < 0 ||
        batch_each(batch, batch->overflow ? put_fact_of_many : put_fact, writer, err) < 0 ||
        (batch->record && files_save(&writer->file_saver, batch->record, err) < 0))
        return -1;
    return end_turn_if_due(writer, err);
}

static struct batch *take_queue(struct writer *writer)
{
    pthread_mutex_lock(&writer->queue_lock);
    struct batch *queue = writer->queue;

    writer->queue = NULL;
    writer->queued_bytes = 0;
    pthread_mutex_unlock(&writer->queue_lock);
    return queue;
}

static void write_queue(struct writer *writer)
{
    struct error err;

    for (struct batch *batch = take_queue(writer); batch;) {
        struct batch *next = batch->next;

        if (!writer->has_failed)
            check(writer, write_batch(writer, batch, &err), &err);
        batch_free(batch);
        free(batch);
        batch = next ? next : take_queue(writer);
    }
}

static void *keep_time(void *context)
{
    struct writer *writer = context;
    struct timespec wake;
    struct error err;

    pthread_mutex_lock(&writer->database_lock);
    while (!writer->is_closing) {
        if (!writer->has_failed)
            check(writer, end_turn_if_due(writer, &err), &err);
        clock_gettime(CLOCK_REALTIME, &wake);
        wake.tv_sec++;
        pthread_cond_timedwait(&writer->closing, &writer->database_lock, &wake);
    }
    pthread_mutex_unlock(&writer->database_lock);
    return NULL;
}

void writer_init(struct writer *writer, sqlite3 *db)
{
    *writer = (struct writer){
        .db = db,
        .path = sqlite3_db_filename(db, "main"),
        .store = store_new(db),
        .file_saver = files_open_saver(db),
    };
    pthread_mutex_init(&writer->database_lock, NULL);
    pthread_mutex_init(&writer->queue_lock, NULL);
    pthread_cond_init(&writer->closing, NULL);
}

void writer_start_timekeeper(struct writer *writer)
{
    writer->has_timekeeper = pthread_create(&writer->timekeeper, NULL, keep_time, writer) == 0;
}

void writer_stop_timekeeper(struct writer *writer)
{
    pthread_mutex_lock(&writer->database_lock);
    writer->is_closing = true;
    pthread_cond_signal(&writer->closing);
    pthread_mutex_unlock(&writer->database_lock);
    if (writer->has_timekeeper)
        pthread_join(writer->timekeeper, NULL);
}

int writer_fail(struct writer *writer, const struct error *cause)
{
    pthread_mutex_lock(&writer->database_lock);
    check(writer, -1, cause);
    pthread_mutex_unlock(&writer->database_lock);
    return -1;
}

void writer_flush(struct writer *writer)
{
    pthread_mutex_lock(&writer->database_lock);
    write_queue(writer);
    pthread_mutex_unlock(&writer->database_lock);
}

void writer_commit(struct writer *writer)
{
    struct error err;

    writer_flush(writer);
    if (!writer->has_failed)
        check(writer, store_commit(writer->store, &err), &err);
    writer->is_in_turn = false;
}

int writer_close(struct writer *writer, struct error *err)
{
    writer_commit(writer);
    sqlite3_finalize(writer->file_saver.statement);
    store_free(writer->store);
    pthread_cond_destroy(&writer->closing);
    pthread_mutex_destroy(&writer->database_lock);
    pthread_mutex_destroy(&writer->queue_lock);
    if (!writer->has_failed)
        return 0;
    sqlite3_exec(writer->db, "ROLLBACK", NULL, NULL, NULL);
    *err = writer->failure;
    return error_wrap(err, "cannot write to the database");
}

void writer_add(struct writer *writer, struct batch *batch, const struct fact *fact)
{
    struct fact redacted = *fact;
    struct error err;

    fact_redact(&redacted, &batch->arena, &batch->clean_names);
    batch_add(batch, &redacted);
    if (batch->bytes > MOST_BATCH_BYTES && batch_spill(batch, writer->path, &err) < 0)
        writer_fail(writer, &err);
}

void writer_finish(struct writer *writer, struct batch *batch, bool keep,
                   const struct file_record *record)
{
    struct batch *queued = xcalloc(1, sizeof *queued);

    if (!keep)
        batch_free(batch);
    *queued = *batch;
    *batch = (struct batch){ 0 };
    queued->record = record;

    pthread_mutex_lock(&writer->queue_lock);
    queued->next = writer->queue;
    writer->queue = queued;
    writer->queued_bytes += queued->bytes + LEAST_BATCH_BYTES;
    const bool is_full = writer->queued_bytes > MOST_QUEUED_BYTES;

    pthread_mutex_unlock(&writer->queue_lock);
    if (is_full) {
        writer_flush(writer);
    } else if (pthread_mutex_trylock(&writer->database_lock) == 0) {
        write_queue(writer);
        pthread_mutex_unlock(&writer->database_lock);
    }
}
