#include "schema/notices.h"

#include "base/text.h"

#define COLUMNS                                                                              \
    "id, state, seen_ms, analyzer, family, title, severity, turn_limit, since_ms, is_firm, " \
    "is_unsteady, deliveries"

static const char *const state_names[] = {
    [NOTICE_UNTOLD] = "untold", [NOTICE_OPEN] = "open",         [NOTICE_FADED] = "faded",
    [NOTICE_AGED] = "aged",     [NOTICE_ACCEPTED] = "accepted", [NOTICE_CLOSED] = "closed",
};

static const char load_sql[] =
    "SELECT " COLUMNS " FROM notices WHERE scope = :scope AND kind = :kind ORDER BY id";
static const char clear_sql[] = "DELETE FROM notices WHERE scope = :scope AND kind = :kind";
static const char save_sql[] =
    "INSERT INTO notices (scope, kind, " COLUMNS ") VALUES (:scope, :kind, :id, :state, :seen,"
    " :analyzer, :family, :title, :severity, :turn_limit, :since, :is_firm,"
    " :is_unsteady, :deliveries)";

static struct query open_for(sqlite3 *db, const char *sql, const char *scope,
                             const struct notices *notices)
{
    struct query query = query_open(db, sql);

    query_bind_text(&query, ":scope", scope);
    query_bind_text(&query, ":kind", notices->kind);
    return query;
}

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
    struct query query = open_for(db, load_sql, scope, notices);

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

static int save_one(struct query *query, const struct notice *notice, struct error *err)
{
    query_bind_text(query, ":id", notice->id);
    query_bind_text(query, ":state", state_names[notice->state]);
    query_bind_integer(query, ":seen", notice->seen_ms);
    query_bind_text(query, ":analyzer", notice->analyzer);
    query_bind_text(query, ":family", notice->family);
    query_bind_text(query, ":title", notice->title);
    query_bind_integer(query, ":severity", notice->severity);
    query_bind_integer(query, ":turn_limit", notice->turn_limit);
    query_bind_integer(query, ":since", notice->since_ms);
    query_bind_integer(query, ":is_firm", notice->is_firm);
    query_bind_integer(query, ":is_unsteady", notice->is_unsteady);
    query_bind_integer(query, ":deliveries", notice->deliveries);
    return query_run(query, err);
}

int notices_save(sqlite3 *db, const char *scope, const struct notices *notices, struct error *err)
{
    struct query clear = open_for(db, clear_sql, scope, notices);

    if (query_finish(&clear, err) < 0)
        return -1;
    struct query query = open_for(db, save_sql, scope, notices);

    for (size_t i = 0; i < notices->all.count; i++) {
        const struct notice *notice = notices->all.items[i];

        if (notice->state != NOTICE_FORGOTTEN && save_one(&query, notice, err) < 0)
            break;
    }
    return query_close(&query, err);
}
