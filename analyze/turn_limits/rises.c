/* turn-limit-hits-rose: under an unchanged limit, runs hit it more often or take more turns. */
#include <math.h>

#include "analyze/turn_limits/turn_limits.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_RUNS_SCANNED = 6,
    MOST_RUNS_SCANNED = 400
};

static const double tolerated_false_share = 0.05;

/* More turns without more hits are a warning only from this ratio of medians on. */
static const double ratio_for_warning = 1.5;

struct rise {
    enum series_kind kind;
    struct runs before;
    struct runs during; /* empty if nothing rose */
    struct runs later;  /* at a lower level again */
    double p;
    const double *values; /* that were scanned */
    struct change change;
    double level_p; /* of its level against all that came before */
};

/* Runs under one limit. */
struct period {
    struct runs runs;
    size_t number; /* among those of its series */
    bool is_current;
};

/* Of what they needed; the most that one took, if over half were cut off. */
static int64_t runs_median_turns(struct arena *arena, const struct runs *runs)
{
    const struct survival needed = runs_survival(arena, runs);

    return known_or(survival_quantile(&needed, 0.5).estimate, needed.longest);
}

static bool rise_is_harmful(struct arena *arena, const struct rise *rise)
{
    return rise->kind == SERIES_RATES ||
           (double)runs_median_turns(arena, &rise->during) >=
               ratio_for_warning * (double)runs_median_turns(arena, &rise->before);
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
    double *values = arena_array(arena, stretch->count, sizeof *values);
    struct rise rise = { kind };

    for (size_t i = 0; i < stretch->count; i++) {
        const int64_t value =
            kind == SERIES_RATES ? stretch->items[i]->hit : stretch->items[i]->used;

        if (is_known(value)) {
            values[measured.count] = (double)value;
            *ARRAY_PUSH(arena, &measured) = stretch->items[i];
        }
    }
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

/*
 * More hits tell more than more turns, unless only the turns last, or are certain enough.
 * If nothing rose, `p` is that of the search.
 */
static struct rise rise_choose(struct arena *arena, const struct period *period)
{
    struct rise hits = find_rise(arena, &period->runs, SERIES_RATES);

    if (period->is_current)
        sharpen(&hits);
    if (hits.during.count > 0 &&
        (!period->is_current || (is_lasting(&hits) && hits.p <= BUILD_ALPHA)))
        return hits;
    struct rise turns = find_rise(arena, &period->runs, SERIES_AMOUNTS);

    if (period->is_current)
        sharpen(&turns);
    const bool is_clearer = is_lasting(&turns) && turns.p <= ALERT_ALPHA &&
                            (!is_lasting(&hits) || turns.p < hits.p) &&
                            rise_is_harmful(arena, &turns);

    return hits.during.count == 0 || is_clearer ? turns : hits;
}

/* Such runs may stand in any order, such as that of their tasks' names. */
static bool is_undated(const struct rise *rise)
{
    return runs_first(&rise->during)->place.clock != CLOCK_DATED;
}

static const char *model_of(const struct run *run)
{
    return run->model;
}

static const char *epic_of(const struct run *run)
{
    return run->epic;
}

/* The one value that the runs have, or NULL if they have none or several. */
static const char *shared_text(const struct runs *runs, const char *(*text_of)(const struct run *))
{
    const char *shared = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const char *text = text_of(runs->items[i]);

        if (i > 0 && !text_equal(text, shared))
            return NULL;
        shared = text;
    }
    return shared;
}

static void explain(struct arena *arena, struct finding *finding, const struct rise *rise)
{
    const struct runs just_before = runs_latest(&rise->before, 5);
    const char *old_model = shared_text(&just_before, model_of);
    const char *new_model = shared_text(&rise->during, model_of);
    const char *epic = shared_text(&rise->during, epic_of);
    const struct advice advice = runs_advice(arena, &measure_of_turns, &rise->during);

    finding->cause =
        "The limit did not change, so the work, the prompt, the tools or the model did.";
    if (old_model && new_model && !text_equal(old_model, new_model)) {
        finding->cause =
            arena_printf(arena, "The model changed then, from %s to %s.", old_model, new_model);
    } else if (epic) {
        /* An epic's runs resemble each other, so one odd epic passes the test too easily. */
        finding->cause =
            arena_printf(arena, "All these runs are of %s, so that epic may simply differ.", epic);
        finding->severity = SEVERITY_INFO;
        finding->is_suspected = true;
        finding->p = 1;
    }
    if (finding->is_resolved)
        finding->fix = "It is over, and the limit can stay as it is.";
    else
        finding->fix =
            arena_printf(arena, "Fit the limit to what runs have needed since it began. %s",
                         advice_sentence(arena, &advice));
}

