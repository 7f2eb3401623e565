#include "model/results.h"

#include "base/text.h"

struct results *results_new(int64_t time_ms)
{
    struct results *results = xcalloc(1, sizeof *results);

    results->time_ms = time_ms;
    results->metrics = json_object();
    return results;
}

void results_free(struct results *results)
{
    if (!results)
        return;
    for (size_t i = 0; i < results->findings.count; i++)
        json_decref(results->findings.items[i]->data);
    json_decref(results->metrics);
    arena_free(&results->arena);
    free(results);
}

struct section *results_add_section(struct results *results, const char *name, const char *title)
{
    struct section *section = arena_alloc(&results->arena, sizeof *section);

    *section = (struct section){ .name = name, .title = title };
    *ARRAY_PUSH(&results->arena, &results->sections) = section;
    return section;
}

struct finding *results_add_finding(struct results *results, const struct rule *rule,
                                    const char *project, const char *key)
{
    struct arena *arena = &results->arena;
    struct finding *finding = arena_alloc(arena, sizeof *finding);

    finding->id = finding_id(arena, rule, project, key);
    finding->rule = rule;
    finding->severity = rule->severity;
    finding->turn_limit = UNKNOWN;
    finding->project = project;
    finding->data = json_object();
    *ARRAY_PUSH(arena, &results->findings) = finding;
    return finding;
}

static bool is_superseded(const struct finding *effect, const struct finding *cause)
{
    if (!text_equal(effect->rule->id, cause->rule->supersedes) ||
        !text_equal(effect->project, cause->project))
        return false;
    if (cause->rule->needs_cause && (!cause->knows_cause || effect->tasks.count == 0))
        return false;
    for (size_t i = 0; i < effect->tasks.count; i++) {
        if (!strings_contain(&cause->tasks, effect->tasks.items[i]))
            return false;
    }
    return true;
}

static void fold_effects(struct results *results, struct finding *cause)
{
    size_t kept = 0;

    for (size_t i = 0; i < results->findings.count; i++) {
        struct finding *effect = results->findings.items[i];

        if (!is_superseded(effect, cause)) {
            results->findings.items[kept++] = effect;
            continue;
        }
        if (!cause->knows_cause || !effect->knows_cause)
            cause->summary = arena_printf(&results->arena, "%s %s.", cause->summary, effect->title);
        effect->is_folded = true;
        cause->cost = text_or(cause->cost, effect->cost);
        json_decref(effect->data);
    }
    results->findings.count = kept;
}

void results_apply_precedence(struct results *results)
{
    ARRAY(struct finding *) causes = { 0 };

    for (size_t i = 0; i < results->findings.count; i++) {
        struct finding *finding = results->findings.items[i];

        if (finding->rule->supersedes && !finding->is_resolved && !finding->is_suspected)
            *ARRAY_PUSH(&results->arena, &causes) = finding;
    }
    for (size_t i = 0; i < causes.count; i++) {
        if (!causes.items[i]->is_folded)
            fold_effects(results, causes.items[i]);
    }
}

void results_keep_only(struct results *results, struct finding *finding)
{
    for (size_t i = 0; i < results->findings.count; i++) {
        if (results->findings.items[i] != finding)
            json_decref(results->findings.items[i]->data);
    }
    results->findings.count = results->sections.count = results->gaps.count = 0;
    json_object_clear(results->metrics);
    if (finding)
        *ARRAY_PUSH(&results->arena, &results->findings) = finding;
}

bool results_explain(const struct results *results, const char *rule, const char *project,
                     const char *task)
{
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (text_equal(finding->rule->explains, rule) && text_equal(finding->project, project) &&
            finding_needs_action(finding) && !finding->is_suspected &&
            strings_contain(&finding->tasks, task))
            return true;
    }
    return false;
}

static int compare_findings(const void *a, const void *b)
{
    return finding_compare(*(struct finding *const *)a, *(struct finding *const *)b);
}

void results_rank_findings(struct results *results)
{
    ARRAY_SORT(&results->findings, compare_findings);
}

size_t results_count_open(const struct results *results, enum severity severity)
{
    size_t count = 0;

    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        count += finding_is_pending(finding) && finding->severity >= severity;
    }
    return count;
}
