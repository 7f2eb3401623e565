/* What `codex review` and the Codex plugin's two reviews print. */
#include "base/hash.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/review/comment.h"
#include "ingest/formats/undated.h"

enum {
    LOWEST_PRIORITY = 3
};

static const struct member_map verdict_members[] = {
    { "verdict", "verdict" },
    { "overall_correctness", "verdict" },
    { 0 },
};

/* Other tools have verdicts and next steps too, so the plugin's own words are required. */
static bool is_result(const json_t *record)
{
    const bool has_verdict =
        member_is(record, "verdict", "approve") || member_is(record, "verdict", "needs-attention");

    return member(record, "overall_correctness") ||
           (has_verdict && member_exists(record, "findings") &&
            member_exists(record, "next_steps"));
}

/* NULL for a review in prose, and for what is no review. */
static const json_t *result_of(const json_t *record)
{
    if (is_result(record))
        return record;
    return is_result(member(record, "result")) ? member(record, "result") : NULL;
}

static bool is_plugin_output(const json_t *record)
{
    return json_is_object(member(record, "target")) &&
           member_exists(member(record, "codex"), "stdout");
}

static bool is_review(const json_t *record)
{
    return result_of(record) || is_plugin_output(record) ||
           is_plugin_output(member(record, "result"));
}

static bool recognises(struct source *source)
{
    return source_has_record(source, is_review);
}

static const char *label_of(struct import *import, const json_t *finding, const char *in_title)
{
    const char *severity = import_title(import, member_text(finding, "severity"));
    const int64_t priority = member_integer(finding, "priority");

    if (severity)
        return text_lower(import->arena, severity);
    if (priority >= 0 && priority <= LOWEST_PRIORITY)
        return arena_printf(import->arena, "p%" PRId64, priority);
    return in_title;
}

static void add_issue(struct import *import, const json_t *finding, json_t *issues)
{
    const struct review_headline headline = review_headline(
        import->arena, text_or(member_text(finding, "title"), member_text(finding, "body")));
    const char *label = label_of(import, finding, headline.label);
    const char *file = text_or(member_text(finding, "code_location.absolute_file_path"),
                               member_text(finding, "file"));
    const int64_t line = known_or(import_integer(import, finding, "code_location.line_range.start"),
                                  import_integer(import, finding, "line_start"));
    json_t *issue = array_add_object(issues);

    member_set_text(issue, "severity", review_severity(label));
    member_set_text(issue, "label", label);
    member_set_text(issue, "summary", import_title(import, headline.title));
    member_set_text(issue, "file", file ? import_path(import, file) : NULL);
    member_set_integer(issue, "line", import_line_number(line));
}

static void read_findings(struct import *import, struct fact *review, const json_t *result,
                          int64_t line)
{
    const json_t *finding = NULL;

    if (!json_is_array(member(result, "findings"))) {
        if (member(result, "findings"))
            import_warn(import, line, "'findings' is not a list");
        return;
    }
    json_t *issues = json_array();

    MEMBER_FOREACH(finding, result, "findings") {
        if (json_is_object(finding))
            add_issue(import, finding, issues);
        else
            import_warn(import, line, "a finding is not an object");
    }
    fact_set_list(review, "issues", import->arena, issues);
}

static void read_review(struct import *import, json_t *record, int64_t line, void *context)
{
    const json_t *result = result_of(record);
    const json_t *output =
        is_plugin_output(member(record, "result")) ? member(record, "result") : record;
    struct circumstances known = *(const struct circumstances *)context;

    if (!is_review(record)) {
        import_warn(import, line, "not a Codex review");
        return;
    }
    if (!result &&
        (member_integer(output, "codex.status") > 0 || !member_text(output, "codex.stdout"))) {
        import_remark(import, line, "a review that did not finish");
        return;
    }
    /* The result alone names it, so that it is one review with and without its wrapping. */
    const uint64_t hash = hash_text(0, value_canonical(import->arena, result ? result : output));

    known.detail = member_text(output, "threadId");
    struct fact review = undated_fact(import->arena, "review", "codex/", hash, known);

    fact_set_text(&review, "reviewer", "codex");
    fact_set_text(&review, "scope", "pr");
    fact_set_text(&review, "continuation_id", known.detail);
    import_members(import, &review, result, verdict_members, ZONE_UTC);
    read_findings(import, &review, result, line);
    import_put(import, &review, line);
}

static int load(struct import *import, struct error *err)
{
    struct circumstances known = undated_review_circumstances(import);

    import_observed_at(import, UNKNOWN);
    return import_each_record(import, read_review, &known, err);
}

static const char *const usual_names[] = { "*codex*review*.json", NULL };

const struct importer codex_review_importer = {
    .name = "codex-review",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
