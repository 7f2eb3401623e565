/* Changing a field changes the database format: add a migration (docs/architecture.md). */
#include "schema/fact_types.h"

#include "base/path.h"
#include "schema/test_results.h"

#define WORDS(...) .words = ((const char *const[]){ __VA_ARGS__, NULL })
#define FIELDS(list) .fields = (list), .own_field_count = COUNT_OF(list)

#define REPLACES_FIELD                                                                  \
    {                                                                                   \
        "replaces", FIELD_LIST, "ids that it had earlier; facts with those are dropped" \
    }

#define FAILURE_FIELDS                                        \
    { "cause", FIELD_WORD, "why it failed", failure_causes }, \
    {                                                         \
        "detail", FIELD_TEXT, "the record's own line on that" \
    }

const char *const failure_causes[] = { "turn_limit",
                                       "timeout",
                                       "budget",
                                       "rate_limit",
                                       "auth",
                                       "api_error",
                                       "context_overflow",
                                       "permission",
                                       "environment",
                                       "configuration",
                                       "crash",
                                       "missing_output",
                                       "repeated_feedback",
                                       "interrupted",
                                       "unknown",
                                       NULL };

const char *const time_bases[] = { "recorded", "flag", "commit", "mtime", NULL };

const struct field common_fields[FACT_COMMON_FIELDS] = {
    [FACT_ID] = { "id", FIELD_TEXT, "unique within its type and project" },
    [FACT_PROJECT] = { "project", FIELD_NAME, "the project it belongs to" },
    [FACT_TIME] = { "time", FIELD_TIME, "when it began" },
    [FACT_TIME_BASIS] = { "time_basis", FIELD_WORD, "where `time` comes from", time_bases },
    [FACT_ORDER] = { "order", FIELD_INTEGER, "orders facts that have the same time" },
    [FACT_SOURCE_FILE] = { "source_file", FIELD_NAME, "the file it was read from" },
    [FACT_SOURCE_LINE] = { "source_line", FIELD_COUNT, "the line it was read from" },
};

static const struct field epic_fields[] = {
    { "title", FIELD_TEXT, "its name" },
    { "status", FIELD_WORD, "in the workflow's own word" },
    { "end_time", FIELD_TIME, "when it ended" },
    { "workflow_version", FIELD_TEXT, "the workflow that ran it" },
    { "branch", FIELD_NAME, "the branch it was built on" },
    { "retrospective", FIELD_WORD, "the status of its retrospective, in the workflow's own word" },
    { "outcome", FIELD_WORD, "`failed`, `reverted` or `abandoned`, if its retrospective says so" },
    { "gate_status", FIELD_WORD, "what its validation gate said" },
    { "scenarios_passed", FIELD_COUNT, "scenarios that passed at that gate" },
    { "estimate_minutes", FIELD_COUNT, "the estimate" },
    { "is_estimated", FIELD_FLAG, "whether its own notes call `duration_ms` an estimate" },
    { "reported_stories", FIELD_COUNT, "stories, by its own summary" },
    { "reported_completed", FIELD_COUNT, "completed stories, by its own summary" },
    { "reported_failed", FIELD_COUNT, "failed stories, by its own summary" },
    { "reported_skipped", FIELD_COUNT, "skipped stories, by its own summary" },
    { "reported_chunks", FIELD_COUNT, "planned chunks, by its own summary" },
    { "compactions", FIELD_COUNT, "context compactions, by its own summary" },
    { "duration_ms", FIELD_COUNT, "how long it took" },
    { "tokens", FIELD_TOKENS, "tokens spent, by its own summary" },
    { "commits", FIELD_COUNT, "commits made" },
    { "files_changed", FIELD_COUNT, "files changed" },
    { "lines_added", FIELD_COUNT, "lines added" },
    { "lines_removed", FIELD_COUNT, "lines removed" },
    { "tests_total", FIELD_COUNT, "tests run at its end" },
    { "tests_failed", FIELD_COUNT, "tests failing at its end" },
};

static const struct field epic_run_fields[] = {
    { "epic", FIELD_NAME, "the epic" },
    { "status", FIELD_WORD, "how it ended; absent if it never closed" },
    { "tasks_total", FIELD_COUNT, "tasks in the epic" },
    { "tasks_completed", FIELD_COUNT, "tasks done at its end, those of earlier runs included" },
    { "round_limit", FIELD_COUNT, "the outer limit: rounds allowed per task" },
    { "duration_ms", FIELD_COUNT, "how long it took" },
    FAILURE_FIELDS,
    REPLACES_FIELD,
};

