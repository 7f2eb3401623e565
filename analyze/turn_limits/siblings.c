/* turn-limit-incomplete-fix: one path recovered from a drop, and a sibling kept failing. */
#include "analyze/turn_limits/turn_limits.h"

enum {
    LEAST_RUNS = 3 /* with fewer, one odd run makes a finding */
};

/* The drop on the other path is what points here, so weaker evidence will do than for a search. */
static const double suspicion_alpha = 0.05;

/* The same role on another path than that of a drop which is over. */
struct sibling {
    struct group *group;
    bool records_limit;
    struct runs before;  /* the drop */
    struct runs failing; /* from the other path's recovery on */
    struct runs later;
    struct drop *own_drop; /* may be NULL */
};

static struct rate failure_rate(const struct runs *runs)
{
    return (struct rate){ (int64_t)runs_where(runs, run_may_be_cut_off).count,
                          (int64_t)runs->count };
}

static size_t count_before(const struct runs *series, const struct run *run)
{
    size_t count = 0;

    while (count < series->count && place_compare(&series->items[count]->place, &run->place) < 0)
        count++;
    return count;
}

/*
 * With limits on record: for as long as it stays at the low one. Without: the stretch from the
 * start in which failures lead by the most.
 */
static size_t count_failing(const struct runs *since, bool records_limit, int64_t low_limit)
{
    size_t count = 0;
    int64_t lead = 0;
    int64_t best_lead = 0;

    while (records_limit && count < since->count &&
           limits_are_alike(known_or(since->items[count]->limit, low_limit), low_limit))
        count++;
    for (size_t i = 0; !records_limit && i < since->count && lead > -LEAST_RUNS; i++) {
        lead += run_may_be_cut_off(since->items[i]) ? 1 : -1;
        count = lead > best_lead ? i + 1 : count;
        best_lead = larger(best_lead, lead);
    }
    return count;
}

static struct sibling examine(struct group *group, const struct drops *drops,
                              const struct drop *drop)
{
    const struct runs *series = &group->by_clock[FIRST(drop->during)->place.clock];
    const struct runs since =
        runs_slice(series, count_before(series, FIRST(drop->recovery)), series->count);
    const bool records_limit = is_known(runs_latest_limit(&since));
    const size_t count = count_failing(&since, records_limit, drop->new_limit);
    struct sibling sibling = { group, records_limit,
                               runs_slice(series, 0, count_before(series, FIRST(drop->during))),
                               runs_slice(&since, 0, count),
                               runs_slice(&since, count, since.count) };

    for (size_t i = 0; count > 0 && !sibling.own_drop && i < drops->count; i++) {
        struct drop *own = &drops->items[i];

        if (own->group == group &&
            place_compare(&FIRST(own->during)->place, &FIRST(since)->place) <= 0 &&
            place_compare(&FIRST(since)->place, &LAST(own->during)->place) <= 0) {
            sibling.own_drop = own;
            sibling.before = own->before;
        }
    }
    return sibling;
}

/* A path that always had the low limit, or always failed, was not left behind by this fix. */
static bool is_left_behind(const struct sibling *sibling, const struct drop *drop)
{
    const struct rate before = failure_rate(&sibling->before);
    const struct rate failing = failure_rate(&sibling->failing);

    if (failing.hits < LEAST_RUNS ||
        limits_are_alike(runs_latest_limit(&sibling->before), drop->new_limit))
        return false;
    if (sibling->own_drop)
        return !sibling->own_drop->is_reported;
    return before.total < LEAST_RUNS || rate_rise_p(before, failing) < suspicion_alpha;
}

