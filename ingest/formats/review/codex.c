/* What `codex review` and the Codex plugin's two reviews print. */
#include "ingest/formats/review/review.h"
#include "ingest/formats/undated.h"

enum {
    LOWEST_PRIORITY = 3
};

/* Other tools have verdicts and next steps too, so the plugin's own words are required. */
static bool is_result(const json_t *record)
{
    const bool has_verdict =
        member_is(record, "verdict", "approve") || member_is(record, "verdict", "needs-attention");

    return member(record, "overall_correctness") ||
           (has_verdict && has_keys(record, "findings|next_steps"));
}

/* What the plugin prints. For a review in prose there is no more. */
static bool is_plugin_output(const json_t *record)
{
    return json_is_object(member(record, "target")) &&
           member_exists(member(record, "codex"), "stdout");
}

static bool is_review(const json_t *record)
{
    const json_t *inner = member(record, "result");

    return is_result(record) || is_result(inner) || is_plugin_output(record) ||
           is_plugin_output(inner);
}

static bool recognises(struct source *source)
{
    return source_has_record(source, is_review);
}

static struct issue issue_of(struct import *import, const json_t *finding)
{
    const struct review_headline headline =
        review_headline(import->arena, any_text(finding, "title|body"));
    const char *label =
        text_lower(import->arena, import_title(import, member_text(finding, "severity")));
    const int64_t priority = member_integer(finding, "priority");

    if (!label && priority >= 0 && priority <= LOWEST_PRIORITY)
        label = arena_printf(import->arena, "p%" PRId64, priority);
    label = text_or(label, headline.label);
    return (struct issue){
        .severity = review_severity(label),
        .label = label,
        .summary = headline.title,
        .file = any_text(finding, "code_location.absolute_file_path|file"),
        .line = known_or(import_integer(import, finding, "code_location.line_range.start"),
                         import_integer(import, finding, "line_start")),
    };
}

static void read_review(struct import *import, json_t *record, int64_t line, void *context)
{
    const json_t *inner = member(record, "result");
    const json_t *output = is_plugin_output(inner) ? inner : record;
    const json_t *result = is_result(inner) ? inner : NULL;
    struct circumstances known = *(const struct circumstances *)context;

    if (!is_review(record)) {
        import_warn(import, line, "not a Codex review");
        return;
    }
    result = is_result(record) ? record : result;
    if (!result &&
        (member_integer(output, "codex.status") > 0 || !member_text(output, "codex.stdout"))) {
        import_remark(import, line, "a review that did not finish");
        return;
    }
    /* The result alone names it, so that it is one review with and without its wrapping. */
    const uint64_t hash = hash_text(0, value_canonical(import->arena, result ? result : output));

    known.detail = member_text(output, "threadId");
    struct fact review = undated_fact(import->arena, "review", "codex/", hash, known);
    json_t *issues = json_is_array(member(result, "findings")) ? json_array() : NULL;
    const json_t *finding = NULL;

    fact_set_text(&review, "reviewer", "codex");
    fact_set_text(&review, "scope", "pr");
    fact_set_text(&review, "continuation_id", known.detail);
    fill(import, &review, "verdict", result, "overall_correctness|verdict");
    for (size_t i = 0; (finding = next_object(import, result, "findings", &i));)
        issue_add(import, &issues, issue_of(import, finding));
    fact_set_list(&review, "issues", import->arena, issues);
    import_put(import, &review, line);
}

static int load(struct import *import, struct error *err)
{
    struct circumstances known = undated_review_circumstances(import);

    import_observed_at(import, UNKNOWN);
    return import_each_record(import, read_review, &known, err);
}

const struct importer codex_review_importer =
    WORKFLOW_IMPORTER("codex-review", recognises, load, "*codex*review*.json");
