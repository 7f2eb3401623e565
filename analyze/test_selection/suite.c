/*
 * Loads a project's test runs, finds the full run before each and what changed since, and sets
 * aside the failures that no selection could be blamed for.
 */
#include "analyze/load.h"
#include "analyze/test_selection/test_selection.h"
#include "base/repo.h"
#include "base/text.h"
#include "schema/test_results.h"

#define FILE_INDEX_MASK ((1U << 29U) - 1)

enum {
    MOST_RUNS_TRIED = 50,  /* for the previous one */
    MOST_RUNS_APART = 100, /* for an inherited failure */
    SHORTEST_HASH = 7
};

static const struct column run_columns[] = {
    COLUMN(struct suite_run, place),
    COLUMN_AS(struct suite_run, commit, "\"commit\""),
    COLUMN(struct suite_run, branch),
    COLUMN(struct suite_run, task),
    COLUMN(struct suite_run, patch),
    COLUMN_AS(struct suite_run, pull_request, "CAST(pull_request AS TEXT)"),
    COLUMN_AS(struct suite_run, changed_json, "changed_files"),
    COLUMN_AS(struct suite_run, is_full, "scope = 'full'"),
    COLUMN_AS(struct suite_run, is_targeted, "scope = 'targeted'"),
    /* CASE spares unpacking the tests of every full run. */
    COLUMN_AS(struct suite_run, lacks_tests, "CASE scope WHEN 'targeted' THEN tests IS NULL END"),
    { 0 },
};

struct loader {
    struct suite *suite;
    struct arena *text;
    struct map tests_by_id;
    ARRAY(struct result) by_key; /* its test and file; the file from 1, so that 0 is not yet seen */
    ARRAY(struct result) results; /* of the run in hand, like the next */
    bool is_targeted;
};

static const struct test *test_of(struct loader *loader, const char *id)
{
    struct suite *suite = loader->suite;
    struct test *test = map_get(&loader->tests_by_id, id);

    if (test)
        return test;
    test = arena_alloc(suite->arena, sizeof *test);
    *test = (struct test){ arena_strdup(loader->text, id), (uint32_t)suite->tests.count,
                           strings_contain(&suite->files.rule->flaky, id) };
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
            test_files_put(&loader->suite->files, text_or(stored->file, test->id), true);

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

static int read_results(struct loader *loader, struct test_reader *reader, struct suite_run *run,
                        struct error *err)
{
    loader->results.count = 0;
    loader->is_targeted = run->is_targeted;
    if (test_results_each(reader, loader->suite->project, run->place.id, add_result, loader, err) <
        0)
        return -1;
    run->results.count = run->results.capacity = loader->results.count;
    run->results.items =
        arena_array(loader->suite->arena, run->results.count, sizeof(struct result));
    bool is_sorted = true;

    for (size_t i = 0; i < run->results.count; i++) {
        run->results.items[i] = loader->results.items[i];
        is_sorted &= i == 0 || run->results.items[i - 1].test <= run->results.items[i].test;
    }
    if (!is_sorted)
        ARRAY_SORT(&run->results, by_test);
    return 0;
}

const struct result *run_result(const struct suite_run *run, uint32_t test)
{
    const struct result wanted = { test };

    if (run->results.count == 0)
        return NULL;
    return bsearch(&wanted, run->results.items, run->results.count, sizeof wanted, by_test);
}

/* Shards and modules. */

static bool share_a_test(const struct suite_run *a, const struct suite_run *b)
{
    for (size_t i = 0; i < b->results.count; i++) {
        if (run_result(a, b->results.items[i].test))
            return true;
    }
    return false;
}

bool run_has_failure(const struct suite_run *run)
{
    for (size_t i = 0; i < run->results.count; i++) {
        if (run->results.items[i].status == TEST_FAILED)
            return true;
    }
    return false;
}

/* The run among the first `count` that this one is a further part of, or NULL. */
static struct suite_run *find_whole(const struct suite *suite, size_t count,
                                    const struct suite_run *part)
{
    for (size_t i = count; i-- > 0 && count - i <= MOST_RUNS_APART;) {
        struct suite_run *run = &suite->runs.items[i];

        if (!commits_are_same(run->commit, part->commit) || !text_equal(run->branch, part->branch))
            continue;
        /* What is tested after the full run may be new work that is not yet committed. */
        if (run->is_full && part->is_targeted)
            return NULL;
        if (run->is_full == part->is_full && run->is_targeted == part->is_targeted &&
            run->lacks_tests == part->lacks_tests && text_equal(run->task, part->task) &&
            text_equal(run->changed_json, part->changed_json) && !share_a_test(run, part))
            return run;
    }
    return NULL;
}

/* Reports of one commit and scope that share no test are one run. A failing one stands for it. */
static void join_parts(struct suite *suite)
{
    size_t count = 0;

    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run part = suite->runs.items[i];
        struct suite_run *whole = find_whole(suite, count, &part);

        if (!whole) {
            suite->runs.items[count++] = part;
            continue;
        }
        if (run_has_failure(&part))
            whole->place = part.place;
        whole->is_shown |= part.is_shown;
        for (size_t j = 0; j < part.results.count; j++)
            *ARRAY_PUSH(suite->arena, &whole->results) = part.results.items[j];
        ARRAY_SORT(&whole->results, by_test);
    }
    suite->runs.count = count;
}

