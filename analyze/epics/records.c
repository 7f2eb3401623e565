/* Statuses held against the stories' own files. Each rule gives one finding for a project. */
#include "analyze/epics/epics.h"
#include "analyze/policy/story_names.h"
#include "base/file.h"
#include "base/path.h"
#include "base/repo.h"

#define RECENT_MS (30 * DAY_MS)

enum {
    LEAST_ITEMS = 3,
    LEAST_LONG_REVIEW = 5, /* rounds */
    LONG_REVIEW_FACTOR = 3,
    FEWEST_FOR_A_MEDIAN = 4,
    MOST_QUOTED = 140
};

struct stories {
    ARRAY(const struct story *);
};

struct project {
    struct analysis *analysis;
    const char *name;
    int64_t latest_ms; /* of its epics */
    struct epics epics;
    struct stories stories; /* but for those whose file is gone */
};

static bool is_recent(const struct project *project, const struct epic *epic)
{
    return epic->place.time_ms >= project->latest_ms - RECENT_MS;
}

static struct finding *begin_finding(const struct project *project, const char *rule)
{
    struct finding *finding =
        analysis_add_finding(project->analysis, rule, project->name, "story files");

    finding->subject = analysis_name(project->analysis, project->name, "story files");
    return finding;
}

static void cite(const struct project *project, struct finding *finding, const struct story *story,
                 int64_t line, const char *note)
{
    struct place place = story->epic->place;

    place.file = text_or(story->own_file, story->place.file);
    place.line = line;
    place.time_ms = known_or(story->end_ms, place.time_ms);
    strings_add(project->analysis->arena, &finding->tasks, story->place.id);
    if (finding->tasks.count <= MOST_STORIES_IN_FINDING)
        analysis_cite(project->analysis, finding, &place, note);
}

/* `first` is the story that the title names. */
static void finish(struct finding *finding, const struct story *first)
{
    finding->cases = (int64_t)finding->tasks.count;
    member_set_text(finding->data, "epic", first->epic->place.id);
    member_set_text(finding->data, "story", first->place.id);
    member_set_texts(finding->data, "stories", &finding->tasks);
}

static const char *number_of(struct arena *arena, const struct story *story)
{
    return story_number(arena, story->place.id);
}

/* Review findings that a done story leaves open */

static int worst_first(const void *a, const void *b)
{
    const struct story *left = *(const struct story *const *)a;
    const struct story *right = *(const struct story *const *)b;
    int order = 0;

    for (enum grade grade = GRADE_CRITICAL; order == 0 && grade < GRADE_COUNT; grade++)
        order = compare_integers(right->unticked.of[grade], left->unticked.of[grade]);
    return order ? order : text_compare_naturally(right->place.id, left->place.id);
}

/* "1 critical and 2 high review findings", or "3 review findings" if none is graded. */
static const char *count_open(struct arena *arena, const struct story *story)
{
    const int64_t count = grades_total(&story->unticked);

    if (grades_severe(&story->unticked) == 0)
        return phrase_count(arena, count, "review finding");
    return arena_printf(arena, "%s review finding%s",
                        grades_describe(arena, &story->unticked, GRADE_UNKNOWN),
                        count == 1 ? "" : "s");
}

static void report_open_findings(const struct project *project, const struct stories *found)
{
    struct arena *arena = project->analysis->arena;
    struct finding *finding = begin_finding(project, IN_NAME_ONLY);
    const struct story *worst = found->items[0];
    const char *quote = text_shorten(arena, text_or(worst->worst_open, ""), MOST_QUOTED);
    struct prose others = { arena };
    struct grades all = { 0 };

    for (size_t i = 0; i < found->count; i++) {
        const struct story *story = found->items[i];

        grades_add(&all, &story->unticked);
        cite(project, finding, story, story->worst_open_line, count_open(arena, story));
        if (i > 0)
            prose_add(&others, "%s with %s", number_of(arena, story), count_open(arena, story));
    }
    finding->title = arena_printf(arena, "Story %s is marked done with %s still unticked",
                                  number_of(arena, worst), count_open(arena, worst));
    finding->summary =
        arena_printf(arena, "Its file neither defers “%s” nor records a later approval.", quote);
    if (others.parts.count > 0)
        finding->summary = arena_printf(arena, "%s Also marked done: %s.", finding->summary,
                                        phrase_list(arena, &others.parts, MOST_STORIES_IN_FINDING));
    finding->fix = arena_printf(
        arena, "Check each against the code, then fix, tick or defer it. Start with “%s”.", quote);
    if (all.of[GRADE_CRITICAL] > 0)
        finding->severity = SEVERITY_ERROR;
    member_set_flag(finding->data, "tests_passed", worst->tests_passed);
    member_set_integer(finding->data, "chunks_failed", worst->chunks_failed);
    member_set_integer(finding->data, "chunks_skipped", worst->chunks_skipped);
    member_set_integer(finding->data, "open_critical", all.of[GRADE_CRITICAL]);
    member_set_integer(finding->data, "open_high", all.of[GRADE_HIGH]);
    finish(finding, worst);
}

