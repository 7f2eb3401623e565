/* What was planned, what was delivered and what it cost, against the earlier epics. */
#include <math.h>

#include "analyze/load.h"
#include "analyze/retro/retro.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/dataset.h"

enum {
    MOST_EPICS_SHOWN = 4,
    MOST_FIGURES = 5,
    MOST_SKIPS_TOLD = 5,
    MOST_EPICS_COMPARED = 10,
    FEWEST_FOR_A_RANGE = 3
};

/* So that a value just outside the earlier ones is not worth a sentence. */
#define RANGE_MARGIN 0.2

/* In the order in which they become key figures. */
enum measure_id {
    MEASURE_DONE,
    MEASURE_TIME,
    MEASURE_SPAN, /* from the first sign of work to the last, where no duration is recorded */
    MEASURE_COST,
    MEASURE_FIRST_PASS,
    MEASURE_SEVERE,
    MEASURE_CHUNKS,
    MEASURE_RETRIES,
    MEASURE_ROUNDS,
    MEASURE_TOKENS,
    MEASURE_COMMITS,
    MEASURE_COUNT
};

struct measure_kind {
    const char *label;
    const char *subject; /* of a sentence on the value that is compared */
    enum unit unit;
};

struct measure {
    const char *text; /* of the whole epic; NULL if it is not recorded */
    double value;     /* a share, or an amount per story, so that sizes do not matter; or NAN */
};

struct measures {
    struct measure of[MEASURE_COUNT];
};

static const struct measure_kind measure_kinds[MEASURE_COUNT] = {
    [MEASURE_DONE] = { "Stories done", "The share of stories done", UNIT_SHARE },
    [MEASURE_TIME] = { "Time", "The time per story", UNIT_DURATION_MS },
    [MEASURE_SPAN] = { "First to last record", "The calendar time per story", UNIT_DURATION_MS },
    [MEASURE_FIRST_PASS] = { "Passed their first review",
                             "The share of stories that passed their first review", UNIT_SHARE },
    [MEASURE_SEVERE] = { "Severe issues on record",
                         "The number of critical or high issues per story", UNIT_COUNT },
    [MEASURE_CHUNKS] = { "Chunks that succeeded", "The share of chunks that succeeded",
                         UNIT_SHARE },
    [MEASURE_RETRIES] = { "Chunk retries", "The number of chunk retries per story", UNIT_COUNT },
    [MEASURE_ROUNDS] = { "Rounds", "The number of rounds per story", UNIT_COUNT },
    [MEASURE_COST] = { "Cost", "The cost per story", UNIT_DOLLARS },
    [MEASURE_TOKENS] = { "Tokens", "The number of tokens per story", UNIT_TOKENS },
    [MEASURE_COMMITS] = { "Commits", "The number of commits per story", UNIT_COUNT },
};

static const struct measure not_recorded = { NULL, NAN };

static struct measure share(struct arena *arena, int64_t part, int64_t whole)
{
    if (!is_known(part) || whole <= 0)
        return not_recorded;
    return (struct measure){ phrase_of(arena, part, whole),
                             rate_share((struct rate){ part, whole }) };
}

static struct measure per_story(struct arena *arena, enum measure_id id, double amount,
                                int64_t stories)
{
    if (isnan(amount))
        return not_recorded;
    return (struct measure){ unit_format(arena, measure_kinds[id].unit, amount),
                             stories > 0 ? amount / (double)stories : NAN };
}

static double real_or_nan(int64_t amount)
{
    return is_known(amount) ? (double)amount : NAN;
}

struct review_totals retro_add_up_reviews(const struct epic *epic)
{
    struct review_totals totals = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];
        const struct subject *review = story->review;

        if (!review)
            continue;
        totals.stories++;
        totals.rounds += larger(review->rounds, 1);
        /* Issues without a grade do not show that none was severe. */
        totals.with_issues += grades_total(&review->found) > review->found.of[GRADE_UNKNOWN] ||
                              (review->has_issues && grades_total(&review->found) == 0);
        grades_add(&totals.found, &review->found);
        rate_count_known(&totals.first_pass,
                         story_first_refusal(story) ? 0 : subject_passed_first(review));
    }
    return totals;
}

/* A duration that someone wrote in afterwards is shown, but compared with nothing. */
static struct measure time_taken(struct arena *arena, const struct epic *epic, int64_t stories)
{
    if (epic->duration_ms <= 0)
        return not_recorded;
    if (epic->is_estimated)
        return (struct measure){
            arena_printf(arena, "%s (estimated)", phrase_duration(arena, epic->duration_ms)), NAN
        };
    return per_story(arena, MEASURE_TIME, (double)epic->duration_ms, stories);
}