/* Lines of history. */

bool commits_are_same(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    if (strlen(a) < SHORTEST_HASH || strlen(b) < SHORTEST_HASH)
        return text_equal(a, b);
    return text_starts_with(a, b) || text_starts_with(b, a);
}

bool run_has_file(const struct suite_run *run, size_t file)
{
    for (size_t i = 0; i < run->results.count; i++) {
        if (run->results.items[i].file == file && run->results.items[i].status != TEST_SKIPPED)
            return true;
    }
    return false;
}

/* A file that does not load may end a run, which then lists none of the usual tests. */
static bool broke_in_file_of(const struct suite_run *a, const struct suite_run *b)
{
    return a->results.count > 0 && a->results.items[0].status == TEST_FAILED &&
           run_has_file(b, a->results.items[0].file);
}

bool is_full_run_of_same_tests(const struct suite_run *other, const struct suite_run *run)
{
    return other->is_full && (share_a_test(other, run) || broke_in_file_of(run, other) ||
                              broke_in_file_of(other, run));
}

/* A branch may have been rebased, so there only a later commit is ruled out. Runs that name no
   branch may be of many. */
static bool continues(const struct repo *repo, const struct suite_run *other,
                      const struct suite_run *run)
{
    if (!repo_has_commit(repo, other->commit, NULL) || !repo_has_commit(repo, run->commit, NULL) ||
        repo_precedes(repo, other->commit, run->commit))
        return true;
    return run->branch && !repo_precedes(repo, run->commit, other->commit);
}

static const struct suite_run *find_previous(const struct suite *suite, const struct suite_run *run,
                                             bool is_on_branch)
{
    const struct suite_run *other = run;

    for (size_t tried = 0; other > suite->runs.items && tried < MOST_RUNS_TRIED;) {
        other--;
        if ((is_on_branch && !text_equal(other->branch, run->branch)) ||
            !is_full_run_of_same_tests(other, run))
            continue;
        tried++;
        if (is_on_branch ? continues(suite->repo, other, run)
                         : repo_precedes(suite->repo, other->commit, run->commit))
            return other;
    }
    return NULL;
}

static bool read_recorded_changes(struct suite_run *run, struct arena *text)
{
    json_t *list = json_loads(text_or(run->changed_json, "null"), JSON_DECODE_ANY, NULL);
    const bool is_recorded = json_is_array(list);

    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *path = json_string_value(json_array_get(list, i));

        if (path)
            strings_add(text, &run->changed, arena_strdup(text, path));
    }
    json_decref(list);
    return is_recorded;
}

/* All since the previous run, or else what its own commit changed. */
static bool ask_git_for_changes(const struct repo *repo, struct suite_run *run, struct arena *text)
{
    struct repo_changes changes = { 0 };
    struct error ignored = { 0 };
    git_oid before;
    git_oid after;

    if (!repo_has_commit(repo, run->commit, &after))
        return false;
    const bool has_base =
        (run->previous && repo_has_commit(repo, run->previous->commit, &before)) ||
        repo_has_commit(repo, arena_printf(text, "%s^", run->commit), &before);

    if (!has_base || repo_list_changes(repo, text, &before, &after, &changes, &ignored) < 0)
        return false;
    run->changed = repo_changed_paths(text, &changes);
    return true;
}

