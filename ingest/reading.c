#include "ingest/reading.h"

#include "base/hash.h"
#include "base/pasted.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "ingest/usual.h"

enum {
    MOST_KEYS_NAMED = 4
};

static uint64_t hash_patterns(uint64_t hash, const struct command_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        hash = hash_text(hash_text(hash, patterns->items[i].kind), patterns->items[i].source);
    return hash;
}

uint64_t reading_options_hash(const struct reading *reading, const struct origin *origin)
{
    const struct import_settings *flags = &reading->settings->import;
    const char *const texts[] = { DEBRIEF_VERSION, origin->project, flags->commit, flags->branch,
                                  flags->scope };
    const int64_t numbers[] = { importer_count(), flags->time_ms, flags->turn_limit };
    uint64_t hash = hash_bytes(0, numbers, sizeof numbers);

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_text(hash, texts[i]);
    return hash_patterns(hash_patterns(hash, &flags->command_patterns), &flags->cause_patterns);
}

void reading_reject(struct file_record *record, struct arena *arena, enum file_outcome outcome,
                    int64_t line, const char *cause)
{
    record->outcome = outcome;
    record->facts = 0;
    record->warnings = 0;
    record->progress = NULL;
    record->notes.count = 0;
    *ARRAY_PUSH(arena, &record->notes) =
        (struct file_note){ line, arena_strdup(arena, cause), 1, true };
}

static const char *describe_json(struct arena *arena, json_t *record)
{
    struct strings keys = { 0 };

    for (void *entry = json_object_iter(record); entry;
         entry = json_object_iter_next(record, entry))
        strings_add(arena, &keys, text_shorten(arena, json_object_iter_key(entry), 24));
    if (keys.count == 0)
        return "JSON, but in no format that debrief reads";
    return arena_printf(arena, "JSON, but in no format that debrief reads (it has %s)",
                        phrase_list(arena, &keys, MOST_KEYS_NAMED));
}

static const char *describe_text(const char *head, size_t length)
{
    if (strlen(head) < length)
        return "binary data, not text";
    if (*head == '\x1B')
        return "text with terminal colours, in no format that debrief reads; save it without them";
    if (!pasted_lone_block(head) && (strstr(head, "```json") || strstr(head, "```yaml")))
        return "a page with fenced blocks; these are read only with little prose around them";
    return "neither JSON nor a log that debrief reads";
}

static void explain_unknown(struct import *import, enum found_by found_by)
{
    struct source *source = import->source;
    struct file_record *record = import->record;
    struct arena *arena = import->record_arena;
    json_t *first = json_array_get(source_records(source), 0);
    size_t length = 0;
    const char *head = input_head(source->input, &length);
    const char *start = text_skip_space(head);
    const struct error *broken = &source->document_error;
    const bool is_stray = found_by == FOUND_IN_USUAL_PLACE && !usual_is_record(source->path);
    const enum file_outcome if_damaged = is_stray ? FILE_UNRECOGNISED : FILE_FAILED;

    record->format = first || source->document.root ? "json" : NULL;
    if (start == head + length)
        reading_reject(record, arena, if_damaged, 1, "the file is empty");
    else if (source->is_document_broken && *start && strchr("{[`", *start))
        reading_reject(record, arena, if_damaged, broken->line, broken->message);
    else if (first || json_is_object(source->document.root))
        reading_reject(record, arena, FILE_UNRECOGNISED, 1, describe_json(import->arena, first));
    else if (json_is_array(source->document.root))
        import_remark(import, 1, "an empty list, with nothing to import");
    else
        reading_reject(record, arena, FILE_UNRECOGNISED, 1, describe_text(head, length));
}

/* Tells whether git will date its epics and tasks. */
static bool notice_rewrite(struct import *import)
{
    const struct file_record *previous = import->previous;
    struct provenance *provenance = &import->provenance;
    size_t length = 0;
    const char *head = input_head(import->source->input, &length);
    const enum repo_file_state state =
        origins_file_state(import->origins, provenance->origin, import->source->path);
    const bool has_mtime = text_equal(provenance->time_basis, "mtime");

    provenance->is_committed = state == REPO_COMMITTED;
    import->record->content_hash = (int64_t)hash_bytes(0, head, length);
    const bool differs = previous && previous->content_hash != import->record->content_hash;

    /* A checkout rewrites a file too, but what it writes is as old as its commit. */
    provenance->is_rewritten =
        !has_mtime || state == REPO_MODIFIED || (differs && state == REPO_UNTRACKED);
    return has_mtime && state != REPO_UNTRACKED;
}

/*
 * The file may be an old branch's, whatever its mtime or its own date say. So its epics and tasks
 * overrule nothing, until its history tells when each value was set.
 */
