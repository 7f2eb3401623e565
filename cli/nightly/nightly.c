/* debrief nightly: `run` for a scheduler, silent unless something is new. */
#include <unistd.h>

#include "analyze/nightly/watch.h"
#include "base/member.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/nightly/archive.h"
#include "cli/nightly/unattended.h"

/* Tomorrow's log has another date in its name and the same flaw in another line. */
static const char *without_digits(struct arena *arena, const char *text)
{
    struct buf kept = { 0 };

    for (const char *c = text; *c; c++) {
        if (!is_digit(*c))
            buf_putc(&kept, *c);
    }
    return buf_finish(&kept, arena);
}

static void add_file_problems(struct watch *watch, const struct ingested_file *file)
{
    struct arena *arena = watch->arena;
    const struct file_record *record = &file->record;
    const char *label = text_or(record->label, file->shown);
    /* A whole file that is lost is told by itself. */
    const char *place =
        record->outcome == FILE_FAILED ? label : without_digits(arena, path_folder(arena, label));

    for (size_t i = 0; i < record->notes.count; i++) {
        const struct file_note *note = &record->notes.items[i];

        if (!note->is_warning)
            continue;
        const char *key =
            arena_printf(arena, "%s\n%s", place, without_digits(arena, note->message));

        watch_add_problem(watch, key, importing_note_text(arena, file, note));
    }
}

static void add_import_problems(struct watch *watch, const struct ingest_summary *summary)
{
    struct arena *arena = watch->arena;

    for (size_t i = 0; i < summary->files.count; i++) {
        if (importing_warns_of(&summary->files.items[i]))
            add_file_problems(watch, &summary->files.items[i]);
    }
    for (size_t i = 0; i < summary->history_problems.count; i++) {
        const char *text = summary->history_problems.items[i];

        watch_add_problem(watch, without_digits(arena, text), text);
    }
}

static int write_report(struct watch *watch, struct error *err)
{
    struct arena *arena = watch->arena;
    const char *folder = path_join(arena, watch->settings->out_path, watch->digest.date);
    struct report_outcome outcome;

    if (archive_add(arena, folder, err) < 0 ||
        report_write(watch->results, folder, &watch->settings->formats, &outcome, err) < 0)
        return -1;
    watch->digest.report_path = outcome.main_path;
    if (outcome.chart_problem)
        watch_add_problem(
            watch, "charts",
            arena_printf(arena, "the report has no charts: %s", outcome.chart_problem));
    return 0;
}

/* Trouble here must not hold back the news. */
static void tend_archive(struct watch *watch)
{
    struct arena *arena = watch->arena;
    const struct settings *settings = watch->settings;
    struct error err = { 0 };

    if (archive_link_latest(arena, settings->out_path, watch->digest.date, &err) < 0)
        watch_add_problem(watch, "latest", arena_strdup(arena, err.message));
    if (!is_known(settings->keep_days))
        return;
    /* By the calendar: local days are not all of one length. */
    const int64_t first_kept_ms =
        timestamp_parse(watch->digest.date, ZONE_UTC) - (settings->keep_days - 1) * DAY_MS;
    const char *first_kept = timestamp_date(arena, larger(first_kept_ms, 0), ZONE_UTC);

    if (archive_prune(arena, settings->out_path, first_kept, &err) < 0)
        watch_add_problem(watch, "pruning", arena_strdup(arena, err.message));
}

static int write_index(const struct watch *watch, struct error *err)
{
    const char *top = watch->settings->out_path;
    const char *formats[] = { "html" };
    struct results *index = results_new(watch->settings->now_ms);
    struct map reports = { 0 };
    struct report_outcome outcome;
    const bool is_written =
        archive_list(&index->arena, top, &reports, err) == 0 &&
        watch_make_index(watch, &reports, index, err) == 0 &&
        report_write(index, top, &(struct strings){ formats, COUNT_OF(formats) }, &outcome, err) ==
            0;

    results_free(index);
    return is_written ? 0 : -1;
}

/* What did not get out is told again the next night. */
static int tell(const struct invocation *invocation, struct watch *watch, struct error *err)
{
    if (invocation->wants_json) {
        digest_to_json(member_add_object(watch->results->metrics, "nightly"), &watch->digest);
        report_print_json(stdout, watch->results);
    } else {
        digest_print(stdout, &watch->digest);
    }
    return terminal_flush(err) < 0 ? -1 : watch_commit(watch, err);
}

static int report_night(struct invocation *invocation, const struct ingest_summary *summary,
                        struct results *results, struct error *err)
{
    const struct strings all_analyzers = { 0 };
    struct watch watch;
    bool has_facts = false;

    if (diagnosing_settle_projects(invocation, &has_facts, err) < 0 ||
        diagnosing_run(invocation, &all_analyzers, results, true, err) < 0 ||
        watch_begin(&watch, invocation->db, &invocation->settings, results, err) < 0 ||
        write_report(&watch, err) < 0)
        return -1;
    if (!has_facts && results->sections.count == 0)
        watch_add_problem(
            &watch, "no facts",
            arena_printf(watch.arena,
                         "nothing to import; looked in %s under %s. Name the repository "
                         "with --repo, or list your files under 'sources' in debrief.yml",
                         strings_join(watch.arena, &summary->looked_at, ", "),
                         watch.settings->top));
    if (!invocation->is_strict)
        add_import_problems(&watch, summary);
    else if (!has_facts)
        invocation_worsen(invocation, EXIT_INCOMPLETE);
    tend_archive(&watch);
    if (watch_record_night(&watch, err) < 0)
        return -1;
    /* A page of the user's in the index's place must not hold back the news. */
    const int indexed = write_index(&watch, err);

    if (tell(invocation, &watch, err) < 0 || indexed < 0)
        return -1;
    diagnosing_gate(invocation, results);
    diagnosing_remember(invocation, results, &all_analyzers, true);
    return 0;
}

int command_nightly(struct invocation *invocation, struct error *err)
{
    const char *lock_path =
        arena_printf(&invocation->arena, "%s.lock", invocation->settings.db_path);
    int lock = -1;

    if (invocation_create_database_folder(invocation, err) < 0 ||
        unattended_lock(lock_path, &lock, err) < 0)
        return -1;
    if (lock < 0)
        return 0;
    invocation->is_quiet = true; /* warnings go into the digest instead */
    struct ingest_summary summary = { 0 };
    struct results *results = results_new(invocation->settings.now_ms);
    int result = importing_run(invocation, invocation->operands, &summary, err);

    if (result == 0)
        result = report_night(invocation, &summary, results, err);
    results_free(results);
    arena_free(&summary.arena);
    close(lock);
    return result;
}
