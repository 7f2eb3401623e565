/*
 * A multi-agent review leaves up to three views of the same findings: each agent's verdict, each
 * agent's Findings Index, and the merged result. A view is what one such file says.
 */
#ifndef INGEST_VERDICTS_H
#define INGEST_VERDICTS_H

#include "ingest/formats/fields.h"

enum view_kind {
    VIEW_VERDICT,
    VIEW_INDEX,
    VIEW_MERGED,
    VIEW_TOTALS
};

enum {
    PRIORITY_COUNT = 4, /* P0 to P3 */
    MOST_AGENTS = 64    /* of one run; the largest seen had 16 */
};

struct view_problem {
    int64_t line;
    const char *message;
};

struct view {
    struct arena *arena; /* holds all of it */
    enum view_kind kind;
    const char *path;          /* absolute, or from the top for a committed version; may be NULL */
    int64_t mtime_ns;          /* UNKNOWN unless the file is on disk */
    const char *agent;         /* of a verdict or an index; may be NULL */
    uint64_t hash;             /* of the content that tells it from other reviews */
    const struct view *former; /* as format 1 read it, if that may differ */
    int64_t line;
    const char *passed_over; /* why it is no review, if it is none */
    ARRAY(struct view_problem) problems;

    int64_t time_ms;
    const char *verdict;
    ARRAY(struct issue) issues;
    int64_t improvements;
    int64_t declared[PRIORITY_COUNT];
    int64_t declared_total;
    int64_t tokens;
    const char *detail_path; /* where a verdict says that its index is */

    int64_t launched;
    int64_t completed;
    struct strings agents; /* all that a run's result names */
    bool lists_agents;     /* else those are only the ones that found something */
};

/* Each fills a view from view_new, and is false if the source is in another format. */
typedef bool view_reader(struct view *view, struct source *source);
view_reader view_read, view_read_verdict, view_read_index, view_read_result;

struct view *view_new(struct arena *arena, const char *path);
void view_complain(struct view *view, int64_t line, const char *what, const char *problem);

/* The finished review in a file, or NULL. */
const struct view *view_from_file(struct arena *arena, const char *path);

/* The name of a file without its folder and its known endings. */
const char *view_agent_of(struct arena *arena, const char *path);

/* The first word of what follows "Verdict:", in lower case. NULL if there is none. */
const char *view_verdict_word(struct arena *arena, const char *text);

/* Adds an issue, or counts an improvement. */
void view_add_entry(struct view *view, struct issue issue);
bool view_declares_counts(const struct view *view);

/* Fills in file and line if the text starts with a place such as "src/a.c:12". */
void view_locate(struct arena *arena, const char *text, struct issue *issue);

/* The word for a severity that opens the text, in lower case and so of equal length, or NULL. */
const char *label_at(const char *text);

/* 0 for "p0" and "critical", up to 3 for "p3" and "low"; else UNKNOWN. */
int64_t label_priority(const char *label);

typedef ARRAY(const struct view *) view_list;

/*
 * The reviews on disk that one ingest has looked at, so that each is read and placed only once.
 * Zeroed but for the lock.
 */
struct shelf {
    pthread_mutex_t lock;
    struct arena arena;  /* holds all that the shelf gives */
    struct roster files; /* by path, like the next two */
    struct roster folders;
    struct roster parents;
};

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

/* For a view that is on disk. */
struct membership shelf_place(struct shelf *shelf, const struct view *view);

/* The verdicts of the index's agent that lie in the usual places and belong with it. */
view_list shelf_verdicts_of(struct shelf *shelf, const struct view *index);

/* The folder's name, or that of the one above where it says nothing, as "verdicts" does. */
const char *run_folder_name(struct arena *arena, const char *folder);

#endif
