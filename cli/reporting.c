/* The commands that analyze: run, analyze, report, why, sessions, show and retro. */
#include "analyze/analyze.h"
#include "cli/cli.h"

static const struct strings all_analyzers = { 0 };

int diagnosing_settle_projects(struct invocation *invocation, bool *has_facts, struct error *err)
{
    struct settings *settings = &invocation->settings;
    struct strings projects = { 0 };

    if (analyze_projects(invocation->db, &invocation->arena, &projects, err) < 0)
        return -1;
    /* Events may name projects of their own, and those must not vanish from the report. */
    if (settings->narrows_to_project && !strings_contain(&projects, settings->project))
        settings->narrows_to_project = false;
    *has_facts = projects.count > 0;
    return 0;
}

static enum baseline baseline_of(const struct invocation *invocation)
{
    return invocation->is_unattended ? BASELINE_NIGHTLY : BASELINE_GATE;
}

int diagnosing_run(struct invocation *invocation, const struct strings *analyzers,
                   struct results *results, bool is_seen, struct error *err)
{
    if (analyze(invocation->db, &invocation->settings, analyzers, results, err) < 0)
        return -1;
    return memory_recall(invocation->db, results, baseline_of(invocation), is_seen, err);
}

void diagnosing_gate(struct invocation *invocation, const struct results *results)
{
    for (size_t i = 0; i < results->findings.count && invocation->has_fail_level; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding->severity >= invocation->fail_level && finding_alerts(finding, BUILD_ALPHA) &&
            (finding->is_new || !invocation->fails_on_new_only))
            invocation_worsen(invocation, EXIT_FINDINGS);
    }
}

void diagnosing_remember(struct invocation *invocation, const struct results *results,
                         const struct strings *analyzers, bool is_run)
{
    const struct settings *settings = &invocation->settings;
    const bool is_gate = invocation->has_fail_level && (is_run || invocation->fails_on_new_only);
    const struct memory_update update = {
        .analyzers = analyzers,
        .project = settings->narrows_to_project ? settings->project : NULL,
        .baseline = baseline_of(invocation),
        .moves_baseline = is_gate || invocation->is_unattended,
        .fail_level = is_gate ? invocation->fail_level : SEVERITY_INFO,
    };
    struct error err;

    /* A look into the past says nothing of how the findings stand now. */
    if (is_known(settings->until_ms) || sqlite3_db_readonly(invocation->db, "main") == 1)
        return;
    if (memory_record(invocation->db, results, &update, &err) < 0) {
        terminal_say("%s", err.message);
        invocation_worsen(invocation, EXIT_INCOMPLETE);
    }
}

static void print_results(struct invocation *invocation, bool is_brief)
{
    const struct terminal_style style = terminal_style(is_brief);

    if (invocation->wants_json)
        report_print_json(stdout, invocation->results);
    else if (!invocation->is_quiet || !is_brief)
        report_print_text(stdout, invocation->results, &style);
    diagnosing_gate(invocation, invocation->results);
}

static void print_tables(const struct invocation *invocation)
{
    const struct terminal_style style = terminal_style(false);

    if (invocation->wants_json)
        report_print_document(stdout, json_incref(invocation->results->metrics));
    else
        report_print_tables(stdout, invocation->results, &style);
}

static int publish(struct invocation *invocation, const char *folder, struct error *err)
{
    struct report_outcome outcome = { 0 };

    if (report_write(invocation->results, invocation_show_path(invocation, folder),
                     &invocation->settings.formats, &outcome, err) < 0)
        return -1;
    print_results(invocation, true);
    if (outcome.annotations)
        fputs(outcome.annotations, invocation->wants_json ? stderr : stdout);
    if (invocation->is_quiet)
        return 0;
    if (outcome.chart_problem)
        terminal_say("the report has no charts: %s", outcome.chart_problem);
    if (invocation->wants_json) {
        terminal_say("the report is in '%s'", outcome.main_path);
    } else {
        putchar('\n');
        terminal_print("Report: %s", outcome.main_path);
    }
    return 0;
}

