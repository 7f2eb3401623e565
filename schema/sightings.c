#include "schema/sightings.h"

static const char load_sql[] =
    "SELECT id, analyzer, project, first_seen_ms, last_seen_ms, gate_severity"
    " FROM sightings ORDER BY id";

static const char save_sql[] =
    "INSERT INTO sightings (id, analyzer, project, first_seen_ms, last_seen_ms, gate_severity)"
    " VALUES (:id, :analyzer, :project, :first, :last, :gate)"
    " ON CONFLICT (id) DO UPDATE SET gate_severity = :gate,"
    " first_seen_ms = min(first_seen_ms, :first), last_seen_ms = max(last_seen_ms, :last)";

int sightings_load(sqlite3 *db, struct arena *arena, struct sightings *sightings, struct error *err)
{
    struct query query = query_open(db, load_sql);

    while (query_next(&query)) {
        struct sighting *sighting = arena_alloc(arena, sizeof *sighting);

        sighting->id = query_take_text(&query, arena);
        sighting->analyzer = query_take_text(&query, arena);
        sighting->project = query_take_text(&query, arena);
        sighting->first_seen_ms = query_take_integer(&query);
        sighting->last_seen_ms = query_take_integer(&query);
        sighting->gate_severity = query_take_integer(&query);
        *ARRAY_PUSH(arena, &sightings->all) = sighting;
        map_put(arena, &sightings->by_id, sighting->id, sighting);
    }
    return query_close(&query, err);
}

static int save_each(sqlite3 *db, const struct sightings *sightings, struct error *err)
{
    struct query query = query_open(db, save_sql);

    for (size_t i = 0; i < sightings->all.count; i++) {
        const struct sighting *sighting = sightings->all.items[i];

        query_bind_text(&query, ":id", sighting->id);
        query_bind_text(&query, ":analyzer", sighting->analyzer);
        query_bind_text(&query, ":project", sighting->project);
        query_bind_integer(&query, ":first", sighting->first_seen_ms);
        query_bind_integer(&query, ":last", sighting->last_seen_ms);
        query_bind_integer(&query, ":gate", sighting->gate_severity);
        if (query_run(&query, err) < 0)
            break;
    }
    return query_close(&query, err);
}

int sightings_save(sqlite3 *db, const struct sightings *sightings, struct error *err)
{
    struct error ignored;

    if (sightings->all.count == 0)
        return 0;
    if (sql_execute(db, "BEGIN IMMEDIATE", err) < 0)
        return -1;
    if (save_each(db, sightings, err) == 0 && sql_execute(db, "COMMIT", err) == 0)
        return 0;
    sql_execute(db, "ROLLBACK", &ignored);
    return -1;
}
