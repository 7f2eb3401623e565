/*
 * Simulated nights, for the benchmark and for its small form among the unit tests. Each night adds
 * one run to a database, and the turn-limits analyzer reads all of it.
 */
#ifndef TESTS_BENCH_NIGHTS_H
#define TESTS_BENCH_NIGHTS_H

#include <math.h>

#include "analyze/analyze.h"
#include "analyze/stats/stats.h"
#include "base/timestamp.h"
#include "schema/database.h"
#include "schema/store.h"
#include "tests/bench/draws.h"

enum recording {
    RECORDS_ALL,
    RECORDS_NO_TURNS,
    RECORDS_NO_LIMIT
};

/* Runs need 25 exp(sigma z) turns. */
struct workflow {
    const char *name;
    double sigma;
    int64_t limit;
    enum recording recording;
    int64_t limit_step;   /* each task gets the limit and up to two of these more */
    int64_t change_night; /* from which runs need `factor` times the turns; 0 for never */
    double factor;
};

/* Findings of every severity count. */
struct nights {
    bool has_finding;
    bool fails_build;
    int64_t first_alert; /* the night, from 1; UNKNOWN without one */
    struct strings alerted_ids;
};

static int64_t time_of_night(int64_t night)
{
    return (20000 + night) * DAY_MS;
}

static struct fact draw_run(struct arena *arena, struct generator *generator,
                            const struct workflow *workflow, int64_t night)
{
    const bool is_changed = workflow->change_night > 0 && night >= workflow->change_night;
    const double median = is_changed ? 25 * workflow->factor : 25;
    const int64_t needed =
        larger(llround(median * exp(workflow->sigma * draw_normal(generator))), 1);
    const int64_t limit = workflow->limit + workflow->limit_step * generator_below(generator, 3);
    const bool is_cut_off = needed > limit;
    struct fact run = fact_new("run", arena_printf(arena, "night-%" PRId64, night));

    fact_set_integer(&run, "time", time_of_night(night));
    fact_set_integer(&run, "limit_hit", is_cut_off);
    fact_set_text(&run, "outcome", is_cut_off ? "max_turns" : "success");
    if (workflow->recording != RECORDS_NO_TURNS)
        fact_set_integer(&run, "turns", is_cut_off ? limit : needed);
    if (workflow->recording != RECORDS_NO_LIMIT)
        fact_set_integer(&run, "turn_limit", limit);
    fact_observe(&run, time_of_night(night));
    return run;
}

static int judge_night(struct arena *arena, sqlite3 *db, int64_t night, struct nights *nights,
                       struct error *err)
{
    struct settings settings = default_settings;
    struct results *results = results_new(time_of_night(night));
    struct strings analyzers = { 0 };

    settings.now_ms = results->time_ms;
    strings_add(&results->arena, &analyzers, "turn-limits");
    const int result = analyze(db, &settings, &analyzers, results, err);

    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        nights->has_finding = true;
        nights->fails_build = nights->fails_build || finding_alerts(finding, BUILD_ALPHA);
        if (!finding_alerts(finding, ALERT_ALPHA))
            continue;
        nights->first_alert = known_or(nights->first_alert, night);
        strings_add_once(arena, &nights->alerted_ids, arena_strdup(arena, finding->id));
    }
    results_free(results);
    return result;
}

static struct nights nights_simulate(struct arena *arena, struct generator *generator,
                                     const struct workflow *workflow, int64_t count)
{
    struct nights nights = { .first_alert = UNKNOWN };
    struct error err = { 0 };
    sqlite3 *db = NULL;

    if (database_open(":memory:", &db, &err) < 0)
        bug("%s", err.message);
    struct store *store = store_new(db);

    for (int64_t night = 1; night <= count; night++) {
        const struct fact run = draw_run(arena, generator, workflow, night);

        if (store_begin(store, &err) < 0 || store_put(store, &run, &err) < 0 ||
            store_commit(store, &err) < 0 || judge_night(arena, db, night, &nights, &err) < 0)
            bug("%s", err.message);
    }
    store_free(store);
    sqlite3_close(db);
    return nights;
}

#endif
