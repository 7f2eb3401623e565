/*
 * What a repository tells of a numeric limit, for any analyzer. Given the names of the setting,
 * the values before and after, and when each was seen, culprit_find names the commit that lowered
 * it. It compares the places that set the limit before and after each commit of that window, ranks
 * the edits by how well they account for the two values, and follows the best to the tip of its
 * branch. The same reading lists the limits that HEAD sets, and those that a change lowers.
 */
#ifndef ANALYZE_CULPRIT_CULPRIT_H
#define ANALYZE_CULPRIT_CULPRIT_H

#include "analyze/culprit/mentions.h"
#include "base/repo.h"
#include "model/finding.h"
#include "model/settings.h"

/* When a value was seen. */
struct sighting {
    const char *commit;  /* that was checked out; may be NULL */
    int64_t time_ms;     /* may be UNKNOWN */
    bool is_upper_bound; /* it was seen by then */
};

struct culprit_question {
    const struct limit_settings *settings; /* the setting's names, and where to search */
    const char *role;                      /* whose limit it is; may be NULL, like the path */
    const char *path;
    int64_t unit_ms;   /* what a time limit counts in; 0 for any other */
    int64_t old_limit; /* may be UNKNOWN */
    int64_t new_limit;
    struct sighting last_good;
    struct sighting first_bad;
    bool has_recovered; /* a higher limit was seen since */
};

struct suspect {
    const char *commit; /* the full hash */
    const char *subject;
    int64_t time_ms;
    struct mention site;   /* as that commit left it; the value is NULL if it was removed */
    const char *old_value; /* NULL for a cap or a setting that was added */
    const char *reason;    /* as a clause: "it replaces the old limit, 50, with …" */
};

struct culprit {
    ARRAY(struct suspect) suspects; /* best first; empty is a right answer */
    bool is_found;                  /* the first one's diff accounts for the old or the new limit */
    const char *note;               /* a sentence on why there is none and what to try, or NULL */
    const char *fix_commit;         /* the one that put the limit back, or NULL */
    struct mentions leftovers;      /* where the first suspect's value still applies */
    int64_t old_limit;              /* in the unit of the code */
};

/*
 * The repository may be NULL. Trouble with it ends up in the note. Code has many timeouts, so for
 * a time limit only an edit whose numbers are those of the runs, in some unit, is suspected.
 */
struct culprit culprit_find(struct arena *arena, const struct repo *repo,
                            const struct culprit_question *question);

/*
 * Adds `suspects`, `fix_commit`, `blame_note` and `leftovers` to the finding's data, and names the
 * commit in its cause, evidence and fix, which must be set already.
 */
void culprit_explain(struct arena *arena, struct finding *finding, const struct culprit *culprit,
                     bool is_after_fix);

struct limit_change {
    const char *commit;
    int64_t time_ms;
    int64_t before; /* UNKNOWN where the commit brought the setting in */
    int64_t after;
};

/* A setting with a number, as HEAD has it. */
struct configured_limit {
    struct scanner *scanner;
    const struct mention *mention;
    size_t occurrence;                  /* among the mentions of its key in its file */
    ARRAY(struct limit_change) changes; /* along first parents, the newest first */
    struct strings governs;             /* for the caller: the names of what it applies to */
};

struct configured_limits {
    ARRAY(struct configured_limit);
    const char *problem; /* why they could not all be read, or NULL */
};

/* None without a repository. */
struct configured_limits configured_load(struct arena *arena, const struct repo *repo,
                                         const struct strings *keys);

/* Its number at the commit, or if that is NULL or not there, at the time. May be UNKNOWN. */
int64_t configured_at(const struct configured_limit *limit, const char *commit, int64_t time_ms);

struct limit_edit {
    int64_t line;                  /* of the mention, or of the constant that changed it */
    const struct mention *mention; /* as the change has it */
    int64_t before;                /* UNKNOWN for a new setting, or one that had no number */
    int64_t after;                 /* UNKNOWN where a number became an expression */
    const struct mention *feeder;  /* where `after` is only what this gives by default; or NULL */
    bool is_removed;   /* or set to 0; if it is gone, `line` and `mention` are the old ones */
    bool is_first_cap; /* it is added to code that ran without it */
    ARRAY(int64_t) inherited; /* for a new field of a class: the higher values in other classes */
};

/* The limits that a change lowers or removes. */
struct proposal {
    ARRAY(struct limit_edit) edits;
    struct strings missing;   /* the files whose content a partial clone lacks */
    struct strings too_large; /* those that may set a limit, and were not read */
};

/*
 * Looks at what B changed since it left A, for the settings' range "A..B" (a side that is left out
 * is HEAD), or without one at what is staged. A revision that does not exist is wrong usage.
 */
int proposal_read(struct arena *arena, const struct repo *repo,
                  const struct limit_settings *settings, struct proposal *proposal,
                  struct error *err);

#endif
