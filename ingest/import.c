#include "ingest/import.h"

#include "base/bounds.h"
#include "base/pasted.h"
#include "base/path.h"
#include "base/redact.h"
#include "base/text.h"
#include "schema/event.h"

#define UNKNOWN_TYPE "a record of the unknown type '"

enum {
    MOST_NOTES = 20,
    MOST_UNKNOWN_TYPES = 10,
    LONGEST_TYPE = 40,
    LONGEST_TITLE = 140
};

void import_observed_at(struct import *import, int64_t content_time_ms)
{
    const struct provenance *provenance = &import->provenance;

    /* A copy's mtime says nothing, but a rewrite is later than what it replaced. */
    if (provenance->is_rewritten)
        import->observed_ms = larger(content_time_ms, provenance->time_ms);
    else if (provenance->is_committed) /* its commit tells when, as the history is read */
        import->observed_ms = content_time_ms;
    else
        import->observed_ms = known_or(content_time_ms, provenance->time_ms);
    import->observed_ms = known_or(import->observed_ms, 0);
}

static void default_text(struct fact *fact, int index, const char *text)
{
    if (text && index >= 0 && !fact->values[index].is_known) {
        fact->values[index].is_known = true;
        fact->values[index].text = text;
    }
}

static void default_integer(struct fact *fact, int index, int64_t integer)
{
    if (is_known(integer) && !fact->values[index].is_known) {
        fact->values[index].is_known = true;
        fact->values[index].integer = integer;
    }
}

static void default_time(struct import *import, struct fact *fact)
{
    const int64_t time_ms = import->provenance.time_ms;

    if (fact->values[FACT_TIME].is_known) {
        default_text(fact, FACT_TIME_BASIS, "recorded");
        return;
    }
    import->record->is_undated = true;
    fact->values[FACT_TIME_BASIS].is_known = false;
    if (is_known(time_ms)) {
        default_integer(fact, FACT_TIME, time_ms - time_ms % SECOND_MS);
        default_text(fact, FACT_TIME_BASIS, import->provenance.time_basis);
    }
}

static void apply_flags(const struct import *import, struct fact *fact)
{
    const struct import_settings *flags = import->settings;

    /* The flag speaks of the files as they are now. */
    if (flags->commit && !import->version)
        default_text(fact, fact_field_index(fact->type, "commit"), flags->commit);
    if (flags->branch)
        default_text(fact, fact_field_index(fact->type, "branch"), flags->branch);
    if (flags->scope && text_equal(fact->type->name, "test_run"))
        default_text(fact, fact_field_index(fact->type, "scope"), flags->scope);
    if (is_known(flags->turn_limit) && text_equal(fact->type->name, "run"))
        default_integer(fact, fact_field_index(fact->type, "turn_limit"), flags->turn_limit);
}

static void drop_overlong_names(struct import *import, struct fact *fact)
{
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        const struct field *field = fact_field(fact->type, i);
        struct value *value = &fact->values[i];
        const bool is_name =
            field->kind == FIELD_TEXT || field->kind == FIELD_NAME || field->kind == FIELD_WORD;

        if (is_name && value->is_known && strlen(value->text) > BOUND_NAME_BYTES) {
            import_warn(import, import->line, "'%s' is longer than %d bytes", field->name,
                        BOUND_NAME_BYTES);
            value->is_known = false;
        }
    }
}

void import_put_exported(struct import *import, struct fact *fact)
{
    drop_overlong_names(import, fact);
    if (!fact->values[FACT_ID].is_known)
        return;
    default_text(fact, FACT_PROJECT, import->provenance.origin->project);
    import->record->facts++;
    if (!import->version || !version_take(import->version, fact))
        writer_add(import->writer, &import->batch, fact);
}

void import_put(struct import *import, struct fact *fact, int64_t line)
{
    default_time(import, fact);
    if (!fact->values[FACT_SOURCE_FILE].is_known) {
        default_text(fact, FACT_SOURCE_FILE, import->record->label);
        default_integer(fact, FACT_SOURCE_LINE, line > 0 ? line : UNKNOWN);
    }
    apply_flags(import, fact);
    fact_observe(fact, import->observed_ms);
    import_put_exported(import, fact);
}

/* Counts a known message again, or adds it if it may. False if it did neither. */
static bool keep_note(struct import *import, struct file_note note, bool may_add)
{
    struct file_record *record = import->record;

    for (size_t i = 0; i < record->notes.count; i++) {
        if (strcmp(record->notes.items[i].message, note.message) == 0) {
            record->notes.items[i].count++;
            return true;
        }
    }
    if (may_add) {
        note.message = arena_strdup(import->record_arena, note.message);
        *ARRAY_PUSH(import->record_arena, &record->notes) = note;
    }
    return may_add;
}

const char *import_unknown_type(struct arena *arena, const struct file_note *note)
{
    if (!text_starts_with(note->message, UNKNOWN_TYPE))
        return NULL;
    const char *type = note->message + strlen(UNKNOWN_TYPE);
    const char *quote = strrchr(type, '\'');

    return quote ? arena_strndup(arena, type, (size_t)(quote - type)) : type;
}

