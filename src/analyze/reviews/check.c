#include "analyze/analyze.h"

int analyze_check_review(sqlite3 *db, const struct settings *settings, struct results *results,
                         struct error *err)
{
    (void)db;
    (void)settings;
    (void)results;
    return error_set(err, "this check is not built yet");
}
