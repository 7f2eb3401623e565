/* `debrief show`: each part of a session, task or run is one query, for JSON and a table. */
#include "analyze/analyze.h"
#include "analyze/load.h"
#include "analyze/sessions/sessions.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_MATCHES_NAMED = 5,
    MOST_FIELDS = 10,
    MOST_OF_SESSION = 6
};

/* What an id, or the start of one, may name. */
struct shown {
    const char *kind; /* session, task, run or finding */
    const char *project;
    const char *id;
    struct finding *finding;
};

struct field {
    const char *key;
    const char *title;
    enum {
        TEXT,
        TIME,
        COUNT,
        TOKENS,
        DURATION,
        DOLLARS
    } type;
    const char *sql; /* NULL where it is the key */
};

struct part {
    const char *kind; /* of what it is a part */
    const char *key;
    const char *title;
    const char *from;  /* with :id, :project, and the columns source_file and source_line */
    size_t most_shown; /* 0 for all */
    struct field fields[MOST_FIELDS];
};

#define THREADS_OF_SESSION \
    "(SELECT :id UNION SELECT thread FROM subagent_session WHERE session = :id)"
#define OF_SESSION "project = :project AND thread IN " THREADS_OF_SESSION
#define IN_ORDER " ORDER BY time_ms, source_file, source_line, id"

/* clang-format off */
#define WHEN { "time", "When", TIME, "iif(time_basis IS 'mtime', NULL, time_ms)" }
#define RUN_FIELDS                                                             \
    { { "id", NULL }, WHEN, { "role", "Role" }, { "turns", "Turns", COUNT },   \
      { "turn_limit", "Limit", COUNT }, { "duration_ms", "Took", DURATION },   \
      { "cost_usd", "Reported cost", DOLLARS }, { "outcome", "Outcome" },      \
      { "cause", "Cause" },                                                    \
      { "detail", "The record says", TEXT, "coalesce(detail, failure_reason)" } }

static const struct part parts[] = {
    { "session", "timeline", "Context and cost over time",
      "(SELECT stretch, min(place) AS place, time_ms, time_basis, source_file, source_line"
      "   FROM stretched GROUP BY 1) JOIN"
      " (SELECT stretch, count(*) AS requests, sum(cost_usd) AS cost_usd,"
      "     max(iif(thread = :id, context_tokens, NULL)) AS context"
      "   FROM stretched GROUP BY 1) USING (stretch) ORDER BY stretch", 0,
      { WHEN, { "requests", "Requests", COUNT },
        { "peak_context", "Own context", TOKENS, "context" }, { "cost_usd", "Cost", DOLLARS },
        { "cost_so_far_usd", "So far", DOLLARS, "sum(cost_usd) OVER (ORDER BY stretch)" } } },
    { "session", "cache_rebuilds", "Cache rebuilds, most expensive first",
      "cache_rebuild WHERE " OF_SESSION " ORDER BY cost_usd DESC, lost_tokens DESC, id",
      MOST_OF_SESSION,
      { WHEN, { "cause", "Cause" }, { "preceded_by", "Changed" },
        { "gap_ms", "Pause", DURATION }, { "tokens", "Tokens", TOKENS, "lost_tokens" },
        { "cost_usd", "Extra cost", DOLLARS } } },
    { "session", "compactions", "Compactions", "compaction WHERE " OF_SESSION IN_ORDER,
      MOST_OF_SESSION,
      { WHEN, { "thread", NULL }, { "trigger", "Trigger", TEXT, "\"trigger\"" },
        { "tokens_before", "Context before", TOKENS } } },
    { "session", "delegations", "Delegations, most expensive first",
      "operation LEFT JOIN (SELECT DISTINCT id AS child, agent_type FROM thread) USING (child)"
      " LEFT JOIN (SELECT thread AS child, count(*) AS requests, sum(cost_usd) AS cost_usd"
      "   FROM stretched GROUP BY 1) USING (child)"
      " WHERE kind = 'delegate' AND " OF_SESSION " ORDER BY cost_usd DESC, time_ms, id",
      MOST_OF_SESSION,
      { WHEN, { "child", NULL }, { "agent_type", "Subagent" }, { "requests", "Requests", COUNT },
        { "cost_usd", "Cost", DOLLARS }, { "tokens", "Answer", TOKENS } } },
    { "session", "tool_errors", "Failed tool calls, each kind at its first place",
      "(SELECT coalesce(tool, kind) AS tool, error_kind, program, count(*) AS count,"
      "   min(row), time_ms, time_basis, source_file, source_line"
      " FROM (SELECT *, row_number() OVER (" IN_ORDER ") AS row FROM operation"
      "   WHERE failed AND " OF_SESSION ") GROUP BY 1, 2, 3) ORDER BY count DESC, 2, 3, 4",
      MOST_OF_SESSION,
      { WHEN, { "tool", "Tool" }, { "kind", "Error", TEXT, "error_kind" },
        { "program", "Program" }, { "count", "Calls", COUNT } } },
    { "session", "runs", "Runs, the latest first",
      "run WHERE " OF_SESSION " ORDER BY time_ms DESC, source_line DESC, id", MOST_OF_SESSION,
      RUN_FIELDS },
    { "session", "ending", "Ending",
      "(SELECT 'last request' AS what, NULL AS detail, time_ms, time_basis, source_file,"
      "   source_line FROM (SELECT * FROM stretched ORDER BY place DESC LIMIT 1)"
      " UNION ALL SELECT 'last run began; outcome: ' || coalesce(outcome, 'unknown'), detail,"
      "   time_ms, time_basis, source_file, source_line FROM session_ending"
      " WHERE project = :project AND id = :id) ORDER BY time_ms, what DESC", 0,
      { WHEN, { "what", "What" }, { "detail", "The record says" } } },

    { "task", "task", "Task", "task WHERE project = :project AND id = :id", 0,
      { WHEN, { "title", "Title" }, { "epic", "Epic" }, { "status", "Status" },
        { "duration_ms", "Took", DURATION }, { "failure_reason", "The record says" } } },
    { "task", "attempts", "Attempts", "attempt WHERE project = :project AND task = :id" IN_ORDER, 0,
      { { "id", NULL }, WHEN, { "status", "Status" }, { "rounds", "Rounds", COUNT },
        { "cause", "Cause" }, { "detail", "The record says" } } },
    { "task", "runs", "Runs", "run WHERE project = :project AND task = :id" IN_ORDER, 0,
      RUN_FIELDS },
    { "task", "chunks", "Chunks", "chunk WHERE project = :project AND task = :id" IN_ORDER, 0,
      { { "id", "Chunk" }, { "retries", "Retries", COUNT }, { "duration_ms", "Took", DURATION },
        { "status", "Status", TEXT, "CASE success WHEN 1 THEN 'completed' WHEN 0 THEN 'failed' END" },
        { "failure_reason", "The record says" } } },
    { "task", "reviews", "Reviews", "review WHERE project = :project AND task = :id" IN_ORDER, 0,
      { { "id", NULL }, WHEN, { "iteration", "Round", COUNT }, { "reviewer", "Reviewer" },
        { "verdict", "Verdict" }, { "issues", "Issues", COUNT, "json_array_length(issues)" } } },

    { "run", "run", "Run", "run WHERE project = :project AND id = :id", 0, RUN_FIELDS },
    { "run", "context", "Part of", "run WHERE project = :project AND id = :id", 0,
      { { "task", "Task" }, { "round", "Round", COUNT }, { "thread", "Session" },
        { "model", "Model" }, { "commit", "Commit", TEXT, "\"commit\"" } } },
};
/* clang-format on */

