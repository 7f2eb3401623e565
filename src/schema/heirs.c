#include "schema/heirs.h"

#include "base/text.h"
#include "schema/ending.h"
#include "schema/merge.h"

enum {
    MOST_HEIRS_IN_LINE = 16 /* events can replace each other in a circle */
};

struct heirs {
    struct rows *rows;
    struct query find;
    struct query note;
};

static const char find_sql[] = "SELECT heir FROM replaced WHERE type = :type AND hash = :hash";
static const char note_sql[] = "INSERT OR IGNORE INTO replaced VALUES (:type, :hash, :heir)";

struct heirs *heirs_open(struct rows *rows)
{
    struct heirs *heirs = xcalloc(1, sizeof *heirs);

    heirs->rows = rows;
    heirs->find = query_open(rows->db, find_sql);
    heirs->note = query_open(rows->db, note_sql);
    return heirs;
}

void heirs_close(struct heirs *heirs)
{
    sqlite3_finalize(heirs->find.statement);
    sqlite3_finalize(heirs->note.statement);
    free(heirs);
}

bool heirs_apply_to(const struct fact_type *type)
{
    return !type->spans_projects && fact_field_index(type, "replaces") >= 0;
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

static int inherit(struct rows *rows, struct fact *heir, int64_t hash, struct error *err)
{
    struct fact replaced;
    struct fact bequest;
    const int found = rows_get(rows, heir->type, hash, &replaced, err);

    if (found <= 0)
        return found;
    if (bequeath(&replaced, heir->values[FACT_ID].text, &bequest))
        fact_merge(heir, &bequest, &rows->scratch);
    return rows_delete(rows, heir->type, hash, err);
}

static int replace_one(struct heirs *heirs, struct fact *heir, const char *id, struct error *err)
{
    const int64_t hash = row_hash_beside(heir, id);

    query_bind_text(&heirs->note, ":type", heir->type->name);
    query_bind_integer(&heirs->note, ":hash", hash);
    query_bind_text(&heirs->note, ":heir", heir->values[FACT_ID].text);
    if (query_run(&heirs->note, err) < 0)
        return -1;
    return inherit(heirs->rows, heir, hash, err);
}

static int drop_replaced(struct heirs *heirs, struct fact *heir, struct error *err)
{
    const char *ids_json = fact_text(heir, "replaces");
    json_t *ids = ids_json ? json_loads(ids_json, JSON_ALLOW_NUL, NULL) : NULL;
    int result = 0;

    for (size_t i = 0; result >= 0 && i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));

        if (!text_equal(id, heir->values[FACT_ID].text))
            result = replace_one(heirs, heir, id, err);
    }
    json_decref(ids);
    return result;
}

/* *heir_id is NULL if nothing replaces the fact. */
static int find_heir(struct heirs *heirs, const struct fact *fact, const char **heir_id,
                     struct error *err)
{
    struct query *find = &heirs->find;

    query_bind_text(find, ":type", fact->type->name);
    query_bind_integer(find, ":hash", row_hash(fact));
    *heir_id = query_next(find) ? query_take_text(find, &heirs->rows->scratch) : NULL;
    return query_rewind(find, err);
}

int heirs_put(struct heirs *heirs, const struct fact *given, struct error *err)
{
    struct fact fact = *given;

    if (drop_replaced(heirs, &fact, err) < 0)
        return -1;
    for (int step = 0; step < MOST_HEIRS_IN_LINE; step++) {
        const char *heir_id = NULL;
        struct fact bequest;

        if (find_heir(heirs, &fact, &heir_id, err) < 0)
            return -1;
        if (!heir_id)
            return rows_put(heirs->rows, &fact, err);
        if (!bequeath(&fact, heir_id, &bequest))
            break;
        fact = bequest;
    }
    return 0;
}
