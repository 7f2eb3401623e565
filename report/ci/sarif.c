/* debrief.sarif: the pending findings in SARIF 2.1.0, with all that GitHub requires. */
#include "base/map.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "report/ci/alert.h"

#define SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"

/* In a message, "{0}" is a placeholder and "[a](b)" a link. */
static const char *literal(struct arena *arena, const char *text)
{
    struct buf out = { 0 };

    for (const char *c = alert_without(arena, text, "]("); *c; c++) {
        if (*c == '{' || *c == '}')
            buf_putc(&out, *c);
        buf_putc(&out, *c);
    }
    return buf_finish(&out, arena);
}

/* All alerts of a rule share this text, so it says nothing of any one finding. */
static json_t *describe_rule(struct arena *arena, const struct rule *rule)
{
    static const char help[] = "The message says what happened and what to change. To live with a "
                               "finding, accept it in debrief.yml with a reason and an expiry.";
    const struct strings words = text_split(arena, rule->id, '-');
    const char *name = phrase_capitalised(arena, strings_join(arena, &words, " "));

    return json_pack("{ss s{ss} s{ss?} s{ss}}", "id", rule->id, "shortDescription", "text", name,
                     "fullDescription", "text", rule->help, "help", "text", help);
}

static json_t *describe_result(struct arena *arena, const struct finding *finding)
{
    const struct evidence place = alert_anchor(finding);
    const json_int_t line = place.line;
    const char *level =
        finding->severity == SEVERITY_INFO ? "note" : severity_name(finding->severity);
    /* Evidence has no columns, so this is the start of the line. */
    json_t *region = json_pack("{sI si sI si}", "startLine", line, "startColumn", 1, "endLine",
                               line, "endColumn", 1);
    json_t *location = json_pack("{s{s{ss} so}}", "physicalLocation", "artifactLocation", "uri",
                                 path_as_uri(arena, place.file), "region", region);
    /* The only fingerprint that GitHub reads. A hash of the line would change as a log grows. */
    json_t *fingerprints = json_pack("{ss}", "primaryLocationLineHash", finding->id);

    return json_pack("{ss ss s{ss} s[o] so}", "ruleId", finding->rule->id, "level", level,
                     "message", "text", literal(arena, alert_message(arena, finding)), "locations",
                     location, "partialFingerprints", fingerprints);
}

void format_sarif(struct buf *out, const struct report *report)
{
    const struct alerts alerts = alerts_pending(report->arena, report->results);
    struct map described = { 0 };
    json_t *rules = json_array();
    json_t *results = json_array();

    for (size_t i = 0; i < alerts.findings.count; i++) {
        const struct finding *finding = alerts.findings.items[i];

        if (map_add(report->arena, &described, finding->rule->id))
            json_array_append_new(rules, describe_rule(report->arena, finding->rule));
        json_array_append_new(results, describe_result(report->arena, finding));
    }
    json_t *driver =
        json_pack("{ss ss so}", "name", "debrief", "version", DEBRIEF_VERSION, "rules", rules);

    format_add_json(out, json_pack("{ss ss s[{s{so} so}]}", "$schema", SCHEMA, "version", "2.1.0",
                                   "runs", "tool", "driver", driver, "results", results));
}
