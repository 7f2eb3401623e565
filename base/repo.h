/* A git repository, read through libgit2 and never written. Not for two threads at once. */
#ifndef BASE_REPO_H
#define BASE_REPO_H

#include <git2.h>

#include "base/arena.h"
#include "base/error.h"

struct repo {
    git_repository *git;
    const char *top;      /* the top of the work tree, absolute */
    const char *name;     /* by its origin; the same for all its worktrees */
    const char *identity; /* repo_identity of its origin, or else of its git folder */
    bool has_origin;
};

/* The top of the work tree that the absolute path lies in, or NULL. Opens nothing. */
const char *repo_find_top(struct arena *arena, const char *path);

/* NULL if the folder is not the top of a readable repository. */
struct repo *repo_open(struct arena *arena, const char *top);
void repo_close(struct repo *repo);

/* Why repo_open fails for a folder that has a .git, as with SHA-256 or reftable; else NULL. */
const char *repo_open_problem(struct arena *arena, const char *top);

/* For a use of libgit2 without repo_open. */
void repo_start_library(void);

/* Fails with the action and libgit2's last message. */
int repo_error(struct error *err, const char *action);

/* Whether it was cloned with a filter, so that it may lack blobs and trees. */
bool repo_is_partial(const struct repo *repo);

/* As it is configured, so it may hold a password. NULL if there is no origin. */
const char *repo_origin_url(struct arena *arena, git_repository *git);

/* "team/shop" for any way to write that repository's URL. NULL stays NULL. */
const char *repo_identity(struct arena *arena, const char *location);

/* The full names of the refs that match the glob, in natural order. */
struct strings repo_refs_matching(const struct repo *repo, struct arena *arena, const char *glob);

/* Those of its branches, then of its remote branches, then of its tags. */
struct strings repo_refs(const struct repo *repo, struct arena *arena);

/* The hashes that its branches, tags and each worktree's HEAD hold. A tag's may be its own. */
int repo_tips(const struct repo *repo, struct arena *arena, struct strings *tips,
              struct error *err);

/* Each gives NULL if there is none, and the caller frees it. The last frees the one it is given. */
git_commit *repo_look_up(const struct repo *repo, const char *revision);
git_commit *repo_head(const struct repo *repo);
git_commit *repo_step_back(git_commit *commit);

const char *repo_hash(struct arena *arena, const git_oid *id);

/* The full hash that a revision or a short hash stands for, or NULL. */
const char *repo_resolve(const struct repo *repo, struct arena *arena, const char *revision);

/* The same for each, leaving out what is no commit. */
struct strings repo_resolve_all(const struct repo *repo, struct arena *arena,
                                const struct strings *revisions);

/* Sets `tree`, unless that is NULL. Here and in the next, the repository or a name may be NULL. */
bool repo_has_commit(const struct repo *repo, const char *revision, git_oid *tree);

/* Whether the first commit is the second or comes before it. False if git cannot tell. */
bool repo_precedes(const struct repo *repo, const char *earlier, const char *later);

/* The hash of where two revisions parted, or NULL. */
const char *repo_merge_base(const struct repo *repo, struct arena *arena, const char *one,
                            const char *other);

/* The hash of what the current branch pointed to at that time, going by first parents; or NULL. */
const char *repo_head_at(const struct repo *repo, struct arena *arena, int64_t time_ms);

/* The id of a file in a commit; zero if it is not there. */
git_oid repo_file_in(const git_commit *commit, const char *path);

/* Whether a committed file is larger than bounds.h allows. It is not loaded to find out. */
bool repo_blob_is_too_large(git_repository *git, const git_oid *id);

/* NULL if it is too large or missing, or the id zero. The caller frees it. */
git_blob *repo_blob(git_repository *git, const git_oid *id);

enum repo_file_state {
    REPO_UNTRACKED,
    REPO_COMMITTED,
    REPO_MODIFIED
};

/* How a file of the work tree, given from the top, compares with HEAD. */
enum repo_file_state repo_file_state(const struct repo *repo, const char *path);

static inline bool repo_is_modified(const struct repo *repo, const char *path)
{
    return repo_file_state(repo, path) == REPO_MODIFIED;
}

/* ---- repo_log.c: lists of commits, newest first and each before its parents ---- */

struct repo_commit {
    git_oid id;
    git_oid tree;
    git_oid parent_tree; /* of the first parent; zero for a root or at a shallow clone's edge */
    int64_t time_ms;     /* when it was committed */
    int64_t authored_ms;
    int64_t sequence_ms; /* time_ms, or just after its parents' if that is later */
    bool is_root;        /* like the next, as it was made: also at a shallow clone's edge */
    bool is_merge;
    const char *subject;
};

