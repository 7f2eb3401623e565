/* What the findings have in common: their cost, caveat, evidence and chart. */
#include <math.h>

#include "analyze/policy/status.h"
#include "analyze/turn_limits/turn_limits.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_TASKS_NAMED = 3,
    MOST_RUNS_DRAWN = 240
};

struct loss {
    int64_t runs;
    int64_t hits;
    int64_t duration_ms;
    int64_t tokens;
    double cost_usd;
    struct strings failed_tasks;
    struct strings timed_out_tasks;
};

/* What the runs that were cut off took, as far as it is recorded. */
static struct loss add_up_loss(struct arena *arena, const struct runs *runs)
{
    struct loss loss = { .duration_ms = UNKNOWN, .tokens = UNKNOWN, .cost_usd = NAN };

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        if (!run_may_be_cut_off(run))
            continue;
        loss.runs++;
        loss.hits += run->hit == 1;
        loss.duration_ms = sum_known(loss.duration_ms, run->duration_ms);
        loss.tokens = sum_known(loss.tokens, run->tokens);
        if (!isnan(run->cost_usd))
            loss.cost_usd = (isnan(loss.cost_usd) ? 0 : loss.cost_usd) + run->cost_usd;
        if (run->task && progress_of(run->attempt_status) == PROGRESS_FAILED)
            strings_add_once(arena, &loss.failed_tasks, run->task);
        if (run->task && run->measure->is_time)
            strings_add_once(arena, &loss.timed_out_tasks, run->task);
    }
    return loss;
}

static const char *describe_loss(struct arena *arena, const struct loss *loss)
{
    struct strings spent = { 0 };
    struct buf text = { 0 };

    if (loss->duration_ms > 0)
        strings_add(arena, &spent, phrase_duration(arena, loss->duration_ms));
    if (is_known(loss->tokens))
        strings_add(arena, &spent,
                    arena_printf(arena, "%s tokens", phrase_magnitude(arena, loss->tokens)));
    if (!isnan(loss->cost_usd))
        strings_add(arena, &spent, phrase_dollars(arena, loss->cost_usd));
    buf_printf(&text, "%s %s", phrase_count(arena, loss->runs, "run"),
               loss->hits == loss->runs ? "ended at the limit" : "failed");
    if (spent.count > 0)
        buf_printf(&text, ", after at least %s", phrase_list(arena, &spent, spent.count));
    if (loss->failed_tasks.count > 0)
        buf_printf(&text, ", and %s did not get done",
                   phrase_list(arena, &loss->failed_tasks, MOST_TASKS_NAMED));
    buf_putc(&text, '.');
    return buf_finish(&text, arena);
}

static void record_loss(struct arena *arena, struct finding *finding, const struct runs *affected)
{
    const struct loss loss = add_up_loss(arena, affected);
    json_t *data = member_add_object(finding->data, "cost");

    finding->cost = loss.runs > 0 ? describe_loss(arena, &loss) : NULL;
    finding->weight = (double)loss.runs;
    finding->lost_ms = known_or(loss.duration_ms, 0);
    finding->lost_usd = isnan(loss.cost_usd) ? 0 : loss.cost_usd;
    finding->tasks = loss.timed_out_tasks.count > 0 ? loss.timed_out_tasks : loss.failed_tasks;
    member_set_integer(data, "runs", loss.runs);
    member_set_integer(data, "duration_ms", loss.duration_ms);
    member_set_integer(data, "tokens", loss.tokens);
    member_set_real(data, "usd", loss.cost_usd);
    member_set_texts(data, "tasks", &loss.failed_tasks);
}

const char *diagnosis_hits_caveat(const struct runs *affected)
{
    for (size_t i = 0; i < affected->count; i++) {
        if (affected->items[i]->is_hit_inferred)
            return "This agent does not record a hit. Hits are inferred: these runs ended at the "
                   "limit that its settings gave when they were imported.";
    }
    return NULL;
}

