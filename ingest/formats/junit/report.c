/* One JUnit XML file, case by case as it was written. */
#include <expat.h>
#include <math.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "ingest/formats/junit/junit.h"
#include "ingest/formats/prose.h"
#include "ingest/formats/signature.h"

enum {
    ROOT_DEPTH = 2, /* inside the element that we wrap around all roots */
    MOST_FAILURE_BYTES = 400,
    MOST_PATH_BYTES = 400,
    CHUNK_BYTES = 1024 * 1024
};

static const double MOST_SECONDS = 1e9;

struct suite {
    struct suite *outer;
    const char *name;
    const char *file;
    const char *path;
    enum runner runner;
    size_t first_case;
    bool claims_failures;
};

struct parser {
    struct junit_report *report;
    struct arena *arena;
    XML_Parser expat;
    int64_t elements;
    struct suite *suite; /* the nearest; outside of all, an empty one */
    int64_t depth;
    int64_t roots;
    bool is_of_pytest;
    ARRAY(struct junit_case) empty_failed_suites;
    int64_t case_depth;    /* 0 outside a case */
    int64_t failure_depth; /* 0 outside the failure that gives the signature */
    struct buf failure;
};

bool junit_is_report(const char *head)
{
    const char *root = xml_first_element(head);

    /* What `--format junit` writes holds findings, not tests. */
    if (!text_starts_with(root, "<testsuite") ||
        text_starts_with(root, "<testsuites name=\"debrief findings\""))
        return false;
    const char *rest = root + strlen("<testsuite");

    rest += *rest == 's';
    return !*rest || is_space(*rest) || *rest == '>' || *rest == '/';
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0)
            return *attributes[1] ? attributes[1] : NULL;
    }
    return NULL;
}

static const char *keep(struct parser *parser, const char **attributes, const char *name)
{
    return arena_strdup(parser->arena, attribute(attributes, name));
}

/* Beside a dot, commas mark thousands. Otherwise a comma is the decimal mark. */
static double read_seconds(struct arena *arena, const char *text)
{
    const char *comma = strchr(text, ',');

    if (comma && !strchr(text, '.'))
        text = arena_printf(arena, "%.*s.%s", (int)(comma - text), text, comma + 1);
    const double seconds = comma ? number_amount(text) : text_to_real(text);

    return seconds >= 0 && seconds < MOST_SECONDS ? seconds : NAN;
}

static bool counts_failures(const char **attributes)
{
    return text_to_integer(text_or(attribute(attributes, "failures"), "0")) > 0 ||
           text_to_integer(text_or(attribute(attributes, "errors"), "0")) > 0;
}

static void read_header(struct arena *arena, struct junit_report *report, const char **attributes)
{
    const char *timestamp = text_or(attribute(attributes, "timestamp"), "");
    const int64_t time_ms = timestamp_parse(timestamp, ZONE_LOCAL);

    if (timestamp_is_ambiguous(timestamp))
        report->time_problem = timestamp_problem(arena, timestamp);
    /* Go writes the year 1 for no time. */
    if (time_ms > DAY_MS)
        report->start_ms = smaller_known(report->start_ms, time_ms);
    report->claims_failures |= counts_failures(attributes);
}

static void open_suite(struct parser *parser, const char **attributes)
{
    struct suite *outer = parser->suite;
    const char *name = keep(parser, attributes, "name");

    parser->suite = arena_alloc(parser->arena, sizeof *outer);
    *parser->suite = (struct suite){
        .outer = outer,
        .name = name,
        .file = text_or(keep(parser, attributes, "file"), outer->file),
        .path = outer->path && name
                    ? arena_printf(parser->arena, "%.*s > %s", MOST_PATH_BYTES, outer->path, name)
                    : name,
        .runner = parser->is_of_pytest || text_equal(name, "pytest") ? RUNNER_PYTEST : RUNNER_OTHER,
        .first_case = parser->report->cases.count,
        .claims_failures = counts_failures(attributes),
    };
    if (parser->report->suites++ == 0) {
        parser->report->first_suite = name;
        parser->report->has_suite_as_root = parser->depth == ROOT_DEPTH;
    }
    read_header(parser->arena, parser->report, attributes);
}

