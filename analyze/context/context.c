/* The section on context, with its two small parts: the largest results, and the start. */
#include "analyze/context/context.h"

#include "analyze/analyzers.h"
#include "analyze/context/instructions.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_TOKENS = 2000, /* a smaller result is not worth a row, even if it is the largest */
    LEAST_FOR_PERCENTILES = 10
};

/* The largest first. The last item is room for one that may not stay. */
struct ranking {
    const struct operation *items[MOST_ROWS + 1];
    size_t count;
};

/* The context that conversations had at their first request. */
struct starts {
    struct sample contexts; /* the smallest first */
    int64_t input_tokens;   /* of those conversations */
    int64_t carried_tokens; /* the part of it that was there from the start */
};

static void rank(struct ranking *ranking, const struct operation *call)
{
    size_t at = ranking->count;

    for (; at > 0 && ranking->items[at - 1]->tokens < call->tokens; at--)
        ranking->items[at] = ranking->items[at - 1];
    ranking->items[at] = call;
    ranking->count += ranking->count < MOST_ROWS;
}

static void observe_results(struct analysis *analysis, const struct thread *thread,
                            struct ranking *largest)
{
    for (size_t i = 0; i < thread->operations.count; i++) {
        const struct operation *call = thread->operations.items[i];

        if (call->is_covered && call->tokens >= LEAST_TOKENS)
            rank(largest, call);
        if (call->is_covered && text_equal(call->kind_name, "test"))
            targets_observe(analysis, TARGET_TEST_TOKENS, call->tokens);
    }
}

static void report_largest(struct context_report *report, const struct ranking *largest)
{
    struct arena *arena = report->analysis->arena;

    if (largest->count == 0)
        return;
    struct dataset *dataset =
        dataset_new(arena, member_add_array(report->metrics, "largest_results"));

    for (size_t i = 0; i < largest->count; i++) {
        const struct operation *call = largest->items[i];
        const struct burden burden =
            carry_result(&report->windows.items[call->thread->index], call);
        struct row *row = dataset_add_row(dataset);

        row_text(row, "project", NULL, call->thread->place.project);
        row_text(row, "thread", "Conversation", call->thread->place.id);
        row_reword(row, context_thread_name(report->analysis, call->thread));
        row_text(row, "kind", "Kind", call->kind_name);
        row_text(row, "target", "File", call->target);
        row_burden(row, &burden, "Tokens", "Requests");
        if (i == 0)
            strings_add(arena, &report->conclusion,
                        arena_printf(arena, "The largest tool result had %s tokens%s%s.",
                                     burden_tokens(arena, &burden), call->target ? ", from " : "",
                                     text_or(call->target, "")));
    }
    dataset_show(dataset, report->section, "Largest tool results");
}

static void count_window(struct arena *scratch, struct starts *starts, const struct window *window)
{
    const struct request *first = window->count ? window->requests[0] : NULL;

    if (!first || first->seq != 1 || !first->is_covered || first->context <= 0)
        return;
    sample_add(scratch, &starts->contexts, first->context);
    for (size_t i = 0; i < window->count; i++) {
        const struct request *request = window->requests[i];

        if (!request->is_covered || !is_known(request->context))
            continue;
        starts->input_tokens += request->context;
        starts->carried_tokens += smaller_known(request->context, first->context);
    }
}

/* A NULL project stands for all. */
static struct starts starts_of(const struct context_report *report, const char *project)
{
    struct starts starts = { 0 };

    for (size_t i = 0; i < report->windows.count; i++) {
        const struct window *window = &report->windows.items[i];

        if (context_is_child(window->thread))
            continue;
        if (!project || text_equal(window->thread->place.project, project))
            count_window(report->scratch, &starts, window);
    }
    ARRAY_SORT(&starts.contexts, smallest_first);
    return starts;
}

static int64_t median_of(const struct starts *starts)
{
    const size_t count = starts->contexts.count;

    return (starts->contexts.items[(count - 1) / 2] + starts->contexts.items[count / 2]) / 2;
}

static void row_starts(struct row *row, const char *project, struct starts *starts)
{
    struct sample *contexts = &starts->contexts;
    const bool has_enough = contexts->count >= LEAST_FOR_PERCENTILES;

    row_text(row, "project", "Project", project);
    row_count(row, "conversations", "Conversations", (int64_t)contexts->count);
    row_count(row, "p10", NULL, has_enough ? sample_quantile(contexts, 0.1) : UNKNOWN);
    row_count(row, "p50", "Median tokens", median_of(starts));
    row_count(row, "p90", "90th percentile", has_enough ? sample_quantile(contexts, 0.9) : UNKNOWN);
    row_share(row, "share_of_input", "Share of their input",
              (double)starts->carried_tokens / (double)starts->input_tokens);
}

static void report_startup(struct context_report *report)
{
    struct arena *arena = report->analysis->arena;
    const struct strings *projects = &report->analysis->projects;
    const struct starts all = starts_of(report, NULL);
    const int64_t count = (int64_t)all.contexts.count;

    if (count == 0)
        return;
    struct dataset *dataset = dataset_new(arena, member_add_array(report->metrics, "startup"));

    for (size_t i = 0; i < projects->count; i++) {
        struct starts starts = starts_of(report, projects->items[i]);

        if (starts.contexts.count > 0)
            row_starts(dataset_add_row(dataset), projects->items[i], &starts);
    }
    dataset_show(dataset, report->section,
                 "Start-up context: system prompt, tools, instructions, first prompt");
    strings_add(arena, &report->conclusion,
                arena_printf(arena, "%s began with %s%s tokens in context.",
                             phrase_count(arena, count, "conversation"),
                             count > 1 ? "a median of " : "",
                             phrase_magnitude(arena, median_of(&all))));
}

static void add_parts(struct context_report *report)
{
    struct ranking largest = { 0 };

    for (size_t i = 0; i < report->threads->all.count; i++) {
        const struct thread *thread = report->threads->all.items[i];

        *ARRAY_PUSH(report->scratch, &report->windows) = window_of(report->scratch, thread);
        observe_results(report->analysis, thread, &largest);
    }
    context_report_answers(report);
    report_largest(report, &largest);
    context_report_rereads(report);
    if (report->section->blocks.count > 0)
        section_add_paragraph(
            report->analysis->arena, report->section,
            "A result is sent again with each request until the next compaction. Costs are "
            "estimates over those requests, at cache prices where the cache was hit. Tokens that "
            "read \"about\" are estimated from bytes.");
    report_startup(report);
    context_report_instructions(report);
}

int analyze_context(struct analysis *analysis, struct error *err)
{
    const struct threads *threads = threads_get(analysis, err);

    if (!threads)
        return -1;
    /* The section is filled aside, since only then is it known whether there is anything to say. */
    struct section draft = { 0 };
    struct arena scratch = { 0 };
    struct context_report report = { analysis, &scratch, threads, .section = &draft,
                                     .metrics = json_object() };

    add_parts(&report);
    if (report.conclusion.count > 0) {
        struct section *section = analysis_add_section(analysis, "Context");

        section->conclusion = strings_join(analysis->arena, &report.conclusion, " ");
        section->blocks = draft.blocks;
        json_object_update(analysis_add_metrics(analysis), report.metrics);
    }
    json_decref(report.metrics);
    arena_free(&scratch);
    return 0;
}
