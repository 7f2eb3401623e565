/* turn-limit-dropped: the limit fell, and hits rose. */
#include "analyze/turn_limits/diagnosis.h"
#include "base/buf.h"
#include "base/member.h"
#include "base/phrase.h"

enum {
    LEAST_RUNS = 3,      /* on either side; with fewer, one odd run makes a finding */
    MOST_BASELINE = 200, /* older runs say little about the work at the time */
    LONGEST_GAP = 3,     /* of runs under another limit, as from a branch that lacks the change */
    MOST_HITS_CITED = 10
};

/* Limits that scale with the task vary a little without anyone changing them. */
static const double same_level_ratio = 1.25;

struct drop {
    int64_t old_limit;
    int64_t new_limit;
    struct runs before;
    struct runs during;
    struct runs later;
    double p;
};

static bool is_above_level(const struct drop *drop, int64_t limit)
{
    return (double)limit > (double)drop->new_limit * same_level_ratio ||
           2 * limit >= drop->new_limit + drop->old_limit;
}

static bool is_at_level(const struct drop *drop, int64_t limit)
{
    return !is_above_level(drop, limit) &&
           (double)limit * same_level_ratio >= (double)drop->new_limit;
}

/* The limit is lower at `start` than just before. */
static struct drop measure_drop(struct arena *arena, const struct runs *limited, size_t start)
{
    struct drop drop = { limited->items[start - 1]->limit, limited->items[start]->limit };
    size_t first = start;
    size_t end = start;

    while (first > 0 && start - first < MOST_BASELINE &&
           is_above_level(&drop, limited->items[first - 1]->limit))
        first--;
    for (size_t i = start; i < limited->count && i - end < LONGEST_GAP; i++) {
        if (is_at_level(&drop, limited->items[i]->limit)) {
            *ARRAY_PUSH(arena, &drop.during) = limited->items[i];
            end = i + 1;
        }
    }
    drop.before = runs_slice(limited, first, start);
    drop.later = runs_slice(limited, end, limited->count);
    drop.p = rate_rise_p(runs_hit_rate(&drop.before), runs_hit_rate(&drop.during));
    return drop;
}

static bool is_regression(const struct drop *drop)
{
    return drop->p < FINDING_ALPHA && runs_hit_rate(&drop->before).total >= LEAST_RUNS &&
           runs_hit_rate(&drop->during).hits >= LEAST_RUNS;
}

/* The later runs for as long as the limit stayed raised. */
static struct runs recovery_of(const struct drop *drop)
{
    size_t end = 0;

    while (end < drop->later.count && is_above_level(drop, drop->later.items[end]->limit))
        end++;
    return runs_slice(&drop->later, 0, end);
}

/* The old limit is back, or a raised one is hit no more often than the old one was. */
static bool is_over(const struct drop *drop)
{
    const int64_t latest_limit = runs_latest_limit(&drop->later);
    struct runs recovery = recovery_of(drop);

    if (larger(latest_limit, runs_latest_limit(&recovery)) >= drop->old_limit)
        return true;
    const struct rate rate = runs_hit_rate(&recovery);

    return rate_rise_p(rate, runs_hit_rate(&drop->during)) < FINDING_ALPHA &&
           rate_rise_p(runs_hit_rate(&drop->before), rate) >= FINDING_ALPHA;
}

/* 1 if the inner limit was the outer one wherever both are known, 0 if not, else UNKNOWN. */
static int64_t conflation_in(const struct runs *runs)
{
    int64_t conflated = UNKNOWN;

    for (size_t i = 0; i < runs->count && conflated != 0; i++) {
        if (is_known(runs->items[i]->outer_limit))
            conflated = runs->items[i]->outer_limit == runs->items[i]->limit;
    }
    return conflated;
}

static void add_data(struct finding *finding, const struct drop *drop)
{
    const struct rate before = runs_hit_rate(&drop->before);
    const struct rate during = runs_hit_rate(&drop->during);

    member_set_integer(finding->data, "old_limit", drop->old_limit);
    member_set_integer(finding->data, "new_limit", drop->new_limit);
    member_set_integer(finding->data, "hits_before", before.hits);
    member_set_integer(finding->data, "runs_before", before.total);
    member_set_integer(finding->data, "hits_after", during.hits);
    member_set_integer(finding->data, "runs_after", during.total);
    member_set_flag(finding->data, "conflated", conflation_in(&drop->during) == 1);
    member_set_real(finding->data, "p", drop->p);
    member_add_array(finding->data, "suspects");
}

