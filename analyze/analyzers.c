#include "analyze/analyzers.h"

const struct analyzer analyzers[] = {
    { "turn-limits", analyze_turn_limits,
      "agent runs with their turns and limit: orchestrator logs, or 'run' events", RETRO_FOCUSED },
    { "epics", analyze_epics,
      "epic metrics, a sprint status, orchestrator logs, or 'epic' and 'task' events",
      RETRO_BUILT_IN },
    { "reviews", analyze_reviews,
      "review history: workflow state, GitHub or Codex exports, or 'review' events",
      RETRO_BUILT_IN },
    { "usage", analyze_usage, "agent transcripts (--transcripts), or 'request' events" },
    { "delegation", analyze_delegation, "agent transcripts, or a gate's delegation decisions" },
    { "context", analyze_context, "agent transcripts, or a committed CLAUDE.md or AGENTS.md" },
    { "test-selection", analyze_test_selection,
      "JUnit files or 'test_run' events, or a test_selection rule in debrief.yml" },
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