static const struct field task_fields[] = {
    { "epic", FIELD_NAME, "the epic" },
    { "parent", FIELD_NAME, "the task that it is a part of" },
    { "kind", FIELD_WORD,
      "`component` (part of a task), `item` (line of a checklist) or `action` (of a "
      "retrospective); absent for a story" },
    { "list", FIELD_NAME, "an item: the title of its checklist" },
    { "heading", FIELD_NAME, "an item: the phase or heading that it stands under" },
    { "label", FIELD_TEXT, "an item: its id within the list, which a new plan may use again" },
    { "caveat", FIELD_TEXT,
      "a comment beside an item's tick, or a problem that did not stop a story" },
    { "title", FIELD_TEXT, "its name" },
    { "status", FIELD_WORD, "in the workflow's own word" },
    { "own_status", FIELD_WORD, "a story: the status that its own file gives" },
    { "own_file", FIELD_NAME, "a story: that file" },
    { "open_critical", FIELD_COUNT, "a story: critical review findings that it leaves open" },
    { "open_high", FIELD_COUNT, "a story: high ones" },
    { "open_ungraded", FIELD_COUNT, "a story: those without a severity" },
    { "deferred_severe", FIELD_COUNT, "a story: critical and high ones that it defers" },
    { "worst_open", FIELD_TEXT, "a story: the worst open finding, while there is one" },
    { "worst_open_line", FIELD_COUNT, "a story: the line of that" },
    { "model", FIELD_NAME, "a story: the model that built it, by its own file" },
    { "end_time", FIELD_TIME, "when it ended" },
    { "branch", FIELD_NAME, "the branch it was built on" },
    { "estimate_minutes", FIELD_COUNT, "the estimate; of a range, its upper end" },
    { "amended", FIELD_FLAG, "whether its plan carries an amendment" },
    { "components", FIELD_COUNT, "its number of parts" },
    { "components_completed", FIELD_COUNT, "parts that are done" },
    { "skip_reason", FIELD_TEXT, "why it was skipped" },
    { "failure_reason", FIELD_TEXT, "why it failed" },
    { "test_attempts", FIELD_COUNT, "tries at passing its tests; 1 is a first-time pass" },
    { "tests_passed", FIELD_FLAG, "whether its tests passed in the end" },
    { "integration_tests_passed", FIELD_FLAG, "whether its integration tests passed in the end" },
    { "tdd_compliant", FIELD_FLAG, "whether its tests were written first" },
    { "review_iterations", FIELD_COUNT, "review rounds; 1 is a first-time pass" },
    { "chunks_planned", FIELD_COUNT, "chunks planned, by its own count" },
    { "chunks_completed", FIELD_COUNT, "chunks completed, by its own count" },
    { "chunks_failed", FIELD_COUNT, "chunks failed, by its own count" },
    { "chunks_skipped", FIELD_COUNT, "chunks skipped after a failed dependency, by its own count" },
    { "planner_ms", FIELD_COUNT, "time spent planning" },
    { "implementation_ms", FIELD_COUNT, "time spent implementing" },
    { "testing_ms", FIELD_COUNT, "time spent testing" },
    { "review_ms", FIELD_COUNT, "time spent in review" },
    { "duration_ms", FIELD_COUNT, "time spent in all" },
    { "tokens", FIELD_TOKENS, "tokens spent, by its own count" },
    REPLACES_FIELD,
};

static const struct field attempt_fields[] = {
    { "task", FIELD_NAME, "the task" },
    { "epic", FIELD_NAME, "the epic it was tried for" },
    { "epic_run", FIELD_NAME, "the run of that epic" },
    { "thread", FIELD_NAME, "the context window it ran in" },
    { "status", FIELD_WORD, "how it ended, in the workflow's own word; absent if it never closed" },
    { "timed_out", FIELD_FLAG, "whether the time allowed for the task ran out" },
    { "rounds", FIELD_COUNT, "rounds used" },
    { "round_limit", FIELD_COUNT, "the **outer** limit: rounds allowed" },
    { "end_time", FIELD_TIME, "when it ended" },
    FAILURE_FIELDS,
    { "time_limit_ms", FIELD_COUNT, "the time allowed for the task" },
    REPLACES_FIELD,
};

