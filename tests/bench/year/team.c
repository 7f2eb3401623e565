/* Who works on what, day by day. */
#include "tests/bench/year/year.h"

enum {
    ROUND_LIMIT = 5,
    STORIES_IN_CONTEXT = 4,
    MOST_TRIES = 5 /* only a fault takes as many */
};

struct epic {
    const char *id;
    int64_t number;
    int64_t start_ms;
    int64_t end_ms;
    int64_t planned;
    int64_t begun;
    int64_t completed;
    double effort;
    double risk;
};

static const char *story_id(const struct year *year, const struct epic *epic, int64_t number)
{
    return arena_printf(year->arena, "%" PRId64 "-%" PRId64 "-feature", epic->number, number);
}

static void note_change(const struct work *work, const char *task, const char *field,
                        const char *old, const char *new)
{
    struct arena *arena = work->year->arena;

    RECORD(work, "change", work_new_id(work, "change"), { "fact", task }, { "fact_type", "task" },
           { "field", field }, { "old", old ? arena_printf(arena, "\"%s\"", old) : NULL },
           { "new", arena_printf(arena, "\"%s\"", new) }, { "commit", work_new_id(work, "plan") });
}

static const char *plan_story(const struct work *work, struct epic *epic)
{
    const char *id = story_id(work->year, epic, ++epic->planned);

    RECORD(work, "task", id, { "epic", epic->id }, { "status", "backlog" },
           { "time_basis", "commit" });
    return id;
}

static void begin_epic(const struct work *work, struct epic *epic)
{
    const struct year *year = work->year;

    *epic = (struct epic){ .number = epic->number + 1, .start_ms = work->now_ms };
    epic->id = arena_printf(year->arena, "%" PRId64, epic->number);
    epic->effort = year_lognormal(year, 0.2);
    epic->risk = year_lognormal(year, 0.5);
    RECORD(work, "epic", epic->id, { "status", "in_progress" });
    for (int64_t count = year_between(year, 5, 10); count > 0; count--)
        plan_story(work, epic);
}

static void end_epic(struct work work, const struct epic *epic)
{
    work.now_ms = epic->end_ms;
    RECORD(&work, "epic", epic->id, { "time", .number = epic->start_ms }, { "status", "done" },
           { "end_time", .number = epic->end_ms }, { "gate_status", "pass" },
           { "scenarios_passed", .number = epic->planned },
           { "reported_stories", .number = epic->planned },
           { "reported_completed", .number = epic->planned });
    RECORD(&work, "change", work_new_id(&work, "change"), { "fact", epic->id },
           { "fact_type", "epic" }, { "field", "duration_ms" },
           { "commit", work_new_id(&work, "plan") },
           { "new", arena_printf(work.year->arena, "%" PRId64, epic->end_ms - epic->start_ms) });
}

static bool is_orchestrated(const struct work *work)
{
    return work->year->shape == SHAPE_PIPELINE;
}

static void note_attempt(const struct work *work, const char *id, int64_t start_ms,
                         const char *cause)
{
    RECORD(work, "attempt", id, { "time", .number = start_ms }, { "task", work->task },
           { "epic", work->epic }, { "thread", work->context }, { "cause", cause },
           { "round_limit", .number = is_orchestrated(work) ? ROUND_LIMIT : UNKNOWN },
           { "end_time", .number = work->now_ms }, { "status", cause ? "failed" : "completed" });
}

/* Gives the rounds of its review, or 0 if it was given up. */
static int64_t build(struct work *work)
{
    const bool is_forgotten =
        !is_known(work->year->fault_ms) && work_has_fault(work, FAULT_STORY_FORGOTTEN);

    for (int64_t try = 1; try <= MOST_TRIES || work->year->fault == FAULT_NONE; try++) {
        const char *attempt = work_new_id(work, "attempt");
        const int64_t start_ms = work->now_ms;

        work_converse(work);
        if (work->year->shape != SHAPE_SOLO)
            work->context = work->thread;
        const char *cause = is_forgotten ? "crash" : work_run(work, attempt);

        if (!cause) {
            work_recover(work);
            RECORD(work, "task", work->task, { "status", "in_progress" });
            work_debug(work);
            work_recover(work);
            const int64_t rounds = work_review(work, is_orchestrated(work) ? attempt : NULL);

            work_recover(work);
            note_attempt(work, attempt, is_orchestrated(work) ? start_ms : work->now_ms, NULL);
            return rounds;
        }
        work_suffer(work, cause);
        note_attempt(work, attempt, start_ms, cause);
        RECORD(work, "task", work->task, { "status", "failed" });
        if (is_forgotten)
            break;
        if (try == 1 || work->year->is_provider_down[year_day(work->year, work->now_ms)])
            work_wait_for_mending(work);
    }
    return 0;
}