static void find_open_findings(const struct project *project)
{
    struct stories found = { 0 };

    for (size_t i = 0; i < project->stories.count; i++) {
        const struct story *story = project->stories.items[i];

        if (story->progress == PROGRESS_DONE && grades_total(&story->unticked) > 0)
            *ARRAY_PUSH(project->analysis->arena, &found) = story;
    }
    ARRAY_SORT(&found, worst_first);
    if (found.count > 0)
        report_open_findings(project, &found);
}

/* Reviews that went on and on */

static int longest_review_first(const void *a, const void *b)
{
    const struct story *left = *(const struct story *const *)a;
    const struct story *right = *(const struct story *const *)b;
    const int order = compare_integers(right->review->rounds, left->review->rounds);

    return order ? order : text_compare_naturally(right->place.id, left->place.id);
}

static void report_long_reviews(const struct project *project, const struct stories *found,
                                int64_t median)
{
    struct arena *arena = project->analysis->arena;
    struct finding *finding = begin_finding(project, "story-review-dragged");
    const struct story *worst = found->items[0];
    struct prose all = { arena };

    for (size_t i = 0; i < found->count; i++) {
        const struct story *story = found->items[i];
        const char *rounds = phrase_count(arena, story->review->rounds, "round");

        cite(project, finding, story, UNKNOWN, rounds);
        prose_add(&all, "%s for %s", rounds, number_of(arena, story));
    }
    finding->title = arena_printf(arena, "Story %s took %" PRId64 " rounds of review",
                                  number_of(arena, worst), worst->review->rounds);
    if (worst->deferred_severe > 0)
        finding->title =
            arena_printf(arena, "%s, and ended with %s deferred", finding->title,
                         phrase_count(arena, worst->deferred_severe, "critical or high finding"));
    finding->summary =
        arena_printf(arena, "The files record %s, and %" PRId64 " for the median reviewed story.",
                     phrase_list(arena, &all.parts, MOST_STORIES_IN_FINDING), median);
    finding->fix = arena_printf(
        arena,
        "%sAfter round %" PRId64 " of a review, have a person split, redesign or accept the story.",
        worst->deferred_severe > 0 ? "See that the deferred findings have a story. " : "",
        project->analysis->settings->workflow.max_review_rounds);
    finish(finding, worst);
}

static void find_long_reviews(const struct project *project)
{
    struct stories reviewed = { 0 };

    for (size_t i = 0; i < project->stories.count; i++) {
        const struct story *story = project->stories.items[i];

        if (story->own_file && story->review && story->review->rounds > 0)
            *ARRAY_PUSH(project->analysis->arena, &reviewed) = story;
    }
    if (reviewed.count < FEWEST_FOR_A_MEDIAN)
        return;
    ARRAY_SORT(&reviewed, longest_review_first);
    const int64_t median = reviewed.items[reviewed.count / 2]->review->rounds;
    const int64_t least =
        larger(LEAST_LONG_REVIEW, LONG_REVIEW_FACTOR * smaller_known(median, INT32_MAX));

    while (reviewed.count > 0 && reviewed.items[reviewed.count - 1]->review->rounds < least)
        reviewed.count--;
    if (reviewed.count > 0)
        report_long_reviews(project, &reviewed, median);
}

/* Records that disagree. The first that is noted gives the title and the fix. */

struct disagreements {
    const struct project *project;
    struct finding *finding;
    struct strings sentences;
};

