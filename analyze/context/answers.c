/* What subagents sent back to their parents, and the finding for when that was a flood. */
#include "analyze/context/context.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* Below this share of a project's input, floods are worth knowing of but need no action. */
#define WARNING_SHARE 0.05
#define SLIGHT_USD 1.0

enum {
    MOST_BARS = 8
};

struct answer_total {
    int64_t subagents;
    int64_t unsized; /* those whose answer is not recorded */
    struct burden all;
    struct burden excess; /* what went beyond a short verdict each */
};

/* Subagents of one parent that were out at the same time. Two or more are a fan-out. */
struct batch {
    const struct operation *first;
    size_t position; /* of that call in its thread */
    struct strings agent_types;
    struct answer_total total;
};

struct answers {
    ARRAY(struct batch) batches; /* the most tokens first */
    struct answer_total total;
    int64_t fan_outs;
};

/* A project's batches that reach `flood_tokens`. */
struct floods {
    const char *project;
    ARRAY(const struct batch *) batches; /* the largest first */
    struct answer_total total;
    int64_t input_tokens; /* of all the project's requests; may be UNKNOWN */
};

static struct answer_total answer_total_none(void)
{
    return (struct answer_total){ 0, 0, burden_none(), burden_none() };
}

static void answer_total_add(struct answer_total *sum, const struct answer_total *part)
{
    sum->subagents += part->subagents;
    sum->unsized += part->unsized;
    burden_add(&sum->all, &part->all);
    burden_add(&sum->excess, &part->excess);
}

static void row_answers(struct row *row, const struct answer_total *total)
{
    row_count(row, "subagents", "Subagents", total->subagents);
    row_count(row, "unsized", NULL, total->unsized);
    row_burden(row, &total->all, "Tokens back", "Requests");
    row_burden(row_of_object(row->arena, member_add_object(row->object, "avoidable")),
               &total->excess, NULL, NULL);
    row_figure(row, "Avoidable", burden_cost(row->arena, &total->excess));
}

static int64_t last_seen_ms(const struct thread *thread)
{
    const size_t count = thread->requests.count;
    const int64_t start_ms = thread->place.clock == CLOCK_DATED ? thread->place.time_ms : UNKNOWN;

    if (count == 0)
        return start_ms;
    return larger(start_ms, request_date_ms(thread->requests.items[count - 1]));
}

/* A subagent in the background reports when it is done, not when it is started. */
static size_t answer_arrival(const struct window *parent, const struct operation *call)
{
    const struct thread *child = call->handover->child;
    size_t arrival = carry_arrival(parent, call);

    if (!call->handover->is_background)
        return arrival;
    const int64_t done_ms = child ? last_seen_ms(child) : UNKNOWN;

    if (!is_known(done_ms) || !is_known(call->time_ms))
        return ARRIVAL_UNKNOWN;
    while (arrival < parent->count && request_date_ms(parent->requests[arrival]) < done_ms)
        arrival++;
    return arrival;
}

/* The result of a call in the background only says that it has started. */
static struct result_size answer_size(const struct operation *call)
{
    const struct thread *child = call->handover->child;
    const bool has_size = is_known(call->size.bytes) || is_known(call->size.tokens);

    if (has_size && !call->handover->is_background)
        return call->size;
    return (struct result_size){ child ? child->answer_bytes : UNKNOWN, UNKNOWN, false };
}

static struct answer_total weigh_answer(const struct context_report *report,
                                        const struct window *window, const struct operation *call,
                                        size_t arrival)
{
    const int64_t verdict_tokens = report->analysis->settings->context.verdict_tokens;
    const struct result_tokens size = threads_tokens(report->threads, call, answer_size(call));
    struct result_tokens excess = size;

    if (is_known(size.tokens))
        excess.tokens = larger(size.tokens - verdict_tokens, 0);
    return (struct answer_total){ 1, !is_known(size.tokens), carry(window, arrival, size),
                                  carry(window, arrival, excess) };
}

static void gather_window(const struct context_report *report, const struct window *window,
                          struct answers *answers)
{
    struct batch *batch = NULL;
    size_t last_arrival = 0;