static const struct field chunk_fields[] = {
    { "task", FIELD_NAME, "the task" },
    { "tasks_count", FIELD_COUNT, "checklist items in it" },
    { "files_created", FIELD_COUNT, "files created" },
    { "files_modified", FIELD_COUNT, "files modified" },
    { "size", FIELD_WORD, "as estimated: `small`, `medium` or `large`" },
    { "duration_ms", FIELD_COUNT, "how long it took" },
    { "success", FIELD_FLAG, "whether it was completed" },
    { "retries", FIELD_COUNT, "tries after the first" },
    { "failure_reason", FIELD_TEXT, "why it failed; `dependency_failed` if it never ran" },
};

static const struct field run_fields[] = {
    { "task", FIELD_NAME, "the task" },
    { "attempt", FIELD_NAME, "the attempt" },
    { "round", FIELD_COUNT, "its round within the attempt, from 1" },
    { "thread", FIELD_NAME, "the context window it ran in" },
    { "role", FIELD_NAME, "what the agent was, such as `player` or `reviewer`" },
    { "path", FIELD_NAME, "how it was invoked, such as `direct` or `delegated`" },
    { "model", FIELD_NAME, "the model" },
    { "commit", FIELD_NAME, "the commit it ran on" },
    { "turns", FIELD_COUNT, "turns used" },
    { "turns_basis", FIELD_WORD, "how `turns` relates to the limit's unit; absent means `exact`",
      WORDS("exact", "upper_bound", "other_unit") },
    { "reported_turns", FIELD_COUNT, "the agent's own `num_turns`, which is in no fixed unit" },
    { "turn_limit", FIELD_COUNT, "the **inner** limit: turns allowed" },
    /* Merging expects each basis right after its field. */
    { "limit_hit", FIELD_FLAG, "whether it reached that limit" },
    { "hit_basis", FIELD_WORD, "how `limit_hit` is known", WORDS("marker", "inferred") },
    { "outcome", FIELD_WORD, "how it ended",
      WORDS("success", "max_turns", "timeout", "error", "interrupted", "unknown") },
    { "outcome_basis", FIELD_WORD, "how `outcome` is known, if not as `hit_basis` says",
      WORDS("marker", "inferred") },
    { "failure_reason", FIELD_NAME, "the kind of error, such as `no_report`" },
    { "duration_ms", FIELD_COUNT, "how long it took" },
    { "input_tokens", FIELD_TOKENS, "uncached input, as reported" },
    { "cache_creation_tokens", FIELD_TOKENS, "input written to the cache, as reported" },
    { "cache_creation_1h_tokens", FIELD_TOKENS, "of those, cached for an hour" },
    { "cache_read_tokens", FIELD_TOKENS, "input read from the cache, as reported" },
    { "output_tokens", FIELD_TOKENS, "output, as reported" },
    { "main_output_tokens", FIELD_TOKENS, "of that, by its own thread and not by subagents" },
    { "cost_usd", FIELD_REAL, "cost in US dollars, as reported" },
    FAILURE_FIELDS,
    { "time_limit_ms", FIELD_COUNT, "the time allowed" },
    { "lost_ms", FIELD_COUNT, "time lost to errors that it recovered from" },
    REPLACES_FIELD,
};

static const struct field thread_fields[] = {
    { "parent", FIELD_NAME, "the thread that started it" },
    { "agent", FIELD_NAME, "the program, such as `claude-code` or `codex`" },
    { "agent_version", FIELD_NAME, "its version, when the thread began" },
    { "agent_type", FIELD_NAME, "the type of subagent" },
    { "origin", FIELD_WORD, "who started it", WORDS("interactive", "headless", "subagent") },
    { "branch", FIELD_NAME, "the git branch" },
    { "context_window", FIELD_TOKENS, "the size of the window" },
    { "answer_bytes", FIELD_TOKENS, "a subagent: the size of its largest answer to its parent" },
};

