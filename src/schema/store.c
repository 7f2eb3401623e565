#include "schema/store.h"

#include "base/map.h"
#include "base/member.h"
#include "base/text.h"
#include "schema/ending.h"
#include "schema/exports.h"
#include "schema/layout.h"
#include "schema/merge.h"
#include "schema/test_results.h"
#include "schema/test_writer.h"

/* The statements of one fact type, prepared on first use. */
enum statement {
    INSERT_NEW,
    OVERWRITE,
    SELECT_ONE,
    DELETE_ONE,
    SELECT_HEIR,
    NOTE_REPLACED,
    STATEMENT_COUNT
};

enum {
    MOST_HEIRS_IN_LINE = 16 /* events can replace each other in a circle */
};

struct store {
    sqlite3 *db;
    sqlite3_stmt **statements; /* STATEMENT_COUNT for each type */
    sqlite3_stmt *add_name;
    struct arena names_arena;
    struct map name_keys;      /* text to its key in `names` */
    struct test_writer *tests; /* opened on first use */
    struct arena scratch;
    int64_t last_export; /* cannot change while a transaction is open */
    int64_t added;
    int64_t added_at_mark;
};

/* The update changes nothing, but makes RETURNING give the key of a known name too. */
static const char add_name_sql[] = "INSERT INTO names (name) VALUES (?1)"
                                   " ON CONFLICT DO UPDATE SET name = name RETURNING key";

struct store *store_new(sqlite3 *db)
{
    struct store *store = xcalloc(1, sizeof *store);

    store->db = db;
    store->statements = xcalloc(fact_type_count * STATEMENT_COUNT, sizeof(sqlite3_stmt *));
    return store;
}

static int flush_tests(struct store *store, struct error *err)
{
    return store->tests ? test_writer_flush(store->tests, err) : 0;
}

static void forget_tests(struct store *store)
{
    if (store->tests)
        test_writer_close(store->tests);
    store->tests = NULL;
}

void store_free(struct store *store)
{
    forget_tests(store);
    for (size_t i = 0; i < fact_type_count * STATEMENT_COUNT; i++)
        sqlite3_finalize(store->statements[i]);
    sqlite3_finalize(store->add_name);
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    arena_free(&store->names_arena);
    arena_free(&store->scratch);
    free(store->statements);
    free(store);
}

int store_begin(struct store *store, struct error *err)
{
    if (!sqlite3_get_autocommit(store->db))
        return 0;
    if (sql_execute(store->db, "BEGIN IMMEDIATE", err) < 0)
        return -1;
    struct query query = query_open(store->db, "SELECT " LAST_EXPORT_SQL);

    if (query_next(&query))
        store->last_export = query_take_integer(&query);
    return query_close(&query, err);
}

int store_commit(struct store *store, struct error *err)
{
    if (flush_tests(store, err) < 0)
        return -1;
    return sqlite3_get_autocommit(store->db) ? 0 : sql_execute(store->db, "COMMIT", err);
}

int store_mark(struct store *store, struct error *err)
{
    store->added_at_mark = store->added;
    if (store_begin(store, err) < 0 || flush_tests(store, err) < 0)
        return -1;
    return sql_execute(store->db, "SAVEPOINT file", err);
}

int store_release_mark(struct store *store, bool undo, struct error *err)
{
    if (!undo)
        return sql_execute(store->db, "RELEASE file", err);
    store->added = store->added_at_mark;
    store->name_keys = (struct map){ 0 };
    arena_reset(&store->names_arena);
    forget_tests(store);
    return sql_execute(store->db, "ROLLBACK TO file; RELEASE file", err);
}

int64_t store_added(const struct store *store)
{
    return store->added;
}

static const char *statement_sql(struct arena *arena, const struct fact_type *type,
                                 enum statement which)
{
    switch (which) {
    case INSERT_NEW:
        return layout_insert_sql(arena, type, "IGNORE");
    case OVERWRITE:
        return layout_insert_sql(arena, type, "REPLACE");
    case SELECT_ONE:
        return layout_select_sql(arena, type, "WHERE hash = ?1");
    case DELETE_ONE:
        return arena_printf(arena, "DELETE FROM %s_facts WHERE hash = ?1", type->name);
    case SELECT_HEIR:
        return arena_printf(arena, "SELECT heir FROM replaced WHERE type = '%s' AND hash = ?1",
                            type->name);
    default:
        return arena_printf(arena, "INSERT OR IGNORE INTO replaced VALUES ('%s', ?1, ?2)",
                            type->name);
    }
}

