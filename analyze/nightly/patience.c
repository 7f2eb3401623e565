/*
 * Whether a warning is worth a digest yet. Healthy work fails every week and is mended in its
 * course. A kind of failure that the team has mended before therefore waits until it needs a
 * person, has become a habit, or has lasted.
 */
#include "analyze/endings/endings.h"
#include "analyze/nightly/watch.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/text.h"

enum {
    PATIENT_DAYS = 6, /* of work while it lay untouched, or of tries at it */
    STEADY_DAYS = 15  /* of work: more than a batch of like tasks takes */
};

/* A higher share of failed runs or of unreviewed commits is a habit. */
static const double ordinary_share = 0.2;

/* No retry gets past these causes, and nothing restarts an orchestrator. */
static const char needs_person_sql[] =
    "SELECT 1 FROM ending WHERE project = :project AND :time IN (time_ms, end_ms)"
    " AND (cause IN ('auth', 'budget', 'permission', 'configuration')"
    " OR kind = 'epic_run' AND (cause NOT NULL OR status <> 'completed'))";

/* A review that was approved after the last round, or overridden in it. */
static const char past_cap_sql[] =
    "SELECT 1 FROM review WHERE project = :project AND (iteration > :cap AND verdict = 'approved'"
    " OR iteration >= :cap AND id IN (SELECT review FROM override))";

/* The last 30 days, from the latest back. */
static const char lapses_sql[] =
    "SELECT total(is_lapse), count(is_lapse) FROM daily_work"
    " WHERE project = :project AND kind = :kind AND time_ms BETWEEN :now - 30 * 86400000 AND :now"
    " GROUP BY day ORDER BY day DESC";

static const char tasks_sql[] =
    "SELECT min(last_ms), max(days) FROM ("
    " SELECT max(time_ms) AS last_ms, count(DISTINCT iif(kind = 'attempt', day, NULL)) AS days"
    " FROM daily_work WHERE project = :project AND task IN (SELECT value FROM json_each(:tasks))"
    " GROUP BY task)";

static const char working_days_sql[] =
    "SELECT count(DISTINCT day) FROM daily_work WHERE project = :project AND time_ms <= :now"
    " AND time_ms > :time AND day > date(:time / 1000, 'unixepoch', 'localtime')"
    " AND strftime('%w', day) NOT IN ('0', '6')";

struct query watch_query(const struct watch *watch, const char *sql, const char *project,
                         int64_t time_ms)
{
    struct query query = query_open(watch->db, sql);

    query_bind_text(&query, ":project", project);
    query_bind_integer(&query, ":time", time_ms);
    query_bind_integer(&query, ":now", watch->settings->now_ms);
    return query;
}

int64_t watch_working_days(struct watch *watch, const char *project, int64_t since_ms)
{
    struct query query = watch_query(watch, working_days_sql, project, since_ms);
    const int64_t days = query_next(&query) ? query_take_integer(&query) : 0;

    query_close(&query, &watch->failure);
    return days;
}

static bool has_row(struct watch *watch, const struct finding *finding, const char *sql)
{
    struct query query = watch_query(watch, sql, finding->project, finding->time_ms);

    query_bind_integer(&query, ":cap", watch->settings->workflow.max_review_rounds);
    const bool is_found = query_next(&query);

    query_close(&query, &watch->failure);
    return is_found;
}

/* Whether the project has had no loop or streak but those of the tasks that are stuck now. */
static bool is_only_one(const struct results *results, const struct finding *finding)
{
    int64_t cases = 0;

    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *other = results->findings.items[i];

        if (other->rule == finding->rule && text_equal(other->project, finding->project))
            cases += other->cases;
    }
    return cases <= (int64_t)finding->tasks.count;
}

/* Whether it is a failure of a kind that the project has never mended. */
static bool is_new_kind(struct watch *watch, const struct finding *finding)
{
    if (text_equal(finding->rule->id, "review-cap-reached"))
        return !has_row(watch, finding, past_cap_sql);
    if (!finding->rule->is_failure || finding->tasks.count == 0 ||
        failures_load(&watch->analysis, &watch->failure) < 0)
        return false;
    /* A loop or a streak may stand for its task's failure too. */
    for (size_t i = 0; i < finding->tasks.count; i++) {
        if (failure_is_new(&watch->analysis, finding->project, finding->tasks.items[i]))
            return true;
    }
    return !finding->rule->needs_cause && is_only_one(watch->results, finding);
}

/* Over the last two days or more, less the worst: an outage fails all the runs of its day. */
static bool is_habit(struct watch *watch, const struct finding *finding, const char *kind)
{
    struct query query = watch_query(watch, lapses_sql, finding->project, UNKNOWN);
    struct rate worst = { 0 };
    struct rate rest = { 0 };
    bool is_sure = false;

    query_bind_text(&query, ":kind", kind);
    while (!is_sure && query_next(&query)) {
        const int64_t lapses = query_take_integer(&query);
        const struct rate day = { lapses, query_take_integer(&query) };
        const struct rate lesser = day.hits > worst.hits ? worst : day;

        worst = day.hits > worst.hits ? day : worst;
        rest = (struct rate){ rest.hits + lesser.hits, rest.total + lesser.total };
        is_sure = rate_above_p(rest, ordinary_share) <= ALERT_ALPHA;
    }
    query_close(&query, &watch->failure);
    return is_sure;
}

/* Each task is judged alone, as the failures of one cause may overlap for weeks. */
static bool has_lasted(struct watch *watch, const struct finding *finding)
{
    struct query query = watch_query(watch, tasks_sql, finding->project, UNKNOWN);
    json_t *tasks = value_from_texts(&finding->tasks);

    query_bind_text(&query, ":tasks", value_canonical(watch->arena, tasks));
    json_decref(tasks);
    query_next(&query);
    const int64_t touched_ms = known_or(query_take_integer(&query), finding->time_ms);
    const int64_t days_tried = query_take_integer(&query);

    query_close(&query, &watch->failure);
    return touched_ms == 0 || days_tried >= PATIENT_DAYS ||
           watch_working_days(watch, finding->project, touched_ms) >= PATIENT_DAYS;
}

bool watch_is_due(struct watch *watch, const struct finding *finding, int64_t firm_since_ms)
{
    const struct rule *rule = finding->rule;

    if (finding->severity == SEVERITY_ERROR || watch->digest.is_first ||
        ((rule->needs_cause || rule->explains) && is_habit(watch, finding, "run")) ||
        (rule->needs_cause && has_row(watch, finding, needs_person_sql)) ||
        is_new_kind(watch, finding))
        return true;
    switch (rule->patience) {
    case TELL_IF_LASTING:
        return has_lasted(watch, finding);
    case TELL_IF_STUCK:
        return finding->tasks.count > 0 && has_lasted(watch, finding);
    case TELL_IF_STEADY:
        return !finding->is_slight &&
               watch_working_days(watch, finding->project, firm_since_ms) >= STEADY_DAYS;
    case TELL_IF_COMMON:
        return is_habit(watch, finding, "commit");
    default:
        return rule->patience == TELL_AT_ONCE;
    }
}
