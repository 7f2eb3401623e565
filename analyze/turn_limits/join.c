/* Joining a configured limit to runs. A wrong join makes wrong findings, so any doubt means none.
 */
#include "analyze/turn_limits/configured.h"
#include "analyze/turn_limits/source/file_kind.h"
#include "analyze/turn_limits/source/names.h"
#include "base/path.h"
#include "base/text.h"

static bool fits(const char *wanted, const char *actual)
{
    return !wanted || text_equal(wanted, actual);
}

static const struct limit_binding *binding_of(const struct analysis *analysis,
                                              const struct run_group *group)
{
    const struct limit_settings *settings = &analysis->settings->limits;

    for (size_t i = 0; i < settings->bindings.count; i++) {
        const struct limit_binding *binding = &settings->bindings.items[i];

        if (fits(binding->role, group->role) && fits(binding->path, group->path))
            return binding;
    }
    return NULL;
}

/* As in "reviewer.max_turns", "REVIEWER_MAX_TURNS" or "agents/reviewer.md". */
static bool is_named_after(struct arena *arena, const char *file, const char *key, const char *name)
{
    const char *base = path_base(file);

    return name && (name_contains(key, name) ||
                    name_equals(arena_strndup(arena, base, strcspn(base, ".")), name));
}

bool configured_names_group(const struct analysis *analysis, const char *file, const char *key,
                            const struct run_group *group)
{
    const struct limit_binding *binding = binding_of(analysis, group);

    if (binding)
        return fits(binding->file, file) &&
               (fits(binding->key, key) || text_equal(binding->key, key + strspn(key, "-")));
    return is_named_after(analysis->arena, file, key, text_or(group->role, group->path));
}

static bool is_subagent(const struct run_group *group)
{
    return text_equal(group->path, "subagent");
}

/* Runs from transcripts that do not say how they were started are mostly chats. */
static bool could_have_any_limit(const struct run_group *group)
{
    return !is_subagent(group) && (group->path || !runs_first(&group->all)->is_from_transcript);
}

static bool is_only_group(const struct analysis *analysis, const struct run_groups *groups,
                          const struct run_group *group)
{
    for (size_t i = 0; i < groups->count; i++) {
        const struct run_group *other = groups->items[i];

        if (other != group && could_have_any_limit(other) &&
            analysis_repo(analysis, other->project))
            return false;
    }
    return could_have_any_limit(group);
}

/* The one that is named for the group, or else the only one for the only group. */
static struct configured_limit *candidate_for(const struct analysis *analysis,
                                              struct configured_limits *limits,
                                              const struct run_groups *groups,
                                              const struct run_group *group)
{
    struct configured_limit *named = NULL;
    struct configured_limit *general = NULL;
    size_t named_count = 0;
    size_t general_count = 0;

    for (size_t i = 0; i < limits->all.count; i++) {
        struct configured_limit *limit = &limits->all.items[i];

        if (configured_names_group(analysis, limit->file, limit->key, group)) {
            named = limit;
            named_count++;
        } else if (file_kind_of(limit->file) != FILE_AGENT) {
            general = limit;
            general_count++;
        }
    }
    if (named_count > 0 || binding_of(analysis, group))
        return named_count == 1 ? named : NULL;
    return general_count == 1 && is_only_group(analysis, groups, group) ? general : NULL;
}

/* Runs that show their limit must mostly agree with it. */
static bool is_borne_out(struct configured_limits *limits, const struct configured_limit *limit,
                         const struct run_group *group)
{
    struct rate agreeing = { 0 };

    for (size_t i = 0; i < group->all.count; i++) {
        const struct run *run = group->all.items[i];
        const int64_t shown =
            known_or(run->limit, run_was_stopped(run) && run->is_exact ? run->turns : UNKNOWN);
        const int64_t number = is_known(shown) ? configured_at(limits, limit, run) : UNKNOWN;

        agreeing.total += is_known(number);
        agreeing.hits += is_known(number) && number == shown;
    }
    if (agreeing.total > 0)
        return rate_share(agreeing) >= 0.8;
    /* With nothing to check against, a limit in source code may be the product's and not the
     * agent's. */
    return !runs_first(&group->all)->is_from_transcript ||
           file_kind_of(limit->file) != FILE_SOURCE || text_starts_with(limit->key, "--");
}

static void apply(struct configured_limits *limits, const struct configured_limit *limit,
                  struct run_group *group)
{
    group->setting = limit;
    for (size_t i = 0; i < group->all.count; i++) {
        struct run *run = group->all.items[i];

        if (is_known(run->limit))
            continue;
        run->limit = configured_at(limits, limit, run);
        run->limit_basis = LIMIT_CONFIGURED;
        /* A transcript without a marker does not say, whatever the count. */
        if (!run->is_from_transcript)
            run_infer_hit(run);
    }
}

void configured_join(struct analysis *analysis, struct configured_limits *limits,
                     const struct run_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        struct run_group *group = groups->items[i];
        struct configured_limit *limit = analysis_repo(analysis, group->project)
                                             ? candidate_for(analysis, limits, groups, group)
                                             : NULL;

        if (!limit || !(binding_of(analysis, group) || is_borne_out(limits, limit, group)))
            continue;
        apply(limits, limit, group);
        strings_add(analysis->arena, &limit->governs, run_group_name(analysis, group));
    }
}
