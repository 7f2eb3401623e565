/* annotations.txt: the workflow commands that make GitHub Actions mark a line. */
#include "base/text.h"
#include "report/ci/alert.h"

enum {
    MOST_OF_A_LEVEL = 10 /* GitHub shows no more for one step */
};

#define SPECIAL_IN_MESSAGE "%\r\n"
#define SPECIAL_IN_PROPERTY SPECIAL_IN_MESSAGE ":,"

static const char *encoded(struct arena *arena, const char *text, const char *special)
{
    const char *disarmed = alert_without(arena, alert_without(arena, text, "##["), "##vso[");
    struct buf out = { 0 };

    for (const char *c = disarmed; *c; c++)
        buf_printf(&out, strchr(special, *c) ? "%%%02X" : "%c", *c);
    return buf_finish(&out, arena);
}

static void add_annotation(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const struct evidence place = alert_place(finding);

    buf_printf(out, "::%s ",
               finding->severity == SEVERITY_INFO ? "notice" : severity_name(finding->severity));
    if (place.file)
        buf_printf(out, "file=%s,", encoded(arena, place.file, SPECIAL_IN_PROPERTY));
    if (place.file && place.line > 0)
        buf_printf(out, "line=%" PRId64 ",", place.line);
    buf_printf(out, "title=debrief%%3A %s::%s\n", finding->rule->id,
               encoded(arena, alert_message(arena, finding), SPECIAL_IN_MESSAGE));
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
