#include "analyze/nightly/watch.h"

#include "analyze/analyze.h"
#include "base/member.h"
#include "base/path.h"
#include "base/phrase.h"

/* A problem that has been away for this long is news again. */
#define PROBLEM_MEMORY_MS (7 * DAY_MS)

enum {
    MOST_PROJECTS_NAMED = 3
};

static int describe_job(struct watch *watch, struct error *err)
{
    struct arena *arena = watch->arena;
    struct digest *digest = &watch->digest;
    struct strings projects = { 0 };
    struct nights nights = { 0 };

    if (nights_load(watch->db, arena, watch->scope, &nights, err) < 0 ||
        analyze_projects(watch->db, arena, &projects, err) < 0)
        return -1;
    digest->date = timestamp_date(arena, watch->settings->now_ms, ZONE_LOCAL);
    digest->is_first = nights.count == 0;
    if (*watch->scope)
        digest->project = watch->scope;
    else if (projects.count > 0)
        digest->project = phrase_list(arena, &projects, MOST_PROJECTS_NAMED);
    else
        digest->project = path_base(watch->settings->top);
    return 0;
}

int watch_begin(struct watch *watch, sqlite3 *db, const struct settings *settings,
                struct results *results, struct error *err)
{
    struct arena *arena = &results->arena;
    const char *scope = settings->narrows_to_project ? settings->project : "";

    *watch = (struct watch){ db,
                             settings,
                             results,
                             arena,
                             scope,
                             .findings = { "finding" },
                             .sources = { "source" },
                             .problems = { "problem" } };
    if (notices_load(db, arena, scope, &watch->findings, err) < 0 ||
        notices_load(db, arena, scope, &watch->sources, err) < 0 ||
        notices_load(db, arena, scope, &watch->problems, err) < 0 || describe_job(watch, err) < 0)
        return error_wrap(err, "cannot read what earlier nights told");
    return watch_findings(watch, err) < 0 ? -1 : watch_sources(watch, err);
}

void watch_add_problem(struct watch *watch, const char *key, const char *text)
{
    struct notice *notice = notices_get(watch->arena, &watch->problems, key);

    if (notice->state != NOTICE_OPEN)
        strings_add(watch->arena, &watch->digest.problems, text);
    notice->state = NOTICE_OPEN;
    notice->seen_ms = watch->settings->now_ms;
}

int watch_record_night(struct watch *watch, struct error *err)
{
    const struct results *results = watch->results;
    const int64_t errors = (int64_t)results_count_open(results, SEVERITY_ERROR);
    json_t *figures = json_object();

    for (size_t i = 0; i < results->figures.count; i++)
        member_set_text(figures, results->figures.items[i].label, results->figures.items[i].value);
    const struct night night = {
        .date = watch->digest.date,
        .errors = errors,
        .warnings = (int64_t)results_count_open(results, SEVERITY_WARNING) - errors,
        .news = digest_headline(watch->arena, &watch->digest),
        .figures = value_canonical(watch->arena, figures),
    };

    json_decref(figures);
    if (nights_save(watch->db, watch->scope, &night, err) < 0)
        return error_wrap(err, "cannot remember the night");
    return 0;
}

static void forget_old_problems(struct watch *watch)
{
    for (size_t i = 0; i < watch->problems.all.count; i++) {
        struct notice *notice = watch->problems.all.items[i];

        if (notice->seen_ms < watch->settings->now_ms - PROBLEM_MEMORY_MS)
            notice->state = NOTICE_FORGOTTEN;
    }
}

int watch_commit(struct watch *watch, struct error *err)
{
    sqlite3 *db = watch->db;
    struct error ignored;

    forget_old_problems(watch);
    if (sql_execute(db, "BEGIN IMMEDIATE", err) == 0 &&
        notices_save(db, watch->scope, &watch->findings, err) == 0 &&
        notices_save(db, watch->scope, &watch->sources, err) == 0 &&
        notices_save(db, watch->scope, &watch->problems, err) == 0 &&
        sql_execute(db, "COMMIT", err) == 0)
        return 0;
    sql_execute(db, "ROLLBACK", &ignored);
    return error_wrap(err, "cannot remember what was told");
}
