## Settings for debrief. All are optional: remove the "# " before one to use it.
## A flag beats a DEBRIEF_* variable, which beats this file. Paths start from this file's folder.

## The name that facts are stored under. By default it is the repository's.
# project: shop

## What a bare `debrief run` reads: files, folders and glob patterns. Setting this replaces the
## usual places, such as .claude/, .guardkit/ and docs/sprint-artifacts/.
# sources:
#   - .claude/
#   - docs/sprint-artifacts/
#   - logs/*.log

## Also read this repository's sessions from the folders of Claude Code, Codex, Gemini CLI,
## Copilot CLI and OpenCode, for everyone who runs debrief here. DEBRIEF_TRANSCRIPTS=false declines.
# transcripts: false

## Where the database and the report go, and which files the report has.
# db: .debrief/debrief.db
# out: debrief-report
# format: [html, markdown, json]

## Report on this period only. Facts are kept for good either way.
# since: 90d

## For CI: exit with 1 on an open finding of this level or worse (info, warning, error), and
## with 3 if any file or line could not be imported.
# fail_on: error
# new_only: false
# strict: false

## Findings that you have decided to live with, by `id`, or by `rule` and perhaps `subject`. They
## stay in the report, but fail no build and send no digest until the day has passed.
# accepted:
#   - {rule: context-instructions-large, reason: the route list moves out in May, until: 2026-05-31}

## For how many days `debrief nightly` keeps its dated reports, or `forever`.
# nightly:
#   keep_days: 90

## Your workflow's own limits, against which its history is judged.
# reviews:
#   max_rounds: 3
#   reviewers: 2
#   max_reworks: 3
#   max_tasks_per_context: 150
# epics:
#   max_test_attempts: 3

## What the report scores: a commit's tests, and the percent of context that delegating saves.
# targets:
#   test_seconds: 30
#   test_tokens: 2000
#   context_saved: 50

## Debugging is stuck when one test fails this many times running within the window. It should
## pass within `rescue_minutes` after that.
# debug_loops:
#   failures: 5
#   window_minutes: 30
#   rescue_minutes: 10

## A task is split from `split_hours`, or from `advise_split_hours` with that many components.
# planning:
#   advise_split_hours: 4
#   split_hours: 8
#   split_components: 3
#   deep_review_hours: 4
#   deep_review_components: 3

## Your rule for handing work to a subagent. It beats the gate's workflow-config.json.
# delegation:
#   warn: 50000
#   critical: 100000
#   context_warn: 70
#   context_critical: 85
#   window: 200000
#   costs: {full_ci: 100000, pr_comments: 50000}
#   thresholds_only: false
#   cheap_model: claude-haiku-4-5

## Your own shell commands in transcripts, by what they do (POSIX extended patterns). The kinds are
## read, search, diff, test, pr_comments, web and edit.
# operations:
#   test: ['^\./scripts/check\b']

## Your own error lines, by the cause that they show (POSIX extended patterns). They beat the
## built-in ones.
# failures:
#   patterns:
#     environment: ['VPN is down']

## Targets for CLAUDE.md or AGENTS.md, for the workflow documents in `folders`, and for all that
## loads at the start; how many tokens at once are a flood, and how many a short verdict takes.
# context:
#   max_main_lines: 400
#   max_workflow_lines: 4000
#   max_startup_tokens: 12000
#   folders: [.claude/workflows, .claude/commands, .ai_workflow/workflows]
#   flood_tokens: 10000
#   verdict_tokens: 200

## US dollars per million tokens, where the built-in list prices are missing or not yours.
# prices:
#   date: 2026-01-31
#   models:
#     my-model: {input: 3, cache_write_5m: 3.75, cache_write_1h: 6, cache_read: 0.3, output: 15}

## Where turn limits are set: the names to look for in the repository, and which setting governs
## the runs that do not record their limit. The key max_turns stands for its usual kin too.
# turn_limits:
#   keys: [max_turns, maxSessionTurns, step_limit]
#   all_refs: false
#   settings:
#     - {path: headless, file: .github/workflows/agent.yml}
#     - {role: reviewer, file: agents.yml, key: reviewer.max_turns}
