#include "analyze/turn_limits/rise.h"

#include <math.h>

#include "analyze/stats/stats.h"

/* More turns without more hits are a warning only from this ratio of medians on. */
static const double ratio_for_warning = 1.5;

int64_t runs_median_turns(struct arena *arena, const struct runs *runs)
{
    const struct survival needed = runs_survival(arena, runs);

    return known_or(survival_quantile(&needed, 0.5).estimate, needed.longest);
}

bool rise_is_harmful(struct arena *arena, const struct rise *rise)
{
    return rise->kind == SERIES_RATES ||
           (double)runs_median_turns(arena, &rise->during) >=
               ratio_for_warning * (double)runs_median_turns(arena, &rise->before);
}

static double value_of(const struct run *run, enum series_kind kind)
{
    return (double)(kind == SERIES_RATES ? run->hit : run->turns);
}

static const double *values_of(struct arena *arena, const struct runs *runs, enum series_kind kind)
{
    double *values = arena_array(arena, runs->count, sizeof *values);

    for (size_t i = 0; i < runs->count; i++)
        values[i] = value_of(runs->items[i], kind);
    return values;
}

/* Where the level that begins with the change ends: at its own end, or at the next fall. */
static size_t end_of_level(const struct changes *changes, size_t index, size_t count)
{
    const struct change *rise = &changes->items[index];

    if (rise->end < rise->to)
        return rise->end;
    for (size_t i = index + 1; i < changes->count; i++) {
        if (!changes->items[i].is_rise && changes->items[i].end == changes->items[i].to)
            return changes->items[i].start;
    }
    return count;
}

/* The latest rise. It must also be above all that came before, or it only ended a quiet spell. */
static struct rise find_rise(struct arena *arena, const struct runs *stretch, enum series_kind kind)
{
    struct runs measured = { 0 };
    struct rise rise = { kind };

    for (size_t i = 0; i < stretch->count; i++) {
        if (is_known(kind == SERIES_RATES ? stretch->items[i]->hit : stretch->items[i]->turns))
            *ARRAY_PUSH(arena, &measured) = stretch->items[i];
    }
    const double *values = values_of(arena, &measured, kind);
    const struct changes changes = changes_find(arena, values, measured.count, kind, FINDING_ALPHA);

    rise.p = changes.first_p;
    for (size_t i = 0, level_end = 0; i < changes.count; i++) {
        const size_t start = changes.items[i].start;
        const size_t end = end_of_level(&changes, i, measured.count);

        if (!changes.items[i].is_rise || start < level_end)
            continue;
        const double level_p = ranks_rise_p(arena, values, end, start);

        if (level_p >= FINDING_ALPHA)
            continue;
        level_end = end;
        rise = (struct rise){
            .kind = kind,
            .before = runs_slice(&measured, 0, start),
            .during = runs_slice(&measured, start, end),
            .later = runs_slice(&measured, end, measured.count),
            .p = changes.items[i].p,
            .values = values,
            .change = changes.items[i],
            .level_p = level_p,
        };
    }
    return rise;
}

static bool is_lasting(const struct rise *rise)
{
    return rise->during.count > 0 && rise->later.count == 0;
}

/* The search cannot give a p below 0.001. Ten times its shuffles reach 0.0001. */
static void sharpen(struct rise *rise)
{
    if (is_lasting(rise))
        rise->p = fmax(change_sharper_p(&rise->change, rise->values, rise->kind, ALERT_ALPHA),
                       rise->level_p);
}

/* More hits tell more than more turns, unless only the turns last, or are certain enough. */
struct rise rise_choose(struct arena *arena, const struct tenure *tenure)
{
    struct rise hits = find_rise(arena, &tenure->runs, SERIES_RATES);

    if (tenure->is_current)
        sharpen(&hits);
    if (hits.during.count > 0 &&
        (!tenure->is_current || (is_lasting(&hits) && hits.p <= BUILD_ALPHA)))
        return hits;
    struct rise turns = find_rise(arena, &tenure->runs, SERIES_AMOUNTS);

    if (tenure->is_current)
        sharpen(&turns);
    const bool is_clearer = is_lasting(&turns) && turns.p <= ALERT_ALPHA &&
                            (!is_lasting(&hits) || turns.p < hits.p) &&
                            rise_is_harmful(arena, &turns);

    return hits.during.count == 0 || is_clearer ? turns : hits;
}
