/*
 * Packing the results of test runs into the database. Lists are held back and united in bulk,
 * because a run can arrive in thousands of parts, and each write rewrites all its results.
 */
#include "base/map.h"
#include "schema/list.h"
#include "schema/store.h"
#include "schema/test_results.h"

enum {
    MOST_HELD_BYTES = 8 * 1024 * 1024,
    MOST_REMEMBERED_KEYS = 250000
};

struct held_run {
    int64_t hash;
    struct strings lists;
};

struct held {
    struct arena arena;
    ARRAY(struct held_run *) runs;
    struct map by_hash;
    size_t bytes;
};

struct test_writer {
    sqlite3 *db;
    struct test_reader *reader;
    struct query select_test;
    struct query insert_test;
    struct query put_list;
    struct query touch_run;
    struct arena keys_arena;
    struct map keys; /* a test's id and file, as JSON writes them, to its key */
    struct buf name;
    struct held held;
};

struct item {
    struct span id;
    struct span file;
    struct span status;
    struct span duration_ms;
    struct span error_signature;
};

static const struct scan_field item_fields[] = {
    SCAN_FIELD("id", struct item, id),
    SCAN_FIELD("file", struct item, file),
    SCAN_FIELD("status", struct item, status),
    SCAN_FIELD("duration_ms", struct item, duration_ms),
    SCAN_FIELD("error_signature", struct item, error_signature),
    { 0 },
};

struct test_writer *test_writer_open(sqlite3 *db)
{
    struct test_writer *writer = xcalloc(1, sizeof *writer);

    writer->db = db;
    writer->reader = test_reader_open(db);
    writer->select_test = query_open(db, "SELECT key FROM tests WHERE id IS :id AND file IS :file");
    writer->insert_test = query_open(db, "INSERT INTO tests (id, file) VALUES (:id, :file)");
    writer->put_list = query_open(db, "INSERT OR REPLACE INTO test_lists VALUES (:run, :results)");
    writer->touch_run = query_open(db, "UPDATE test_run_facts SET after_export = " LAST_EXPORT_SQL
                                       " WHERE hash = :run");
    return writer;
}

void test_writer_close(struct test_writer *writer)
{
    test_reader_close(writer->reader);
    sqlite3_finalize(writer->select_test.statement);
    sqlite3_finalize(writer->insert_test.statement);
    sqlite3_finalize(writer->put_list.statement);
    sqlite3_finalize(writer->touch_run.statement);
    arena_free(&writer->keys_arena);
    arena_free(&writer->held.arena);
    buf_free(&writer->name);
    free(writer);
}

/* UNKNOWN on failure. */
static int64_t find_or_add_test(struct test_writer *writer, const struct item *item,
                                struct error *err)
{
    const char *id = span_text(&writer->held.arena, item->id);
    const char *file = span_text(&writer->held.arena, item->file);
    struct query *select = &writer->select_test;

    query_bind_text(select, ":id", id);
    query_bind_text(select, ":file", file);
    const int64_t key = query_next(select) ? query_take_integer(select) : UNKNOWN;

    if (query_rewind(select, err) < 0)
        return UNKNOWN;
    if (is_known(key))
        return key;
    query_bind_text(&writer->insert_test, ":id", id);
    query_bind_text(&writer->insert_test, ":file", file);
    return query_run(&writer->insert_test, err) < 0 ? UNKNOWN
                                                    : sqlite3_last_insert_rowid(writer->db);
}

/* The key as text, ready to be packed. NULL on failure. */
static const char *test_key(struct test_writer *writer, const struct item *item, struct error *err)
{
    struct arena *arena = &writer->keys_arena;
    struct buf *name = &writer->name;

    buf_truncate(name, 0);
    buf_add(name, item->id.start, item->id.length);
    buf_putc(name, ',');
    buf_add(name, item->file.start, item->file.length);
    char *text = map_get(&writer->keys, buf_text(name));

    if (text)
        return text;
    const int64_t key = find_or_add_test(writer, item, err);

    if (!is_known(key))
        return NULL;
    text = arena_printf(arena, "%" PRId64, key);
    map_put(arena, &writer->keys, arena_strdup(arena, buf_text(name)), text);
    return text;
}

/* Absent for a word that is no status, as it would be in an event. */
static struct span status_index(struct span status)
{
    static const char digits[] = "0123456789";
    _Static_assert(TEST_STATUS_COUNT < sizeof digits, "an index is one digit");

