#include "cli/diagnosing.h"

#include "analyze/analyze.h"
#include "analyze/memory.h"
#include "cli/terminal.h"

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
