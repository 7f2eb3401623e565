/* turn-limit-incomplete-fix: one path recovered from a drop, and a sibling kept failing. */
#include "analyze/turn_limits/diagnosis.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_FAILURES = 3
};

/* The drop on the other path is what points here, so weaker evidence will do than for a search. */
static const double suspicion_alpha = 0.05;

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

static const char *summarise(struct arena *arena, const struct sibling *sibling,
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

static void prescribe(struct arena *arena, struct finding *finding, const struct sibling *sibling,
                      const struct drop *drop)
{
    const char *path = sibling->group->path;
    const char *what_to_log = arena_printf(arena,
                                           "Log the limit passed to each call on the %s path, the "
                                           "turns it used, and its result's subtype.",
                                           path);

    finding->cause =
        sibling->records_limit
            ? "The limit is set in more than one place, and the fix changed only one."
            : "The fix may have changed only one of the places where the limit is set. This "
              "path records no limit, so another cause cannot be ruled out.";
    finding->fix = arena_printf(arena, "Set the limit on the %s path to %" PRId64 " too.", path,
                                drop->old_limit);
    if (!sibling->records_limit)
        finding->fix =
            arena_printf(arena, "%s%s", what_to_log,
                         finding->is_resolved ? "" : " If the limit is low, raise it there too.");
    else if (finding->is_resolved)
        finding->fix = "It is over. Take the limit of both paths from one setting, so that one fix "
                       "mends both.";
}

static void report(struct analysis *analysis, const struct sibling *sibling,
                   const struct drop *drop)
{
    struct arena *arena = analysis->arena;
    const struct rate failing = failure_rate(&sibling->failing);
    const struct runs *affected =
        sibling->own_drop ? &sibling->own_drop->during : &sibling->failing;
    struct finding *finding =
        diagnosis_begin(analysis, sibling->group, "turn-limit-incomplete-fix", affected);

    finding->severity = sibling->records_limit ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->is_suspected = !sibling->records_limit;
    finding->is_resolved = has_recovered(sibling);
    if (!sibling->records_limit)
        finding->p = rate_rise_p(failure_rate(&sibling->before), failing);
    finding->title =
        arena_printf(arena, "The fix of the turn limit %s the %s path",
                     sibling->records_limit ? "missed" : "may have missed", sibling->group->path);
    finding->summary = summarise(arena, sibling, drop);
    prescribe(arena, finding, sibling, drop);
    if (sibling->records_limit)
        finding->chart =
            chart_turns(analysis, sibling->group, sibling->series, affected, "not fixed");
    if (sibling->own_drop)
        diagnosis_add_drop_data(finding, sibling->own_drop);
    member_set_text(finding->data, "recovered_path", drop->group->path);
    member_set_integer(finding->data, "failures", failing.hits);
    member_set_integer(finding->data, "runs", failing.total);
    diagnosis_cite_hits(analysis, finding, &sibling->failing, 1);
    blame_explain(analysis, finding, &drop->blame);
    diagnosis_add_leftovers(analysis, finding, &drop->blame, true);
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

void find_incomplete_fixes(struct analysis *analysis, const struct run_groups *groups,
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
            report(analysis, &sibling, drop);
    }
}
