/* The sessions, dearest first: the report's section and `debrief sessions`. */
#include "analyze/sessions/sessions.h"

#include <math.h>

#include "analyze/analyze.h"
#include "analyze/analyzers.h"
#include "analyze/load.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_REPORTED = 10,
    MOST_CHARTED = 3,
    FEWEST_CHARTED_REQUESTS = 10,
    UUID_LENGTH = 36,
    UUID_PREFIX = 13 /* in a UUID that is ordered by time, this much is the millisecond */
};

struct session {
    const char *id; /* NULL for a project's requests without a thread */
    const char *project;
    const char *agent;
    const char *branch;
    const char *outcome;
    int64_t time_ms;
    int64_t requests;
    int64_t peak_context;
    int64_t tool_errors;
    double cost_usd;
    double all_cost_usd; /* of all that were loaded with it */
    bool lacks_prices;
};

struct sessions {
    struct session *items;
    size_t count;
    size_t capacity;
};

static const struct column session_columns[] = {
    COLUMN_AS(struct session, id, "part.id"),
    COLUMN_AS(struct session, project, "part.project"),
    COLUMN(struct session, agent),
    COLUMN(struct session, branch),
    COLUMN(struct session, outcome),
    COLUMN_AS(struct session, time_ms, "part.time_ms"),
    COLUMN(struct session, requests),
    COLUMN(struct session, peak_context),
    COLUMN(struct session, tool_errors),
    COLUMN(struct session, cost_usd),
    COLUMN_AS(struct session, all_cost_usd, "sum(cost_usd) OVER ()"),
    COLUMN(struct session, lacks_prices),
    { 0 },
};

#define IN_PERIOD "(:since IS NULL OR time_ms >= :since) AND (:until IS NULL OR time_ms < :until)"

/* The view `session`, of only the parts that meet the condition. */
#define SESSIONS_WHERE(condition, having)                                           \
    "(SELECT project, id, min(time_ms) AS time_ms, sum(requests) AS requests,"      \
    "   sum(cost_usd) AS cost_usd, max(context) AS peak_context,"                   \
    "   sum(errors) AS tool_errors, max(unpriced_tokens) > 0 AS lacks_prices"       \
    " FROM session_part WHERE " condition " GROUP BY 1, 2 " having ") AS part"      \
    " LEFT JOIN (SELECT DISTINCT id, agent, branch FROM thread) AS root USING (id)" \
    " LEFT JOIN session_ending AS e ON e.project = part.project AND e.id = part.id" \
    " ORDER BY cost_usd DESC, requests DESC, part.project, part.id"

static const char *short_name(struct arena *arena, const char *id)
{
    if (!id)
        return "(no session)";
    const bool is_uuid = strlen(id) == UUID_LENGTH && id[UUID_PREFIX] == '-' &&
                         strspn(id, "0123456789abcdef-") == UUID_LENGTH;

    return is_uuid ? arena_strndup(arena, id, UUID_PREFIX) : id;
}

static const char *describe_cost(struct arena *arena, double cost_usd, bool lacks_prices)
{
    if (isnan(cost_usd))
        return "an unknown amount";
    return arena_printf(arena, "%s%s", lacks_prices ? "at least " : "",
                        phrase_dollars(arena, cost_usd));
}

static void fill_row(const struct analysis *analysis, struct row *row,
                     const struct session *session)
{
    const bool names_project = !analysis->project && analysis->projects.count > 1;

    row_text(row, "id", "Session", session->id);
    row_reword(row, short_name(row->arena, session->id));
    row_text(row, "project", names_project ? "Project" : NULL, session->project);
    row_text(row, "agent", NULL, session->agent);
    row_date(row, "time", "Began", session->time_ms);
    row_dollars(row, "cost_usd", "Cost", session->cost_usd);
    if (session->lacks_prices && !isnan(session->cost_usd))
        row_reword(row, describe_cost(row->arena, session->cost_usd, true));
    row_share(row, NULL, "Share", session->cost_usd / session->all_cost_usd);
    row_count(row, "requests", "Requests", session->requests);
    if (session->requests == 0)
        row_reword(row, NULL); /* it made some, which are not recorded */
    row_tokens(row, "peak_context", "Peak context", session->peak_context);
    row_count(row, "tool_errors", "Tool errors", session->tool_errors);
    row_text(row, "outcome", "Outcome", session->outcome);
    row_text(row, "branch", "Branch", session->branch);
}

static const char *conclude(struct arena *arena, const struct sessions *sessions)
{
    const struct session *dearest = &sessions->items[0];
    struct buf text = { 0 };
    double top_usd = 0;
    bool lacks_prices = false;

    for (size_t i = 0; i < sessions->count; i++) {
        lacks_prices = lacks_prices || sessions->items[i].lacks_prices;
        if (i < MOST_REPORTED && sessions->items[i].cost_usd > 0)
            top_usd += sessions->items[i].cost_usd;
    }
    buf_printf(&text, "%s cost %s.", phrase_count(arena, (int64_t)sessions->count, "session"),
               describe_cost(arena, dearest->all_cost_usd, lacks_prices));
    if (sessions->count > MOST_REPORTED && top_usd > 0)
        buf_printf(&text, " The %d dearest made %s of that.", MOST_REPORTED,
                   phrase_percent(arena, top_usd / dearest->all_cost_usd));
    if (sessions->count > 1 && dearest->id && top_usd > 0)
        buf_printf(&text, " The dearest cost %s; 'debrief show %s' tells its story.",
                   describe_cost(arena, dearest->cost_usd, dearest->lacks_prices),
                   short_name(arena, dearest->id));
    return buf_finish(&text, arena);
}

