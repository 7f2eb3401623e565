/* The limit of a run that does not record it: from the repository, or from the runs around it. */
#include "analyze/turn_limits/turn_limits.h"
#include "base/path.h"

static const double least_agreement = 0.8;

static bool fits(const char *wanted, const char *actual)
{
    return !wanted || text_equal(wanted, actual);
}

static const struct limit_binding *binding_of(const struct group *group)
{
    const struct limit_settings *settings = &group->analysis->settings->limits;

    for (size_t i = 0; i < settings->bindings.count; i++) {
        const struct limit_binding *binding = &settings->bindings.items[i];

        if (fits(binding->role, group->role) && fits(binding->path, group->path))
            return binding;
    }
    return NULL;
}

bool group_is_named(const struct group *group, const struct mention *setting)
{
    const struct limit_binding *binding = binding_of(group);
    const char *name = text_or(group->role, group->path);
    const char *base = path_base(setting->file);
    const char *key = setting->key;

    if (binding)
        return fits(binding->file, setting->file) &&
               (fits(binding->key, key) || text_equal(binding->key, key + strspn(key, "-")));
    /* As in "reviewer.max_turns", "REVIEWER_MAX_TURNS" or "agents/reviewer.md". */
    return name && (name_contains(key, name) ||
                    text_same_word(arena_strndup(group->arena, base, strcspn(base, ".")), name));
}

static bool is_keyed(const struct group *group, const struct configured_limit *limit)
{
    return name_has_key(limit->mention->key, &group->analysis->settings->limits.keys);
}

/* The one that is named for the group, or else the only one for the only group. */
static struct configured_limit *candidate_for(const struct configured_limits *limits,
                                              const struct group *group, bool is_only_group)
{
    ARRAY(struct configured_limit *) named = { 0 };
    ARRAY(struct configured_limit *) general = { 0 };
    bool has_keys = false; /* which go before names that are only likely */

    for (size_t i = 0; !binding_of(group) && i < limits->count; i++)
        has_keys = has_keys || is_keyed(group, &limits->items[i]);
    for (size_t i = 0; i < limits->count; i++) {
        struct configured_limit *limit = &limits->items[i];

        if (has_keys && !is_keyed(group, limit))
            continue;
        if (group_is_named(group, limit->mention))
            *ARRAY_PUSH(group->arena, &named) = limit;
        else if (file_kind_of(limit->mention->file) != FILE_AGENT)
            *ARRAY_PUSH(group->arena, &general) = limit;
    }
    if (named.count > 0 || binding_of(group))
        return named.count == 1 ? FIRST(named) : NULL;
    return general.count == 1 && is_only_group ? FIRST(general) : NULL;
}

/* The one that it records, or at which it was stopped. */
static int64_t limit_shown_by(const struct run *run)
{
    return known_or(run->limit, run_was_stopped(run) && run->is_exact ? run->used : UNKNOWN);
}

static int64_t setting_for(const struct configured_limit *limit, const struct run *run)
{
    return configured_at(limit, run->commit, place_recorded_ms(&run->place));
}

/* Runs that show their limit must mostly agree with it. */
static bool is_borne_out(const struct configured_limit *limit, const struct group *group)
{
    struct rate agreeing = { 0 };

    for (size_t i = 0; i < group->all.count; i++) {
        const int64_t shown = limit_shown_by(group->all.items[i]);
        const int64_t number = is_known(shown) ? setting_for(limit, group->all.items[i]) : UNKNOWN;

        if (is_known(number))
            rate_count(&agreeing, number == shown);
    }
    if (agreeing.total > 0)
        return rate_share(agreeing) >= least_agreement;
    /* With nothing to check it by, a limit in source code may be the product's own. */
    return is_keyed(group, limit) && (!FIRST(group->all)->is_from_transcript ||
                                      file_kind_of(limit->mention->file) != FILE_SOURCE ||
                                      text_starts_with(limit->mention->key, "--"));
}

