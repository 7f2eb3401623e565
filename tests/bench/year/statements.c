/*
 * Two thirds of a small night go into compiling the same SQL again. The linker's --wrap sends the
 * product's calls here, where a statement is kept for as long as its database is open.
 */
#include <sqlite3.h>

#include "base/map.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names */
typedef int preparer(sqlite3 *, const char *, int, sqlite3_stmt **, const char **);
preparer __real_sqlite3_prepare_v2, __wrap_sqlite3_prepare_v2;
int __real_sqlite3_finalize(sqlite3_stmt *statement);
int __wrap_sqlite3_finalize(sqlite3_stmt *statement);
int __real_sqlite3_close(sqlite3 *db);
int __wrap_sqlite3_close(sqlite3 *db);

static struct arena arena;
static struct map idle; /* by its SQL: a list of the statements that are not in use */

struct kept {
    sqlite3_stmt *statement;
    struct kept *next;
};

int __wrap_sqlite3_prepare_v2(sqlite3 *db, const char *sql, int length, sqlite3_stmt **statement,
                              const char **rest)
{
    struct kept *list = length < 0 && !rest ? map_get(&idle, sql) : NULL;

    if (!list || !list->next)
        return __real_sqlite3_prepare_v2(db, sql, length, statement, rest);
    *statement = list->next->statement;
    list->next = list->next->next;
    return SQLITE_OK;
}

int __wrap_sqlite3_finalize(sqlite3_stmt *statement)
{
    if (!statement)
        return SQLITE_OK;
    struct kept *list = map_get(&idle, sqlite3_sql(statement));
    struct kept *kept = arena_alloc(&arena, sizeof *kept);

    if (!list) {
        list = arena_alloc(&arena, sizeof *list);
        map_put(&arena, &idle, arena_strdup(&arena, sqlite3_sql(statement)), list);
    }
    *kept = (struct kept){ statement, list->next };
    list->next = kept;
    const int status = sqlite3_reset(statement);

    sqlite3_clear_bindings(statement);
    return status;
}

int __wrap_sqlite3_close(sqlite3 *db)
{
    while (sqlite3_next_stmt(db, NULL))
        __real_sqlite3_finalize(sqlite3_next_stmt(db, NULL));
    idle = (struct map){ 0 };
    arena_reset(&arena);
    return __real_sqlite3_close(db);
}
/* NOLINTEND(bugprone-reserved-identifier) */
