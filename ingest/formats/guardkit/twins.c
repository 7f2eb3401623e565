#include "ingest/formats/guardkit/twins.h"

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

/*
 * Only a log knows a feature run or how long a call took. A round's state is written a moment
 * after the log's last timestamp, and the middle of an attempt is safer than either end.
 */
#define TABLES_SQL                                                                             \
    "WITH calls AS MATERIALIZED (SELECT project, id, attempt, round, turns, duration_ms,"      \
    "  iif(time_basis = 'recorded', time_ms, NULL) AS at_ms FROM run"                          \
    "  WHERE role = 'player' AND instr(id, attempt || '/') = 1),"                              \
    " attempts AS MATERIALIZED (SELECT a.project, a.id, a.task,"                               \
    "  a.epic_run IS NOT NULL OR a.timed_out IS 0 OR count(c.duration_ms) > 0 AS is_logged,"   \
    "  length(a.id) - length(a.task) = 9 AS has_checkpoint,"                                   \
    "  iif(a.time_basis = 'recorded', a.time_ms, NULL) AS start_ms,"                           \
    "  (a.time_ms + coalesce(a.end_time_ms, a.time_ms)) / 2 AS middle_ms,"                     \
    "  coalesce(a.end_time_ms, max(c.at_ms + ifnull(c.duration_ms, 0)), a.time_ms) + 5000 AS " \
    "end_ms"                                                                                   \
    "  FROM attempt AS a LEFT JOIN calls AS c ON c.project = a.project AND c.attempt = a.id"   \
    "  WHERE instr(a.id, a.task || '@') = 1 GROUP BY a.project, a.id)"

/*
 * A task has one attempt at a time. Where the log has no times, the calls of the two must have
 * taken the same turns. Each row is a project, an id, and the id to fold it into.
 */
static const char attempts_sql[] = TABLES_SQL
    " SELECT project, id, logged FROM (SELECT a.project, a.id, l.id AS logged, row_number()"
    "  OVER (PARTITION BY a.project, a.id ORDER BY l.start_ms DESC, l.id) AS rank"
    "  FROM attempts AS a JOIN attempts AS l ON l.project = a.project AND l.task = a.task"
    "  WHERE l.is_logged AND NOT a.is_logged AND NOT (a.has_checkpoint AND l.has_checkpoint)"
    "  AND iif(a.start_ms IS NOT NULL AND l.start_ms IS NOT NULL,"
    "   a.middle_ms BETWEEN l.start_ms AND l.end_ms,"
    "   NOT l.has_checkpoint AND NOT a.has_checkpoint AND (SELECT min(x.turns = y.turns)"
    "    FROM calls AS x JOIN calls AS y ON y.project = x.project AND y.round = x.round"
    "    WHERE x.project = a.project AND x.attempt = a.id AND y.attempt = l.id)))"
    " WHERE rank = 1 ORDER BY 1, 2";

/* A folder goes on counting rounds where the log of a resumed task opens another attempt. */
static const char resumed_calls_sql[] = TABLES_SQL
    " SELECT x.project, x.id, y.id, max(l.start_ms) FROM calls AS x"
    " JOIN attempts AS a ON a.project = x.project AND a.id = x.attempt"
    " JOIN attempts AS l ON l.project = a.project AND l.task = a.task AND l.id != a.id"
    " JOIN calls AS y ON y.project = l.project AND y.id = l.id || '/' || x.round"
    " WHERE x.round > 1 AND x.duration_ms IS NULL AND l.is_logged AND l.start_ms > a.start_ms"
    "  AND x.at_ms BETWEEN l.start_ms AND l.end_ms GROUP BY 1, 2 ORDER BY 1, 2";

static const char calls_sql[] = "SELECT project, id, attempt FROM run"
                                " WHERE role = 'player' AND instr(id, attempt || '/') = 1"
                                " ORDER BY 1, 2";

static const char reviews_sql[] = "SELECT project, id, attempt FROM review"
                                  " WHERE reviewer = 'coach' AND attempt IS NOT NULL ORDER BY 1, 2";

/* A row of one of those queries. */
struct link {
    const char *project;
    const char *id;
    const char *other;
};

struct links {
    struct link *items;
    size_t count;
    size_t capacity;
};

struct folding {
    struct writer *writer;
    struct arena arena;
    struct map logged; /* the log's attempt, by the project and id of the artifacts' */
    struct error err;
};

/* All are read first, since folding changes the tables. */
static int load_links(struct folding *folding, const char *sql, struct links *links)
{
    struct query query = query_open(folding->writer->db, sql);

    while (query_next(&query)) {
        struct link *link = ARRAY_PUSH(&folding->arena, links);

        link->project = query_take_text(&query, &folding->arena);
        link->id = query_take_text(&query, &folding->arena);
        link->other = query_take_text(&query, &folding->arena);
    }
    return query_close(&query, &folding->err);
}

static const char *key_of(struct folding *folding, const char *project, const char *attempt)
{
    return arena_printf(&folding->arena, "%s\n%s", text_or(project, ""), attempt);
}

static int fold(struct folding *folding, const struct link *link, struct fact into)
{
    struct store *store = folding->writer->store;

    fact_set_text(&into, "project", link->project);
    if (store_begin(store, &folding->err) < 0)
        return -1;
    return store_fold(store, link->id, &into, &folding->err);
}

static int fold_attempts(struct folding *folding)
{
    struct links twins = { 0 };
    int result = load_links(folding, attempts_sql, &twins);

    for (size_t i = 0; result == 0 && i < twins.count; i++) {
        struct link *twin = &twins.items[i];

        map_put(&folding->arena, &folding->logged, key_of(folding, twin->project, twin->id), twin);
        result = fold(folding, twin, fact_new("attempt", twin->other));
    }
    return result;
}

/* A call's id starts with its attempt's, and a review's does not. */
static int move_to_logged_attempts(struct folding *folding, const char *type_name, const char *sql)
{
    struct links parts = { 0 };
    int result = folding->logged.count > 0 ? load_links(folding, sql, &parts) : 0;

    for (size_t i = 0; result == 0 && i < parts.count; i++) {
        const struct link *part = &parts.items[i];
        const struct link *twin =
            map_get(&folding->logged, key_of(folding, part->project, part->other));

        if (!twin)
            continue;
        const char *id =
            text_equal(type_name, "run")
                ? arena_printf(&folding->arena, "%s%s", twin->other, part->id + strlen(twin->id))
                : part->id;
        struct fact into = fact_new(type_name, id);

        fact_set_text(&into, "attempt", twin->other);
        result = fold(folding, part, into);
    }
    return result;
}

static int fold_resumed_calls(struct folding *folding)
{
    struct links calls = { 0 };
    int result = load_links(folding, resumed_calls_sql, &calls);

    for (size_t i = 0; result == 0 && i < calls.count; i++) {
        const char *id = calls.items[i].other;
        struct fact into = fact_new("run", id);

        fact_set_text(&into, "attempt", path_folder(&folding->arena, id));
        result = fold(folding, &calls.items[i], into);
    }
    return result;
}

void guardkit_fold_twins(struct writer *writer)
{
    struct folding folding = { writer };

    if (!writer->has_failed &&
        (fold_attempts(&folding) < 0 || move_to_logged_attempts(&folding, "run", calls_sql) < 0 ||
         move_to_logged_attempts(&folding, "review", reviews_sql) < 0 ||
         fold_resumed_calls(&folding) < 0))
        writer_fail(writer, &folding.err);
    arena_free(&folding.arena);
}
