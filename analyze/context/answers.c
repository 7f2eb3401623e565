/* What subagents sent back to their parents, and the finding for when that was a flood. */
#include "analyze/context/context.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* Below this share of a project's input, floods are worth knowing of but need no action. */
#define WARNING_SHARE 0.05
#define LEAST_SESSIONS 5 /* in fewer, the share says little of the project */

struct answer_total {
    int64_t subagents;
    int64_t unsized; /* those whose answer is not recorded */
    struct burden all;
    struct burden excess; /* what went beyond a short verdict each */
};

/* Subagents of one parent that were out at the same time. Two or more are a fan-out. */
struct batch {
    const struct operation *first;
    size_t position; /* among all, as they were gathered */
    struct strings agent_types;
    struct answer_total total;
};

struct answers {
    ARRAY(struct batch) batches; /* the most tokens first */
    struct answer_total total;
};

#define NO_ANSWERS ((struct answer_total){ 0, 0, NO_BURDEN, NO_BURDEN })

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
    row_burden(row, &total->all);
    row_burden(row_of_object(row->arena, member_add_object(row->object, "avoidable")),
               &total->excess);
    row_dollars(row, NULL, "Avoidable", total->excess.usd);
}

/* A subagent in the background reports when it is done, not when it is started. */
static size_t answer_arrival(const struct window *parent, const struct operation *call)
{
    const struct thread *child = call->handover->child;
    size_t arrival = carry_arrival(parent, call);
    int64_t done_ms = child && child->place.clock == CLOCK_DATED ? child->place.time_ms : UNKNOWN;

    if (!call->handover->is_background)
        return arrival;
    if (child && child->requests.count > 0)
        done_ms =
            larger(done_ms, request_date_ms(child->requests.items[child->requests.count - 1]));
    if (!is_known(done_ms) || !is_known(call->time_ms))
        return ARRIVAL_UNKNOWN;
    while (arrival < parent->count && request_date_ms(parent->requests[arrival]) < done_ms)
        arrival++;
    return arrival;
}

static struct answer_total weigh_answer(const struct context_report *report,
                                        const struct window *window, const struct operation *call,
                                        size_t arrival)
{
    const struct thread *child = call->handover->child;
    const struct result_size said = { child ? child->answer_bytes : UNKNOWN, UNKNOWN };
    /* The result of a call in the background only says that it has started. */
    const bool is_result = is_known(call->tokens) && !call->handover->is_background;
    const struct result_tokens size =
        threads_tokens(report->threads, call, is_result ? call->size : said);
    struct result_tokens excess = size;

    if (is_known(size.tokens))
        excess.tokens = larger(size.tokens - report->analysis->settings->context.verdict_tokens, 0);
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
            *batch = (struct batch){ call, answers->batches.count, .total = NO_ANSWERS };
        }
        if (next != ARRIVAL_UNKNOWN && last_arrival < next)
            last_arrival = next;
        if (arrival != ARRIVAL_UNKNOWN && last_arrival < arrival)
            last_arrival = arrival;
        if (child && child->agent_type)
            strings_add_once(report->scratch, &batch->agent_types, child->agent_type);
        answer_total_add(&batch->total, &answer);
        answer_total_add(&answers->total, &answer);
    }
}

static int most_tokens_first(const void *a, const void *b)
{
    const struct batch *left = a;
    const struct batch *right = b;
    const int order = compare_integers(right->total.all.tokens, left->total.all.tokens);

    return order ? order : compare_integers((int64_t)left->position, (int64_t)right->position);
}

static int64_t project_input(const struct requests *spending, const char *project)
{
    int64_t tokens = 0;

    for (size_t i = 0; i < spending->count; i++) {
        const struct request *request = spending->items[i];

        if (request->is_covered && request->thread && is_known(request->seq) &&
            text_equal(request->project, project))
            tokens = sum_known(tokens, request->context);
    }
    return tokens;
}

