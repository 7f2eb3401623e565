#include "cli/importing.h"

#include "base/inert.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/unknown_records.h"

/* More than this is for the report and for `ingest --json`. */
enum {
    MOST_BAD_FILES_SHOWN = 20,
    MOST_FOREIGN_FILES_SHOWN = 5
};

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
    struct tally tally = { .warnings = (int64_t)summary->history_problems.count };

    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *file = &summary->files.items[i];
        const enum file_outcome outcome = file->record.outcome;

        tally.read += outcome == FILE_IMPORTED && !file->is_unchanged;
        tally.unchanged += outcome == FILE_IMPORTED && file->is_unchanged;
        tally.elsewhere += outcome == FILE_ELSEWHERE;
        tally.failed += outcome == FILE_FAILED;
        tally.unrecognised += outcome == FILE_UNRECOGNISED;
        tally.warnings += file->record.warnings + (outcome == FILE_FAILED) +
                          (outcome == FILE_UNRECOGNISED && file->found_by != FOUND_IN_USUAL_PLACE);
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

static void tell_notes(struct arena *arena, const struct ingested_file *file)
{
    for (size_t i = 0; i < file->record.notes.count; i++) {
        const struct file_note *note = &file->record.notes.items[i];

        if (note->is_warning || file->found_by == FOUND_BY_NAME)
            terminal_say("%s", importing_note_text(arena, file, note));
    }
}

static bool is_error(const struct ingested_file *file)
{
    return file->found_by == FOUND_BY_NAME && file->record.outcome != FILE_IMPORTED;
}

static bool is_damaged(const struct ingested_file *file)
{
    return !is_error(file) && (file->record.outcome == FILE_FAILED || file->record.warnings > 0);
}

static bool is_foreign_json(const struct ingested_file *file)
{
    return !is_error(file) && file->record.outcome == FILE_UNRECOGNISED &&
           text_equal(file->record.format, "json");
}

/* The usual places are full of prose that nobody takes for a record. */
static bool is_foreign_text(const struct ingested_file *file)
{
    return file->found_by == FOUND_IN_FOLDER && file->record.outcome == FILE_UNRECOGNISED &&
           !is_foreign_json(file);
}

bool importing_warns_of(const struct ingested_file *file)
{
    return is_damaged(file) || is_foreign_json(file) || is_foreign_text(file);
}

static void tell_files(struct arena *arena, const struct ingest_summary *summary,
                       bool (*matches)(const struct ingested_file *), int64_t most_shown)
{
    int64_t matching = 0;

    for (size_t i = 0; i < summary->files.count; i++) {
        if (matches(&summary->files.items[i]) && ++matching <= most_shown)
            tell_notes(arena, &summary->files.items[i]);
    }
    if (matching > most_shown)
        terminal_say("and %s like these; the report and 'ingest --json' list them",
                     phrase_count(arena, matching - most_shown, "more file"));
}

static void tell_totals(struct arena *arena, const struct ingest_summary *summary)
{
    const struct tally tally = count(summary);
    struct buf line = { 0 };

    buf_printf(&line, "read %s", phrase_count(arena, tally.read, "file"));
    if (summary->versions_read > 0)
        buf_printf(&line, " and %s",
                   phrase_count(arena, summary->versions_read, "committed version"));
    buf_printf(&line, ": %s", phrase_count(arena, summary->facts_added, "new fact"));
    if (tally.unchanged > 0)
        buf_printf(&line, "; %s unchanged", phrase_count(arena, tally.unchanged, "file"));
    if (tally.unrecognised > 0)
        buf_printf(&line, "; %s unrecognised", phrase_count(arena, tally.unrecognised, "file"));
    if (tally.elsewhere > 0)
        buf_printf(&line, "; %s not of this repository",
                   phrase_count(arena, tally.elsewhere, "transcript"));
    if (tally.failed > 0)
        buf_printf(&line, "; %s not imported", phrase_count(arena, tally.failed, "bad file"));
    terminal_say("%s", buf_finish(&line, arena));
}

