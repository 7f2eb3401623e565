#include "analyze/delegation/study.h"

#include <math.h>

#include "base/phrase.h"

const char *study_title(const struct study *study, const char *title)
{
    return analysis_name(study->analysis, study->name, title);
}

struct finding *study_add_finding(const struct study *study, const char *rule, const char *key)
{
    struct finding *finding = analysis_add_finding(study->analysis, rule, study->name, key);

    finding->subject = *key ? key : study->name;
    return finding;
}

static const char *signed_points(struct arena *arena, double change)
{
    const double points = round(change * 1000) / 10;

    if (points == 0)
        return "0.0";
    return arena_printf(arena, "%s%.1f", points < 0 ? "−" : "+", fabs(points));
}

const char *change_phrase(struct arena *arena, double change)
{
    return arena_printf(arena, "%s%%", signed_points(arena, change));
}

const char *change_with_interval(struct arena *arena, struct change_in_cost change)
{
    return arena_printf(arena, "%s (%s to %s)", change_phrase(arena, change.estimate),
                        signed_points(arena, change.interval.low),
                        signed_points(arena, change.interval.high));
}

const char *policy_phrase(struct arena *arena, const struct policy *policy)
{
    if (is_known(policy->tokens))
        return arena_printf(arena, "at %s", phrase_count(arena, policy->tokens, "token"));
    if (is_known(policy->calls))
        return arena_printf(arena, "at %s", phrase_count(arena, policy->calls, "call"));
    return "never";
}

const char *child_model_phrase(struct arena *arena, const struct tuning *tuning,
                               enum child_model model)
{
    const struct pricing *pricing = &tuning->pricing;
    const char *share = phrase_percent(arena, pricing->cheap_price);

    if (model == SAME_MODEL)
        return "the same model";
    if (!pricing->cheap_model)
        return arena_printf(arena, "a model at an assumed %s of the price", share);
    return arena_printf(arena, "%s, at %s of the price", pricing->cheap_model, share);
}
