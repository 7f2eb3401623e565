/* Adds up tokens and money. */
#include "analyze/usage/usage.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

#define NANODOLLARS_PER_DOLLAR 1e9

/* Every time zone changes its date on a quarter of an hour. */
#define SLICE_MS (15 * MINUTE_MS)

const char *const origin_names[ORIGIN_COUNT] = { "interactive", "headless", "subagent", NULL };

static const struct figure_kind cost_figure = { "Cost", UNIT_DOLLARS, NULL, NEITHER_IS_BETTER, 15 };
static const struct figure_kind least_cost_figure = { "Cost, at least", UNIT_DOLLARS, NULL,
                                                      NEITHER_IS_BETTER, 15 };
static const struct figure_kind cache_figure = { "Input read from the cache", UNIT_SHARE, NULL,
                                                 NEITHER_IS_BETTER, 45 };

void spend_add(struct spend *sum, const struct spend *part)
{
    sum->input = sum_known(sum->input, part->input);
    sum->cache_creation = sum_known(sum->cache_creation, part->cache_creation);
    sum->cache_read = sum_known(sum->cache_read, part->cache_read);
    sum->output = sum_known(sum->output, part->output);
    if (!isnan(part->nanodollars))
        sum->nanodollars = part->nanodollars + (isnan(sum->nanodollars) ? 0 : sum->nanodollars);
    sum->requests += part->requests;
    sum->reported_runs += part->reported_runs;
    sum->reported_costs += part->reported_costs;
    sum->cacheable += part->cacheable;
    sum->unpriced_tokens += part->unpriced_tokens;
    sum->unpriced_kinds |= part->unpriced_kinds;
    sum->lacks_output = sum->lacks_output || part->lacks_output;
    sum->lacks_cost = sum->lacks_cost || part->lacks_cost;
}

static struct spend spend_of(const struct request *request)
{
    const struct token_counts *tokens = &request->tokens;

    return (struct spend){
        .input = tokens->input,
        .cache_creation = known_or(tokens->cache_creation, tokens->cache_creation_1h),
        .cache_read = tokens->cache_read,
        .output = tokens->output,
        .nanodollars = round(request->charge.usd * NANODOLLARS_PER_DOLLAR),
        .requests = !request->run,
        .reported_runs = request->run != NULL,
        .reported_costs = request->is_reported,
        .cacheable = is_known(tokens->cache_read) ? token_counts_input(tokens) : 0,
        .unpriced_tokens = request->charge.unpriced_tokens,
        .unpriced_kinds = request->charge.unpriced_kinds,
        .lacks_output = request->lacks_output,
        .lacks_cost =
            (request->lacks_output && !request->is_reported) || request->charge.unpriced_tokens > 0,
    };
}

int64_t spend_tokens(const struct spend *spend)
{
    return sum_known(sum_known(spend->input, spend->cache_creation),
                     sum_known(spend->cache_read, spend->output));
}

double spend_usd(const struct spend *spend)
{
    return spend->nanodollars / NANODOLLARS_PER_DOLLAR;
}

const char *spend_describe_cost(struct arena *arena, const struct spend *spend,
                                const char *(*word)(struct arena *, double))
{
    const char *dollars = word(arena, spend_usd(spend));

    if (isnan(spend->nanodollars))
        return spend->unpriced_tokens > 0 ? "unpriced" : NULL;
    if (!spend->lacks_cost)
        return dollars;
    /* "At least less than a cent" would say nothing. */
    return arena_printf(arena, "at least %s", *dollars == '<' ? phrase_dollars(arena, 0) : dollars);
}

static struct group group_empty(const char *project, const char *name)
{
    return (struct group){ name, project, NO_SPEND, { NO_SPEND, NO_SPEND, NO_SPEND, NO_SPEND } };
}

static struct group *group_of(struct arena *arena, struct groups *groups, const char *project,
                              const char *name)
{
    const char *key = project ? project_key(arena, project, text_or(name, "")) : text_or(name, "");
    struct group *group = map_get(&groups->by_key, key);

    if (!group) {
        group = arena_alloc(arena, sizeof *group);
        *group = group_empty(project, name);
        map_put(arena, &groups->by_key, key, group);
        *ARRAY_PUSH(arena, groups) = group;
    }
    return group;
}