static int load_undated(const struct importer *importer, struct import *import, struct error *err)
{
    struct version version = { .is_overwritten = true };

    import->version = &version;
    const int result = importer->load(import, err);

    import->version = NULL;
    for (size_t i = 0; i < version.facts.count; i++) {
        fact_observe(version.facts.items[i], 0);
        writer_add(import->writer, &import->batch, version.facts.items[i]);
    }
    arena_free(&version.arena);
    return result;
}

static void load(struct import *import, enum found_by found_by)
{
    const struct importer *importer = importer_for(import->source);
    struct file_record *record = import->record;
    struct error err;

    if (!importer) {
        explain_unknown(import, found_by);
        return;
    }
    record->format = importer->name;
    const bool is_tracked = importer->upkeep == UPKEEP_OVERWRITTEN && notice_rewrite(import);

    if (import->version)
        import->version->is_overwritten = importer->upkeep == UPKEEP_OVERWRITTEN;
    if (import->version && import->version->is_only_compared && !import->version->is_overwritten)
        return;
    /* An overwritten file gets its signature only once it has been compared with its commit. */
    if (importer->upkeep == UPKEEP_OVERWRITTEN)
        record->signature = UNKNOWN;
    import_observed_at(import, UNKNOWN);
    if ((is_tracked ? load_undated(importer, import, &err) : importer->load(import, &err)) < 0)
        reading_reject(record, import->record_arena, FILE_FAILED, err.line, err.message);
    /* With warnings and no facts, nothing was read. */
    for (size_t i = 0;
         record->outcome == FILE_IMPORTED && !record->facts && i < record->notes.count; i++) {
        const struct file_note note = record->notes.items[i];

        if (note.is_warning)
            reading_reject(record, import->record_arena, FILE_FAILED, note.line, note.message);
    }
}

/* Closes the source. Only a file on disk gets its record saved. */
static void read_source(const struct reading *reading, const struct provenance *provenance,
                        enum found_by found_by, struct source *source,
                        const struct file_record *previous, struct file_record *record,
                        struct arena *record_arena)
{
    struct arena arena = { 0 };
    struct import import = {
        .source = source,
        .arena = &arena,
        .settings = &reading->settings->import,
        .provenance = *provenance,
        .options_hash = reading_options_hash(reading, provenance->origin),
        .previous = previous,
        .record = record,
        .record_arena = record_arena,
        .origins = reading->origins,
        .writer = reading->writer,
        .junit = reading->junit,
        .version = reading->version,
    };
    /* What was imported before, perhaps by name, needs no proof. */
    const bool is_wanted = found_by != FOUND_BY_SEARCH ||
                           (previous && previous->outcome == FILE_IMPORTED) ||
                           (source->input && importer_is_sure_of(source));

    record->project = arena_strdup(record_arena, provenance->origin->project);
    record->content_hash = UNKNOWN;
    if (source->input && is_wanted)
        load(&import, found_by);
    /* Only that it was looked at is kept, so that it is not read again. */
    if (!is_wanted || (provenance->must_be_ours && !import.is_ours))
        *record = (struct file_record){ record->path, "", .signature = record->signature,
                                        .content_hash = UNKNOWN, .outcome = FILE_ELSEWHERE };
    if (record->outcome == FILE_FAILED)
        record->signature = UNKNOWN; /* the cause may pass without the file changing */
    writer_finish(reading->writer, &import.batch, record->outcome == FILE_IMPORTED,
                  source->path ? record : NULL);
    source_close(source);
    arena_free(&arena);
}

void reading_file(const struct reading *reading, const struct provenance *provenance,
                  enum found_by found_by, const struct file_record *previous,
                  struct file_record *record, struct arena *arena)
{
    struct source source = { .path = record->path };
    struct error err;

    if (input_open(&source.input, record->path, &err) < 0)
        reading_reject(record, arena, FILE_FAILED, err.line, err.message);
    read_source(reading, provenance, found_by, &source, previous, record, arena);
}

void reading_stream(const struct reading *reading, const struct provenance *provenance,
                    struct file_record *record, struct arena *arena)
{
    struct source source = { 0 };
    struct error err;

    if (input_open(&source.input, record->path, &err) < 0)
        reading_reject(record, arena, FILE_FAILED, err.line, err.message);
    read_source(reading, provenance, FOUND_BY_NAME, &source, NULL, record, arena);
}

void reading_version(const struct reading *reading, const struct provenance *provenance,
                     const void *bytes, size_t size, struct file_record *record,
                     struct arena *arena)
{
    struct source source = { 0 };
    struct error err;

    if (reading->discovery && provenance->origin->top &&
        discover_leaves_out(reading->discovery,
                            path_join(arena, provenance->origin->top, record->label)))
        reading_reject(record, arena, FILE_UNRECOGNISED, 0, "a fixture, example or template");
    else if (input_open_memory(&source.input, bytes, size, &err) < 0)
        reading_reject(record, arena, FILE_FAILED, err.line, err.message);
    read_source(reading, provenance, FOUND_BY_NAME, &source, NULL, record, arena);
}
