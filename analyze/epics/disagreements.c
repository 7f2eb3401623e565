/* Where one record of an epic says otherwise than another. */
#include "analyze/epics/epics.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

#define RULE "epic-records-disagree"

enum {
    LEAST_ITEMS = 3,
    LEAST_FOR_HABIT = 4
};

/* How a project keeps the files of its completed stories. */
struct upkeep {
    int64_t checklists;
    int64_t unticked;
    int64_t statuses;
    int64_t stale;
};

static bool is_unticked(const struct story *story)
{
    return story->progress == PROGRESS_DONE && story->items >= LEAST_ITEMS &&
           story->items_ticked == 0;
}

/* "In review" beside "done" is one step of lag, and tells nobody anything. */
static bool is_unwritten(const char *status)
{
    return status && (status_is_only_planned(status) || status_is_being_written(status));
}

static bool has_stale_file(const struct story *story)
{
    return story->progress == PROGRESS_DONE && is_unwritten(story->own_status);
}

static bool is_habit(int64_t lapses, int64_t chances)
{
    return lapses >= LEAST_FOR_HABIT && 2 * lapses > chances;
}

static void count_upkeep(struct upkeep *upkeep, struct epic *epic)
{
    epic->upkeep = upkeep;
    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress != PROGRESS_DONE)
            continue;
        upkeep->checklists += story->items >= LEAST_ITEMS;
        upkeep->unticked += is_unticked(story);
        upkeep->statuses += story->own_status != NULL;
        upkeep->stale += has_stale_file(story);
    }
}

/* NULL if its records agree, or differ only as most of the project's do. */
static const char *tell_of_story(struct arena *arena, const struct story *story,
                                 const struct upkeep *upkeep)
{
    struct strings doubts = { 0 };

    if (is_unticked(story) && !is_habit(upkeep->unticked, upkeep->checklists))
        strings_add(arena, &doubts,
                    arena_printf(arena, "has %s tasks ticked", phrase_of(arena, 0, story->items)));
    if ((has_stale_file(story) && !is_habit(upkeep->stale, upkeep->statuses)) ||
        (is_unwritten(story->status) && progress_of(story->own_status) == PROGRESS_DONE))
        strings_add(arena, &doubts, arena_printf(arena, "says “%s”", story->own_status));
    if (doubts.count == 0)
        return NULL;
    return arena_printf(arena, "Story %s is marked “%s”, but its own file %s.", story->place.id,
                        story->status, phrase_list(arena, &doubts, doubts.count));
}

static const char *tell_of_counts(struct arena *arena, const struct epic *epic)
{
    const struct epic_totals *totals = &epic->totals;
    int64_t committed = 0;

    if (!epic->has_counts_only || totals->open == 0 ||
        epic->reported.completed <= totals->completed)
        return NULL;
    for (size_t i = 0; i < epic->stories.count; i++)
        committed += epic->stories.items[i]->commits.count > 0;
    return arena_printf(
        arena, "Its plan has %s stories done, but its metrics say %s%s.",
        phrase_of(arena, totals->completed, totals->stories),
        phrase_of(arena, epic->reported.completed,
                  known_or(epic->reported.stories, totals->stories)),
        committed > 0 ? arena_printf(arena, ", and commits name %" PRId64, committed) : "");
}

/* A gate that was run again, and has scenarios to show for it, passed by right. */
static const struct revision *find_gate_edit(const struct epic *epic)
{
    if (verdict_of(epic->gate_status) != VERDICT_APPROVED || epic->scenarios_passed > 0)
        return NULL;
    for (size_t i = epic->revisions.count; i-- > 0;) {
        const struct revision *revision = &epic->revisions.items[i];

        if (text_equal(revision->field, "gate_status") && revision->commit && revision->old_value &&
            verdict_of(revision->old_value) != VERDICT_APPROVED)
            return revision;
    }
    return NULL;
}

struct disagreement {
    struct analysis *analysis;
    const struct epic *epic;
    struct finding *finding;
    struct strings sentences;
};

static void note(struct disagreement *found, const struct place *place, const char *sentence)
{
    if (!found->finding)
        found->finding = epic_begin_finding(found->analysis, RULE, found->epic, NULL);
    strings_add(found->analysis->arena, &found->sentences, sentence);
    analysis_cite(found->analysis, found->finding, place, place->id);
}

static void conclude(struct disagreement *found)
{
    struct arena *arena = found->analysis->arena;
    struct finding *finding = found->finding;
    const int64_t more = (int64_t)found->sentences.count - MOST_STORIES_IN_FINDING;

    finding->cases = (int64_t)found->sentences.count;
    if (more > 0) {
        found->sentences.count = MOST_STORIES_IN_FINDING;
        strings_add(arena, &found->sentences,
                    arena_printf(arena, "Records differ on %" PRId64 " more.", more));
    }
    finding->title =
        arena_printf(arena, "The records of %s disagree", epic_label(arena, found->epic));
    finding->summary = strings_join(arena, &found->sentences, " ");
    finding->fix = "Check what was really delivered, then correct the record that is wrong.";
    member_set_texts(finding->data, "stories", &finding->tasks);
}

void epic_check_agreement(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    struct disagreement found = { analysis, epic };
    const char *counts = tell_of_counts(arena, epic);
    const struct revision *edit = find_gate_edit(epic);

    if (counts)
        note(&found, &epic->place, counts);
    if (edit) {
        struct place place = edit->place;

        place.id = "the gate's status";
        note(&found, &place,
             arena_printf(arena,
                          "Commit %.7s changed its validation gate from “%s” to “%s”, with no "
                          "passed scenario on record.",
                          edit->commit, edit->old_value, epic->gate_status));
    }
    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];
        const char *sentence = tell_of_story(arena, story, epic->upkeep);

        if (!sentence)
            continue;
        note(&found, story->checklist.file ? &story->checklist : &story->place, sentence);
        strings_add(arena, &found.finding->tasks, story->place.id);
    }
    if (found.finding)
        conclude(&found);
}

void epic_remark_on_upkeep(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct upkeep *upkeep = epic->upkeep;
    const char *project = epic->place.project;
    struct strings habits = { 0 };

    if (is_habit(upkeep->unticked, upkeep->checklists))
        strings_add(arena, &habits,
                    arena_printf(arena, "%s have no task ticked",
                                 phrase_of(arena, upkeep->unticked, upkeep->checklists)));
    if (is_habit(upkeep->stale, upkeep->statuses))
        strings_add(arena, &habits,
                    arena_printf(arena, "%s still have an unfinished status",
                                 phrase_of(arena, upkeep->stale, upkeep->statuses)));
    if (habits.count == 0)
        return;
    struct finding *finding = analysis_add_finding(analysis, RULE, project, "story files");

    finding->subject = analysis_name(analysis, project, "story files");
    finding->severity = SEVERITY_INFO;
    finding->title = "Story files are not kept up to date";
    finding->summary = arena_printf(arena, "Of the files of the project's completed stories, %s.",
                                    phrase_list(arena, &habits, habits.count));
    finding->fix = "Have the workflow update a story's file when it marks the story done.";
    analysis_cite(analysis, finding, &epic->place, "the stories' statuses");
}

void epics_count_upkeep(struct arena *arena, const struct epics *epics)
{
    struct map by_project = { 0 };

    for (size_t i = 0; i < epics->count; i++) {
        const char *project = text_or(epics->items[i]->place.project, "");

        if (!map_get(&by_project, project))
            map_put(arena, &by_project, project, arena_alloc(arena, sizeof(struct upkeep)));
        count_upkeep(map_get(&by_project, project), epics->items[i]);
    }
}
