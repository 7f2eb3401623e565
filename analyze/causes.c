#include "analyze/causes.h"

#include "base/member.h"
#include "base/text.h"

static bool is_only_about(const struct finding *finding, const struct map *tasks)
{
    const json_t *story = NULL;

    MEMBER_FOREACH(story, finding->data, "stories") {
        if (!map_get(tasks, text_or(json_string_value(story), "")))
            return false;
    }
    return member_exists(finding->data, "stories");
}

void finding_take_over(const struct analysis *analysis, struct finding *finding, const char *rule,
                       const struct map *tasks)
{
    struct results *results = analysis->results;
    size_t kept = 0;

    if (finding->is_resolved || finding->is_suspected)
        return;
    for (size_t i = 0; i < results->findings.count; i++) {
        struct finding *effect = results->findings.items[i];

        if (!text_equal(effect->rule, rule) || !text_equal(effect->project, finding->project) ||
            !is_only_about(effect, tasks)) {
            results->findings.items[kept++] = effect;
            continue;
        }
        finding->summary = arena_printf(analysis->arena, "%s %s.", finding->summary, effect->title);
        finding->cost = text_or(finding->cost, effect->cost);
        json_decref(effect->data);
    }
    results->findings.count = kept;
}

bool task_is_lost_to_finding(const struct analysis *analysis, const char *project, const char *task)
{
    for (size_t i = 0; i < analysis->results->findings.count; i++) {
        const struct finding *finding = analysis->results->findings.items[i];
        const json_t *lost = NULL;

        if (!finding_needs_action(finding) || finding->is_suspected ||
            !text_equal(finding->project, project))
            continue;
        MEMBER_FOREACH(lost, finding->data, "cost.tasks") {
            if (text_equal(json_string_value(lost), task))
                return true;
        }
    }
    return false;
}