static struct junit_case case_of_suite(const struct suite *suite)
{
    return (struct junit_case){ .suite = suite->name,
                                .suite_file = suite->file,
                                .name = "(failed to run)",
                                .status = CASE_ERROR,
                                .is_suite = true,
                                .seconds = NAN };
}

static void close_suite(struct parser *parser)
{
    const struct suite *suite = parser->suite;

    if (suite->claims_failures && suite->first_case == parser->report->cases.count)
        *ARRAY_PUSH(parser->arena, &parser->empty_failed_suites) = case_of_suite(suite);
    parser->suite = suite->outer;
}

static void open_case(struct parser *parser, const char **attributes)
{
    const struct suite *suite = parser->suite;
    const bool was_not_run = is_any(attribute(attributes, "status"), "disabled|notrun|skipped");
    struct junit_case test = {
        .suite = suite->name,
        .suite_path = suite->path,
        .suite_file = suite->file,
        .runner = suite->runner,
        .classname = keep(parser, attributes, "classname"),
        .name = keep(parser, attributes, "name"),
        .file = keep(parser, attributes, "file"),
        .status = was_not_run ? CASE_SKIPPED : CASE_PASSED,
        .seconds = read_seconds(parser->arena, text_or(attribute(attributes, "time"), "")),
    };

    if (suite->runner == RUNNER_OTHER && test.classname) {
        if (parser->report->has_suite_as_root && text_equal(test.classname, suite->name))
            test.runner = RUNNER_JVM;
        else if (text_equal(test.classname, "test"))
            test.runner = RUNNER_NODE;
    }
    *ARRAY_PUSH(parser->arena, &parser->report->cases) = test;
    parser->report->seconds += isnan(test.seconds) ? 0 : test.seconds;
    parser->case_depth = parser->depth;
}

static struct junit_case *current_case(const struct parser *parser)
{
    return &parser->report->cases.items[parser->report->cases.count - 1];
}

static void open_failure(struct parser *parser, const char **attributes)
{
    parser->failure_depth = parser->depth;
    buf_truncate(&parser->failure, 0);
    buf_puts(&parser->failure, text_or(attribute(attributes, "type"), ""));
    buf_puts(&parser->failure, text_or(attribute(attributes, "message"), ""));
}

static void read_outcome(struct parser *parser, const char *element, const char **attributes)
{
    struct junit_case *test = current_case(parser);
    enum case_status status = CASE_PASSED;

    if (text_equal(element, "error")) {
        status = CASE_ERROR;
    } else if (text_equal(element, "failure")) {
        status = CASE_FAILED;
    } else if (text_equal(element, "skipped")) {
        status = CASE_SKIPPED;
        test->could_not_start =
            text_equal(attribute(attributes, "message"), "Unable to find executable");
    } else if (text_equal(element, "flakyFailure") || text_equal(element, "flakyError")) {
        test->was_retried = true;
        if (!test->signature)
            open_failure(parser, attributes);
    }
    if (status <= test->status)
        return;
    test->status = status;
    if (status >= CASE_FAILED)
        open_failure(parser, attributes);
}

static void read_property(struct parser *parser, const char **attributes)
{
    const char *name = attribute(attributes, "name");

    if (text_equal(name, "commit"))
        parser->report->commit = keep(parser, attributes, "value");
    else if (text_equal(name, "go.version") && parser->suite->outer)
        parser->suite->runner = RUNNER_GO;
}

