/* What hurt in an epic: the analyzers' findings, and the troubles that were mended on the way. */
#include "analyze/load.h"
#include "analyze/retro/retro.h"

enum {
    MOST_ISSUES_QUOTED = 2,
    FEWEST_FOR_A_MEDIAN = 4,
    SLOW_FACTOR = 3
};

/* What is still wrong outweighs what was caught, and that outweighs what merely took long. */
enum weight {
    WEIGHT_UNTICKED,
    WEIGHT_SLOW,
    WEIGHT_REWORK,
    WEIGHT_LATE_FIX,
    WEIGHT_ISSUES,
    WEIGHT_WARNING,
    WEIGHT_REFUSAL,
    WEIGHT_ERROR
};

struct failing_tests {
    const char *id; /* of the review that saw them */
    int64_t tests_failed;
    int64_t tests_run;
};

static const struct column failing_columns[] = {
    COLUMN(struct failing_tests, id),
    COLUMN(struct failing_tests, tests_failed),
    COLUMN(struct failing_tests, tests_run),
    { 0 },
};

/* What the whole story took, as no record says which part of that was lost. May be NULL. */
static const char *describe_spend(struct arena *arena, const struct story *story)
{
    struct prose spent = { arena };

    if (story->duration_ms > 0)
        prose_add(&spent, "%s", phrase_duration(arena, story->duration_ms));
    if (!isnan(story->cost_usd))
        prose_add(&spent, "%s%s", story->is_cost_lower_bound ? "at least " : "",
                  phrase_dollars(arena, story->cost_usd));
    prose_count(&spent, story->review ? story->review->rounds : 0, "review round", 2);
    prose_count(&spent, (int64_t)story->commits.count, "commit", 2);
    prose_count(&spent, story->lines_changed, "changed line", 1);
    if (spent.parts.count == 0)
        return NULL;
    return arena_printf(arena, "story %s came to %s in all.", story_number(arena, story->place.id),
                        prose_list(&spent));
}

/* Quotes the worst issues. Gives the first review that has one, or NULL. */
static const struct review *quote_issues(struct arena *arena, struct hurt *hurt,
                                         const struct subject *subject, enum grade lowest)
{
    const struct review *first = NULL;
    int quoted = 0;

    for (enum grade grade = GRADE_CRITICAL; grade <= lowest; grade++) {
        for (size_t i = 0; i < subject->reviews.count; i++) {
            const struct review *review = subject->reviews.items[i];

            for (size_t j = 0; j < review->issues.count && quoted < MOST_ISSUES_QUOTED; j++) {
                const struct issue *issue = &review->issues.items[j];

                if (issue->grade != grade || !issue->summary || !issue->is_new)
                    continue;
                prose_add(&hurt->details, "%s: “%s”", phrase_capitalised(arena, grade_word(grade)),
                          text_shorten(arena, issue->summary, LONGEST_QUOTE));
                first = first ? first : review;
                quoted++;
            }
        }
    }
    return first;
}

/* Some reviews ask for changes and see them made, all in one round. */
static bool was_mended_at_once(const struct review *review)
{
    return text_equal(review->stated, "changes_made") ||
           text_equal(review->stated, "approved_after_changes");
}

bool story_was_mended(const struct story *story)
{
    const struct reviews *reviews = &story->review->reviews;
    const struct review *last = reviews->items[reviews->count - 1];

    return story->review->outcome != VERDICT_REJECTED &&
           (last->verdict == VERDICT_APPROVED || was_mended_at_once(last));
}

const struct review *story_first_refusal(const struct story *story)
{
    for (size_t i = 0; story->review && i < story->review->reviews.count; i++) {
        const struct review *review = story->review->reviews.items[i];

        if (review->verdict == VERDICT_REJECTED || was_mended_at_once(review))
            return review;
    }
    return NULL;
}

/* The worst is the one that reached review with most tests failing, then with most issues. */
static int64_t tell_refusal(const struct retro *retro, struct hurt *hurt, const struct story *story)
{
    struct arena *arena = retro->arena;
    const struct review *refusal = story_first_refusal(story);

    if (!refusal)
        return 0;
    const struct failing_tests *tests = map_get(&retro->failing, refusal->place.id);
    const char *found = grades_describe(arena, &story->review->found, GRADE_LOW);

    hurt->evidence = evidence_at(&refusal->place);
    hurt->title = arena_printf(arena, "The review of story %s requested changes", hurt->story);
    hurt->action = "Have each story checked against its acceptance criteria, and against what "
                   "these reviews found, before it goes to review.";
    if (tests) {
        const char *failed = tests->tests_run >= tests->tests_failed
                                 ? arena_printf(arena, "%" PRId64 " of %s", tests->tests_failed,
                                                phrase_count(arena, tests->tests_run, "test"))
                                 : phrase_count(arena, tests->tests_failed, "test");

        hurt->title = arena_printf(arena, "%s, with %s failing", hurt->title, failed);
        hurt->action = "Have the whole test suite pass before a story goes to review.";
    }
    if (*found)
        prose_add(&hurt->details, "Issues found: %s.", found);
    quote_issues(arena, hurt, story->review, GRADE_MEDIUM);
    prose_add(&hurt->details, "%s",
              story_was_mended(story) ? "Its last review records the story as mended."
                                      : "No later approval was found.");
    return (tests ? smaller_known(tests->tests_failed, INT32_MAX) : 0) +
           grades_severe(&story->review->found) + larger(story->review->rounds, 1);
}

