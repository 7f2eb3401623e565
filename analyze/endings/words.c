/* What any finding about failures says of them. */
#include "analyze/endings/endings.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    DETAIL_IN_TITLE = 90,
    MOST_QUOTED = 3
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
        if (!failure->task || ((!finding->is_resolved || failure->resolved != 0) &&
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

struct strings failures_names(struct arena *arena, const struct endings *failures)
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
    const struct strings names = failures_names(arena, group);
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
        phrase_list(arena, &names, MOST_FAILURES_NAMED),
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

void failure_fill_row(struct row *row, const struct ending *failure)
{
    const struct place *place = &failure->place;

    row_text(row, "id", NULL, place->id);
    row_text(row, "project", NULL, place->project);
    row_text(row, "kind", NULL, text_equal(failure->kind, "story") ? "attempt" : failure->kind);
    row_text(row, "time", "When",
             place->clock == CLOCK_DATED ? timestamp_iso(row->arena, place->time_ms) : NULL);
    row_reword(row, place_date(row->arena, place));
    row_text(row, "task", "What", failure->task);
    row_reword(row, failure_name(row->arena, failure));
    row_text(row, "epic", NULL, failure->epic);
    row_text(row, "cause", "Cause", failure->cause->name);
    row_reword(row, failure->cause->label);
    row_text(row, "detail", "The record says", failure->detail);
    row_duration(row, "lost_ms", "Time lost", failure->lost_ms);
    row_dollars(row, "cost_usd", "Cost", failure->cost_usd);
    row_flag(row, "resolved", "Resolved", failure->resolved);
    if (!is_known(failure->resolved))
        row_reword(row, "order unknown");
    json_t *evidence = array_add_object(member_add_array(row->object, "evidence"));

    member_set_text(evidence, "file", place->file);
    member_set_integer(evidence, "line", place->line);
}