static void describe_sibling(struct arena *arena, struct finding *finding,
                             const struct sibling *sibling, const struct drop *drop)
{
    const char *path = sibling->group->path;
    struct buf text = { 0 };

    finding->title = arena_printf(arena, "The fix of the turn limit %s the %s path",
                                  sibling->records_limit ? "missed" : "may have missed", path);
    buf_printf(&text, "The %s path recovered from its limit of %" PRId64 " %s.", drop->group->path,
               drop->new_limit, place_when(arena, &FIRST(drop->recovery)->place));
    buf_printf(&text, " After that, %s runs on the %s path %s",
               rate_phrase(arena, failure_rate(&sibling->failing)), path,
               sibling->records_limit ? "still hit that limit" : "failed");
    if (sibling->before.count > 0)
        buf_printf(&text, ", against %s before the drop",
                   rate_phrase(arena, failure_rate(&sibling->before)));
    buf_putc(&text, '.');
    if (finding->is_resolved)
        buf_printf(&text, " It recovered too %s: %s since.",
                   place_when(arena, &FIRST(sibling->later)->place),
                   rate_phrase(arena, failure_rate(&sibling->later)));
    finding->summary = buf_finish(&text, arena);
    finding->cause = "The limit is set in more than one place, and the fix changed only one.";
    finding->fix = arena_printf(arena, "Set the limit on the %s path to %" PRId64 " too.", path,
                                drop->old_limit);
    if (!sibling->records_limit) {
        finding->cause = "The fix may have changed only one of the places where the limit is set. "
                         "This path records no limit, so another cause cannot be ruled out.";
        finding->fix = arena_printf(arena,
                                    "%s Log the limit passed to each call there, the turns it "
                                    "used, and its result's subtype.",
                                    finding->is_resolved ? "It is over." : finding->fix);
    } else if (finding->is_resolved) {
        finding->fix = "It is over. Take the limit of both paths from one setting, so that one fix "
                       "mends both.";
    }
}

static void report_sibling(struct arena *arena, const struct sibling *sibling,
                           const struct drop *drop)
{
    const struct rate failing = failure_rate(&sibling->failing);
    const struct rate later = failure_rate(&sibling->later);
    const struct runs *affected =
        sibling->own_drop ? &sibling->own_drop->during : &sibling->failing;
    struct finding *finding = diagnosis_begin(sibling->group, "incomplete-fix", affected, NULL);

    if (sibling->records_limit) {
        finding->is_resolved =
            runs_latest_limit(&sibling->later) > runs_latest_limit(&sibling->failing);
        finding->chart = chart_usage(affected, "not fixed");
    } else {
        finding->is_resolved = later.total >= LEAST_RUNS && rate_share(later) < 0.5;
        finding->is_suspected = true;
        finding->severity = SEVERITY_WARNING;
        finding->p = rate_rise_p(failure_rate(&sibling->before), failing);
    }
    describe_sibling(arena, finding, sibling, drop);
    if (sibling->own_drop)
        add_drop_data(finding, sibling->own_drop);
    member_set_text(finding->data, "recovered_path", drop->group->path);
    member_set_integer(finding->data, "failures", failing.hits);
    member_set_integer(finding->data, "runs", failing.total);
    cite_hits(finding, &sibling->failing, 1);
    culprit_explain(arena, finding, &drop->culprit, true);
    cite_hits(finding, &sibling->failing, MOST_RUNS_CITED);
}

void find_incomplete_fixes(const struct groups *groups, const struct drops *drops,
                           const struct drop *drop)
{
    const struct group *fixed = drop->group;

    if (fixed->measure->is_time || !fixed->path || !drop->is_over || drop->recovery.count == 0)
        return;
    for (size_t i = 0; i < groups->count; i++) {
        struct group *group = groups->items[i];

        /* Another role may rightly have another limit. */
        if (group == fixed || !group->path || !text_equal(group->project, fixed->project) ||
            !text_equal(group->role, fixed->role))
            continue;
        const struct sibling sibling = examine(group, drops, drop);

        if (!is_left_behind(&sibling, drop))
            continue;
        if (sibling.own_drop)
            sibling.own_drop->is_reported = true;
        runs_explain(&sibling.failing);
        if (runs_are_shown(&sibling.failing))
            report_sibling(group->arena, &sibling, drop);
    }
}
