#include "cli/importing.h"

#include "base/file.h"
#include "base/inert.h"
#include "base/member.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/unknown_records.h"
#include "ingest/usual.h"

/* More than this is for the report and for `ingest --json`. */
enum {
    MOST_BAD_FILES_SHOWN = 20,
    MOST_FOREIGN_FILES_SHOWN = 5
};

enum {
    FEW_FILES = 10
};

struct tally {
    int64_t read;
    int64_t unchanged;
    int64_t failed;
    int64_t unrecognised;
    int64_t elsewhere;
    int64_t warnings;
};

/* Nobody pointed debrief at it or at its folder. */
static bool is_chance_find(const struct ingested_file *file)
{
    return file->found_by != FOUND_BY_NAME && file->found_by != FOUND_IN_FOLDER;
}

static struct tally count(const struct ingest_summary *summary)
{
    struct tally tally = { .warnings = (int64_t)summary->history_problems.count };

    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *file = &summary->files.items[i];
        const enum file_outcome outcome = file->record.outcome;

        tally.read += outcome == FILE_IMPORTED && !file->is_unchanged;
        tally.unchanged += outcome == FILE_IMPORTED && file->is_unchanged;
        tally.elsewhere += outcome == FILE_ELSEWHERE && file->found_by != FOUND_BY_SEARCH;
        tally.failed += outcome == FILE_FAILED;
        tally.unrecognised += outcome == FILE_UNRECOGNISED;
        tally.warnings += file->record.warnings + (outcome == FILE_FAILED) +
                          (outcome == FILE_UNRECOGNISED && !is_chance_find(file));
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

static bool is_damaged_and_asked_for(const struct ingested_file *file)
{
    return is_damaged(file) && !is_chance_find(file);
}

/* Only in a folder that was named: the usual places are full of other tools' files. */
static bool is_foreign(const struct ingested_file *file)
{
    return file->found_by == FOUND_IN_FOLDER && file->record.outcome == FILE_UNRECOGNISED;
}

static bool is_foreign_json(const struct ingested_file *file)
{
    return is_foreign(file) && text_equal(file->record.format, "json");
}

static bool is_foreign_text(const struct ingested_file *file)
{
    return is_foreign(file) && !is_foreign_json(file);
}

bool importing_warns_of(const struct ingested_file *file)
{
    return is_damaged(file) || is_foreign(file);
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

static const char *first_warning(struct arena *arena, const struct ingested_file *file)
{
    size_t i = 0;

    while (i + 1 < file->record.notes.count && !file->record.notes.items[i].is_warning)
        i++;
    return importing_note_text(arena, file, &file->record.notes.items[i]);
}

/* One line for them all, which names a file that was lost before one that was partly read. */
static void tell_chance_damage(struct arena *arena, const struct ingest_summary *summary)
{
    const struct ingested_file *worst = NULL;
    int64_t damaged = 0;

    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *file = &summary->files.items[i];

        if (!is_chance_find(file) || !is_damaged(file) || file->record.notes.count == 0)
            continue;
        damaged++;
        if (!worst || (file->record.outcome == FILE_FAILED && worst->record.outcome != FILE_FAILED))
            worst = file;
    }
    if (damaged == 1)
        terminal_say("%s", first_warning(arena, worst));
    else if (worst)
        terminal_say("%s (and %s; 'ingest --json' lists them)", first_warning(arena, worst),
                     phrase_count(arena, damaged - 1, "more damaged file"));
}

static bool has_agent_folders(struct arena *arena)
{
    const struct transcript_folders folders = usual_transcript_folders(arena);

    for (size_t i = 0; i < folders.count; i++) {
        if (folder_exists(folders.items[i].path))
            return true;
    }
    return false;
}

/* What would give most, where the machine shows it; else NULL. */
static const char *evident_step(struct invocation *invocation, const struct ingest_summary *summary)
{
    const struct settings *settings = &invocation->settings;
    struct arena *arena = &invocation->arena;

    if (invocation->operands.count > 0)
        return NULL;
    if (!settings->reads_transcripts && has_agent_folders(arena))
        return "add --transcripts, to read this repository's sessions from the agents' own folders";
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
    struct buf line = { 0 };

    if (tally.read + tally.unchanged + tally.unrecognised + tally.elsewhere + tally.failed +
            summary->versions_read ==
        0)
        return;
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
    if (step)
        buf_printf(&line, "; for more, %s", step);
    terminal_say("%s", buf_finish(&line, arena));
}

static void tell(struct invocation *invocation, const struct ingest_summary *summary)
{
    struct arena *arena = &invocation->arena;

    tell_files(arena, summary, is_error, INT64_MAX);
    /* With --strict a warning is an error, and an error is never silent. */
    if (invocation->is_quiet && !invocation->is_strict)
        return;
    tell_chance_damage(arena, summary);
    tell_files(arena, summary, is_damaged_and_asked_for, MOST_BAD_FILES_SHOWN);
    tell_files(arena, summary, is_foreign_json, MOST_FOREIGN_FILES_SHOWN);
    tell_files(arena, summary, is_foreign_text, MOST_FOREIGN_FILES_SHOWN);
    for (size_t i = 0; i < summary->history_problems.count; i++)
        terminal_say("%s", summary->history_problems.items[i]);
    if (invocation->is_quiet)
        return;
    unknown_records_tell(arena, summary);
    tell_totals(invocation, summary);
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