/* Neighbours that fall into the same groups are summed first, which saves most of the work. */
static bool is_same_slice(const struct request *a, const struct request *b)
{
    return a->thread == b->thread && a->billed == b->billed && a->branch == b->branch &&
           a->project == b->project && a->is_dated == b->is_dated &&
           a->is_covered == b->is_covered && a->time_ms / SLICE_MS == b->time_ms / SLICE_MS;
}

static void count_slice(struct usage *usage, const struct request *last, const struct spend *spend)
{
    static const struct thread none;
    const struct thread *thread = last->thread ? last->thread : &none;
    /* A file's mtime gives no day: copying old files would show as a day of heavy spending. */
    const int64_t date_ms = request_date_ms(last);
    enum origin origin = 0;

    while (origin < ORIGIN_UNRECORDED && !text_equal(thread->origin, origin_names[origin]))
        origin++;
    const char *names[SPLIT_COUNT] = {
        [BY_PROJECT] = last->project,
        [BY_ORIGIN] = origin_names[origin],
        [BY_MODEL] = last->billed->name,
        [BY_BRANCH] = text_or(last->branch, thread->branch),
        [BY_SUBAGENT_TYPE] = thread->agent_type,
        [BY_DAY] = is_known(date_ms) ? timestamp_date(usage->arena, date_ms, ZONE_LOCAL) : NULL,
    };

    spend_add(&usage->total.all, spend);
    spend_add(&usage->total.by_origin[origin], spend);
    for (enum split split = 0; split < SPLIT_COUNT; split++) {
        if (split == BY_SUBAGENT_TYPE && origin != ORIGIN_SUBAGENT && !thread->agent_type)
            continue;
        struct group *group = group_of(usage->arena, &usage->splits[split],
                                       split == BY_BRANCH ? last->project : NULL, names[split]);

        spend_add(&group->all, spend);
        spend_add(&group->by_origin[origin], spend);
    }
    if (!isnan(spend->nanodollars) && !last->is_reported) {
        usage->uses_listed_prices |= last->billed->is_listed;
        usage->uses_configured_prices |= last->billed->is_configured;
    }
}

static void count_figures(struct arena *arena, struct figure *cost, struct figure *cache,
                          const struct request *last, const struct spend *spend)
{
    const bool is_dated = is_known(request_date_ms(last));
    const struct figure_sample dollars = { last->time_ms, is_dated, spend_usd(spend),
                                           spend->requests + spend->reported_runs, last->project };
    const struct figure_sample reads = { last->time_ms, is_dated, (double)spend->cache_read,
                                         spend->cacheable, last->project };

    if (!isnan(spend->nanodollars))
        figure_count_many(arena, cost, dollars);
    if (spend->cacheable > 0)
        figure_count_many(arena, cache, reads);
}

static int by_name(const void *a, const void *b)
{
    const struct group *left = *(const struct group *const *)a;
    const struct group *right = *(const struct group *const *)b;
    const int order = text_compare(left->name, right->name);

    return order ? order : text_compare(left->project, right->project);
}

static int costliest_first(const void *a, const void *b)
{
    const struct spend *left = &(*(const struct group *const *)a)->all;
    const struct spend *right = &(*(const struct group *const *)b)->all;
    int order = compare_reals(fmax(right->nanodollars, -1), fmax(left->nanodollars, -1));

    if (order == 0)
        order = compare_integers(spend_tokens(right), spend_tokens(left));
    return order ? order : by_name(a, b);
}

void usage_add_up(struct usage *usage)
{
    const struct requests *all = &usage->threads->spending;
    struct figure *cost = figures_add(usage->arena, &usage->analysis->figures, &cost_figure);
    struct figure *cache = figures_add(usage->arena, &usage->analysis->figures, &cache_figure);
    struct spend slice = NO_SPEND;

    usage->total = group_empty(NULL, NULL);
    for (size_t i = 0; i < all->count; i++) {
        const struct request *request = all->items[i];
        const struct spend spend = spend_of(request);

        spend_add(&slice, &spend);
        if (i + 1 < all->count && is_same_slice(request, all->items[i + 1]))
            continue;
        count_figures(usage->arena, cost, cache, request, &slice);
        if (request->is_covered)
            count_slice(usage, request, &slice);
        slice = NO_SPEND;
    }
    if (usage->total.all.lacks_cost)
        cost->kind = &least_cost_figure;
    for (enum split split = 0; split < SPLIT_COUNT; split++)
        ARRAY_SORT(&usage->splits[split], split == BY_DAY ? by_name : costliest_first);
}
