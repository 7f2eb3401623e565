/* Tries at making a test pass: those on record, and test runs that follow one another closely. */
#include "analyze/debug_loops/debug_loops.h"
#include "analyze/load.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "schema/test_results.h"

enum {
    SHORTEST_CYCLE = 3,
    MOST_RUNS_TO_A_PASS = 10, /* after the last of a close series */
    MOST_WINDOWS_OF_RETRIES = 4
};

/* Runs that start closer than this are jobs of one build: nobody changed code between them. */
#define SHORTEST_RETRY_MS (15 * SECOND_MS)

#define IN_RANGE \
    OF_PROJECT " AND (:from IS NULL OR time_ms >= :from) AND (:to IS NULL OR time_ms <= :to)"

int64_t attempts_least(const struct loop_rule *rule)
{
    return smaller_known(rule->failures, SHORTEST_CYCLE);
}

static bool is_listed(const struct map *focus, const char *id)
{
    return id && map_get(focus, id);
}

bool attempt_is_wanted(const struct analysis *analysis, const struct attempt *attempt)
{
    const struct map *focus = analysis->focus;

    if (!focus)
        return analysis_covers(analysis, attempt->place.time_ms);
    return is_listed(focus, attempt->task) || is_listed(focus, attempt->thread) ||
           is_listed(focus, attempt->place.id);
}

const char *attempt_source_key(enum attempt_source source)
{
    static const char *const keys[] = { "transcripts", "recorded", "test_runs" };

    return keys[source];
}

static int load(const struct analysis *analysis, const struct debugging *debugging,
                const struct column *columns, const char *from, struct attempts *attempts,
                struct error *err)
{
    struct query query = load_query(analysis, columns, from);

    query_bind_integer(&query, ":from", debugging->from_ms);
    query_bind_integer(&query, ":to", debugging->to_ms);
    for (struct attempt attempt = { 0 }; load_next(&query, columns, analysis->arena, &attempt);) {
        attempt.trial.time_ms = attempt.place.is_upper_bound ? UNKNOWN : attempt.place.time_ms;
        attempt.source = attempt.trial.is_command ? SOURCE_TRANSCRIPT : SOURCE_RECORDED;
        *ARRAY_PUSH(analysis->arena, attempts) = attempt;
    }
    return query_close(&query, err);
}

static const struct column recorded_columns[] = {
    COLUMN(struct attempt, place),
    COLUMN(struct attempt, task),
    COLUMN(struct attempt, thread),
    COLUMN(struct attempt, passing),
    COLUMN_AS(struct attempt, stream, "json_array(operation IS NULL, project, thread, task)"),
    COLUMN_AS(struct attempt, trial.is_command, "operation NOT NULL"),
    COLUMN_AS(struct attempt, trial.test, "test"),
    COLUMN_AS(struct attempt, trial.signature, "error_signature"),
    COLUMN_AS(struct attempt, trial.has_passed, "status IN ('passed', 'pass', 'ok', 'success')"),
    { 0 },
};

static const char recorded_from[] =
    "debug_attempt WHERE status IN ('passed', 'pass', 'ok', 'success',"
    " 'failed', 'fail', 'failure', 'error') AND " IN_RANGE;

/* A build of every push is neither targeted nor for a task, and retries only on one commit. */
static const struct column run_columns[] = {
    COLUMN(struct attempt, place),
    COLUMN(struct attempt, task),
    COLUMN_AS(struct attempt, stream, "json_array(project, branch, task)"),
    COLUMN_AS(struct attempt, commit, "\"commit\""),
    COLUMN_AS(struct attempt, is_by_hand, "scope = 'targeted' OR task NOT NULL"),
    { 0 },
};

/* A file's or a commit's time does not say when the tests ran. */
static const char runs_from[] =
    "test_run WHERE time_ms NOT NULL AND time_basis NOT IN ('commit', 'mtime') AND " IN_RANGE;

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

static bool starts_series(const struct walk *walk, const struct attempts *runs, size_t first)
{
    const size_t last = first + (size_t)attempts_least(walk->rule) - 1;
    const struct attempt *start = &runs->items[first];

    for (size_t i = first + 1; i <= last; i++) {
        if (i == runs->count || runs->items[i].starts_anew ||
            !text_equal(runs->items[i].stream, start->stream))
            return false;
    }
    return loop_within_window(walk->rule, start->trial.time_ms, runs->items[last].trial.time_ms);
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

static void add_attempt(struct walk *walk, const struct attempt *run, bool has_passed,
                        const char *signature)
{
    struct attempt *attempt = ARRAY_PUSH(walk->analysis->arena, walk->attempts);

    *attempt = *run;
    attempt->source = SOURCE_TEST_RUN;
    attempt->trial.test = walk->failing;
    attempt->trial.has_passed = has_passed;
    attempt->trial.signature = arena_strdup(walk->analysis->arena, signature);
    /* In one run, the old test's pass comes before the next one's failure. */
    attempt->place.order = known_or(attempt->place.order, 0) - has_passed;
}

/* However many tests fail, a run is one attempt: at the test that failed before, while it does. */
static int read_run(struct walk *walk, const struct attempt *run, struct error *err)
{
    const struct place *place = &run->place;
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

static int read_runs(struct walk *walk, const struct attempts *runs, struct error *err)
{
    size_t runs_left = 0;

    for (size_t i = 0; i < runs->count; i++) {
        const struct attempt *run = &runs->items[i];

        if (i == 0 || runs_left == 0 || !text_equal(run->stream, run[-1].stream)) {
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

int attempts_load(const struct analysis *analysis, struct debugging *debugging, struct error *err)
{
    struct attempts *attempts = &debugging->attempts;
    struct attempts runs = { 0 };

    if (load(analysis, debugging, recorded_columns, recorded_from, attempts, err) < 0 ||
        load(analysis, debugging, run_columns, runs_from, &runs, err) < 0)
        return -1;
    ARRAY_SORT(&runs, compare_runs);
    for (size_t i = 1; i < runs.count; i++) {
        struct attempt *run = &runs.items[i];

        run->starts_anew = !run->is_by_hand && !text_equal(run->commit, run[-1].commit);
    }
    struct walk walk = { analysis, &debugging->rule, test_reader_open(analysis->db), attempts };
    const size_t first_run = attempts->count;
    const int result = read_runs(&walk, &runs, err);

    test_reader_close(walk.reader);
    dismiss_broken_tests(&walk, first_run);
    places_sort(attempts->items, attempts->count, sizeof *attempts->items);
    return result;
}
