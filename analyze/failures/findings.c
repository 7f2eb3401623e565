/* One finding for each cause, across tasks and days. */
#include "analyze/failures/failures.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    DETAIL_IN_TITLE = 90,
    MOST_NAMED = 4,
    MOST_QUOTED = 3,
    MOST_CITED = 20,
    LEAST_FOR_HABIT = 3 /* failures that are all over, before they are worth a word */
};

const char *failure_name(struct arena *arena, const struct ending *failure)
{
    if (failure->task || failure->epic)
        return text_or(failure->task, failure->epic);
    return arena_printf(arena, "run %s", text_or(failure->thread, failure->place.id));
}

const char *failure_clause(struct arena *arena, const struct ending *failure)
{
    if (!failure->cause->has_variants || !failure->detail)
        return failure->cause->clause;
    return arena_printf(arena, "%s: “%s”", failure->cause->clause,
                        text_shorten(arena, failure->detail, DETAIL_IN_TITLE));
}

const struct finding *failure_limit_finding(const struct analysis *analysis,
                                            const struct ending *failure)
{
    const bool is_timeout = cause_is(failure->cause, "timeout");

    if (!is_timeout && !cause_is(failure->cause, "turn_limit"))
        return NULL;
    for (size_t i = 0; i < analysis->results->findings.count; i++) {
        const struct finding *finding = analysis->results->findings.items[i];

        if (!text_equal(finding->rule->family, is_timeout ? "time-limits" : "turn-limits") ||
            !text_equal(finding->project, failure->place.project) ||
            finding->severity == SEVERITY_INFO)
            continue;
        const bool is_standing = !finding->is_resolved && !finding->is_suspected;

        if (!failure->task || ((is_standing || failure->resolved != 0) &&
                               strings_contain(&finding->tasks, failure->task)))
            return finding;
    }
    return NULL;
}

static const char *describe_cost(struct arena *arena, const struct finding *finding)
{
    struct strings parts = { 0 };

    if (finding->lost_ms > 0)
        strings_add(
            arena, &parts,
            arena_printf(arena, "%s of agent time", phrase_duration(arena, finding->lost_ms)));
    if (finding->lost_usd > 0)
        strings_add(arena, &parts, phrase_dollars(arena, finding->lost_usd));
    return parts.count ? arena_printf(arena, "At least %s.", phrase_list(arena, &parts, 2)) : NULL;
}

void failures_explain(const struct analysis *analysis, struct finding *finding,
                      const struct endings *group)
{
    struct arena *arena = analysis->arena;
    const struct ending *last = group->items[0];
    const bool is_known_cause = !cause_is(last->cause, "unknown");
    struct strings quotes = { 0 };

    for (size_t i = 0; i < group->count; i++) {
        const struct ending *failure = group->items[i];

        finding->lost_ms += known_or(failure->lost_ms, 0);
        finding->lost_usd = dollars_sum(finding->lost_usd, failure->cost_usd);
        if (failure->detail && quotes.count < MOST_QUOTED)
            strings_add_once(arena, &quotes, arena_printf(arena, "“%s”", failure->detail));
    }
    if (quotes.count > 0)
        finding->cause =
            arena_printf(arena, "%s. The record says %s%s.", last->cause->label,
                         is_known_cause ? "" : "only ", phrase_list(arena, &quotes, MOST_QUOTED));
    else
        finding->cause = is_known_cause ? arena_printf(arena, "%s.", last->cause->label)
                                        : "The record does not say.";
    finding->knows_cause = is_known_cause;
    finding->cost = describe_cost(arena, finding);
    finding->fix = last->cause->fix;
    member_set_text(finding->data, "cause", last->cause->name);
    member_set_text(finding->data, "detail", last->detail);
}

static struct strings names_of(struct arena *arena, const struct endings *failures)
{
    struct strings names = { 0 };
    struct map seen = { 0 };

    for (size_t i = 0; i < failures->count; i++) {
        const char *name = failure_name(arena, failures->items[i]);

        if (map_add(arena, &seen, name))
            strings_add(arena, &names, name);
    }
    return names;
}

const char *failures_recurrence(struct arena *arena, const struct endings *group)
{
    const struct strings names = names_of(arena, group);
    const struct ending *first = group->items[0];
    const char *last = place_when(arena, &first->place);

    if (group->count == 1)
        return arena_printf(arena, "It happened once, %s.", last);
    for (size_t i = 0; i < group->count; i++) {
        if (group->items[i]->place.clock == first->place.clock)
            first = group->items[i];
    }
    const char *began = place_when(arena, &first->place);
    const bool has_undated = group->items[group->count - 1]->place.clock != first->place.clock;

    return arena_printf(
        arena, "It happened %s, to %s, %s%s.", phrase_times(arena, (int64_t)group->count),
        phrase_list(arena, &names, MOST_NAMED),
        text_equal(began, last) ? last : arena_printf(arena, "first %s and last %s", began, last),
        has_undated ? ", and in undated records" : "");
}

