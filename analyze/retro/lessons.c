/* What hurt most, what went well and what to change. Nothing is praised that is not on record. */
#include "analyze/retro/retro.h"
#include "base/file.h"
#include "base/path.h"
#include "model/dataset.h"

enum {
    MOST_HURTS = 3,
    MOST_NAMED = MOST_HURTS + 5,
    MOST_ACTIONS = 5
};

/* The newest commit of the main line that has a file which is gone; else NULL. */
static const char *find_last_holder(const struct retro *retro, const char *file)
{
    const struct repo *repo = analysis_repo(retro->analysis, retro->epic->place.project);

    if (!repo || file_exists(path_join(retro->arena, repo->top, file)))
        return NULL;
    const char *hash = NULL;

    for (git_commit *commit = repo_head(repo), *parent = NULL; commit; commit = parent) {
        const git_oid blob = repo_file_in(commit, file);

        if (!git_oid_is_zero(&blob))
            hash = repo_hash(retro->arena, git_commit_id(commit));
        if (hash || git_commit_parent(&parent, commit, 0) < 0)
            parent = NULL;
        git_commit_free(commit);
    }
    return hash;
}

/* NULL without a file. */
static const char *cite(const struct retro *retro, const struct evidence *evidence)
{
    struct arena *arena = retro->arena;
    const char *holder = evidence->file ? find_last_holder(retro, evidence->file) : NULL;
    const char *place = evidence->file && evidence->line > 0
                            ? arena_printf(arena, "%s:%" PRId64, evidence->file, evidence->line)
                            : evidence->file;

    if (!holder)
        return place;
    return arena_printf(arena, "%s (deleted; read it at commit %s)", place,
                        phrase_hash(arena, holder));
}

void retro_write_hurts(const struct retro *retro, struct section *section)
{
    struct arena *arena = retro->arena;
    struct prose lesser = { arena };

    for (size_t i = 0; i < retro->hurts.count && i < MOST_HURTS; i++) {
        struct hurt *hurt = &retro->hurts.items[i];

        if (hurt->cost)
            prose_add(&hurt->details, "Cost: %s", hurt->cost);
        prose_add(&hurt->details, "Evidence: %s",
                  text_or(cite(retro, &hurt->evidence), "findings.json"));
        section_add_list(arena, section, hurt->title, hurt->details.parts);
    }
    for (size_t i = MOST_HURTS; i < retro->hurts.count && i < MOST_NAMED; i++)
        prose_add(&lesser, "%s.", retro->hurts.items[i].title);
    if (retro->hurts.count > MOST_NAMED)
        prose_add(&lesser, "And %zu more.", retro->hurts.count - MOST_NAMED);
    section_add_list(arena, section, "Lesser troubles", lesser.parts);
    section_add_list(arena, section, "Failures, waste and missed tests", retro->conclusions);
}

/* Only what holds for most is praise. */
static void praise(struct prose *good, int64_t count, int64_t whole, const char *deed)
{
    if (whole > 1 && count * 2 > whole)
        prose_add(good, "%s %s.", phrase_of(good->arena, count, whole), deed);
}

/* Whether its tries are on record, and it took one. */
static bool went_smoothly(struct arena *arena, const struct story *story)
{
    return (story->attempts || is_known(story->test_attempts)) && !story_first_refusal(story) &&
           !story_describe_rework(arena, story) && !(story->review && story->review->rounds > 1);
}