static void tell(struct invocation *invocation, const struct ingest_summary *summary)
{
    struct arena *arena = &invocation->arena;

    tell_files(arena, summary, is_error, INT64_MAX);
    /* With --strict a warning is an error, and an error is never silent. */
    if (invocation->is_quiet && !invocation->is_strict)
        return;
    tell_files(arena, summary, is_damaged, MOST_BAD_FILES_SHOWN);
    tell_files(arena, summary, is_foreign_json, MOST_FOREIGN_FILES_SHOWN);
    tell_files(arena, summary, is_foreign_text, MOST_FOREIGN_FILES_SHOWN);
    for (size_t i = 0; i < summary->history_problems.count; i++)
        terminal_say("%s", summary->history_problems.items[i]);
    if (!invocation->is_quiet)
        unknown_records_tell(arena, summary);
    if (!invocation->is_quiet && (summary->files.count > 0 || summary->versions_read > 0))
        tell_totals(arena, summary);
}

int importing_run(struct invocation *invocation, struct strings paths,
                  struct ingest_summary *summary, struct error *err)
{
    const bool shows_progress = !invocation->is_quiet && terminal_shows_progress();
    const struct ingest_request request = { &invocation->settings, paths,
                                            .progress =
                                                shows_progress ? terminal_draw_progress : NULL };

    if (invocation_open_database(invocation, true, err) < 0)
        return -1;
    const int result = ingest(invocation->db, &request, summary, err);

    if (shows_progress)
        terminal_clear_progress();
    if (result < 0)
        return -1;
    tell(invocation, summary);
    for (size_t i = 0; i < summary->files.count; i++) {
        if (is_error(&summary->files.items[i]))
            invocation_worsen(invocation, EXIT_INCOMPLETE);
    }
    if (invocation->is_strict && count(summary).warnings > 0)
        invocation_worsen(invocation, EXIT_INCOMPLETE);
    return 0;
}

int importing_for_check(struct invocation *invocation, struct strings paths,
                        struct ingest_summary *summary, struct error *err)
{
    const struct ingest_request request = { &invocation->settings, paths,
                                            .skips_history = paths.count > 0 };

    if (ingest(invocation->db, &request, summary, err) < 0)
        return -1;
    for (size_t i = 0; i < summary->history_problems.count; i++)
        terminal_say("%s", summary->history_problems.items[i]);
    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *file = &summary->files.items[i];

        if (is_error(file))
            return error_set(err, "cannot read '%s': %s", file->shown,
                             file_note_text(&summary->arena, &file->record.notes.items[0]));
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
    terminal_say("try naming your files, as in 'debrief run logs/ epic-4-metrics.json', or list "
                 "them under 'sources' in the debrief.yml that 'debrief init' writes");
    if (!invocation->settings.reads_transcripts)
        terminal_say("or add --transcripts, to read this repository's sessions from the agents' "
                     "own folders");
    terminal_say("it reads agent transcripts, workflow state, epic metrics, review exports, JUnit "
                 "XML, GuardKit logs and artifacts, and events from any tool (docs/inputs.md)");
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

static void print_json(const struct ingest_summary *summary)
{
    json_t *root = json_object();

    member_set_integer(root, "version", 1);
    member_set_integer(root, "facts_added", summary->facts_added);
    member_set_integer(root, "versions_read", summary->versions_read);
    json_object_set_new(root, "unknown_records", unknown_records_json(summary));
    json_t *files = member_add_array(root, "files");

    for (size_t i = 0; i < summary->files.count; i++) {
        if (summary->files.items[i].record.outcome != FILE_ELSEWHERE)
            add_file(files, &summary->files.items[i]);
    }
    inert_print_json(stdout, root, JSON_INDENT(2));
    putchar('\n');
    json_decref(root);
}

int command_ingest(struct invocation *invocation, struct error *err)
{
    struct ingest_summary summary = { 0 };
    const int result = importing_run(invocation, invocation->operands, &summary, err);

    if (result == 0)
        importing_advise(invocation, &summary);
    if (result == 0 && invocation->wants_json)
        print_json(&summary);
    arena_free(&summary.arena);
    return result;
}
