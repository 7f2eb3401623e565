/* What the facts come to: the outcome and times of each story, and an epic's totals. */
#include <math.h>

#include "analyze/epics/epics.h"
#include "base/text.h"
#include "base/timestamp.h"

bool chunk_was_skipped(const struct chunk *chunk)
{
    return chunk->success == 0 && text_equal(chunk->failure_reason, "dependency_failed");
}

bool story_has_metrics(const struct story *story)
{
    return is_known(story->chunks_planned) || is_known(story->test_attempts);
}

int64_t story_open_severe_issues(const struct story *story)
{
    const struct subject *review = story->review;

    return review && review->outcome == VERDICT_REJECTED ? grades_severe(&review->open) : 0;
}

bool story_is_done_in_name_only(const struct story *story)
{
    return story->progress == PROGRESS_DONE &&
           (story->tests_passed == 0 || story->integration_tests_passed == 0 ||
            story->chunks_failed > 0 || story->chunks_skipped > 0 ||
            story_open_severe_issues(story) > 0);
}

bool story_title_is_its_id(struct arena *arena, const struct story *story)
{
    char *id = text_lower(arena, story->place.id);
    char *const texts[] = { id, text_lower(arena, text_or(story->title, "")) };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        for (char *c = strpbrk(texts[i], "-_"); c; c = strpbrk(c, "-_"))
            *c = ' ';
    }
    return text_ends_with(id, texts[1]);
}

/* Rows say more than a story's own counts, which fill in where there are no rows. */
static void settle_chunks(struct story *story)
{
    int64_t completed = 0;
    int64_t failed = 0;
    int64_t skipped = 0;
    int64_t duration_ms = UNKNOWN;

    for (size_t i = 0; i < story->chunks.count; i++) {
        const struct chunk *chunk = &story->chunks.items[i];

        completed += chunk->success == 1;
        skipped += chunk_was_skipped(chunk);
        failed += chunk->success == 0 && !chunk_was_skipped(chunk);
        story->retries = sum_known(story->retries, chunk->retries);
        duration_ms = sum_known(duration_ms, chunk->duration_ms);
    }
    story->implementation_ms = known_or(story->implementation_ms, duration_ms);
    if (completed + failed + skipped == 0)
        return;
    story->chunks_planned = larger(story->chunks_planned, (int64_t)story->chunks.count);
    story->chunks_completed = larger(story->chunks_completed, completed);
    story->chunks_failed = larger(story->chunks_failed, failed);
    story->chunks_skipped = larger(story->chunks_skipped, skipped);
}

static bool has_ended(const struct attempt *attempt)
{
    return attempt->status || attempt->timed_out == 1;
}

/* A rerun whose log breaks off says nothing against the ending before it. */
static bool has_last_word(const struct story *story, size_t index)
{
    const struct attempt *attempt = story->attempts.items[index];

    for (size_t i = index + 1; i < story->attempts.count; i++) {
        const struct attempt *later = story->attempts.items[i];

        if (later->place.clock == attempt->place.clock && has_ended(later))
            return false;
    }
    return has_ended(attempt);
}

/*
 * The last ending decides. Clocks have no order among them, so the last on any of them may pass.
 * Gives the time of all attempts.
 */
static int64_t settle_attempts(struct story *story)
{
    const struct attempt *deciding = NULL;
    int64_t duration_ms = UNKNOWN;

    for (size_t i = 0; i < story->attempts.count; i++) {
        const struct attempt *attempt = story->attempts.items[i];

        duration_ms = sum_known(duration_ms, attempt->timed_ms);
        story->rounds = sum_known(story->rounds, attempt->rounds);
        if (has_last_word(story, i) && (!deciding || progress_of(attempt->status) == PROGRESS_DONE))
            deciding = attempt;
    }
    story->deciding = deciding;
    story->implementation_ms = known_or(story->implementation_ms, duration_ms);
    if (!deciding || progress_of(story->status) == PROGRESS_DONE)
        return duration_ms;
    if (deciding->timed_out == 1 && progress_of(deciding->status) != PROGRESS_DONE &&
        !status_is_out_of_rounds(deciding->status))
        story->status = "timeout";
    else
        story->status = text_or(deciding->status, story->status);
    return duration_ms;
}

