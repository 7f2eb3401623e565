/*
 * Joins the parts of a run, finds the full run before each and what changed since, and sets aside
 * the failures that no selection could be blamed for.
 */
#include "analyze/test_selection/test_selection.h"
#include "base/map.h"
#include "base/scan.h"
#include "base/text.h"

enum {
    MOST_RUNS_TRIED = 50,  /* for the previous one */
    MOST_RUNS_APART = 100, /* for an inherited failure */
    SHORTEST_HASH = 7
};

/* Shards, modules and jobs. */

/* What a report's path may say of its job. Another number may be a shard's or an attempt's. */
static const char job_pattern[] =
    "(^|[^a-z0-9])(chrom(e|ium)|firefox|webkit|safari|(ms)?edge|linux|ubuntu|alpine|windows|macos"
    "|android|ios|arm64|aarch64|amd64|x64|x86|postgres(ql)?|mysql|sqlite"
    "|(py|python|node|jdk|java|ruby|php|go)[-_]?[0-9][0-9.]*|[0-9]{1,2}\\.[0-9]{1,2})([^a-z0-9]|$)";

/* Gives each run the bit of the job that its file names. Those that name none are of one job. */
static void tell_jobs_apart(const struct suite *suite)
{
    struct map numbers = { 0 };
    regex_t pattern;
    regmatch_t found[3];

    if (suite->runs.count < 2 || regcomp(&pattern, job_pattern, REG_EXTENDED) != 0)
        return;
    for (size_t i = 0; i < suite->runs.count; i++) {
        struct suite_run *run = &suite->runs.items[i];
        const char *rest = text_lower(suite->arena, text_or(run->place.file, ""));
        const char *job = "";

        for (; regexec(&pattern, rest, COUNT_OF(found), found, 0) == 0; rest += found[2].rm_eo)
            job = arena_printf(suite->arena, "%s %.*s", job, (int)(found[2].rm_eo - found[2].rm_so),
                               rest + found[2].rm_so);
        size_t *number = map_record(suite->arena, &numbers, job, sizeof *number);

        *number = *number ? *number : numbers.count;
        run->jobs = UINT64_C(1) << (*number % 64);
        run->failed_jobs = run->failed_jobs ? run->jobs : 0;
    }
    regfree(&pattern);
}

static bool share_a_test(const struct suite_run *a, const struct suite_run *b)
{
    for (size_t i = 0; i < b->results.count; i++) {
        if (run_result(a, b->results.items[i].test))
            return true;
    }
    return false;
}

static bool is_other_shard(const struct suite_run *a, const struct suite_run *b)
{
    return a->jobs == b->jobs && !share_a_test(a, b);
}

static bool is_other_job(const struct suite_run *a, const struct suite_run *b)
{
    return (a->jobs & b->jobs) == 0;
}

typedef bool run_relation(const struct suite_run *a, const struct suite_run *b);

/* The run among the first `count` that this one is a further part of, or NULL. */
static struct suite_run *find_whole(const struct suite *suite, size_t count,
                                    const struct suite_run *part, run_relation *is_other_part)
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
            text_equal(run->listed_changes, part->listed_changes) && is_other_part(run, part))
            return run;
    }
    return NULL;
}

