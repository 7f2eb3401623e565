/* An epic against those before it. One odd epic differs; it takes more to show a trend. */
#include <math.h>

#include "analyze/retro/retro.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    LONGEST_LABEL = 48,
    MOST_FIGURES = 5,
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
    MEASURE_FIRST_PASS,
    MEASURE_CHUNKS,
    MEASURE_RETRIES,
    MEASURE_ROUNDS,
    MEASURE_COST,
    MEASURE_TOKENS,
    MEASURE_COMMITS,
    MEASURE_COUNT
};

struct measure_kind {
    const char *label;
    const char *subject; /* of a sentence on the value that is compared */
    enum direction direction;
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
    [MEASURE_DONE] = { "Stories really done", "The share of stories really done", HIGHER_IS_BETTER,
                       UNIT_SHARE },
    [MEASURE_TIME] = { "Time", "The time per story", NEITHER_IS_BETTER, UNIT_DURATION_MS },
    [MEASURE_SPAN] = { "Calendar time", "The calendar time per story", NEITHER_IS_BETTER,
                       UNIT_DURATION_MS },
    [MEASURE_FIRST_PASS] = { "Passed their first review",
                             "The share of stories that passed their first review",
                             HIGHER_IS_BETTER, UNIT_SHARE },
    [MEASURE_CHUNKS] = { "Chunks that succeeded", "The share of chunks that succeeded",
                         HIGHER_IS_BETTER, UNIT_SHARE },
    [MEASURE_RETRIES] = { "Chunk retries", "The number of chunk retries per story", LOWER_IS_BETTER,
                          UNIT_COUNT },
    [MEASURE_ROUNDS] = { "Rounds", "The number of rounds per story", LOWER_IS_BETTER, UNIT_COUNT },
    [MEASURE_COST] = { "Cost", "The cost per story", NEITHER_IS_BETTER, UNIT_DOLLARS },
    [MEASURE_TOKENS] = { "Tokens", "The number of tokens per story", NEITHER_IS_BETTER,
                         UNIT_TOKENS },
    [MEASURE_COMMITS] = { "Commits", "The number of commits per story", NEITHER_IS_BETTER,
                          UNIT_COUNT },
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

struct rate measure_first_pass(const struct epic *epic)
{
    struct rate rate = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct subject *review = epic->stories.items[i]->review;

        if (review)
            rate_count_known(&rate, subject_passed_first(review));
    }
    return rate;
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
    const struct rate first_pass = measure_first_pass(epic);
    const int64_t commits =
        epic->joined.of[JOINED_COMMIT] > 0 ? epic->joined.of[JOINED_COMMIT] : UNKNOWN;
    const int64_t ended = totals->ended;
    const bool has_span =
        epic->duration_ms <= 0 && is_known(epic->start_ms) && epic->end_ms > epic->start_ms;
    const double span_ms = has_span ? (double)(epic->end_ms - epic->start_ms) : NAN;