static struct measures measures_of(struct arena *arena, const struct epic *epic)
{
    const struct epic_totals *totals = &epic->totals;
    const struct review_totals reviews = retro_add_up_reviews(epic);
    const double severe = reviews.with_issues > 0 ? (double)grades_severe(&reviews.found) : NAN;
    const int64_t commits =
        epic->joined.of[JOINED_COMMIT] > 0 ? epic->joined.of[JOINED_COMMIT] : UNKNOWN;
    const int64_t ended = totals->ended;
    const bool has_span = epic->duration_ms <= 0 && is_known(epic->start_ms) &&
                          epic->end_ms > epic->start_ms && !epic_end_is_upper_bound(epic);
    const double span_ms = has_span ? (double)(epic->end_ms - epic->start_ms) : NAN;

    return (struct measures){ {
        [MEASURE_DONE] = share(arena, totals->really_done, totals->stories),
        [MEASURE_TIME] = time_taken(arena, epic, ended),
        [MEASURE_SPAN] = per_story(arena, MEASURE_SPAN, span_ms, ended),
        [MEASURE_FIRST_PASS] = reviews.first_pass.total > 1
                                   ? share(arena, reviews.first_pass.hits, reviews.first_pass.total)
                                   : not_recorded,
        [MEASURE_SEVERE] = per_story(arena, MEASURE_SEVERE, severe, reviews.with_issues),
        [MEASURE_CHUNKS] = share(arena, totals->chunks_completed, totals->chunks_planned),
        [MEASURE_RETRIES] = per_story(arena, MEASURE_RETRIES, real_or_nan(totals->retries), ended),
        [MEASURE_ROUNDS] = per_story(arena, MEASURE_ROUNDS, real_or_nan(totals->rounds), ended),
        [MEASURE_COST] = per_story(arena, MEASURE_COST, totals->cost_usd, ended),
        [MEASURE_TOKENS] = per_story(arena, MEASURE_TOKENS, real_or_nan(totals->tokens), ended),
        [MEASURE_COMMITS] = per_story(arena, MEASURE_COMMITS, real_or_nan(commits), ended),
    } };
}

static const char *measure_format(struct arena *arena, enum measure_id id, double value)
{
    if (measure_kinds[id].unit == UNIT_COUNT)
        return arena_printf(arena, "%.1f", value);
    return unit_format(arena, measure_kinds[id].unit, value);
}

/* Newest first: the epic itself, then the earlier ones. */
struct comparison {
    const struct epic *epics[MOST_EPICS_COMPARED + 1];
    struct measures measures[MOST_EPICS_COMPARED + 1];
    size_t count;
};

static struct comparison compare(const struct retro *retro)
{
    struct comparison comparison = { .epics = { retro->epic }, .count = 1 };

    for (size_t i = retro->earlier.count; i-- > 0 && comparison.count <= MOST_EPICS_COMPARED;)
        comparison.epics[comparison.count++] = retro->earlier.items[i];
    for (size_t i = 0; i < comparison.count; i++)
        comparison.measures[i] = measures_of(retro->analysis->arena, comparison.epics[i]);
    return comparison;
}

static void add_figures(struct results *results, const struct comparison *comparison)
{
    struct arena *arena = &results->arena;

    for (size_t id = 0; id < MEASURE_COUNT && results->figures.count < MOST_FIGURES; id++) {
        const char *now = comparison->measures[0].of[id].text;
        const char *then = comparison->measures[1].of[id].text;

        if (now)
            *ARRAY_PUSH(arena, &results->figures) = (struct key_figure){
                measure_kinds[id].label, now,
                .comparison = then ? arena_printf(arena, "against %s in %s", then,
                                                  epic_label(arena, comparison->epics[1]))
                                   : NULL
            };
    }
}

/* NULL unless the value lies well outside the range of enough earlier epics. */
static const char *describe_difference(struct arena *arena, const struct comparison *comparison,
                                       enum measure_id id)
{
    const double value = comparison->measures[0].of[id].value;
    double low = NAN;
    double high = NAN;
    int64_t count = 0;

    for (size_t i = 1; i < comparison->count; i++) {
        const double earlier = comparison->measures[i].of[id].value;

        low = fmin(low, earlier);
        high = fmax(high, earlier);
        count += !isnan(earlier);
    }
    const bool is_outside = value < low * (1 - RANGE_MARGIN) || value > high * (1 + RANGE_MARGIN);

    if (count < FEWEST_FOR_A_RANGE || !is_outside)
        return NULL;
    const char *from = measure_format(arena, id, low);
    const char *to = measure_format(arena, id, high);

    return arena_printf(arena, "%s was %s, against %s in the %" PRId64 " epics before.",
                        measure_kinds[id].subject, measure_format(arena, id, value),
                        text_equal(from, to) ? from : arena_printf(arena, "%s to %s", from, to),
                        count);
}

/* The key figures already stand beside those of one earlier epic. */
static void add_table(struct arena *arena, struct section *section,
                      const struct comparison *comparison)
{
    struct dataset *table = dataset_new(arena, NULL);

    for (size_t i = 0; i < comparison->count && i < MOST_EPICS_SHOWN; i++) {
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "Epic", comparison->epics[i]->place.id);
        for (size_t id = 0; id < MEASURE_COUNT; id++) {
            if (comparison->measures[0].of[id].text)
                row_figure(row, measure_kinds[id].label, comparison->measures[i].of[id].text);
        }
    }
    if (comparison->count > 2)
        dataset_show(table, section, "This epic and those before it");
}