static int64_t project_sessions(const struct thread_list *threads, const char *project)
{
    int64_t sessions = 0;

    for (size_t i = 0; i < threads->count; i++)
        sessions +=
            !threads->items[i]->parent && text_equal(threads->items[i]->place.project, project);
    return sessions;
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

static void weigh(const struct context_report *report, struct finding *finding,
                  const struct answer_total *total)
{
    struct arena *arena = report->arena;
    const int64_t input_tokens = project_input(&report->threads->spending, finding->project);

    if (input_tokens == 0 || !is_known(total->all.carried))
        return;
    const double share = (double)total->excess.carried / (double)input_tokens;

    if (share >= WARNING_SHARE &&
        project_sessions(&report->threads->all, finding->project) >= LEAST_SESSIONS)
        finding->severity = SEVERITY_WARNING;
    finding->weight = share;
    finding->saving_usd = fmax(total->excess.usd, 0);
    finding->is_slight =
        share < WARNING_SHARE && finding->saving_usd > 0 && finding->saving_usd < SLIGHT_USD;
    finding->cost = arena_printf(
        arena,
        "Later requests carried these answers as %s. Files and short verdicts would have saved "
        "%s, or %s of all input.",
        burden_carried(arena, &total->all), burden_carried(arena, &total->excess),
        phrase_percent(arena, share));
    finding->caveat = "The saving is an upper bound: what the parent reads of the files comes off.";
    member_set_real(finding->data, "share_of_input", share);
}

/* Of a project's batches that reach `flood_tokens`. */
static void add_finding(const struct context_report *report, const char *project,
                        const struct answers *floods)
{
    struct analysis *analysis = report->analysis;
    struct arena *arena = report->arena;
    struct finding *finding = analysis_add_finding(analysis, "context-flood", project, "answers");

    finding->subject = analysis_name(analysis, project, "subagent answers");
    finding->title = analysis_name(
        analysis, project,
        arena_printf(arena, "Long subagent answers put %s tokens into the parent's context",
                     burden_tokens(arena, &floods->total.all)));
    finding->summary = arena_printf(arena, "%s.", describe_batch(arena, floods->batches.items));
    if (floods->batches.count > 1)
        finding->summary =
            arena_printf(arena, "It happened %s. At worst, %s",
                         phrase_times(arena, (int64_t)floods->batches.count), finding->summary);
    finding->cause = "A subagent's whole answer stays in its parent until the next compaction.";
    finding->fix = "Let these subagents write files, and end their prompts with this:";
    finding->snippet =
        arena_printf(arena,
                     "Write your full report to a file. Reply in at most %" PRId64 " tokens:\n"
                     "your verdict, the points that need action, and the path of the file.",
                     analysis->settings->context.verdict_tokens);
    weigh(report, finding, &floods->total);
    member_set_integer(finding->data, "floods", (int64_t)floods->batches.count);
    row_answers(row_of_object(arena, finding->data), &floods->total);
    for (size_t i = 0; i < floods->batches.count && i < MOST_EVIDENCE; i++) {
        const struct batch *batch = &floods->batches.items[i];

        finding_add_evidence(arena, finding, batch->first->file, batch->first->line,
                             describe_batch(arena, batch));
    }
}

static void find_floods(const struct context_report *report, const struct answers *answers,
                        const char *project)
{
    struct answers floods = { .total = NO_ANSWERS };

    for (size_t i = 0; i < answers->batches.count; i++) {
        const struct batch *batch = &answers->batches.items[i];

        if (batch->total.all.tokens < report->analysis->settings->context.flood_tokens ||
            batch->total.excess.tokens <= 0 ||
            !text_equal(batch->first->thread->place.project, project))
            continue;
        *ARRAY_PUSH(report->scratch, &floods.batches) = *batch;
        answer_total_add(&floods.total, &batch->total);
    }
    if (floods.batches.count > 0)
        add_finding(report, project, &floods);
}

static const char *conclude(struct arena *arena, const struct answer_total *total)
{
    struct buf text = { 0 };

    if (total->unsized == total->subagents)
        return arena_printf(arena, "What %s sent back is not recorded.",
                            phrase_count(arena, total->subagents, "subagent"));
    buf_printf(&text, "%s sent back %s tokens",
               phrase_count(arena, total->subagents - total->unsized, "subagent"),
               burden_tokens(arena, &total->all));
    if (is_known(total->all.carried))
        buf_printf(&text, ", which later requests carried as %s",
                   burden_carried(arena, &total->all));
    if (total->excess.carried > 0)
        buf_printf(&text, ". Files and short verdicts would have saved at most %s",
                   burden_carried(arena, &total->excess));
    if (total->unsized > 0)
        buf_printf(&text, ". The size is not recorded for %s",
                   phrase_count(arena, total->unsized, "more answer"));
    buf_putc(&text, '.');
    return buf_finish(&text, arena);
}

static void add_fan_outs(struct context_report *report, const struct answers *answers)
{
    struct dataset *table =
        dataset_new(report->arena, member_add_array(report->metrics, "fan_outs"));

    table->most_shown = MOST_ROWS;
    for (size_t i = 0; i < answers->batches.count; i++) {
        const struct batch *batch = &answers->batches.items[i];
        const struct strings *types = &batch->agent_types;

        if (batch->total.subagents < 2)
            continue;
        struct row *row = dataset_add_row(table);

        row_thread(row, report->analysis, batch->first->thread);
        row_date(row, "time", "Date", batch->first->time_ms);
        row_text(row, NULL, "Type", types->count ? phrase_list(row->arena, types, 2) : NULL);
        row_answers(row, &batch->total);
    }
    dataset_show(table, report->section, "Largest fan-outs");
}

void context_report_answers(struct context_report *report)
{
    struct arena *arena = report->arena;
    struct answers answers = { .total = NO_ANSWERS };

    for (size_t i = 0; i < report->windows.count; i++)
        gather_window(report, &report->windows.items[i], &answers);
    if (answers.batches.count == 0)
        return;
    ARRAY_SORT(&answers.batches, most_tokens_first);
    strings_add(arena, &report->conclusion, conclude(arena, &answers.total));
    row_answers(row_of_object(arena, member_add_object(report->metrics, "answers")),
                &answers.total);
    add_fan_outs(report, &answers);
    for (size_t i = 0; i < report->analysis->projects.count; i++)
        find_floods(report, &answers, report->analysis->projects.items[i]);
}
