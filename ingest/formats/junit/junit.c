/* JUnit XML: a file is a whole test run, or one of the parts of a run. */
#include "ingest/formats/junit/junit.h"

#include <math.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/formats.h"

#define LONGEST_PAUSE_MS MINUTE_MS
#define LONGEST_PAUSE_NS (LONGEST_PAUSE_MS * 1000000)

/* A report of one class or group. Which run it belongs to shows only when all have been seen. */
struct junit_part {
    struct file_record *record; /* of a file that was not imported, if the part is broken */
    const char *folder;
    int64_t mtime_ns;
    struct provenance provenance;
    struct run_context context;
    const char *suite;
    int64_t start_ms;
    int64_t end_ms;
};

static bool recognises(struct source *source)
{
    return junit_is_report(source_head(source));
}

bool junit_is_part_name(const char *path)
{
    return path && text_starts_with(path_base(path), "TEST-") && strstr(path_base(path), ".xml");
}

/* A class in a root suite of its name, as Surefire writes it, or one group of cmocka. */
static bool is_part(const struct junit_report *report, const char *path)
{
    if (report->suites != 1 || text_equal(report->first_suite, "pytest"))
        return false;
    if (junit_is_part_name(path))
        return true;
    for (size_t i = 0; i < report->cases.count; i++) {
        const char *classname = report->cases.items[i].classname;
        const bool is_of_suite = report->has_suite_as_root && report->first_suite &&
                                 text_starts_with(classname, report->first_suite);

        if (classname && !is_of_suite)
            return false;
    }
    return report->cases.count > 0;
}

/* unittest-xml-reporting ends a suite's name with the time of the run. */
static const char *without_date(struct arena *arena, const char *suite)
{
    const char *dash = strrchr(suite, '-');
    const bool is_dated = dash && strspn(dash + 1, "0123456789") == strlen("YYYYMMDDhhmmss");

    return arena_strndup(arena, suite, is_dated ? (size_t)(dash - suite) : strlen(suite));
}

static void add_part(struct import *import, const struct junit_report *report,
                     const struct run_context *context, int64_t mtime_ns)
{
    struct arena *arena = import->record_arena;
    const int64_t duration_ms = llround(report->seconds * 1000);
    struct junit_part part = { import->record, path_folder(arena, import->record->path), mtime_ns,
                               import->provenance, *context };

    part.suite = without_date(arena, text_or(report->first_suite, ""));
    part.start_ms = known_or(report->start_ms, mtime_ns / 1000000 - duration_ms);
    part.end_ms = part.start_ms + duration_ms;
    for (enum run_field field = 0; field < RUN_FIELD_COUNT; field++)
        part.context.of[field] = arena_strdup(arena, context->of[field]);
    pthread_mutex_lock(&import->origins->lock);
    *ARRAY_PUSH(&import->junit->arena, &import->junit->parts) = part;
    pthread_mutex_unlock(&import->origins->lock);
}

void junit_add_broken_part(struct junit_shared *shared, struct file_record *record,
                           int64_t mtime_ns)
{
    *ARRAY_PUSH(&shared->arena, &shared->broken_parts) =
        (struct junit_part){ record, path_folder(&shared->arena, record->path), mtime_ns };
}

static void remark_on(struct import *import, const struct junit_report *report)
{
    bool names_failure = false;

    for (size_t i = 0; i < report->cases.count; i++) {
        const struct junit_case *test = &report->cases.items[i];

        names_failure |= test->status >= CASE_FAILED || test->was_retried || test->could_not_start;
    }
    if (report->cases.count == 0)
        import_remark(import, 1, "the report lists no test cases");
    /* A package may not have built. Totals are too often wrong to store a failure for them. */
    if (report->claims_failures && !names_failure)
        import_remark(import, 1, "the report counts failures but names no failed test");
    if (report->time_problem)
        import_warn(import, 1, "'timestamp' %s", report->time_problem);
}

static int load(struct import *import, struct error *err)
{
    const char *path = import->source->path;
    const int64_t mtime_ns = file_mtime_ns(path);
    struct junit_report report;
    struct run_context context;

    if (context_read(&context, import, err) < 0)
        return -1;
    import->record->content_hash = (int64_t)hash_text(0, source_head(import->source));
    if (run_revisit(import, &context, mtime_ns, junit_is_part_name(path)))
        return 0;
    const int result = junit_report_read(&report, import->source->input, import->arena, err);
    const bool is_of_larger_run = is_known(mtime_ns) && is_part(&report, path);

    if (result < 0 && is_of_larger_run) {
        pthread_mutex_lock(&import->origins->lock);
        junit_add_broken_part(import->junit, import->record, mtime_ns);
        pthread_mutex_unlock(&import->origins->lock);
    }
    if (result < 0)
        return -1;
    if (report.cases.count == 0 && report.claims_failures)
        return error_at(err, 1, "the report counts failures but lists no test cases");
    /* Some parts are known only by their content. */
    if (is_of_larger_run && run_revisit(import, &context, mtime_ns, true))
        return 0;
    remark_on(import, &report);
    context_complete(&context, import, report.commit);
    if (is_of_larger_run)
        add_part(import, &report, &context, mtime_ns);
    else
        run_remember(import->record, import->record_arena, run_put(import, &report, &context),
                     &context, mtime_ns);
    return 0;
}