static void settle_story(struct story *story)
{
    story->retries = story->rounds = UNKNOWN;
    settle_chunks(story);
    const int64_t attempts_ms = settle_attempts(story);
    const int64_t phases_ms =
        sum_known(story->planner_ms, sum_known(story->implementation_ms, story->checking_ms));

    story->progress = progress_of(story->status);
    /* A team's own word, such as "qa", does not say that the work is over. */
    if (story->progress == PROGRESS_UNKNOWN && story->status && !story->deciding)
        story->progress = PROGRESS_OPEN;
    story->cost_usd = NAN;
    story->lines_changed = story->test_files = UNKNOWN;
    story->compactions = story->items = story->items_ticked = UNKNOWN;
    /* Metrics often time only some of the phases. */
    story->duration_ms = known_or(story->duration_ms, larger(phases_ms, attempts_ms));
}

static bool can_be_checked(const struct story *story)
{
    return is_known(story->tests_passed) || is_known(story->integration_tests_passed) ||
           is_known(story->chunks_failed) || is_known(story->chunks_skipped) ||
           (story->review && story->review->has_issues);
}

/* Fills in the stories that have no row. An unfinished summary has no total yet. */
static void take_summary(struct epic_totals *totals, const struct epic *epic)
{
    const struct reported *reported = &epic->reported;
    const int64_t counted = known_or(reported->completed, 0) + known_or(reported->failed, 0);

    totals->stories = larger(totals->stories, known_or(reported->stories, counted));
    int64_t rest =
        totals->stories - totals->completed - totals->failed - totals->skipped - totals->open;
    int64_t *const counts[] = { &totals->completed, &totals->failed, &totals->skipped };
    const int64_t claims[] = { reported->completed, reported->failed, reported->skipped };

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const int64_t more = smaller_known(larger(claims[i], *counts[i]) - *counts[i], rest);

        *counts[i] += more;
        rest -= more;
    }
    if (progress_of(epic->status) == PROGRESS_OPEN)
        totals->open += rest;
}

struct epic_totals epic_add_up(const struct epic *epic)
{
    struct epic_totals totals = {
        .stories = larger((int64_t)epic->stories.count, epic->tasks_planned),
        .chunks_planned = UNKNOWN,
        .chunks_completed = UNKNOWN,
        .retries = UNKNOWN,
        .rounds = UNKNOWN,
        .planner_ms = UNKNOWN,
        .tokens = UNKNOWN,
        .cost_usd = NAN,
        .work_ms = UNKNOWN,
    };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        totals.completed += story->progress == PROGRESS_DONE;
        totals.in_name_only += story_is_done_in_name_only(story);
        totals.checked += story->progress == PROGRESS_DONE && can_be_checked(story);
        totals.open += story->progress == PROGRESS_OPEN;
        totals.failed += story->progress == PROGRESS_FAILED;
        totals.skipped += story->progress == PROGRESS_SKIPPED;
        totals.chunks_planned = sum_known(totals.chunks_planned, story->chunks_planned);
        totals.chunks_completed = sum_known(totals.chunks_completed, story->chunks_completed);
        totals.retries = sum_known(totals.retries, story->retries);
        totals.rounds = sum_known(totals.rounds, story->rounds);
        totals.planner_ms = sum_known(totals.planner_ms, story->planner_ms);
        totals.work_ms = sum_known(totals.work_ms, story->duration_ms);
        totals.tokens = sum_known(totals.tokens, story->tokens);
        if (!isnan(story->cost_usd))
            totals.cost_usd = story->cost_usd + (isnan(totals.cost_usd) ? 0 : totals.cost_usd);
    }
    totals.tokens = known_or(totals.tokens, epic->tokens);
    if (epic->has_counts_only)
        totals.rounds = UNKNOWN;
    if ((epic->stories.count == 0 || epic->has_counts_only) && is_known(epic->reported.completed))
        take_summary(&totals, epic);
    /* A resumed run passes over what an earlier one finished, whose log we may not have. */
    const int64_t at_most = totals.stories - totals.failed - totals.skipped - totals.open;

    if (is_known(epic->tasks_completed))
        totals.completed = larger(totals.completed, smaller_known(epic->tasks_completed, at_most));
    totals.really_done = totals.completed - totals.in_name_only;
    totals.ended = totals.stories - totals.open;
    return totals;
}

