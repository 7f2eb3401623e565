/* The sessions, most expensive first: the report's section and `debrief sessions`. */
#include "analyze/sessions/sessions.h"

#include "analyze/analyze.h"
#include "analyze/analyzers.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_REPORTED = 10,
    MOST_CHARTED = 3,
    FEWEST_CHARTED_REQUESTS = 10,
    UUID_LENGTH = 36,
    UUID_PREFIX = 13 /* in a UUID that is ordered by time, this much is the millisecond */
};

/* As in the view `session`, but within a period. */
struct session {
    const char *id; /* NULL for a project's requests without a thread */
    const char *project;
    const struct thread *root; /* one without any facts where it has none */
    int64_t time_ms;
    int64_t peak_context;
    int64_t tool_errors;
    double cost_usd;
    int64_t requests;
    const char *outcome;
    bool lacks_prices;
};

struct sessions {
    struct analysis *analysis;
    bool has_period;
    struct session **items; /* the costliest first */
    size_t count;
    size_t capacity;
    struct map by_key;
    struct session *latest; /* that was looked up */
    struct session total;
};

/* Without a thread, a run is a session of its own, and a project's requests share one. */
static struct session *session_of(struct sessions *all, const char *project,
                                  const struct thread *thread, const char *run)
{
    static const struct thread none;
    struct arena *arena = all->analysis->arena;
    const struct thread *root = thread ? thread_session(thread) : &none;
    const char *id = text_or(root->place.id, run);

    if (all->latest && all->latest->id == id && all->latest->project == project)
        return all->latest;
    const char *key = project_key(arena, project, text_or(id, ""));

    all->latest = map_get(&all->by_key, key);
    if (!all->latest) {
        all->latest = arena_alloc(arena, sizeof *all->latest);
        *all->latest = (struct session){ id, project, root, UNKNOWN, UNKNOWN, UNKNOWN, NAN };
        map_put(arena, &all->by_key, key, all->latest);
        *ARRAY_PUSH(arena, all) = all->latest;
    }
    return all->latest;
}

static void count_request(struct session *session, const struct request *request)
{
    session->time_ms = smaller_known(session->time_ms, request->time_ms);
    session->lacks_prices = session->lacks_prices || request->charge.unpriced_tokens > 0;
    if (!isnan(request->charge.usd))
        session->cost_usd = fmax(session->cost_usd, 0) + request->charge.usd;
    if (request->run)
        return;
    session->requests++;
    session->tool_errors = known_or(session->tool_errors, 0);
    if (!request->is_aside)
        session->peak_context = larger(session->peak_context, request->context);
}

static void count_thread(struct sessions *all, const struct thread *thread)
{
    if (thread->is_recorded &&
        (!all->has_period || analysis_covers(all->analysis, thread->place.time_ms))) {
        struct session *session = session_of(all, thread->place.project, thread, NULL);

        session->time_ms = smaller_known(session->time_ms, thread->place.time_ms);
    }
    for (size_t i = 0; i < thread->operations.count; i++) {
        const struct operation *call = thread->operations.items[i];

        if (!call->has_failed || (all->has_period && !call->is_covered))
            continue;
        struct session *session = session_of(all, call->project, thread, NULL);

        session->time_ms = smaller_known(session->time_ms, call->time_ms);
        session->tool_errors = sum_known(session->tool_errors, 1);
    }
}

static int read_outcomes(const struct sessions *all, struct error *err)
{
    struct arena *arena = all->analysis->arena;
    struct query query = analysis_query(
        all->analysis, "SELECT project, id, outcome FROM session_ending WHERE " OF_PROJECT);

    while (query_next(&query)) {
        const char *project = query_peek_text(&query);
        struct session *session =
            map_get(&all->by_key, project_key(arena, project, query_peek_text(&query)));

        if (session)
            session->outcome = query_take_text(&query, arena);
    }
    return query_close(&query, err);
}

static int costliest_first(const void *a, const void *b)
{
    const struct session *left = *(const struct session *const *)a;
    const struct session *right = *(const struct session *const *)b;
    int order = compare_reals(fmax(right->cost_usd, -1), fmax(left->cost_usd, -1));

    if (order == 0)
        order = compare_integers(right->requests, left->requests);
    if (order == 0)
        order = text_compare(left->project, right->project);
    return order ? order : text_compare(left->id, right->id);
}

static int load(struct analysis *analysis, bool keeps_to_period, struct sessions *all,
                struct error *err)
{
    const bool has_period =
        is_known(analysis->settings->since_ms) || is_known(analysis->settings->until_ms);
    const struct threads *threads = threads_get(analysis, err);

    *all = (struct sessions){ analysis, keeps_to_period && has_period, .total.cost_usd = NAN };
    if (!threads)
        return -1;
    for (size_t i = 0; i < threads->spending.count; i++) {
        const struct request *request = threads->spending.items[i];

        if (all->has_period && !request->is_covered)
            continue;
        count_request(session_of(all, request->project, request->thread, request->run), request);
        count_request(&all->total, request);
    }
    /* A session belongs to a period only if it spent something in it. */
    const size_t spenders = all->count;

    for (size_t i = 0; i < threads->all.count; i++)
        count_thread(all, threads->all.items[i]);
    if (all->has_period)
        all->count = spenders;
    ARRAY_SORT(all, costliest_first);
    return read_outcomes(all, err);
}

static const char *short_name(struct arena *arena, const char *id)
{
    if (!id)
        return "(no session)";
    const bool is_uuid = strlen(id) == UUID_LENGTH && id[UUID_PREFIX] == '-' &&
                         strspn(id, "0123456789abcdef-") == UUID_LENGTH;

    return is_uuid ? arena_strndup(arena, id, UUID_PREFIX) : id;
}

