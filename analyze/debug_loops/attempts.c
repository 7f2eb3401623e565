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

const char *const attempt_source_keys[] = { "transcripts", "recorded", "test_runs" };

bool attempt_is_wanted(const struct analysis *analysis, const struct attempt *attempt)
{
    const struct map *focus = analysis->focus;

    if (!focus)
        return analysis_covers(analysis, attempt->place.time_ms);
    return map_get(focus, attempt->place.id) || (attempt->task && map_get(focus, attempt->task)) ||
           (attempt->thread && map_get(focus, attempt->thread));
}

static int load(const struct analysis *analysis, int64_t from_ms, int64_t to_ms,
                const struct column *columns, const char *from, struct attempts *attempts,
                struct error *err)
{
    struct query query = load_query(analysis, columns, from);

    query_bind_integer(&query, ":from", from_ms);
    query_bind_integer(&query, ":to", to_ms);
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
    COLUMN_AS(struct attempt, starts_anew,
              "scope IS NOT 'targeted' AND task IS NULL AND \"commit\" IS NOT lag(\"commit\") OVER "
              "stream"),
    { 0 },
};

/* A file's or a commit's time does not say when the tests ran. */
static const char runs_from[] =
    "test_run WHERE time_ms NOT NULL AND time_basis NOT IN ('commit', 'mtime') AND " IN_RANGE
    " WINDOW stream AS (PARTITION BY project, branch, task ORDER BY time_ms, \"order\", "
    "source_file, source_line, id)"
    " ORDER BY project, branch, task, row_number() OVER stream";

/* Goes through the test runs of each stream. The texts may be NULL. */
struct walk {
    struct arena *arena;
    struct debugging *debugging;
    struct test_reader *reader;
    const char *failing; /* the test that is being debugged */
    int64_t busy_until_ms;
};

/* What one run says: of the test that was failing if it fails again, else of the first by name. */
struct reading {
    const struct walk *walk;
    const char *failed; /* NULL if no test did */
    const char *signature;
    bool has_passed;
    int64_t duration_ms;
};

static bool starts_series(const struct debugging *debugging, const struct attempt *run, size_t left)
{
    const size_t length = (size_t)debugging->least;

    for (size_t i = 1; i < length; i++) {
        if (i == left || run[i].starts_anew || !text_equal(run[i].stream, run->stream))
            return false;
    }
    return loop_within_window(&debugging->rule, run->trial.time_ms, run[length - 1].trial.time_ms);
}

static void read_result(void *context, const struct stored_test *test)
{
    struct reading *reading = context;
    const char *failing = reading->walk->failing;
    const bool is_ours = text_equal(test->id, failing);

    reading->duration_ms = larger(reading->duration_ms, test->duration_ms);
    if (!text_equal(test->status, "failed") && !text_equal(test->status, "error")) {
        reading->has_passed |= is_ours && test->status && !text_equal(test->status, "skipped");
    } else if (!reading->failed ||
               (reading->failed != failing && (is_ours || strcmp(test->id, reading->failed) < 0))) {
        reading->failed = is_ours ? failing : arena_strdup(reading->walk->arena, test->id);
        reading->signature = span_text(reading->walk->arena, test->error_signature);
    }
}

static void add_attempt(struct walk *walk, struct attempt run, bool has_passed,
                        const char *signature)
{
    run.source = SOURCE_TEST_RUN;
    run.trial = (struct trial){ walk->failing, signature, run.trial.time_ms, has_passed };
    /* In one run, the old test's pass comes before the next one's failure. */
    run.place.order = known_or(run.place.order, 0) - has_passed;
    *ARRAY_PUSH(walk->arena, &walk->debugging->attempts) = run;
}

/* However many tests fail, a run is one attempt: at the test that failed before, while it does. */
static int read_run(struct walk *walk, const struct attempt *run, struct error *err)
{
    const struct place *place = &run->place;
    struct reading reading = { walk };

    if (test_results_each(walk->reader, place->project, place->id, read_result, &reading, err) < 0)
        return -1;
    if (reading.has_passed && reading.failed != walk->failing) {
        add_attempt(walk, *run, true, NULL);
        walk->failing = NULL;
    }
    if (reading.failed) {
        walk->failing = reading.failed;
        add_attempt(walk, *run, false, reading.signature);
        walk->busy_until_ms = place->time_ms + larger(reading.duration_ms, SHORTEST_RETRY_MS);
    }
    return 0;
}

static int read_runs(struct walk *walk, const struct attempts *runs, struct error *err)
{
    size_t runs_left = 0;

    for (size_t i = 0; i < runs->count; i++) {
        const struct attempt *run = &runs->items[i];

        if (runs_left == 0 || !text_equal(run->stream, run[-1].stream)) {
            walk->failing = NULL;
            walk->busy_until_ms = UNKNOWN;
        }
        if (starts_series(walk->debugging, run, runs->count - i))
            runs_left = SHORTEST_CYCLE + MOST_RUNS_TO_A_PASS;
        else if (!walk->failing)
            continue;
        runs_left--;
        if (run->place.time_ms >= walk->busy_until_ms && read_run(walk, run, err) < 0)
            return -1;
    }
    return 0;
}

static bool is_retry(const struct loop_rule *rule, const struct attempt *before,
                     const struct attempt *attempt)
{
    return !before->trial.has_passed && !attempt->trial.has_passed && !attempt->starts_anew &&
           before->trial.test == attempt->trial.test &&
           loop_within_window(rule, before->trial.time_ms, attempt->trial.time_ms);
}

/* A test that fails for hours on end, in runs for no task, is broken: nobody is debugging it. */
static void dismiss_broken_tests(const struct debugging *debugging, size_t first)
{
    struct attempt *const items = debugging->attempts.items;
    const size_t count = debugging->attempts.count;
    const int64_t longest_ms = MOST_WINDOWS_OF_RETRIES * debugging->rule.window_ms;

    for (size_t start = first, end = first; start < count; start = ++end) {
        while (end + 1 < count && is_retry(&debugging->rule, &items[end], &items[end + 1]))
            end++;
        if (items[start].task ||
            items[end].trial.time_ms - items[start].trial.time_ms <= longest_ms)
            continue;
        for (size_t i = start; i <= end; i++)
            items[i].starts_anew = true;
    }
}

int attempts_load(const struct analysis *analysis, int64_t from_ms, int64_t to_ms,
                  struct debugging *debugging, struct error *err)
{
    const struct loop_settings *limits = &analysis->settings->loops;
    struct attempts *attempts = &debugging->attempts;
    struct attempts runs = { 0 };

    *debugging = (struct debugging){ { limits->failures, limits->window_minutes * MINUTE_MS },
                                     smaller_known(limits->failures, SHORTEST_CYCLE) };
    if (load(analysis, from_ms, to_ms, recorded_columns, recorded_from, attempts, err) < 0 ||
        load(analysis, from_ms, to_ms, run_columns, runs_from, &runs, err) < 0)
        return -1;
    struct walk walk = { analysis->arena, debugging, test_reader_open(analysis->db) };
    const size_t first_run = attempts->count;
    const int result = read_runs(&walk, &runs, err);

    test_reader_close(walk.reader);
    dismiss_broken_tests(debugging, first_run);
    places_sort(attempts->items, attempts->count, sizeof *attempts->items);
    return result;
}
