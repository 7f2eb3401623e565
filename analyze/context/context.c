/* The section on context, with its two small parts: the largest results, and the start. */
#include "analyze/context/context.h"

#include "analyze/analyzers.h"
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
    struct sample contexts;
    int64_t input_tokens;   /* of those conversations */
    int64_t carried_tokens; /* the part of it that was there from the start */
};

static void rank_results(struct analysis *analysis, const struct thread *thread,
                         struct ranking *largest)
{
    for (size_t i = 0; i < thread->operations.count; i++) {
        const struct operation *call = thread->operations.items[i];
        size_t at = largest->count;

        if (call->is_covered && call->kind == CALL_TEST)
            targets_observe(analysis, TARGET_TEST_TOKENS, call->tokens);
        if (!call->is_covered || call->tokens < LEAST_TOKENS)
            continue;
        for (; at > 0 && largest->items[at - 1]->tokens < call->tokens; at--)
            largest->items[at] = largest->items[at - 1];
        largest->items[at] = call;
        largest->count += largest->count < MOST_ROWS;
    }
}

static void report_largest(struct context_report *report)
{
    struct arena *arena = report->arena;
    struct ranking largest = { 0 };

    for (size_t i = 0; i < report->windows.count; i++)
        rank_results(report->analysis, report->windows.items[i].thread, &largest);
    if (largest.count == 0)
        return;
    struct dataset *table =
        dataset_new(arena, member_add_array(report->metrics, "largest_results"));

    for (size_t i = 0; i < largest.count; i++) {
        const struct operation *call = largest.items[i];
        const struct burden burden =
            carry_result(&report->windows.items[call->thread->index], call);
        struct row *row = dataset_add_row(table);

        row_thread(row, report->analysis, call->thread);
        row_text(row, "kind", "Kind", call->kind_name);
        row_text(row, "target", "File", call->target);
        row_burden(row, &burden);
        if (i == 0)
            strings_add(arena, &report->conclusion,
                        arena_printf(arena, "The largest tool result had %s tokens.",
                                     burden_tokens(arena, &burden)));
    }
    dataset_show(table, report->section,
                 "Largest tool results, and the requests that carried them until a compaction");
}

static void count_start(struct arena *scratch, struct starts *starts, const struct window *window)
{
    const struct request *first = window->count ? window->requests[0] : NULL;

    if (!first || first->seq != 1 || !first->is_covered || first->context <= 0 ||
        window->thread->is_subagent || window->thread->parent)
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

static void row_starts(struct row *row, const char *project, struct starts *starts)
{
    struct sample *contexts = &starts->contexts;
    const size_t count = contexts->count;
    const bool has_enough = count >= LEAST_FOR_PERCENTILES;

    ARRAY_SORT(contexts, smallest_first);
    row_text(row, "project", "Project", project);
    row_count(row, "conversations", "Conversations", (int64_t)count);
    row_count(row, "p10", NULL, has_enough ? sample_quantile(contexts, 0.1) : UNKNOWN);
    row_count(row, "p50", "Median tokens",
              (contexts->items[(count - 1) / 2] + contexts->items[count / 2]) / 2);
    row_count(row, "p90", "90th percentile", has_enough ? sample_quantile(contexts, 0.9) : UNKNOWN);
    row_share(row, "share_of_input", "Share of their input",
              (double)starts->carried_tokens / (double)starts->input_tokens);
}

static void report_startup(struct context_report *report)
{
    struct arena *arena = report->arena;
    const struct strings *projects = &report->analysis->projects;
    struct dataset *table = dataset_new(arena, member_add_array(report->metrics, "startup"));
    struct rate carried = { 0 };

    for (size_t p = 0; p < projects->count; p++) {
        struct starts starts = { 0 };

        for (size_t i = 0; i < report->windows.count; i++) {
            if (text_equal(report->windows.items[i].thread->place.project, projects->items[p]))
                count_start(report->scratch, &starts, &report->windows.items[i]);
        }
        if (starts.contexts.count > 0)
            row_starts(dataset_add_row(table), projects->items[p], &starts);
        carried.hits += starts.carried_tokens;
        carried.total += starts.input_tokens;
    }
    if (carried.total == 0) {
        json_object_del(report->metrics, "startup");
        return;
    }
    dataset_show(table, report->section,
                 "Start-up context: system prompt, tools, instructions, first prompt");
    strings_add(arena, &report->conclusion,
                arena_printf(arena, "What conversations began with made %s of their input.",
                             phrase_percent(arena, rate_share(carried))));
}

int analyze_context(struct analysis *analysis, struct error *err)
{
    const struct threads *threads = threads_get(analysis, err);

    if (!threads)
        return -1;
    /* The section is filled aside, since only then is it known whether there is anything to say. */
    struct section draft = { 0 };
    struct arena scratch = { 0 };
    struct context_report report = { analysis, analysis->arena,   &scratch,
                                     threads,  .section = &draft, .metrics = json_object() };

    for (size_t i = 0; i < threads->all.count; i++)
        *ARRAY_PUSH(&scratch, &report.windows) = window_of(&scratch, threads->all.items[i]);
    context_report_answers(&report);
    report_largest(&report);
    context_report_rereads(&report);
    report_startup(&report);
    context_report_instructions(&report);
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
