/* turn-limit-dropped, time-limit-dropped: the limit fell, and hits rose. */
#include "analyze/turn_limits/turn_limits.h"

enum {
    LEAST_RUNS = 3,       /* on either side; with fewer, one odd run makes a finding */
    MOST_BASELINE = 200,  /* older runs say little about the work at the time */
    LONGEST_GAP = 3,      /* of runs under another limit, as from a branch that lacks the change */
    LONGEST_TIME_GAP = 10 /* the rounds of a task or two that were given more time */
};

/* Fewer hits than this make it a warning. */
static const double share_for_error = 0.25;

/* A time limit is one of a mix if this share of the earlier runs had at most so many times it. */
static const double share_for_mix = 0.05;
static const double mix_ratio = 1.1;

/* Of the runs since a time limit fell, at least this share have the lower one. */
static const double share_for_level = 0.75;

/* Time limits scale with the task, so a level is wide: it ends halfway, by ratio, to the other. */
static bool is_raised(const struct drop *drop, const struct run *run)
{
    if (run->limit <= drop->new_limit || run->limit_basis == LIMIT_FLOOR)
        return run->limit > drop->new_limit;
    if (drop->group->measure->is_time)
        return (double)run->limit * (double)run->limit >
               (double)drop->old_limit * (double)drop->new_limit;
    return !limits_are_alike(run->limit, drop->new_limit) ||
           2 * run->limit >= drop->new_limit + drop->old_limit;
}

static bool is_at_level(const struct drop *drop, const struct run *run)
{
    return run_has_limit(run) && !is_raised(drop, run) &&
           (drop->group->measure->is_time ? 2 * run->limit >= drop->new_limit
                                          : limits_are_alike(run->limit, drop->new_limit));
}

static bool is_of_one_task(const struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        if (!runs->items[i]->task || !text_equal(runs->items[i]->task, FIRST(*runs)->task))
            return false;
    }
    return true;
}

/* It is over once the old limit is back, or a raised one is hit no more than the old one was. */
static void find_recovery(struct drop *drop, const struct runs *later)
{
    drop->recovery = (struct runs){ later->items };
    while (drop->recovery.count < later->count &&
           is_raised(drop, later->items[drop->recovery.count]))
        drop->recovery.count++;
    /* One task that was given somewhat more time is no recovery. */
    if (drop->group->measure->is_time && is_of_one_task(&drop->recovery) &&
        runs_latest_limit(&drop->recovery) < drop->old_limit)
        drop->recovery.count = 0;
    const struct rate since = runs_hit_rate(&drop->recovery);

    drop->is_over =
        larger(runs_latest_limit(later), runs_latest_limit(&drop->recovery)) >= drop->old_limit ||
        (rate_rise_p(since, drop->hits_during) < FINDING_ALPHA &&
         rate_rise_p(drop->hits_before, since) >= FINDING_ALPHA);
}

/* The limit is lower at `start` than just before. */
static struct drop delimit(const struct runs *limited, size_t start)
{
    const struct run *last_good = limited->items[start - 1];
    struct drop drop = { last_good->group,
                         last_good->limit,
                         limited->items[start]->limit,
                         !run_has_limit(last_good),
                         runs_slice(limited, 0, start),
                         .span = 1 };
    const size_t longest_gap = drop.group->measure->is_time ? LONGEST_TIME_GAP : LONGEST_GAP;
    size_t first = start;

    *ARRAY_PUSH(drop.group->arena, &drop.during) = limited->items[start];
    while (first > 0 && start - first < MOST_BASELINE &&
           is_raised(&drop, limited->items[first - 1]))
        first--;
    for (size_t i = start + 1; i < limited->count && i < start + drop.span + longest_gap; i++) {
        if (is_at_level(&drop, limited->items[i])) {
            *ARRAY_PUSH(drop.group->arena, &drop.during) = limited->items[i];
            drop.span = i + 1 - start;
        }
    }
    const struct runs later = runs_slice(limited, start + drop.span, limited->count);

