#include "ingest/writer.h"

#include "base/timestamp.h"

enum {
    MOST_BATCH_BYTES = 4 * 1024 * 1024,
    /* Few, large transactions are fast. This bounds what a crash makes us read again. */
    COMMIT_INTERVAL_MS = 3000
};

struct batched_fact {
    struct batched_fact *next;
    struct fact fact;
};

void writer_init(struct writer *writer, sqlite3 *db)
{
    *writer = (struct writer){
        .db = db,
        .store = store_new(db),
        .file_saver = files_open_saver(db),
        .committed_at_ms = timestamp_monotonic(),
    };
    pthread_mutex_init(&writer->lock, NULL);
}

static void check(struct writer *writer, int result)
{
    if (result < 0)
        writer->has_failed = true;
}

int writer_close(struct writer *writer, struct error *err)
{
    if (!writer->has_failed)
        check(writer, store_commit(writer->store, &writer->failure));
    sqlite3_finalize(writer->file_saver.statement);
    store_free(writer->store);
    pthread_mutex_destroy(&writer->lock);
    if (!writer->has_failed)
        return 0;
    *err = writer->failure;
    return error_wrap(err, "cannot write to the database");
}

static void acquire(struct writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    if (!writer->has_failed)
        check(writer, store_begin(writer->store, &writer->failure));
}

static void drain(struct writer *writer, struct batch *batch)
{
    for (const struct batched_fact *item = batch->first; item && !writer->has_failed;
         item = item->next)
        check(writer, store_put(writer->store, &item->fact, &writer->failure));
    arena_reset(&batch->arena);
    batch->first = batch->last = NULL;
    batch->bytes = 0;
}

static void spill(struct writer *writer, struct batch *batch)
{
    if (!batch->has_spilled) {
        acquire(writer);
        batch->has_spilled = true;
        if (!writer->has_failed)
            check(writer, store_mark(writer->store, &writer->failure));
    }
    drain(writer, batch);
}

void writer_add(struct writer *writer, struct batch *batch, const struct fact *fact)
{
    struct batched_fact *item = arena_alloc(&batch->arena, sizeof *item);

    item->fact = *fact;
    batch->bytes += sizeof *item;
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        struct value *value = &item->fact.values[i];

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

void writer_finish(struct writer *writer, struct batch *batch, bool keep,
                   const struct file_record *record)
{
    if (!batch->has_spilled)
        acquire(writer);
    if (keep)
        drain(writer, batch);
    if (batch->has_spilled && !writer->has_failed)
        check(writer, store_release_mark(writer->store, !keep, &writer->failure));
    if (record && !writer->has_failed)
        check(writer, files_save(&writer->file_saver, record, &writer->failure));
    if (!writer->has_failed &&
        timestamp_monotonic() - writer->committed_at_ms > COMMIT_INTERVAL_MS) {
        check(writer, store_commit(writer->store, &writer->failure));
        writer->committed_at_ms = timestamp_monotonic();
    }
    pthread_mutex_unlock(&writer->lock);
    arena_free(&batch->arena);
    *batch = (struct batch){ 0 };
}
