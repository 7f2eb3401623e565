/*
 * Putting facts into the database. One that another lists under `replaces` is not kept, and its
 * heir gets the same from it whichever of the two came first. An id that may stand for several
 * things, as a component's bare name does, is replaced only where the facts agree.
 */
#include "schema/store.h"

#include "base/text.h"
#include "schema/test_results.h"

enum {
    MOST_HEIRS_IN_LINE = 16 /* events can replace each other in a circle */
};

static const char find_sql[] = "SELECT heir FROM replaced WHERE type = :type AND hash = :hash";
static const char note_sql[] = "INSERT OR IGNORE INTO replaced VALUES (:type, :hash, :heir)";

struct store *store_new(sqlite3 *db)
{
    struct store *store = xcalloc(1, sizeof *store);

    /* Writing jumps about in the indexes, while reading goes straight through. */
    sqlite3_exec(db, "PRAGMA cache_size = -40000", NULL, NULL, NULL);
    *store = (struct store){ db, rows_open(db), test_writer_open(db), query_open(db, find_sql),
                             query_open(db, note_sql) };
    return store;
}

int store_flush(struct store *store, struct error *err)
{
    return test_writer_flush(store->tests, err);
}

void store_free(struct store *store)
{
    sqlite3_finalize(store->find_heir.statement);
    sqlite3_finalize(store->note_heir.statement);
    test_writer_close(store->tests);
    rows_close(&store->rows);
    sqlite3_exec(store->db, "PRAGMA cache_size = -8000; PRAGMA shrink_memory", NULL, NULL, NULL);
    arena_free(&store->listings.arena);
    free(store);
}

int store_begin(struct store *store, struct error *err)
{
    if (sql_begin_writing(store->db, err) < 0)
        return -1;
    return sql_integer(store->db, "SELECT " LAST_EXPORT_SQL, &store->rows.last_export, err);
}

int store_commit(struct store *store, struct error *err)
{
    if (store_flush(store, err) < 0)
        return -1;
    return sqlite3_get_autocommit(store->db) ? 0 : sql_execute(store->db, "COMMIT", err);
}

int store_remove(struct store *store, const struct fact *fact, struct error *err)
{
    const int64_t hash = row_hash(fact);

    if (row_packed_field(fact->type) >= 0 && test_writer_drop(store->tests, hash, err) < 0)
        return -1;
    return rows_delete(&store->rows, fact->type, hash, err);
}

/*
 * A component replaces its bare name, and an undated run or review the id of its content alone.
 * What any other fact replaces is a draft, whose values are provisional.
 */
static bool replaces_vaguer_ids(const struct fact *heir)
{
    static const char *const prefixes[] = { "junit-", "codex/", "index/", "verdict/", "findings/" };

    if (text_equal(heir->type->name, "task"))
        return text_equal(fact_text(heir, "kind"), "component");
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(heir->values[FACT_ID].text, prefixes[i]))
            return true;
    }
    return false;
}

static bool disagree(const struct fact *a, const struct fact *b, int index)
{
    return index >= 0 && a->values[index].is_known && b->values[index].is_known &&
           fact_compare_values(fact_field(a->type, (size_t)index), &a->values[index],
                               &b->values[index]) != 0;
}

static bool are_different_things(const struct fact *fact, const struct fact *heir)
{
    static const char *const telling[] = { "commit", "scope", "continuation_id", "parent" };

    if (!replaces_vaguer_ids(heir))
        return false;
    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        if (disagree(fact, heir, fact_field_index(fact->type, telling[i])))
            return true;
    }
    if (text_equal(fact->type->name, "task"))
        return !text_equal(fact_text(fact, "kind"), fact_text(heir, "kind"));
    return text_equal(fact_text(fact, "time_basis"), "flag") &&
           text_equal(fact_text(heir, "time_basis"), "flag") && disagree(fact, heir, FACT_TIME);
}

/*
 * What outlives a replaced fact: the ids that it replaced in turn, which another database may
 * still hold; of a draft, a marked ending; of a vaguer fact, its time and all that the heir lacks;
 * of a task under its old id, everything.
 * False if there is nothing.
 */
static bool bequeath(const struct fact *fact, const struct fact *heir, struct fact *bequest)
{
    const char *replaces = fact_text(fact, "replaces");
    const bool is_task = text_equal(fact->type->name, "task");

    *bequest = fact_new(fact->type->name, heir->values[FACT_ID].text);
    fact_set_text(bequest, "project", fact_text(fact, "project"));
    fact_set_text(bequest, "replaces", replaces);
    if (!replaces_vaguer_ids(heir) && !is_task)
        return (text_equal(fact->type->name, "run") && fact_bequeath_ending(fact, bequest)) ||
               replaces;
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        const bool is_time = i == FACT_TIME || i == FACT_TIME_BASIS;
        const bool is_gap = i >= FACT_COMMON_FIELDS && (!heir->values[i].is_known || is_task);

        if (is_time || is_gap)
            bequest->values[i] = fact->values[i];
    }
    bequest->values[FACT_ID].observed_ms = fact_observed(fact);
    return true;
}