/* With the hash bound. NULL if it cannot be prepared, which the next step reports. */
static sqlite3_stmt *statement_for(struct store *store, const struct fact_type *type,
                                   enum statement which, int64_t hash)
{
    sqlite3_stmt **slot = &store->statements[(size_t)(type - fact_types) * STATEMENT_COUNT + which];

    if (!*slot)
        sqlite3_prepare_v2(store->db, statement_sql(&store->scratch, type, which), -1, slot, NULL);
    if (*slot)
        sqlite3_bind_int64(*slot, 1, hash);
    return *slot;
}

/* 1 if the statement gave a row, 0 if not, -1 on failure. */
static int run_once(struct store *store, sqlite3_stmt *statement, struct error *err)
{
    const int status = statement ? sqlite3_step(statement) : SQLITE_ERROR;
    const bool is_fine = status == SQLITE_ROW || status == SQLITE_DONE;
    const int result = is_fine ? status == SQLITE_ROW : sql_error(store->db, err);

    sqlite3_reset(statement);
    return result;
}

/* UNKNOWN on failure. */
static int64_t name_key(struct store *store, const char *name)
{
    int64_t *key = map_get(&store->name_keys, name);

    if (key)
        return *key;
    if (!store->add_name &&
        sqlite3_prepare_v2(store->db, add_name_sql, -1, &store->add_name, NULL) != SQLITE_OK)
        return UNKNOWN;
    sqlite3_bind_text(store->add_name, 1, name, -1, SQLITE_STATIC);
    if (sqlite3_step(store->add_name) == SQLITE_ROW) {
        key = arena_alloc(&store->names_arena, sizeof *key);
        *key = sqlite3_column_int64(store->add_name, 0);
        map_put(&store->names_arena, &store->name_keys, arena_strdup(&store->names_arena, name),
                key);
    }
    return sqlite3_reset(store->add_name) == SQLITE_OK && key ? *key : UNKNOWN;
}

static bool bind_value(struct store *store, sqlite3_stmt *statement, int parameter,
                       const struct field *field, const struct value *value)
{
    if (!value->is_known)
        return sqlite3_bind_null(statement, parameter) == SQLITE_OK;
    if (layout_is_named(field)) {
        const int64_t key = name_key(store, value->text);

        return is_known(key) && sqlite3_bind_int64(statement, parameter, key) == SQLITE_OK;
    }
    switch (field_form(field)) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, parameter, value->integer) == SQLITE_OK;
    case VALUE_REAL:
        return sqlite3_bind_double(statement, parameter, value->real) == SQLITE_OK;
    default:
        return sqlite3_bind_text(statement, parameter, value->text, -1, SQLITE_STATIC) == SQLITE_OK;
    }
}

static int write_row(struct store *store, enum statement which, int64_t hash,
                     const struct fact *fact, struct error *err)
{
    sqlite3_stmt *statement = statement_for(store, fact->type, which, hash);
    int parameter = 2;

    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        if (field_is_packed(fact_field(fact->type, i)))
            continue;
        if (!statement ||
            !bind_value(store, statement, parameter++, fact_field(fact->type, i), &fact->values[i]))
            return sql_error(store->db, err);
    }
    json_t *earlier = fact_earlier_observations(fact);
    const char *earlier_text = earlier ? value_canonical(&store->scratch, earlier) : NULL;

    json_decref(earlier);
    sqlite3_bind_int64(statement, parameter, fact_observed(fact));
    sqlite3_bind_text(statement, parameter + 1, earlier_text, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, parameter + 2, store->last_export);
    return run_once(store, statement, err);
}

static struct fact read_row(struct query *row, const struct fact_type *type, struct arena *arena)
{
    struct fact fact = { .type = type };

    for (size_t i = 0; i < fact_field_count(type); i++) {
        const enum value_form form = field_form(fact_field(type, i));
        struct value *value = &fact.values[i];

        value->is_known = sqlite3_column_type(row->statement, row->column) != SQLITE_NULL;
        if (form == VALUE_INTEGER)
            value->integer = query_take_integer(row);
        else if (form == VALUE_REAL)
            value->real = query_take_real(row);
        else
            value->text = query_take_text(row, arena);
    }
    const int64_t observed_ms = query_take_integer(row);
    const char *earlier_text = query_peek_text(row);
    json_t *earlier = earlier_text ? json_loads(earlier_text, 0, NULL) : NULL;

