/* The one way into the database, shared by all the threads that read files. */
#ifndef INGEST_WRITER_H
#define INGEST_WRITER_H

#include <pthread.h>

#include "base/buf.h"
#include "schema/files.h"
#include "schema/store.h"

/* The facts of one file, held back until it has been read to its end. Zeroed, it is empty. */
struct batch {
    struct buf facts;
    FILE *overflow;     /* what did not fit there */
    struct arena arena; /* for fact_redact, like the next */
    struct map clean_names;
    const struct file_record *record;
    struct batch *next;
};

/*
 * A thread that has read a file queues its batch and reads on. Whoever finds the database free
 * writes the whole queue, so nobody waits unless the queue is full. A transaction ends after a
 * few seconds, whatever the readers are doing, so that a hook's import gets its turn.
 */
struct writer {
    sqlite3 *db; /* for direct use only while no other thread runs */
    const char *path;
    struct store *store;
    struct query file_saver;
    pthread_mutex_t database_lock;
    bool is_in_turn;
    int64_t turn_end_ms;
    bool holds_commits;      /* while files are stored that must arrive together */
    _Atomic bool has_failed; /* the database failed: all later writing is skipped */
    struct error failure;

    pthread_t timekeeper; /* ends the turn while no thread has anything to write */
    bool has_timekeeper;
    bool is_closing;
    pthread_cond_t closing;

    pthread_mutex_t queue_lock;
    struct batch *queue;
    size_t queued_bytes;
};

void writer_init(struct writer *writer, sqlite3 *db);

/* Writes what is queued. */
void writer_flush(struct writer *writer);

/* For as long as threads read files: a reader that waits for its input must not hold up others. */
void writer_start_timekeeper(struct writer *writer);
void writer_stop_timekeeper(struct writer *writer);

/* For a direct write to `db` that failed, and may have undone the transaction. Returns -1. */
int writer_fail(struct writer *writer, const struct error *cause);

/* Flushes and commits, as before long work that writes nothing. Not beside other threads. */
void writer_commit(struct writer *writer);

/* Flushes and commits, unless the database has failed. */
int writer_close(struct writer *writer, struct error *err);

/* Copies the fact and its text, with its secrets taken out. */
void writer_add(struct writer *writer, struct batch *batch, const struct fact *fact);

/*
 * Stores the batch or drops it, and then the file's record, which may be NULL and must live until
 * the next flush.
 */
void writer_finish(struct writer *writer, struct batch *batch, bool keep,
                   const struct file_record *record);

#endif
