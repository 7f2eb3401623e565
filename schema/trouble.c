#include "schema/trouble.h"

#include <errno.h>
#include <sys/stat.h>

void trouble_leave_untouched(sqlite3 *db)
{
    const char *path = sqlite3_db_filename(db, "main");
    struct stat log;

    /* An empty log has nothing to copy, and only an ordinary closing removes it. */
    if (path && *path && stat(sqlite3_filename_wal(path), &log) == 0 && log.st_size > 0)
        sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

int trouble_with_damage(sqlite3 *db, const char *sign, struct error *err)
{
    error_set(err,
              "'%s' is damaged (%s) and was left as it is; restore a backup, or move it away and "
              "import again",
              sqlite3_db_filename(db, "main"), sign);
    trouble_leave_untouched(db);
    return -1;
}

static int blame_system(const char *path, int cause, struct error *err)
{
    errno = cause;
    return error_system(err, "'%s'", path);
}

/* SQLite does not keep the cause of a failed commit, but errno still holds it. */
static int blame_disk(sqlite3 *db, const char *path, struct error *err)
{
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EROFS)
        return blame_system(path, errno, err);
    return blame_system(path, sqlite3_system_errno(db) ? sqlite3_system_errno(db) : EIO, err);
}

int trouble_with_opening(sqlite3 *db, const char *path, struct error *err)
{
    const int cause = sqlite3_system_errno(db);

    /* When SQLite cannot create a file it tries to read it, and keeps only that second error. */
    if (cause != ENOENT && cause != 0)
        return blame_system(path, cause, err);
    return error_set(err, "'%s': its folder is read-only, or the disk is full", path);
}

int trouble_explain(sqlite3 *db, struct error *err)
{
    const char *path = sqlite3_db_filename(db, "main");

    switch (sqlite3_errcode(db)) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return trouble_with_damage(db, sqlite3_errmsg(db), err);
    case SQLITE_FULL:
        return blame_system(path, ENOSPC, err);
    case SQLITE_IOERR:
        return blame_disk(db, path, err);
    case SQLITE_CANTOPEN:
        return trouble_with_opening(db, path, err);
    case SQLITE_READONLY:
        return error_set(err, "'%s' or its folder is read-only", path);
    case SQLITE_BUSY:
        return error_set(err, "'%s' is locked by another writer; try again when that has ended",
                         path);
    default:
        return error_set(err, "%s", sqlite3_errmsg(db));
    }
}
