/*
 * turn-limit-dropped, time-limit-dropped: the limit fell, and hits rose.
 * turn-limit-incomplete-fix: one path recovered from that, and a sibling kept failing.
 */
#include "analyze/turn_limits/turn_limits.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_FAILURES = 3,
    LEAST_RUNS = 3,       /* on either side; with fewer, one odd run makes a finding */
    MOST_BASELINE = 200,  /* older runs say little about the work at the time */
    LONGEST_GAP = 3,      /* of runs under another limit, as from a branch that lacks the change */
    LONGEST_TIME_GAP = 10 /* the rounds of a task or two that were given more time */
};

/* Fewer hits than this make it a warning. */
static const double share_for_error = 0.25;

/* The drop on the other path is what points here, so weaker evidence will do than for a search. */
static const double suspicion_alpha = 0.05;

/* A time limit is one of a mix if this share of the earlier runs had at most so many times it. */
static const double share_for_mix = 0.05;
static const double mix_ratio = 1.1;

/* Of the runs since a time limit fell, at least this share have the lower one. */
static const double share_for_level = 0.75;

struct drop {
    struct run_group *group;
    const struct runs *series;
    int64_t old_limit; /* may be only a floor: see drop_old_limit */
    int64_t new_limit;
    struct runs before;
    struct runs during;
    struct runs recovery; /* the later runs, for as long as the limit stayed raised */
    double p;
    bool is_over;
    bool is_reported; /* as the part of another drop that its fix missed */
    struct culprit culprit;
};

struct drops {
    struct drop *items;
    size_t count;
    size_t capacity;
};

/* Time limits scale with the task, so a level is wide: it ends halfway, by ratio, to the other. */
static bool is_above_level(const struct drop *drop, int64_t limit)
{
    if (drop->group->measure->is_time)
        return (double)limit * (double)limit > (double)drop->old_limit * (double)drop->new_limit;
    return limit > drop->new_limit && (!limits_are_alike(limit, drop->new_limit) ||
                                       2 * limit >= drop->new_limit + drop->old_limit);
}

static bool is_at_level(const struct drop *drop, const struct run *run)
{
    return run->limit_basis != LIMIT_FLOOR && !is_above_level(drop, run->limit) &&
           (run->measure->is_time ? 2 * run->limit >= drop->new_limit
                                  : limits_are_alike(run->limit, drop->new_limit));
}

static bool is_raised(const struct drop *drop, const struct run *run)
{
    return is_above_level(drop, run->limit) ||
           (run->limit_basis == LIMIT_FLOOR && run->limit > drop->new_limit);
}

static bool is_of_one_task(const struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        if (!runs->items[i]->task || !text_equal(runs->items[i]->task, runs_first(runs)->task))
            return false;
    }
    return true;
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
static size_t delimit(struct arena *arena, const struct runs *limited, size_t start,
                      struct drop *drop)
{
    const bool is_time = drop->group->measure->is_time;
    const size_t longest_gap = is_time ? LONGEST_TIME_GAP : LONGEST_GAP;
    size_t first = start;
    size_t end = start;