/* A failing part stands for the run, and a test of several jobs has the worst of its results. */
static void join_parts(struct suite *suite, run_relation *is_other_part)
{
    size_t count = 0;

    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run part = suite->runs.items[i];
        struct suite_run *whole = find_whole(suite, count, &part, is_other_part);
        size_t added = 0;

        if (!whole) {
            suite->runs.items[count++] = part;
            continue;
        }
        whole->place = part.failed_jobs ? part.place : whole->place;
        whole->is_shown |= part.is_shown;
        whole->jobs |= part.jobs;
        whole->failed_jobs |= part.failed_jobs;
        whole->duration_ms = sum_known(whole->duration_ms, part.duration_ms);
        for (size_t j = 0; j < part.results.count; j++) {
            struct result *other = run_result(whole, part.results.items[j].test);

            if (!other)
                part.results.items[added++] = part.results.items[j];
            else if (part.results.items[j].status > other->status)
                *other = part.results.items[j];
        }
        for (size_t j = 0; j < added; j++)
            *ARRAY_PUSH(suite->arena, &whole->results) = part.results.items[j];
        ARRAY_SORT(&whole->results, results_by_test);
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

/* Unless the run lists them, its changes are all since the previous run, or else its commit's. */
static void trace_line(const struct suite *suite, struct suite_run *run)
{
    const struct repo *repo = suite->repo;
    struct repo_changes changes = { 0 };
    git_oid before;
    git_oid after;

    if (run->is_full)
        run->previous = find_previous(suite, run, true);
    /* A branch's first run continues the line that the branch left, where git can tell which. */
    if (run->is_full && !run->previous && repo)
        run->previous = find_previous(suite, run, false);
    run->changed = json_texts(suite->text, run->listed_changes);
    run->knows_changes = run->listed_changes != NULL;
    if (run->knows_changes || !repo_has_commit(repo, run->commit, &after))
        return;
    if ((run->previous && repo_has_commit(repo, run->previous->commit, &before)) ||
        repo_has_commit(repo, arena_printf(suite->text, "%s^", run->commit), &before))
        run->knows_changes = repo_list_changes(repo, suite->text, &before, &after, &changes,
                                               &(struct error){ 0 }) == 0;
    if (run->knows_changes)
        run->changed = repo_changed_paths(suite->text, &changes);
}

/* Classing failures. */

static bool runs_pass(struct suite_runs runs, const struct test *test)
{
    for (size_t i = 0; i < runs.count; i++) {
        const enum test_status status = run_status(runs.items[i], test);

        if (status == TEST_PASSED || status == TEST_FLAKY)
            return true;
    }
    return false;
}

/* The runs of its commit that repeat a job that failed. A pass in another job shows no flake. */
static struct suite_runs repeats_of(const struct suite *suite, const struct suite_run *run)
{
    struct suite_runs repeats = { 0 };

    for (size_t i = 0; run->is_full && run->failed_jobs && i < suite->runs.count; i++) {
        const struct suite_run *other = &suite->runs.items[i];

        if ((other->jobs & run->failed_jobs) && commits_are_same(other->commit, run->commit))
            *ARRAY_PUSH(suite->arena, &repeats) = other;
    }
    return repeats;
}

static int failures_by_test(const void *a, const void *b)
{
    return compare_integers(((const struct failure *)a)->test->index,
                            ((const struct failure *)b)->test->index);
}

/* NULL unless the test failed in that full run, and did not pass on a retry. */
static struct failure *run_failure(const struct suite_run *run, const struct test *test)
{
    const struct failure wanted = { test };

    if (run->failures.count == 0 || run_status(run, test) != TEST_FAILED)
        return NULL;
    return bsearch(&wanted, run->failures.items, run->failures.count, sizeof wanted,
                   failures_by_test);
}

static void class_failures(const struct suite *suite, struct suite_run *run)
{
    const struct suite_runs repeats = repeats_of(suite, run);

    for (size_t i = 0; run->is_full && i < run->results.count; i++) {
        const struct result *result = &run->results.items[i];
        struct test *test = suite->tests.items[result->test];
        const struct suite_run *last = run->previous;

        if (result->status < TEST_FLAKY)
            continue;
        while (last && run_status(last, test) == TEST_SKIPPED)
            last = last->previous;
        struct failure *earlier = last ? run_failure(last, test) : NULL;
        struct failure failure = { test, suite->files.items[result->file] };

        failure.is_first = !test->has_failed;
        failure.is_new = run->previous && !last;
        failure.last_good_commit = last ? last->commit : NULL;
        test->has_failed = true;
        if (result->status == TEST_FLAKY || strings_contain(&suite->files.rule->flaky, test->id) ||
            runs_pass(repeats, test)) {
            failure.class = FAILURE_FLAKY;
        } else if (earlier) {
            failure.class = FAILURE_ALREADY_FAILING;
            earlier->is_confirmed = true;
        } else if (run->knows_changes && run->changed.count == 0) {
            failure.class = FAILURE_NO_CHANGE;
        }
        *ARRAY_PUSH(suite->arena, &run->failures) = failure;
    }
}

void run_inherit_failures(const struct suite_run *run, const struct suite_run *source,
                          struct suite_runs between)
{
    for (size_t i = 0; i < run->failures.count; i++) {
        struct failure *failure = &run->failures.items[i];
        struct failure *original = run_failure(source, failure->test);

        if (failure->class == FAILURE_COUNTED && original && !runs_pass(between, failure->test)) {
            failure->class = FAILURE_ALREADY_FAILING;
            original->is_confirmed = true;
        }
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

/*
 * A merge or a fork brings failures along from another line of history. Later runs count too:
 * that of the fork point may finish after the branch's.
 */
static void set_aside_inherited(const struct suite *suite, size_t index)
{
    const struct suite_run *run = &suite->runs.items[index];
    const size_t rest = suite->runs.count - index;
    const struct suite_run *first = run - (index < MOST_RUNS_APART ? index : MOST_RUNS_APART);
    const struct suite_run *end = run + (rest < MOST_RUNS_APART ? rest : MOST_RUNS_APART);

    for (const struct suite_run *source = first; run->commit && source < end; source++) {
        struct suite_runs between = { 0 };

        if (source == run || !shares_a_counted_failure(run, source) ||
            !is_brought_in(suite, source, run))
            continue;
        for (const struct suite_run *other = first; other < end; other++) {
            if (other->is_full && repo_precedes(suite->repo, source->commit, other->commit) &&
                repo_precedes(suite->repo, other->commit, run->commit))
                *ARRAY_PUSH(suite->arena, &between) = other;
        }
        run_inherit_failures(run, source, between);
    }
}

void suite_trace(struct suite *suite)
{
    tell_jobs_apart(suite);
    join_parts(suite, is_other_shard);
    join_parts(suite, is_other_job);
    for (size_t i = 0; i < suite->runs.count; i++) {
        trace_line(suite, &suite->runs.items[i]);
        class_failures(suite, &suite->runs.items[i]);
    }
    for (size_t i = 0; i < suite->runs.count; i++)
        set_aside_inherited(suite, i);
}