static const char *describe_cost(struct arena *arena, const struct session *session)
{
    if (isnan(session->cost_usd))
        return "an unknown amount";
    return arena_printf(arena, "%s%s", session->lacks_prices ? "at least " : "",
                        phrase_dollars(arena, session->cost_usd));
}

static void fill_row(struct row *row, const struct sessions *all, const struct session *session)
{
    const bool names_project = !all->analysis->project && all->analysis->projects.count > 1;

    row_text(row, "id", "Session", session->id);
    row_reword(row, short_name(row->arena, session->id));
    row_text(row, "project", names_project ? "Project" : NULL, session->project);
    row_text(row, "agent", NULL, session->root->agent);
    row_date(row, "time", "Began", session->time_ms);
    row_dollars(row, "cost_usd", "Cost", session->cost_usd);
    if (session->lacks_prices && !isnan(session->cost_usd))
        row_reword(row, describe_cost(row->arena, session));
    row_share(row, NULL, "Share", session->cost_usd / all->total.cost_usd);
    row_count(row, "requests", "Requests", session->requests);
    if (session->requests == 0)
        row_reword(row, NULL); /* it made some, which are not recorded */
    row_tokens(row, "peak_context", "Peak context", session->peak_context);
    row_count(row, "tool_errors", "Tool errors", session->tool_errors);
    row_text(row, "outcome", "Outcome", session->outcome);
    row_text(row, "branch", "Branch", session->root->branch);
}

static const char *conclude(struct arena *arena, const struct sessions *all)
{
    const struct session *first = all->items[0];
    struct buf text = { 0 };
    double top_usd = 0;

    for (size_t i = 0; i < all->count && i < MOST_REPORTED; i++)
        top_usd += fmax(all->items[i]->cost_usd, 0);
    buf_printf(&text, "%s cost %s.", phrase_count(arena, (int64_t)all->count, "session"),
               describe_cost(arena, &all->total));
    if (all->count > MOST_REPORTED && top_usd > 0)
        buf_printf(&text, " The top %d made %s of that.", MOST_REPORTED,
                   phrase_percent(arena, top_usd / all->total.cost_usd));
    if (all->count > 1 && first->id && top_usd > 0)
        buf_printf(&text, " The most expensive cost %s; 'debrief show %s' tells its story.",
                   describe_cost(arena, first), short_name(arena, first->id));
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
    chart->title = arena_printf(arena, "Context of %s, which cost %s",
                                short_name(arena, session->id), describe_cost(arena, session));
    chart->description = arena_printf(
        arena, "Over %zu requests the context of %s reached %s tokens.", line->points.count,
        short_name(arena, session->id), phrase_magnitude(arena, peak));
    chart->x_title = "Request, without those of subagents";
    chart->unit = UNIT_TOKENS;
    if (line->points.count >= FEWEST_CHARTED_REQUESTS)
        section_show_chart(arena, section, chart);
}

static struct dataset *tabulate(const struct sessions *all, size_t most, json_t *list)
{
    struct dataset *table = dataset_new(all->analysis->arena, list);

    for (size_t i = 0; i < all->count && i < most; i++)
        fill_row(dataset_add_row(table), all, all->items[i]);
    return table;
}

int analyze_sessions(struct analysis *analysis, struct error *err)
{
    struct sessions all;

    if (load(analysis, true, &all, err) < 0)
        return -1;
    if (all.count == 0 || (isnan(all.total.cost_usd) && all.total.requests == 0))
        return 0;
    json_t *metrics = analysis_add_metrics(analysis);
    struct section *section = analysis_add_section(analysis, "The most expensive sessions");

    member_set_integer(metrics, "count", (int64_t)all.count);
    section->conclusion = conclude(analysis->arena, &all);
    dataset_show(tabulate(&all, MOST_REPORTED, member_add_array(metrics, "dearest")), section,
                 "By cost, with their subagents");
    for (size_t i = 0; i < all.count && i < MOST_CHARTED; i++) {
        if (all.items[i]->root->requests.count > 0)
            add_chart(analysis->arena, section, all.items[i]);
    }
    return 0;
}

static int list_all(struct analysis *analysis, struct error *err)
{
    struct results *results = analysis->results;
    struct sessions all;

    if (load(analysis, true, &all, err) < 0)
        return -1;
    results->verdict = all.count ? conclude(analysis->arena, &all)
                                 : "No session is recorded in this period. 'debrief ingest "
                                   "--transcripts' imports this repository's.";
    dataset_show(tabulate(&all, SIZE_MAX, member_add_array(results->metrics, "sessions")),
                 analysis_add_section(analysis, NULL), NULL);
    return 0;
}

int analyze_list_sessions(sqlite3 *db, const struct settings *settings, struct results *results,
                          struct error *err)
{
    return analysis_run(db, settings, results, "sessions", list_all, err);
}

int sessions_introduce(struct analysis *analysis, const char *id, struct section *section,
                       struct error *err)
{
    struct arena *arena = analysis->arena;
    struct sessions all;
    const int result = load(analysis, false, &all, err);
    const struct session *session = map_get(&all.by_key, project_key(arena, analysis->project, id));

    if (result < 0 || !session)
        return result;
    fill_row(row_of_object(arena, member_add_object(analysis->results->metrics, "session")), &all,
             session);
    section->conclusion = arena_printf(
        arena, "It cost %s in %s, with any subagents. Agent: %s. Branch: %s. Outcome: %s.",
        describe_cost(arena, session), phrase_count(arena, session->requests, "recorded request"),
        text_or(session->root->agent, "not recorded"),
        text_or(session->root->branch, "not recorded"), text_or(session->outcome, "not recorded"));
    return 0;
}
