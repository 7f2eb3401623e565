/* Joining threads and runs, with their tokens and cost. */
#include <math.h>

#include "analyze/epics/workers.h"
#include "analyze/tokens/spend.h"
#include "base/text.h"

static const char threads_sql[] =
    "SELECT " PLACE_COLUMNS("t") ", t.parent, t.branch FROM thread AS t WHERE " IN_PROJECT("t");

static const char assignments_sql[] =
    "SELECT project, thread, time_ms, attempt, task FROM (SELECT project, thread, time_ms, attempt,"
    " task FROM run UNION ALL SELECT project, thread, time_ms, id, task FROM attempt) AS a"
    " WHERE thread IS NOT NULL AND " IN_PROJECT("a") " ORDER BY time_ms, task";

static const char requests_sql[] =
    "SELECT r.project, r.thread, r.time_ms, r.branch, r.model, " TOKEN_COLUMNS " FROM request AS r"
    " WHERE " IN_PROJECT("r") " ORDER BY r.time_ms, r.seq, r.id";

static const char compactions_sql[] =
    "SELECT c.project, c.thread, c.time_ms FROM compaction AS c WHERE " IN_PROJECT("c");

static const char runs_sql[] = "SELECT " PLACE_COLUMNS(
    "r") ", r.thread, r.attempt, r.task, r.cost_usd, r.model, " TOKEN_COLUMNS
         " FROM run AS r WHERE " IN_PROJECT("r");

struct spend_joiner {
    struct joiner *joiner;
    struct price_book prices;
    struct map workers_by_id;
    ARRAY(struct worker *) workers;
    struct map pairs; /* of a thread and a story or epic, once counted */
};

/* NULL without an id, and in a project without epics. */
static struct worker *worker_of(struct spend_joiner *spends, const char *project, const char *id)
{
    struct arena *arena = &spends->joiner->scratch;
    struct roster *roster = id ? joiner_roster(spends->joiner, project) : NULL;
    struct worker *worker = roster ? map_get(&spends->workers_by_id, id) : NULL;

    if (roster && !worker) {
        worker = arena_alloc(arena, sizeof *worker);
        worker->place = (struct place){ .id = arena_strdup(arena, id), .clock = CLOCK_NONE };
        worker->roster = roster;
        map_put(arena, &spends->workers_by_id, worker->place.id, worker);
        *ARRAY_PUSH(arena, &spends->workers) = worker;
    }
    return worker;
}

static struct worker *take_worker(struct spend_joiner *spends, struct query *query)
{
    const char *project = query_peek_text(query);

    return worker_of(spends, project, query_peek_text(query));
}

static void join_thread(struct spend_joiner *spends, struct worker *worker, struct member *member)
{
    struct joiner *joiner = spends->joiner;
    struct arena *arena = joiner->analysis->arena;
    const char *with_epic = project_key(&joiner->row, worker->place.id, member->epic->place.id);
    const bool is_new_to_epic = map_add(&joiner->scratch, &spends->pairs, with_epic);

    if (!worker->is_joined)
        joiner_count(joiner, worker->roster, JOINED_THREAD, member, &worker->place);
    else
        member->epic->joined.threads += is_new_to_epic;
    worker->is_joined = true;
    if (map_add(&joiner->scratch, &spends->pairs,
                project_key(&joiner->row, with_epic, member->story->place.id))) {
        member->story->threads++;
        strings_add(arena, &member->story->joined_ids, arena_strdup(arena, worker->place.id));
    }
}

static void read_thread(struct spend_joiner *spends, struct query *query)
{
    const struct place place = place_take(query, &spends->joiner->scratch);
    struct worker *worker = worker_of(spends, place.project, place.id);

    if (!worker)
        return;
    worker->place = place;
    worker->parent = worker_of(spends, place.project, query_peek_text(query));
    worker->branch = query_take_text(query, &spends->joiner->scratch);
}

static struct member *take_assignee(struct joiner *joiner, const struct roster *roster,
                                    struct query *query)
{
    struct member *member = map_get(&roster->by_attempt, text_or(query_peek_text(query), ""));
    const char *task = query_peek_text(query);

    return member ? member : joiner_find_task(joiner, roster, task);
}

static void read_assignment(struct spend_joiner *spends, struct query *query)
{
    struct worker *worker = take_worker(spends, query);
    const int64_t time_ms = query_take_integer(query);
    struct member *member = worker ? take_assignee(spends->joiner, worker->roster, query) : NULL;

    if (member) {
        turns_add(&spends->joiner->scratch, &worker->assigned, (struct turn){ time_ms, member });
        join_thread(spends, worker, member);
    }
}