static void trace_line(const struct suite *suite, struct suite_run *run, struct arena *text)
{
    if (run->is_full)
        run->previous = find_previous(suite, run, true);
    /* A branch's first run continues the line that the branch left, where git can tell which. */
    if (run->is_full && !run->previous && suite->repo)
        run->previous = find_previous(suite, run, false);
    run->knows_changes =
        read_recorded_changes(run, text) || ask_git_for_changes(suite->repo, run, text);
}

/* Classing failures. */

static bool runs_pass(const struct suite_runs *runs, const struct test *test)
{
    for (size_t i = 0; i < runs->count; i++) {
        const struct result *result = run_result(runs->items[i], test->index);

        if (result && (result->status == TEST_PASSED || result->status == TEST_FLAKY))
            return true;
    }
    return false;
}

static struct suite_runs runs_of_commit(const struct suite *suite, const char *commit)
{
    struct suite_runs runs = { 0 };

    for (size_t i = 0; i < suite->runs.count; i++) {
        if (commits_are_same(suite->runs.items[i].commit, commit))
            *ARRAY_PUSH(suite->arena, &runs) = &suite->runs.items[i];
    }
    return runs;
}

/* A test that was skipped or absent has no result there. */
static const struct suite_run *last_run_with_result(const struct suite_run *run, uint32_t test)
{
    for (const struct suite_run *earlier = run->previous; earlier; earlier = earlier->previous) {
        const struct result *result = run_result(earlier, test);

        if (result && result->status != TEST_SKIPPED)
            return earlier;
    }
    return NULL;
}

static int failures_by_test(const void *a, const void *b)
{
    return compare_integers(((const struct failure *)a)->test->index,
                            ((const struct failure *)b)->test->index);
}

struct failure *run_failure(const struct suite_run *run, const struct test *test)
{
    const struct failure wanted = { test };
    const struct result *result = run_result(run, test->index);

    if (run->failures.count == 0 || !result || result->status != TEST_FAILED)
        return NULL;
    return bsearch(&wanted, run->failures.items, run->failures.count, sizeof wanted,
                   failures_by_test);
}

static struct failure class_failure(const struct suite *suite, const struct suite_run *run,
                                    const struct result *result, const struct suite_runs *of_commit)
{
    struct test *test = suite->tests.items[result->test];
    const struct suite_run *last = last_run_with_result(run, result->test);
    struct failure *earlier = last ? run_failure(last, test) : NULL;
    struct failure failure = { test,
                               suite->files.items[result->file],
                               FAILURE_COUNTED,
                               .is_first = !test->has_failed,
                               .is_new = run->previous && !last,
                               .last_good_commit = last ? last->commit : NULL };

    test->has_failed = true;
    if (result->status == TEST_FLAKY || test->is_listed_flaky || runs_pass(of_commit, test)) {
        failure.class = FAILURE_FLAKY;
    } else if (earlier) {
        failure.class = FAILURE_ALREADY_FAILING;
        earlier->is_confirmed = true;
    } else if (run->knows_changes && run->changed.count == 0) {
        failure.class = FAILURE_NO_CHANGE;
    }
    return failure;
}

static void class_failures(const struct suite *suite, struct suite_run *run)
{
    struct suite_runs of_commit = { 0 };

    for (size_t i = 0; run->is_full && i < run->results.count; i++) {
        const struct result *result = &run->results.items[i];

        if (result->status != TEST_FAILED && result->status != TEST_FLAKY)
            continue;
        if (run->failures.count == 0)
            of_commit = runs_of_commit(suite, run->commit);
        const struct failure failure = class_failure(suite, run, result, &of_commit);

        *ARRAY_PUSH(suite->arena, &run->failures) = failure;
    }
}

static bool shares_a_counted_failure(const struct suite_run *run, const struct suite_run *source)
{
    for (size_t i = 0; source->failures.count > 0 && i < run->failures.count; i++) {
        const struct failure *failure = &run->failures.items[i];

        if (failure->class == FAILURE_COUNTED && run_failure(source, failure->test))
            return true;
    }
    return false;
}

