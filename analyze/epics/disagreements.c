/* Where one record of an epic says otherwise than another. */
#include "analyze/epics/epics.h"

#define RULE "epic-records-disagree"

enum {
    LEAST_ITEMS = 3,
    LEAST_FOR_HABIT = 4
};

/* "In review" beside "done" is one step of lag, and tells nobody anything. */
static bool is_unwritten(const char *status)
{
    return status_is_only_planned(status) || status_is_being_written(status);
}

static bool is_habit(struct rate lapses)
{
    return lapses.hits >= LEAST_FOR_HABIT && 2 * lapses.hits > lapses.total;
}

void epic_count_upkeep(const struct epic *epic)
{
    for (const struct story *story = epic->stories; story; story = story->next) {
        if (story->progress == PROGRESS_DONE && story->items >= LEAST_ITEMS)
            rate_count(&epic->upkeep->unticked, story->items_ticked == 0);
        if (story->progress == PROGRESS_DONE && story->own_status)
            rate_count(&epic->upkeep->stale, is_unwritten(story->own_status));
    }
}

struct disagreement {
    struct analysis *analysis;
    const struct epic *epic;
    struct finding *finding;
    struct strings sentences;
};

static void note(struct disagreement *found, const struct place *place, const char *label,
                 const char *sentence)
{
    if (!found->finding)
        found->finding = epic_begin_finding(found->analysis, RULE, found->epic, NULL);
    if (++found->finding->cases <= MOST_STORIES_IN_FINDING)
        strings_add(found->analysis->arena, &found->sentences, sentence);
    analysis_cite(found->analysis, found->finding, place, label);
}

/* Nothing is noted where its records differ only as most of the project's do. */
static void check_story(struct disagreement *found, const struct story *story)
{
    struct arena *arena = found->analysis->arena;
    const struct upkeep *upkeep = story->epic->upkeep;
    const bool is_done = story->progress == PROGRESS_DONE;
    struct prose doubts = { arena };

    if (is_done && story->items >= LEAST_ITEMS && story->items_ticked == 0 &&
        !is_habit(upkeep->unticked))
        prose_add(&doubts, "has %s tasks ticked", phrase_of(arena, 0, story->items));
    if (is_done ? is_unwritten(story->own_status) && !is_habit(upkeep->stale)
                : is_unwritten(story->status) && progress_of(story->own_status) == PROGRESS_DONE)
        prose_add(&doubts, "says “%s”", story->own_status);
    if (doubts.parts.count == 0)
        return;
    note(found, story->checklist.file ? &story->checklist : &story->place, story->place.id,
         arena_printf(arena, "Story %s is marked “%s”, but its own file %s.", story->place.id,
                      story->status, prose_list(&doubts)));
    strings_add(arena, &found->finding->tasks, story->place.id);
}

static const char *tell_of_counts(struct arena *arena, const struct epic *epic)
{
    const struct epic_totals *totals = &epic->totals;
    int64_t committed = 0;

    for (const struct story *story = epic->stories; story; story = story->next)
        committed += story->commits.count > 0;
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

void epic_check_agreement(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    struct disagreement found = { analysis, epic };
    const struct revision *edit = find_gate_edit(epic);

    if (epic->has_counts_only && epic->totals.open > 0 &&
        epic->reported.completed > epic->totals.completed)
        note(&found, &epic->place, epic->place.id, tell_of_counts(arena, epic));
    if (edit)
        note(&found, &edit->place, "the gate's status",
             arena_printf(arena,
                          "Commit %.7s changed its validation gate from “%s” to “%s”, with no "
                          "passed scenario on record.",
                          edit->commit, edit->old_value, epic->gate_status));
    for (const struct story *story = epic->stories; story; story = story->next)
        check_story(&found, story);
    struct finding *finding = found.finding;

    if (!finding)
        return;
    finding->title = arena_printf(arena, "The records of %s disagree", epic_label(arena, epic));
    finding->summary = strings_join(arena, &found.sentences, " ");
    if (finding->cases > MOST_STORIES_IN_FINDING)
        finding->summary = arena_printf(arena, "%s Records differ on %" PRId64 " more.",
                                        finding->summary, finding->cases - MOST_STORIES_IN_FINDING);
    finding->fix = "Check what was really delivered, then correct the record that is wrong.";
    member_set_texts(finding->data, "stories", &finding->tasks);
}

void epic_remark_on_upkeep(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct rate unticked = epic->upkeep->unticked;
    const struct rate stale = epic->upkeep->stale;
    const char *project = epic->place.project;
    struct prose habits = { arena };

    if (is_habit(unticked))
        prose_add(&habits, "%s have no task ticked",
                  phrase_of(arena, unticked.hits, unticked.total));
    if (is_habit(stale))
        prose_add(&habits, "%s still have an unfinished status",
                  phrase_of(arena, stale.hits, stale.total));
    if (habits.parts.count == 0)
        return;
    struct finding *finding = analysis_add_finding(analysis, RULE, project, "story files");

    finding->subject = analysis_name(analysis, project, "story files");
    finding->severity = SEVERITY_INFO;
    finding->title = "Story files are not kept up to date";
    finding->summary = arena_printf(arena, "Of the files of the project's completed stories, %s.",
                                    prose_list(&habits));
    finding->fix = "Have the workflow update a story's file when it marks the story done.";
    analysis_cite(analysis, finding, &epic->place, "the stories' statuses");
}
