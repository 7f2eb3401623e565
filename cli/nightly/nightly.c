/* debrief nightly: `run` for a scheduler, silent unless something is new. */
#include <unistd.h>

#include "base/member.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/nightly/archive.h"
#include "cli/nightly/problems.h"
#include "cli/nightly/unattended.h"
#include "cli/terminal.h"

static void add_empty_problem(struct watch *watch, const struct ingest_summary *summary)
{
    struct arena *arena = watch->arena;

    watch_add_problem(watch, "no facts",
                      arena_printf(arena,
                                   "nothing to import; looked in %s under %s. Name the repository "
                                   "with --repo, or list your files under 'sources' in debrief.yml",
                                   strings_join(arena, &summary->looked_at, ", "),
                                   watch->settings->top));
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
        add_empty_problem(&watch, summary);
    if (!invocation->is_strict)
        problems_add_import(&watch, summary);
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

static int run_night(struct invocation *invocation, struct error *err)
{
    struct ingest_summary summary = { 0 };
    struct results *results = results_new(invocation->settings.now_ms);
    int result = importing_run(invocation, invocation->operands, &summary, err);

    if (result == 0)
        result = report_night(invocation, &summary, results, err);
    results_free(results);
    arena_free(&summary.arena);
    return result;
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
    const int result = run_night(invocation, err);

    close(lock);
    return result;
}