static int replace_one(struct store *store, struct fact *heir, const char *id, struct error *err)
{
    const int64_t hash = row_hash_beside(heir, id);
    struct fact replaced;
    struct fact bequest;
    const int found = rows_get(&store->rows, heir->type, hash, &replaced, err);

    if (found < 0)
        return -1;
    if (found && are_different_things(&replaced, heir))
        return 0;
    query_bind_text(&store->note_heir, ":type", heir->type->name);
    query_bind_integer(&store->note_heir, ":hash", hash);
    query_bind_text(&store->note_heir, ":heir", heir->values[FACT_ID].text);
    if (query_run(&store->note_heir, err) < 0)
        return -1;
    if (found && bequeath(&replaced, heir, &bequest))
        fact_merge(heir, &bequest, &store->rows.scratch);
    return found ? store_remove(store, &replaced, err) : 0;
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

/* 1 with the heir, which is a bare id if it was replaced in turn; 0 if there is none. */
static int find_heir(struct store *store, const struct fact *fact, struct fact *heir,
                     struct error *err)
{
    struct query *find = &store->find_heir;

    query_bind_text(find, ":type", fact->type->name);
    query_bind_integer(find, ":hash", row_hash(fact));
    const char *id = query_next(find) ? query_take_text(find, &store->rows.scratch) : NULL;

    if (query_rewind(find, err) < 0)
        return -1;
    if (!id)
        return 0;
    const int found = rows_get(&store->rows, fact->type, row_hash_beside(fact, id), heir, err);

    if (found != 0)
        return found < 0 ? -1 : !are_different_things(fact, heir);
    *heir = fact_new(fact->type->name, id);
    return 1;
}

/* 1 if it was kept, 0 if it was replaced, -1 on failure. */
static int put_replaceable(struct store *store, struct fact fact, struct error *err)
{
    if (drop_replaced(store, &fact, err) < 0)
        return -1;
    for (int step = 0; step < MOST_HEIRS_IN_LINE; step++) {
        struct fact heir;
        struct fact bequest;
        const int found = find_heir(store, &fact, &heir, err);

        if (found <= 0)
            return found < 0 || rows_put(&store->rows, &fact, err) < 0 ? -1 : step == 0;
        if (!bequeath(&fact, &heir, &bequest))
            break;
        fact = bequest;
    }
    return 0;
}

int store_put(struct store *store, const struct fact *fact, struct error *err)
{
    arena_reset(&store->rows.scratch);
    if (fact->type->spans_projects || fact_field_index(fact->type, "replaces") < 0)
        return rows_put(&store->rows, fact, err);
    const int tests_index = row_packed_field(fact->type);
    const bool has_tests = tests_index >= 0 && fact->values[tests_index].is_known;
    struct fact row = *fact;

    if (has_tests)
        row.values[tests_index].is_known = false;
    const int kept = put_replaceable(store, row, err);

    if (kept <= 0 || !has_tests)
        return kept < 0 ? -1 : 0;
    return test_writer_add(store->tests, row_hash(fact), fact->values[tests_index].text, err);
}

int store_fold(struct store *store, const char *id, const struct fact *into, struct error *err)
{
    struct rows *rows = &store->rows;
    const int64_t hash = row_hash_beside(into, id);
    struct fact fact;

    arena_reset(&rows->scratch);
    const int found = rows_get(rows, into->type, hash, &fact, err);

    if (found <= 0)
        return found;
    for (size_t i = 0; i < fact_field_count(into->type); i++) {
        if (into->values[i].is_known)
            fact.values[i].text = into->values[i].text;
    }
    return rows_delete(rows, into->type, hash, err) < 0 ? -1 : rows_put(rows, &fact, err);
}

struct listings *store_listings(struct store *store)
{
    return &store->listings;
}

#define UNLIST_SQL                                                                  \
    "UPDATE %s_facts SET replaces = (SELECT nullif(json_group_array(value), '[]')"  \
    "  FROM json_each(replaces) WHERE value <> ?2)"                                 \
    " WHERE replaces IS NOT NULL AND ?2 IN (SELECT value FROM json_each(replaces))" \
    " AND project = (SELECT key FROM names WHERE name = ?1)"

int revival_allow(sqlite3 *db, const char *type, const char *project, const char *id,
                  struct error *err)
{
    struct query forget =
        query_open(db, "DELETE FROM replaced WHERE type = :type AND hash = :hash");
    char unlist_sql[sizeof UNLIST_SQL + 32];

    query_bind_text(&forget, ":type", type);
    query_bind_integer(&forget, ":hash", fact_identity_hash(project, id));
    snprintf(unlist_sql, sizeof unlist_sql, UNLIST_SQL, type);
    return query_finish(&forget, err) < 0 ? -1 : sql_run(db, unlist_sql, project, id, err);
}
