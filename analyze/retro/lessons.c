/* What hurt most, what went well and what to change. Nothing is praised that is not on record. */
#include "analyze/retro/retro.h"
#include "base/file.h"
#include "base/member.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    MOST_HURTS = 3,
    MOST_MENTIONS = 5,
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

static void add_hurt(const struct retro *retro, struct section *section, const struct hurt *hurt)
{
    struct arena *arena = retro->arena;
    const char *evidence = cite(retro, &hurt->evidence);
    struct strings lines = { 0 };

    for (size_t i = 0; i < hurt->details.count; i++)
        strings_add(arena, &lines, hurt->details.items[i]);
    if (hurt->cost)
        strings_add(arena, &lines, arena_printf(arena, "Cost: %s", hurt->cost));
    strings_add(arena, &lines,
                arena_printf(arena, "Evidence: %s", text_or(evidence, "findings.json")));
    section_add_list(arena, section, hurt->title, lines);
}

void retro_write_hurts(const struct retro *retro, struct section *section)
{
    struct arena *arena = retro->arena;
    struct strings lesser = { 0 };

    for (size_t i = 0; i < retro->hurts.count; i++) {
        if (i < MOST_HURTS)
            add_hurt(retro, section, &retro->hurts.items[i]);
        else if (lesser.count < MOST_MENTIONS)
            strings_add(arena, &lesser, arena_printf(arena, "%s.", retro->hurts.items[i].title));
    }
    if (retro->hurts.count > MOST_HURTS + MOST_MENTIONS)
        strings_add(
            arena, &lesser,
            arena_printf(arena, "And %zu more.", retro->hurts.count - MOST_HURTS - MOST_MENTIONS));
    section_add_list(arena, section, "Lesser troubles", lesser);
    section_add_list(arena, section, "Failures, waste and missed tests", retro->conclusions);
}

/* Of the stories that are really done. */
struct virtues {
    struct strings smooth; /* those whose tries are on record, and took one */
    int64_t with_passing_tests;
    int64_t with_test_files;
    int64_t with_commits;
    int64_t with_all_ticked;
    int64_t mended; /* after a refusal */
};

static struct virtues count_virtues(struct arena *arena, const struct epic *epic)
{
    struct virtues virtues = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];
        const bool was_refused = story_first_refusal(story) != NULL;
        const bool records_tries = story->attempts.count > 0 || is_known(story->test_attempts);

        if (story->progress != PROGRESS_DONE || story_is_done_in_name_only(story))
            continue;
        if (records_tries && !was_refused && !*story_describe_rework(arena, story) &&
            !(story->review && story->review->rounds > 1))
            strings_add(arena, &virtues.smooth, story_number(arena, story));
        virtues.with_passing_tests += story->tests_passed == 1;
        virtues.with_test_files += story->test_files > 0;
        virtues.with_commits += story->commits.count > 0;
        virtues.with_all_ticked += story->items > 0 && story->items_ticked == story->items;
        virtues.mended += was_refused && story_was_mended(story);
    }
    return virtues;
}

/* Only what holds for most is praise. */
static void praise(struct arena *arena, struct strings *good, struct rate rate, const char *deed)
{
    if (rate.total > 1 && rate.hits * 2 > rate.total)
        strings_add(arena, good,
                    arena_printf(arena, "%s %s.", phrase_of(arena, rate.hits, rate.total), deed));
}

void retro_write_successes(const struct retro *retro, struct section *section)
{
    struct arena *arena = retro->arena;
    const int64_t done = retro->epic->totals.completed;
    const struct virtues virtues = count_virtues(arena, retro->epic);
    const struct review_totals reviews = retro_add_up_reviews(retro->epic);
    struct strings good = { 0 };

    if (virtues.smooth.count > 0)
        strings_add(arena, &good,
                    arena_printf(arena, "%s needed no second try at any step.",
                                 phrase_list(arena, &virtues.smooth, MOST_STORIES_NAMED)));
    praise(arena, &good, reviews.first_pass,
           "stories with a verdict passed in the first review round");
    if (virtues.mended > 0)
        strings_add(arena, &good,
                    arena_printf(arena, "The changes that review asked for were made in %s.",
                                 phrase_count(arena, virtues.mended, "story")));
    praise(arena, &good, (struct rate){ virtues.with_passing_tests, done },
           "completed stories ended with passing tests");
    praise(arena, &good, (struct rate){ virtues.with_test_files, done },
           "completed stories came with new or changed tests");
    praise(arena, &good, (struct rate){ virtues.with_all_ticked, done },
           "completed stories had every task ticked");
    praise(arena, &good, (struct rate){ virtues.with_commits, done },
           "completed stories can be traced to a commit");
    section_add_list(arena, section, NULL, good);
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

static void propose_closing(const struct retro *retro, struct dataset *actions)
{
    struct arena *arena = retro->arena;
    const struct epic *epic = retro->epic;

    if (epic->progress != PROGRESS_DONE || progress_of(epic->status) != PROGRESS_OPEN)
        return;
    const struct hurt unclosed = {
        .title = arena_printf(arena, "All its stories are done, but its status is still “%s”",
                              epic->status),
        .action = arena_printf(arena, "Mark %s as done.", epic_label(arena, epic)),
        .evidence = { epic->place.file, epic->place.line },
    };

    propose(retro, actions, &unclosed);
}

/* Only where commits were read and some of that time name no story. */
static void propose_tracing(const struct retro *retro, struct dataset *actions)
{
    struct arena *arena = retro->arena;
    const struct epic *epic = retro->epic;
    struct hurt untraced = { .action = "Name the story in the subject of each commit, so that its "
                                       "work can be traced and timed." };
    struct strings ids = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress != PROGRESS_DONE || story->commits.count > 0)
            continue;
        untraced.evidence = (struct evidence){ story->place.file, story->place.line };
        strings_add(arena, &ids, story_number(arena, story));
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

    dataset_show(actions, section, NULL);
    for (size_t i = 0; i < retro->hurts.count; i++)
        propose(retro, actions, &retro->hurts.items[i]);
    propose_closing(retro, actions);
    propose_tracing(retro, actions);
    if (epic->actions.count > 0)
        section_add_paragraph(
            arena, section,
            arena_printf(arena, "The team set itself %s for this epic, in %s.",
                         phrase_count(arena, (int64_t)epic->actions.count, "action"),
                         text_or(epic->actions.items[0].place.file, "its own record")));
}
