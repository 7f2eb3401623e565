/* The importers as `debrief ingest` drives them, but from memory and into memory. */
#include "fuzz.h"
#include "ingest/formats/junit/junit.h"
#include "schema/database.h"

static const char emptying_sql[] =
    "SELECT group_concat(printf('DELETE FROM \"%w\";', name), '') FROM sqlite_master"
    " WHERE type = 'table'";

struct settings fuzz_settings(struct arena *arena)
{
    struct settings settings = default_settings;

    settings.top = "/srv/shop";
    settings.threads = 1;
    settings.now_ms = timestamp_parse("2026-03-22T08:00:00Z", ZONE_UTC);
    settings.limits.keys = text_split(arena, "max_turns,maxSessionTurns,step_limit", ',');
    return settings;
}

sqlite3 *fuzz_database(void)
{
    static sqlite3 *db;
    static struct query emptying;
    static int changes_when_empty;
    struct error err;

    if (!db) {
        REQUIRE_SUCCESS(database_open(":memory:", &db, &err), &err);
        emptying = query_open(db, emptying_sql);
    }
    if (sqlite3_total_changes(db) != changes_when_empty) {
        REQUIRE(query_next(&emptying));
        REQUIRE_SUCCESS(sql_execute(db, query_peek_text(&emptying), &err), &err);
        REQUIRE_SUCCESS(query_rewind(&emptying, &err), &err);
        changes_when_empty = sqlite3_total_changes(db);
    }
    return db;
}

static void import_file(const struct reading *reading, struct arena *arena, const char *bytes,
                        size_t size)
{
    const struct provenance provenance = { origins_find(reading->origins, NULL),
                                           reading->settings->now_ms, "mtime" };
    struct file_record record = { .path = "/srv/shop/input", .label = "input" };

    reading_version(reading, &provenance, bytes, size, &record, arena);
    if (record.outcome == FILE_FAILED || record.outcome == FILE_UNRECOGNISED)
        REQUIRE(record.facts == 0 && record.notes.count == 1 && *record.notes.items[0].message);
}

sqlite3 *fuzz_import(struct arena *arena, const char *text, size_t length)
{
    const struct settings settings = fuzz_settings(arena);
    const char *const end = text + length;
    sqlite3 *db = fuzz_database();
    struct repositories known = { .arena = arena, .db_path = "" };
    struct origins origins;
    struct writer writer;
    struct junit_shared junit = { 0 };
    const struct reading reading = { &settings, &origins, &writer, &junit };
    struct error err;

    origins_init(&origins, &settings, &known);
    writer_init(&writer, db);
    while (text < end) {
        const char *file_end = text_or(memchr(text, '\f', (size_t)(end - text)), end);

        import_file(&reading, arena, text, (size_t)(file_end - text));
        text = file_end + 1;
    }
    /* A bad file may be refused, but must never cost the others their import. */
    REQUIRE_SUCCESS(writer_close(&writer, &err), &err);
    arena_free(&junit.arena);
    origins_free(&origins);
    return db;
}
