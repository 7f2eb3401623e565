#include "model/results.h"

#include "base/hash.h"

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

struct finding *results_add_finding(struct results *results, const char *rule, const char *project,
                                    const char *key)
{
    struct arena *arena = &results->arena;
    struct finding *finding = arena_alloc(arena, sizeof *finding);
    const uint64_t hash = hash_text(hash_text(0, project), key);

    finding->id = arena_printf(arena, "%s-%s", rule, hash_label(arena, hash));
    finding->rule = rule;
    finding->project = project;
    finding->data = json_object();
    *ARRAY_PUSH(arena, &results->findings) = finding;
    return finding;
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