    drop.before = runs_slice(limited, first, start);
    drop.hits_before = runs_hit_rate(&drop.before);
    drop.hits_during = runs_hit_rate(&drop.during);
    drop.p = rate_rise_p(drop.hits_before, drop.hits_during);
    find_recovery(&drop, &later);
    return drop;
}

/* Where limits are only inferred, a low one that was seen before is likely another job's. */
static bool is_familiar(const struct drop *drop)
{
    const bool is_inferred = LAST(drop->before)->limit_basis >= LIMIT_INFERRED;

    for (size_t i = 0; is_inferred && i < drop->earlier.count; i++) {
        const struct run *run = drop->earlier.items[i];

        if (run_was_stopped(run) && run->limit == drop->new_limit)
            return true;
    }
    return false;
}

/* Whether limits as low as this one were in use already, other than in an earlier drop. */
static bool is_one_of_a_mix(struct runs earlier, int64_t limit)
{
    const struct runs latest = runs_latest(&earlier, MOST_BASELINE);
    struct rate as_low = { 0 };

    for (size_t i = 0; i < latest.count; i++)
        rate_count(&as_low, run_has_limit(latest.items[i]) && !latest.items[i]->is_explained &&
                                (double)latest.items[i]->limit <= mix_ratio * (double)limit);
    return rate_share(as_low) > share_for_mix;
}

static bool is_regression(const struct drop *drop)
{
    return drop->p < FINDING_ALPHA && drop->hits_before.total >= LEAST_RUNS &&
           drop->hits_during.hits >= LEAST_RUNS;
}

/* A fall that is on record needs no test of the hits, if it left a limit that is too low. */
static bool fell_too_low(const struct drop *drop)
{
    const struct runs both = { drop->before.items, drop->before.count + drop->span };

    if (drop->before.count < LEAST_RUNS || drop->hits_during.hits < LEAST_RUNS ||
        FIRST(drop->during)->limit_basis >= LIMIT_INFERRED ||
        LAST(drop->before)->limit_basis == LIMIT_INFERRED ||
        rate_share(drop->hits_during) <= rate_share(drop->hits_before) ||
        is_one_of_a_mix(drop->earlier, drop->new_limit))
        return false;
    const struct advice advice = runs_advice(drop->group->arena, drop->group->measure, &both);

    return advice.kind != ADVICE_TOO_FEW_RUNS &&
           shortfall_at(&advice.needed, drop->new_limit).interval.low > TOO_LOW_SHARE;
}

static struct sighting sighting_of(const struct run *run)
{
    const struct place *place = &run->place;

    return (struct sighting){ run->commit, place->clock == CLOCK_DATED ? place->time_ms : UNKNOWN,
                              place->is_upper_bound };
}

static void find_culprit(struct drop *drop)
{
    const struct group *group = drop->group;
    size_t bad = 0;

    /* An inferred limit may be dated too early, so it takes a run that it stopped. */
    while (drop->during.items[bad]->limit_basis == LIMIT_INFERRED &&
           drop->during.items[bad]->hit != 1)
        bad++;
    const struct culprit_question question = {
        .settings = &group->analysis->settings->limits,
        .role = group->role,
        .path = group->path,
        .unit_ms = group->measure->is_time ? SECOND_MS : 0,
        .old_limit = drop->is_floor ? UNKNOWN : drop->old_limit,
        .new_limit = drop->new_limit,
        .last_good = sighting_of(LAST(drop->before)),
        .first_bad = sighting_of(drop->during.items[bad]),
        .has_recovered = drop->recovery.count > 0,
    };

    drop->culprit =
        culprit_find(group->arena, analysis_repo(group->analysis, group->project), &question);
}

static bool is_turn_drop(struct drop *drop)
{
    if (!(is_regression(drop) || fell_too_low(drop)) || is_familiar(drop))
        return false;
    if (runs_are_shown(&drop->during) || runs_are_shown(&drop->recovery))
        find_culprit(drop);
    return true;
}