    drop->old_limit = limited->items[start - 1]->limit;
    drop->new_limit = limited->items[start]->limit;
    while (first > 0 && start - first < MOST_BASELINE && is_raised(drop, limited->items[first - 1]))
        first--;
    for (size_t i = start; i < limited->count && i - end < longest_gap; i++) {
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
    /* One task that was given somewhat more time is no recovery. */
    if (is_time && is_of_one_task(&drop->recovery) &&
        runs_latest_limit(&drop->recovery) < drop->old_limit)
        drop->recovery.count = 0;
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

/* Whether limits as low as this one were in use already, other than in an earlier drop. */
static bool is_one_of_a_mix(const struct run_group *group, const struct runs *limited, size_t start)
{
    const struct runs earlier =
        runs_slice(limited, start > MOST_BASELINE ? start - MOST_BASELINE : 0, start);
    struct rate as_low = { 0 };

    for (size_t i = 0; i < earlier.count; i++) {
        const int64_t limit = run_known_limit(earlier.items[i]);

        as_low.total++;
        as_low.hits += is_known(limit) &&
                       (double)limit <= mix_ratio * (double)limited->items[start]->limit &&
                       !run_group_has_explained(group, earlier.items[i]);
    }
    return rate_share(as_low) > share_for_mix;
}

/*
 * Whether tasks that were given other time limits can account for it: a side is of one task, or
 * the higher limit stayed in use. `span` counts all runs from the first low one to the last.
 */
static bool may_be_scaling(const struct drop *drop, size_t span)
{
    return is_of_one_task(&drop->before) || is_of_one_task(&drop->during) ||
           (double)drop->during.count < share_for_level * (double)span;
}

/* The runs on either side of the change may have had unusual time limits. */
static void take_usual_limits(struct arena *arena, struct drop *drop)
{
    const struct runs before = runs_latest(&drop->before, USUAL_RUNS);
    const struct runs during = runs_slice(
        &drop->during, 0, drop->during.count < USUAL_RUNS ? drop->during.count : USUAL_RUNS);

    if (is_known(run_known_limit(runs_last(&before))))
        drop->old_limit = runs_usual_limit(arena, &before);
    drop->new_limit = runs_usual_limit(arena, &during);
}

static bool is_regression(const struct drop *drop)
{
    return drop->p < FINDING_ALPHA && runs_hit_rate(&drop->before).total >= LEAST_RUNS &&
           runs_hit_rate(&drop->during).hits >= LEAST_RUNS;
}

/* A fall that is on record needs no test of the hits, if it left a limit that is too low. */
static bool fell_too_low(struct arena *arena, const struct drop *drop, const struct runs *limited,
                         size_t start, size_t end)
{
    const struct runs both = runs_slice(limited, start - drop->before.count, end);
    const struct rate during = runs_hit_rate(&drop->during);

    if (drop->before.count < LEAST_RUNS || during.hits < LEAST_RUNS ||
        runs_first(&drop->during)->limit_basis >= LIMIT_INFERRED ||
        runs_last(&drop->before)->limit_basis == LIMIT_INFERRED ||
        rate_share(during) <= rate_share(runs_hit_rate(&drop->before)) ||
        is_one_of_a_mix(drop->group, limited, start))
        return false;
    const struct advice advice = runs_advice(arena, drop->group->measure, &both);

    return advice.kind != ADVICE_TOO_FEW_RUNS &&
           shortfall_at(&advice.needed, drop->new_limit).interval.low > TOO_LOW_SHARE;
}

/* UNKNOWN where the earlier runs show only that it was higher. */
static int64_t drop_old_limit(const struct drop *drop)
{
    return is_known(run_known_limit(runs_last(&drop->before))) ? drop->old_limit : UNKNOWN;
}

/* Whether the inner limit was the outer one, wherever both are known. */
static bool drop_is_conflated(const struct drop *drop)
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

/* An inferred limit may be dated too early, so it takes a run that it stopped. */
static const struct run *first_bad_run(const struct drop *drop)
{
    for (size_t i = 0; i < drop->during.count; i++) {
        const struct run *run = drop->during.items[i];

        if (run->limit_basis != LIMIT_INFERRED || run->hit == 1)
            return run;
    }
    return runs_last(&drop->during);
}

static struct sighting sighting_of(const struct run *run)
{
    const struct place *place = &run->place;

    return (struct sighting){ run->commit, place->clock == CLOCK_DATED ? place->time_ms : UNKNOWN,
                              place->is_upper_bound };
}

static struct culprit find_culprit(const struct analysis *analysis, const struct drop *drop)
{
    const struct culprit_question question = {
        .settings = &analysis->settings->limits,
        .keys_option = "turn_limits.keys",
        .role = drop->group->role,
        .path = drop->group->path,
        .old_limit = drop_old_limit(drop),
        .new_limit = drop->new_limit,
        .last_good = sighting_of(runs_last(&drop->before)),
        .first_bad = sighting_of(first_bad_run(drop)),
        .has_recovered = drop->recovery.count > 0,
    };
    const struct repo *repo = analysis_repo(analysis, drop->group->project);

    return drop->group->measure->is_time ? culprit_find_timeout(analysis->arena, repo, &question)
                                         : culprit_find(analysis->arena, repo, &question);
}

/* Each judges a fall at `start`. If it is a drop, `next` is the index after its last run. */
static bool is_turn_drop(const struct analysis *analysis, const struct runs *limited, size_t start,
                         struct drop *drop, size_t *next)
{
    *next = delimit(analysis->arena, limited, start, drop);
    if (!(is_regression(drop) || fell_too_low(analysis->arena, drop, limited, start, *next)) ||
        is_familiar(limited, start))
        return false;
    if (runs_are_shown(analysis, &drop->during) || runs_are_shown(analysis, &drop->recovery))
        drop->culprit = find_culprit(analysis, drop);
    return true;
}

static bool is_time_drop(const struct analysis *analysis, const struct runs *limited, size_t start,
                         struct drop *drop, size_t *next)
{
    if (is_one_of_a_mix(drop->group, limited, start))
        return false;
    const size_t end = delimit(analysis->arena, limited, start, drop);

    if (!is_regression(drop) || is_familiar(limited, start))
        return false;
    take_usual_limits(analysis->arena, drop);
    drop->culprit = find_culprit(analysis, drop);
    if (may_be_scaling(drop, end - start) && !culprit_is_found(&drop->culprit))
        return false;
    *next = end;
    return true;
}

/* Adds those of one series, each with its culprit, and marks their runs as explained. */
static void drops_find(struct analysis *analysis, struct run_group *group,
                       const struct runs *series, struct drops *drops)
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
        if (group->measure->is_time ? !is_time_drop(analysis, &limited, start, &drop, &i)
                                    : !is_turn_drop(analysis, &limited, start, &drop, &i))
            continue;
        run_group_explain(arena, group, &drop.during);
        *ARRAY_PUSH(arena, drops) = drop;
    }
}