/* Many reviews mend what they find, and then approve. */
static int64_t tell_issues(const struct retro *retro, struct hurt *hurt, const struct story *story)
{
    struct arena *arena = retro->arena;
    const struct grades *all = &retro->reviews.found;

    if (!story->review || story_first_refusal(story))
        return 0;
    hurt->title = arena_printf(arena, "The reviews on record list %s%s",
                               all->of[GRADE_UNKNOWN] > 0 ? "at least " : "",
                               phrase_count(arena, grades_severe(all), "critical or high issue"));
    prose_add(&hurt->details, "Story %s had %s.", hurt->story,
              grades_describe(arena, &story->review->found, GRADE_HIGH));
    const struct review *quoted = quote_issues(arena, hurt, story->review, GRADE_HIGH);

    hurt->evidence = evidence_at(quoted ? &quoted->place : &story->review->place);
    hurt->action = "Add the severe issues that these reviews found to the notes that the next "
                   "stories are built from.";
    return grades_severe(&story->review->found);
}

static int64_t tell_fixes(const struct retro *retro, struct hurt *hurt, const struct story *story)
{
    struct arena *arena = retro->arena;
    const struct story_commit *fix = story->late_fixes.items;
    const int64_t count = (int64_t)story->late_fixes.count;

    if (count == 0)
        return 0;
    hurt->evidence =
        (struct evidence){ arena_printf(arena, "commit %s", phrase_hash(arena, fix->place.id)) };
    hurt->title = arena_printf(arena, "Story %s was fixed %s after it was marked done", hurt->story,
                               phrase_times(arena, count));
    prose_add(&hurt->details, "“%s”", text_shorten(arena, fix->subject, LONGEST_QUOTE));
    hurt->action = "Mark a story as done only once its review and its checks have passed.";
    return count;
}

const char *story_describe_rework(struct arena *arena, const struct story *story)
{
    struct prose tries = { arena };

    prose_count(&tries, story->attempt_count, "attempt", 2);
    prose_count(&tries, story->retries, "chunk retry", 1);
    prose_count(&tries, story->test_attempts, "test attempt", 2);
    prose_count(&tries, story->rounds, "round", larger(story->attempt_count, 1) + 1);
    if (story->marks.reopening)
        prose_add(&tries, "a reopening %s", place_when(arena, &story->marks.reopening->place));
    return prose_list(&tries);
}

static int64_t tell_rework(const struct retro *retro, struct hurt *hurt, const struct story *story)
{
    const char *rework = story_describe_rework(retro->arena, story);
    const int64_t tries = larger(story->attempt_count, story->rounds);

    if (!rework || story->progress == PROGRESS_SKIPPED)
        return 0;
    hurt->title = arena_printf(retro->arena, "Story %s took %s", hurt->story, rework);
    return larger(larger(tries, 1), larger(story->retries, story->test_attempts));
}

/* A story that has a finding is told by that. */
static int64_t tell_unticked(const struct retro *retro, struct hurt *hurt,
                             const struct story *story)
{
    if (story->progress != PROGRESS_DONE || story->items <= 0 ||
        map_get(&retro->subjects, story->place.id))
        return 0;
    const int64_t open = story->items - story->items_ticked;

    hurt->evidence = evidence_at(&story->checklist);
    hurt->title = arena_printf(retro->arena, "Story %s is marked done with %s tasks not ticked",
                               hurt->story, phrase_of(retro->arena, open, story->items));
    hurt->action = "Tick the tasks that were done, and move the others to a story that is open.";
    hurt->cost = NULL;
    return open;
}

/* `tell` words the trouble for a story, and gives how much of it the story has. */
static const struct trouble {
    enum weight weight;
    int64_t (*tell)(const struct retro *, struct hurt *, const struct story *);
    const char *others;
} troubles[] = {
    { WEIGHT_REFUSAL, tell_refusal, "It also happened to" },
    { WEIGHT_ISSUES, tell_issues, "It also happened to" },
    { WEIGHT_LATE_FIX, tell_fixes, "It also happened to" },
    { WEIGHT_REWORK, tell_rework, "More than one try also went into" },
    { WEIGHT_UNTICKED, tell_unticked, "It also happened to" },
};