/* For any part to select from: the session's requests in order, cut into ten stretches. */
static const char stretched_sql[] =
    "WITH stretched AS MATERIALIZED ("
    " SELECT *, row_number() OVER turn AS place, ntile(10) OVER turn AS stretch"
    " FROM priced_request WHERE " OF_SESSION " WINDOW turn AS (ORDER BY time_ms, seq, id))";

static void take_field(struct query *query, const struct field *field, struct row *row)
{
    static void (*const writers[])(struct row *, const char *, const char *, int64_t) = {
        [TIME] = row_date, [COUNT] = row_count, [TOKENS] = row_tokens, [DURATION] = row_duration
    };

    if (field->type == TEXT) {
        row_text(row, field->key, field->title, query_take_text(query, row->arena));
    } else if (field->type == DOLLARS) {
        row_dollars(row, field->key, field->title, query_take_real(query));
    } else {
        const int64_t value = query_take_integer(query);

        writers[field->type](row, field->key, field->title, value);
        if (field->type == TIME && is_known(value))
            row_reword(row, timestamp_minute(row->arena, value));
    }
}

/* A transcript's path is long, so a file is named in full only the first time. */
static void take_place(struct query *query, struct row *row, struct strings *files)
{
    const char *file = query_take_text(query, row->arena);
    const int64_t line = query_take_integer(query);

    row_count(row, "line", NULL, line);
    row_text(row, "file", "Where", file);
    if (!file || !row->table)
        return;
    const char *slash = strrchr(file, '/');
    const bool is_repeated = files->count > 0 && text_equal(files->items[0], file);
    const char *name = slash && is_repeated ? slash + 1 : file;

    strings_add_once(row->arena, files, file);
    row_reword(row, line > 0 ? arena_printf(row->arena, "%s:%" PRId64, name, line) : name);
}

static struct query open_part(const struct analysis *analysis, const struct part *part)
{
    struct buf sql = { 0 };

    buf_printf(&sql, "%s SELECT", stretched_sql);
    for (size_t i = 0; i < MOST_FIELDS && part->fields[i].key; i++)
        buf_printf(&sql, " %s,", text_or(part->fields[i].sql, part->fields[i].key));
    buf_printf(&sql, " source_file, source_line FROM %s", part->from);
    return analysis_query(analysis, buf_finish(&sql, analysis->arena));
}

static int add_parts(struct analysis *analysis, const struct shown *shown, struct section *section,
                     struct error *err)
{
    struct strings files = { 0 };

    for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (!text_equal(part->kind, shown->kind))
            continue;
        struct dataset *dataset =
            dataset_new(analysis->arena, member_add_array(analysis->results->metrics, part->key));
        struct query query = open_part(analysis, part);

        dataset->most_shown = part->most_shown ? part->most_shown : SIZE_MAX;
        query_bind_text(&query, ":id", shown->id);
        while (query_next(&query)) {
            struct row *row = dataset_add_row(dataset);

            for (size_t i = 0; i < MOST_FIELDS && part->fields[i].key; i++)
                take_field(&query, &part->fields[i], row);
            take_place(&query, row, &files);
        }
        if (query_close(&query, err) < 0)
            return -1;
        dataset_show(dataset, section, part->title);
        if (json_array_size(dataset->list) > dataset->most_shown)
            dataset->table.title =
                arena_printf(analysis->arena, "%s (%zu of %zu; --json lists all)", part->title,
                             dataset->most_shown, json_array_size(dataset->list));
    }
    return 0;
}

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
    if (text_equal(shown->kind, "session") &&
        sessions_introduce(analysis, shown->id, section, err) < 0)
        return -1;
    const int result = add_parts(analysis, shown, section, err);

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