static void add_drop_data(struct arena *arena, struct finding *finding, const struct drop *drop)
{
    const struct rate before = runs_hit_rate(&drop->before);
    const struct rate during = runs_hit_rate(&drop->during);
    const struct measure *measure = drop->group->measure;
    struct row *data = row_of_object(arena, finding->data);

    row_amount(data, measure, "old_limit", NULL, drop_old_limit(drop));
    row_amount(data, measure, "new_limit", NULL, drop->new_limit);
    member_set_integer(finding->data, "hits_before", before.hits);
    member_set_integer(finding->data, "runs_before", before.total);
    member_set_integer(finding->data, "hits_after", during.hits);
    member_set_integer(finding->data, "runs_after", during.total);
    if (!measure->is_time) {
        finding->turn_limit = drop->new_limit;
        member_set_flag(finding->data, "conflated", drop_is_conflated(drop));
    }
    member_set_real(finding->data, "p", drop->p);
}

static void tell_of_recovery(struct buf *text, struct arena *arena, const struct drop *drop)
{
    const struct run *first = runs_first(&drop->recovery);
    const struct rate since = runs_hit_rate(&drop->recovery);

    buf_puts(text, " The limit was ");
    if (is_known(run_known_limit(first)))
        buf_printf(text, "%s %s", first->limit == drop->old_limit ? "back at" : "raised to",
                   measure_phrase(arena, first->measure, first->limit));
    else
        buf_puts(text, "higher again");
    buf_printf(text, " %s", place_when(arena, &first->place));
    if (since.total > 0)
        buf_printf(text, ", and %s runs hit it after that",
                   phrase_of(arena, since.hits, since.total));
    buf_putc(text, '.');
}

static const char *summarise(struct arena *arena, const struct drop *drop)
{
    const struct rate before = runs_hit_rate(&drop->before);
    const struct rate during = runs_hit_rate(&drop->during);
    struct buf text = { 0 };

    buf_printf(&text, "Hits went from %s finished runs to %s (%s). It began %s.",
               phrase_of(arena, before.hits, before.total),
               phrase_of(arena, during.hits, during.total), phrase_p_value(arena, drop->p),
               place_when(arena, &runs_first(&drop->during)->place));
    if (drop->recovery.count > 0)
        tell_of_recovery(&text, arena, drop);
    return buf_finish(&text, arena);
}

static const char *explain(struct arena *arena, const struct drop *drop)
{
    const struct survival needed = runs_survival(arena, &drop->before);
    struct strings sentences = { 0 };

    if (drop_is_conflated(drop))
        strings_add(arena, &sentences,
                    "The inner limit (turns per call) equalled the outer limit (rounds per task), "
                    "so one setting probably fed both.");
    if (needed.count > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "Before the drop, %s needed more than %s.",
                                 shortfall_phrase(arena, &needed, drop->new_limit),
                                 phrase_count(arena, drop->new_limit, drop->group->measure->unit)));
    return sentences.count ? strings_join(arena, &sentences, " ") : NULL;
}

