/* Which findings are new, worse or resolved since the last digest. */
#include "analyze/analyze.h"
#include "analyze/nightly/watch.h"
#include "base/text.h"
#include "base/timestamp.h"

/* One that is back within this time is unsteady, and must then stay away as long to be over. */
#define SETTLING_MS (7 * DAY_MS)
/* One that has been out of sight for this long is news again. */
#define MEMORY_MS (30 * DAY_MS)

/*
 * An id can change while the cause does not, as when more data moves the start of a rise. The
 * turn-limit rules also take over from each other: a limit is too low until runs show its drop.
 */
static const char *family_of(struct arena *arena, const struct finding *finding)
{
    const char *cause = text_or(finding->rule->family, finding->rule->id);

    return arena_printf(arena, "%s\n%s\n%s", cause, text_or(finding->project, ""),
                        text_or(finding->subject, ""));
}

static struct map findings_by_id(struct arena *arena, const struct results *results)
{
    struct map by_id = { 0 };

    for (size_t i = 0; i < results->findings.count; i++)
        map_put(arena, &by_id, results->findings.items[i]->id, results->findings.items[i]);
    return by_id;
}

/* Hands the notice of a told finding that is gone to one of its family that has just appeared. */
static void follow_changed_ids(struct watch *watch, const struct map *present)
{
    struct arena *arena = watch->arena;
    struct map gone = { 0 };

    for (size_t i = 0; i < watch->findings.all.count; i++) {
        struct notice *notice = watch->findings.all.items[i];

        if ((notice->state == NOTICE_OPEN || notice->state == NOTICE_FADED) &&
            !map_get(present, notice->id))
            map_put(arena, &gone, notice->family, notice);
    }
    for (size_t i = 0; i < watch->results->findings.count; i++) {
        const struct finding *finding = watch->results->findings.items[i];
        struct notice *earlier = map_get(&gone, family_of(arena, finding));

        if (!earlier || earlier->state == NOTICE_FORGOTTEN || finding->severity == SEVERITY_INFO ||
            map_get(&watch->findings.by_id, finding->id))
            continue;
        struct notice *successor = notices_get(arena, &watch->findings, finding->id);

        *successor = *earlier;
        successor->id = finding->id;
        earlier->state = NOTICE_FORGOTTEN;
    }
}

static bool was_told(const struct notice *notice)
{
    return notice->state == NOTICE_OPEN || notice->state == NOTICE_FADED ||
           notice->state == NOTICE_AGED;
}

static bool held_lately(const struct watch *watch, const struct notice *notice, int64_t span_ms)
{
    return notice->seen_ms > watch->settings->now_ms - span_ms;
}

static void judge_resolved(struct watch *watch, const struct finding *finding,
                           struct notice *notice)
{
    if (was_told(notice)) {
        *ARRAY_PUSH(watch->arena, &watch->digest.resolved) = finding;
        notice->state = NOTICE_CLOSED;
    } else if (notice->state == NOTICE_ACCEPTED) {
        notice->state = NOTICE_UNTOLD;
    }
}

/*
 * Counts and costs grow for as long as a finding is open, so they do not make it worse.
 * More work that fails for a known cause does.
 */
static bool is_worse(const struct watch *watch, const struct finding *finding,
                     const struct notice *notice)
{
    const int64_t limit = finding->turn_limit;
    const bool failed_again = finding->knows_cause && finding->time_ms > notice->seen_ms &&
                              finding->time_ms <= watch->settings->now_ms;

    return failed_again || finding->severity > notice->severity ||
           (is_known(limit) && limit < notice->turn_limit);
}

static void judge_pending(struct watch *watch, const struct finding *finding, struct notice *notice)
{
    const bool alerts = finding_needs_action(finding) && finding_alerts(finding, ALERT_ALPHA);

    if (was_told(notice)) {
        notice->state = NOTICE_OPEN;
        if (!alerts || !is_worse(watch, finding, notice))
            return;
        *ARRAY_PUSH(watch->arena, &watch->digest.worse) = finding;
    } else if (alerts) {
        notice->is_unsteady =
            notice->state == NOTICE_CLOSED && held_lately(watch, notice, SETTLING_MS);
        notice->state = NOTICE_OPEN;
        *ARRAY_PUSH(watch->arena, &watch->digest.added) = finding;
    } else {
        return;
    }
    notice->severity = finding->severity;
    notice->turn_limit = finding->turn_limit;
}

