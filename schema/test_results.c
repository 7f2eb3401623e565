#include "schema/test_results.h"

#include "schema/fact.h"
#include "schema/list.h"
#include "schema/test_layout.h"

enum {
    MOST_DIGITS = 18 /* of a number that always fits int64_t */
};

struct known_test {
    bool is_loaded;
    const char *id;
    const char *file;
};

struct test_reader {
    struct query select_list;
    struct query select_test;
    struct arena arena;
    ARRAY(struct known_test) tests; /* by key */
};

struct visitor {
    void (*visit)(void *context, const struct stored_test *test);
    void *context;
};

typedef void result_visitor(void *context, const struct stored_test *test);

struct test_reader *test_reader_open(sqlite3 *db)
{
    struct test_reader *reader = xcalloc(1, sizeof *reader);

    reader->select_list = query_open(db, "SELECT results FROM test_lists WHERE run = :run");
    reader->select_test = query_open(db, "SELECT id, file FROM tests WHERE key = :key");
    return reader;
}

void test_reader_close(struct test_reader *reader)
{
    sqlite3_finalize(reader->select_list.statement);
    sqlite3_finalize(reader->select_test.statement);
    arena_free(&reader->arena);
    free(reader);
}

static int damaged(struct error *err)
{
    return error_set(err, "the stored results of a test run are damaged");
}

static bool is_loaded(const struct test_reader *reader, int64_t key)
{
    return (size_t)key < reader->tests.count && reader->tests.items[key].is_loaded;
}

static int load_test(struct test_reader *reader, int64_t key, struct error *err)
{
    struct query *query = &reader->select_test;

    query_bind_integer(query, ":key", key);
    if (!query_next(query))
        return query_rewind(query, err) < 0 ? -1 : damaged(err);
    while (reader->tests.count <= (size_t)key)
        *ARRAY_PUSH(&reader->arena, &reader->tests) = (struct known_test){ 0 };
    struct known_test *test = &reader->tests.items[key];

    test->is_loaded = true;
    test->id = query_take_text(query, &reader->arena);
    test->file = query_take_text(query, &reader->arena);
    return query_rewind(query, err);
}

/* The text ends with a zero, so this never passes its end. */
static bool skip(struct scan *scan, char mark)
{
    if (*scan->at != mark)
        return false;
    scan->at++;
    return true;
}

/* UNKNOWN for null. There are millions, and the scanner would take twice as long over them. */
static int64_t read_count(struct scan *scan)
{
    const char *start = scan->at;
    const char *at = start;
    int64_t count = 0;

    while (is_digit(*at) && at - start < MOST_DIGITS)
        count = count * 10 + (*at++ - '0');
    if (at > start && (*at == ',' || *at == ']')) {
        scan->at = at;
        return count;
    }
    scan_value(scan);
    return UNKNOWN;
}

static int read_result(struct test_reader *reader, struct scan *scan, struct stored_test *test,
                       struct error *err)
{
    const int64_t key = skip(scan, '[') ? read_count(scan) : UNKNOWN;
    const int64_t status = skip(scan, ',') ? read_count(scan) : UNKNOWN;
    const int64_t duration_ms = skip(scan, ',') ? read_count(scan) : UNKNOWN;
    const struct span signature = skip(scan, ',') ? scan_value(scan) : (struct span){ 0 };

    if (!skip(scan, ']') || key <= 0 || status >= TEST_STATUS_COUNT)
        return damaged(err);
    if (!is_loaded(reader, key) && load_test(reader, key, err) < 0)
        return -1;
    *test = (struct stored_test){
        .key = key,
        .id = reader->tests.items[key].id,
        .file = reader->tests.items[key].file,
        .status = is_known(status) ? test_statuses[status] : NULL,
        .duration_ms = duration_ms,
        .error_signature = signature,
    };
    return 0;
}

static int unpack(struct test_reader *reader, const char *packed, result_visitor *visit,
                  void *context, struct error *err)
{
    struct scan scan = scan_of((struct span){ packed, strlen(packed) });

    if (!scan_enter(&scan, '['))
        return damaged(err);
    while (scan_item(&scan)) {
        struct stored_test test = { 0 };

        if (read_result(reader, &scan, &test, err) < 0)
            return -1;
        visit(context, &test);
    }
    return scan.has_failed ? damaged(err) : 0;
}

/* 1 if the run has a list, 0 if not, -1 on failure. */
static int each_result(struct test_reader *reader, int64_t run_hash, result_visitor *visit,
                       void *context, struct error *err)
{
    struct query *query = &reader->select_list;

    query_bind_integer(query, ":run", run_hash);
    const bool has_list = query_next(query);
    const int result =
        has_list ? unpack(reader, text_or(query_peek_text(query), ""), visit, context, err) : 0;

    return query_rewind(query, err) < 0 || result < 0 ? -1 : has_list;
}

static void visit_if_named(void *context, const struct stored_test *test)
{
    const struct visitor *visitor = context;

    if (test->id)
        visitor->visit(visitor->context, test);
}

int test_results_each(struct test_reader *reader, const char *project, const char *run_id,
                      void (*visit)(void *context, const struct stored_test *test), void *context,
                      struct error *err)
{
    const int64_t run_hash = fact_identity_hash(project, run_id);
    struct visitor visitor = { visit, context };

    return each_result(reader, run_hash, visit_if_named, &visitor, err) < 0 ? -1 : 0;
}

static void add_text_member(struct buf *list, const char *name, const char *text)
{
    if (!text)
        return;
    list_write_key(list, name);
    list_write_text(list, text);
}

/* The members go in name order, as in every canonical list. */
static void add_item(void *context, const struct stored_test *test)
{
    struct buf *list = context;

    buf_puts(list, list->length > 1 ? ",{" : "{");
    if (is_known(test->duration_ms)) {
        list_write_key(list, "duration_ms");
        buf_printf(list, "%" PRId64, test->duration_ms);
    }
    if (span_is_string(test->error_signature)) {
        list_write_key(list, "error_signature");
        buf_add(list, test->error_signature.start, test->error_signature.length);
    }
    add_text_member(list, "file", test->file);
    add_text_member(list, "id", test->id);
    add_text_member(list, "status", test->status);
    buf_putc(list, '}');
}

int test_results_list(struct test_reader *reader, int64_t run_hash, struct arena *arena,
                      const char **list, struct error *err)
{
    struct buf text = { 0 };

    buf_putc(&text, '[');
    const int found = each_result(reader, run_hash, add_item, &text, err);

    buf_putc(&text, ']');
    *list = found > 0 ? buf_finish(&text, arena) : NULL;
    buf_free(&text);
    return found < 0 ? -1 : 0;
}
