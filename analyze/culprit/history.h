/*
 * The layers under culprit.h. A scanner reads the mentions in blobs; edits pair them up across a
 * change; a history holds the edits of the commits in question; an effect is what one edit does
 * to the limit.
 */
#ifndef ANALYZE_CULPRIT_HISTORY_H
#define ANALYZE_CULPRIT_HISTORY_H

#include "analyze/culprit/culprit.h"
#include "base/map.h"

/* Set the first three members and leave the rest zeroed. */
struct scanner {
    const struct repo *repo;
    struct arena *arena;
    const struct strings *keys;
    struct strings aliases;   /* see mentions_find */
    bool reads_large_files;   /* too slow for a whole history */
    struct map only;          /* the files and folders to look at; empty for all that count */
    struct map blobs;         /* each is read once */
    struct strings missing;   /* the paths of blobs that a partial clone lacks */
    struct strings too_large; /* and of those that may hold a key, but were not parsed */
    const char *problem;      /* the first failure; after it no commit or tree is read */
};

/* None for a zero id, or a blob that is missing, binary, huge or without a key. Keeps the path. */
struct mentions scanner_blob(struct scanner *scanner, const char *path, const git_oid *id);

/* The id of a file in a commit or tree; zero if either is not there. */
git_oid scanner_find(const struct scanner *scanner, const char *revision, const char *path);

/* The mentions of a whole tree; if it is checked out, with what is not yet committed. */
struct mentions scanner_tree(struct scanner *scanner, const git_oid *tree, bool is_checked_out);

/* The files that count and differ between two trees. */
struct repo_changes scanner_changes(struct scanner *scanner, const git_oid *before,
                                    const git_oid *after);

struct edit {
    const struct mention *before;     /* NULL if it was added */
    const struct mention *after;      /* NULL if it was removed */
    const struct mention *subject;    /* `after`, or else `before` */
    const struct repo_change *change; /* of the subject's file */
    struct mentions neighbours;       /* all those in the file of `after` */
    bool is_whole_file;               /* it came or went with its file */
};

struct edits {
    ARRAY(struct edit);
};

/* In the files that count. What only moved or was renamed is left out. */
struct edits edits_among(struct scanner *scanner, struct repo_changes changes);

/* Set the question and the scanner, and leave the rest zeroed. */
struct history {
    const struct culprit_question *question;
    struct scanner scanner;
    struct repo_log log; /* the commits to search, newest first, with a margin on either side */
    const char *end;     /* the revision that a range ends at; NULL if it goes by the runs' times */
    bool has_start;      /* of that range */

    struct map edits;       /* by commit */
    struct map files;       /* by folded name: those that were seen to set it */
    struct strings sources; /* names without a key that limits were seen to be set from */
};

/* Lists the commits, and reads them and the tree of the newest. Call it before the others. */
void history_read(struct history *history);

/* In place of that, for a change that is no commit: reads the tree that its edits start from. */
void history_read_base(struct history *history, const git_oid *tree, const struct edits *edits);

/* Whether the search has two ends, and the commit lies between them and not in a margin. */
bool history_encloses(const struct history *history, const struct repo_commit *commit);

/* None for a merge, and for a commit without a parent, which seems to add everything. */
const struct edits *history_edits(struct history *history, const struct repo_commit *commit);

/* The mentions that set a name in a tree, other than by passing on the same name. */
struct mentions history_settings(struct history *history, const git_oid *tree, const char *name);

/* The mention's number, following names into other files where all agree; else UNKNOWN. */
int64_t history_number(struct history *history, const git_oid *tree, const struct mention *mention);

/* What came after a commit. */
struct sequel {
    struct repo_log log; /* newest first, without the commit itself */
    git_oid tip_tree;
    bool is_checked_out;
};

/* On the current branch if that has the commit, else on the first ref that does. */
struct sequel history_sequel(struct history *history, const struct repo_commit *commit);

/* How well an edit accounts for the old and the new limit, in rising order. */
enum match {
    MATCH_NONE,
    MATCH_LOWERED,   /* between other numbers than the runs show */
    MATCH_PASSED_IN, /* from another setting */
    MATCH_NEW_FILE,  /* that has the new limit */
    MATCH_REMOVED,
    MATCH_NEW_ADDED,
    /* From here on, the edit accounts for a limit wherever it lies in history. */
    MATCH_OVERRIDDEN, /* the default was the old limit, and another setting is passed in */
    MATCH_UNCOVERED,  /* the old limit is removed, and the default is the new one */
    MATCH_OLD_LOWERED,
    MATCH_NEW_SET,
    MATCH_CAPPED,
    MATCH_OLD_REPLACED, /* with something whose number the diff does not show */
    MATCH_OLD_TO_NEW
};

struct effect {
    const struct repo_commit *commit;
    const struct edit *edit;
    int64_t before; /* the limits; either may be UNKNOWN */
    int64_t after;
    enum match match;
    bool had_old_limit;
    bool sets_new_limit;
    bool adds_cap;
    bool restores; /* it sets a limit that is as high as the old one, where it was not */
};

struct effect effect_of(struct history *history, const struct repo_commit *commit,
                        const struct edit *edit);

/* Why it is suspected, as a clause. */
const char *effect_reason(struct arena *arena, const struct effect *effect);

#endif