static void on_start(void *context, const char *element, const char **attributes)
{
    struct parser *parser = context;

    parser->roots += ++parser->depth == ROOT_DEPTH;
    if (++parser->elements > BOUND_XML_ELEMENTS || parser->depth > BOUND_XML_DEPTH + 1)
        XML_StopParser(parser->expat, XML_FALSE);
    if (parser->case_depth > 0) {
        if (parser->depth == parser->case_depth + 1)
            read_outcome(parser, element, attributes);
    } else if (text_equal(element, "testcase")) {
        open_case(parser, attributes);
    } else if (text_equal(element, "testsuite")) {
        open_suite(parser, attributes);
    } else if (text_equal(element, "testsuites")) {
        read_header(parser->arena, parser->report, attributes);
        parser->is_of_pytest = text_equal(attribute(attributes, "name"), "pytest tests");
    } else if (text_equal(element, "property")) {
        read_property(parser, attributes);
    } else if (text_equal(element, "error") || text_equal(element, "failure")) {
        *ARRAY_PUSH(parser->arena, &parser->report->cases) = case_of_suite(parser->suite);
    }
}

static void on_end(void *context, const char *element)
{
    struct parser *parser = context;

    if (parser->depth == parser->failure_depth) {
        current_case(parser)->signature =
            failure_signature(parser->arena, buf_text(&parser->failure));
        parser->failure_depth = 0;
    } else if (parser->depth == parser->case_depth) {
        parser->case_depth = 0;
    } else if (parser->case_depth == 0 && text_equal(element, "testsuite")) {
        close_suite(parser);
    }
    parser->depth--;
}

static void on_text(void *context, const char *text, int length)
{
    struct parser *parser = context;

    if (parser->failure_depth > 0 && parser->failure.length < MOST_FAILURE_BYTES)
        buf_add(&parser->failure, text, (size_t)length);
}

static bool feed(XML_Parser expat, const char *text, size_t length)
{
    for (size_t done = 0; done < length; done += CHUNK_BYTES) {
        const size_t size = length - done < CHUNK_BYTES ? length - done : CHUNK_BYTES;

        if (XML_Parse(expat, text + done, (int)size, XML_FALSE) != XML_STATUS_OK)
            return false;
    }
    return true;
}

/* The wrapper allows several roots, and leaves no place where a DTD could define an entity. */
static int parse(XML_Parser expat, const struct buf *xml, struct error *err)
{
    const bool is_sound =
        feed(expat, "<roots>", strlen("<roots>")) && feed(expat, buf_text(xml), xml->length);

    if (is_sound && XML_Parse(expat, "</roots>", strlen("</roots>"), XML_TRUE) == XML_STATUS_OK)
        return 0;
    const int64_t line = (int64_t)XML_GetCurrentLineNumber(expat);

    if (is_sound)
        return error_at(err, line, "the report is truncated: it ends inside an element");
    if (XML_GetErrorCode(expat) == XML_ERROR_ABORTED)
        return error_at(err, line, "more than %d levels or %d elements of XML", BOUND_XML_DEPTH,
                        BOUND_XML_ELEMENTS);
    return error_at(err, line, "broken XML: %s", XML_ErrorString(XML_GetErrorCode(expat)));
}

int junit_report_read(struct junit_report *report, struct input *input, struct arena *arena,
                      struct error *err)
{
    struct parser parser = { .report = report, .arena = arena, .suite = &(struct suite){ 0 } };
    struct buf xml = { 0 };
    const char *text = NULL;
    size_t length = 0;

    *report = (struct junit_report){ .start_ms = UNKNOWN };
    if (input_rest(input, &text, &length, err) < 0)
        return -1;
    XML_Parser expat = parser.expat = XML_ParserCreate("UTF-8");

    if (!expat)
        return error_set(err, "out of memory");
    XML_SetUserData(expat, &parser);
    XML_SetElementHandler(expat, on_start, on_end);
    XML_SetCharacterDataHandler(expat, on_text);
    while (length > 0 && is_space(text[length - 1]))
        length--;
    const bool was_mended = xml_mend(&xml, text, length);
    const int result = parse(expat, &xml, err);

    /* Where no suite has cases, the counts may be all that the runner writes. */
    for (size_t i = 0; report->cases.count > 0 && i < parser.empty_failed_suites.count; i++)
        *ARRAY_PUSH(arena, &report->cases) = parser.empty_failed_suites.items[i];
    report->hash = hash_bytes(0, text, length);
    report->was_mended = was_mended || parser.roots > 1;
    XML_ParserFree(expat);
    buf_free(&parser.failure);
    buf_free(&xml);
    return result;
}
