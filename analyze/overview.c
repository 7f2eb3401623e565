/* What opens a report: the verdict, the scope, and the projects where there are several. */
#include "analyze/analyzers.h"

#include <ctype.h>

#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"
#include "schema/store.h"

enum {
    MOST_PROJECTS_NAMED = 4,
    MOST_PROJECTS_WITH_FIGURES = 3
};

void projects_name_in_titles(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->results->findings.count; i++) {
        struct finding *finding = analysis->results->findings.items[i];

        if (finding->project &&
            !strstr(finding->title, analysis_name(analysis, finding->project, "")))
            finding->title = analysis_name(analysis, finding->project, finding->title);
    }
}

static const char *title_without_project(const struct finding *finding)
{
    const size_t length = strlen(text_or(finding->project, ""));
    const bool is_named = finding->project && text_starts_with(finding->title, finding->project) &&
                          text_starts_with(finding->title + length, ": ");

    return finding->title + (is_named ? length + strlen(": ") : 0);
}

/* A title as the end of a sentence. One that opens with an id keeps its capital. */
static const char *as_clause(struct arena *arena, const struct finding *finding)
{
    const char *title = title_without_project(finding);
    char *clause = arena_strdup(arena, title);

    if (title[0] && (title[1] == ' ' || islower((unsigned char)title[1])))
        clause[0] = (char)tolower((unsigned char)title[0]);
    if (title == finding->title)
        return clause;
    return arena_printf(arena, "in %s, %s", finding->project, clause);
}

/* A failure that is no warning, as it may be over or was meant, still rules out an all-clear. */
static const struct finding *find_unsettled(const struct results *results)
{
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding->rule->is_failure && finding_is_pending(finding))
            return finding;
    }
    return NULL;
}

void overview_add_verdict(const struct analysis *analysis)
{
    struct results *results = analysis->results;
    struct arena *arena = &results->arena;
    const size_t open = results_count_open(results, SEVERITY_WARNING);
    const struct finding *unsettled = find_unsettled(results);
    const struct finding *top = results->findings.count ? results->findings.items[0] : NULL;
    const char *opening = NULL;

    results->verdict_tone = TONE_GOOD;
    if (top && open > 0) {
        opening = open == 1 ? "One problem needs attention:"
                            : arena_printf(arena, "%zu problems need attention; first,", open);
        results->verdict_tone = top->severity == SEVERITY_ERROR ? TONE_BAD : TONE_WARNING;
    } else if (top && top->severity > SEVERITY_INFO && top->accepted_reason) {
        opening = "Nothing needs attention beyond what is accepted:";
    } else if (top && !finding_is_minor(top) &&
               (top->severity > SEVERITY_INFO || top->is_history)) {
        opening = "Nothing needs attention now, but earlier";
    } else if (unsettled) {
        top = unsettled;
        opening = "Nothing is known to need attention, but";
        results->verdict_tone = TONE_MUTED;
    } else if (results->sections.count > 0 && analysis->projects.count == 0) {
        results->verdict =
            "No record that debrief reads was found, so only the repository's files were measured.";
        results->verdict_tone = TONE_MUTED;
    } else if (results->sections.count > 0) {
        results->verdict = "Nothing in what was recorded needs attention.";
    } else {
        results->verdict = "Nothing could be diagnosed: no analysis has the facts that it needs.";
        results->verdict_tone = TONE_MUTED;
    }
    if (opening)
        results->verdict = arena_printf(arena, "%s %s.", opening, as_clause(arena, top));
}

const char *overview_scope(const struct analysis *analysis)
{
    struct arena *arena = analysis->arena;
    const struct settings *settings = analysis->settings;
    struct buf scope = { 0 };

    buf_puts(&scope, text_or(analysis->project,
                             phrase_list(arena, &analysis->projects, MOST_PROJECTS_NAMED)));
    buf_puts(&scope, scope.length ? ", " : "");
    if (is_known(settings->since_ms))
        buf_printf(&scope, "from %s%s", timestamp_date(arena, settings->since_ms, ZONE_LOCAL),
                   is_known(settings->until_ms) ? " " : "");
    if (is_known(settings->until_ms))
        buf_printf(&scope, "to %s", timestamp_date(arena, settings->until_ms - 1, ZONE_LOCAL));
    if (!is_known(settings->since_ms) && !is_known(settings->until_ms))
        buf_puts(&scope, "all that is recorded");
    return buf_finish(&scope, arena);
}

struct project {
    const char *name;
    int64_t facts;
    int64_t last_activity_ms;
    int64_t errors;
    int64_t warnings;
    const struct finding *worst;
};

static struct project *project_named(struct arena *arena, struct map *projects, const char *name)
{
    if (!map_get(projects, name)) {
        struct project *project = arena_alloc(arena, sizeof *project);

        *project = (struct project){ name, .last_activity_ms = UNKNOWN };
        map_put(arena, projects, name, project);
    }
    return map_get(projects, name);
}

