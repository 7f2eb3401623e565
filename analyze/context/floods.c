/* The finding for subagents that pour long answers into their parents. */
#include "analyze/context/context.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* Below this share of a project's input, floods are worth knowing of but need no action. */
#define WARNING_SHARE 0.05

struct floods {
    const char *project;
    ARRAY(const struct batch *) batches; /* the largest first */
    struct answer_total total;
    int64_t input_tokens; /* of all the project's requests; may be UNKNOWN */
};

static int64_t project_input(const struct windows *windows, const char *project)
{
    int64_t tokens = UNKNOWN;

    for (size_t i = 0; i < windows->count; i++) {
        const struct window *window = &windows->items[i];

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
    floods.input_tokens = floods.batches.count ? project_input(report->windows, project) : UNKNOWN;
    return floods;
}

static const char *describe_batch(struct arena *arena, const struct batch *batch)
{
    const char *date = context_call_date(arena, batch->first);
    struct buf text = { 0 };

    buf_puts(&text, phrase_count(arena, batch->total.subagents, "subagent"));
    if (batch->agent_types.count > 0)
        buf_printf(&text, " (%s)", phrase_list(arena, &batch->agent_types, 3));
    buf_printf(&text, " sent back %s tokens", burden_tokens(arena, &batch->total.all));
    if (date)
        buf_printf(&text, " on %s", date);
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

    finding->severity = share >= WARNING_SHARE ? SEVERITY_WARNING : SEVERITY_INFO;
    finding->weight = share;
    finding->cost = arena_printf(
        arena,
        "Later requests carried these answers as %s. Files and short verdicts would have saved "
        "%s, or %s of all input.",
        burden_toll(arena, &total->all), burden_toll(arena, &total->excess),
        phrase_percent(arena, share));
    finding->caveat = "The saving is an upper bound: what the parent reads of the files comes off.";
    member_set_real(finding->data, "share_of_input", share);
}

static void add_finding(struct analysis *analysis, const struct floods *floods)
{
    struct arena *arena = analysis->arena;
    struct finding *finding =
        analysis_add_finding(analysis, "context-flood", floods->project, "answers");

    finding->severity = SEVERITY_INFO;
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
    answer_total_set_members(finding->data, &floods->total);
    for (size_t i = 0; i < floods->batches.count && i < MOST_EVIDENCE; i++) {
        const struct batch *batch = floods->batches.items[i];

        finding_add_evidence(arena, finding, batch->first->file, batch->first->line,
                             describe_batch(arena, batch));
    }
}

void context_find_floods(struct context_report *report, const struct answers *answers)
{
    const struct strings *projects = &report->analysis->projects;

    for (size_t i = 0; i < projects->count; i++) {
        const struct floods floods = floods_of(report, answers, projects->items[i]);

        if (floods.batches.count > 0)
            add_finding(report->analysis, &floods);
    }
}
