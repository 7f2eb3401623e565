/* The import step of a command, with its messages and its share of the exit code. */
#include "base/member.h"
#include "base/phrase.h"
#include "cli/cli.h"
#include "ingest/import.h"
#include "ingest/usual.h"

/* More than the first three is for the report and for `ingest --json`. */
enum {
    MOST_BAD_FILES_SHOWN = 20,
    MOST_FOREIGN_FILES_NAMED = 3,
    MOST_TYPES_SHOWN = 5,
    FEW_FILES = 10
};

enum trouble {
    TROUBLE_NONE,
    TROUBLE_ERROR, /* a file that was named is not imported */
    TROUBLE_DAMAGE,
    TROUBLE_CHANCE_DAMAGE, /* nobody pointed debrief at the file or at its folder */
    TROUBLE_FOREIGN_JSON,  /* in a named folder: the usual places are full of other tools' files */
    TROUBLE_FOREIGN_TEXT
};

static enum trouble trouble_with(const struct ingested_file *file)
{
    const struct file_record *record = &file->record;
    const bool is_named = file->found_by == FOUND_BY_NAME;
    const bool is_in_named_folder = file->found_by == FOUND_IN_FOLDER;

    if (is_named && record->outcome != FILE_IMPORTED)
        return TROUBLE_ERROR;
    if (record->outcome == FILE_FAILED || record->warnings > 0)
        return is_named || is_in_named_folder ? TROUBLE_DAMAGE : TROUBLE_CHANCE_DAMAGE;
    if (is_in_named_folder && record->outcome == FILE_UNRECOGNISED)
        return text_equal(record->format, "json") ? TROUBLE_FOREIGN_JSON : TROUBLE_FOREIGN_TEXT;
    return TROUBLE_NONE;
}

bool importing_warns_of(const struct ingested_file *file)
{
    return trouble_with(file) > TROUBLE_ERROR;
}

struct tally {
    int64_t read;
    int64_t unchanged;
    int64_t failed;
    int64_t unrecognised;
    int64_t elsewhere;
    int64_t warnings;
};

static struct tally count(const struct ingest_summary *summary)
{
    struct tally tally = { 0 };

    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *file = &summary->files.items[i];
        const enum file_outcome outcome = file->record.outcome;

        tally.read += outcome == FILE_IMPORTED && !file->is_unchanged;
        tally.unchanged += outcome == FILE_IMPORTED && file->is_unchanged;
        tally.elsewhere += outcome == FILE_ELSEWHERE && file->found_by != FOUND_BY_SEARCH;
        tally.failed += outcome == FILE_FAILED;
        tally.unrecognised += outcome == FILE_UNRECOGNISED;
        tally.warnings += importing_warns_of(file);
    }
    return tally;
}

const char *importing_note_text(struct arena *arena, const struct ingested_file *file,
                                const struct file_note *note)
{
    static const char *const openings[] = {
        [FILE_IMPORTED] = "skipped in",
        [FILE_UNRECOGNISED] = "unrecognised file",
        [FILE_FAILED] = "cannot import",
    };

    return arena_printf(arena, "%s '%s': %s", openings[file->record.outcome], file->shown,
                        file_note_text(arena, note));
}

/* Gives the number of files that have this trouble. */
static int64_t tell_files(struct arena *arena, const struct ingest_summary *summary,
                          enum trouble trouble, int64_t most_shown)
{
    int64_t matching = 0;

    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *file = &summary->files.items[i];

        if (trouble_with(file) != trouble || ++matching > most_shown)
            continue;
        for (size_t j = 0; j < file->record.notes.count; j++) {
            const struct file_note *note = &file->record.notes.items[j];

            if (note->is_warning || file->found_by == FOUND_BY_NAME)
                terminal_say("%s", importing_note_text(arena, file, note));
        }
    }
    if (matching > most_shown)
        terminal_say("and %s like these; the report and 'ingest --json' list them",
                     phrase_count(arena, matching - most_shown, "more file"));
    return matching;
}

/* One line for them all, which names a file that was lost before one that was partly read. */
static void tell_chance_damage(struct arena *arena, const struct ingest_summary *summary)
{
    const struct ingested_file *worst = NULL;
    int64_t damaged = 0;

    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *file = &summary->files.items[i];

        if (trouble_with(file) != TROUBLE_CHANCE_DAMAGE || file->record.notes.count == 0)
            continue;
        damaged++;
        if (!worst || (file->record.outcome == FILE_FAILED && worst->record.outcome != FILE_FAILED))
            worst = file;
    }
    if (!worst)
        return;
    const struct file_note *note = worst->record.notes.items;

    while (!note->is_warning && note + 1 < worst->record.notes.items + worst->record.notes.count)
        note++;
    if (damaged == 1)
        terminal_say("%s", importing_note_text(arena, worst, note));
    else
        terminal_say("%s (and %s; 'ingest --json' lists them)",
                     importing_note_text(arena, worst, note),
                     phrase_count(arena, damaged - 1, "more damaged file"));
}