static const struct field request_fields[] = {
    { "thread", FIELD_NAME, "the thread" },
    { "seq", FIELD_COUNT, "its place in the thread, from 1" },
    { "aside", FIELD_FLAG, "true if its input is not the thread's context, as with an advisor" },
    { "model", FIELD_NAME, "the model" },
    { "speed", FIELD_WORD, "`fast` if it was served faster, at a higher price" },
    { "branch", FIELD_NAME, "the git branch at the time" },
    { "input_tokens", FIELD_TOKENS, "uncached input" },
    { "cache_creation_tokens", FIELD_TOKENS, "input written to the cache" },
    { "cache_creation_1h_tokens", FIELD_TOKENS, "of those, cached for an hour" },
    { "cache_read_tokens", FIELD_TOKENS, "input read from the cache" },
    { "output_tokens", FIELD_TOKENS, "output" },
    { "output_final", FIELD_LATCH, "false if `output_tokens` is only a lower bound" },
    { "prompted", FIELD_FLAG, "whether a prompt came just before it" },
    { "preceded_by", FIELD_WORD,
      "what changed in the prompt's prefix just before it, such as `tools` or `mode`" },
    { "checkpoints", FIELD_LIST, "checkpoints that hold it; it is charged to the earliest" },
};

static const struct field operation_fields[] = {
    { "thread", FIELD_NAME, "the thread" },
    { "request", FIELD_TEXT, "the request that made the call" },
    { "kind", FIELD_WORD, "what the call did",
      WORDS("read", "search", "diff", "test", "pr_comments", "web", "edit", "delegate", "shell",
            "other") },
    { "target", FIELD_TEXT, "the file it read or edited", .normalise = path_without_home },
    { "result_bytes", FIELD_COUNT, "the size of its result" },
    { "result_lines", FIELD_COUNT, "lines in its result" },
    { "tokens", FIELD_TOKENS, "what its result added to the context" },
    { "measured", FIELD_LATCH, "whether `tokens` was measured" },
    { "failed", FIELD_FLAG, "whether the call failed" },
    { "tool", FIELD_NAME, "a failed call: the tool's own name" },
    { "error_kind", FIELD_WORD, "a failed call: how",
      WORDS("not_installed", "hook_blocked", "permission_denied", "edit_not_applied", "timeout",
            "other") },
    { "program", FIELD_NAME, "a failed call: the program or hook that it concerns" },
    { "error_signature", FIELD_NAME, "a failed call: tells one error from another" },
    { "filtered", FIELD_FLAG, "a test run: whether its output went through a pipe or to a file" },
    { "child", FIELD_NAME, "a delegation: the thread it started" },
    { "prompt_tokens", FIELD_TOKENS, "a delegation: the size of its prompt" },
    { "prompt_bytes", FIELD_COUNT, "a delegation: the same in bytes" },
    { "background", FIELD_FLAG, "a delegation: whether the parent went on meanwhile" },
    { "child_context", FIELD_TOKENS, "a delegation: the child's last context" },
    { "child_operations", FIELD_COUNT, "a delegation: the child's tool calls" },
};

static const struct field compaction_fields[] = {
    { "thread", FIELD_NAME, "the thread" },
    { "seq", FIELD_COUNT, "`seq` of the next request" },
    { "trigger", FIELD_WORD, "what set it off", WORDS("auto", "manual") },
    { "tokens_before", FIELD_TOKENS, "the context just before" },
};

static const struct field delegation_decision_fields[] = {
    { "operation", FIELD_NAME, "a key of the gate's cost table, or free text" },
    { "title", FIELD_TEXT, "what was delegated, where no operation is named" },
    { "tokens", FIELD_TOKENS, "the operation's cost" },
    { "context_tokens", FIELD_TOKENS, "the context at the time" },
    { "delegated", FIELD_FLAG, "whether it was delegated" },
    { "user_override", FIELD_FLAG, "whether a person overruled the gate" },
};

static const struct field subtask_fields[] = {
    { "kind", FIELD_WORD, "`planned` for a planned delegation, else the gate's own type" },
    { "title", FIELD_TEXT, "what it is for" },
    { "status", FIELD_WORD, "in the gate's own word" },
    { "end_time", FIELD_TIME, "when it ended" },
};

static const struct field gate_state_fields[] = {
    { "shape", FIELD_NAME, "the generation of the file: `A/B`, `C`, `D` or `design`" },
    { "component", FIELD_TEXT, "what was being worked on" },
    { "step", FIELD_WORD, "the step it had reached" },
    { "ci_passed", FIELD_FLAG, "false means failed, not run, or cleared by a commit" },
    { "context_tokens", FIELD_TOKENS, "the context as last told to the gate; 0 after clearing" },
    { "context_window", FIELD_TOKENS, "the window that the gate assumed" },
};

