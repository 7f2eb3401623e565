/* The commands that analyze: run, analyze, report, why, sessions, show and retro. */
#include "analyze/analyze.h"
#include "analyze/memory.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/diagnosing.h"
#include "cli/importing.h"
#include "cli/terminal.h"
#include "ingest/retrospectives.h"

static void print_report_path(const char *path)
{
    putchar('\n');
    terminal_print("Report: %s", path);
}

static const struct strings all_analyzers = { 0 };

static void print_results(struct invocation *invocation, const struct results *results,
                          bool is_brief)
{
    const struct terminal_style style = terminal_style(is_brief);

    if (invocation->wants_json)
        report_print_json(stdout, results);
    else if (!invocation->is_quiet || !is_brief)
        report_print_text(stdout, results, &style);
    diagnosing_gate(invocation, results);
}

static int publish(struct invocation *invocation, struct results *results, const char *folder,
                   struct error *err)
{
    struct report_outcome outcome = { 0 };

    if (report_write(results, invocation_show_path(invocation, folder),
                     &invocation->settings.formats, &outcome, err) < 0)
        return -1;
    print_results(invocation, results, true);
    if (outcome.annotations)
        fputs(outcome.annotations, invocation->wants_json ? stderr : stdout);
    if (invocation->is_quiet)
        return 0;
    if (outcome.chart_problem)
        terminal_say("the report has no charts: %s", outcome.chart_problem);
    if (invocation->wants_json)
        terminal_say("the report is in '%s'", outcome.main_path);
    else
        print_report_path(outcome.main_path);
    return 0;
}

static int publish_report(struct invocation *invocation, struct results *results, bool is_run,
                          struct error *err)
{
    if (publish(invocation, results, invocation->settings.out_path, err) < 0)
        return -1;
    diagnosing_remember(invocation, results, &all_analyzers, is_run);
    return 0;
}

static int write_report(struct invocation *invocation, bool is_run, struct error *err)
{
    struct results *results = results_new(invocation->settings.now_ms);
    int result = diagnosing_run(invocation, &all_analyzers, results, true, err);

    if (result == 0)
        result = publish_report(invocation, results, is_run, err);
    results_free(results);
    return result;
}

/* Without any facts, the repository's instructions can still be measured. */
static int report_without_facts(struct invocation *invocation, const struct ingest_summary *summary,
                                struct error *err)
{
    struct results *results = results_new(invocation->settings.now_ms);
    int result = diagnosing_run(invocation, &all_analyzers, results, true, err);

    importing_advise(invocation, summary);
    if (result == 0 && results->sections.count > 0) {
        result = publish_report(invocation, results, true, err);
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
    bool has_facts = false;
    int result = importing_run(invocation, invocation->operands, &summary, err);

    if (result == 0)
        result = diagnosing_settle_projects(invocation, &has_facts, err);
    if (result == 0)
        result = has_facts ? write_report(invocation, true, err)
                           : report_without_facts(invocation, &summary, err);
    arena_free(&summary.arena);
    return result;
}

int command_report(struct invocation *invocation, struct error *err)
{
    if (invocation_open_database(invocation, false, err) < 0)
        return -1;
    return write_report(invocation, false, err);
}

int command_analyze(struct invocation *invocation, struct error *err)
{
    if (analyze_check_names(&invocation->operands, err) < 0 ||
        invocation_open_database(invocation, false, err) < 0)
        return -1;
    struct results *results = results_new(invocation->settings.now_ms);
    const int result = diagnosing_run(invocation, &invocation->operands, results, false, err);

    if (result == 0)
        print_results(invocation, results, false);
    if (result == 0 && invocation->fails_on_new_only)
        diagnosing_remember(invocation, results, &invocation->operands, false);
    results_free(results);
    return result;
}

static int import_news(struct invocation *invocation, struct error *err)
{
    struct ingest_summary summary = { 0 };
    int result = invocation_open_database(invocation, true, err);

    if (result == 0 && !sqlite3_db_readonly(invocation->db, "main"))
        result = importing_run(invocation, (struct strings){ 0 }, &summary, err);
    arena_free(&summary.arena);
    return result;
}

int command_why(struct invocation *invocation, struct error *err)
{
    const char *id = invocation->operands.count ? invocation->operands.items[0] : NULL;
    struct results *results = results_new(invocation->settings.now_ms);
    int result = import_news(invocation, err);

    if (result == 0)
        result = analyze_why(invocation->db, &invocation->settings, id, results, err);
    if (result == 0)
        print_results(invocation, results, false);
    results_free(results);
    return result;
}

static void print_tables(const struct invocation *invocation, const struct results *results)
{
    const struct terminal_style style = terminal_style(false);

    if (invocation->wants_json)
        report_print_metrics(stdout, results);
    else
        report_print_tables(stdout, results, &style);
}

int command_sessions(struct invocation *invocation, struct error *err)
{
    if (invocation_open_database(invocation, false, err) < 0)
        return -1;
    struct results *results = results_new(invocation->settings.now_ms);
    const int result = analyze_list_sessions(invocation->db, &invocation->settings, results, err);

    if (result == 0)
        print_tables(invocation, results);
    results_free(results);
    return result;
}

int command_show(struct invocation *invocation, struct error *err)
{
    if (invocation_open_database(invocation, false, err) < 0)
        return -1;
    struct results *results = results_new(invocation->settings.now_ms);
    int result = diagnosing_run(invocation, &all_analyzers, results, false, err);

    if (result == 0)
        result = analyze_show(invocation->db, &invocation->settings, invocation->operands.items[0],
                              results, err);
    invocation->has_fail_level = false; /* looking at a finding is no gate */
    if (result == 0 && results->findings.count > 0)
        print_results(invocation, results, false);
    else if (result == 0)
        print_tables(invocation, results);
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
    struct results *results = results_new(invocation->settings.now_ms);
    int result = import_news(invocation, err);

    if (result == 0)
        result = analyze_retro(invocation->db, &invocation->settings, &request, results, err);
    if (result == 0)
        result = memory_recall(invocation->db, results, BASELINE_GATE, false, err);
    if (result == 0) {
        const char *name = arena_printf(arena, "retro-%s", path_slug(arena, request.epic));

        result = publish(invocation, results, path_join(arena, invocation->settings.out_path, name),
                         err);
    }
    results_free(results);
    return result;
}
