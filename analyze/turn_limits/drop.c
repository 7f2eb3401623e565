#include "analyze/turn_limits/drop.h"

enum {
    LEAST_RUNS = 3,      /* on either side; with fewer, one odd run makes a finding */
    MOST_BASELINE = 200, /* older runs say little about the work at the time */
    LONGEST_GAP = 3      /* of runs under another limit, as from a branch that lacks the change */
};

static bool is_above_level(const struct drop *drop, int64_t limit)
{
    return limit > drop->new_limit && (!limits_are_alike(limit, drop->new_limit) ||
                                       2 * limit >= drop->new_limit + drop->old_limit);
}

static bool is_at_level(const struct drop *drop, const struct run *run)
{
    return run->limit_basis != LIMIT_FLOOR && !is_above_level(drop, run->limit) &&
           limits_are_alike(run->limit, drop->new_limit);
}

static bool is_raised(const struct drop *drop, const struct run *run)
{
    return is_above_level(drop, run->limit) ||
           (run->limit_basis == LIMIT_FLOOR && run->limit > drop->new_limit);
}

/* The old limit is back, or a raised one is hit no more often than the old one was. */
static bool is_over(const struct drop *drop, const struct runs *later)
{
    const int64_t highest = larger(runs_latest_limit(later), runs_latest_limit(&drop->recovery));
    const struct rate rate = runs_hit_rate(&drop->recovery);

    if (highest >= drop->old_limit)
        return true;
    return rate_rise_p(rate, runs_hit_rate(&drop->during)) < FINDING_ALPHA &&
           rate_rise_p(runs_hit_rate(&drop->before), rate) >= FINDING_ALPHA;
}

/* The limit is lower at `start` than just before. Gives the index after the last run under it. */
static size_t measure(struct arena *arena, const struct runs *limited, size_t start,
                      struct drop *drop)
{
    size_t first = start;
    size_t end = start;

    drop->old_limit = limited->items[start - 1]->limit;
    drop->new_limit = limited->items[start]->limit;
    while (first > 0 && start - first < MOST_BASELINE && is_raised(drop, limited->items[first - 1]))
        first--;
    for (size_t i = start; i < limited->count && i - end < LONGEST_GAP; i++) {
        if (is_at_level(drop, limited->items[i])) {
            *ARRAY_PUSH(arena, &drop->during) = limited->items[i];
            end = i + 1;
        }
    }
    const struct runs later = runs_slice(limited, end, limited->count);
    size_t recovered = 0;

    while (recovered < later.count && is_raised(drop, later.items[recovered]))
        recovered++;
    drop->before = runs_slice(limited, first, start);
    drop->recovery = runs_slice(&later, 0, recovered);
    drop->p = rate_rise_p(runs_hit_rate(&drop->before), runs_hit_rate(&drop->during));
    drop->is_over = is_over(drop, &later);
    return end;
}

/* Where limits are only inferred, a low one that was seen before is likely another job's. */
static bool is_familiar(const struct runs *limited, size_t start)
{
    for (size_t i = 0; limited->items[start - 1]->limit_basis >= LIMIT_INFERRED && i < start; i++) {
        if (run_was_stopped(limited->items[i]) &&
            limited->items[i]->limit == limited->items[start]->limit)
            return true;
    }
    return false;
}

static bool is_regression(const struct drop *drop)
{
    return drop->p < FINDING_ALPHA && runs_hit_rate(&drop->before).total >= LEAST_RUNS &&
           runs_hit_rate(&drop->during).hits >= LEAST_RUNS;
}

int64_t drop_old_limit(const struct drop *drop)
{
    return run_known_limit(runs_last(&drop->before));
}

bool drop_is_blamed(const struct drop *drop)
{
    return drop->blame.suspects.count > 0 && drop->blame.suspects.items[0].is_strong;
}

bool drop_is_confirmed(const struct drop *drop)
{
    return runs_last(&drop->before)->limit_basis < LIMIT_INFERRED || drop_is_blamed(drop);
}

double drop_finding_p(const struct drop *drop)
{
    return drop_is_confirmed(drop) ? 0 : drop->p;
}

bool drop_is_conflated(const struct drop *drop)
{
    bool is_seen = false;

    for (size_t i = 0; i < drop->during.count; i++) {
        const struct run *run = drop->during.items[i];

        if (is_known(run->outer_limit) && run->outer_limit != run->limit)
            return false;
        is_seen = is_seen || is_known(run->outer_limit);
    }
    return is_seen;
}

/* An inferred limit may be dated too early, so the first run that it stopped is the first bad one.
 */
static const struct run *first_bad_run(const struct drop *drop)
{
    for (size_t i = 0; i < drop->during.count; i++) {
        const struct run *run = drop->during.items[i];

        if (run->limit_basis != LIMIT_INFERRED || run->hit == 1)
            return run;
    }
    return runs_last(&drop->during);
}

static struct blame find_blame(struct analysis *analysis, const struct drop *drop)
{
    const struct blame_question question = {
        .project = drop->group->project,
        .role = drop->group->role,
        .path = drop->group->path,
        .old_limit = drop_old_limit(drop),
        .new_limit = drop->new_limit,
        .last_good = runs_last(&drop->before),
        .first_bad = first_bad_run(drop),
        .first_recovered = drop->recovery.count > 0 ? runs_first(&drop->recovery) : NULL,
    };

    return blame_find(analysis, &question);
}

void drops_find(struct analysis *analysis, struct run_group *group, const struct runs *series,
                struct drops *drops)
{
    struct arena *arena = analysis->arena;
    struct runs limited = { 0 };

    for (size_t i = 0; i < series->count; i++) {
        if (is_known(series->items[i]->limit))
            *ARRAY_PUSH(arena, &limited) = series->items[i];
    }
    for (size_t i = 1; i < limited.count;) {
        struct drop drop = { group, series };
        const size_t start = i++;

        if (!is_known(run_known_limit(limited.items[start])) ||
            limited.items[start]->limit >= limited.items[start - 1]->limit)
            continue;
        i = measure(arena, &limited, start, &drop);
        if (!is_regression(&drop) || is_familiar(&limited, start))
            continue;
        run_group_explain(arena, group, &drop.during);
        if (runs_are_shown(analysis, &drop.during) || runs_are_shown(analysis, &drop.recovery))
            drop.blame = find_blame(analysis, &drop);
        *ARRAY_PUSH(arena, drops) = drop;
    }
}
