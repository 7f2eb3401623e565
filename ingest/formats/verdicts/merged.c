/* The result of a whole run: findings.json, or a verdict.json. Models write both, and freely. */
#include "base/hash.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/verdicts/entry.h"
#include "ingest/formats/verdicts/label.h"

/* Spellings of one member, the best first. */
static const char *const list_keys[] = { "findings", "new_findings", NULL };
static const char *const date_keys[] = { "reviewed", "reviewed_at", "review_date",
                                         "date",     "timestamp",   NULL };
static const char *const launched_keys[] = { "agents_launched", "agents", NULL };
static const char *const completed_keys[] = { "agents_completed", "agents_complete_list",
                                              "agents_complete", NULL };
static const char *const finder_keys[] = { "agent",
                                           "agents",
                                           "source_agents",
                                           "converging_agents",
                                           "convergence_agents",
                                           "convergence.agents",
                                           NULL };
static const char *const totals_keys[] = { "severity_summary",
                                           "severity_counts",
                                           "severity_distribution",
                                           "findings_summary",
                                           "consolidated_findings_count",
                                           "summary",
                                           "verdict_detail",
                                           "convergence_summary",
                                           "verdict",
                                           NULL };

/* What describes the run stands at the top, or in an object of its own. */
static const json_t *run_member(const json_t *record, const char *const *keys)
{
    const json_t *const holders[] = { record, member(record, "metadata"), member(record, "run") };

    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        for (const char *const *key = keys; *key; key++) {
            if (member(holders[i], *key))
                return member(holders[i], *key);
        }
    }
    return NULL;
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
        const char *name = text_or(member_text(item, "name"), member_text(item, "agent"));

        add_names_in(arena, text_or(json_string_value(item), name), names);
    }
}

/* The agents are given as a list or as a number. */
static int64_t read_agents(struct arena *arena, const json_t *value, struct view *view)
{
    if (!json_is_array(value))
        return value_integer(value);
    add_names(arena, value, &view->agents);
    view->lists_agents = view->agents.count > 0;
    return (int64_t)json_array_size(value);
}

static bool read_totals(struct arena *arena, const json_t *holder, struct view *view)
{
    for (size_t i = 0; json_is_object(holder) && i < PRIORITY_COUNT; i++) {
        const char *const keys[] = { arena_printf(arena, "P%zu", i), arena_printf(arena, "p%zu", i),
                                     arena_printf(arena, "p%zu_count", i),
                                     arena_printf(arena, "P%zu_count", i), NULL };
        const int64_t count = value_integer(run_member(holder, keys));

        view->declared[i] = count >= 0 ? count : UNKNOWN;
    }
    return view_declares_counts(view);
}

static void read_declared(struct arena *arena, const json_t *record, struct view *view)
{
    for (const char *const *key = totals_keys; *key; key++) {
        if (read_totals(arena, member(record, *key), view))
            return;
    }
    read_totals(arena, record, view);
}

static const char *label_of(struct arena *arena, const json_t *finding)
{
    const char *word = text_or(member_text(finding, "severity"), member_text(finding, "priority"));

    if (!word)
        return label_at(text_or(member_text(finding, "id"), ""));
    return text_or(label_at(text_skip_blank(word)), view_verdict_word(arena, word));
}

static void read_finding(struct arena *arena, const json_t *finding, struct view *view)
{
    const char *place = text_or(member_text(finding, "file"), member_text(finding, "location"));
    struct strings finders = { 0 };
    struct view_issue issue = {
        .label = label_of(arena, finding),
        .title = arena_strdup(
            arena, text_or(member_text(finding, "title"), member_text(finding, "summary"))),
        .file = arena_strdup(arena, member_text(finding, "file")),
        .line = member_integer(finding, "line"),
    };

    entry_locate(arena, text_or(place, ""), &issue);
    for (const char *const *key = finder_keys; *key; key++)
        add_names(arena, member(finding, *key), &finders);
    if (finders.count > 0)
        issue.found_by = strings_join(arena, &finders, ",");
    if (!view->lists_agents)
        add_names_in(arena, issue.found_by, &view->agents);
    view_add_entry(arena, view, issue);
}

