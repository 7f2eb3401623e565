/* Test runs as attempts. Results are read only of runs that follow one another closely. */
#include "analyze/debug_loops/attempts.h"
#include "base/timestamp.h"
#include "schema/test_results.h"

enum {
    MOST_RUNS_TO_A_PASS = 10, /* after the last of a close series */
    MOST_WINDOWS_OF_RETRIES = 4
};

/* Runs that start closer than this are jobs of one build: nobody changed code between them. */
#define SHORTEST_RETRY_MS (15 * SECOND_MS)

struct run {
    struct attempt attempt;
    const char *commit;
    bool is_by_hand; /* targeted, or for a task, as a build of every push is not */
};

struct runs {
    struct run *items;
    size_t count;
    size_t capacity;
};

/* What one run says of the test that was failing, and of the others. */
struct reading {
    struct arena *arena;
    const char *failing; /* may be NULL, like the signatures */
    bool fails_again;
    bool has_passed;
    const char *signature;
    const char *first_failure; /* by name; NULL if no test failed */
    const char *first_signature;
    int64_t duration_ms;
};

struct walk {
    const struct analysis *analysis;
    const struct loop_rule *rule;
    struct test_reader *reader;
    struct attempts *attempts;
    const char *failing;
    int64_t busy_until_ms;
};

static int compare_runs(const void *a, const void *b)
{
    const struct attempt *first = a;
    const struct attempt *second = b;
    const int order = strcmp(first->stream, second->stream);

    return order ? order : place_compare(&first->place, &second->place);
}

static struct run take_run(struct query *query, struct arena *arena)
{
    struct run run = { .attempt.source = SOURCE_TEST_RUN };
    struct attempt *attempt = &run.attempt;

    attempt->place = place_take(query, arena);
    attempt->trial.time_ms = attempt->place.time_ms;
    attempt->task = query_take_text(query, arena);
    run.commit = query_take_text(query, arena);
    run.is_by_hand = text_equal(query_peek_text(query), "targeted") || attempt->task;
    attempt->stream = arena_printf(arena, "run\n%s\n%s\n%s", attempt->place.project,
                                   text_or(query_peek_text(query), ""), text_or(attempt->task, ""));
    return run;
}

/* A file's or a commit's time does not say when the tests ran. */
static int load_runs(const struct analysis *analysis, const struct attempt_filter *filter,
                     struct runs *runs, struct error *err)
{
    struct query query = attempts_query(
        analysis, filter,
        "SELECT " PLACE_COLUMNS("r") ", task, \"commit\", scope, branch "
                                     "FROM test_run AS r WHERE " IN_PROJECT("r") " AND " IN_FILTER);

    while (query_next(&query)) {
        const struct run run = take_run(&query, analysis->arena);

        if (place_has_own_time(&run.attempt.place))
            *ARRAY_PUSH(analysis->arena, runs) = run;
    }
    ARRAY_SORT(runs, compare_runs);
    for (size_t i = 1; i < runs->count; i++) {
        struct run *run = &runs->items[i];

        run->attempt.starts_anew = !run->is_by_hand && !text_equal(run->commit, run[-1].commit);
    }
    return query_close(&query, err);
}

static bool starts_series(const struct walk *walk, const struct runs *runs, size_t first)
{
    const size_t last = first + (size_t)attempts_least(walk->rule) - 1;
    const struct attempt *start = &runs->items[first].attempt;

    for (size_t i = first + 1; i <= last; i++) {
        if (i == runs->count || runs->items[i].attempt.starts_anew ||
            !text_equal(runs->items[i].attempt.stream, start->stream))
            return false;
    }
    return loop_within_window(walk->rule, start->trial.time_ms,
                              runs->items[last].attempt.trial.time_ms);
}

static void read_result(void *context, const struct stored_test *test)
{
    struct reading *reading = context;
    const bool has_failed = text_equal(test->status, "failed") || text_equal(test->status, "error");

    reading->duration_ms = larger(reading->duration_ms, test->duration_ms);
    if (reading->failing && text_equal(test->id, reading->failing)) {
        reading->fails_again = reading->fails_again || has_failed;
        reading->has_passed = !has_failed && test->status && !text_equal(test->status, "skipped");
    }
    if (!has_failed)
        return;
    if (text_equal(test->id, reading->failing) && !reading->signature)
        reading->signature = span_text(reading->arena, test->error_signature);
    if (!reading->first_failure || strcmp(test->id, reading->first_failure) < 0) {
        reading->first_failure = arena_strdup(reading->arena, test->id);
        reading->first_signature = span_text(reading->arena, test->error_signature);
    }
}

