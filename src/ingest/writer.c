#include "ingest/writer.h"

#include "base/timestamp.h"

enum {
    MOST_BATCH_BYTES = 2 * 1024 * 1024,
    MOST_QUEUED_BYTES = 8 * 1024 * 1024,
    LEAST_BATCH_BYTES = 64 * 1024, /* an arena holds a whole block, however little is in it */
    /* Few, large transactions are fast. This bounds what a crash makes us read again. */
    COMMIT_INTERVAL_MS = 5000
};

/* Allocated only as far as the fact's type has fields. */
struct batched_fact {
    struct batched_fact *next;
    const struct fact_type *type;
    struct value values[];
};

void writer_init(struct writer *writer, sqlite3 *db)
{
    *writer = (struct writer){
        .db = db,
        .store = store_new(db),
        .file_saver = files_open_saver(db),
        .committed_at_ms = timestamp_monotonic(),
    };
    pthread_mutex_init(&writer->database_lock, NULL);
    pthread_mutex_init(&writer->queue_lock, NULL);
}

static void check(struct writer *writer, int result)
{
    if (result < 0)
        writer->has_failed = true;
}

int writer_fail(struct writer *writer, const struct error *cause)
{
    writer->failure = *cause;
    writer->has_failed = true;
    return -1;
}

static void put_facts(struct writer *writer, struct batch *batch)
{
    struct fact fact;

    if (!writer->has_failed)
        check(writer, store_begin(writer->store, &writer->failure));
    for (const struct batched_fact *item = batch->first; item && !writer->has_failed;
         item = item->next) {
        fact.type = item->type;
        memcpy(fact.values, item->values, fact_field_count(item->type) * sizeof *item->values);
        check(writer, store_put(writer->store, &fact, &writer->failure));
    }
    batch->first = batch->last = NULL;
    batch->bytes = 0;
}

/* A commit can only come here, between two files. */
static void end_file(struct writer *writer, const struct file_record *record)
{
    if (record && !writer->has_failed)
        check(writer, files_save(&writer->file_saver, record, &writer->failure));
    if (!writer->has_failed && !writer->holds_commits &&
        timestamp_monotonic() - writer->committed_at_ms > COMMIT_INTERVAL_MS) {
        check(writer, store_commit(writer->store, &writer->failure));
        writer->committed_at_ms = timestamp_monotonic();
    }
}

/* Needs the database lock. */
static void write_queue(struct writer *writer)
{
    for (;;) {
        pthread_mutex_lock(&writer->queue_lock);
        struct batch *batch = writer->queue;

        writer->queue = NULL;
        writer->queued_bytes = 0;
        pthread_mutex_unlock(&writer->queue_lock);
        if (!batch)
            return;
        for (struct batch *next = NULL; batch; batch = next) {
            next = batch->next;
            put_facts(writer, batch);
            end_file(writer, batch->record);
            arena_free(&batch->arena);
            free(batch);
        }
    }
}

void writer_flush(struct writer *writer)
{
    pthread_mutex_lock(&writer->database_lock);
    write_queue(writer);
    pthread_mutex_unlock(&writer->database_lock);
}

int writer_close(struct writer *writer, struct error *err)
{
    writer_flush(writer);
    if (!writer->has_failed)
        check(writer, store_commit(writer->store, &writer->failure));
    sqlite3_finalize(writer->file_saver.statement);
    store_free(writer->store);
    pthread_mutex_destroy(&writer->database_lock);
    pthread_mutex_destroy(&writer->queue_lock);
    if (!writer->has_failed)
        return 0;
    *err = writer->failure;
    return error_wrap(err, "cannot write to the database");
}

static void spill(struct writer *writer, struct batch *batch)
{
    if (!batch->has_spilled) {
        pthread_mutex_lock(&writer->database_lock);
        batch->has_spilled = true;
        if (!writer->has_failed)
            check(writer, store_mark(writer->store, &writer->failure));
    }
    put_facts(writer, batch);
    arena_reset(&batch->arena);
}

void writer_add(struct writer *writer, struct batch *batch, const struct fact *fact)
{
    const size_t count = fact_field_count(fact->type);
    const size_t size = sizeof(struct batched_fact) + count * sizeof *fact->values;
    struct batched_fact *item = arena_alloc(&batch->arena, size);

    item->type = fact->type;
    memcpy(item->values, fact->values, count * sizeof *fact->values);
    batch->bytes += size;
    for (size_t i = 0; i < count; i++) {
        struct value *value = &item->values[i];

        if (value->is_known && field_form(fact_field(fact->type, i)) == VALUE_TEXT) {
            const size_t length = strlen(value->text);

            value->text = arena_strndup(&batch->arena, value->text, length);
            batch->bytes += length;
        }
    }
    *(batch->last ? &batch->last->next : &batch->first) = item;
    batch->last = item;
    if (batch->bytes > MOST_BATCH_BYTES)
        spill(writer, batch);
}

static void finish_spilled(struct writer *writer, struct batch *batch, bool keep)
{
    put_facts(writer, batch);
    if (!writer->has_failed)
        check(writer, store_release_mark(writer->store, !keep, &writer->failure));
    end_file(writer, batch->record);
    pthread_mutex_unlock(&writer->database_lock);
    arena_free(&batch->arena);
}

static void enqueue(struct writer *writer, const struct batch *batch)
{
    struct batch *queued = xcalloc(1, sizeof *queued);

    *queued = *batch;
    pthread_mutex_lock(&writer->queue_lock);
    queued->next = writer->queue;
    writer->queue = queued;
    writer->queued_bytes += batch->bytes + LEAST_BATCH_BYTES;
    const bool is_full = writer->queued_bytes > MOST_QUEUED_BYTES;

    pthread_mutex_unlock(&writer->queue_lock);
    if (is_full) {
        writer_flush(writer);
    } else if (pthread_mutex_trylock(&writer->database_lock) == 0) {
        write_queue(writer);
        pthread_mutex_unlock(&writer->database_lock);
    }
}

void writer_finish(struct writer *writer, struct batch *batch, bool keep,
                   const struct file_record *record)
{
    batch->record = record;
    if (!keep)
        batch->first = NULL;
    if (batch->has_spilled)
        finish_spilled(writer, batch, keep);
    else
        enqueue(writer, batch);
    *batch = (struct batch){ 0 };
}