static void find_trouble(struct retro *retro, const struct trouble *trouble)
{
    struct arena *arena = retro->arena;
    struct strings stories = { 0 };
    struct strings others = { 0 };
    struct hurt worst = { 0 };
    int64_t most = 0;

    for (const struct story *story = retro->epic->stories; story; story = story->next) {
        struct hurt hurt = { trouble->weight, story_number(arena, story->place.id),
                             .details = { arena }, describe_spend(arena, story),
                             .evidence = evidence_at(&story->place) };
        const int64_t amount = trouble->tell(retro, &hurt, story);

        if (amount > 0)
            strings_add(arena, &stories, hurt.story);
        if (amount > most)
            worst = hurt;
        most = larger(most, amount);
    }
    for (size_t i = 0; i < stories.count; i++) {
        if (!text_equal(stories.items[i], worst.story))
            strings_add(arena, &others, stories.items[i]);
    }
    if (others.count > 0)
        prose_add(&worst.details, "%s %s.", trouble->others,
                  phrase_list(arena, &others, MOST_STORIES_NAMED));
    if (most > 0)
        *ARRAY_PUSH(arena, &retro->hurts) = worst;
}

/* Done, though none of its attempts succeeded: they leave out the work that finished it. */
static bool was_finished_off_the_record(const struct story *story)
{
    for (const struct attempt *attempt = story->attempts; attempt; attempt = attempt->next) {
        if (!status_is_unsuccessful(attempt->status))
            return false;
    }
    return story->progress == PROGRESS_DONE && story->attempts;
}

static void find_slowest(struct retro *retro)
{
    struct arena *arena = retro->arena;
    const struct story *slowest = NULL;
    struct sample times = { 0 };

    for (const struct story *story = retro->epic->stories; story; story = story->next) {
        if (story->duration_ms <= 0 || was_finished_off_the_record(story))
            continue;
        sample_add(arena, &times, story->duration_ms);
        if (!slowest || story->duration_ms > slowest->duration_ms)
            slowest = story;
    }
    const int64_t median_ms = sample_quantile(&times, 0.5);

    if (!slowest || times.count < FEWEST_FOR_A_MEDIAN ||
        slowest->duration_ms / SLOW_FACTOR < median_ms)
        return;
    *ARRAY_PUSH(arena, &retro->hurts) =
        (struct hurt){ WEIGHT_SLOW, .details = { arena }, .evidence = evidence_at(&slowest->place),
                       .title =
                           arena_printf(arena, "Story %s took %s, where the median story took %s",
                                        story_number(arena, slowest->place.id),
                                        phrase_duration(arena, slowest->duration_ms),
                                        phrase_duration(arena, median_ms)) };
}

static struct hurt tell_finding(struct arena *arena, const struct finding *finding)
{
    const bool is_pending = finding_is_pending(finding);
    const enum weight weight = finding->severity == SEVERITY_ERROR ? WEIGHT_ERROR : WEIGHT_WARNING;
    struct hurt hurt = { is_pending ? weight : WEIGHT_REWORK, .details = { arena }, finding->cost,
                         is_pending ? finding->fix : NULL, finding };

    hurt.title =
        arena_printf(arena, "%s%s%s", finding->title, finding->is_suspected ? " (suspected)" : "",
                     finding->is_resolved ? " (resolved since)" : "");
    if (finding->summary)
        prose_add(&hurt.details, "%s", finding->summary);
    if (finding->cause)
        prose_add(&hurt.details, "%s: %s", finding->knows_cause ? "Cause" : "Likely cause",
                  finding->cause);
    if (finding->evidence.count > 0)
        hurt.evidence = finding->evidence.items[0];
    return hurt;
}

/* The findings are ranked, so the first of each rule speaks for the others. */
static void add_findings(struct retro *retro)
{
    struct arena *arena = retro->arena;
    const struct results *results = retro->analysis->results;
    struct map counts = { 0 };

    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding->severity == SEVERITY_INFO)
            continue;
        map_add(arena, &retro->subjects, text_or(finding->subject, ""));
        if (map_count(arena, &counts, finding->rule->id) == 1)
            *ARRAY_PUSH(arena, &retro->hurts) = tell_finding(arena, finding);
    }
    for (size_t i = 0; i < retro->hurts.count; i++) {
        struct hurt *hurt = &retro->hurts.items[i];
        const int64_t others = *map_counter(arena, &counts, hurt->finding->rule->id) - 1;

        if (others > 0)
            hurt->title =
                arena_printf(arena, "%s, and %" PRId64 " more of this kind", hurt->title, others);
    }
}

static int heaviest_first(const void *a, const void *b)
{
    const struct hurt *first = a;
    const struct hurt *second = b;

    if (first->weight != second->weight)
        return compare_integers(second->weight, first->weight);
    if (first->finding && second->finding)
        return finding_compare(first->finding, second->finding);
    return compare_integers(!first->finding, !second->finding);
}

int retro_find_hurts(struct retro *retro, struct error *err)
{
    ARRAY(struct failing_tests) rows = { 0 };

    if (LOAD(retro->analysis, &rows, failing_columns,
             "review WHERE tests_failed > 0 AND " OF_PROJECT, err) < 0)
        return -1;
    for (size_t i = 0; i < rows.count; i++)
        map_put(retro->arena, &retro->failing, rows.items[i].id, &rows.items[i]);
    add_findings(retro);
    for (size_t i = 0; i < COUNT_OF(troubles); i++)
        find_trouble(retro, &troubles[i]);
    find_slowest(retro);
    ARRAY_SORT(&retro->hurts, heaviest_first);
    return 0;
}
