/* Joining other facts to the stories that they name. */
#ifndef ANALYZE_EPICS_JOINS_H
#define ANALYZE_EPICS_JOINS_H

#include "analyze/epics/epics.h"
#include "analyze/load.h"
#include "analyze/policy/story_names.h"

int epics_join(struct analysis *analysis, struct epics *epics, struct error *err);

/* The time in which an epic was under way. */
struct period {
    int64_t start_ms; /* first, for sorting and searching */
    int64_t end_ms;
    int64_t earlier_end_ms; /* the latest among the epics that began before it */
    struct epic *epic;
};

/* One project's stories, by all that names them. */
struct story_index {
    struct joins *joins;
    struct arena *arena;
    struct story_names names;
    struct epics epics;
    struct map epics_by_id;
    struct map by_id;
    struct map by_attempt;
    struct map by_branch; /* those that tasks declare, and those looked up so far */
    struct map by_commit; /* by the start of the hash */
    struct map workers_by_id;
    ARRAY(struct worker *) workers;
    ARRAY(struct period) periods; /* by start */
    ARRAY(int64_t) unjoined_ms[JOINED_KIND_COUNT];
};

struct joins {
    struct analysis *analysis;
    struct arena row; /* holds one fact at a time */
    struct epics *epics;
    struct map by_project;
    ARRAY(struct story_index *) indexes;
};

/* A row of any view that is joined. Each step reads only the members that it needs. */
struct row_to_join {
    struct place place;
    const char *task, *epic, *attempt, *thread, *parent, *branch, *commit; /* what it names */
    const char *subject, *title, *status, *list, *files;
    const char *fact, *fact_type, *field, *old, *new;
    bool is_merge;
    int64_t tokens, unpriced_tokens, lines_changed;
    double cost_usd;
};

#define READ(member) COLUMN(struct row_to_join, member)
#define READ_AS(member, sql) COLUMN_AS(struct row_to_join, member, sql)
#define READ_TIME READ_AS(place.project, "project"), READ_AS(place.time_ms, "time_ms")

/* `join` gets each row of a project that has epics. A list of steps ends with { 0 }. */
struct join_step {
    void (*join)(struct story_index *, const struct row_to_join *);
    const char *from;
    struct column columns[10];
    bool keeps_text; /* else that of a row holds only for its call */
};

/* Each gives NULL for NULL, and for what names no story or several. */
struct story *index_find_task(struct story_index *index, const char *id);
struct story *index_find_branch(struct story_index *index, const char *branch);

/* The first story that the commit names, or NULL. The hash may be short, or NULL. */
struct story *index_find_commit(struct story_index *index, const char *hash);

/* Counts a fact once: as joined to the story, or as unjoined if that is NULL. */
void index_count(struct story_index *index, enum joined_kind kind, struct story *story,
                 const struct place *place);

/* Threads with their requests and compactions, and runs; then the threads that are left. */
extern const struct join_step thread_steps[];
void index_join_other_threads(struct story_index *index);

#endif