    fact_restore_observations(&fact, observed_ms, earlier);
    json_decref(earlier);
    return fact;
}

static int merge_row(struct store *store, int64_t hash, const struct fact *fact, struct error *err)
{
    struct query row = { .statement = statement_for(store, fact->type, SELECT_ONE, hash) };

    if (!row.statement || !query_next(&row))
        return sql_error(store->db, err);
    struct fact stored = read_row(&row, fact->type, &store->scratch);
    const char *id = fact->values[FACT_ID].text;

    sqlite3_reset(row.statement);
    if (!text_equal(stored.values[FACT_ID].text, id))
        return error_set(err, "the ids '%s' and '%s' have the same hash", id,
                         stored.values[FACT_ID].text);
    if (!fact_merge(&stored, fact, &store->scratch))
        return 0;
    return write_row(store, OVERWRITE, hash, &stored, err);
}

static int64_t identity_hash(const struct fact *fact, const char *id)
{
    const struct value *project = &fact->values[FACT_PROJECT];
    const bool is_scoped = !fact->type->spans_projects && project->is_known;

    return fact_identity_hash(is_scoped ? project->text : NULL, id);
}

static int put_row(struct store *store, const struct fact *fact, struct error *err)
{
    const int64_t hash = identity_hash(fact, fact->values[FACT_ID].text);

    if (write_row(store, INSERT_NEW, hash, fact, err) < 0)
        return -1;
    if (sqlite3_changes(store->db) == 0)
        return merge_row(store, hash, fact, err);
    store->added++;
    return 0;
}

/* Ends the use of a kept statement, as query_close does for any other. */
static int finish_query(struct store *store, const struct query *query, struct error *err)
{
    if (!query->statement || sqlite3_reset(query->statement) != SQLITE_OK)
        return sql_error(store->db, err);
    return 0;
}

/*
 * What outlives a replaced fact: a marked ending, and the ids that it replaced in turn, which
 * another database may still hold. False if there is neither.
 */
static bool bequeath(const struct fact *fact, const char *heir_id, struct fact *bequest)
{
    const char *replaces = fact_text(fact, "replaces");

    *bequest = fact_new(fact->type->name, heir_id);
    fact_set_text(bequest, "project", fact_text(fact, "project"));
    fact_set_text(bequest, "replaces", replaces);
    return ending_bequeath(fact, bequest) || replaces;
}

static int inherit(struct store *store, struct fact *heir, int64_t hash, struct error *err)
{
    struct query row = { .statement = statement_for(store, heir->type, SELECT_ONE, hash) };

    if (row.statement && query_next(&row)) {
        const struct fact replaced = read_row(&row, heir->type, &store->scratch);
        struct fact bequest;

        if (bequeath(&replaced, heir->values[FACT_ID].text, &bequest))
            fact_merge(heir, &bequest, &store->scratch);
    }
    return finish_query(store, &row, err);
}

static int replace_one(struct store *store, struct fact *heir, const char *id, struct error *err)
{
    const int64_t hash = identity_hash(heir, id);
    sqlite3_stmt *note = statement_for(store, heir->type, NOTE_REPLACED, hash);

    if (note)
        sqlite3_bind_text(note, 2, heir->values[FACT_ID].text, -1, SQLITE_STATIC);
    if (run_once(store, note, err) < 0 || inherit(store, heir, hash, err) < 0)
        return -1;
    return run_once(store, statement_for(store, heir->type, DELETE_ONE, hash), err);
}

static int drop_replaced(struct store *store, struct fact *heir, struct error *err)
{
    const char *ids_json = fact_text(heir, "replaces");
    json_t *ids = ids_json ? json_loads(ids_json, JSON_ALLOW_NUL, NULL) : NULL;
    int result = 0;

    for (size_t i = 0; result >= 0 && i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));

        if (!text_equal(id, heir->values[FACT_ID].text))
            result = replace_one(store, heir, id, err);
    }
    json_decref(ids);
    return result;
}

/* *heir_id is NULL if nothing replaces the fact. */
static int find_heir(struct store *store, const struct fact *fact, const char **heir_id,
                     struct error *err)
{
    const int64_t hash = identity_hash(fact, fact->values[FACT_ID].text);
    struct query row = { .statement = statement_for(store, fact->type, SELECT_HEIR, hash) };

    *heir_id = row.statement && query_next(&row) ? query_take_text(&row, &store->scratch) : NULL;
    return finish_query(store, &row, err);
}