    return (struct measures){ {
        [MEASURE_DONE] = share(arena, totals->really_done, ended),
        [MEASURE_TIME] = time_taken(arena, epic, ended),
        [MEASURE_SPAN] = per_story(arena, MEASURE_SPAN, span_ms, ended),
        [MEASURE_FIRST_PASS] = share(arena, first_pass.hits, first_pass.total),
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

/* Amounts depend on an epic's size, so only a share is up or down. */
static const char *relate(const struct measure_kind *kind, double then, double now)
{
    if (kind->unit != UNIT_SHARE || then == now)
        return "against";
    return now > then ? "up from" : "down from";
}

/* Without tests, chunks or reviews to hold them against, stories are only said to be done. */
static const char *label_of(const struct comparison *comparison, size_t id)
{
    bool is_checked = false;

    for (size_t i = 0; i < comparison->count; i++)
        is_checked |= comparison->epics[i]->totals.checked > 0;
    return id == MEASURE_DONE && !is_checked ? "Stories completed" : measure_kinds[id].label;
}

static bool is_unchecked_among_checked(const struct comparison *comparison)
{
    return comparison->count > 1 && comparison->epics[0]->totals.checked == 0 &&
           comparison->epics[1]->totals.checked > 0;
}

void retro_add_figures(const struct retro *retro)
{
    struct results *results = retro->analysis->results;
    struct arena *arena = &results->arena;
    const struct comparison comparison = compare(retro);

    for (size_t id = 0; id < MEASURE_COUNT && results->figures.count < MOST_FIGURES; id++) {
        const struct measure_kind *kind = &measure_kinds[id];
        const struct measure *now = &comparison.measures[0].of[id];
        const struct measure *then = &comparison.measures[1].of[id];

        if (!now->text)
            continue;
        struct key_figure *figure = ARRAY_PUSH(arena, &results->figures);

        *figure = (struct key_figure){ label_of(&comparison, id), now->text };
        if (id == MEASURE_DONE && is_unchecked_among_checked(&comparison)) {
            figure->label = "Stories completed";
            figure->detail = "nothing on record confirms it";
        }
        if (!then->text || figure->detail)
            continue;
        figure->comparison =
            arena_printf(arena, "%s %s in %s", relate(kind, then->value, now->value), then->text,
                         epic_label(arena, comparison.epics[1]));
        if (kind->unit == UNIT_SHARE)
            figure->tone = direction_tone(kind->direction, then->value, now->value);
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

static const char *conclude(struct arena *arena, const struct comparison *comparison,
                            size_t differences)
{
    const int64_t earlier = (int64_t)comparison->count - 1;
    const char *label = phrase_capitalised(arena, epic_label(arena, comparison->epics[0]));

    if (earlier < FEWEST_FOR_A_RANGE)
        return arena_printf(arena,
                            "With only %s on record, the figures can stand side by side, but "
                            "it is too early to say what is usual.",
                            phrase_count(arena, earlier, "earlier epic"));
    if (differences == 0)
        return arena_printf(arena, "%s is in line with the %" PRId64 " epics before it.", label,
                            earlier);
    return arena_printf(arena,
                        "%s differs from the %" PRId64
                        " epics before it in %s. One epic does not make a trend.",
                        label, earlier, phrase_count(arena, (int64_t)differences, "figure"));
}

static void add_table(struct arena *arena, struct section *section,
                      const struct comparison *comparison)
{
    struct dataset *table = dataset_new(arena, NULL);

    for (size_t i = 0; i < comparison->count; i++) {
        const struct epic *epic = comparison->epics[i];
        const char *label = phrase_capitalised(arena, epic_full_label(arena, epic));
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "Epic", text_shorten(arena, label, LONGEST_LABEL));
        row_text(row, NULL, "Ended", place_date(arena, &epic->place));
        for (size_t id = 0; id < MEASURE_COUNT; id++)
            row_figure(row, label_of(comparison, id), comparison->measures[i].of[id].text);
    }
    dataset_show(table, section, "This epic and those before it");
}

static void chart_time(struct arena *arena, struct section *section,
                       const struct comparison *comparison)
{
    const enum measure_id id =
        comparison->measures[0].of[MEASURE_TIME].text ? MEASURE_TIME : MEASURE_SPAN;

    if (comparison->count <= FEWEST_FOR_A_RANGE || isnan(comparison->measures[0].of[id].value))
        return;
    struct chart *chart =
        section_add_chart(arena, section, CHART_BARS,
                          arena_printf(arena, "%s per story, by epic", measure_kinds[id].label));
    struct chart_series *own = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *others = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_MUTED);

    chart->unit = UNIT_DURATION_MS;
    chart->description =
        "Each epic's time, divided by its stories that ended. The newest is first.";
    for (size_t i = 0; i < comparison->count; i++) {
        const double value = comparison->measures[i].of[id].value;
        const char *name = phrase_capitalised(arena, epic_label(arena, comparison->epics[i]));

        if (!isnan(value))
            chart_add_point(arena, i == 0 ? own : others, chart_add_bar(arena, chart, name, NULL),
                            value);
    }
}

void retro_write_comparison(const struct retro *retro, struct section *section)
{
    struct arena *arena = retro->analysis->arena;
    const struct comparison comparison = compare(retro);
    struct strings differences = { 0 };

    if (comparison.count == 1)
        return;
    for (enum measure_id id = 0; id < MEASURE_COUNT; id++) {
        const char *difference = describe_difference(arena, &comparison, id);

        if (difference)
            strings_add(arena, &differences, difference);
    }
    section->conclusion = conclude(arena, &comparison, differences.count);
    section_add_list(arena, section, "Where it differs", differences);
    chart_time(arena, section, &comparison);
    add_table(arena, section, &comparison);
}
