/* From cases as they were written to one result for each test. */
#include <math.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/junit/junit.h"

/* Where two cases of a test disagree and it is not flaky, the later one here holds. */
enum verdict {
    VERDICT_SKIPPED,
    VERDICT_PASSED,
    VERDICT_FLAKY,
    VERDICT_ERROR,
    VERDICT_FAILED
};

struct result {
    json_t *item;
    const char *suite; /* of its latest case */
    enum verdict verdict;
    int64_t duration_ms;
};

static enum verdict verdict_of(const struct junit_case *test)
{
    if (test->status == CASE_PASSED)
        return test->was_retried ? VERDICT_FLAKY : VERDICT_PASSED;
    if (test->status == CASE_SKIPPED && !test->could_not_start)
        return VERDICT_SKIPPED;
    return test->status == CASE_FAILED ? VERDICT_FAILED : VERDICT_ERROR;
}

static bool is_file_path(const char *text)
{
    const char *separator = text ? strpbrk(text, "/\\") : NULL;

    return separator && strchr(separator, '.') && !strchr(text, ' ');
}

/* Names may hold paths, as a parameter or as the test's file, and those differ by machine. */
static const char *portable(struct import *import, const char *text)
{
    const char *start = strpbrk(text, "/\\");

    if (!start)
        return text;
    if (start - text >= 2 && path_has_drive(start - 2) &&
        (start - 2 == text || !is_letter(start[-3])))
        start -= strlen("C:");
    if (start > text && !strchr(" [(='\":", start[-1]))
        return import_path(import, text);
    return arena_printf(import->arena, "%.*s%s", (int)(start - text), text,
                        import_path(import, start));
}

/* The owner may be NULL. */
static const char *within(struct import *import, const char *owner, const char *id)
{
    return owner ? arena_printf(import->arena, "%s::%s", portable(import, owner), id) : id;
}

/* A suite's name may hold a date or the run's own name, so it counts only where it has to. */
static const char *id_of(struct import *import, const struct junit_case *test, const char *found)
{
    const char *file = test->file ? text_or(found, test->file) : NULL;
    const char *name = portable(import, text_or(test->name, "(unnamed)"));

    /* node:test calls every class "test", so its file and suites tell equal names apart. */
    if (test->runner == RUNNER_NODE)
        return within(
            import, file,
            arena_printf(import->arena, "%s::%s", text_or(test->suite_path, "test"), name));
    if (!test->classname || text_equal(test->classname, test->name))
        return within(import, text_or(file, test->suite), name);
    const bool is_in_file = is_file_path(test->suite) && !text_equal(test->suite, test->classname);

    return within(import, is_in_file ? test->suite : NULL, within(import, test->classname, name));
}

/* The rows of a parameterised test may share a name, but no two methods of a class do. */
static bool is_method_name(const char *name)
{
    if (!name)
        return false;
    while (is_alphanumeric(*name) || *name == '_')
        name++;
    return !*name || text_equal(name, "()");
}

/* Equal cases are retries only where the runner gives no two tests one name. */
static bool passed_on_retry(const struct result *earlier, const struct junit_case *test)
{
    const bool has_failed = earlier->verdict > VERDICT_PASSED;
    const bool has_passed = verdict_of(test) == VERDICT_PASSED;

    if (earlier->verdict == VERDICT_SKIPPED || earlier->suite != test->suite)
        return false;
    switch (test->runner) {
    case RUNNER_PYTEST: /* a failed attempt is an empty case, and only the last has the outcome */
        return has_passed && earlier->verdict <= VERDICT_FLAKY;
    case RUNNER_GO: /* the order is not that of the attempts */
        return (has_failed && has_passed) ||
               (earlier->verdict <= VERDICT_FLAKY && verdict_of(test) > VERDICT_FLAKY);
    case RUNNER_JVM:
        return has_failed && has_passed && is_method_name(test->name);
    default:
        return false;
    }
}

static void add_case(struct result *result, const struct junit_case *test)
{
    static const char *const words[] = { "skipped", "passed", "flaky", "error", "failed" };

    if (passed_on_retry(result, test))
        result->verdict = VERDICT_FLAKY;
    else if (verdict_of(test) > result->verdict)
        result->verdict = verdict_of(test);
    result->suite = test->suite;
    member_set_text(result->item, "status", words[result->verdict]);
    if (test->signature && !member(result->item, "error_signature"))
        member_set_text(result->item, "error_signature", test->signature);
    if (!isnan(test->seconds)) {
        result->duration_ms += llround(test->seconds * 1000);
        member_set_integer(result->item, "duration_ms", result->duration_ms);
    }
}

/* Two names of one report that differ only in whose home folder they name are two tests. */
static const char **ids_of(struct import *import, const struct junit_report *report,
                           const char **files)
{
    struct arena *arena = import->arena;
    const char **ids = arena_array(arena, report->cases.count, sizeof *ids);
    struct map names = { 0 };
    struct map shared = { 0 };

    for (size_t i = 0; i < report->cases.count; i++) {
        const struct junit_case *test = &report->cases.items[i];

        ids[i] = id_of(import, test, files[i]);
        if (!strchr(ids[i], '~') || !test->name)
            continue;
        if (!text_equal(text_or(map_get(&names, ids[i]), test->name), test->name))
            map_add(arena, &shared, ids[i]);
        map_put(arena, &names, ids[i], arena_strdup(arena, test->name));
    }
    for (size_t i = 0; i < report->cases.count; i++) {
        if (map_get(&shared, ids[i]))
            ids[i] = arena_printf(arena, "%s #%.6s", ids[i],
                                  hash_label(arena, hash_text(0, report->cases.items[i].name)));
    }
    return ids;
}

json_t *junit_results(struct import *import, const struct junit_report *report, const char *commit)
{
    const char **files = junit_locate(import, report, commit);
    const char **ids = ids_of(import, report, files);
    struct map by_id = { 0 };
    json_t *list = json_array();

    for (size_t i = 0; i < report->cases.count; i++) {
        struct result *result = map_record(import->arena, &by_id, ids[i], sizeof *result);

        if (!result->item) {
            result->item = array_add_object(list);
            member_set_text(result->item, "id", ids[i]);
            member_set_text(result->item, "file", files[i]);
        }
        add_case(result, &report->cases.items[i]);
    }
    return list;
}