static int add_chart(struct analysis *analysis, struct section *section,
                     const struct session *session, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct chart *chart = arena_alloc(arena, sizeof *chart);
    struct chart_series *line = chart_add_series(arena, chart, NULL, MARK_LINE, TONE_PRIMARY);
    struct query query = analysis_query(
        analysis,
        "SELECT coalesce(input_tokens, 0) + coalesce(cache_read_tokens, 0)"
        " + coalesce(cache_creation_tokens, cache_creation_1h_tokens, 0) AS context"
        " FROM thread_request WHERE thread = :id AND context > 0 AND " IN_PERIOD
        /* Where requests are numbered, one without a number is an aside. */
        " AND (seq NOT NULL OR (SELECT max(seq) FROM thread_request WHERE thread = :id) IS NULL)"
        " ORDER BY seq, time_ms, id");
    int64_t peak = 0;

    query_bind_text(&query, ":id", session->id);
    while (query_next(&query)) {
        const int64_t context = query_take_integer(&query);

        peak = larger(peak, context);
        chart_add_point(arena, line, (double)line->points.count + 1, (double)context);
    }
    chart->title =
        arena_printf(arena, "Context of %s, which cost %s", short_name(arena, session->id),
                     describe_cost(arena, session->cost_usd, session->lacks_prices));
    chart->description = arena_printf(
        arena, "Over %zu requests the context of %s reached %s tokens.", line->points.count,
        short_name(arena, session->id), phrase_magnitude(arena, peak));
    chart->x_title = "Request, without those of subagents";
    chart->unit = UNIT_TOKENS;
    if (line->points.count >= FEWEST_CHARTED_REQUESTS)
        section_show_chart(arena, section, chart);
    return query_close(&query, err);
}

/* A session belongs to a period if it spent something in it. */
static int load(struct analysis *analysis, struct sessions *sessions, struct error *err)
{
    return LOAD(analysis, sessions, session_columns,
                SESSIONS_WHERE(OF_PROJECT " AND " IN_PERIOD,
                               "HAVING coalesce(:since, :until) IS NULL"
                               " OR sum(requests) > 0 OR count(cost_usd) > 0"),
                err);
}

static struct dataset *tabulate(const struct analysis *analysis, const struct sessions *sessions,
                                size_t most, json_t *list)
{
    struct dataset *dataset = dataset_new(analysis->arena, list);

    for (size_t i = 0; i < sessions->count && i < most; i++)
        fill_row(analysis, dataset_add_row(dataset), &sessions->items[i]);
    return dataset;
}

int analyze_sessions(struct analysis *analysis, struct error *err)
{
    struct sessions sessions = { 0 };

    if (load(analysis, &sessions, err) < 0)
        return -1;
    if (sessions.count == 0 || (isnan(sessions.items[0].cost_usd) && !sessions.items[0].requests))
        return 0;
    json_t *metrics = analysis_add_metrics(analysis);
    struct section *section = analysis_add_section(analysis, "The dearest sessions");

    member_set_integer(metrics, "count", (int64_t)sessions.count);
    section->conclusion = conclude(analysis->arena, &sessions);
    dataset_show(tabulate(analysis, &sessions, MOST_REPORTED, member_add_array(metrics, "dearest")),
                 section, "By cost, with their subagents");
    for (size_t i = 0; i < sessions.count && i < MOST_CHARTED; i++) {
        if (add_chart(analysis, section, &sessions.items[i], err) < 0)
            return -1;
    }
    return 0;
}

static int list_all(struct analysis *analysis, struct error *err)
{
    struct results *results = analysis->results;
    struct sessions sessions = { 0 };

    if (load(analysis, &sessions, err) < 0)
        return -1;
    results->verdict = sessions.count ? conclude(analysis->arena, &sessions)
                                      : "No session is recorded in this period. 'debrief ingest "
                                        "--transcripts' imports this repository's.";
    dataset_show(
        tabulate(analysis, &sessions, SIZE_MAX, member_add_array(results->metrics, "sessions")),
        analysis_add_section(analysis, NULL), NULL);
    return 0;
}

int analyze_list_sessions(sqlite3 *db, const struct settings *settings, struct results *results,
                          struct error *err)
{
    return analysis_run(db, settings, results, "sessions", list_all, err);
}

int sessions_introduce(struct analysis *analysis, const struct shown *shown,
                       struct section *section, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = load_query(analysis, session_columns,
                                    SESSIONS_WHERE("project = :project AND id = :id", ""));
    struct session session;

    query_bind_text(&query, ":id", shown->id);
    if (load_next(&query, session_columns, arena, &session)) {
        json_t *object = member_add_object(analysis->results->metrics, "session");

        fill_row(analysis, row_of_object(arena, object), &session);
        section->conclusion = arena_printf(
            arena, "It cost %s in %s, with any subagents. Agent: %s. Branch: %s. Outcome: %s.",
            describe_cost(arena, session.cost_usd, session.lacks_prices),
            phrase_count(arena, session.requests, "recorded request"),
            text_or(session.agent, "not recorded"), text_or(session.branch, "not recorded"),
            text_or(session.outcome, "not recorded"));
    }
    return query_close(&query, err);
}
