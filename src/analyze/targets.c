#include "analyze/targets.h"

#include "analyze/analysis.h"
#include "base/member.h"
#include "base/phrase.h"

void targets_score(struct analysis *analysis, struct target target)
{
    *ARRAY_PUSH(analysis->arena, &analysis->targets) = target;
}

static void add_row(struct arena *arena, struct table *table, const struct target *target)
{
    table_add(arena, table, target->title);
    table_add(arena, table, target->goal);
    table_add(arena, table, target->measured);
    table_add_toned(arena, table, target->is_met ? "met" : "missed",
                    target->is_met ? TONE_GOOD : TONE_WARNING);
}

static void add_metrics(json_t *metrics, const struct target *target)
{
    json_t *object = member_add_object(metrics, target->key);

    member_set_text(object, "goal", target->goal);
    member_set_text(object, "measured", target->measured);
    member_set_flag(object, "met", target->is_met);
}

void targets_publish(struct analysis *analysis)
{
    struct arena *arena = analysis->arena;
    int64_t met = 0;

    if (analysis->targets.count == 0)
        return;
    analysis->analyzer = "targets";
    struct section *section = analysis_add_section(analysis, "Targets");
    struct table *table =
        section_add_table(arena, section, "Scorecard", "Target|Goal|Measured|Result");
    json_t *metrics = analysis_add_metrics(analysis);

    for (size_t i = 0; i < analysis->targets.count; i++) {
        add_row(arena, table, &analysis->targets.items[i]);
        add_metrics(metrics, &analysis->targets.items[i]);
        met += analysis->targets.items[i].is_met;
    }
    section->conclusion = arena_printf(arena, "The workflow meets %s targets that can be measured.",
                                       phrase_of(arena, met, (int64_t)analysis->targets.count));
}
