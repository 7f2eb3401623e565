#include "analyze/setup.h"

#include "analyze/overview.h"

int analysis_run(sqlite3 *db, const struct settings *settings, struct results *results,
                 const char *analyzer, int (*work)(struct analysis *, struct error *),
                 struct error *err)
{
    struct analysis analysis;
    int result = overview_begin(&analysis, db, settings, results, err);

    analysis.analyzer = analyzer;
    if (result == 0)
        result = work(&analysis, err);
    overview_end(&analysis);
    return result;
}