    for (size_t i = 0; i < window->thread->operations.count; i++) {
        const struct operation *call = window->thread->operations.items[i];

        if (!call->handover || call->has_failed || !call->is_covered)
            continue;
        const size_t arrival = answer_arrival(window, call);
        const struct answer_total answer = weigh_answer(report, window, call, arrival);
        const size_t next = carry_arrival(window, call);
        const struct thread *child = call->handover->child;

        if (!batch || next == ARRIVAL_UNKNOWN || next > last_arrival) {
            batch = ARRAY_PUSH(report->scratch, &answers->batches);
            *batch = (struct batch){ .first = call, .position = i, .total = answer_total_none() };
        }
        if (next != ARRIVAL_UNKNOWN && last_arrival < next)
            last_arrival = next;
        if (arrival != ARRIVAL_UNKNOWN && last_arrival < arrival)
            last_arrival = arrival;
        if (child && child->agent_type)
            strings_add_once(report->scratch, &batch->agent_types, child->agent_type);
        answer_total_add(&batch->total, &answer);
    }
}

static int most_tokens_first(const void *a, const void *b)
{
    const struct batch *left = a;
    const struct batch *right = b;
    int order = compare_integers(right->total.all.tokens, left->total.all.tokens);

    if (order == 0)
        order = text_compare(left->first->thread->place.id, right->first->thread->place.id);
    return order ? order : compare_integers((int64_t)left->position, (int64_t)right->position);
}

static struct answers gather(const struct context_report *report)
{
    struct answers answers = { .total = answer_total_none() };

    for (size_t i = 0; i < report->windows.count; i++)
        gather_window(report, &report->windows.items[i], &answers);
    ARRAY_SORT(&answers.batches, most_tokens_first);
    for (size_t i = 0; i < answers.batches.count; i++) {
        answer_total_add(&answers.total, &answers.batches.items[i].total);
        answers.fan_outs += answers.batches.items[i].total.subagents > 1;
    }
    return answers;
}

static int64_t project_input(const struct context_report *report, const char *project)
{
    int64_t tokens = UNKNOWN;

    for (size_t i = 0; i < report->windows.count; i++) {
        const struct window *window = &report->windows.items[i];

        if (!text_equal(window->thread->place.project, project))
            continue;
        for (size_t j = 0; j < window->count; j++) {
            if (window->requests[j]->is_covered)
                tokens = sum_known(tokens, window->requests[j]->context);
        }
    }
    return tokens;
}

static struct floods floods_of(const struct context_report *report, const struct answers *answers,
                               const char *project)
{
    const int64_t least_tokens = report->analysis->settings->context.flood_tokens;
    struct floods floods = { .project = project, .total = answer_total_none() };

    for (size_t i = 0; i < answers->batches.count; i++) {
        const struct batch *batch = &answers->batches.items[i];

        if (batch->total.all.tokens < least_tokens || batch->total.excess.tokens <= 0 ||
            !text_equal(batch->first->thread->place.project, project))
            continue;
        *ARRAY_PUSH(report->scratch, &floods.batches) = batch;
        answer_total_add(&floods.total, &batch->total);
    }
    floods.input_tokens = floods.batches.count ? project_input(report, project) : UNKNOWN;
    return floods;
}

static const char *describe_batch(struct arena *arena, const struct batch *batch)
{
    struct buf text = { 0 };

    buf_puts(&text, phrase_count(arena, batch->total.subagents, "subagent"));
    if (batch->agent_types.count > 0)
        buf_printf(&text, " (%s)", phrase_list(arena, &batch->agent_types, 3));
    buf_printf(&text, " sent back %s tokens", burden_tokens(arena, &batch->total.all));
    if (is_known(batch->first->time_ms))
        buf_printf(&text, " on %s", timestamp_date(arena, batch->first->time_ms, ZONE_LOCAL));
    if (is_known(batch->total.all.requests))
        buf_printf(&text, ", carried by %s",
                   phrase_count(arena, batch->total.all.requests, "request"));
    return buf_finish(&text, arena);
}

static const char *summarise(const struct analysis *analysis, const struct floods *floods)
{
    struct arena *arena = analysis->arena;
    const char *largest = describe_batch(arena, floods->batches.items[0]);

    if (floods->batches.count == 1)
        return arena_printf(arena, "%s.", largest);
    return arena_printf(arena, "Answers of %s tokens or more came in together %s. At worst, %s.",
                        phrase_magnitude(arena, analysis->settings->context.flood_tokens),
                        phrase_times(arena, (int64_t)floods->batches.count), largest);
}

