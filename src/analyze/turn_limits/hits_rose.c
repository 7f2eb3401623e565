/* turn-limit-hits-rose: under an unchanged limit, runs hit it more often or take more turns. */
#include "analyze/stats/changes.h"
#include "analyze/stats/multiple.h"
#include "analyze/stats/ranks.h"
#include "analyze/turn_limits/advice.h"
#include "analyze/turn_limits/diagnosis.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_RUNS_SCANNED = 6,
    MOST_RUNS_SCANNED = 400
};

/* More turns without more hits are a warning only from this ratio of medians on. */
static const double ratio_for_warning = 1.5;
static const double tolerated_false_share = 0.05;

struct rise {
    enum series_kind kind;
    struct runs before;
    struct runs during; /* empty if nothing rose */
    struct runs later;  /* at a lower level again */
    double p;
};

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

        if (!changes.items[i].is_rise || start < level_end ||
            ranks_rise_p(arena, values, end, start) >= FINDING_ALPHA)
            continue;
        level_end = end;
        rise =
            (struct rise){ kind, runs_slice(&measured, 0, start), runs_slice(&measured, start, end),
                           runs_slice(&measured, end, measured.count), changes.items[i].p };
    }
    return rise;
}

static int64_t median_turns(struct arena *arena, const struct runs *runs)
{
    const struct survival needed = runs_survival(arena, runs);

    return known_or(survival_quantile(&needed, 0.5).estimate, needed.longest);
}

static bool is_harmful(struct arena *arena, const struct rise *rise)
{
    return rise->kind == SERIES_RATES ||
           (double)median_turns(arena, &rise->during) >=
               ratio_for_warning * (double)median_turns(arena, &rise->before);
}

/* Such runs may stand in any order, such as that of their tasks' names. */
static bool is_undated(const struct rise *rise)
{
    return runs_first(&rise->during)->place.clock != CLOCK_DATED;
}

/* The one value that the runs have, or NULL if they have none or several. */
static const char *shared_text(const struct runs *runs, size_t offset)
{
    const char *shared = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const char *text = *(const char *const *)((const char *)runs->items[i] + offset);

        if (i > 0 && !text_equal(text, shared))
            return NULL;
        shared = text;
    }
    return shared;
}

static void explain(struct arena *arena, struct finding *finding, const struct rise *rise)
{
    const struct runs just_before = runs_latest(&rise->before, 5);
    const char *old_model = shared_text(&just_before, offsetof(struct run, model));
    const char *new_model = shared_text(&rise->during, offsetof(struct run, model));
    const char *epic = shared_text(&rise->during, offsetof(struct run, epic));
    const struct advice advice = advise(arena, &rise->during);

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
    }
    if (finding->is_resolved)
        finding->fix = "It is over. If you know what changed at both ends, keep a note of it.";
    else
        finding->fix = arena_printf(
            arena,
            "Look at what changed %s. If the extra turns are useful work, fit the limit to it. %s",
            place_when(arena, &runs_first(&rise->during)->place), advice_sentence(arena, &advice));
}

static void describe(const struct analysis *analysis, struct finding *finding,
                     const struct run_group *group, const struct rise *rise)
{
    struct arena *arena = analysis->arena;
    const struct rate before = runs_hit_rate(&rise->before);
    const struct rate during = runs_hit_rate(&rise->during);
    const int64_t median_before = median_turns(arena, &rise->before);
    const int64_t median_during = median_turns(arena, &rise->during);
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
    finding->severity =
        is_harmful(arena, rise) && !finding->is_suspected ? SEVERITY_WARNING : SEVERITY_INFO;
    member_set_text(finding->data, "measure", rise->kind == SERIES_RATES ? "hits" : "turns");
    member_set_integer(finding->data, "hits_before", before.hits);
    member_set_integer(finding->data, "runs_before", (int64_t)rise->before.count);
    member_set_integer(finding->data, "hits_after", during.hits);
    member_set_integer(finding->data, "runs_after", (int64_t)rise->during.count);
    member_set_integer(finding->data, "median_before", median_before);
    member_set_integer(finding->data, "median_after", median_during);
    member_set_real(finding->data, "p", rise->p);
}

static void scan_stretch(struct analysis *analysis, struct run_group *group,
                         const struct runs *series, const struct runs *stretch, bool is_current,
                         struct scans *scans)
{
    if (stretch->count < LEAST_RUNS_SCANNED)
        return;
    struct arena *arena = analysis->arena;
    struct rise rise = find_rise(arena, stretch, SERIES_RATES);

    if (rise.during.count == 0)
        rise = find_rise(arena, stretch, SERIES_AMOUNTS);
    *ARRAY_PUSH(arena, &scans->p) = rise.p;
    *ARRAY_PUSH(arena, &scans->findings) = NULL;
    if (rise.later.count > 0)
        run_group_explain(arena, group, &rise.during);

    if (!runs_are_shown(analysis, &rise.during) || (is_undated(&rise) && !is_harmful(arena, &rise)))
        return;
    struct finding *finding =
        diagnosis_begin(analysis, group, "turn-limit-hits-rose", &rise.during);

    scans->findings.items[scans->findings.count - 1] = finding;
    finding->is_resolved = rise.later.count > 0 || !is_current;
    describe(analysis, finding, group, &rise);
    explain(arena, finding, &rise);
    finding->chart = chart_turns(analysis, group, series, &rise.during,
                                 rise.kind == SERIES_RATES ? "more hits" : "more turns");
    diagnosis_cite_hits(analysis, finding, &rise.during, 1);
    analysis_cite(analysis, finding, &runs_first(&rise.during)->place,
                  "the first run at the higher level");
    diagnosis_cite_last(analysis, finding, &rise.before, "before");
}

void find_rising_hits(struct analysis *analysis, struct run_group *group, const struct runs *series,
                      struct scans *scans)
{
    const struct runs latest = runs_latest(series, MOST_RUNS_SCANNED);
    struct runs stretch = { 0 };
    int64_t limit = UNKNOWN;

    for (size_t i = 0; i < latest.count; i++) {
        struct run *run = latest.items[i];

        if (is_known(limit) && is_known(run->limit) && !limits_are_alike(limit, run->limit)) {
            scan_stretch(analysis, group, series, &stretch, false, scans);
            stretch = (struct runs){ 0 };
            limit = UNKNOWN;
        }
        limit = known_or(limit, run->limit);
        if (!run_group_has_explained(group, run))
            *ARRAY_PUSH(analysis->arena, &stretch) = run;
    }
    scan_stretch(analysis, group, series, &stretch, true, scans);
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
