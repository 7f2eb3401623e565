/* How findings stand over time: old, accepted by the team, seen before, new since the last gate. */
#include "schema/memory.h"
#include "analyze/analyze.h"
#include "analyze/analyzers.h"
#include "base/text.h"
#include "base/timestamp.h"

/* The nightly job's baseline is kept as sightings of its own, whose ids begin with this. */
#define NIGHTLY_PREFIX "nightly:"

#define FRESH_MS (2 * DAY_MS)
#define HISTORY_MS (30 * DAY_MS)

/* A wrong clock must not turn everything else into history. */
static const char last_activity_sql[] =
    "SELECT project, max(time_ms) FROM activity"
    " WHERE time_ms <= :now AND (:until IS NULL OR time_ms < :until) GROUP BY project";

static void add_caveat(struct arena *arena, struct finding *finding, const char *sentence)
{
    finding->caveat =
        finding->caveat ? arena_printf(arena, "%s %s", finding->caveat, sentence) : sentence;
}

static void set_age(struct arena *arena, struct finding *finding, int64_t last_activity_ms)
{
    const int64_t age_ms = last_activity_ms - finding->time_ms;

    finding->age = age_ms <= FRESH_MS ? AGE_FRESH : AGE_RECENT;
    if (age_ms <= HISTORY_MS)
        return;
    finding->age = AGE_OLD;
    if (!finding->rule->is_failure || finding->is_resolved || finding->has_undated_cases)
        return;
    finding->is_history = true;
    finding->severity = SEVERITY_INFO;
    add_caveat(arena, finding,
               arena_printf(arena, "It has not recurred in the 30 days of activity up to %s.",
                            timestamp_date(arena, last_activity_ms, ZONE_LOCAL)));
}

int age_findings(const struct analysis *analysis, struct error *err)
{
    struct query query = analysis_query(analysis, last_activity_sql);

    query_bind_integer(&query, ":now", analysis->settings->now_ms);
    while (query_next(&query)) {
        const char *project = query_take_text(&query, analysis->arena);
        const int64_t last_ms = query_take_integer(&query);

        for (size_t i = 0; i < analysis->results->findings.count; i++) {
            struct finding *finding = analysis->results->findings.items[i];

            if (finding->time_ms > 0 && text_equal(finding->project, project))
                set_age(analysis->arena, finding, last_ms);
        }
    }
    return query_close(&query, err);
}

static bool is_any_or(const char *wanted, const char *actual)
{
    return !wanted || text_equal(wanted, actual);
}

/* Of several that name it, the one that lasts longest. */
static const struct acceptance *acceptance_of(const struct settings *settings,
                                              const struct finding *finding)
{
    const struct acceptance *found = NULL;

    for (size_t i = 0; i < settings->acceptances.count; i++) {
        const struct acceptance *acceptance = &settings->acceptances.items[i];

        if ((is_any_or(acceptance->id, finding->id) ||
             is_any_or(acceptance->id, finding->former_id)) &&
            is_any_or(acceptance->rule, finding->rule->id) &&
            is_any_or(acceptance->subject, finding->subject) &&
            (!found || acceptance->until_ms > found->until_ms))
            found = acceptance;
    }
    return found;
}

void memory_apply_acceptances(struct results *results, const struct settings *settings)
{
    struct arena *arena = &results->arena;

    for (size_t i = 0; i < results->findings.count; i++) {
        struct finding *finding = results->findings.items[i];
        const struct acceptance *acceptance = acceptance_of(settings, finding);

        if (!acceptance || finding->is_resolved)
            continue;
        const char *last_day = timestamp_date(arena, acceptance->until_ms - 1, ZONE_LOCAL);

        if (settings->now_ms < acceptance->until_ms) {
            finding->accepted_reason = acceptance->reason;
            finding->accepted_until = last_day;
        } else {
            add_caveat(
                arena, finding,
                arena_printf(arena, "It was accepted until %s, which has passed.", last_day));
        }
    }
}

static int64_t gate_severity(const struct finding *finding)
{
    return finding_alerts(finding, BUILD_ALPHA) ? (int64_t)finding->severity : UNKNOWN;
}