static struct finding *note(struct disagreements *found, const struct epic *epic, const char *claim,
                            const char *fix)
{
    struct arena *arena = found->project->analysis->arena;

    if (!found->finding) {
        found->finding = begin_finding(found->project, "epic-records-disagree");
        found->finding->title = claim;
        found->finding->fix = fix;
        member_set_text(found->finding->data, "epic", epic->place.id);
    }
    if (++found->finding->cases <= MOST_STORIES_IN_FINDING)
        strings_add(arena, &found->sentences, arena_printf(arena, "%s.", claim));
    return found->finding;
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

static void check_metrics(struct disagreements *found, const struct epic *epic)
{
    const struct analysis *analysis = found->project->analysis;
    struct arena *arena = analysis->arena;
    const struct epic_totals *totals = &epic->totals;
    const struct revision *edit = find_gate_edit(epic);

    if (edit) {
        const char *claim =
            arena_printf(arena,
                         "Commit %.7s changed the gate of %s from “%s” to “%s”, with no passed "
                         "scenario on record",
                         edit->commit, epic_label(arena, epic), edit->old_value, epic->gate_status);

        analysis_cite(analysis, note(found, epic, claim, "Run the validation gate again."),
                      &edit->place, "the gate's status");
    }
    if (epic->has_counts_only && totals->open > 0 && epic->reported.completed > totals->completed) {
        const char *claim = arena_printf(
            arena, "The plan of %s has %s stories done, but its metrics say %s",
            epic_label(arena, epic), phrase_of(arena, totals->completed, totals->stories),
            phrase_of(arena, epic->reported.completed,
                      known_or(epic->reported.stories, totals->stories)));

        analysis_cite(analysis,
                      note(found, epic, claim, "Mark the delivered stories as done in the plan."),
                      &epic->place, epic->place.id);
    }
}

/* "In review" beside "done" is one step of lag, and tells nobody anything. */
static bool is_unwritten(const char *status)
{
    return status_is_only_planned(status) || status_is_being_written(status);
}

static void check_plan(struct disagreements *found, const struct story *story)
{
    struct arena *arena = found->project->analysis->arena;

    if (!is_unwritten(story->status) || progress_of(story->own_status) != PROGRESS_DONE ||
        story->marks.reopening)
        return;
    const char *claim =
        arena_printf(arena, "The plan still has story %s as “%s”, but its own file says “%s”",
                     number_of(arena, story), story->status, story->own_status);
    const char *fix =
        arena_printf(arena, "If it is finished, change the plan's line “%s: %s” to “done”.",
                     story->place.id, story->status);

    struct finding *finding = note(found, story->epic, claim, fix);

    if (story->own_file && !text_equal(story->place.file, story->own_file) && finding->cases == 1)
        analysis_cite(found->project->analysis, finding, &story->place, "the line to change");
    cite(found->project, finding, story, UNKNOWN, "its own status");
}

/* A tick, its own status, a review or a commit of code each show that the work was done. */
static void check_done(struct disagreements *found, const struct story *story)
{
    const struct analysis *analysis = found->project->analysis;
    struct arena *arena = analysis->arena;
    const bool is_confirmed = story->review || story->lines_changed > 0;

    if (story->progress != PROGRESS_DONE || story->items < LEAST_ITEMS || story->items_ticked > 0 ||
        !is_unwritten(story->own_status) || (is_confirmed && !analysis->focus))
        return;
    const char *claim = arena_printf(
        arena, "Story %s is marked “%s”, but its own file says “%s” and has %s tasks ticked",
        number_of(arena, story), story->status, story->own_status,
        phrase_of(arena, 0, story->items));
    const char *fix = arena_printf(
        arena, "Tick what was delivered of %s and change “Status: %s” in its file, or reopen it.",
        number_of(arena, story), story->own_status);

    cite(found->project, note(found, story->epic, claim, fix), story, UNKNOWN, "its own status");
}

static void check_recent(struct disagreements *found,
                         void (*check)(struct disagreements *, const struct story *))
{
    const struct stories *stories = &found->project->stories;

    for (size_t i = 0; i < stories->count; i++) {
        if (is_recent(found->project, stories->items[i]->epic))
            check(found, stories->items[i]);
    }
}

static void find_disagreements(const struct project *project)
{
    struct arena *arena = project->analysis->arena;
    struct disagreements found = { project };

    for (size_t i = 0; i < project->epics.count; i++) {
        if (is_recent(project, project->epics.items[i]))
            check_metrics(&found, project->epics.items[i]);
    }
    check_recent(&found, check_plan);
    /* A file that nobody updated is far likelier than a story that nobody built. */
    const bool is_slight = !found.finding && !project->analysis->focus;

    check_recent(&found, check_done);
    struct finding *finding = found.finding;

    if (!finding)
        return;
    finding->summary = strings_join(arena, &found.sentences, " ");
    if (finding->cases > MOST_STORIES_IN_FINDING)
        finding->summary = arena_printf(arena, "%s Records differ on %" PRId64 " more.",
                                        finding->summary, finding->cases - MOST_STORIES_IN_FINDING);
    finding->is_slight = is_slight;
    finding->severity = is_slight ? SEVERITY_INFO : SEVERITY_WARNING;
    member_set_texts(finding->data, "stories", &finding->tasks);
}

static void add_epic(struct project *project, struct epic *epic)
{
    struct arena *arena = project->analysis->arena;
    const struct repo *repo = analysis_repo(project->analysis, project->name);
    const bool is_here = repo && text_equal(repo->name, project->name);

    *ARRAY_PUSH(arena, &project->epics) = epic;
    if (epic->has_begun)
        project->latest_ms = larger(project->latest_ms, epic->place.time_ms);
    for (const struct story *story = epic->stories; story; story = story->next) {
        if (!is_here || !story->own_file ||
            file_exists(path_join(arena, repo->top, path_expand_home(arena, story->own_file))))
            *ARRAY_PUSH(arena, &project->stories) = story;
    }
}

void epics_check_records(struct analysis *analysis, const struct epics *epics)
{
    ARRAY(struct project *) projects = { 0 };
    struct map by_name = { 0 };

    for (size_t i = 0; i < epics->count; i++) {
        struct epic *epic = epics->items[i];
        const char *name = epic->place.project;
        struct project *project =
            map_record(analysis->arena, &by_name, text_or(name, ""), sizeof *project);

        if (!project->analysis) {
            *project = (struct project){ analysis, name };
            *ARRAY_PUSH(analysis->arena, &projects) = project;
        }
        if (!epic->outcome)
            add_epic(project, epic);
    }
    for (size_t i = 0; i < projects.count; i++) {
        find_open_findings(projects.items[i]);
        find_long_reviews(projects.items[i]);
        find_disagreements(projects.items[i]);
    }
}