void failure_cite(const struct analysis *analysis, struct finding *finding,
                  const struct ending *failure)
{
    analysis_cite(analysis, finding, &failure->place,
                  arena_printf(analysis->arena, "%s: %s", failure_name(analysis->arena, failure),
                               text_or(failure->status, failure->cause->name)));
}

static const char *title_of(struct arena *arena, const struct endings *failures)
{
    const struct strings names = names_of(arena, failures);
    const char *noun = "task";

    for (size_t i = 0; i < failures->count; i++)
        noun = failures->items[i]->task ? noun : "run";
    return arena_printf(arena, "%s failed %s",
                        names.count > 1            ? phrase_count(arena, (int64_t)names.count, noun)
                        : failures->items[0]->task ? names.items[0]
                                                   : phrase_capitalised(arena, names.items[0]),
                        failure_clause(arena, failures->items[0]));
}

static struct finding *add_finding(struct analysis *analysis, const struct endings *group,
                                   const struct endings *shown)
{
    struct arena *arena = analysis->arena;
    const struct ending *last = shown->items[0];
    const char *project = last->place.project;
    struct finding *finding =
        analysis_add_finding(analysis, "work-failed", project, strchr(last->group, '\n') + 1);

    finding->subject = analysis_name(analysis, project, strchr(last->group, '\n') + 1);
    finding->title = title_of(arena, shown);
    finding->cases = (int64_t)group->count;
    for (size_t i = 0; i < shown->count; i++) {
        if (shown->items[i]->task)
            strings_add(arena, &finding->tasks, shown->items[i]->task);
        if (i < MOST_CITED)
            failure_cite(analysis, finding, shown->items[i]);
    }
    if (group->items[0]->place.clock == CLOCK_DATED)
        finding->time_ms = group->items[0]->place.time_ms;
    failures_explain(analysis, finding, group);
    member_set_integer(finding->data, "count", (int64_t)group->count);
    member_set_texts(finding->data, "tasks", &finding->tasks);
    return finding;
}

/* Whether the finding about one epic's stories says it all, or no cause joins several such. */
static bool is_told(const struct endings *open)
{
    const struct ending *last = open->items[0];

    for (size_t i = 0; i < open->count; i++) {
        const struct finding *teller = open->items[i]->told_by;

        if (!teller || (teller != last->told_by && teller->knows_cause))
            return false;
    }
    return true;
}

static void report_open(struct analysis *analysis, const struct endings *group,
                        const struct endings *open)
{
    struct arena *arena = analysis->arena;
    const struct strings names = names_of(arena, open);
    struct finding *finding = add_finding(analysis, group, open);

    finding->summary =
        arena_printf(arena, "%s No later success is recorded%s%s.",
                     failures_recurrence(arena, group), open->count < group->count ? " for " : "",
                     open->count < group->count ? phrase_list(arena, &names, MOST_NAMED) : "");
    if (cause_is(open->items[0]->cause, "interrupted"))
        finding->severity = SEVERITY_INFO;
}

static void report_past(struct analysis *analysis, const struct endings *group, bool is_unordered)
{
    struct finding *finding = add_finding(analysis, group, group);

    finding->severity = SEVERITY_INFO;
    finding->is_suspected = is_unordered;
    finding->is_resolved = !is_unordered;
    finding->summary = arena_printf(
        analysis->arena, "%s %s", failures_recurrence(analysis->arena, group),
        is_unordered ? "A success is recorded too, and the records do not show which came first."
                     : "Later tries got past it.");
}

static void report_group(struct analysis *analysis, const struct endings *group)
{
    struct endings open = { 0 };
    bool is_unordered = false;
    bool is_elsewhere = false;

    for (size_t i = 0; i < group->count; i++) {
        struct ending *failure = group->items[i];

        if (failure->is_one_off || failure_limit_finding(analysis, failure)) {
            is_elsewhere = true;
        } else if (!failure->is_overtaken && failure->resolved == 0) {
            *ARRAY_PUSH(analysis->arena, &open) = failure;
        } else {
            is_elsewhere = is_elsewhere || failure->told_by;
            is_unordered = is_unordered || (!failure->is_overtaken && !is_known(failure->resolved));
        }
    }
    if (open.count > 0 && !is_told(&open))
        report_open(analysis, group, &open);
    if (open.count > 0 || is_elsewhere || cause_is(group->items[0]->cause, "unknown"))
        return;
    if (is_unordered || group->count >= LEAST_FOR_HABIT)
        report_past(analysis, group, is_unordered);
}

void failures_add_findings(struct analysis *analysis, const struct endings *failed)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct endings *) groups = { 0 };
    struct map by_key = { 0 };

    for (size_t i = 0; i < failed->count; i++) {
        struct endings *group = map_get(&by_key, failed->items[i]->group);

        if (!group) {
            group = *ARRAY_PUSH(arena, &groups) = arena_alloc(arena, sizeof *group);
            map_put(arena, &by_key, failed->items[i]->group, group);
        }
        *ARRAY_PUSH(arena, group) = failed->items[i];
    }
    for (size_t i = 0; i < groups.count; i++)
        report_group(analysis, groups.items[i]);
}