/* A replaced fact is not stored. Its heir gets the bequest, whichever came first. */
static int put_replaceable(struct store *store, const struct fact *given, struct error *err)
{
    struct fact fact = *given;

    if (drop_replaced(store, &fact, err) < 0)
        return -1;
    for (int step = 0; step < MOST_HEIRS_IN_LINE; step++) {
        const char *heir_id = NULL;
        struct fact bequest;

        if (find_heir(store, &fact, &heir_id, err) < 0)
            return -1;
        if (!heir_id)
            return put_row(store, &fact, err);
        if (!bequeath(&fact, heir_id, &bequest))
            break;
        fact = bequest;
    }
    return 0;
}

/* -1 if the type has none. */
static int packed_field_index(const struct fact_type *type)
{
    for (size_t i = FACT_COMMON_FIELDS; i < fact_field_count(type); i++) {
        if (field_is_packed(fact_field(type, i)))
            return (int)i;
    }
    return -1;
}

static int put_test_run(struct store *store, const struct fact *fact, int tests_index,
                        struct error *err)
{
    const int64_t hash = identity_hash(fact, fact->values[FACT_ID].text);
    struct fact rest = *fact;

    rest.values[tests_index].is_known = false;
    if (put_row(store, &rest, err) < 0)
        return -1;
    if (!store->tests)
        store->tests = test_writer_open(store->db);
    return test_writer_add(store->tests, hash, fact->values[tests_index].text, err);
}

int store_put(struct store *store, const struct fact *fact, struct error *err)
{
    const int tests_index = packed_field_index(fact->type);

    arena_reset(&store->scratch);
    if (tests_index >= 0 && fact->values[tests_index].is_known)
        return put_test_run(store, fact, tests_index, err);
    if (!fact->type->spans_projects && fact_field_index(fact->type, "replaces") >= 0)
        return put_replaceable(store, fact, err);
    return put_row(store, fact, err);
}

int store_projects(sqlite3 *db, struct arena *arena, struct strings *projects, struct error *err)
{
    struct buf sql = { 0 };

    buf_puts(&sql, "SELECT name FROM names WHERE key IN (SELECT NULL");
    for (size_t i = 0; i < fact_type_count; i++)
        buf_printf(&sql, " UNION SELECT DISTINCT project FROM %s_facts", fact_types[i].name);
    buf_puts(&sql, ")");
    struct query query = query_open(db, buf_text(&sql));

    while (query_next(&query))
        strings_add(arena, projects, query_take_text(&query, arena));
    buf_free(&sql);
    return query_close(&query, err);
}

static int unpack_tests(struct test_reader *reader, struct fact *fact, struct arena *arena,
                        struct error *err)
{
    const int index = packed_field_index(fact->type);

    if (index < 0)
        return 0;
    const int64_t hash = identity_hash(fact, fact->values[FACT_ID].text);
    struct value *tests = &fact->values[index];
    const int result = test_results_list(reader, hash, arena, &tests->text, err);

    tests->is_known = tests->text != NULL;
    return result;
}

int store_each(sqlite3 *db, const struct fact_type *type, const struct fact_filter *filter,
               fact_visitor *visit, void *context, struct error *err)
{
    static const char filter_sql[] =
        "WHERE (:project IS NULL OR project_value = :project)"
        " AND (:since IS NULL OR f.time >= :since OR f.observed >= :observed"
        " OR f.after_export >= :export) AND (:until IS NULL OR f.time < :until)"
        " ORDER BY project_value, f.time, f.id";
    struct arena arena = { 0 };
    struct query query = query_open(db, layout_select_sql(&arena, type, filter_sql));
    struct test_reader *reader = test_reader_open(db);
    int result = 0;

    query_bind_text(&query, ":project", filter->project);
    query_bind_integer(&query, ":since", filter->since_ms);
    query_bind_integer(&query, ":until", filter->until_ms);
    query_bind_integer(&query, ":observed", filter->observed_since_ms);
    query_bind_integer(&query, ":export", filter->changed_after_export);
    while (result == 0 && query_next(&query)) {
        arena_reset(&arena);
        struct fact fact = read_row(&query, type, &arena);

        result = unpack_tests(reader, &fact, &arena, err);
        if (result == 0)
            visit(context, &fact);
    }
    if (query_close(&query, err) < 0)
        result = -1;
    test_reader_close(reader);
    arena_free(&arena);
    return result;
}
