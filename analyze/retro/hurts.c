/* What hurt in an epic: the analyzers' findings, and the troubles that were mended on the way. */
#include <math.h>

#include "analyze/load.h"
#include "analyze/retro/retro.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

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

/* The stories that share a trouble, and the one that has most of it. */
struct sufferers {
    struct strings ids;
    const struct story *worst;
    int64_t most;
};

const char *story_number(struct arena *arena, const struct story *story)
{
    const char *id = story->place.id;
    const char *end = id;
    int parts = 0;

    for (; is_digit(*end); parts++) {
        end += strcspn(end, "-");
        end += *end == '-';
    }
    return parts > 1 && *end ? arena_strndup(arena, id, (size_t)(end - id) - 1) : id;
}

static void count_in(struct arena *arena, struct sufferers *sufferers, const struct story *story,
                     int64_t amount)
{
    if (amount <= 0)
        return;
    strings_add(arena, &sufferers->ids, story_number(arena, story));
    if (amount > sufferers->most) {
        sufferers->most = amount;
        sufferers->worst = story;
    }
}

static struct hurt *add_hurt(struct retro *retro, enum weight weight, const struct place *place)
{
    struct hurt *hurt = ARRAY_PUSH(retro->arena, &retro->hurts);

    *hurt = (struct hurt){ .weight = weight, .evidence = { place->file, place->line } };
    return hurt;
}

static void name_others(struct arena *arena, struct hurt *hurt, const struct sufferers *sufferers)
{
    struct strings others = { 0 };

    for (size_t i = 0; i < sufferers->ids.count; i++) {
        if (!text_equal(sufferers->ids.items[i], story_number(arena, sufferers->worst)))
            strings_add(arena, &others, sufferers->ids.items[i]);
    }
    if (others.count > 0)
        strings_add(arena, &hurt->details,
                    arena_printf(arena, "It also happened to %s.",
                                 phrase_list(arena, &others, MOST_STORIES_NAMED)));
}