static const char *prescribe(struct arena *arena, const struct drop *drop)
{
    const bool is_conflated = drop_is_conflated(drop);

    if (drop->is_over && drop->group->measure->is_time)
        return arena_printf(arena, "It is over. Keep the limit at %s or more.",
                            measure_phrase(arena, drop->group->measure, drop->old_limit));
    if (drop->is_over)
        return arena_printf(
            arena,
            "It is over. Run 'debrief check limits' on pull requests to stop the next one%s.",
            is_conflated ? ", and test that the outer limit does not change the inner" : "");
    return arena_printf(
        arena, "Set the limit back to %s%s%s.", is_known(drop_old_limit(drop)) ? "" : "at least ",
        measure_phrase(arena, drop->group->measure, drop->old_limit),
        is_conflated ? ", in a setting of its own that the outer limit does not feed" : "");
}

static void cite(const struct analysis *analysis, struct finding *finding, const struct drop *drop)
{
    diagnosis_cite_last(analysis, finding, &drop->before, "before");
    if (drop_is_conflated(drop))
        diagnosis_cite_outer_limit(analysis, finding, &drop->during);
    diagnosis_cite_last(analysis, finding, &drop->recovery, "after");
    diagnosis_cite_hits(analysis, finding, &drop->during, MOST_RUNS_CITED);
}

static void report_drop(struct analysis *analysis, const struct drop *drop)
{
    struct arena *arena = analysis->arena;
    const struct measure *measure = drop->group->measure;
    struct finding *finding =
        diagnosis_begin(analysis, drop->group, measure->dropped_rule, &drop->during, NULL);
    const char *from =
        arena_printf(arena, "%s%s", is_known(drop_old_limit(drop)) ? "" : "at least ",
                     measure_phrase(arena, measure, drop->old_limit));
    const char *to = measure_phrase(arena, measure, drop->new_limit);
    const char *commit = culprit_is_found(&drop->culprit)
                             ? phrase_hash(arena, drop->culprit.suspects.items[0].commit)
                             : NULL;

    if (rate_share(runs_hit_rate(&drop->during)) < share_for_error)
        finding->severity = SEVERITY_WARNING;
    finding->is_resolved = drop->is_over;
    /* A fall that is on record, or that a commit confirms, rests on no test. */
    finding->is_suspected = runs_last(&drop->before)->limit_basis >= LIMIT_INFERRED && !commit;
    finding->p = finding->is_suspected ? drop->p : 0;
    finding->title = arena_printf(arena, "The %s%s fell from %s to %s%s%s", measure->name,
                                  run_group_where(analysis, drop->group), from, to,
                                  commit ? " in commit " : "", text_or(commit, ""));
    finding->summary = summarise(arena, drop);
    finding->cause = explain(arena, drop);
    finding->fix = prescribe(arena, drop);
    finding->chart = chart_usage(
        analysis, drop->group, drop->series, &drop->during,
        arena_printf(arena, "%s%s %s → %s", text_or(commit, "limit"), commit ? ":" : "", from, to));
    add_drop_data(arena, finding, drop);
    diagnosis_cite_hits(analysis, finding, &drop->during, 1);
    culprit_explain(arena, finding, &drop->culprit, drop->recovery.count > 0);
    cite(analysis, finding, drop);
}

/* The same role on another path. */
struct sibling {
    struct run_group *group;
    const struct runs *series;
    struct runs before;  /* the drop */
    struct runs failing; /* from the other path's recovery on */
    struct runs later;
    bool records_limit;
    struct drop *own_drop; /* may be NULL */
};

static struct rate failure_rate(const struct runs *runs)
{
    struct rate rate = { 0, (int64_t)runs->count };

    for (size_t i = 0; i < runs->count; i++)
        rate.hits += run_may_be_cut_off(runs->items[i]);
    return rate;
}

static size_t first_after(const struct runs *series, const struct run *run)
{
    size_t index = 0;

    while (index < series->count && place_compare(&series->items[index]->place, &run->place) < 0)
        index++;
    return index;
}

