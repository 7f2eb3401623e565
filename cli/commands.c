#include "cli/commands.h"

#define ANY SIZE_MAX

const struct command commands[] = {
    { "run", "[PATH...]", 0, ANY,
      GROUP_IMPORT | GROUP_WINDOW | GROUP_FINDINGS | GROUP_COMMITS | GROUP_REPORT, command_run,
      "import, analyze and write the report",
      "Imports the paths as 'debrief ingest' does, writes the report, and prints the top\n"
      "findings and where the report is.",
      "debrief run logs/ --since 30d --fail-on error" },
    { "why", "[ID]", 0, 1, GROUP_IMPORT | GROUP_WINDOW, command_why, "explain the latest failure",
      "Imports what is new in the usual places, and explains the latest failure, or that of\n"
      "the task, epic or run named: when, why, what it cost, and what to do.",
      "debrief why TASK-12" },
    { "sessions", "", 0, 0, GROUP_WINDOW, command_sessions, "list the conversations, dearest first",
      "Subagents count in their parent's session. With --since or --until, only what happened\n"
      "in that period counts. Imports nothing.",
      "debrief sessions --since 7d" },
    { "show", "ID", 1, 1, 0, command_show, "show one session, task, run or finding",
      "The start of an id is enough if it is unique. For a session: its context and cost over\n"
      "time, cache rebuilds, compactions, delegations, failed tool calls and ending.",
      "debrief show 3f2a" },
    { "ingest", "[PATH...]", 0, ANY, GROUP_IMPORT, command_ingest,
      "import files, folders or standard input",
      "Each file is recognised by its content, and may be gzip or zstd. '-' is standard input.\n"
      "Without a path it reads the config's 'sources', or else the usual places.",
      "debrief ingest nightly.log --time 2026-03-09T02:00Z" },
    { "analyze", "[NAME...]", 0, ANY, GROUP_WINDOW | GROUP_FINDINGS | GROUP_COMMITS,
      command_analyze, "print the findings",
      "Runs the named analyzers, or all of them, on what is stored.",
      "debrief analyze turn-limits --json" },
    { "report", "", 0, 0, GROUP_WINDOW | GROUP_FINDINGS | GROUP_COMMITS | GROUP_REPORT,
      command_report, "write the report from what is stored",
      "Writes index.html, report.md with its charts, and findings.json. Imports nothing.",
      "debrief report --since 7d --out public/" },
    { "retro", "[EPIC]", 0, 1, GROUP_IMPORT | GROUP_FINDINGS | GROUP_COMMITS | GROUP_REPORT,
      command_retro, "write the retrospective of one epic",
      "Imports what is new in the usual places, and writes the retrospective of the epic, or\n"
      "of the latest one, into a folder of its own under --out.",
      "debrief retro 4 --out docs/retrospectives" },
    { "nightly", "[PATH...]", 0, ANY,
      GROUP_IMPORT | GROUP_WINDOW | GROUP_FINDINGS | GROUP_REPORT | GROUP_NIGHTLY, command_nightly,
      "'run' for cron: dated reports, silent unless something is new",
      "Imports as 'debrief run' does, and writes a dated report, a 'latest' link and an index\n"
      "page with trends under --out. Prints a digest of the findings that are new, worse or\n"
      "resolved and of the sources that have gone quiet, each once, and otherwise nothing.",
      "debrief nightly --repo /srv/shop --keep-days 30" },
    { "check", "WHAT [SUBJECT]", 1, 2,
      GROUP_WINDOW | GROUP_COMMITS | GROUP_CALL | GROUP_TESTS | GROUP_REVIEW, command_check,
      "apply a rule now, and exit with 1 if it says no", "WHAT is one of these rules.",
      "debrief check limits --range origin/main..HEAD" },
    { "export", "", 0, 0, GROUP_WINDOW | GROUP_EXPORT, command_export, "print the facts as events",
      "Prints one JSON object a line, which 'debrief ingest' reads.",
      "debrief export | debrief ingest - --db team.db" },
    { "sql", "QUERY", 1, 1, 0, command_sql, "run a read-only query",
      "There is a view for each type of fact. Prints a header and tab-separated rows.",
      "debrief sql 'SELECT path, count(*), sum(limit_hit) FROM run GROUP BY path'" },
    { "init", "", 0, 0, 0, command_init, "write a commented debrief.yml",
      "Writes it at the repository's top, or to --config. It never overwrites one.",
      "debrief init" },
};

const size_t command_count = COUNT_OF(commands);
