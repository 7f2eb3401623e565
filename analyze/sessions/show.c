/* `debrief show`: finds the one thing that an id, or the start of one, names. */
#include "analyze/analyze.h"
#include "analyze/load.h"
#include "analyze/sessions/sessions.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_MATCHES_NAMED = 5
};

struct matches {
    struct shown *items;
    size_t count;
    size_t capacity;
};

static const struct column match_columns[] = {
    COLUMN(struct shown, kind),
    COLUMN(struct shown, project),
    COLUMN_AS(struct shown, id, "target"),
    { 0 },
};

/*
 * A subagent stands for its session. The ids of a session's runs may begin with its own, and then
 * give way to it. Of those that share an id, the first kind here is shown.
 */
static const char matches_from[] =
    "(WITH conversation AS MATERIALIZED ("
    "   SELECT project, thread, coalesce(session, thread) AS target"
    "   FROM (SELECT project, id AS thread FROM thread UNION SELECT project, thread FROM run"
    "     UNION SELECT DISTINCT project, thread FROM request)"
    "   LEFT JOIN subagent_session USING (thread)"
    " ), named (rank, kind, project, name, target) AS ("
    "   SELECT 1, 'session', project, thread, target FROM conversation"
    "   UNION SELECT 1, 'session', project, target, target FROM conversation"
    "   UNION SELECT 2, 'task', project, id, id FROM task"
    "   UNION SELECT 2, 'task', project, task, task FROM attempt"
    "   UNION SELECT 2, 'task', project, task, task FROM run"
    "   UNION SELECT 3, 'run', project, id, id FROM run"
    "     WHERE id = :id OR thread IS NULL OR instr(thread, :id) <> 1"
    " ), found AS (SELECT * FROM named WHERE instr(name, :id) = 1 AND " OF_PROJECT ")"
    " SELECT min(rank), kind, project, target FROM found"
    " WHERE name = :id OR NOT EXISTS (SELECT 1 FROM found WHERE name = :id)"
    " GROUP BY project, target) ORDER BY target, project";

static int find_matches(struct analysis *analysis, const char *id, struct matches *matches,
                        struct error *err)
{
    struct query query = load_query(analysis, match_columns, matches_from);
    struct shown shown = { 0 };
    bool is_exact = false;

    query_bind_text(&query, ":id", id);
    while (load_next(&query, match_columns, analysis->arena, &shown)) {
        *ARRAY_PUSH(analysis->arena, matches) = shown;
        is_exact = is_exact || text_equal(shown.id, id);
    }
    for (size_t i = 0; i < analysis->results->findings.count && !is_exact; i++) {
        struct finding *finding = analysis->results->findings.items[i];

        if (text_starts_with(finding->id, id))
            *ARRAY_PUSH(analysis->arena, matches) =
                (struct shown){ "finding", finding->project, finding->id, finding };
    }
    return query_close(&query, err);
}

static int refuse(const struct analysis *analysis, const char *id, const struct matches *matches,
                  struct error *err)
{
    struct arena *arena = analysis->arena;
    struct strings names = { 0 };

    if (matches->count == 0)
        return error_usage(err,
                           "no session, task, run or finding '%s' is recorded; see "
                           "'debrief sessions' and 'debrief analyze --json'",
                           id);
    for (size_t i = 0; i < matches->count; i++) {
        const struct shown *match = &matches->items[i];

        strings_add(arena, &names,
                    analysis_name(analysis, text_or(match->project, "all projects"),
                                  arena_printf(arena, "%s '%s'", match->kind, match->id)));
    }
    return error_usage(err, "'%s' is ambiguous: it matches %s; give more of the id, or --project",
                       id, phrase_list(arena, &names, MOST_MATCHES_NAMED));
}

static struct dataset *list_findings(const struct analysis *analysis, const struct shown *shown)
{
    struct dataset *dataset = dataset_new(analysis->arena, json_array());

    for (size_t i = 0; i < analysis->results->findings.count; i++) {
        const struct finding *finding = analysis->results->findings.items[i];

        if (!text_equal(finding->project, shown->project) ||
            !(text_equal(finding->subject, shown->id) ||
              strings_contain(&finding->tasks, shown->id)))
            continue;
        struct row *row = dataset_add_row(dataset);

        row_text(row, "id", "Id", finding->id);
        row_text(row, "title", "Finding", finding->title);
    }
    return dataset;
}

static int answer(struct analysis *analysis, const struct shown *shown, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct results *results = analysis->results;

    results->sources = NULL;
    results->verdict = arena_printf(arena, "%s %s", phrase_capitalised(arena, shown->kind),
                                    analysis_name(analysis, shown->project, shown->id));
    if (shown->finding) {
        results_keep_only(results, shown->finding);
        return 0;
    }
    struct dataset *findings = list_findings(analysis, shown);

    results_keep_only(results, NULL);
    struct section *section = analysis_add_section(analysis, NULL);

    member_set_text(results->metrics, "kind", shown->kind);
    member_set_text(results->metrics, "id", shown->id);
    member_set_text(results->metrics, "project", shown->project);
    json_object_set_new(results->metrics, "findings", findings->list);
    analysis->project = shown->project;
    if (text_equal(shown->kind, "session") && sessions_introduce(analysis, shown, section, err) < 0)
        return -1;
    const int result = story_tell(analysis, shown, section, err);

    dataset_show(findings, section, "Findings about it");
    return result;
}

int analyze_show(sqlite3 *db, const struct settings *settings, const char *id,
                 struct results *results, struct error *err)
{
    struct analysis analysis;
    struct matches matches = { 0 };
    int result = analysis_begin(&analysis, db, settings, results, err);

    analysis.analyzer = "sessions";
    if (result == 0)
        result = find_matches(&analysis, id, &matches, err);
    if (result == 0)
        result = matches.count == 1 ? answer(&analysis, &matches.items[0], err)
                                    : refuse(&analysis, id, &matches, err);
    analysis_end(&analysis);
    return result;
}
