#include "schema/database.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "schema/rows.h"
#include "schema/store.h"

enum {
    APPLICATION_ID = 0x64627266, /* "dbrf" */
    BUSY_TIMEOUT_MS = 60000,
    RETRY_PAUSE_MS = 2,
    FIRST_REDACTED_FORMAT = 2,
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

/* Append only. A database whose user_version is N has had the first N. */
static const unsigned char *const migrations[] = { first_migration, second_migration };
static const int64_t format_version = COUNT_OF(migrations);

/* The files of schema/derived/, in the order of their names. */
static const unsigned char derived_sql[] = {
#include "schema/derived.sql.inc"
    0
};

/* In WAL mode, NORMAL can lose the last commit to a power cut; FULL cannot. */
static const char tuning_sql[] =
    "PRAGMA page_size = 16384; PRAGMA synchronous = FULL; PRAGMA cache_size = -8000;";

static const char identity_sql[] =
    "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
    " FROM pragma_application_id, pragma_user_version";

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
    if (*version > format_version)
        return error_set(err,
                         "'%s': a newer debrief wrote it (format %" PRId64
                         "; this one reads up to %" PRId64
                         "); it is unchanged, so upgrade debrief to use it",
                         path, *version, format_version);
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
    const bool holds_secrets = version > 0 && version < FIRST_REDACTED_FORMAT;