/* What the whole story took, as no record says which part of that was lost. May be NULL. */
static const char *describe_spend(struct arena *arena, const struct story *story)
{
    struct strings parts = { 0 };

    if (story->duration_ms > 0)
        strings_add(arena, &parts, phrase_duration(arena, story->duration_ms));
    if (!isnan(story->cost_usd))
        strings_add(arena, &parts,
                    arena_printf(arena, "%s%s", story->is_cost_lower_bound ? "at least " : "",
                                 phrase_dollars(arena, story->cost_usd)));
    if (story->review && story->review->rounds > 1)
        strings_add(arena, &parts, phrase_count(arena, story->review->rounds, "review round"));
    if (story->commits.count > 1)
        strings_add(arena, &parts, phrase_count(arena, (int64_t)story->commits.count, "commit"));
    if (story->lines_changed > 0)
        strings_add(arena, &parts, phrase_count(arena, story->lines_changed, "changed line"));
    if (parts.count == 0)
        return NULL;
    return arena_printf(arena, "story %s came to %s in all.", story_number(arena, story),
                        phrase_list(arena, &parts, parts.count));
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
                strings_add(arena, &hurt->details,
                            arena_printf(arena, "%s: “%s”",
                                         phrase_capitalised(arena, grade_word(grade)),
                                         text_shorten(arena, issue->summary, LONGEST_QUOTE)));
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

static void tell_refusal(struct retro *retro, const struct sufferers *refused,
                         const struct failing_tests *failing)
{
    struct arena *arena = retro->arena;
    const struct story *story = refused->worst;
    const char *found = grades_describe(arena, &story->review->found, GRADE_LOW);
    struct hurt *hurt = add_hurt(retro, WEIGHT_REFUSAL, &story_first_refusal(story)->place);

    hurt->title =
        arena_printf(arena, "The review of story %s requested changes", story_number(arena, story));
    hurt->action = "Have each story checked against its acceptance criteria, and against what "
                   "these reviews found, before it goes to review.";
    if (failing) {
        hurt->title =
            arena_printf(arena, "%s, with %s failing", hurt->title,
                         failing->tests_run >= failing->tests_failed
                             ? arena_printf(arena, "%" PRId64 " of %s", failing->tests_failed,
                                            phrase_count(arena, failing->tests_run, "test"))
                             : phrase_count(arena, failing->tests_failed, "test"));
        hurt->action = "Have the whole test suite pass before a story goes to review.";
    }
    if (*found)
        strings_add(arena, &hurt->details, arena_printf(arena, "Issues found: %s.", found));
    quote_issues(arena, hurt, story->review, GRADE_MEDIUM);
    strings_add(arena, &hurt->details,
                story_was_mended(story) ? "Its last review records the story as mended."
                                        : "No later approval was found.");
    name_others(arena, hurt, refused);
    hurt->cost = describe_spend(arena, story);
}

/* The worst is the one that reached review with most tests failing, then with most issues. */
static int find_refusals(struct retro *retro, struct error *err)
{
    ARRAY(struct failing_tests) rows = { 0 };
    struct map failing = { 0 };
    struct sufferers refused = { 0 };

    if (LOAD(retro->analysis, &rows, failing_columns,
             "review WHERE tests_failed > 0 AND " OF_PROJECT, err) < 0)
        return -1;
    for (size_t i = 0; i < rows.count; i++)
        map_put(retro->arena, &failing, rows.items[i].id, &rows.items[i]);
    for (size_t i = 0; i < retro->epic->stories.count; i++) {
        const struct story *story = retro->epic->stories.items[i];
        const struct review *refusal = story_first_refusal(story);

        if (!refusal)
            continue;
        const struct failing_tests *tests = map_get(&failing, refusal->place.id);

        count_in(retro->arena, &refused, story,
                 (tests ? smaller_known(tests->tests_failed, INT32_MAX) : 0) +
                     grades_severe(&story->review->found) + larger(story->review->rounds, 1));
    }
    if (refused.worst)
        tell_refusal(retro, &refused,
                     map_get(&failing, story_first_refusal(refused.worst)->place.id));
    return 0;
}

/* Many reviews mend what they find, and then approve. */
static void find_severe_issues(struct retro *retro)
{
    struct arena *arena = retro->arena;
    struct sufferers flawed = { 0 };

    for (size_t i = 0; i < retro->epic->stories.count; i++) {
        const struct story *story = retro->epic->stories.items[i];

        if (story->review && !story_first_refusal(story))
            count_in(arena, &flawed, story, grades_severe(&story->review->found));
    }
    if (!flawed.worst)
        return;
    const struct subject *subject = flawed.worst->review;
    struct hurt *hurt = add_hurt(retro, WEIGHT_ISSUES, &subject->place);
    const struct grades found = retro_add_up_reviews(retro->epic).found;

    hurt->title = arena_printf(
        arena, "The reviews on record list %s%s", found.of[GRADE_UNKNOWN] > 0 ? "at least " : "",
        phrase_count(arena, grades_severe(&found), "critical or high issue"));
    strings_add(arena, &hurt->details,
                arena_printf(arena, "Story %s had %s.", story_number(arena, flawed.worst),
                             grades_describe(arena, &subject->found, GRADE_HIGH)));
    const struct review *quoted = quote_issues(arena, hurt, subject, GRADE_HIGH);

    if (quoted)
        hurt->evidence = (struct evidence){ quoted->place.file, quoted->place.line };
    name_others(arena, hurt, &flawed);
    hurt->cost = describe_spend(arena, flawed.worst);
    hurt->action = "Add the severe issues that these reviews found to the notes that the next "
                   "stories are built from.";
}

static void find_late_fixes(struct retro *retro)
{
    struct arena *arena = retro->arena;
    struct sufferers fixed = { 0 };

    for (size_t i = 0; i < retro->epic->stories.count; i++)
        count_in(arena, &fixed, retro->epic->stories.items[i],
                 (int64_t)retro->epic->stories.items[i]->late_fixes.count);
    if (!fixed.worst)
        return;
    const struct story_commit *fix = &fixed.worst->late_fixes.items[0];
    const struct place commit = { .file = arena_printf(arena, "commit %s",
                                                       phrase_hash(arena, fix->place.id)) };
    struct hurt *hurt = add_hurt(retro, WEIGHT_LATE_FIX, &commit);

    hurt->title = arena_printf(arena, "Story %s was fixed %s after it was marked done",
                               story_number(arena, fixed.worst), phrase_times(arena, fixed.most));
    if (fix->subject)
        strings_add(arena, &hurt->details,
                    arena_printf(arena, "“%s”", text_shorten(arena, fix->subject, LONGEST_QUOTE)));
    name_others(arena, hurt, &fixed);
    hurt->cost = describe_spend(arena, fixed.worst);
    hurt->action = "Mark a story as done only once its review and its checks have passed.";
}

static bool has_problem(const struct results *results, const struct story *story)
{
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding->severity > SEVERITY_INFO && text_equal(finding->subject, story->place.id))
            return true;
    }
    return false;
}

