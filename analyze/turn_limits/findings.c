/* What the findings have in common: their cost, caveat, evidence and chart. */
#include "analyze/endings/endings.h"
#include "analyze/turn_limits/turn_limits.h"

enum {
    MOST_TASKS_NAMED = 3,
    MOST_RUNS_DRAWN = 240
};

const char *amount_phrase(const struct group *group, int64_t amount)
{
    return arena_printf(group->arena, "%" PRId64 "%s", amount, group->measure->symbol);
}

const char *rate_phrase(struct arena *arena, struct rate rate)
{
    return phrase_of(arena, rate.hits, rate.total);
}

void row_amount(struct row *row, const struct group *group, const char *key, const char *title,
                int64_t amount)
{
    const bool is_time = group->measure->is_time;

    row_count(row, is_time ? arena_printf(row->arena, "%s_ms", key) : key, title,
              is_time && is_known(amount) ? amount * SECOND_MS : amount);
    if (is_time && title && is_known(amount))
        row_reword(row, amount_phrase(group, amount));
}

/* What the runs that were cut off took, as far as it is recorded. */
struct loss {
    int64_t duration_ms;
    int64_t tokens;
    double cost_usd;
    struct strings failed_tasks;
};

static const char *describe_loss(struct arena *arena, const struct runs *lost,
                                 const struct loss *loss)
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
    buf_printf(&text, "%s %s", phrase_count(arena, (int64_t)lost->count, "run"),
               runs_hit_rate(lost).hits == (int64_t)lost->count ? "ended at the limit" : "failed");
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
    const struct runs lost = runs_where(affected, run_may_be_cut_off);
    struct loss loss = { UNKNOWN, UNKNOWN, NAN };
    json_t *data = member_add_object(finding->data, "cost");

    for (size_t i = 0; i < lost.count; i++) {
        const struct run *run = lost.items[i];
        const bool has_failed = progress_of(run->attempt_status) == PROGRESS_FAILED;

        loss.duration_ms = sum_known(loss.duration_ms, run->duration_ms);
        loss.tokens = sum_known(loss.tokens, run->tokens);
        loss.cost_usd = dollars_sum(loss.cost_usd, run->cost_usd);
        if (run->task && has_failed)
            strings_add_once(arena, &loss.failed_tasks, run->task);
        if (run->task && (has_failed || run->group->measure->is_time))
            strings_add_once(arena, &finding->tasks, run->task);
    }
    finding->cost = lost.count > 0 ? describe_loss(arena, &lost, &loss) : NULL;
    finding->weight = (double)lost.count;
    finding->lost_ms = known_or(loss.duration_ms, 0);
    finding->lost_usd = dollars_sum(loss.cost_usd, 0);
    member_set_integer(data, "runs", (int64_t)lost.count);
    member_set_integer(data, "duration_ms", loss.duration_ms);
    member_set_integer(data, "tokens", loss.tokens);
    member_set_real(data, "usd", loss.cost_usd);
    member_set_texts(data, "tasks", &loss.failed_tasks);
}

const char *inferred_hits_caveat(const struct runs *affected)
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
    for (size_t i = 0; i < affected->count; i++) {
        const struct run *run = affected->items[i];

        if (run->place.clock == CLOCK_MTIME)
            return "These runs record no time, so their order rests on the files' mtimes and "
                   "names. Import with --time, or commit the files, to date them.";
        if (run->place.clock == CLOCK_NONE)
            return "These runs record no time, so they are taken in the order given.";
        if (run->limit_basis == LIMIT_INFERRED && run->group->measure->is_time)
            return "The limit is not recorded, and is inferred from how long the timeouts took.";
        if (run->limit_basis == LIMIT_INFERRED)
            return "Only the runs that were stopped show their limit; that of the others is "
                   "inferred. Import with --turn-limit to record it.";
        if (run->limit_basis == LIMIT_CONFIGURED)
            return "The runs that do not record their limit were given the repository's setting at "
                   "the time.";
    }
    return NULL;
}

struct finding *diagnosis_begin(struct group *group, const char *rule, const struct runs *affected,
                                const char *key)
{
    struct arena *arena = group->arena;
    const struct place first =
        affected->count > 0 ? FIRST(*affected)->place : (struct place){ .clock = CLOCK_NONE };
    struct finding *finding = analysis_add_finding(
        group->analysis, arena_printf(arena, "%s-limit-%s", group->measure->kind, rule),
        group->project, project_key(arena, group->key, text_or(key, first.id)));

    finding->subject = group->name;
    finding->caveat = text_or(inferred_hits_caveat(affected), caveat_for(affected));
    member_set_text(finding->data, "role", group->role);
    member_set_text(finding->data, "path", group->path);
    member_set_time(finding->data, "began", first.clock == CLOCK_DATED ? first.time_ms : UNKNOWN);
    record_loss(arena, finding, affected);
    *ARRAY_PUSH(arena, &group->findings) = finding;
    return finding;
}

