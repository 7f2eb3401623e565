#include "analyze/stats/stats.h"

#include <math.h>

#include "analyze/stats/changes_stretch.h"

enum {
    SEED = 1,
    ENOUGH_RIVALS = 10 /* shuffles as strong as the data: with so many, it shows no change */
};

/* Anything weaker is not worth a shuffle. */
static const double least_strength = 6;

struct search {
    struct arena *arena;
    const double *values;
    enum series_kind kind;
    int64_t shuffles;
    struct changes found;
};

struct verdict {
    struct part part;
    double p;
    bool is_change;
};

/* Besag and Clifford's sequential test: an unchanged stretch is given up after a few shuffles. */
static struct verdict test_by_shuffling(struct stretch *stretch, struct part part, int64_t shuffles)
{
    struct generator generator = { SEED };
    int64_t rivals = 0;

    for (int64_t done = 1; done <= shuffles; done++) {
        generator_shuffle(&generator, stretch->scores, stretch->count);
        rivals += stretch_reaches(stretch, part.strength);
        if (rivals == ENOUGH_RIVALS)
            return (struct verdict){ part, (double)rivals / (double)done, false };
    }
    return (struct verdict){ part, (double)(rivals + 1) / (double)(shuffles + 1), true };
}

static struct verdict test_piece(const struct search *search, size_t from, size_t to)
{
    struct arena scratch = { 0 };
    struct stretch stretch;
    struct verdict verdict = { .p = 1 };

    if (stretch_prepare(&stretch, &scratch, search->values + from, to - from, search->kind)) {
        const struct part part = stretch_strongest(&stretch);

        if (part.strength >= least_strength)
            verdict = test_by_shuffling(&stretch, part, search->shuffles);
    }
    arena_free(&scratch);
    return verdict;
}

/* Adds the changes within [from, to) in the order of their starts. Gives the p of its first test.
 */
static double search_piece(struct search *search, size_t from, size_t to)
{
    const struct verdict verdict = test_piece(search, from, to);

    if (!verdict.is_change)
        return verdict.p;
    const struct change change = {
        .from = from,
        .to = to,
        .start = from + verdict.part.start,
        .end = from + verdict.part.end,
        .strength = verdict.part.strength,
        .p = verdict.p,
        .is_rise = verdict.part.is_rise,
    };

    search_piece(search, from, change.start);
    *ARRAY_PUSH(search->arena, &search->found) = change;
    search_piece(search, change.start, change.end);
    search_piece(search, change.end, to);
    return verdict.p;
}

static int64_t shuffles_for(double alpha)
{
    if (!(alpha > 0 && alpha < 1))
        bug("a significance level of %g is not between 0 and 1", alpha);
    return llround(ENOUGH_RIVALS / alpha) - 1;
}

struct changes changes_find(struct arena *arena, const double *values, size_t count,
                            enum series_kind kind, double alpha)
{
    if (count == 0)
        return (struct changes){ .first_p = 1 };
    struct search search = {
        .arena = arena,
        .values = values,
        .kind = kind,
        .shuffles = shuffles_for(alpha),
    };
    const double first_p = search_piece(&search, 0, count);

    search.found.first_p = first_p;
    return search.found;
}

double change_sharper_p(const struct change *change, const double *values, enum series_kind kind,
                        double alpha)
{
    const struct search search = { .values = values,
                                   .kind = kind,
                                   .shuffles = shuffles_for(alpha) };

    return test_piece(&search, change->from, change->to).p;
}
