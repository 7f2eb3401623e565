/* Which files are views of one run. No file names its run, so their neighbours have to tell. */
#ifndef INGEST_VERDICTS_RUN_H
#define INGEST_VERDICTS_RUN_H

#include "ingest/formats/verdicts/shelf.h"

/* Where a view belongs. */
struct membership {
    const char *subject;
    const struct view *index; /* of a verdict: the same agent's, or NULL */
    /*
     * Serves as the time of observation, so that a file that is read again after its neighbours
     * are gone, or as a lone copy, keeps the place that was found with them.
     */
    int64_t weight;
};

/* The folder's name, or that of the one above where it says nothing, as "verdicts" does. */
const char *run_folder_name(struct arena *arena, const char *folder);

/* Whether the dates that two views state, if both do, allow them to be of one run. */
bool run_dates_agree(const struct view *a, const struct view *b);

bool run_names_agent(const struct view *result, const char *agent);

/* For an index or a run's result that is on disk. */
struct membership run_membership(struct shelf *shelf, const struct view *view);

/* For an agent's verdict that is on disk. */
struct membership run_verdict_membership(struct shelf *shelf, const struct view *verdict);

/* The verdicts of the index's agent in the usual places, if they could be of its run. */
struct views run_verdicts_near(struct shelf *shelf, const struct view *index);

#endif