const struct importer junit_importer = {
    .name = "junit",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
};

/* Joining the parts. */

/* Not 0 for parts that cannot be of one run, whenever they were written. */
static int compare_settings(const struct junit_part *a, const struct junit_part *b)
{
    int order = strcmp(a->folder, b->folder);

    if (order == 0)
        order = text_compare(a->context.of[RUN_COMMIT], b->context.of[RUN_COMMIT]);
    return order ? order : text_compare(a->context.of[RUN_SCOPE], b->context.of[RUN_SCOPE]);
}

static int compare_parts(const void *left, const void *right)
{
    const struct junit_part *a = left;
    const struct junit_part *b = right;
    int order = compare_settings(a, b);

    if (order == 0)
        order = compare_integers(a->start_ms, b->start_ms);
    return order ? order : strcmp(a->record->path, b->record->path);
}

/* A run ends at a pause, or where a suite comes again. */
static size_t run_length(const struct junit_part *parts, size_t count)
{
    struct arena arena = { 0 };
    struct map suites = { 0 };
    int64_t end_ms = parts[0].end_ms;
    size_t length = 0;

    for (; length < count; length++) {
        const struct junit_part *part = &parts[length];

        if (compare_settings(parts, part) != 0 || part->start_ms > end_ms + LONGEST_PAUSE_MS ||
            !map_add(&arena, &suites, part->suite))
            break;
        end_ms = larger(end_ms, part->end_ms);
    }
    arena_free(&arena);
    return length;
}

/* A runner that hung wrote its last file long after the others, so any later one counts. */
static const struct file_record *find_broken(const struct junit_shared *shared,
                                             const struct junit_part *parts, size_t count)
{
    const struct file_record *first = NULL;
    int64_t earliest_ns = UNKNOWN;

    for (size_t i = 0; i < count; i++)
        earliest_ns = smaller_known(earliest_ns, parts[i].mtime_ns);
    for (size_t i = 0; i < shared->broken_parts.count; i++) {
        const struct junit_part *broken = &shared->broken_parts.items[i];

        if (text_equal(broken->folder, parts->folder) &&
            broken->mtime_ns >= earliest_ns - LONGEST_PAUSE_NS &&
            (!first || strcmp(broken->record->path, first->path) < 0))
            first = broken->record;
    }
    return first;
}

/* Parts are read a second time, so that only one run is in memory at once. */
static int reread_part(struct junit_report *whole, const char *path, struct arena *arena)
{
    struct junit_report part;
    struct input *input = NULL;
    struct error ignored;

    if (input_open(&input, path, &ignored) < 0)
        return -1;
    const int result = junit_report_read(&part, input, arena, &ignored);

    input_close(input);
    for (size_t i = 0; i < part.cases.count; i++)
        *ARRAY_PUSH(arena, &whole->cases) = part.cases.items[i];
    whole->start_ms = smaller_known(whole->start_ms, part.start_ms);
    whole->hash += part.hash; /* a sum, as the order of a copy's files may differ */
    return result;
}

static void put_run(const struct reading *reading, const struct junit_part *parts, size_t count,
                    struct arena *record_arena)
{
    struct arena arena = { 0 };
    struct junit_report whole = { .start_ms = UNKNOWN };
    struct import import = {
        .arena = &arena,
        .settings = &reading->settings->import,
        .provenance = parts->provenance,
        .record = parts->record,
        .record_arena = record_arena,
        .origins = reading->origins,
        .writer = reading->writer,
        .junit = reading->junit,
    };
    const struct file_record *broken = find_broken(reading->junit, parts, count);

    for (size_t i = 0; i < count && !broken; i++) {
        if (reread_part(&whole, parts[i].record->path, &arena) < 0)
            broken = parts[i].record;
    }
    const char *id = broken ? NULL : run_put(&import, &whole, &parts->context);

    for (size_t i = 0; i < count; i++) {
        if (broken)
            reading_reject(parts[i].record, record_arena, FILE_FAILED, 0,
                           arena_printf(record_arena,
                                        "its test run is incomplete: '%s' cannot be read",
                                        path_base(broken->path)));
        run_remember(parts[i].record, record_arena, id, &parts->context, parts[i].mtime_ns);
        writer_finish(reading->writer, &import.batch, true, parts[i].record);
    }
    arena_free(&arena);
}

void junit_join_parts(const struct reading *reading, struct arena *record_arena)
{
    struct junit_shared *shared = reading->junit;

    ARRAY_SORT(&shared->parts, compare_parts);
    for (size_t first = 0, length = 0; first < shared->parts.count; first += length) {
        length = run_length(&shared->parts.items[first], shared->parts.count - first);
        put_run(reading, &shared->parts.items[first], length, record_arena);
    }
}
