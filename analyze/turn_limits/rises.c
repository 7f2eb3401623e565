/* turn-limit-hits-rose: under an unchanged limit, runs hit it more often or take more turns. */
#include "analyze/turn_limits/turn_limits.h"

enum {
    LEAST_RUNS_SCANNED = 6,
    MOST_RUNS_SCANNED = 400,
    RUNS_JUST_BEFORE = 5
};

static const double tolerated_false_share = 0.05;

/* More turns without more hits are a warning only from this ratio of medians on. */
static const double ratio_for_warning = 1.5;
/* Runs of the same weeks resemble each other, so healthy work drifts this far whatever p says. */
static const double ratio_of_drift = 1.75;

struct rise {
    enum series_kind kind;
    struct runs before;
    struct runs during; /* empty if nothing rose, and `p` is then that of the search */
    double p;
    bool is_lasting; /* no lower level has followed */
};

/* Of what they needed; the most that one took, if over half were cut off. */
static int64_t median_turns(const struct runs *runs)
{
    const struct advice advice = runs_advice(FIRST(*runs)->group->arena, &measure_of_turns, runs);

    return known_or(advice.p50.estimate, advice.needed.longest);
}

static bool reaches(const struct rise *rise, double ratio)
{
    return rise->kind == SERIES_RATES ||
           (double)median_turns(&rise->during) >= ratio * (double)median_turns(&rise->before);
}

static bool is_harmful(const struct rise *rise)
{
    return reaches(rise, ratio_for_warning);
}

static bool may_be_drift(const struct rise *rise)
{
    return !reaches(rise, ratio_of_drift) &&
           rate_rise_p(runs_hit_rate(&rise->before), runs_hit_rate(&rise->during)) > ALERT_ALPHA;
}

/* Where the level that begins with the change ends: at its own end, or at the next fall. */
static size_t end_of_level(const struct changes *changes, size_t index, size_t count)
{
    if (changes->items[index].end < changes->items[index].to)
        return changes->items[index].end;
    for (size_t i = index + 1; i < changes->count; i++) {
        if (!changes->items[i].is_rise && changes->items[i].end == changes->items[i].to)
            return changes->items[i].start;
    }
    return count;
}

/* The latest rise. It must also be above all that came before, or it only ended a quiet spell. */
static struct rise find_rise(struct arena *arena, const struct runs *period, enum series_kind kind,
                             bool is_current)
{
    struct runs measured = { 0 };
    double *values = arena_array(arena, period->count, sizeof *values);

    for (size_t i = 0; i < period->count; i++) {
        const int64_t value = kind == SERIES_RATES ? period->items[i]->hit : period->items[i]->used;

        values[measured.count] = (double)value;
        if (is_known(value))
            *ARRAY_PUSH(arena, &measured) = period->items[i];
    }
    const struct changes changes = changes_find(arena, values, measured.count, kind, FINDING_ALPHA);
    struct rise rise = { kind, .p = changes.first_p };

    for (size_t i = 0; i < changes.count; i++) {
        const struct change *change = &changes.items[i];
        const size_t end = end_of_level(&changes, i, measured.count);
        const double level_p = ranks_rise_p(arena, values, end, change->start);

        if (!change->is_rise || change->start < rise.before.count + rise.during.count ||
            level_p >= FINDING_ALPHA)
            continue;
        rise = (struct rise){ kind, runs_slice(&measured, 0, change->start),
                              runs_slice(&measured, change->start, end), change->p,
                              end == measured.count };
        /* The search cannot give a p below 0.001. Ten times its shuffles reach 0.0001. */
        if (is_current && rise.is_lasting)
            rise.p = fmax(change_sharper_p(change, values, kind, ALERT_ALPHA), level_p);
    }
    return rise;
}

/* More hits tell more than more turns, unless only the turns last, or are certain enough. */
static struct rise choose_rise(struct arena *arena, const struct runs *period, bool is_current)
{
    const struct rise hits = find_rise(arena, period, SERIES_RATES, is_current);

    if (hits.during.count > 0 && (!is_current || (hits.is_lasting && hits.p <= BUILD_ALPHA)))
        return hits;
    const struct rise turns = find_rise(arena, period, SERIES_AMOUNTS, is_current);
    const bool is_clearer = turns.is_lasting && turns.p <= ALERT_ALPHA &&
                            (!hits.is_lasting || turns.p < hits.p) && is_harmful(&turns);

    return hits.during.count == 0 || is_clearer ? turns : hits;
}

