#include "schema/test_writer.h"

#include "base/map.h"
#include "base/scan.h"
#include "schema/exports.h"
#include "schema/list.h"
#include "schema/test_layout.h"
#include "schema/test_results.h"

enum {
    MOST_HELD_BYTES = 8 * 1024 * 1024,
    MOST_REMEMBERED_KEYS = 250000
};

struct held_list {
    int64_t run_hash;
    size_t arrival;
    const char *text;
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
    struct arena held_arena;
    ARRAY(struct held_list) held;
    size_t held_bytes;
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

static const char touch_run_sql[] =
    "UPDATE test_run_facts SET after_export = " LAST_EXPORT_SQL " WHERE hash = :run";

struct test_writer *test_writer_open(sqlite3 *db)
{
    struct test_writer *writer = xcalloc(1, sizeof *writer);

    writer->db = db;
    writer->reader = test_reader_open(db);
    writer->select_test = query_open(db, "SELECT key FROM tests WHERE id IS :id AND file IS :file");
    writer->insert_test = query_open(db, "INSERT INTO tests (id, file) VALUES (:id, :file)");
    writer->put_list = query_open(db, "INSERT OR REPLACE INTO test_lists VALUES (:run, :results)");
    writer->touch_run = query_open(db, touch_run_sql);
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
    arena_free(&writer->held_arena);
    buf_free(&writer->name);
    free(writer);
}

static int find_or_add_test(struct test_writer *writer, const char *id, const char *file,
                            int64_t *key, struct error *err)
{
    query_bind_text(&writer->select_test, ":id", id);
    query_bind_text(&writer->select_test, ":file", file);
    *key = query_next(&writer->select_test) ? query_take_integer(&writer->select_test) : UNKNOWN;
    if (query_rewind(&writer->select_test, err) < 0)
        return -1;
    if (is_known(*key))
        return 0;
    query_bind_text(&writer->insert_test, ":id", id);
    query_bind_text(&writer->insert_test, ":file", file);
    if (query_run(&writer->insert_test, err) < 0)
        return -1;
    *key = sqlite3_last_insert_rowid(writer->db);
    return 0;
}

/* The key as text, ready to be packed. NULL on failure. */
static const char *test_key(struct test_writer *writer, const struct item *item, struct error *err)
{
    struct arena *arena = &writer->keys_arena;
    struct buf *name = &writer->name;
    int64_t key = 0;

    buf_truncate(name, 0);
    buf_add(name, item->id.start, item->id.length);
    buf_putc(name, ',');
    buf_add(name, item->file.start, item->file.length);
    char *text = map_get(&writer->keys, buf_text(name));

    if (text)
        return text;
    const char *id = span_text(&writer->held_arena, item->id);
    const char *file = span_text(&writer->held_arena, item->file);

    if (find_or_add_test(writer, id, file, &key, err) < 0)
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

static int put_list(struct test_writer *writer, int64_t run_hash, const char *list,
                    struct error *err)
{
    struct buf packed = { 0 };
    int result = pack(writer, list, &packed, err);

    if (result == 0) {
        query_bind_integer(&writer->put_list, ":run", run_hash);
        query_bind_text(&writer->put_list, ":results", buf_text(&packed));
        result = query_run(&writer->put_list, err);
    }
    buf_free(&packed);
    query_bind_integer(&writer->touch_run, ":run", run_hash);
    return result < 0 ? -1 : query_run(&writer->touch_run, err);
}

/* In pairs, so that an item is copied once a round and not once for each list. */
static const char *unite_all(struct arena *arena, struct held_list *lists, size_t count)
{
    for (size_t step = 1; step < count; step *= 2) {
        for (size_t i = 0; i + step < count; i += 2 * step)
            lists[i].text = list_union(arena, lists[i].text, lists[i + step].text);
    }
    return lists[0].text;
}

static int write_run(struct test_writer *writer, struct held_list *lists, size_t count,
                     struct error *err)
{
    struct arena arena = { 0 };
    const char *given = unite_all(&arena, lists, count);
    const char *stored = NULL;
    int result = test_results_list(writer->reader, lists->run_hash, &arena, &stored, err);
    const char *united = stored ? list_union(&arena, stored, given) : given;

    if (result == 0 && !text_equal(united, stored))
        result = put_list(writer, lists->run_hash, united, err);
    arena_free(&arena);
    return result;
}

static int compare_held(const void *a, const void *b)
{
    const struct held_list *left = a;
    const struct held_list *right = b;
    const int order = compare_integers(left->run_hash, right->run_hash);

    return order ? order : compare_integers((int64_t)left->arrival, (int64_t)right->arrival);
}

static void release_memory(struct test_writer *writer)
{
    arena_reset(&writer->held_arena);
    memset(&writer->held, 0, sizeof writer->held);
    writer->held_bytes = 0;
    if (writer->keys.count > MOST_REMEMBERED_KEYS) {
        arena_reset(&writer->keys_arena);
        writer->keys = (struct map){ 0 };
    }
}

int test_writer_flush(struct test_writer *writer, struct error *err)
{
    struct held_list *lists = writer->held.items;
    size_t first = 0;
    int result = 0;

    ARRAY_SORT(&writer->held, compare_held);
    for (size_t end = 1; result == 0 && end <= writer->held.count; end++) {
        if (end < writer->held.count && lists[end].run_hash == lists[first].run_hash)
            continue;
        result = write_run(writer, &lists[first], end - first, err);
        first = end;
    }
    release_memory(writer);
    return result;
}

int test_writer_add(struct test_writer *writer, int64_t run_hash, const char *list,
                    struct error *err)
{
    const size_t length = strlen(list);
    const struct held_list held = { run_hash, writer->held.count,
                                    arena_strndup(&writer->held_arena, list, length) };

    *ARRAY_PUSH(&writer->held_arena, &writer->held) = held;
    writer->held_bytes += sizeof held + length;
    return writer->held_bytes > MOST_HELD_BYTES ? test_writer_flush(writer, err) : 0;
}

int test_writer_drop(struct test_writer *writer, int64_t run_hash, struct error *err)
{
    if (test_writer_flush(writer, err) < 0)
        return -1;
    struct query query = query_open(writer->db, "DELETE FROM test_lists WHERE run = :run");

    query_bind_integer(&query, ":run", run_hash);
    return query_finish(&query, err);
}
