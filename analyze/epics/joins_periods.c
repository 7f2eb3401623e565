/* A gate's reviews and debugging attempts name no story. They go to the epic of their time. */
#include "analyze/epics/joins.h"
#include "analyze/epics/records.h"
#include "analyze/stats/stats.h"
#include "base/timestamp.h"

/* An epic's pull request is reviewed after its last story. */
#define AFTERMATH_MS DAY_MS

static const char attempts_sql[] =
    "SELECT a.project, a.time_ms, a.id FROM debug_attempt AS a WHERE a.task IS NULL"
    " AND a.thread IS NULL AND a.time_basis = 'recorded' AND " IN_PROJECT("a");

static void add_period(struct joiner *joiner, struct epic *epic)
{
    struct roster *roster = joiner_roster(joiner, epic->place.project);
    struct period period = { epic->start_ms, larger(epic->start_ms, epic->end_ms), .epic = epic };

    for (size_t i = 0; i < epic->stories.count; i++)
        period.end_ms = larger(period.end_ms, epic->stories.items[i]->end_ms);
    if (is_known(period.start_ms) && epic_has_begun(epic))
        *ARRAY_PUSH(&joiner->scratch, &roster->periods) = period;
}

static void order_periods(struct roster *roster)
{
    int64_t busy_until_ms = UNKNOWN;

    ARRAY_SORT(&roster->periods, smallest_first);
    for (size_t i = 0; i < roster->periods.count; i++) {
        roster->periods.items[i].earlier_end_ms = busy_until_ms;
        busy_until_ms = larger(busy_until_ms, roster->periods.items[i].end_ms);
    }
}

/* The last to begin by then. NULL if it is long over, or an earlier one may be meant. */
static struct epic *epic_at(const struct roster *roster, int64_t time_ms)
{
    const size_t begun = roster ? ARRAY_COUNT_UP_TO(&roster->periods, time_ms) : 0;

    if (begun == 0)
        return NULL;
    const struct period *period = &roster->periods.items[begun - 1];
    const bool is_clear = period->earlier_end_ms < smaller_known(time_ms, period->end_ms);

    return is_clear && time_ms <= period->end_ms + AFTERMATH_MS ? period->epic : NULL;
}

static void join_subject(struct joiner *joiner, const struct subject *subject)
{
    struct roster *roster = joiner_roster(joiner, subject->place.project);
    struct epic *epic = subject->task
                            ? NULL
                            : epic_at(roster, place_recorded_ms(&subject->reviews.items[0]->place));

    if (epic)
        *ARRAY_PUSH(joiner->analysis->arena, &epic->reviews_of_its_time) = subject;
    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct place *place = &subject->reviews.items[i]->place;

        if (epic)
            joiner->epics->unjoined.reviews += analysis_covers(joiner->analysis, place->time_ms);
        else
            joiner_count(joiner, roster, JOINED_REVIEW, NULL, place);
    }
}

int join_by_time(struct joiner *joiner, struct error *err)
{
    struct arena *arena = joiner->analysis->arena;
    struct query query = analysis_query(joiner->analysis, attempts_sql);

    for (size_t i = 0; i < joiner->epics->count; i++)
        add_period(joiner, &joiner->epics->items[i]);
    for (size_t i = 0; i < joiner->all_rosters.count; i++)
        order_periods(joiner->all_rosters.items[i]);
    for (size_t i = 0; i < joiner->loose_subjects.count; i++)
        join_subject(joiner, joiner->loose_subjects.items[i]);
    while (query_next(&query)) {
        const struct roster *roster = joiner_roster(joiner, query_peek_text(&query));
        struct epic *epic = epic_at(roster, query_take_integer(&query));

        if (epic)
            strings_add(arena, &epic->debugging_of_its_time, query_take_text(&query, arena));
    }
    return query_close(&query, err);
}