/* A story that has a finding is told by that. */
static void find_unticked(struct retro *retro)
{
    struct arena *arena = retro->arena;
    struct sufferers unticked = { 0 };

    for (size_t i = 0; i < retro->epic->stories.count; i++) {
        const struct story *story = retro->epic->stories.items[i];

        if (story->progress == PROGRESS_DONE && story->items > 0 && is_known(story->items_ticked) &&
            !has_problem(retro->analysis->results, story))
            count_in(arena, &unticked, story, story->items - story->items_ticked);
    }
    if (!unticked.worst)
        return;
    struct hurt *hurt = add_hurt(retro, WEIGHT_UNTICKED, &unticked.worst->checklist);

    hurt->title = arena_printf(arena, "Story %s is marked done with %s tasks not ticked",
                               story_number(arena, unticked.worst),
                               phrase_of(arena, unticked.most, unticked.worst->items));
    name_others(arena, hurt, &unticked);
    hurt->action = "Tick the tasks that were done, and move the others to a story that is open.";
}

/* The first change that took its "done" back, or NULL. */
static const struct revision *find_reopening(const struct story *story)
{
    for (size_t i = 0; i < story->revisions.count; i++) {
        const struct revision *revision = &story->revisions.items[i];

        if (text_equal(revision->field, "status") &&
            progress_of(revision->old_value) == PROGRESS_DONE &&
            progress_of(revision->new_value) == PROGRESS_OPEN)
            return revision;
    }
    return NULL;
}

const char *story_describe_rework(struct arena *arena, const struct story *story)
{
    const struct revision *reopening = find_reopening(story);
    struct strings parts = { 0 };

    if (story->attempts.count > 1)
        strings_add(arena, &parts, phrase_count(arena, (int64_t)story->attempts.count, "attempt"));
    if (story->retries > 0)
        strings_add(arena, &parts, phrase_count(arena, story->retries, "chunk retry"));
    if (story->test_attempts > 1)
        strings_add(arena, &parts, phrase_count(arena, story->test_attempts, "test attempt"));
    if (story->rounds > larger((int64_t)story->attempts.count, 1))
        strings_add(arena, &parts, phrase_count(arena, story->rounds, "round"));
    if (reopening)
        strings_add(arena, &parts,
                    arena_printf(arena, "a reopening %s", place_when(arena, &reopening->place)));
    return phrase_list(arena, &parts, parts.count);
}

static void find_rework(struct retro *retro)
{
    struct arena *arena = retro->arena;
    struct sufferers tried = { 0 };

    for (size_t i = 0; i < retro->epic->stories.count; i++) {
        const struct story *story = retro->epic->stories.items[i];
        const int64_t tries = larger(larger((int64_t)story->attempts.count, story->rounds),
                                     larger(story->retries, story->test_attempts));

        if (story->progress != PROGRESS_SKIPPED && *story_describe_rework(arena, story))
            count_in(arena, &tried, story, larger(tries, 1));
    }
    if (!tried.worst)
        return;
    struct hurt *hurt = add_hurt(retro, WEIGHT_REWORK, &tried.worst->place);

    hurt->title = arena_printf(arena, "Story %s took %s", story_number(arena, tried.worst),
                               story_describe_rework(arena, tried.worst));
    if (tried.ids.count > 1)
        strings_add(arena, &hurt->details,
                    arena_printf(arena, "More than one try went into %s.",
                                 phrase_list(arena, &tried.ids, MOST_STORIES_NAMED)));
    hurt->cost = describe_spend(arena, tried.worst);
}

