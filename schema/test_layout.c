#include "schema/test_layout.h"

const char *const test_statuses[] = { "passed", "failed", "error", "skipped", "flaky", NULL };

/* A LEFT JOIN keeps the order of the list, and is left out of a query that needs no test. */
static const char results_sql[] =
    "json_each(list.results) AS item"
    " LEFT JOIN tests AS test ON test.key = json_extract(item.value, '$[0]')";

static void add_status(struct buf *sql)
{
    buf_puts(sql, "CASE json_extract(item.value, '$[1]')");
    for (size_t i = 0; i < TEST_STATUS_COUNT; i++)
        buf_printf(sql, " WHEN %zu THEN '%s'", i, test_statuses[i]);
    buf_puts(sql, " END");
}

/* Patching an empty object drops the null members. */
void test_layout_add_list(struct buf *sql)
{
    buf_puts(sql, "(SELECT (SELECT json_group_array(json_patch('{}', json_object("
                  "'duration_ms', json_extract(item.value, '$[2]'),"
                  " 'error_signature', json_extract(item.value, '$[3]'),"
                  " 'file', test.file, 'id', test.id, 'status', ");
    add_status(sql);
    buf_printf(sql, "))) FROM %s) FROM test_lists AS list WHERE list.run = f.hash)", results_sql);
}

void test_layout_add_rows(struct buf *sql)
{
    buf_puts(sql, "(SELECT name FROM names WHERE names.key = f.project) AS project,"
                  " f.id AS test_run, test.id AS id, test.file AS file, ");
    add_status(sql);
    buf_puts(sql, " AS status, json_extract(item.value, '$[2]') AS duration_ms,"
                  " json_extract(item.value, '$[3]') AS error_signature"
                  " FROM test_run_facts AS f CROSS JOIN test_lists AS list ON list.run = f.hash");
    buf_printf(sql, ", %s;", results_sql);
}