static int count_facts(const struct analysis *analysis, struct map *projects,
                       const struct fact_type *type, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, store_activity_sql(arena, type));

    while (query_next(&query)) {
        struct project *project = project_named(arena, projects, query_take_text(&query, arena));

        project->facts += query_take_integer(&query);
        project->last_activity_ms = larger(project->last_activity_ms, query_take_integer(&query));
        project->last_activity_ms = larger(project->last_activity_ms, query_take_integer(&query));
    }
    return query_close(&query, err);
}

/* Gives the projects that need attention, in the order of their worst findings. */
static struct strings count_findings(const struct analysis *analysis, struct map *projects)
{
    struct strings troubled = { 0 };

    for (size_t i = 0; i < analysis->results->findings.count; i++) {
        const struct finding *finding = analysis->results->findings.items[i];
        struct project *project = finding->project ? map_get(projects, finding->project) : NULL;

        if (!project || !finding_needs_action(finding))
            continue;
        project->errors += finding->severity == SEVERITY_ERROR;
        project->warnings += finding->severity == SEVERITY_WARNING;
        if (!project->worst) {
            project->worst = finding;
            strings_add(analysis->arena, &troubled, project->name);
        }
    }
    return troubled;
}

static void fill_row(struct row *row, const struct project *project)
{
    const struct finding *worst = project->worst;
    struct strings open = { 0 };

    if (project->errors > 0)
        strings_add(row->arena, &open, phrase_count(row->arena, project->errors, "error"));
    if (project->warnings > 0)
        strings_add(row->arena, &open, phrase_count(row->arena, project->warnings, "warning"));
    row_text(row, "project", "Project", project->name);
    row_count(row, "facts", "Facts", project->facts);
    row_date(row, "last_activity", "Last activity", project->last_activity_ms);
    row_count(row, "open_errors", NULL, project->errors);
    row_count(row, "open_warnings", NULL, project->warnings);
    row_text(row, NULL, "Open findings", worst ? strings_join(row->arena, &open, ", ") : "none");
    if (worst)
        row_tone(row, project->errors > 0 ? TONE_BAD : TONE_WARNING);
    row_text(row, "worst_finding", "Worst", worst ? worst->id : NULL);
    row_reword(row, worst ? title_without_project(worst) : NULL);
}

static const char *conclude(struct arena *arena, const struct strings *troubled, size_t count)
{
    const char *all = phrase_count(arena, (int64_t)count, "project");

    if (troubled->count == 0)
        return arena_printf(arena, "None of the %s has an open warning or error.", all);
    return arena_printf(arena, "%zu of %s %s attention: %s.", troubled->count, all,
                        troubled->count == 1 ? "needs" : "need",
                        phrase_list(arena, troubled, MOST_PROJECTS_NAMED));
}

/* For the first projects that have any, and last for samples that name no project. */
static void add_figures(const struct analysis *analysis, const struct strings *ranked)
{
    struct arena *arena = analysis->arena;
    struct results *results = analysis->results;

    for (size_t i = 0; i < ranked->count && results->by_project.count < MOST_PROJECTS_WITH_FIGURES;
         i++) {
        const struct key_figures own =
            figures_of_project(arena, &analysis->figures, analysis->settings, ranked->items[i]);

        if (own.count > 0)
            *ARRAY_PUSH(arena, &results->by_project) = own;
    }
    *ARRAY_PUSH(arena, &results->by_project) =
        figures_of_project(arena, &analysis->figures, analysis->settings, NULL);
}

int projects_publish(struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    const struct strings *all = &analysis->projects;
    struct map projects = { 0 };

    /* Where nothing could be diagnosed, "no open findings" would read as a clean bill. */
    if (analysis->project || all->count < 2 || analysis->results->sections.count == 0)
        return 0;
    for (size_t i = 0; i < all->count; i++)
        project_named(arena, &projects, all->items[i]);
    for (size_t i = 0; i < fact_type_count; i++) {
        if (count_facts(analysis, &projects, &fact_types[i], err) < 0)
            return error_wrap(err, "cannot read the database");
    }
    analysis->analyzer = "projects";
    struct strings ranked = count_findings(analysis, &projects);
    struct section *section = analysis_add_first_section(analysis, "Projects");
    struct dataset *rows =
        dataset_new(arena, member_add_array(analysis_add_metrics(analysis), "projects"));

    section->conclusion = conclude(arena, &ranked, all->count);
    for (size_t i = 0; i < all->count; i++) {
        if (!project_named(arena, &projects, all->items[i])->worst)
            strings_add(arena, &ranked, all->items[i]);
    }
    for (size_t i = 0; i < ranked.count; i++)
        fill_row(dataset_add_row(rows), map_get(&projects, ranked.items[i]));
    dataset_show(rows, section, "By project");
    section_add_paragraph(arena, section,
                          "Key figures are shown for at most three projects, and totals that name "
                          "no project cover them all. For a report on one, add --project NAME.");
    add_figures(analysis, &ranked);
    return 0;
}
