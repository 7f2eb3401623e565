/* The options, and their values as text from the command line or the environment. */
#include <ctype.h>
#include <getopt.h>

#include "cli/cli.h"

/* Operands come back in their order, and a missing value as a colon. */
#define SHORT_OPTIONS "-:hqV"

enum {
    OPERAND = 1,
    FIRST_LONG_OPTION = 256 /* past every letter */
};

const struct option_spec options[OPTION_COUNT] = {
    [OPTION_DB] = { "db", "FILE", GROUP_GENERAL, "the database (default: .debrief/debrief.db)" },
    [OPTION_CONFIG] = { "config", "FILE", GROUP_GENERAL, "the config (default: debrief.yml)" },
    [OPTION_REPO] = { "repo", "DIR", GROUP_GENERAL, "the repository (default: the enclosing one)" },
    [OPTION_PROJECT] = { "project", "NAME", GROUP_GENERAL,
                         "import into this project, and show only this one" },
    [OPTION_OUT] = { "out", "DIR", GROUP_REPORT, "the report's folder (default: debrief-report)" },
    [OPTION_FORMAT] = { "format", "LIST", GROUP_REPORT,
                        "html,markdown,json (the default), github, sarif, junit, gitlab" },
    [OPTION_KEEP_DAYS] = { "keep-days", "N", GROUP_NIGHTLY,
                           "days of dated reports to keep, or forever (default: 90)" },
    [OPTION_SINCE] = { "since", "TIME", GROUP_WINDOW, "from a date, a time or an age such as 7d" },
    [OPTION_UNTIL] = { "until", "TIME", GROUP_WINDOW, "up to a time, or through a date" },
    [OPTION_NOW] = { "now", "TIME", GROUP_WINDOW, "take this for now, to make output repeatable" },
    [OPTION_TYPE] = { "type", "TYPE", GROUP_EXPORT, "only facts of this type, such as run" },
    [OPTION_TRANSCRIPTS] = { "transcripts", NULL, GROUP_IMPORT,
                             "also read this repository's sessions from the agents' folders" },
    [OPTION_TIME] = { "time", "TIME", GROUP_IMPORT, "the time of facts that record none" },
    [OPTION_COMMIT] = { "commit", "HASH", GROUP_IMPORT, "the commit of facts that record none" },
    [OPTION_BRANCH] = { "branch", "NAME", GROUP_IMPORT, "the branch of facts that record none" },
    [OPTION_SCOPE] = { "scope", "SCOPE", GROUP_IMPORT | GROUP_TESTS,
                       "full or targeted, for test runs" },
    [OPTION_TURN_LIMIT] = { "turn-limit", "N", GROUP_IMPORT, "the limit of runs that record none" },
    [OPTION_THREADS] = { "threads", "N", GROUP_IMPORT, "files read at once (default: all cores)" },
    [OPTION_STRICT] = { "strict", NULL, GROUP_IMPORT | GROUP_TESTS,
                        "exit with 3 on any import warning; a check that cannot tell, with 1" },
    [OPTION_RANGE] = { "range", "A..B", GROUP_COMMITS, "the commits to look at" },
    [OPTION_ALL_REFS] = { "all-refs", NULL, GROUP_FINDINGS,
                          "look for a culprit on every branch and tag" },
    [OPTION_CONTEXT] = { "context", "N", GROUP_CALL, "the tokens now in the context" },
    [OPTION_SPENT] = { "spent", "N", GROUP_CALL, "the tokens of this stretch of reading so far" },
    [OPTION_WINDOW] = { "window", "N", GROUP_CALL, "the size of the context window" },
    [OPTION_RECOMMENDED] = { "recommended", NULL, GROUP_TESTS,
                             "select the tests likeliest to fail, not by the rule" },
    [OPTION_OVERRIDE] = { "override", "REASON", GROUP_REVIEW,
                          "ask whether the review may be overridden for this reason" },
    [OPTION_FAIL_ON] = { "fail-on", "LEVEL", GROUP_FINDINGS,
                         "exit with 1 on an open info, warning or error, or worse" },
    [OPTION_NEW_ONLY] = { "new-only", NULL, GROUP_FINDINGS,
                          "fail only on what is new or worse since the last gate" },
    [OPTION_JSON] = { "json", NULL, GROUP_GENERAL, "print JSON" },
    [OPTION_QUIET] = { "quiet", NULL, GROUP_GENERAL, "print only errors and what was asked for" },
    [OPTION_HELP] = { "help", NULL, GROUP_GENERAL, "show this help" },
    [OPTION_VERSION] = { "version", NULL, GROUP_GENERAL, "show the version" },
};