/* A run's tokens are those of many requests, and say nothing of the context of any. */
static struct spend take_spend(struct spend_joiner *spends, struct query *query, int64_t time_ms,
                               bool is_request, double cost_usd)
{
    const struct model_prices *model = price_book_find(&spends->prices, query_peek_text(query));
    const struct token_counts tokens = token_counts_take(query);

    if (!isnan(cost_usd))
        return spend_of(&tokens, (struct charge){ .usd = cost_usd });
    const int64_t context = is_request ? token_counts_input(&tokens) : UNKNOWN;

    return spend_of(&tokens, price_charge(model_price_at(model, time_ms, context), &tokens));
}

static void charge(struct joiner *joiner, struct member *member, struct spend spend)
{
    if (!member->spend) {
        member->spend = arena_alloc(&joiner->scratch, sizeof *member->spend);
        *member->spend = spend_nothing();
    }
    spend_add(member->spend, &spend);
}

static void read_request(struct spend_joiner *spends, struct query *query)
{
    struct joiner *joiner = spends->joiner;
    const char *project = query_peek_text(query);
    struct roster *roster = joiner_roster(joiner, project);
    struct worker *worker = worker_of(spends, project, query_peek_text(query));
    const int64_t time_ms = query_take_integer(query);
    const char *branch = query_peek_text(query);

    if (!roster)
        return;
    struct member *member = worker ? worker_find_requester(joiner, worker, branch, time_ms)
                                   : joiner_find_branch(joiner, roster, branch);

    if (worker)
        turns_add(&joiner->scratch, &worker->worked, (struct turn){ time_ms, member });
    if (!member)
        return;
    if (worker)
        join_thread(spends, worker, member);
    member->story->compactions = known_or(member->story->compactions, 0);
    charge(joiner, member, take_spend(spends, query, time_ms, true, NAN));
}

static void read_compaction(struct spend_joiner *spends, struct query *query)
{
    const struct worker *worker = take_worker(spends, query);
    const struct member *member =
        worker_find_story(spends->joiner, worker, query_take_integer(query));

    if (member)
        member->story->compactions = sum_known(member->story->compactions, 1);
}

static void read_run(struct spend_joiner *spends, struct query *query)
{
    struct joiner *joiner = spends->joiner;
    const struct place place = place_take(query, &joiner->row);
    struct roster *roster = joiner_roster(joiner, place.project);
    const struct worker *worker = worker_of(spends, place.project, query_peek_text(query));

    if (!roster)
        return;
    struct member *member = take_assignee(joiner, roster, query);
    const double cost_usd = query_take_real(query);

    member = member ? member : worker_find_story(joiner, worker, place.time_ms);
    joiner_count(joiner, roster, JOINED_RUN, member, &place);
    if (!member)
        return;
    member->story->runs++;
    /* Its own figures count only where its requests are missing. */
    if (!worker || worker->worked.count == 0)
        charge(joiner, member, take_spend(spends, query, place.time_ms, false, cost_usd));
}

static void settle_spend(struct spend_joiner *spends)
{
    struct joiner *joiner = spends->joiner;

    for (size_t i = 0; i < spends->workers.count; i++) {
        struct worker *worker = spends->workers.items[i];
        struct member *member = worker_find_story(joiner, worker, worker->place.time_ms);

        if (member)
            join_thread(spends, worker, member);
        else if (!worker->is_joined)
            joiner_count(joiner, worker->roster, JOINED_THREAD, NULL, &worker->place);
    }
    for (size_t i = 0; i < joiner->members.count; i++) {
        const struct spend *spend = joiner->members.items[i]->spend;
        struct story *story = joiner->members.items[i]->story;

        if (!spend)
            continue;
        story->tokens = known_or(spend_tokens(spend), story->tokens);
        story->cost_usd = spend_usd(spend);
        story->is_cost_lower_bound = spend->unpriced_tokens > 0;
    }
}

int join_spend(struct joiner *joiner, struct error *err)
{
    static const struct {
        const char *sql;
        void (*read)(struct spend_joiner *, struct query *);
    } steps[] = {
        { threads_sql, read_thread },   { assignments_sql, read_assignment },
        { requests_sql, read_request }, { compactions_sql, read_compaction },
        { runs_sql, read_run },
    };
    struct spend_joiner spends = { joiner, { &joiner->scratch, joiner->analysis->settings } };

    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        struct query query = analysis_query(joiner->analysis, steps[i].sql);

        for (; query_next(&query); arena_reset(&joiner->row))
            steps[i].read(&spends, &query);
        if (query_close(&query, err) < 0)
            return -1;
    }
    settle_spend(&spends);
    return 0;
}
