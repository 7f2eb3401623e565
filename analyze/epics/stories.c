/* What the facts come to: the outcome and times of each story, and an epic's totals. */
#include "analyze/endings/endings.h"
#include "analyze/epics/epics.h"

bool story_has_metrics(const struct story *story)
{
    return is_known(story->chunks_planned) || is_known(story->test_attempts);
}

bool story_has_flaws(const struct story *story)
{
    return story->tests_passed == 0 || story->integration_tests_passed == 0 ||
           story->chunks_failed > 0 || story->chunks_skipped > 0 || story->severe_issues > 0;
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
    int64_t planned = 0;
    int64_t completed = 0;
    int64_t failed = 0;
    int64_t skipped = 0;
    int64_t duration_ms = UNKNOWN;

    for (const struct chunk *chunk = story->chunks; chunk; chunk = chunk->next) {
        planned++;
        completed += chunk->success == 1;
        skipped += chunk->was_skipped;
        failed += chunk->success == 0 && !chunk->was_skipped;
        story->retries = sum_known(story->retries, chunk->retries);
        duration_ms = sum_known(duration_ms, chunk->duration_ms);
        story->lost_ms += chunk->success == 0 ? known_or(chunk->duration_ms, 0) : 0;
    }
    story->implementation_ms = known_or(story->implementation_ms, duration_ms);
    if (completed + failed + skipped == 0)
        return;
    story->chunks_planned = larger(story->chunks_planned, planned);
    story->chunks_completed = larger(story->chunks_completed, completed);
    story->chunks_failed = larger(story->chunks_failed, failed);
    story->chunks_skipped = larger(story->chunks_skipped, skipped);
}

/*
 * The last ending decides: a rerun whose log breaks off says nothing against it. Clocks have no
 * order among them, so the last on any of them may pass. Gives the time of all attempts.
 */
