/* The commands that analyze: run, analyze, report and retro. */
#include "analyze/analyze.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/importing.h"
#include "cli/terminal.h"
#include "ingest/retrospectives.h"

static void print_results(struct invocation *invocation, const struct results *results,
                          bool is_brief)
{
    const struct terminal_style style = terminal_style(is_brief);

    if (invocation->wants_json)
        report_print_json(stdout, results);
    else if (!invocation->is_quiet || !is_brief)
        report_print_text(stdout, results, &style);
    if (invocation->has_fail_level && results_count_open(results, invocation->fail_level) > 0)
        invocation_worsen(invocation, EXIT_FINDINGS);
}

static int publish(struct invocation *invocation, struct results *results, const char *folder,
                   struct error *err)
{
    struct report_outcome outcome = { 0 };

    if (report_write(results, invocation_show_path(invocation, folder),
                     &invocation->settings.formats, &outcome, err) < 0)
        return -1;
    print_results(invocation, results, true);
    if (invocation->is_quiet)
        return 0;
    if (outcome.chart_problem)
        terminal_say("the report has no charts: %s", outcome.chart_problem);
    if (invocation->wants_json)
        terminal_say("the report is in '%s'", outcome.main_path);
    else
        printf("\nReport: %s\n", outcome.main_path);
    return 0;
}

static int write_report(struct invocation *invocation, struct error *err)
{
    struct results *results = results_new(invocation->settings.now_ms);
    int result =
        analyze(invocation->db, &invocation->settings, &(struct strings){ 0 }, results, err);

    if (result == 0)
        result = publish(invocation, results, invocation->settings.out_path, err);
    results_free(results);
    return result;
}

/* Without any facts, the repository's instructions can still be measured. */
static int report_without_facts(struct invocation *invocation, const struct ingest_summary *summary,
                                struct error *err)
{
    struct results *results = results_new(invocation->settings.now_ms);
    int result =
        analyze(invocation->db, &invocation->settings, &(struct strings){ 0 }, results, err);

    importing_advise(invocation, summary);
    if (result == 0 && results->sections.count > 0) {
        result = publish(invocation, results, invocation->settings.out_path, err);
    } else if (result == 0 && invocation->wants_json) {
        results->verdict = "Nothing has been imported.";
        report_print_json(stdout, results);
    }
    if (invocation->is_strict)
        invocation_worsen(invocation, EXIT_INCOMPLETE);
    results_free(results);
    return result;
}

int command_run(struct invocation *invocation, struct error *err)
{
    struct ingest_summary summary = { 0 };
    struct strings projects = { 0 };
    struct settings *settings = &invocation->settings;
    int result = importing_run(invocation, invocation->operands, &summary, err);

    if (result == 0)
        result = analyze_projects(invocation->db, &invocation->arena, &projects, err);
    /* Events may name projects of their own, and those must not vanish from the report. */
    if (settings->narrows_to_project && !strings_contain(&projects, settings->project))
        settings->narrows_to_project = false;
    if (result == 0)
        result = projects.count ? write_report(invocation, err)
                                : report_without_facts(invocation, &summary, err);
    arena_free(&summary.arena);
    return result;
}

int command_report(struct invocation *invocation, struct error *err)
{
    return invocation_open_database(invocation, false, err) < 0 ? -1
                                                                : write_report(invocation, err);
}

int command_analyze(struct invocation *invocation, struct error *err)
{
    if (analyze_check_names(&invocation->operands, err) < 0 ||
        invocation_open_database(invocation, false, err) < 0)
        return -1;
    struct results *results = results_new(invocation->settings.now_ms);
    const int result =
        analyze(invocation->db, &invocation->settings, &invocation->operands, results, err);

    if (result == 0)
        print_results(invocation, results, false);
    results_free(results);
    return result;
}

static struct retrospectives read_retrospectives(struct invocation *invocation)
{
    struct strings problems = { 0 };
    const struct retrospectives written =
        retrospectives_read(&invocation->arena, &invocation->settings, &problems);

    for (size_t i = 0; i < problems.count && !invocation->is_quiet; i++)
        terminal_say("warning: %s", problems.items[i]);
    return written;
}

int command_retro(struct invocation *invocation, struct error *err)
{
    struct arena *arena = &invocation->arena;
    struct retro_request request = { invocation->operands.count ? invocation->operands.items[0]
                                                                : NULL,
                                     read_retrospectives(invocation) };
    struct ingest_summary summary = { 0 };
    struct results *results = results_new(invocation->settings.now_ms);
    int result = importing_run(invocation, (struct strings){ 0 }, &summary, err);

    if (result == 0)
        result = analyze_retro(invocation->db, &invocation->settings, &request, results, err);
    if (result == 0) {
        const char *name = arena_printf(arena, "retro-%s", path_slug(arena, request.epic));

        result = publish(invocation, results, path_join(arena, invocation->settings.out_path, name),
                         err);
    }
    results_free(results);
    arena_free(&summary.arena);
    return result;
}