/* A new member also needs a place in the packed form of test_results.h. */
static const struct field test_members[] = {
    { "id", FIELD_TEXT, "the test" },
    { "file", FIELD_TEXT, "its file", .normalise = path_without_home },
    { "status", FIELD_WORD, "its result", .words = test_statuses },
    { "duration_ms", FIELD_COUNT, "how long it took" },
    { "error_signature", FIELD_TEXT, "tells one failure from another" },
    { 0 },
};

static const struct field test_run_fields[] = {
    { "commit", FIELD_NAME, "the commit it ran on" },
    { "branch", FIELD_NAME, "the branch it ran on" },
    { "task", FIELD_NAME, "the task" },
    { "scope", FIELD_WORD, "how much of the suite ran", WORDS("full", "targeted") },
    { "changed_files", FIELD_LIST, "the files of the change under test",
      .normalise = path_without_home },
    { "tests", FIELD_LIST, "the results", .members = test_members, .item_view = "test_result" },
    { "pull_request", FIELD_COUNT, "the number of the pull or merge request it ran for" },
    { "patch", FIELD_TEXT, "a hash of what its commit would bring to the default branch" },
    REPLACES_FIELD,
};

static const struct field debug_attempt_fields[] = {
    { "task", FIELD_NAME, "the task" },
    { "thread", FIELD_NAME, "the thread" },
    { "operation", FIELD_TEXT, "the tool call that ran the test" },
    { "test", FIELD_NAME, "the test, or its file" },
    { "status", FIELD_WORD, "`passed` or `failed`" },
    { "error_signature", FIELD_TEXT, "tells one failure from another" },
    { "passing", FIELD_COUNT, "the tests that passed beside the failure" },
};

static const struct field issue_members[] = {
    { "id", FIELD_TEXT, "its id at the source, if it has a lasting one" },
    { "severity", FIELD_WORD, "how bad it is",
      WORDS("critical", "high", "medium", "low", "unknown") },
    { "label", FIELD_WORD, "the reviewer's own word for that" },
    { "summary", FIELD_TEXT, "a short title" },
    { "file", FIELD_TEXT, "the file it is about", .normalise = path_without_home },
    { "line", FIELD_COUNT, "the line it is about" },
    { "resolved", FIELD_FLAG, "whether its thread was resolved" },
    { "found_by", FIELD_TEXT, "in a merged review: the reviewers who found it, joined by commas" },
    { 0 },
};

static const struct field review_fields[] = {
    { "task", FIELD_NAME, "the task" },
    { "attempt", FIELD_NAME, "the attempt whose round it judged" },
    { "subject", FIELD_NAME, "what was reviewed, such as a pull request" },
    { "group", FIELD_TEXT, "shared by several views of the same findings" },
    { "record", FIELD_WORD, "which kind of record it is; one review can leave several",
      WORDS("round", "verdict", "audit", "copy", "index", "merged", "totals", "section") },
    { "commit", FIELD_NAME, "the commit that was reviewed" },
    { "reviewer", FIELD_NAME, "who reviewed" },
    { "scope", FIELD_WORD, "what kind of thing was reviewed", WORDS("commit", "pr", "plan") },
    { "iteration", FIELD_COUNT, "its round, from 1" },
    { "verdict", FIELD_WORD, "in the reviewer's own word" },
    { "continuation_id", FIELD_TEXT, "the reviewer's conversation" },
    { "tokens", FIELD_TOKENS, "tokens spent, by its own count" },
    { "tests_failed", FIELD_COUNT, "tests that it saw fail" },
    { "tests_run", FIELD_COUNT, "of how many" },
    { "improvements", FIELD_COUNT, "suggestions that name no defect" },
    { "reviewers_launched", FIELD_COUNT, "a merged review: reviewers that were started" },
    { "reviewers_completed", FIELD_COUNT, "a merged review: reviewers that finished" },
    { "reported_counts", FIELD_TEXT, "its issues by its own summary, such as `P0=1,P1=3`" },
    { "issues", FIELD_LIST, "what it found; an empty list means nothing", .members = issue_members,
      .item_view = "review_issue" },
    REPLACES_FIELD,
};

static const struct field override_fields[] = {
    { "kind", FIELD_WORD, "what was bypassed: `review`, `gates` or `delegation`" },
    { "review", FIELD_TEXT, "the review that was overridden" },
    { "justification", FIELD_TEXT, "the reason given" },
};