static void add_attempt(struct walk *walk, const struct run *run, bool has_passed,
                        const char *signature)
{
    struct attempt *attempt = ARRAY_PUSH(walk->analysis->arena, walk->attempts);

    *attempt = run->attempt;
    attempt->trial.test = walk->failing;
    attempt->trial.has_passed = has_passed;
    attempt->trial.signature = arena_strdup(walk->analysis->arena, signature);
    /* In one run, the old test's pass comes before the next one's failure. */
    attempt->place.order = known_or(attempt->place.order, 0) - has_passed;
}

/* However many tests fail, a run is one attempt: at the test that failed before, while it does. */
static int read_run(struct walk *walk, const struct run *run, struct error *err)
{
    const struct place *place = &run->attempt.place;
    struct arena scratch = { 0 };
    struct reading reading = { &scratch, walk->failing };

    if (place->time_ms < walk->busy_until_ms)
        return 0;
    const int result =
        test_results_each(walk->reader, place->project, place->id, read_result, &reading, err);

    if (reading.has_passed && !reading.fails_again) {
        add_attempt(walk, run, true, NULL);
        walk->failing = NULL;
    }
    if (reading.first_failure) {
        if (!reading.fails_again)
            walk->failing = arena_strdup(walk->analysis->arena, reading.first_failure);
        add_attempt(walk, run, false,
                    reading.fails_again ? reading.signature : reading.first_signature);
        walk->busy_until_ms = place->time_ms + larger(reading.duration_ms, SHORTEST_RETRY_MS);
    }
    arena_free(&scratch);
    return result;
}

static int read_runs(struct walk *walk, const struct runs *runs, struct error *err)
{
    size_t runs_left = 0;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = &runs->items[i];

        if (i == 0 || runs_left == 0 || !text_equal(run->attempt.stream, run[-1].attempt.stream)) {
            walk->failing = NULL;
            walk->busy_until_ms = UNKNOWN;
        }
        if (starts_series(walk, runs, i))
            runs_left = SHORTEST_CYCLE + MOST_RUNS_TO_A_PASS;
        else if (!walk->failing)
            continue;
        runs_left--;
        if (read_run(walk, run, err) < 0)
            return -1;
    }
    return 0;
}

static bool is_retry(const struct attempt *before, const struct attempt *attempt)
{
    return !before->trial.has_passed && !attempt->trial.has_passed && !attempt->starts_anew &&
           before->trial.test == attempt->trial.test;
}

/* A test that fails for hours on end, in runs for no task, is broken: nobody is debugging it. */
static void dismiss_broken_tests(const struct walk *walk, size_t first)
{
    struct attempt *const items = walk->attempts->items;

    for (size_t start = first, end = first; start < walk->attempts->count; start = ++end) {
        while (
            end + 1 < walk->attempts->count && is_retry(&items[end], &items[end + 1]) &&
            loop_within_window(walk->rule, items[end].trial.time_ms, items[end + 1].trial.time_ms))
            end++;
        const int64_t duration_ms = items[end].trial.time_ms - items[start].trial.time_ms;

        if (items[start].task || duration_ms <= MOST_WINDOWS_OF_RETRIES * walk->rule->window_ms)
            continue;
        for (size_t i = start; i <= end; i++)
            items[i].starts_anew = true;
    }
}

int attempts_load_test_runs(const struct analysis *analysis, const struct attempt_filter *filter,
                            struct attempts *attempts, struct error *err)
{
    struct walk walk = { analysis, &filter->rule, test_reader_open(analysis->db), attempts };
    const size_t first = attempts->count;
    struct runs runs = { 0 };
    int result = load_runs(analysis, filter, &runs, err);

    if (result == 0)
        result = read_runs(&walk, &runs, err);
    if (result == 0)
        dismiss_broken_tests(&walk, first);
    test_reader_close(walk.reader);
    return result;
}
