/* What the tools write as a review's result: an agent's verdict, or the findings of a whole run. */
#include "base/scan.h"
#include "ingest/formats/verdicts/verdicts.h"

#define BLOCK_START "--- VERDICT ---"

/* Models write a run's result, and freely. */
#define FINDINGS "findings|new_findings"
#define DATE "reviewed|reviewed_at|review_date|date|timestamp"
#define LAUNCHED "agents_launched|agents"
#define COMPLETED "agents_completed|agents_complete_list|agents_complete"
#define FINDERS "agent|agents|source_agents|converging_agents|convergence_agents|convergence.agents"
#define TOTALS                                                                 \
    "severity_summary|severity_counts|severity_distribution|findings_summary|" \
    "consolidated_findings_count|summary|verdict_detail|convergence_summary|verdict"

static void expect_one_record(struct view *view, struct source *source)
{
    if (json_array_size(source_records(source)) > 1)
        view_complain(view, 1, "the file",
                      "holds several reviews, and only the first is read: give each its own file");
}

/* The writers put 0 for whatever they were not told. */
static int64_t unless_zero(int64_t count)
{
    return count > 0 ? count : UNKNOWN;
}

/* Reads counts such as "P0x1 P1x2", or with another separator "P0: 1, P1: 2". */
static void read_counts(struct view *view, const char *text, const char *separator)
{
    int64_t counts[PRIORITY_COUNT];
    bool has_any = false;

    for (size_t i = 0; i < PRIORITY_COUNT; i++) {
        const char *key = arena_printf(view->arena, "P%zu%s", i, separator);
        const char *found = strstr(text, key);

        counts[i] = found ? count_at(text_skip_space(found + strlen(key))) : UNKNOWN;
        has_any = has_any || counts[i] > 0;
    }
    if (has_any)
        memcpy(view->declared, counts, sizeof counts);
}

/* The JSON of lib-verdict.sh. */
static bool read_verdict_json(struct view *view, const json_t *record)
{
    struct arena *arena = view->arena;
    const size_t own_keys = count_keys(record, "findings_count|tokens_spent|detail_path");

    if (!member_text(record, "status") || own_keys + member_is(record, "type", "verdict") < 2)
        return false;
    view->hash = hash_text(0, value_canonical(arena, record));
    view->verdict = view_verdict_word(arena, member_text(record, "status"));
    view->time_ms = member_time(record, "timestamp", ZONE_UTC);
    view->tokens = unless_zero(member_integer(record, "tokens_spent"));
    view->declared_total = unless_zero(member_integer(record, "findings_count"));
    view->detail_path = arena_strdup(arena, member_text(record, "detail_path"));
    read_counts(view, text_or(member_text(record, "summary"), ""), "x");
    if (!view->agent && view->detail_path)
        view->agent = view_agent_of(arena, view->detail_path);
    if (member(record, "timestamp") && !is_known(view->time_ms))
        view_complain(view, 1, "'timestamp'",
                      timestamp_problem(arena, member_text(record, "timestamp")));
    if (is_any(member_text(record, "type"), "implementation|research"))
        view->passed_over = "an agent's report on work other than a review";
    return true;
}

/* What a dispatched agent prints. */
static bool read_block(struct view *view, const char *text)
{
    const struct strings lines = text_split(view->arena, text, '\n');

    for (size_t i = 1; i < lines.count && !text_equal(lines.items[i], "---"); i++) {
        const char *line = lines.items[i];
        const char *value = text_skip_space(line + strcspn(line, " \t"));

        view->hash = hash_text(view->hash, line);
        if (text_starts_with(line, "STATUS:"))
            view->verdict = view_verdict_word(view->arena, line + strlen("STATUS:"));
        if (text_starts_with(line, "FINDINGS:")) {
            view->declared_total = unless_zero(count_at(value));
            read_counts(view, value, ":");
        }
    }
    return view->verdict != NULL;
}

bool view_read_verdict(struct view *view, struct source *source)
{
    const char *text = text_skip_space(source_head(source));

    view->kind = VIEW_VERDICT;
    if (text_starts_with(text, BLOCK_START))
        return read_block(view, text);
    if (!read_verdict_json(view, source_first_record(source)))
        return false;
    expect_one_record(view, source);
    return true;
}

/* What describes the run stands at the top, or in an object of its own. */
static const json_t *run_member(const json_t *record, const char *keys)
{
    const json_t *found = any_member(record, keys);

    for (struct choice holder = { "metadata|run" }; !found && choice_next(&holder);)
        found = any_member(member(record, holder.word), keys);
    return found;
}

/* Takes "a, b" apart, and drops the remark of "a (A1, A2)". */
static void add_names_in(struct arena *arena, const char *text, struct strings *names)
{
    for (const char *at = text_or(text, ""); *at; at += *at == ',') {
        const size_t length = strcspn(at, ",(");
        const char *name = text_trim(arena, arena_strndup(arena, at, length));

        if (*name && names->count < MOST_AGENTS)
            strings_add_once(arena, names, name);
        at += length;
        at += *at == '(' ? strcspn(at, ")") : 0;
        at += strcspn(at, ",");
    }
}

