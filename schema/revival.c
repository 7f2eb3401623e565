#include "schema/revival.h"

#include "schema/fact.h"

#define UNLIST_SQL                                                                   \
    "UPDATE %s_facts SET replaces = (SELECT nullif(json_group_array(value), '[]')"   \
    "  FROM json_each(replaces) WHERE value <> :id)"                                 \
    " WHERE replaces IS NOT NULL AND :id IN (SELECT value FROM json_each(replaces))" \
    " AND project = (SELECT key FROM names WHERE name = :project)"

int revival_allow(sqlite3 *db, const char *type, const char *project, const char *id,
                  struct error *err)
{
    struct query forget =
        query_open(db, "DELETE FROM replaced WHERE type = :type AND hash = :hash");

    query_bind_text(&forget, ":type", type);
    query_bind_integer(&forget, ":hash", fact_identity_hash(project, id));
    if (query_finish(&forget, err) < 0)
        return -1;
    struct arena arena = { 0 };
    struct query unlist = query_open(db, arena_printf(&arena, UNLIST_SQL, type));

    arena_free(&arena);
    query_bind_text(&unlist, ":project", project);
    query_bind_text(&unlist, ":id", id);
    return query_finish(&unlist, err);
}