static void explain(struct arena *arena, struct finding *finding, const struct rise *rise)
{
    const struct runs just_before = runs_latest(&rise->before, RUNS_JUST_BEFORE);
    const struct advice advice = runs_advice(arena, &measure_of_turns, &rise->during);
    /* Each stays only if all those runs share it. */
    const char *old_model = FIRST(just_before)->model;
    const char *new_model = FIRST(rise->during)->model;
    const char *epic = FIRST(rise->during)->epic;

    for (size_t i = 0; i < just_before.count; i++)
        old_model = text_equal(just_before.items[i]->model, old_model) ? old_model : NULL;
    for (size_t i = 0; i < rise->during.count; i++) {
        new_model = text_equal(rise->during.items[i]->model, new_model) ? new_model : NULL;
        epic = text_equal(rise->during.items[i]->epic, epic) ? epic : NULL;
    }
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

static void describe(const struct group *group, struct finding *finding, const struct rise *rise)
{
    struct arena *arena = group->arena;
    const struct rate before = runs_hit_rate(&rise->before);
    const struct rate during = runs_hit_rate(&rise->during);
    const char *when = place_when(arena, &FIRST(rise->during)->place);

    if (rise->kind == SERIES_RATES) {
        finding->title = arena_printf(
            arena, "Hits of the turn limit%s rose, though the limit did not change", group->where);
        finding->summary =
            arena_printf(arena, "They went from %s finished runs to %s (%s). It began %s.",
                         rate_phrase(arena, before), rate_phrase(arena, during),
                         phrase_p_value(arena, rise->p), when);
    } else {
        finding->title =
            arena_printf(arena, "The median of turns%s rose from %" PRId64 " to %" PRId64,
                         group->where, median_turns(&rise->before), median_turns(&rise->during));
        finding->summary = arena_printf(
            arena, "That is over %zu runs before and %zu after (%s). It began %s.",
            rise->before.count, rise->during.count, phrase_p_value(arena, rise->p), when);
    }
    member_set_text(finding->data, "measure", rise->kind == SERIES_RATES ? "hits" : "turns");
    member_set_integer(finding->data, "hits_before", before.hits);
    member_set_integer(finding->data, "runs_before", (int64_t)rise->before.count);
    member_set_integer(finding->data, "hits_after", during.hits);
    member_set_integer(finding->data, "runs_after", (int64_t)rise->during.count);
    member_set_integer(finding->data, "median_before", median_turns(&rise->before));
    member_set_integer(finding->data, "median_after", median_turns(&rise->during));
    member_set_real(finding->data, "p", rise->p);
}

/* A period is the runs under one limit. Its number counts those of its series. */
static void scan_period(const struct runs *period, size_t number, bool is_current,
                        struct scans *scans)
{
    if (period->count < LEAST_RUNS_SCANNED)
        return;
    struct group *group = FIRST(*period)->group;
    const enum clock clock = FIRST(*period)->place.clock;
    const struct rise rise = choose_rise(group->arena, period, is_current);

    *ARRAY_PUSH(group->arena, &scans->p) = rise.p;
    *ARRAY_PUSH(group->arena, &scans->findings) = NULL;
    if (!rise.is_lasting)
        runs_explain(&rise.during);
    if (!runs_are_shown(&rise.during) || (clock != CLOCK_DATED && !is_harmful(&rise)))
        return;
    /* Where the rise began is an estimate that moves with each new run, so the id leaves it out. */
    const char *key = arena_printf(group->arena, "%d.%zu", (int)clock, number);
    struct finding *finding = diagnosis_begin(group, "hits-rose", &rise.during, key);

    LAST(scans->findings) = finding;
    finding->is_resolved = !rise.is_lasting || !is_current;
    /* Undated runs may stand in any order, such as that of their tasks' names. */
    finding->is_suspected = clock != CLOCK_DATED;
    finding->p = finding->is_suspected ? 1 : rise.p;
    if (finding->is_suspected || !is_harmful(&rise))
        finding->severity = SEVERITY_INFO;
    else
        finding->is_slight = may_be_drift(&rise);
    describe(group, finding, &rise);
    explain(group->arena, finding, &rise);
    finding->chart =
        chart_usage(&rise.during, rise.kind == SERIES_RATES ? "more hits" : "more turns");
    cite_hits(finding, &rise.during, 1);
    analysis_cite(group->analysis, finding, &FIRST(rise.during)->place,
                  "the first run at the higher level");
    cite_last(finding, &rise.before, "before");
}

void find_rising_hits(const struct runs *series, struct scans *scans)
{
    struct runs period = { 0 };
    size_t number = 0;
    int64_t limit = UNKNOWN;

    for (size_t i = 0; i < series->count; i++) {
        struct run *run = series->items[i];

        limit = known_or(limit, run->limit);
        if (is_known(run->limit) && !limits_are_alike(limit, run->limit)) {
            scan_period(&period, number++, false, scans);
            period = (struct runs){ 0 };
            limit = run->limit;
        }
        if (i + MOST_RUNS_SCANNED >= series->count && !run->is_explained)
            *ARRAY_PUSH(run->group->arena, &period) = run;
    }
    scan_period(&period, number, true, scans);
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
