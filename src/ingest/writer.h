/* The one way into the database, shared by all the threads that read files. */
#ifndef INGEST_WRITER_H
#define INGEST_WRITER_H

#include <pthread.h>

#include "schema/files.h"
#include "schema/store.h"

/*
 * A thread that has read a file queues its batch and reads on. Whoever finds the database free
 * writes the whole queue, so nobody waits unless the queue is full.
 */
struct writer {
    sqlite3 *db;
    struct store *store;
    struct query file_saver;
    pthread_mutex_t database_lock;
    int64_t committed_at_ms;
    bool holds_commits;      /* while files are stored that must arrive together */
    _Atomic bool has_failed; /* the database failed: all later writing is skipped */
    struct error failure;

    pthread_mutex_t queue_lock;
    struct batch *queue;
    size_t queued_bytes;
};

/* The facts of one file, held back until it has been read to its end. Zeroed, it is empty. */
struct batch {
    struct arena arena;
    struct batched_fact *first;
    struct batched_fact *last;
    size_t bytes;
    bool has_spilled; /* it grew too large: this thread has the database, and a mark to undo to */

    const struct file_record *record;
    struct batch *next;
};

void writer_init(struct writer *writer, sqlite3 *db);

/* For a direct write to `db` that failed, and may have undone the transaction. Returns -1. */
int writer_fail(struct writer *writer, const struct error *cause);

/* Writes what is queued. */
void writer_flush(struct writer *writer);

/* Flushes and commits, unless the database has failed. */
int writer_close(struct writer *writer, struct error *err);

/* Copies the fact and its text. */
void writer_add(struct writer *writer, struct batch *batch, const struct fact *fact);

/*
 * Stores all of the batch or none of it, and with it the file's record, which may be NULL and
 * must live until the next flush.
 */
void writer_finish(struct writer *writer, struct batch *batch, bool keep,
                   const struct file_record *record);

#endif
