/* Joining what a log and a task's folder say of one attempt. */
#include "ingest/formats/formats.h"

/*
 * Only a log knows a feature run or how long a call took. A round's state is written a moment
 * after the log's last timestamp, and the middle of an attempt is safer than either end.
 */
#define TABLES_SQL                                                                           \
    "WITH calls AS MATERIALIZED (SELECT project, id, attempt, round, turns, duration_ms,"    \
    "  iif(time_basis = 'recorded', time_ms, NULL) AS at_ms FROM run"                        \
    "  WHERE role = 'player' AND instr(id, attempt || '/') = 1),"                            \
    " attempts AS MATERIALIZED (SELECT a.project, a.id, a.task,"                             \
    "  a.epic_run IS NOT NULL OR a.timed_out IS 0 OR count(c.duration_ms) > 0 AS is_logged," \
    "  length(a.id) - length(a.task) = 9 AS has_checkpoint,"                                 \
    "  iif(a.time_basis = 'recorded', a.time_ms, NULL) AS start_ms,"                         \
    "  (a.time_ms + coalesce(a.end_time_ms, a.time_ms)) / 2 AS middle_ms,"                   \
    "  coalesce(a.end_time_ms, max(c.at_ms + ifnull(c.duration_ms, 0)), a.time_ms) + 5000"   \
    "  AS end_ms"                                                                            \
    "  FROM attempt AS a LEFT JOIN calls AS c ON c.project = a.project AND c.attempt = a.id" \
    "  WHERE instr(a.id, a.task || '@') = 1 GROUP BY a.project, a.id)"

/* What both queries give: a fact, the id to fold it into, and the attempt it is then part of. */
struct twin {
    const char *type;
    const char *project;
    const char *id;
    const char *into;
    const char *attempt;
};

/*
 * A task has one attempt at a time. Where the log has no times, the calls of the two must have
 * taken the same turns. A call's id starts with its attempt's, and a review's does not.
 */
static const char twins_sql[] = TABLES_SQL
    ", twins AS MATERIALIZED (SELECT * FROM (SELECT a.project, a.id, l.id AS logged, row_number()"
    "  OVER (PARTITION BY a.project, a.id ORDER BY l.start_ms DESC, l.id) AS rank"
    "  FROM attempts AS a JOIN attempts AS l ON l.project = a.project AND l.task = a.task"
    "  WHERE l.is_logged AND NOT a.is_logged AND NOT (a.has_checkpoint AND l.has_checkpoint)"
    "  AND iif(a.start_ms IS NOT NULL AND l.start_ms IS NOT NULL,"
    "   a.middle_ms BETWEEN l.start_ms AND l.end_ms,"
    "   NOT l.has_checkpoint AND NOT a.has_checkpoint AND (SELECT min(x.turns = y.turns)"
    "    FROM calls AS x JOIN calls AS y ON y.project = x.project AND y.round = x.round"
    "    WHERE x.project = a.project AND x.attempt = a.id AND y.attempt = l.id))) WHERE rank = 1)"
    " SELECT 'attempt', project, id, logged, NULL FROM twins"
    " UNION ALL SELECT 'run', t.project, c.id, logged || substr(c.id, length(t.id) + 1), logged"
    "  FROM twins AS t JOIN calls AS c ON c.project = t.project AND c.attempt = t.id"
    " UNION ALL SELECT 'review', t.project, r.id, r.id, logged"
    "  FROM twins AS t JOIN review AS r ON r.project = t.project AND r.attempt = t.id"
    "  WHERE r.reviewer = 'coach' ORDER BY 1, 2, 3";

/* A folder goes on counting rounds where the log of a resumed task opens another attempt. */
static const char resumed_calls_sql[] = TABLES_SQL
    " SELECT 'run', x.project, x.id, y.id, l.id, max(l.start_ms) FROM calls AS x"
    " JOIN attempts AS a ON a.project = x.project AND a.id = x.attempt"
    " JOIN attempts AS l ON l.project = a.project AND l.task = a.task AND l.id != a.id"
    " JOIN calls AS y ON y.project = l.project AND y.id = l.id || '/' || x.round"
    " WHERE x.round > 1 AND x.duration_ms IS NULL AND l.is_logged AND l.start_ms > a.start_ms"
    "  AND x.at_ms BETWEEN l.start_ms AND l.end_ms GROUP BY 2, 3 ORDER BY 2, 3";

static int fold_all(struct writer *writer, struct arena *arena, const char *sql, struct error *err)
{
    struct query query = query_open(writer->db, sql);
    ARRAY(struct twin) twins = { 0 }; /* all are read first, since folding changes the tables */

    while (query_next(&query)) {
        struct twin *twin = ARRAY_PUSH(arena, &twins);

        twin->type = query_take_text(&query, arena);
        twin->project = query_take_text(&query, arena);
        twin->id = query_take_text(&query, arena);
        twin->into = query_take_text(&query, arena);
        twin->attempt = query_take_text(&query, arena);
    }
    if (query_close(&query, err) < 0)
        return -1;
    for (size_t i = 0; i < twins.count; i++) {
        const struct twin *twin = &twins.items[i];
        struct fact into = fact_new(twin->type, twin->into);

        fact_set_text(&into, "project", twin->project);
        fact_set_text(&into, "attempt", twin->attempt);
        if (store_begin(writer->store, err) < 0 ||
            store_fold(writer->store, twin->id, &into, err) < 0)
            return -1;
    }
    return 0;
}

void guardkit_fold_twins(struct writer *writer)
{
    struct arena arena = { 0 };
    struct error err;

    if (!writer->has_failed && (fold_all(writer, &arena, twins_sql, &err) < 0 ||
                                fold_all(writer, &arena, resumed_calls_sql, &err) < 0))
        writer_fail(writer, &err);
    arena_free(&arena);
}
