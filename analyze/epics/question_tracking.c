/* Did micro-commits keep task tracking true? Chunks are held against commits and ticks. */
#include "analyze/epics/questions.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/phrase_search.h"
#include "base/text.h"

enum {
    MOST_NAMED = 3
};

struct tracking {
    int64_t chunks; /* completed, in epics that have commits */
    int64_t committed;
    int64_t marked; /* by a commit that ticks them off */
    int64_t items;
    int64_t items_ticked;
    int64_t checklists;
    struct strings short_of_commits;
    struct strings ticked_too_much;
    struct strings ticked_too_little;
};

static bool is_tick(const char *subject)
{
    return strstr(subject, "mark ") && strstr(subject, "tasks complete");
}

/* What a workflow commits around a story's chunks. */
static bool is_no_chunk(const char *subject)
{
    static const char *const phrases[] = {
        ": start implementation", ": fix test failures", ": fix - ",        ": fix review issues",
        ": address review",       ": story complete",    ": mark complete", NULL,
    };

    return text_starts_with(subject, "merge ") || text_holds_any(subject, phrases);
}

static void check_commits(struct arena *arena, struct tracking *tracking, const struct story *story)
{
    int64_t work = 0;
    int64_t ticks = 0;

    for (size_t i = 0; i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];
        const char *subject = text_lower(arena, text_or(commit->subject, ""));

        ticks += is_tick(subject);
        work += !commit->is_merge && !is_tick(subject) && !is_no_chunk(subject);
    }
    tracking->chunks += story->chunks_completed;
    tracking->committed += smaller_known(work, story->chunks_completed);
    tracking->marked += smaller_known(ticks, story->chunks_completed);
    if (work < story->chunks_completed)
        strings_add(arena, &tracking->short_of_commits, story->place.id);
}

/* A plan and a checklist count subtasks differently, so only all or not all is compared. */
static void check_ticks(struct arena *arena, struct tracking *tracking, const struct story *story)
{
    const bool has_chunks_left = story->chunks_failed > 0 || story->chunks_skipped > 0;
    const bool is_all_ticked = story->items_ticked == story->items;

    tracking->checklists++;
    tracking->items += story->items;
    tracking->items_ticked += story->items_ticked;
    if (has_chunks_left && is_all_ticked)
        strings_add(arena, &tracking->ticked_too_much, story->place.id);
    if (!is_all_ticked && story->progress == PROGRESS_DONE &&
        story->chunks_completed == story->chunks_planned)
        strings_add(arena, &tracking->ticked_too_little, story->place.id);
}

static bool may_lack_early_commits(const struct epic *epic)
{
    return epic->commits_from_ms > 0 && known_or(epic->start_ms, 0) <= epic->commits_from_ms;
}

static void check_epic(struct arena *arena, struct tracking *tracking, const struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (!is_known(story->chunks_completed))
            continue;
        if (epic->joined.commits > 0 && !may_lack_early_commits(epic))
            check_commits(arena, tracking, story);
        if (story->items > 0)
            check_ticks(arena, tracking, story);
    }
}

static void describe_commits(struct arena *arena, struct buf *text, const struct tracking *tracking)
{
    buf_printf(text, " %s completed chunks have a commit of their own",
               phrase_of(arena, tracking->committed, tracking->chunks));
    if (tracking->marked > 0)
        buf_printf(text, ", and %s one that ticks them off",
                   phrase_number(arena, tracking->marked));
    buf_putc(text, '.');
    if (tracking->short_of_commits.count > 0)
        buf_printf(text, " Commits are missing or squashed in %s.",
                   phrase_list(arena, &tracking->short_of_commits, MOST_NAMED));
}

static void describe_ticks(struct arena *arena, struct buf *text, const struct tracking *tracking)
{
    const size_t untrue = tracking->ticked_too_much.count + tracking->ticked_too_little.count;

    buf_printf(text, " %s checklists agree with their story's chunks.",
               phrase_of(arena, tracking->checklists - (int64_t)untrue, tracking->checklists));
    if (tracking->ticked_too_much.count > 0)
        buf_printf(text, " Everything is ticked in %s, though chunks failed or never ran.",
                   phrase_list(arena, &tracking->ticked_too_much, MOST_NAMED));
    if (tracking->ticked_too_little.count > 0)
        buf_printf(text, " Items are still open in %s, though every chunk was completed.",
                   phrase_list(arena, &tracking->ticked_too_little, MOST_NAMED));
}

static void set_counts(json_t *counts, const struct tracking *tracking)
{
    const bool has_commits = tracking->chunks > 0;
    const bool has_ticks = tracking->checklists > 0;
    const size_t untrue = tracking->ticked_too_much.count + tracking->ticked_too_little.count;

    member_set_integer(counts, "chunks", has_commits ? tracking->chunks : UNKNOWN);
    member_set_integer(counts, "with_commit", has_commits ? tracking->committed : UNKNOWN);
    member_set_integer(counts, "with_tick_commit", has_commits ? tracking->marked : UNKNOWN);
    member_set_integer(counts, "checklists", tracking->checklists);
    member_set_integer(counts, "checklists_untrue", has_ticks ? (int64_t)untrue : UNKNOWN);
    member_set_integer(counts, "items", has_ticks ? tracking->items : UNKNOWN);
    member_set_integer(counts, "items_ticked", has_ticks ? tracking->items_ticked : UNKNOWN);
}

void answer_tracking(const struct inquiry *inquiry, struct answer *answer)
{
    struct arena *arena = inquiry->arena;
    struct tracking tracking = { 0 };
    struct strings needs = { 0 };
    struct buf text = { 0 };
    bool has_chunks = false;
    bool has_commits = false;
    bool is_cut = false;

    for (size_t i = 0; i < inquiry->epics.count; i++) {
        const struct epic *epic = inquiry->epics.items[i];

        check_epic(arena, &tracking, epic);
        has_chunks = has_chunks || epic_add_up(epic).chunks_completed > 0;
        has_commits = has_commits || epic->joined.commits > 0;
        is_cut = is_cut || may_lack_early_commits(epic);
    }
    set_counts(answer->counts, &tracking);
    if (!has_chunks)
        strings_add(arena, &needs, "each story's completed chunks");
    if (tracking.chunks > 0)
        describe_commits(arena, &text, &tracking);
    else if (has_chunks && is_cut)
        strings_add(arena, &needs, "the commits since the epic began (is the clone shallow?)");
    else if (has_chunks || !has_commits)
        strings_add(arena, &needs, "story ids in commit subjects");
    if (tracking.checklists > 0)
        describe_ticks(arena, &text, &tracking);
    else if (tracking.marked == 0)
        strings_add(arena, &needs, "the stories' checklists");
    const char *sentences = text_trim(arena, buf_finish(&text, arena));

    answer->text = *sentences ? sentences : NULL;
    answer->need = needs.count ? phrase_list(arena, &needs, needs.count) : NULL;
}