static const char *id_in(struct arena *arena, enum baseline baseline, const char *id)
{
    return arena_printf(arena, "%s%s", baseline == BASELINE_NIGHTLY ? NIGHTLY_PREFIX : "", id);
}

static const struct sighting *find_sighting(struct arena *arena, const struct sightings *sightings,
                                            enum baseline baseline, const struct finding *finding)
{
    const struct sighting *found = map_get(&sightings->by_id, id_in(arena, baseline, finding->id));

    return found || !finding->former_id
               ? found
               : map_get(&sightings->by_id, id_in(arena, baseline, finding->former_id));
}

int memory_recall(sqlite3 *db, struct results *results, enum baseline baseline, bool is_seen,
                  struct error *err)
{
    struct arena *arena = &results->arena;
    const int64_t now_ms = is_seen ? results->time_ms : UNKNOWN;
    struct sightings sightings = { 0 };

    if (sightings_load(db, arena, &sightings, err) < 0)
        return error_wrap(err, "cannot read the earlier findings");
    for (size_t i = 0; i < results->findings.count; i++) {
        struct finding *finding = results->findings.items[i];
        const struct sighting *stored = find_sighting(arena, &sightings, BASELINE_GATE, finding);
        const struct sighting *judged = find_sighting(arena, &sightings, baseline, finding);

        finding->is_new = gate_severity(finding) > (judged ? judged->gate_severity : UNKNOWN);
        if (!stored && !is_seen)
            continue;
        const int64_t first_ms = stored ? smaller_known(stored->first_seen_ms, now_ms) : now_ms;
        const int64_t last_ms = stored ? larger(stored->last_seen_ms, now_ms) : now_ms;

        finding->first_seen = timestamp_date(arena, first_ms, ZONE_LOCAL);
        finding->last_seen = timestamp_date(arena, last_ms, ZONE_LOCAL);
    }
    return 0;
}

/* What was looked for and is gone counts as new if it comes back. */
static void clear_baseline(const struct sightings *sightings, const struct memory_update *update)
{
    for (size_t i = 0; i < sightings->all.count; i++) {
        struct sighting *sighting = sightings->all.items[i];

        if (text_starts_with(sighting->id, NIGHTLY_PREFIX) ==
                (update->baseline == BASELINE_NIGHTLY) &&
            is_any_or(update->project, sighting->project) &&
            (update->analyzers->count == 0 ||
             strings_contain(update->analyzers, sighting->analyzer)))
            sighting->gate_severity = UNKNOWN;
    }
}

static struct sighting *sighting_of(struct arena *arena, struct sightings *sightings,
                                    const char *id, const struct finding *finding, int64_t now_ms)
{
    struct sighting *sighting = map_get(&sightings->by_id, id);

    if (!sighting) {
        sighting = arena_alloc(arena, sizeof *sighting);
        *sighting = (struct sighting){ id, finding->rule->analyzer, finding->project,
                                       .gate_severity = UNKNOWN };
        *ARRAY_PUSH(arena, &sightings->all) = sighting;
        map_put(arena, &sightings->by_id, id, sighting);
    }
    sighting->first_seen_ms = sighting->last_seen_ms = now_ms;
    return sighting;
}

int memory_record(sqlite3 *db, const struct results *results, const struct memory_update *update,
                  struct error *err)
{
    struct arena arena = { 0 };
    struct sightings sightings = { 0 };
    int result = sightings_load(db, &arena, &sightings, err);

    if (update->moves_baseline)
        clear_baseline(&sightings, update);
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];
        const char *id = id_in(&arena, update->baseline, finding->id);
        const bool is_judged = finding->severity >= update->fail_level || !finding->is_new;

        sighting_of(&arena, &sightings, finding->id, finding, results->time_ms);
        if (update->moves_baseline && is_judged)
            sighting_of(&arena, &sightings, id, finding, results->time_ms)->gate_severity =
                gate_severity(finding);
    }
    if (result == 0)
        result = sightings_save(db, &sightings, err);
    arena_free(&arena);
    return result < 0 ? error_wrap(err, "cannot remember the findings") : 0;
}
