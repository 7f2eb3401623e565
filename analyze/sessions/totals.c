/* Adds up each session as the view `session` does, within a period. */
#include <math.h>

#include "analyze/sessions/sessions.h"
#include "base/text.h"

struct tally {
    const struct analysis *analysis;
    struct sessions *sessions;
    bool has_period;
    struct map by_key;
    struct session *latest;
};

/* Without a thread, a run is a session of its own, and a project's requests share one. */
static struct session *session_of(struct tally *tally, const char *project,
                                  const struct thread *thread, const char *run)
{
    const struct thread *root = thread ? thread_session(thread) : NULL;
    const char *id = root ? root->place.id : run;

    if (tally->latest && tally->latest->id == id && tally->latest->project == project)
        return tally->latest;
    const char *key = project_key(tally->analysis->arena, project, text_or(id, ""));

    tally->latest = map_get(&tally->by_key, key);
    if (!tally->latest) {
        tally->latest = arena_alloc(tally->analysis->arena, sizeof *tally->latest);
        *tally->latest = (struct session){
            .id = id,
            .project = project,
            .root = root,
            .agent = root ? root->agent : NULL,
            .branch = root ? root->branch : NULL,
            .time_ms = UNKNOWN,
            .peak_context = UNKNOWN,
            .tool_errors = UNKNOWN,
            .cost_usd = NAN,
        };
        map_put(tally->analysis->arena, &tally->by_key, key, tally->latest);
        *ARRAY_PUSH(tally->analysis->arena, tally->sessions) = tally->latest;
    }
    return tally->latest;
}

static void count_request(struct tally *tally, const struct request *request)
{
    struct session *session = session_of(tally, request->project, request->thread, request->run);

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

static void count_thread(struct tally *tally, const struct thread *thread)
{
    if (thread->is_recorded &&
        (!tally->has_period || analysis_covers(tally->analysis, thread->place.time_ms))) {
        struct session *session = session_of(tally, thread->place.project, thread, NULL);

        session->time_ms = smaller_known(session->time_ms, thread->place.time_ms);
    }
    for (size_t i = 0; i < thread->operations.count; i++) {
        const struct operation *call = thread->operations.items[i];

        if (!call->has_failed || (tally->has_period && !call->is_covered))
            continue;
        struct session *session = session_of(tally, call->project, thread, NULL);

        session->time_ms = smaller_known(session->time_ms, call->time_ms);
        session->tool_errors = sum_known(session->tool_errors, 1);
    }
}

static int read_outcomes(const struct tally *tally, struct error *err)
{
    struct query query = analysis_query(
        tally->analysis, "SELECT project, id, outcome FROM session_ending WHERE " OF_PROJECT);

    while (query_next(&query)) {
        const char *project = query_peek_text(&query);
        struct session *session = map_get(
            &tally->by_key, project_key(tally->analysis->arena, project, query_peek_text(&query)));

        if (session)
            session->outcome = query_take_text(&query, tally->analysis->arena);
    }
    return query_close(&query, err);
}

static int dearest_first(const void *a, const void *b)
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

int sessions_load(struct analysis *analysis, bool keeps_to_period, struct sessions *sessions,
                  struct error *err)
{
    const struct settings *settings = analysis->settings;
    const bool has_period =
        keeps_to_period && (is_known(settings->since_ms) || is_known(settings->until_ms));
    const struct threads *threads = threads_get(analysis, err);
    struct tally tally = { analysis, sessions, has_period };

    if (!threads)
        return -1;
    *sessions = (struct sessions){ .cost_usd = NAN };
    for (size_t i = 0; i < threads->spending.count; i++) {
        if (!has_period || threads->spending.items[i]->is_covered)
            count_request(&tally, threads->spending.items[i]);
    }
    /* A session belongs to a period only if it spent something in it. */
    const size_t spenders = sessions->count;

    for (size_t i = 0; i < threads->all.count; i++)
        count_thread(&tally, threads->all.items[i]);
    if (has_period)
        sessions->count = spenders;
    ARRAY_SORT(sessions, dearest_first);
    for (size_t i = 0; i < sessions->count && !isnan(sessions->items[i]->cost_usd); i++)
        sessions->cost_usd = fmax(sessions->cost_usd, 0) + sessions->items[i]->cost_usd;
    return read_outcomes(&tally, err);
}