static int64_t settle_attempts(struct story *story)
{
    const struct attempt *last[CLOCK_NONE + 1] = { 0 };
    int64_t duration_ms = UNKNOWN;

    for (const struct attempt *attempt = story->attempts; attempt; attempt = attempt->next) {
        duration_ms = sum_known(duration_ms, attempt->timed_ms);
        story->rounds = sum_known(story->rounds, attempt->rounds);
        if (progress_of(attempt->status) == PROGRESS_FAILED)
            story->lost_ms += known_or(attempt->timed_ms, 0);
        if (!last[attempt->place.clock] && (attempt->status || attempt->timed_out == 1))
            last[attempt->place.clock] = attempt;
    }
    for (size_t i = 0; i < COUNT_OF(last); i++) {
        if (last[i] && (!story->deciding || progress_of(last[i]->status) == PROGRESS_DONE))
            story->deciding = last[i];
    }
    story->implementation_ms = known_or(story->implementation_ms, duration_ms);
    if (!story->deciding || progress_of(story->status) == PROGRESS_DONE)
        return duration_ms;
    const char *status = story->deciding->status;
    const bool is_timeout = story->deciding->timed_out == 1 &&
                            progress_of(status) != PROGRESS_DONE &&
                            !status_is_out_of_rounds(status);

    story->status = is_timeout ? "timeout" : status;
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

static void add_story(struct epic_totals *totals, struct story *story)
{
    const struct subject *review = story->review;
    const bool is_done = story->progress == PROGRESS_DONE;

    if (review && review->outcome == VERDICT_REJECTED && !review->reviews.items[0]->is_section)
        story->severe_issues = grades_severe(&review->open);
    story->is_in_name_only =
        is_done && (story_has_flaws(story) || grades_total(&story->unticked) > 0);
    totals->completed += is_done;
    totals->in_name_only += story->is_in_name_only;
    totals->checked +=
        is_done && (is_known(story->tests_passed) || is_known(story->integration_tests_passed) ||
                    is_known(story->chunks_failed) || is_known(story->chunks_skipped) ||
                    (review && review->has_issues) || story->is_in_name_only);
    totals->unknown += !story->status && !story->attempts && !story_has_metrics(story);
    totals->open += story->progress == PROGRESS_OPEN;
    totals->failed += story->progress == PROGRESS_FAILED;
    totals->skipped += story->progress == PROGRESS_SKIPPED;
    totals->chunks_planned = sum_known(totals->chunks_planned, story->chunks_planned);
    totals->chunks_completed = sum_known(totals->chunks_completed, story->chunks_completed);
    totals->retries = sum_known(totals->retries, story->retries);
    totals->rounds = sum_known(totals->rounds, story->rounds);
    totals->planner_ms = sum_known(totals->planner_ms, story->planner_ms);
    totals->work_ms = sum_known(totals->work_ms, story->duration_ms);
    totals->tokens = sum_known(totals->tokens, story->tokens);
    totals->cost_usd = dollars_sum(totals->cost_usd, story->cost_usd);
}

void epic_settle_totals(struct epic *epic)
{
    struct epic_totals totals = {
        .stories = larger(epic->story_count, epic->tasks_planned),
        .chunks_planned = UNKNOWN,
        .chunks_completed = UNKNOWN,
        .retries = UNKNOWN,
        .rounds = UNKNOWN,
        .planner_ms = UNKNOWN,
        .tokens = UNKNOWN,
        .cost_usd = NAN,
        .work_ms = UNKNOWN,
    };

    for (struct story *story = epic->stories; story; story = story->next)
        add_story(&totals, story);
    totals.tokens = known_or(totals.tokens, epic->tokens);
    if (epic->has_counts_only)
        totals.rounds = UNKNOWN;
    if ((!epic->stories || epic->has_counts_only) && is_known(epic->reported.completed))
        take_summary(&totals, epic);
    /* A resumed run passes over what an earlier one finished, whose log we may not have. */
    const int64_t at_most = totals.stories - totals.failed - totals.skipped - totals.open;

    if (is_known(epic->tasks_completed))
        totals.completed = larger(totals.completed, smaller_known(epic->tasks_completed, at_most));
    totals.really_done = totals.completed - totals.in_name_only;
    totals.unknown = smaller_known(totals.unknown, larger(at_most - totals.completed, 0));
    totals.ended = totals.stories - totals.open - totals.unknown;
    epic->totals = totals;
}

/* Metrics that name only the stories in trouble tell of a later success by their counts alone. */
static void clear_earlier_failures(struct epic *epic)
{
    const struct reported *reported = &epic->reported;

    if (reported->failed != 0 || reported->stories <= 0 ||
        sum_known(reported->completed, reported->skipped) < reported->stories)
        return;
    for (struct story *story = epic->stories; story; story = story->next) {
        if (story->progress == PROGRESS_FAILED && story->deciding && is_known(epic->end_ms) &&
            story->deciding->place.time_ms <= epic->end_ms) {
            story->status = "completed";
            story->progress = PROGRESS_DONE;
        }
    }
}

static bool has_begun(const struct epic *epic)
{
    for (const struct story *story = epic->stories; story; story = story->next) {
        if (story->attempts ||
            (!status_is_only_planned(story->status) && story->progress != PROGRESS_SKIPPED))
            return true;
    }
    if (!epic->stories)
        return !status_is_only_planned(epic->status);
    return epic->progress == PROGRESS_DONE || epic->duration_ms > 0 || epic->reported.completed > 0;
}

/* A resumed run overwrites the metrics with its own times, and passes over what was done. */
static void set_partial_run_aside(struct epic *epic)
{
    const int64_t ran = sum_known(epic->reported.completed, epic->reported.failed);

    if (!epic->has_counts_only || !is_known(ran) || ran >= epic->totals.completed ||
        epic->duration_ms != epic->reported.duration_ms || epic->duration_ms <= 0)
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
    const struct epic_totals *totals = &epic->totals;
    const bool is_running = is_known(epic->start_ms) && !is_known(epic->end_ms);

    for (struct story *story = epic->stories; story; story = story->next) {
        settle_story(story);
        epic->has_counts_only = epic->has_counts_only && !story_has_metrics(story);
    }
    if (epic->has_counts_only)
        clear_earlier_failures(epic);
    epic_settle_totals(epic);
    epic->progress = progress_of(epic->status);
    if (epic->progress <= PROGRESS_OPEN && !is_running && totals->completed > 0 &&
        totals->completed + totals->skipped == totals->stories)
        epic->progress = PROGRESS_DONE;
    epic->has_begun = has_begun(epic);
    set_partial_run_aside(epic);
}

/* A commit's time is exact, whatever it is for the facts in its files. */
static int64_t dated_ms(const struct place *place)
{
    return place->clock == CLOCK_DATED ? place->time_ms : UNKNOWN;
}

static void read_mark(struct marks *marks, const struct revision *revision)
{
    const int64_t time_ms = dated_ms(&revision->place);
    const bool is_new = text_equal(revision->field, "id");

    if (!is_new && !text_equal(revision->field, "status"))
        return;
    const enum progress progress = progress_of(revision->new_value);
    const bool was_done = progress_of(revision->old_value) == PROGRESS_DONE;

    if (!is_new && status_is_being_written(revision->new_value))
        marks->begun_ms = smaller_known(marks->begun_ms, time_ms);
    if (!is_new && was_done && progress == PROGRESS_OPEN && !marks->reopening)
        marks->reopening = revision;
    if (progress != PROGRESS_DONE)
        return;
    marks->first_done_ms = smaller_known(marks->first_done_ms, time_ms);
    if (!is_new && !was_done)
        marks->last_done_ms = larger(marks->last_done_ms, time_ms);
    if (is_new || status_is_only_planned(revision->old_value))
        marks->leap_ms = time_ms;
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

/* One commit that was not counted leaves the story's lines unknown. */
static void read_history(struct arena *arena, struct story *story)
{
    struct marks *marks = &story->marks;
    bool is_counted = true;

    places_sort(story->commits.items, story->commits.count, sizeof *story->commits.items);
    places_sort(story->revisions.items, story->revisions.count, sizeof *story->revisions.items);
    *marks = (struct marks){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
    for (size_t i = 0; i < story->revisions.count; i++)
        read_mark(marks, &story->revisions.items[i]);
    for (size_t i = 0; i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];

        is_counted = is_counted && (commit->is_merge || is_known(commit->lines_changed));
        story->lines_changed = sum_known(story->lines_changed, commit->lines_changed);
        if (dated_ms(&commit->place) > known_or(marks->first_done_ms, INT64_MAX) &&
            is_fix(arena, commit))
            *ARRAY_PUSH(arena, &story->late_fixes) = *commit;
    }
    /* Commits that only plan a story say nothing of its size. */
    if (story->lines_changed == 0)
        story->test_files = UNKNOWN;
    if (story->lines_changed == 0 || !is_counted)
        story->lines_changed = UNKNOWN;
    if (!is_counted)
        story->epic->lines_changed = 0;
}

struct span {
    int64_t start_ms;
    int64_t end_ms;
};

static void widen(struct span *span, int64_t start_ms, int64_t end_ms)
{
    span->start_ms = smaller_known(span->start_ms, start_ms);
    span->end_ms = larger(span->end_ms, end_ms);
}

/* Fills what is still unknown, without letting a story end before it begins. */
static void fill_times(struct story *story, struct span span, enum story_times times)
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
static bool has_borrowed_start(const struct story *story)
{
    if (story->has_document && story->start_ms % DAY_MS == 0)
        return true;
    return !is_known(story->end_ms) && is_known(story->chunks_planned) &&
           story->start_ms == story->epic->reported.start_ms;
}

static void settle_story_times(struct story *story)
{
    struct span attempts = { UNKNOWN, UNKNOWN };
    struct span commits = { story->marks.begun_ms, UNKNOWN };

    for (const struct attempt *attempt = story->attempts; attempt; attempt = attempt->next) {
        const int64_t start_ms = place_recorded_ms(&attempt->place);
        const bool is_timed = is_known(start_ms) && is_known(attempt->duration_ms);

        widen(&attempts, start_ms,
              known_or(attempt->end_ms, is_timed ? start_ms + attempt->duration_ms : UNKNOWN));
    }
    /* A gate notes a commit's hash with the time of its own state; only git gives the subject. */
    for (size_t i = 0; i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];
        const int64_t time_ms =
            commit->subject ? dated_ms(&commit->place) : place_recorded_ms(&commit->place);

        widen(&commits, time_ms, time_ms);
    }
    if (has_borrowed_start(story))
        story->start_ms = UNKNOWN;
    if (is_known(story->start_ms) || is_known(story->end_ms))
        story->times = TIMES_RECORDED;
    fill_times(story, attempts, TIMES_ATTEMPTS);
    if (story->progress == PROGRESS_DONE)
        fill_times(story, (struct span){ UNKNOWN, story->marks.last_done_ms }, TIMES_STATUS);
    fill_times(story, commits, TIMES_COMMITS);
}

/* A commit that brings in several stories as done, with no sign of work before, is catching up. */
static bool was_committed_in_bulk(const struct story *story)
{
    if (story->times < TIMES_COMMITS || !is_known(story->end_ms) ||
        story->marks.leap_ms != story->end_ms)
        return false;
    for (const struct story *other = story->epic->stories; other; other = other->next) {
        if (other != story && other->marks.leap_ms == story->end_ms)
            return true;
    }
    return false;
}

void epic_settle_times(struct arena *arena, struct epic *epic)
{
    struct span span = { UNKNOWN, UNKNOWN };
    struct place *latest = &epic->place;

    places_sort(epic->revisions.items, epic->revisions.count, sizeof *epic->revisions.items);
    places_sort(epic->actions.items, epic->actions.count, sizeof *epic->actions.items);
    for (struct story *story = epic->stories; story; story = story->next) {
        read_history(arena, story);
        settle_story_times(story);
        widen(&span, smaller_known(story->start_ms, story->end_ms),
              larger(story->start_ms, story->end_ms));
    }
    if (epic->lines_changed == 0)
        epic->lines_changed = UNKNOWN;
    /* A commit that merely plans an epic's stories does not start it. */
    if (epic->has_begun) {
        epic->start_ms = epic->last_run_ms > 0 ? smaller_known(epic->start_ms, span.start_ms)
                                               : known_or(epic->start_ms, span.start_ms);
        epic->end_ms = known_or(epic->end_ms, span.end_ms);
    }
    for (struct story *story = epic->stories; story; story = story->next) {
        story->is_end_upper_bound = was_committed_in_bulk(story);
        epic->is_end_upper_bound |= story->is_end_upper_bound && story->end_ms == epic->end_ms;
    }
    if (epic->has_begun && epic->end_ms > place_recorded_ms(latest)) {
        latest->time_ms = latest->sort_ms = epic->end_ms;
        latest->clock = CLOCK_DATED;
        latest->is_upper_bound = epic->is_end_upper_bound;
    }
}

struct epics epics_newest_first(struct arena *arena, const struct epics *epics)
{
    struct epics ordered = { 0 };

    for (enum clock clock = CLOCK_DATED; clock <= CLOCK_NONE; clock++) {
        for (size_t i = epics->count; i-- > 0;) {
            if (epics->items[i]->has_begun && epics->items[i]->place.clock == clock)
                *ARRAY_PUSH(arena, &ordered) = epics->items[i];
        }
    }
    for (size_t i = 0; i < epics->count; i++) {
        if (!epics->items[i]->has_begun)
            *ARRAY_PUSH(arena, &ordered) = epics->items[i];
    }
    return ordered;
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
