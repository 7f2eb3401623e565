#include "schema/database.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "schema/layout.h"
#include "schema/trouble.h"

enum {
    APPLICATION_ID = 0x64627266, /* "dbrf" */
    BUSY_TIMEOUT_MS = 60000,
    RETRY_PAUSE_MS = 10,
    MOST_BYTES_ALWAYS_CHECKED = 2 * 1024 * 1024 /* takes about 5 ms */
};

static const unsigned char first_migration[] = {
#include "schema/migrations/001-first.sql.inc"
    0
};

static const unsigned char second_migration[] = {
#include "schema/migrations/002-second.sql.inc"
    0
};

/* Append only. A database of format version N has had the first N. */
static const unsigned char *const migrations[] = { first_migration, second_migration };

/* In WAL mode, NORMAL can lose the last commit to a power cut; FULL cannot. */
static const char tuning_sql[] =
    "PRAGMA page_size = 16384; PRAGMA synchronous = FULL; PRAGMA cache_size = -40000;";

static const char identity_sql[] =
    "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
    " FROM pragma_application_id, pragma_user_version";

/* The number of migrations, which is kept as the file's user_version. */
static int64_t format_version(void)
{
    return (int64_t)COUNT_OF(migrations);
}

static int read_version(sqlite3 *db, int64_t *version, struct error *err)
{
    struct query query = query_open(db, identity_sql);
    const char *path = sqlite3_db_filename(db, "main");
    bool is_ours = false;

    if (query_next(&query)) {
        const int64_t application = query_take_integer(&query);

        *version = query_take_integer(&query);
        is_ours = application == APPLICATION_ID ? *version > 0
                                                : *version == 0 && query_take_integer(&query) == 0;
    }
    if (query_close(&query, err) < 0)
        return -1;
    if (!is_ours)
        return error_set(err, "'%s' is not a debrief database; name another file with --db", path);
    if (*version > format_version())
        return error_set(err,
                         "'%s': a newer debrief wrote it (format %" PRId64
                         "; this one reads up to %" PRId64
                         "); it is unchanged, so upgrade debrief to use it",
                         path, *version, format_version());
    return 0;
}

/* SQLite does not wait for the lock that this needs, so two first runs at once must retry. */
static int use_write_ahead_log(sqlite3 *db, struct error *err)
{
    const int64_t deadline_ms = timestamp_monotonic() + BUSY_TIMEOUT_MS;

    while (sql_execute(db, "PRAGMA journal_mode = WAL", err) < 0) {
        if (sqlite3_errcode(db) != SQLITE_BUSY || timestamp_monotonic() > deadline_ms)
            return -1;
        sqlite3_sleep(RETRY_PAUSE_MS);
    }
    return 0;
}

static int apply_migrations(sqlite3 *db, struct error *err)
{
    char stamp_sql[128];
    int64_t version = 0;

    /* Again, now under the lock: another process may have been first. */
    if (read_version(db, &version, err) < 0 || layout_extend_tables(db, err) < 0)
        return -1;
    for (; version < format_version(); version++) {
        if (sql_execute(db, (const char *)migrations[version], err) < 0)
            return error_wrap(err, "migration %" PRId64 " failed", version + 1);
    }
    snprintf(stamp_sql, sizeof stamp_sql,
             "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64, APPLICATION_ID, version);
    return layout_rebuild_views(db, err) < 0 ? -1 : sql_execute(db, stamp_sql, err);
}

static bool is_small(sqlite3 *db)
{
    struct stat status;

    return stat(sqlite3_db_filename(db, "main"), &status) == 0 &&
           status.st_size <= MOST_BYTES_ALWAYS_CHECKED;
}

/* Otherwise damage shows only once it is read, and an import could build on it until then. */
static int check_pages(sqlite3 *db, struct error *err)
{
    struct query query = query_open(db, "PRAGMA quick_check(1)");
    const bool is_sound = query_next(&query) && text_equal(query_peek_text(&query), "ok");

    if (query_close(&query, err) < 0)
        return -1;
    return is_sound ? 0 : trouble_with_damage(db, "a page is malformed", err);
}

static int prepare(sqlite3 *db, bool must_check, struct error *err)
{
    int64_t version = 0;

    sqlite3_busy_timeout(db, BUSY_TIMEOUT_MS);
    if (read_version(db, &version, err) < 0 || sql_execute(db, tuning_sql, err) < 0)
        return -1;
    const bool is_current = version == format_version();

    if ((must_check || !is_current || is_small(db)) && check_pages(db, err) < 0)
        return -1;
    if (is_current)
        return 0;
    if (use_write_ahead_log(db, err) < 0 || sql_execute(db, "BEGIN IMMEDIATE", err) < 0)
        return -1;
    return apply_migrations(db, err) < 0 ? -1 : sql_execute(db, "COMMIT", err);
}

static int open_file(const char *path, bool must_check, sqlite3 **out, struct error *err)
{
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    sqlite3 *db = NULL;

    /* The statistics take a lock around every allocation. This fails harmlessly a second time. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    const bool is_open = sqlite3_open_v2(path, &db, flags, NULL) == SQLITE_OK;

    if ((is_open ? prepare(db, must_check, err) : trouble_with_opening(db, path, err)) < 0) {
        if (is_open)
            trouble_leave_untouched(db);
        sqlite3_close(db);
        return error_wrap(err, "cannot open database");
    }
    *out = db;
    return 0;
}

int database_open(const char *path, sqlite3 **out, struct error *err)
{
    return open_file(path, false, out, err);
}

int database_open_checked(const char *path, sqlite3 **out, struct error *err)
{
    return open_file(path, true, out, err);
}
