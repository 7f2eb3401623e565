#include "schema/memory.h"

#include "base/text.h"

static const char load_sightings_sql[] =
    "SELECT id, analyzer, project, first_seen_ms, last_seen_ms, gate_severity"
    " FROM sightings ORDER BY id";

static const char save_sighting_sql[] =
    "INSERT INTO sightings (id, analyzer, project, first_seen_ms, last_seen_ms, gate_severity)"
    " VALUES (:id, :analyzer, :project, :first, :last, :gate)"
    " ON CONFLICT (id) DO UPDATE SET gate_severity = :gate,"
    " first_seen_ms = min(first_seen_ms, :first), last_seen_ms = max(last_seen_ms, :last)";

int sightings_load(sqlite3 *db, struct arena *arena, struct sightings *sightings, struct error *err)
{
    struct query query = query_open(db, load_sightings_sql);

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

int sightings_save(sqlite3 *db, const struct sightings *sightings, struct error *err)
{
    if (sightings->all.count == 0)
        return 0;
    if (sql_execute(db, "BEGIN IMMEDIATE", err) < 0)
        return -1;
    struct query query = query_open(db, save_sighting_sql);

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
    if (query_close(&query, err) == 0 && sql_execute(db, "COMMIT", err) == 0)
        return 0;
    sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return -1;
}

static const char load_nights_sql[] =
    "SELECT date, errors, warnings, news, figures FROM nights WHERE scope = :scope ORDER BY date";

static const char save_night_sql[] =
    "INSERT INTO nights (scope, date, errors, warnings, news, figures)"
    " VALUES (:scope, :date, :errors, :warnings, :news, :figures)"
    " ON CONFLICT (scope, date) DO UPDATE SET errors = :errors, warnings = :warnings,"
    " news = coalesce(:news, news), figures = :figures";

int nights_load(sqlite3 *db, struct arena *arena, const char *scope, struct nights *nights,
                struct error *err)
{
    struct query query = query_open(db, load_nights_sql);

    query_bind_text(&query, ":scope", scope);
    while (query_next(&query)) {
        struct night *night = ARRAY_PUSH(arena, nights);

        night->date = query_take_text(&query, arena);
        night->errors = query_take_integer(&query);
        night->warnings = query_take_integer(&query);
        night->news = query_take_text(&query, arena);
        night->figures = query_take_text(&query, arena);
    }
    return query_close(&query, err);
}

int nights_save(sqlite3 *db, const char *scope, const struct night *night, struct error *err)
{
    struct query query = query_open(db, save_night_sql);

    query_bind_text(&query, ":scope", scope);
    query_bind_text(&query, ":date", night->date);
    query_bind_integer(&query, ":errors", night->errors);
    query_bind_integer(&query, ":warnings", night->warnings);
    query_bind_text(&query, ":news", night->news);
    query_bind_text(&query, ":figures", night->figures);
    return query_finish(&query, err);
}

#define NOTICE_COLUMNS                                                                       \
    "id, state, seen_ms, analyzer, family, title, severity, turn_limit, since_ms, is_firm, " \
    "is_unsteady, deliveries"

static const char *const state_names[] = {
    [NOTICE_UNTOLD] = "untold", [NOTICE_OPEN] = "open",         [NOTICE_FADED] = "faded",
    [NOTICE_AGED] = "aged",     [NOTICE_ACCEPTED] = "accepted", [NOTICE_CLOSED] = "closed",
};

static const char load_notices_sql[] =
    "SELECT " NOTICE_COLUMNS " FROM notices WHERE scope = :scope AND kind = :kind ORDER BY id";
static const char save_notice_sql[] =
    "INSERT INTO notices (scope, kind, " NOTICE_COLUMNS
    ") VALUES (:scope, :kind, :id, :state, :seen,"
    " :analyzer, :family, :title, :severity, :turn_limit, :since, :is_firm,"
    " :is_unsteady, :deliveries)";

static enum notice_state parse_state(const char *name)
{
    enum notice_state state = NOTICE_UNTOLD;

    while (state < NOTICE_CLOSED && !text_equal(name, state_names[state]))
        state++;
    return state;
}

struct notice *notices_get(struct arena *arena, struct notices *notices, const char *id)
{
    struct notice *notice = map_get(&notices->by_id, id);

    if (notice)
        return notice;
    notice = arena_alloc(arena, sizeof *notice);
    *notice = (struct notice){
        .id = arena_strdup(arena, id),
        .state = NOTICE_UNTOLD,
        .seen_ms = UNKNOWN,
        .severity = UNKNOWN,
        .turn_limit = UNKNOWN,
        .since_ms = UNKNOWN,
    };
    *ARRAY_PUSH(arena, &notices->all) = notice;
    map_put(arena, &notices->by_id, notice->id, notice);
    return notice;
}

int notices_load(sqlite3 *db, struct arena *arena, const char *scope, struct notices *notices,
                 struct error *err)
{
    struct query query = query_open(db, load_notices_sql);

    query_bind_text(&query, ":scope", scope);
    query_bind_text(&query, ":kind", notices->kind);
    while (query_next(&query)) {
        struct notice *notice = notices_get(arena, notices, query_peek_text(&query));

        notice->state = parse_state(query_peek_text(&query));
        notice->seen_ms = query_take_integer(&query);
        notice->analyzer = query_take_text(&query, arena);
        notice->family = query_take_text(&query, arena);
        notice->title = query_take_text(&query, arena);
        notice->severity = query_take_integer(&query);
        notice->turn_limit = query_take_integer(&query);
        notice->since_ms = query_take_integer(&query);
        notice->is_firm = query_take_integer(&query) == 1;
        notice->is_unsteady = query_take_integer(&query) == 1;
        notice->deliveries = query_take_integer(&query);
    }
    return query_close(&query, err);
}

int notices_save(sqlite3 *db, const char *scope, const struct notices *notices, struct error *err)
{
    if (sql_run(db, "DELETE FROM notices WHERE scope = ?1 AND kind = ?2", scope, notices->kind,
                err) < 0)
        return -1;
    struct query query = query_open(db, save_notice_sql);

    query_bind_text(&query, ":scope", scope);
    query_bind_text(&query, ":kind", notices->kind);
    for (size_t i = 0; i < notices->all.count; i++) {
        const struct notice *notice = notices->all.items[i];

        if (notice->state == NOTICE_FORGOTTEN)
            continue;
        query_bind_text(&query, ":id", notice->id);
        query_bind_text(&query, ":state", state_names[notice->state]);
        query_bind_integer(&query, ":seen", notice->seen_ms);
        query_bind_text(&query, ":analyzer", notice->analyzer);
        query_bind_text(&query, ":family", notice->family);
        query_bind_text(&query, ":title", notice->title);
        query_bind_integer(&query, ":severity", notice->severity);
        query_bind_integer(&query, ":turn_limit", notice->turn_limit);
        query_bind_integer(&query, ":since", notice->since_ms);
        query_bind_integer(&query, ":is_firm", notice->is_firm);
        query_bind_integer(&query, ":is_unsteady", notice->is_unsteady);
        query_bind_integer(&query, ":deliveries", notice->deliveries);
        if (query_run(&query, err) < 0)
            break;
    }
    return query_close(&query, err);
}