/* One line for them all. JSON is named first: it is the likelier to be a record. */
static void tell_foreign_files(struct arena *arena, const struct ingest_summary *summary)
{
    struct strings names = { 0 };
    enum trouble last = TROUBLE_FOREIGN_JSON;

    for (enum trouble kind = TROUBLE_FOREIGN_JSON; kind <= TROUBLE_FOREIGN_TEXT; kind++) {
        for (size_t i = 0; i < summary->files.count; i++) {
            if (trouble_with(&summary->files.items[i]) != kind)
                continue;
            strings_add(arena, &names, arena_printf(arena, "'%s'", summary->files.items[i].shown));
            last = kind;
        }
    }
    if (names.count == 1)
        tell_files(arena, summary, last, 1);
    else if (names.count > 1)
        terminal_say("unrecognised files %s; 'ingest --json' lists them with the reasons",
                     phrase_list(arena, &names, MOST_FOREIGN_FILES_NAMED));
}

/* Records of a type that no importer knows, over all files: a format may have changed. */
struct unknown_type {
    const char *format;
    const char *type;
    int64_t count;
    int64_t files;
};

struct unknown_types {
    struct unknown_type **items;
    size_t count;
    size_t capacity;
};

static int commonest_first(const void *a, const void *b)
{
    const struct unknown_type *first = *(struct unknown_type *const *)a;
    const struct unknown_type *second = *(struct unknown_type *const *)b;
    int order = compare_integers(second->count, first->count);

    if (order == 0)
        order = strcmp(first->format, second->format);
    return order ? order : strcmp(first->type, second->type);
}

static struct unknown_types unknown_types(struct arena *arena, const struct ingest_summary *summary)
{
    struct unknown_types types = { 0 };
    struct map by_name = { 0 };

    for (size_t i = 0; i < summary->files.count; i++) {
        const struct file_record *record = &summary->files.items[i].record;

        for (size_t j = 0; record->outcome == FILE_IMPORTED && j < record->notes.count; j++) {
            const char *type = import_unknown_type(arena, &record->notes.items[j]);

            if (!type)
                continue;
            const char *name = arena_printf(arena, "%s %s", record->format, type);
            struct unknown_type *total = map_record(arena, &by_name, name, sizeof *total);

            if (total->files++ == 0)
                *ARRAY_PUSH(arena, &types) = total;
            total->format = record->format;
            total->type = type;
            total->count += record->notes.items[j].count;
        }
    }
    ARRAY_SORT(&types, commonest_first);
    return types;
}

static void tell_unknown_types(struct arena *arena, const struct ingest_summary *summary)
{
    const struct unknown_types types = unknown_types(arena, summary);
    struct buf line = { 0 };

    for (size_t i = 0; i < types.count && i < MOST_TYPES_SHOWN; i++)
        buf_printf(&line, "%s%s '%s' (%" PRId64 ")", i > 0 ? ", " : "", types.items[i]->format,
                   types.items[i]->type, types.items[i]->count);
    if (types.count > MOST_TYPES_SHOWN)
        buf_printf(&line, " and %zu more", types.count - MOST_TYPES_SHOWN);
    if (types.count > 0)
        terminal_say("passed over records of unknown types: %s", buf_finish(&line, arena));
}

/* What would give most, where the machine shows it; else NULL. */
static const char *evident_step(struct invocation *invocation, const struct ingest_summary *summary)
{
    const struct settings *settings = &invocation->settings;
    struct arena *arena = &invocation->arena;
    const struct transcript_folders folders = usual_transcript_folders(arena);

    if (invocation->operands.count > 0)
        return NULL;
    for (size_t i = 0; !settings->reads_transcripts && i < folders.count; i++) {
        if (folder_exists(folders.items[i].path))
            return "add --transcripts, to read this repository's sessions from the agents' own "
                   "folders";
    }
    if (count(summary).read == 0 && folder_exists(path_join(arena, settings->top, ".entire")))
        return "fetch the sessions that Entire keeps: git fetch origin "
               "'refs/entire/*:refs/entire/*' 'refs/heads/entire/*:refs/remotes/origin/entire/*'";
    return NULL;
}

static void tell_totals(struct invocation *invocation, const struct ingest_summary *summary)
{
    struct arena *arena = &invocation->arena;
    const struct tally tally = count(summary);
    const bool is_little = tally.read > 0 && tally.read + tally.unchanged < FEW_FILES;
    const char *step = is_little ? evident_step(invocation, summary) : NULL;
    struct prose read = { arena };
    struct prose line = { arena };

    prose_count(&read, tally.read, "file", 0);
    prose_count(&read, summary->versions_read, "committed version", 1);
    prose_add(&line, "read %s: %s", prose_list(&read),
              phrase_count(arena, summary->facts_added, "new fact"));
    prose_tally(&line, tally.unchanged, "file", " unchanged");
    prose_tally(&line, tally.unrecognised, "file", " unrecognised");
    prose_tally(&line, tally.elsewhere, "transcript", " not of this repository");
    prose_tally(&line, tally.failed, "bad file", " not imported");
    if (step)
        prose_add(&line, "for more, %s", step);
    if (tally.read > 0 || summary->versions_read > 0 || line.parts.count > 1)
        terminal_say("%s", strings_join(arena, &line.parts, "; "));
}