static void judge_present(struct watch *watch, const struct finding *finding)
{
    struct notice *notice = notices_get(watch->arena, &watch->findings, finding->id);

    if (finding->is_resolved)
        judge_resolved(watch, finding, notice);
    else if (finding->accepted_reason)
        notice->state = NOTICE_ACCEPTED;
    else
        judge_pending(watch, finding, notice);
    notice->seen_ms = watch->settings->now_ms;
    notice->since_ms = watch->settings->since_ms;
    notice->analyzer = finding->rule->analyzer;
    notice->family = family_of(watch->arena, finding);
    notice->title = finding->title;
    notice->is_firm = finding->p <= ALERT_ALPHA;
}

/* Failures are judged apart, so that they lead the digest. */
static void judge_all_present(struct watch *watch, bool of_failures)
{
    for (size_t i = 0; i < watch->results->findings.count; i++) {
        const struct finding *finding = watch->results->findings.items[i];

        if (finding->rule->is_failure == of_failures)
            judge_present(watch, finding);
    }
}

static bool is_missing(const struct notice *notice, const struct map *present)
{
    return notice->state == NOTICE_OPEN && !map_get(present, notice->id);
}

/* A finding has only aged out if tonight's facts still give it in the window that it last had. */
static int mark_aged(struct watch *watch, const struct map *present, struct error *err)
{
    struct settings wider = *watch->settings;
    struct strings analyzers = { 0 };

    for (size_t i = 0; i < watch->findings.all.count; i++) {
        const struct notice *notice = watch->findings.all.items[i];

        if (!is_missing(notice, present) || notice->since_ms >= watch->settings->since_ms)
            continue;
        strings_add_once(watch->arena, &analyzers, notice->analyzer);
        if (notice->since_ms < wider.since_ms)
            wider.since_ms = notice->since_ms;
    }
    if (analyzers.count == 0)
        return 0;
    struct results *results = results_new(wider.now_ms);
    const int result = analyze(watch->db, &wider, &analyzers, results, err);

    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];
        struct notice *notice = map_get(&watch->findings.by_id, finding->id);

        if (notice && is_missing(notice, present) && !finding->is_resolved)
            notice->state = NOTICE_AGED;
    }
    results_free(results);
    return result;
}

static bool could_be_measured(const struct watch *watch, const struct notice *notice)
{
    for (size_t i = 0; i < watch->results->gaps.count; i++) {
        if (text_equal(watch->results->gaps.items[i].analyzer, notice->analyzer))
            return false;
    }
    return true;
}

static void tell_gone(struct watch *watch, struct notice *notice)
{
    struct arena *arena = watch->arena;
    struct finding *finding = arena_alloc(arena, sizeof *finding);

    *finding = (struct finding){
        .id = notice->id,
        .severity = notice->severity == SEVERITY_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING,
        .is_resolved = true,
        .title = notice->title,
        .summary = arena_printf(arena, "It is no longer found. It was last reported on %s.",
                                timestamp_date(arena, notice->seen_ms, ZONE_LOCAL)),
    };
    *ARRAY_PUSH(arena, &watch->digest.resolved) = finding;
    notice->state = NOTICE_CLOSED;
}

static void judge_absent(struct watch *watch, struct notice *notice)
{
    if (notice->state != NOTICE_OPEN) {
        if (notice->state == NOTICE_UNTOLD || !held_lately(watch, notice, MEMORY_MS))
            notice->state = NOTICE_FORGOTTEN;
    } else if (!could_be_measured(watch, notice)) {
        notice->state = NOTICE_AGED;
    } else if (!notice->is_firm) {
        notice->state = NOTICE_FADED;
    } else if (!notice->is_unsteady || !held_lately(watch, notice, SETTLING_MS)) {
        tell_gone(watch, notice);
    }
}

int watch_findings(struct watch *watch, struct error *err)
{
    const struct map present = findings_by_id(watch->arena, watch->results);

    follow_changed_ids(watch, &present);
    if (mark_aged(watch, &present, err) < 0)
        return -1;
    judge_all_present(watch, true);
    judge_all_present(watch, false);
    for (size_t i = 0; i < watch->findings.all.count; i++) {
        struct notice *notice = watch->findings.all.items[i];

        if (!map_get(&present, notice->id))
            judge_absent(watch, notice);
    }
    return 0;
}