    for (; version < format_version; version++) {
        if (sql_execute(db, (const char *)migrations[version], err) < 0)
            return error_wrap(err, "migration %" PRId64 " failed", version + 1);
    }
    snprintf(stamp_sql, sizeof stamp_sql,
             "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64, APPLICATION_ID, version);
    if (layout_rebuild_views(db, err) < 0 || (holds_secrets && rewrite_secrets(db, err) < 0) ||
        sql_execute(db, stamp_sql, err) < 0 || sql_execute(db, "COMMIT", err) < 0)
        return -1;
    return holds_secrets ? sql_execute(db, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)", err) : 0;
}

/* SQLite's own handler asks ten times a second, and would miss the pause between two turns. */
static int wait_for_turn(void *context, int tries)
{
    (void)context;
    sqlite3_sleep(RETRY_PAUSE_MS);
    return tries < BUSY_TIMEOUT_MS / RETRY_PAUSE_MS;
}

void database_give_way(void)
{
    sqlite3_sleep(5 * RETRY_PAUSE_MS);
}

/* Otherwise damage shows only once it is read, and an import could build on it until then. */
static int check_pages(sqlite3 *db, struct error *err)
{
    struct query query = query_open(db, "PRAGMA quick_check(1)");
    const bool is_sound = query_next(&query) && text_equal(query_peek_text(&query), "ok");

    if (query_close(&query, err) < 0)
        return -1;
    return is_sound ? 0 : sql_damage_error(db, "a page is malformed", err);
}

static int prepare(sqlite3 *db, bool must_check, struct error *err)
{
    int64_t version = 0;
    struct stat status;

    sqlite3_busy_handler(db, wait_for_turn, NULL);
    if (read_version(db, &version, err) < 0 || sql_execute(db, tuning_sql, err) < 0)
        return -1;
    const bool is_current = version == format_version;
    const bool is_small = stat(sqlite3_db_filename(db, "main"), &status) == 0 &&
                          status.st_size <= MOST_BYTES_ALWAYS_CHECKED;

    if ((must_check || !is_current || is_small) && check_pages(db, err) < 0)
        return -1;
    if (is_current || sqlite3_db_readonly(db, "main"))
        return 0;
    if (use_write_ahead_log(db, err) < 0 || sql_execute(db, "BEGIN IMMEDIATE", err) < 0)
        return -1;
    return apply_migrations(db, err);
}

/* Reading in WAL mode would make files beside it. Without a log there is no writer to mind. */
bool database_connect_read_only(const char *path, sqlite3 **db)
{
    const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    struct arena arena = { 0 };
    struct buf uri = { 0 };
    const bool has_log = file_exists(arena_printf(&arena, "%s-wal", path));
    const bool lacks_index = has_log && !file_exists(arena_printf(&arena, "%s-shm", path));

    buf_puts(&uri, "file:");
    for (const char *at = path; *at; at++)
        buf_printf(&uri, "%%%02X", (unsigned char)*at);
    if (!has_log || lacks_index)
        buf_puts(&uri, has_log ? "?vfs=unix-none" : "?immutable=1");
    const bool is_open = sqlite3_open_v2(buf_finish(&uri, &arena), db, flags, NULL) == SQLITE_OK;

    /* The index of a copied log is then kept in memory. */
    if (is_open && lacks_index)
        sqlite3_exec(*db, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
    arena_free(&arena);
    return is_open;
}

static int connect_to(const char *path, bool may_write, bool must_check, sqlite3 **out,
                      struct error *err)
{
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    sqlite3 *db = NULL;
    const bool is_open = may_write ? sqlite3_open_v2(path, &db, flags, NULL) == SQLITE_OK
                                   : database_connect_read_only(path, &db);

    if ((is_open ? prepare(db, must_check, err) : sql_opening_error(db, path, err)) < 0) {
        if (is_open)
            sql_leave_untouched(db);
        sqlite3_close(db);
        return -1;
    }
    *out = db;
    return 0;
}

/* A read-only database of an earlier format gives way to an upgraded copy that has no name. */
static int upgrade_in_copy(struct arena *arena, sqlite3 **db, struct error *err)
{
    char *path = arena_printf(arena, "%s/debrief-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    const int descriptor = mkstemp(path);

    if (descriptor < 0)
        return error_system(err, "cannot make '%s' to upgrade a copy in", path);
    close(descriptor);
    int result = sql_run(*db, "VACUUM INTO ?1", path, NULL, err);

    for (int may_write = 1; may_write >= 0 && result == 0; may_write--) {
        sqlite3_close(*db);
        *db = NULL;
        result = connect_to(path, may_write, false, db, err);
    }
    unlink(path);
    return result;
}

static int open_file(const char *path, bool must_check, sqlite3 **out, struct error *err)
{
    struct arena arena = { 0 };
    const bool may_write = !file_exists(path) || (access(path, W_OK) == 0 &&
                                                  access(path_folder(&arena, path), W_OK) == 0);
    int64_t version = format_version;

    /* The statistics take a lock around every allocation. This fails harmlessly a second time. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    int result = connect_to(path, may_write, must_check, out, err);

    if (result == 0 && !may_write)
        result = read_version(*out, &version, err);
    if (result == 0 && version < format_version)
        result = upgrade_in_copy(&arena, out, err);
    arena_free(&arena);
    return result < 0 ? error_wrap(err, "cannot open database") : 0;
}

int database_open(const char *path, sqlite3 **out, struct error *err)
{
    return open_file(path, false, out, err);
}

int database_open_checked(const char *path, sqlite3 **out, struct error *err)
{
    return open_file(path, true, out, err);
}

/* What the other has seen and told stays so, where this one has no word of its own on it. */
static const char notes_sql[] = "INSERT OR IGNORE INTO sightings SELECT * FROM other.sightings;"
                                "INSERT OR IGNORE INTO notices SELECT * FROM other.notices;"
                                "INSERT OR IGNORE INTO nights SELECT * FROM other.nights;"
                                "COMMIT; DETACH other";

int database_take_in(sqlite3 *db, const char *path, struct error *err)
{
    sqlite3 *other = NULL;
    int result = database_open_checked(path, &other, err);

    if (result == 0)
        result = rewrite_take_in(db, other, err);
    sqlite3_close(other);
    if (result < 0 || sql_execute(db, "COMMIT", err) < 0 ||
        sql_run(db, "ATTACH ?1 AS other", path, NULL, err) < 0 || sql_begin_writing(db, err) < 0)
        return -1;
    return sql_execute(db, notes_sql, err);
}

static int add_price(sqlite3 *db, const struct price *price, struct error *err)
{
    const double amounts[] = { price->input, price->cache_write_5m, price->cache_write_1h,
                               price->cache_read, price->output };
    struct query query = query_open(
        db, "INSERT INTO configured_price VALUES (:id, 'input', ?), (:id, 'cache_write_5m', ?),"
            " (:id, 'cache_write_1h', ?), (:id, 'cache_read', ?), (:id, 'output', ?)");

    query_bind_text(&query, ":id", price->model);
    /* SQLite stores NAN as null. */
    for (int i = 0; i < (int)COUNT_OF(amounts); i++)
        sqlite3_bind_double(query.statement, 2 + i, amounts[i]);
    return query_finish(&query, err);
}

int derived_create(sqlite3 *db, const struct settings *settings, struct error *err)
{
    const struct price cheap = { settings->delegation.cheap_model, NAN, NAN, NAN, NAN, NAN };
    int64_t present = 0;
    int result = sql_integer(db, "SELECT count(*) FROM sqlite_temp_master", &present, err);

    if (result < 0 || present > 0)
        return result;
    result = sql_execute(db, (const char *)derived_sql, err);
    for (size_t i = 0; result == 0 && i < settings->prices.count; i++)
        result = add_price(db, &settings->prices.items[i], err);
    return result == 0 && cheap.model ? add_price(db, &cheap, err) : result;
}
