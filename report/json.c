/* findings.json: the results for programs. */
#include "base/member.h"
#include "base/timestamp.h"
#include "report/format.h"
#include "report/report.h"

enum {
    RESULTS_VERSION = 1
};

static const char *fix_with_snippet(struct arena *arena, const struct finding *finding)
{
    if (finding->fix && finding->snippet)
        return arena_printf(arena, "%s\n\n%s", finding->fix, finding->snippet);
    return finding->fix ? finding->fix : finding->snippet;
}

static void add_evidence(json_t *list, const struct evidence *evidence)
{
    json_t *object = array_add_object(list);

    member_set_text(object, "file", evidence->file);
    member_set_integer(object, "line", evidence->line > 0 ? evidence->line : UNKNOWN);
    member_set_text(object, "note", evidence->note);
}

static void add_acceptance(json_t *object, const struct finding *finding)
{
    if (!finding->accepted_reason) {
        json_object_set_new(object, "accepted", json_null());
        return;
    }
    json_t *accepted = member_add_object(object, "accepted");

    member_set_text(accepted, "reason", finding->accepted_reason);
    member_set_text(accepted, "until", finding->accepted_until);
}

static void add_finding(struct arena *arena, json_t *list, const struct finding *finding)
{
    json_t *object = array_add_object(list);

    member_set_text(object, "id", finding->id);
    member_set_text(object, "rule", finding->rule->id);
    member_set_text(object, "analyzer", finding->rule->analyzer);
    member_set_text(object, "project", finding->project);
    member_set_text(object, "severity", severity_name(finding->severity));
    member_set_text(object, "confidence", finding->is_suspected ? "suspected" : "confirmed");
    member_set_text(object, "status", finding->is_resolved ? "resolved" : "open");
    member_set_flag(object, "history", finding->is_history);
    member_set_text(object, "time",
                    finding->time_ms > 0 ? timestamp_iso(arena, finding->time_ms) : NULL);
    member_set_text(object, "subject", finding->subject);
    member_set_text(object, "title", finding->title);
    member_set_text(object, "summary", finding->summary);
    member_set_text(object, "cost", finding->cost);
    member_set_text(object, "cause", finding->cause);
    json_t *evidence = member_add_array(object, "evidence");

    for (size_t i = 0; i < finding->evidence.count; i++)
        add_evidence(evidence, &finding->evidence.items[i]);
    member_set_text(object, "fix", fix_with_snippet(arena, finding));
    member_set_text(object, "snippet", finding->snippet);
    member_set_text(object, "caveat", finding->caveat);
    member_set_text(object, "first_seen", finding->first_seen);
    member_set_text(object, "last_seen", finding->last_seen);
    add_acceptance(object, finding);
    json_object_set(object, "data", finding->data);
}

static json_t *results_to_json(struct arena *arena, const struct results *results)
{
    json_t *root = json_object();

    member_set_integer(root, "version", RESULTS_VERSION);
    member_set_text(root, "verdict", results->verdict);
    json_t *findings = member_add_array(root, "findings");

    for (size_t i = 0; i < results->findings.count; i++)
        add_finding(arena, findings, results->findings.items[i]);
    json_object_set(root, "metrics", results->metrics);
    json_t *gaps = member_add_array(root, "gaps");

    for (size_t i = 0; i < results->gaps.count; i++) {
        json_t *gap = array_add_object(gaps);

        member_set_text(gap, "analyzer", results->gaps.items[i].analyzer);
        member_set_text(gap, "need", results->gaps.items[i].need);
    }
    return root;
}

void format_json(struct buf *out, const struct report *report)
{
    format_add_json(out, results_to_json(report->arena, report->results));
}

void report_print_json(FILE *out, const struct results *results)
{
    struct arena arena = { 0 };
    struct buf text = { 0 };

    format_json(&text, &(struct report){ &arena, results });
    fputs(buf_text(&text), out);
    buf_free(&text);
    arena_free(&arena);
}

void report_print_metrics(FILE *out, const struct results *results)
{
    struct buf text = { 0 };

    format_add_json(&text, json_incref(results->metrics));
    fputs(buf_text(&text), out);
    buf_free(&text);
}