static const char *caveat_for(const struct runs *affected)
{
    const struct run *first = runs_first(affected);

    if (first->place.clock == CLOCK_MTIME)
        return "These runs record no time, so their order rests on the files' mtimes and names. "
               "Import with --time, or commit the files, to date them.";
    if (first->place.clock == CLOCK_NONE)
        return "These runs record no time, so they are taken in the order given.";
    for (size_t i = 0; i < affected->count; i++) {
        if (affected->items[i]->limit_basis == LIMIT_INFERRED && first->measure->is_time)
            return "The limit is not recorded, and is inferred from how long the timeouts took.";
        if (affected->items[i]->limit_basis == LIMIT_INFERRED)
            return "Only the runs that were stopped show their limit; that of the others is "
                   "inferred. Import with --turn-limit to record it.";
        if (affected->items[i]->limit_basis == LIMIT_CONFIGURED)
            return "The runs that do not record their limit were given the repository's setting at "
                   "the time.";
    }
    return NULL;
}

struct finding *diagnosis_begin(struct analysis *analysis, struct run_group *group,
                                const char *rule, const struct runs *affected, const char *key)
{
    struct arena *arena = analysis->arena;
    const struct place *first = affected->count > 0 ? &runs_first(affected)->place : NULL;
    struct finding *finding =
        analysis_add_finding(analysis, rule, group->project,
                             project_key(arena, group->key, first ? text_or(key, first->id) : key));

    finding->subject = run_group_name(analysis, group);
    finding->caveat = first ? text_or(diagnosis_hits_caveat(affected), caveat_for(affected)) : NULL;
    member_set_text(finding->data, "role", group->role);
    member_set_text(finding->data, "path", group->path);
    member_set_time(finding->data, "began",
                    first && first->clock == CLOCK_DATED ? first->time_ms : UNKNOWN);
    record_loss(arena, finding, affected);
    *ARRAY_PUSH(arena, &group->findings) = finding;
    return finding;
}

void diagnosis_cite_run(const struct analysis *analysis, struct finding *finding,
                        const struct run *run, const char *what)
{
    struct buf note = { 0 };

    buf_puts(&note, what);
    if (is_known(run->used))
        buf_printf(&note, ": %s", phrase_count(analysis->arena, run->used, run->measure->unit));
    if (is_known(run_known_limit(run)))
        buf_printf(&note, " under a limit of %s",
                   measure_phrase(analysis->arena, run->measure, run->limit));
    analysis_cite(analysis, finding, &run->place, buf_finish(&note, analysis->arena));
}

void diagnosis_cite_hits(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, size_t most)
{
    for (size_t i = 0, cited = 0; i < runs->count && cited < most; i++) {
        const struct run *run = runs->items[i];

        if (!run_may_be_cut_off(run))
            continue;
        const char *what = cited++ ? "hit" : "first hit";

        diagnosis_cite_run(analysis, finding, run,
                           run->hit == 1 ? what : "failed, with no limit on record");
    }
}

void diagnosis_cite_last(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, const char *what)
{
    for (size_t i = runs->count; i-- > 0;) {
        if (is_known(runs->items[i]->used)) {
            diagnosis_cite_run(analysis, finding, runs->items[i], what);
            return;
        }
    }
}

void diagnosis_cite_setting(const struct analysis *analysis, struct finding *finding,
                            const struct run_group *group)
{
    const struct mention *setting = group->setting ? group->setting->mention : NULL;

    if (setting)
        finding_add_evidence(
            analysis->arena, finding, setting->file, setting->line,
            arena_printf(analysis->arena, "%s is %s", setting->key, setting->value));
}

void diagnosis_cite_outer_limit(const struct analysis *analysis, struct finding *finding,
                                const struct runs *runs)
{
    const struct run *best = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        if (is_known(run->outer_limit) && (!best || status_is_out_of_rounds(run->attempt_status)))
            best = run;
    }
    if (!best)
        return;
    const char *note =
        arena_printf(analysis->arena, "the outer limit was %s%s",
                     phrase_count(analysis->arena, best->outer_limit, "round"),
                     status_is_out_of_rounds(best->attempt_status) ? ", all used" : "");

    finding_add_evidence(analysis->arena, finding, best->attempt_file, best->attempt_line, note);
}

static size_t index_of(const struct runs *series, const struct run *run)
{
    size_t index = 0;

    while (index + 1 < series->count && series->items[index] != run)
        index++;
    return index;
}

