#include "unit.h"

#include "base/text.h"
#include "schema/database.h"
#include "schema/list.h"
#include "schema/store.h"
#include "schema/test_results.h"

struct seen {
    struct arena *arena;
    ARRAY(struct stored_test) tests;
};

static sqlite3 *open_database(void)
{
    sqlite3 *db = NULL;
    struct error err;

    assert_int_equal(database_open(":memory:", &db, &err), 0);
    return db;
}

static void put_run(struct store *store, struct arena *arena, const char *id, const char *tests)
{
    struct fact fact = fact_new("test_run", id);
    struct error err;

    fact_set_text(&fact, "project", "shop");
    fact_set_list(&fact, "tests", arena, json_loads(tests, 0, NULL));
    assert_int_equal(store_begin(store, &err), 0);
    assert_int_equal(store_put(store, &fact, &err), 0);
}

static void commit_and_free(struct store *store)
{
    struct error err;

    assert_int_equal(store_commit(store, &err), 0);
    store_free(store);
}

static void keep(void *context, const struct stored_test *test)
{
    struct seen *seen = context;
    struct stored_test copy = *test;

    copy.id = arena_strdup(seen->arena, test->id);
    copy.file = arena_strdup(seen->arena, test->file);
    *ARRAY_PUSH(seen->arena, &seen->tests) = copy;
}

static int read_run(sqlite3 *db, const char *project, const char *id, struct seen *seen)
{
    struct test_reader *reader = test_reader_open(db);
    struct error err;
    const int result = test_results_each(reader, project, id, keep, seen, &err);

    test_reader_close(reader);
    return result;
}

TEST(a_test_has_one_key_for_its_id_and_file)
{
    sqlite3 *db = open_database();
    struct store *store = store_new(db);
    struct seen seen = { arena };

    put_run(store, arena, "1", "[{\"id\":\"a\",\"status\":\"flaky\",\"duration_ms\":0},{}]");
    commit_and_free(store);
    store = store_new(db);
    put_run(store, arena, "2", "[{\"id\":\"a\"}]");
    put_run(store, arena, "3", "[{\"id\":\"a\",\"file\":\"a.py\"}]");
    commit_and_free(store);
    assert_int_equal(read_run(db, "shop", "1", &seen), 0);
    assert_int_equal(read_run(db, "shop", "2", &seen), 0);
    assert_int_equal(read_run(db, "shop", "3", &seen), 0);
    assert_int_equal(read_run(db, "another", "1", &seen), 0);
    const struct stored_test *tests = seen.tests.items;

    assert_int_equal(seen.tests.count, 3);
    assert_in_range(tests[0].key, 1, 3);
    assert_string_equal(tests[0].status, "flaky");
    assert_int_equal(tests[0].duration_ms, 0);
    assert_int_equal(tests[1].key, tests[0].key);
    assert_null(tests[1].file);
    assert_null(tests[1].status);
    assert_false(is_known(tests[1].duration_ms));
    assert_int_not_equal(tests[2].key, tests[0].key);
    assert_string_equal(tests[2].file, "a.py");
    assert_int_equal(sqlite3_close(db), SQLITE_OK);
}

TEST(damaged_results_are_an_error)
{
    static const char *const damaged[] = {
        "", "[[1]", "[1]", "[[0]]", "[[1,5]]", "[[99999999999]]"
    };
    sqlite3 *db = open_database();
    struct store *store = store_new(db);
    struct seen seen = { arena };
    struct error err;

    put_run(store, arena, "1", "[{\"id\":\"a\"}]");
    commit_and_free(store);
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        const char *sql = arena_printf(arena, "UPDATE test_lists SET results = '%s'", damaged[i]);

        assert_int_equal(sql_execute(db, sql, &err), 0);
        assert_int_equal(read_run(db, "shop", "1", &seen), -1);
    }
    assert_int_equal(sqlite3_close(db), SQLITE_OK);
}

TEST(items_go_in_the_natural_order_of_their_ids)
{
    static const char *const ids[] = { "t",    "t1",  "t01", "t001", "t1a", "t10",
                                       "t100", "t19", "t2",  "t1-2", "ta",  "t0" };

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        for (size_t j = 0; j < COUNT_OF(ids); j++) {
            struct list_item pair[] = { { ids[i], "1" }, { ids[j], "2" } };
            struct list_items items = { pair, COUNT_OF(pair) };
            const bool is_swapped = text_compare_naturally(ids[i], ids[j]) > 0;

            assert_string_equal(list_join(arena, &items), is_swapped ? "[2,1]" : "[1,2]");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_test_has_one_key_for_its_id_and_file),
        cmocka_unit_test(damaged_results_are_an_error),
        cmocka_unit_test(items_go_in_the_natural_order_of_their_ids),
    };

    return cmocka_run_group_tests_name("test_results", tests, NULL, NULL);
}