static void apply(struct configured_limit *limit, struct group *group)
{
    group->setting = limit;
    strings_add(group->arena, &limit->governs, group->name);
    for (size_t i = 0; i < group->all.count; i++) {
        struct run *run = group->all.items[i];

        if (is_known(run->limit))
            continue;
        run->limit = setting_for(limit, run);
        run->limit_basis = LIMIT_CONFIGURED;
        /* A transcript without a marker does not say, whatever the count. */
        if (!run->is_from_transcript)
            run_infer_hit(run);
    }
}

/* A wrong join makes wrong findings, so any doubt means none. */
struct configured_limits groups_configure(const struct analysis *analysis,
                                          const struct groups *groups)
{
    const struct configured_limits limits =
        configured_load(analysis->arena, analysis->repo, &analysis->settings->limits.keys);
    size_t workflows = 0;

    for (size_t i = 0; i < groups->count; i++)
        workflows +=
            groups->items[i]->is_workflow && analysis_repo(analysis, groups->items[i]->project);
    for (size_t i = 0; i < groups->count; i++) {
        struct group *group = groups->items[i];
        struct configured_limit *limit =
            candidate_for(&limits, group, group->is_workflow && workflows == 1);

        if (limit && analysis_repo(analysis, group->project) &&
            (binding_of(group) || is_borne_out(limit, group)))
            apply(limit, group);
    }
    return limits;
}

static bool goes_past(const struct run *run, int64_t limit)
{
    return run->is_exact && run->used > limit;
}

static void set_limit(struct run *run, int64_t limit, enum limit_basis basis)
{
    run->limit = limit;
    run->limit_basis = basis;
}

/*
 * The runs between two stopped ones. Each limit is taken to hold until a run goes past it; for
 * what is left, all that is known is the most that a run took.
 */
static void fill_gap(struct run *const *runs, size_t from, size_t to, int64_t limit_before,
                     int64_t limit_after)
{
    int64_t most_used = UNKNOWN;

    while (is_known(limit_after) && from < to && !goes_past(runs[to - 1], limit_after))
        set_limit(runs[--to], limit_after, LIMIT_INFERRED);
    while (is_known(limit_before) && from < to && !goes_past(runs[from], limit_before))
        set_limit(runs[from++], limit_before, LIMIT_INFERRED);
    for (size_t i = from; i < to; i++)
        most_used = larger(most_used, runs[i]->is_exact ? runs[i]->used : UNKNOWN);
    for (size_t i = from; i < to; i++)
        set_limit(runs[i], most_used, LIMIT_FLOOR);
}

/* Runs from before the first limit, if any went past it, had at least what they took. */
static void fill_before_setting(struct run *const *runs)
{
    size_t count = 0;
    bool went_past = false;

    while (!is_known(runs[count]->limit))
        count++;
    for (size_t i = 0; i < count; i++)
        went_past = went_past || goes_past(runs[i], runs[count]->limit);
    if (went_past)
        fill_gap(runs, 0, count, UNKNOWN, UNKNOWN);
}

/* Most agents state their limit only when it stops a run. That says much of the runs around it. */
void runs_infer_limits(const struct runs *series)
{
    int64_t limit_before = UNKNOWN;
    size_t gap_start = 0;

    for (size_t i = 0; i < series->count; i++) {
        if (is_known(series->items[i]->limit) && !run_was_stopped(series->items[i])) {
            fill_before_setting(series->items);
            return;
        }
    }
    for (size_t i = 0; i < series->count; i++) {
        const int64_t limit = limit_shown_by(series->items[i]);

        if (!is_known(limit))
            continue;
        if (!is_known(series->items[i]->limit))
            set_limit(series->items[i], limit, LIMIT_INFERRED);
        fill_gap(series->items, gap_start, i, limit_before, limit);
        limit_before = limit;
        gap_start = i + 1;
    }
    if (is_known(limit_before))
        fill_gap(series->items, gap_start, series->count, limit_before, UNKNOWN);
}