    for (size_t i = 0; i < TEST_STATUS_COUNT; i++) {
        if (span_is(status, test_statuses[i]))
            return (struct span){ &digits[i], 1 };
    }
    return (struct span){ 0 };
}

static void add_result(struct buf *packed, const char *key, const struct item *item)
{
    const struct span parts[] = { status_index(item->status), item->duration_ms,
                                  item->error_signature };
    size_t count = COUNT_OF(parts);

    while (count > 0 && !parts[count - 1].start)
        count--;
    buf_puts(packed, packed->length > 1 ? ",[" : "[");
    buf_puts(packed, key);
    for (size_t i = 0; i < count; i++) {
        buf_putc(packed, ',');
        if (parts[i].start)
            buf_add(packed, parts[i].start, parts[i].length);
        else
            buf_puts(packed, "null");
    }
    buf_putc(packed, ']');
}

static int pack(struct test_writer *writer, const char *list, struct buf *packed, struct error *err)
{
    struct scan scan = scan_of((struct span){ list, strlen(list) });

    buf_putc(packed, '[');
    scan_enter(&scan, '[');
    while (scan_item(&scan)) {
        struct item item = { 0 };

        scan_fields(&scan, item_fields, &item);
        const char *key = test_key(writer, &item, err);

        if (!key)
            return -1;
        add_result(packed, key, &item);
    }
    buf_putc(packed, ']');
    return 0;
}

/* In pairs, so that an item is copied once a round and not once for each list. */
static const char *unite_all(struct arena *arena, struct strings lists)
{
    for (size_t step = 1; step < lists.count; step *= 2) {
        for (size_t i = 0; i + step < lists.count; i += 2 * step)
            lists.items[i] = list_union(arena, lists.items[i], lists.items[i + step]);
    }
    return lists.items[0];
}

static int write_run(struct test_writer *writer, const struct held_run *run, struct error *err)
{
    struct arena arena = { 0 };
    struct buf packed = { 0 };
    const char *given = unite_all(&arena, run->lists);
    const char *stored = NULL;
    int result = test_results_list(writer->reader, run->hash, &arena, &stored, err);
    const char *united = stored ? list_union(&arena, stored, given) : given;

    if (result == 0 && !text_equal(united, stored)) {
        result = pack(writer, united, &packed, err);
        query_bind_integer(&writer->put_list, ":run", run->hash);
        query_bind_text(&writer->put_list, ":results", buf_text(&packed));
        query_bind_integer(&writer->touch_run, ":run", run->hash);
        if (result == 0)
            result =
                query_run(&writer->put_list, err) < 0 ? -1 : query_run(&writer->touch_run, err);
    }
    buf_free(&packed);
    arena_free(&arena);
    return result;
}

int test_writer_flush(struct test_writer *writer, struct error *err)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < writer->held.runs.count; i++)
        result = write_run(writer, writer->held.runs.items[i], err);
    arena_reset(&writer->held.arena);
    writer->held = (struct held){ writer->held.arena };
    if (writer->keys.count > MOST_REMEMBERED_KEYS) {
        arena_reset(&writer->keys_arena);
        writer->keys = (struct map){ 0 };
    }
    return result;
}

int test_writer_add(struct test_writer *writer, int64_t run_hash, const char *list,
                    struct error *err)
{
    struct held *held = &writer->held;
    const char *key = arena_printf(&held->arena, "%" PRId64, run_hash);
    struct held_run *run = map_record(&held->arena, &held->by_hash, key, sizeof *run);

    if (run->lists.count == 0)
        *ARRAY_PUSH(&held->arena, &held->runs) = run;
    run->hash = run_hash;
    strings_add(&held->arena, &run->lists, arena_strdup(&held->arena, list));
    held->bytes += sizeof *run + strlen(list);
    return held->bytes > MOST_HELD_BYTES ? test_writer_flush(writer, err) : 0;
}

int test_writer_drop(struct test_writer *writer, int64_t run_hash, struct error *err)
{
    if (test_writer_flush(writer, err) < 0)
        return -1;
    struct query query = query_open(writer->db, "DELETE FROM test_lists WHERE run = :run");

    query_bind_integer(&query, ":run", run_hash);
    return query_finish(&query, err);
}
