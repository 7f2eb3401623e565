#include "ingest/writer.h"

#include <unistd.h>

#include "base/timestamp.h"
#include "schema/database.h"

enum {
    MOST_BATCH_BYTES = 2 * 1024 * 1024,
    MOST_QUEUED_BYTES = 8 * 1024 * 1024,
    LEAST_BATCH_BYTES = 64 * 1024, /* so that the queue holds few files, however small */
    /* Few, large transactions are fast. This bounds how long another writer waits. */
    TURN_MS = 2000
};

/* A fact in a batch is this, and then each known value, followed by its text if it has one. */
struct packed_fact {
    const struct fact_type *type;
    uint64_t known; /* a bit for each field */
};

_Static_assert(FACT_MOST_FIELDS <= 64, "a field has a bit in 'known'");

static void pack(struct buf *out, const struct fact *fact)
{
    const size_t start = out->length;
    const size_t count = fact_field_count(fact->type);
    struct packed_fact head = { fact->type };

    buf_add(out, (const char *)&head, sizeof head);
    for (size_t i = 0; i < count; i++) {
        const struct value *value = &fact->values[i];

        if (!value->is_known)
            continue;
        const bool is_text = field_form(fact_field(fact->type, i)) == VALUE_TEXT;
        const size_t text_size = is_text ? strlen(value->text) + 1 : 0;

        head.known |= UINT64_C(1) << i;
        buf_reserve(out, sizeof *value + text_size);
        memcpy(out->data + out->length, value, sizeof *value);
        memcpy(out->data + out->length + sizeof *value, is_text ? value->text : "", text_size);
        out->length += sizeof *value + text_size;
    }
    memcpy(out->data + start, &head, sizeof head);
}

/* Gives the start of the next. */
static const char *unpack(const char *at, struct fact *fact)
{
    struct packed_fact head;

    memcpy(&head, at, sizeof head);
    at += sizeof head;
    *fact = (struct fact){ head.type };
    for (size_t i = 0; head.known >> i; i++) {
        if (!(head.known >> i & 1))
            continue;
        memcpy(&fact->values[i], at, sizeof(struct value));
        at += sizeof(struct value);
        if (field_form(fact_field(head.type, i)) == VALUE_TEXT) {
            fact->values[i].text = at;
            at += strlen(at) + 1;
        }
    }
    return at;
}

/* The database's disk has room for these facts; the temporary folder may be small. */
static FILE *open_overflow(struct arena *arena, const char *beside)
{
    if (!*beside)
        return tmpfile();
    char *path = arena_printf(arena, "%s-XXXXXX", beside);
    const int descriptor = mkstemp(path);

    if (descriptor < 0)
        return NULL;
    unlink(path);
    return fdopen(descriptor, "w+b");
}

/* Moves what is in memory to a nameless file, as its length and its bytes. */
static int spill(struct batch *batch, const char *beside, struct error *err)
{
    struct buf *facts = &batch->facts;

    if (!batch->overflow)
        batch->overflow = open_overflow(&batch->arena, beside);
    const bool is_written =
        batch->overflow && fwrite(&facts->length, sizeof facts->length, 1, batch->overflow) == 1 &&
        fwrite(facts->data, facts->length, 1, batch->overflow) == 1 && fflush(batch->overflow) == 0;
    const int result = is_written ? 0 : error_system(err, "a temporary file beside '%s'", beside);

    buf_truncate(facts, 0);
    arena_reset(&batch->arena);
    batch->clean_names = (struct map){ 0 };
    return result;
}

static void free_batch(struct batch *batch)
{
    if (batch->overflow)
        fclose(batch->overflow);
    buf_free(&batch->facts);
    arena_free(&batch->arena);
    *batch = (struct batch){ 0 };
}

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

static int end_turn_if_due(struct writer *writer, struct error *err)
{
    if (!writer->is_in_turn || writer->holds_commits || timestamp_monotonic() < writer->turn_end_ms)
        return 0;
    /* A query that is under way would keep its view of the database, and could write no more. */
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(writer->db, each));) {
        if (sqlite3_stmt_busy(each))
            return 0;
    }
    const int result = store_commit(writer->store, err);

    writer->is_in_turn = false;
    database_give_way();
    return result;
}

/* A file that overflowed may take several turns. Until its record is stored, it is read again. */
static int write_facts(struct writer *writer, const struct buf *facts, bool may_take_turns,
                       struct error *err)
{
    struct fact fact;

    for (const char *at = buf_text(facts); at < buf_text(facts) + facts->length;) {
        at = unpack(at, &fact);
        if (store_put(writer->store, &fact, err) < 0 ||
            (may_take_turns && (end_turn_if_due(writer, err) < 0 || begin_turn(writer, err) < 0)))
            return -1;
    }
    return 0;
}

static int write_overflow(struct writer *writer, FILE *overflow, struct error *err)
{
    struct buf facts = { 0 };
    int result = fseek(overflow, 0, SEEK_SET) < 0 ? error_system(err, "a temporary file") : 0;

    while (result == 0 && fread(&facts.length, sizeof facts.length, 1, overflow) == 1) {
        facts.data = xrealloc(facts.data, facts.length);
        result = fread(facts.data, facts.length, 1, overflow) == 1
                     ? write_facts(writer, &facts, true, err)
                     : error_system(err, "a temporary file");
    }
    buf_free(&facts);
    return ferror(overflow) ? error_system(err, "a temporary file") : result;
}

static int write_batch(struct writer *writer, const struct batch *batch, struct error *err)
{
    if (begin_turn(writer, err) < 0 ||
        (batch->overflow && write_overflow(writer, batch->overflow, err) < 0) ||
        write_facts(writer, &batch->facts, batch->overflow != NULL, err) < 0 ||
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
        free_batch(batch);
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
        .database_lock = PTHREAD_MUTEX_INITIALIZER,
        .queue_lock = PTHREAD_MUTEX_INITIALIZER,
        .closing = PTHREAD_COND_INITIALIZER,
    };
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
    pack(&batch->facts, &redacted);
    if (batch->facts.length > MOST_BATCH_BYTES && spill(batch, writer->path, &err) < 0)
        writer_fail(writer, &err);
}

void writer_finish(struct writer *writer, struct batch *batch, bool keep,
                   const struct file_record *record)
{
    struct batch *queued = xcalloc(1, sizeof *queued);

    if (!keep)
        free_batch(batch);
    *queued = *batch;
    *batch = (struct batch){ 0 };
    queued->record = record;

    pthread_mutex_lock(&writer->queue_lock);
    queued->next = writer->queue;
    writer->queue = queued;
    writer->queued_bytes += queued->facts.length + LEAST_BATCH_BYTES;
    const bool is_full = writer->queued_bytes > MOST_QUEUED_BYTES;

    pthread_mutex_unlock(&writer->queue_lock);
    if (is_full) {
        writer_flush(writer);
    } else if (pthread_mutex_trylock(&writer->database_lock) == 0) {
        write_queue(writer);
        pthread_mutex_unlock(&writer->database_lock);
    }
}
