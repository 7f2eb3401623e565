/* The context analyzer: what fills a context before the work begins, and what floods it later. */
#include "analyze/context/context.h"

#include "analyze/analyzers.h"
#include "analyze/context/instructions/report.h"
#include "base/phrase.h"
#include "base/text.h"

void context_add_burden_cells(struct arena *arena, struct table *table, const struct burden *burden)
{
    table_add(arena, table, burden_tokens(arena, burden));
    table_add(arena, table,
              is_known(burden->requests) ? phrase_number(arena, burden->requests) : NULL);
    table_add(arena, table, burden_cost(arena, burden));
}

static void add_parts(struct context_report *report, const struct instructions *instructions)
{
    context_report_answers(report);
    context_report_largest(report);
    context_report_rereads(report);
    if (report->section->blocks.count > 0)
        section_add_paragraph(
            report->analysis->arena, report->section,
            "A result is sent again with each request until the next compaction. Costs are "
            "estimates over those requests, at cache prices where the cache was hit. Tokens that "
            "read \"about\" are estimated from bytes.");
    context_report_startup(report);
    instructions_report(report, instructions);
}

/* The section is filled aside, since only then is it known whether there is anything to say. */
static void publish(struct analysis *analysis, struct arena *scratch, const struct windows *windows,
                    const struct instructions *instructions)
{
    struct section draft = { 0 };
    struct context_report report = { analysis, scratch, windows, &draft, json_object() };

    add_parts(&report, instructions);
    if (report.conclusion.count > 0) {
        struct section *section = analysis_add_section(analysis, "Context");

        section->conclusion = strings_join(analysis->arena, &report.conclusion, " ");
        section->blocks = draft.blocks;
        json_object_update(analysis_add_metrics(analysis), report.metrics);
    }
    json_decref(report.metrics);
}

static void observe_test_output(struct analysis *analysis, const struct thread *thread)
{
    for (size_t i = 0; i < thread->operations.count; i++) {
        const struct operation *call = thread->operations.items[i];

        if (call->is_covered && text_equal(call->kind_name, "test"))
            targets_observe(analysis, TARGET_TEST_TOKENS, call->tokens);
    }
}

int analyze_context(struct analysis *analysis, struct error *err)
{
    const struct threads *threads = threads_get(analysis, err);

    if (!threads)
        return -1;
    struct arena scratch = { 0 };
    const struct windows windows = carry_windows(&scratch, threads);
    const struct instructions instructions = instructions_load(analysis);

    publish(analysis, &scratch, &windows, &instructions);
    for (size_t i = 0; i < threads->all.count; i++)
        observe_test_output(analysis, threads->all.items[i]);
    arena_free(&scratch);
    return 0;
}