/* With limits on record: for as long as it stays at the low one. */
static size_t count_still_low(const struct runs *since, const struct drop *drop)
{
    size_t count = 0;

    while (count < since->count && (!is_known(since->items[count]->limit) ||
                                    limits_are_alike(since->items[count]->limit, drop->new_limit)))
        count++;
    return count;
}

/* Without: the stretch from the start in which failures lead by the most. */
static size_t count_still_failing(const struct runs *since)
{
    int64_t lead = 0;
    int64_t best_lead = 0;
    size_t count = 0;

    for (size_t i = 0; i < since->count && lead > -LEAST_FAILURES; i++) {
        lead += run_may_be_cut_off(since->items[i]) ? 1 : -1;
        if (lead > best_lead) {
            best_lead = lead;
            count = i + 1;
        }
    }
    return count;
}

static struct sibling examine(struct run_group *group, const struct drop *drop)
{
    const struct runs *series = &group->by_clock[runs_first(&drop->during)->place.clock];
    const struct runs since =
        runs_slice(series, first_after(series, runs_first(&drop->recovery)), series->count);
    struct sibling sibling = {
        group, series, runs_slice(series, 0, first_after(series, runs_first(&drop->during))),
        .records_limit = is_known(runs_latest_limit(&since))
    };
    const size_t count =
        sibling.records_limit ? count_still_low(&since, drop) : count_still_failing(&since);

    sibling.failing = runs_slice(&since, 0, count);
    sibling.later = runs_slice(&since, count, since.count);
    return sibling;
}

/* A path that always had the low limit, or always failed, was not left behind by this fix. */
static bool is_left_behind(const struct sibling *sibling, const struct drop *drop)
{
    const struct rate before = failure_rate(&sibling->before);
    const struct rate failing = failure_rate(&sibling->failing);

    if (failing.hits < LEAST_FAILURES ||
        limits_are_alike(runs_latest_limit(&sibling->before), drop->new_limit))
        return false;
    return sibling->own_drop || before.total < LEAST_FAILURES ||
           rate_rise_p(before, failing) < suspicion_alpha;
}

static bool has_recovered(const struct sibling *sibling)
{
    if (sibling->records_limit)
        return runs_latest_limit(&sibling->later) > runs_latest_limit(&sibling->failing);
    return sibling->later.count >= LEAST_FAILURES &&
           rate_share(failure_rate(&sibling->later)) < 0.5;
}

static const char *summarise_sibling(struct arena *arena, const struct sibling *sibling,
                                     const struct drop *drop)
{
    const struct rate before = failure_rate(&sibling->before);
    const struct rate failing = failure_rate(&sibling->failing);
    const struct rate later = failure_rate(&sibling->later);
    struct buf text = { 0 };

    buf_printf(&text,
               "The %s path recovered from its limit of %" PRId64
               " %s. After that, %s runs on the %s path %s",
               drop->group->path, drop->new_limit,
               place_when(arena, &runs_first(&drop->recovery)->place),
               phrase_of(arena, failing.hits, failing.total), sibling->group->path,
               sibling->records_limit ? "still hit that limit" : "failed");
    if (before.total > 0)
        buf_printf(&text, ", against %s before the drop",
                   phrase_of(arena, before.hits, before.total));
    buf_putc(&text, '.');
    if (has_recovered(sibling))
        buf_printf(&text, " It recovered too %s: %s since.",
                   place_when(arena, &runs_first(&sibling->later)->place),
                   phrase_of(arena, later.hits, later.total));
    return buf_finish(&text, arena);
}

static void prescribe_for_sibling(struct arena *arena, struct finding *finding,
                                  const struct sibling *sibling, const struct drop *drop)
{
    const char *path = sibling->group->path;

    finding->cause =
        sibling->records_limit
            ? "The limit is set in more than one place, and the fix changed only one."
            : "The fix may have changed only one of the places where the limit is set. This "
              "path records no limit, so another cause cannot be ruled out.";
    finding->fix = arena_printf(arena, "Set the limit on the %s path to %" PRId64 " too.", path,
                                drop->old_limit);
    if (!sibling->records_limit)
        finding->fix = arena_printf(arena,
                                    "%s Log the limit passed to each call there, the turns it "
                                    "used, and its result's subtype.",
                                    finding->is_resolved ? "It is over." : finding->fix);
    else if (finding->is_resolved)
        finding->fix = "It is over. Take the limit of both paths from one setting, so that one fix "
                       "mends both.";
}

