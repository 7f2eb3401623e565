#include "analyze/analysis.h"

#include "analyze/analyze.h"
#include "analyze/threads/threads.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "schema/database.h"
#include "schema/repositories.h"
#include "schema/store.h"

struct query analysis_query(const struct analysis *analysis, const char *sql)
{
    struct query query = query_open(analysis->db, sql);

    query_bind_text(&query, ":project", analysis->project);
    query_bind_integer(&query, ":since", analysis->settings->since_ms);
    query_bind_integer(&query, ":until", analysis->settings->until_ms);
    return query;
}

bool analysis_covers(const struct analysis *analysis, int64_t time_ms)
{
    return timestamp_within(time_ms, analysis->settings->since_ms, analysis->settings->until_ms);
}

const struct repo *analysis_repo(const struct analysis *analysis, const char *project)
{
    const struct settings *settings = analysis->settings;

    if (!analysis->repo || settings->is_repo_named || analysis->projects.count == 1)
        return analysis->repo;
    return text_equal(project, text_or(settings->project, analysis->repo->name)) ? analysis->repo
                                                                                 : NULL;
}

const char *analysis_project_here(const struct analysis *analysis)
{
    if (analysis->project)
        return analysis->project;
    if (analysis->projects.count == 1)
        return analysis->projects.items[0];
    return text_or(analysis->settings->project, analysis->repo ? analysis->repo->name : "");
}

const char *analysis_name(const struct analysis *analysis, const char *project, const char *name)
{
    if (analysis->project || analysis->projects.count < 2)
        return name;
    return arena_printf(analysis->arena, "%s: %s", project, name);
}

struct finding *analysis_add_finding(struct analysis *analysis, const char *rule,
                                     const char *project, const char *key)
{
    const struct rule *found = rule_find(rule);

    if (!found)
        bug("'%s' is not in the table of rules", rule);
    struct finding *finding = results_add_finding(analysis->results, found, project, key);

    if (analysis->former_project && text_equal(project, analysis->repo->name))
        finding->former_id = finding_id(analysis->arena, found, analysis->former_project, key);
    return finding;
}

void analysis_cite(const struct analysis *analysis, struct finding *finding,
                   const struct place *place, const char *note)
{
    finding_add_evidence(analysis->arena, finding, place->file, place->line, note);
    if (place->clock == CLOCK_DATED)
        finding->time_ms = larger(finding->time_ms, place->time_ms);
    else
        finding->has_undated_cases = true;
}

struct section *analysis_add_section(struct analysis *analysis, const char *title)
{
    return results_add_section(analysis->results, analysis->analyzer, title);
}

struct section *analysis_add_first_section(struct analysis *analysis, const char *title)
{
    struct section *section = analysis_add_section(analysis, title);
    struct section **sections = analysis->results->sections.items;

    for (size_t i = analysis->results->sections.count - 1; i > 0; i--)
        sections[i] = sections[i - 1];
    sections[0] = section;
    return section;
}

json_t *analysis_add_metrics(struct analysis *analysis)
{
    return member_add_object(analysis->results->metrics, analysis->analyzer);
}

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
