/* Subagents' answers in the report. */
#include "analyze/context/context.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_BARS = 8
};

static const char *conclude(struct arena *arena, const struct answers *answers)
{
    const struct answer_total *total = &answers->total;
    const char *toll = burden_toll(arena, &total->all);
    struct buf text = { 0 };

    if (total->unsized == total->subagents)
        buf_printf(&text, "What %s sent back is not recorded",
                   phrase_count(arena, total->subagents, "subagent"));
    else
        buf_printf(&text, "%s sent back %s tokens",
                   phrase_count(arena, total->subagents - total->unsized, "subagent"),
                   burden_tokens(arena, &total->all));
    if (toll)
        buf_printf(&text, ", which later requests carried as %s", toll);
    buf_putc(&text, '.');
    if (answers->fan_outs > 0)
        buf_printf(&text, " Several ran at once in %s.",
                   phrase_count(arena, answers->fan_outs, "fan-out"));
    return buf_finish(&text, arena);
}

static const char *name_batch(const struct analysis *analysis, const struct batch *batch)
{
    return arena_printf(analysis->arena, "%s in %s",
                        phrase_count(analysis->arena, batch->total.subagents, "subagent"),
                        context_thread_name(analysis, batch->first->thread));
}

/* The largest come first, so those without a size come last. */
static void add_chart(struct context_report *report, const struct answers *answers)
{
    struct arena *arena = report->analysis->arena;
    const struct batch *batches = answers->batches.items;

    if (answers->batches.count < 2 || batches[1].total.all.tokens <= 0)
        return;
    struct chart *chart = section_add_chart(arena, report->section, CHART_BARS,
                                            "Tokens that subagents sent back at once");
    struct chart_series *verdicts =
        chart_add_series(arena, chart, "a short verdict each", MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *rest =
        chart_add_series(arena, chart, "what a file could hold", MARK_COLUMNS, TONE_SECONDARY);

    chart->unit = UNIT_TOKENS;
    chart->description = arena_printf(arena, "The most was %s tokens, from %s.",
                                      burden_tokens(arena, &batches[0].total.all),
                                      name_batch(report->analysis, &batches[0]));
    for (size_t i = 0; i < answers->batches.count && i < MOST_BARS; i++) {
        const struct answer_total *total = &batches[i].total;

        if (total->all.tokens <= 0)
            break;
        const double x = chart_add_bar(arena, chart, name_batch(report->analysis, &batches[i]),
                                       burden_tokens(arena, &total->all));

        chart_add_point(arena, verdicts, x, (double)(total->all.tokens - total->excess.tokens));
        chart_add_point(arena, rest, x, (double)total->excess.tokens);
    }
}

static void add_row(const struct analysis *analysis, struct table *table, const struct batch *batch)
{
    struct arena *arena = analysis->arena;
    const struct strings *types = &batch->agent_types;

    table_add(arena, table, context_thread_name(analysis, batch->first->thread));
    table_add(arena, table, context_call_date(arena, batch->first));
    table_add(arena, table, phrase_number(arena, batch->total.subagents));
    table_add(arena, table, types->count ? phrase_list(arena, types, 2) : NULL);
    context_add_burden_cells(arena, table, &batch->total.all);
    table_add(arena, table, burden_cost(arena, &batch->total.excess));
}

static void add_batch_metrics(json_t *object, const struct batch *batch)
{
    member_set_text(object, "project", batch->first->thread->place.project);
    member_set_text(object, "thread", batch->first->thread->place.id);
    member_set_time(object, "time", batch->first->time_ms);
    answer_total_set_members(object, &batch->total);
}

static void add_fan_outs(struct context_report *report, const struct answers *answers)
{
    struct table *table = section_add_table(
        report->analysis->arena, report->section, "Largest fan-outs",
        "Conversation|Date|>Subagents|Type|>Tokens back|>Requests|>Cost|>Avoidable");
    json_t *list = member_add_array(report->metrics, "fan_outs");

    for (size_t i = 0; i < answers->batches.count; i++) {
        const struct batch *batch = &answers->batches.items[i];

        if (batch->total.subagents < 2)
            continue;
        add_batch_metrics(array_add_object(list), batch);
        if (table_row_count(table) < MOST_ROWS)
            add_row(report->analysis, table, batch);
    }
}

static void add_saving(struct context_report *report, const struct answer_total *total)
{
    struct arena *arena = report->analysis->arena;
    const int64_t verdict_tokens = report->analysis->settings->context.verdict_tokens;
    struct buf text = { 0 };

    if (total->excess.carried > 0)
        buf_printf(&text,
                   "A file and a verdict of %s tokens in place of each answer would have saved %s, "
                   "less what the parent then read of the files. ",
                   phrase_number(arena, verdict_tokens), burden_toll(arena, &total->excess));
    if (total->unsized > 0 && total->unsized < total->subagents)
        buf_printf(&text, "The size of %s answers is not recorded.",
                   phrase_of(arena, total->unsized, total->subagents));
    const char *saving = text_trim(arena, buf_finish(&text, arena));

    if (*saving)
        section_add_paragraph(arena, report->section, saving);
}

void context_report_answers(struct context_report *report)
{
    struct arena *arena = report->analysis->arena;
    const struct answers answers =
        answers_gather(report->analysis, report->scratch, report->windows);

    if (answers.batches.count == 0)
        return;
    strings_add(arena, &report->conclusion, conclude(arena, &answers));
    answer_total_set_members(member_add_object(report->metrics, "answers"), &answers.total);
    add_chart(report, &answers);
    add_saving(report, &answers.total);
    add_fan_outs(report, &answers);
    context_find_floods(report, &answers);
}
