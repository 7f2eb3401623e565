/* Joining commits, threads, runs, test runs, reviews and checklists to stories. */
#ifndef ANALYZE_EPICS_JOINS_H
#define ANALYZE_EPICS_JOINS_H

#include "analyze/epics/stories.h"
#include "analyze/policy/story_names.h"

int epics_join(struct analysis *analysis, struct epics *epics, const struct subjects *subjects,
               struct error *err);

/* The rest is shared by the parts of epics_join. */

enum joined_kind {
    JOINED_COMMIT,
    JOINED_RUN,
    JOINED_THREAD,
    JOINED_TEST_RUN,
    JOINED_REVIEW,
    JOINED_KIND_COUNT
};

/* A story while facts are joined to it. */
struct member {
    struct story *story;
    struct epic *epic;
    struct spend *spend; /* NULL until some is joined */
};

struct period {
    int64_t start_ms; /* first, for sorting and searching */
    int64_t end_ms;
    int64_t earlier_end_ms; /* the latest among the epics that began before it */
    struct epic *epic;
};

/* One project's stories, by all that names them. */
struct roster {
    struct story_names names;
    struct map epics;
    struct map by_id;
    struct map by_attempt;
    struct map by_branch; /* those that tasks declare, and those looked up so far */
    struct map by_commit;
    ARRAY(struct period) periods; /* by start */
    ARRAY(int64_t) unjoined_ms[JOINED_KIND_COUNT];
};

struct joiner {
    struct analysis *analysis;
    struct epics *epics;
    struct arena scratch;
    struct arena row; /* reset for each fact */
    struct map rosters;
    ARRAY(struct roster *) all_rosters;
    ARRAY(struct member *) members;
    ARRAY(const struct subject *) loose_subjects; /* reviewed, and of no known story */
};

int64_t *join_count_of(struct join_counts *counts, enum joined_kind kind);

/* NULL for a project without epics. */
struct roster *joiner_roster(const struct joiner *joiner, const char *project);

/* Each gives NULL for NULL, and for what names no story or several. */
struct member *joiner_find_task(struct joiner *joiner, const struct roster *roster, const char *id);
struct member *joiner_find_branch(struct joiner *joiner, struct roster *roster, const char *branch);
struct member *joiner_find_commit(struct joiner *joiner, const struct roster *roster,
                                  const char *hash);

/* Counts a fact once: as joined to the member, or as unjoined if that is NULL. */
void joiner_count(struct joiner *joiner, struct roster *roster, enum joined_kind kind,
                  const struct member *member, const struct place *place);

int join_commits(struct joiner *joiner, struct error *err);
int join_revisions(struct joiner *joiner, struct error *err);
int join_checklists(struct joiner *joiner, struct error *err);

/* Threads, their requests and compactions, and runs. */
int join_spend(struct joiner *joiner, struct error *err);

/* Gives the epic and its stories their start and end, from all that was joined. */
void epic_settle_times(struct epic *epic);

/* After that, the loose subjects and the debugging attempts that name no task or thread. */
int join_by_time(struct joiner *joiner, struct error *err);

#endif