void cite_run(struct finding *finding, const struct run *run, const char *what)
{
    struct arena *arena = run->group->arena;

    if (is_known(run->used))
        what = arena_printf(arena, "%s: %s", what,
                            phrase_count(arena, run->used, run->group->measure->unit));
    if (run_has_limit(run))
        what = arena_printf(arena, "%s under a limit of %s", what,
                            amount_phrase(run->group, run->limit));
    analysis_cite(run->group->analysis, finding, &run->place, what);
}

void cite_last(struct finding *finding, const struct runs *runs, const char *what)
{
    size_t count = runs->count;

    while (count > 0 && !is_known(runs->items[count - 1]->used))
        count--;
    if (count > 0)
        cite_run(finding, runs->items[count - 1], what);
}

void cite_hits(struct finding *finding, const struct runs *runs, size_t most)
{
    const struct runs lost = runs_where(runs, run_may_be_cut_off);

    for (size_t i = 0; i < lost.count && i < most; i++) {
        const char *what = i == 0 ? "first hit" : "hit";

        cite_run(finding, lost.items[i],
                 lost.items[i]->hit == 1 ? what : "failed, with no limit on record");
    }
}

void cite_outer_limit(struct finding *finding, const struct runs *runs)
{
    const struct run *best = FIRST(*runs);
    struct arena *arena = best->group->arena;

    for (size_t i = 1; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        if (!is_known(best->outer_limit) ||
            (is_known(run->outer_limit) && status_is_out_of_rounds(run->attempt_status)))
            best = run;
    }
    finding_add_evidence(
        arena, finding, best->attempt_file, best->attempt_line,
        arena_printf(arena, "the outer limit was %s%s",
                     phrase_count(arena, best->outer_limit, "round"),
                     status_is_out_of_rounds(best->attempt_status) ? ", all used" : ""));
}

/* That of the last if it is not there. */
static size_t index_of(const struct runs *series, const struct run *run)
{
    size_t index = 0;

    while (index + 1 < series->count && series->items[index] != run)
        index++;
    return index;
}

/* A label where each day begins. Runs within one day, or without dates, are just numbered. */
static void label_days(struct arena *arena, struct chart *chart, const struct runs *drawn)
{
    for (size_t i = 0; i < drawn->count && drawn->items[i]->place.clock == CLOCK_DATED; i++) {
        const char *day = timestamp_month_day(arena, drawn->items[i]->place.time_ms, ZONE_LOCAL);

        if (i == 0 || !text_equal(day, LAST(chart->labels).text))
            *ARRAY_PUSH(arena, &chart->labels) = (struct chart_label){ (double)i + 1, day };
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
            chart_add_point(arena, limit, x - 0.5, run_has_limit(run) ? (double)run->limit : NAN);
        if (run_has_limit(run) && i + 1 == drawn->count)
            chart_add_point(arena, limit, x + 0.5, (double)run->limit);
        if (is_known(run->used))
            chart_add_point(arena, run->hit == 1 ? hits : under, x, (double)run->used)->tooltip =
                arena_printf(arena, "%s: %s, %s", text_or(run->task, run->place.id),
                             phrase_count(arena, run->used, measure->unit),
                             place_when(arena, &run->place));
    }
}

struct chart *chart_usage(const struct runs *runs, const char *mark)
{
    const struct group *group = FIRST(*runs)->group;
    const struct runs *series = &group->by_clock[FIRST(*runs)->place.clock];
    struct arena *arena = group->arena;
    /* The newest runs, or those around the start of the marked ones. */
    const size_t middle = mark ? index_of(series, FIRST(*runs)) : series->count;
    const size_t end = (size_t)larger((int64_t)middle + MOST_RUNS_DRAWN / 2, MOST_RUNS_DRAWN);
    const struct runs earlier = runs_slice(series, 0, end < series->count ? end : series->count);
    const struct runs drawn = runs_latest(&earlier, MOST_RUNS_DRAWN);
    struct chart *chart = arena_alloc(arena, sizeof *chart);

    chart->title = arena_printf(arena, "%s per run against the limit: %s", group->measure->plural,
                                group->name);
    chart->x_title = "Runs, in order";
    chart->description = arena_printf(arena, "Of %s in order, %s hit the limit.",
                                      phrase_count(arena, (int64_t)drawn.count, "run"),
                                      phrase_number(arena, runs_hit_rate(&drawn).hits));
    add_runs(arena, chart, group->measure, &drawn);
    label_days(arena, chart, &drawn);
    if (mark) {
        const size_t from = index_of(&drawn, FIRST(*runs)) + 1;
        const size_t to = index_of(&drawn, LAST(*runs)) + 1;

        *ARRAY_PUSH(arena, &chart->highlights) =
            (struct chart_highlight){ (double)from - 0.5, (double)to + 0.5, mark, TONE_BAD };
        chart->description = arena_printf(arena, "%s Runs %zu to %zu are marked: %s.",
                                          chart->description, from, to, mark);
    }
    return chart;
}