int importing_run(struct invocation *invocation, struct strings paths,
                  struct ingest_summary *summary, struct error *err)
{
    struct arena *arena = &invocation->arena;
    struct ingest_request request = { &invocation->settings, paths };

    if (invocation_open_database(invocation, true, err) < 0)
        return -1;
    if (!invocation->is_quiet && terminal_shows_progress())
        request.progress = terminal_draw_progress;
    const int result = ingest(invocation->db, &request, summary, err);

    if (request.progress)
        terminal_clear_progress();
    if (result < 0)
        return -1;
    const bool has_errors = tell_files(arena, summary, TROUBLE_ERROR, INT64_MAX) > 0;
    const bool has_warnings = count(summary).warnings > 0 || summary->history_problems.count > 0;

    if (has_errors || (invocation->is_strict && has_warnings))
        invocation_worsen(invocation, EXIT_INCOMPLETE);
    /* With --strict a warning is an error, and an error is never silent. */
    if (!invocation->is_quiet || invocation->is_strict) {
        tell_chance_damage(arena, summary);
        tell_files(arena, summary, TROUBLE_DAMAGE, MOST_BAD_FILES_SHOWN);
        tell_foreign_files(arena, summary);
        for (size_t i = 0; i < summary->history_problems.count; i++)
            terminal_say("%s", summary->history_problems.items[i]);
    }
    if (!invocation->is_quiet) {
        tell_unknown_types(arena, summary);
        tell_totals(invocation, summary);
    }
    return 0;
}

int importing_for_check(struct invocation *invocation, const char *file, struct error *err)
{
    const struct strings paths = { &file, file ? 1 : 0 };
    const struct ingest_request request = { &invocation->settings, paths, .skips_history = file };
    struct ingest_summary *summary = &invocation->imported;

    if (ingest(invocation->db, &request, summary, err) < 0)
        return -1;
    for (size_t i = 0; i < summary->history_problems.count; i++)
        terminal_say("%s", summary->history_problems.items[i]);
    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *read = &summary->files.items[i];

        if (trouble_with(read) == TROUBLE_ERROR)
            return error_set(err, "cannot read '%s': %s", read->shown,
                             file_note_text(&summary->arena, &read->record.notes.items[0]));
    }
    return 0;
}

void importing_advise(struct invocation *invocation, const struct ingest_summary *summary)
{
    const struct tally tally = count(summary);

    /* A path that could not be imported has had its error, and advice would bury it. */
    if (invocation->is_quiet || invocation->exit_code != EXIT_DONE ||
        tally.read + tally.unchanged + summary->facts_added > 0)
        return;
    terminal_say("nothing to import; looked in %s%s%s",
                 strings_join(&invocation->arena, &summary->looked_at, ", "),
                 invocation->operands.count ? "" : " under ",
                 invocation->operands.count ? "" : invocation->settings.top);
    const char *step = evident_step(invocation, summary);

    if (step)
        terminal_say("%s", step);
    else
        terminal_say("try naming your files, as in 'debrief run ci-output/'%s (docs/inputs.md)",
                     invocation->settings.reads_transcripts
                         ? ""
                         : ", or add --transcripts on the machine where the agents ran");
}

static void add_file(json_t *files, const struct ingested_file *file)
{
    json_t *object = array_add_object(files);

    member_set_text(object, "file", file->shown);
    member_set_text(object, "outcome", file_outcome_name(file->record.outcome));
    member_set_text(object, "format", file->record.format);
    member_set_flag(object, "unchanged", file->is_unchanged);
    member_set_integer(object, "facts", file->record.facts);
    member_set_integer(object, "warnings", file->record.warnings);
    json_object_set_new(object, "notes", file_notes_json(&file->record));
}

static json_t *summary_to_json(struct arena *arena, const struct ingest_summary *summary)
{
    const struct unknown_types types = unknown_types(arena, summary);
    json_t *root = json_object();

    member_set_integer(root, "version", 1);
    member_set_integer(root, "facts_added", summary->facts_added);
    member_set_integer(root, "versions_read", summary->versions_read);
    json_t *unknown = member_add_array(root, "unknown_records");
    json_t *files = member_add_array(root, "files");

    for (size_t i = 0; i < types.count; i++) {
        json_t *object = array_add_object(unknown);

        member_set_text(object, "format", types.items[i]->format);
        member_set_text(object, "type", types.items[i]->type);
        member_set_integer(object, "count", types.items[i]->count);
        member_set_integer(object, "files", types.items[i]->files);
    }
    for (size_t i = 0; i < summary->files.count; i++) {
        if (summary->files.items[i].record.outcome != FILE_ELSEWHERE)
            add_file(files, &summary->files.items[i]);
    }
    return root;
}

int command_ingest(struct invocation *invocation, struct error *err)
{
    if (importing_run(invocation, invocation->operands, &invocation->imported, err) < 0)
        return -1;
    importing_advise(invocation, &invocation->imported);
    if (invocation->wants_json)
        report_print_document(stdout, summary_to_json(&invocation->arena, &invocation->imported));
    return 0;
}