static void read_findings(struct arena *arena, const struct source *source, const json_t *findings,
                          struct view *view)
{
    if (findings && !json_is_array(findings))
        *ARRAY_PUSH(arena, &view->problems) =
            (struct view_problem){ 1, "'findings' is not a list" };
    for (size_t i = 0; i < json_array_size(findings); i++) {
        if (json_is_object(json_array_get(findings, i)))
            read_finding(arena, json_array_get(findings, i), view);
        else
            *ARRAY_PUSH(arena, &view->problems) =
                (struct view_problem){ document_line(&source->document, findings),
                                       "a finding is not an object" };
    }
}

/* Scanners have findings with severities too, but no agents who found them. */
static bool has_agent_finding(const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *label =
            label_at(text_skip_blank(text_or(member_text(finding, "severity"), "")));

        if (label && (run_member(finding, finder_keys) || member(finding, "convergence")))
            return true;
    }
    return false;
}

static const char *stated_verdict(struct arena *arena, const json_t *record)
{
    const char *text =
        text_or(member_text(record, "verdict.overall"), member_text(record, "verdict"));

    return view_verdict_word(arena, text_or(text, member_text(record, "overall_verdict")));
}

static bool is_result(struct arena *arena, const json_t *record)
{
    static const char *const verdicts[] = { "safe",           "needs-changes",        "risky",
                                            "needs-revision", "proceed-with-changes", NULL };
    const json_t *findings = run_member(record, list_keys);
    const char *verdict = stated_verdict(arena, record);
    const bool has_agents = run_member(record, launched_keys) || run_member(record, completed_keys);
    struct view *totals = view_new(arena, NULL);

    /* debrief's own results are a findings.json too. */
    if (member_exists(record, "version") && member_exists(record, "metrics"))
        return false;
    read_declared(arena, record, totals);
    if (has_agent_finding(findings) || (has_agents && (verdict || json_is_array(findings))))
        return true;
    if (view_declares_counts(totals))
        return has_agents || verdict;
    /* "safe" and "risky" alone are also what a malware scan says. */
    return verdict && text_is_one_of(verdict, verdicts) &&
           (strchr(verdict, '-') || member(record, "reviewed") || member(record, "reviewed_at"));
}

/* `reviewed` may as well name what was reviewed, so only a date is complained of. */
static void read_date(struct arena *arena, const json_t *date, struct view *view)
{
    const char *text = json_string_value(date);

    view->time_ms = value_time(date, ZONE_UTC);
    if (timestamp_is_ambiguous(text))
        *ARRAY_PUSH(arena, &view->problems) =
            (struct view_problem){ 1, arena_printf(arena, "the date %s",
                                                   timestamp_problem(arena, text)) };
}

bool view_read_result(struct arena *arena, struct source *source, struct view *view)
{
    const json_t *record = source_first_record(source);

    if (!json_is_object(record) || !is_result(arena, record))
        return false;
    const json_t *findings = run_member(record, list_keys);
    const json_t *improvements = member(record, "improvements");

    view->kind = json_is_array(findings) ? VIEW_MERGED : VIEW_TOTALS;
    view->agent = NULL;
    view->verdict = stated_verdict(arena, record);
    read_date(arena, run_member(record, date_keys), view);
    view->launched = read_agents(arena, run_member(record, launched_keys), view);
    view->completed = read_agents(arena, run_member(record, completed_keys), view);
    view->improvements = json_is_array(improvements) ? (int64_t)json_array_size(improvements)
                                                     : value_integer(improvements);
    read_declared(arena, record, view);
    read_findings(arena, source, findings, view);
    view_expect_one_record(arena, source, view);

    /* A note added to a finding later does not make another review. */
    view->hash = hash_integer(hash_text(view->hash, view->verdict), view->time_ms);
    if (view->issues.count == 0)
        view->hash = hash_text(view->hash, value_canonical(arena, record));
    return true;
}

static bool recognises(struct source *source)
{
    return view_recognises(source, view_read_result);
}

static int load(struct import *import, struct error *err)
{
    (void)err;
    return view_load(import, view_read_result);
}

static const char *const usual_names[] = { "findings.json", "verdict.json", NULL };

const struct importer findings_json_importer = {
    .name = "findings-json",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
    .usual_names = usual_names,
    .asks_own_folder_only = true,
    .wants_commits = true,
};