/* The newest runs, or those around the start of the marked ones. */
static struct runs runs_to_draw(const struct runs *series, const struct runs *marked)
{
    if (series->count <= MOST_RUNS_DRAWN)
        return *series;
    size_t from = series->count - MOST_RUNS_DRAWN;

    if (marked) {
        const size_t start = index_of(series, runs_first(marked));
        const size_t lead = start < MOST_RUNS_DRAWN / 2 ? start : MOST_RUNS_DRAWN / 2;

        from = start - lead < from ? start - lead : from;
    }
    return runs_slice(series, from, from + MOST_RUNS_DRAWN);
}

static const char *tooltip_of(struct arena *arena, const struct run *run)
{
    return arena_printf(arena, "%s: %s, %s", text_or(run->task, run->place.id),
                        phrase_count(arena, run->used, run->measure->unit),
                        place_when(arena, &run->place));
}

/* A label where each day begins. Runs within one day, or without dates, are just numbered. */
static void label_days(struct arena *arena, struct chart *chart, const struct runs *drawn)
{
    const char *previous = NULL;

    for (size_t i = 0; i < drawn->count && drawn->items[i]->place.clock == CLOCK_DATED; i++) {
        const char *day = timestamp_month_day(arena, drawn->items[i]->place.time_ms, ZONE_LOCAL);

        if (!text_equal(day, previous))
            *ARRAY_PUSH(arena, &chart->labels) = (struct chart_label){ (double)i + 1, day };
        previous = day;
    }
    if (chart->labels.count < 2)
        chart->labels.count = 0;
}

static void add_runs(struct arena *arena, struct chart *chart, const struct measure *measure,
                     const struct runs *drawn)
{
    struct chart_series *limit =
        chart_add_series(arena, chart, "Limit", MARK_DASHED_STEPS, TONE_MUTED);
    struct chart_series *under = chart_add_series(
        arena, chart, arena_printf(arena, "%s used", measure->plural), MARK_POINTS, TONE_PRIMARY);
    struct chart_series *hits =
        chart_add_series(arena, chart, "Hit the limit", MARK_POINTS, TONE_BAD);

    for (size_t i = 0; i < drawn->count; i++) {
        const struct run *run = drawn->items[i];
        const double x = (double)i + 1;

        /* The limit steps between two runs, so that each run stands clearly under its own. */
        if (is_known(run->limit))
            chart_add_point(arena, limit, x - 0.5,
                            is_known(run_known_limit(run)) ? (double)run->limit : NAN);
        if (is_known(run_known_limit(run)) && i + 1 == drawn->count)
            chart_add_point(arena, limit, x + 0.5, (double)run->limit);
        if (is_known(run->used))
            chart_add_point(arena, run->hit == 1 ? hits : under, x, (double)run->used)->tooltip =
                tooltip_of(arena, run);
    }
}

struct chart *chart_usage(const struct analysis *analysis, const struct run_group *group,
                          const struct runs *series, const struct runs *marked,
                          const char *mark_text)
{
    struct arena *arena = analysis->arena;
    const struct runs drawn = runs_to_draw(series, marked);
    const struct rate rate = runs_hit_rate(&drawn);
    struct chart *chart = arena_alloc(arena, sizeof *chart);

    chart->title = arena_printf(arena, "%s per run against the limit: %s", group->measure->plural,
                                run_group_name(analysis, group));
    chart->x_title = "Runs, in order";
    chart->description = arena_printf(arena, "Of %s in order, %s hit the limit.",
                                      phrase_count(arena, (int64_t)drawn.count, "run"),
                                      phrase_number(arena, rate.hits));
    add_runs(arena, chart, group->measure, &drawn);
    label_days(arena, chart, &drawn);
    if (marked) {
        const size_t from = index_of(&drawn, runs_first(marked)) + 1;
        const size_t to = index_of(&drawn, runs_last(marked)) + 1;

        *ARRAY_PUSH(arena, &chart->highlights) =
            (struct chart_highlight){ (double)from - 0.5, (double)to + 0.5, mark_text, TONE_BAD };
        chart->description = arena_printf(arena, "%s Runs %zu to %zu are marked: %s.",
                                          chart->description, from, to, mark_text);
    }
    return chart;
}