void retro_write_successes(const struct retro *retro, struct section *section)
{
    struct arena *arena = retro->arena;
    const int64_t done = retro->epic->totals.completed;
    const struct rate first_pass = retro->reviews.first_pass;
    struct prose good = { arena };
    struct strings smooth = { 0 };
    int64_t passing = 0;
    int64_t tested = 0;
    int64_t traced = 0;
    int64_t ticked = 0;
    int64_t mended = 0;

    for (const struct story *story = retro->epic->stories; story; story = story->next) {
        if (story->progress != PROGRESS_DONE || story->is_in_name_only)
            continue;
        if (went_smoothly(arena, story))
            strings_add(arena, &smooth, story_number(arena, story->place.id));
        passing += story->tests_passed == 1;
        tested += story->test_files > 0;
        traced += story->commits.count > 0;
        ticked += story->items > 0 && story->items_ticked == story->items;
        mended += story_first_refusal(story) && story_was_mended(story);
    }
    if (smooth.count > 0)
        prose_add(&good, "%s needed no second try at any step.",
                  phrase_list(arena, &smooth, MOST_STORIES_NAMED));
    praise(&good, first_pass.hits, first_pass.total,
           "stories with a verdict passed in the first review round");
    if (mended > 0)
        prose_add(&good, "The changes that review asked for were made in %s.",
                  phrase_count(arena, mended, "story"));
    praise(&good, passing, done, "completed stories ended with passing tests");
    praise(&good, tested, done, "completed stories came with new or changed tests");
    praise(&good, ticked, done, "completed stories had every task ticked");
    praise(&good, traced, done, "completed stories can be traced to a commit");
    section_add_list(arena, section, NULL, good.parts);
}

static void propose(const struct retro *retro, struct dataset *actions, const struct hurt *hurt)
{
    if (!hurt->action || json_array_size(actions->list) >= MOST_ACTIONS)
        return;
    struct row *row = dataset_add_row(actions);

    row_text(row, "action", "Action", hurt->action);
    row_text(row, "reason", "Because", arena_printf(row->arena, "%s.", hurt->title));
    row_text(row, "evidence", NULL, cite(retro, &hurt->evidence));
    row_text(row, "finding", NULL, hurt->finding ? hurt->finding->id : NULL);
}

/* Only where commits were read and some of that time name no story. */
static void propose_tracing(const struct retro *retro, struct dataset *actions)
{
    struct arena *arena = retro->arena;
    const struct epic *epic = retro->epic;
    struct hurt untraced = { .action = "Name the story in the subject of each commit, so that its "
                                       "work can be traced and timed." };
    struct strings ids = { 0 };

    for (const struct story *story = epic->stories; story; story = story->next) {
        if (story->progress != PROGRESS_DONE || story->commits.count > 0)
            continue;
        untraced.evidence = evidence_at(&story->place);
        strings_add(arena, &ids, story_number(arena, story->place.id));
    }
    untraced.title = arena_printf(arena, "No commit could be traced to %s %s",
                                  ids.count == 1 ? "story" : "stories",
                                  phrase_list(arena, &ids, MOST_STORIES_NAMED));
    if (ids.count > 0 && epic->unjoined.of[JOINED_COMMIT] > 0)
        propose(retro, actions, &untraced);
}

void retro_write_actions(const struct retro *retro, struct section *section, json_t *metrics)
{
    struct arena *arena = retro->arena;
    const struct epic *epic = retro->epic;
    struct dataset *actions = dataset_new(arena, member_add_array(metrics, "actions"));
    const struct hurt unclosed = {
        .title = arena_printf(arena, "All its stories are done, but its status is still “%s”",
                              text_or(epic->status, "")),
        .action = arena_printf(arena, "Mark %s as done.", epic_label(arena, epic)),
        .evidence = evidence_at(&epic->place),
    };

    dataset_show(actions, section, NULL);
    for (size_t i = 0; i < retro->hurts.count; i++)
        propose(retro, actions, &retro->hurts.items[i]);
    if (epic->progress == PROGRESS_DONE && progress_of(epic->status) == PROGRESS_OPEN)
        propose(retro, actions, &unclosed);
    propose_tracing(retro, actions);
    if (epic->actions.count > 0)
        section_add_paragraph(
            arena, section,
            arena_printf(arena, "The team set itself %s for this epic, in %s.",
                         phrase_count(arena, (int64_t)epic->actions.count, "action"),
                         text_or(epic->actions.items[0].place.file, "its own record")));
}