/* Metrics that name only the stories in trouble tell of a later success by their counts alone. */
static void clear_earlier_failures(struct epic *epic)
{
    const struct reported *reported = &epic->reported;

    if (reported->failed != 0 || reported->stories <= 0 ||
        sum_known(reported->completed, reported->skipped) < reported->stories)
        return;
    for (size_t i = 0; i < epic->stories.count; i++) {
        struct story *story = epic->stories.items[i];

        if (story->progress == PROGRESS_FAILED && story->deciding && is_known(epic->end_ms) &&
            story->deciding->place.time_ms <= epic->end_ms) {
            story->status = "completed";
            story->progress = PROGRESS_DONE;
        }
    }
}

static bool has_begun(const struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->attempts.count > 0 ||
            (!status_is_only_planned(story->status) && story->progress != PROGRESS_SKIPPED))
            return true;
    }
    if (epic->stories.count == 0)
        return !status_is_only_planned(epic->status);
    return epic->progress == PROGRESS_DONE || epic->duration_ms > 0 || epic->reported.completed > 0;
}

/* A resumed run overwrites the metrics with its own times, and passes over what was done. */
static void set_partial_run_aside(struct epic *epic, const struct epic_totals *totals)
{
    const int64_t ran = sum_known(epic->reported.completed, epic->reported.failed);

    if (!epic->has_counts_only || !is_known(ran) || ran >= totals->completed ||
        epic->duration_ms != epic->own.duration_ms || epic->duration_ms <= 0)
        return;
    epic->last_run_ms = epic->duration_ms;
    epic->duration_ms = UNKNOWN;
}

/*
 * A plan lists all its stories from the start, and nobody need close the epic in it. A workflow
 * that recorded a start and no end is still running, and may list only the stories so far.
 */
void epic_settle_outcomes(struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        settle_story(epic->stories.items[i]);
        if (story_has_metrics(epic->stories.items[i]))
            epic->has_counts_only = false;
    }
    if (epic->has_counts_only)
        clear_earlier_failures(epic);
    const struct epic_totals totals = epic_add_up(epic);
    const bool is_running = is_known(epic->start_ms) && !is_known(epic->end_ms);

    epic->progress = progress_of(epic->status);
    if (epic->progress <= PROGRESS_OPEN && !is_running && totals.completed > 0 &&
        totals.completed + totals.skipped == totals.stories)
        epic->progress = PROGRESS_DONE;
    epic->has_begun = has_begun(epic);
    set_partial_run_aside(epic, &totals);
}

struct span_of_time {
    int64_t start_ms;
    int64_t end_ms;
};

/* A commit's time is exact, whatever it is for the facts in its files. */
static int64_t dated_ms(const struct place *place)
{
    return place->clock == CLOCK_DATED ? place->time_ms : UNKNOWN;
}

static struct span_of_time span_of_attempts(const struct story *story)
{
    struct span_of_time span = { UNKNOWN, UNKNOWN };

    for (size_t i = 0; i < story->attempts.count; i++) {
        const struct attempt *attempt = story->attempts.items[i];
        const int64_t start_ms = place_recorded_ms(&attempt->place);

        span.start_ms = smaller_known(span.start_ms, start_ms);
        if (is_known(attempt->end_ms))
            span.end_ms = larger(span.end_ms, attempt->end_ms);
        else if (is_known(start_ms) && is_known(attempt->duration_ms))
            span.end_ms = larger(span.end_ms, start_ms + attempt->duration_ms);
    }
    return span;
}

/* A gate notes a commit's hash with the time of its own state; only git gives the subject. */
static struct span_of_time span_of_commits(const struct story *story)
{
    struct span_of_time span = { UNKNOWN, UNKNOWN };

    for (size_t i = 0; i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];
        const int64_t time_ms =
            commit->subject ? dated_ms(&commit->place) : place_recorded_ms(&commit->place);

        span.start_ms = smaller_known(span.start_ms, time_ms);
        span.end_ms = larger(span.end_ms, time_ms);
    }
    return span;
}

/* From first being marked as under way to last being marked as done. */
static struct span_of_time span_of_status(const struct story *story)
{
    struct span_of_time span = { UNKNOWN, UNKNOWN };