static void finish(struct work *work, int64_t rounds)
{
    const struct year *year = work->year;
    const bool lags = year_chance(year, 0.05);
    const bool has_failing_tests =
        !is_known(year->fault_ms) && work_has_fault(work, FAULT_DONE_WITH_FAILING_TESTS);
    const double minutes = (double)work->spent_ms / MINUTE_MS * year_lognormal(year, 0.6);

    RECORD(work, "task", work->task, { "status", "done" }, { "end_time", .number = work->now_ms },
           { "own_status", lags ? "in_progress" : "done" },
           { "estimate_minutes", .number = larger(llround(minutes), 1) },
           { "duration_ms", .number = work->spent_ms }, { "review_iterations", .number = rounds },
           { "tests_passed", .number = !has_failing_tests });
    note_change(work, work->task, "status", "in_progress", "done");
    RECORD(work, "task", work_new_id(work, "line"), { "kind", "item" }, { "parent", work->task },
           { "list", work->task }, { "status", "done" },
           { "caveat", year_chance(year, 0.1) ? "no longer fails" : NULL });
    if (lags) {
        work_wait_for_mending(work);
        RECORD(work, "task", work->task, { "own_status", "done" });
    }
}

static void do_story(struct work work, struct epic *epic)
{
    work.task = story_id(work.year, epic, ++epic->begun);
    work.epic = epic->id;
    work.context = arena_printf(work.year->arena, "context-%s-%" PRId64, epic->id,
                                epic->begun / STORIES_IN_CONTEXT);
    work.spent_ms = year_chance(work.year, 0.05) ? 8 * HOUR_MS : 0;
    work.effort = epic->effort;
    work.risk = epic->risk;
    RECORD(&work, "task", work.task, { "status", "in_progress" });
    note_change(&work, work.task, "status", "backlog", "in_progress");
    work.now_ms += MINUTE_MS;
    if (year_chance(work.year, 0.1)) {
        const char *added = plan_story(&work, epic);

        note_change(&work, added, "id", NULL, added);
    }
    const int64_t rounds = build(&work);

    if (rounds == 0)
        return;
    work_merge(&work);
    finish(&work, rounds);
    epic->end_ms = larger(epic->end_ms, work.now_ms);
    if (++epic->completed == epic->planned)
        end_epic(work, epic);
}

static struct work start_work(struct year *year, size_t person, int64_t day, int64_t hour)
{
    const int64_t minute = hour * 60 + year_between(year, 0, 59);

    return (struct work){ year, person, year->start_ms + day * DAY_MS + minute * MINUTE_MS,
                          .effort = 1, .risk = 1 };
}

static void simulate_people(struct year *year, int64_t days, size_t people, double story_share)
{
    struct epic epic = { 0 };

    for (int64_t day = 0; day < days; day++) {
        for (size_t person = 0; person < people; person++) {
            const struct work work = start_work(year, person, day, 9 + 2 * (int64_t)person);

            if (!year->is_working[person][day] || !year_chance(year, story_share))
                continue;
            if (epic.begun == epic.planned)
                begin_epic(&work, &epic);
            do_story(work, &epic);
        }
    }
}

static void simulate_pipeline(struct year *year, int64_t days)
{
    struct epic epic = { 0 };
    int64_t next_epic_day = 0;

    for (int64_t day = 0; day < days; day++) {
        for (int64_t hour = 9; hour <= 15; hour += 6) {
            const struct work work = start_work(year, 0, day, hour);

            if (epic.begun == epic.planned) {
                if (day < next_epic_day || !year->is_working[0][day])
                    continue;
                begin_epic(&work, &epic);
            } else if (work_has_fault(&work, FAULT_WORK_STOPS)) {
                return;
            }
            do_story(work, &epic);
            next_epic_day = day + year_between(year, 0, 5);
        }
    }
}

/* It has no epics, but its work changes in the same way every two weeks. */
static void simulate_bot(struct year *year, int64_t days)
{
    double effort = 1;
    double risk = 1;

    for (int64_t day = 0; day < days; day++) {
        struct work work = start_work(year, 0, day, 3);

        if (day % 14 == 0) {
            effort = year_lognormal(year, 0.2);
            risk = year_lognormal(year, 0.5);
        }
        if (!work_has_fault(&work, FAULT_WORK_STOPS))
            work_test_nightly(&work);
        for (int64_t i = year->is_working[0][day] ? year_between(year, 0, 4) : 0; i > 0; i--) {
            work = start_work(year, 0, day, 18 - 2 * i);
            work.effort = effort;
            work.risk = risk;
            work_converse(&work);
            if (work_run(&work, NULL))
                year->mishaps[day]++;
            else
                work_merge(&work);
        }
    }
}

static int earliest_first(const void *a, const void *b)
{
    const struct record *left = a;
    const struct record *right = b;
    const int order = compare_integers(left->written_ms, right->written_ms);

    return order ? order
                 : compare_integers(fact_integer(left->fact, "source_line"),
                                    fact_integer(right->fact, "source_line"));
}

void year_simulate(struct year *year, int64_t days)
{
    year->fault_ms = UNKNOWN;
    year_draw_calendar(year);
    if (year->shape == SHAPE_SOLO)
        RECORD(&((struct work){ year, .now_ms = year->start_ms }), "setting", "gate",
               { "key", "delegation.thresholds_only" }, { "value", "true" });
    if (year->shape == SHAPE_SOLO)
        simulate_people(year, days, 1, 0.8);
    else if (year->shape == SHAPE_TEAM)
        simulate_people(year, days, MOST_PEOPLE, 0.5);
    else if (year->shape == SHAPE_PIPELINE)
        simulate_pipeline(year, days);
    else
        simulate_bot(year, days);
    ARRAY_SORT(&year->records, earliest_first);
}
