/* Which findings are new, worse or resolved since the last digest. */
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

/*
 * Counts and costs grow for as long as a finding is open, so they do not make it worse.
 * More work that fails for a known cause does, unless those tasks can wait.
 */
static bool is_worse(struct watch *watch, const struct finding *finding,
                     const struct notice *notice)
{
    const int64_t limit = finding->turn_limit;
    const bool failed_again = finding->knows_cause && finding->time_ms > notice->seen_ms &&
                              finding->time_ms <= watch->settings->now_ms &&
                              (finding->tasks.count == 0 || watch_is_due(watch, finding, UNKNOWN));

    return failed_again || finding->severity > notice->severity ||
           (is_known(limit) && limit < notice->turn_limit);
}

static void tell(struct watch *watch, struct digest_findings *news, const struct finding *finding,
                 struct notice *notice)
{
    *ARRAY_PUSH(watch->arena, news) = finding;
    notice->state = finding->is_resolved ? NOTICE_CLOSED : NOTICE_OPEN;
    notice->severity = finding->severity;
    notice->turn_limit = finding->turn_limit;
}

static void judge_present(struct watch *watch, const struct finding *finding)
{
    struct notice *notice = notices_get(watch->arena, &watch->findings, finding->id);
    const bool alerts = finding_needs_action(finding) && finding_alerts(finding, ALERT_ALPHA);
    int64_t seen_ms = watch->settings->now_ms;

    if (finding->is_resolved) {
        if (was_told(notice))
            tell(watch, &watch->digest.resolved, finding, notice);
    } else if (finding->accepted_reason) {
        notice->state = NOTICE_ACCEPTED;
    } else if (was_told(notice)) {
        notice->state = NOTICE_OPEN;
        if (alerts && is_worse(watch, finding, notice))
            tell(watch, &watch->digest.worse, finding, notice);
    } else if (alerts && watch_is_due(watch, finding, notice->seen_ms)) {
        notice->is_unsteady =
            notice->state == NOTICE_CLOSED && held_lately(watch, notice, SETTLING_MS);
        tell(watch, &watch->digest.added, finding, notice);
    } else if (alerts && !finding->is_slight) {
        seen_ms = known_or(notice->seen_ms, seen_ms); /* from which it waits */
    }
    notice->seen_ms = seen_ms;
    notice->since_ms = finding->time_ms > 0 ? watch->settings->since_ms : UNKNOWN;
    notice->analyzer = finding->rule->analyzer;
    notice->family = family_of(watch->arena, finding);
    notice->title = finding->title;
    notice->is_firm = finding->p <= ALERT_ALPHA;
}

/* Not if the window has moved on, and may have left its evidence behind. */
static bool could_be_measured(const struct watch *watch, const struct notice *notice)
{
    if (is_known(notice->since_ms) && notice->since_ms < watch->settings->since_ms)
        return false;
    for (size_t i = 0; i < watch->results->gaps.count; i++) {
        if (text_equal(watch->results->gaps.items[i].analyzer, notice->analyzer))
            return false;
    }
    return true;
}

static void judge_absent(struct watch *watch, struct notice *notice)
{
    struct arena *arena = watch->arena;

    if (notice->state != NOTICE_OPEN) {
        if (notice->state == NOTICE_UNTOLD || !held_lately(watch, notice, MEMORY_MS))
            notice->state = NOTICE_FORGOTTEN;
    } else if (!could_be_measured(watch, notice)) {
        notice->state = NOTICE_AGED;
    } else if (!notice->is_firm) {
        notice->state = NOTICE_FADED;
    } else if (!notice->is_unsteady || !held_lately(watch, notice, SETTLING_MS)) {
        struct finding *gone = arena_alloc(arena, sizeof *gone);

        *gone = (struct finding){
            .id = notice->id,
            .severity = notice->severity == SEVERITY_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING,
            .is_resolved = true,
            .title = notice->title,
            .summary = arena_printf(arena, "It is no longer found. It was last reported on %s.",
                                    timestamp_date(arena, notice->seen_ms, ZONE_LOCAL)),
        };
        tell(watch, &watch->digest.resolved, gone, notice);
    }
}

void watch_findings(struct watch *watch)
{
    const struct results *results = watch->results;
    struct map present = { 0 };

    for (size_t i = 0; i < results->findings.count; i++)
        map_add(watch->arena, &present, results->findings.items[i]->id);
    follow_changed_ids(watch, &present);
    /* Failures first, so that they lead the digest. */
    for (int of_failures = 1; of_failures >= 0; of_failures--) {
        for (size_t i = 0; i < results->findings.count; i++) {
            if (results->findings.items[i]->rule->is_failure == of_failures)
                judge_present(watch, results->findings.items[i]);
        }
    }
    for (size_t i = 0; i < watch->findings.all.count; i++) {
        struct notice *notice = watch->findings.all.items[i];

        if (!map_get(&present, notice->id))
            judge_absent(watch, notice);
    }
}
