/* `debrief check`: applying a rule now. */
#include "base/file.h"
#include "base/text.h"
#include "cli/checks.h"
#include "cli/commands.h"
#include "cli/importing.h"
#include "schema/database.h"

static const struct check *find_check(struct arena *arena, const char *name, struct error *err)
{
    const struct strings names = check_names(arena);

    for (size_t i = 0; i < check_count; i++) {
        if (strcmp(checks[i].name, name) == 0)
            return &checks[i];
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

    if (check->subject == SUBJECT_NONE || check->subject == SUBJECT_KIND)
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
