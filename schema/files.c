#include "schema/files.h"

#include "base/member.h"
#include "base/path.h"
#include "base/redact.h"
#include "base/text.h"

#define COLUMNS                                                                           \
    "path, label, project, signature, content_hash, format, outcome, facts, is_undated, " \
    "warnings, progress, notes"

static const char *const outcome_names[] = {
    [FILE_IMPORTED] = "imported",
    [FILE_UNRECOGNISED] = "unrecognised",
    [FILE_FAILED] = "failed",
    [FILE_ELSEWHERE] = "elsewhere",
};

static const char load_one_sql[] = "SELECT " COLUMNS " FROM files WHERE path = :path";
static const char load_all_sql[] = "SELECT " COLUMNS " FROM files";
static const char save_sql[] =
    "INSERT OR REPLACE INTO files (" COLUMNS ") VALUES (:path, :label, :project, :signature,"
    " :content_hash, :format, :outcome, :facts, :is_undated, :warnings, :progress, :notes)";

static enum file_outcome parse_outcome(const char *name)
{
    enum file_outcome outcome = FILE_IMPORTED;

    while (outcome < FILE_ELSEWHERE && !text_equal(name, outcome_names[outcome]))
        outcome++;
    return outcome;
}

static void parse_notes(struct arena *arena, const char *text, struct file_record *record)
{
    json_t *notes = text ? json_loads(text, 0, NULL) : NULL;

    for (size_t i = 0; i < json_array_size(notes); i++) {
        const json_t *note = json_array_get(notes, i);

        *ARRAY_PUSH(arena, &record->notes) = (struct file_note){
            .line = member_integer(note, "line"),
            .message = arena_strdup(arena, text_or(member_text(note, "message"), "")),
            .count = member_integer(note, "count"),
            .is_warning = member_flag(note, "is_warning") == 1,
        };
    }
    json_decref(notes);
}

const char *file_outcome_name(enum file_outcome outcome)
{
    return outcome_names[outcome];
}

const char *file_note_text(struct arena *arena, const struct file_note *note)
{
    struct buf text = { 0 };

    if (note->line > 0)
        buf_printf(&text, "line %" PRId64 ": ", note->line);
    buf_puts(&text, redact(arena, note->message));
    if (note->count > 1)
        buf_printf(&text, " (%" PRId64 " times)", note->count);
    return buf_finish(&text, arena);
}

json_t *file_notes_json(const struct file_record *record)
{
    struct arena arena = { 0 };
    json_t *notes = json_array();

    for (size_t i = 0; i < record->notes.count; i++) {
        const struct file_note *note = &record->notes.items[i];
        json_t *object = array_add_object(notes);

        member_set_integer(object, "line", note->line > 0 ? note->line : UNKNOWN);
        member_set_text(object, "message", redact(&arena, note->message));
        member_set_integer(object, "count", note->count);
        member_set_flag(object, "is_warning", note->is_warning);
    }
    arena_free(&arena);
    return notes;
}

static int compare_labels(const void *a, const void *b)
{
    const struct file_record *first = a;
    const struct file_record *second = b;
    const int order = strcmp(first->label, second->label);

    return order ? order : strcmp(first->path, second->path);
}

int files_load(sqlite3 *db, struct arena *arena, const char *path, struct file_records *records,
               struct error *err)
{
    struct query query = query_open(db, path ? load_one_sql : load_all_sql);

    query_bind_text(&query, ":path", path_hide_own_home(arena, path));
    while (query_next(&query)) {
        struct file_record *record = ARRAY_PUSH(arena, records);

        record->path = path_show_own_home(arena, query_take_text(&query, arena));
        record->label = query_take_text(&query, arena);
        record->project = query_take_text(&query, arena);
        record->signature = query_take_integer(&query);
        record->content_hash = query_take_integer(&query);
        record->format = query_take_text(&query, arena);
        record->outcome = parse_outcome(query_peek_text(&query));
        record->facts = query_take_integer(&query);
        record->is_undated = query_take_integer(&query) == 1;
        record->warnings = query_take_integer(&query);
        record->progress = path_show_own_home(arena, query_take_text(&query, arena));
        parse_notes(arena, query_peek_text(&query), record);
    }
    /* SQLite's sorter would copy every record whole, which takes twice as long as loading it. */
    if (!path)
        ARRAY_SORT(records, compare_labels);
    return query_close(&query, err);
}

struct query files_open_saver(sqlite3 *db)
{
    return query_open(db, save_sql);
}

/* It is of no use with a gap in it. Without it, the file is read from its start. */
static const char *storable_progress(struct arena *arena, const char *progress)
{
    const char *hidden = path_hide_own_home(arena, progress);

    return redact(arena, hidden) == hidden ? hidden : NULL;
}

int files_save(struct query *saver, const struct file_record *record, struct error *err)
{
    struct arena arena = { 0 };
    json_t *notes = record->notes.count > 0 ? file_notes_json(record) : NULL;

    query_bind_text(saver, ":path", path_hide_own_home(&arena, record->path));
    query_bind_text(saver, ":label", redact_name(&arena, record->label));
    query_bind_text(saver, ":project", record->project);
    query_bind_integer(saver, ":signature", record->signature);
    query_bind_integer(saver, ":content_hash", record->content_hash);
    query_bind_text(saver, ":format", record->format);
    query_bind_text(saver, ":outcome", outcome_names[record->outcome]);
    query_bind_integer(saver, ":facts", record->facts);
    query_bind_integer(saver, ":is_undated", record->is_undated);
    query_bind_integer(saver, ":warnings", record->warnings);
    query_bind_text(saver, ":progress", storable_progress(&arena, record->progress));
    query_bind_text(saver, ":notes", notes ? value_canonical(&arena, notes) : NULL);
    json_decref(notes);
    arena_free(&arena);
    return query_run(saver, err);
}

int files_forget(sqlite3 *db, const char *path, struct error *err)
{
    struct arena arena = { 0 };
    const char *stored = path_hide_own_home(&arena, path);
    const int result = sql_run(db, "DELETE FROM files WHERE path = ?1", stored, NULL, err);

    arena_free(&arena);
    return result;
}

#define AGE_SQL(table)                                                         \
    "UPDATE " table " SET observed = observed / 1000, observed_earlier = NULL" \
    " WHERE source_file = (SELECT key FROM names WHERE name = ?1)"             \
    " AND project = (SELECT key FROM names WHERE name = ?2)"

int files_age_facts(sqlite3 *db, const struct file_record *record, struct error *err)
{
    if (sql_begin_writing(db, err) < 0 ||
        sql_run(db, AGE_SQL("epic_facts"), record->label, record->project, err) < 0)
        return -1;
    return sql_run(db, AGE_SQL("task_facts"), record->label, record->project, err);
}

int files_load_mark(sqlite3 *db, struct arena *arena, int64_t scope, const char **head,
                    struct error *err)
{
    struct query query = query_open(db, "SELECT head FROM history_marks WHERE scope = :scope");

    query_bind_integer(&query, ":scope", scope);
    *head = query_next(&query) ? query_take_text(&query, arena) : NULL;
    return query_close(&query, err);
}

int files_save_mark(sqlite3 *db, int64_t scope, const char *head, struct error *err)
{
    struct query query =
        query_open(db, "REPLACE INTO history_marks (scope, head) VALUES (:scope, :head)");

    query_bind_integer(&query, ":scope", scope);
    query_bind_text(&query, ":head", head);
    return query_finish(&query, err);
}