static const struct field commit_fields[] = {
    { "subject", FIELD_TEXT, "the first line of its message" },
    { "task", FIELD_NAME, "the task" },
    { "branch", FIELD_NAME, "the unmerged epic branch that it was found on" },
    { "is_merge", FIELD_FLAG, "whether it has several parents" },
    { "is_root", FIELD_FLAG, "whether it has no parent; without one, older commits are missing" },
    { "files", FIELD_LIST, "the files it changed", .normalise = path_without_home },
    { "lines_changed", FIELD_COUNT,
      "lines added and removed outside workflow documents and lock files, if it may name a story" },
    { "review_markers", FIELD_LIST, "review markers in its message, each as `key: value`" },
    { "checkpoints", FIELD_LIST, "the checkpoints that its message names" },
    { "replaces", FIELD_LIST,
      "commits that had been amended or rebased away when it was read; those are dropped" },
};

static const struct field setting_fields[] = {
    { "key", FIELD_NAME, "its name, such as `delegation.warn`" },
    { "value", FIELD_SCALAR, "its value" },
    { "commit", FIELD_NAME, "the commit that set it" },
};

static const struct field change_fields[] = {
    { "fact", FIELD_TEXT, "the id of the fact that changed" },
    { "fact_type", FIELD_WORD, "its type" },
    { "field", FIELD_NAME,
      "the field that changed; `id` if the fact was added or removed, `key` if renamed" },
    { "old", FIELD_SCALAR, "the earlier value" },
    { "new", FIELD_SCALAR, "the later value" },
    { "commit", FIELD_NAME, "the commit that holds the later version" },
    { "replaces", FIELD_LIST,
      "changes that say the same again, as a squash does; those are dropped" },
};

_Static_assert(FACT_COMMON_FIELDS + COUNT_OF(task_fields) <= FACT_MOST_FIELDS &&
                   FACT_COMMON_FIELDS + COUNT_OF(run_fields) <= FACT_MOST_FIELDS,
               "the widest types must fit a struct fact");

const struct fact_type fact_types[] = {
    { "epic", "an epic or feature", FIELDS(epic_fields) },
    { "epic_run", "one run of an orchestrator over an epic", FIELDS(epic_run_fields) },
    { "task", "a story, task, component or checklist item", FIELDS(task_fields) },
    { "attempt", "one try at a task; a rerun is another", FIELDS(attempt_fields) },
    { "chunk", "a planned piece of a task", FIELDS(chunk_fields) },
    { "run", "one agent invocation: a prompt worked to its end", FIELDS(run_fields) },
    { "thread", "one context window: a conversation or a subagent", FIELDS(thread_fields),
      .spans_projects = true },
    { "request", "one model call", FIELDS(request_fields), .spans_projects = true },
    { "operation", "one tool call", FIELDS(operation_fields), .spans_projects = true },
    { "compaction", "a context summarised", FIELDS(compaction_fields), .spans_projects = true },
    { "delegation_decision", "a gate's choice to delegate or not",
      FIELDS(delegation_decision_fields) },
    { "subtask", "work that a gate queued for a subagent", FIELDS(subtask_fields) },
    { "gate_state", "a workflow gate's state at one moment", FIELDS(gate_state_fields) },
    { "test_run", "one run of a test suite", FIELDS(test_run_fields) },
    { "debug_attempt", "one try at making a test pass", FIELDS(debug_attempt_fields) },
    { "review", "one reviewer's pass", FIELDS(review_fields) },
    { "override", "a gate bypassed", FIELDS(override_fields) },
    { "commit", "a git commit; its `id` is the hash", FIELDS(commit_fields) },
    { "checkpoint", "sessions as they were saved for a commit" },
    { "setting", "a configured value", FIELDS(setting_fields) },
    { "change", "a later version of a file said otherwise", FIELDS(change_fields) },
    { "former_name", "a name that the project had in earlier exports; it is the `id`" },
};

const size_t fact_type_count = COUNT_OF(fact_types);

const struct fact_type *fact_type_find(const char *name)
{
    for (size_t i = 0; i < fact_type_count; i++) {
        if (fact_types[i].name[0] == name[0] && strcmp(fact_types[i].name, name) == 0)
            return &fact_types[i];
    }
    return NULL;
}

int fact_field_index(const struct fact_type *type, const char *name)
{
    for (size_t i = fact_field_count(type); i-- > 0;) {
        const char *candidate = fact_field(type, i)->name;

        if (candidate[0] == name[0] && strcmp(candidate, name) == 0)
            return (int)i;
    }
    return -1;
}

bool field_is_packed(const struct field *field)
{
    return field->members == test_members;
}