static bool is_time_drop(struct drop *drop)
{
    const struct runs before = runs_latest(&drop->before, USUAL_RUNS);
    const struct runs during = runs_slice(
        &drop->during, 0, drop->during.count < USUAL_RUNS ? drop->during.count : USUAL_RUNS);

    if (!is_regression(drop) || is_familiar(drop))
        return false;
    /* The runs on either side of the change may have had unusual time limits. */
    if (!drop->is_floor)
        drop->old_limit = runs_usual_limit(&before);
    drop->new_limit = runs_usual_limit(&during);
    find_culprit(drop);
    /* Tasks with other limits account for it if a side is one task, or the higher stayed in use. */
    return drop->culprit.is_found ||
           !(is_of_one_task(&drop->before) || is_of_one_task(&drop->during) ||
             (double)drop->during.count < share_for_level * (double)drop->span);
}

static bool has_limit_or_floor(const struct run *run)
{
    return is_known(run->limit);
}

/* Adds those of one series, each with its culprit, and marks their runs as explained. */
static void search_series(const struct runs *series, struct drops *drops)
{
    const struct runs limited = runs_where(series, has_limit_or_floor);

    for (size_t i = 1; i < limited.count; i++) {
        const struct run *run = limited.items[i];
        const bool is_time = run->group->measure->is_time;

        if (!run_has_limit(run) || run->limit >= limited.items[i - 1]->limit ||
            (is_time && is_one_of_a_mix(runs_slice(&limited, 0, i), run->limit)))
            continue;
        struct drop drop = delimit(&limited, i);
        const bool is_drop = is_time ? is_time_drop(&drop) : is_turn_drop(&drop);

        if (is_drop || !is_time)
            i += drop.span - 1;
        if (is_drop) {
            runs_explain(&drop.during);
            *ARRAY_PUSH(run->group->arena, drops) = drop;
        }
    }
}

/* Whether the inner limit was the outer one, wherever both are known. */
static bool is_conflated(const struct drop *drop)
{
    struct rate same = { 0 };

    for (size_t i = 0; i < drop->during.count; i++) {
        if (is_known(drop->during.items[i]->outer_limit))
            rate_count(&same, drop->during.items[i]->outer_limit == drop->during.items[i]->limit);
    }
    return same.total > 0 && same.hits == same.total;
}

void add_drop_data(struct finding *finding, const struct drop *drop)
{
    struct row *data = row_of_object(drop->group->arena, finding->data);

    row_amount(data, drop->group, "old_limit", NULL, drop->is_floor ? UNKNOWN : drop->old_limit);
    row_amount(data, drop->group, "new_limit", NULL, drop->new_limit);
    row_rate(data, "hits_before", "runs_before", NULL, drop->hits_before.hits,
             drop->hits_before.total);
    row_rate(data, "hits_after", "runs_after", NULL, drop->hits_during.hits,
             drop->hits_during.total);
    if (!drop->group->measure->is_time) {
        finding->turn_limit = drop->new_limit;
        member_set_flag(finding->data, "conflated", is_conflated(drop));
    }
    member_set_real(finding->data, "p", drop->p);
}

static const char *summarise(struct arena *arena, const struct drop *drop)
{
    const struct rate since = runs_hit_rate(&drop->recovery);
    struct buf text = { 0 };

    buf_printf(&text, "Hits went from %s finished runs to %s (%s). It began %s",
               rate_phrase(arena, drop->hits_before), rate_phrase(arena, drop->hits_during),
               phrase_p_value(arena, drop->p), place_when(arena, &FIRST(drop->during)->place));
    if (drop->recovery.count > 0) {
        const struct run *first = FIRST(drop->recovery);
        const char *verb = first->limit == drop->old_limit ? "back at" : "raised to";

        buf_printf(&text, ". The limit was %s %s %s", run_has_limit(first) ? verb : "higher",
                   run_has_limit(first) ? amount_phrase(drop->group, first->limit) : "again",
                   place_when(arena, &first->place));
    }
    if (since.total > 0)
        buf_printf(&text, ", and %s runs hit it after that", rate_phrase(arena, since));
    buf_putc(&text, '.');
    return buf_finish(&text, arena);
}

