/* The failures analyzer: a finding for each cause, the time lost to it, the latest failures. */
#include "analyze/analyzers.h"
#include "analyze/endings/endings.h"
#include "base/map.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LATEST_SHOWN = 20,
    MOST_CITED = 20,
    LEAST_FOR_HABIT = 3 /* failures that would each be no matter alone */
};

static struct finding *add_finding(struct analysis *analysis, const struct endings *group,
                                   const struct endings *shown)
{
    struct arena *arena = analysis->arena;
    const struct ending *last = shown->items[0];
    const char *project = last->place.project;
    const struct strings names = failures_names(arena, shown);
    const char *who = last->task ? last->task : phrase_capitalised(arena, names.items[0]);
    const char *noun = "task";
    struct finding *finding =
        analysis_add_finding(analysis, "work-failed", project, strchr(last->group, '\n') + 1);

    finding->subject = analysis_name(analysis, project, strchr(last->group, '\n') + 1);
    finding->cases = (int64_t)group->count;
    for (size_t i = 0; i < shown->count; i++) {
        if (shown->items[i]->task)
            strings_add_once(arena, &finding->tasks, shown->items[i]->task);
        else
            noun = "run";
        if (i < MOST_CITED)
            failure_cite(analysis, finding, shown->items[i]);
    }
    if (names.count > 1)
        who = phrase_count(arena, (int64_t)names.count, noun);
    finding->title = arena_printf(arena, "%s failed %s", who, failure_clause(arena, last));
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

static void add_findings(struct analysis *analysis, const struct endings *failed)
{
    struct map groups = { 0 };

    for (size_t i = 0; i < failed->count; i++) {
        struct endings *group =
            map_record(analysis->arena, &groups, failed->items[i]->group, sizeof *group);

        *ARRAY_PUSH(analysis->arena, group) = failed->items[i];
    }
    for (size_t i = 0; i < failed->count; i++) {
        const struct endings *group = map_get(&groups, failed->items[i]->group);

        if (group->items[0] == failed->items[i])
            report_group(analysis, group);
    }
}

struct total {
    const struct cause *cause;
    int64_t count;
    int64_t lost_ms;      /* UNKNOWN if none is timed, like the next */
    int64_t recovered_ms; /* the part of it in work that recovered */
    double cost_usd;
};

struct totals {
    struct total *items; /* most time lost first */
    size_t count;
    size_t capacity;
};

static int by_time_lost(const void *a, const void *b)
{
    const struct total *left = a;
    const struct total *right = b;
    int order = compare_integers(right->lost_ms, left->lost_ms);

    if (order == 0)
        order = compare_integers(right->count, left->count);
    return order ? order : strcmp(left->cause->name, right->cause->name);
}

static void add_up(struct arena *arena, struct totals *totals, const struct endings *endings)
{
    for (size_t i = 0; i < endings->count; i++) {
        const struct ending *ending = endings->items[i];
        size_t index = 0;

        while (index < totals->count && totals->items[index].cause != ending->cause)
            index++;
        if (index == totals->count && !ending->group && ending->lost_ms <= 0)
            continue;
        if (index == totals->count)
            *ARRAY_PUSH(arena, totals) = (struct total){ ending->cause, 0, UNKNOWN, UNKNOWN, NAN };
        struct total *total = &totals->items[index];

        total->lost_ms = sum_known(total->lost_ms, ending->lost_ms);
        if (ending->group) {
            total->count++;
            total->cost_usd = dollars_sum(total->cost_usd, ending->cost_usd);
        } else {
            total->recovered_ms = sum_known(total->recovered_ms, ending->lost_ms);
        }
    }
}

static void add_chart(struct arena *arena, struct section *section, const struct totals *totals)
{
    struct chart *chart = section_add_chart(arena, section, CHART_BARS, "Time lost by cause");
    struct chart_series *failed =
        chart_add_series(arena, chart, "in work that failed", MARK_COLUMNS, TONE_BAD);
    struct chart_series *recovered =
        chart_add_series(arena, chart, "in work that recovered", MARK_COLUMNS, TONE_WARNING);

    chart->unit = UNIT_DURATION_MS;
    chart->description =
        arena_printf(arena, "%s cost the most time: %s.", totals->items[0].cause->label,
                     phrase_duration(arena, totals->items[0].lost_ms));
    for (size_t i = 0; i < totals->count && totals->items[i].lost_ms > 0; i++) {
        const struct total *total = &totals->items[i];
        const double x = chart_add_bar(arena, chart, total->cause->label, NULL);
        const int64_t failed_ms = total->lost_ms - known_or(total->recovered_ms, 0);

        if (failed_ms > 0)
            chart_add_point(arena, failed, x, (double)failed_ms);
        if (total->recovered_ms > 0)
            chart_add_point(arena, recovered, x, (double)total->recovered_ms);
    }
}

static const char *conclude(struct arena *arena, const struct endings *failed,
                            const struct totals *totals)
{
    const char *text = "No unattended work is recorded as failed.";
    int64_t resolved = 0;
    int64_t lost_ms = UNKNOWN;

    for (size_t i = 0; i < failed->count; i++)
        resolved += failed->items[i]->resolved == 1;
    for (size_t i = 0; i < totals->count; i++)
        lost_ms = sum_known(lost_ms, totals->items[i].lost_ms);
    if (failed->count > 0)
        text = arena_printf(arena, "%s, %" PRId64 " since resolved. Last, %s, %s failed %s.",
                            phrase_count(arena, (int64_t)failed->count, "failure"), resolved,
                            place_when(arena, &failed->items[0]->place),
                            failure_name(arena, failed->items[0]), failed->items[0]->cause->clause);
    if (lost_ms <= 0)
        return text;
    return arena_printf(arena, "%s Errors and cut-offs took at least %s.", text,
                        phrase_duration(arena, lost_ms));
}

static void publish(struct analysis *analysis, const struct endings *failed,
                    const struct totals *totals)
{
    struct arena *arena = analysis->arena;
    json_t *metrics = analysis_add_metrics(analysis);
    struct dataset *items = dataset_new(arena, member_add_array(metrics, "items"));
    struct dataset *causes = dataset_new(arena, member_add_array(metrics, "causes"));

    items->most_shown = LATEST_SHOWN;
    for (size_t i = 0; i < failed->count; i++)
        failure_fill_row(dataset_add_row(items), failed->items[i]);
    for (size_t i = 0; i < totals->count; i++) {
        const struct total *total = &totals->items[i];
        struct row *row = dataset_add_row(causes);

        row_text(row, "cause", "Cause", total->cause->name);
        row_reword(row, total->cause->label);
        row_count(row, "count", "Failures", total->count);
        row_duration(row, "lost_ms", "Time lost", total->lost_ms);
        row_duration(row, "recovered_ms", "Of that, in work that recovered", total->recovered_ms);
        row_dollars(row, "cost_usd", "Cost", total->cost_usd);
    }
    /* A few seconds of retries are not worth a section. */
    if (totals->count == 0 || (failed->count == 0 && totals->items[0].lost_ms < MINUTE_MS))
        return;
    struct section *section = analysis_add_first_section(analysis, "Failures");

    section->conclusion = conclude(arena, failed, totals);
    add_chart(arena, section, totals);
    dataset_show(items, section, "The latest failures");
    dataset_show(causes, section, "By cause");
}

int analyze_failures(struct analysis *analysis, struct error *err)
{
    if (failures_load(analysis, err) < 0)
        return -1;
    const struct endings failed = failures_in_view(analysis, &analysis->failures->failed);
    const struct endings recovered = failures_in_view(analysis, &analysis->failures->recovered);
    struct totals totals = { 0 };

    if (failures_in_view(analysis, &analysis->failures->all).count == 0)
        return 0;
    add_up(analysis->arena, &totals, &failed);
    add_up(analysis->arena, &totals, &recovered);
    ARRAY_SORT(&totals, by_time_lost);
    add_findings(analysis, &failed);
    publish(analysis, &failed, &totals);
    return 0;
}
