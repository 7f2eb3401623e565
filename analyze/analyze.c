#include "analyze/analyze.h"

#include "analyze/analyzers.h"
#include "base/member.h"

const struct analyzer analyzers[] = {
    { "turn-limits", analyze_turn_limits,
      "agent runs with their turns and limit: orchestrator logs, or 'run' events", RETRO_FOCUSED },
    { "epics", analyze_epics,
      "epic metrics, a sprint status, orchestrator logs, or 'epic' and 'task' events",
      RETRO_BUILT_IN },
    { "failures", analyze_failures,
      "orchestrator logs, epic metrics, headless transcripts, or 'attempt' and 'run' events",
      RETRO_FOCUSED },
    { "reviews", analyze_reviews,
      "review history: workflow state, GitHub or Codex exports, or 'review' events",
      RETRO_BUILT_IN },
    { "usage", analyze_usage, "agent transcripts (--transcripts), or 'request' events" },
    { "sessions", analyze_sessions, "agent transcripts (--transcripts), or 'request' events" },
    { "delegation", analyze_delegation, "agent transcripts, or a gate's delegation decisions" },
    { "context", analyze_context, "agent transcripts, or a committed CLAUDE.md or AGENTS.md" },
    { "waste", analyze_waste, "agent transcripts (--transcripts), or 'request' events",
      RETRO_DATED },
    { "test-selection", analyze_test_selection,
      "JUnit files or 'test_run' events, or a test_selection rule in debrief.yml", RETRO_DATED },
    { "debug-loops", analyze_debug_loops,
      "repeated tries at a test: workflow state, transcripts, JUnit files or 'debug_attempt' "
      "events",
      RETRO_FOCUSED },
    { "planning", analyze_planning,
      "tasks with estimates, or a committed task list or sprint status", RETRO_FOCUSED },
};

const size_t analyzer_count = COUNT_OF(analyzers);

void analyzer_add_gap(const struct analyzer *analyzer, struct results *results)
{
    const char *need = arena_printf(&results->arena, "Needs %s.", analyzer->needs);

    *ARRAY_PUSH(&results->arena, &results->gaps) = (struct gap){ analyzer->name, need };
}

struct strings analyze_names(struct arena *arena)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < analyzer_count; i++)
        strings_add(arena, &names, analyzers[i].name);
    return names;
}

static int run_all(struct analysis *analysis, const struct strings *names, struct error *err)
{
    struct results *results = analysis->results;

    for (size_t i = 0; i < analyzer_count; i++) {
        analysis->analyzer = analyzers[i].name;
        if (names->count > 0 && !strings_contain(names, analysis->analyzer))
            continue;
        if (analyzers[i].run(analysis, err) < 0)
            return error_wrap(err, "cannot analyze %s", analysis->analyzer);
        /* One that has nothing to work on adds no section and no metrics. */
        if (!member_exists(results->metrics, analysis->analyzer))
            analyzer_add_gap(&analyzers[i], results);
    }
    targets_publish(analysis);
    results->title = "Workflow debrief";
    results->scope = overview_scope(analysis);
    results_apply_precedence(results);
    if (age_findings(analysis, err) < 0)
        return -1;
    memory_apply_acceptances(results, analysis->settings);
    results_rank_findings(results);
    projects_name_in_titles(analysis);
    overview_add_verdict(analysis);
    figures_publish(&analysis->figures, analysis->settings, results);
    if (names->count == 0 && projects_publish(analysis, err) < 0)
        return -1;
    links_add(analysis);
    return overview_add_sources(analysis, err);
}

int analyze(sqlite3 *db, const struct settings *settings, const struct strings *names,
            struct results *results, struct error *err)
{
    struct analysis analysis = { 0 };
    /* One transaction, so that an import meanwhile cannot make two queries disagree. */
    const bool is_done = sql_execute(db, "BEGIN", err) == 0 &&
                         analysis_begin(&analysis, db, settings, results, err) == 0 &&
                         run_all(&analysis, names, err) == 0;

    analysis_end(&analysis);
    return is_done ? sql_execute(db, "COMMIT", err) : -1;
}