static void explain(struct arena *arena, struct finding *finding, const struct drop *drop,
                    const char *from)
{
    const struct measure *measure = drop->group->measure;
    const struct survival needed = runs_advice(arena, measure, &drop->before).needed;
    const bool has_one_setting = is_conflated(drop);

    if (has_one_setting)
        finding->cause = "The inner limit (turns per call) equalled the outer limit (rounds per "
                         "task), so one setting probably fed both.";
    if (needed.count > 0)
        finding->cause = arena_printf(arena, "%s%sBefore the drop, %s needed more than %s.",
                                      text_or(finding->cause, ""), has_one_setting ? " " : "",
                                      shortfall_phrase(arena, &needed, drop->new_limit),
                                      phrase_count(arena, drop->new_limit, measure->unit));
    if (!drop->is_over)
        finding->fix = arena_printf(
            arena, "Set the limit back to %s%s.", from,
            has_one_setting ? ", in a setting of its own that the outer limit does not feed" : "");
    else if (measure->is_time)
        finding->fix = arena_printf(arena, "It is over. Keep the limit at %s or more.",
                                    amount_phrase(drop->group, drop->old_limit));
    else
        finding->fix = arena_printf(
            arena,
            "It is over. Run 'debrief check limits' on pull requests to stop the next one%s.",
            has_one_setting ? ", and test that the outer limit does not change the inner" : "");
}

static void report_drop(struct arena *arena, const struct drop *drop)
{
    struct group *group = drop->group;
    struct finding *finding = diagnosis_begin(group, "dropped", &drop->during, NULL);
    const char *from = arena_printf(arena, "%s%s", drop->is_floor ? "at least " : "",
                                    amount_phrase(group, drop->old_limit));
    const char *to = amount_phrase(group, drop->new_limit);
    const char *commit =
        drop->culprit.is_found ? phrase_hash(arena, FIRST(drop->culprit.suspects).commit) : NULL;

    if (rate_share(drop->hits_during) < share_for_error)
        finding->severity = SEVERITY_WARNING;
    finding->is_resolved = drop->is_over;
    /* A fall that is on record, or that a commit confirms, rests on no test. */
    finding->is_suspected = LAST(drop->before)->limit_basis >= LIMIT_INFERRED && !commit;
    finding->p = finding->is_suspected ? drop->p : 0;
    finding->title =
        arena_printf(arena, "The %s limit%s fell from %s to %s%s%s", group->measure->kind,
                     group->where, from, to, commit ? " in commit " : "", text_or(commit, ""));
    finding->summary = summarise(arena, drop);
    explain(arena, finding, drop, from);
    finding->chart =
        chart_usage(&drop->during, arena_printf(arena, "%s%s %s → %s", text_or(commit, "limit"),
                                                commit ? ":" : "", from, to));
    add_drop_data(finding, drop);
    cite_hits(finding, &drop->during, 1);
    culprit_explain(arena, finding, &drop->culprit, drop->recovery.count > 0);
    cite_last(finding, &drop->before, "before");
    if (is_conflated(drop))
        cite_outer_limit(finding, &drop->during);
    cite_last(finding, &drop->recovery, "after");
    cite_hits(finding, &drop->during, MOST_RUNS_CITED);
}

void find_drops(struct arena *arena, const struct groups *groups)
{
    struct drops drops = { 0 };

    for (size_t i = 0; i < groups->count; i++) {
        for (enum clock clock = CLOCK_DATED; clock <= CLOCK_NONE; clock++) {
            runs_infer_limits(&groups->items[i]->by_clock[clock]);
            search_series(&groups->items[i]->by_clock[clock], &drops);
        }
    }
    for (size_t i = 0; i < drops.count; i++)
        find_incomplete_fixes(groups, &drops, &drops.items[i]);
    for (size_t i = 0; i < drops.count; i++) {
        if (!drops.items[i].is_reported && runs_are_shown(&drops.items[i].during))
            report_drop(arena, &drops.items[i]);
    }
}
