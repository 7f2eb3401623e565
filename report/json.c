/*
 * findings.json: the results for programs. It is indented, with each row of a table on one line:
 * a third smaller, and it diffs by row.
 */
#include "base/inert.h"
#include "base/member.h"
#include "report/format.h"
#include "report/report.h"

enum {
    RESULTS_VERSION = 1,
    INDENT = 2,
    REAL_DIGITS = 10 /* keeps the cents of any cost, and hides the noise of binary fractions */
};

static void add_on_one_line(struct buf *out, const json_t *value)
{
    inert_add_json(out, value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(REAL_DIGITS));
}

static void start_line(struct buf *out, const char *after, int depth)
{
    buf_printf(out, "%s\n%*s", after, depth * INDENT, "");
}

static bool holds_a_list(json_t *value)
{
    const char *key = NULL;
    json_t *member = NULL;

    json_object_foreach(value, key, member) {
        if (holds_a_list(member))
            return true;
    }
    return json_is_array(value);
}

static void add_value(struct buf *out, json_t *value, int depth)
{
    const char *separator = "{";
    const char *key = NULL;
    size_t index = 0;
    json_t *part = NULL;

    json_object_foreach(value, key, part) {
        json_t *name = json_string(key);

        start_line(out, separator, depth + 1);
        add_on_one_line(out, name);
        buf_puts(out, ": ");
        add_value(out, part, depth + 1);
        separator = ",";
        json_decref(name);
    }
    json_array_foreach(value, index, part) {
        start_line(out, index == 0 ? "[" : ",", depth + 1);
        if (holds_a_list(part))
            add_value(out, part, depth + 1);
        else
            add_on_one_line(out, part);
    }
    if (json_object_size(value) + json_array_size(value) == 0)
        add_on_one_line(out, value);
    else
        buf_printf(out, "\n%*s%c", depth * INDENT, "", json_is_array(value) ? ']' : '}');
}

void format_add_json(struct buf *out, json_t *root)
{
    add_value(out, root, 0);
    buf_putc(out, '\n');
    json_decref(root);
}

static void add_evidence_and_fix(json_t *object, struct arena *arena, const struct finding *finding)
{
    const char *fix = text_or(finding->fix, finding->snippet);
    json_t *list = member_add_array(object, "evidence");

    for (size_t i = 0; i < finding->evidence.count; i++) {
        const struct evidence *evidence = &finding->evidence.items[i];
        json_t *place = array_add_object(list);

        member_set_text(place, "file", evidence->file);
        member_set_integer(place, "line", evidence->line > 0 ? evidence->line : UNKNOWN);
        member_set_text(place, "note", evidence->note);
    }
    if (finding->fix && finding->snippet)
        fix = arena_printf(arena, "%s\n\n%s", finding->fix, finding->snippet);
    member_set_text(object, "fix", fix);
    member_set_text(object, "snippet", finding->snippet);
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
    member_set_flag(object, "minor", finding_is_minor(finding));
    member_set_time(object, "time", finding->time_ms > 0 ? finding->time_ms : UNKNOWN);
    member_set_text(object, "subject", finding->subject);
    member_set_text(object, "title", finding->title);
    member_set_text(object, "summary", finding->summary);
    member_set_text(object, "cost", finding->cost);
    member_set_text(object, "cause", finding->cause);
    add_evidence_and_fix(object, arena, finding);
    member_set_text(object, "caveat", finding->caveat);
    member_set_text(object, "first_seen", finding->first_seen);
    member_set_text(object, "last_seen", finding->last_seen);
    member_set_text(object, "accepted", NULL);
    if (finding->accepted_reason) {
        json_t *accepted = member_add_object(object, "accepted");

        member_set_text(accepted, "reason", finding->accepted_reason);
        member_set_text(accepted, "until", finding->accepted_until);
    }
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

void report_print_document(FILE *out, json_t *root)
{
    struct buf text = { 0 };

    format_add_json(&text, root);
    fputs(buf_text(&text), out);
    buf_free(&text);
}

void report_print_json(FILE *out, const struct results *results)
{
    struct arena arena = { 0 };

    report_print_document(out, results_to_json(&arena, results));
    arena_free(&arena);
}

static void add_findings(json_t *list, const struct digest_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        json_t *object = array_add_object(list);

        member_set_text(object, "id", findings->items[i]->id);
        member_set_text(object, "severity", severity_name(findings->items[i]->severity));
        member_set_text(object, "title", findings->items[i]->title);
    }
}

void digest_to_json(json_t *object, const struct digest *digest)
{
    struct arena arena = { 0 };

    member_set_text(object, "date", digest->date);
    member_set_text(object, "headline", digest_headline(&arena, digest));
    member_set_text(object, "report", digest->report_path);
    add_findings(member_add_array(object, "new"), &digest->added);
    add_findings(member_add_array(object, "worse"), &digest->worse);
    add_findings(member_add_array(object, "resolved"), &digest->resolved);
    member_set_texts(object, "quiet", &digest->quiet);
    member_set_texts(object, "back", &digest->back);
    member_set_texts(object, "problems", &digest->problems);
    arena_free(&arena);
}
