/* What was planned, what was delivered and what it cost, against the earlier epics. */
#include "analyze/retro/retro.h"
#include "base/timestamp.h"
#include "model/dataset.h"

enum {
    MOST_EPICS_SHOWN = 4,
    MOST_FIGURES = 5,
    MOST_SKIPS_TOLD = 5,
    MEASURE_COUNT = 11,
    MOST_EPICS_COMPARED = 10,
    FEWEST_FOR_A_RANGE = 3
};

/* So that a value just outside the earlier ones is not worth a sentence. */
#define RANGE_MARGIN 0.2

/* A figure of one epic. It is compared as a share or per story, so that sizes do not matter. */
struct measure {
    const char *label;
    const char *subject; /* of a sentence on the value that is compared */
    enum unit unit;
    double amount; /* NAN if it is not recorded */
    int64_t whole;
    bool is_estimated; /* someone wrote it in afterwards, so it is shown but not compared */
};

/* In the order in which they become key figures. */
struct measures {
    const struct epic *epic;
    struct measure of[MEASURE_COUNT];
};

struct review_totals retro_add_up_reviews(const struct epic *epic)
{
    struct review_totals totals = { 0 };

    for (const struct story *story = epic->stories; story; story = story->next) {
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

static double at_least(int64_t least, int64_t amount)
{
    return amount >= least ? (double)amount : NAN;
}

static struct measures measures_of(const struct epic *epic)
{
    const struct epic_totals *totals = &epic->totals;
    const struct review_totals reviews = retro_add_up_reviews(epic);
    const struct rate passed = reviews.first_pass;
    const int64_t ended = totals->ended;
    const bool has_span = epic->duration_ms <= 0 && is_known(epic->start_ms) &&
                          epic->end_ms > epic->start_ms && !epic->is_end_upper_bound;

    return (struct measures){
        epic,
        {
            { "Stories done", "The share of stories done", UNIT_SHARE, (double)totals->really_done,
              totals->stories },
            { "Time", "The time per story", UNIT_DURATION_MS, at_least(1, epic->duration_ms), ended,
              epic->is_estimated },
            { "First to last record", "The calendar time per story", UNIT_DURATION_MS,
              has_span ? (double)(epic->end_ms - epic->start_ms) : NAN, ended },
            { "Cost", "The cost per story", UNIT_DOLLARS, totals->cost_usd, ended },
            { "Passed their first review", "The share of stories that passed their first review",
              UNIT_SHARE, passed.total > 1 ? (double)passed.hits : NAN, passed.total },
            { "Severe issues on record", "The number of critical or high issues per story",
              UNIT_COUNT, reviews.with_issues > 0 ? (double)grades_severe(&reviews.found) : NAN,
              reviews.with_issues },
            { "Chunks that succeeded", "The share of chunks that succeeded", UNIT_SHARE,
              at_least(0, totals->chunks_completed), totals->chunks_planned },
            { "Chunk retries", "The number of chunk retries per story", UNIT_COUNT,
              at_least(0, totals->retries), ended },
            { "Rounds", "The number of rounds per story", UNIT_COUNT, at_least(0, totals->rounds),
              ended },
            { "Tokens", "The number of tokens per story", UNIT_TOKENS, at_least(0, totals->tokens),
              ended },
            { "Commits", "The number of commits per story", UNIT_COUNT,
              at_least(1, epic->joined.of[JOINED_COMMIT]), ended },
        }
    };
}

/* Of the whole epic; NULL if it is not recorded. */
static const char *text_of(struct arena *arena, const struct measure *measure)
{
    if (isnan(measure->amount))
        return NULL;
    if (measure->unit == UNIT_SHARE)
        return measure->whole > 0 ? phrase_of(arena, (int64_t)measure->amount, measure->whole)
                                  : NULL;
    return arena_printf(arena, "%s%s", unit_format(arena, measure->unit, measure->amount),
                        measure->is_estimated ? " (estimated)" : "");
}

static double value_of(const struct measure *measure)
{
    return measure->whole > 0 && !measure->is_estimated ? measure->amount / (double)measure->whole
                                                        : NAN;
}

static const char *format_value(struct arena *arena, enum unit unit, double value)
{
    return unit == UNIT_COUNT ? arena_printf(arena, "%.1f", value)
                              : unit_format(arena, unit, value);
}

/* Only if the first epic's value lies well outside the range of enough of the others. */
static void tell_difference(struct prose *lines, const struct measures *epics, size_t count,
                            size_t id)
{
    struct arena *arena = lines->arena;
    const struct measure *own = &epics[0].of[id];
    const double value = value_of(own);
    double low = NAN;
    double high = NAN;
    int64_t known = 0;

    for (size_t i = 1; i < count; i++) {
        const double earlier = value_of(&epics[i].of[id]);

        low = fmin(low, earlier);
        high = fmax(high, earlier);
        known += !isnan(earlier);
    }
    const char *from = format_value(arena, own->unit, low);
    const char *to = format_value(arena, own->unit, high);

    if (known >= FEWEST_FOR_A_RANGE &&
        (value < low * (1 - RANGE_MARGIN) || value > high * (1 + RANGE_MARGIN)))
        prose_add(lines, "%s was %s, against %s in the %" PRId64 " epics before.", own->subject,
                  format_value(arena, own->unit, value),
                  text_equal(from, to) ? from : arena_printf(arena, "%s to %s", from, to), known);
}

static void add_figures(struct results *results, const struct measures *own,
                        const struct measures *before)
{
    struct arena *arena = &results->arena;

    for (size_t id = 0; id < MEASURE_COUNT && results->figures.count < MOST_FIGURES; id++) {
        struct key_figure figure = { own->of[id].label, text_of(arena, &own->of[id]) };
        const char *then = before ? text_of(arena, &before->of[id]) : NULL;

        if (then)
            figure.comparison =
                arena_printf(arena, "against %s in %s", then, epic_label(arena, before->epic));
        if (figure.value)
            *ARRAY_PUSH(arena, &results->figures) = figure;
    }
}

static void add_row(struct row *row, const struct measures *own, const struct measures *shown)
{
    row_text(row, NULL, "Epic", shown->epic->place.id);
    for (size_t id = 0; id < MEASURE_COUNT; id++) {
        if (text_of(row->arena, &own->of[id]))
            row_figure(row, own->of[id].label, text_of(row->arena, &shown->of[id]));
    }
}

static void tell_plan(struct prose *lines, const struct epic *epic)
{
    struct arena *arena = lines->arena;
    struct strings models = { 0 };
    int64_t estimated = 0;
    double minutes = 0;

    for (const struct story *story = epic->stories; story; story = story->next) {
        /* Story files remark on their model in brackets, each in its own way. */
        const char *model = text_or(story->model, "");
        const char *name = text_trim(arena, arena_strndup(arena, model, strcspn(model, "(")));

        estimated += story->estimate_minutes > 0;
        minutes += (double)larger(story->estimate_minutes, 0);
        if (*name)
            strings_add_once(arena, &models, name);
    }
    const char *estimate =
        arena_printf(arena, "; the estimates of %" PRId64 " come to at most %s", estimated,
                     unit_format(arena, UNIT_DURATION_MS, minutes * MINUTE_MS));

    prose_add(lines, "Planned: %s in the latest plan%s.",
              phrase_count(arena, epic->totals.stories, "story"), estimated > 0 ? estimate : "");
    if (models.count > 0)
        prose_add(lines, "Models, as the stories name them: %s.", phrase_list(arena, &models, 2));
}

static void tell_delivery(struct prose *lines, const struct epic *epic)
{
    struct arena *arena = lines->arena;
    struct rate ticked = { 0 };
    struct prose delivered = { arena };

    for (const struct story *story = epic->stories; story; story = story->next) {
        ticked.hits += larger(story->items_ticked, 0);
        ticked.total += larger(story->items, 0);
        if (story->progress == PROGRESS_SKIPPED && story->reason &&
            lines->parts.count < MOST_SKIPS_TOLD)
            prose_add(lines, "Skipped: %s, “%s”.", story->place.id,
                      text_shorten(arena, story->reason, LONGEST_QUOTE));
    }
    prose_count(&delivered, epic->totals.completed, "story", 0);
    if (ticked.total > 0)
        prose_add(&delivered, "%s tasks ticked", phrase_of(arena, ticked.hits, ticked.total));
    prose_count(&delivered, epic->joined.of[JOINED_COMMIT], "commit", 1);
    prose_add(lines, "Delivered: %s.", strings_join(arena, &delivered.parts, ", "));
}

static void tell_reviews(struct prose *lines, const struct epic *epic)
{
    struct arena *arena = lines->arena;
    const struct review_totals reviews = retro_add_up_reviews(epic);
    const char *graded = grades_describe(arena, &reviews.found, GRADE_UNKNOWN);
    const char *issues = phrase_count(arena, grades_total(&reviews.found), "issue");

    if (reviews.stories > 0)
        prose_add(lines, "Reviews on record: %s over %" PRId64 " of %s%s.",
                  phrase_count(arena, reviews.rounds, "round"), reviews.stories,
                  phrase_count(arena, epic->totals.stories, "story"),
                  *graded ? arena_printf(arena, ", with %s (%s)", issues, graded) : "");
}

void retro_write_opening(const struct retro *retro, struct section *section)
{
    struct prose lines = { retro->arena };
    struct dataset *table = dataset_new(retro->arena, NULL);
    struct measures epics[MOST_EPICS_COMPARED + 1] = { measures_of(
        retro->epic) }; /* newest first */
    size_t count = 1;

    for (; count <= retro->earlier.count && count <= MOST_EPICS_COMPARED; count++)
        epics[count] = measures_of(retro->earlier.items[retro->earlier.count - count]);
    tell_plan(&lines, retro->epic);
    tell_delivery(&lines, retro->epic);
    tell_reviews(&lines, retro->epic);
    for (size_t id = 0; id < MEASURE_COUNT; id++)
        tell_difference(&lines, epics, count, id);
    section_add_list(retro->arena, section, NULL, lines.parts);
    add_figures(retro->analysis->results, &epics[0], count > 1 ? &epics[1] : NULL);
    for (size_t i = 0; i < count && i < MOST_EPICS_SHOWN; i++)
        add_row(dataset_add_row(table), &epics[0], &epics[i]);
    /* The key figures already stand beside those of one earlier epic. */
    if (count > 2)
        dataset_show(table, section, "This epic and those before it");
}
