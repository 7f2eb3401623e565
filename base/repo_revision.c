#include "base/repo_revision.h"

#include "base/text.h"

static git_commit *look_up(const struct repo *repo, const char *revision)
{
    git_object *named = NULL;
    git_object *commit = NULL;

    if (repo && revision && git_revparse_single(&named, repo->git, revision) == 0)
        git_object_peel(&commit, named, GIT_OBJECT_COMMIT);
    git_object_free(named);
    return (git_commit *)commit;
}

bool repo_has_commit(const struct repo *repo, const char *revision, git_oid *tree)
{
    git_commit *commit = look_up(repo, revision);

    if (!commit)
        return false;
    if (tree)
        *tree = *git_commit_tree_id(commit);
    git_commit_free(commit);
    return true;
}

bool repo_precedes(const struct repo *repo, const char *earlier, const char *later)
{
    git_commit *first = look_up(repo, earlier);
    git_commit *second = look_up(repo, later);
    const bool precedes =
        first && second &&
        (git_oid_equal(git_commit_id(first), git_commit_id(second)) ||
         git_graph_descendant_of(repo->git, git_commit_id(second), git_commit_id(first)) == 1);

    git_commit_free(first);
    git_commit_free(second);
    return precedes;
}

const char *repo_default_of_origin(const struct repo *repo, struct arena *arena)
{
    static const char folder[] = "refs/remotes/origin/";
    git_reference *head = NULL;
    const char *name = NULL;

    if (repo && git_reference_lookup(&head, repo->git, "refs/remotes/origin/HEAD") == 0 &&
        text_starts_with(git_reference_symbolic_target(head), folder))
        name = arena_strdup(arena, git_reference_symbolic_target(head) + strlen(folder));
    git_reference_free(head);
    return name;
}
