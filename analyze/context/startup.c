/* The context that conversations had at their first request. */
#include "analyze/context/context.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_FOR_PERCENTILES = 10
};

struct starts {
    ARRAY(int64_t) contexts; /* the smallest first */
    int64_t input_tokens;    /* of those conversations */
    int64_t carried_tokens;  /* the part of it that was there from the start */
};

static void count_window(struct arena *scratch, struct starts *starts, const struct window *window)
{
    const struct request *first = window->count ? window->requests[0] : NULL;

    if (!first || first->seq != 1 || !first->is_covered || first->context <= 0)
        return;
    *ARRAY_PUSH(scratch, &starts->contexts) = first->context;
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

    for (size_t i = 0; i < report->windows->count; i++) {
        const struct window *window = &report->windows->items[i];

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

/* By nearest rank. */
static int64_t percentile_of(const struct starts *starts, size_t percent)
{
    const size_t count = starts->contexts.count;

    if (count < LEAST_FOR_PERCENTILES)
        return UNKNOWN;
    return starts->contexts.items[(count * percent + 99) / 100 - 1];
}

static double share_of(const struct starts *starts)
{
    return (double)starts->carried_tokens / (double)starts->input_tokens;
}

static void add_project(struct arena *arena, struct table *table, json_t *object,
                        const char *project, const struct starts *starts)
{
    const int64_t high = percentile_of(starts, 90);

    table_add(arena, table, project);
    table_add(arena, table, phrase_number(arena, (int64_t)starts->contexts.count));
    table_add(arena, table, phrase_number(arena, median_of(starts)));
    table_add(arena, table, is_known(high) ? phrase_number(arena, high) : NULL);
    table_add(arena, table, phrase_percent(arena, share_of(starts)));
    member_set_text(object, "project", project);
    member_set_integer(object, "conversations", (int64_t)starts->contexts.count);
    member_set_integer(object, "p10", percentile_of(starts, 10));
    member_set_integer(object, "p50", median_of(starts));
    member_set_integer(object, "p90", high);
    member_set_real(object, "share_of_input", share_of(starts));
}

static const char *conclude(struct arena *arena, const struct starts *starts)
{
    const int64_t count = (int64_t)starts->contexts.count;

    return arena_printf(arena, "%s began with %s%s tokens in context.",
                        phrase_count(arena, count, "conversation"), count > 1 ? "a median of " : "",
                        phrase_magnitude(arena, median_of(starts)));
}

void context_report_startup(struct context_report *report)
{
    struct arena *arena = report->analysis->arena;
    const struct strings *projects = &report->analysis->projects;
    const struct starts all = starts_of(report, NULL);

    if (all.contexts.count == 0)
        return;
    struct table *table = section_add_table(
        arena, report->section,
        "Start-up context: system prompt, tools, instructions, first prompt",
        "Project|>Conversations|>Median tokens|>90th percentile|>Share of their input");
    json_t *list = member_add_array(report->metrics, "startup");

    for (size_t i = 0; i < projects->count; i++) {
        const struct starts starts = starts_of(report, projects->items[i]);

        if (starts.contexts.count > 0)
            add_project(arena, table, array_add_object(list), projects->items[i], &starts);
    }
    strings_add(arena, &report->conclusion, conclude(arena, &all));
}
