/* Loads a project's test runs and their results. */
#include "analyze/load.h"
#include "analyze/test_selection/test_selection.h"
#include "base/map.h"
#include "base/text.h"
#include "schema/test_results.h"

#define FILE_INDEX_MASK ((1U << 29U) - 1)

static const struct column run_columns[] = {
    COLUMN(struct suite_run, place),
    COLUMN_AS(struct suite_run, commit, "\"commit\""),
    COLUMN(struct suite_run, branch),
    COLUMN(struct suite_run, task),
    COLUMN(struct suite_run, patch),
    COLUMN_AS(struct suite_run, pull_request, "CAST(pull_request AS TEXT)"),
    COLUMN_AS(struct suite_run, listed_changes, "changed_files"),
    COLUMN_AS(struct suite_run, is_full, "scope = 'full'"),
    COLUMN_AS(struct suite_run, is_targeted, "scope = 'targeted'"),
    /* CASE spares unpacking the tests of every full run. */
    COLUMN_AS(struct suite_run, lacks_tests, "CASE scope WHEN 'targeted' THEN tests IS NULL END"),
    { 0 },
};

/* A stored id and file. */
struct known_test {
    const struct test *test;
    const struct test_file *file;
};

struct loader {
    struct suite *suite;
    struct map tests_by_id;
    ARRAY(struct known_test) by_key;
    struct suite_run *run;
    ARRAY(struct result) results; /* of that run */
    bool are_sorted;
};

static struct known_test identify(struct loader *loader, const struct stored_test *stored)
{
    struct suite *suite = loader->suite;
    const char *id = arena_strdup(suite->text, stored->id);
    struct test *test = map_record(suite->arena, &loader->tests_by_id, id, sizeof *test);
    struct test_file *file = test_files_put(&suite->files, text_or(stored->file, id), true);

    if (!test->id) {
        *test = (struct test){ id, (uint32_t)suite->tests.count };
        *ARRAY_PUSH(suite->arena, &suite->tests) = test;
    }
    file->is_mapped = stored->file != NULL;
    return (struct known_test){ test, file };
}

static enum test_status status_of(const char *status, bool is_targeted)
{
    if (!status)
        return is_targeted ? TEST_LISTED : TEST_SKIPPED;
    if (text_equal(status, "passed"))
        return TEST_PASSED;
    if (text_equal(status, "failed") || text_equal(status, "error"))
        return TEST_FAILED;
    return text_equal(status, "flaky") ? TEST_FLAKY : TEST_SKIPPED;
}

static void add_result(void *context, const struct stored_test *stored)
{
    struct loader *loader = context;
    struct suite_run *run = loader->run;
    struct arena *arena = loader->suite->arena;

    while (loader->by_key.count <= (size_t)stored->key)
        *ARRAY_PUSH(arena, &loader->by_key) = (struct known_test){ 0 };
    struct known_test *known = &loader->by_key.items[stored->key];
    struct result *result = ARRAY_PUSH(arena, &loader->results);

    if (!known->test)
        *known = identify(loader, stored);
    *result =
        (struct result){ known->test->index, known->file->index & FILE_INDEX_MASK,
                         status_of(stored->status, run->is_targeted) & 7U,
                         (int32_t)smaller_known(known_or(stored->duration_ms, -1), INT32_MAX) };
    loader->are_sorted &= loader->results.count == 1 || result[-1].test <= result->test;
    if (result->duration_ms >= 0)
        run->duration_ms = sum_known(run->duration_ms, result->duration_ms);
    if (result->status == TEST_FAILED)
        run->failed_jobs = run->jobs;
}

int results_by_test(const void *a, const void *b)
{
    return compare_integers(((const struct result *)a)->test, ((const struct result *)b)->test);
}

static int read_results(struct suite *suite, sqlite3 *db, struct error *err)
{
    struct test_reader *reader = test_reader_open(db);
    struct loader loader = { suite };
    int result = 0;

    for (size_t i = 0; result == 0 && i < suite->runs.count; i++) {
        struct suite_run *run = loader.run = &suite->runs.items[i];

        loader.results.count = 0;
        loader.are_sorted = true;
        result = test_results_each(reader, suite->project, run->place.id, add_result, &loader, err);
        run->results.count = run->results.capacity = loader.results.count;
        run->results.items = arena_array(suite->arena, run->results.count, sizeof(struct result));
        for (size_t j = 0; j < run->results.count; j++)
            run->results.items[j] = loader.results.items[j];
        if (!loader.are_sorted)
            ARRAY_SORT(&run->results, results_by_test);
    }
    test_reader_close(reader);
    return result;
}

int suite_load(const struct analysis *analysis, struct arena *arena, const char *project,
               struct suite *suite, struct error *err)
{
    struct query query = load_query(analysis, run_columns,
                                    "test_run WHERE project = :name "
                                    "AND (:until IS NULL OR time_ms IS NULL OR time_ms < :until)");
    struct suite_run run = { .jobs = 1, .duration_ms = UNKNOWN };

    *suite = (struct suite){ arena, analysis->arena, project, analysis_repo(analysis, project),
                             .files = { arena, &analysis->settings->selection } };
    suite->trunk = repo_find_trunk(suite->repo, suite->text);
    query_bind_text(&query, ":name", project);
    while (load_next(&query, run_columns, suite->text, &run)) {
        /* A fork may have a branch of the trunk's name too. */
        if (run.pull_request && text_equal(run.branch, suite->trunk.name))
            run.branch = arena_printf(suite->text, "#%s", run.pull_request);
        run.is_on_trunk = text_equal(run.branch, suite->trunk.name);
        run.is_shown = analysis_covers(analysis, run.place.time_ms);
        suite->has_full_run |= run.is_full;
        *ARRAY_PUSH(arena, &suite->runs) = run;
    }
    places_sort(suite->runs.items, suite->runs.count, sizeof run);
    return query_close(&query, err) < 0 ? -1 : read_results(suite, analysis->db, err);
}

struct result *run_result(const struct suite_run *run, uint32_t test)
{
    const struct result wanted = { test };

    return bsearch(&wanted, run->results.items, run->results.count, sizeof wanted, results_by_test);
}

enum test_status run_status(const struct suite_run *run, const struct test *test)
{
    const struct result *result = run_result(run, test->index);

    return result ? result->status : TEST_SKIPPED;
}
