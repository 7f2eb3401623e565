#include "ingest/formats/junit/results.h"

#include <math.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/junit/locate.h"

/* Where two cases of a test disagree and it is not flaky, the later one here holds. */
enum verdict {
    VERDICT_SKIPPED,
    VERDICT_PASSED,
    VERDICT_FLAKY,
    VERDICT_ERROR,
    VERDICT_FAILED
};

struct result {
    const char *id;
    const struct junit_case *test; /* the latest of its cases */
    const char *file;
    const char *signature;
    enum verdict verdict;
    int64_t duration_ms;
};

static enum verdict verdict_of(const struct junit_case *test)
{
    switch (test->status) {
    case CASE_ERROR:
        return VERDICT_ERROR;
    case CASE_FAILED:
        return VERDICT_FAILED;
    case CASE_SKIPPED:
        return test->could_not_start ? VERDICT_ERROR : VERDICT_SKIPPED;
    default:
        return test->was_retried ? VERDICT_FLAKY : VERDICT_PASSED;
    }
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

/* node:test calls every class "test", so its file and suites tell equal names apart. */
static const char *node_id_of(struct import *import, const struct junit_case *test,
                              const char *file, const char *name)
{
    const char *id =
        arena_printf(import->arena, "%s::%s", text_or(test->suite_path, test->classname), name);

    if (!test->file)
        return id;
    return arena_printf(import->arena, "%s::%s", portable(import, text_or(file, test->file)), id);
}

/* A suite's name may hold a date or the run's own name, so it counts only where it has to. */
static const char *id_of(struct import *import, const struct junit_case *test, const char *file)
{
    const bool has_class = test->classname && !text_equal(test->classname, test->name);
    const char *owner = has_class ? test->classname : test->suite;
    const char *name = portable(import, text_or(test->name, "(unnamed)"));

    if (test->runner == RUNNER_NODE)
        return node_id_of(import, test, file, name);
    if (!has_class && test->file)
        owner = text_or(file, test->file);
    if (!owner)
        return name;
    const char *id = arena_printf(import->arena, "%s::%s", portable(import, owner), name);

    if (has_class && is_file_path(test->suite) && !text_equal(test->suite, owner))
        return arena_printf(import->arena, "%s::%s", portable(import, test->suite), id);
    return id;
}

/* The rows of a parameterised test may share a name, but no two methods of a class do. */
static bool is_method_name(const char *name)
{
    if (!name)
        return false;
    while (is_letter(*name) || is_digit(*name) || *name == '_')
        name++;
    return !*name || text_equal(name, "()");
}

/* Equal cases are retries only where the runner gives no two tests one name. */
static bool passed_on_retry(const struct result *earlier, const struct result *later)
{
    const bool has_failed = earlier->verdict > VERDICT_PASSED;
    const bool has_passed = later->verdict == VERDICT_PASSED;

    if (earlier->test->suite != later->test->suite || earlier->verdict == VERDICT_SKIPPED)
        return false;
    switch (later->test->runner) {
    case RUNNER_PYTEST: /* a failed attempt is an empty case, and only the last has the outcome */
        return has_passed && earlier->verdict <= VERDICT_FLAKY;
    case RUNNER_GO: /* the order is not that of the attempts */
        return (has_failed && has_passed) ||
               (earlier->verdict <= VERDICT_FLAKY && later->verdict > VERDICT_FLAKY);
    case RUNNER_JVM:
        return has_failed && has_passed && is_method_name(later->test->name);
    default:
        return false;
    }
}

static void merge(struct result *into, const struct result *later)
{
    if (passed_on_retry(into, later))
        into->verdict = VERDICT_FLAKY;
    else if (later->verdict > into->verdict)
        into->verdict = later->verdict;
    into->test = later->test;
    into->signature = text_or(into->signature, later->signature);
    into->duration_ms = sum_known(into->duration_ms, later->duration_ms);
}

static void add_result(json_t *list, const struct result *result)
{
    static const char *const words[] = {
        [VERDICT_SKIPPED] = "skipped", [VERDICT_PASSED] = "passed", [VERDICT_FLAKY] = "flaky",
        [VERDICT_ERROR] = "error",     [VERDICT_FAILED] = "failed",
    };
    json_t *item = array_add_object(list);

    member_set_text(item, "id", result->id);
    member_set_text(item, "file", result->file);
    member_set_text(item, "status", words[result->verdict]);
    member_set_integer(item, "duration_ms", result->duration_ms);
    if (result->signature)
        member_set_text(item, "error_signature", result->signature);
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
    struct result *results = arena_array(import->arena, report->cases.count, sizeof *results);
    struct map by_id = { 0 };
    json_t *list = json_array();
    size_t count = 0;

    for (size_t i = 0; i < report->cases.count; i++) {
        const struct junit_case *test = &report->cases.items[i];
        const struct result result = {
            .id = ids[i],
            .test = test,
            .file = files[i],
            .signature = test->signature,
            .verdict = verdict_of(test),
            .duration_ms = isnan(test->seconds) ? UNKNOWN : llround(test->seconds * 1000),
        };
        struct result *earlier = map_get(&by_id, result.id);

        if (earlier) {
            merge(earlier, &result);
        } else {
            results[count] = result;
            map_put(import->arena, &by_id, result.id, &results[count++]);
        }
    }
    for (size_t i = 0; i < count; i++)
        add_result(list, &results[i]);
    return list;
}