static const char *summarise(struct arena *arena, const struct drop *drop, bool is_resolved)
{
    const struct rate before = runs_hit_rate(&drop->before);
    const struct rate during = runs_hit_rate(&drop->during);
    const struct runs recovery = recovery_of(drop);
    const struct rate since = runs_hit_rate(&recovery);
    struct buf text = { 0 };

    buf_printf(&text, "Hits went from %s finished runs to %s (%s). It began %s.",
               phrase_of(arena, before.hits, before.total),
               phrase_of(arena, during.hits, during.total), phrase_p_value(arena, drop->p),
               place_when(arena, &drop->during.items[0]->place));
    if (recovery.count > 0)
        buf_printf(&text, " The limit was %s %" PRId64 " %s", is_resolved ? "back at" : "raised to",
                   recovery.items[0]->limit, place_when(arena, &recovery.items[0]->place));
    if (since.total > 0)
        buf_printf(&text, ", and %s runs hit it after that",
                   phrase_of(arena, since.hits, since.total));
    if (recovery.count > 0)
        buf_putc(&text, '.');
    return buf_finish(&text, arena);
}

static void explain(struct arena *arena, struct finding *finding, const struct drop *drop)
{
    const bool is_conflated = conflation_in(&drop->during) == 1;
    const struct survival needed = runs_survival(arena, &drop->before);
    const char *too_low =
        arena_printf(arena, "%s of the earlier runs needed more than %s.",
                     phrase_percent(arena, survival_at(&needed, drop->new_limit).surviving),
                     phrase_count(arena, drop->new_limit, "turn"));

    finding->cause = needed.count > 0 ? too_low : NULL;
    if (is_conflated)
        finding->cause = arena_printf(
            arena,
            "The inner limit (turns per call) equalled the outer limit (rounds per task), "
            "so one setting probably fed both. %s",
            needed.count > 0 ? too_low : "");
    if (finding->is_resolved)
        finding->fix = arena_printf(
            arena,
            "It is fixed. To keep it so, add a test that the limit passed to the agent is "
            "at least %" PRId64 "%s.",
            drop->old_limit, is_conflated ? " whatever the outer limit is" : "");
    else
        finding->fix = arena_printf(
            arena, "Set the limit back to %" PRId64 "%s.", drop->old_limit,
            is_conflated ? ", in a setting of its own that the outer limit does not feed" : "");
}

static void report_drop(struct analysis *analysis, struct run_group *group,
                        const struct runs *series, const struct drop *drop)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = diagnosis_begin(analysis, group, "turn-limit-dropped", &drop->during);
    const struct runs recovery = recovery_of(drop);
    const double share = rate_share(runs_hit_rate(&drop->during));

    finding->severity = share >= 0.25 ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->is_resolved = is_over(drop);
    finding->title =
        arena_printf(arena, "The turn limit%s fell from %" PRId64 " to %" PRId64,
                     run_group_where(analysis, group), drop->old_limit, drop->new_limit);
    finding->summary = summarise(arena, drop, finding->is_resolved);
    finding->chart = chart_turns(
        analysis, group, series, &drop->during,
        arena_printf(arena, "limit %" PRId64 " → %" PRId64, drop->old_limit, drop->new_limit));
    explain(arena, finding, drop);
    add_data(finding, drop);
    diagnosis_cite_hits(analysis, finding, &drop->during, 1);
    diagnosis_cite_last(analysis, finding, &drop->before, "before");
    if (conflation_in(&drop->during) == 1)
        diagnosis_cite_outer_limit(analysis, finding, &drop->during);
    diagnosis_cite_last(analysis, finding, &recovery, "after");
    diagnosis_cite_hits(analysis, finding, &drop->during, MOST_HITS_CITED);
}

void find_dropped_limits(struct analysis *analysis, struct run_group *group,
                         const struct runs *series)
{
    struct runs limited = { 0 };

    for (size_t i = 0; i < series->count; i++) {
        if (is_known(series->items[i]->limit))
            *ARRAY_PUSH(analysis->arena, &limited) = series->items[i];
    }
    for (size_t i = 1; i < limited.count; i++) {
        if (limited.items[i]->limit >= limited.items[i - 1]->limit)
            continue;
        const struct drop drop = measure_drop(analysis->arena, &limited, i);

        i = limited.count - drop.later.count - 1;
        if (!is_regression(&drop))
            continue;
        run_group_explain(analysis->arena, group, &drop.during);
        if (runs_are_shown(analysis, &drop.during))
            report_drop(analysis, group, series, &drop);
    }
}
