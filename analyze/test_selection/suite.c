#include "analyze/test_selection/suite.h"

#include "analyze/policy/selection.h"
#include "base/member.h"
#include "base/text.h"
#include "schema/test_results.h"

#define FILE_INDEX_MASK ((1U << 29U) - 1)

struct loader {
    struct suite *suite;
    struct arena *text;
    struct map tests_by_id;
    ARRAY(struct result) by_key; /* its test and file; the file from 1, so that 0 is not yet seen */
    ARRAY(struct result) results; /* of the run in hand, like the next */
    bool is_targeted;
};

struct test_file *suite_file(struct suite *suite, const char *path)
{
    struct test_file *file = map_get(&suite->files_by_path, path);

    if (file)
        return file;
    file = arena_alloc(suite->arena, sizeof *file);
    *file = (struct test_file){ path, selection_module_of(suite->arena, suite->rule, path), true,
                                suite->files.count, path_words_of(suite->arena, path) };
    map_put(suite->arena, &suite->files_by_path, path, file);
    test_set_add(suite->arena, &suite->test_set, path, file->module);
    *ARRAY_PUSH(suite->arena, &suite->files) = file;
    return file;
}

static const struct test *test_of(struct loader *loader, const char *id)
{
    struct suite *suite = loader->suite;
    struct test *test = map_get(&loader->tests_by_id, id);

    if (test)
        return test;
    test = arena_alloc(suite->arena, sizeof *test);
    *test = (struct test){ arena_strdup(loader->text, id), (uint32_t)suite->tests.count,
                           strings_contain(&suite->rule->flaky, id) };
    map_put(suite->arena, &loader->tests_by_id, test->id, test);
    *ARRAY_PUSH(suite->arena, &suite->tests) = test;
    return test;
}

static struct result identify(struct loader *loader, const struct stored_test *stored)
{
    while (loader->by_key.count <= (size_t)stored->key)
        *ARRAY_PUSH(loader->suite->arena, &loader->by_key) = (struct result){ 0 };
    struct result *known = &loader->by_key.items[stored->key];

    if (known->file == 0) {
        const struct test *test = test_of(loader, text_or(stored->id, ""));
        struct test_file *file =
            suite_file(loader->suite, text_or(arena_strdup(loader->text, stored->file), test->id));

        file->is_mapped = stored->file != NULL;
        *known = (struct result){ test->index, (file->index + 1) & FILE_INDEX_MASK };
    }
    return (struct result){ known->test, (known->file - 1U) & FILE_INDEX_MASK };
}

static enum test_status status_of(const char *status)
{
    if (text_equal(status, "passed"))
        return TEST_PASSED;
    if (text_equal(status, "failed") || text_equal(status, "error"))
        return TEST_FAILED;
    return text_equal(status, "flaky") ? TEST_FLAKY : TEST_SKIPPED;
}

static void add_result(void *context, const struct stored_test *stored)
{
    struct loader *loader = context;
    struct result result = identify(loader, stored);
    const bool is_listed = loader->is_targeted && !stored->status;

    result.status = (is_listed ? TEST_LISTED : status_of(stored->status)) & 7U;
    result.duration_ms = (int32_t)smaller_known(known_or(stored->duration_ms, -1), INT32_MAX);
    *ARRAY_PUSH(loader->suite->arena, &loader->results) = result;
}

static int by_test(const void *a, const void *b)
{
    return compare_integers(((const struct result *)a)->test, ((const struct result *)b)->test);
}

const struct result *run_result(const struct suite_run *run, uint32_t test)
{
    const struct result wanted = { test };

    if (run->results.count == 0)
        return NULL;
    return bsearch(&wanted, run->results.items, run->results.count, sizeof wanted, by_test);
}

static int read_results(struct loader *loader, struct test_reader *reader, struct suite_run *run,
                        struct error *err)
{
    loader->results.count = 0;
    loader->is_targeted = run->is_targeted;
    if (test_results_each(reader, loader->suite->project, run->place.id, add_result, loader, err) <
        0)
        return -1;
    ARRAY_SORT(&loader->results, by_test);
    run->results.count = run->results.capacity = loader->results.count;
    run->results.items =
        arena_array(loader->suite->arena, run->results.count, sizeof(struct result));
    for (size_t i = 0; i < run->results.count; i++)
        run->results.items[i] = loader->results.items[i];
    return 0;
}

static void take_changes(struct query *query, struct arena *text, struct suite_run *run)
{
    json_t *list = json_loads(text_or(query_peek_text(query), "null"), JSON_DECODE_ANY, NULL);

    run->knows_changes = json_is_array(list);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *path = json_string_value(json_array_get(list, i));

        if (path)
            strings_add(text, &run->changed, arena_strdup(text, path));
    }
    json_decref(list);
}

static int read_runs(const struct analysis *analysis, struct suite *suite, struct error *err)
{
    struct arena *text = analysis->arena;
    struct query query = analysis_query(
        analysis, "SELECT " PLACE_COLUMNS(
                      "r") ", \"commit\", branch, task, scope, changed_files, "
                           "CASE WHEN scope = 'targeted' AND tests IS NULL THEN 'lacking' END "
                           "FROM test_run AS r WHERE project = :name "
                           "AND (:until IS NULL OR time_ms IS NULL OR time_ms < :until)");

    query_bind_text(&query, ":name", suite->project);
    while (query_next(&query)) {
        struct suite_run *run = ARRAY_PUSH(suite->arena, &suite->runs);

        run->place = place_take(&query, text);
        run->commit = query_take_text(&query, text);
        run->branch = query_take_text(&query, text);
        run->task = query_take_text(&query, text);
        const char *scope = query_peek_text(&query);

        run->is_full = text_equal(scope, "full");
        run->is_targeted = text_equal(scope, "targeted");
        run->is_shown = analysis_covers(analysis, run->place.time_ms);
        take_changes(&query, text, run);
        run->lacks_tests = query_peek_text(&query) != NULL;
    }
    places_sort(suite->runs.items, suite->runs.count, sizeof *suite->runs.items);
    return query_close(&query, err);
}

int suite_load(const struct analysis *analysis, struct arena *arena, const char *project,
               struct suite *suite, struct error *err)
{
    *suite = (struct suite){ arena, project, &analysis->settings->selection,
                             analysis_repo(analysis, project) };
    struct loader loader = { suite, analysis->arena };
    struct test_reader *reader = test_reader_open(analysis->db);
    int result = read_runs(analysis, suite, err);

    for (size_t i = 0; result == 0 && i < suite->runs.count; i++)
        result = read_results(&loader, reader, &suite->runs.items[i], err);
    test_reader_close(reader);
    if (result < 0)
        return -1;
    suite_trace_lines(suite, analysis->arena);
    suite_class_failures(suite);
    suite_set_aside_inherited(suite);
    return 0;
}
