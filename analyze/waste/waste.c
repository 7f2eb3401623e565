#include "analyze/waste/waste.h"

#include "analyze/analyzers.h"
#include "base/member.h"

static const char projects_sql[] =
    "SELECT project, total(cost_usd) FROM spending WHERE kind = 'request' AND " OF_PROJECT
    " AND (:since IS NULL OR time_ms >= :since) AND (:until IS NULL OR time_ms < :until)"
    " GROUP BY project ORDER BY 2 DESC, 1";

static int study(const struct waste *waste, struct error *err)
{
    member_set_text(waste->metrics, "project", waste->project);
    if (waste_study_rebuilds(waste, err) < 0 || waste_study_window(waste, err) < 0 ||
        waste_study_tool_errors(waste, err) < 0)
        return -1;
    return waste_study_start(waste, err);
}

int analyze_waste(struct analysis *analysis, struct error *err)
{
    struct waste waste = { analysis, .threads = threads_get(analysis, err) };
    struct query query = analysis_query(analysis, projects_sql);
    json_t *projects = NULL;
    int result = waste.threads ? 0 : -1;

    while (result == 0 && query_next(&query)) {
        if (!projects) {
            projects = member_add_array(analysis_add_metrics(analysis), "projects");
            waste.section = analysis_add_section(analysis, "Waste");
        }
        waste.project = query_take_text(&query, analysis->arena);
        waste.cost_usd = query_take_real(&query);
        waste.metrics = array_add_object(projects);
        result = study(&waste, err);
    }
    return query_close(&query, err) < 0 ? -1 : result;
}
