/* debrief.sarif: the pending findings in SARIF 2.1.0, with all that GitHub requires. */
#include "base/member.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "report/ci/alert.h"
#include "report/format.h"

#define SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"

static void set_message(json_t *object, const char *key, const char *text)
{
    member_set_text(member_add_object(object, key), "text", text);
}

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

static void add_location(struct arena *arena, json_t *list, struct evidence place)
{
    json_t *location = member_add_object(array_add_object(list), "physicalLocation");

    member_set_text(member_add_object(location, "artifactLocation"), "uri",
                    path_as_uri(arena, place.file));
    json_t *region = member_add_object(location, "region");

    /* Evidence has no columns, so this is the start of the line. */
    member_set_integer(region, "startLine", place.line);
    member_set_integer(region, "startColumn", 1);
    member_set_integer(region, "endLine", place.line);
    member_set_integer(region, "endColumn", 1);
}

static const char *in_words(struct arena *arena, const char *rule)
{
    const struct strings words = text_split(arena, rule, '-');

    return phrase_capitalised(arena, strings_join(arena, &words, " "));
}

/* All alerts of a rule share this text, so it says nothing of any one finding. */
static void add_rule(struct arena *arena, json_t *rules, const struct finding *finding)
{
    const char *name = in_words(arena, finding->rule->id);
    json_t *rule = array_add_object(rules);

    member_set_text(rule, "id", finding->rule->id);
    set_message(rule, "shortDescription", name);
    set_message(rule, "fullDescription", finding->rule->help);
    set_message(rule, "help",
                "The message says what happened and what to change. To live with a finding, "
                "accept it in debrief.yml with a reason and an expiry.");
}

static void add_result(struct arena *arena, json_t *results, const struct finding *finding)
{
    json_t *result = array_add_object(results);

    member_set_text(result, "ruleId", finding->rule->id);
    member_set_text(result, "level",
                    finding->severity == SEVERITY_INFO ? "note" : severity_name(finding->severity));
    set_message(result, "message", literal(arena, alert_message(arena, finding)));
    add_location(arena, member_add_array(result, "locations"), alert_anchor(finding));
    /* The only fingerprint that GitHub reads. A hash of the line would change as a log grows. */
    member_set_text(member_add_object(result, "partialFingerprints"), "primaryLocationLineHash",
                    finding->id);
}

void format_sarif(struct buf *out, const struct report *report)
{
    const struct alerts alerts = alerts_pending(report->arena, report->results);
    struct strings described = { 0 };
    json_t *root = json_object();

    member_set_text(root, "$schema", SCHEMA);
    member_set_text(root, "version", "2.1.0");
    json_t *run = array_add_object(member_add_array(root, "runs"));
    json_t *driver = member_add_object(member_add_object(run, "tool"), "driver");

    member_set_text(driver, "name", "debrief");
    member_set_text(driver, "version", DEBRIEF_VERSION);
    json_t *rules = member_add_array(driver, "rules");
    json_t *results = member_add_array(run, "results");

    for (size_t i = 0; i < alerts.findings.count; i++) {
        const struct finding *finding = alerts.findings.items[i];

        if (!strings_contain(&described, finding->rule->id)) {
            strings_add(report->arena, &described, finding->rule->id);
            add_rule(report->arena, rules, finding);
        }
        add_result(report->arena, results, finding);
    }
    format_add_json(out, root);
}