static size_t count_unknown_types(const struct file_record *record)
{
    size_t count = 0;

    for (size_t i = 0; i < record->notes.count; i++)
        count += text_starts_with(record->notes.items[i].message, UNKNOWN_TYPE);
    return count;
}

void import_count_unknown(struct import *import, int64_t line, const char *type)
{
    struct arena arena = { 0 };
    /* A secret that is cut short would no longer be recognised. */
    const char *name = text_shorten(&arena, redact(&arena, text_or(type, "")), LONGEST_TYPE);
    const char *message = arena_printf(&arena, UNKNOWN_TYPE "%s'", name);
    const bool has_room = count_unknown_types(import->record) < MOST_UNKNOWN_TYPES;

    if (!keep_note(import, (struct file_note){ line, message, 1 }, has_room))
        keep_note(import, (struct file_note){ line, UNKNOWN_TYPE "...'", 1 }, true);
    arena_free(&arena);
}

PRINTF_LIKE(4, 0)
static void add_note(struct import *import, int64_t line, bool is_warning, const char *format,
                     va_list args)
{
    struct file_record *record = import->record;
    char message[ERROR_MESSAGE_BYTES];

    vsnprintf(message, sizeof message, format, args);
    record->warnings += is_warning;
    /* Remarks must not crowd out the first warning, nor unknown types any. */
    keep_note(import, (struct file_note){ line, message, 1, is_warning },
              record->notes.count - count_unknown_types(record) < MOST_NOTES ||
                  (is_warning && record->warnings == 1));
}

void import_warn(struct import *import, int64_t line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_note(import, line, true, format, args);
    va_end(args);
}

void import_remark(struct import *import, int64_t line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_note(import, line, false, format, args);
    va_end(args);
}

int import_whole_text(struct import *import, const char **text, struct error *err)
{
    size_t length = 0;

    if (input_rest(import->source->input, text, &length, err) < 0)
        return -1;
    if (strlen(*text) < length)
        import_warn(import, 0, "the text holds a zero byte, and what follows that was not read");
    return 0;
}

int64_t import_line(const struct import *import, const json_t *object)
{
    const int64_t line = document_line(&import->source->document, object);

    return line > 0 ? line : import->line;
}

static size_t index_of(const struct fact *fact, const char *field_name)
{
    const int index = fact_field_index(fact->type, field_name);

    if (index < 0)
        bug("'%s' has no field '%s'", fact->type->name, field_name);
    return (size_t)index;
}

void import_members(struct import *import, struct fact *fact, const json_t *object,
                    const struct member_map *map, enum zone zone)
{
    struct field_reader reader = { .arena = import->arena, .zone = zone };

    for (; map->path; map++) {
        const size_t index = index_of(fact, map->field);
        struct error err;

        if (field_from_json(&reader, fact_field(fact->type, index), member(object, map->path),
                            &fact->values[index], &err) < 0)
            import_warn(import, import_line(import, object), "'%s' %s", map->path, err.message);
    }
    for (size_t i = 0; i < reader.ignored.count; i++)
        import_warn(import, import_line(import, object), "%s", reader.ignored.items[i]);
}

static int64_t read_member(struct import *import, const json_t *object, const char *path,
                           enum field_kind kind, enum zone zone)
{
    struct field_reader reader = { .arena = import->arena, .zone = zone };
    struct value value = { 0 };
    struct error err;

    if (field_from_json(&reader, &(struct field){ path, kind }, member(object, path), &value,
                        &err) < 0)
        import_warn(import, import_line(import, object), "'%s' %s", path, err.message);
    return value.is_known ? value.integer : UNKNOWN;
}

int64_t import_integer(struct import *import, const json_t *object, const char *path)
{
    return read_member(import, object, path, FIELD_INTEGER, ZONE_UTC);
}

int64_t import_flag(struct import *import, const json_t *object, const char *path)
{
    return read_member(import, object, path, FIELD_FLAG, ZONE_UTC);
}

int64_t import_time(struct import *import, const json_t *object, const char *path, enum zone zone)
{
    return read_member(import, object, path, FIELD_TIME, zone);
}

static void read_values(struct import *import, json_t *root, const struct document *document,
                        int64_t line, record_reader *read, void *context)
{
    const size_t count = json_is_array(root) ? json_array_size(root) : 1;

    for (size_t i = 0; i < count; i++) {
        json_t *record = json_is_array(root) ? json_array_get(root, i) : root;

        if (json_is_object(record))
            read(import, record, line > 0 ? line : document_line(document, record), context);
        else
            import_warn(import, line, "not a JSON object");
    }
}

