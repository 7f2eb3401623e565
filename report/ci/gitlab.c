/* gl-code-quality-report.json: the pending findings, for GitLab's merge requests. */
#include "base/member.h"
#include "report/ci/alert.h"

static void add_issue(struct arena *arena, json_t *list, const struct finding *finding)
{
    static const char *const severities[] = {
        [SEVERITY_INFO] = "info",
        [SEVERITY_WARNING] = "major",
        [SEVERITY_ERROR] = "critical",
    };
    const struct evidence anchor = alert_anchor(finding);
    json_t *issue = array_add_object(list);

    member_set_text(issue, "description", alert_title(arena, finding));
    member_set_text(issue, "check_name", finding->rule->id);
    member_set_text(issue, "fingerprint", finding->id);
    member_set_text(issue, "severity", severities[finding->severity]);
    json_t *location = member_add_object(issue, "location");

    member_set_text(location, "path", anchor.file);
    member_set_integer(member_add_object(location, "lines"), "begin", anchor.line);
}

void format_gitlab(struct buf *out, const struct report *report)
{
    const struct alerts alerts = alerts_pending(report->arena, report->results);
    json_t *list = json_array();

    for (size_t i = 0; i < alerts.findings.count; i++)
        add_issue(report->arena, list, alerts.findings.items[i]);
    format_add_json(out, list);
}