/* In the run's history, but not in the part that its previous run has tested. */
static bool is_brought_in(const struct suite *suite, const struct suite_run *source,
                          const struct suite_run *run)
{
    if (commits_are_same(source->commit, run->commit))
        return source < run;
    if (run->previous && repo_precedes(suite->repo, source->commit, run->previous->commit))
        return false;
    return repo_precedes(suite->repo, source->commit, run->commit);
}

struct run_range {
    const struct suite_run *first;
    const struct suite_run *end;
};

/* Unless a full run between the two shows that the test passed again. */
static void inherit(const struct suite *suite, const struct suite_run *run,
                    const struct suite_run *source, struct run_range near)
{
    struct arena scratch = { 0 };
    struct suite_runs between = { 0 };

    for (const struct suite_run *other = near.first; other < near.end; other++) {
        if (other->is_full && repo_precedes(suite->repo, source->commit, other->commit) &&
            repo_precedes(suite->repo, other->commit, run->commit))
            *ARRAY_PUSH(&scratch, &between) = other;
    }
    for (size_t i = 0; i < run->failures.count; i++) {
        struct failure *failure = &run->failures.items[i];
        struct failure *original = run_failure(source, failure->test);

        if (failure->class == FAILURE_COUNTED && original && !runs_pass(&between, failure->test)) {
            failure->class = FAILURE_ALREADY_FAILING;
            original->is_confirmed = true;
        }
    }
    arena_free(&scratch);
}

/*
 * A merge or a fork brings failures along from another line of history. Later runs count too:
 * that of the fork point may finish after the branch's.
 */
static void set_aside_inherited(const struct suite *suite, size_t index)
{
    const struct suite_run *runs = suite->runs.items;
    const size_t end = index + MOST_RUNS_APART;
    const struct run_range near = { runs + (index > MOST_RUNS_APART ? index - MOST_RUNS_APART : 0),
                                    runs + (end < suite->runs.count ? end : suite->runs.count) };

    for (const struct suite_run *source = near.first; source < near.end; source++) {
        if (source != &runs[index] && shares_a_counted_failure(&runs[index], source) &&
            is_brought_in(suite, source, &runs[index]))
            inherit(suite, &runs[index], source, near);
    }
}

static int read_runs(const struct analysis *analysis, struct suite *suite, struct error *err)
{
    struct query query = load_query(analysis, run_columns,
                                    "test_run WHERE project = :name "
                                    "AND (:until IS NULL OR time_ms IS NULL OR time_ms < :until)");
    struct suite_run run = { 0 };

    query_bind_text(&query, ":name", suite->project);
    while (load_next(&query, run_columns, analysis->arena, &run)) {
        run.is_shown = analysis_covers(analysis, run.place.time_ms);
        run.is_on_trunk = text_equal(run.branch, suite->trunk.name);
        /* A fork may have a branch of that name too. */
        if (run.is_on_trunk && run.pull_request) {
            run.branch = arena_printf(analysis->arena, "#%s", run.pull_request);
            run.is_on_trunk = false;
        }
        suite->has_full_run |= run.is_full;
        *ARRAY_PUSH(suite->arena, &suite->runs) = run;
    }
    places_sort(suite->runs.items, suite->runs.count, sizeof run);
    return query_close(&query, err);
}

int suite_load(const struct analysis *analysis, struct arena *arena, const char *project,
               struct suite *suite, struct error *err)
{
    *suite = (struct suite){ arena, project, analysis_repo(analysis, project),
                             .files = { arena, &analysis->settings->selection } };
    suite->trunk = repo_find_trunk(suite->repo, analysis->arena);
    struct loader loader = { suite, analysis->arena };
    struct test_reader *reader = test_reader_open(analysis->db);
    int result = read_runs(analysis, suite, err);

    for (size_t i = 0; result == 0 && i < suite->runs.count; i++)
        result = read_results(&loader, reader, &suite->runs.items[i], err);
    test_reader_close(reader);
    return result;
}

void suite_trace(struct suite *suite, struct arena *text)
{
    join_parts(suite);
    for (size_t i = 0; i < suite->runs.count; i++) {
        trace_line(suite, &suite->runs.items[i], text);
        class_failures(suite, &suite->runs.items[i]);
    }
    for (size_t i = 0; i < suite->runs.count; i++) {
        if (suite->runs.items[i].commit)
            set_aside_inherited(suite, i);
    }
}