    for (size_t i = 0; i < story->revisions.count; i++) {
        const struct revision *revision = &story->revisions.items[i];

        if (!text_equal(revision->field, "status"))
            continue;
        if (status_is_being_written(revision->new_value))
            span.start_ms = smaller_known(span.start_ms, dated_ms(&revision->place));
        else if (story->progress == PROGRESS_DONE &&
                 progress_of(revision->new_value) == PROGRESS_DONE &&
                 progress_of(revision->old_value) != PROGRESS_DONE)
            span.end_ms = larger(span.end_ms, dated_ms(&revision->place));
    }
    return span;
}

/* Fills what is still unknown, without letting a story end before it begins. */
static void fill_times(struct story *story, struct span_of_time span, enum story_times times)
{
    const bool takes_end = !is_known(story->end_ms) && is_known(span.end_ms) &&
                           span.end_ms >= story->start_ms && story->progress != PROGRESS_OPEN;

    if (takes_end)
        story->end_ms = span.end_ms;
    const bool takes_start = !is_known(story->start_ms) && is_known(span.start_ms) &&
                             span.start_ms <= known_or(story->end_ms, INT64_MAX);

    if (takes_start)
        story->start_ms = span.start_ms;
    if ((takes_start || takes_end) && story->times < times)
        story->times = times;
}

/* A document's date is when it was planned, and metrics date each story by their epic's start. */
static bool has_borrowed_start(const struct story *story, const struct epic *epic)
{
    if (story->has_document && story->start_ms % DAY_MS == 0)
        return true;
    return !is_known(story->end_ms) && is_known(story->chunks_planned) &&
           story->start_ms == epic->own.start_ms;
}

static bool skips_to_done_at(const struct story *story, int64_t time_ms)
{
    for (size_t i = 0; i < story->revisions.count; i++) {
        const struct revision *revision = &story->revisions.items[i];

        if (dated_ms(&revision->place) == time_ms &&
            progress_of(revision->new_value) == PROGRESS_DONE &&
            (text_equal(revision->field, "id") || (text_equal(revision->field, "status") &&
                                                   status_is_only_planned(revision->old_value))))
            return true;
    }
    return false;
}

/* A commit that brings in several stories as done, with no sign of work before, is catching up. */
static bool was_committed_in_bulk(const struct story *story, const struct epic *epic)
{
    if (story->times < TIMES_COMMITS || !is_known(story->end_ms) ||
        !skips_to_done_at(story, story->end_ms))
        return false;
    for (size_t i = 0; i < epic->stories.count; i++) {
        if (epic->stories.items[i] != story &&
            skips_to_done_at(epic->stories.items[i], story->end_ms))
            return true;
    }
    return false;
}

bool epic_end_is_upper_bound(const struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->is_end_upper_bound && story->end_ms == epic->end_ms)
            return true;
    }
    return false;
}

static void settle_story_times(struct story *story, const struct epic *epic)
{
    if (has_borrowed_start(story, epic))
        story->start_ms = UNKNOWN;
    places_sort(story->commits.items, story->commits.count, sizeof *story->commits.items);
    places_sort(story->revisions.items, story->revisions.count, sizeof *story->revisions.items);
    ARRAY_SORT(&story->joined_ids, text_order_naturally);
    struct span_of_time commits = span_of_commits(story);
    const struct span_of_time status = span_of_status(story);

    if (is_known(story->start_ms) || is_known(story->end_ms))
        story->times = TIMES_RECORDED;
    fill_times(story, span_of_attempts(story), TIMES_ATTEMPTS);
    fill_times(story, (struct span_of_time){ UNKNOWN, status.end_ms }, TIMES_STATUS);
    commits.start_ms = smaller_known(commits.start_ms, status.start_ms);
    fill_times(story, commits, TIMES_COMMITS);
    story->is_end_upper_bound = was_committed_in_bulk(story, epic);
}

