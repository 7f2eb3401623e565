/* The parts of a session, a task or a run. Each is one query, and gives JSON and a table. */
#include "analyze/sessions/sessions.h"
#include "base/member.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_FIELDS = 10,
    MOST_OF_SESSION = 6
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

static void show_part(struct dataset *dataset, const struct part *part, struct section *section)
{
    const size_t count = json_array_size(dataset->list);

    dataset_show(dataset, section,
                 count > dataset->most_shown
                     ? arena_printf(dataset->arena, "%s (%zu of %zu; --json lists all)",
                                    part->title, dataset->most_shown, count)
                     : part->title);
}

int story_tell(struct analysis *analysis, const struct shown *shown, struct section *section,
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
        show_part(dataset, part, section);
    }
    return 0;
}