/* Done, though none of its attempts succeeded: they leave out the work that finished it. */
static bool was_finished_off_the_record(const struct story *story)
{
    for (size_t i = 0; i < story->attempts.count; i++) {
        if (!status_is_unsuccessful(story->attempts.items[i]->status))
            return false;
    }
    return story->progress == PROGRESS_DONE && story->attempts.count > 0;
}

static void find_slowest(struct retro *retro)
{
    struct arena *arena = retro->arena;
    struct sufferers timed = { 0 };
    struct sample times = { 0 };

    for (size_t i = 0; i < retro->epic->stories.count; i++) {
        const struct story *story = retro->epic->stories.items[i];

        if (story->duration_ms <= 0 || was_finished_off_the_record(story))
            continue;
        sample_add(arena, &times, story->duration_ms);
        count_in(arena, &timed, story, story->duration_ms);
    }
    const int64_t median_ms = sample_quantile(&times, 0.5);

    if (timed.worst && times.count >= FEWEST_FOR_A_MEDIAN && timed.most / SLOW_FACTOR >= median_ms)
        add_hurt(retro, WEIGHT_SLOW, &timed.worst->place)->title =
            arena_printf(arena, "Story %s took %s, where the median story took %s",
                         story_number(arena, timed.worst), phrase_duration(arena, timed.most),
                         phrase_duration(arena, median_ms));
}

static int64_t count_problems(const struct results *results, const struct rule *rule)
{
    int64_t count = 0;

    for (size_t i = 0; i < results->findings.count; i++)
        count += results->findings.items[i]->rule == rule &&
                 results->findings.items[i]->severity > SEVERITY_INFO;
    return count;
}

static void tell_finding(struct retro *retro, const struct finding *finding)
{
    struct arena *arena = retro->arena;
    const int64_t others = count_problems(retro->analysis->results, finding->rule) - 1;
    const bool is_pending = finding_is_pending(finding);
    const enum weight weight = finding->severity == SEVERITY_ERROR ? WEIGHT_ERROR : WEIGHT_WARNING;
    struct hurt *hurt = add_hurt(retro, is_pending ? weight : WEIGHT_REWORK, &(struct place){ 0 });

    hurt->finding = finding;
    hurt->title =
        arena_printf(arena, "%s%s%s", finding->title, finding->is_suspected ? " (suspected)" : "",
                     finding->is_resolved ? " (resolved since)" : "");
    if (others > 0)
        hurt->title =
            arena_printf(arena, "%s, and %" PRId64 " more of this kind", hurt->title, others);
    if (finding->summary)
        strings_add(arena, &hurt->details, finding->summary);
    if (finding->cause)
        strings_add(arena, &hurt->details,
                    arena_printf(arena, "%s: %s", finding->knows_cause ? "Cause" : "Likely cause",
                                 finding->cause));
    hurt->cost = finding->cost;
    hurt->action = is_pending ? finding->fix : NULL;
    if (finding->evidence.count > 0)
        hurt->evidence = finding->evidence.items[0];
}

/* The findings are ranked, so the first of each rule speaks for the others. */
static void add_findings(struct retro *retro)
{
    const struct results *results = retro->analysis->results;
    struct map told = { 0 };

    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding->severity > SEVERITY_INFO && map_add(retro->arena, &told, finding->rule->id))
            tell_finding(retro, finding);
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
    if (find_refusals(retro, err) < 0)
        return -1;
    add_findings(retro);
    find_severe_issues(retro);
    find_late_fixes(retro);
    find_rework(retro);
    find_slowest(retro);
    find_unticked(retro);
    ARRAY_SORT(&retro->hurts, heaviest_first);
    return 0;
}
