/* annotations.txt: the workflow commands that make GitHub Actions mark a line. */
#include "base/text.h"
#include "report/ci/alert.h"
#include "report/format.h"

enum {
    MOST_OF_A_LEVEL = 10 /* GitHub shows no more for one step */
};

#define SPECIAL_IN_MESSAGE "%\r\n"
#define SPECIAL_IN_PROPERTY SPECIAL_IN_MESSAGE ":,"

static void add_encoded(struct buf *out, struct arena *arena, const char *text, const char *special)
{
    const char *disarmed = alert_without(arena, alert_without(arena, text, "##["), "##vso[");

    for (const char *c = disarmed; *c; c++) {
        if (strchr(special, *c))
            buf_printf(out, "%%%02X", (unsigned)*c);
        else
            buf_putc(out, *c);
    }
}

static void add_annotation(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const struct evidence place = alert_place(finding);

    buf_printf(out, "::%s ",
               finding->severity == SEVERITY_INFO ? "notice" : severity_name(finding->severity));
    if (place.file) {
        buf_puts(out, "file=");
        add_encoded(out, arena, place.file, SPECIAL_IN_PROPERTY);
        buf_putc(out, ',');
    }
    if (place.file && place.line > 0)
        buf_printf(out, "line=%" PRId64 ",", place.line);
    buf_puts(out, "title=");
    add_encoded(out, arena, arena_printf(arena, "debrief: %s", finding->rule->id),
                SPECIAL_IN_PROPERTY);
    buf_puts(out, "::");
    add_encoded(out, arena, alert_message(arena, finding), SPECIAL_IN_MESSAGE);
    buf_putc(out, '\n');
}

void format_github_annotations(struct buf *out, const struct report *report)
{
    size_t counts[SEVERITY_ERROR + 1] = { 0 };

    for (size_t i = 0; i < report->results->findings.count; i++) {
        const struct finding *finding = report->results->findings.items[i];

        if (finding_is_pending(finding) && counts[finding->severity]++ < MOST_OF_A_LEVEL)
            add_annotation(out, report->arena, finding);
    }
}
