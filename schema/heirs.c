#include "schema/heirs.h"

#include "base/text.h"
#include "schema/ending.h"
#include "schema/merge.h"

enum {
    MOST_HEIRS_IN_LINE = 16 /* events can replace each other in a circle */
};

struct heirs {
    struct rows *rows;
    struct test_writer *tests;
    struct query find;
    struct query note;
};

static const char find_sql[] = "SELECT heir FROM replaced WHERE type = :type AND hash = :hash";
static const char note_sql[] = "INSERT OR IGNORE INTO replaced VALUES (:type, :hash, :heir)";

struct heirs *heirs_open(struct rows *rows, struct test_writer *tests)
{
    struct heirs *heirs = xcalloc(1, sizeof *heirs);

    heirs->rows = rows;
    heirs->tests = tests;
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

static bool has_time_by_flag(const struct fact *fact)
{
    return text_equal(fact_text(fact, "time_basis"), "flag");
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
    return has_time_by_flag(fact) && has_time_by_flag(heir) && disagree(fact, heir, FACT_TIME);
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
        return ending_bequeath(fact, bequest) || replaces;
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        const bool is_time = i == FACT_TIME || i == FACT_TIME_BASIS;
        const bool is_gap = i >= FACT_COMMON_FIELDS && (!heir->values[i].is_known || is_task);

        if (is_time || is_gap)
            bequest->values[i] = fact->values[i];
    }
    bequest->values[FACT_ID].observed_ms = fact_observed(fact);
    return true;
}

static int inherit(struct heirs *heirs, struct fact *heir, const struct fact *replaced,
                   struct error *err)
{
    const int64_t hash = row_hash(replaced);
    struct fact bequest;

    if (bequeath(replaced, heir, &bequest))
        fact_merge(heir, &bequest, &heirs->rows->scratch);
    if (row_packed_field(heir->type) >= 0 && test_writer_drop(heirs->tests, hash, err) < 0)
        return -1;
    return rows_delete(heirs->rows, heir->type, hash, err);
}

static int replace_one(struct heirs *heirs, struct fact *heir, const char *id, struct error *err)
{
    const int64_t hash = row_hash_beside(heir, id);
    struct fact replaced;
    const int found = rows_get(heirs->rows, heir->type, hash, &replaced, err);

    if (found < 0)
        return -1;
    if (found && are_different_things(&replaced, heir))
        return 0;
    query_bind_text(&heirs->note, ":type", heir->type->name);
    query_bind_integer(&heirs->note, ":hash", hash);
    query_bind_text(&heirs->note, ":heir", heir->values[FACT_ID].text);
    if (query_run(&heirs->note, err) < 0)
        return -1;
    return found ? inherit(heirs, heir, &replaced, err) : 0;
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

/* 1 with the heir, which is a bare id if it was replaced in turn; 0 if there is none. */
static int find_heir(struct heirs *heirs, const struct fact *fact, struct fact *heir,
                     struct error *err)
{
    struct query *find = &heirs->find;

    query_bind_text(find, ":type", fact->type->name);
    query_bind_integer(find, ":hash", row_hash(fact));
    const char *id = query_next(find) ? query_take_text(find, &heirs->rows->scratch) : NULL;

    if (query_rewind(find, err) < 0)
        return -1;
    if (!id)
        return 0;
    const int found = rows_get(heirs->rows, fact->type, row_hash_beside(fact, id), heir, err);

    if (found != 0)
        return found < 0 ? -1 : !are_different_things(fact, heir);
    *heir = fact_new(fact->type->name, id);
    return 1;
}

int heirs_put(struct heirs *heirs, const struct fact *given, struct error *err)
{
    struct fact fact = *given;

    if (drop_replaced(heirs, &fact, err) < 0)
        return -1;
    for (int step = 0; step < MOST_HEIRS_IN_LINE; step++) {
        struct fact heir;
        struct fact bequest;
        const int found = find_heir(heirs, &fact, &heir, err);

        if (found < 0)
            return -1;
        if (!found)
            return rows_put(heirs->rows, &fact, err) < 0 ? -1 : step == 0;
        if (!bequeath(&fact, &heir, &bequest))
            break;
        fact = bequest;
    }
    return 0;
}
