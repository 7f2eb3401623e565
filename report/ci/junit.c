/* junit.xml: a test case for each finding, which fails while the finding needs action. */
#include "base/phrase.h"
#include "base/text.h"
#include "report/ci/alert.h"
#include "report/markup.h"

/* The JUnit importer knows our own file by this, as the root's first attribute. */
#define SUITE_NAME "debrief findings"

struct suite {
    struct arena *arena;
    struct buf cases;
    size_t failures;
    size_t skipped;
};

static void open_case(struct suite *suite, const char *classname, const char *name,
                      const char *file)
{
    markup(&suite->cases, "    <testcase classname=\"%s\" name=\"%s\"", classname, name);
    markup_if(&suite->cases, " file=\"%s\"", file);
    buf_puts(&suite->cases, " time=\"0\">\n");
}

/* GitLab shows the element's text, and other readers its message, which may be NULL. */
static void close_case(struct suite *suite, const char *tag, const char *message, const char *text)
{
    buf_printf(&suite->cases, "      <%s", tag);
    markup_if(&suite->cases, " message=\"%s\"", message);
    buf_putc(&suite->cases, '>');
    markup_lines(&suite->cases, alert_without(suite->arena, text, "[[ATTACHMENT"));
    buf_printf(&suite->cases, "</%s>\n    </testcase>\n", tag);
}

/* It always passes. Some readers take a file without cases for a broken build. */
static void add_verdict(struct suite *suite, const struct results *results)
{
    const char *text =
        text_shorten(suite->arena, text_or(results->verdict, ""), ALERT_MESSAGE_BYTES);

    if (results->findings.count > MOST_ALERTS)
        text = arena_printf(suite->arena, "%s\nThe first %s findings follow.", text,
                            phrase_of(suite->arena, MOST_ALERTS, (int64_t)results->findings.count));
    open_case(suite, "debrief", "report written", NULL);
    close_case(suite, "system-out", NULL, text);
}

static void add_finding(struct suite *suite, const struct finding *finding)
{
    struct arena *arena = suite->arena;
    const char *title = alert_title(arena, finding);

    open_case(suite,
              arena_printf(arena, "debrief.%s", text_or(finding->rule->analyzer, "findings")),
              finding->id, alert_place(finding).file);
    if (finding_needs_action(finding)) {
        suite->failures++;
        close_case(suite, "failure", title, alert_message(arena, finding));
    } else if (finding->is_resolved) {
        close_case(suite, "system-out", NULL, arena_printf(arena, "Resolved: %s.", title));
    } else if (finding->accepted_reason) {
        const char *why =
            text_shorten(arena, outline_small_print(arena, finding), ALERT_TITLE_CHARACTERS);

        suite->skipped++;
        close_case(suite, "skipped", why, arena_printf(arena, "%s.\n%s", title, why));
    } else {
        close_case(suite, "system-out", NULL, alert_message(arena, finding));
    }
}

void format_junit(struct buf *out, const struct report *report)
{
    const struct results *results = report->results;
    const size_t count = at_most(results->findings.count, MOST_ALERTS);
    struct suite suite = { report->arena };

    add_verdict(&suite, results);
    for (size_t i = 0; i < count; i++)
        add_finding(&suite, results->findings.items[i]);
    const char *totals = arena_printf(
        report->arena, "name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" time=\"0\"",
        SUITE_NAME, count + 1, suite.failures);

    buf_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n", totals);
    buf_printf(out, "  <testsuite %s skipped=\"%zu\">\n%s  </testsuite>\n</testsuites>\n", totals,
               suite.skipped, buf_finish(&suite.cases, report->arena));
}