static int reject_unknown(struct arena *arena, const char *flag, struct error *err)
{
    struct strings flags = { 0 };

    for (int i = 0; i < OPTION_COUNT; i++)
        strings_add(arena, &flags, arena_printf(arena, "--%s", options[i].name));
    return error_usage(err, "unknown option '%s'%s", flag, text_suggest(arena, flag, &flags));
}

/* The option that getopt_long means by the code; negative if it knows none. */
static int option_of(int code)
{
    if (code == 'h' || code == 'V')
        return code == 'h' ? OPTION_HELP : OPTION_VERSION;
    if (code == 'q')
        return OPTION_QUIET;
    return (code == ':' ? optopt : code) - FIRST_LONG_OPTION;
}

static int take_option(struct arguments *arguments, struct arena *arena, int code, const char *word,
                       struct error *err)
{
    const char *typed = arena_strndup(arena, word, strcspn(word, "="));
    const int id = option_of(code);
    const char *flag = id < 0 ? NULL : arena_printf(arena, "--%s", options[id].name);
    const bool is_long = text_starts_with(word, "--");

    /* An abbreviation in a script would break when an option is added. */
    if (!flag || (is_long && !text_equal(typed, flag)))
        return reject_unknown(arena, typed, err);
    const char *text = is_long && optarg ? optarg : "true";
    const bool took_option = !strchr(word, '=') && text_starts_with(text, "--");

    if (code == ':' || !*text || took_option)
        return error_usage(err, "%s needs a value", flag);
    arguments->values[id] = (struct option_value){ text, flag };
    return 0;
}

int reject_name(struct arena *arena, const char *what, const char *name, struct strings known,
                struct error *err)
{
    return error_usage(err, "unknown %s '%s' (there are %s)%s", what, name,
                       strings_join(arena, &known, ", "), text_suggest(arena, name, &known));
}

static void read_environment(struct arguments *arguments, struct arena *arena)
{
    /* DEBRIEF_VERSION is likely to name the version that a CI job installs. */
    for (int i = 0; i < OPTION_HELP; i++) {
        char *name = arena_printf(arena, "DEBRIEF_%s", options[i].name);

        for (char *c = name; *c; c++)
            *c = (char)(*c == '-' ? '_' : toupper(*c));
        const char *text = getenv(name);

        if (!arguments->values[i].text && text && *text)
            arguments->values[i] = (struct option_value){ text, name };
    }
}

int arguments_parse(struct arguments *arguments, struct arena *arena, int argc, char **argv,
                    struct error *err)
{
    struct option known[OPTION_COUNT + 1] = { 0 };
    int code = 0;

    /* A switch may be turned off, as in --json=false. */
    for (int i = 0; i < OPTION_COUNT; i++)
        known[i] = (struct option){ options[i].name,
                                    options[i].value_name ? required_argument : optional_argument,
                                    NULL, FIRST_LONG_OPTION + i };
    for (int at = optind; (code = getopt_long(argc, argv, SHORT_OPTIONS, known, NULL)) != -1;
         at = optind) {
        if (code == OPERAND)
            strings_add(arena, &arguments->words, optarg);
        else if (take_option(arguments, arena, code, argv[at], err) < 0)
            return -1;
    }
    for (int at = optind; at < argc; at++)
        strings_add(arena, &arguments->words, argv[at]);
    read_environment(arguments, arena);
    return 0;
}