static void describe(const struct analysis *analysis, struct finding *finding,
                     const struct run_group *group, const struct rise *rise)
{
    struct arena *arena = analysis->arena;
    const struct rate before = runs_hit_rate(&rise->before);
    const struct rate during = runs_hit_rate(&rise->during);
    const int64_t median_before = runs_median_turns(arena, &rise->before);
    const int64_t median_during = runs_median_turns(arena, &rise->during);
    const char *when = place_when(arena, &runs_first(&rise->during)->place);

    if (rise->kind == SERIES_RATES) {
        finding->title =
            arena_printf(arena, "Hits of the turn limit%s rose, though the limit did not change",
                         run_group_where(analysis, group));
        finding->summary = arena_printf(
            arena, "They went from %s finished runs to %s (%s). It began %s.",
            phrase_of(arena, before.hits, before.total),
            phrase_of(arena, during.hits, during.total), phrase_p_value(arena, rise->p), when);
    } else {
        finding->title =
            arena_printf(arena, "The median of turns%s rose from %" PRId64 " to %" PRId64,
                         run_group_where(analysis, group), median_before, median_during);
        finding->summary = arena_printf(
            arena, "That is over %zu runs before and %zu after (%s). It began %s.",
            rise->before.count, rise->during.count, phrase_p_value(arena, rise->p), when);
    }
    finding->is_suspected = is_undated(rise);
    finding->p = is_undated(rise) ? 1 : rise->p;
    if (finding->is_suspected || !rise_is_harmful(arena, rise))
        finding->severity = SEVERITY_INFO;
    member_set_text(finding->data, "measure", rise->kind == SERIES_RATES ? "hits" : "turns");
    member_set_integer(finding->data, "hits_before", before.hits);
    member_set_integer(finding->data, "runs_before", (int64_t)rise->before.count);
    member_set_integer(finding->data, "hits_after", during.hits);
    member_set_integer(finding->data, "runs_after", (int64_t)rise->during.count);
    member_set_integer(finding->data, "median_before", median_before);
    member_set_integer(finding->data, "median_after", median_during);
    member_set_real(finding->data, "p", rise->p);
}

static void scan_period(struct analysis *analysis, struct run_group *group,
                        const struct runs *series, const struct period *period, struct scans *scans)
{
    if (period->runs.count < LEAST_RUNS_SCANNED)
        return;
    struct arena *arena = analysis->arena;
    const struct rise rise = rise_choose(arena, period);

    *ARRAY_PUSH(arena, &scans->p) = rise.p;
    *ARRAY_PUSH(arena, &scans->findings) = NULL;
    if (rise.later.count > 0)
        run_group_explain(arena, group, &rise.during);

    if (!runs_are_shown(analysis, &rise.during) ||
        (is_undated(&rise) && !rise_is_harmful(arena, &rise)))
        return;
    /* Where the rise began is an estimate that moves with each new run, so the id leaves it out. */
    const char *key =
        arena_printf(arena, "%d.%zu", (int)runs_first(series)->place.clock, period->number);
    struct finding *finding =
        diagnosis_begin(analysis, group, "turn-limit-hits-rose", &rise.during, key);

    scans->findings.items[scans->findings.count - 1] = finding;
    finding->is_resolved = rise.later.count > 0 || !period->is_current;
    describe(analysis, finding, group, &rise);
    explain(arena, finding, &rise);
    finding->chart = chart_usage(analysis, group, series, &rise.during,
                                 rise.kind == SERIES_RATES ? "more hits" : "more turns");
    diagnosis_cite_hits(analysis, finding, &rise.during, 1);
    analysis_cite(analysis, finding, &runs_first(&rise.during)->place,
                  "the first run at the higher level");
    diagnosis_cite_last(analysis, finding, &rise.before, "before");
}

void find_rising_hits(struct analysis *analysis, struct run_group *group, const struct runs *series,
                      struct scans *scans)
{
    const size_t first_scanned = series->count - runs_latest(series, MOST_RUNS_SCANNED).count;
    struct period period = { 0 };
    int64_t limit = UNKNOWN;

    for (size_t i = 0; i < series->count; i++) {
        struct run *run = series->items[i];

        if (is_known(limit) && is_known(run->limit) && !limits_are_alike(limit, run->limit)) {
            scan_period(analysis, group, series, &period, scans);
            period = (struct period){ .number = period.number + 1 };
            limit = UNKNOWN;
        }
        limit = known_or(limit, run->limit);
        if (i >= first_scanned && !run_group_has_explained(group, run))
            *ARRAY_PUSH(analysis->arena, &period.runs) = run;
    }
    period.is_current = true;
    scan_period(analysis, group, series, &period, scans);
}

void scans_weigh(struct arena *arena, struct scans *scans)
{
    adjust_for_many(arena, scans->p.items, scans->p.count);
    for (size_t i = 0; i < scans->findings.count; i++) {
        struct finding *finding = scans->findings.items[i];

        if (!finding)
            continue;
        member_set_real(finding->data, "q", scans->p.items[i]);
        if (scans->p.items[i] > tolerated_false_share) {
            finding->is_suspected = true;
            finding->caveat = arena_printf(
                arena, "Among the %zu series that were searched, chance could give one like this.",
                scans->p.count);
        }
    }
}
