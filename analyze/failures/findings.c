/* One finding for each cause, across tasks and days. */
#include "analyze/failures/failures.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_CITED = 20,
    LEAST_FOR_HABIT = 3 /* failures that would each be no matter alone */
};

static const char *title_of(struct arena *arena, const struct endings *failures)
{
    const struct strings names = failures_names(arena, failures);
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
            strings_add_once(arena, &finding->tasks, shown->items[i]->task);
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
    const struct strings names = failures_names(arena, open);
    struct finding *finding = add_finding(analysis, group, open);

    finding->summary = arena_printf(
        arena, "%s No later success is recorded%s%s.", failures_recurrence(arena, group),
        open->count < group->count ? " for " : "",
        open->count < group->count ? phrase_list(arena, &names, MOST_FAILURES_NAMED) : "");
    if (cause_is(open->items[0]->cause, "interrupted") ||
        (open->count < LEAST_FOR_HABIT && open->items[0]->is_minor))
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
