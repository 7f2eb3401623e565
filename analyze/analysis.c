#include "analyze/analysis.h"

#include "base/member.h"
#include "base/text.h"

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
}

struct section *analysis_add_section(struct analysis *analysis, const char *title)
{
    return results_add_section(analysis->results, analysis->analyzer, title);
}

json_t *analysis_add_metrics(struct analysis *analysis)
{
    return member_add_object(analysis->results->metrics, analysis->analyzer);
}