static void weigh(struct arena *arena, struct finding *finding, const struct floods *floods)
{
    const struct answer_total *total = &floods->total;

    if (floods->input_tokens <= 0 || !is_known(total->all.carried))
        return;
    const double share = (double)total->excess.carried / (double)floods->input_tokens;

    if (share >= WARNING_SHARE)
        finding->severity = SEVERITY_WARNING;
    finding->weight = share;
    finding->saving_usd = fmax(total->excess.usd, 0);
    /* Too little to be worth a change. */
    if (share < WARNING_SHARE && finding->saving_usd > 0 && finding->saving_usd < SLIGHT_USD)
        finding->is_slight = true;
    finding->cost = arena_printf(
        arena,
        "Later requests carried these answers as %s. Files and short verdicts would have saved "
        "%s, or %s of all input.",
        burden_carried(arena, &total->all), burden_carried(arena, &total->excess),
        phrase_percent(arena, share));
    finding->caveat = "The saving is an upper bound: what the parent reads of the files comes off.";
    member_set_real(finding->data, "share_of_input", share);
}

static void add_finding(struct analysis *analysis, const struct floods *floods)
{
    struct arena *arena = analysis->arena;
    struct finding *finding =
        analysis_add_finding(analysis, "context-flood", floods->project, "answers");

    finding->subject = analysis_name(analysis, floods->project, "subagent answers");
    finding->title = analysis_name(
        analysis, floods->project,
        arena_printf(arena, "Long subagent answers put %s tokens into the parent's context",
                     burden_tokens(arena, &floods->total.all)));
    finding->summary = summarise(analysis, floods);
    finding->cause = "A subagent's whole answer stays in its parent until the next compaction.";
    finding->fix = "Let these subagents write files, and end their prompts with this:";
    finding->snippet =
        arena_printf(arena,
                     "Write your full report to a file. Reply in at most %" PRId64 " tokens:\n"
                     "your verdict, the points that need action, and the path of the file.",
                     analysis->settings->context.verdict_tokens);
    weigh(arena, finding, floods);
    member_set_integer(finding->data, "floods", (int64_t)floods->batches.count);
    row_answers(row_of_object(arena, finding->data), &floods->total);
    for (size_t i = 0; i < floods->batches.count && i < MOST_EVIDENCE; i++) {
        const struct batch *batch = floods->batches.items[i];

        finding_add_evidence(arena, finding, batch->first->file, batch->first->line,
                             describe_batch(arena, batch));
    }
}

static const char *conclude(struct arena *arena, const struct answers *answers)
{
    const struct answer_total *total = &answers->total;
    const char *carried = burden_carried(arena, &total->all);
    struct buf text = { 0 };

    if (total->unsized == total->subagents)
        buf_printf(&text, "What %s sent back is not recorded",
                   phrase_count(arena, total->subagents, "subagent"));
    else
        buf_printf(&text, "%s sent back %s tokens",
                   phrase_count(arena, total->subagents - total->unsized, "subagent"),
                   burden_tokens(arena, &total->all));
    if (carried)
        buf_printf(&text, ", which later requests carried as %s", carried);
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

static void add_fan_outs(struct context_report *report, const struct answers *answers)
{
    struct arena *arena = report->analysis->arena;
    struct dataset *dataset = dataset_new(arena, member_add_array(report->metrics, "fan_outs"));

    dataset->most_shown = MOST_ROWS;
    dataset_order(dataset, "Conversation|Date|Subagents|Type|Tokens back|Requests|Cost|Avoidable");
    for (size_t i = 0; i < answers->batches.count; i++) {
        const struct batch *batch = &answers->batches.items[i];
        const struct strings *types = &batch->agent_types;
        const struct thread *thread = batch->first->thread;

        if (batch->total.subagents < 2)
            continue;
        struct row *row = dataset_add_row(dataset);

        row_text(row, "project", NULL, thread->place.project);
        row_text(row, "thread", "Conversation", thread->place.id);
        row_reword(row, context_thread_name(report->analysis, thread));
        row_date(row, "time", "Date", batch->first->time_ms);
        row_text(row, NULL, "Type", types->count ? phrase_list(arena, types, 2) : NULL);
        row_answers(row, &batch->total);
    }
    dataset_show(dataset, report->section, "Largest fan-outs");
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
                   phrase_number(arena, verdict_tokens), burden_carried(arena, &total->excess));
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
    const struct answers answers = gather(report);

    if (answers.batches.count == 0)
        return;
    strings_add(arena, &report->conclusion, conclude(arena, &answers));
    row_answers(row_of_object(arena, member_add_object(report->metrics, "answers")),
                &answers.total);
    add_chart(report, &answers);
    add_saving(report, &answers.total);
    add_fan_outs(report, &answers);
    for (size_t i = 0; i < report->analysis->projects.count; i++) {
        const struct floods floods =
            floods_of(report, &answers, report->analysis->projects.items[i]);

        if (floods.batches.count > 0)
            add_finding(report->analysis, &floods);
    }
}
