#include "analyze/analyze.h"

#include "analyze/analyzers.h"
#include "analyze/overview.h"
#include "analyze/projects.h"
#include "analyze/setup.h"
#include "analyze/standing.h"
#include "base/member.h"
#include "base/text.h"

struct strings analyze_names(struct arena *arena)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < analyzer_count; i++)
        strings_add(arena, &names, analyzers[i].name);
    return names;
}

int analyze_check_names(const struct strings *names, struct error *err)
{
    struct arena arena = { 0 };
    const struct strings known = analyze_names(&arena);
    int result = 0;

    for (size_t i = 0; i < names->count && result == 0; i++) {
        if (!strings_contain(&known, names->items[i]))
            result = error_usage(err, "unknown analyzer '%s' (there are %s)%s", names->items[i],
                                 strings_join(&arena, &known, ", "),
                                 text_suggest(&arena, names->items[i], &known));
    }
    arena_free(&arena);
    return result;
}

/* An analyzer that has nothing to work on adds no section and no metrics. */
static int run_analyzer(struct analysis *analysis, const struct analyzer *analyzer,
                        struct error *err)
{
    analysis->analyzer = analyzer->name;
    if (analyzer->run(analysis, err) < 0)
        return error_wrap(err, "cannot analyze %s", analyzer->name);
    if (!member_exists(analysis->results->metrics, analyzer->name))
        analyzer_add_gap(analyzer, analysis->results);
    return 0;
}

static int run_all(struct analysis *analysis, const struct strings *names, struct error *err)
{
    struct results *results = analysis->results;

    for (size_t i = 0; i < analyzer_count; i++) {
        const bool is_wanted = names->count == 0 || strings_contain(names, analyzers[i].name);

        if (is_wanted && run_analyzer(analysis, &analyzers[i], err) < 0)
            return -1;
    }
    targets_publish(analysis);
    results->title = "Workflow debrief";
    results->scope = overview_scope(analysis);
    results_apply_precedence(results);
    standing_apply_acceptances(results, analysis->settings);
    results_rank_findings(results);
    projects_name_in_titles(analysis);
    overview_add_verdict(results);
    figures_publish(&analysis->figures, analysis->settings, results);
    if (names->count == 0 && projects_publish(analysis, err) < 0)
        return -1;
    return overview_add_sources(analysis, err);
}

int analyze(sqlite3 *db, const struct settings *settings, const struct strings *names,
            struct results *results, struct error *err)
{
    struct analysis analysis = { 0 };
    /* One transaction, so that an import meanwhile cannot make two queries disagree. */
    const bool is_done = sql_execute(db, "BEGIN", err) == 0 &&
                         analysis_begin(&analysis, db, settings, results, err) == 0 &&
                         run_all(&analysis, names, err) == 0;

    analysis_end(&analysis);
    return is_done ? sql_execute(db, "COMMIT", err) : -1;
}
