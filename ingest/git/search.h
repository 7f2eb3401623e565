/* The search of one repository's history. Paths are from its top. */
#ifndef INGEST_GIT_SEARCH_H
#define INGEST_GIT_SEARCH_H

#include "base/path.h"
#include "base/text.h"
#include "ingest/ingest.h"
#include "ingest/reading.h"

/* A line of history: the one that is checked out, or an unmerged epic branch. */
struct branch {
    const char *ref;  /* "HEAD" or a full name */
    const char *name; /* such as "epic-4", also for a remote one; NULL for HEAD */
    const char *tip;
    struct strings hidden; /* tips whose history is read elsewhere */
};

/* A failure is kept in `err` or in the writer, and nothing is stored after it. */
struct search {
    const struct reading *reading;
    const struct origin *origin;
    const struct repo *repo;
    struct writer *writer;
    struct ingest_summary *summary;
    struct arena *arena;
    git_commit *head_commit; /* NULL if there is none yet */
    struct branch head;
    struct batch batch;
    struct error err;

    struct strings folders; /* their files with a usual name are wanted, at any depth */
    struct strings files;   /* wanted besides */
    struct map file_set;
    struct map leading_folders; /* those on the way to either */
    uint64_t purpose;           /* a hash of what was wanted at first, and of the options */

    bool has_workflow;      /* commits_matter_to one of its files or versions */
    struct strings written; /* files whose working copy or version at HEAD is new */
    struct map written_set;
    struct map told; /* by the id of each change now stored: the hash of its commit, or "" */

    bool has_renames;       /* the next two are loaded */
    struct map heirs;       /* by a story's key that is no longer used: the one that followed it */
    struct map given_up_ms; /* by key */
};

/* ---- search.c: its dealings with the database ---- */

bool search_goes_on(const struct search *search);

/* Tells the user, once, of a gap in what was read. */
void search_tell(struct search *search, const char *format, ...) PRINTF_LIKE(2, 3);

/* For a tree or a blob that cannot be read: a gap in a partial clone, and else a failure. */
void search_miss_object(struct search *search, const struct error *cause);

/* With :project bound. */
struct query search_query(const struct search *search, const char *sql);

/* As a JSON array. */
void search_bind_list(const struct search *search, struct query *query, const char *name,
                      const struct strings *texts);

/* The first holds a fact back, by default as the search's project's; the second stores them all. */
void search_add(struct search *search, struct fact *fact);
void search_store(struct search *search);

/* Lets a fact be stored again that another has listed under `replaces`. */
void search_revive(struct search *search, const char *type, const char *id);

/* Where a ref was when it was last read for a purpose. The tips may be NULL. */
struct ref_mark {
    int64_t scope;
    const char *tip;
    int64_t shared_scope;
    const char *shared_tip; /* the same by any worktree, so that a new one reads little */
};

struct ref_mark mark_load(struct search *search, const char *ref, uint64_t purpose);
struct repo_log mark_list_unread(struct search *search, const struct ref_mark *mark,
                                 const struct branch *branch);
void mark_move(struct search *search, const struct ref_mark *mark, const char *tip);

/* ---- edits.c: which files are wanted, and which of them a commit wrote ---- */

/* The path must live as long as the search. */
void wanted_add_file(struct search *search, const char *path);
void wanted_add_folder(struct search *search, const char *path);
bool wanted_has(const struct search *search, const char *path, bool is_folder);

struct edit {
    const struct repo_commit *commit;
    const char *path;
    const char *earlier_path; /* the same unless it was moved; NULL for a new file */
    git_oid blob;
    git_oid earlier_blob; /* at the same path in the first parent; else zero */
};

typedef ARRAY(struct edit) edit_list;

/*
 * Adds those of a commit: for a merge, the files that differ from any parent. A file that was moved
 * is from then on also wanted under its earlier path, so go through commits from new to old.
 */
void edits_add(struct search *search, const struct repo_commit *commit, struct arena *arena,
               edit_list *edits);