void epic_settle_times(struct epic *epic)
{
    struct span_of_time span = { UNKNOWN, UNKNOWN };
    struct place *latest = &epic->place;

    places_sort(epic->revisions.items, epic->revisions.count, sizeof *epic->revisions.items);
    places_sort(epic->actions.items, epic->actions.count, sizeof *epic->actions.items);
    for (size_t i = 0; i < epic->stories.count; i++) {
        struct story *story = epic->stories.items[i];

        settle_story_times(story, epic);
        span.start_ms = smaller_known(span.start_ms, smaller_known(story->start_ms, story->end_ms));
        span.end_ms = larger(span.end_ms, larger(story->start_ms, story->end_ms));
    }
    /* A commit that merely plans an epic's stories does not start it. */
    if (!epic->has_begun)
        return;
    epic->start_ms = epic->last_run_ms > 0 ? smaller_known(epic->start_ms, span.start_ms)
                                           : known_or(epic->start_ms, span.start_ms);
    epic->end_ms = known_or(epic->end_ms, span.end_ms);
    if (is_known(epic->end_ms) && epic->end_ms > place_recorded_ms(latest)) {
        latest->time_ms = latest->sort_ms = epic->end_ms;
        latest->clock = CLOCK_DATED;
        latest->is_upper_bound = epic_end_is_upper_bound(epic);
    }
}

static int64_t first_marked_done_ms(const struct story *story)
{
    for (size_t i = 0; i < story->revisions.count; i++) {
        const struct revision *revision = &story->revisions.items[i];

        if ((text_equal(revision->field, "status") || text_equal(revision->field, "id")) &&
            progress_of(revision->new_value) == PROGRESS_DONE)
            return dated_ms(&revision->place);
    }
    return UNKNOWN;
}

/* By the first word of its subject, after any label such as "Story 4.1: ". */
static bool is_fix(struct arena *arena, const struct story_commit *commit)
{
    static const char *const words[] = {
        "fix", "fixes", "fixed", "hotfix", "bugfix", "revert", NULL
    };
    const char *subject = text_or(commit->subject, "");
    const char *colon = strstr(subject, ": ");
    const bool has_label = is_digit(*subject) || text_starts_with(subject, "Story ");
    const char *start = colon && has_label ? colon + 2 : subject;

    return !commit->is_merge && commit->lines_changed != 0 &&
           text_is_one_of(arena_strndup(arena, start, strcspn(start, " (:!")), words);
}

static void find_late_fixes(struct arena *arena, struct story *story)
{
    const int64_t done_ms = first_marked_done_ms(story);

    for (size_t i = 0; is_known(done_ms) && i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];

        if (dated_ms(&commit->place) > done_ms && is_fix(arena, commit))
            *ARRAY_PUSH(arena, &story->late_fixes) = *commit;
    }
}

/* One commit that was not counted leaves the lines of its story, and of its epic, unknown. */
void epic_settle_changes(struct arena *arena, struct epic *epic)
{
    struct map seen = { 0 };
    bool is_epic_counted = true;

    epic->lines_changed = UNKNOWN;
    for (size_t i = 0; i < epic->stories.count; i++) {
        struct story *story = epic->stories.items[i];
        bool is_counted = true;

        find_late_fixes(arena, story);
        for (size_t j = 0; j < story->commits.count; j++) {
            const struct story_commit *commit = &story->commits.items[j];

            is_counted = is_counted && (commit->is_merge || is_known(commit->lines_changed));
            story->lines_changed = sum_known(story->lines_changed, commit->lines_changed);
            if (map_add(arena, &seen, commit->place.id))
                epic->lines_changed = sum_known(epic->lines_changed, commit->lines_changed);
        }
        /* Commits that only plan a story say nothing of its size. */
        if (story->lines_changed == 0)
            story->test_files = UNKNOWN;
        if (story->lines_changed == 0 || !is_counted)
            story->lines_changed = UNKNOWN;
        is_epic_counted = is_epic_counted && is_counted;
    }
    if (epic->lines_changed == 0 || !is_epic_counted)
        epic->lines_changed = UNKNOWN;
}

const struct epic *epics_latest(const struct epics *epics)
{
    const struct epic *latest = NULL;

    for (size_t i = 0; i < epics->count; i++) {
        const struct epic *epic = epics->items[i];

        if (epic->has_begun && (!latest || latest->place.clock == epic->place.clock))
            latest = epic;
    }
    return latest || epics->count == 0 ? latest : epics->items[0];
}

const char *epic_label(struct arena *arena, const struct epic *epic)
{
    return is_digit(epic->place.id[0]) ? arena_printf(arena, "epic %s", epic->place.id)
                                       : epic->place.id;
}

const char *epic_full_label(struct arena *arena, const struct epic *epic)
{
    if (!epic->title)
        return epic_label(arena, epic);
    return arena_printf(arena, "%s (%s)", epic_label(arena, epic), epic->title);
}
