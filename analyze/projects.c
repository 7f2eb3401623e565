#include "analyze/overview.h"

#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"
#include "schema/fact_types.h"

enum {
    MOST_PROJECTS_NAMED = 4
};

struct project {
    const char *name;
    size_t rank; /* of its worst finding; past them all, in name order, without one */
    int64_t facts;
    int64_t last_activity_ms;
    int64_t errors;
    int64_t warnings;
    const struct finding *worst;
};

struct projects {
    struct project *items;
    size_t count;
    struct map by_name;
};

/* An mtime tells when a file was copied, not when the work was done. */
#define ACTIVITY_SQL                                                               \
    "SELECT project, count(*) FILTER (WHERE :since IS NULL OR time_ms >= :since)," \
    " max(time_ms) FILTER (WHERE time_basis IS NOT 'mtime'), %s FROM \"%s\""       \
    " WHERE :until IS NULL OR time_ms < :until GROUP BY project"

static const char last_end_sql[] =
    "max(end_time_ms) FILTER (WHERE :until IS NULL OR end_time_ms < :until)";

void projects_name_in_titles(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->results->findings.count; i++) {
        struct finding *finding = analysis->results->findings.items[i];

        if (finding->project &&
            !strstr(finding->title, analysis_name(analysis, finding->project, "")))
            finding->title = analysis_name(analysis, finding->project, finding->title);
    }
}

static const char *title_without_project(struct arena *arena, const struct finding *finding)
{
    const char *prefix = arena_printf(arena, "%s: ", finding->project);

    return finding->title + (text_starts_with(finding->title, prefix) ? strlen(prefix) : 0);
}

static struct projects list_projects(const struct analysis *analysis)
{
    struct projects projects = { .count = analysis->projects.count };

    projects.items = arena_array(analysis->arena, projects.count, sizeof *projects.items);
    for (size_t i = 0; i < projects.count; i++) {
        projects.items[i] = (struct project){ .name = analysis->projects.items[i],
                                              .rank = analysis->results->findings.count + i,
                                              .last_activity_ms = UNKNOWN };
        map_put(analysis->arena, &projects.by_name, projects.items[i].name, &projects.items[i]);
    }
    return projects;
}

static struct project *find_project(const struct projects *projects, const char *name)
{
    return name ? map_get(&projects->by_name, name) : NULL;
}

static int count_facts(const struct analysis *analysis, const struct projects *projects,
                       const struct fact_type *type, struct error *err)
{
    const char *last_end = fact_field_index(type, "end_time") >= 0 ? last_end_sql : "NULL";
    struct query query =
        analysis_query(analysis, arena_printf(analysis->arena, ACTIVITY_SQL, last_end, type->name));

    while (query_next(&query)) {
        struct project *project = find_project(projects, query_take_text(&query, analysis->arena));
        const int64_t facts = query_take_integer(&query);
        const int64_t began_ms = query_take_integer(&query);
        const int64_t ended_ms = query_take_integer(&query);

        if (!project)
            continue;
        project->facts += facts;
        project->last_activity_ms = larger(project->last_activity_ms, larger(began_ms, ended_ms));
    }
    return query_close(&query, err);
}

static void count_findings(const struct results *results, const struct projects *projects)
{
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];
        struct project *project = find_project(projects, finding->project);

        if (!project || !finding_needs_action(finding))
            continue;
        project->errors += finding->severity == SEVERITY_ERROR;
        project->warnings += finding->severity == SEVERITY_WARNING;
        if (!project->worst) {
            project->worst = finding;
            project->rank = i;
        }
    }
}

static int by_rank(const void *a, const void *b)
{
    const struct project *left = a;
    const struct project *right = b;

    return compare_integers((int64_t)left->rank, (int64_t)right->rank);
}

static const char *describe_open(struct arena *arena, const struct project *project)
{
    struct strings counts = { 0 };

    if (project->errors > 0)
        strings_add(arena, &counts, phrase_count(arena, project->errors, "error"));
    if (project->warnings > 0)
        strings_add(arena, &counts, phrase_count(arena, project->warnings, "warning"));
    return counts.count ? strings_join(arena, &counts, ", ") : "none";
}

static enum tone tone_of(const struct project *project)
{
    if (project->errors > 0)
        return TONE_BAD;
    return project->warnings > 0 ? TONE_WARNING : TONE_PLAIN;
}

static void fill_row(struct row *row, const struct project *project)
{
    const struct finding *worst = project->worst;

    row_text(row, "project", "Project", project->name);
    row_count(row, "facts", "Facts", project->facts);
    row_date(row, "last_activity", "Last activity", project->last_activity_ms);
    row_count(row, "open_errors", NULL, project->errors);
    row_count(row, "open_warnings", NULL, project->warnings);
    row_text(row, NULL, "Open findings", describe_open(row->arena, project));
    row_tone(row, tone_of(project));
    row_text(row, "worst_finding", "Worst", worst ? worst->id : NULL);
    row_reword(row, worst ? title_without_project(row->arena, worst) : NULL);
}

static const char *conclude(struct arena *arena, const struct projects *projects)
{
    const char *all = phrase_count(arena, (int64_t)projects->count, "project");
    struct strings troubled = { 0 };

    for (size_t i = 0; i < projects->count && projects->items[i].worst; i++)
        strings_add(arena, &troubled, projects->items[i].name);
    if (troubled.count == 0)
        return arena_printf(arena, "None of the %s has an open warning or error.", all);
    return arena_printf(arena, "%zu of %s %s attention: %s.", troubled.count, all,
                        troubled.count == 1 ? "needs" : "need",
                        phrase_list(arena, &troubled, MOST_PROJECTS_NAMED));
}

static void publish(struct analysis *analysis, const struct projects *projects)
{
    struct arena *arena = analysis->arena;

    analysis->analyzer = "projects";
    struct section *section = analysis_add_first_section(analysis, "Projects");
    struct dataset *rows =
        dataset_new(arena, member_add_array(analysis_add_metrics(analysis), "projects"));

    for (size_t i = 0; i < projects->count; i++)
        fill_row(dataset_add_row(rows), &projects->items[i]);
    dataset_show(rows, section, "By project");
    section->conclusion = conclude(arena, projects);
    section_add_paragraph(arena, section,
                          "The key figures, and totals that name no project, cover all projects "
                          "together. For a report on one, add --project NAME.");
}

int projects_publish(struct analysis *analysis, struct error *err)
{
    /* Where nothing could be diagnosed, "no open findings" would read as a clean bill. */
    if (analysis->project || analysis->projects.count < 2 || analysis->results->sections.count == 0)
        return 0;
    struct projects projects = list_projects(analysis);

    for (size_t i = 0; i < fact_type_count; i++) {
        if (count_facts(analysis, &projects, &fact_types[i], err) < 0)
            return error_wrap(err, "cannot read the database");
    }
    count_findings(analysis->results, &projects);
    ARRAY_SORT(&projects, by_rank);
    publish(analysis, &projects);
    return 0;
}
