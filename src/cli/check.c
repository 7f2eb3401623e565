/* `debrief check`: applying a rule now. */
#include "analyze/analyze.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/check_tests.h"
#include "cli/commands.h"
#include "cli/importing.h"
#include "cli/terminal.h"
#include "schema/database.h"

/* What the word after a check's name is. */
enum subject {
    SUBJECT_NONE,
    SUBJECT_WORD,
    SUBJECT_FILE,         /* judged alone, and not stored */
    SUBJECT_FILE_OR_USUAL /* the same; without one, the usual places are imported first */
};

struct check {
    const char *name;
    enum subject subject;
    int (*run)(sqlite3 *db, const struct settings *settings, struct results *results,
               struct error *err);
    void (*answer)(struct invocation *invocation, const struct results *results);
};

static void answer_with_findings(struct invocation *invocation, const struct results *results)
{
    if (results_count_open(results, SEVERITY_WARNING) > 0)
        invocation_worsen(invocation, EXIT_FINDINGS);
    if (invocation->wants_json) {
        report_print_json(stdout, results);
        return;
    }
    if (results->findings.count == 0 && !invocation->is_quiet)
        terminal_print("%s", results->verdict);
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding_needs_action(finding)) {
            terminal_print("%s", finding->title);
            if (finding->summary)
                terminal_print("  %s", finding->summary);
            terminal_print("  %s", finding->fix);
        } else if (!invocation->is_quiet) {
            terminal_print("%s", finding->title);
        }
    }
    for (size_t i = 0; i < results->answer.count; i++)
        terminal_print("%s", results->answer.items[i]);
}

static const struct check checks[] = {
    { "limits", SUBJECT_NONE, analyze_check_limits, answer_with_findings },
    { "delegation", SUBJECT_WORD, analyze_check_delegation, answer_with_findings },
    { "tests", SUBJECT_NONE, analyze_check_tests, answer_with_tests },
    { "loop", SUBJECT_FILE_OR_USUAL, analyze_check_loop, answer_with_findings },
    { "review", SUBJECT_FILE_OR_USUAL, analyze_check_review, answer_with_findings },
    { "plan", SUBJECT_FILE, analyze_check_plan, answer_with_findings },
};

static const struct check *find_check(struct arena *arena, const char *name, struct error *err)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        if (strcmp(checks[i].name, name) == 0)
            return &checks[i];
        strings_add(arena, &names, checks[i].name);
    }
    error_usage(err, "unknown check '%s' (there are %s)%s", name, strings_join(arena, &names, ", "),
                text_suggest(arena, name, &names));
    return NULL;
}

/* A check runs in hooks and fresh clones. Without a database it has no history, and makes none. */
static int open_history(struct invocation *invocation, struct error *err)
{
    if (file_exists(invocation->settings.db_path) || invocation->arguments.values[OPTION_DB].text)
        return invocation_open_database(invocation, false, err);
    return database_open(":memory:", &invocation->db, err);
}

static int gather_facts(struct invocation *invocation, const struct check *check, struct error *err)
{
    const char *file = invocation->settings.check_subject;
    struct ingest_summary summary = { 0 };
    struct strings paths = { 0 };

    if (check->subject == SUBJECT_NONE || check->subject == SUBJECT_WORD)
        return open_history(invocation, err);
    if (!file && check->subject == SUBJECT_FILE)
        return error_usage(err, "'check %s' needs a file", check->name);
    if (file)
        strings_add(&invocation->arena, &paths, file);
    int result =
        file ? database_open(":memory:", &invocation->db, err) : open_history(invocation, err);

    if (result == 0)
        result = importing_for_check(invocation, paths, &summary, err);
    arena_free(&summary.arena);
    return result;
}

/* One transaction, so that an import meanwhile cannot make two queries disagree. */
static int run_check(const struct invocation *invocation, const struct check *check,
                     struct results *results, struct error *err)
{
    if (sql_execute(invocation->db, "BEGIN", err) < 0 ||
        check->run(invocation->db, &invocation->settings, results, err) < 0)
        return -1;
    return sql_execute(invocation->db, "COMMIT", err);
}

int command_check(struct invocation *invocation, struct error *err)
{
    const struct strings *operands = &invocation->operands;
    const struct check *check = find_check(&invocation->arena, operands->items[0], err);

    if (!check)
        return -1;
    if (operands->count > 1 && check->subject == SUBJECT_NONE)
        return error_usage(err, "'check %s' does not take '%s'", check->name, operands->items[1]);
    invocation->settings.check_subject = operands->count > 1 ? operands->items[1] : NULL;
    if (gather_facts(invocation, check, err) < 0)
        return -1;

    struct results *results = results_new(invocation->settings.now_ms);
    const int result = run_check(invocation, check, results, err);

    if (result == 0)
        check->answer(invocation, results);
    results_free(results);
    return result;
}
