/* The sessions, dearest first: the report's section and `debrief sessions`. */
#include "analyze/sessions/sessions.h"

#include <math.h>

#include "analyze/analyze.h"
#include "analyze/analyzers.h"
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
                     const struct session *session, double all_usd)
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
    row_share(row, NULL, "Share", session->cost_usd / all_usd);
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
    const struct session *dearest = sessions->items[0];
    struct buf text = { 0 };
    double top_usd = 0;
    bool lacks_prices = false;

    for (size_t i = 0; i < sessions->count; i++) {
        lacks_prices = lacks_prices || sessions->items[i]->lacks_prices;
        if (i < MOST_REPORTED && sessions->items[i]->cost_usd > 0)
            top_usd += sessions->items[i]->cost_usd;
    }
    buf_printf(&text, "%s cost %s.", phrase_count(arena, (int64_t)sessions->count, "session"),
               describe_cost(arena, sessions->cost_usd, lacks_prices));
    if (sessions->count > MOST_REPORTED && top_usd > 0)
        buf_printf(&text, " The %d dearest made %s of that.", MOST_REPORTED,
                   phrase_percent(arena, top_usd / sessions->cost_usd));
    if (sessions->count > 1 && dearest->id && top_usd > 0)
        buf_printf(&text, " The dearest cost %s; 'debrief show %s' tells its story.",
                   describe_cost(arena, dearest->cost_usd, dearest->lacks_prices),
                   short_name(arena, dearest->id));
    return buf_finish(&text, arena);
}

static void add_chart(struct arena *arena, struct section *section, const struct session *session)
{
    const struct requests *requests = &session->root->requests;
    /* Where requests are numbered, one without a number is an aside. */
    const bool are_numbered = is_known(requests->items[requests->count - 1]->seq);
    struct chart *chart = arena_alloc(arena, sizeof *chart);
    struct chart_series *line = chart_add_series(arena, chart, NULL, MARK_LINE, TONE_PRIMARY);
    int64_t peak = 0;

    for (size_t i = 0; i < requests->count; i++) {
        const struct request *request = requests->items[i];

        if (request->context <= 0 || !request->is_covered || is_known(request->seq) != are_numbered)
            continue;
        peak = larger(peak, request->context);
        chart_add_point(arena, line, (double)line->points.count + 1, (double)request->context);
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
}

static struct dataset *tabulate(const struct analysis *analysis, const struct sessions *sessions,
                                size_t most, json_t *list)
{
    struct dataset *dataset = dataset_new(analysis->arena, list);

    for (size_t i = 0; i < sessions->count && i < most; i++)
        fill_row(analysis, dataset_add_row(dataset), sessions->items[i], sessions->cost_usd);
    return dataset;
}

int analyze_sessions(struct analysis *analysis, struct error *err)
{
    struct sessions sessions = { 0 };

    if (sessions_load(analysis, true, &sessions, err) < 0)
        return -1;
    if (sessions.count == 0 || (isnan(sessions.items[0]->cost_usd) && !sessions.items[0]->requests))
        return 0;
    json_t *metrics = analysis_add_metrics(analysis);
    struct section *section = analysis_add_section(analysis, "The dearest sessions");

    member_set_integer(metrics, "count", (int64_t)sessions.count);
    section->conclusion = conclude(analysis->arena, &sessions);
    dataset_show(tabulate(analysis, &sessions, MOST_REPORTED, member_add_array(metrics, "dearest")),
                 section, "By cost, with their subagents");
    for (size_t i = 0; i < sessions.count && i < MOST_CHARTED; i++) {
        if (sessions.items[i]->root && sessions.items[i]->root->requests.count > 0)
            add_chart(analysis->arena, section, sessions.items[i]);
    }
    return 0;
}

static int list_all(struct analysis *analysis, struct error *err)
{
    struct results *results = analysis->results;
    struct sessions sessions = { 0 };

    if (sessions_load(analysis, true, &sessions, err) < 0)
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
    struct sessions sessions;

    if (sessions_load(analysis, false, &sessions, err) < 0)
        return -1;
    for (size_t i = 0; i < sessions.count; i++) {
        const struct session *session = sessions.items[i];

        if (!text_equal(session->id, shown->id))
            continue;
        json_t *object = member_add_object(analysis->results->metrics, "session");

        fill_row(analysis, row_of_object(arena, object), session, session->cost_usd);
        section->conclusion = arena_printf(
            arena, "It cost %s in %s, with any subagents. Agent: %s. Branch: %s. Outcome: %s.",
            describe_cost(arena, session->cost_usd, session->lacks_prices),
            phrase_count(arena, session->requests, "recorded request"),
            text_or(session->agent, "not recorded"), text_or(session->branch, "not recorded"),
            text_or(session->outcome, "not recorded"));
    }
    return 0;
}
