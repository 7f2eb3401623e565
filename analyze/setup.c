#include "analyze/setup.h"

#include "analyze/analyze.h"
#include "analyze/threads/threads.h"
#include "base/phrase.h"
#include "base/text.h"
#include "schema/derived.h"
#include "schema/repositories.h"
#include "schema/store.h"

int analyze_projects(sqlite3 *db, struct arena *arena, struct strings *projects, struct error *err)
{
    if (store_projects(db, arena, projects, err) < 0)
        return error_wrap(err, "cannot read the database");
    ARRAY_SORT(projects, text_order_naturally);
    return 0;
}

/* The repository may be known by an earlier name than its folder has now. */
static int name_repo(struct analysis *analysis, struct error *err)
{
    struct repositories known = { .arena = analysis->arena };
    const struct settings *settings = analysis->settings;
    struct repo *repo = analysis->repo;

    if (!repo)
        return 0;
    if (repositories_load(analysis->db, &known, err) < 0)
        return -1;
    const char *given = settings->is_project_of_repo ? settings->project : NULL;
    const struct repository found =
        repositories_find(&known, &(struct work_tree){ repo->top, repo, given });

    repo->name = found.name;
    analysis->former_project = found.former_name;
    return 0;
}

int analysis_begin(struct analysis *analysis, sqlite3 *db, const struct settings *settings,
                   struct results *results, struct error *err)
{
    struct arena *arena = &results->arena;

    *analysis = (struct analysis){
        .db = db,
        .settings = settings,
        .results = results,
        .arena = arena,
        .project = settings->narrows_to_project ? settings->project : NULL,
        .repo = settings->repo_top ? repo_open(arena, settings->repo_top) : NULL,
    };
    if (settings->repo_top && !analysis->repo)
        analysis->repo_problem = repo_open_problem(arena, settings->repo_top);
    if (derived_create(db, settings, err) < 0 ||
        analyze_projects(db, arena, &analysis->projects, err) < 0 || name_repo(analysis, err) < 0)
        return -1;
    if (analysis->project && analysis->projects.count > 0 &&
        !strings_contain(&analysis->projects, analysis->project))
        return error_usage(err, "no facts of project '%s'; there are facts of %s",
                           analysis->project, phrase_list(arena, &analysis->projects, 20));
    return 0;
}

void analysis_end(struct analysis *analysis)
{
    threads_free(analysis->threads);
    repo_close(analysis->repo);
}

int analysis_run(sqlite3 *db, const struct settings *settings, struct results *results,
                 const char *analyzer, int (*work)(struct analysis *, struct error *),
                 struct error *err)
{
    struct analysis analysis;
    int result = analysis_begin(&analysis, db, settings, results, err);

    analysis.analyzer = analyzer;
    if (result == 0)
        result = work(&analysis, err);
    analysis_end(&analysis);
    return result;
}

void analysis_cannot_tell(const struct analysis *analysis, const char *what)
{
    *ARRAY_PUSH(analysis->arena, &analysis->results->gaps) =
        (struct gap){ analysis->analyzer, what };
}
