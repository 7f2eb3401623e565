/* The report's section: the time lost by cause, and the latest failures. */
#include "analyze/analyzers.h"
#include "analyze/failures/failures.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    LATEST_SHOWN = 20
};

struct total {
    const struct cause *cause;
    int64_t count;
    int64_t failed_ms; /* UNKNOWN if none is timed, like the next */
    int64_t recovered_ms;
    double cost_usd;
};

struct totals {
    struct total *items; /* most time lost first */
    size_t count;
    size_t capacity;
};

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

static int64_t lost_in_all(const struct total *total)
{
    return sum_known(total->failed_ms, total->recovered_ms);
}

static int by_time_lost(const void *a, const void *b)
{
    const struct total *left = a;
    const struct total *right = b;
    int order = compare_integers(lost_in_all(right), lost_in_all(left));

    if (order == 0)
        order = compare_integers(right->count, left->count);
    return order ? order : strcmp(left->cause->name, right->cause->name);
}

static struct total total_of(const struct cause *cause, const struct endings *failed,
                             const struct endings *recovered)
{
    struct total total = { cause, 0, UNKNOWN, UNKNOWN, NAN };

    for (size_t i = 0; i < failed->count; i++) {
        const struct ending *failure = failed->items[i];

        if (failure->cause != cause)
            continue;
        total.count++;
        total.failed_ms = sum_known(total.failed_ms, failure->lost_ms);
        total.cost_usd = dollars_sum(total.cost_usd, failure->cost_usd);
    }
    for (size_t i = 0; i < recovered->count; i++) {
        if (recovered->items[i]->cause == cause)
            total.recovered_ms = sum_known(total.recovered_ms, recovered->items[i]->lost_ms);
    }
    return total;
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
                     phrase_duration(arena, lost_in_all(&totals->items[0])));
    for (size_t i = 0; i < totals->count && lost_in_all(&totals->items[i]) > 0; i++) {
        const struct total *total = &totals->items[i];
        const double x = chart_add_bar(arena, chart, total->cause->label, NULL);

        if (total->failed_ms > 0)
            chart_add_point(arena, failed, x, (double)total->failed_ms);
        if (total->recovered_ms > 0)
            chart_add_point(arena, recovered, x, (double)total->recovered_ms);
    }
}

static const char *conclude(struct arena *arena, const struct endings *failed,
                            const struct totals *totals)
{
    struct buf text = { 0 };
    int64_t resolved = 0;
    int64_t lost_ms = UNKNOWN;

    for (size_t i = 0; i < failed->count; i++)
        resolved += failed->items[i]->resolved == 1;
    for (size_t i = 0; i < totals->count; i++)
        lost_ms = sum_known(lost_ms, lost_in_all(&totals->items[i]));
    if (failed->count == 0) {
        buf_puts(&text, "No unattended work is recorded as failed.");
    } else {
        const struct ending *last = failed->items[0];

        buf_printf(&text, "%s, %" PRId64 " since resolved. Last, %s, %s failed %s.",
                   phrase_count(arena, (int64_t)failed->count, "failure"), resolved,
                   place_when(arena, &last->place), failure_name(arena, last), last->cause->clause);
    }
    if (lost_ms > 0)
        buf_printf(&text, " Errors and cut-offs took at least %s.",
                   phrase_duration(arena, lost_ms));
    return buf_finish(&text, arena);
}

static void fill_total(struct row *row, const struct total *total)
{
    row_text(row, "cause", "Cause", total->cause->name);
    row_reword(row, total->cause->label);
    row_count(row, "count", "Failures", total->count);
    row_duration(row, "lost_ms", "Time lost", lost_in_all(total));
    row_duration(row, "recovered_ms", "Of that, in work that recovered", total->recovered_ms);
    row_dollars(row, "cost_usd", "Cost", total->cost_usd);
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
    for (size_t i = 0; i < totals->count; i++)
        fill_total(dataset_add_row(causes), &totals->items[i]);
    /* A few seconds of retries are not worth a section. */
    if (totals->count == 0 || (failed->count == 0 && lost_in_all(&totals->items[0]) < MINUTE_MS))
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
    for (size_t i = 0; i < cause_count; i++) {
        const struct total total = total_of(&cause_table[i], &failed, &recovered);

        if (total.count > 0 || total.recovered_ms > 0)
            *ARRAY_PUSH(analysis->arena, &totals) = total;
    }
    ARRAY_SORT(&totals, by_time_lost);
    failures_add_findings(analysis, &failed);
    publish(analysis, &failed, &totals);
    return 0;
}
