/* The table of commands, and the help that is built from it. */
#include "cli/cli.h"

#include "analyze/analyze.h"

#define ANY SIZE_MAX

enum {
    NAME_COLUMN_WIDTH = 22
};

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
    { "sessions", "", 0, 0, GROUP_WINDOW, command_sessions,
      "list the conversations, the most expensive first",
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

static void print_row(FILE *out, const char *prefix, const char *name, const char *operands,
                      const char *text)
{
    const int used = fprintf(out, "  %s%s %s", prefix, name, operands ? operands : "");

    fprintf(out, "%*s%s\n", used < NAME_COLUMN_WIDTH ? NAME_COLUMN_WIDTH - used : 1, "", text);
}

void help_print_overview(FILE *out)
{
    fputs("debrief reads what AI coding-agent workflows leave behind, and says what went wrong,\n"
          "why, and what to change.\n\n"
          "Usage: debrief COMMAND [OPTION...]\n\nCommands:\n",
          out);
    for (size_t i = 0; i < command_count; i++)
        print_row(out, "", commands[i].name, commands[i].operands, commands[i].summary);
    fputs("\nExit codes: 0 done, 1 --fail-on was met or a check says no, 2 wrong usage or config,\n"
          "3 could not finish. "
          "'debrief COMMAND --help' lists its options, and 'debrief help rules'\n"
          "what it finds.\n\n"
          "Example, at the top of a repository:\n  debrief run\n",
          out);
}

void help_print_command(struct arena *arena, const struct command *command)
{
    const struct strings analyzers = analyze_names(arena);

    printf("Usage: debrief %s %s%s[OPTION...]\n\n%s\n", command->name, command->operands,
           *command->operands ? " " : "", command->description);
    if (command->run == command_analyze)
        printf("Analyzers: %s.\n", strings_join(arena, &analyzers, ", "));
    for (size_t i = 0; command->run == command_check && i < check_count; i++)
        printf("%s%s%s: %s\n", checks[i].name, *checks[i].operand ? " " : "", checks[i].operand,
               checks[i].description);
    puts("\nOptions:");
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (options[i].group & (command->option_groups | GROUP_GENERAL))
            print_row(stdout, "--", options[i].name, options[i].value_name, options[i].help);
    }
    printf("\nA variable such as DEBRIEF_DB sets an option too.\n\nExample:\n  %s\n",
           command->example);
}