/* ---- versions.c and working_copy.c: the versions of files ---- */

/* A version that is broken or foreign is passed over in silence: nobody can mend history. */
void versions_import(struct search *search, const struct branch *branch);

/* The file as of a revision, or where that is broken as of the last one before; only to compare. */
struct version versions_last_readable(const struct search *search, const char *revision,
                                      const char *path);

/* The path may be NULL. */
void working_copy_note_written(struct search *search, const char *path);

/* Brings the uncommitted changes of the written files up to date, so that none counts twice. */
void working_copy_import(struct search *search);

/* Drops the changes whose commit is an orphan, but for those that were now told again. */
void working_copy_settle_orphans(struct search *search);

/* ---- changes.c, renames.c and repeats.c: how a version differs from the one before ---- */

/* When and where a version was written. */
struct occasion {
    const char *path;
    const struct repo_commit *commit; /* NULL for the working copy */
    int64_t time_ms;
    int64_t observed_ms;
    bool is_last;                       /* also store which facts the file holds now, and where */
    const struct version *other_parent; /* of a merge, and else NULL like the next */
    const struct version *base;
};

/*
 * Stores the changes, and the values that are new. Without an earlier version, all are. A merge
 * gives no changes: it settles which side's values hold, by its parents and their base.
 */
void changes_store(struct search *search, const struct occasion *occasion,
                   const struct version *earlier, struct version *later);

/* How the ids of uncommitted changes begin. It tells this worktree's from those of others. */
const char *changes_uncommitted_prefix(const struct search *search, struct arena *arena);
void changes_delete(struct writer *writer, const char *project, const char *id);

/* The key that a story has now. */
const char *renames_current(struct search *search, const char *key);

/* Fills `renamed` of the later version, and moves the facts of those stories to their new keys. */
void renames_follow(struct search *search, const struct version *earlier, struct version *later,
                    int64_t time_ms);

/* The same for a key that changed where git shows nothing: in an ignored file, or by an amend. */
void renames_catch_up(struct search *search, const char *path, struct version *now,
                      int64_t time_ms);

/*
 * Of a change that two lines of history tell, as a branch and its squash do, keeps the first
 * telling, which has the true times and every step. It also holds for the changes of exports.
 */
void repeats_drop(struct writer *writer);

/* ---- commits.c and orphans.c ---- */

/* Whether the file was imported, and its format wants commits. */
bool commits_matter_to(const struct file_record *record);

/* Whether HEAD's latest commits carry review markers, or some were read before. */
bool commits_are_reviewed(struct search *search);
void commits_import(struct search *search, const struct branch *branch);

/* A message's review markers, each once, as "key: value" with the key in lower case. */
struct strings markers_find(struct arena *arena, const char *message);

/* The ids in its `Entire-Checkpoint` trailers. */
struct strings markers_find_checkpoints(struct arena *arena, const char *message);

/* Stored commits that were amended or rebased away, so that no branch, tag or worktree has them. */
#define ORPHANS_SQL                                                                     \
    "SELECT orphan.value FROM commit_facts AS heir, json_each(heir.replaces) AS orphan" \
    " WHERE heir.replaces IS NOT NULL"                                                  \
    " AND heir.project = (SELECT key FROM names WHERE name = :project)"

/*
 * Lists them under `replaces` of HEAD's commit, which drops them here and wherever an export goes.
 * It is quick while branches only move forward.
 */
void orphans_drop(struct search *search);

/* Lets those of the commits be stored again that were dropped, as before a reset to them. */
void orphans_revive(struct search *search, const struct repo_log *log);

/* ---- checkpoints.c ---- */

/* Adds the transcripts that it reads to the summary's files. */
void checkpoints_import(struct search *search);

/* Takes the session and the time from a metadata.json, where it has them. */
void checkpoints_read_metadata(struct arena *arena, const char *text, size_t length,
                               const char **session, int64_t *time_ms);

#endif
