/* Changing stored facts in bulk. Each goes through the store again, so those that meet merge. */
#include "base/path.h"
#include "base/redact.h"
#include "schema/store.h"

struct rewrite {
    struct store *store;
    struct arena scratch;
    const char *project; /* the new one */
    bool only_twins;
    int result;
    struct error *err;
};

/* What the facts no longer refer to, and what the database notes beside them. */
static const char other_secrets_sql[] =
    "DELETE FROM names WHERE name != redact_name(name);"
    "DELETE FROM tests WHERE id != redact_name(id) OR file != redact_name(file);"
    "UPDATE replaced SET heir = redact_name(heir);"
    "UPDATE OR REPLACE notices SET id = redact_name(id), family = redact_name(family),"
    " title = redact(title);"
    "UPDATE nights SET news = redact(news);"
    "UPDATE OR REPLACE files SET path = stored_path(path), label = redact_name(label),"
    " notes = (SELECT json_group_array(json_set(value, '$.message',"
    " redact(json_extract(value, '$.message')))) FROM json_each(notes));";

static void put(void *context, const struct fact *fact)
{
    struct rewrite *rewrite = context;

    if (rewrite->result == 0)
        rewrite->result = store_put(rewrite->store, fact, rewrite->err);
}

static void replace(struct rewrite *rewrite, const struct fact *old, const struct fact *new)
{
    if (rewrite->result == 0)
        rewrite->result = store_remove(rewrite->store, old, rewrite->err);
    put(rewrite, new);
}

static void redact_fact(void *context, const struct fact *fact)
{
    struct rewrite *rewrite = context;
    struct fact redacted = *fact;

    arena_reset(&rewrite->scratch);
    if (fact_redact(&redacted, &rewrite->scratch, &(struct map){ 0 }))
        replace(rewrite, fact, &redacted);
}

static void move_fact(void *context, const struct fact *fact)
{
    struct rewrite *rewrite = context;
    struct rows *rows = &rewrite->store->rows;
    struct fact moved = *fact;
    struct fact twin;
    int found = 0;

    arena_reset(&rows->scratch);
    fact_set_text(&moved, "project", rewrite->project);
    if (rewrite->only_twins && !fact->type->spans_projects && rewrite->result == 0)
        found = rows_get(rows, fact->type, row_hash(&moved), &twin, rewrite->err);
    if (found < 0)
        rewrite->result = -1;
    if (!rewrite->only_twins || found)
        replace(rewrite, fact, &moved);
}

/* store_each sorts a type's facts before it visits the first, so the visitor may change them. */
static int visit_all(struct rewrite *rewrite, sqlite3 *db, sqlite3 *from, const char *project,
                     fact_visitor *visit)
{
    const struct fact_filter filter = { project, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };

    rewrite->store = store_new(db);
    rewrite->result = store_begin(rewrite->store, rewrite->err);
    for (size_t i = 0; i < fact_type_count && rewrite->result == 0; i++) {
        if (store_each(from, &fact_types[i], &filter, visit, rewrite, rewrite->err) < 0)
            rewrite->result = -1;
    }
    if (rewrite->result == 0)
        rewrite->result = store_flush(rewrite->store, rewrite->err);
    arena_free(&rewrite->scratch);
    store_free(rewrite->store);
    return rewrite->result;
}

int rewrite_project(sqlite3 *db, const char *former, const char *name, bool only_twins,
                    struct error *err)
{
    struct rewrite rewrite = { .project = name, .only_twins = only_twins, .err = err };

    return visit_all(&rewrite, db, db, former, move_fact);
}

int rewrite_take_in(sqlite3 *db, sqlite3 *other, struct error *err)
{
    return visit_all(&(struct rewrite){ .err = err }, db, other, NULL, put);
}

struct text_function {
    const char *name;
    const char *(*apply)(struct arena *arena, const char *text);
};

static void call_text_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    const struct text_function *function = sqlite3_user_data(context);
    const char *text = (const char *)sqlite3_value_text(values[count - 1]);
    struct arena arena = { 0 };

    sqlite3_result_text(context, function->apply(&arena, text), -1, SQLITE_TRANSIENT);
    arena_free(&arena);
}

int rewrite_secrets(sqlite3 *db, struct error *err)
{
    struct text_function functions[] = {
        { "redact", redact },
        { "redact_name", redact_name },
        { "stored_path", path_hide_own_home },
    };
    int result = visit_all(&(struct rewrite){ .err = err }, db, db, NULL, redact_fact);

    for (size_t i = 0; i < COUNT_OF(functions); i++)
        sqlite3_create_function(db, functions[i].name, 1, SQLITE_UTF8, &functions[i],
                                call_text_function, NULL, NULL);
    if (result == 0)
        result = sql_execute(db, other_secrets_sql, err);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        sqlite3_create_function(db, functions[i].name, 1, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    return result;
}