struct repo_log {
    struct repo_commit *items;
    size_t count;
    size_t capacity;
};

/* Revisions that do not exist are passed over. */
struct repo_range {
    struct strings tips;
    struct strings hidden; /* these and their ancestors are left out */
    int64_t since_ms;      /* stop at older commits; may be UNKNOWN */
};

int repo_log(const struct repo *repo, struct arena *arena, const struct repo_range *range,
             struct repo_log *log, struct error *err);

/*
 * The same by full hashes, at a cost that does not grow with the hidden history. Where a commit is
 * dated before its parent, some that should be hidden may be listed.
 */
int repo_walk(const struct repo *repo, struct arena *arena, const struct strings *tips,
              const struct strings *hidden, size_t most, struct repo_log *log, struct error *err);

struct repo_window {
    int64_t since_ms; /* may be UNKNOWN, like the next */
    int64_t until_ms; /* exclusive */
    size_t most;
};

/* The latest commits behind HEAD that have one parent. */
struct repo_log repo_latest(const struct repo *repo, struct arena *arena,
                            const struct repo_window *window);

/* ---- repo_diff.c: the files that differ between two trees. A zero id is the empty tree ---- */

struct repo_change {
    const char *path; /* from the top */
    git_oid before;   /* zero if the file was added */
    git_oid after;    /* zero if it was deleted */
};

struct repo_changes {
    struct repo_change *items;
    size_t count;
    size_t capacity;
};

/* A path holds during the call. Without `wants`, it looks at every file and into every folder. */
struct repo_diff {
    bool (*wants)(void *context, const char *path, bool is_folder);
    int (*changed)(void *context, const struct repo_change *change, struct error *err);
    void *context;
};

int repo_diff(const struct repo *repo, const git_oid *before, const git_oid *after,
              const struct repo_diff *diff, struct error *err);
int repo_list_changes(const struct repo *repo, struct arena *arena, const git_oid *before,
                      const git_oid *after, struct repo_changes *changes, struct error *err);
int repo_list_files(const struct repo *repo, struct arena *arena, const git_oid *tree,
                    struct strings *paths, struct error *err);
struct strings repo_changed_paths(struct arena *arena, const struct repo_changes *changes);

struct repo_trees {
    git_oid before;
    git_oid after;
};

/* For "A..B", those of where B left A and of B. An empty side is HEAD, an unknown one bad usage. */
int repo_range_trees(const struct repo *repo, struct arena *arena, const char *range,
                     struct repo_trees *trees, struct error *err);

/* These run git. Unlike repo_list_changes, they count a submodule and a file's mode. */
int repo_range_changes(const struct repo *repo, struct arena *arena, const struct repo_trees *trees,
                       struct repo_changes *changes, struct error *err);
int repo_staged_changes(const struct repo *repo, struct arena *arena, struct repo_changes *changes,
                        struct error *err);

/* Every file that the next commit would hold. It also runs git. */
int repo_staged_files(const struct repo *repo, struct arena *arena, struct strings *paths,
                      struct error *err);

/* ---- repo_branch.c: the default branch, and what others add. The repository may be NULL ---- */

struct repo_trunk {
    const char *name;
    struct strings tips; /* empty if the clone has no such branch */
};

/* The hashes of origin's branch and of the local one, where they exist. */
struct strings repo_branch_tips(const struct repo *repo, struct arena *arena, const char *branch);

/* What origin/HEAD names, else main, master or trunk. */
struct repo_trunk repo_find_trunk(const struct repo *repo, struct arena *arena);

bool repo_is_on_trunk(const struct repo *repo, const struct repo_trunk *trunk, const char *commit);

/*
 * The hashes of the lines that were added, less those of the lines that were removed. Unlike git's
 * patch id it ignores the lines around, so it survives a merge, a squash and a rebase, and the sums
 * of several commits add up to that of their whole change.
 */
uint64_t repo_patch_sum(const struct repo *repo, const struct repo_changes *changes);

/* That sum as a hash_label, for all that the commit would bring to the trunk; or NULL. */
const char *repo_branch_patch(const struct repo *repo, struct arena *arena,
                              const struct repo_trunk *trunk, const char *commit);

/* ---- repo_worktree.c: how git links work trees, also where libgit2 cannot open them ---- */

/* The top of the main checkout, or the git folder if there is none. Any other folder is its own. */
const char *worktree_main(struct arena *arena, const char *top);

/* The tops of the linked worktrees, as far as git remembers them; they may be gone. */
struct strings worktree_list(struct arena *arena, const char *top);

#endif
