/* How old findings are, measured from their project's last recorded activity. */
#include "analyze/analyzers.h"

#include "base/text.h"
#include "base/timestamp.h"

#define FRESH_MS (2 * DAY_MS)
#define HISTORY_MS (30 * DAY_MS)

/* A wrong clock must not turn everything else into history. */
static const char last_activity_sql[] =
    "SELECT project, max(time_ms) FROM activity"
    " WHERE time_ms <= :now AND (:until IS NULL OR time_ms < :until) GROUP BY project";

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
    finding->caveat = text_trim(
        arena, arena_printf(arena, "%s It has not recurred in the 30 days of activity up to %s.",
                            text_or(finding->caveat, ""),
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