static void read_line(struct import *import, const struct line *line, record_reader *read,
                      void *context)
{
    const char *start = text_skip_blank(pasted_after_stamp(line->text));
    const size_t length = line->length - (size_t)(start - line->text);
    struct document document = { 0 };
    struct error err;

    if (length == 0 || pasted_is_aside(start))
        return;
    if (document_from_json(&document, start, length, &err) < 0)
        import_warn(import, line->number, "%s", err.message);
    else
        read_values(import, document.root, &document, line->number, read, context);
    document_free(&document);
}

/* `end` is left after the last whole line: the one after that may still be being written. */
static int read_records(struct import *import, record_reader *read, void *context,
                        struct bookmark *end, struct error *err)
{
    struct source *source = import->source;
    struct line line;
    int status = 0;

    source_records(source);
    if (!source->is_json_lines) {
        if (!source_json(source, err))
            return -1;
        read_values(import, source->document.root, &source->document, 0, read, context);
        return 0;
    }
    if (import->may_be_edited)
        json_decref(import_resume(import));
    *end = import_bookmark(import);
    while ((status = input_line(source->input, &line, err)) > 0) {
        import->line = line.number;
        read_line(import, &line, read, context);
        if (line.is_complete)
            *end = import_bookmark(import);
    }
    return status;
}

int import_each_record(struct import *import, record_reader *read, void *context, struct error *err)
{
    return read_records(import, read, context, &(struct bookmark){ 0 }, err);
}

int import_each_new_record(struct import *import, record_reader *read, void *context,
                           struct error *err)
{
    struct bookmark end = { 0 };

    import->may_be_edited = true;
    const int result = read_records(import, read, context, &end, err);

    if (result == 0 && import_is_worth_resuming(end))
        import_save_progress(import, end, json_object());
    return result;
}

/* Runs that are stored where their file lies, as by format 1, would count again elsewhere. */
static bool was_stored_here(const struct import *import)
{
    const struct file_record *previous = import->previous;

    /* OpenCode keeps the sessions of all projects in one file, whose record speaks for none. */
    if (!previous || previous->outcome != FILE_IMPORTED || previous->facts == 0 ||
        text_equal(previous->format, "opencode"))
        return false;
    return previous->signature == FILE_OUTDATED ||
           text_equal(previous->project, import->provenance.origin->project);
}

static bool is_in_git(const struct import *import)
{
    return import->version || origins_file_state(import->origins, import->provenance.origin,
                                                 import->source->path) != REPO_UNTRACKED;
}

bool import_worked_in(struct import *import, const char *cwd, const char *repository)
{
    const struct origin *origin =
        cwd ? origins_find_workplace(import->origins, cwd, repository, &import->is_ours) : NULL;

    /* What a repository has committed was done in a clone of it, whatever that was called. */
    if (cwd && !origin && !was_stored_here(import) && !is_in_git(import))
        origin = origins_guess_workplace(import->origins, cwd, import->provenance.origin);
    if (origin) {
        import->provenance.origin = origin;
        import->record->project = arena_strdup(import->record_arena, origin->project);
    }
    return import->is_ours || !import->provenance.must_be_ours;
}

const char *import_commit(struct import *import, const char *hash)
{
    return origins_resolve_commit(import->origins, import->provenance.origin, import->arena, hash);
}

const char *import_path(struct import *import, const char *path)
{
    const char *top = import->provenance.origin->top;
    const char *inside = path && strcmp(top, "/") != 0 ? path_inside(path, top) : NULL;

    return path_without_home(import->arena, text_or(inside, path));
}

int64_t import_line_number(int64_t line)
{
    return line > 0 && line <= LARGEST_COUNT ? line : UNKNOWN;
}

const char *import_title(struct import *import, const char *text)
{
    return import_title_in(import->arena, text);
}

const char *import_title_in(struct arena *arena, const char *text)
{
    if (!text || !*text_skip_space(text))
        return NULL;
    const char *start = text_skip_space(text);
    const size_t length = strcspn(start, "\r\n");
    struct buf first_line = { 0 };

    pasted_add_colourless(&first_line, arena_strndup(arena, start, length), length);
    return text_shorten(arena, text_trim(arena, buf_finish(&first_line, arena)), LONGEST_TITLE);
}

json_t *import_yaml(struct import *import, struct error *err)
{
    json_t *root = source_yaml(import->source, err);
    const int64_t line = import->source->document.repeated_key_line;

    if (root && line > 0)
        import_warn(import, line, "a key is given twice, and only its last value was read");
    return root;
}

void import_put_with_stand_in(struct import *import, struct fact *fact, int64_t line,
                              const char *field_name, int64_t observed_ms)
{
    const int64_t rest_observed_ms = import->observed_ms;
    const size_t index = index_of(fact, field_name);
    struct fact rest = *fact;

    if (fact->values[index].is_known) {
        import->observed_ms = smaller_known(known_or(observed_ms, 0), rest_observed_ms);
        import_put(import, fact, line);
        import->observed_ms = rest_observed_ms;
        import->record->facts--; /* the two halves are one fact */
    }
    rest.values[index].is_known = false;
    import_put(import, &rest, line);
}
