/* Unpacking the results of test runs: in SQL for the views, and in C for speed. */
#include "schema/test_results.h"

#include "schema/fact.h"
#include "schema/list.h"

enum {
    MOST_DIGITS = 18 /* of a number that always fits int64_t */
};

const char *const test_statuses[] = { "passed", "failed", "error", "skipped", "flaky", NULL };

#define STATUS_SQL                                                                    \
    "CASE json_extract(item.value, '$[1]') WHEN 0 THEN 'passed' WHEN 1 THEN 'failed'" \
    " WHEN 2 THEN 'error' WHEN 3 THEN 'skipped' WHEN 4 THEN 'flaky' END"

/* A LEFT JOIN keeps the order of the list, and is left out of a query that needs no test. */
#define RESULTS_SQL                   \
    "json_each(list.results) AS item" \
    " LEFT JOIN tests AS test ON test.key = json_extract(item.value, '$[0]')"

/* Patching an empty object drops the null members. */
const char test_list_sql[] =
    "(SELECT (SELECT json_group_array(json_patch('{}', json_object("
    "'duration_ms', json_extract(item.value, '$[2]'),"
    " 'error_signature', json_extract(item.value, '$[3]'),"
    " 'file', test.file, 'id', test.id, 'status', " STATUS_SQL "))) FROM " RESULTS_SQL
    ") FROM test_lists AS list WHERE list.run = f.hash)";

const char test_rows_sql[] =
    "(SELECT name FROM names WHERE names.key = f.project) AS project,"
    " f.id AS test_run, test.id AS id, test.file AS file, " STATUS_SQL
    " AS status, json_extract(item.value, '$[2]') AS duration_ms,"
    " json_extract(item.value, '$[3]') AS error_signature"
    " FROM test_run_facts AS f CROSS JOIN test_lists AS list ON list.run = f.hash"
    ", " RESULTS_SQL ";";

struct test_reader {
    struct query select_list;
    struct query select_test;
    struct arena arena;
    ARRAY(struct stored_test) tests; /* by key; zeroed until they are loaded */
};

struct visitor {
    result_visitor *visit;
    void *context;
    bool needs_id;
};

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

static int load_test(struct test_reader *reader, int64_t key, struct error *err)
{
    struct query *query = &reader->select_test;

    if ((size_t)key < reader->tests.count && reader->tests.items[key].key)
        return 0;
    query_bind_integer(query, ":key", key);
    if (!query_next(query))
        return query_rewind(query, err) < 0 ? -1 : damaged(err);
    while (reader->tests.count <= (size_t)key)
        *ARRAY_PUSH(&reader->arena, &reader->tests) = (struct stored_test){ 0 };
    reader->tests.items[key].key = key;
    reader->tests.items[key].id = query_take_text(query, &reader->arena);
    reader->tests.items[key].file = query_take_text(query, &reader->arena);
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

/* UNKNOWN for null or no mark. There are millions, and the scanner would take twice as long. */
static int64_t count_after(struct scan *scan, char mark)
{
    if (!skip(scan, mark))
        return UNKNOWN;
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

static int unpack(struct test_reader *reader, const char *packed, struct visitor visitor,
                  struct error *err)
{
    struct scan scan = scan_of((struct span){ packed, strlen(packed) });

    if (!scan_enter(&scan, '['))
        return damaged(err);
    while (scan_item(&scan)) {
        const int64_t key = count_after(&scan, '[');
        const int64_t status = count_after(&scan, ',');
        const int64_t duration_ms = count_after(&scan, ',');
        const struct span signature = skip(&scan, ',') ? scan_value(&scan) : (struct span){ 0 };

        if (!skip(&scan, ']') || key <= 0 || status >= TEST_STATUS_COUNT)
            return damaged(err);
        if (load_test(reader, key, err) < 0)
            return -1;
        struct stored_test *test = &reader->tests.items[key];

        test->status = is_known(status) ? test_statuses[status] : NULL;
        test->duration_ms = duration_ms;
        test->error_signature = signature;
        if (test->id || !visitor.needs_id)
            visitor.visit(visitor.context, test);
    }
    return scan.has_failed ? damaged(err) : 0;
}

/* 1 if the run has a list, 0 if not, -1 on failure. */
static int each_result(struct test_reader *reader, int64_t run_hash, struct visitor visitor,
                       struct error *err)
{
    struct query *query = &reader->select_list;

    query_bind_integer(query, ":run", run_hash);
    const bool has_list = query_next(query);
    const int result =
        has_list ? unpack(reader, text_or(query_peek_text(query), ""), visitor, err) : 0;

    return query_rewind(query, err) < 0 || result < 0 ? -1 : has_list;
}

int test_results_each(struct test_reader *reader, const char *project, const char *run_id,
                      result_visitor *visit, void *context, struct error *err)
{
    const struct visitor visitor = { visit, context, .needs_id = true };

    return each_result(reader, fact_identity_hash(project, run_id), visitor, err) < 0 ? -1 : 0;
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
    const int found = each_result(reader, run_hash, (struct visitor){ add_item, &text }, err);

    buf_putc(&text, ']');
    *list = found > 0 ? buf_finish(&text, arena) : NULL;
    buf_free(&text);
    return found < 0 ? -1 : 0;
}