int command_run(struct invocation *invocation, struct error *err)
{
    struct results *results = invocation->results;
    bool has_facts = false;

    if (importing_run(invocation, invocation->operands, &invocation->imported, err) < 0 ||
        diagnosing_settle_projects(invocation, &has_facts, err) < 0 ||
        diagnosing_run(invocation, &all_analyzers, results, true, err) < 0)
        return -1;
    if (!has_facts)
        importing_advise(invocation, &invocation->imported);
    if (!has_facts && invocation->is_strict)
        invocation_worsen(invocation, EXIT_INCOMPLETE);
    /* Without any facts, the repository's instructions can still be measured. */
    if (!has_facts && results->sections.count == 0) {
        results->verdict = "Nothing has been imported.";
        if (invocation->wants_json)
            report_print_json(stdout, results);
        return 0;
    }
    if (publish(invocation, invocation->settings.out_path, err) < 0)
        return -1;
    diagnosing_remember(invocation, results, &all_analyzers, true);
    return 0;
}

int command_report(struct invocation *invocation, struct error *err)
{
    if (invocation_open_database(invocation, false, err) < 0 ||
        diagnosing_run(invocation, &all_analyzers, invocation->results, true, err) < 0 ||
        publish(invocation, invocation->settings.out_path, err) < 0)
        return -1;
    diagnosing_remember(invocation, invocation->results, &all_analyzers, false);
    return 0;
}

int command_analyze(struct invocation *invocation, struct error *err)
{
    const struct strings *names = &invocation->operands;
    const struct strings known = analyze_names(&invocation->arena);

    for (size_t i = 0; i < names->count; i++) {
        if (!strings_contain(&known, names->items[i]))
            return reject_name(&invocation->arena, "analyzer", names->items[i], known, err);
    }
    if (invocation_open_database(invocation, false, err) < 0 ||
        diagnosing_run(invocation, names, invocation->results, false, err) < 0)
        return -1;
    print_results(invocation, false);
    if (invocation->fails_on_new_only)
        diagnosing_remember(invocation, invocation->results, names, false);
    return 0;
}

static int import_news(struct invocation *invocation, struct error *err)
{
    if (invocation_open_database(invocation, true, err) < 0)
        return -1;
    if (sqlite3_db_readonly(invocation->db, "main"))
        return 0;
    return importing_run(invocation, (struct strings){ 0 }, &invocation->imported, err);
}

int command_why(struct invocation *invocation, struct error *err)
{
    const char *id = invocation->operands.count ? invocation->operands.items[0] : NULL;

    if (import_news(invocation, err) < 0 ||
        analyze_why(invocation->db, &invocation->settings, id, invocation->results, err) < 0)
        return -1;
    print_results(invocation, false);
    return 0;
}

int command_sessions(struct invocation *invocation, struct error *err)
{
    if (invocation_open_database(invocation, false, err) < 0 ||
        analyze_list_sessions(invocation->db, &invocation->settings, invocation->results, err) < 0)
        return -1;
    print_tables(invocation);
    return 0;
}

int command_show(struct invocation *invocation, struct error *err)
{
    const char *id = invocation->operands.items[0];

    if (invocation_open_database(invocation, false, err) < 0 ||
        diagnosing_run(invocation, &all_analyzers, invocation->results, false, err) < 0 ||
        analyze_show(invocation->db, &invocation->settings, id, invocation->results, err) < 0)
        return -1;
    invocation->has_fail_level = false; /* looking at a finding is no gate */
    if (invocation->results->findings.count > 0)
        print_results(invocation, false);
    else
        print_tables(invocation);
    return 0;
}

int command_retro(struct invocation *invocation, struct error *err)
{
    struct arena *arena = &invocation->arena;
    const struct settings *settings = &invocation->settings;
    const char *wanted = invocation->operands.count ? invocation->operands.items[0] : NULL;
    struct strings problems = { 0 };
    struct retro_request request = { wanted, retrospectives_read(arena, settings, &problems) };

    for (size_t i = 0; i < problems.count && !invocation->is_quiet; i++)
        terminal_say("warning: %s", problems.items[i]);
    if (import_news(invocation, err) < 0 ||
        analyze_retro(invocation->db, settings, &request, invocation->results, err) < 0 ||
        memory_recall(invocation->db, invocation->results, BASELINE_GATE, false, err) < 0)
        return -1;
    const char *name = arena_printf(arena, "retro-%s", path_slug(arena, request.epic));

    return publish(invocation, path_join(arena, settings->out_path, name), err);
}