/* What a story's own file says of it. */
struct plan {
    const char *epic;
    const char *model;
    int64_t estimate_minutes;
};

static const struct column plan_columns[] = {
    COLUMN(struct plan, epic),
    COLUMN(struct plan, model),
    COLUMN(struct plan, estimate_minutes),
    { 0 },
};

/* Story files remark on their model in brackets, each in its own way. */
static void add_model(struct arena *arena, struct strings *models, const char *model)
{
    const char *name = text_trim(arena, arena_strndup(arena, model, strcspn(model, "(")));

    if (*name && !strings_contain(models, name))
        strings_add(arena, models, name);
}

static int tell_plan(const struct retro *retro, struct strings *lines, struct error *err)
{
    struct arena *arena = retro->arena;
    ARRAY(struct plan) plans = { 0 };
    struct strings models = { 0 };
    int64_t estimated = 0;
    double minutes = 0;

    if (LOAD(retro->analysis, &plans, plan_columns, "story WHERE " OF_PROJECT " ORDER BY id", err) <
        0)
        return -1;
    for (size_t i = 0; i < plans.count; i++) {
        const struct plan *plan = &plans.items[i];

        if (!text_equal(plan->epic, retro->epic->place.id))
            continue;
        estimated += plan->estimate_minutes > 0;
        minutes += (double)larger(plan->estimate_minutes, 0);
        if (plan->model)
            add_model(arena, &models, plan->model);
    }
    const char *estimate =
        arena_printf(arena, "; the estimates of %" PRId64 " come to at most %s", estimated,
                     unit_format(arena, UNIT_DURATION_MS, minutes * MINUTE_MS));

    strings_add(arena, lines,
                arena_printf(arena, "Planned: %s in the latest plan%s.",
                             phrase_count(arena, retro->epic->totals.stories, "story"),
                             estimated > 0 ? estimate : ""));
    if (models.count > 0)
        strings_add(arena, lines,
                    arena_printf(arena, "Models, as the stories name them: %s.",
                                 phrase_list(arena, &models, 2)));
    return 0;
}

static void tell_delivery(struct arena *arena, const struct epic *epic, struct strings *lines)
{
    struct rate ticked = { 0 };
    struct strings parts = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        ticked.hits += larger(story->items_ticked, 0);
        ticked.total += larger(story->items, 0);
        if (story->progress == PROGRESS_SKIPPED && story->reason && lines->count < MOST_SKIPS_TOLD)
            strings_add(arena, lines,
                        arena_printf(arena, "Skipped: %s, “%s”.", story->place.id,
                                     text_shorten(arena, story->reason, LONGEST_QUOTE)));
    }
    strings_add(arena, &parts, phrase_count(arena, epic->totals.completed, "story"));
    if (ticked.total > 0)
        strings_add(
            arena, &parts,
            arena_printf(arena, "%s tasks ticked", phrase_of(arena, ticked.hits, ticked.total)));
    if (epic->joined.of[JOINED_COMMIT] > 0)
        strings_add(arena, &parts, phrase_count(arena, epic->joined.of[JOINED_COMMIT], "commit"));
    strings_add(arena, lines,
                arena_printf(arena, "Delivered: %s.", strings_join(arena, &parts, ", ")));
}

static void tell_reviews(struct arena *arena, const struct epic *epic, struct strings *lines)
{
    const struct review_totals reviews = retro_add_up_reviews(epic);
    const char *graded = grades_describe(arena, &reviews.found, GRADE_UNKNOWN);
    const char *found =
        arena_printf(arena, ", with %s (%s)",
                     phrase_count(arena, grades_total(&reviews.found), "issue"), graded);

    if (reviews.stories > 0)
        strings_add(arena, lines,
                    arena_printf(arena, "Reviews on record: %s over %" PRId64 " of %s%s.",
                                 phrase_count(arena, reviews.rounds, "round"), reviews.stories,
                                 phrase_count(arena, epic->totals.stories, "story"),
                                 *graded ? found : ""));
}

int retro_write_opening(const struct retro *retro, struct section *section, struct error *err)
{
    struct arena *arena = retro->arena;
    const struct comparison comparison = compare(retro);
    struct strings lines = { 0 };

    if (tell_plan(retro, &lines, err) < 0)
        return -1;
    tell_delivery(arena, retro->epic, &lines);
    tell_reviews(arena, retro->epic, &lines);
    for (enum measure_id id = 0; id < MEASURE_COUNT; id++) {
        const char *difference = describe_difference(arena, &comparison, id);

        if (difference)
            strings_add(arena, &lines, difference);
    }
    section_add_list(arena, section, NULL, lines);
    add_table(arena, section, &comparison);
    add_figures(retro->analysis->results, &comparison);
    return 0;
}
