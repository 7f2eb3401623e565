/* JUnit XML: a file is a whole test run, or one of the parts of a run. */
#include <math.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/junit/run.h"
#include "ingest/formats/junit/shared.h"

static bool recognises(struct source *source)
{
    return junit_is_report(source_head(source));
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
    const char *dash = suite ? strrchr(suite, '-') : NULL;
    const bool is_dated = dash && strspn(dash + 1, "0123456789") == strlen("YYYYMMDDhhmmss");

    return is_dated ? arena_strndup(arena, suite, (size_t)(dash - suite))
                    : arena_strdup(arena, suite);
}

static void add_part(struct import *import, const struct junit_report *report,
                     const struct run_context *context, int64_t mtime_ns)
{
    struct arena *arena = import->record_arena;
    const int64_t duration_ms = llround(report->seconds * 1000);
    const int64_t start_ms = known_or(report->start_ms, mtime_ns / 1000000 - duration_ms);
    const struct junit_part part = {
        .record = import->record,
        .provenance = import->provenance,
        .context = { arena_strdup(arena, context->commit), arena_strdup(arena, context->branch),
                     arena_strdup(arena, context->scope),
                     arena_strdup(arena, context->changed_files), context->flag_time_ms,
                     context->pull_request },
        .folder = path_folder(arena, import->record->path),
        .suite = without_date(arena, report->first_suite),
        .mtime_ns = mtime_ns,
        .start_ms = start_ms,
        .end_ms = start_ms + duration_ms,
    };

    pthread_mutex_lock(&import->origins->lock);
    *ARRAY_PUSH(&import->junit->arena, &import->junit->parts) = part;
    pthread_mutex_unlock(&import->origins->lock);
}

static int read_report(struct import *import, struct junit_report *report, int64_t mtime_ns,
                       struct error *err)
{
    if (junit_report_read(report, import->source->input, import->arena, err) == 0) {
        if (report->cases.count == 0 && report->claims_failures)
            return error_at(err, 1, "the report counts failures but lists no test cases");
        return 0;
    }
    if (is_known(mtime_ns) && is_part(report, import->source->path)) {
        pthread_mutex_lock(&import->origins->lock);
        junit_add_broken_part(import->junit, import->record, mtime_ns);
        pthread_mutex_unlock(&import->origins->lock);
    }
    return -1;
}

/* A package may not have built. Totals are too often wrong to store a failure for them. */
static bool hides_failures(const struct junit_report *report)
{
    for (size_t i = 0; i < report->cases.count; i++) {
        const struct junit_case *test = &report->cases.items[i];

        if (test->status >= CASE_FAILED || test->was_retried || test->could_not_start)
            return false;
    }
    return report->claims_failures;
}

static int load(struct import *import, struct error *err)
{
    const int64_t mtime_ns = file_mtime_ns(import->source->path);
    struct junit_report report;
    struct run_context context;

    if (context_read(&context, import, err) < 0)
        return -1;
    import->record->content_hash = (int64_t)hash_text(0, source_head(import->source));
    if (run_revisit(import, &context, mtime_ns,
                    junit_is_part_name(text_or(import->source->path, ""))))
        return 0;
    if (read_report(import, &report, mtime_ns, err) < 0)
        return -1;
    /* Some parts are known only by their content. */
    const bool is_of_larger_run = is_known(mtime_ns) && is_part(&report, import->source->path);

    if (is_of_larger_run && run_revisit(import, &context, mtime_ns, true))
        return 0;
    if (report.cases.count == 0)
        import_remark(import, 1, "the report lists no test cases");
    if (hides_failures(&report))
        import_remark(import, 1, "the report counts failures but names no failed test");
    if (report.time_problem)
        import_warn(import, 1, "'timestamp' %s", report.time_problem);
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
