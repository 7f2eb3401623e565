/* Changes that reached the default branch with targeted runs alone. */
#include "analyze/test_selection/test_selection.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_FULL_RUNS_TRIED = 20,
    MOST_CHANGES_NAMED = 3,
    MOST_CHANGES_CITED = 10
};

/* Runs that share a branch, a commit or a task are of one change. There is a link for each run. */
struct link {
    struct link *later; /* NULL for the change's last run, whose link speaks for all */
    bool may_be_full;
    const struct suite_run *last_with_commit;
};

static void join(struct arena *arena, struct map *latest, const char *key, struct link *link)
{
    struct link *earlier = map_get(latest, key);

    map_put(arena, latest, key, link);
    while (earlier && earlier->later)
        earlier = earlier->later;
    if (!earlier || earlier == link)
        return;
    earlier->later = link;
    link->may_be_full |= earlier->may_be_full;
    if (!link->last_with_commit)
        link->last_with_commit = earlier->last_with_commit;
}

static const char *own_branch(const struct suite *suite, const struct suite_run *run)
{
    return text_equal(run->branch, suite->trunk.name) || text_equal(run->branch, "HEAD")
               ? NULL
               : run->branch;
}

static const struct link *link_runs(const struct suite *suite)
{
    struct arena *arena = suite->arena;
    struct link *links = arena_array(arena, suite->runs.count, sizeof *links);
    struct map latest = { 0 };

    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];

        links[i] = (struct link){ NULL, !run->is_targeted, run->commit ? run : NULL };
        if (own_branch(suite, run))
            join(arena, &latest, arena_printf(arena, "branch %s", run->branch), &links[i]);
        if (run->commit) /* which may be abbreviated */
            join(arena, &latest, arena_printf(arena, "commit %s", phrase_hash(arena, run->commit)),
                 &links[i]);
        if (run->task)
            join(arena, &latest, arena_printf(arena, "task %s", run->task), &links[i]);
    }
    return links;
}

/* A run before a branch's first commit names a commit of the trunk, so the branch is asked too. */
static bool is_merged(const struct suite *suite, const struct suite_run *run)
{
    const struct strings tips = own_branch(suite, run)
                                    ? repo_branch_tips(suite->repo, suite->arena, run->branch)
                                    : (struct strings){ 0 };

    for (size_t i = 0; i < tips.count; i++) {
        if (!repo_is_on_trunk(suite->repo, &suite->trunk, tips.items[i]))
            return false;
    }
    return repo_is_on_trunk(suite->repo, &suite->trunk, run->commit);
}

static bool is_covered(const struct suite *suite, const struct suite_run *run)
{
    const struct suite_run *later = &suite->runs.items[suite->runs.count - 1];

    for (size_t tried = 0; later > run && tried < MOST_FULL_RUNS_TRIED; later--) {
        if (!later->is_full)
            continue;
        tried++;
        if (later->commit ? repo_precedes(suite->repo, run->commit, later->commit)
                          : text_equal(later->branch, suite->trunk.name))
            return true;
    }
    return false;
}

/* Each change is given by its last run that names a commit. */
static void report(struct analysis *analysis, const struct suite *suite,
                   const struct suite_runs *changes, bool is_resolved)
{
    struct arena *arena = analysis->arena;
    struct finding *finding =
        analysis_add_finding(analysis, "test-selection-no-full-run", suite->project, "merged");
    json_t *list = member_add_array(finding->data, "changes");
    struct strings names = { 0 };

    for (size_t i = 0; i < changes->count; i++) {
        const struct suite_run *run = changes->items[i];
        const char *commit = phrase_hash(arena, run->commit);
        json_t *change = array_add_object(list);

        strings_add(arena, &names, text_or(own_branch(suite, run), text_or(run->task, commit)));
        member_set_text(change, "commit", run->commit);
        member_set_text(change, "branch", run->branch);
        member_set_text(change, "task", run->task);
        if (i < MOST_CHANGES_CITED)
            analysis_cite(analysis, finding, &run->place,
                          arena_printf(arena, "a targeted run of %s", commit));
    }
    finding->is_resolved = is_resolved;
    finding->is_suspected = !suite->has_full_run;
    finding->weight = (double)changes->count;
    finding->subject = analysis_name(analysis, suite->project, suite->trunk.name);
    finding->title =
        arena_printf(arena, "%s reached %s without a full test run",
                     phrase_count(arena, (int64_t)changes->count, "change"), suite->trunk.name);
    finding->summary =
        arena_printf(arena, "Every recorded run of %s was targeted. %s",
                     phrase_list(arena, &names, MOST_CHANGES_NAMED),
                     is_resolved ? "A later full run included that work."
                                 : "No later full run is known to include that work.");
    finding->fix = "Run the whole suite on every pull request, require it to pass before a merge, "
                   "and import its results with --scope full.";
    if (finding->is_suspected)
        finding->caveat =
            "No full run was ever imported, so there may be some that are not recorded.";
}

void safety_net_check(struct analysis *analysis, const struct suite *suite)
{
    if (!suite->repo)
        return;
    const struct link *links = link_runs(suite);
    struct suite_runs open = { 0 };
    struct suite_runs covered = { 0 };

    for (size_t i = suite->runs.count; i-- > 0;) {
        const struct suite_run *run = links[i].last_with_commit;

        if (links[i].later || links[i].may_be_full || !run || !run->is_shown ||
            !is_merged(suite, run))
            continue;
        struct suite_runs *changes = is_covered(suite, run) ? &covered : &open;

        *ARRAY_PUSH(suite->arena, changes) = run;
    }
    if (open.count + covered.count > 0)
        report(analysis, suite, open.count > 0 ? &open : &covered, open.count == 0);
}