static void report_sibling(struct analysis *analysis, const struct sibling *sibling,
                           const struct drop *drop)
{
    struct arena *arena = analysis->arena;
    const struct rate failing = failure_rate(&sibling->failing);
    const struct runs *affected =
        sibling->own_drop ? &sibling->own_drop->during : &sibling->failing;
    struct finding *finding =
        diagnosis_begin(analysis, sibling->group, "turn-limit-incomplete-fix", affected, NULL);

    finding->is_suspected = !sibling->records_limit;
    finding->is_resolved = has_recovered(sibling);
    if (finding->is_suspected) {
        finding->severity = SEVERITY_WARNING;
        finding->p = rate_rise_p(failure_rate(&sibling->before), failing);
    }
    finding->title =
        arena_printf(arena, "The fix of the turn limit %s the %s path",
                     sibling->records_limit ? "missed" : "may have missed", sibling->group->path);
    finding->summary = summarise_sibling(arena, sibling, drop);
    prescribe_for_sibling(arena, finding, sibling, drop);
    if (sibling->records_limit)
        finding->chart =
            chart_usage(analysis, sibling->group, sibling->series, affected, "not fixed");
    if (sibling->own_drop)
        add_drop_data(arena, finding, sibling->own_drop);
    member_set_text(finding->data, "recovered_path", drop->group->path);
    member_set_integer(finding->data, "failures", failing.hits);
    member_set_integer(finding->data, "runs", failing.total);
    diagnosis_cite_hits(analysis, finding, &sibling->failing, 1);
    culprit_explain(arena, finding, &drop->culprit, true);
    diagnosis_cite_hits(analysis, finding, &sibling->failing, MOST_RUNS_CITED);
}

static struct drop *drop_covering(const struct drops *drops, const struct sibling *sibling)
{
    for (size_t i = 0; sibling->failing.count > 0 && i < drops->count; i++) {
        const struct runs *during = &drops->items[i].during;
        const struct place *first = &runs_first(&sibling->failing)->place;

        if (drops->items[i].series == sibling->series &&
            place_compare(&runs_first(during)->place, first) <= 0 &&
            place_compare(first, &runs_last(during)->place) <= 0)
            return &drops->items[i];
    }
    return NULL;
}

/* Another role may rightly have another limit. */
static bool is_sibling(const struct run_group *group, const struct run_group *other)
{
    return group != other && group->path && other->path &&
           text_equal(group->project, other->project) && text_equal(group->role, other->role);
}

static void find_incomplete_fixes(struct analysis *analysis, const struct run_groups *groups,
                                  const struct drops *drops, const struct drop *drop)
{
    for (size_t i = 0; drop->is_over && drop->recovery.count > 0 && i < groups->count; i++) {
        if (!is_sibling(groups->items[i], drop->group))
            continue;
        struct sibling sibling = examine(groups->items[i], drop);

        sibling.own_drop = drop_covering(drops, &sibling);
        if (sibling.own_drop)
            sibling.before = sibling.own_drop->before;

        if (!is_left_behind(&sibling, drop) || (sibling.own_drop && sibling.own_drop->is_reported))
            continue;
        if (sibling.own_drop)
            sibling.own_drop->is_reported = true;
        run_group_explain(analysis->arena, sibling.group, &sibling.failing);
        if (runs_are_shown(analysis, &sibling.failing))
            report_sibling(analysis, &sibling, drop);
    }
}

void find_drops(struct analysis *analysis, const struct run_groups *groups)
{
    struct drops drops = { 0 };

    for (size_t i = 0; i < groups->count; i++) {
        struct run_group *group = groups->items[i];

        for (size_t clock = 0; clock < COUNT_OF(group->by_clock); clock++) {
            runs_infer_limits(&group->by_clock[clock]);
            drops_find(analysis, group, &group->by_clock[clock], &drops);
        }
    }
    for (size_t i = 0; i < drops.count; i++) {
        if (!drops.items[i].group->measure->is_time)
            find_incomplete_fixes(analysis, groups, &drops, &drops.items[i]);
    }
    for (size_t i = 0; i < drops.count; i++) {
        if (!drops.items[i].is_reported && runs_are_shown(analysis, &drops.items[i].during))
            report_drop(analysis, &drops.items[i]);
    }
}