static void add_names(struct arena *arena, const json_t *value, struct strings *names)
{
    add_names_in(arena, json_string_value(value), names);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *item = json_array_get(value, i);

        add_names_in(arena, text_or(json_string_value(item), any_text(item, "name|agent")), names);
    }
}

/* The agents are given as a list or as a number. */
static int64_t read_agents(struct view *view, const json_t *value)
{
    if (!json_is_array(value))
        return value_integer(value);
    add_names(view->arena, value, &view->agents);
    view->lists_agents = view->agents.count > 0;
    return (int64_t)json_array_size(value);
}

static bool read_totals(struct view *view, const json_t *holder)
{
    for (size_t i = 0; json_is_object(holder) && i < PRIORITY_COUNT; i++) {
        const char *keys = arena_printf(view->arena, "P%zu|p%zu|p%zu_count|P%zu_count", i, i, i, i);
        const int64_t count = value_integer(run_member(holder, keys));

        view->declared[i] = count >= 0 ? count : UNKNOWN;
    }
    return view_declares_counts(view);
}

static bool read_declared(struct view *view, const json_t *record)
{
    for (struct choice key = { TOTALS }; choice_next(&key);) {
        if (read_totals(view, member(record, key.word)))
            return true;
    }
    return read_totals(view, record);
}

static void read_finding(struct view *view, const json_t *finding)
{
    struct arena *arena = view->arena;
    const char *word = any_text(finding, "severity|priority");
    const char *label =
        label_at(word ? text_skip_blank(word) : text_or(member_text(finding, "id"), ""));
    struct strings finders = { 0 };
    struct issue issue = {
        .label = text_or(label, view_verdict_word(arena, word)),
        .summary = arena_strdup(arena, any_text(finding, "title|summary")),
        .file = arena_strdup(arena, member_text(finding, "file")),
        .line = member_integer(finding, "line"),
    };

    view_locate(arena, text_or(any_text(finding, "file|location"), ""), &issue);
    for (struct choice key = { FINDERS }; choice_next(&key);)
        add_names(arena, member(finding, key.word), &finders);
    if (finders.count > 0)
        issue.found_by = strings_join(arena, &finders, ",");
    if (!view->lists_agents)
        add_names_in(arena, issue.found_by, &view->agents);
    view_add_entry(view, issue);
}

/* Scanners have findings with severities too, but no agents who found them. */
static bool has_agent_finding(const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *label =
            label_at(text_skip_blank(text_or(member_text(finding, "severity"), "")));

        if (label && (run_member(finding, FINDERS) || member(finding, "convergence")))
            return true;
    }
    return false;
}

static bool is_result(struct arena *arena, const json_t *record, const char *verdict)
{
    const json_t *findings = run_member(record, FINDINGS);
    const bool has_agents = run_member(record, LAUNCHED "|" COMPLETED);

    /* debrief's own results are a findings.json too. */
    if (!json_is_object(record) || has_keys(record, "version|metrics"))
        return false;
    if (has_agent_finding(findings) || (has_agents && (verdict || json_is_array(findings))))
        return true;
    if ((has_agents || verdict) && read_declared(view_new(arena, NULL), record))
        return true;
    /* "safe" and "risky" alone are also what a malware scan says. */
    return is_any(verdict, "needs-changes|needs-revision|proceed-with-changes") ||
           (is_any(verdict, "safe|risky") && any_member(record, "reviewed|reviewed_at"));
}

bool view_read_result(struct view *view, struct source *source)
{
    struct arena *arena = view->arena;
    const json_t *record = source_first_record(source);
    const char *verdict =
        view_verdict_word(arena, any_text(record, "verdict.overall|verdict|overall_verdict"));

    if (!is_result(arena, record, verdict))
        return false;
    const json_t *findings = run_member(record, FINDINGS);
    const json_t *improvements = member(record, "improvements");
    const json_t *date = run_member(record, DATE);

    view->kind = json_is_array(findings) ? VIEW_MERGED : VIEW_TOTALS;
    view->agent = NULL;
    view->verdict = verdict;
    view->time_ms = value_time(date, ZONE_UTC);
    /* `reviewed` may as well name what was reviewed, so only a date is complained of. */
    if (timestamp_is_ambiguous(json_string_value(date)))
        view_complain(view, 1, "the date", timestamp_problem(arena, json_string_value(date)));
    view->launched = read_agents(view, run_member(record, LAUNCHED));
    view->completed = read_agents(view, run_member(record, COMPLETED));
    view->improvements = json_is_array(improvements) ? (int64_t)json_array_size(improvements)
                                                     : value_integer(improvements);
    read_declared(view, record);
    if (findings && !json_is_array(findings))
        view_complain(view, 1, "'findings'", "is not a list");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        if (json_is_object(json_array_get(findings, i)))
            read_finding(view, json_array_get(findings, i));
        else
            view_complain(view, 0, "a finding", "is not an object");
    }
    expect_one_record(view, source);

    /* A note added to a finding later does not make another review. */
    view->hash = hash_integer(hash_text(view->hash, view->verdict), view->time_ms);
    if (view->issues.count == 0)
        view->hash = hash_text(view->hash, value_canonical(arena, record));
    return true;
}
